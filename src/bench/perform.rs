//! Takes one step on a cluster, from submission to stored evidence.

use std::time::Instant;

use super::request::request;
use super::verify::verify;
use super::{Step, attachments};
use crate::cluster::{Cluster, Execution, Replies, Submission};
use crate::error::{Error, Result};
use crate::stats::{mean, median};
use crate::store::run::{RunDirectory, read_job};
use crate::trace::{NetworkRates, Role, RunJob};
use crate::units::{ByteRate, Seconds};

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
    let is_first = step.role == Role::Generate;
    let attached = if is_first { attachments::of(&directory.suite)? } else { Vec::new() };
    let submission =
        Submission { job: &job, attachments: &attached, timeout, into: &unchecked, progress };
    let replies = match cluster.execute(submission)? {
        Execution::Finished(replies) => replies,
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
        reference_s: Seconds(replies.one("reference")?),
        steal: replies.one("steal").ok(),
        network: network_rates(&replies),
    });
    directory.save()?;
    Ok(Performed::Took(duration_s))
}

fn network_rates(replies: &Replies) -> Option<NetworkRates> {
    let (pairs, all): (Vec<f64>, Vec<f64>) = (replies.every("pair"), replies.every("all"));
    let (pair, all_to_all) = (ByteRate(median(&pairs)), ByteRate(mean(&all)));
    (!all.is_empty()).then_some(NetworkRates { pair, all_to_all })
}
