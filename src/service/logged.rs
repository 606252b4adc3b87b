//! What a log says of its cluster. Each service reads it in its own way, and it is kept among the
//! job's settings under these names.

use serde_json::Value;

pub const MASTER_TYPE: &str = "node.master_type";
pub const REGION: &str = "node.region";
/// The service's own name for its software, such as `emr-7.1.0`.
pub const RELEASE: &str = "service.release";
pub const SPOT: &str = "node.spot";
/// How many workers stay on demand beside spot nodes.
pub const ON_DEMAND: &str = "node.on_demand";
pub const VOLUMES_GIB: &str = "node.volumes_gib";
/// The limits of autoscaling.
pub const LEAST_WORKERS: &str = "node.least";
pub const MOST_WORKERS: &str = "node.most";
/// As `Hosting` has them.
pub const ACCELERATED: &str = "service.accelerated";
pub const SHARED: &str = "service.shared";

/// Names and values, which must still pass the allow-list of settings.
pub type Facts = Vec<(&'static str, String)>;

/// The properties at the start of an event log.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub spark: &'a Value,
    pub system: &'a Value,
}

impl<'a> Environment<'a> {
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.spark[key].as_str()
    }

    pub fn has_key_from(self, prefix: &str) -> bool {
        self.spark.as_object().is_some_and(|all| all.keys().any(|key| key.starts_with(prefix)))
    }

    /// The parts of the name of the driver's host.
    pub fn driver_host(self) -> Vec<&'a str> {
        self.text("spark.driver.host").unwrap_or_default().split('.').collect()
    }
}

/// Those that have a value.
pub fn known<const N: usize>(facts: [(&'static str, Option<String>); N]) -> Facts {
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

pub fn when(holds: bool) -> Option<String> {
    holds.then(|| "true".to_owned())
}
