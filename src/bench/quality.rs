//! How far a run's own measurements can be trusted.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Measured, Schedule};
use crate::stats::{mean, median, quantile, std_dev};
use crate::trace::{NetworkRates, Outcome, Role, Stage, Task, TaskKind};
use crate::units::{Seconds, Share, stating};
use crate::warning::{Warning, WarningKind};

const ALIKE: f64 = 0.1;
const SHORTEST_TWIN_S: f64 = 0.25;
const NOISY: f64 = 0.15;
const DRIFTING: f64 = 0.15;
const STOLEN: f64 = 0.05;
/// All-to-all traffic that gets less than this share of a pair's rate meets a limit beyond the links.
const SHARED_NETWORK: f64 = 0.7;

/// All figures are measured, and but for the network's are fractions.
#[derive(Clone, Debug, Serialize)]
pub struct Quality {
    /// The relative standard deviation among tasks that had the same work to do.
    pub task_noise: Option<f64>,
    /// The same among the repeats of a job.
    pub job_noise: Option<f64>,
    /// The same among the timings of the reference kernel.
    pub reference_noise: Option<f64>,
    /// How much slower the reference kernel was in the second half of the run than in the first.
    pub drift: Option<f64>,
    /// The share of a task's wall time that is in no phase and no timed overhead.
    pub unexplained_median: Option<f64>,
    pub unexplained_worst: Option<f64>,
    /// The share of the time from the first job to the last in which no job was running.
    pub waiting: Option<f64>,
    /// The largest share of the workers' CPU time that went to other virtual machines in a job.
    pub steal_worst: Option<f64>,
    pub failed_attempts: usize,
    /// How tightly the benchmarks pin down a task's time, as half of a 90% interval.
    pub precision: Option<Share>,
    pub network: Option<NetworkRates>,
}

fn known(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

fn pooled_noise(groups: impl IntoIterator<Item = Vec<f64>>) -> Option<f64> {
    let (mut squares, mut freedom) = (0.0, 0.0);
    for group in groups.into_iter().filter(|group| group.len() > 1) {
        squares += (std_dev(&group) / mean(&group)).powi(2) * (group.len() - 1) as f64;
        freedom += (group.len() - 1) as f64;
    }
    known((squares / freedom).sqrt())
}

fn unexplained(task: &Task) -> Option<f64> {
    let (work, wall) = (task.work?, task.winner()?.duration()?);
    known(((work.phases.total() + work.waited + task.agent.as_ref()?.total()) / wall - 1.0).abs())
}

/// The later half of a Spark stage's tasks, since the first ones run cold. `None` unless they had
/// alike inputs, and took long enough to time.
fn warm_twins(stage: &Stage) -> Option<Vec<f64>> {
    let later = &stage.tasks[stage.tasks.len() / 2..];
    let usual = later.first()?.counters.input_records as f64;
    let time = |task: &Task| {
        let is_alike = (task.counters.input_records as f64 - usual).abs() <= ALIKE * usual;
        task.own_time().map(|time| time.0).filter(|&time| is_alike && time >= SHORTEST_TWIN_S)
    };
    later.iter().map(time).collect()
}

impl Quality {
    pub fn of(measured: &Measured) -> Self {
        let run = &measured.directory.run;
        let schedule = Schedule::of(measured.directory);
        let mut twins = BTreeMap::<_, Vec<f64>>::new();
        let mut spark_twins = Vec::new();
        let mut repeats = BTreeMap::<&str, Vec<f64>>::new();
        for (record, job) in &measured.jobs {
            if record.role != Role::Queries {
                repeats.entry(&record.name).or_default().push(record.duration_s.0);
            }
            // A query's tasks are not meant to be alike.
            let Some(step) = schedule.step(&record.name).filter(|it| it.role != Role::Queries)
            else {
                continue;
            };
            if step.is_on_spark() {
                spark_twins.extend(job.stages.iter().filter_map(warm_twins));
                continue;
            }
            let maps = step.files.iter().map(|file| file.records).zip(&step.map_computations);
            let reduces = std::iter::repeat(0).zip(&step.reduce_computations);
            let maps = job.tasks_of(TaskKind::Map).zip(maps);
            // Keys that repeat give reduces unlike shares.
            let records = |task: &Task| task.counters.input_records as f64;
            let first = job.tasks_of(TaskKind::Reduce).next().map_or(0.0, records);
            let reduces = job.tasks_of(TaskKind::Reduce).zip(reduces);
            let reduces =
                reduces.filter(|(task, _)| (records(task) - first).abs() <= ALIKE * first);
            for (task, load) in maps.chain(reduces) {
                let time = task.work.map(|work| work.own_time().0);
                twins.entry((&step.name, load)).or_default().extend(time);
            }
        }
        let references: Vec<f64> = measured.jobs.iter().map(|(job, _)| job.reference_s.0).collect();
        let (earlier, later) = references.split_at(references.len() / 2);
        let tasks = || measured.jobs.iter().flat_map(|(_, job)| job.tasks());
        let gaps: Vec<f64> = tasks().filter_map(unexplained).collect();
        let running: Seconds = run.jobs.iter().map(|job| job.duration_s).sum();
        let elapsed: Seconds = run.jobs.iter().map(|job| job.elapsed_s).sum();
        let attempts = tasks().flat_map(|task| &task.attempts);
        Self {
            task_noise: pooled_noise(twins.into_values().chain(spark_twins)),
            job_noise: pooled_noise(repeats.into_values()),
            drift: known(median(later) / median(earlier) - 1.0),
            reference_noise: pooled_noise([references]),
            unexplained_median: known(median(&gaps)),
            unexplained_worst: known(quantile(&gaps, 1.0)),
            waiting: known(1.0 - running / elapsed),
            steal_worst: measured.jobs.iter().filter_map(|(job, _)| job.steal).reduce(f64::max),
            failed_attempts: attempts.filter(|attempt| attempt.outcome == Outcome::Failed).count(),
            precision: measured.precision(),
            network: run.network(),
        }
    }

    pub fn warnings(&self, platform: &str) -> Vec<Warning> {
        let noise = self.task_noise.filter(|noise| *noise > NOISY).map(|noise| {
            let cause = format!("identical tasks varied by {:.0}%", noise * 100.0);
            (WarningKind::NoisyRun, cause, "Use more repeats, or a quieter machine.")
        });
        let drift = self.drift.filter(|drift| drift.abs() > DRIFTING).map(|drift| {
            let cause = format!(
                "the machine's speed drifted during the run: the time of a fixed test changed by {:+.0}%",
                drift * 100.0
            );
            (
                WarningKind::MachineDrift,
                cause,
                "Compare it only with platforms that were measured at the same time.",
            )
        });
        let steal = self.steal_worst.filter(|steal| *steal > STOLEN).map(|steal| {
            let cause = format!("the hypervisor took {:.0}% of the CPU in a job", steal * 100.0);
            (
                WarningKind::StolenCpu,
                cause,
                "Repeat on a fresh cluster, of a type that is not burstable.",
            )
        });
        let failures = (self.failed_attempts > 0).then(|| {
            let cause = format!(
                "{} repeated after failing",
                stating(self.failed_attempts, "attempt", "was")
            );
            (WarningKind::FailedAttempts, cause, "Check the containers' memory.")
        });
        let shared = self.network.filter(|it| it.all_to_all / it.pair < SHARED_NETWORK).map(|it| {
            let cause =
                format!("a worker got {} alone, but {} beside the others", it.pair, it.all_to_all);
            (
                WarningKind::SharedNetwork,
                cause,
                "If more workers would share that limit, state network.bisection.",
            )
        });
        let warning = |(kind, cause, remedy)| {
            Warning::new(kind, format!("{cause}. {remedy}")).about_platform(platform)
        };
        [noise, drift, steal, failures, shared].into_iter().flatten().map(warning).collect()
    }
}
