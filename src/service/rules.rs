//! What a service must say about itself. The defaults are those of Apache's own releases.

use super::fee::{Fee, PricedNode, Rate};
use super::logged::{Environment, Facts};
use super::order::{File, Order, Release};
use crate::trace::{Cloud, Hardware, Job, Platform, ServiceKind, Sharing};
use crate::units::{Bytes, Seconds, Usd};

/// How a cloud counts the time that it bills.
#[derive(Clone, Copy, Debug, Default)]
pub struct Billing {
    /// From the request for a cluster to its first job.
    pub startup: Seconds,
    pub minimum: Seconds,
}

impl Billing {
    /// AWS and Google Cloud bill by the second, and one minute at least.
    pub const USUAL_MINIMUM: Seconds = Seconds(60.0);

    pub fn after(startup: Seconds) -> Self {
        Self { startup, minimum: Self::USUAL_MINIMUM }
    }

    /// For a node that starts with its cluster, and works this long.
    pub fn billed(self, time: Seconds) -> Seconds {
        (self.startup + time).max(self.minimum)
    }
}

/// The settings that give a Spark application its executors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExecutorRule {
    /// A number of containers, each with a heap and an overhead.
    Containers,
    /// A number of cores in all. Nothing limits the memory outside a heap.
    TotalCores,
    /// None: each worker has one executor, which the service sizes.
    OnePerWorker,
}

/// A service's own defaults for adaptive execution. They lapse where `spark.sql.shuffle.partitions` is set.
#[derive(Clone, Copy, Debug)]
pub struct AdaptiveDefaults {
    /// The first version of Spark in which it is on.
    pub since: f64,
    pub initial_partitions: u32,
    pub least_partitions: f64,
}

/// How a service speaks of the two kinds of cluster that it bills differently.
#[derive(Clone, Copy)]
pub struct ClusterKinds {
    pub shared: &'static str,
    pub for_one_job: &'static str,
    /// The shortest time without work after which it can end a shared cluster by itself.
    pub shortest_wait: Seconds,
}

pub trait Service: Sync {
    /// As JSON has it.
    fn name(&self) -> &'static str;

    /// As a sentence has it.
    fn title(&self) -> &'static str;

    /// These three are `None` or empty unless its nodes are rented from a cloud.
    fn kind(&self) -> Option<ServiceKind> {
        None
    }

    fn clouds(&self) -> &'static [Cloud] {
        &[]
    }

    fn billing(&self) -> Option<Billing> {
        None
    }

    /// `None` if it charges nothing for a node.
    fn fee(&self) -> Option<Fee> {
        None
    }

    fn fee_for(&self, _node: &PricedNode) -> Rate {
        Rate::known(None)
    }

    /// The name of what it charges for a whole cluster, and its price for an hour.
    fn cluster_fee(&self) -> Option<(&'static str, Usd)> {
        None
    }

    /// Its name for the node beside the workers, if a cluster has one.
    fn master(&self) -> Option<&'static str> {
        Some("the master")
    }

    fn cluster_kinds(&self) -> Option<ClusterKinds> {
        None
    }

    /// Whether its Spark is a build of its own, whose speed is not that of Apache's.
    fn has_own_engine(&self) -> bool {
        false
    }

    /// The name of a faster engine that only it has, and how many times as fast that is assumed to be.
    fn accelerator(&self) -> Option<(&'static str, f64)> {
        None
    }

    /// What a node offers to this job's executors, where YARN's usual share does not hold.
    fn sharing(&self, _node: &Hardware, _job: Option<&Job>) -> Sharing {
        Sharing::default()
    }

    /// Whether the hosts that its logs name are pods, several of which share a node.
    fn has_pods(&self) -> bool {
        false
    }

    /// What a log that was written on it says of the cluster. Empty for any other log.
    fn read(&self, _log: Environment) -> Facts {
        Facts::new()
    }

    /// The volumes that it attaches, unasked, to a node without a disk of its own.
    fn usual_volumes(&self, _vcpus: u32) -> Option<Bytes> {
        None
    }

    /// What it rounds the memory of containers up to, if that differs from cluster to cluster.
    fn container_step(&self) -> Option<Bytes> {
        None
    }

    /// The copies that HDFS keeps on a new cluster, if the service chooses them.
    fn hdfs_copies(&self, _core_nodes: u32) -> Option<u32> {
        None
    }

    fn fewest_workers(&self) -> u32 {
        1
    }

    /// Whether that release is known to run on the platform's type of node, or nothing says otherwise.
    fn offers(&self, _release: &Release, _platform: &Platform) -> bool {
        true
    }

    /// What its own tools take to create the cluster.
    fn files(&self, _order: &Order) -> Vec<File> {
        Vec::new()
    }

    /// The settings by which a job chooses the platform's nodes, if it is the job that chooses.
    fn placement(&self, _platform: &Platform) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Whether it can add and remove workers as the work asks.
    fn scales(&self) -> bool {
        false
    }

    /// Whether a Spark application's log shows that it ran here, and not on plain YARN.
    fn ran(&self, _job: &Job) -> bool {
        false
    }

    fn executor_rule(&self) -> ExecutorRule {
        ExecutorRule::Containers
    }

    /// Whether it sizes the driver and the executors by their nodes.
    fn sizes_processes(&self) -> bool {
        self.executor_rule() == ExecutorRule::OnePerWorker
    }

    /// The part of a heap that Spark asks for besides, unless a setting says otherwise.
    fn overhead_factor(&self) -> f64 {
        0.1
    }

    /// The heap that it gives the executor of a node with so much memory, if it chooses one.
    fn own_heap(&self, _node: Bytes) -> Option<Bytes> {
        None
    }

    fn adaptive_defaults(&self) -> Option<AdaptiveDefaults> {
        None
    }

    /// Whether it may start several of the executors that were asked for as one process.
    fn merges_executors(&self) -> bool {
        false
    }

    /// How to keep a driver in cluster mode off the spot nodes, if it may land there.
    fn driver_placement(&self) -> Option<&'static str> {
        None
    }
}
