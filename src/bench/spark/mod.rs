//! Spark's part of a suite: its tables, programs and executors, and the checks of its logs.

mod executors;
mod request;
mod steps;
mod tables;

pub(super) use request::request;
pub use steps::needs_python;
pub(super) use steps::{application, benchmarks, generation};
pub use tables::Table;

use super::{Recipe, Step};
use crate::error::{Error, Result};
use crate::trace::Job;

/// The programs check their own rows. This checks that they were given the work that was meant.
pub(super) fn verify(step: &Step, job: &Job) -> Result<()> {
    let remedy = "check whether the spec's spark.properties change how input is split or spilled";
    let fails = |cause: String| Err(Error::infrastructure(cause).remedy(remedy));
    if !matches!(step.recipe, Recipe::SparkBenchmark(_) | Recipe::SparkApplication(_)) {
        return Ok(());
    }
    let read: u64 = job.tasks().map(|task| task.counters.input_records).sum();
    if read < step.input_records() {
        return fails(format!("it read {read} rows of {}", step.input_records()));
    }
    let has_spilled = job.tasks().any(|task| task.counters.spilled_memory.0 > 0);
    if steps::is_made_to_spill(step) && !has_spilled {
        return fails("it is meant to spill, and did not".to_owned());
    }
    Ok(())
}
