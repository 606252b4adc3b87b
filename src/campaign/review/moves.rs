//! The two searches of a series: for fewer of today's nodes, and for any cluster with any settings.

use std::collections::{BTreeMap, BTreeSet};

use super::brief::Brief;
use super::samples::{Replayed, Subject};
use super::sites;
use crate::advise::forecast::{Forecast, JobForecast};
use crate::advise::{Goal, JobTerms, Question, Site, Sizes};
use crate::catalogue::instance_types::InstanceType;
use crate::history::settings::spark::ExecutorMemory;
use crate::predict::{Estimate, Request};
use crate::review::{Period, Setup};
use crate::service;
use crate::stats::mean;
use crate::trace::{Job, Platform, RecurringJob};
use crate::units::{Bytes, Interval, Seconds};

// Judgements.
/// A job is no slower as long as its tasks end within the simulator's own error, and a heartbeat or two.
const SAME_TIME: f64 = 0.02;
const HEARTBEATS: Seconds = Seconds(2.0);
/// Two periods of a job differ by this much for no reason.
const SAME_IN_PRACTICE: f64 = 1.05;
/// How many times its memory a job gets that keeps running out of it.
const MORE_MEMORY: f64 = 2.0;
/// Some families have a little less memory than their kin.
const SAME_MEMORY: f64 = 0.9;

/// One cluster for all the samples.
pub struct Move {
    /// In the order of the samples.
    pub forecasts: Vec<Forecast>,
    /// Its cost over today's.
    pub factor: Interval,
}

pub struct Search<'r, 's> {
    pub subject: &'r Subject<'r, 'r>,
    pub samples: &'r [Replayed<'s>],
    pub brief: &'s Brief,
    /// On a shared cluster, the fewest that each job needs.
    pub executors: BTreeMap<RecurringJob, u32>,
}

/// Without a deadline, a job may not get slower. `part` is how much of the tolerance it may use.
pub fn terms(job: &Job, today: Estimate, brief: &Brief, part: f64) -> JobTerms {
    let deadline = brief.deadlines.of(&job.recurring()).copied();
    // Waiting for users or for data would otherwise excuse slower tasks.
    let usual =
        today.estimate + (job.busy_time().min(today.estimate) * SAME_TIME + HEARTBEATS) * part;
    JobTerms { deadline, usual_time: deadline.is_none().then_some(usual), executors: None }
}

impl<'s> Search<'_, 's> {
    fn today(&self) -> &Platform {
        &self.subject.samples[0].cluster.platform
    }

    fn is_shared(&self) -> bool {
        self.samples.iter().any(|sample| sample.jobs().len() > 1)
    }

    fn terms(&self, sample: &Replayed) -> Vec<JobTerms> {
        let of_job = |(job, today): (&Job, &JobForecast)| JobTerms {
            executors: self.executors.get(&job.recurring()).copied(),
            ..terms(job, today.time, self.brief, 1.0)
        };
        sample.jobs().iter().zip(&sample.today.jobs).map(of_job).collect()
    }

    /// Searches for one sample, and keeps the cluster if it suits the others too. If one objects,
    /// the search is made for that one.
    fn for_all(&self, open: impl Fn(&Replayed<'s>) -> Question<'s>) -> Option<Move> {
        let terms = Vec::from_iter(self.samples.iter().map(|sample| self.terms(sample)));
        let mut base = 0;
        for _ in 0..2 {
            let sample = &self.samples[base];
            let question = Question { job_terms: &terms[base], ..open(sample) };
            let found = Forecast::of_cheapest(&question, &sample.learning)?;
            let again = |(place, sample): (usize, &Replayed)| {
                let question = Question { job_terms: &terms[place], ..sample.question.clone() };
                let forecast = if place == base {
                    Some(found.clone())
                } else {
                    found.again(&question, &sample.learning)
                };
                forecast.filter(|it| it.option.point.meets_deadline).ok_or(place)
            };
            match self.samples.iter().enumerate().map(again).collect() {
                Ok(forecasts) => {
                    return Some(self.priced(forecasts)).filter(|it| !self.has_failed_before(it));
                }
                Err(objecting) => base = objecting,
            }
        }
        None
    }

    fn priced(&self, forecasts: Vec<Forecast>) -> Move {
        let weights = self.subject.weights();
        let factor = |end: fn(Interval) -> f64| {
            let of_sample = |place: usize| {
                let (billed, today) = (self.subject.samples[place], &self.samples[place].today);
                // A cluster that scales in ways that no replay knows has been cheaper than its replay.
                let scaled = if billed.cluster.platform.fleet.scaling.is_some() {
                    1.0
                } else {
                    billed.usd / billed.usd_if_fixed
                };
                weights[place] * end(forecasts[place].monthly.map(|usd| usd.0))
                    / (today.monthly.estimate.0 * scaled)
            };
            (0..forecasts.len()).map(of_sample).sum()
        };
        let factor = Interval {
            estimate: factor(|it| it.estimate),
            low: factor(|it| it.low),
            high: factor(|it| it.high),
        };
        Move { forecasts, factor }
    }

    /// Today's nodes and executors in another number. `None` if the user rules that type out.
    pub fn resized(&self, open: &[Site], may_grow: bool) -> Option<Move> {
        let is_own = |site: &Site| {
            site.sizes == Sizes::Open
                && site.platform().is_some_and(|it| sites::is_same(it, self.today()))
        };
        open.iter().any(is_own).then_some(())?;
        let had = self.subject.samples.iter().map(|it| it.cluster.nodes).max()?;
        let max_nodes =
            if may_grow { self.brief.goal.max_nodes } else { had.min(self.brief.goal.max_nodes) };
        self.for_all(|sample| Question {
            sites: vec![sites::own(self.today())],
            goal: Goal { max_nodes, ..sample.question.goal },
            ..sample.question.clone()
        })
    }

    /// Jobs that share a cluster keep their settings, since one cluster must suit them all.
    pub fn retyped(&self, open: &[Site<'s>], lacks_heap: bool) -> Option<Move> {
        let first = &self.samples[0];
        let node = |site: &Site| sites::node(site.platform(), first.asked);
        let (own, failed) = (sites::node(Some(self.today()), first.asked), self.failed_families());
        let for_a_vcpu = |it: &InstanceType| it.memory_gib / f64::from(it.vcpus);
        let is_sized_by_service = service::of(self.today()).sizes_processes();
        let spills =
            first.jobs().iter().flat_map(Job::tasks).any(|it| it.counters.spilled_memory.0 > 0);
        // How many times today's memory a vCPU must have.
        let least = match lacks_heap && is_sized_by_service {
            true => MORE_MEMORY,
            false => f64::from(spills),
        };
        let is_allowed = |site: &&Site| {
            node(site).zip(own.as_ref()).is_none_or(|(it, own)| {
                let has_memory = for_a_vcpu(&it) >= SAME_MEMORY * least * for_a_vcpu(own);
                has_memory && (it.family == own.family || !failed.contains(&it.family))
            })
        };
        let open = Vec::from_iter(open.iter().filter(is_allowed).cloned());
        let heap =
            Bytes((ExecutorMemory::of(&first.jobs()[0], 0).heap.0 as f64 * MORE_MEMORY) as u64);
        let heap = (lacks_heap && !is_sized_by_service).then_some(heap);
        self.for_all(|sample| {
            let mut request: Request = sample.question.request;
            request.spark.executor_memory = request.spark.executor_memory.or(heap);
            let keeps_settings =
                self.brief.keeps_settings || (self.is_shared() && !is_sized_by_service);
            Question { sites: open.clone(), request, keeps_settings, ..sample.question.clone() }
        })
    }

    /// Earlier setups that were measured to be no cheaper than today's, or too slow. Going back to
    /// one would only start the same round again.
    fn failed_setups(&self) -> impl Iterator<Item = &Setup> {
        let figures = |period: &Period| {
            let of = |figure: fn(&crate::review::Billed) -> f64| {
                mean(&Vec::from_iter(period.telling.iter().map(|it| figure(it))))
            };
            [
                of(|it| it.batch.data().max(1.0)),
                of(|it| it.usd.0),
                of(|it| it.batch.runs.iter().map(|run| run.time().0).sum()),
            ]
        };
        let [data, usd, time] = figures(self.subject.today());
        let deadline = self
            .subject
            .runs()
            .filter_map(|run| self.brief.deadlines.of(&run.job.recurring()))
            .next();
        let limit =
            deadline.filter(|_| !self.is_shared()).map_or(time * SAME_IN_PRACTICE, |it| it.0);
        let has_failed = move |period: &&Period| {
            let [had_data, had_usd, had_time] = figures(period);
            let growth = data / had_data;
            had_usd * growth * SAME_IN_PRACTICE > usd || had_time * growth > limit
        };
        self.subject.periods.iter().rev().skip(1).filter(has_failed).map(|period| &period.setup)
    }

    fn failed_families(&self) -> BTreeSet<String> {
        let prices = self.samples[0].asked.prices.as_ref();
        self.failed_setups()
            .filter_map(|it| Some(InstanceType::find(&it.instance_type, prices)?.family))
            .collect()
    }

    fn has_failed_before(&self, found: &Move) -> bool {
        let (forecast, today) = (&found.forecasts[0], &self.subject.today().setup);
        let new = Setup::of_nodes(&forecast.platform, forecast.option.point.nodes);
        let is_as = |tried: &Setup| {
            let has_its_settings = forecast.jobs[0]
                .conf
                .iter()
                .all(|(name, value)| tried.settings.get(*name) == Some(value));
            let is_as_small = new.nodes <= tried.nodes && tried.nodes < today.nodes;
            tried.instance_type == new.instance_type
                && (is_as_small || (new.nodes == tried.nodes && has_its_settings))
        };
        self.failed_setups().any(is_as)
    }
}
