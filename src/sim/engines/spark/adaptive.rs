//! Adaptive execution joins a shuffle's partitions into tasks of a target size, so other data or
//! other cores give other tasks. Follows Spark's `ShufflePartitionsUtil.coalescePartitions`.

use super::layout::Layout;
use crate::history::settings::spark::size;
use crate::sim::learn::{JobRecord, LearntStage};
use crate::sim::{Demand, JobPlan, StagePlan, TaskPlan};
use crate::units::{Bytes, Seconds};

// Spark's defaults.
const PARTITIONS: f64 = 200.0;
const ADVISORY_SIZE: Bytes = Bytes::from_mib(64);
const LEAST_SIZE: Bytes = Bytes::from_mib(1);
const ON_BY_DEFAULT_SINCE: f64 = 3.2;

/// Where a log names no operators, Spark's rule must give the stage's tasks within this factor.
const PLAUSIBLE: f64 = 2.0;
/// A task this many times as large as the others were meant to be is one heavy partition.
const HEAVY: f64 = 1.5;
/// Partitions differ a little, so a target that a whole number of them would meet within this part
/// of one is passed as often as not.
const NEAR_WHOLE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Coalescing {
    partitions: f64,
    advisory_size: f64,
    least_size: f64,
    /// The fewest tasks, where a setting gives that. Otherwise it is the executors' cores.
    least_tasks: Option<f64>,
    recorded_bytes: f64,
    pub(super) recorded_cores: f64,
    /// The tasks of its widest parent.
    pub(super) recorded_width: usize,
}

pub fn learn(
    record: &JobRecord,
    layout: &Layout,
    learnt: &LearntStage,
    plan: &JobPlan,
    place: usize,
) -> Option<Coalescing> {
    let (job, stage, details) = (record.job, &plan.stages[place], &learnt.stage.spark);
    let key = |name: &str| format!("spark.sql.adaptive.coalescePartitions.{name}");
    if stage.shuffle_bytes.0 == 0 || details.adaptive == Some(false) || details.batch.is_some() {
        return None;
    }
    let by_default = job.setting("spark.version") >= Some(ON_BY_DEFAULT_SINCE);
    let is_on = job.switch("spark.sql.adaptive.enabled");
    let first = record.stages[learnt.place].spans.first()?.from;
    let cores = layout.alive_at(first).map(|executor| f64::from(executor.cores)).sum::<f64>();
    let bytes = |key: &str, usual: Bytes| size(job, key, Bytes(1)).unwrap_or(usual).0.max(1) as f64;
    let by_size_alone = (job.switch(&key("parallelismFirst")) == Some(false)).then_some(1.0);
    let partitions = job
        .setting(&key("initialPartitionNum"))
        .or(details.shuffle_partitions.map(f64::from))
        .or(job.setting("spark.sql.shuffle.partitions"));
    let rule = Coalescing {
        partitions: partitions.unwrap_or(PARTITIONS).floor().max(1.0),
        advisory_size: bytes("spark.sql.adaptive.advisoryPartitionSizeInBytes", ADVISORY_SIZE),
        least_size: bytes(&key("minPartitionSize"), LEAST_SIZE),
        least_tasks: job
            .setting(&key("minPartitionNum"))
            .or(by_size_alone)
            .or(job.setting("spark.default.parallelism")),
        recorded_bytes: stage.shuffle_bytes.0 as f64,
        recorded_cores: cores.max(1.0),
        recorded_width: widest_parent(&plan.stages, place),
    };
    let expected = rule.partitions / rule.joined(rule.recorded_bytes, rule.recorded_cores);
    let is_plausible = (stage.tasks.len() as f64 / expected.ceil()).ln().abs() <= PLAUSIBLE.ln();
    // An RDD's shuffle is never adaptive, and the version alone does not say that this is SQL.
    let is_likely = is_on.unwrap_or(by_default && partitions.is_some()) && is_plausible;
    let coalesces =
        job.switch(&key("enabled")) != Some(false) && stage.tasks.len() as f64 <= rule.partitions;
    (coalesces && details.adaptive.unwrap_or(is_likely)).then_some(rule)
}

pub fn widest_parent(stages: &[StagePlan], place: usize) -> usize {
    let parents = stages[place].after.iter().map(|&parent| stages[parent as usize].tasks.len());
    parents.max().unwrap_or(1)
}

impl Coalescing {
    /// How many partitions of the mean size go into one task.
    fn joined(&self, bytes: f64, cores: f64) -> f64 {
        let for_each_core = bytes / self.least_tasks.unwrap_or(cores);
        let target = for_each_core.min(self.advisory_size).max(self.least_size);
        let fitting = target / (bytes / self.partitions);
        let whole = (fitting + NEAR_WHOLE).floor();
        let usual = if fitting - whole < NEAR_WHOLE && whole < self.partitions {
            whole - 0.5
        } else {
            whole
        };
        usual.clamp(1.0, self.partitions)
    }

    /// Divides the stage's input anew, for its present size and this many cores.
    pub fn apply(&self, stage: &mut StagePlan, cores: f64) {
        let bytes = stage.shuffle_bytes.0.max(1) as f64;
        let before = self.joined(self.recorded_bytes, self.recorded_cores);
        let after = self.joined(bytes, cores);
        if after == before {
            return;
        }
        let is_sized = stage.tasks.iter().any(|task| task.size > 0.0);
        let size_of = |task: &TaskPlan| if is_sized { task.size } else { 1.0 };
        let whole: f64 = stage.tasks.iter().map(size_of).sum();
        // The rule sets the ratio, and the history the scale: a join's sides count together here.
        let expected = (self.partitions / before).ceil();
        let scale = (expected / stage.tasks.len() as f64).max(1.0 / PLAUSIBLE);
        let is_as_expected = (expected - stage.tasks.len() as f64).abs() <= 1.0;
        let partition = whole / self.partitions * if is_as_expected { 1.0 } else { scale };
        let target = (partition * after).max(whole / self.partitions);
        // A remainder below the least size goes to the task before it.
        let scrap = (whole * self.least_size / bytes).min(target / 2.0);

        let mut packer =
            Packer { fixed: stage.fixed, target, open: TaskPlan::default(), tasks: Vec::new() };
        for task in stage.tasks.iter() {
            let growing = task.demand.zip(stage.fixed, |own, fixed| own - own.min(fixed));
            packer.add(size_of(task), growing, size_of(task) > HEAVY * partition * before);
        }
        let tasks = packer.finish(scrap);
        stage.tasks = tasks.into();
    }
}

/// Lays recorded tasks end to end, and cuts them anew.
struct Packer {
    fixed: Demand,
    target: f64,
    /// The task being filled, without its fixed cost.
    open: TaskPlan,
    tasks: Vec<TaskPlan>,
}

impl Packer {
    fn add(&mut self, size: f64, demand: Demand, is_one_partition: bool) {
        if is_one_partition && self.open.size + size > self.target {
            self.close();
        }
        let mut left = 1.0;
        while left > 0.0 {
            let room = self.target - self.open.size;
            let taken = if is_one_partition || size * left <= room { left } else { room / size };
            self.open.size += size * taken;
            self.open.demand = self.open.demand.zip(demand.times(taken), |sum, more| sum + more);
            left -= taken;
            if self.open.size >= self.target * (1.0 - 1e-9) {
                self.close();
            }
        }
    }

    fn close(&mut self) {
        let mut task = std::mem::take(&mut self.open);
        if task.size > 0.0 || task.demand.total() > Seconds::ZERO {
            task.demand = task.demand.zip(self.fixed, |own, fixed| own + fixed);
            self.tasks.push(task);
        }
    }

    fn finish(mut self, scrap: f64) -> Vec<TaskPlan> {
        match self.tasks.last_mut().filter(|_| self.open.size < scrap) {
            Some(last) => {
                last.size += self.open.size;
                last.demand = last.demand.zip(self.open.demand, |sum, more| sum + more);
            }
            None => self.close(),
        }
        self.tasks
    }
}
