//! Spark: a driver that keeps executors, and hands their cores to the tasks of its stages.

mod adaptive;
mod allocation;
mod division;
mod driver;
mod executors;
mod fleet;
pub mod growth;
mod hashing;
mod layout;
mod memory;
mod order;
mod packer;
mod pools;
mod scans;
mod settings;
mod shuffle;
mod sizing;
mod streams;

pub use allocation::Dynamic;
pub use division::{Division, divide};
pub(super) use driver::Driver;
pub use hashing::{divisible_part, repartition};
pub(in crate::sim) use layout::Layout;
pub use memory::{Failure, LARGEST_TABLE, LEAST_HEAP, StageMemory, suppose_the_worst};
use memory::{Heap, Memory};
pub(in crate::sim) use order::awaited_by_driver;
pub use settings::{
    EXECUTOR_CORES, EXECUTOR_MEMORY, EXECUTOR_OVERHEAD, PYTHON_MEMORY, PartitionSetting, Settings,
    with_executors,
};
pub use shuffle::wait_by_task;
pub use sizing::{keep_to_seen_crowding, nodes_needed, size_for};

use crate::sim::JobPlan;
use crate::sim::learn::{JobRecord, JobTraits, LearntStage, Surroundings, warm_up};
use crate::stats::quantile;
use crate::units::Seconds;

/// A stage that starts this soon after the last one got a core in the same round of offers. A
/// judgement: a round takes some milliseconds.
const SAME_ROUND: Seconds = Seconds(0.1);
/// A core's first tasks, up to about this many, take longer to launch than its later ones. A judgement.
const WARMING_TASKS: usize = 10;
/// The median of 3,000 nearly empty tasks in a real run, which `docs/methods/partitions.md` names.
const USUAL_WARM_OVERHEAD: Seconds = Seconds(0.025);

#[derive(Clone, Debug)]
pub struct Application {
    /// One for each resource profile that had executors of its own.
    pub groups: Vec<ExecutorGroup>,
    /// One for each stage.
    pub stages: Vec<TaskSet>,
    /// In the order of their names, which settles ties. Under FIFO there is one.
    pub pools: Vec<Pool>,
    pub dynamic: Option<Dynamic>,
    pub executors: Executors,
    /// Whether its executors have other cores or memory than in the history.
    pub is_resized: bool,
    pub memory: Memory,
    /// What launching a task takes on an executor that has run its like before.
    pub warm_overhead: Seconds,
}

/// How many executors an application gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Executors {
    #[default]
    AsRecorded,
    /// As many as fit in this part of the cluster.
    Share(f64),
    Exactly(u32),
}

/// Executors of one size. Their container is that of the stages that run on them.
#[derive(Clone, Debug)]
pub struct ExecutorGroup {
    /// The mean, where they differ.
    pub cores: u32,
    pub heap: Heap,
    /// The most at once, once the plan is sized for a cluster.
    pub most: u32,
    /// One for each executor that the history had at once, in order of arrival.
    pub places: Vec<Place>,
    /// Under dynamic allocation, how long each executor of the history took from request to start.
    pub start_delays: Vec<Seconds>,
    /// How long any other executor takes.
    pub launch: Seconds,
    /// The most that a node had, where that is all that is known of the nodes' processors.
    pub seen_on_a_node: Option<u32>,
}

/// An executor, and those that replaced it.
#[derive(Clone, Debug)]
pub struct Place {
    pub cores: u32,
    pub terms: Vec<Term>,
}

/// When an executor was there, from when its application was ready.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    pub from: Seconds,
    /// When it was lost.
    pub until: Option<Seconds>,
}

/// What Spark's scheduler knows of a stage.
#[derive(Clone, Copy, Debug)]
pub struct TaskSet {
    pub group: usize,
    /// The cores that a task takes. A scarcer resource, such as a GPU, counts as its part of them.
    pub task_cores: f64,
    pub pool: usize,
    /// The Spark job that it belongs to. Under FIFO the earliest is served first.
    pub action: u32,
    /// Whether it had a core as soon as the stages before it had ended.
    pub follows_at_once: bool,
    pub coalescing: Option<adaptive::Coalescing>,
    pub waiting: Option<shuffle::Waiting>,
    pub division: Division,
    /// `None` unless the job has other data than it had.
    pub grown: Option<growth::Grown>,
    /// Its index among the recorded job's stages.
    pub recorded_place: usize,
}

impl Default for TaskSet {
    fn default() -> Self {
        Self {
            group: 0,
            task_cores: 1.0,
            pool: 0,
            action: 0,
            follows_at_once: false,
            coalescing: None,
            waiting: None,
            division: Division::Fixed,
            grown: None,
            recorded_place: 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub weight: f64,
    /// Whether its stages share it equally, and are not served in order.
    pub is_fair: bool,
}

impl Default for Pool {
    fn default() -> Self {
        Self { weight: 1.0, is_fair: false }
    }
}

impl Application {
    /// The executors that the history had at once.
    pub fn recorded_executors(&self) -> u32 {
        self.groups.iter().map(|group| group.places.len() as u32).sum()
    }

    pub fn planned_executors(&self) -> u32 {
        self.groups.iter().map(|group| group.most).sum()
    }

    /// When the last executor arrives that dynamic allocation does not ask for.
    pub fn last_arrival(&self) -> Seconds {
        let places = self.groups.iter().flat_map(|group| &group.places);
        places
            .flat_map(|place| &place.terms)
            .map(|term| term.from)
            .fold(Seconds::ZERO, Seconds::max)
    }

    /// The part of its executors' time that they were late or lost, in a history of this length.
    pub fn absence(&self, length: Seconds) -> f64 {
        let places = self.groups.iter().flat_map(|group| &group.places);
        let present = places
            .flat_map(|place| &place.terms)
            .map(|term| (term.until.unwrap_or(length).min(length) - term.from).max(Seconds::ZERO));
        1.0 - present.sum::<Seconds>() / (length * f64::from(self.recorded_executors()))
    }

    /// Gives its executors this many times as long to start.
    pub fn slow_executors(&mut self, factor: f64) {
        for group in &mut self.groups {
            let first_terms = group.places.iter_mut().filter_map(|place| place.terms.first_mut());
            // One that came much later waited for room, which no processor changes.
            let prompt = first_terms.map(|term| &mut term.from).filter(|it| **it <= group.launch);
            prompt.chain(&mut group.start_delays).for_each(|time| *time = *time * factor);
            group.launch = group.launch * factor;
        }
    }

    /// The first of the stages that run on a group.
    fn stage_of(&self, group: usize) -> usize {
        self.stages.iter().position(|stage| stage.group == group).expect("a group has a stage")
    }
}

/// How many tasks of this size an executor runs at once.
pub fn seats(cores: u32, task_cores: f64) -> u32 {
    // Three thirds must make a whole.
    ((f64::from(cores) / task_cores + 1e-6) as u32).max(1)
}

fn follows_at_once(record: &JobRecord, stage: &LearntStage) -> bool {
    let first = record.stages[stage.place].spans.first();
    first.zip(stage.inputs_ready).is_some_and(|(first, ready)| first.from - ready <= SAME_ROUND)
}

/// The lower quartile, since many tasks are cold. In a small job they all are.
fn warm_overhead(record: &JobRecord) -> Seconds {
    let overheads = record.job.tasks().take(1000).filter_map(|task| Some(task.work?.overhead.0));
    let seen = Seconds(quantile(&Vec::from_iter(overheads), 0.25).max(0.0));
    let cores: usize = record.job.executors.iter().map(|it| it.cores as usize).sum();
    let has_warm_tasks = record.job.tasks().nth(WARMING_TASKS * cores).is_some();
    if has_warm_tasks { seen } else { seen.min(USUAL_WARM_OVERHEAD) }
}

pub(super) fn learn(
    traits: &JobTraits,
    surroundings: &Surroundings,
    learnt: &[LearntStage],
    plan: &mut JobPlan,
) -> Application {
    let (record, ready) = (traits.record, traits.pace.ready);
    let layout = traits.layout.as_ref().expect("Spark's tasks ran on executors");
    let task_set = |stage: &LearntStage| TaskSet {
        action: stage.stage.action.unwrap_or(0),
        follows_at_once: follows_at_once(record, stage),
        recorded_place: stage.place,
        ..layout.task_set(stage.stage)
    };
    let mut application = Application {
        groups: Vec::new(),
        stages: learnt.iter().map(task_set).collect(),
        pools: Vec::new(),
        dynamic: Dynamic::of(record.job),
        executors: Executors::AsRecorded,
        is_resized: false,
        memory: Memory::default(),
        warm_overhead: warm_overhead(record),
    };
    executors::learn(traits, surroundings, learnt, &mut application, plan);
    application.pools = pools::learn(record, learnt, &mut application.stages);
    for ((stage, learnt), set) in plan.stages.iter_mut().zip(learnt).zip(&mut application.stages) {
        set.waiting = shuffle::learn(record, layout, learnt, stage);
    }
    warm_up::learn(record, learnt, &mut plan.stages);
    streams::learn(learnt, ready, &mut plan.stages);
    for (place, learnt) in learnt.iter().enumerate() {
        plan.stages[place].delay += layout.wait_before_first_task(record, learnt);
    }
    division::learn(record, layout, learnt, plan, &mut application.stages);
    memory::learn(record.job, learnt, &plan.stages, &mut application);
    application
}
