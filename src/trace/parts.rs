//! The parts of a Spark application's time, all of which its event log gives.

use serde::{Deserialize, Serialize};

use super::{Job, Phase, PhaseTimes, Stage, Task, Work};
use crate::units::Seconds;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SparkPart {
    /// Launching a task, deserialising it, and returning its result.
    Deserialising,
    Cpu,
    /// The CPU time of tasks that spilled. Spark does not time the spilling itself.
    Spilling,
    GarbageCollection,
    /// Running time that is in no other part: waiting for input, output or a processor.
    Waiting,
    /// The same in a stage that runs Python, where it is mostly Python's own time.
    Python,
    ShuffleFetch,
    ShuffleWrite,
    ExecutorStart,
    /// The rest of the time in which no task runs.
    Driver,
}

/// A time for each part, in the order of [`SparkPart::ALL`].
pub type PartTimes = [Seconds; 10];

impl SparkPart {
    pub const ALL: [Self; 10] = [
        Self::Deserialising,
        Self::Cpu,
        Self::Spilling,
        Self::GarbageCollection,
        Self::Waiting,
        Self::Python,
        Self::ShuffleFetch,
        Self::ShuffleWrite,
        Self::ExecutorStart,
        Self::Driver,
    ];

    pub fn name(self) -> &'static str {
        [
            "deserialising",
            "CPU",
            "CPU with spilling",
            "garbage collection",
            "waiting for input",
            "Python",
            "fetching shuffles",
            "writing shuffles",
            "executor start-up",
            "driver",
        ][self as usize]
    }

    pub fn is_of_tasks(self) -> bool {
        self < Self::ExecutorStart
    }

    /// The part whose slope serves where this one has none.
    pub fn stand_in(self) -> Option<Self> {
        match self {
            Self::Spilling | Self::GarbageCollection | Self::Deserialising | Self::ShuffleWrite => {
                Some(Self::Cpu)
            }
            _ => None,
        }
    }
}

/// A task's run time apart from its shuffles. The phases that this is divided among are estimates.
pub fn running(work: &Work) -> Seconds {
    let shuffles = work.phases[Phase::Shuffle] + work.phases[Phase::Spill];
    (work.phases.total() - shuffles).max(Seconds::ZERO)
}

/// `None` for a task that did not succeed.
pub fn of_task(stage: &Stage, task: &Task) -> Option<PartTimes> {
    use SparkPart::*;
    let (work, counters) = (task.work?, &task.counters);
    let running = running(&work);
    let collecting = counters.gc.min(running);
    // Writing a shuffle keeps the processor busy too, and a log from before Spark 2.1 has no CPU.
    let cpu = match counters.cpu.0 > 0.0 {
        true => (counters.cpu - work.phases[Phase::Spill]).max(Seconds::ZERO),
        false => running,
    };
    let cpu = cpu.min(running - collecting);
    let mut parts = PartTimes::default();
    for (part, time) in [
        (Deserialising, work.overhead),
        (if counters.spilled_memory.0 > 0 { Spilling } else { Cpu }, cpu),
        (GarbageCollection, collecting),
        (if stage.spark.runs_python { Python } else { Waiting }, running - collecting - cpu),
        (ShuffleFetch, work.phases[Phase::Shuffle]),
        (ShuffleWrite, work.phases[Phase::Spill]),
    ] {
        parts[part as usize] = time;
    }
    Some(parts)
}

/// The parts of the stage's mean task, which does not depend on how many copies of it ran.
pub fn of_mean_task(stage: &Stage) -> Option<PartTimes> {
    let tasks: Vec<PartTimes> = stage.tasks.iter().filter_map(|it| of_task(stage, it)).collect();
    let mean = |part: usize| tasks.iter().map(|it| it[part]).sum::<Seconds>() / tasks.len() as f64;
    (!tasks.is_empty()).then(|| std::array::from_fn(mean))
}

/// The parts of all the stage's tasks that succeeded.
pub fn of_stage(stage: &Stage) -> PartTimes {
    sum(stage.tasks.iter().filter_map(|task| of_task(stage, task)))
}

pub fn sum(all: impl Iterator<Item = PartTimes>) -> PartTimes {
    all.fold(PartTimes::default(), |sum, parts| std::array::from_fn(|part| sum[part] + parts[part]))
}

/// The mean task of each stage added up, and the time outside tasks.
pub fn of_job(job: &Job) -> PartTimes {
    let stages: Vec<PartTimes> = job.stages.iter().filter_map(of_mean_task).collect();
    let mut parts: PartTimes = std::array::from_fn(|part| stages.iter().map(|it| it[part]).sum());
    let outside = (job.duration().unwrap_or_default() - job.busy_time()).max(Seconds::ZERO);
    let starting = executor_start(job).min(outside);
    parts[SparkPart::ExecutorStart as usize] = starting;
    parts[SparkPart::Driver as usize] = outside - starting;
    parts
}

/// From when the driver was up until its first executor was.
fn executor_start(job: &Job) -> Seconds {
    let first = job.executors.iter().filter_map(|executor| executor.added).min();
    let time = first.zip(job.launched.or(job.submitted)).map(|(up, asked)| up - asked);
    time.unwrap_or_default().max(Seconds::ZERO)
}

/// The column of a profile that holds each part of a task, as `docs/methods/comparing.md` lists them.
/// Deserialising is the task's overhead, and Python's time is stored with the CPU's.
const COLUMNS: [(SparkPart, Phase); 6] = [
    (SparkPart::Cpu, Phase::Map),
    (SparkPart::Spilling, Phase::Spill),
    (SparkPart::GarbageCollection, Phase::Collect),
    (SparkPart::Waiting, Phase::Read),
    (SparkPart::ShuffleFetch, Phase::Shuffle),
    (SparkPart::ShuffleWrite, Phase::Write),
];

/// The parts that a profile tells apart.
pub fn of_profiles() -> impl Iterator<Item = SparkPart> {
    [SparkPart::Deserialising].into_iter().chain(COLUMNS.map(|(part, _)| part))
}

pub fn as_profile_row(parts: &PartTimes, like: Work) -> Work {
    let mut phases = PhaseTimes::default();
    for (part, phase) in COLUMNS {
        phases[phase] = parts[part as usize];
    }
    phases[Phase::Map] += parts[SparkPart::Python as usize];
    Work { phases, overhead: parts[SparkPart::Deserialising as usize], ..like }
}

/// Undoes [`as_profile_row`].
pub fn in_profile_row(part: SparkPart, row: &Work) -> Seconds {
    match COLUMNS.into_iter().find(|(stored, _)| *stored == part) {
        Some((_, phase)) => row.phases[phase],
        None if part == SparkPart::Deserialising => row.overhead,
        None => Seconds::ZERO,
    }
}
