//! The dated price file: instance types, their hardware, and what they cost in one region.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::history::table::{Row, Table};
use crate::service;
use crate::trace::{Cloud, Platform};
use crate::units::{ByteRate, Bytes, Percent, Usd};

pub const FORMAT_VERSION: u32 = 1;
const BUILT_IN: [&str; 4] = [
    include_str!("../../specs/prices/ec2-metal-us-east-1.csv"),
    include_str!("../../specs/prices/ec2-us-east-1.csv"),
    include_str!("../../specs/prices/google-us-central1.csv"),
    include_str!("../../specs/prices/azure-westus2.csv"),
];

/// A judgement, in MB/s, since AWS publishes no throughput for most local disks.
const LOCAL_DISK_FOR_A_VCPU: f64 = 100.0;
const OPTIONAL: [&str; 18] = [
    "arch",
    "processor",
    "dbus_per_hour",
    "source",
    "vcpus",
    "cores",
    "memory_gib",
    "local_disk_gb",
    "network_baseline_gbps",
    "ebs_baseline_mb_per_s",
    "burstable",
    "spot_usd_per_hour",
    "emr_usd_per_hour",
    "emr_fee_per_hour",
    "ebs_usd_per_gb_month",
    "region",
    "date",
    "format_version",
];

/// One row of a price file. The fields' names are its columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Offer {
    pub instance_type: String,
    pub arch: Option<String>,
    pub vcpus: Option<u32>,
    pub cores: Option<u32>,
    pub memory_gib: Option<f64>,
    pub local_disk_gb: Option<f64>,
    pub network_baseline_gbps: Option<f64>,
    /// Only the built-in file has it.
    #[serde(skip)]
    pub ebs_baseline_mb_per_s: Option<f64>,
    pub burstable: Option<String>,
    pub usd_per_hour: Option<f64>,
    pub spot_usd_per_hour: Option<f64>,
    pub emr_usd_per_hour: Option<f64>,
    pub ebs_usd_per_gb_month: Option<f64>,
    pub region: Option<String>,
    pub date: Option<String>,
    pub format_version: u32,
    pub processor: Option<String>,
    pub dbus_per_hour: Option<f64>,
    pub source: Option<String>,
}

impl Offer {
    /// What its sizes share: `m5`, `n2-standard` or `Standard_Eds_v4`.
    pub fn family(&self) -> String {
        let name = self.instance_type.as_str();
        let is_digit = |it: char| it.is_ascii_digit();
        match Cloud::of_type(name) {
            Cloud::Aws => name.split('.').next().unwrap_or(name).to_owned(),
            Cloud::Google => Vec::from_iter(name.split('-').take(2)).join("-"),
            Cloud::Azure | Cloud::Other => {
                let (before, rest) = name.split_at(name.find(is_digit).unwrap_or(name.len()));
                format!("{before}{}", rest.trim_start_matches(is_digit))
            }
        }
    }

    pub fn has_local_disk(&self) -> bool {
        self.local_disk_gb.is_some_and(|size| size > 0.0)
    }

    /// What its own disks or, without any, its link to EBS can keep up.
    pub fn disk_mb_per_s(&self) -> Option<f64> {
        let local = self.vcpus.filter(|_| self.has_local_disk());
        local.map(|vcpus| f64::from(vcpus) * LOCAL_DISK_FOR_A_VCPU).or(self.ebs_baseline_mb_per_s)
    }

    pub fn is_burstable(&self) -> bool {
        matches!(self.burstable.as_deref(), Some("yes" | "true" | "y" | "1"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct PriceList {
    /// For each instance type, its offer in each region of the file.
    offers: Arc<BTreeMap<String, Vec<Offer>>>,
    /// The buyer's discounts and region hold for nodes on this cloud whose spec states none.
    pub cloud: Cloud,
    pub discounts: Discounts,
    pub region: Option<String>,
    pub dbu_price: Option<Usd>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Discounts {
    pub negotiated: Option<Percent>,
    pub savings_plan: Option<Percent>,
}

impl Discounts {
    pub fn of(platform: &Platform) -> Self {
        let price = platform.price.as_ref();
        Self {
            negotiated: price.and_then(|it| Some(it.discount?.0)),
            savings_plan: price.and_then(|it| Some(it.savings_plan?.0)),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            negotiated: self.negotiated.or(other.negotiated),
            savings_plan: self.savings_plan.or(other.savings_plan),
        }
    }

    /// The part of every item that is left to pay.
    pub fn of_everything(self) -> f64 {
        1.0 - self.negotiated.unwrap_or_default().0
    }

    /// The part of an on-demand node's price that is left to pay, before that.
    pub fn of_on_demand(self) -> f64 {
        1.0 - self.savings_plan.unwrap_or_default().0
    }
}

impl PriceList {
    /// The user's list, or else the one that ships with the binary.
    pub fn or_built_in(own: Option<&Self>) -> &Self {
        static LIST: LazyLock<PriceList> = LazyLock::new(|| {
            let read = |table: &str| PriceList::read(table.as_bytes()).expect("a test reads it");
            let of_table = |table| Arc::unwrap_or_clone(read(table).offers);
            let mut offers = BTreeMap::from_iter(BUILT_IN.into_iter().flat_map(of_table));
            let is_on_aws = |offer: &&mut Offer| Cloud::of_type(&offer.instance_type) == Cloud::Aws;
            for offer in offers.values_mut().flatten().filter(is_on_aws) {
                offer.emr_usd_per_hour =
                    service::emr::fees::known(&offer.instance_type).map(|fee| fee.0);
                offer.ebs_usd_per_gb_month = Some(usual_volume_price(Cloud::Aws).0);
                offer.source = Some("Karpenter and moto".to_owned());
            }
            PriceList { offers: Arc::new(offers), ..PriceList::default() }
        });
        own.unwrap_or_else(|| &LIST)
    }

    pub fn load(path: &Path) -> Result<Self> {
        tracing::debug!("reading the prices in {}", path.display());
        let file = std::fs::File::open(path).map_err(|error| Error::unreadable(path, error))?;
        Self::read(file).map_err(|error| error.in_file(path))
    }

    fn read(input: impl Read) -> Result<Self> {
        let mut offers = BTreeMap::<String, Vec<Offer>>::new();
        for row in
            Table::read(input, &["instance_type", "usd_per_hour"])?.with_optional(&OPTIONAL).rows()
        {
            let row = row?;
            let offer = offer(&row)?;
            let known = offers.entry(offer.instance_type.to_lowercase()).or_default();
            match known.iter().find(|other| other.region == offer.region) {
                Some(other) if *other == offer => {}
                Some(_) => {
                    return Err(row
                        .error(format!(
                            "`{}` has a second, different row for its region",
                            offer.instance_type
                        ))
                        .remedy("keep one"));
                }
                None => known.push(offer),
            }
        }
        if offers.is_empty() {
            return Err(Error::input("it has no prices").remedy("add a row for each instance type"));
        }
        Ok(Self { offers: Arc::new(offers), ..Self::default() })
    }

    pub fn discounts_for(&self, platform: &Platform) -> Discounts {
        let of_buyer = Some(self.discounts).filter(|_| platform.cloud() == Some(self.cloud));
        Discounts::of(platform).or(of_buyer.unwrap_or_default())
    }

    pub fn region_for<'a>(&'a self, platform: &'a Platform) -> Option<&'a str> {
        let of_buyer = self.region.as_deref().filter(|_| platform.cloud() == Some(self.cloud));
        platform.rental.as_ref()?.region.as_deref().or(of_buyer)
    }

    pub fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.offers.values().flatten()
    }

    /// The offer in `region`; failing that, one from elsewhere, whose hardware still holds.
    pub fn offer(&self, instance_type: &str, region: Option<&str>) -> Option<&Offer> {
        let offers = self.offers.get(&instance_type.to_lowercase())?;
        offers.iter().find(|offer| offer.region.as_deref() == region).or(offers.first())
    }
}

fn offer(row: &Row) -> Result<Offer> {
    let text = |column| Some(row.text(column)).filter(|text| !text.is_empty());
    let amount = |column: &str| match row.number(column)? {
        Some(number) if number < 0.0 => Err(row.error(format!("`{column}` is negative"))),
        number => Ok(number),
    };
    // Lists write 0 for what is not sold, and nothing is free.
    let positive = |column| Ok::<_, Error>(amount(column)?.filter(|&number| number > 0.0));
    if let Some(version) = row.count("format_version")?.filter(|&version| version > FORMAT_VERSION)
    {
        return Err(row
            .error(format!(
                "it has format version {version}, and this release reads up to {FORMAT_VERSION}"
            ))
            .remedy("upgrade bakeoff"));
    }
    let is_machine = |name: &&str| {
        name.contains(|it: char| it.is_ascii_digit() || it == '.') && !name.contains(' ')
    };
    let instance_type = text("instance_type").filter(is_machine).ok_or_else(|| {
        row.error("it names no instance type, such as m5.xlarge").remedy("remove totals and notes")
    })?;
    Ok(Offer {
        instance_type: match Cloud::of_type(instance_type) {
            Cloud::Aws | Cloud::Google => instance_type.to_lowercase(),
            Cloud::Azure | Cloud::Other => instance_type.to_owned(),
        },
        processor: text("processor").map(str::to_owned),
        dbus_per_hour: positive("dbus_per_hour")?,
        source: text("source").map(str::to_owned),
        arch: text("arch").map(str::to_lowercase),
        vcpus: row.count("vcpus")?.filter(|&count| count > 0),
        cores: row.count("cores")?.filter(|&count| count > 0),
        memory_gib: positive("memory_gib")?,
        local_disk_gb: amount("local_disk_gb")?,
        network_baseline_gbps: positive("network_baseline_gbps")?,
        ebs_baseline_mb_per_s: positive("ebs_baseline_mb_per_s")?,
        burstable: text("burstable").map(str::to_lowercase),
        usd_per_hour: positive("usd_per_hour")?,
        spot_usd_per_hour: positive("spot_usd_per_hour")?,
        emr_usd_per_hour: positive("emr_usd_per_hour")?.or(positive("emr_fee_per_hour")?),
        ebs_usd_per_gb_month: positive("ebs_usd_per_gb_month")?,
        region: text("region").map(str::to_lowercase),
        date: text("date").map(str::to_owned),
        format_version: FORMAT_VERSION,
    })
}

/// A GiB for a month: gp2 in us-east-1, a standard persistent disk in us-central1, and an assumption.
pub fn usual_volume_price(cloud: Cloud) -> Usd {
    match cloud {
        Cloud::Aws => Usd(0.10),
        Cloud::Google => Usd(0.04),
        Cloud::Azure | Cloud::Other => Usd(0.15),
    }
}

/// The row that describes a type's hardware: the user's if it does, and else the built-in one.
pub fn hardware_of<'a>(instance_type: &str, prices: Option<&'a PriceList>) -> Option<&'a Offer> {
    let own = prices.and_then(|list| list.offer(instance_type, None));
    let built_in = PriceList::or_built_in(None).offer(instance_type, None);
    own.filter(|offer| offer.vcpus.is_some()).or(built_in).or(own)
}

/// A node's volumes: what the spec says, else what the service gives a type without a disk of its own.
pub fn ebs(platform: &Platform, offer: Option<&Offer>) -> Option<Bytes> {
    platform.rental.as_ref().and_then(|rental| rental.ebs).or_else(|| {
        let offer = offer?;
        let usual = service::of(platform).usual_volumes(offer.vcpus?)?;
        Some(if offer.local_disk_gb? > 0.0 { Bytes(0) } else { usual })
    })
}

/// The disks that a node of this platform is rented with. `None` unless its type is known.
pub fn rented_disks(platform: &Platform, prices: Option<&PriceList>) -> Option<Bytes> {
    let offer = hardware_of(platform.hardware.instance_type.as_deref()?, prices)?;
    let local = (offer.local_disk_gb.unwrap_or(0.0) * 1e9) as u64;
    Some(Bytes(local.saturating_add(ebs(platform, Some(offer)).unwrap_or_default().0)))
}

/// A platform with what its spec leaves out filled in from its instance type.
pub fn described(platform: &Platform, prices: Option<&PriceList>) -> Platform {
    let mut described = platform.clone();
    let instance_type = platform.hardware.instance_type.as_deref();
    let Some(offer) = instance_type.and_then(|name| hardware_of(name, prices)) else {
        return described;
    };
    let built_in = PriceList::or_built_in(None).offer(&offer.instance_type, None).unwrap_or(offer);
    let gbps = offer.network_baseline_gbps.or(built_in.network_baseline_gbps);
    let mb_per_s = offer.disk_mb_per_s().or(built_in.disk_mb_per_s());
    let hardware = &mut described.hardware;
    hardware.arch = hardware.arch.take().or(offer.arch.clone());
    hardware.vcpus = hardware.vcpus.or(offer.vcpus);
    hardware.cores = hardware.cores.or(offer.cores);
    hardware.memory =
        hardware.memory.or(offer.memory_gib.map(|gib| Bytes::from_mib((gib * 1024.0) as u64)));
    hardware.network_rate = hardware.network_rate.or(gbps.map(|rate| ByteRate(rate * 1e9 / 8.0)));
    hardware.disk_rate = hardware.disk_rate.or(mb_per_s.map(|rate| ByteRate(rate * 1e6)));
    hardware.disk = hardware.disk.or(rented_disks(platform, prices).filter(|size| size.0 > 0));
    described
}
