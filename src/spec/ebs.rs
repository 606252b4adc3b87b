//! The EBS volumes that `aws.ebs` stands for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ClusterSpec;
use super::yaml::{Invalid, require};
use crate::trace::ProviderKind;

/// EMR's limits on a node's volumes.
pub const LARGEST_VOLUME_GIB: u64 = 1024;
pub const MOST_VOLUMES: u64 = 23;
/// What a gp3 volume gives for the price of its size, in MiB/s.
pub const INCLUDED_THROUGHPUT: u32 = 125;
pub const INCLUDED_IOPS: i32 = 3000;
/// More would need more IOPS than are included.
pub const GREATEST_THROUGHPUT: u32 = 750;
/// EMR's own volumes are gp2, which reach 250 MiB/s above this size.
const LARGEST_SLOW_GIB: u64 = 170;
const FAST_THROUGHPUT: u32 = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VolumeType {
    Gp2,
    Gp3,
    St1,
    Sc1,
}

impl VolumeType {
    pub const ALL: [Self; 4] = [Self::Gp2, Self::Gp3, Self::St1, Self::Sc1];

    pub fn name(self) -> &'static str {
        ["gp2", "gp3", "st1", "sc1"][self as usize]
    }

    pub fn smallest_gib(self) -> u64 {
        match self {
            Self::Gp2 | Self::Gp3 => 10,
            Self::St1 | Self::Sc1 => 125,
        }
    }
}

/// The volumes of one node, which are all alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Volumes {
    pub count: u64,
    pub gib: u64,
    pub kind: VolumeType,
    /// In MiB/s. Only for gp3, since the other types' speed follows from their size.
    pub throughput: Option<u32>,
}

/// The number of EMR's own volumes, from its management guide's "Instance storage".
fn usual_count(instance_type: &str) -> u64 {
    match instance_type.trim().to_lowercase().rsplit('.').next() {
        Some("nano" | "micro" | "small" | "medium" | "large") => 1,
        Some("xlarge") => 2,
        _ => 4,
    }
}

impl Volumes {
    /// `None` without `aws.ebs`, when a node has what EMR or its image gives it.
    pub fn of(spec: &ClusterSpec, instance_type: &str) -> Option<Self> {
        let total = spec.aws.ebs.map(|size| size.0.mib().div_ceil(1024)).filter(|&gib| gib > 0)?;
        // gp2 lives on burst credits, so its speed would change during a run.
        let kind = spec.emr.ebs_type.unwrap_or(VolumeType::Gp3);
        let usual = usual_count(instance_type).min(total / kind.smallest_gib());
        let count =
            spec.emr.ebs_volumes.map_or(usual.max(total.div_ceil(LARGEST_VOLUME_GIB)), u64::from);
        let gib = total.div_ceil(count.max(1));
        let stated = spec.aws.ebs_throughput.map(|rate| mib_a_second(rate.0.0));
        let like_gp2 = if gib > LARGEST_SLOW_GIB { FAST_THROUGHPUT } else { INCLUDED_THROUGHPUT };
        if spec.provider == ProviderKind::Ec2 {
            // One volume stands for all that EMR would attach, so that the two can be compared.
            let together = (u64::from(like_gp2) * count).min(GREATEST_THROUGHPUT.into()) as u32;
            return Some(Self {
                count: 1,
                gib: total,
                kind,
                throughput: stated.or(Some(together)),
            });
        }
        let throughput = (kind == VolumeType::Gp3).then(|| stated.unwrap_or(like_gp2));
        Some(Self { count, gib, kind, throughput })
    }

    /// The MiB/s that are billed on top of the size.
    pub fn billed_throughput(self) -> u64 {
        let each = self.throughput.map_or(0, |all| all.saturating_sub(INCLUDED_THROUGHPUT));
        self.count * u64::from(each)
    }
}

fn mib_a_second(bytes_a_second: f64) -> u32 {
    (bytes_a_second / f64::from(1 << 20)).round() as u32
}

pub(super) fn check(spec: &ClusterSpec) -> Result<(), Invalid> {
    let (aws, emr) = (&spec.aws, &spec.emr);
    for (keys, is_given) in [
        ("aws.ebs_throughput", aws.ebs_throughput.is_some()),
        ("emr.ebs_volumes", emr.ebs_volumes.is_some()),
    ] {
        let applies = !is_given || aws.ebs.is_some_and(|size| size.0.0 > 0);
        require(applies, keys, "it describes volumes that have no size", "add aws.ebs")?;
    }
    require(
        emr.ebs_volumes.is_none_or(|count| (1..=MOST_VOLUMES).contains(&count.into())),
        "emr.ebs_volumes",
        "it is out of range",
        &format!("write a number from 1 to {MOST_VOLUMES}"),
    )?;
    let Some(rate) = aws.ebs_throughput else { return Ok(()) };
    require(
        emr.ebs_type.is_none_or(|kind| kind == VolumeType::Gp3),
        "aws.ebs_throughput",
        "only gp3 volumes have a throughput that can be chosen",
        "remove it, or emr.ebs_type",
    )?;
    require(
        (INCLUDED_THROUGHPUT..=GREATEST_THROUGHPUT).contains(&mib_a_second(rate.0.0)),
        "aws.ebs_throughput",
        "it is out of range",
        &format!("write from {INCLUDED_THROUGHPUT} MiB/s to {GREATEST_THROUGHPUT} MiB/s"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn volumes_are_as_many_and_as_fast_as_emrs_own() {
        for (provider, instance_type, keys, expected) in [
            ("emr", "m4.large", "aws: {ebs: 32 GiB}", (1, 32, Some(125))),
            ("emr", "m5.xlarge", "aws: {ebs: 64 GiB}", (2, 32, Some(125))),
            ("emr", "m5.8xlarge", "aws: {ebs: 512 GiB}", (4, 128, Some(125))),
            ("emr", "m5.12xlarge", "aws: {ebs: 768 GiB}", (4, 192, Some(250))),
            ("emr", "m5.8xlarge", "aws: {ebs: 25 GiB}", (2, 13, Some(125))),
            ("emr", "m5.xlarge", "aws: {ebs: 3 TiB}", (3, 1024, Some(250))),
            ("emr", "m5.xlarge", "aws: {ebs: 200 GiB}, emr: {ebs_type: st1}", (1, 200, None)),
            ("emr", "m5.xlarge", "aws: {ebs: 90 GiB}, emr: {ebs_volumes: 3}", (3, 30, Some(125))),
            ("ec2", "m5.2xlarge", "aws: {ebs: 128 GiB}", (1, 128, Some(500))),
            ("ec2", "m5.24xlarge", "aws: {ebs: 2 TiB}", (1, 2048, Some(750))),
            ("ec2", "m5.xlarge", "aws: {ebs: 9 GiB, ebs_throughput: 300 MiB/s}", (1, 9, Some(300))),
        ] {
            let spec = ClusterSpec::parse(&format!("{{provider: {provider}, {keys}}}")).unwrap();
            let Volumes { count, gib, throughput, .. } = Volumes::of(&spec, instance_type).unwrap();
            assert_eq!((count, gib, throughput), expected, "{instance_type}: {keys}");
        }
    }
}
