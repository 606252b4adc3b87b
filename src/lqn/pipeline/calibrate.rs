//! A pipeline's demands, from the histories of its jobs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::growth::{Observed, grown};
use super::utilisation::Utilisation;
use super::{Hardware, Pipeline, Round, Stage, VERSION};
use crate::error::{Error, Result};
use crate::stats::{mean, std_dev};
use crate::trace::{Attempt, Engine, Job, Phase, Status, Task, TaskKind, Work};
use crate::units::{EpochMillis, Seconds, Written};
use crate::warning::Warning;

/// Sizes nearer than this leave the growth to noise.
const LARGEST_SMALLER_SCALE: f64 = 0.8;

pub struct Evidence<'a> {
    /// The chain's jobs in order, `repeats` times over.
    pub jobs: &'a [Job],
    /// The same with less data, or none.
    pub smaller: &'a [Job],
    pub repeats: usize,
    /// What is left out is taken from the histories.
    pub hardware: Hardware,
    pub utilisation: Option<&'a Utilisation>,
}

pub struct Calibration {
    pub pipeline: Pipeline,
    /// The smaller data's size, as a share of the other's.
    pub smaller_scale: Option<f64>,
    /// The mean time of each round's jobs.
    pub measured: Vec<Seconds>,
    pub warnings: Vec<Warning>,
}

fn average<T>(items: impl IntoIterator<Item = T>, of: impl Fn(T) -> f64) -> f64 {
    mean(&items.into_iter().map(of).collect::<Vec<f64>>())
}

fn timed(task: &Task) -> Option<(Work, &Attempt, EpochMillis, EpochMillis)> {
    let attempt = task.winner()?;
    Some((task.work?, attempt, attempt.started?, attempt.finished?))
}

fn check(job: &Job) -> Result<()> {
    let is_mapreduce = matches!(job.engine, Engine::Mapreduce | Engine::Hadoop1);
    let is_timed = job.duration().is_some() && job.tasks().all(|task| timed(task).is_some());
    if is_mapreduce
        && job.status == Status::Succeeded
        && is_timed
        && job.tasks_of(TaskKind::Map).next().is_some()
    {
        return Ok(());
    }
    Err(Error::input("it is not the history of a MapReduce job that ran tasks and succeeded")
        .at(&job.id)
        .remedy("leave it out; the replay of `predict` also takes Spark, Tez and profiles"))
}

/// The hosts that ran tasks, and the most tasks that ran on each at once.
fn observed_hardware(jobs: &[Job]) -> Hardware {
    let (mut hosts, mut peak) = (BTreeSet::new(), 1);
    for job in jobs {
        let mut changes = Vec::new();
        for (_, attempt, started, finished) in job.tasks().filter_map(timed) {
            let host =
                attempt.host.and_then(|index| job.hosts.get(index as usize)).map(|it| &it.name);
            hosts.insert(host);
            changes.extend([(host, started, 1), (host, finished, -1)]);
        }
        changes.sort();
        let running =
            changes.iter().scan(0, |running, change| Some(*running += change.2).map(|()| *running));
        peak = running.fold(peak, i32::max);
    }
    let storage = jobs.first().and_then(|job| job.input_storage);
    Hardware {
        nodes: Some(hosts.len() as u32),
        slots: Some(peak as u32),
        storage,
        ..Hardware::default()
    }
}

pub fn calibrate(evidence: &Evidence) -> Result<Calibration> {
    let Evidence { jobs, smaller, repeats, .. } = *evidence;
    jobs.iter().chain(smaller).try_for_each(check)?;
    let rounds = jobs.len() / repeats;
    if jobs.len() != rounds * repeats || ![0, jobs.len()].contains(&smaller.len()) {
        return Err(Error::input(format!(
            "{} jobs and {} smaller ones are not {repeats} run(s) of one chain at each size",
            jobs.len(),
            smaller.len()
        ))
        .remedy("name the same jobs at both sizes, and give --repeats if the chain ran again"));
    }
    let hardware = evidence.hardware.or(observed_hardware(jobs));
    let hardware = Hardware { cores: hardware.cores.or(hardware.slots), ..hardware };
    let mut meter = Meter {
        totals: hardware.totals()?,
        utilisation: evidence.utilisation,
        warnings: Vec::new(),
    };
    let smaller_scale = smaller.first().map(|small| scale_between(small, &jobs[0])).transpose()?;
    let pipeline = Pipeline {
        version: VERSION,
        name: "pipeline".into(),
        cluster: None,
        hardware,
        rounds: Vec::new(),
    };
    let mut calibration =
        Calibration { pipeline, smaller_scale, measured: Vec::new(), warnings: Vec::new() };
    for index in 0..rounds {
        let [own, less] =
            [jobs, smaller].map(|all| Vec::from_iter(all.iter().skip(index).step_by(rounds)));
        let mut stage = |kind| -> Result<Stage> {
            let large = meter.stage(&own, kind)?;
            let small = smaller_scale.map(|scale| meter.stage(&less, kind).map(|it| (it, scale)));
            Ok(grown(large, small.transpose()?))
        };
        let (map, reduce) = (stage(TaskKind::Map)?, stage(TaskKind::Reduce)?);
        let outside = |job: &Job| {
            job.duration().unwrap_or_default()
                - span(job, TaskKind::Map)
                - span(job, TaskKind::Reduce)
        };
        let overhead = average(own.iter().chain(&less), |job| outside(job).0).max(0.0);
        let name = own[0].name.clone().unwrap_or_else(|| own[0].id.clone());
        let overhead = Written(Seconds((overhead * 1e3).round() / 1e3));
        calibration.pipeline.rounds.push(Round { name, overhead, slow_start: 0.0, map, reduce });
        calibration
            .measured
            .push(Seconds(average(own, |job| job.duration().unwrap_or_default().0)));
    }
    calibration.pipeline.check().map_err(|it| {
        Error::input(format!("{}: {}", it.keys, it.cause))
            .remedy("this engine takes up to 100 jobs of up to 100000 maps; use the replay")
    })?;
    if let Some(pair) = jobs.windows(2).find(|pair| pair[1].submitted < pair[0].finished) {
        let message = format!(
            "{} and {} ran side by side, and are modelled one after the other",
            pair[0].id, pair[1].id
        );
        meter.warnings.push(Warning::new("not_a_chain", message));
    }
    meter.warnings.dedup();
    Ok(Calibration { warnings: meter.warnings, ..calibration })
}

fn scale_between(small: &Job, large: &Job) -> Result<f64> {
    let total = |job: &Job, of: fn(&Task) -> u64| {
        job.tasks_of(TaskKind::Map).map(|it| of(it) as f64).sum::<f64>()
    };
    let ratio =
        |of| Some(total(small, of) / total(large, of)).filter(|it| it.is_finite() && *it > 0.0);
    let scale =
        ratio(|it| it.counters.input_records).or_else(|| ratio(|it| it.counters.input_bytes.0));
    scale.filter(|scale| *scale <= LARGEST_SMALLER_SCALE).ok_or_else(|| {
        Error::input(format!("{} did not read clearly less than {}", small.id, large.id))
            .remedy("give as --smaller a run on at most 80% of the data; half is best")
    })
}

/// From a stage's first start, or the end of its input if that is later, to its last end.
fn span(job: &Job, kind: TaskKind) -> Seconds {
    let times = |kind| job.tasks_of(kind).filter_map(timed);
    let ready = times(TaskKind::Map).map(|it| it.3).max().filter(|_| kind == TaskKind::Reduce);
    let ends = times(kind).map(|it| it.2).min().max(ready).zip(times(kind).map(|it| it.3).max());
    ends.map_or(Seconds::ZERO, |(from, to)| to - from)
}

/// How long a stage's tasks would take on these slots with no pause between them.
fn packed(job: &Job, kind: TaskKind, slots: usize) -> f64 {
    let mut tasks: Vec<_> = job.tasks_of(kind).filter_map(timed).collect();
    tasks.sort_by_key(|it| it.2);
    let mut ends = BinaryHeap::from(vec![Reverse(0_i64); slots.min(tasks.len())]);
    for (work, ..) in tasks {
        ends.peek_mut()
            .into_iter()
            .for_each(|mut first| first.0 += work.own_time().millis() as i64);
    }
    ends.into_iter().map(|end| end.0).max().unwrap_or(0) as f64 / 1e3
}

struct Meter<'a> {
    totals: [u32; 3],
    utilisation: Option<&'a Utilisation>,
    warnings: Vec<Warning>,
}

impl Meter<'_> {
    /// The CPU time of a stage's mean task; `None` if nothing recorded it.
    fn cpu(&mut self, job: &Job, kind: TaskKind) -> Result<Option<f64>> {
        let Some(utilisation) = self.utilisation else {
            return Ok(
                Some(average(job.tasks_of(kind), |it| it.counters.cpu.0)).filter(|it| *it > 0.0)
            );
        };
        let ((busy, period), duration) =
            (utilisation.during(job)?, job.duration().unwrap_or_default().0);
        if period > duration / 2.0 {
            let message = format!(
                "{} ran for less than two CPU readings, which blur it with its neighbours",
                job.id
            );
            self.warnings.push(Warning::new("coarse_utilisation", message));
        }
        // The utilisation law, with the job's CPU time shared out by the tasks' own times.
        let own = |task: &Task| task.own_time().unwrap_or_default().0;
        let share = average(job.tasks_of(kind), own) / job.tasks().map(own).sum::<f64>();
        Ok(Some(busy * f64::from(self.totals[1]) * duration * share))
    }

    fn stage(&mut self, jobs: &[&Job], kind: TaskKind) -> Result<Observed> {
        let tasks = || jobs.iter().flat_map(|job| job.tasks_of(kind));
        let count = tasks().count().div_ceil(jobs.len());
        if count == 0 {
            return Ok(Observed::default());
        }
        let [_, cores, slots] = self.totals.map(|total| total as usize);
        let works = || tasks().filter_map(|task| task.work);
        let phases = |list: &[Phase]| {
            average(works(), |work| list.iter().map(|it| work.phases[*it].0).sum())
        };
        let pause = average(jobs, |job| span(job, kind).0 - packed(job, kind, slots))
            / count.div_ceil(slots) as f64;
        // Tasks that outnumbered the cores were slowed by one another.
        let stretch = (count.min(slots) as f64 / cores as f64).max(1.0);
        let startup = (average(works(), |work| work.overhead.0) + pause).max(0.0) / stretch;
        let shuffle = phases(&[Phase::Shuffle]) / stretch;
        let working =
            phases(&[Phase::Map, Phase::Collect, Phase::Spill, Phase::Merge, Phase::Reduce]);
        let cpu =
            jobs.iter().map(|job| self.cpu(job, kind)).collect::<Result<Option<Vec<f64>>>>()?;
        let compute = cpu
            .map_or(f64::INFINITY, |cpu| mean(&cpu) - startup - shuffle)
            .clamp(0.0, working.max(0.0) / stretch);
        let spread = |job: &&Job| {
            let times: Vec<f64> =
                job.tasks_of(kind).filter_map(|it| Some(it.own_time()?.0)).collect();
            Some(std_dev(&times) / mean(&times)).filter(|it| it.is_finite()).unwrap_or(0.0)
        };
        let seconds = |time: f64| Written(Seconds(time.max(0.0)));
        let stage = Stage {
            tasks: count as u32,
            startup: seconds(startup),
            read: seconds(phases(&[Phase::Read])),
            shuffle: seconds(shuffle),
            compute: seconds(compute),
            wait: seconds(working - compute * stretch),
            write: seconds(phases(&[Phase::Write])),
            variation: average(jobs, spread).min(3.0),
            ..Stage::default()
        };
        let records = |of: fn(&Task) -> u64| average(tasks(), |task| of(task) as f64);
        Ok(Observed {
            stage,
            records: [
                records(|it| it.counters.input_records),
                records(|it| it.counters.output_records),
            ],
        })
    }
}
