//! What a person wants to know first about some jobs.

mod cluster;
mod course;
mod queries;
mod stage;

use std::collections::BTreeMap;

use serde::Serialize;

pub use cluster::ClusterSummary;
pub use course::Course;
pub use queries::{QuerySummary, TableSummary};
pub use stage::{StageSummary, peak_running};

use crate::trace::parts::{self, PartTimes, SparkPart};
use crate::trace::{Engine, Job, Outcome, Phase, PhaseOrigin, PhaseTimes, Status, TaskKind};
use crate::units::{Bytes, EpochMillis, Seconds};
use cluster::Evidence;

#[derive(Serialize)]
pub struct JobSummary {
    pub id: String,
    pub name: Option<String>,
    pub user: Option<String>,
    pub queue: Option<String>,
    pub engine: Engine,
    pub status: Status,
    pub submitted_ms: Option<EpochMillis>,
    pub duration_s: Option<Seconds>,
    /// How long a Spark application's attempts ran that failed before this one.
    pub earlier_attempts_s: Option<Seconds>,
    /// Successful tasks; all of Spark's and Tez's are maps.
    pub maps: usize,
    pub reduces: usize,
    pub failed_attempts: usize,
    pub killed_attempts: usize,
    pub speculative_attempts: usize,
    /// Hosts that started an attempt.
    pub hosts: usize,
    pub executors: usize,
    pub slow_start: Option<f64>,
    pub input_bytes: Bytes,
    pub shuffle_bytes: Bytes,
    pub output_bytes: Bytes,
    /// The least certain origin among its tasks.
    pub phase_origin: Option<PhaseOrigin>,
    #[serde(flatten)]
    pub time: TimeSpent,
    pub stages: Vec<StageSummary>,
    pub queries: Vec<QuerySummary>,
    pub tables: Vec<TableSummary>,
    /// For Spark and Tez.
    pub course: Option<Course>,
    #[serde(skip)]
    evidence: Evidence,
}

impl JobSummary {
    pub fn of(job: &Job) -> Self {
        let attempts = || job.tasks().flat_map(|task| &task.attempts);
        let ended = |outcome| attempts().filter(|attempt| attempt.outcome == outcome).count();
        let done = |kind| job.tasks_of(kind).filter(|task| task.work.is_some()).count();
        let bytes = |of: fn(&crate::trace::Counters) -> Bytes| {
            Bytes(job.tasks().map(|task| of(&task.counters).0).fold(0, u64::saturating_add))
        };
        let evidence = Evidence::of(job);
        Self {
            id: job.id.clone(),
            name: job.name.clone(),
            user: job.user.clone(),
            queue: job.queue.clone(),
            engine: job.engine,
            status: job.status,
            submitted_ms: job.submitted,
            duration_s: job.duration(),
            earlier_attempts_s: job.earlier_attempts,
            course: Course::of(job),
            // To Spark, each attempt is a task, and two for one partition can both succeed.
            maps: match job.engine {
                Engine::Spark => ended(Outcome::Succeeded),
                _ => done(TaskKind::Map) + done(TaskKind::General),
            },
            reduces: done(TaskKind::Reduce),
            failed_attempts: ended(Outcome::Failed),
            killed_attempts: ended(Outcome::Killed),
            speculative_attempts: attempts().filter(|attempt| attempt.speculative).count(),
            hosts: evidence.hosts.len(),
            executors: job.executors.len(),
            slow_start: job.slow_start,
            input_bytes: bytes(|counters| counters.input_bytes),
            shuffle_bytes: bytes(|counters| counters.shuffle_read_bytes),
            output_bytes: bytes(|counters| counters.output_bytes),
            phase_origin: job.tasks().filter_map(|task| Some(task.work?.origin)).max(),
            time: TimeSpent::of(job),
            stages: job.stages.iter().map(|stage| StageSummary::of(stage, job)).collect(),
            queries: queries::queries(job),
            tables: queries::tables(job),
            evidence,
        }
    }

    /// The stage that took most task time.
    pub fn heaviest_stage(&self) -> Option<&StageSummary> {
        self.stages.iter().max_by(|one, other| one.total_s.0.total_cmp(&other.total_s.0))
    }
}

/// Where the time in containers went.
#[derive(Serialize)]
pub struct TimeSpent {
    /// Successful tasks' phases and overhead, of which the shares are shares.
    pub task_time_s: Seconds,
    pub phase_shares: Option<BTreeMap<Phase, f64>>,
    pub overhead_share: Option<f64>,
    /// The time of Spark's tasks alone, divided as Spark measured it.
    pub spark_task_time_s: Seconds,
    pub spark_shares: Option<BTreeMap<SparkPart, f64>>,
    /// If not, Spark's share of CPU is only what its other parts leave.
    pub has_cpu_times: bool,
    pub user_code_share: Option<f64>,
    /// Containers held by tasks whose input was not yet complete.
    pub waited_s: Seconds,
    /// Failed and killed attempts.
    pub wasted_s: Seconds,
    #[serde(skip)]
    phases: PhaseTimes,
    #[serde(skip)]
    overhead: Seconds,
    #[serde(skip)]
    parts: PartTimes,
}

impl TimeSpent {
    fn new(
        phases: PhaseTimes,
        parts: PartTimes,
        [overhead, waited_s, wasted_s]: [Seconds; 3],
    ) -> Self {
        let task_time_s = phases.total() + overhead;
        let share = |time: Seconds| (task_time_s > Seconds::ZERO).then(|| time / task_time_s);
        let shares = Phase::ALL.into_iter().map(|phase| Some((phase, share(phases[phase])?)));
        let spark_task_time_s: Seconds = parts.into_iter().sum();
        let of_tasks = SparkPart::ALL.into_iter().filter(|part| part.is_of_tasks());
        let spark_shares = of_tasks.map(|part| (part, parts[part as usize] / spark_task_time_s));
        Self {
            task_time_s,
            spark_task_time_s,
            spark_shares: (spark_task_time_s.0 > 0.0).then(|| spark_shares.collect()),
            has_cpu_times: true,
            parts,
            phase_shares: shares.collect(),
            overhead_share: share(overhead),
            user_code_share: share(phases.user_code()),
            waited_s,
            wasted_s,
            phases,
            overhead,
        }
    }

    fn of(job: &Job) -> Self {
        let works = || job.tasks().filter_map(|task| task.work.as_ref());
        let attempts = job.tasks().flat_map(|task| &task.attempts);
        let lost = attempts.filter(|attempt| attempt.outcome != Outcome::Succeeded);
        let rest = [
            works().map(|work| work.overhead).sum(),
            works().map(|work| work.waited).sum(),
            lost.filter_map(|attempt| Some(attempt.duration()?.max(Seconds::ZERO))).sum(),
        ];
        let of_spark = job.stages.iter().filter(|_| job.engine == Engine::Spark);
        let phases = PhaseTimes::from_fn(|phase| works().map(|work| work.phases[phase]).sum());
        let has_cpu_times =
            job.engine != Engine::Spark || job.tasks().any(|it| it.counters.cpu > Seconds::ZERO);
        Self { has_cpu_times, ..Self::new(phases, parts::sum(of_spark.map(parts::of_stage)), rest) }
    }

    pub fn of_all<'a>(jobs: impl IntoIterator<Item = &'a JobSummary, IntoIter: Clone>) -> Self {
        let times = jobs.into_iter().map(|job| &job.time);
        let sum = |part: &dyn Fn(&Self) -> Seconds| times.clone().map(part).sum();
        let rest = [sum(&|t| t.overhead), sum(&|t| t.waited_s), sum(&|t| t.wasted_s)];
        let phases = PhaseTimes::from_fn(|phase| sum(&|time| time.phases[phase]));
        let has_cpu_times = times.clone().all(|time| time.has_cpu_times);
        Self { has_cpu_times, ..Self::new(phases, parts::sum(times.map(|time| time.parts)), rest) }
    }
}
