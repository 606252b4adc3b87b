//! Whether a shuffle's tasks may outgrow their memory. Spilling is not simulated: this only says
//! where a step in time may lie, so that the interval can allow for it.

use crate::sim::{JobPlan, StagePlan};
use crate::units::Bytes;

/// Spark's default, for a log that does not state its executors' memory.
const USUAL_EXECUTOR: Bytes = Bytes::from_mib(1024);
/// The part of a container that its tasks share: `spark.memory.fraction` of what is left beside the
/// overhead and Spark's own reserve, at their defaults.
const FOR_TASKS: f64 = 0.5;
// The rest are judgements.
/// How much larger rows are in memory than in a compressed shuffle.
const EXPANSION: f64 = 4.0;
/// The history shows how tasks fare that are up to this many times as large as its own.
const LIKE_RECORDED: f64 = 1.25;
/// How many times as long a task takes that spills.
pub const SPILLING_COSTS: f64 = 2.0;

fn mean_input(stage: &StagePlan) -> f64 {
    stage.shuffle_bytes.0 as f64 / stage.tasks.len() as f64
}

/// The mean shuffle input up to which the stage's tasks need no more memory than they have, or
/// than they were seen to do with. An executor runs `seats` of them.
pub fn safe_input(stage: &StagePlan, seats: u32) -> f64 {
    let executor = Some(stage.container.memory).filter(|&it| it > 0).unwrap_or(USUAL_EXECUTOR.0);
    let fitting = executor as f64 * FOR_TASKS / f64::from(seats) / EXPANSION;
    fitting.max(mean_input(stage) * LIKE_RECORDED)
}

/// Supposes that tasks with more input than is safe spill. Returns whether the job has any.
pub fn spill_where_outgrown(job: &mut JobPlan) -> bool {
    let Some(application) = job.engine.spark() else { return false };
    let mut changed = false;
    for (stage, set) in job.stages.iter_mut().zip(&application.stages) {
        if mean_input(stage) > set.safe_input {
            stage.speeds.iter_mut().for_each(|speed| speed.time *= SPILLING_COSTS);
            changed = true;
        }
    }
    changed
}
