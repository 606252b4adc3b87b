//! What ran on each host, and when: the evidence that everything else is learnt from.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::spans::{Span, most_at_once, sort_key};
use crate::sim::engines::tez;
use crate::trace::{Attempt, Engine, Job, Stage, Task, TaskKind};
use crate::units::{EpochMillis, Seconds};

/// A job on the workload's clock and among the workload's hosts.
pub struct JobRecord<'a> {
    pub job: &'a Job,
    /// Its place among the workload's jobs.
    pub index: usize,
    /// Which of the workload's clusters it ran on.
    pub cluster: usize,
    pub hosts: Vec<u32>,
    /// One for each of the job's stages.
    pub stages: Vec<StageRecord<'a>>,
    /// The life of each of Spark's executors.
    pub executors: Vec<Span>,
    /// Whether one container ran task after task.
    pub keeps_containers: bool,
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
pub struct StageRecord<'a> {
    pub stage: &'a Stage,
    /// In order of start.
    pub spans: Vec<Span>,
    pub most_at_once: u32,
    /// When the last of its tasks had succeeded.
    pub finished: Option<Seconds>,
}

impl<'a> StageRecord<'a> {
    fn of(stage: &'a Stage, record: &JobRecord) -> Self {
        let (mut spans, mut finished) = (Vec::new(), None);
        for task in stage.tasks.iter().filter(|task| !task.attempts.is_empty()) {
            spans.extend(task.attempts.iter().filter_map(|it| record.span(it)));
            finished = finished.max(task.winner().and_then(|it| it.finished));
        }
        spans.shrink_to_fit();
        spans.sort_by_key(|span| sort_key(span.from));
        let most_at_once = most_at_once(spans.iter().copied());
        Self { stage, spans, most_at_once, finished: record.time(finished) }
    }

    /// Whether some of its tasks had to wait for others to end.
    pub fn had_waves(&self) -> bool {
        self.spans.len().min(self.stage.tasks.len()) > self.most_at_once as usize
    }
}

impl JobRecord<'_> {
    pub fn time(&self, at: Option<EpochMillis>) -> Option<Seconds> {
        Some(at? - self.origin)
    }

    pub fn span(&self, attempt: &Attempt) -> Option<Span> {
        let host = *self.hosts.get(attempt.host? as usize)?;
        let (from, to) = (self.time(attempt.started)?, self.time(attempt.finished)?);
        (from <= to).then_some(Span { host, from, to })
    }

    pub fn all_spans(&self) -> impl Iterator<Item = Span> {
        self.stages.iter().flat_map(|recorded| recorded.spans.iter().copied())
    }

    /// The part of an attempt in which it did not wait for maps.
    pub fn busy(&self, stage: &Stage, span: Span) -> Span {
        self.last_map.filter(|_| stage.kind == TaskKind::Reduce).map_or(span, |it| span.since(it))
    }

    pub fn is_mapreduce(&self) -> bool {
        matches!(self.job.engine, Engine::Mapreduce | Engine::Hadoop1)
    }

    /// The attempt that stands for a task: the winner, or else the last that ran.
    pub fn main_attempt<'t>(&self, task: &'t Task) -> Option<(&'t Attempt, Span)> {
        let timed = |attempt: &'t Attempt| Some((attempt, self.span(attempt)?));
        task.winner().and_then(timed).or_else(|| task.attempts.iter().rev().find_map(timed))
    }

    /// An executor that the log never adds lives from its first task, and one that it never removes
    /// until the application's end.
    fn executor_lives(&self) -> Vec<Span> {
        let job = self.job;
        if job.executors.is_empty() {
            return Vec::new();
        }
        let last_task = self.all_spans().map(|span| span.to).reduce(Seconds::max);
        let end = self.time(job.finished).or(last_task).unwrap_or_default();
        let mut first_tasks = vec![end; job.executors.len()];
        for attempt in job.tasks().flat_map(|task| &task.attempts) {
            if let Some((executor, span)) = attempt.executor.zip(self.span(attempt)) {
                first_tasks[executor as usize] = first_tasks[executor as usize].min(span.from);
            }
        }
        let lives = job.executors.iter().zip(first_tasks).map(|(executor, first_task)| {
            let from = self.time(executor.added).unwrap_or(first_task);
            let to = self.time(executor.removed).unwrap_or(end).max(from);
            Span { host: self.hosts[executor.host as usize], from, to }
        });
        lives.collect()
    }
}

/// Puts jobs on one clock, which starts at the first submission. Returns them and the host count.
pub fn survey<'a>(jobs: &[&'a Job]) -> (Vec<JobRecord<'a>>, usize) {
    let origin = jobs.iter().filter_map(|job| job.submitted).min().unwrap_or(EpochMillis(0));
    let mut clusters = FxHashMap::default();
    let mut hosts = FxHashMap::default();
    let mut records: Vec<JobRecord> = Vec::with_capacity(jobs.len());
    for (index, &job) in jobs.iter().enumerate() {
        let known = clusters.len();
        let cluster = *clusters.entry(cluster_id(&job.id)).or_insert(known);
        let hosts = job.hosts.iter().map(|host| {
            let known = hosts.len() as u32;
            *hosts.entry((cluster, host.name.as_str())).or_insert(known)
        });
        let (stages, executors, keeps_containers, timed, queued, shared, last_map) =
            Default::default();
        let hosts = hosts.collect();
        records.push(JobRecord {
            job,
            index,
            cluster,
            hosts,
            stages,
            executors,
            keeps_containers,
            timed,
            queued,
            shared,
            last_map,
            origin,
        });
    }
    records.par_iter_mut().for_each(|it| {
        it.stages = it.job.stages.iter().map(|stage| StageRecord::of(stage, it)).collect();
        it.timed = it.stages.iter().any(|recorded| !recorded.spans.is_empty());
        it.executors = it.executor_lives();
        it.keeps_containers = match it.job.engine {
            Engine::Mapreduce | Engine::Hadoop1 => false,
            Engine::Spark => true,
            Engine::Tez => tez::keeps_containers(it),
        };
        if it.timed && it.job.tasks_of(TaskKind::Reduce).next().is_some() {
            let maps = it.stages.iter().filter(|recorded| recorded.stage.kind == TaskKind::Map);
            it.last_map = maps.filter_map(|recorded| recorded.finished).reduce(Seconds::max);
        }
    });
    mark_company(&mut records, clusters.len());
    (records, hosts.len())
}

/// Hadoop's ids hold the start time of the cluster's master: `job_1555871766584_0002`.
fn cluster_id(job_id: &str) -> &str {
    match job_id.split('_').nth(1) {
        Some(stamp) if stamp.len() >= 12 && stamp.bytes().all(|it| it.is_ascii_digit()) => stamp,
        _ if job_id.starts_with("local-") => "local",
        _ => "",
    }
}

fn mark_company(records: &mut [JobRecord], clusters: usize) {
    let mut order: Vec<usize> = (0..records.len()).collect();
    order.sort_by_key(|&index| records[index].job.submitted);
    let mut last_to_finish: Vec<Option<usize>> = vec![None; clusters];
    for index in order {
        let JobRecord { job, cluster, .. } = records[index];
        let Some(submitted) = job.submitted else { continue };
        let other = last_to_finish[cluster];
        if let Some(other) = other.filter(|&it| records[it].job.finished > Some(submitted)) {
            (records[index].queued, records[index].shared, records[other].shared) =
                (true, true, true);
        }
        if other.is_none_or(|it| records[it].job.finished < job.finished) {
            last_to_finish[cluster] = Some(index);
        }
    }
}

/// The median, if there is anything to take it of.
pub fn typical(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    (!values.is_empty()).then(|| crate::stats::median(&values))
}
