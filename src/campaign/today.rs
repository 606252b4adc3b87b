//! Today's cluster, and what it says of the histories and of prices.

use super::nodes::Nodes;
use super::origin;
use crate::catalogue::instance_types::{InstanceType, ran_on};
use crate::catalogue::logged;
use crate::catalogue::prices::{Discounts, PriceList};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::service;
use crate::trace::{Fleet, Platform, Workload};

/// Gives today's platform and its workers. The histories are taken to have run on it, unless they
/// say otherwise. Other nodes on its cloud get its region and its discounts, unless they have their own.
pub fn adopt(
    nodes: Nodes,
    workload: &mut Workload,
    prices: &mut Option<PriceList>,
    models: &[Model],
) -> Result<(Platform, u32)> {
    let Nodes { platform, workers } = on_logged_service(nodes, workload, prices.as_ref());
    let hosts = most_hosts(workload);
    let workers = workers.or(workload.workers).or(hosts).ok_or_else(|| {
        Error::input("an instance type does not say how many nodes today's cluster has")
            .at(&platform.name)
            .remedy("give a spec with `workers`; `bakeoff init --from-emr ID` writes one")
    })?;
    let stated = ran_on(workload, prices.as_ref()).map(|node| node.name.to_lowercase());
    let own_type = platform.hardware.instance_type.as_ref().map(|name| name.to_lowercase());
    let is_open = workload.platform.as_ref().is_none_or(Platform::is_bare_type);
    if is_open && (stated.is_none() || stated == own_type) {
        let before = workload.platform.replace(platform.clone());
        if models.iter().any(|model| model.check_source(&platform).is_err()) {
            workload.platform = before;
        }
        workload.workers = workload.workers.or(hosts.is_none().then_some(workers));
    }
    if let Some(rental) = &platform.rental {
        let prices = prices.get_or_insert_with(|| PriceList::or_built_in(None).clone());
        prices.discounts = prices.discounts.or(Discounts::of(&platform));
        prices.region.clone_from(&rental.region);
        prices.cloud = platform.cloud().unwrap_or_default();
    }
    Ok((platform, workers))
}

/// Today's platform and its workers, if the logs name a service that no spec can describe.
pub fn logged(workload: &Workload) -> Option<(Platform, u32)> {
    let mut platform = workload.platform.clone().filter(|own| own.hosting.is_some())?;
    let Some(scaling) = logged::scaling(workload) else {
        return Some((platform, workload.workers.or(most_hosts(workload))?));
    };
    let Fleet { core, task_groups, spot, .. } = platform.fleet;
    platform.fleet = Fleet::new(core.max(1), &task_groups, Some(scaling), spot);
    Some((platform, scaling.max))
}

fn most_hosts(workload: &Workload) -> Option<u32> {
    let of_job = |job: &crate::trace::Job| match service::hosting_of_job(job) {
        Some(_) => logged::workers_of(job),
        None => job.hosts.len() as u32,
    };
    workload.jobs.iter().map(of_job).max().filter(|&hosts| hosts > 0)
}

/// An instance type, or a spec of plain machines, says nothing against the service of the logs.
fn on_logged_service(nodes: Nodes, workload: &mut Workload, prices: Option<&PriceList>) -> Nodes {
    let own = logged::hosting(workload);
    let has_service = |node: &InstanceType| own.is_some_and(|own| logged::runs_on(own, node.cloud));
    let Some(node) = InstanceType::of_platform(&nodes.platform, prices).filter(has_service) else {
        return nodes;
    };
    let as_logged = logged::platform(&node, workload);
    if workload.platform.is_none() && ran_on(workload, prices).is_none() {
        origin::adopt(as_logged.clone(), workload);
    }
    let is_plain = service::is_plain(&nodes.platform) && as_logged.hosting.is_some();
    let platform = match nodes.workers {
        None => as_logged,
        Some(_) if is_plain => {
            let Platform { provider, hosting, sharing, storage, .. } = as_logged;
            Platform { provider, hosting, sharing, storage, ..nodes.platform }
        }
        Some(_) => nodes.platform,
    };
    Nodes { platform, ..nodes }
}
