//! Databricks, which sizes Spark's executors itself and charges for each node in DBUs.

use serde_json::{Value, json};

use super::fee::{Fee, PricedNode, Rate};
use super::logged::{self, Environment, Facts, known, when};
use super::order::{File, Order, placeholder};
use super::rules::{Billing, ClusterKinds, ExecutorRule, Service};
use crate::trace::{Cloud, Hardware, Job, ServiceKind, Sharing};
use crate::units::{Bytes, Seconds, Usd};

const MARK: &str = "service.databricks";
const TAGS: &str = "spark.databricks.clusterUsageTags.";

// The rule in its knowledge base, "Apache Spark executor memory allocation".
const VISIBLE_PART: f64 = 0.97;
const KEPT_BACK_MIB: f64 = 4800.0;
const HEAP_PART: f64 = 0.8;

// All of these are assumed. `docs/reference/services.md` lists them.
const STARTUP: Seconds = Seconds(300.0);
const SHORTEST_WAIT: Seconds = Seconds(600.0);
const CONTAINER_VOLUME: Bytes = Bytes::from_mib(150 << 10);
const PHOTON_SPEED: f64 = 2.0;
/// A node's DBUs over its on-demand price: about the median of Azure's machines.
const DBUS_FOR_A_DOLLAR: f64 = 4.0;

/// The price of a DBU on the premium plan, and how many times as many DBUs Photon uses.
fn tariff(cloud: Cloud, is_all_purpose: bool) -> (Usd, f64) {
    match (is_all_purpose, cloud) {
        (true, _) => (Usd(0.55), 2.0),
        (false, Cloud::Azure) => (Usd(0.30), 2.5),
        (false, _) => (Usd(0.15), 2.9),
    }
}

pub struct Databricks;

impl Service for Databricks {
    fn name(&self) -> &'static str {
        "databricks"
    }

    fn title(&self) -> &'static str {
        "Databricks"
    }

    fn kind(&self) -> Option<ServiceKind> {
        Some(ServiceKind::Databricks)
    }

    fn clouds(&self) -> &'static [Cloud] {
        &[Cloud::Aws, Cloud::Azure, Cloud::Google]
    }

    fn billing(&self) -> Option<Billing> {
        Some(Billing::after(STARTUP))
    }

    fn fee(&self) -> Option<Fee> {
        Some(Fee {
            name: "the Databricks fee",
            estimated_from: "assumed rates",
            remedy: Some(
                "state yours with --dbu-price, and each type's DBUs in a price file's `dbus_per_hour`",
            ),
        })
    }

    fn fee_for(&self, node: &PricedNode) -> Rate {
        let hosting = node.hosting.unwrap_or(ServiceKind::Databricks.into());
        let (price, for_photon) = tariff(node.cloud, hosting.is_shared);
        // A node's DBUs are the same in every region, and its price is not.
        let on_demand = node.instance_type.and_then(node.listed).or(node.on_demand);
        let dbus = node.dbus.or(on_demand.map(|usd| usd.0 * DBUS_FOR_A_DOLLAR));
        let factor = if hosting.is_accelerated { for_photon } else { 1.0 };
        Rate {
            usd: dbus.map(|dbus| node.dbu_price.unwrap_or(price) * dbus * factor),
            is_estimated: node.dbus.is_none() || node.dbu_price.is_none() || hosting.is_accelerated,
        }
    }

    fn master(&self) -> Option<&'static str> {
        Some("the driver")
    }

    fn cluster_kinds(&self) -> Option<ClusterKinds> {
        Some(ClusterKinds {
            shared: "all-purpose cluster",
            for_one_job: "job cluster",
            shortest_wait: SHORTEST_WAIT,
        })
    }

    fn has_own_engine(&self) -> bool {
        true
    }

    fn accelerator(&self) -> Option<(&'static str, f64)> {
        Some(("Photon", PHOTON_SPEED))
    }

    fn sharing(&self, node: &Hardware, _: Option<&Job>) -> Sharing {
        let visible = |memory: Bytes| Bytes((memory.0 as f64 * VISIBLE_PART) as u64);
        Sharing { node_memory: node.memory.map(visible), ..Sharing::default() }
    }

    fn read(&self, log: Environment) -> Facts {
        if !log.has_key_from(TAGS) {
            return Facts::new();
        }
        let tag = |name: &str| log.text(&format!("{TAGS}{name}"));
        let number = |name| tag(name)?.parse::<u32>().ok();
        let has = |name, word| tag(name).is_some_and(|it| it.to_lowercase().contains(word));
        let is_for_a_job = match log.text("spark.databricks.clusterSource") {
            Some(source) => source == "JOB" || source.starts_with("PIPELINE"),
            None => tag("clusterName").is_none_or(|name| name.starts_with("job-")),
        };
        let is_photon = match tag("runtimeEngine").filter(|engine| *engine != "NULL") {
            Some(engine) => engine == "PHOTON",
            None => has("effectiveSparkVersion", "photon") || has("sparkVersion", "photon"),
        };
        let is_spot = ["spot", "preemptible"].iter().any(|it| has("clusterAvailability", it));
        let volumes = number("clusterEbsVolumeCount").zip(number("clusterEbsVolumeSize"));
        let volumes = volumes.map(|(count, gib)| count.saturating_mul(gib)).filter(|&gib| gib > 0);
        let driver = log.text("spark.databricks.driverNodeTypeId").or(tag("driverNodeType"));
        // The driver is the first of the nodes on demand.
        let on_demand = number("clusterFirstOnDemand").map(|nodes| nodes.saturating_sub(1));
        let written = |number: Option<u32>| number.map(|number| number.to_string());
        known([
            (MARK, when(true)),
            (logged::MASTER_TYPE, driver.map(str::to_owned)),
            (logged::REGION, tag("dataPlaneRegion").or(tag("region")).map(str::to_owned)),
            (logged::RELEASE, tag("sparkVersion").map(str::to_owned)),
            (logged::ACCELERATED, when(is_photon)),
            (logged::SHARED, when(!is_for_a_job)),
            (logged::SPOT, when(is_spot)),
            (logged::ON_DEMAND, written(on_demand.filter(|_| is_spot))),
            (logged::VOLUMES_GIB, written(volumes)),
            (logged::LEAST_WORKERS, written(number("clusterMinWorkers"))),
            (logged::MOST_WORKERS, written(number("clusterMaxWorkers"))),
        ])
    }

    fn usual_volumes(&self, _vcpus: u32) -> Option<Bytes> {
        Some(CONTAINER_VOLUME)
    }

    fn files(&self, order: &Order) -> Vec<File> {
        vec![File::of_json("cluster.json", &cluster(order))]
    }

    fn scales(&self) -> bool {
        true
    }

    fn ran(&self, job: &Job) -> bool {
        job.switch(MARK) == Some(true)
    }

    fn executor_rule(&self) -> ExecutorRule {
        ExecutorRule::OnePerWorker
    }

    fn own_heap(&self, node: Bytes) -> Option<Bytes> {
        let free = node.mib() as f64 * VISIBLE_PART - KEPT_BACK_MIB;
        Some(Bytes::from_mib((free * HEAP_PART) as u64))
    }
}

/// As the Clusters API takes it, and a job as its `new_cluster`.
fn cluster(order: &Order) -> Value {
    let (hosting, workers) = (order.platform.hosting, order.fleet.workers());
    // The engine has a key of its own, and the type of node decides the architecture.
    let version =
        order.release.label.as_ref().map(|it| it.replace("-photon", "").replace("-aarch64", ""));
    let mut cluster = json!({
        "spark_version": version.unwrap_or(placeholder("RUNTIME_VERSION")),
        "runtime_engine": if hosting.is_some_and(|it| it.is_accelerated) { "PHOTON" } else { "STANDARD" },
        "node_type_id": order.worker_type(),
        "driver_node_type_id": order.master_type(),
        "spark_conf": order.conf,
    });
    match order.fleet.scaling.filter(|scaling| scaling.min < workers) {
        Some(scaling) => {
            cluster["autoscale"] = json!({"min_workers": scaling.min, "max_workers": workers})
        }
        None => cluster["num_workers"] = json!(workers),
    }
    if hosting.is_some_and(|it| it.is_shared) {
        cluster["cluster_name"] = json!(order.name.trim_start_matches("Databricks cluster "));
        if let Some(wait) = order.idle_timeout {
            cluster["autotermination_minutes"] = json!((wait.0 / 60.0) as u32);
        }
    }
    let cloud = order.platform.cloud().unwrap_or_default();
    let (key, [on_demand, spot]) = match cloud {
        Cloud::Azure => ("azure_attributes", ["ON_DEMAND_AZURE", "SPOT_WITH_FALLBACK_AZURE"]),
        Cloud::Google => ("gcp_attributes", ["ON_DEMAND_GCP", "PREEMPTIBLE_WITH_FALLBACK_GCP"]),
        Cloud::Aws | Cloud::Other => ("aws_attributes", ["ON_DEMAND", "SPOT_WITH_FALLBACK"]),
    };
    cluster[key] = match order.spot_workers() {
        0 => json!({"availability": on_demand}),
        // The driver is the first of the nodes on demand.
        count => json!({"availability": spot, "first_on_demand": 1 + workers - count}),
    };
    match order
        .platform
        .rental
        .as_ref()
        .and_then(|rental| rental.ebs)
        .filter(|_| cloud == Cloud::Aws)
    {
        Some(size) => {
            cluster[key]["ebs_volume_type"] = json!("GENERAL_PURPOSE_SSD");
            cluster[key]["ebs_volume_count"] = json!(1);
            cluster[key]["ebs_volume_size"] = json!(size.mib().div_ceil(1024));
        }
        None => cluster["enable_elastic_disk"] = json!(true),
    }
    cluster
}
