//! What a pipeline runs on. What is `None` is still to be taken from elsewhere.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::error::{Error, Result};
use crate::trace::{Platform, Storage};
use crate::units::{ByteRate, Written, counted};

const MAX_NODES: u32 = 100_000;
const MAX_SLOTS: u32 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hardware {
    pub nodes: Option<u32>,
    /// Of each node, as are the slots.
    pub cores: Option<u32>,
    pub slots: Option<u32>,
    pub storage: Option<Storage>,
    #[serde(skip_serializing_if = "is_default")]
    pub network_rate: Option<Written<ByteRate>>,
}

impl Hardware {
    pub fn of(platform: &Platform, nodes: Option<u32>) -> Self {
        Self {
            nodes,
            cores: platform.hardware.vcpus.or(platform.hardware.cores),
            slots: platform.containers_per_node(),
            storage: Some(platform.storage),
            network_rate: platform.hardware.network_rate.map(Written),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            nodes: self.nodes.or(other.nodes),
            cores: self.cores.or(other.cores),
            slots: self.slots.or(other.slots),
            storage: self.storage.or(other.storage),
            network_rate: self.network_rate.or(other.network_rate),
        }
    }

    /// The nodes, and the cores and slots of all together. Unless told, a core has one slot.
    pub(super) fn totals(&self) -> Result<[u32; 3]> {
        let (Some(nodes), Some(cores)) = (self.nodes, self.cores.or(self.slots)) else {
            return Err(Error::input("the number of nodes, or of their cores, is unknown")
                .remedy("give them under `hardware`, or name a cluster spec that has them"));
        };
        let slots = self.slots.unwrap_or(cores);
        if !(1..=MAX_NODES).contains(&nodes)
            || [cores, slots].iter().any(|it| !(1..=MAX_SLOTS).contains(it))
        {
            return Err(Error::input(format!(
                "there cannot be {} of {} and {}",
                counted(nodes, "node"),
                counted(cores, "core"),
                counted(slots, "slot")
            ))
            .remedy(format!("give 1 to {MAX_NODES} nodes, and 1 to {MAX_SLOTS} cores and slots")));
        }
        Ok([nodes, nodes * cores, nodes * slots])
    }
}
