//! Amazon EMR on EC2.

pub mod defaults;
pub mod eks;
pub mod fees;
pub mod releases;
mod request;
pub mod serverless;
mod terraform;

use super::fee::{Fee, PricedNode, Rate};
use super::logged::{self, Environment, Facts, known, when};
use super::order::{File, Order, Release};
use super::rules::{AdaptiveDefaults, Billing, Service};
use crate::trace::{Cloud, Job, Platform, ServiceKind};
use crate::units::{Bytes, Seconds};

/// Among the settings of an application that ran on it.
pub const MARK: &str = "service.emr";
/// Assumed.
const STARTUP: Seconds = Seconds(420.0);
/// `yarn.scheduler.minimum-allocation-mb` for most types in the release guide's "Task configuration".
const CONTAINER_STEP: Bytes = Bytes::from_mib(32);
/// The most core nodes with one copy, and with two, in the release guide's "HDFS configuration".
const BEFORE_ANOTHER_COPY: [u32; 2] = [3, 9];
/// What the management guide's "Instance storage" gives from xlarge to 4xlarge.
const VOLUMES_FOR_A_VCPU: Bytes = Bytes::from_mib(16 << 10);

pub struct Emr;

impl Service for Emr {
    fn name(&self) -> &'static str {
        "emr"
    }

    fn title(&self) -> &'static str {
        "EMR"
    }

    fn kind(&self) -> Option<ServiceKind> {
        Some(ServiceKind::Emr)
    }

    fn clouds(&self) -> &'static [Cloud] {
        &[Cloud::Aws]
    }

    fn billing(&self) -> Option<Billing> {
        Some(Billing::after(STARTUP))
    }

    fn fee(&self) -> Option<Fee> {
        let estimated_from = "the fees that are built in";
        Some(Fee { name: "the EMR fee", estimated_from, remedy: None })
    }

    fn fee_for(&self, node: &PricedNode) -> Rate {
        let estimate = fees::estimate(node.instance_type, node.on_demand, node.listed);
        Rate::or_estimate(node.emr_fee, estimate)
    }

    fn has_own_engine(&self) -> bool {
        true
    }

    /// Outside us-east-1, a host is called `ip-ADDRESS.REGION.compute.internal`.
    fn read(&self, log: Environment) -> Facts {
        let is_here = log.has_key_from("spark.emr.") || log.system["EMR_CLUSTER_ID"].is_string();
        let region = match log.driver_host()[..] {
            [_, region, "compute", "internal"] if is_here => Some(region.to_owned()),
            _ => None,
        };
        let release =
            log.text("spark.emr.releaseLabel").or(log.system["EMR_RELEASE_LABEL"].as_str());
        known([
            (MARK, when(is_here)),
            (logged::REGION, region),
            (logged::RELEASE, release.map(str::to_owned)),
        ])
    }

    fn usual_volumes(&self, vcpus: u32) -> Option<Bytes> {
        Some(Bytes(VOLUMES_FOR_A_VCPU.0 * u64::from(vcpus)))
    }

    fn container_step(&self) -> Option<Bytes> {
        Some(CONTAINER_STEP)
    }

    fn hdfs_copies(&self, core_nodes: u32) -> Option<u32> {
        Some(1 + BEFORE_ANOTHER_COPY.iter().filter(|&&most| core_nodes > most).count() as u32)
    }

    fn offers(&self, release: &Release, platform: &Platform) -> bool {
        releases::offers(release, platform)
    }

    fn files(&self, order: &Order) -> Vec<File> {
        let request = request::run_job_flow(order);
        vec![
            File::of_json("run-job-flow.json", &request),
            File::of_command("create-cluster.sh", &request::command(&request, &order.region())),
            terraform::file(&request, &order.region()),
        ]
    }

    fn scales(&self) -> bool {
        true
    }

    fn ran(&self, job: &Job) -> bool {
        job.switch(MARK) == Some(true)
    }

    /// From the release guide's notes on 5.22.0. Newer releases do not write it into the log.
    fn overhead_factor(&self) -> f64 {
        0.1875
    }

    /// From the release guide's "Optimize Spark performance", since release 5.30.
    fn adaptive_defaults(&self) -> Option<AdaptiveDefaults> {
        Some(AdaptiveDefaults { since: 2.4, initial_partitions: 1000, least_partitions: 25.0 })
    }

    /// `spark.yarn.heterogeneousExecutors.enabled`, since releases 5.32 and 6.2.
    fn merges_executors(&self) -> bool {
        true
    }

    /// Node labels are off since release 6.
    fn driver_placement(&self) -> Option<&'static str> {
        Some(
            "set yarn.node-labels.enabled=true and \
             yarn.node-labels.am.default-node-label-expression=CORE in yarn-site",
        )
    }
}
