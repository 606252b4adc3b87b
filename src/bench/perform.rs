//! Takes one step on a cluster, from submission to stored evidence.

use std::time::Instant;

use super::Step;
use super::request::request;
use super::verify::verify;
use crate::cluster::{Cluster, Execution};
use crate::error::{Error, Result};
use crate::store::run::{RunDirectory, read_job};
use crate::trace::RunJob;
use crate::units::Seconds;

pub enum Performed {
    Took(Seconds),
    /// The cluster lost these nodes, and nothing was recorded.
    Discarded(String),
}

pub fn perform(
    (step, repeat): (&Step, u32),
    cluster: &mut dyn Cluster,
    directory: &mut RunDirectory,
    progress: &dyn Fn(f64),
) -> Result<Performed> {
    let since = Instant::now();
    let label = format!("{}-{repeat}-{}", step.name, jiff::Timestamp::now().as_millisecond());
    let unchecked = directory.unchecked(&label);
    let timeout = directory.suite.job_timeout.0;
    let job = request(step, &directory.suite);
    let (reference_s, steal) = match cluster.execute(&job, timeout, &unchecked, progress)? {
        Execution::Finished { reference, steal } => (reference, steal),
        Execution::LostNodes(nodes) => return Ok(Performed::Discarded(nodes)),
    };
    let job = read_job(&unchecked)?;
    verify(step, &job).map_err(|error| error.in_file(&unchecked))?;
    let duration_s =
        job.duration().ok_or_else(|| Error::infrastructure("its history has no end"))?;
    if step.role.is_measured() {
        directory.keep(&unchecked, &step.name, repeat)?;
    }
    directory.run.jobs.push(RunJob {
        role: step.role,
        name: step.name.clone(),
        repeat,
        id: job.id,
        duration_s,
        elapsed_s: since.elapsed().into(),
        reference_s,
        steal,
    });
    directory.save()?;
    Ok(Performed::Took(duration_s))
}
