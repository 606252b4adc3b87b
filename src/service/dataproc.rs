//! Google's Dataproc on Compute Engine.

use super::fee::{Fee, PricedNode, Rate};
use super::logged::{self, Environment, Facts, known, when};
use super::order::{File, Order, placeholder};
use super::rules::{Billing, Service};
use crate::trace::{Cloud, Hardware, Job, ServiceKind, Sharing};
use crate::units::{Bytes, Seconds, Usd};

const MARK: &str = "service.dataproc";
/// From its price page, as is the size of the disk in that page's example.
const FEE_FOR_A_VCPU: Usd = Usd(0.01);
const BOOT_DISK: Bytes = Bytes::from_mib(500 << 10);
// These are assumed.
const STARTUP: Seconds = Seconds(120.0);
const YARN_SHARE: f64 = 0.8;
const COPIES: u32 = 2;

/// The newest image for each release of Spark, from "Dataproc cluster image version lists".
const IMAGES: [(&str, &str); 4] = [("2.4", "1.5"), ("3.1", "2.0"), ("3.3", "2.1"), ("3.5", "2.2")];
const LONGEST_NAME: usize = 51;

pub struct Dataproc;

impl Service for Dataproc {
    fn name(&self) -> &'static str {
        "dataproc"
    }

    fn title(&self) -> &'static str {
        "Dataproc"
    }

    fn kind(&self) -> Option<ServiceKind> {
        Some(ServiceKind::Dataproc)
    }

    fn clouds(&self) -> &'static [Cloud] {
        &[Cloud::Google]
    }

    fn billing(&self) -> Option<Billing> {
        Some(Billing::after(STARTUP))
    }

    fn fee(&self) -> Option<Fee> {
        let remedy = Some("give the type's `vcpus` in the price file");
        Some(Fee { name: "the Dataproc fee", estimated_from: "the node's vCPUs", remedy })
    }

    fn fee_for(&self, node: &PricedNode) -> Rate {
        Rate::known(node.vcpus.map(|vcpus| FEE_FOR_A_VCPU * f64::from(vcpus)))
    }

    fn has_own_engine(&self) -> bool {
        true
    }

    fn sharing(&self, node: &Hardware, _: Option<&Job>) -> Sharing {
        let share = |memory: Bytes| Bytes((memory.0 as f64 * YARN_SHARE) as u64);
        Sharing { node_memory: node.memory.map(share), ..Sharing::default() }
    }

    /// Its masters are called `CLUSTER-m.ZONE.c.PROJECT.internal`. Older projects leave out the zone.
    fn read(&self, log: Environment) -> Facts {
        let host = log.driver_host();
        let is_master = ["-m", "-m-0", "-m-1", "-m-2"].iter().any(|it| host[0].ends_with(it));
        let is_named_so = is_master && host.contains(&"c") && host.ends_with(&["internal"]);
        let is_tagged = log.text("spark.yarn.tags").is_some_and(|it| it.contains("dataproc_"));
        if !(is_named_so || is_tagged || log.has_key_from("spark.dataproc.")) {
            return Facts::new();
        }
        let zone = host.get(1).filter(|_| host.get(2) == Some(&"c"));
        let region = zone.and_then(|zone| Some(zone.rsplit_once('-')?.0.to_owned()));
        known([(MARK, when(true)), (logged::REGION, region)])
    }

    fn usual_volumes(&self, _vcpus: u32) -> Option<Bytes> {
        Some(BOOT_DISK)
    }

    fn hdfs_copies(&self, core_nodes: u32) -> Option<u32> {
        Some(core_nodes.min(COPIES))
    }

    /// Without a second one, a cluster must be a single node.
    fn fewest_workers(&self) -> u32 {
        2
    }

    fn files(&self, order: &Order) -> Vec<File> {
        vec![File::of_command("create-cluster.sh", &command(order))]
    }

    fn scales(&self) -> bool {
        true
    }

    fn ran(&self, job: &Job) -> bool {
        job.switch(MARK) == Some(true)
    }
}

/// Lower-case letters, digits and hyphens, from a letter to a letter or a digit.
fn cluster_name(job: &str) -> String {
    let lower = job.to_ascii_lowercase();
    let words = lower.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = Vec::from_iter(words).join("-");
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) {
        name.insert_str(0, "job-");
    }
    name.truncate(LONGEST_NAME);
    name.trim_end_matches('-').to_owned()
}

fn command(order: &Order) -> Vec<Vec<String>> {
    let (worker, is_arm) =
        (order.worker_type(), order.platform.hardware.arch.as_deref() == Some("arm64"));
    let image = IMAGES.iter().find(|(spark, _)| order.release.spark.as_deref() == Some(spark));
    let image =
        image.map(|(_, image)| format!("{image}{}", if is_arm { "-ubuntu22-arm" } else { "" }));
    // One image serves all the nodes, so the master needs the workers' architecture.
    let of_family = format!("{}-standard-4", worker.split('-').next().unwrap_or_default());
    let disk = order.platform.rental.as_ref().and_then(|rental| rental.ebs).unwrap_or(BOOT_DISK);
    let (secondary, conf) = (order.fleet.workers() - order.fleet.core, order.conf_with_type());
    let properties =
        Vec::from_iter(conf.iter().map(|(name, value)| format!("spark:{name}={value}")));
    let mut flags = vec![
        ("region", order.region()),
        ("image-version", image.unwrap_or(placeholder("IMAGE_VERSION"))),
        ("subnet", placeholder("SUBNET")),
        ("master-machine-type", if is_arm { of_family } else { order.master_type().to_owned() }),
        ("worker-machine-type", worker.to_owned()),
        ("num-workers", order.fleet.core.to_string()),
        ("worker-boot-disk-size", format!("{}GB", disk.mib().div_ceil(1024))),
        ("properties", properties.join(",")),
    ];
    if secondary > 0 {
        let kind = if order.spot_workers() > 0 { "spot" } else { "non-preemptible" };
        flags.extend([
            ("num-secondary-workers", secondary.to_string()),
            ("secondary-worker-type", kind.to_owned()),
        ]);
    }
    // The least that it allows, in case nothing deletes the cluster after its job.
    flags.extend((!order.stays_up).then(|| ("max-idle", "5m".to_owned())));
    let start =
        ["gcloud", "dataproc", "clusters", "create", &cluster_name(order.name)].map(str::to_owned);
    [start.to_vec()]
        .into_iter()
        .chain(flags.into_iter().map(|(name, value)| vec![format!("--{name}"), value]))
        .collect()
}
