//! The services that jobs run on. Each knows its own defaults and what it bills, so that no other
//! module asks which one it is dealing with.

mod databricks;
mod dataproc;
pub mod emr;
mod fee;
mod kubernetes;
pub mod logged;
mod order;
mod rules;
mod standalone;
mod yarn;

use crate::trace::{Cloud, Hosting, Job, Platform, ProviderKind, ServiceKind};
pub use fee::{PricedNode, Rate};
pub use order::{
    Account, File, Order, Release, Volumes, placeholder, placeholders, spark_defaults,
};
pub use rules::{AdaptiveDefaults, Billing, ClusterKinds, ExecutorRule, Service};

/// Those that a log can show. The more particular come first.
const RECOGNISED: [&dyn Service; 6] = [
    &databricks::Databricks,
    &emr::eks::EmrOnEks,
    &emr::Emr,
    &kubernetes::Kubernetes,
    &dataproc::Dataproc,
    &standalone::Standalone,
];

pub fn of_kind(kind: ServiceKind) -> &'static dyn Service {
    match kind {
        ServiceKind::Emr => &emr::Emr,
        ServiceKind::Ec2 => &yarn::Yarn::OnEc2,
        ServiceKind::Databricks => &databricks::Databricks,
        ServiceKind::Dataproc => &dataproc::Dataproc,
        ServiceKind::Kubernetes => &kubernetes::Kubernetes,
        ServiceKind::EmrEks => &emr::eks::EmrOnEks,
        ServiceKind::Machines => &yarn::Yarn::OnOtherClouds,
    }
}

/// `None` unless its nodes are rented.
pub fn hosting_of(platform: &Platform) -> Option<Hosting> {
    platform.hosting.or(match platform.provider {
        Some(ProviderKind::Emr) => Some(ServiceKind::Emr.into()),
        Some(ProviderKind::Ec2) => Some(ServiceKind::Ec2.into()),
        Some(ProviderKind::Local | ProviderKind::Ssh) | None => None,
    })
}

/// The reverse: a platform's `provider` and `hosting` on this service.
pub fn provided(hosting: Hosting) -> (Option<ProviderKind>, Option<Hosting>) {
    match hosting.service {
        ServiceKind::Emr => (Some(ProviderKind::Emr), None),
        ServiceKind::Ec2 => (Some(ProviderKind::Ec2), None),
        _ => (None, Some(hosting)),
    }
}

pub fn of(platform: &Platform) -> &'static dyn Service {
    hosting_of(platform).map_or(apache(), |hosting| of_kind(hosting.service))
}

/// Such as `a Databricks job cluster with Photon`.
pub fn title_of(platform: &Platform) -> String {
    let service = of(platform);
    let Some((kinds, hosting)) = service.cluster_kinds().zip(platform.hosting) else {
        return service.title().to_owned();
    };
    let kind = if hosting.is_shared { kinds.shared } else { kinds.for_one_job };
    let engine = service.accelerator().filter(|_| hosting.is_accelerated);
    let engine = engine.map(|(name, _)| format!(" with {name}")).unwrap_or_default();
    format!("a {} {kind}{engine}", service.title())
}

/// Apache's own releases, on machines that are not rented.
pub fn apache() -> &'static dyn Service {
    &yarn::Yarn::Owned
}

/// For nodes that are named by their instance type alone.
pub fn usual_on(cloud: Cloud) -> Hosting {
    Hosting::from(match cloud {
        Cloud::Aws => ServiceKind::Emr,
        Cloud::Google => ServiceKind::Dataproc,
        Cloud::Azure => ServiceKind::Databricks,
        Cloud::Other => ServiceKind::Machines,
    })
}

/// Whether a platform is plain machines, on which another service may have run Spark.
pub fn is_plain(platform: &Platform) -> bool {
    hosting_of(platform).is_some_and(|hosting| hosting.service == ServiceKind::Ec2)
}

/// The one that a Spark application ran on.
pub fn of_job(job: &Job) -> &'static dyn Service {
    RECOGNISED.into_iter().find(|service| service.ran(job)).unwrap_or(apache())
}

/// `None` unless its log shows a service of a cloud.
pub fn hosting_of_job(job: &Job) -> Option<Hosting> {
    Some(Hosting {
        service: of_job(job).kind()?,
        is_accelerated: job.switch(logged::ACCELERATED) == Some(true),
        is_shared: job.switch(logged::SHARED) == Some(true),
    })
}

/// The one whose rules give the job its executors on this platform. Services that run containers
/// take the same settings as plain YARN, and a standalone cluster can be started on any of them.
pub fn placing(job: &Job, platform: Option<&Platform>) -> &'static dyn Service {
    let own = of_job(job);
    let there = platform.and_then(hosting_of).map(|hosting| of_kind(hosting.service));
    there.filter(|there| there.sizes_processes() || own.sizes_processes()).unwrap_or(own)
}

pub fn read(log: logged::Environment) -> logged::Facts {
    RECOGNISED.into_iter().flat_map(|service| service.read(log)).collect()
}
