//! Chooses Spark's benchmarks by what a workload's stages spend their time on.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::spec::SparkKind;
use crate::trace::{Engine, Job, Stage};
use crate::units::{Bytes, Seconds};

/// Work that takes less of the tasks' time than this gets no benchmark.
const MATERIAL: f64 = 0.03;
/// A model needs this many benchmarks to tell its own error.
const FEWEST: usize = 3;
/// Smaller tasks are mostly start-up, and larger ones only make the suite longer.
const INPUT_SIZES: [Bytes; 2] = [Bytes(16_000_000), Bytes(256_000_000)];

/// A kind of work that a stage did.
pub struct StageWork {
    kind: SparkKind,
    time: Seconds,
    task_input: f64,
}

#[derive(Debug, Serialize)]
pub struct TailoredBenchmark {
    pub kind: SparkKind,
    /// Of the time of the workload's Spark tasks.
    pub share: f64,
    pub input_bytes: Bytes,
}

/// A stage that does several kinds of work gives each an equal part of its time.
pub fn observe(job: &Job) -> Vec<StageWork> {
    let stages = job.stages.iter().filter(|_| job.engine == Engine::Spark);
    let of_stage = |stage: &Stage| {
        let kinds = kinds(stage);
        let time: Seconds = stage.tasks.iter().filter_map(|task| task.own_time()).sum();
        let input = stage
            .tasks
            .iter()
            .map(|it| it.counters.input_bytes.0 as f64 + it.counters.shuffle_read_bytes.0 as f64);
        let (time, task_input) =
            (time / kinds.len() as f64, input.sum::<f64>() / stage.tasks.len() as f64);
        kinds.into_iter().map(move |kind| StageWork { kind, time, task_input })
    };
    stages.flat_map(of_stage).filter(|seen| seen.time.0 > 0.0).collect()
}

/// A log names neither the format of a scan nor what a task held memory for, so both kinds count.
fn kinds(stage: &Stage) -> Vec<SparkKind> {
    use SparkKind::*;
    let any = |size: fn(&crate::trace::Counters) -> Bytes| {
        stage.tasks.iter().any(|it| size(&it.counters).0 > 0)
    };
    let (is_cached, spills) = (!stage.spark.caches.is_empty(), any(|it| it.spilled_memory));
    let reads_shuffle = any(|it| it.shuffle_read_bytes);
    let holds = reads_shuffle && any(|it| it.peak_memory);
    let signs: [(bool, &[SparkKind]); 8] = [
        (stage.spark.runs_python, &[Python]),
        (is_cached, &[Cache]),
        (!is_cached && any(|it| it.input_bytes), &[TextScan, ParquetScan]),
        (any(|it| it.shuffle_write_bytes) || (reads_shuffle && !holds), &[Shuffle]),
        (spills, &[SpillingSort, SpillingAggregate]),
        (reads_shuffle && stage.parents.len() > 1, &[Join]),
        (holds && !spills && stage.parents.len() <= 1, &[Sort, Aggregate]),
        (any(|it| it.output_bytes), &[Write]),
    ];
    let found: Vec<SparkKind> =
        signs.iter().filter(|it| it.0).flat_map(|it| it.1).copied().collect();
    if found.is_empty() { vec![Compute] } else { found }
}

/// The heaviest first; none for a workload without Spark.
pub fn tailor(seen: &[StageWork]) -> Vec<TailoredBenchmark> {
    let total: f64 = seen.iter().map(|it| it.time.0).sum();
    let mut sums = BTreeMap::<SparkKind, (f64, f64)>::new();
    for kind in [SparkKind::Compute, SparkKind::Shuffle, SparkKind::ParquetScan] {
        sums.extend((total > 0.0).then_some((kind, (0.0, 0.0))));
    }
    for StageWork { kind, time, task_input } in seen {
        let (its_time, weighted) = sums.entry(*kind).or_default();
        (*its_time, *weighted) = (*its_time + time.0, *weighted + time.0 * task_input);
    }
    let benchmark = |(kind, (time, weighted)): (SparkKind, (f64, f64))| {
        let megabytes = (weighted / time.max(1e-9) / 1e6).round() as u64;
        let input_bytes =
            Bytes(megabytes.saturating_mul(1_000_000)).clamp(INPUT_SIZES[0], INPUT_SIZES[1]);
        TailoredBenchmark { kind, share: time / total, input_bytes }
    };
    let mut all: Vec<TailoredBenchmark> = sums.into_iter().map(benchmark).collect();
    all.sort_by(|a, b| b.share.total_cmp(&a.share));
    all.truncate(all.iter().filter(|it| it.share >= MATERIAL).count().max(FEWEST));
    all
}
