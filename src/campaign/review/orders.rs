//! The files that give one job its new cluster.

use indexmap::IndexMap;

use super::brief::Brief;
use crate::history::settings::spark::in_cluster_mode;
use crate::review::Target;
use crate::service::{self, Account, File, Order, Release, Volumes};
use crate::spec::{ClusterSpec, ebs, of_platform};
use crate::trace::{Engine, Job, RecurringJob};

/// What a log has among its settings, and nobody sets for a cluster.
const FACTS: [&str; 5] = [
    "spark.app.attempt.id",
    "spark.master",
    "spark.submit.deployMode",
    "spark.version",
    "spark.yarn.isPython",
];
const DYNAMIC: &str = "spark.dynamicAllocation.enabled";

/// `name` is the cluster's. With `is_shared`, it serves other jobs too, and so gets no job's settings.
pub fn files(
    target: &Target,
    job: &RecurringJob,
    name: &str,
    is_shared: bool,
    brief: &Brief,
) -> Vec<File> {
    let Some(own) = target.jobs.get(job) else { return Vec::new() };
    let (platform, nodes) = (&target.platform, target.option.point.nodes);
    let service = service::of(platform);
    let mut conf = todays_settings(&own.latest);
    conf.extend(own.conf.iter().map(|(name, value)| (*name, value.clone())));
    if service.sizes_processes() {
        conf.retain(|name, _| name.starts_with("spark.sql.") || own.conf.contains_key(name));
    }
    conf.sort_keys();
    let mut fleet = platform.fleet.of_size(nodes);
    fleet.task_groups.retain(|group| group.workers > 0);
    let of_cluster = if is_shared { IndexMap::new() } else { conf.clone() };
    let spec = of_platform::text(platform, &fleet, &of_cluster);
    let parsed = spec.as_deref().and_then(|text| ClusterSpec::parse(text).ok());
    let volumes =
        parsed.and_then(|spec| ebs::Volumes::of(&spec, spec.node.instance_type.as_deref()?));
    let order = Order {
        name,
        platform,
        fleet,
        stays_up: target.stays_up,
        idle_timeout: target.idle_timeout,
        conf: &of_cluster,
        has_drivers_on_workers: target.jobs.values().any(|it| in_cluster_mode(&it.latest)),
        release: release(target, &own.latest, brief),
        volumes: volumes.map(|it| Volumes {
            count: it.count,
            gib: it.gib,
            kind: it.kind.name(),
            throughput: it.throughput,
        }),
        account: brief.today_spec.as_ref().map(account).unwrap_or_default(),
    };
    let mut files = service.files(&order);
    if own.latest.engine == Engine::Spark {
        conf.extend(service.placement(platform));
        files.push(service::spark_defaults(&conf));
    }
    files.extend(spec.map(|text| File { name: "cluster.yaml", text }));
    files
}

/// Another service's release says nothing of this one's.
pub fn release(target: &Target, job: &Job, brief: &Brief) -> Release {
    let stated = brief.today_spec.as_ref().and_then(|spec| spec.emr.release.as_deref());
    let own = Release::of(Some(job), stated);
    let stays = service::of(&target.platform).name() == service::of(&target.today).name();
    Release { label: own.label.filter(|_| stays), ..own }
}

fn todays_settings(job: &Job) -> IndexMap<&str, String> {
    let settings = job
        .settings
        .iter()
        .filter(|(name, _)| name.starts_with("spark.") && !FACTS.contains(&name.as_str()));
    let mut settings =
        IndexMap::from_iter(settings.map(|(name, value)| (name.as_str(), value.clone())));
    if job.engine == Engine::Spark {
        // Spark leaves it off, and EMR and Dataproc would switch it on.
        settings.entry(DYNAMIC).or_insert("false".to_owned());
    }
    settings
}

fn account(spec: &ClusterSpec) -> Account {
    let emr = &spec.emr;
    Account {
        subnet: spec.aws.subnets.first().cloned(),
        service_role: emr.service_role.clone(),
        instance_profile: emr.instance_profile.clone(),
        security_groups: emr.master_security_group.clone().zip(emr.worker_security_group.clone()),
        service_security_group: emr.service_security_group.clone(),
        security_configuration: emr.security_configuration.clone(),
        tags: spec.aws.tags.clone(),
    }
}
