//! What a cluster costs for a length of time. No price is invented: what is not known is listed
//! as unknown, and what is estimated is marked.

use serde::Serialize;

use super::prices::{Offer, PriceList};
use crate::trace::{Platform, Price, ProviderKind};
use crate::units::{Bytes, Seconds, Usd, Written};

/// EMR's fee is about this part of the on-demand price for common sizes.
const USUAL_EMR_FEE: f64 = 0.25;
/// AWS bills by the second, and one minute at least.
const AWS_MINIMUM: Seconds = Seconds(60.0);
/// Assumed times from the request for a cluster to its first job.
const EMR_STARTUP: Seconds = Seconds(420.0);
const EC2_STARTUP: Seconds = Seconds(180.0);
const HOURS_A_MONTH: f64 = 730.0;

#[derive(Clone, Debug, Serialize)]
pub struct Cost {
    /// The sum of the known items; `None` if the workers' own price is not one of them.
    #[serde(rename = "total_usd")]
    pub total: Option<Usd>,
    /// Whether every item is known. If not, the total is a lower bound.
    pub complete: bool,
    #[serde(rename = "billed_s")]
    pub billed: Seconds,
    /// The part of the billed time before the first job.
    #[serde(rename = "startup_s")]
    pub startup: Seconds,
    pub startup_assumed: bool,
    pub items: Vec<Item>,
    /// What purchased nodes cost over their whole lifetime, in use or not.
    #[serde(rename = "lifetime_usd")]
    pub lifetime: Option<Usd>,
    pub region: Option<String>,
    pub date: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub name: &'static str,
    /// For all the nodes that it applies to.
    #[serde(rename = "usd_per_hour")]
    pub per_hour: Option<Usd>,
    pub usd: Option<Usd>,
    pub estimated: bool,
}

/// The cost of `workers` nodes and their master, for jobs that take `time`.
pub fn cost(platform: &Platform, prices: Option<&PriceList>, workers: u32, time: Seconds) -> Cost {
    let price = platform.price.clone().unwrap_or_default();
    let (usual_startup, usual_minimum) = match platform.provider {
        Some(ProviderKind::Emr) => (EMR_STARTUP, AWS_MINIMUM),
        Some(ProviderKind::Ec2) => (EC2_STARTUP, AWS_MINIMUM),
        _ => (Seconds::ZERO, Seconds::ZERO),
    };
    let startup = stated(price.startup).unwrap_or(usual_startup);
    let mut cost = Cost {
        total: None,
        complete: false,
        billed: (startup + time).max(stated(price.billing_minimum).unwrap_or(usual_minimum)),
        startup,
        startup_assumed: price.startup.is_none() && startup > Seconds::ZERO,
        items: Vec::new(),
        lifetime: None,
        region: platform.aws.as_ref().and_then(|aws| aws.region.clone()),
        date: price.date.clone(),
        notes: Vec::new(),
    };
    let workers = f64::from(workers);
    if matches!(platform.provider, Some(ProviderKind::Ec2 | ProviderKind::Emr)) {
        cost.rent_from_aws(platform, &price, PriceList::or_built_in(prices), workers);
    } else if price.purchase.is_some() && price.per_hour.is_none() {
        cost.own(&price, workers);
    } else {
        cost.add(
            "workers",
            stated(price.per_hour).map(|each| each * workers),
            "give the spec a `price`",
        );
        cost.add_stated_master(&price);
    }
    cost.complete = cost.items.iter().all(|item| item.usd.is_some());
    cost.total = cost.items[0].usd.map(|_| cost.items.iter().filter_map(|item| item.usd).sum());
    cost
}

fn stated<T>(value: Option<Written<T>>) -> Option<T> {
    value.map(|written| written.0)
}

/// A node's EBS: what the spec says, else what EMR gives a type that has no disk of its own.
pub(super) fn ebs(platform: &Platform, offer: Option<&Offer>) -> Option<Bytes> {
    platform.aws.as_ref().and_then(|aws| aws.ebs).or_else(|| {
        let offer = offer.filter(|_| platform.provider == Some(ProviderKind::Emr))?;
        let gib = if offer.local_disk_gb? > 0.0 { 0 } else { 16 * u64::from(offer.vcpus?) };
        Some(Bytes::from_mib(gib * 1024))
    })
}

impl Cost {
    fn add(&mut self, name: &'static str, per_hour: Option<Usd>, remedy: &str) {
        let usd = per_hour.map(|rate| rate * self.billed.hours());
        self.items.push(Item { name, per_hour, usd, estimated: false });
        if usd.is_none() {
            self.notes.push(format!("the price of {name} is unknown; {remedy}"));
        }
    }

    fn add_stated_master(&mut self, price: &Price) {
        if let Some(master) = stated(price.master_per_hour) {
            self.add("the master", Some(master), "");
        }
    }

    fn own(&mut self, price: &Price, workers: f64) {
        let lifetime = stated(price.lifetime).filter(|&time| time > Seconds::ZERO);
        let written_off =
            stated(price.purchase).zip(lifetime).map(|(sum, time)| sum / time.hours());
        self.add("purchase", written_off.map(|each| each * workers), "give `price.lifetime`");
        let power = stated(price.per_kwh)
            .zip(price.watts)
            .map(|(kwh, watts)| kwh * (f64::from(watts) / 1000.0));
        self.add(
            "power",
            power.map(|each| each * workers),
            "give `price.watts` and `price.per_kwh`",
        );
        self.add_stated_master(price);
        let per_hour: Usd = self.items.iter().filter_map(|item| item.per_hour).sum();
        self.lifetime = lifetime.map(|time| per_hour * time.hours());
    }

    fn rent_from_aws(
        &mut self,
        platform: &Platform,
        price: &Price,
        prices: &PriceList,
        workers: f64,
    ) {
        let aws = platform.aws.clone().unwrap_or_default();
        let region = aws.region.as_deref();
        let worker_type = platform.hardware.instance_type.as_deref();
        let master_type = aws.master_instance_type.as_deref().or(worker_type);
        let [worker, master] = [worker_type, master_type].map(|name| prices.offer(name?, region));
        let in_region = |offer: &&Offer| {
            region.zip(offer.region.as_deref()).is_none_or(|(ours, its)| ours == its)
        };
        let listed = |offer: Option<&Offer>, column: fn(&Offer) -> Option<f64>| {
            offer.filter(in_region).and_then(column).map(Usd)
        };
        if let Some(offer) = worker.filter(in_region).filter(|_| price.per_hour.is_none()) {
            self.region.clone_from(&offer.region);
            self.date.clone_from(&offer.date);
        }
        let refresh = format!(
            "run `bakeoff prices --refresh --region {} -o FILE` and give --prices, or state it under the spec's `price`",
            region.unwrap_or("REGION")
        );
        // What the spec says of a worker holds for a master of the same type.
        let like_worker = |value| stated(value).filter(|_| master_type == worker_type);
        let on_demand = stated(price.per_hour).or(listed(worker, |it| it.usd_per_hour));
        let master_price = stated(price.master_per_hour)
            .or(like_worker(price.per_hour))
            .or(listed(master, |it| it.usd_per_hour));
        if aws.spot {
            let spot = stated(price.spot_per_hour).or(listed(worker, |it| it.spot_usd_per_hour));
            self.add("spot workers", spot.map(|each| each * workers), "give `price.spot_per_hour`");
            self.notes.push(
                "spot prices change, and work lost to interruptions is not predicted".to_owned(),
            );
        } else {
            self.add("workers", on_demand.map(|each| each * workers), &refresh);
        }
        self.add("the master", master_price, &refresh);

        if platform.provider == Some(ProviderKind::Emr) {
            let fee = stated(price.emr_fee_per_hour).or(listed(worker, |it| it.emr_usd_per_hour));
            let master_fee =
                like_worker(price.emr_fee_per_hour).or(listed(master, |it| it.emr_usd_per_hour));
            let or_usual =
                |fee: Option<Usd>, price: Option<Usd>| fee.or(price.map(|it| it * USUAL_EMR_FEE));
            let fees = or_usual(fee, on_demand).zip(or_usual(master_fee, master_price));
            self.add("the EMR fee", fees.map(|(each, master)| each * workers + master), &refresh);
            if let Some(item) =
                self.items.last_mut().filter(|_| fees.is_some() && fee.and(master_fee).is_none())
            {
                item.estimated = true;
                self.notes.push(format!(
                    "the EMR fee is estimated as a quarter of the on-demand price; {refresh}"
                ));
            }
        }
        let gib = |offer| ebs(platform, offer).map_or(0.0, |size| size.mib() as f64 / 1024.0);
        let volume = gib(worker) * workers + gib(master);
        if volume > 0.0 {
            let monthly =
                stated(price.ebs_per_gb_month).or(listed(worker, |it| it.ebs_usd_per_gb_month));
            self.add("EBS", monthly.map(|each| each * volume / HOURS_A_MONTH), &refresh);
        }
        if worker.is_some_and(Offer::is_burstable) {
            self.notes.push("this type is burstable: under steady load it slows down, or its CPU credits cost extra".to_owned());
        }
    }
}
