//! The parts of a Spark job's time that go to retries, and to faults in its code or its data.
//!
//! Each is cured on top of those before it, so that no time is counted twice.

use super::explain::{clear_failures, relieve, replay};
use super::scenario::Scenario;
use super::symptoms;
pub use super::symptoms::Kind;
use crate::trace::Outcome;
use crate::units::Seconds;

/// A judgement: every driver plans and commits, so only a larger part of the time is a fault.
const MUCH_FOR_A_DRIVER: f64 = 0.25;

#[derive(Default)]
pub struct Stakes {
    /// Of the job's time, as are the faults' parts.
    pub retries: f64,
    pub faults: Vec<Fault>,
}

pub struct Fault {
    pub kind: Kind,
    /// What was measured, and the cure.
    pub text: String,
    pub part: f64,
}

/// The scenario has one job. `None` unless that is Spark's, and can run on so many nodes.
pub fn of(scenario: &Scenario, nodes: u32) -> Option<Stakes> {
    let (job, mut plan) = (scenario.entries.first()?.job, scenario.sized_for(nodes).into_owned());
    let places = Vec::from_iter(plan[0].engine.spark()?.stages.iter().map(|it| it.recorded_place));
    let whole = replay(scenario, &plan, nodes)?;
    let (mut stakes, mut left) = (Stakes::default(), whole);
    let mut gain = |plan: &[_]| {
        let cured = replay(scenario, plan, nodes)?.min(left);
        Some((std::mem::replace(&mut left, cured) - cured) / whole)
    };
    if job.tasks().flat_map(|task| &task.attempts).any(|it| it.outcome == Outcome::Failed) {
        plan[0].stages.iter_mut().for_each(clear_failures);
        stakes.retries = gain(&plan)?;
    }
    for symptom in symptoms::find(job) {
        for (stage, &place) in plan[0].stages.iter_mut().zip(&places) {
            relieve(job, place, &symptom, stage);
        }
        stakes.faults.push(Fault { kind: symptom.kind, part: gain(&plan)?, text: symptom.text });
    }
    let alone = job.duration().unwrap_or_default() - job.busy_time();
    let is_waiting = job.stages.iter().any(|stage| stage.spark.batch.is_some())
        || crate::service::hosting_of_job(job).is_some_and(|it| it.is_shared);
    if alone > whole * MUCH_FOR_A_DRIVER && !is_waiting {
        plan[0].stages.iter_mut().for_each(|stage| stage.delay = Seconds::ZERO);
        plan[0].delays.commit = Seconds::ZERO;
        let text = format!(
            "No task ran for {alone}, as measured, while the driver worked or waited. Move that \
             work into tasks, or out of the application, and call stop() when the last task is done."
        );
        let part = gain(&plan)?;
        stakes.faults.extend((part > MUCH_FOR_A_DRIVER).then_some(Fault {
            kind: Kind::DriverWork,
            text,
            part,
        }));
    }
    Some(stakes)
}
