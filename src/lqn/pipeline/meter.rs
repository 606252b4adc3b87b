//! The demands of one stage's mean task, from its histories and the CPU time that it used.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Stage;
use super::growth::Observed;
use super::utilisation::Utilisation;
use crate::error::Result;
use crate::stats::{mean, std_dev};
use crate::trace::{Attempt, Job, Phase, Task, TaskKind, Work};
use crate::units::{EpochMillis, Seconds, Written};
use crate::warning::{Warning, WarningKind};

pub fn average<T>(items: impl IntoIterator<Item = T>, of: impl Fn(T) -> f64) -> f64 {
    mean(&items.into_iter().map(of).collect::<Vec<f64>>())
}

pub fn timed(task: &Task) -> Option<(Work, &Attempt, EpochMillis, EpochMillis)> {
    let attempt = task.winner()?;
    Some((task.work?, attempt, attempt.started?, attempt.finished?))
}

/// From a stage's first start, or the end of its input if that is later, to its last end.
pub fn span(job: &Job, kind: TaskKind) -> Seconds {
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

pub struct Meter<'a> {
    pub totals: [u32; 3],
    pub utilisation: Option<&'a Utilisation>,
    pub warnings: Vec<Warning>,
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
            self.warnings.push(Warning::new(WarningKind::CoarseUtilisation, message));
        }
        // The utilisation law, with the job's CPU time shared out by the tasks' own times.
        let own = |task: &Task| task.own_time().unwrap_or_default().0;
        let share = average(job.tasks_of(kind), own) / job.tasks().map(own).sum::<f64>();
        Ok(Some(busy * f64::from(self.totals[1]) * duration * share))
    }

    pub fn stage(&mut self, jobs: &[&Job], kind: TaskKind) -> Result<Observed> {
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
