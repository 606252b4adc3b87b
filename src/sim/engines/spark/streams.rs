//! Streams with a trigger: a batch waits for the clock, however soon the last one ended.

use std::collections::BTreeMap;

use crate::sim::StagePlan;
use crate::sim::learn::{LearntStage, typical};
use crate::units::Seconds;

/// A pause between batches that is shorter than this is the driver's own work: it commits offsets
/// and plans the next batch. A judgement, as are the next two.
const LONGEST_PLANNING: Seconds = Seconds(1.0);
/// At least this part of a stream's batches must have waited.
const LEAST_WAITING: f64 = 0.2;
/// By how much the starts of a trigger's batches may be less regular than the pauses between them.
const JITTER: f64 = 0.25;
/// A short trigger shows in gaps between starts that vary this many times less than the pauses.
/// Without a trigger they vary more. That takes some batches to see. Both are judgements.
const STEADIER: f64 = 2.0;
const FEWEST_GAPS: usize = 8;
/// A DStream's batches are numbered by the time at which they were due, in milliseconds since 1970.
/// No count of batches comes near this.
const LEAST_BATCH_TIME: i64 = 1_000_000_000_000;

/// The stages that began one batch.
struct Start {
    number: i64,
    time: Seconds,
    /// Since the end of the last batch.
    pause: Seconds,
    stages: Vec<usize>,
}

pub fn learn(learnt: &[LearntStage], ready: Seconds, stages: &mut [StagePlan]) {
    let mut streams = BTreeMap::<u32, BTreeMap<i64, Start>>::new();
    for (place, stage) in stages.iter().enumerate() {
        let batch_of = |place: usize| learnt[place].stage.spark.batch;
        let Some((batch, time)) = batch_of(place).zip(learnt[place].submitted) else { continue };
        if stage.after.iter().all(|&earlier| batch_of(earlier as usize) != Some(batch)) {
            let start =
                Start { number: batch.number, time, pause: stage.delay, stages: Vec::new() };
            let batches = streams.entry(batch.stream).or_default();
            batches.entry(batch.number).or_insert(start).stages.push(place);
        }
    }
    for batches in streams.into_values() {
        let starts: Vec<Start> = batches.into_values().collect();
        let Some(dues) = stated_dues(&starts).or_else(|| inferred_dues(&starts)) else { continue };
        let planning = starts[1..].iter().map(|it| it.pause).fold(LONGEST_PLANNING, Seconds::min);
        for (start, due) in starts.iter().zip(dues).skip(1) {
            for &place in &start.stages {
                let stage = &mut stages[place];
                let lead = (stage.delay - start.pause).max(Seconds::ZERO);
                stage.due = due + lead - ready;
                stage.delay = start.pause.min(planning) + lead;
            }
        }
    }
}

/// When each batch of a DStream was due. The promptest is taken to have been on time.
fn stated_dues(starts: &[Start]) -> Option<Vec<Seconds>> {
    let first = starts.first().filter(|it| it.number >= LEAST_BATCH_TIME)?;
    let since_first = |start: &Start| Seconds((start.number - first.number) as f64 / 1000.0);
    let origin = starts.iter().map(|it| it.time - since_first(it)).reduce(Seconds::min)?;
    Some(starts.iter().map(|it| origin + since_first(it)).collect())
}

/// A structured stream's log does not state its trigger, so it is found from the batches' starts.
/// `None` if batches follow each other as fast as the driver can plan them.
fn inferred_dues(starts: &[Start]) -> Option<Vec<Seconds>> {
    let period = long_period(starts).or_else(|| short_period(starts))?;
    let dues = starts.iter().scan(starts[0].time, |due, start| {
        // A batch that began late was due one period after the last.
        let waited = start.pause > LONGEST_PLANNING;
        *due = if waited { start.time } else { (*due + period).min(start.time) };
        Some(*due)
    });
    Some(dues.collect())
}

/// For a trigger whose waits are no longer than the driver's planning might be.
fn short_period(starts: &[Start]) -> Option<Seconds> {
    let gaps = starts.windows(2).map(|pair| (pair[1].time - pair[0].time).0);
    let pauses = starts[1..].iter().map(|it| it.pause.0);
    let (period, pause) = (typical(gaps.clone())?, typical(pauses.clone())?);
    let off_beat = typical(gaps.map(|gap| (gap - period).abs()))?;
    let uneven_pauses = typical(pauses.map(|it| (it - pause).abs()))?;
    // A log's times are whole milliseconds.
    let is_steady = STEADIER * (off_beat + 0.001) < uneven_pauses;
    (starts.len() > FEWEST_GAPS && is_steady).then_some(Seconds(period))
}

fn long_period(starts: &[Start]) -> Option<Seconds> {
    let waited: Vec<(f64, f64)> = starts
        .windows(2)
        .filter(|pair| pair[1].pause > LONGEST_PLANNING)
        .map(|pair| ((pair[1].time - pair[0].time).0, pair[1].pause.0))
        .collect();
    let period = typical(waited.iter().map(|it| it.0)).filter(|&period| period > 0.0)?;
    let pause = typical(waited.iter().map(|it| it.1))?;
    // A trigger that finds no new data starts no batch, so a gap may be several periods.
    let off_beat =
        typical(waited.iter().map(|it| (it.0 - (it.0 / period).round() * period).abs()))?;
    let uneven_pauses = typical(waited.iter().map(|it| (it.1 - pause).abs()))?;
    let is_common = waited.len() as f64 >= LEAST_WAITING * (starts.len() - 1) as f64;
    (is_common && off_beat <= uneven_pauses + JITTER).then_some(Seconds(period))
}
