//! What a Spark job's plans and tasks show to be wrong with its code or its data.

use std::collections::BTreeMap;

use serde::Serialize;

use super::long_tasks::{self, Cause};
use crate::trace::{Files, Job, Operator, OperatorKind, Stage};
use crate::units::{Bytes, Seconds, counted};

// All are judgements.
const MANY_FILES: u64 = 100;
const SMALL_FILE: Bytes = Bytes::from_mib(8);
/// What an object store takes to open a file and read its footer.
const LONGEST_OPENING: Seconds = Seconds(0.1);
/// What a core reads in a second from large files, on the slow side.
const READ_IN_A_SECOND: f64 = 20e6;
/// A scan whose query keeps less than this part of its rows might have read fewer partitions.
const MOSTLY_DROPPED: f64 = 0.5;
const MULTIPLYING: f64 = 5.0;
const MANY_ROWS: u64 = 100_000;
const MANY_SCANS: usize = 3;
/// Where Spark does not time a scan, it is taken for this part of a stage that does more.
const UNTIMED_SCAN: f64 = 0.5;
/// A task is long if its stage would otherwise be shorter by this part of the job.
const LONG_TASK: f64 = 0.02;
const MOST_OF_A_KIND: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    SmallFiles,
    UnsplitInput,
    NoPruning,
    MultiplyingJoin,
    SkewedJoin,
    HotKey,
    Python,
    RepeatedScan,
    DriverWork,
}

pub struct Symptom {
    pub kind: Kind,
    /// What was measured, and the cure.
    pub text: String,
    /// What the cure would do to each stage, by its index among the job's.
    pub relief: BTreeMap<usize, Relief>,
}

#[derive(Clone, Copy)]
pub enum Relief {
    /// Its tasks lose this part of their time.
    Shorter(f64),
    Even,
    Split,
}

impl Symptom {
    fn of_stage(kind: Kind, text: String, place: usize, relief: Relief) -> Self {
        Self { kind, text, relief: BTreeMap::from([(place, relief)]) }
    }

    /// The task time that the cure would take away or share out.
    pub fn weight(&self, job: &Job) -> Seconds {
        let part = |relief| if let Relief::Shorter(part) = relief { part } else { 1.0 };
        self.relief.iter().map(|(&place, &it)| job.stages[place].task_time() * part(it)).sum()
    }
}

/// The heaviest few of each kind.
pub fn find(job: &Job) -> Vec<Symptom> {
    let mut found = Vec::new();
    for task in long_tasks::costing(job, LONG_TASK) {
        let (kind, relief) = match task.cause {
            Cause::UnsplitInput => (Kind::UnsplitInput, Relief::Split),
            Cause::HotKey(_) if job.stages[task.place].spark.joins => {
                (Kind::SkewedJoin, Relief::Even)
            }
            Cause::HotKey(_) => (Kind::HotKey, Relief::Even),
        };
        found.push(Symptom::of_stage(kind, task.note(job), task.place, relief));
    }
    for (place, stage) in job.stages.iter().enumerate().filter(|it| it.1.task_time().0 > 0.0) {
        for (scan, part) in stage.spark.scans() {
            found.extend(small_files(place, stage, scan, part));
            found.extend(no_pruning(place, stage, scan, part));
        }
        found.extend(multiplying_join(place, stage));
    }
    found.extend(python(job));
    found.extend(repeated_scans(job));
    found.sort_by_cached_key(|it| (it.kind, std::cmp::Reverse(it.weight(job).millis() as u64)));
    let mut counts = BTreeMap::<Kind, usize>::new();
    found
        .retain(|it| *counts.entry(it.kind).and_modify(|n| *n += 1).or_insert(1) <= MOST_OF_A_KIND);
    found
}

fn table_of(scan: &Operator) -> String {
    scan.scanned().map_or("its table".to_owned(), |name| format!("`{name}`"))
}

fn small_files(place: usize, stage: &Stage, scan: &Operator, part: f64) -> Option<Symptom> {
    let files = scan.files.filter(|files| files.count >= MANY_FILES)?;
    let read = stage.total(|it| it.input_bytes.0) * part;
    let mean = Bytes(files.size.map_or(read as u64, |size| size.0) / files.count);
    let beyond_reading = stage.task_time() * part - Seconds(read / READ_IN_A_SECOND);
    let opening = beyond_reading.min(LONGEST_OPENING * files.count as f64) / stage.task_time();
    (mean < SMALL_FILE && opening > 0.0).then(|| {
        let text = format!(
            "Small files: {} read {} files of {}, of {mean} on average. Each one has to be listed \
             and opened. Compact them into files of about 128 MiB.",
            stage.label(place),
            files.count,
            table_of(scan)
        );
        Symptom::of_stage(Kind::SmallFiles, text, place, Relief::Shorter(opening))
    })
}

fn no_pruning(place: usize, stage: &Stage, scan: &Operator, part: f64) -> Option<Symptom> {
    let partitions = scan.files.filter(|files| !files.is_pruned)?.partitions.filter(|n| *n > 1)?;
    // A join with a filtered table drops rows as a filter does.
    let joined = stage.spark.operators_of(OperatorKind::Join).filter(|_| part == 1.0);
    let kept = joined.filter_map(Operator::rows_per_row).fold(scan.rows_per_row()?, |a, b| a * b);
    (kept < MOSTLY_DROPPED).then(|| {
        let text = format!(
            "No partition pruning: {} read all {partitions} partitions of {}, and kept {:.1}% of \
             the rows. Add a condition on a column that the table is partitioned by, or partition \
             it by the column that the query filters on.",
            stage.label(place),
            table_of(scan),
            100.0 * kept
        );
        let relief = Relief::Shorter(scanning(stage, scan, part) * (1.0 - kept));
        Symptom::of_stage(Kind::NoPruning, text, place, relief)
    })
}

/// The part of a stage's task time that went to this scan.
fn scanning(stage: &Stage, scan: &Operator, part: f64) -> f64 {
    let only_scans = stage.spark.operators.iter().all(|it| it.kind == OperatorKind::Scan);
    let timed = scan.files.and_then(|files| files.time).filter(|time| time.0 > 0.0);
    timed.map_or(part * if only_scans { 1.0 } else { UNTIMED_SCAN }, |time| {
        (time / stage.task_time()).min(1.0)
    })
}

fn multiplying_join(place: usize, stage: &Stage) -> Option<Symptom> {
    let multiplies = |join: &&Operator| {
        join.rows_per_row() >= Some(MULTIPLYING) && join.rows_out >= Some(MANY_ROWS)
    };
    let join = stage.spark.operators_of(OperatorKind::Join).find(multiplies)?;
    let text = format!(
        "A join that multiplies rows: in {}, it made {} rows, though its larger side had {}. Its \
         keys repeat on both sides. Check the join's condition, or aggregate one side first.",
        stage.label(place),
        join.rows_out?,
        join.rows_in?
    );
    let scans: f64 = stage.spark.scans().map(|(scan, part)| scanning(stage, scan, part)).sum();
    let relief = Relief::Shorter((1.0 - scans).max(0.0) * (1.0 - join.rows_per_row()?.recip()));
    Some(Symptom::of_stage(Kind::MultiplyingJoin, text, place, relief))
}

/// Spark counts only the JVM's CPU time, so the rest of a task's time went to waiting for Python.
fn python(job: &Job) -> Option<Symptom> {
    let outside = |(place, stage): (usize, &Stage)| {
        let in_jvm: Seconds = stage.tasks.iter().map(|it| it.counters.cpu + it.counters.gc).sum();
        let launching: Seconds = stage.tasks.iter().filter_map(|it| Some(it.work?.overhead)).sum();
        let time = stage.task_time() - in_jvm - launching;
        (stage.spark.has(OperatorKind::Python) && in_jvm.0 > 0.0 && time.0 > 0.0)
            .then_some((place, time))
    };
    let times = Vec::from_iter(job.stages.iter().enumerate().filter_map(outside));
    let &(most, _) = times.iter().max_by(|one, other| one.1.0.total_cmp(&other.1.0))?;
    let text = format!(
        "Python functions: tasks spent {} outside the JVM in {}, and most of that in {}. Use \
         Spark's built-in functions where they can do the same, and pandas functions elsewhere.",
        times.iter().map(|it| it.1).sum::<Seconds>(),
        counted(times.len(), "stage"),
        job.stages[most].label(most)
    );
    let relief = |(place, time): (usize, Seconds)| {
        (place, Relief::Shorter(time / job.stages[place].task_time()))
    };
    Some(Symptom { kind: Kind::Python, text, relief: times.into_iter().map(relief).collect() })
}

fn repeated_scans(job: &Job) -> impl Iterator<Item = Symptom> {
    // Scans of other files are of other parts of the table, as those of a stream's batches are.
    let mut scans = BTreeMap::<_, Vec<(usize, f64)>>::new();
    let is_whole = |it: &Stage| it.spark.batch.is_none() && !it.spark.has(OperatorKind::Limit);
    for (place, stage) in job.stages.iter().enumerate().filter(|it| is_whole(it.1)) {
        for (scan, part) in stage.spark.scans().filter(|_| stage.task_time().0 > 0.0) {
            let files = scan.files.map(|Files { count, size, .. }| (count, size));
            let same = files.ok_or_else(|| (stage.total(|it| it.input_records) * part) as u64);
            let key = scan.scanned().map(|table| (table, same));
            key.into_iter().for_each(|key| {
                scans.entry(key).or_default().push((place, scanning(stage, scan, part)))
            });
        }
    }
    scans.into_iter().filter(|it| it.1.len() >= MANY_SCANS).map(|((table, _), scans)| {
        let text = format!(
            "A repeated scan: the same data of `{table}` was read {} times. Cache the columns and \
             rows that the job needs, or compute its results in one pass.",
            scans.len()
        );
        let relief = scans[1..].iter().map(|&(place, part)| (place, Relief::Shorter(part)));
        Symptom { kind: Kind::RepeatedScan, text, relief: relief.collect() }
    })
}
