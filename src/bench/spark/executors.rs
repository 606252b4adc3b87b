//! The executors that fill a cluster for a suite's applications.

use crate::cluster::{Properties, properties};
use crate::history::settings::spark::{CLIENT_MODE_MASTER, heap_within};
use crate::trace::Platform;
use crate::units::Bytes;

/// In order of preference. Larger executors spend more of their time collecting garbage.
const CORES: [u32; 5] = [4, 5, 3, 2, 1];
/// The largest step by which YARN is usually told to round containers up.
const ROUNDING_MIB: u64 = 1024;

/// `stated` are the user's own properties, which may give the executors' cores.
pub fn filling(platform: &Platform, workers: u32, stated: &Properties) -> Properties {
    let tasks = platform.spark_tasks_per_node().unwrap_or(1).max(1);
    let stated_cores = stated.get("spark.executor.cores").and_then(|text| text.trim().parse().ok());
    let dividing = CORES.into_iter().find(|cores| tasks.is_multiple_of(*cores));
    let cores = stated_cores.filter(|&cores| cores > 0).or(dividing).unwrap_or(1);
    let on_a_node = (tasks / cores).max(1);
    let node = platform.sharing.node_memory.unwrap_or_default().mib();
    // Any node may be given the application master.
    let each = |master: u64| node.saturating_sub(master) / u64::from(on_a_node);
    let container = match platform.sharing.slots {
        Some(_) => each(CLIENT_MODE_MASTER.mib()),
        None => each(ROUNDING_MIB),
    };
    let container =
        if container >= ROUNDING_MIB { container - container % ROUNDING_MIB } else { container };
    properties([
        ("spark.executor.cores", cores.to_string()),
        ("spark.executor.instances", (on_a_node * workers).to_string()),
        ("spark.executor.memory", format!("{}m", heap_within(Bytes::from_mib(container)).mib())),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vcpu_gets_a_task_and_the_master_has_room() {
        let mut platform = Platform::default();
        platform.hardware.vcpus = Some(32);
        platform.sharing.node_memory = Some(Bytes::from_mib(122_880));
        let values = Vec::from_iter(filling(&platform, 3, &Properties::new()).into_values());
        // Eight containers of 14 GiB on each node.
        assert_eq!(values, ["4", "24", "13032m"]);
    }
}
