//! What is doubtful, or worth knowing, about jobs on some number of nodes.

use std::collections::BTreeMap;

use super::explanations::OtherExplanation;
use super::intervals::{JobTimes, Times};
use super::long_tasks::{self, Cause};
use super::memory;
use crate::trace::Platform;

use super::scenario::{Entry, Scenario};
use crate::sim::JobPlan;
use crate::sim::bind::Basis;
use crate::sim::engines::spark::Executors;
use crate::units::{Seconds, counted};
use crate::warning::{Warning, WarningKind};

/// What moves a job's time by less than this part is not worth a warning.
const NOTICEABLE: f64 = 0.05;
/// Growth that leaves this part of a time open is worth another run.
const UNSETTLED: f64 = 0.25;
/// For each kind, the first jobs are described one by one, and the rest are named with the last.
const DESCRIBED: usize = 3;

/// Beyond this factor in nodes, no prediction has been checked against a real run.
const CHECKED_GROWTH: u32 = 8;

/// `sized` is the plan on so many nodes.
pub fn about(scenario: &Scenario, sized: &[JobPlan], nodes: u32, times: &Times) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(about_nodes(scenario, nodes));
    warnings.extend(about_copies(scenario, nodes));
    warnings.extend(about_disks(scenario, nodes));
    warnings.extend(about_spark(scenario, sized, times));
    warnings
}

fn about_nodes(scenario: &Scenario, nodes: u32) -> Option<Warning> {
    let observed = scenario.observed_nodes?;
    if scenario.basis == Basis::LearntUnfilled && nodes < observed {
        return Some(Warning::new(
            WarningKind::NodesNotSeenFull,
            "no task ever waited for room, so a node may hold more than the history shows, and fewer nodes may be faster than predicted; give --cluster",
        ));
    }
    (nodes.max(observed) > CHECKED_GROWTH.saturating_mul(nodes.min(observed))).then(|| {
        Warning::new(WarningKind::FarFromObserved, format!(
            "the jobs ran on {}, and no prediction has been checked beyond {CHECKED_GROWTH} times more or fewer; limits that the history never met are not in it", counted(observed, "node")))
    })
}

fn about_copies(scenario: &Scenario, nodes: u32) -> Option<Warning> {
    let (had, has) = (scenario.recorded_copies?, scenario.copies_on(nodes));
    let mut stages = scenario.plan.iter().flat_map(|job| &job.stages);
    let writes = stages.any(|stage| stage.stored.writes_to_hdfs && stage.stored.writing > 0.0);
    let text = format!(
        "writing was timed with an HDFS replication of {had}, and a cluster of {} has {has}. The estimate \
allows for that by a rule that has not been measured; set hadoop.replication to one figure for both",
        counted(nodes, "node")
    );
    (writes && had != has).then(|| Warning::new(WarningKind::OtherReplication, text))
}

fn about_disks(scenario: &Scenario, nodes: u32) -> Option<Warning> {
    let has_disks =
        |platform: &Platform| platform.hardware.disk.is_some() || platform.rental.is_some();
    if scenario.disk_needs.is_stated && !scenario.platform.as_ref().is_some_and(has_disks) {
        let text = "a node's disk is unknown, so these nodes may not hold the --stored data; give a --cluster that states it";
        return Some(Warning::new(WarningKind::StorageUnchecked, text));
    }
    match scenario.volumes_for(nodes) {
        Ok(volumes) => volumes.map(|size| {
            let cloud = scenario.platform.as_ref().and_then(Platform::cloud);
            let kind = if cloud == Some(crate::trace::Cloud::Aws) { "EBS" } else { "volumes" };
            let text = format!(
                "each node is given {size} of {kind}, so that its disks hold the jobs' data. The cost \
                 includes that"
            );
            Warning::new(WarningKind::VolumesAdded, text)
        }),
        Err(shortage) => Some(Warning::new(
            WarningKind::DisksTooSmall,
            format!("the disks of {} are too small: {shortage}", counted(nodes, "node")),
        )),
    }
}

fn about_spark(scenario: &Scenario, sized: &[JobPlan], times: &Times) -> Vec<Warning> {
    let mut found = BTreeMap::<WarningKind, Vec<(&str, String)>>::new();
    for (index, entry) in scenario.entries.iter().enumerate() {
        let length = entry.job.duration().map(|time| time - scenario.plan[index].delays.setup);
        let mut of_time =
            about_job(&scenario.plan[index], &sized[index], &times.jobs[index], length);
        of_time
            .extend(about_unsplit(entry, &sized[index]).map(|it| (WarningKind::UnsplitInput, it)));
        of_time.extend(
            about_growth(entry, &times.jobs[index]).map(|it| (WarningKind::GrowthUnsettled, it)),
        );
        for (kind, text) in memory::warnings(entry.job, &sized[index]).into_iter().chain(of_time) {
            found.entry(kind).or_default().push((entry.label(), text));
        }
    }
    let mut warnings = Vec::new();
    for (kind, mut jobs) in found {
        let rest = jobs.split_off(jobs.len().min(DESCRIBED));
        warnings
            .extend(jobs.into_iter().map(|(job, text)| Warning::new(kind, text).about_jobs([job])));
        if !rest.is_empty() {
            let others = Warning::new(
                kind,
                format!("the warning `{}` holds for these jobs too", kind.code()),
            );
            warnings.push(others.about_jobs(rest.into_iter().map(|(job, _)| job)));
        }
    }
    warnings
}

/// The safer guess is that a file which cannot be split grows.
fn about_unsplit(entry: &Entry, sized: &JobPlan) -> Option<String> {
    let scales = &entry.growth.as_ref().and(sized.engine.spark())?.memory.scales;
    let mut found = long_tasks::find(entry.job).into_iter();
    let task = found.find(|it| it.cause == Cause::UnsplitInput && scales.input(it.place) > 1.0)?;
    Some(format!(
        "one task of {} read {} that Spark did not split, as happens with a gzip file. The estimate \
         assumes that this file grows, so that more nodes do not shorten that task. If more data \
         means more such files, the job is faster than predicted",
        entry.job.stages[task.place].label(task.place),
        task.bytes,
    ))
}

fn about_growth(entry: &Entry, times: &JobTimes) -> Option<String> {
    let time = |wanted| times.otherwise.iter().find(|it| it.0 == wanted).map(|it| it.1);
    let (low, high) =
        (time(OtherExplanation::SlowerGrowth)?, time(OtherExplanation::FasterGrowth)?);
    let trial = entry.growth.as_ref()?.telling_scale?.min(entry.scale / 2.0).ceil().max(2.0);
    (entry.scale > trial && (high - low) / times.time.estimate > UNSETTLED).then(|| {
        format!(
            "its log is too small to tell how it grows: how much of its time was warm-up, and \
             whether its aggregates and joins stay as they are. That alone puts its time between \
             {low} and {high}, which the interval allows for. To settle it, run the job on {trial} \
             times this log's data, and give that run's log with --evidence"
        )
    })
}

fn about_job(
    bound: &JobPlan,
    sized: &JobPlan,
    times: &JobTimes,
    recorded_length: Option<Seconds>,
) -> Vec<(WarningKind, String)> {
    let Some(application) = sized.engine.spark() else { return Vec::new() };
    let (estimate, mut found) = (times.time.estimate, Vec::new());
    for &(explanation, time) in
        times.otherwise.iter().filter(|it| (it.1 / estimate - 1.0).abs() > NOTICEABLE)
    {
        found.push(match explanation {
            OtherExplanation::WaitingByTask => (WarningKind::ShuffleMayBeLimited, format!(
                "its tasks spent much time waiting for shuffle data, and one log cannot tell why. The estimate assumes that each node can fetch only so much. If the cause lies elsewhere, the job takes about {time}, and the interval allows for that")),
            OtherExplanation::NoSpareCores => (WarningKind::AssumedCpuUse, format!(
                "the nodes have the memory for more executors than the history put on them, and are assumed to have the cores too. If they do not, the job takes about {time}. Give a --cluster with the nodes' vCPUs")),
            OtherExplanation::Spilling => (WarningKind::MemoryMayRunOut, format!(
                "the job may suddenly get slower, since its tasks or its cache have less memory for their data here than in the history. The log does not tell exactly how much they need, or how slow the disks are. At worst the job takes about {time}, and the interval allows for that. Raise spark.sql.shuffle.partitions or spark.executor.memory as the data grows; `bakeoff tune` suggests values")),
            OtherExplanation::SlowerGrowth | OtherExplanation::FasterGrowth => continue,
        });
    }
    if times.lag / estimate > NOTICEABLE {
        found.push((WarningKind::StreamFallsBehind, format!(
            "its stream cannot keep up with its trigger on these nodes: the last batch starts {} late. Use more nodes", times.lag)));
    }
    let is_resized = !matches!(application.executors, Executors::AsRecorded);
    let absence = recorded_length.map_or(0.0, |length| application.absence(length));
    if is_resized && absence > NOTICEABLE {
        found.push((WarningKind::ExecutorsCameLate, format!(
            "in the history, its executors were late or lost for {:.0}% of the time, and the same is assumed here. On a cluster that is ready for it, the job would be faster", 100.0 * absence)));
    }
    let limit = application.dynamic.and_then(|rules| rules.most);
    if matches!(application.executors, Executors::Share(_))
        && limit == Some(application.planned_executors())
    {
        found.push((WarningKind::ExecutorsLimited, format!(
            "spark.dynamicAllocation.maxExecutors is {}, so more nodes do not make it faster. `predict --executors` tries another limit", application.planned_executors())));
    }
    let [before, after] = [bound, sized].map(JobPlan::task_count);
    if (after as f64 / before as f64 - 1.0).abs() > NOTICEABLE {
        found.push((WarningKind::AssumedPartitions, format!(
            "adaptive execution would divide its shuffles differently here, so it has {} in place of {before}", counted(after, "task"))));
    }
    found
}
