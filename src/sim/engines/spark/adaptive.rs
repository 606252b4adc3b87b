//! Adaptive execution joins a shuffle's partitions into tasks of a target size, so other data or
//! other cores give other tasks. Follows Spark's `ShufflePartitionsUtil.coalescePartitions`.

use statrs::distribution::{ContinuousCDF, Normal};

use super::layout::Layout;
use crate::history::settings::spark::size;
use crate::sim::learn::{JobRecord, LearntStage};
use crate::sim::{Demand, JobPlan, StagePlan, TaskPlan};
use crate::trace::{Job, Stage};
use crate::units::{Bytes, Seconds};

// Spark's defaults.
const PARTITIONS: f64 = 200.0;
const ADVISORY_SIZE: Bytes = Bytes::from_mib(64);
const LEAST_SIZE: Bytes = Bytes::from_mib(1);
const ON_BY_DEFAULT_SINCE: f64 = 3.2;

/// Where a log names no operators, Spark's rule must give the stage's tasks within this factor.
const PLAUSIBLE: f64 = 2.0;
/// Tasks that would join this nearly as many partitions are left as they were.
const SAME_TASKS: f64 = 0.01;
/// A task this many times as large as the others were meant to be is one heavy partition.
const HEAVY: f64 = 1.5;
/// `MapStatus` rounds each block's size up to a power of 1.1, so Spark takes a partition to be
/// about this much larger than it is. Beyond this many partitions it keeps only their mean size.
const ROUNDED_UP: f64 = 1.049;
const MOST_ROUNDED_PARTITIONS: f64 = 2000.0;
/// Partitions differ by this part of their size however many rows they have. A judgement.
const LEAST_VARIATION: f64 = 0.01;
/// Beyond this many standard deviations, a chance is taken to be none.
const FAR_DEVIATIONS: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Coalescing {
    partitions: f64,
    /// In place of those, if `spark.sql.shuffle.partitions` is changed.
    asked_partitions: f64,
    /// If not, a setting of its own gives the partitions.
    follows_sql_setting: bool,
    advisory_size: f64,
    least_size: f64,
    /// The fewest tasks, where a setting gives that. Otherwise it is the executors' cores.
    least_tasks: Option<f64>,
    recorded_bytes: f64,
    /// Infinite if the log does not count them.
    recorded_rows: f64,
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
    let rows: f64 = learnt.tasks().map(|task| task.counters.input_records as f64).sum();
    let count = partitions.unwrap_or(PARTITIONS).floor().max(1.0);
    let rule = Coalescing {
        partitions: count,
        asked_partitions: count,
        follows_sql_setting: job.setting(&key("initialPartitionNum")).is_none(),
        advisory_size: bytes("spark.sql.adaptive.advisoryPartitionSizeInBytes", ADVISORY_SIZE),
        least_size: bytes(&key("minPartitionSize"), LEAST_SIZE),
        least_tasks: job
            .setting(&key("minPartitionNum"))
            .or(by_size_alone)
            .or(job.setting("spark.default.parallelism")),
        recorded_bytes: stage.shuffle_bytes.0 as f64,
        recorded_rows: if rows > 0.0 { rows } else { f64::INFINITY },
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

pub fn sql_partitions(job: &Job, stage: &Stage) -> u32 {
    let of_job = job.setting("spark.sql.shuffle.partitions").unwrap_or(PARTITIONS);
    stage.spark.shuffle_partitions.unwrap_or(of_job as u32)
}

pub fn widest_parent(stages: &[StagePlan], place: usize) -> usize {
    let parents = stages[place].after.iter().map(|&parent| stages[parent as usize].tasks.len());
    parents.max().unwrap_or(1)
}

impl Coalescing {
    /// Returns whether the shuffle follows `spark.sql.shuffle.partitions`.
    pub fn begin_with(&mut self, partitions: u32) -> bool {
        if self.follows_sql_setting {
            self.asked_partitions = partitions.into();
        }
        self.follows_sql_setting
    }

    /// The mean number of partitions in a task, which takes them until the next would not fit.
    fn joined(&self, bytes: f64, cores: f64) -> f64 {
        let rows = self.recorded_rows * bytes / self.recorded_bytes / self.partitions;
        let bytes =
            bytes * if self.partitions > MOST_ROUNDED_PARTITIONS { 1.0 } else { ROUNDED_UP };
        let for_each_core = bytes / self.least_tasks.unwrap_or(cores);
        let target = for_each_core.min(self.advisory_size).max(self.least_size);
        let fitting = target / (bytes / self.partitions);
        if fitting >= self.partitions {
            return self.partitions;
        }
        // Rows hash to partitions by chance, so the fewer they are, the more partitions differ.
        let variation = rows.recip().sqrt().hypot(LEAST_VARIATION).min(1.0);
        let fits =
            |count: f64| Normal::standard().cdf((fitting - count) / (variation * count.sqrt()));
        let reach = FAR_DEVIATIONS * variation * fitting.sqrt() + 1.0;
        let sure = (fitting - reach).floor().max(1.0);
        let unsure = (sure as u32 + 1..=(fitting + reach) as u32).map(|count| fits(count.into()));
        (sure + unsure.sum::<f64>()).min(self.partitions)
    }

    /// Divides the stage's input anew, for its present size and this many cores.
    pub fn apply(&self, stage: &mut StagePlan, cores: f64) {
        let bytes = stage.shuffle_bytes.0.max(1) as f64;
        let before = self.joined(self.recorded_bytes, self.recorded_cores);
        let asked = Self { partitions: self.asked_partitions, ..*self };
        let after = asked.joined(bytes, cores) * self.partitions / asked.partitions;
        if (after / before - 1.0).abs() < SAME_TASKS {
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
        let target = (partition * after).max(whole / asked.partitions);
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
