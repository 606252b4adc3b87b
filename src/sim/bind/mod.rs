//! Binds a plan to a target: what its containers take of the target's nodes, and how fast its
//! tasks run there. A plan is learnt once, and can be bound to any number of targets.

mod containers;
mod node;
pub use node::offered_memory;
mod speed;
mod traffic;

use rayon::prelude::*;

use super::engines::{EnginePlan, spark, tez};
use super::learn::{LearntJob, PastCluster, Plan};
use super::{JobPlan, NodeType, StageSpeed};
use crate::trace::Platform;
use crate::units::Bytes;
use containers::Fitting;
pub use containers::{Basis, DEFAULT_CONTAINERS};
pub use speed::{Speed, Startups};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Slots {
    pub map: u32,
    pub reduce: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    /// The platform that the jobs ran on, if known.
    pub source: Option<&'a Platform>,
    /// One for each type of node, of which the first decides the size of containers that have none.
    pub nodes: &'a [Nodes<'a>],
    pub slots: Option<Slots>,
    pub map_memory: Option<Bytes>,
    pub reduce_memory: Option<Bytes>,
    pub spark: spark::Settings,
    /// The copies that HDFS kept when the tasks were timed.
    pub copies: u32,
}

/// One type of node. The default is the history's own.
#[derive(Clone, Copy, Default)]
pub struct Nodes<'a> {
    pub platform: Option<&'a Platform>,
    /// Whether `platform` is another than the jobs' own.
    pub is_elsewhere: bool,
    /// Without it, tasks are as fast as they were.
    pub speed: Option<&'a dyn Speed>,
}

impl Target<'_> {
    /// Whether the nodes' memory is stated, and not only guessed from what a history put on them.
    fn knows_memory(&self, past: Option<&PastCluster>) -> bool {
        let Nodes { platform, is_elsewhere, .. } = self.nodes[0];
        let is_new = is_elsewhere || past.is_none() || self.spark.resize_executors();
        platform.and_then(|it| node::offered_memory(it, is_new)).is_some()
    }
}

pub struct Bound {
    /// If not, `types` have what the history's executors were seen to hold.
    pub knows_memory: bool,
    pub jobs: Vec<JobPlan>,
    pub types: Vec<NodeType>,
    /// The weakest ground on which any container's part of a node was decided.
    pub basis: Basis,
    /// Custom resources that the nodes are taken to have as many of as the history's had.
    pub assumed_resources: Vec<String>,
}

pub fn bind(plan: &Plan, jobs: &[&LearntJob], target: &Target) -> Bound {
    let clusters = jobs.iter().filter_map(|job| plan.cluster_of(job));
    let past =
        clusters.reduce(|largest, other| if other.nodes > largest.nodes { other } else { largest });
    let (types, assumed_resources) = node::types(plan, jobs, past, target);
    let bound = jobs.par_iter().map(|job| bind_job(job, plan.cluster_of(job), &types, target));
    let (jobs, bases): (Vec<_>, Vec<_>) = bound.unzip();
    Bound {
        knows_memory: target.knows_memory(past),
        jobs,
        types,
        basis: bases.into_iter().max().unwrap_or(Basis::Stated),
        assumed_resources,
    }
}

fn bind_job(
    learnt: &LearntJob,
    past: Option<&PastCluster>,
    types: &[NodeType],
    target: &Target,
) -> (JobPlan, Basis) {
    let resized = spark::with_executors(learnt, target.spark, target.knows_memory(past));
    let learnt = resized.as_ref().unwrap_or(learnt);
    let mut job = learnt.plan.clone();
    if let Some(application) = job.engine.spark_mut() {
        application.memory.deliveries.apply(target.spark);
    }
    if target.slots.is_some() {
        run_on_slots(&mut job, past);
    }
    let fitting = Fitting { learnt, past, node: &types[0], target };
    let basis = fitting.size_containers(&mut job);
    let movers: Vec<_> =
        target.nodes.iter().map(|nodes| speed::Mover::new(learnt, past, nodes, target)).collect();
    for (place, stage) in job.stages.iter_mut().enumerate() {
        traffic::route(learnt, stage, target);
        if let Some(past) = past.filter(|_| !target.nodes[0].is_elsewhere) {
            traffic::allow_bursts(stage, &types[0], past);
        }
        let mut others = Vec::new();
        for (mover, node) in movers.iter().zip(types).skip(1) {
            let mut moved = stage.clone();
            mover.move_stage(place, &mut moved, node);
            others.push((moved.speeds[0], moved.demand().total()));
        }
        movers[0].move_stage(place, stage, &types[0]);
        for (speed, demand) in others {
            let time = Some(demand / stage.demand().total()).filter(|time| time.is_finite());
            stage.speeds.push(StageSpeed { time: speed.time * time.unwrap_or(1.0), ..speed });
        }
        stage.allowance = stage.allowance.filter(|_| !target.nodes[0].is_elsewhere);
    }
    if let Some(speed) = target.nodes[0].speed.filter(|_| past.is_some()) {
        speed::move_delays(learnt.job, &mut job, speed);
    }
    (job, basis)
}

/// On slots no container is kept: every task of any engine takes a slot of its own.
fn run_on_slots(job: &mut JobPlan, past: Option<&PastCluster>) {
    spark::wait_by_task(job, past.map_or(1, |cluster| cluster.nodes));
    match &mut job.engine {
        EnginePlan::Spark(_) => job.engine = EnginePlan::Tez(tez::Dag::in_order(job.stages.len())),
        EnginePlan::Tez(dag) if dag.idle_timeout.is_some() => dag.idle_timeout = None,
        _ => return,
    }
    job.delays.launch = job.delays.handover;
}
