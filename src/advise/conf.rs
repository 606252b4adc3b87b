//! The settings of Spark that make a candidate of today's job.

use super::candidate::Candidate;
use super::change::Change;
use super::driver;
use super::evaluate::Evaluator;
use super::evaluation::Evaluation;
use super::executor_changes::{self, Assumed};
use super::partition_changes;
use crate::catalogue::logged::latest;
use crate::history::settings::spark::ExecutorMemory;
use crate::service::{self, ExecutorRule};
use crate::sim::JobPlan;
use crate::sim::engines::spark::Executors;
use crate::trace::{Job, Platform};

/// Without their reasons.
pub fn changes(evaluator: &Evaluator, found: &Evaluation) -> Vec<Change> {
    let Some(job) = evaluator.question.workload.and_then(latest) else { return Vec::new() };
    let is_shared = evaluator.applications > 1;
    let is_counted = found.candidate.executors != Some(Executors::AsRecorded) && !is_shared;
    let count = found.timing.executors.iter().map(|executors| executors.count).max();
    of_job(evaluator, &found.candidate, job, count.filter(|_| is_counted), is_shared)
}

/// `count` is the number of executors that the job is to get. With `is_shared`, other jobs get
/// these settings too.
pub fn of_job(
    evaluator: &Evaluator,
    candidate: &Candidate,
    job: &Job,
    count: Option<u32>,
    is_shared: bool,
) -> Vec<Change> {
    let spark = candidate.spark;
    let is_as_today =
        |count: &u32| !spark.resize_executors() && *count as usize == job.executors.len();
    let own_type = evaluator.own.as_ref().map(|own| &own.node.name);
    let is_elsewhere = |platform: &&Platform| platform.hardware.instance_type.as_ref() != own_type;
    let elsewhere = candidate.platform.as_ref().filter(is_elsewhere);
    let service = service::placing(job, candidate.platform.as_ref());
    let leaves_its_service = service.name() != service::of_job(job).name();
    let assumed = Assumed {
        service,
        leaves_its_service,
        spark,
        count: count.filter(|count| leaves_its_service || !is_as_today(count)),
        has_other_defaults: !is_shared
            && (leaves_its_service || elsewhere.is_some_and(|it| has_other_defaults(job, it))),
        is_shared,
    };
    let of_partitions = partition_changes::changes(job, spark).into_iter();
    let of_partitions = of_partitions.filter(|it| it.to != it.from || is_shared);
    let of_executors = executor_changes::changes(job, &assumed).into_iter();
    of_executors.chain(driver::changes(job, spark)).chain(of_partitions).collect()
}

/// A standalone executor takes all its node's cores unless it is told otherwise, and a service that
/// adds more to each heap may fit fewer executors on a node.
fn has_other_defaults(job: &Job, platform: &Platform) -> bool {
    let own = ExecutorMemory::of(job, 0);
    let overhead = own.heap.0 as f64 * service::of(platform).overhead_factor();
    let larger = own.total().0 - own.overhead.0 + (overhead as u64).max(own.overhead.0);
    let fit_fewer = |node: u64| node / larger < node / own.total().0;
    service::of_job(job).executor_rule() == ExecutorRule::TotalCores
        || platform.sharing.node_memory.is_some_and(|node| {
            fit_fewer(node.0)
                || fit_fewer(
                    node.0.saturating_sub(job.master_container.map_or(0, |it| it.memory.0)),
                )
        })
}

/// `plans` are the job with today's settings and with the new ones, each sized for its nodes.
pub fn explain(changes: &mut [Change], job: &Job, plans: [&JobPlan; 2]) {
    for change in changes {
        change.reason = match change.setting {
            it if partition_changes::explains(it) => partition_changes::reason(change, job, plans),
            it if driver::explains(it) => driver::reason(change, job, plans[0]),
            _ => executor_changes::reason(change, job, plans),
        };
    }
}
