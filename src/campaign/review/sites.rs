//! The types of node that a series may move to.

use std::collections::BTreeSet;

use super::brief::Brief;
use crate::advise::{Site, Sizes};
use crate::campaign::asked::Asked;
use crate::campaign::sites;
use crate::catalogue::instance_types::{InstanceType, ran_on};
use crate::catalogue::logged::latest;
use crate::error::Result;
use crate::service::{self, Release};
use crate::trace::Platform;

/// Those that every job allows. They keep today's spot nodes and scaling, so that like is compared with like.
pub fn open<'a>(asked: &'a Asked, today: &Platform, brief: &Brief) -> Result<Vec<Site<'a>>> {
    if ran_on(&asked.workload, asked.prices.as_ref()).is_none() {
        return Ok(vec![own(today)]);
    }
    if let Some(path) = &brief.candidates {
        return sites::of_candidates(path, asked);
    }
    let limits = BTreeSet::from_iter(
        asked.workload.jobs.iter().filter_map(|job| brief.types.of(&job.recurring())),
    );
    let mut limits = limits.into_iter();
    let first = limits.next().map_or(&[][..], Vec::as_slice);
    let mut open = sites::of_types(first, asked, Sizes::Open)?;
    for patterns in limits {
        let allowed = BTreeSet::from_iter(
            sites::of_types(patterns, asked, Sizes::Open)?
                .into_iter()
                .filter_map(|it| Some(it.cluster?.name)),
        );
        open.retain(|site| site.cluster.as_ref().is_some_and(|it| allowed.contains(&it.name)));
    }
    let release = Release::of(
        latest(&asked.workload),
        brief.today_spec.as_ref().and_then(|it| it.emr.release.as_deref()),
    );
    let is_offered = |site: &Site| {
        site.cluster
            .as_ref()
            .is_some_and(|it| is_same(it, today) || service::of(it).offers(&release, it))
    };
    // Types that the user named are worth a newer release.
    if first.is_empty() || open.iter().any(is_offered) {
        open.retain(is_offered);
    }
    open.retain(|site| {
        !asked.services.is_empty()
            || site.cluster.as_ref().and_then(Platform::cloud) == today.cloud()
    });
    for platform in open.iter_mut().filter_map(|site| site.cluster.as_mut()) {
        if service::of(platform).name() == service::of(today).name() {
            platform.fleet = today.fleet.clone();
            platform.fleet.task_groups.iter_mut().for_each(|group| group.instance_type = None);
            platform
                .rental
                .iter_mut()
                .zip(&today.rental)
                .for_each(|(own, theirs)| own.spot = theirs.spot);
        }
    }
    Ok(open)
}

pub fn own<'a>(today: &Platform) -> Site<'a> {
    Site { cluster: Some(today.clone()), ..Site::default() }
}

/// Whether both are one type of node on one service.
pub fn is_same(one: &Platform, other: &Platform) -> bool {
    let kind = |it: &Platform| {
        (it.hardware.instance_type.as_ref().map(|name| name.to_lowercase()), service::of(it).name())
    };
    kind(one) == kind(other)
}

pub fn node(platform: Option<&Platform>, asked: &Asked) -> Option<InstanceType> {
    InstanceType::of_platform(platform?, asked.prices.as_ref())
}
