//! The nodes that `--cluster` names: those of a spec, or an instance type.

use std::path::Path;

use crate::catalogue::instance_types::InstanceType;
use crate::catalogue::prices::PriceList;
use crate::error::Result;
use crate::spec::ClusterSpec;
use crate::trace::{Platform, looks_like_instance_type};

#[derive(Clone)]
pub struct Nodes {
    pub platform: Platform,
    /// Only a spec says how many there are.
    pub workers: Option<u32>,
}

impl Nodes {
    pub fn named(name: &Path, prices: Option<&PriceList>) -> Result<Self> {
        let is_type = |text: &&str| {
            looks_like_instance_type(text) || InstanceType::find(text, prices).is_some()
        };
        match name.to_str().filter(is_type).filter(|_| !name.is_file()) {
            Some(text) => {
                Ok(Self { platform: InstanceType::named(text, prices)?.platform(), workers: None })
            }
            None => {
                let spec = ClusterSpec::load(name)?;
                Ok(Self { platform: spec.platform(), workers: Some(spec.all_workers()) })
            }
        }
    }

    pub fn if_named(name: Option<&Path>, prices: Option<&PriceList>) -> Result<Option<Self>> {
        name.map(|name| Self::named(name, prices)).transpose()
    }
}
