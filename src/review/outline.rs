//! What is kept of a run without its tasks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::advise::is_partial;
use crate::history::summary::Course;
use crate::trace::{Executor, Job, MemoryPeaks, Stage, StageInput, Status, TaskKind, scanned};
use crate::units::{Bytes, EpochMillis, Seconds};

#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    /// It has one empty stage, and for each host one executor that lives from its first use to its
    /// last. It has ended, at the latest with its last task.
    pub job: Job,
    /// Where its log is, for whoever read it.
    #[serde(skip)]
    pub source: (usize, usize),
    pub tasks: usize,
    /// The tasks that read its input, unless Spark's rules for splitting files say how many.
    pub input_tasks: Option<usize>,
    pub task_time: Seconds,
    /// The cores that it held, and those that ran no task, each multiplied by its time.
    pub held: Seconds,
    pub idle: Seconds,
    pub input: Bytes,
    /// The rows that it scanned, or else the bytes.
    pub data: f64,
    /// Whether it has all of the job's work.
    pub is_whole: bool,
    pub has_failed: bool,
    /// The ids of the stages that ran out of memory, each with whether that was outside the heap.
    pub memory_failures: Vec<(Option<i64>, bool)>,
}

impl Outline {
    pub fn of(mut job: Job) -> Self {
        let attempts = || job.tasks().flat_map(|task| &task.attempts);
        let last_task = attempts().filter_map(|it| it.finished.or(it.started)).max();
        let end = job.finished.or(last_task).max(job.submitted);
        let of_executors = job.executors.iter().map(|it| (it.host, it.added, it.removed));
        let of_tasks = attempts().filter_map(|it| Some((it.host?, it.started, it.finished)));
        let mut hosts = BTreeMap::<u32, (Option<EpochMillis>, Option<EpochMillis>)>::new();
        for (host, from, to) in
            of_executors.chain(of_tasks.take_while(|_| job.executors.is_empty()))
        {
            let (from, to) = (from.or(job.submitted), to.or(end).min(end));
            let life = hosts.entry(host).or_insert((from, to));
            *life = (life.0.min(from), life.1.max(to));
        }
        let (task_time, hours) = (job.task_time(), |hours: f64| Seconds(hours * 3600.0));
        let course = Course::of(&job);
        let (is_whole, is_open) = (!is_partial(&job), job.status == Status::Incomplete);
        let failing = job.stages.iter().map(|it| &it.spark).filter(|it| it.ran_out_of_memory);
        let memory_failures = Vec::from_iter(failing.map(|it| (it.id, it.outgrew_container)));
        let mut outline = Self {
            job: Job::new("", job.engine),
            source: (0, 0),
            tasks: job.tasks().count(),
            input_tasks: job
                .stages
                .iter()
                .filter(|it| it.parents.is_empty())
                .map(|it| (it.spark.input != Some(StageInput::Files)).then_some(it.tasks.len()))
                .sum(),
            task_time,
            held: course.as_ref().map_or(task_time, |it| hours(it.held_core_hours)),
            idle: course.map_or(Seconds::ZERO, |it| hours(it.idle_core_hours)),
            input: Bytes(
                job.tasks().map(|it| it.counters.input_bytes.0).fold(0, u64::saturating_add),
            ),
            data: scanned(job.stages.iter()),
            is_whole: is_whole && task_time > Seconds::ZERO,
            // A log without an end may be that of a run which is still going on.
            has_failed: !is_whole && (!is_open || !memory_failures.is_empty()),
            memory_failures,
        };
        let cores = job.executors.first().map_or(1, |it| it.cores);
        let executor = |(host, (added, removed))| Executor {
            host,
            cores,
            profile: 0,
            pool: None,
            peaks: MemoryPeaks::default(),
            added,
            removed,
        };
        let container = job.executor_container(0);
        job.stages =
            vec![Stage { container, ..Stage::new(TaskKind::General, Vec::new(), Vec::new()) }];
        (job.executors, job.finished) = (hosts.into_iter().map(executor).collect(), end);
        (job.queries, job.caches) = Default::default();
        outline.job = job;
        outline
    }

    /// Its attempts that failed came before its submission.
    pub fn start(&self) -> EpochMillis {
        self.job.submitted.unwrap_or(EpochMillis(0))
            + self.job.earlier_attempts.unwrap_or_default() * -1.0
    }

    pub fn end(&self) -> EpochMillis {
        self.job.finished.unwrap_or(EpochMillis(0)).max(self.start())
    }

    pub fn time(&self) -> Seconds {
        self.end() - self.start()
    }

    /// Each with its first and its last use.
    pub fn hosts(&self) -> impl Iterator<Item = (&str, EpochMillis, EpochMillis)> {
        self.job.executors.iter().filter_map(|it| {
            Some((self.job.hosts.get(it.host as usize)?.name.as_str(), it.added?, it.removed?))
        })
    }

    /// Those that size its executors or divide its stages.
    pub fn tuning(&self) -> BTreeMap<String, String> {
        const STARTS: [&str; 7] = [
            "spark.executor.",
            "spark.cores.",
            "spark.dynamicAllocation.",
            "spark.default.parallelism",
            "spark.sql.shuffle.",
            "spark.sql.adaptive.",
            "spark.sql.files.",
        ];
        let mut settings = self.job.settings.clone();
        settings.retain(|name, _| STARTS.iter().any(|start| name.starts_with(start)));
        settings
    }
}
