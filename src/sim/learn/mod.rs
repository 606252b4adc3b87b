//! From histories to a plan: node shape, delays, contention and demands.
//!
//! Recorded times are used to learn a few parameters for each job and stage, each task's demand
//! and the order of launch. None of them reaches the replay as a time at which something happens.

mod contention;
mod delays;
mod demand;
mod graph;
mod job;
mod rooms;
mod site;
mod spans;
mod timeline;

use rayon::prelude::*;

use super::{JobPlan, slowdown};
use crate::trace::{Job, Platform, TaskKind, Work};
use crate::units::{Bytes, Seconds};
use contention::{Contention, Node};
use delays::Pace;
pub use rooms::{Basis, DEFAULT_CONTAINERS};
use site::Site;
use spans::Levels;
pub(super) use spans::{Span, most_at_once};
pub(super) use timeline::survey;
use timeline::{Seen, typical};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Slots {
    pub map: u32,
    pub reduce: u32,
}

/// How many executors a Spark application gets.
#[derive(Clone, Copy, Debug, Default)]
pub enum Executors {
    #[default]
    AsRecorded,
    FillNodes,
    Exactly(u32),
}

/// The nodes to plan for, where they differ from those that the jobs ran on.
#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    /// The platform that the jobs ran on, if known.
    pub source: Option<&'a Platform>,
    pub platform: Option<&'a Platform>,
    /// Whether `platform` is another than the jobs' own.
    pub is_elsewhere: bool,
    pub transfer: Option<Transfer<'a>>,
    pub slots: Option<Slots>,
    pub executors: Executors,
    pub map_memory: Option<Bytes>,
    pub reduce_memory: Option<Bytes>,
}

/// A model, as far as the simulator needs one.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    /// The two platforms as they were benchmarked.
    pub from: &'a Platform,
    pub to: &'a Platform,
    pub work: &'a (dyn Fn(&Job) -> Retiming<'_> + Sync),
    pub job_startup: &'a (dyn Fn(Seconds) -> Seconds + Sync),
}

/// Gives a task of one job the times that it would have on the target.
pub type Retiming<'job> = Box<dyn Fn(&Work) -> Work + 'job>;

pub struct Learnt {
    /// One for each job, in their order.
    pub jobs: Vec<JobPlan>,
    /// The hosts of the largest cluster that the jobs ran on.
    pub nodes: Option<u32>,
    /// How many different clusters they ran on.
    pub clusters: usize,
    pub heartbeat: Seconds,
    /// The weakest ground on which any container's room was decided.
    pub basis: Basis,
    /// Whether other container sizes could be placed on every node shape.
    pub knows_memory: bool,
    /// For each job, the executors that it had.
    pub executors: Vec<Option<u32>>,
}

/// How the history's hosts were shared.
struct Sharing {
    /// The number of busy tasks.
    company: Levels,
    /// For each cluster, the most tasks that any node ran at once.
    busiest: Vec<f64>,
    /// The part of their full speed at which they ran.
    speeds: Levels,
}

/// What is known of a job before its demands are.
struct Study<'a> {
    seen: &'a Seen<'a>,
    site: Option<&'a Site>,
    pace: Pace,
    /// One for each of the job's stages.
    contention: Vec<Contention>,
}

pub fn learn(jobs: &[&Job], target: &Target) -> Learnt {
    let (seen, hosts) = survey(jobs);
    let mut by_site: Vec<Vec<&Seen>> = Vec::new();
    for it in &seen {
        by_site.resize_with(by_site.len().max(it.site + 1), Vec::new);
        by_site[it.site].extend(it.timed.then_some(it));
    }
    let sites: Vec<Option<Site>> = by_site.par_iter().map(|jobs| Site::learn(jobs)).collect();
    let timed = || seen.iter().filter(|it| it.timed);

    let busy = timed().flat_map(|it| {
        it.stages
            .iter()
            .flat_map(|ran| ran.spans.iter().map(|&span| (it.busy(ran.stage, span), 1.0)))
    });
    let mut counts = vec![0; hosts];
    timed().flat_map(Seen::all_spans).for_each(|span| counts[span.host as usize] += 1);
    let company = Levels::new(&counts, busy, |tasks| tasks);
    let source = target.transfer.map(|it| it.from).or(target.source);
    let study = |seen| Study::new(seen, &sites, &company, source);
    let mut studies: Vec<Study> = seen.par_iter().map(study).collect();
    // Only a model needs the company again, and it is large.
    let company = target.transfer.map(|_| company).unwrap_or_default();
    let busiest = target.transfer.map(|_| by_site.par_iter().map(|it| site::busiest(it)).collect());
    share_what_others_show(&mut studies, sites.len());

    let loads = studies.iter().filter(|it| it.seen.timed).flat_map(Study::loads);
    let speeds = Levels::new(&counts, loads, |load| 1.0 / slowdown(load));
    let sharing = Sharing { company, busiest: busiest.unwrap_or_default(), speeds };
    let (jobs, bases): (Vec<_>, Vec<_>) =
        studies.par_iter().map(|it| it.plan(&sharing, target)).unzip();
    let beats = studies.iter().filter(|it| it.seen.timed).map(|it| it.pace.heartbeat.0);
    Learnt {
        jobs,
        nodes: sites.iter().flatten().map(|site| site.nodes).max(),
        clusters: sites.iter().flatten().count(),
        heartbeat: Seconds(typical(beats).unwrap_or(0.0)),
        basis: bases.into_iter().max().unwrap_or(Basis::Stated),
        knows_memory: sites.iter().all(|site| site.as_ref().is_some_and(Site::knows_memory)),
        executors: seen.iter().map(graph::executor_count).collect(),
    }
}

/// A job that queued behind others of the workload would queue twice if its set-up kept that
/// wait, and a job of one wave shows no launch gap: both take what their cluster's other jobs show.
fn share_what_others_show(studies: &mut [Study], sites: usize) {
    let mut setups = vec![[const { Vec::new() }; 4]; sites];
    let mut launches = vec![Vec::new(); sites];
    for Study { seen, pace, .. } in studies.iter().filter(|it| it.seen.timed) {
        setups[seen.site][seen.job.engine as usize]
            .extend((!seen.queued).then_some(pace.delays.setup.0));
        launches[seen.site].extend(pace.gap.map(|_| pace.delays.launch.0));
    }
    let setups: Vec<_> = setups.into_iter().map(|by_engine| by_engine.map(typical)).collect();
    let launches: Vec<_> = launches.into_iter().map(typical).collect();
    for Study { seen, pace, .. } in studies.iter_mut().filter(|it| it.seen.timed) {
        if let Some(usual) = setups[seen.site][seen.job.engine as usize].filter(|_| seen.queued) {
            pace.delays.setup = pace.delays.setup.min(Seconds(usual));
        }
        if let Some(usual) =
            launches[seen.site].filter(|_| pace.gap.is_none() && !seen.has_executors())
        {
            pace.delays.launch = Seconds(usual);
        }
    }
}

impl<'a> Study<'a> {
    fn new(
        seen: &'a Seen,
        sites: &'a [Option<Site>],
        company: &Levels,
        source: Option<&Platform>,
    ) -> Self {
        let site = sites[seen.site].as_ref().filter(|_| seen.timed);
        let mut study = Self { seen, site, pace: delays::pace(seen), contention: Vec::new() };
        for stage in &seen.job.stages {
            study.contention.push(match study.places(stage) {
                Some(places) => {
                    let maps = study.contention.first().filter(|_| stage.kind == TaskKind::Reduce);
                    let node = Node {
                        places,
                        power: source.and_then(contention::power),
                        load_of_maps: maps.map(|it| it.load),
                    };
                    contention::learn(seen, stage, company, study.pace.jvm_start, &node)
                }
                None => Contention::UNKNOWN,
            });
        }
        study
    }

    /// How many of a stage's tasks one of the history's nodes held.
    fn places(&self, stage: &crate::trace::Stage) -> Option<f64> {
        let room = self.site?.room(self.seen, stage.kind, stage.container);
        Some(f64::from(room.per_node().max(1)) * f64::from(graph::executor_cores(self.seen)))
    }

    /// When each attempt loaded its host, and how much.
    fn loads(&self) -> Vec<(Span, f64)> {
        let mut loads = Vec::new();
        for (ran, &Contention { load, .. }) in self.seen.stages.iter().zip(&self.contention) {
            loads.extend(ran.spans.iter().map(|&span| (self.seen.busy(ran.stage, span), load)));
            for task in ran.stage.tasks.iter().take_while(|_| ran.stage.kind == TaskKind::Reduce) {
                for attempt in &task.attempts {
                    let Some(span) = self.seen.span(attempt) else { continue };
                    let fetched =
                        span.from + demand::early_fetch(task, attempt, self.pace.jvm_start);
                    loads.push((
                        span.until(fetched.min(self.seen.busy(ran.stage, span).from)),
                        load,
                    ));
                }
            }
        }
        loads
    }
}
