//! Completion times with their intervals, from replays of a scenario.

use serde::Serialize;

use super::heavy_stages::{self, HeavyStage};
use super::learning::Learning;
use super::memory::MemoryOutlook;
use super::rentals::GroupUse;
use super::request::{MAX_NODES, Request, within};
use super::scenario::Scenario;
use super::size_warnings;
use super::uncertainty::{Doubt, Estimate};
use crate::cost::{Cost, cost_of_usage};
use crate::error::{Error, Result};
use crate::sim::bind::{Basis, Slots};
use crate::sim::{self, Bounds, Scheduler, Span};
use crate::trace::Workload;
use crate::units::Seconds;
use crate::units::counted;
use crate::warning::Warning;

#[derive(Debug, Serialize)]
pub struct Prediction {
    /// Always `predicted`: what every figure here is, apart from `measured_s`.
    pub kind: &'static str,
    pub platform: String,
    pub nodes: u32,
    pub node_shape: Basis,
    pub slots: Option<Slots>,
    pub scheduler: Scheduler,
    /// From the start of the workload to the end of its last job; of several runs, the longest.
    pub makespan: Estimate,
    /// Histories of several days are so many runs.
    pub runs: usize,
    pub jobs: Vec<JobPrediction>,
    /// `None` where no platform is named.
    pub cost: Option<Cost>,
    /// Empty unless the nodes differ from each other, or come and go.
    pub groups: Vec<GroupUse>,
    /// How many spot nodes are expected to be interrupted; `None` without any.
    pub interruptions: Option<f64>,
    /// The starts and ends of attempts in all replays together.
    pub task_events: u64,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct JobPrediction {
    pub id: String,
    pub name: Option<String>,
    /// From submission to finish.
    #[serde(flatten)]
    pub time: Estimate,
    /// For Spark, the most executors at once.
    pub executors: Option<u32>,
    /// For Spark.
    pub memory: Option<MemoryOutlook>,
    /// For the job alone on the cluster.
    pub bounds: Bounds,
    /// From the start of the workload.
    pub finish: Estimate,
    #[serde(rename = "deadline_s")]
    pub deadline: Option<Seconds>,
    /// What the recorded run took, on its own cluster.
    #[serde(rename = "measured_s")]
    pub measured: Option<Seconds>,
    pub doubt: Doubt,
    /// Empty unless it is Spark's and has other data than it had.
    pub heavy_stages: Vec<HeavyStage>,
    /// The ids of the other runs that showed how it grows.
    pub evidence: Vec<String>,
}

pub fn predict(workload: &Workload, request: &Request) -> Result<Prediction> {
    predict_from(&Learning::of(workload), request)
}

/// For several questions about one workload.
pub fn predict_from(learning: &Learning, request: &Request) -> Result<Prediction> {
    let mut scenario = Scenario::new(learning, request, request.states_a_size())?;
    let nodes = nodes_asked_for(&scenario, request)?;
    let (cluster, sized) = (scenario.cluster_of(nodes), scenario.sized_for(nodes));
    let times = scenario.times(&sized, nodes).map_err(|job| no_room(&scenario, nodes, job))?;
    let plan = scenario.variant(&sized, 0, None);
    let jobs =
        scenario.entries.iter().zip(plan.iter()).zip(&times.jobs).map(|((entry, plan), times)| {
            JobPrediction {
                id: entry.job.id.clone(),
                name: entry.line.map(|line| line.name.clone()).or(entry.job.name.clone()),
                time: times.time,
                executors: plan.engine.spark().map(|it| it.planned_executors()),
                memory: MemoryOutlook::of(plan),
                bounds: sim::bounds(plan, &cluster),
                finish: times.finish,
                deadline: entry.deadline(),
                measured: entry.job.duration(),
                doubt: times.doubt,
                heavy_stages: heavy_stages::of(entry, plan),
                evidence: entry.evidence.clone(),
            }
        });
    let jobs = jobs.collect();
    let of_size = size_warnings::about(&scenario, &sized, nodes, &times);
    drop(plan);
    drop(sized);
    scenario.warnings.extend(of_size);
    let idle = super::idle::Idle::of(learning.workload, request.prices);
    scenario.warnings.extend(idle.map(|idle| idle.warning()));
    let platform = scenario.equipped(nodes).unwrap_or_else(|_| scenario.platform.clone());
    Ok(Prediction {
        kind: "predicted",
        platform: scenario.platform_name().to_owned(),
        nodes,
        node_shape: scenario.basis,
        slots: request.slots,
        scheduler: cluster.scheduler,
        makespan: times.makespan,
        runs: times.runs.len(),
        jobs,
        cost: platform.map(|it| cost_of_usage(&it, request.prices, &times.usage(&it, nodes))),
        groups: scenario.groups(&times, nodes),
        interruptions: times.interruptions,
        task_events: times.task_events,
        warnings: scenario.warnings,
    })
}

/// Every attempt of the first replay behind [`predict`]; `Span::job` indexes its jobs.
pub fn timeline(workload: &Workload, request: &Request) -> Result<Vec<Span>> {
    timeline_from(&Learning::of(workload), request)
}

pub fn timeline_from(learning: &Learning, request: &Request) -> Result<Vec<Span>> {
    let scenario = Scenario::new(learning, request, request.states_a_size())?;
    let nodes = nodes_asked_for(&scenario, request)?;
    let cluster = scenario.cluster_of(nodes);
    let sized = scenario.sized_for(nodes);
    sim::timeline(&scenario.variant(&sized, 0, None), &cluster, 0)
        .map_err(|job| no_room(&scenario, nodes, job))
}

fn nodes_asked_for(scenario: &Scenario, request: &Request) -> Result<u32> {
    if let Some((nodes, needed)) =
        request.nodes.zip(scenario.nodes_for_executors(false)).filter(|(has, needs)| has < needs)
    {
        return Err(Error::input(format!(
            "the executors need {needed} nodes, and there are {nodes}"
        ))
        .remedy("leave out --nodes, or ask for fewer executors"));
    }
    let nodes = request
        .nodes
        .or(scenario.nodes_for_executors(true))
        .or(scenario.platform.as_ref().map(|it| it.fleet.workers()).filter(|&workers| workers > 0))
        .or(scenario.observed_nodes)
        .ok_or_else(|| {
            Error::input("the workload does not say how many nodes it ran on")
                .remedy("give --nodes")
        })?;
    within("nodes", Some(nodes), 1..=MAX_NODES)?;
    Ok(nodes)
}

fn no_room(scenario: &Scenario, nodes: u32, job: usize) -> Error {
    let steady = scenario.cluster_of(nodes);
    if sim::replay(&scenario.sized_for(nodes), &steady, sim::Chance::default()).is_ok() {
        return Error::input(
            "its spot nodes are interrupted so often that it loses its work faster than it does it",
        )
        .at(scenario.entries[job].label())
        .remedy("use fewer spot nodes, or lower spot.interruptions_per_hour");
    }
    Error::input(format!(
        "there is no room on {} for its tasks beside its application master",
        counted(nodes, "node")
    ))
    .at(scenario.entries[job].label())
    .remedy("use more nodes, or smaller containers")
}
