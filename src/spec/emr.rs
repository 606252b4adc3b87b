//! The `emr` section of a cluster spec.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ClusterSpec;
use super::ebs::VolumeType;
use super::sections::{is_default, section};
use super::yaml::{Invalid, require};
use crate::service::emr::releases::{self, USUAL as DEFAULT_RELEASE};
use crate::trace::ProviderKind;
use crate::units::{Seconds, Written};

/// With a lease's id after it, it must fit in a tag.
const LONGEST_STAGING: usize = 200;

section! {
    /// Settings of the emr provider.
    Emr {
        /// A running cluster to use, such as j-2AXXXXXXGAPLF. bakeoff never terminates it.
        cluster: Option<String>,
        /// A release label, 5.31 or later.
        release: Option<String>,
        /// Where jars, requests and logs go, such as s3://my-bucket/bakeoff.
        staging: Option<String>,
        /// The IAM role of EMR itself: its name, or its ARN if it has a path.
        service_role: Option<String>,
        /// The IAM instance profile of the nodes.
        instance_profile: Option<String>,
        master_security_group: Option<String>,
        worker_security_group: Option<String>,
        /// The security group by which EMR reaches a private subnet.
        service_security_group: Option<String>,
        /// The name of an EMR security configuration, for encryption.
        security_configuration: Option<String>,
        /// The kind of volume that `aws.ebs` buys.
        ebs_type: Option<VolumeType>,
        /// How many volumes `aws.ebs` is divided into; by default, as many as EMR would attach.
        ebs_volumes: Option<u32>,
        /// How long a cluster may take to start in one subnet.
        start_timeout: Option<Written<Seconds>>,
        /// EMR ends a cluster that has been idle for this long; 0s turns that off.
        idle_timeout: Option<Written<Seconds>>,
    }
}

impl Emr {
    /// As EMR spells it, whether or not the spec has the `emr-`.
    pub fn release_label(&self) -> String {
        let stated = self.release.as_deref().unwrap_or(DEFAULT_RELEASE).trim().to_lowercase();
        format!("emr-{}", stated.trim_start_matches("emr").trim_start_matches(['-', ' ']))
    }

    pub fn release_number(&self) -> Option<[u32; 3]> {
        releases::number(&self.release_label())
    }

    /// The defaults are the names that `aws emr create-default-roles` gives.
    pub fn service_role(&self) -> &str {
        self.service_role.as_deref().unwrap_or("EMR_DefaultRole")
    }

    pub fn instance_profile(&self) -> &str {
        self.instance_profile.as_deref().unwrap_or("EMR_EC2_DefaultRole")
    }

    pub fn start_timeout(&self) -> Seconds {
        self.start_timeout.map_or(Seconds(1800.0), |stated| stated.0)
    }

    pub fn idle_timeout(&self) -> Seconds {
        self.idle_timeout.map_or(Seconds(1800.0), |stated| stated.0)
    }
}

pub fn is_cluster_id(text: &str) -> bool {
    let plain = |rest: &str| !rest.is_empty() && rest.bytes().all(|it| it.is_ascii_alphanumeric());
    text.strip_prefix("j-").is_some_and(plain)
}

/// Hadoop reads a path as a URI and as a glob, and EMR's nodes fetch it by a command line.
fn is_plain_s3_url(url: &str) -> bool {
    let plain = |part: &str| {
        !["", ".", ".."].contains(&part)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-=".contains(c))
    };
    let path = ["s3://", "s3a://", "s3n://"].iter().find_map(|scheme| url.strip_prefix(scheme));
    url.len() <= LONGEST_STAGING
        && path.is_some_and(|path| path.trim_end_matches('/').split('/').all(plain))
}

pub(super) fn check(spec: &ClusterSpec) -> Result<(), Invalid> {
    let emr = &spec.emr;
    let on_emr = spec.provider == ProviderKind::Emr;
    require(on_emr || is_default(emr), "emr", "it is for provider emr", "remove it")?;
    require(
        emr.cluster.as_deref().is_none_or(is_cluster_id),
        "emr.cluster",
        "it is not a cluster's id",
        "write one such as j-2AXXXXXXGAPLF",
    )?;
    require(
        emr.release_number().is_some(),
        "emr.release",
        "it is not a release label",
        &format!("write one with three numbers, such as {DEFAULT_RELEASE}"),
    )?;
    require(
        emr.staging.as_deref().is_none_or(is_plain_s3_url),
        "emr.staging",
        "it is not an S3 URL that both Hadoop and EMR take as it is",
        &format!(
            "write s3://BUCKET/PREFIX with letters, digits and ._-= only, in {LONGEST_STAGING} characters"
        ),
    )?;
    let groups = emr.master_security_group.is_some();
    require(
        groups == emr.worker_security_group.is_some()
            && (groups || emr.service_security_group.is_none()),
        "emr",
        "EMR takes the master's and the workers' security groups only together",
        "give both master_security_group and worker_security_group, or no group",
    )?;
    let idle = emr.idle_timeout().0;
    require(
        idle == 0.0 || (60.0..=604_800.0).contains(&idle),
        "emr.idle_timeout",
        "EMR takes from one minute to seven days",
        "write one such as 30m, or 0s to turn it off",
    )?;
    require(emr.start_timeout().0 > 0.0, "emr.start_timeout", "it is zero", "write one such as 30m")
}
