//! Spark on a cloud's managed Kubernetes, where pods are packed onto nodes by their requests.

use super::logged::{self, Environment, Facts, known, when};
use super::rules::{Billing, Service};
use crate::trace::{Cloud, Hardware, Job, Platform, ServiceKind, Sharing};
use crate::units::{Bytes, Seconds, Usd};

/// EKS, GKE and the standard tier of AKS all charge this.
pub(super) const CONTROL_PLANE: (&str, Usd) = ("the control plane", Usd(0.10));
// These are assumed: how long a new node takes, and what the system and its daemons keep of it.
const STARTUP: Seconds = Seconds(120.0);
const KEPT_VCPUS: f64 = 0.25;
const ALLOCATABLE_MEMORY: f64 = 0.88;

/// The labels by which pods ask for spot nodes, and their values.
const SPOT_LABELS: [(&str, &str); 4] = [
    ("karpenter.sh/capacity-type", "spot"),
    ("eks.amazonaws.com/capacityType", "SPOT"),
    ("cloud.google.com/gke-spot", "true"),
    ("kubernetes.azure.com/scalesetpriority", "spot"),
];

pub struct Kubernetes;

/// The vCPUs that an executor requests for each of its cores.
fn requested_for_a_core(job: &Job) -> Option<f64> {
    let request = job.settings.get("spark.kubernetes.executor.request.cores")?;
    let vcpus = match request.strip_suffix('m') {
        Some(thousandths) => thousandths.parse::<f64>().ok()? / 1000.0,
        None => request.parse().ok()?,
    };
    Some(vcpus / job.setting("spark.executor.cores").unwrap_or(1.0)).filter(|&part| part > 0.0)
}

impl Service for Kubernetes {
    fn name(&self) -> &'static str {
        "kubernetes"
    }

    fn title(&self) -> &'static str {
        "Kubernetes"
    }

    fn kind(&self) -> Option<ServiceKind> {
        Some(ServiceKind::Kubernetes)
    }

    fn clouds(&self) -> &'static [Cloud] {
        &[Cloud::Aws, Cloud::Google, Cloud::Azure, Cloud::Other]
    }

    fn billing(&self) -> Option<Billing> {
        Some(Billing::after(STARTUP))
    }

    fn cluster_fee(&self) -> Option<(&'static str, Usd)> {
        Some(CONTROL_PLANE)
    }

    fn master(&self) -> Option<&'static str> {
        None
    }

    /// A node offers as many of the executors' cores as their requests leave room for.
    fn sharing(&self, node: &Hardware, job: Option<&Job>) -> Sharing {
        let for_a_core = job.and_then(requested_for_a_core).unwrap_or(1.0);
        let cores = |vcpus: u32| (((f64::from(vcpus) - KEPT_VCPUS) / for_a_core) as u32).max(1);
        let allocatable = |memory: Bytes| Bytes((memory.0 as f64 * ALLOCATABLE_MEMORY) as u64);
        Sharing {
            node_memory: node.memory.map(allocatable),
            node_vcores: node.vcpus.map(cores),
            ..Sharing::default()
        }
    }

    fn has_pods(&self) -> bool {
        true
    }

    fn read(&self, log: Environment) -> Facts {
        let selected = |label: &str| {
            let of = |pods| log.text(&format!("spark.kubernetes.{pods}node.selector.{label}"));
            of("executor.").or(of(""))
        };
        let is_spot = SPOT_LABELS.iter().any(|&(label, value)| selected(label) == Some(value));
        let region = selected("topology.kubernetes.io/region").map(str::to_owned);
        // A driver in a pod is started there in client mode, whatever was submitted.
        let is_in_a_pod = log.text("spark.kubernetes.submitInDriver") == Some("true");
        known([
            (logged::SPOT, when(is_spot)),
            (logged::REGION, region),
            ("spark.submit.deployMode", is_in_a_pod.then(|| "cluster".to_owned())),
        ])
    }

    fn placement(&self, platform: &Platform) -> Vec<(&'static str, String)> {
        let selector = "spark.kubernetes.node.selector.node.kubernetes.io/instance-type";
        Vec::from_iter(platform.hardware.instance_type.clone().map(|name| (selector, name)))
    }

    fn scales(&self) -> bool {
        true
    }

    fn ran(&self, job: &Job) -> bool {
        job.settings.get("spark.master").is_some_and(|manager| manager == "k8s")
    }
}
