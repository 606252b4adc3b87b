//! Replays a scenario several times, and turns the outcomes into estimates with intervals.

use std::borrow::Cow;

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::scenario::Scenario;
use super::uncertainty::Estimate;
use crate::sim::{self, Cluster, JobPlan, Replay, what_if};
use crate::stats::{mean, median, seeded, std_dev};
use crate::units::Seconds;

/// Replays are repeated until they have run about this many tasks: chance matters most to small
/// workloads, which are also the cheap ones.
const TASK_BUDGET: usize = 30_000;
const MOST_REPLAYS: usize = 48;
/// Where keys hash matters far more than when heartbeats fall.
const MOST_REHASHED_REPLAYS: usize = 200;
/// Fewer varied replays than this tell less than the rule of thumb in `luck_by_rule`.
const FEWEST_VARIED: usize = 8;
/// How far, as a logarithm, a task's learnt fixed cost may be off.
const FIXED_COST_DOUBT: f64 = 0.15;

pub(super) struct Times {
    pub makespan: Estimate,
    pub jobs: Vec<JobTimes>,
    pub task_events: u64,
}

pub(super) struct JobTimes {
    pub time: Estimate,
    pub finish: Estimate,
}

impl Scenario<'_> {
    pub(super) fn cluster_of(&self, nodes: u32) -> Cluster {
        Cluster { nodes, ..self.cluster.clone() }
    }

    fn repartitions(&self) -> bool {
        self.entries.iter().any(|entry| entry.reduces.is_some())
    }

    /// The plan of one replay. With `z`, tasks have another run's luck, and their fixed costs are
    /// that many standard deviations from what was learnt.
    pub(super) fn variant(&self, seed: u64, z: Option<f64>) -> Cow<'_, [JobPlan]> {
        let mut plan = Cow::from(&self.plan);
        if z.is_none() && !self.repartitions() {
            return plan;
        }
        let mut random = seeded(seed);
        for (job, entry) in plan.to_mut().iter_mut().zip(&self.entries) {
            if let Some(count) = entry.reduces {
                what_if::scale_fixed_costs(job, (z.unwrap_or(0.0) * FIXED_COST_DOUBT).exp());
                what_if::set_reduces(job, count, &mut random);
            }
            if z.is_some() {
                what_if::vary_tasks(job, &mut random);
            }
        }
        plan
    }

    /// Fails with the index of a job that finds no room on so few nodes.
    pub(super) fn times(&self, nodes: u32) -> Result<Times, usize> {
        let cluster = self.cluster_of(nodes);
        let most = if self.repartitions() { MOST_REHASHED_REPLAYS } else { MOST_REPLAYS };
        let affordable = (TASK_BUDGET / self.task_count()).min(most);
        let is_chancy = cluster.heartbeat > Seconds::ZERO || self.repartitions();
        let asked = self.replays.map(|count| count as usize);
        let plain = asked.unwrap_or(if is_chancy { affordable.max(1) } else { 1 });
        let varied = match asked.unwrap_or(affordable) {
            enough @ FEWEST_VARIED.. => enough,
            1.. if asked.is_none() && self.repartitions() => FEWEST_VARIED,
            _ => 0,
        };
        let replay = |index: usize| {
            let z = index
                .checked_sub(plain)
                .map(|nth| Normal::standard().inverse_cdf((nth as f64 + 0.5) / varied as f64));
            sim::replay(&self.variant(index as u64, z), &cluster, index as u64)
        };
        let replays: Vec<_> = (0..plain + varied).into_par_iter().map(replay).collect();
        let replays: Vec<Replay> = replays.into_iter().collect::<Result<_, _>>()?;
        Ok(self.summary(nodes, &replays[..plain], &replays[plain..]))
    }

    fn summary(&self, nodes: u32, plain: &[Replay], varied: &[Replay]) -> Times {
        type Reading<'r> = &'r dyn Fn(&Replay) -> Seconds;
        let read = |replays: &[Replay], value: Reading| {
            replays.iter().map(|it| value(it).0).collect::<Vec<_>>()
        };
        // Heavy keys that collide give times a long tail, and an interval is centred on the median.
        let centre = if self.repartitions() { median } else { mean };
        let central = |value: Reading| Seconds(centre(&read(plain, value)));
        let estimate = |value: Reading, since: Seconds, doubt: f64, job: usize| {
            let estimate = central(value);
            let luck = if varied.is_empty() {
                luck_by_rule(&self.plan[job])
            } else {
                Seconds(std_dev(&read(varied, value)))
            };
            let exposed = (estimate - since).max(Seconds(1e-9));
            Estimate::new(estimate, exposed, doubt.hypot((luck / exposed).min(1.0)))
        };
        let count = self.plan.len();
        let spans: Vec<_> = (0..count)
            .map(|job| (central(&|it| it.spans[job].0), central(&|it| it.spans[job].1)))
            .collect();
        let doubts: Vec<f64> = self
            .entries
            .iter()
            .map(|it| it.doubt.on_nodes(Some(nodes).zip(self.observed_nodes)).total())
            .collect();
        let stretches = self.busy_stretches(&spans, &doubts);
        let jobs = (0..count).map(|job| JobTimes {
            time: estimate(
                &|it| it.spans[job].1 - it.spans[job].0,
                Seconds::ZERO,
                doubts[job],
                job,
            ),
            finish: estimate(&|it| it.spans[job].1, stretches[job].0, stretches[job].1, job),
        });
        let last = (0..count).max_by(|&a, &b| spans[a].1.0.total_cmp(&spans[b].1.0)).unwrap_or(0);
        let end = |replay: &Replay| {
            replay.spans.iter().map(|span| span.1).fold(Seconds::ZERO, Seconds::max)
        };
        Times {
            makespan: estimate(&end, stretches[last].0, stretches[last].1, last),
            jobs: jobs.collect(),
            task_events: plain.iter().chain(varied).map(|replay| replay.task_events).sum(),
        }
    }

    /// For each job, when the cluster was last idle before it, and the mean doubt of the work
    /// since. An error cannot reach a job's finish from before an idle spell.
    fn busy_stretches(&self, spans: &[(Seconds, Seconds)], doubts: &[f64]) -> Vec<(Seconds, f64)> {
        let mut order: Vec<usize> = (0..spans.len()).collect();
        order.sort_by(|&a, &b| spans[a].0.0.total_cmp(&spans[b].0.0));
        let mut stretches = vec![(Seconds::ZERO, 0.0); spans.len()];
        let (mut since, mut until, mut weighted, mut weight) =
            (Seconds::ZERO, Seconds::ZERO, 0.0, 0.0);
        for job in order {
            let (submitted, finished) = spans[job];
            if submitted > until && self.plan[job].after.is_empty() {
                (since, weighted, weight) = (submitted, 0.0, 0.0);
            }
            until = until.max(finished);
            let time = (finished - submitted).0.max(1e-9);
            weighted += doubts[job] * time;
            weight += time;
            stretches[job] = (since, weighted / weight);
        }
        stretches
    }
}

/// In a large workload luck averages out, except in the task that each stage waits for last.
fn luck_by_rule(job: &JobPlan) -> Seconds {
    Seconds(
        job.stages.iter().map(|stage| stage.longest().0 * stage.variation).fold(0.0, f64::hypot),
    )
}
