//! EMR on EKS: EMR's Spark on Kubernetes, with a fee for what its pods request.

use super::Emr;
use crate::service::fee::{Fee, PricedNode, Rate};
use crate::service::kubernetes::{CONTROL_PLANE, Kubernetes};
use crate::service::rules::{AdaptiveDefaults, Billing, Service};
use crate::trace::{Cloud, Hardware, Job, Platform, ServiceKind, Sharing};
use crate::units::{HOURS_A_MONTH, Usd};

/// For an hour in us-east-1. `docs/methods/bill.md` gives their date.
const FOR_A_VCPU: Usd = Usd(0.010_12);
const FOR_A_GB: Usd = Usd(0.001_111_25);

pub struct EmrOnEks;

pub fn fee(vcpu_hours: f64, gib_hours: f64) -> Usd {
    FOR_A_VCPU * vcpu_hours + FOR_A_GB * gib_hours
}

/// For a cluster that is kept for the whole month.
pub fn control_plane_for_a_month() -> Usd {
    CONTROL_PLANE.1 * HOURS_A_MONTH
}

impl Service for EmrOnEks {
    fn name(&self) -> &'static str {
        "emr-eks"
    }

    fn title(&self) -> &'static str {
        "EMR on EKS"
    }

    fn kind(&self) -> Option<ServiceKind> {
        Some(ServiceKind::EmrEks)
    }

    fn clouds(&self) -> &'static [Cloud] {
        &[Cloud::Aws]
    }

    fn billing(&self) -> Option<Billing> {
        Kubernetes.billing()
    }

    fn fee(&self) -> Option<Fee> {
        let remedy = Some("it is lower where pods leave room on their nodes");
        Some(Fee { name: "the EMR fee", estimated_from: "the nodes' whole size", remedy })
    }

    fn fee_for(&self, node: &PricedNode) -> Rate {
        let size = node.vcpus.zip(node.memory_gib);
        Rate::or_estimate(None, size.map(|(vcpus, gib)| fee(vcpus.into(), gib)))
    }

    fn cluster_fee(&self) -> Option<(&'static str, Usd)> {
        Kubernetes.cluster_fee()
    }

    fn master(&self) -> Option<&'static str> {
        None
    }

    fn has_own_engine(&self) -> bool {
        true
    }

    fn sharing(&self, node: &Hardware, job: Option<&Job>) -> Sharing {
        Kubernetes.sharing(node, job)
    }

    fn has_pods(&self) -> bool {
        true
    }

    fn placement(&self, platform: &Platform) -> Vec<(&'static str, String)> {
        Kubernetes.placement(platform)
    }

    fn scales(&self) -> bool {
        true
    }

    fn ran(&self, job: &Job) -> bool {
        Emr.ran(job) && Kubernetes.ran(job)
    }

    fn adaptive_defaults(&self) -> Option<AdaptiveDefaults> {
        Emr.adaptive_defaults()
    }
}
