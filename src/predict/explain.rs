//! The changes that would gain most in one Spark or Tez job, each found by replaying it.

use std::cmp::Reverse;
use std::iter::successors;

use serde::Serialize;

use super::learning::Learning;
use super::request::Request;
use super::scenario::Scenario;
use super::symptoms::{self, Kind, Relief, Symptom};
use crate::history::settings::partitions::{Count, USUAL_ADVISORY_SIZE, USUAL_SPLIT_SIZE};
use crate::history::summary::{JobSummary, StageSummary};
use crate::sim::engines::spark::{Division, PartitionSetting, Settings, repartition};
use crate::sim::{self, Chance, JobPlan, StagePlan};
use crate::trace::{Job, Status, Workload};
use crate::units::{Bytes, Seconds};

/// A larger job takes longer to replay a dozen times than to read.
pub const MOST_TASKS_UNASKED: usize = 100_000;
const CHANGES: usize = 3;
/// A gain of less than this part of the job's time is within what a replay can miss by.
const NOTICEABLE: f64 = 0.01;
const HARDLY_SLOWER: f64 = 1.1;
/// Heartbeats move a small job by a second or two, so it is replayed up to this many times.
const MOST_REPLAYS: usize = 4;
const TASKS_TO_AVERAGE: usize = 2000;

#[derive(Serialize)]
pub struct Explanation {
    /// The job's id.
    pub job: String,
    #[serde(skip)]
    pub summary: JobSummary,
    /// Always `predicted`.
    pub kind: &'static str,
    /// What the job takes in a replay with nothing changed.
    pub replayed_s: Option<Seconds>,
    /// Why it was not replayed.
    pub not_replayed: Option<String>,
    /// The largest gain first. Each is for that change alone.
    pub changes: Vec<Change>,
    /// What is wrong with its code or its data. The most time at stake comes first.
    pub findings: Vec<Finding>,
    pub fewer_nodes: Option<FewerNodes>,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// What was measured, and the cure.
    pub text: String,
    /// The gain in a replay without it.
    pub at_stake_s: Option<Seconds>,
}

/// The fewest nodes on which the job is hardly slower or, if there are none, half as many.
#[derive(Serialize)]
pub struct FewerNodes {
    pub nodes: u32,
    pub in_place_of: u32,
    pub time_s: Seconds,
}

#[derive(Serialize)]
pub struct Change {
    pub change: String,
    pub gain_s: Seconds,
}

/// The workload has one job.
pub fn explain(workload: &Workload, most_tasks: usize) -> Explanation {
    let job = &workload.jobs[0];
    let symptoms = symptoms::find(job);
    let mut explanation = Explanation {
        job: job.id.clone(),
        summary: JobSummary::of(job),
        kind: "predicted",
        replayed_s: None,
        not_replayed: None,
        changes: Vec::new(),
        findings: Vec::new(),
        fewer_nodes: None,
    };
    explanation.not_replayed = if job.tasks().count() > most_tasks {
        Some(format!(
            "it has more than {most_tasks} tasks; `bakeoff inspect --all` replays it all the same"
        ))
    } else if !matches!(job.status, Status::Succeeded | Status::Incomplete) {
        Some("it did not succeed".to_owned())
    } else {
        let is_replayed = add_gains(workload, &symptoms, &mut explanation).is_some();
        (!is_replayed).then(|| "its history does not show enough of its cluster".to_owned())
    };
    if explanation.not_replayed.is_some() {
        let heavy = symptoms.into_iter().filter(|it| it.weight(job) > job.task_time() * NOTICEABLE);
        let unweighed = |Symptom { kind, text, .. }| Finding { kind, text, at_stake_s: None };
        explanation.findings = heavy.map(unweighed).collect();
    }
    explanation
}

fn add_gains(workload: &Workload, symptoms: &[Symptom], into: &mut Explanation) -> Option<()> {
    let (job, summary) = (&workload.jobs[0], &into.summary);
    let learning = Learning::of(workload);
    let same = Scenario::new(&learning, &Request::default(), false).ok()?;
    let nodes = same.observed_nodes?;
    let plan = same.sized_for(nodes);
    let before = replay(&same, &plan, nodes)?;

    let own = workload.platform.as_ref();
    let learnt = learning.plan(own, own);
    let places: Vec<usize> = learnt.plan.jobs[0].stages.iter().map(|it| it.place).collect();
    let stages: Vec<&StageSummary> = places.iter().map(|&place| &summary.stages[place]).collect();
    let mut after: Vec<(String, Option<Seconds>)> = Vec::new();
    let edited = |edit: &dyn Fn(usize, &mut StagePlan)| {
        let mut plan = plan.to_vec();
        plan[0].stages.iter_mut().enumerate().for_each(|(index, stage)| edit(index, stage));
        replay(&same, &plan, nodes)
    };
    let finding = |symptom: &Symptom| {
        let cured = edited(&|index, stage| relieve(job, places[index], symptom, stage))?;
        let (kind, text, at_stake_s) = (symptom.kind, symptom.text.clone(), Some(before - cured));
        (before - cured > before * NOTICEABLE).then_some(Finding { kind, text, at_stake_s })
    };
    into.findings = symptoms.iter().filter_map(finding).collect();
    into.findings.sort_by_key(|it| Reverse(it.at_stake_s.map(|time| time.millis() as u64)));
    let mut suppose = |change: String, edit: &dyn Fn(usize, &mut StagePlan)| {
        after.push((change, edited(edit)));
    };
    for skewed in most_skewed(&stages) {
        let label = job.stages[places[skewed]].label(places[skewed]);
        suppose(format!("without the skew in {label}"), &|index, stage| {
            if index == skewed {
                even_out(stage);
            }
        });
    }
    for unsplit in symptoms.iter().filter(|it| it.kind == Kind::UnsplitInput) {
        let labels = unsplit.relief.keys().map(|&place| job.stages[place].label(place));
        let change = format!("with the input of {} in splits", String::from_iter(labels));
        suppose(change, &|index, stage| relieve(job, places[index], unsplit, stage));
    }
    suppose("without garbage collection".into(), &|index, stage| {
        shorten(stage, stages[index].gc_share)
    });
    suppose("without waiting for shuffles".into(), &|index, stage| {
        shorten(stage, stages[index].shuffle_wait_share)
    });
    let pauses = match crate::service::hosting_of_job(job).is_some_and(|it| it.is_shared) {
        true => "without the waits between queries",
        false => "without the driver's own work between stages",
    };
    suppose(pauses.into(), &|_, stage| stage.delay = Seconds::ZERO);
    if summary.failed_attempts > 0 {
        suppose("without the tasks that failed".into(), &|_, stage| clear_failures(stage));
    }
    for (change, spark) in other_settings(&plan[0], summary) {
        let other = Scenario::new(&learning, &Request { spark, ..Request::default() }, false).ok();
        let other = other.filter(|it| it.out_of_memory(&it.sized_for(nodes)).is_none());
        after.push((change, other.and_then(|it| replay(&it, &it.sized_for(nodes), nodes))));
    }
    let twice = nodes.saturating_mul(2);
    let resized = Scenario::new(&learning, &Request::default(), true).ok();
    let larger = resized.as_ref().and_then(|it| replay(it, &it.sized_for(twice), twice));
    after.push((format!("on {twice} nodes in place of {nodes}"), larger));
    into.fewer_nodes = resized.and_then(|it| fewer_nodes(&it, nodes, before));

    let gained =
        |(change, time): (String, Option<Seconds>)| Some(Change { change, gain_s: before - time? });
    let mut changes: Vec<Change> = after.into_iter().filter_map(gained).collect();
    changes.retain(|it| it.gain_s > before * NOTICEABLE);
    changes.sort_by(|one, other| other.gain_s.0.total_cmp(&one.gain_s.0));
    changes.truncate(CHANGES);
    (into.replayed_s, into.changes) = (Some(before), changes);
    Some(())
}

fn fewer_nodes(scenario: &Scenario, had: u32, before: Seconds) -> Option<FewerNodes> {
    let on = |nodes: u32| {
        let sized =
            Some(scenario.sized_for(nodes)).filter(|it| scenario.out_of_memory(it).is_none());
        Some(FewerNodes { nodes, in_place_of: had, time_s: replay(scenario, &sized?, nodes)? })
    };
    let halvings = successors(Some(had), |&nodes| (nodes > 1).then_some(nodes.div_ceil(2)));
    let mut sizes = halvings.skip(1).map_while(on);
    let half = sizes.next()?;
    Some(sizes.take_while(|it| it.time_s <= before * HARDLY_SLOWER).last().unwrap_or(half))
}

/// `place` is the stage's index among the recorded job's.
pub(super) fn relieve(job: &Job, place: usize, symptom: &Symptom, stage: &mut StagePlan) {
    match symptom.relief.get(&place) {
        Some(&Relief::Shorter(part)) => shorten(stage, Some(part)),
        Some(Relief::Even) => even_out(stage),
        Some(Relief::Split) => {
            let splits = job.stages[place].total(|it| it.input_bytes.0) / USUAL_SPLIT_SIZE.0 as f64;
            let cores: f64 = job.executors.iter().map(|it| f64::from(it.cores)).sum();
            split_evenly(stage, splits.ceil().max(cores));
        }
        None => {}
    }
}

/// Every change is replayed with the same seeds, so that chance cancels out of its gain.
pub(super) fn replay(scenario: &Scenario, plan: &[JobPlan], nodes: u32) -> Option<Seconds> {
    let (cluster, tasks) = (scenario.cluster_of(nodes), scenario.entries[0].job.tasks().count());
    let replays = (TASKS_TO_AVERAGE / tasks.max(1)).clamp(1, MOST_REPLAYS);
    let time = |seed| {
        let (start, end) = sim::replay(plan, &cluster, Chance::seeded(seed)).ok()?.spans[0];
        Some(end - start)
    };
    Some((0..replays as u64).map(time).sum::<Option<Seconds>>()? / replays as f64)
}

/// Indices of the stages with stragglers, those whose longest task lags most first.
fn most_skewed(stages: &[&StageSummary]) -> Vec<usize> {
    let lag = |index: &usize| {
        stages[*index].longest_s.zip(stages[*index].median_s).map_or(0.0, |it| (it.0 - it.1).0)
    };
    let mut skewed: Vec<usize> =
        (0..stages.len()).filter(|&it| stages[it].stragglers > 0).collect();
    skewed.sort_by(|one, other| lag(other).total_cmp(&lag(one)));
    skewed.truncate(CHANGES);
    skewed
}

pub(super) fn clear_failures(stage: &mut StagePlan) {
    let mishaps = stage.tasks_mut().iter_mut().filter_map(|task| task.mishaps.as_mut());
    mishaps.for_each(|it| it.failures.clear());
}

/// The same work in all, in equal tasks.
fn even_out(stage: &mut StagePlan) {
    let mean = stage.demand().times(1.0 / stage.tasks.len() as f64);
    stage.tasks_mut().iter_mut().for_each(|task| task.demand = mean);
}

fn split_evenly(stage: &mut StagePlan, count: f64) {
    even_out(stage);
    stage.tasks_mut().iter_mut().for_each(|task| task.size = 0.0);
    repartition(stage, (count as usize).min(MOST_TASKS_UNASKED).max(stage.tasks.len()));
}

fn shorten(stage: &mut StagePlan, share: Option<f64>) {
    if let Some(share) = share.filter(|share| *share > 0.0) {
        stage.tasks_mut().iter_mut().for_each(|task| task.demand = task.demand.times(1.0 - share));
    }
}

fn other_settings(plan: &JobPlan, summary: &JobSummary) -> Vec<(String, Settings)> {
    let Some(application) = plan.engine.spark() else { return Vec::new() };
    let mut others = Vec::new();
    let spills = summary.stages.iter().any(|stage| stage.spilled_bytes.0 > 0);
    if let Some(heap) = application.groups.first().map(|group| group.heap.size).filter(|_| spills) {
        let larger = Bytes(heap.0.saturating_mul(2));
        let settings = Settings { executor_memory: Some(larger), ..Settings::default() };
        others.push((format!("with {larger} of executor memory in place of {heap}"), settings));
    }
    let divisions = || application.stages.iter().map(|it| it.division);
    let sql = divisions().filter_map(|division| match division {
        Division::Sql(it) if it.count != Count::Automatic => Some((it.setting(), it.partitions)),
        _ => None,
    });
    let rdds = divisions().filter_map(|division| match division {
        Division::Rdd(partitions) => Some((PartitionSetting::Parallelism, partitions)),
        _ => None,
    });
    for (setting, had) in
        [sql.max_by_key(|it| it.1), rdds.max_by_key(|it| it.1)].into_iter().flatten()
    {
        let what = match setting {
            PartitionSetting::InitialPartitions => "initial shuffle partitions",
            PartitionSetting::Parallelism => "partitions in the shuffles of RDDs",
            _ => "shuffle partitions",
        };
        for count in [had.saturating_mul(4), had.div_ceil(4)].into_iter().filter(|it| *it != had) {
            let settings = Settings::default().with(setting, count.into());
            others.push((format!("with {count} {what} in place of {had}"), settings));
        }
    }
    // Sizes are tried only at Spark's defaults, and from the side on which they usually do harm.
    let recorded =
        |setting| application.stages.iter().find_map(|it| it.follows(setting)).map(Bytes);
    if let Some(had) =
        recorded(PartitionSetting::AdvisorySize).filter(|it| *it > USUAL_ADVISORY_SIZE)
    {
        let settings = Settings { advisory_size: Some(USUAL_ADVISORY_SIZE), ..Settings::default() };
        others.push((
            format!("with an advisory partition size of {USUAL_ADVISORY_SIZE} in place of {had}"),
            settings,
        ));
    }
    if let Some(had) = recorded(PartitionSetting::SplitSize).filter(|it| *it < USUAL_SPLIT_SIZE) {
        let settings = Settings { split_size: Some(USUAL_SPLIT_SIZE), ..Settings::default() };
        others
            .push((format!("with splits of up to {USUAL_SPLIT_SIZE} in place of {had}"), settings));
    }
    others
}
