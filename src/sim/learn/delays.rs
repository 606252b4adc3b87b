//! The time that passes between tasks: set-up, heartbeats, launches and commit.

use rustc_hash::FxHashMap;

use super::spans::{Span, most_at_once, sort_key};
use super::timeline::{Ran, Seen, typical};
use crate::sim::Delays;
use crate::trace::{Engine, TaskKind};
use crate::units::Seconds;

/// This many tasks show the usual length of any number.
const MOST_SAMPLES: usize = 200;

/// What one job's history shows of its cluster's pace.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub delays: Delays,
    /// When the first task or executor started.
    pub ready: Seconds,
    /// From a container's end to the start of the next one in its place.
    pub gap: Option<Seconds>,
    pub heartbeat: Seconds,
    /// What a fresh JVM takes before it does anything that the CPU counter records.
    pub jvm_start: Seconds,
}

pub fn pace(seen: &Seen) -> Pace {
    if !seen.timed {
        return Pace::default();
    }
    let job = seen.job;
    let mut spans: Vec<Span> = seen.all_spans().collect();
    spans.sort_by_key(|span| sort_key(span.from));
    // A task that starts before its job does is on a host whose clock is wrong.
    let earliest = seen.time(job.launched.filter(|_| !seen.has_executors()).or(job.submitted));
    let skewed = spans.partition_point(|span| Some(span.from) < earliest);
    let spans = if skewed < spans.len() { &spans[skewed..] } else { &spans[..] };
    let first_task = spans[0].from;

    let added = job.executors.iter().filter_map(|it| seen.time(it.added));
    let mut joins: Vec<Seconds> = added.filter(|&time| time <= first_task).collect();
    if joins.is_empty() {
        let wave = first_wave(spans, most_at_once(spans.iter().copied()));
        joins = wave.iter().map(|starts| starts[0]).collect();
    }
    let ready = joins.iter().copied().fold(first_task, Seconds::min);
    let last = spans.iter().map(|span| span.to).fold(ready, Seconds::max);
    let since = |from: Option<Seconds>, to: Option<Seconds>| Some((to? - from?).max(Seconds::ZERO));

    let gap = mean_gap(seen);
    let stated = seen.setting("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms");
    let usual = Seconds(if job.engine == Engine::Hadoop1 { 3.0 } else { 1.0 });
    let mut heartbeat = stated.map_or(usual, Seconds::from_millis);
    let mut delays = Delays {
        setup: since(seen.time(job.submitted), Some(ready)).unwrap_or_default(),
        commit: since(Some(last), seen.time(job.finished)).unwrap_or_default(),
        spread: Seconds(2.0 * typical(joins.iter().map(|&time| (time - ready).0)).unwrap_or(0.0)),
        ..Delays::default()
    };
    let master_start = since(seen.time(job.master_started), seen.time(job.launched));
    let sample = spans.iter().step_by(spans.len().div_ceil(MOST_SAMPLES));
    let shortest = typical(sample.map(|span| span.length().0)).map_or(usual, Seconds);
    let mut jvm_start = Seconds::ZERO;
    if seen.has_executors() {
        delays.handover = gap.unwrap_or_default();
        delays.launch =
            since(seen.time(job.launched), Some(ready)).unwrap_or_default().min(Seconds(5.0));
    } else {
        heartbeat = heartbeat.min(gap.map_or(heartbeat, |gap| gap * 2.0));
        // A container waits half a heartbeat on average to be granted; the rest is its launch.
        delays.launch = gap.map_or(heartbeat, |gap| gap - heartbeat / 2.0);
        let timed = job
            .tasks()
            .filter_map(|task| task.agent.as_ref())
            .map(|it| (it.launch + it.jvm_startup).0);
        // The master is a JVM too, started on the same nodes with the same class path.
        let likely = typical(timed).map(Seconds).or(master_start).unwrap_or(Seconds(1.0));
        jvm_start = likely.min(shortest * 0.8);
    }
    Pace { delays, ready, gap: gap.filter(|_| !seen.has_executors()), heartbeat, jvm_start }
}

/// The starts of the first wave, by host. `spans` are in order of start.
fn first_wave(spans: &[Span], at_once: u32) -> Vec<Vec<Seconds>> {
    let mut wave = spans[..at_once.max(1) as usize].to_vec();
    let first_end = wave.iter().map(|span| span.to).fold(wave[0].to, Seconds::min);
    let typical_end = typical(wave.iter().map(|span| span.to.0)).map_or(first_end, Seconds);
    wave.retain(|span| span.from <= typical_end);
    wave.sort_by_key(|span| span.host);
    let starts = |spans: &[Span]| spans.iter().map(|span| span.from).collect();
    wave.chunk_by(|a, b| a.host == b.host).map(starts).collect()
}

/// The time between containers that one node is given together: YARN gives a node one container
/// a heartbeat unless the task's input lies there.
pub fn stagger(seen: &Seen, ran: &Ran, heartbeat: Seconds) -> Seconds {
    if ran.spans.is_empty() || seen.has_executors() {
        return Seconds::ZERO;
    }
    let steps = first_wave(&ran.spans, ran.most_at_once)
        .into_iter()
        .filter(|starts| starts.len() > 1)
        .map(|starts| (starts[starts.len() - 1] - starts[0]).0 / (starts.len() - 1) as f64);
    let unseen = if ran.stage.kind == TaskKind::Reduce { heartbeat } else { Seconds::ZERO };
    typical(steps).map_or(unseen, |step| Seconds(step).min(heartbeat))
}

/// Pairs each start with the latest unused end of the same stage on its host or executor.
fn mean_gap(seen: &Seen) -> Option<Seconds> {
    let (mut gaps, mut ends, mut unused) = (Vec::new(), Vec::new(), Vec::new());
    for stage in &seen.job.stages {
        let mut by_place = FxHashMap::<u32, Vec<Span>>::default();
        for attempt in stage.tasks.iter().flat_map(|task| &task.attempts) {
            let Some(span) = seen.span(attempt).filter(|_| !attempt.speculative) else { continue };
            let place = attempt.executor.filter(|_| seen.has_executors()).unwrap_or(span.host);
            by_place.entry(place).or_insert_with(|| Vec::with_capacity(16)).push(span);
        }
        for mut spans in by_place.into_values() {
            spans.sort_unstable_by_key(|span| sort_key(span.from));
            ends.extend(spans.iter().map(|span| (span.trimmed().to, span.to)));
            ends.sort_unstable_by_key(|end| sort_key(end.0));
            let mut ends = ends.drain(..).peekable();
            for span in spans {
                while let Some((_, end)) = ends.next_if(|end| end.0 <= span.from) {
                    unused.push(end);
                }
                gaps.extend(unused.pop().map(|end| (span.from - end).0));
            }
            unused.clear();
        }
    }
    // Much longer gaps were not launches: the room was reserved, or another job had it.
    let longest = 3.0 * typical(gaps.iter().copied())?.max(0.0) + 2.0;
    gaps.retain(|&gap| gap <= longest);
    (gaps.len() >= 2).then(|| Seconds(crate::stats::mean(&gaps).max(0.0)))
}
