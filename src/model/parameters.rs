//! The five parameters of the microbenchmark, as real tasks show them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::trace::{Counters, Job, PhaseOrigin, Stage, Task, TaskKind};
use crate::units::Seconds;

/// The microbenchmark's records are this long, and it computes once for each.
pub const RECORD_BYTES: f64 = 100.0;
/// Tasks that read less than this generate their data or sleep, and their ratios mean nothing.
const LEAST_INPUT: f64 = 1e4;
/// A parameter is outside a suite when it is this many times beyond either end.
const BEYOND: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parameter {
    /// The bytes that one map reads.
    InputSize,
    /// Seconds in the user's function for each [`RECORD_BYTES`] of input.
    MapComputation,
    /// Output bytes over input bytes.
    MapSelectivity,
    ReduceComputation,
    ReduceSelectivity,
}

impl Parameter {
    pub fn name(self) -> &'static str {
        match self {
            Self::InputSize => "input size",
            Self::MapComputation => "map computation",
            Self::MapSelectivity => "map selectivity",
            Self::ReduceComputation => "reduce computation",
            Self::ReduceSelectivity => "reduce selectivity",
        }
    }

    /// Values are compared by their ratio, but below this they all make much the same task.
    pub(super) fn negligible(self) -> f64 {
        match self {
            Self::InputSize => 1e6,
            Self::MapComputation | Self::ReduceComputation => 1e-6,
            Self::MapSelectivity | Self::ReduceSelectivity => 0.05,
        }
    }

    pub fn show(self, value: f64) -> String {
        match self {
            Self::InputSize => format!("{:.1} MB", value / 1e6),
            Self::MapComputation | Self::ReduceComputation => {
                format!("{:.1} ms/MB", value / RECORD_BYTES * 1e9)
            }
            Self::MapSelectivity | Self::ReduceSelectivity => format!("{value:.2}"),
        }
    }
}

/// One parameter of some tasks, and the time that they took.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub parameter: Parameter,
    pub value: f64,
    pub task_time: Seconds,
}

/// The parameters of each stage that counted its input.
pub fn observe(job: &Job) -> Vec<Observation> {
    job.stages.iter().flat_map(|stage| observe_tasks(stage, &stage.tasks)).collect()
}

/// The same for each task on its own.
pub fn observe_each_task(job: &Job) -> impl Iterator<Item = Observation> {
    job.stages
        .iter()
        .flat_map(|stage| stage.tasks.chunks(1).flat_map(|task| observe_tasks(stage, task)))
}

fn observe_tasks(stage: &Stage, tasks: &[Task]) -> Vec<Observation> {
    let (mut count, mut task_time, mut user_code) = (0.0, Seconds::ZERO, Seconds::ZERO);
    let (mut read, mut shuffled, mut written, mut is_timed) = (0.0, 0.0, 0.0, true);
    for (task, work) in tasks.iter().filter_map(|task| Some((task, task.work.as_ref()?))) {
        let Counters { map_output_bytes, shuffle_write_bytes, output_bytes, .. } = task.counters;
        count += 1.0;
        task_time += work.own_time();
        user_code += work.phases.user_code();
        is_timed &= work.origin != PhaseOrigin::Assumed;
        read += task.counters.input_bytes.0 as f64;
        shuffled += task.counters.shuffle_read_bytes.0 as f64;
        written += map_output_bytes.max(shuffle_write_bytes).0 as f64 + output_bytes.0 as f64;
    }
    let input = read + shuffled;
    let selectivity = (input >= LEAST_INPUT * count).then_some(written / input);
    let computation = selectivity.filter(|_| is_timed).map(|_| user_code.0 / input * RECORD_BYTES);
    // Spark and Tez have one kind of task; one that mostly reads a shuffle acts as a reduce.
    let values = if stage.kind == TaskKind::Reduce || shuffled > read {
        vec![
            (Parameter::ReduceComputation, computation),
            (Parameter::ReduceSelectivity, selectivity),
        ]
    } else {
        vec![
            (Parameter::InputSize, Some(input / count)),
            (Parameter::MapComputation, computation),
            (Parameter::MapSelectivity, selectivity),
        ]
    };
    let known = values.into_iter().filter(|_| input > 0.0 && task_time > Seconds::ZERO);
    known
        .filter_map(|(parameter, value)| Some(Observation { parameter, value: value?, task_time }))
        .collect()
}

/// The least and the greatest value of each parameter among a suite's tasks on the source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Coverage(BTreeMap<Parameter, (f64, f64)>);

impl Coverage {
    pub fn of<'a>(benchmarks: impl Iterator<Item = &'a Job>) -> Self {
        let mut ranges = BTreeMap::<_, (f64, f64)>::new();
        for seen in benchmarks.flat_map(observe_each_task) {
            let range = ranges.entry(seen.parameter).or_insert((seen.value, seen.value));
            *range = (range.0.min(seen.value), range.1.max(seen.value));
        }
        Self(ranges)
    }

    pub fn range(&self, parameter: Parameter) -> Option<(f64, f64)> {
        self.0.get(&parameter).copied()
    }

    pub fn is_unknown(&self) -> bool {
        self.0.is_empty()
    }

    /// The suite's range, if the observation lies well outside it.
    pub(super) fn excludes(&self, seen: &Observation) -> Option<(f64, f64)> {
        let (least, most) = self.range(seen.parameter)?;
        let felt = |value: f64| value + seen.parameter.negligible();
        let range = felt(least) / BEYOND..=felt(most) * BEYOND;
        (!range.contains(&felt(seen.value))).then_some((least, most))
    }
}
