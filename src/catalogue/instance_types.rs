//! The clouds' instance types, by name and by pattern.

use std::collections::BTreeMap;

use globset::GlobBuilder;

use super::prices::{Offer, PriceList};
use super::processor::Processor;
use crate::error::{Error, Result};
use crate::history::settings::INSTANCE_TYPE;
use crate::service;
use crate::trace::{Cloud, Hardware, Hosting, Job, Platform, Rental, Storage, Workload};
use crate::units::Bytes;

const EMR_FAMILIES: &str = include_str!("../../specs/emr/families.txt");
const NEAREST_NAMES: usize = 3;
/// Of the types that a shortlist takes unasked.
const FEWEST_VCPUS: u32 = 4;

#[derive(Clone, Debug)]
pub struct InstanceType {
    pub name: String,
    pub cloud: Cloud,
    pub family: String,
    pub vcpus: u32,
    pub memory_gib: f64,
    pub is_arm: bool,
    pub is_burstable: bool,
    pub has_local_disk: bool,
    pub processor: Processor,
    /// Sustained rates for each vCPU, in MB/s and Gbit/s.
    pub disk_share: Option<f64>,
    pub network_share: Option<f64>,
}

impl InstanceType {
    /// From the user's prices if they describe its hardware, and otherwise from the built-in ones.
    pub fn find(name: &str, prices: Option<&PriceList>) -> Option<Self> {
        let mut lists = prices.into_iter().chain([PriceList::or_built_in(None)]);
        lists.find_map(|list| Self::of(list.offer(name.trim(), None)?))
    }

    pub fn named(name: &str, prices: Option<&PriceList>) -> Result<Self> {
        Self::find(name, prices).ok_or_else(|| {
            Error::input(format!("there is no instance type `{name}`")).remedy(format!(
                "the nearest names are {}. For a newer type, give --prices a file with its \
                 vcpus and memory_gib",
                nearest(name, prices)
            ))
        })
    }

    pub fn of_platform(platform: &Platform, prices: Option<&PriceList>) -> Option<Self> {
        Self::find(platform.hardware.instance_type.as_deref()?, prices)
    }

    fn of(offer: &Offer) -> Option<Self> {
        let (family, vcpus) = (offer.family(), offer.vcpus?);
        let cloud = Cloud::of_type(&offer.instance_type);
        let built_in = || PriceList::or_built_in(None).offer(&offer.instance_type, None);
        let processor = match cloud {
            Cloud::Aws => Processor::of(&family),
            _ => Processor::named(
                offer.processor.as_deref().or_else(|| built_in()?.processor.as_deref()),
                offer.cores.map(|cores| f64::from(vcpus) / f64::from(cores)),
            ),
        };
        Some(Self {
            name: offer.instance_type.clone(),
            cloud,
            family,
            vcpus,
            memory_gib: offer.memory_gib?,
            is_arm: offer.arch.as_deref().is_some_and(|it| matches!(it, "arm64" | "aarch64")),
            is_burstable: offer.is_burstable(),
            has_local_disk: offer.has_local_disk(),
            processor,
            disk_share: offer.disk_mb_per_s().map(|rate| rate / f64::from(vcpus)),
            network_share: offer.network_baseline_gbps.map(|rate| rate / f64::from(vcpus)),
        })
    }

    /// Workers of this type on its cloud's usual service.
    pub fn platform(&self) -> Platform {
        self.hosted(service::usual_on(self.cloud), None)
    }

    /// Workers of this type for such a job, on demand, with their data in the cloud's object store.
    pub fn hosted(&self, hosting: Hosting, job: Option<&Job>) -> Platform {
        let service = service::of_kind(hosting.service);
        let hardware = Hardware {
            instance_type: Some(self.name.clone()),
            vcpus: Some(self.vcpus),
            memory: Some(Bytes::from_mib((self.memory_gib * 1024.0) as u64)),
            ..Hardware::default()
        };
        let (provider, hosting) = service::provided(hosting);
        let master_instance_type = service.master().and(small_type(self.cloud)).map(str::to_owned);
        Platform {
            name: self.name.clone(),
            provider,
            hosting,
            sharing: service.sharing(&hardware, job),
            hardware,
            storage: if self.cloud == Cloud::Aws { Storage::S3 } else { Storage::Other },
            rental: Some(Rental { master_instance_type, ..Rental::default() }),
            ..Platform::default()
        }
    }

    fn is_usual(&self) -> bool {
        if self.cloud != Cloud::Aws {
            return self.vcpus >= FEWEST_VCPUS;
        }
        let lines = EMR_FAMILIES.lines().filter(|line| !line.starts_with('#'));
        self.name.ends_with("xlarge")
            && lines.flat_map(str::split_whitespace).any(|family| family == self.family)
    }
}

/// The usual master. One as large as the workers would count against large types.
pub fn small_type(cloud: Cloud) -> Option<&'static str> {
    match cloud {
        Cloud::Aws => Some("m5.xlarge"),
        Cloud::Google => Some("n2-standard-4"),
        Cloud::Azure => Some("Standard_D4ds_v5"),
        Cloud::Other => None,
    }
}

fn all(prices: Option<&PriceList>) -> Vec<InstanceType> {
    let offers =
        prices.into_iter().chain([PriceList::or_built_in(None)]).flat_map(|it| it.offers());
    let mut by_name = BTreeMap::new();
    for found in offers.filter_map(InstanceType::of) {
        by_name.entry(found.name.to_lowercase()).or_insert(found);
    }
    by_name.into_values().collect()
}

fn nearest(name: &str, prices: Option<&PriceList>) -> String {
    let name: String = name.trim().to_lowercase().chars().take(64).collect();
    let mut types = all(prices);
    types.sort_by_cached_key(|it| {
        (strsim::damerau_levenshtein(&it.name.to_lowercase(), &name), !it.is_usual())
    });
    Vec::from_iter(types.iter().take(NEAREST_NAMES).map(|it| it.name.as_str())).join(", ")
}

/// The usual types of these clouds that match the patterns, or all of them if there are no patterns.
/// A pattern that matches none of those is tried on the clouds' other types, and then on all clouds.
/// A family's name stands for all its sizes, and `arm` for all types with such a processor. A
/// pattern after `!` takes types away.
pub fn matching(
    patterns: &[String],
    clouds: &[Cloud],
    prices: Option<&PriceList>,
) -> Result<Vec<InstanceType>> {
    let types = all(prices);
    let ranks = Vec::from_iter(types.iter().map(|it| (clouds.contains(&it.cloud), it.is_usual())));
    let (barred, wanted): (Vec<&str>, Vec<&str>) =
        patterns.iter().map(|pattern| pattern.trim()).partition(|pattern| pattern.starts_with('!'));
    let mut chosen =
        Vec::from_iter(ranks.iter().map(|&rank| wanted.is_empty() && rank == (true, true)));
    let find = |pattern: &str| {
        let glob = GlobBuilder::new(pattern).case_insensitive(true).build();
        let glob =
            glob.map_err(|error| Error::input(error).remedy("write a pattern like m7g.*"))?;
        let (glob, is_of_arm) = (glob.compile_matcher(), pattern.eq_ignore_ascii_case("arm"));
        let matches = |it: &InstanceType| {
            glob.is_match(&it.name) || glob.is_match(&it.family) || (is_of_arm && it.is_arm)
        };
        let found = Vec::from_iter((0..types.len()).filter(|&index| matches(&types[index])));
        if found.is_empty() {
            return Err(Error::input(format!("no instance type matches `{pattern}`"))
                .remedy(format!("the nearest names are {}", nearest(pattern, prices))));
        }
        Ok(found)
    };
    for pattern in wanted {
        let found = find(pattern)?;
        let best = found.iter().map(|&index| ranks[index]).max();
        for index in found {
            chosen[index] |= Some(ranks[index]) == best;
        }
    }
    for pattern in &barred {
        find(pattern[1..].trim())?.into_iter().for_each(|index| chosen[index] = false);
    }
    if !barred.is_empty() && !chosen.contains(&true) {
        return Err(Error::input(format!("no instance type is left of `{}`", patterns.join(",")))
            .remedy("take away fewer with `!`"));
    }
    Ok(types
        .into_iter()
        .zip(chosen)
        .filter_map(|(it, is_chosen)| is_chosen.then_some(it))
        .collect())
}

/// The type that the jobs ran on, if their platform says it, or all the logs that say one agree.
pub fn ran_on(workload: &Workload, prices: Option<&PriceList>) -> Option<InstanceType> {
    if let Some(platform) = &workload.platform {
        return InstanceType::of_platform(platform, prices);
    }
    let mut stated = workload.jobs.iter().filter_map(|job| job.settings.get(INSTANCE_TYPE));
    let first = stated.next()?;
    stated.all(|other| other == first).then(|| InstanceType::find(first, prices))?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(patterns: &[&str]) -> Vec<String> {
        let patterns = Vec::from_iter(patterns.iter().map(|it| (*it).to_owned()));
        matching(&patterns, &[Cloud::Aws], None).unwrap().into_iter().map(|it| it.name).collect()
    }

    #[test]
    fn patterns_narrow_the_usual_types_and_can_still_reach_the_others() {
        let usual = names(&[]);
        assert!(usual.len() > 300);
        for unusual in ["m4.xlarge", "m5.large", "t3.xlarge", "m7i-flex.xlarge"] {
            assert!(!usual.iter().any(|name| name == unusual), "{unusual}");
            assert_eq!(names(&[unusual]), [unusual]);
        }
        assert!(names(&["c*"]).iter().all(|name| Cloud::of_type(name) == Cloud::Aws));
        assert_eq!(names(&["n2-*mem-8", "*e8ds_v4"]), ["n2-highmem-8", "Standard_E8ds_v4"]);
        assert_eq!(names(&["r6[gi].xlarge", "!ARM"]), ["r6i.xlarge"]);
        assert_eq!(names(&["arm"]).len() + names(&["!arm"]).len(), usual.len());
        assert_eq!(names(&["M6G"]), names(&["m6g.*"]));
        assert_eq!(names(&["[cr]7g.xlarge", "c7g.xl*"]), ["c7g.xlarge", "r7g.xlarge"]);
    }

    #[test]
    fn every_usual_family_has_a_price() {
        let usual = matching(&[], &[Cloud::Aws], None).unwrap();
        let lines = EMR_FAMILIES.lines().filter(|line| !line.starts_with('#'));
        for family in lines.flat_map(str::split_whitespace) {
            assert!(usual.iter().any(|it| it.family == family), "{family}");
        }
    }
}
