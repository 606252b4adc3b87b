//! A series' changes, in the order in which to make them. Each saves a part of what the ones before
//! it leave, so that nothing is counted twice.

use std::collections::BTreeMap;

use super::brief::Brief;
use super::moves::{self, Move, Search};
use super::reasons::{self, Failures};
use super::samples::{Replayed, Subject};
use super::trial::TrialRuns;
use super::{Jobs, outcome, sites};
use crate::advise::Question;
use crate::advise::forecast::Forecast;
use crate::advise::trial::MONTHS;
use crate::campaign::asked::Asked;
use crate::error::Result;
use crate::predict::idle::Idle;
use crate::predict::stakes::Stakes;
use crate::review::shares::{self, Shares};
use crate::review::{Cause, Change, ClusterReview, CodeChange, Setup, Target, TargetJob, monthly};
use crate::trace::{Job, RecurringJob};
use crate::units::{Interval, Usd};
use crate::warning::{Warning, WarningKind};

// Judgements: the part of what is paid that a change must save to be worth somebody's time.
const WORTH_A_CHANGE: f64 = 0.1;
const WORTH_A_LOOK: f64 = 0.05;

pub struct Advised {
    pub cluster: ClusterReview,
    pub shares: Shares,
    pub code_changes: BTreeMap<RecurringJob, Vec<CodeChange>>,
    pub trial: Option<TrialRuns>,
    pub warnings: Vec<Warning>,
}

pub fn advise(subject: &Subject, jobs: &Jobs, brief: &Brief) -> Advised {
    let shares = shares::of_cost(&subject.today().batches);
    let mut by_cost = Vec::from_iter(&shares);
    by_cost.sort_by(|one, other| other.1.total_cmp(one.1));
    let cluster = ClusterReview {
        jobs: by_cost.into_iter().map(|(job, _)| job.name.clone()).collect(),
        today: subject.today().setup.clone(),
        monthly_usd: subject.monthly(),
        changes: Vec::new(),
        no_advice: None,
        misses_deadline: false,
        last_change: outcome::of(subject, jobs, brief),
        safe_target: None,
        target: None,
    };
    let mut advised = Advised {
        cluster,
        shares,
        code_changes: BTreeMap::new(),
        trial: None,
        warnings: Vec::new(),
    };
    let why = match subject.samples.is_empty() {
        true if subject.rate == 0.0 => Some("it no longer runs".to_owned()),
        true => Some("none of its runs succeeded".to_owned()),
        false => advised.add_changes(subject, jobs, brief).err().map(|error| error.cause),
    };
    if let Some(why) = why {
        if subject.rate > 0.0 {
            let warning =
                Warning::new(WarningKind::NoPrediction, format!("no advice, since {why}"));
            advised.warnings.push(warning.about_jobs(&advised.cluster.jobs));
        }
        advised.cluster.no_advice = Some(why);
    }
    advised
}

impl Advised {
    /// What a month costs after the changes so far.
    fn left(&self) -> Usd {
        self.cluster.monthly_usd - self.cluster.saving()
    }

    /// `factor` is the cost after the change over that before it.
    fn add(&mut self, cause: Cause, change: String, factor: Interval, risk: Option<String>) {
        let saved = |factor: f64| self.left() * (1.0 - factor);
        let saving = Interval {
            estimate: saved(factor.estimate),
            low: saved(factor.high),
            high: saved(factor.low),
        };
        self.cluster.changes.push(Change { cause, change, saving, risk });
    }

    fn add_changes(&mut self, subject: &Subject, jobs: &Jobs, brief: &Brief) -> Result<()> {
        let failures = Failures::of(subject);
        let ask =
            |billed| subject.ask_about(billed, jobs, brief).map(|asked| failures.shown_in(asked));
        let asked =
            subject.samples.iter().map(|billed| ask(billed)).collect::<Result<Vec<Asked>>>()?;
        let samples = asked.iter().map(|it| Replayed::of(it, brief)).collect::<Result<Vec<_>>>()?;
        let (first, billed) = (&samples[0], subject.samples[0]);
        if first.question.request.changes_the_jobs() {
            let runs = first.question.runs_a_month().runs_a_month;
            self.cluster.monthly_usd = self.cluster.monthly_usd
                * (first.today.monthly.estimate / monthly(&[billed], runs));
        }
        let is_shared = samples.iter().any(|sample| sample.jobs().len() > 1);
        let alone = if is_shared { each_alone(subject, &samples, brief) } else { BTreeMap::new() };
        let executors = alone.iter().filter_map(|(job, it)| Some((job.clone(), it.0?))).collect();
        let search = Search { subject, samples: &samples, brief, executors };
        let (found, has_cured) = self.add_moves(&search, &failures)?;
        let today = Vec::from_iter(samples.iter().map(|sample| sample.today.clone()));
        let forecasts = found.map_or(today, |found| found.forecasts);
        let costs = [&first.today, &forecasts[0]].into_iter().flat_map(|it| &it.option.cost);
        self.warnings.extend(
            costs
                .flat_map(|cost| &cost.notes)
                .map(|note| Warning::new(WarningKind::PriceNote, note)),
        );
        self.add_ending(&search, &forecasts);
        let stakes = match is_shared {
            true => alone.into_iter().filter_map(|(job, it)| Some((job, it.1?))).collect(),
            false => {
                let usual = samples.len().min(2) - 1;
                let stakes =
                    forecasts[usual].stakes(&samples[usual].question, &samples[usual].learning);
                BTreeMap::from_iter(stakes.map(|stakes| (first.jobs()[0].recurring(), stakes)))
            }
        };
        // A cluster's start costs the same however soon its job ends.
        let working = forecasts[0].option.cost.as_ref().filter(|_| !billed.cluster.always_on);
        let working = working.map_or(1.0, |cost| 1.0 - cost.startup / cost.billed);
        if !billed.cluster.always_on && self.shares.len() == 1 {
            let retries = stakes.values().map(|it| it.retries).sum::<f64>();
            self.add_failures(Some(&failures).filter(|_| !has_cured), retries, working);
        }
        for (job, stakes) in stakes {
            let cost = self.left() * self.shares.get(&job).copied().unwrap_or_default();
            let faults = stakes.faults.into_iter().filter(|it| it.part * working >= WORTH_A_LOOK);
            let priced = faults.map(|it| CodeChange {
                kind: it.kind,
                text: it.text,
                monthly_usd: cost * (it.part * working),
            });
            self.code_changes.insert(job, priced.collect());
        }
        if !self.cluster.changes.is_empty() && self.cluster.target.is_none() {
            self.cluster.target = Some(target(&search, &forecasts));
        }
        Ok(())
    }

    /// Gives the last cluster that is advised, and whether it stops runs from failing.
    fn add_moves(&mut self, search: &Search, failures: &Failures) -> Result<(Option<Move>, bool)> {
        let Search { subject, samples, brief, .. } = *search;
        let billed = subject.samples[0];
        if billed.cluster.always_on && subject.samples.iter().any(|it| it.batch.has_other_users) {
            self.cluster.no_advice = Some("its cluster also runs a stream of many days, which is not replayed beside the other jobs".to_owned());
            return Ok((None, false));
        }
        let open = sites::open(samples[0].asked, &billed.cluster.platform, brief)?;
        let late = reasons::lateness(subject, samples, brief);
        let needs_memory =
            failures.of_memory && failures.part >= WORTH_A_LOOK && self.shares.len() == 1;
        let is_worthwhile =
            |found: &Move| late.is_some() || found.factor.estimate <= 1.0 - WORTH_A_CHANGE;
        let resized = if needs_memory {
            None
        } else {
            search.resized(&open, late.is_some()).filter(is_worthwhile)
        };
        if let Some(found) = &resized {
            let cause = late.clone().unwrap_or_else(|| {
                reasons::for_fewer_nodes(subject, &samples[0], &found.forecasts[0])
            });
            let risk = reasons::risk_of_resizing(subject, samples, &found.forecasts);
            self.cluster.target = Some(target(search, &found.forecasts));
            self.cluster.safe_target = self.cluster.target.clone().filter(|_| risk.is_none());
            self.add(cause, self.words_for(&found.forecasts[0]), found.factor, risk);
        }

        let so_far = resized.as_ref().map_or(1.0, |found| found.factor.estimate);
        let unfailing = if needs_memory { 1.0 - failures.part } else { 1.0 };
        let Some(found) = search.retyped(&open, needs_memory && failures.lacks_heap()) else {
            if let Some(late) = late.filter(|_| resized.is_none()) {
                self.cluster.no_advice =
                    Some(format!("no cluster is predicted to meet its deadline ({late})"));
                self.cluster.misses_deadline = true;
            }
            return Ok((resized, false));
        };
        // At worst, runs go on failing.
        let high = found.factor.high / so_far;
        let factor = Interval { high, ..found.factor.map(|factor| factor * unfailing / so_far) };
        let one_run = found.forecasts[0].option.point.cost_usd.unwrap_or_default();
        let pays = self.left() * ((1.0 - factor.estimate) * MONTHS) > one_run;
        // Between the estimate and the top of its interval, it is about four in five that anything is saved.
        let is_likely = factor.estimate.midpoint(factor.high) < 1.0;
        let is_needed = late.is_some() && resized.is_none();
        let is_better = factor.estimate <= 1.0 - WORTH_A_CHANGE && is_likely;
        if !(is_needed || (pays && (is_better || (needs_memory && factor.estimate < 1.0)))) {
            return Ok((resized, false));
        }
        let cause = match late.filter(|_| is_needed) {
            Some(late) => late,
            None if needs_memory => failures.cause(),
            None => reasons::for_other_nodes(&samples[0], &found.forecasts[0]),
        };
        let risk = reasons::risk_of_moving(&samples[0], &found.forecasts[0]);
        self.add(cause, self.words_for(&found.forecasts[0]), factor, Some(risk));
        self.cluster.target = Some(target(search, &found.forecasts));
        self.trial = TrialRuns::of(&samples[0], &found.forecasts[0], brief);
        Ok((Some(found), needs_memory))
    }

    fn words_for(&self, forecast: &Forecast) -> String {
        let today = &self.cluster.today;
        let mut settings = today.settings.clone();
        settings.extend(
            forecast.jobs[0].conf.iter().map(|(name, value)| ((*name).to_owned(), value.clone())),
        );
        let nodes = Setup::of_nodes(&forecast.platform, forecast.option.point.nodes);
        today.change_to(&Setup { stays_up: today.stays_up, settings, ..nodes })
    }

    /// Ends a cluster that mostly waits.
    fn add_ending(&mut self, search: &Search, forecasts: &[Forecast]) {
        let (subject, first) = (search.subject, &search.samples[0]);
        let batches = &subject.today().batches;
        let (idle, factor, idle_timeout) = if self.cluster.today.stays_up {
            let in_bursts = batches.iter().map(|it| it.usd_in_bursts).sum::<Usd>()
                * (subject.rate / batches.len() as f64);
            let busy =
                batches.iter().flat_map(|it| it.batch.bursts()).map(|time| time.0).sum::<f64>();
            let idle = 1.0 - busy * subject.rate / batches.len() as f64 / crate::units::MONTH.0;
            let slowness = forecasts[0].option.point.makespan.estimate
                / first.today.option.point.makespan.estimate;
            (idle, in_bursts / subject.monthly() * slowness.max(1.0), None)
        } else {
            let usual = &search.samples[search.samples.len().min(2) - 1];
            let Some(idle) = Idle::of(&usual.asked.workload, usual.asked.prices.as_ref()) else {
                return;
            };
            let Some(costs) = idle.costs else { return };
            (idle.share, costs.ending_itself / costs.paid, Some(idle.wait()))
        };
        if factor > 1.0 - WORTH_A_CHANGE || batches.iter().any(|it| it.batch.has_other_users) {
            return;
        }
        let (change, risk) = match idle_timeout {
            Some(wait) => (
                format!("end it after {:.0} idle minutes", wait.0 / 60.0),
                "the first query after a pause waits for the cluster to start",
            ),
            None => (
                "start it for each run".to_owned(),
                "each run waits for its cluster, and data in HDFS is lost between runs",
            ),
        };
        self.add(
            Cause::IdleCluster { idle },
            change,
            Interval::around(factor, 0.0),
            Some(risk.to_owned()),
        );
        self.cluster.target =
            Some(Target { stays_up: false, idle_timeout, ..target(search, forecasts) });
    }

    /// No log proves that a failure can be cured, so these savings may come to nothing.
    fn add_failures(&mut self, failures: Option<&Failures>, retries: f64, working: f64) {
        let up_to = |part: f64| Interval { estimate: 1.0 - part, low: 1.0 - part, high: 1.0 };
        let risk = || Some("the logs show what the failures cost, and not their cure".to_owned());
        if let Some(failures) = failures.filter(|it| it.part >= WORTH_A_LOOK) {
            self.add(
                failures.cause(),
                "find out why runs fail".to_owned(),
                up_to(failures.part),
                risk(),
            );
        }
        if retries * working >= WORTH_A_LOOK {
            self.add(
                Cause::Retries { part: retries },
                "find out why tasks fail".to_owned(),
                up_to(retries * working),
                risk(),
            );
        }
    }
}

/// For each job of a shared cluster, from its heaviest run with the cluster to itself: the fewest
/// executors that it needs, and what its faults cost.
fn each_alone(
    subject: &Subject,
    samples: &[Replayed],
    brief: &Brief,
) -> BTreeMap<RecurringJob, (Option<u32>, Option<Stakes>)> {
    let mut heaviest = BTreeMap::<RecurringJob, (&Job, usize)>::new();
    for (place, job) in samples
        .iter()
        .enumerate()
        .flat_map(|(place, it)| it.jobs().iter().map(move |job| (place, job)))
    {
        let known = heaviest.entry(job.recurring()).or_insert((job, place));
        if job.task_time() > known.0.task_time() {
            *known = (job, place);
        }
    }
    let alone = |(job, place): (&Job, usize)| {
        let asked =
            subject.ask_about_jobs(vec![job.clone()], subject.samples[place], brief).ok()?;
        let Replayed { question, learning, today, .. } = Replayed::of(&asked, brief).ok()?;
        // The rest of the tolerance is for waiting behind other jobs.
        let terms = [moves::terms(job, today.jobs[0].time, brief, 0.5)];
        let fewest =
            today.fewest_executors(&Question { job_terms: &terms, ..question.clone() }, &learning);
        Some((fewest, today.stakes(&question, &learning)))
    };
    heaviest.into_iter().filter_map(|(job, run)| Some((job, alone(run)?))).collect()
}

fn target(search: &Search, forecasts: &[Forecast]) -> Target {
    let latest = BTreeMap::from_iter(
        search
            .subject
            .today()
            .telling
            .iter()
            .flat_map(|it| &it.batch.runs)
            .map(|run| (run.job.recurring(), &run.job)),
    );
    let unchanged = |(job, run): (RecurringJob, &Job)| {
        (job, TargetJob { latest: run.clone(), conf: Default::default(), kept: 1.0 })
    };
    let mut jobs = BTreeMap::from_iter(latest.into_iter().map(unchanged));
    // The heaviest sample comes last, so that its settings stand.
    for (sample, forecast) in search.samples.iter().zip(forecasts).rev() {
        for ((job, had), has) in sample.jobs().iter().zip(&sample.today.jobs).zip(&forecast.jobs) {
            if let Some(own) = jobs.get_mut(&job.recurring()) {
                own.conf.clone_from(&has.conf);
                own.kept = has
                    .executors
                    .zip(had.executors)
                    .map_or(1.0, |(has, had)| f64::from(has) / f64::from(had));
            }
        }
    }
    let today = &search.subject.samples[0].cluster;
    let platform = forecasts
        .iter()
        .map(|it| &it.platform)
        .rev()
        .max_by_key(|it| it.rental.as_ref().and_then(|it| it.ebs));
    Target {
        option: forecasts[0].option.clone(),
        platform: platform.unwrap_or(&today.platform).clone(),
        today: today.platform.clone(),
        stays_up: today.always_on,
        idle_timeout: None,
        jobs,
    }
}
