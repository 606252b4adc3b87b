//! The fewest nodes that meet a deadline, and what they cost, on each of several platforms.

mod limit;
mod search;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::cost::{Cost, cost};
use super::replays::Times;
use super::request::{MAX_NODES, Request, within};
use super::scenario::Scenario;
use super::uncertainty::Estimate;
use super::warnings;
use crate::error::{Error, Result};
use crate::trace::Workload;
use crate::units::{Bytes, Seconds, Usd};
use crate::warning::{Warning, WarningKind};

/// More nodes have stopped helping once the time is within this factor of the best.
const NEAR_BEST: f64 = 1.05;
/// Sums of milliseconds in floating point must not miss a deadline that they meet exactly.
const ROUNDING: Seconds = Seconds(1e-6);

#[derive(Clone, Copy)]
pub struct Goal {
    /// For the whole workload. A night's own deadlines always count as well.
    pub deadline: Option<Seconds>,
    /// Whether `deadline` is instead for each job, from its submission.
    pub each_job: bool,
    pub confidence: f64,
    pub max_nodes: u32,
    /// The data that HDFS must hold, before replication.
    pub stored: Option<Bytes>,
}

#[derive(Debug, Serialize)]
pub struct Sizing {
    pub kind: &'static str,
    #[serde(rename = "deadline_s")]
    pub deadline: Option<Seconds>,
    pub confidence: f64,
    /// Best first: by cost, then by nodes. Those of unknown cost come last.
    pub options: Vec<SizeOption>,
    pub out_of_reach: Vec<OutOfReach>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct SizeOption {
    pub platform: String,
    /// The fewest nodes that will do.
    #[serde(flatten)]
    pub point: Point,
    pub cost: Option<Cost>,
    /// The size tried that meets the deadline for least, where that is a larger one.
    pub cheaper: Option<Point>,
    /// The fewest nodes that hold the data, where that and not the deadline decided.
    pub nodes_for_storage: Option<u32>,
    #[serde(flatten)]
    pub curve: Curve,
}

#[derive(Debug, Serialize)]
pub struct OutOfReach {
    pub platform: String,
    pub limit: String,
    #[serde(flatten)]
    pub curve: Curve,
}

#[derive(Debug, Default, Serialize)]
pub struct Curve {
    /// The size tried beyond which more nodes gain less than 5%.
    pub saturation_nodes: Option<u32>,
    #[serde(rename = "curve")]
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub nodes: u32,
    #[serde(flatten)]
    pub makespan: Estimate,
    /// The makespan that is not exceeded with the confidence asked for.
    #[serde(rename = "at_confidence_s")]
    pub at_confidence: Seconds,
    pub cost_usd: Option<Usd>,
    pub meets_deadline: bool,
}

/// The deadline that is missed by most, or met most narrowly.
#[derive(Clone, Copy)]
struct Tightest {
    /// `None` for the workload's deadline.
    job: Option<usize>,
    time: Seconds,
    deadline: Seconds,
}

impl Tightest {
    fn lateness(&self) -> f64 {
        self.time / (self.deadline + ROUNDING)
    }
}

/// Each request is one candidate platform.
pub fn size(workload: &Workload, candidates: &[Request], goal: &Goal) -> Result<Sizing> {
    within("the confidence", Some(goal.confidence), 0.01..=0.9999)?;
    within("the most nodes", Some(goal.max_nodes), 1..=MAX_NODES)?;
    let mut sizing = Sizing {
        kind: "predicted",
        deadline: goal.deadline,
        confidence: goal.confidence,
        options: Vec::new(),
        out_of_reach: Vec::new(),
        warnings: Vec::new(),
    };
    for request in candidates {
        let mut scenario = Scenario::new(workload, request, true)?;
        if goal.deadline.is_none()
            && scenario.entries.iter().all(|entry| entry.deadline().is_none())
        {
            return Err(Error::input("there is no deadline to meet")
                .remedy("give --deadline, or a night whose jobs have a `deadline`"));
        }
        if goal.stored.is_some() && limit::storage(&scenario, goal.stored).is_none() {
            scenario.warnings.push(Warning::new(
                WarningKind::StorageUnchecked,
                "a node's disk is unknown, so these nodes may not hold the --stored data; give a --cluster that states it",
            ));
        }
        match size_one(&scenario, request, goal) {
            Ok(option) => {
                scenario.warnings.extend(warnings::about_size(&scenario, option.point.nodes));
                sizing.options.push(option);
            }
            Err(out_of_reach) => sizing.out_of_reach.push(out_of_reach),
        }
        for mut warning in std::mem::take(&mut scenario.warnings) {
            if candidates.len() > 1 {
                warning = warning.about_platform(scenario.platform_name());
            }
            sizing.warnings.push(warning);
        }
    }
    let cost_of = |option: &SizeOption| option.point.cost_usd.map_or(f64::INFINITY, |usd| usd.0);
    sizing.options.sort_by(|a, b| {
        let by_size = a.point.nodes.cmp(&b.point.nodes);
        cost_of(a)
            .total_cmp(&cost_of(b))
            .then(by_size)
            .then(a.point.makespan.estimate.0.total_cmp(&b.point.makespan.estimate.0))
    });
    Ok(sizing)
}

fn size_one(scenario: &Scenario, request: &Request, goal: &Goal) -> Result<SizeOption, OutOfReach> {
    let platform = scenario.platform_name().to_owned();
    let storage = limit::storage(scenario, goal.stored);
    let least = storage.as_ref().map_or(1, |need| need.nodes);
    if let Some(need) = storage.filter(|need| need.nodes > goal.max_nodes) {
        return Err(OutOfReach { platform, limit: need.to_string(), curve: Curve::default() });
    }
    // With a node for every task and master, another one can change nothing.
    let useful = scenario.task_count().try_into().unwrap_or(u32::MAX);
    let z = Normal::standard().inverse_cdf(goal.confidence);
    let outcome = |nodes| {
        scenario
            .times(nodes)
            .ok()
            .map(|times| (times.makespan, tightest(scenario, &times, goal, z)))
    };
    let lateness =
        |it: &Option<(Estimate, Tightest)>| it.map_or(f64::INFINITY, |it| it.1.lateness());
    let (tried, fewest) =
        search::search(least..=goal.max_nodes.min(useful).max(least), outcome, lateness);

    let cost_of =
        |nodes, time| scenario.platform.as_ref().map(|it| cost(it, request.prices, nodes, time));
    let tried: Vec<_> = tried.into_iter().filter_map(|(nodes, it)| Some((nodes, it?))).collect();
    let points = tried.iter().map(|&(nodes, (makespan, tightest))| Point {
        nodes,
        makespan,
        at_confidence: makespan.at(z),
        cost_usd: cost_of(nodes, makespan.estimate).and_then(|cost| cost.total),
        meets_deadline: tightest.lateness() <= 1.0,
    });
    let points: Vec<Point> = points.collect();
    let best =
        points.iter().map(|it| it.makespan.estimate).reduce(Seconds::min).unwrap_or_default();
    let saturated = points.iter().find(|it| it.makespan.estimate <= best * NEAR_BEST);
    let saturation_nodes = saturated.map(|it| it.nodes).filter(|&nodes| nodes < goal.max_nodes);
    let curve = Curve { saturation_nodes, points };

    let Some(point) = curve.points.iter().find(|it| Some(it.nodes) == fewest).cloned() else {
        let nearest = tried
            .iter()
            .map(|it| (it.0, it.1.1))
            .min_by(|a, b| a.1.lateness().total_cmp(&b.1.lateness()));
        let limit = limit::explain(scenario, nearest, goal, saturation_nodes.is_none());
        return Err(OutOfReach { platform, limit, curve });
    };
    let cheaper = curve
        .points
        .iter()
        .filter(|it| it.meets_deadline && it.cost_usd < point.cost_usd.map(|usd| usd * 0.99));
    Ok(SizeOption {
        platform,
        cost: cost_of(point.nodes, point.makespan.estimate),
        cheaper: cheaper.reduce(|a, b| if b.cost_usd < a.cost_usd { b } else { a }).cloned(),
        nodes_for_storage: Some(least).filter(|&least| least > 1 && least == point.nodes),
        point,
        curve,
    })
}

fn tightest(scenario: &Scenario, times: &Times, goal: &Goal, z: f64) -> Tightest {
    let mut tightest = Tightest {
        job: None,
        time: times.makespan.at(z),
        deadline: goal.deadline.filter(|_| !goal.each_job).unwrap_or(crate::sim::calendar::NEVER),
    };
    for (job, (entry, times)) in scenario.entries.iter().zip(&times.jobs).enumerate() {
        let for_each =
            goal.deadline.filter(|_| goal.each_job).map(|deadline| (times.time, deadline));
        for (time, deadline) in
            for_each.into_iter().chain(entry.deadline().map(|it| (times.finish, it)))
        {
            let other = Tightest { job: Some(job), time: time.at(z), deadline };
            if other.lateness() > tightest.lateness() {
                tightest = other;
            }
        }
    }
    tightest
}
