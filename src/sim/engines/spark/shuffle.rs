//! Waiting for a shuffle, which depends on the cluster.
//!
//! The tasks on one node share what it can fetch from the others. More nodes can fetch more, but
//! more of each task's input is then remote. A history shows how hard that limit pressed, but not
//! that it was the cause: [`wait_by_task`] gives the other explanation.

use super::layout::Layout;
use crate::sim::learn::{JobRecord, LearntStage};
use crate::sim::{JobPlan, StagePlan};
use crate::stats::mean;
use crate::trace::Phase;

/// Waiting that is a smaller part of a stage's task time stays in its demands. A judgement: it
/// cannot then move a prediction by more than the simulator's own error.
const LEAST_WAITING: f64 = 0.05;
/// A task that only waited would have no demand left to scale.
const MOST_WAITING: f64 = 0.99;
/// The search for the load begins below this, and ends within a millionth of it.
const HEAVIEST_LOAD: f64 = 1000.0;
const BISECTIONS: usize = 30;

/// How a stage waited in the history.
#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    /// Of its task time.
    part: f64,
    /// The part of its input that lay on other nodes.
    remote: f64,
}

/// Takes the waiting out of the stage's demands, and gives it the load on its nodes that causes as
/// much. Returns `None` if it hardly waited.
pub fn learn(
    record: &JobRecord,
    layout: &Layout,
    learnt: &LearntStage,
    stage: &mut StagePlan,
) -> Option<Waiting> {
    let works = || learnt.tasks().filter_map(|task| task.work);
    let waiting: f64 = works().map(|work| work.phases[Phase::Shuffle].0).sum();
    let part_waited = waiting / works().map(|work| work.own_time().0).sum::<f64>();
    let first =
        record.stages[learnt.place].spans.first().filter(|_| part_waited >= LEAST_WAITING)?;
    let part_waited = part_waited.min(MOST_WAITING);
    let remote_parts = layout.remote_parts(first.from);
    let remote: Vec<f64> = learnt
        .spans(record)
        .map(|span| span.map_or(0.0, |it| remote_parts.get(&it.host).copied().unwrap_or(1.0)))
        .collect();
    if remote.iter().all(|&part| part < 1e-9) {
        return None;
    }
    // What is left of each demand under a load; the processor's slowdown is already out of it.
    let kept = |load: f64| {
        learnt.conditions.iter().zip(&remote).map(move |(conditions, remote)| {
            let slowdown = f64::from(conditions.company) * remote * load;
            (1.0 / (slowdown * f64::from(conditions.speed))).min(1.0)
        })
    };
    let total = |load| {
        stage
            .tasks
            .iter()
            .zip(kept(load))
            .map(|(task, kept)| task.demand.work.0 * kept)
            .sum::<f64>()
    };
    let (mut low, mut high) = (0.0, HEAVIEST_LOAD);
    let computing = stage.demand().work.0 * (1.0 - part_waited);
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        *(if total(middle) > computing { &mut low } else { &mut high }) = middle;
    }
    stage.speeds[0].fetch_load = high;
    for (task, kept) in stage.tasks_mut().iter_mut().zip(kept(high)) {
        task.demand = task.demand.times(kept);
    }
    Some(Waiting { part: part_waited, remote: mean(&remote) })
}

/// Supposes that a task waits in proportion to its remote input, whatever its neighbours fetch, as
/// it would for a slow source or many small blocks. Returns whether that changes the plan.
pub fn wait_by_task(job: &mut JobPlan, nodes: u32) -> bool {
    let Some(application) = job.engine.spark() else { return false };
    let remote_now = 1.0 - 1.0 / f64::from(nodes.min(application.planned_executors()).max(1));
    let mut changed = false;
    for (stage, set) in job.stages.iter_mut().zip(&application.stages) {
        let Some(Waiting { part, remote }) = set.waiting else { continue };
        let stretch = 1.0 + part / (1.0 - part) * remote_now / remote;
        for speed in &mut stage.speeds {
            (speed.time, speed.fetch_load) = (speed.time * stretch, 0.0);
        }
        changed = true;
    }
    changed
}
