//! Gives a workload the platform that it ran on, from its logs and from `--from`.

use super::pods;
use crate::catalogue::instance_types::{InstanceType, ran_on, small_type};
use crate::catalogue::logged::{self, runs_on};
use crate::catalogue::prices::PriceList;
use crate::error::{Error, Result};
use crate::history::settings::INSTANCE_TYPE;
use crate::service;
use crate::trace::{Platform, Workload};

/// A platform that is known to be of the `stated` type keeps all else that is known of it.
pub fn settle(
    workload: &mut Workload,
    stated: Option<&str>,
    prices: Option<&PriceList>,
) -> Result<()> {
    let stated = stated.map(|name| InstanceType::named(name, prices)).transpose()?;
    stated.iter().try_for_each(|node| check(node, workload, prices))?;
    let known = workload.platform.as_ref().map(|it| InstanceType::of_platform(it, prices));
    let node = match stated {
        Some(node) => {
            Some(node).filter(|node| known.flatten().is_none_or(|it| it.name != node.name))
        }
        None if known.is_none() => logged::hosting(workload).and(ran_on(workload, prices)),
        None => None,
    };
    node.iter().for_each(|node| adopt(logged::platform(node, workload), workload));
    Ok(())
}

/// The workload's own record knows best how its nodes were divided, so it is kept.
pub fn assume<'a>(platform: &Platform, workload: &'a mut Workload) -> &'a mut Platform {
    if workload.platform.is_none() {
        pods::pack(workload, platform.sharing);
    }
    workload.platform.get_or_insert_with(|| platform.clone())
}

pub fn adopt(platform: Platform, workload: &mut Workload) {
    pods::pack(workload, platform.sharing);
    workload.platform = Some(platform);
}

fn check(node: &InstanceType, workload: &Workload, prices: Option<&PriceList>) -> Result<()> {
    let named =
        workload.jobs.iter().filter_map(|job| Some((job, job.settings.get(INSTANCE_TYPE)?)));
    let mut known = named.filter(|(_, name)| InstanceType::find(name, prices).is_some());
    if let Some((job, name)) = known.find(|(_, name)| !name.eq_ignore_ascii_case(&node.name)) {
        let cause = format!("its log says that it ran on {name}, and --from says {}", node.name);
        return Err(Error::input(cause)
            .at(&job.id)
            .remedy("leave out --from, or choose the jobs that ran on that type with --name"));
    }
    match logged::hosting(workload).filter(|&own| !runs_on(own, node.cloud)) {
        Some(own) => Err(Error::input(format!(
            "the logs come from {}, and {} is a machine of {}",
            service::of_kind(own.service).title(),
            node.name,
            node.cloud
        ))
        .remedy(how_to_name_it(workload))),
        None => Ok(()),
    }
}

/// For histories whose type is needed, and is not known.
pub fn unknown_type(workload: &Workload, prices: Option<&PriceList>) -> Error {
    let mut named = workload.jobs.iter().filter_map(|job| job.settings.get(INSTANCE_TYPE));
    match named.find(|name| InstanceType::find(name, prices).is_none()) {
        Some(name) => Error::input(format!("the histories ran on {name}, which is not among the known machines"))
            .remedy("name the most similar type with --from, or give --prices a file with its usd_per_hour, vcpus and memory_gib"),
        None => Error::input("the histories do not say which instance type they ran on")
            .remedy(how_to_name_it(workload)),
    }
}

fn how_to_name_it(workload: &Workload) -> String {
    let cloud = logged::hosting(workload).map(|own| service::of_kind(own.service).clouds()[0]);
    let example = small_type(cloud.unwrap_or_default()).unwrap_or_default();
    format!("give it with --from, such as --from {example}")
}
