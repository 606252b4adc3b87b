//! Divides a cluster's life into the parts that are billed and replayed one by one.

use std::collections::BTreeMap;

use super::clusters::{Cluster, Life};
use super::outline::Outline;
use crate::predict::schedule::{BETWEEN_RUNS, SEVERAL_DAYS};
use crate::units::{DAY, EpochMillis, Seconds};

/// A judgement: a fixed cluster replaces some nodes, and one that has more hosts than this scales.
const REPLACED: f64 = 1.25;

/// The life of a cluster that was started for these runs, or one day of a cluster that stays up.
#[derive(Clone)]
pub struct Batch<'a> {
    pub runs: Vec<&'a Outline>,
    pub start: EpochMillis,
    pub length: Seconds,
    pub stays_up: bool,
    /// Whether the nodes also did work that `runs` lack.
    pub has_other_users: bool,
    /// The most at once.
    pub hosts: u32,
    /// The lives of all its hosts together.
    pub host_time: Seconds,
    /// Whether hosts were seen to come and go.
    pub has_turnover: bool,
}

impl Batch<'_> {
    pub fn task_time(&self) -> Seconds {
        self.runs.iter().map(|run| run.task_time).sum()
    }

    pub fn data(&self) -> f64 {
        self.runs.iter().map(|run| run.data).sum()
    }

    /// Whether it shows what its jobs need. Among several runs, one that failed does not spoil it.
    pub fn is_whole(&self) -> bool {
        self.runs.iter().any(|run| run.is_whole)
    }

    /// How long a cluster would be up each time, if it were ended before every long pause.
    pub fn bursts(&self) -> Vec<Seconds> {
        let mut spans = Vec::from_iter(self.runs.iter().map(|run| (run.start(), run.end())));
        spans.dedup_by(|(from, to), (_, until)| {
            let goes_on = *from - *until <= BETWEEN_RUNS;
            if goes_on {
                *until = (*until).max(*to);
            }
            goes_on
        });
        spans.into_iter().map(|(from, to)| to - from).collect()
    }
}

pub fn of<'a>(cluster: &Cluster, runs: &'a [Outline]) -> Vec<Batch<'a>> {
    let runs = Vec::from_iter(cluster.runs.iter().map(|&place| &runs[place]));
    let (parts, stays_up) = (divided(&runs, cluster.life), cluster.life == Life::Standing);
    let starts =
        Vec::from_iter(parts.iter().filter_map(|part| part.iter().map(|run| run.start()).min()));
    let of_cluster = host_lives(&runs);
    let (mut batches, mut busy_until) = (Vec::new(), starts[0]);
    for (nth, part) in parts.into_iter().enumerate() {
        let (start, end) =
            (starts[nth], part.iter().map(|run| run.end()).fold(starts[nth], Ord::max));
        let length = match starts.get(nth + 1) {
            Some(&next) if stays_up => next - start,
            None if stays_up && nth > 0 => (start - starts[0]) / nth as f64,
            _ => end - start,
        };
        let lives = match stays_up {
            true => within(&of_cluster, start, start + length),
            false => host_lives(&part),
        };
        let hosts = most_at_once(&lives);
        batches.push(Batch {
            runs: part,
            start,
            length,
            stays_up,
            // A stream that began on an earlier day still holds its executors.
            has_other_users: cluster.has_other_users || busy_until - start > DAY / 2.0,
            hosts,
            host_time: lives.iter().map(|&(from, to)| to - from).sum(),
            has_turnover: stays_up || lives.len() as f64 > REPLACED * f64::from(hosts),
        });
        busy_until = busy_until.max(end);
    }
    batches
}

fn divided<'a>(runs: &[&'a Outline], life: Life) -> Vec<Vec<&'a Outline>> {
    let (mut parts, mut busy_until) = (Vec::<Vec<&Outline>>::new(), runs[0].start());
    let mut tunings = BTreeMap::new();
    for &run in runs {
        let pause = run.start() - busy_until;
        let tuning = run.tuning();
        let is_retuned =
            tunings.insert(run.job.recurring(), tuning.clone()).is_some_and(|had| had != tuning);
        let begins = |part: &Vec<&Outline>| {
            let age = run.start() - part[0].start();
            let is_another_day = age >= DAY || (age >= SEVERAL_DAYS && pause > Seconds::ZERO);
            match life {
                Life::Standing => is_another_day,
                Life::ForEachBatch if is_another_day || pause > BETWEEN_RUNS => true,
                Life::ForEachBatch | Life::Once => is_retuned && pause > Seconds::ZERO,
            }
        };
        match parts.last_mut().filter(|part| !begins(part)) {
            Some(part) => part.push(run),
            None => parts.push(vec![run]),
        }
        busy_until = busy_until.max(run.end());
    }
    parts
}

type Span = (EpochMillis, EpochMillis);

/// From each host's first use to its last.
fn host_lives(runs: &[&Outline]) -> Vec<Span> {
    let mut lives = BTreeMap::<&str, Span>::new();
    for (host, from, to) in runs.iter().flat_map(|run| run.hosts()) {
        let life = lives.entry(host).or_insert((from, to));
        *life = (life.0.min(from), life.1.max(to));
    }
    lives.into_values().collect()
}

/// A host that served for days was also there on the first and the last of them, before its first
/// task and after its last.
fn within(lives: &[Span], start: EpochMillis, end: EpochMillis) -> Vec<Span> {
    let of_host = |&(from, to): &Span| match to - from >= SEVERAL_DAYS {
        true => (from < end && to > start).then_some((start, end)),
        false => Some((from.max(start), to.min(end))).filter(|(from, to)| from < to),
    };
    lives.iter().filter_map(of_host).collect()
}

fn most_at_once(lives: &[Span]) -> u32 {
    let mut changes = Vec::from_iter(lives.iter().flat_map(|&(from, to)| [(from, 1), (to, -1)]));
    changes.sort_unstable();
    let levels = changes.into_iter().scan(0, |level, (_, change)| {
        *level += change;
        Some(*level)
    });
    levels.fold(1, i32::max) as u32
}
