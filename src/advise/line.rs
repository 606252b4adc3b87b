//! Clusters that differ only in their number of nodes, and the search for the best of them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::candidate::Candidate;
use super::evaluate::Evaluator;
use super::evaluation::{Evaluation, Limit};
use super::fleets::Shape;
use super::question::Sizes;
use super::settings::Tuner;
use super::sizes::{Probe, Search};
use crate::cost::{billing, cost};
use crate::service;
use crate::units::{MONTH, Seconds};

/// The simulated events that one line may spend on sizes that only could be better.
const EFFORT: u64 = 1_000_000;
const MOST_PATIENCE: u64 = 40;
/// More nodes need smaller volumes each, which a tariff does not know. They may gain this part by it.
const GAIN_BY_VOLUMES: f64 = 0.1;
/// From a table, clusters have from a quarter of the fewest vCPUs that a job ran on, to eight times the most.
const TABLE_REACH: (f64, f64) = (0.25, 8.0);
/// The ratio between the sizes of a curve.
const STRIDE: f64 = 1.5;
/// A curve also has the sizes that are this near to the best.
const NEARBY: RangeInclusive<i64> = -2..=4;

#[derive(Clone)]
pub struct Line {
    /// On one node, with the jobs' own settings.
    plain: Candidate,
    shape: Shape,
    tuner: Tuner,
    sizes: RangeInclusive<u32>,
    pub tried: BTreeMap<u32, Result<Evaluation, Limit>>,
}

/// What a cluster costs for an hour: its master, and each worker.
#[derive(Clone, Copy)]
pub struct Tariff {
    master: f64,
    worker: f64,
    /// `None` for a cluster that stays up.
    billing: Option<crate::service::Billing>,
}

impl Tariff {
    /// `None` without a price.
    pub fn of(evaluator: &Evaluator, candidate: &Candidate) -> Option<Self> {
        let platform = candidate.priced()?;
        let hourly = |nodes| {
            let cost = cost(&platform, evaluator.pricing.prices, nodes, Seconds(3600.0));
            Some(cost.total?.0 / cost.billed.hours())
        };
        let (few, many) = (hourly(4)?, hourly(104)?);
        let worker = (many - few) / 100.0;
        let billing = (!candidate.stays_up).then(|| billing(&platform));
        Some(Self { master: (few - 4.0 * worker).max(0.0), worker, billing })
    }

    pub fn price(self, nodes: u32, seconds: f64) -> f64 {
        let billed = self.billing.map_or(MONTH, |billing| billing.billed(Seconds(seconds)));
        (self.master + self.worker * f64::from(nodes)) * billed.hours()
    }
}

impl Line {
    pub fn new(evaluator: &Evaluator, site: usize, sizes: Sizes) -> Self {
        let (plain, most) = (evaluator.plain(site, 1), evaluator.question.goal.max_nodes);
        let fewest = plain.platform.as_ref().map_or(1, |it| service::of(it).fewest_workers());
        let vcpus = plain.vcpus().unwrap_or(1.0);
        let sizes = match (sizes, &evaluator.table) {
            (Sizes::Exactly { nodes, .. }, _) => nodes..=nodes,
            (Sizes::Open, None) => fewest.min(most)..=most,
            (Sizes::LikeToday, None) => {
                let nodes = evaluator
                    .nodes_like_today(plain.platform.as_ref())
                    .unwrap_or(1)
                    .max(fewest)
                    .min(most);
                nodes..=nodes
            }
            (_, Some(table)) => {
                let (seen, reach) = (
                    table.vcpus_seen(),
                    if sizes == Sizes::Open { TABLE_REACH } else { (1.0, 1.0) },
                );
                let most = ((seen.1 * reach.1 / vcpus).round() as u32).min(most);
                ((seen.0 * reach.0 / vcpus - 1e-6).ceil().max(fewest.into()) as u32)
                    .min(most.max(1))..=most
            }
        };
        Self {
            tuner: Tuner::new(evaluator, site),
            plain,
            shape: Shape::default(),
            sizes,
            tried: BTreeMap::new(),
        }
    }

    /// The same nodes in a fleet of another shape.
    pub fn in_shape(&self, shape: Shape) -> Self {
        let (plain, tuner, sizes) = (self.plain.clone(), self.tuner.clone(), self.sizes.clone());
        Self { plain, shape, tuner, sizes, tried: BTreeMap::new() }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn plain(&self, nodes: u32) -> Candidate {
        Candidate { nodes, ..self.plain.clone() }
    }

    pub fn site(&self) -> usize {
        self.plain.site
    }

    pub fn sizes(&self) -> RangeInclusive<u32> {
        self.sizes.clone()
    }

    pub fn candidate(&self, evaluator: &Evaluator, nodes: u32) -> Candidate {
        self.shape.apply(self.tuner.tuned(evaluator, self.plain(nodes)))
    }

    pub fn try_sizes(&mut self, evaluator: &Evaluator, sizes: impl IntoIterator<Item = u32>) {
        let mut sizes =
            Vec::from_iter(sizes.into_iter().filter(|size| !self.tried.contains_key(size)));
        sizes.sort_unstable();
        sizes.dedup();
        let evaluate = |size| (size, evaluator.evaluate(&self.candidate(evaluator, size)));
        let found: Vec<_> = sizes.into_par_iter().map(evaluate).collect();
        self.tried.extend(found);
    }

    /// Finds the best size. Without a price, or with machines that are bought, that is the smallest.
    pub fn search(&mut self, evaluator: &Evaluator, first: Option<u32>) {
        if self.sizes.is_empty() {
            return;
        }
        let like_today = || evaluator.nodes_like_today(self.plain.platform.as_ref());
        let first =
            first.or_else(like_today).unwrap_or(1).clamp(*self.sizes.start(), *self.sizes.end());
        let shaped = self.shape.apply(self.plain(first));
        let tariff = Tariff::of(evaluator, &shaped).filter(|_| !shaped.is_bought());
        let price =
            |nodes: u32, time| tariff.map_or(nodes.into(), |tariff| tariff.price(nodes, time));
        let scenario = evaluator.scenario(&self.tuner.first(shaped)).ok();
        let holds = |nodes| scenario.as_ref().is_none_or(|it| it.volumes_for(nodes).is_ok());
        // With a node for every task and master, another one can change nothing.
        let useful = scenario
            .as_ref()
            .filter(|it| it.disk_needs.is_empty())
            .map_or(usize::MAX, |it| it.task_count());
        let most =
            (*self.sizes.end()).min(useful.try_into().unwrap_or(u32::MAX)).max(*self.sizes.start());
        let search = Search { sizes: *self.sizes.start()..=most, admits: &holds, price: &price };
        let first = first.min(most);
        let mut next = Some(
            (first..=most)
                .chain((*self.sizes.start()..first).rev())
                .find(|&size| holds(size))
                .unwrap_or(most),
        );
        while let Some(size) = next {
            self.try_sizes(evaluator, [size]);
            if matches!(self.tried[&size], Err(Limit::Nodes(_))) {
                return;
            }
            let probes =
                self.tried.iter().map(|(&size, found)| (size, probe(found, tariff.is_some())));
            let effort =
                self.evaluations().map(|found| found.timing.hints.effort).max().unwrap_or(0);
            next = search
                .next(&probes.collect(), (EFFORT / effort.max(1)).min(MOST_PATIENCE) as usize);
        }
    }

    /// Adds sizes from the smallest to the largest, and those around the best.
    pub fn fill_curve(&mut self, evaluator: &Evaluator) {
        let Some(best) = self.best().map(|best| best.candidate.clone()) else { return };
        let useful = evaluator
            .scenario(&best)
            .map_or(u32::MAX, |it| it.task_count().try_into().unwrap_or(u32::MAX));
        let most = (*self.sizes.end()).min(useful.max(best.nodes));
        let next = |&size: &u32| {
            (size < most).then(|| ((f64::from(size) * STRIDE) as u32).clamp(size + 1, most))
        };
        let ladder = std::iter::successors(Some(*self.sizes.start()), next);
        let nearby = NEARBY.filter_map(|step| u32::try_from(i64::from(best.nodes) + step).ok());
        let sizes = Vec::from_iter(ladder.chain(nearby).filter(|size| self.sizes.contains(size)));
        self.try_sizes(evaluator, sizes);
    }

    pub fn evaluations(&self) -> impl Iterator<Item = &Evaluation> {
        self.tried.values().flatten()
    }

    /// The one that comes nearest, if none will do.
    pub fn best(&self) -> Option<&Evaluation> {
        let smallest =
            self.evaluations().find(|found| found.will_do()).filter(|_| self.plain.is_bought());
        smallest.or_else(|| self.evaluations().min_by(|one, other| one.order(other)))
    }
}

fn probe(found: &Result<Evaluation, Limit>, is_priced: bool) -> Option<Probe> {
    let found = found.as_ref().ok().filter(|found| found.may_succeed())?;
    let usd = found.usd.filter(|_| is_priced);
    Some(Probe {
        time: found.timing.usual[1].0.max(1e-6),
        lateness: found.lateness(),
        score: usd.map_or(found.candidate.nodes.into(), |usd| usd.0),
        grain: found.timing.hints.grain.max(found.timing.volumes.map_or(0.0, |_| GAIN_BY_VOLUMES)),
        superlinear: found.timing.hints.memory_slowdown,
    })
}
