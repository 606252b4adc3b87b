//! Why a change saves money, and why it may not.

use std::collections::{BTreeMap, BTreeSet};

use super::brief::Brief;
use super::samples::{Replayed, Subject};
use super::sites;
use crate::advise::forecast::Forecast;
use crate::campaign::asked::Asked;
use crate::history::summary::{StageSummary, peak_running};
use crate::predict::run_times::Basis;
use crate::review::{Billed, Cause, Outline};
use crate::trace::Job;
use crate::units::{Bytes, Seconds, Usd};
use crate::warning::WarningKind;

// Judgements.
/// Executors count as idle from this part of their time, and as unused if they never all had a task.
const MOSTLY: f64 = 0.5;
/// A replay that misses its own run by more than this part cannot vouch for a change.
const WELL_REPLAYED: f64 = 0.15;
/// Memory is a cause if the tasks gain this factor by it, or if a vCPU gets this many times less.
const MEMORY_GAIN: f64 = 1.05;
const LESS_MEMORY: f64 = 1.5;

/// The runs of today's period that failed, or had to start again.
pub struct Failures {
    /// Of the period's cost.
    pub part: f64,
    pub of_memory: bool,
    failed: usize,
    runs: usize,
    /// The stages that ran out of memory, each with whether that was outside the heap.
    stages: BTreeSet<(Option<i64>, bool)>,
}

impl Failures {
    pub fn of(subject: &Subject) -> Self {
        let lost = |run: &&Outline| {
            if run.has_failed { run.time() } else { run.job.earlier_attempts.unwrap_or_default() }
        };
        let wasted = |billed: &&Billed| match billed.batch.runs.iter().all(|run| run.has_failed) {
            true => billed.usd,
            false => {
                billed.usd
                    * (billed.batch.runs.iter().map(lost).sum::<Seconds>()
                        / billed.batch.length.max(Seconds(1.0)))
                    .min(1.0)
            }
        };
        let (batches, runs) = (&subject.today().batches, subject.runs());
        let failed = runs.clone().filter(|run| lost(run) > Seconds::ZERO);
        Self {
            part: batches.iter().map(wasted).sum::<Usd>()
                / batches.iter().map(|it| it.usd).sum::<Usd>(),
            of_memory: 2 * failed.clone().filter(|run| !run.memory_failures.is_empty()).count()
                > failed.clone().count(),
            failed: failed.count(),
            runs: runs.clone().count(),
            stages: runs.flat_map(|run| run.memory_failures.iter().copied()).collect(),
        }
    }

    pub fn lacks_heap(&self) -> bool {
        self.stages.iter().any(|(_, is_outside)| !is_outside)
    }

    pub fn cause(&self) -> Cause {
        Cause::FailedRuns { failed: self.failed, runs: self.runs, of_memory: self.of_memory }
    }

    /// What any run of a job shows of its memory holds for the run that is replayed too.
    pub fn shown_in(&self, mut asked: Asked) -> Asked {
        if let [job] = &mut asked.workload.jobs[..] {
            for spark in job.stages.iter_mut().map(|stage| &mut stage.spark) {
                spark.outgrew_container |= self.stages.contains(&(spark.id, true));
                spark.ran_out_of_memory |=
                    spark.outgrew_container || self.stages.contains(&(spark.id, false));
            }
        }
        asked
    }
}

/// If more runs missed their deadlines than the confidence allows, or the changed jobs would.
pub fn lateness(subject: &Subject, samples: &[Replayed], brief: &Brief) -> Option<Cause> {
    let deadline = |job: &Job| brief.deadlines.of(&job.recurring()).copied();
    let mut times =
        Vec::from_iter(subject.runs().filter(|run| run.is_whole).map(|run| (&run.job, run.time())));
    if samples[0].question.request.changes_the_jobs() {
        let of_samples = samples.iter().flat_map(|it| it.jobs().iter().zip(&it.today.jobs));
        times = of_samples.map(|(job, today)| (job, today.time.estimate)).collect();
    }
    let mut by_job = BTreeMap::<_, (usize, usize)>::new();
    for (job, time) in times {
        let (late, runs) = by_job.entry(job.recurring()).or_default();
        (*late, *runs) =
            (*late + usize::from(deadline(job).is_some_and(|it| time > it)), *runs + 1);
    }
    let is_often = |&(late, runs): &(usize, usize)| {
        late as f64 > (1.0 - brief.goal.confidence) * runs as f64 + 1e-9
    };
    by_job.into_values().filter(is_often).max().map(|(late, runs)| Cause::Late { late, runs })
}

pub fn for_fewer_nodes(subject: &Subject, sample: &Replayed, new: &Forecast) -> Cause {
    let runs = subject.runs().filter(|run| run.is_whole);
    let (held, idle) = (
        runs.clone().map(|run| run.held).sum::<Seconds>(),
        runs.clone().map(|run| run.idle).sum::<Seconds>(),
    );
    let today = &subject.samples[0].cluster;
    let vcpus = new.platform.hardware.vcpus.map(|vcpus| f64::from(vcpus) * f64::from(today.nodes));
    let peak = |job: &Job| peak_running(job.tasks().flat_map(|task| &task.attempts), job) as f64;
    let fills_them =
        vcpus.is_none_or(|vcpus| sample.jobs().iter().map(peak).sum::<f64>() > MOSTLY * vcpus);
    match vcpus.filter(|_| !fills_them || idle < held * MOSTLY) {
        Some(vcpus) => {
            let length: Seconds = subject.today().batches.iter().map(|it| it.batch.length).sum();
            Cause::TooManyNodes { busy: (held - idle) / length / vcpus }
        }
        None => {
            let count = runs.count() as f64;
            Cause::IdleExecutors { held: held / count, idle: idle / count }
        }
    }
}

pub fn for_other_nodes(sample: &Replayed, new: &Forecast) -> Cause {
    let today = &sample.today;
    let spilled = sample
        .jobs()
        .iter()
        .flat_map(|job| job.stages.iter().map(|it| StageSummary::of(it, job).spilled_bytes.0));
    let spilled = Bytes(spilled.fold(0, u64::saturating_add));
    if spilled.0 > 0 && today.memory_slowdown > new.memory_slowdown * MEMORY_GAIN {
        return Cause::Spilling { spilled };
    }
    let for_a_vcpu = |it: &Forecast| {
        let node = sites::node(Some(&it.platform), sample.asked)?;
        Some(Bytes::from_mib((node.memory_gib * 1024.0) as u64 / u64::from(node.vcpus)))
    };
    match for_a_vcpu(today).zip(for_a_vcpu(new)) {
        Some((has, enough)) if has.0 as f64 >= LESS_MEMORY * enough.0 as f64 => {
            Cause::UnusedMemory { has, enough }
        }
        _ if !sites::is_same(&today.platform, &new.platform) => {
            Cause::WrongType { better: new.option.platform.clone() }
        }
        _ if new.option.point.nodes > today.option.point.nodes => Cause::TooFewNodes,
        _ => Cause::Settings,
    }
}

/// `None` if the change is safe: the machines and executors are those that the logs measured, and
/// nothing casts doubt on their replay.
pub fn risk_of_resizing(
    subject: &Subject,
    samples: &[Replayed],
    forecasts: &[Forecast],
) -> Option<String> {
    const OF_MEMORY: [WarningKind; 3] =
        [WarningKind::MemoryMayRunOut, WarningKind::CacheDoesNotFit, WarningKind::TasksSpill];
    let has = |forecast: &Forecast, kind| forecast.warnings.iter().any(|warning| warning.is(kind));
    let is_tighter = |(sample, new): (&Replayed, &Forecast)| {
        OF_MEMORY.iter().any(|&kind| has(new, kind) && !has(&sample.today, kind))
    };
    let misses = |sample: &Replayed| {
        let mut both = sample.jobs().iter().zip(&sample.today.jobs);
        let is_off =
            |time: Seconds, replayed: Seconds| (replayed / time - 1.0).abs() > WELL_REPLAYED;
        !sample.question.request.changes_the_jobs()
            && both
                .any(|(job, it)| job.duration().is_some_and(|time| is_off(time, it.time.estimate)))
    };
    let jobs = || samples.iter().flat_map(Replayed::jobs);
    let replayed = BTreeSet::from_iter(jobs().map(Job::recurring));
    let risks = [
        (
            subject.today().batches.iter().any(|it| it.batch.has_other_users),
            "its cluster runs other applications too, so this saves money only if the cluster shrinks",
        ),
        (
            subject.runs().any(|run| run.is_whole && !replayed.contains(&run.job.recurring())),
            "some of the cluster's rarer jobs were not replayed",
        ),
        (
            samples.iter().zip(forecasts).any(is_tighter),
            "fewer executors leave its data less memory",
        ),
        (
            jobs().any(|job| job.stages.iter().any(|it| it.spark.batch.is_some())),
            "each batch of its stream may take longer",
        ),
        (samples.iter().any(misses), "a replay on today's cluster does not give its measured time"),
        (
            samples[0].question.request.changes_the_jobs(),
            "no run has had the data or the settings that were asked about",
        ),
    ];
    risks.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why.to_owned())
}

pub fn risk_of_moving(sample: &Replayed, new: &Forecast) -> String {
    let (name, node) =
        (&new.option.platform, |it: &Forecast| sites::node(Some(&it.platform), sample.asked));
    if sites::is_same(&sample.today.platform, &new.platform) {
        return "no run has had these settings".to_owned();
    }
    let speed = match new.option.basis {
        Basis::Assumed => format!("the speed of {name} is assumed from published scores"),
        Basis::Measured | Basis::Modelled => format!("it has not run on {name}"),
    };
    match node(&sample.today).zip(node(new)) {
        Some((had, has)) if has.is_arm && !had.is_arm => {
            speed + ", and native libraries must be built for Arm"
        }
        _ => speed,
    }
}
