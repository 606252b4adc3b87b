//! What is predicted of one candidate, what it costs, and which of two is the better.

use std::cmp::Ordering;

use serde::Serialize;

use super::candidate::Candidate;
use super::deadlines::Verdict;
use crate::catalogue::prices::PriceList;
use crate::cost::{Cost, Usage, cost_of_usage};
use crate::error::Error;
use crate::predict::Chances;
use crate::predict::Estimate;
use crate::predict::Samples;
use crate::predict::disks::Shortage;
use crate::predict::intervals::Passing;
use crate::predict::run_times::Basis;
use crate::trace::{Platform, ServiceKind};
use crate::units::{Bytes, MONTH, Seconds, Usd};

/// Costs that differ by less than this part differ only by rounding.
const SAME_COST: f64 = 1e-9;

/// Why a candidate cannot run the workload at all.
#[derive(Clone, Debug)]
pub enum Limit {
    /// No number of its nodes can.
    Nodes(Error),
    Disks(Shortage),
    /// Its nodes have no room for a task beside an application master.
    Room,
}

#[derive(Clone, Debug)]
pub struct Evaluation {
    pub candidate: Candidate,
    pub timing: Timing,
    /// Of an average run, on a cluster that is started for it.
    pub cost: Option<Cost>,
    /// What is paid for each run, idle time included.
    pub usd: Option<Usd>,
    /// For a cluster that stays up, the part of the month that its runs take.
    pub busy: f64,
}

#[derive(Clone, Debug)]
pub struct Timing {
    /// Of the longest run.
    pub time: Estimate,
    /// What `time` sums up, if it comes from run times.
    pub samples: Option<Samples>,
    /// The average run: the low end of its interval, its estimate and the high end.
    pub usual: [Seconds; 3],
    pub passing: Passing,
    pub verdict: Verdict,
    pub chance_of_failure: f64,
    /// Why a job would probably run out of memory.
    pub failure: Option<String>,
    pub basis: Basis,
    /// Whether the jobs have been run on this cluster, with success or without.
    pub was_tried: bool,
    /// The EBS of each node, where it needs more than its platform gives it.
    pub volumes: Option<Bytes>,
    /// For Spark, each size of executor that the applications have.
    pub executors: Vec<Executors>,
    pub hints: Hints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Executors {
    pub cores: u32,
    pub memory_bytes: Bytes,
    /// The most that an application has at once.
    pub count: u32,
}

impl Timing {
    /// Of the longest run.
    pub fn chances(&self) -> &dyn Chances {
        self.samples.as_ref().map_or(&self.time as &dyn Chances, |samples| samples)
    }
}

/// What one evaluation tells a search about its neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Hints {
    /// The part of the time that depends on how the last wave of each stage falls.
    pub grain: f64,
    /// How many times faster the tasks would be with memory to spare.
    pub memory_slowdown: f64,
    /// What an average run moves over the nodes' links, and on their disks.
    pub link_bytes: f64,
    pub disk_bytes: f64,
    /// The events that were simulated, which stand for the time that evaluating takes.
    pub effort: u64,
}

/// How often the workload runs, and at which prices.
#[derive(Clone, Copy)]
pub struct Pricing<'a> {
    pub prices: Option<&'a PriceList>,
    pub runs_a_month: f64,
    /// In a monthly bill, machines that were bought count for the whole month.
    pub is_billed: bool,
}

impl Evaluation {
    pub fn new(candidate: Candidate, timing: Timing, pricing: Pricing) -> Self {
        let stays_up = candidate.stays_up || (pricing.is_billed && candidate.is_bought());
        let busy = if stays_up { timing.usual[1] * pricing.runs_a_month / MONTH } else { 0.0 };
        let candidate = Candidate { stays_up, ..candidate };
        let mut found = Self { candidate, timing, cost: None, usd: None, busy };
        let Some(platform) = found.equipped() else { return found };
        let usual = found.timing.usual[1];
        let cost = cost_of_usage(&platform, pricing.prices, &found.one_run(&platform, usual));
        found.usd = match stays_up {
            true => found
                .month(usual, pricing)
                .and_then(|month| Some(month.total? / pricing.runs_a_month)),
            false => cost.total,
        };
        Self { cost: Some(cost), ..found }
    }

    /// The platform that is paid for, with the volumes that it needs.
    pub fn equipped(&self) -> Option<Platform> {
        let mut platform = self.candidate.priced()?;
        platform
            .rental
            .iter_mut()
            .for_each(|rental| rental.ebs = self.timing.volumes.or(rental.ebs));
        platform.hosting.iter_mut().for_each(|it| it.is_shared |= self.candidate.stays_up);
        Some(platform)
    }

    /// The lives of the nodes that come and go, if an average run takes this long.
    fn lives(&self, lives: &[Seconds], time: Seconds, runs: f64) -> Vec<Seconds> {
        let usual = self.timing.usual[1];
        let stretch = if usual > Seconds::ZERO { time / usual } else { 1.0 };
        lives.iter().map(|&life| life * stretch * runs).collect()
    }

    fn one_run(&self, platform: &Platform, time: Seconds) -> Usage {
        let steady = Usage::steady(platform, self.candidate.nodes, time);
        steady.with_passing(&self.lives(&self.timing.passing.transient, time, 1.0))
    }

    /// An average run on the same nodes, with another service's start-up, master and fees.
    pub fn cost_on(&self, service: ServiceKind, pricing: Pricing) -> Option<Cost> {
        let platform = Platform { hosting: Some(service.into()), ..self.equipped()? };
        Some(cost_of_usage(
            &platform,
            pricing.prices,
            &self.one_run(&platform, self.timing.usual[1]),
        ))
    }

    /// The items of a month in which an average run takes this long.
    pub fn month(&self, time: Seconds, pricing: Pricing) -> Option<Cost> {
        let (platform, runs) = (self.equipped()?, pricing.runs_a_month);
        let usage = match self.candidate.stays_up {
            true => Usage::standing(&platform, self.candidate.nodes, MONTH)
                .with_passing(&self.lives(&self.timing.passing.standing, time, runs)),
            false => self.one_run(&platform, time).repeated(runs),
        };
        Some(cost_of_usage(&platform, pricing.prices, &usage))
    }

    /// The same times, for a candidate that differs only in what is paid.
    pub fn repriced(&self, candidate: Candidate, pricing: Pricing) -> Self {
        Self::new(candidate, self.timing.clone(), pricing)
    }

    /// The larger of the time over its deadline, and the runs' time over the month's.
    pub fn lateness(&self) -> f64 {
        self.timing.verdict.lateness().max(self.busy)
    }

    pub fn may_succeed(&self) -> bool {
        !self.timing.verdict.is_too_risky && self.timing.failure.is_none()
    }

    pub fn will_do(&self) -> bool {
        self.may_succeed() && self.lateness() <= 1.0
    }

    /// Those that will do go first, by cost and then by size. The rest go by how near they come.
    pub fn order(&self, other: &Self) -> Ordering {
        let by = |figure: fn(&Self) -> f64| figure(self).total_cmp(&figure(other));
        let by_time = by(|it| it.timing.time.estimate.0);
        if !(self.will_do() && other.will_do()) {
            let by_chance = by(|it| -(it.timing.verdict.chance * 1e3).round());
            let by_lateness = by(|it| it.timing.chance_of_failure).then(by(Self::lateness));
            return other
                .will_do()
                .cmp(&self.will_do())
                .then(by_chance)
                .then(by_lateness)
                .then(by_time);
        }
        let is_same = self
            .usd
            .zip(other.usd)
            .is_some_and(|(one, other)| (one.0 - other.0).abs() <= SAME_COST * one.0);
        let by_cost = if is_same {
            Ordering::Equal
        } else {
            by(|it| it.usd.map_or(f64::INFINITY, |usd| usd.0))
        };
        by_cost.then(self.candidate.nodes.cmp(&other.candidate.nodes)).then(by_time)
    }
}
