//! Chooses the few batches of a series that are replayed, and replays them on their own cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::Jobs;
use super::brief::Brief;
use crate::advise::forecast::Forecast;
use crate::advise::{Goal, Question, Scope};
use crate::campaign::asked::Asked;
use crate::catalogue::logged::workers_of;
use crate::error::{Error, Result};
use crate::history::summary::peak_running;
use crate::predict::{Learning, Request};
use crate::review::{Billed, Outline, Period, Window, monthly, periods};
use crate::trace::{Attempt, Job, RecurringJob};
use crate::units::{MONTH, Seconds, Usd};

// Judgements.
/// A batch stands for another whose task time is this near to its own.
const ALIKE: f64 = 1.25;
const MOST_SAMPLES: usize = 8;
/// Interruptions are a matter of luck, so a fleet with spot nodes is replayed this often.
const REPLAYS_WITH_SPOT: u32 = 4;

/// A series, as far as it is known without reading any run whole.
pub struct Subject<'b, 'a> {
    /// The last is today's.
    pub periods: Vec<Period<'b, 'a>>,
    /// How many batches a month has. Zero if they have stopped.
    pub rate: f64,
    /// Batches of today's period. The first is the heaviest, since a change must suit that too.
    pub samples: Vec<&'b Billed<'a>>,
    /// A usual batch of the period before.
    pub earlier: Option<&'b Billed<'a>>,
}

fn jobs_of(billed: &Billed) -> BTreeSet<RecurringJob> {
    billed.batch.runs.iter().filter(|run| run.is_whole).map(|run| run.job.recurring()).collect()
}

fn heaviest_first<'b, 'a>(period: &Period<'b, 'a>) -> Vec<&'b Billed<'a>> {
    let mut batches = period.telling.clone();
    batches.sort_by(|one, other| one.batch.task_time().0.total_cmp(&other.batch.task_time().0));
    batches.reverse();
    batches
}

impl<'b, 'a> Subject<'b, 'a> {
    pub fn of(batches: &'b [Billed<'a>], window: Window, brief: &Brief) -> Option<Self> {
        let starts = Vec::from_iter(batches.iter().map(|it| it.batch.start));
        let rate = brief.asked.buyer.runs_a_month.unwrap_or(window.rate(&starts));
        let periods = periods(batches);
        let ordered = heaviest_first(periods.last()?);
        let mut samples = Vec::from_iter(ordered.first().copied());
        let is_lighter =
            |usual: &&&Billed| ordered[0].batch.task_time() > usual.batch.task_time() * ALIKE;
        samples.extend(ordered.get(ordered.len() / 2).filter(is_lighter));
        // Jobs that share the cluster on some days only.
        let mut covered = BTreeSet::from_iter(samples.iter().flat_map(|it| jobs_of(it)));
        for batch in ordered {
            let jobs = jobs_of(batch);
            if samples.len() < MOST_SAMPLES && !jobs.is_subset(&covered) {
                covered.extend(jobs);
                samples.push(batch);
            }
        }
        let before = periods.iter().rev().nth(1).map(heaviest_first).unwrap_or_default();
        let mut earlier = before.get(before.len() / 2).copied();
        if rate == 0.0 {
            (samples, earlier) = (Vec::new(), None);
        }
        Some(Self { periods, rate, samples, earlier })
    }

    pub fn today(&self) -> &Period<'b, 'a> {
        &self.periods[self.periods.len() - 1]
    }

    pub fn monthly(&self) -> Usd {
        if self.rate == 0.0 { Usd(0.0) } else { monthly(&self.today().batches, self.rate) }
    }

    /// Those of today's period.
    pub fn runs(&self) -> impl Iterator<Item = &'a Outline> + Clone {
        self.today().batches.iter().flat_map(|it| it.batch.runs.iter().copied())
    }

    pub fn sampled_runs(&self) -> impl Iterator<Item = &'a Outline> {
        let runs =
            self.samples.iter().chain(&self.earlier).flat_map(|it| it.batch.runs.iter().copied());
        runs.filter(|run| run.is_whole)
    }

    /// The part of today's cost that each sample stands for.
    pub fn weights(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.samples.len()];
        for billed in &self.today().telling {
            let distance = |place: &usize| {
                (billed.batch.task_time() / self.samples[*place].batch.task_time()).ln().abs()
            };
            if let Some(nearest) =
                (0..weights.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)))
            {
                weights[nearest] += billed.usd.0.max(f64::MIN_POSITIVE);
            }
        }
        let all: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / all).collect()
    }

    /// The batch's runs that succeeded, with their cluster.
    pub fn ask_about(&self, billed: &Billed, jobs: &Jobs, brief: &Brief) -> Result<Asked> {
        let whole = billed
            .batch
            .runs
            .iter()
            .filter(|run| run.is_whole)
            .map(|run| jobs.get(&run.source).cloned());
        let whole = whole
            .collect::<Option<Vec<Job>>>()
            .ok_or_else(|| Error::input("a log changed while it was read"))?;
        self.ask_about_jobs(whole, billed, brief)
    }

    pub fn ask_about_jobs(&self, jobs: Vec<Job>, billed: &Billed, brief: &Brief) -> Result<Asked> {
        // A cluster that stays up costs the same however often it works, but its month must hold the runs.
        let busy = billed.batch.bursts().into_iter().sum::<Seconds>().max(Seconds(1.0));
        let most = if billed.cluster.always_on { MONTH / busy / 2.0 } else { 1e6 };
        brief.asked_about(jobs, &billed.batch, self.rate.min(most).max(0.01))
    }
}

/// A sample on its own cluster.
pub struct Replayed<'s> {
    pub asked: &'s Asked,
    pub learning: Learning<'s>,
    /// It has no sites.
    pub question: Question<'s>,
    pub today: Forecast,
}

impl<'s> Replayed<'s> {
    pub fn of(asked: &'s Asked, brief: &'s Brief) -> Result<Self> {
        let today = asked.buyer.today.as_ref();
        let has_spot = today.is_some_and(|it| it.platform.has_spot_nodes())
            || asked.buyer.max_spot.is_some_and(|it| it.0 > 0.0);
        let replays = brief.changes.replays.or(Some(if has_spot { REPLAYS_WITH_SPOT } else { 1 }));
        let goal = Goal { deadline: None, each_job: false, ..brief.goal };
        let question = Question {
            keeps_settings: true,
            stays_up: today.is_some_and(|it| it.always_on),
            progress: &brief.progress,
            ..asked.question(
                Request { replays, ..brief.changes },
                goal,
                Vec::new(),
                Scope::Cheapest,
            )
        };
        let learning = Learning::of(&asked.workload);
        let mut today = Forecast::of_today(&question, &learning)?;
        if !question.request.changes_the_jobs() {
            allow_for_crowding(&mut today, &asked.workload.jobs);
        }
        Ok(Self { asked, learning, question, today })
    }

    pub fn jobs(&self) -> &'s [Job] {
        &self.asked.workload.jobs
    }
}

/// A replay spreads tasks over all the executors. Where Spark crowded them onto a few, as it does
/// for data that lies there, today's cluster is as slow as it was measured to be.
fn allow_for_crowding(today: &mut Forecast, jobs: &[Job]) {
    let longest = |today: &Forecast| {
        today.jobs.iter().map(|it| it.time.estimate).fold(Seconds::ZERO, Seconds::max)
    };
    let before = longest(today);
    for (job, forecast) in jobs.iter().zip(&mut today.jobs) {
        if let Some(measured) =
            job.duration().filter(|&time| time > forecast.time.estimate && was_crowded(job))
        {
            forecast.time = forecast.time.moved_to(measured);
        }
    }
    if let Some(cost) = today.option.cost.as_ref().filter(|_| !today.option.candidate.stays_up) {
        let factor = (cost.billed + longest(today) - before) / cost.billed;
        today.monthly = today.monthly.map(|usd| usd * factor);
    }
}

/// Whether a host ran clearly more than its share of the heaviest stage's tasks at once.
fn was_crowded(job: &Job) -> bool {
    let Some(stage) =
        job.stages.iter().max_by(|one, other| one.task_time().0.total_cmp(&other.task_time().0))
    else {
        return false;
    };
    let mut by_host = BTreeMap::<_, Vec<&Attempt>>::new();
    stage
        .tasks
        .iter()
        .flat_map(|task| &task.attempts)
        .for_each(|it| by_host.entry(it.host).or_default().push(it));
    let peak = |attempts: &Vec<&Attempt>| peak_running(attempts.iter().copied(), job) as f64;
    let even = by_host.values().map(peak).sum::<f64>() / f64::from(workers_of(job).max(1));
    by_host.values().any(|attempts| peak(attempts) > even.ceil() + 1.0)
}
