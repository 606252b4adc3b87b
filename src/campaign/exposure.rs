//! How long the clusters of some runs may live, and the most that they can cost in that time.

use serde::Serialize;

use super::plan::Plan;
use crate::decide::cost::{Item, cost};
use crate::decide::prices::PriceList;
use crate::error::{Error, Result};
use crate::spec::{ClusterSpec, Suite};
use crate::trace::{Price, ProviderKind};
use crate::units::{Seconds, Usd, Written};

const USUAL_TTL: Seconds = Seconds(24.0 * 3600.0);
/// Rented clusters get this many times the rough estimate, and this long for starting.
const RENTED_TTL: (f64, Seconds) = (3.0, Seconds(1800.0));
/// What AWS may go on billing between the deadline and the last instance's end.
const WINDING_DOWN: Seconds = Seconds(600.0);
/// Bounds for what the price file does not know. They are allowances, not prices.
const EBS_ALLOWANCE: Usd = Usd(0.25);
const ESTIMATED_FEE_ALLOWANCE: f64 = 1.5;
/// For an hour of a node's public address and root volume.
const NODE_ALLOWANCE: Usd = Usd(0.02);

pub type Runs<'a> = [(&'a ClusterSpec, &'a Suite)];

#[derive(Serialize)]
pub struct Exposure {
    pub ttl_s: Seconds,
    /// Of the clusters that have a price or are rented; `None` if one of them has none.
    pub greatest_cost_usd: Option<Usd>,
    pub bills: Vec<Bill>,
    #[serde(skip)]
    pub cut_by_budget: bool,
}

#[derive(Serialize)]
pub struct Bill {
    pub platform: String,
    pub expected_usd: Option<Usd>,
    pub greatest_usd: Option<Usd>,
    pub notes: Vec<String>,
}

/// Local runs take turns, and the others go side by side.
pub fn expected_time(runs: &Runs) -> Seconds {
    let (mut local, mut longest) = (Seconds::ZERO, Seconds::ZERO);
    for (spec, suite) in runs {
        let plan = Plan::new(spec, suite, None);
        if spec.provider == ProviderKind::Local {
            local += plan.estimate_s;
        }
        longest = longest.max(plan.estimate_s + plan.cost.startup);
    }
    longest.max(local)
}

/// The most that a cluster can cost for an hour. Spot workers never cost more than on demand.
fn hourly_ceiling(spec: &ClusterSpec, prices: Option<&PriceList>) -> Option<Usd> {
    let mut platform = spec.platform();
    if let Some(aws) = &mut platform.aws {
        aws.spot = false;
    }
    let mut items = cost(&platform, prices, spec.workers, Seconds(3600.0)).items;
    if items.iter().any(|item| item.name == "EBS" && item.per_hour.is_none()) {
        let price = platform.price.get_or_insert_with(Price::default);
        price.ebs_per_gb_month = Some(Written(EBS_ALLOWANCE));
        items = cost(&platform, prices, spec.workers, Seconds(3600.0)).items;
    }
    // Owned machines whose power is unknown still have the price that they were bought for.
    items[0].per_hour?;
    let counted = items.iter().filter(|item| item.per_hour.is_some() || spec.rents_nodes());
    let bound = |item: &Item| {
        Some(item.per_hour? * if item.estimated { ESTIMATED_FEE_ALLOWANCE } else { 1.0 })
    };
    let rented_nodes = if spec.rents_nodes() { spec.workers + 1 } else { 0 };
    Some(counted.map(bound).sum::<Option<Usd>>()? + NODE_ALLOWANCE * f64::from(rented_nodes))
}

impl Exposure {
    pub fn of(
        runs: &Runs,
        ttl: Option<Seconds>,
        budget: Option<Usd>,
        prices: Option<&PriceList>,
    ) -> Result<Self> {
        let rents = runs.iter().any(|(spec, _)| spec.rents_nodes());
        let usual =
            if rents { expected_time(runs) * RENTED_TTL.0 + RENTED_TTL.1 } else { USUAL_TTL };
        let wanted = ttl.unwrap_or(Seconds((usual.0 / 60.0).ceil() * 60.0));
        // A cluster that is attached to is billed whether or not bakeoff uses it.
        let is_billed = |spec: &ClusterSpec, hourly: Option<Usd>| {
            spec.rents_nodes() || (hourly.is_some() && spec.provider != ProviderKind::Emr)
        };
        let billed: Vec<_> = runs
            .iter()
            .map(|&(spec, suite)| (spec, suite, hourly_ceiling(spec, prices)))
            .filter(|(spec, _, hourly)| is_billed(spec, *hourly))
            .collect();
        let grace = if rents { WINDING_DOWN } else { Seconds::ZERO };

        let mut ttl_s = wanted;
        if let Some(budget) = budget {
            if let Some((spec, ..)) = billed.iter().find(|(.., hourly)| hourly.is_none()) {
                return Err(Error::input("its price is unknown, so no budget can be kept")
                    .at(&spec.name)
                    .remedy(
                        "give --prices or the spec's `price`; `bakeoff plan` says what is missing",
                    ));
            }
            let hourly: Usd = billed.iter().filter_map(|(.., hourly)| *hourly).sum();
            if hourly.0 > 0.0 {
                let affordable = Seconds((budget / hourly * 3600.0).floor()) - grace;
                ttl_s = wanted.min(affordable.max(Seconds::ZERO));
            }
        }
        let bill = |(spec, suite, hourly): (&ClusterSpec, &Suite, Option<Usd>)| {
            let expected = Plan::new(spec, suite, prices).cost;
            Bill {
                platform: spec.name.clone(),
                expected_usd: expected.total,
                greatest_usd: hourly.map(|hourly| hourly * (ttl_s + grace).hours()),
                notes: expected.notes,
            }
        };
        let bills: Vec<Bill> = billed.into_iter().map(bill).collect();
        let greatest = bills.iter().map(|bill| bill.greatest_usd).sum::<Option<Usd>>();
        let greatest_cost_usd = greatest.filter(|_| !bills.is_empty());
        Ok(Self { ttl_s, greatest_cost_usd, bills, cut_by_budget: ttl_s < wanted })
    }
}
