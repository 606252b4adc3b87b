//! What ran on each host, and when: the evidence that node shapes and contention are learnt from.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::spans::{Span, most_at_once, sort_key};
use crate::trace::{Attempt, Engine, Job, Stage, TaskKind};
use crate::units::{EpochMillis, Seconds};

/// A job on the workload's clock and among the workload's hosts.
pub struct Seen<'a> {
    pub job: &'a Job,
    /// Which of the workload's clusters it ran on.
    pub site: usize,
    pub hosts: Vec<u32>,
    /// One for each of the job's stages.
    pub stages: Vec<Ran<'a>>,
    /// Whether it has attempts with times, which profiles and SWIM traces do not.
    pub timed: bool,
    /// Whether another job of the workload was running on its cluster when it was submitted.
    pub queued: bool,
    /// Whether it shared its cluster with another job of the workload at any time.
    pub shared: bool,
    /// When the last map finished, in a job that has reduces.
    pub last_map: Option<Seconds>,
    origin: EpochMillis,
}

/// A stage, and when its attempts ran.
pub struct Ran<'a> {
    pub stage: &'a Stage,
    /// In order of start.
    pub spans: Vec<Span>,
    pub most_at_once: u32,
    /// When the last of its tasks had succeeded.
    pub finished: Option<Seconds>,
}

impl<'a> Ran<'a> {
    fn of(stage: &'a Stage, seen: &Seen) -> Self {
        let (mut spans, mut finished) = (Vec::new(), None);
        for task in stage.tasks.iter().filter(|task| !task.attempts.is_empty()) {
            spans.extend(task.attempts.iter().filter_map(|it| seen.span(it)));
            finished = finished.max(task.winner().and_then(|it| it.finished));
        }
        spans.shrink_to_fit();
        spans.sort_by_key(|span| sort_key(span.from));
        let most_at_once = most_at_once(spans.iter().copied());
        Self { stage, spans, most_at_once, finished: seen.time(finished) }
    }
}

impl Seen<'_> {
    pub fn time(&self, at: Option<EpochMillis>) -> Option<Seconds> {
        Some(at? - self.origin)
    }

    pub fn span(&self, attempt: &Attempt) -> Option<Span> {
        let host = *self.hosts.get(attempt.host? as usize)?;
        let (from, to) = (self.time(attempt.started)?, self.time(attempt.finished)?);
        (from <= to).then_some(Span { host, from, to })
    }

    pub fn all_spans(&self) -> impl Iterator<Item = Span> {
        self.stages.iter().flat_map(|ran| ran.spans.iter().copied())
    }

    /// The part of an attempt in which it did not wait for maps.
    pub fn busy(&self, stage: &Stage, span: Span) -> Span {
        self.last_map.filter(|_| stage.kind == TaskKind::Reduce).map_or(span, |it| span.since(it))
    }

    pub fn has_executors(&self) -> bool {
        matches!(self.job.engine, Engine::Spark | Engine::Tez)
    }

    pub fn setting(&self, key: &str) -> Option<f64> {
        self.job.settings.get(key)?.parse().ok().filter(|n: &f64| n.is_finite() && *n > 0.0)
    }
}

/// Puts jobs on one clock, which starts at the first submission. Returns them and the host count.
pub fn survey<'a>(jobs: &[&'a Job]) -> (Vec<Seen<'a>>, usize) {
    let origin = jobs.iter().filter_map(|job| job.submitted).min().unwrap_or(EpochMillis(0));
    let mut sites = FxHashMap::default();
    let mut hosts = FxHashMap::default();
    let mut seen: Vec<Seen> = Vec::with_capacity(jobs.len());
    for &job in jobs {
        let known = sites.len();
        let site = *sites.entry(cluster_id(&job.id)).or_insert(known);
        let hosts = job.hosts.iter().map(|host| {
            let known = hosts.len() as u32;
            *hosts.entry((site, host.name.as_str())).or_insert(known)
        });
        let (stages, timed, queued, shared, last_map) = Default::default();
        let hosts = hosts.collect();
        seen.push(Seen { job, site, hosts, stages, timed, queued, shared, last_map, origin });
    }
    seen.par_iter_mut().for_each(|it| {
        it.stages = it.job.stages.iter().map(|stage| Ran::of(stage, it)).collect();
        it.timed = it.stages.iter().any(|ran| !ran.spans.is_empty());
        if it.timed && it.job.tasks_of(TaskKind::Reduce).next().is_some() {
            let maps = it.stages.iter().filter(|ran| ran.stage.kind == TaskKind::Map);
            it.last_map = maps.filter_map(|ran| ran.finished).reduce(Seconds::max);
        }
    });
    mark_company(&mut seen, sites.len());
    (seen, hosts.len())
}

/// Hadoop's ids hold the start time of the cluster's master: `job_1555871766584_0002`.
fn cluster_id(job_id: &str) -> &str {
    match job_id.split('_').nth(1) {
        Some(stamp) if stamp.len() >= 12 && stamp.bytes().all(|it| it.is_ascii_digit()) => stamp,
        _ if job_id.starts_with("local-") => "local",
        _ => "",
    }
}

fn mark_company(seen: &mut [Seen], sites: usize) {
    let mut order: Vec<usize> = (0..seen.len()).collect();
    order.sort_by_key(|&index| seen[index].job.submitted);
    let mut last_to_finish: Vec<Option<usize>> = vec![None; sites];
    for index in order {
        let Seen { job, site, .. } = seen[index];
        let Some(submitted) = job.submitted else { continue };
        let other = last_to_finish[site];
        if let Some(other) = other.filter(|&it| seen[it].job.finished > Some(submitted)) {
            (seen[index].queued, seen[index].shared, seen[other].shared) = (true, true, true);
        }
        if other.is_none_or(|it| seen[it].job.finished < job.finished) {
            last_to_finish[site] = Some(index);
        }
    }
}

/// The median, if there is anything to take it of.
pub fn typical(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    (!values.is_empty()).then(|| crate::stats::median(&values))
}
