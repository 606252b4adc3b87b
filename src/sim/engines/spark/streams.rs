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

/// The stages that began one batch.
struct Start {
    time: Seconds,
    /// Since the end of the last batch.
    pause: Seconds,
    stages: Vec<usize>,
}

/// No log states a trigger, so it is found from the batches' starts.
pub fn learn(learnt: &[LearntStage], ready: Seconds, stages: &mut [StagePlan]) {
    let mut streams = BTreeMap::<u32, BTreeMap<i64, Start>>::new();
    for (place, stage) in stages.iter().enumerate() {
        let batch_of = |place: usize| learnt[place].stage.spark.batch;
        let Some((batch, time)) = batch_of(place).zip(learnt[place].submitted) else { continue };
        if stage.after.iter().all(|&earlier| batch_of(earlier as usize) != Some(batch)) {
            let start = Start { time, pause: stage.delay, stages: Vec::new() };
            let batches = streams.entry(batch.stream).or_default();
            batches.entry(batch.number).or_insert(start).stages.push(place);
        }
    }
    for batches in streams.into_values() {
        let starts: Vec<Start> = batches.into_values().collect();
        let Some(period) = period(&starts) else { continue };
        let planning = starts[1..].iter().map(|it| it.pause).fold(LONGEST_PLANNING, Seconds::min);
        let mut due = starts[0].time;
        for start in &starts[1..] {
            // A batch that began late was due one period after the last.
            let waited = start.pause > LONGEST_PLANNING;
            due = if waited { start.time } else { (due + period).min(start.time) };
            for &place in &start.stages {
                let stage = &mut stages[place];
                let lead = (stage.delay - start.pause).max(Seconds::ZERO);
                stage.due = due + lead - ready;
                stage.delay = start.pause.min(planning) + lead;
            }
        }
    }
}

/// `None` if batches follow each other as fast as the driver can plan them.
fn period(starts: &[Start]) -> Option<Seconds> {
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
