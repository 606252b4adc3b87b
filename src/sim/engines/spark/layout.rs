//! The executors that an application had, and how many of them each stage's tasks took.

use rustc_hash::FxHashMap;

use super::{TaskSet, seats};
use crate::sim::learn::{JobRecord, LearntStage, Span, most_at_once, sort_key};
use crate::trace::{Job, Stage};
use crate::units::Seconds;

/// More than any machine has; a damaged log may say anything.
const MOST_CORES: u32 = 4096;

pub struct Layout<'a> {
    job: &'a Job,
    /// In the order of the job's.
    pub executors: Vec<RecordedExecutor>,
    /// The id of each group's resource profile, and the cores of its largest executor.
    groups: Vec<(u32, u32)>,
}

pub struct RecordedExecutor {
    /// `None` if no stage was meant for it.
    pub group: Option<usize>,
    pub cores: u32,
    pub life: Span,
    /// Whether the log says when it came. If not, its life begins with its first task.
    pub was_announced: bool,
    /// Its tasks, in order of start.
    pub tasks: Vec<Span>,
    /// Their ends in order, a little early, since Spark records an end after the next launch.
    ends: Vec<Seconds>,
}

impl<'a> Layout<'a> {
    pub fn of(record: &JobRecord<'a>) -> Self {
        let job = record.job;
        let mut tasks = vec![Vec::new(); job.executors.len()];
        for attempt in job.tasks().flat_map(|task| &task.attempts) {
            let own = attempt.executor.and_then(|executor| tasks.get_mut(executor as usize));
            own.into_iter().zip(record.span(attempt)).for_each(|(own, span)| own.push(span));
        }
        let mut layout = Self { job, executors: Vec::new(), groups: Vec::new() };
        let has_executors = |profile: &u32| job.executors.iter().any(|it| it.profile == *profile);
        let usual = Some(0).filter(has_executors).or(job.executors.first().map(|it| it.profile));
        let used = record.stages.iter().filter(|stage| !stage.spans.is_empty());
        let mut profiles: Vec<u32> = used.map(|stage| stage.stage.spark.profile).collect();
        profiles.sort_unstable();
        profiles.dedup();
        // A profile that only sizes tasks runs on the default executors.
        let mut profiles: Vec<u32> = profiles
            .into_iter()
            .map(|it| Some(it).filter(has_executors).or(usual).unwrap_or(0))
            .collect();
        profiles.sort_unstable();
        profiles.dedup();
        layout.groups = profiles.into_iter().map(|profile| (profile, 1)).collect();

        for ((executor, &life), mut tasks) in job.executors.iter().zip(&record.executors).zip(tasks)
        {
            tasks.sort_unstable_by_key(|span| sort_key(span.from));
            let mut ends: Vec<Seconds> = tasks.iter().map(|span| span.trimmed().to).collect();
            ends.sort_unstable_by_key(|&end| sort_key(end));
            let mut cores = executor.cores;
            if executor.added.is_none() {
                // The log never says how many it had, but its tasks show how many it used.
                let at_once = most_at_once(tasks.iter().map(|span| span.trimmed()));
                cores = cores.max((f64::from(at_once) * task_cpus(job, 0)) as u32);
            }
            let cores = cores.clamp(1, MOST_CORES);
            let group = layout.groups.iter().position(|group| group.0 == executor.profile);
            if let Some(group) = group {
                layout.groups[group].1 = layout.groups[group].1.max(cores);
            }
            let was_announced = executor.added.is_some();
            layout.executors.push(RecordedExecutor {
                group,
                cores,
                life,
                was_announced,
                tasks,
                ends,
            });
        }
        layout
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    pub fn profile_of(&self, group: usize) -> u32 {
        self.groups[group].0
    }

    pub fn of_group(&self, group: usize) -> impl Iterator<Item = &RecordedExecutor> + Clone {
        self.executors.iter().filter(move |executor| executor.group == Some(group))
    }

    pub fn alive_at(&self, time: Seconds) -> impl Iterator<Item = &RecordedExecutor> + Clone {
        self.executors.iter().filter(move |it| it.life.from <= time && time <= it.life.to)
    }

    /// Follows `ResourceProfile.calculateTasksAndLimitingResource`.
    pub fn task_set(&self, stage: &Stage) -> TaskSet {
        let id = stage.spark.profile;
        let group = self.groups.iter().position(|group| group.0 == id).unwrap_or(0);
        let (executors_id, cores) = self.groups.get(group).copied().unwrap_or((0, 1));
        let profiles = &self.job.profiles;
        let offered =
            profiles.get(&executors_id).filter(|it| !it.executor.is_empty()).or(profiles.get(&0));
        let parts =
            offered.into_iter().flat_map(|profile| profile.custom()).filter_map(|(name, have)| {
                let need = *profiles.get(&id)?.task.get(name)?;
                // A fraction means that so many tasks share one device.
                let tasks =
                    if need < 1.0 { have * (1.0 / need).floor() } else { (have / need).floor() };
                (need > 0.0).then(|| f64::from(cores) / tasks.max(1.0))
            });
        TaskSet {
            group,
            task_cores: parts.fold(task_cpus(self.job, id), f64::max),
            ..TaskSet::default()
        }
    }

    /// How many of the stage's tasks its largest executor runs at once.
    pub fn seats(&self, stage: &Stage) -> u32 {
        let set = self.task_set(stage);
        seats(self.groups.get(set.group).map_or(1, |group| group.1), set.task_cores)
    }

    /// For each host, the part of the executors' cores at this time that lay on other hosts.
    pub fn remote_parts(&self, time: Seconds) -> FxHashMap<u32, f64> {
        let mut parts = FxHashMap::<u32, f64>::default();
        let all: f64 = self.alive_at(time).map(|executor| f64::from(executor.cores)).sum();
        for executor in self.alive_at(time) {
            *parts.entry(executor.life.host).or_insert(1.0) -= f64::from(executor.cores) / all;
        }
        parts
    }

    /// How long a stage's first task waited though it was submitted and its executor had room:
    /// the driver listed files, broadcast the task or waited for locality.
    pub fn wait_before_first_task(&self, record: &JobRecord, learnt: &LearntStage) -> Seconds {
        let attempts = learnt.stage.tasks.iter().flat_map(|task| &task.attempts);
        let started = attempts.filter(|it| it.started.is_some()).min_by_key(|it| it.started);
        let wait = || {
            let (first, submitted) = (record.time(started?.started)?, learnt.submitted?);
            let executor = self.executors.get(started?.executor? as usize)?;
            let ended = executor.ends.partition_point(|&end| end <= first);
            let freed = ended.checked_sub(1).map(|last| executor.ends[last]).filter(|&end| {
                let begun = executor.tasks.partition_point(|span| span.from < end);
                let before = executor.ends.partition_point(|&other| other < end);
                let room = seats(executor.cores, self.task_set(learnt.stage).task_cores);
                begun.saturating_sub(before) >= room as usize
            });
            let came = if executor.was_announced { executor.life.from } else { submitted };
            let had_room = freed.map_or(came, |end| end + Span::LATEST_RECORD);
            Some(first - submitted.max(had_room))
        };
        wait().unwrap_or_default().max(Seconds::ZERO)
    }
}

fn task_cpus(job: &Job, profile: u32) -> f64 {
    let own = job.profiles.get(&profile).and_then(|it| it.task.get("cpus").copied());
    own.filter(|&cpus| cpus > 0.0).or(job.setting("spark.task.cpus")).unwrap_or(1.0).max(1.0)
}
