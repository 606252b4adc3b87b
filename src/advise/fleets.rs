//! The shapes that a cluster can take: with spot nodes, scaling, or staying up between runs.

use super::candidate::Candidate;
use super::evaluate::Evaluator;
use super::evaluation::Evaluation;
use crate::catalogue::prices::PriceList;
use crate::cost::billing;
use crate::cost::fleet::groups;
use crate::service;
use crate::trace::{Fleet, Platform, Scaling, TaskGroup};
use crate::units::{MONTH, Written};

const SPOT_SHARES: [f64; 3] = [0.25, 0.5, 0.75];
/// The least number of workers, as parts of the most. There is always one.
const FLOORS: [f64; 2] = [0.5, 0.0];
/// A cluster that is billed for less than this part of the month cannot be cheaper left up.
const OFTEN_UP: f64 = 0.25;

/// The default leaves a site's own fleet as it is.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    spot_share: Option<f64>,
    /// The least number of workers as a part of the most, and the delays of scaling.
    floor: Option<(f64, Scaling)>,
    stays_up: bool,
    /// Whether it is worked out only to show what it would save.
    pub is_only_shown: bool,
}

impl Shape {
    pub fn apply(self, candidate: Candidate) -> Candidate {
        let nodes = candidate.nodes;
        let shaped = candidate.with_platform(|platform| {
            let mut shaped =
                self.spot_share.map_or(platform.clone(), |share| with_spot(platform, nodes, share));
            let floor = |(part, delays): (f64, Scaling)| Scaling {
                min: ((f64::from(nodes) * part) as u32).max(1),
                max: nodes,
                ..delays
            };
            if let Some(scaling) = self.floor.map(floor).filter(|scaling| scaling.min < nodes) {
                shaped.fleet = Fleet { scaling: Some(scaling), ..shaped.fleet.of_size(nodes) };
            }
            shaped
        });
        Candidate { stays_up: self.stays_up || shaped.stays_up, ..shaped }
    }
}

fn spot_share(platform: &Platform, nodes: u32) -> f64 {
    let spot =
        groups(platform, nodes).into_iter().filter(|group| group.nodes.interruptions.is_some());
    f64::from(spot.map(|group| group.nodes.count).sum::<u32>()) / f64::from(nodes)
}

/// Whether the candidate keeps to a limit on spot nodes that the buyer gave.
pub fn is_allowed(evaluator: &Evaluator, candidate: &Candidate) -> bool {
    let limit = evaluator.question.buyer.max_spot.zip(candidate.platform.as_ref());
    limit.is_none_or(|(most, platform)| spot_share(platform, candidate.nodes) <= most.0 + 1e-9)
}

/// A table has no tasks to interrupt, and groups that come at set times are the user's own plan.
fn is_shapeable(evaluator: &Evaluator, platform: &Platform) -> bool {
    let is_timed = |group: &TaskGroup| group.joins_at.or(group.leaves_at).is_some();
    evaluator.learning.is_some() && !platform.fleet.task_groups.iter().any(is_timed)
}

/// Spot nodes are recommended as far as the buyer allows them or uses them already, or if both their
/// price and their interruptions are stated. Otherwise the `leader` shows what they would save.
pub fn with_spot_nodes(evaluator: &Evaluator, best: &Evaluation, is_leader: bool) -> Vec<Shape> {
    let platform = best.candidate.platform.as_ref();
    let Some(platform) = platform.filter(|it| it.rental.is_some() && is_shapeable(evaluator, it))
    else {
        return Vec::new();
    };
    let (buyer, prices) =
        (evaluator.question.buyer, PriceList::or_built_in(evaluator.pricing.prices));
    let offer = platform
        .hardware
        .instance_type
        .as_deref()
        .and_then(|name| prices.offer(name, prices.region_for(platform)));
    let has_price = platform.fleet.spot.discount.is_some()
        || platform.price.as_ref().is_some_and(|price| price.spot_per_hour.is_some())
        || offer.is_some_and(|offer| offer.spot_usd_per_hour.is_some());
    let are_stated = has_price && platform.fleet.spot.interruptions_per_hour.is_some();
    let today = buyer.today.as_ref().map_or(0.0, |today| spot_share(&today.platform, today.nodes));
    let usual = SPOT_SHARES[SPOT_SHARES.len() - 1];
    let most = buyer.max_spot.map_or(if are_stated { usual } else { today }, |most| most.0);
    let mut shares = Vec::from_iter(SPOT_SHARES.into_iter().filter(|&share| share < most));
    shares.extend([most].into_iter().filter(|&most| most > 0.0));
    shares.extend([0.0].into_iter().filter(|_| platform.has_spot_nodes()));
    let mut shapes = Vec::from_iter(
        shares.into_iter().map(|share| Shape { spot_share: Some(share), ..Shape::default() }),
    );
    if is_leader && buyer.max_spot.is_none() && most < usual {
        shapes.push(Shape { spot_share: Some(usual), is_only_shown: true, ..Shape::default() });
    }
    shapes
}

/// The shape with scaling, and left up between runs, where those could be cheaper.
pub fn with_other_lives(evaluator: &Evaluator, best: &Evaluation, shape: Shape) -> Vec<Shape> {
    let Some(platform) = &best.candidate.platform else { return Vec::new() };
    let mut shapes = vec![shape];
    if is_shapeable(evaluator, platform)
        && (service::of(platform).scales() || platform.fleet.scaling.is_some())
    {
        let today =
            evaluator.question.buyer.today.as_ref().and_then(|today| today.platform.fleet.scaling);
        let mut delays = platform.fleet.scaling.or(today).unwrap_or_default();
        // A node that joins later must not seem to save the time that the cluster's own nodes take to start.
        delays.out_delay =
            delays.out_delay.or(Some(Written(delays.out_delay().max(billing(platform).startup))));
        shapes.extend(FLOORS.map(|part| Shape { floor: Some((part, delays)), ..shape }));
    }
    let billed = best.cost.as_ref().map(|cost| cost.billed * evaluator.pricing.runs_a_month);
    if billed > Some(MONTH * OFTEN_UP) {
        shapes.extend(shapes.clone().into_iter().map(|shape| Shape { stays_up: true, ..shape }));
    }
    shapes.split_off(1)
}

pub fn on_demand(platform: &Platform) -> Platform {
    let mut plain = platform.clone();
    plain.rental.iter_mut().for_each(|rental| rental.spot = false);
    plain.fleet.task_groups.iter_mut().for_each(|group| group.spot = false);
    plain
}

pub fn unscaled(platform: &Platform) -> Platform {
    Platform { fleet: Fleet { scaling: None, ..platform.fleet.clone() }, ..platform.clone() }
}

/// Nodes that hold HDFS stay on demand. The spot nodes have the types of the spec's own, if it has any.
fn with_spot(platform: &Platform, nodes: u32, share: f64) -> Platform {
    let mut shaped = unscaled(platform);
    let are_all = share >= 1.0 && service::of(platform).hdfs_copies(nodes).is_none();
    shaped.rental.iter_mut().for_each(|rental| rental.spot = are_all);
    if are_all {
        return Platform { fleet: Fleet { spot: shaped.fleet.spot, ..Fleet::default() }, ..shaped };
    }
    let fleet = &mut shaped.fleet;
    if fleet.task_groups.iter().all(|group| !group.spot) {
        fleet.task_groups.push(TaskGroup { workers: 1, spot: true, ..TaskGroup::default() });
    }
    let spot = ((f64::from(nodes) * share) as u32).min(nodes - 1);
    let mut steady = fleet.clone();
    steady.task_groups.iter_mut().filter(|group| group.spot).for_each(|group| group.workers = 0);
    steady = steady.of_size(nodes - spot);
    let weights = fleet.task_groups.iter().map(|it| if it.spot { it.workers.max(1) } else { 0 });
    let (mut weight_left, mut spot_left) = (weights.clone().sum::<u32>(), spot);
    for (group, weight) in steady.task_groups.iter_mut().zip(weights).filter(|it| it.1 > 0) {
        group.workers = (u64::from(spot_left) * u64::from(weight) / u64::from(weight_left)) as u32;
        (weight_left, spot_left) = (weight_left - weight, spot_left - group.workers);
    }
    *fleet = steady;
    shaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::SpotTerms;

    #[test]
    fn a_share_of_spot_is_exact_and_keeps_the_specs_own_groups() {
        let group = |workers, spot| TaskGroup { workers, spot, ..TaskGroup::default() };
        let groups = [group(3, true), group(2, false), group(1, true)];
        let mixed = Platform {
            fleet: Fleet::new(2, &groups, None, SpotTerms::default()),
            ..Platform::default()
        };
        let counts = |platform, nodes, share| {
            Vec::from_iter(with_spot(platform, nodes, share).fleet.counts())
        };
        let plain = Platform::default();
        assert_eq!(counts(&mixed, 16, 0.5), [4, 6, 4, 2]);
        assert_eq!(
            [counts(&plain, 12, 0.75), counts(&plain, 12, 0.0), counts(&plain, 1, 0.5)],
            [[3, 9], [12, 0], [1, 0]]
        );
    }
}
