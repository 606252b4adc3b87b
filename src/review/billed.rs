//! What a batch cost, from its measured times and the prices of its cluster.

use super::batches::Batch;
use crate::advise::Today;
use crate::catalogue::prices::PriceList;
use crate::cost::{Usage, cost, cost_of_usage};
use crate::units::{MONTH, Seconds, Usd};

pub struct Billed<'a> {
    pub batch: Batch<'a>,
    pub cluster: Today,
    pub usd: Usd,
    /// What it would have cost with all its nodes there all the time.
    pub usd_if_fixed: Usd,
    /// What it would have cost on a cluster that is ended before each long pause.
    pub usd_in_bursts: Usd,
}

impl<'a> Billed<'a> {
    /// `None` without a price. With `is_stated`, the user gave the number of nodes.
    pub fn of(
        batch: Batch<'a>,
        cluster: Today,
        is_stated: bool,
        prices: Option<&PriceList>,
    ) -> Option<Self> {
        let (platform, nodes, length) = (&cluster.platform, cluster.nodes, batch.length);
        let mut usage = match cluster.always_on {
            true => Usage::standing(platform, nodes, length),
            false => Usage::steady(platform, nodes, length),
        };
        let usd_if_fixed = cost_of_usage(platform, prices, &usage).total?;
        let least = platform.fleet.scaling.map(|scaling| f64::from(scaling.min));
        if length > Seconds::ZERO && (least.is_some() || (batch.has_turnover && !is_stated)) {
            let mean_nodes = (batch.host_time / length).max(least.unwrap_or(1.0));
            let presence = (mean_nodes / f64::from(nodes)).min(1.0);
            usage.groups.iter_mut().for_each(|(_, life)| *life = *life * presence);
        }
        let usd = cost_of_usage(platform, prices, &usage).total?;
        let of_burst = |time| cost(platform, prices, nodes, time).total;
        let usd_in_bursts = match cluster.always_on {
            true => batch.bursts().into_iter().map(of_burst).sum::<Option<Usd>>()?,
            false => usd,
        };
        Some(Self { batch, cluster, usd, usd_if_fixed, usd_in_bursts })
    }
}

/// For a month of batches like these. `rate` is how many a month has.
pub fn monthly(batches: &[&Billed], rate: f64) -> Usd {
    let paid: Usd = batches.iter().map(|it| it.usd).sum();
    let length: Seconds = batches.iter().map(|it| it.batch.length).sum();
    match batches.last() {
        None => Usd(0.0),
        Some(last) if last.cluster.always_on && length > Seconds::ZERO => paid * (MONTH / length),
        Some(_) => paid * (rate / batches.len() as f64),
    }
}
