//! Tez: a graph of vertices whose tasks may start before their inputs are complete, in containers
//! that may be kept for the next task.

mod policy;

pub(super) use policy::Master;

use rustc_hash::FxHashSet;

use crate::sim::learn::{JobRecord, LearntStage, StageRecord, typical, warm_up};
use crate::sim::{JobPlan, StagePlan};
use crate::units::Seconds;

/// The defaults of `ShuffleVertexManager`: a vertex's first task starts when this part of each
/// source has finished, and its last at the second figure.
const SLOW_START: (f64, f64) = (0.25, 0.75);
/// Tez's default for `tez.am.container.idle.release-timeout-min.millis`.
const IDLE_TIMEOUT: Seconds = Seconds(5.0);

#[derive(Clone, Debug)]
pub struct Dag {
    /// One for each stage.
    pub vertices: Vec<Vertex>,
    /// How long an idle container is kept; `None` if each task gets a new one.
    pub idle_timeout: Option<Seconds>,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// The lowest is served first.
    pub priority: u32,
    /// For one that starts early: the parts of its inputs at which its first and last tasks start.
    pub slow_start: (f64, f64),
}

impl Dag {
    /// Stages in their own order, each task in a container of its own.
    pub fn in_order(stages: usize) -> Self {
        let vertex = |priority| Vertex { priority, slow_start: (1.0, 1.0) };
        Self { vertices: (0..stages as u32).map(vertex).collect(), idle_timeout: None }
    }
}

/// Tez reuses containers unless it is told not to, or tasks waited and yet none was reused.
pub(in crate::sim) fn keeps_containers(record: &JobRecord) -> bool {
    let mut used = FxHashSet::default();
    let attempts = record.job.tasks().flat_map(|task| &task.attempts);
    if !attempts.filter_map(|attempt| attempt.executor).all(|container| used.insert(container)) {
        return true;
    }
    let had_the_chance = !used.is_empty() && record.stages.iter().any(StageRecord::had_waves);
    !had_the_chance && record.job.switch("tez.am.container.reuse.enabled") != Some(false)
}

pub(super) fn learn(record: &JobRecord, learnt: &[LearntStage], plan: &mut JobPlan) -> Dag {
    let recorded: Vec<&StageRecord> = learnt.iter().map(|it| &record.stages[it.place]).collect();
    let mut dag = Dag::in_order(plan.stages.len());
    for (priority, place) in (0..).zip(order_of_service(&plan.stages, &recorded)) {
        dag.vertices[place].priority = priority;
    }
    for (place, stage) in plan.stages.iter_mut().enumerate() {
        let parents: Vec<&StageRecord> =
            stage.after.iter().map(|&it| recorded[it as usize]).collect();
        if let Some(slow_start) = early_start(record, recorded[place], &parents) {
            (stage.starts_early, dag.vertices[place].slow_start) = (true, slow_start);
            set_start_up_apart(record, &learnt[place], stage);
        }
    }
    if record.keeps_containers {
        warm_up::learn(record, learnt, &mut plan.stages);
        let stated = record.job.setting("tez.am.container.idle.release-timeout-min.millis");
        dag.idle_timeout = Some(stated.map_or(IDLE_TIMEOUT, Seconds::from_millis));
    }
    dag
}

/// Tez serves vertices by their distance from the graph's roots, and then by an id that the order
/// of their tasks' starts reveals.
fn order_of_service(stages: &[StagePlan], recorded: &[&StageRecord]) -> Vec<usize> {
    let mut depths: Vec<u32> = Vec::new();
    for stage in stages {
        depths.push(stage.after.iter().map(|&it| depths[it as usize] + 1).max().unwrap_or(0));
    }
    let last_start = |place: usize| recorded[place].spans.last().map_or(0.0, |span| span.from.0);
    let mut order: Vec<usize> = (0..stages.len()).collect();
    order.sort_by(|&a, &b| depths[a].cmp(&depths[b]).then(last_start(a).total_cmp(&last_start(b))));
    order
}

/// `None` for a vertex that waits for all its inputs.
fn early_start(
    record: &JobRecord,
    own: &StageRecord,
    parents: &[&StageRecord],
) -> Option<(f64, f64)> {
    let first = own.spans.first()?.from;
    let progress = |parent: &&StageRecord| {
        let ended = parent.spans.iter().filter(|span| span.to <= first).count();
        ended as f64 / parent.spans.len().max(1) as f64
    };
    let shown = parents.iter().map(progress).reduce(f64::min)?;
    let was_early = parents.iter().any(|parent| parent.finished > Some(first));
    let (stated, last) = (
        record.job.slow_start,
        record.job.setting("tez.shuffle-vertex-manager.max-src-fraction").unwrap_or(SLOW_START.1),
    );
    let usual = stated.unwrap_or(SLOW_START.0);
    match was_early {
        // Only a shuffle holds a vertex back. One that reads a broadcast starts at once.
        true if shown < usual => Some((0.0, 0.0)),
        true => Some((usual, last.max(usual))),
        // A full cluster hides an early start that the settings allow.
        false => stated.filter(|&first| first < 1.0).map(|first| (first, last.max(first))),
    }
}

/// A task that started early did its start-up while it waited, and the vertex's later tasks show
/// how long that takes. Any task can do so much before its inputs are complete.
fn set_start_up_apart(record: &JobRecord, learnt: &LearntStage, stage: &mut StagePlan) {
    let waits: Vec<Seconds> = learnt
        .spans(record)
        .map(|span| Some((learnt.inputs_ready? - span?.from).max(Seconds::ZERO)))
        .map(Option::unwrap_or_default)
        .collect();
    let usual_work = |early: bool| {
        let alike = stage.tasks.iter().zip(&waits).filter(|(_, wait)| (wait.0 > 0.0) == early);
        typical(alike.map(|(task, _)| task.demand.work.0))
    };
    let (Some(early), Some(late)) = (usual_work(true), usual_work(false)) else { return };
    let start_up = Seconds((late - early).max(0.0));
    for (task, wait) in stage.tasks_mut().iter_mut().zip(waits) {
        let after_inputs = (start_up - wait).max(Seconds::ZERO).min(task.demand.work);
        task.demand.fetch = wait.min(start_up) + after_inputs;
        task.demand.work = task.demand.work - after_inputs;
    }
}
