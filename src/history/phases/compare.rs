//! The estimate beside the agent's timings, for jobs that have both.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Rates, estimate};
use crate::trace::{Job, Phase, PhaseOrigin, Work};

/// The eight phases, then the overhead.
type Parts = [f64; 9];

/// The measured tasks of the jobs of one name.
#[derive(Serialize)]
pub struct Comparison {
    pub name: String,
    pub tasks: usize,
    pub parts: Vec<PartShares>,
    /// The share of all time that would have to move to another phase to match the agent.
    pub misplaced: f64,
    /// The same, without letting one task's errors cancel another's.
    pub misplaced_by_task: f64,
}

#[derive(Serialize)]
pub struct PartShares {
    pub part: &'static str,
    pub measured_share: f64,
    pub estimated_share: f64,
}

fn parts(work: &Work) -> Parts {
    std::array::from_fn(|at| Phase::ALL.get(at).map_or(work.overhead, |p| work.phases[*p]).0)
}

/// A MapReduce job as it would have been read had the agent not run.
pub fn without_agent(job: &Job, rates: &Rates) -> Job {
    let mut blind = job.clone();
    for task in blind.stages.iter_mut().flat_map(|stage| &mut stage.tasks) {
        task.work = task.work.map(|_| Work::idle(PhaseOrigin::Estimated));
        task.agent = None;
    }
    estimate(&mut blind, rates);
    blind
}

/// Each measured task's parts as the agent timed them, and as estimated with those hidden.
fn pairs(job: &Job, rates: &Rates) -> Vec<[Parts; 2]> {
    let blind = without_agent(job, rates);
    let both = job.tasks().zip(blind.tasks()).filter(|(task, _)| task.agent.is_some());
    both.filter_map(|(task, blind)| Some([parts(&task.work?), parts(&blind.work?)])).collect()
}

pub fn compare(jobs: &[Job], rates: &Rates) -> Vec<Comparison> {
    let mut by_name: IndexMap<&str, Vec<[Parts; 2]>> = IndexMap::new();
    for job in jobs {
        by_name
            .entry(job.name.as_deref().unwrap_or(&job.id))
            .or_default()
            .extend(pairs(job, rates));
    }
    by_name.retain(|_, pairs| !pairs.is_empty());
    by_name.into_iter().map(|(name, pairs)| summarise(name, &pairs)).collect()
}

fn summarise(name: &str, pairs: &[[Parts; 2]]) -> Comparison {
    // Time in the wrong phase is too much in one and too little in another.
    let moved = |[measured, estimated]: &[Parts; 2]| {
        measured.iter().zip(estimated).map(|(one, other)| (one - other).abs()).sum::<f64>() / 2.0
    };
    let totals: [Parts; 2] =
        [0, 1].map(|side| std::array::from_fn(|at| pairs.iter().map(|pair| pair[side][at]).sum()));
    let whole: f64 = totals[0].iter().sum();
    let names = Phase::ALL.map(Phase::name).into_iter().chain(["overhead"]);
    let shares = |(at, part): (usize, &'static str)| PartShares {
        part,
        measured_share: totals[0][at] / whole,
        estimated_share: totals[1][at] / whole,
    };
    Comparison {
        name: name.to_owned(),
        tasks: pairs.len(),
        parts: names.enumerate().map(shares).collect(),
        misplaced: moved(&totals) / whole,
        misplaced_by_task: pairs.iter().map(moved).sum::<f64>() / whole,
    }
}
