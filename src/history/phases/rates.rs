//! What the framework's phases cost on a platform, for the bytes and records that they handle.

use crate::stats::Line;
use crate::trace::{Counters, Phase, PhaseTimes, TaskKind};
use crate::units::Seconds;

/// Handling a record is taken to cost as much as handling this many bytes. Benchmarks cannot
/// tell the two apart, since all their records have one size.
const RECORD_AS_BYTES: f64 = 100.0;

/// Each line gives seconds for a volume in gigabytes.
#[derive(Clone, Debug)]
pub struct Rates {
    /// For user code, the least that it costs. For the shuffle, only reading the merged values.
    pub(super) phases: [Line; 8],
    /// Fetching and merging a reduce's input.
    pub(super) fetch: Line,
    /// From an attempt's start to its first phase.
    pub(super) startup: Seconds,
    /// From its last phase to its end.
    pub(super) commit: Seconds,
}

/// The lines are rounded from microbenchmarks on local Hadoop, as `docs/methods/reading-histories.md` describes.
impl Default for Rates {
    fn default() -> Self {
        let line = |(intercept, slope)| Line { intercept, slope };
        let phases = [
            (0.0, 8.5),
            (0.0, 2.5),
            (0.0, 2.2),
            (0.0, 17.0),
            (0.0, 7.5),
            (0.3, 3.5),
            (0.0, 2.0),
            (0.35, 5.5),
        ];
        Self {
            phases: phases.map(line),
            fetch: line((0.15, 12.0)),
            startup: Seconds(2.5),
            commit: Seconds(0.1),
        }
    }
}

pub(super) fn gigabytes(bytes: u64, records: u64) -> f64 {
    (bytes as f64 + records as f64 * RECORD_AS_BYTES) / 1e9
}

/// What a phase of a MapReduce task handled; zero if the task has no such phase.
pub(super) fn volume(phase: Phase, kind: TaskKind, counters: &Counters) -> f64 {
    let Counters { input_records, output_records, .. } = *counters;
    let sorts = kind == TaskKind::Map && counters.map_output_bytes.0 > 0;
    match (phase, kind) {
        (Phase::Read, TaskKind::Map) => gigabytes(counters.input_bytes.0, input_records),
        (Phase::Map, TaskKind::Map) | (Phase::Reduce, TaskKind::Reduce) => {
            gigabytes(0, input_records.max(output_records))
        }
        (Phase::Collect | Phase::Spill, _) if sorts => {
            gigabytes(counters.map_output_bytes.0, output_records)
        }
        // A map reads local files only to merge its spills, and then spills each record again.
        (Phase::Merge, _) if sorts && counters.local_read_bytes.0 > 0 => {
            gigabytes(counters.local_read_bytes.0, counters.spilled_records / 2)
        }
        (Phase::Shuffle, TaskKind::Reduce) => {
            gigabytes(counters.shuffle_read_bytes.0, input_records)
        }
        (Phase::Write, _) if !sorts => gigabytes(counters.output_bytes.0, output_records),
        _ => 0.0,
    }
}

pub(super) fn fetched(counters: &Counters) -> f64 {
    gigabytes(counters.shuffle_read_bytes.0, 0)
}

fn cost(line: Line, volume: f64) -> Seconds {
    Seconds(if volume > 0.0 { line.at(volume) } else { 0.0 })
}

impl Rates {
    /// What a MapReduce task with these counters and trivial user code would take, bar its fetch.
    pub(super) fn expected(&self, kind: TaskKind, counters: &Counters) -> PhaseTimes {
        PhaseTimes::from_fn(|phase| {
            cost(self.phases[phase as usize], volume(phase, kind, counters))
        })
    }

    pub(super) fn expected_fetch(&self, counters: &Counters) -> Seconds {
        cost(self.fetch, fetched(counters))
    }

    /// The cost in a JVM that is already warm, as Spark's and Tez's are.
    pub(super) fn marginal(&self, phase: Phase, volume: f64) -> Seconds {
        Seconds(self.phases[phase as usize].slope * volume)
    }
}
