//! What a target's nodes offer.

use super::{Nodes, Target};
use crate::service::emr::defaults::usual_node_memory;
use crate::sim::learn::{LearntJob, PastCluster, Plan};
use crate::sim::{NodeType, Resources};
use crate::trace::Platform;
use crate::units::Bytes;

/// Stands for the memory of a node of which only the number of containers is known.
const UNKNOWN_MEMORY: Bytes = Bytes::from_mib(1 << 20);

/// Also returns the names of the custom resources that had to be assumed.
pub fn types(
    plan: &Plan,
    jobs: &[&LearntJob],
    past: Option<&PastCluster>,
    target: &Target,
) -> (Vec<NodeType>, Vec<String>) {
    let (seen, clusters) =
        (seen_on_a_node(plan, jobs), jobs.iter().filter_map(|it| plan.cluster_of(it)));
    let reduce_slots = clusters.map(|cluster| cluster.reduce_slots).max().unwrap_or(0);
    let (mut types, mut assumed) = (Vec::<NodeType>::new(), Vec::new());
    for nodes in target.nodes {
        let (platform, is_new) = (nodes.platform, nodes.is_elsewhere || past.is_none());
        let past_memory = past.filter(|it| it.sized).map(|it| Bytes::from_mib(it.capacity as u64));
        // Other executors may take all that the jobs' own type of node has, and no more.
        let for_others = platform
            .filter(|_| target.spark.resize_executors())
            .and_then(|it| offered_memory(it, true));
        let memory =
            platform.and_then(|it| offered_memory(it, is_new)).or(past_memory.max(for_others));
        let mut capacity = Resources {
            memory: memory.unwrap_or(UNKNOWN_MEMORY).0.max(1),
            vcores: platform
                .and_then(|it| it.sharing.node_vcores)
                .unwrap_or(Resources::UNCOUNTED_VCORES),
            reduce_slots: target.slots.map_or(reduce_slots, |slots| slots.reduce),
            custom: seen.custom,
        };
        let slots = |nodes: &Nodes| target.slots.map(|it| it.map).or(nodes.platform?.sharing.slots);
        if let Some((first, first_slots)) = types.first().zip(slots(&target.nodes[0])) {
            // Containers are slots of the first type, so the others are measured in those.
            let slot = first.capacity.slot(first_slots).memory;
            capacity.memory = slots(nodes).map_or(capacity.memory, |slots| slot * u64::from(slots));
        }
        for (name, amount) in plan.custom_resources.iter().zip(&mut capacity.custom) {
            match platform.and_then(|platform| offered_custom(platform, name)) {
                Some(offered) => *amount = offered,
                None if nodes.is_elsewhere && *amount > 0 => assumed.push(name.clone()),
                None => {}
            }
        }
        let hardware = platform.map(|platform| &platform.hardware);
        let measured_rate = nodes.speed.and_then(|speed| speed.platforms().1.hardware.network_rate);
        types.push(NodeType {
            capacity,
            cores_to_fill: cores_to_fill(nodes, past, seen.vcores, target),
            disk_rate: hardware.and_then(|it| it.disk_rate).filter(|rate| rate.0 > 0.0),
            network_rate: hardware
                .and_then(|it| it.network_rate)
                .or(measured_rate)
                .filter(|rate| rate.0 > 0.0),
        });
    }
    (types, assumed)
}

/// What a node offers to YARN. On a job's own nodes its history knows better than a rule.
pub fn offered_memory(platform: &Platform, is_new: bool) -> Option<Bytes> {
    platform.sharing.node_memory.or(usual_node_memory(&platform.hardware).filter(|_| is_new))
}

fn offered_custom(platform: &Platform, name: &str) -> Option<u16> {
    let stated = platform.hardware.resources.get(name).copied();
    // EC2 names its families with GPUs g and p, and those with FPGAs f.
    let families: &[char] = match name {
        "gpu" => &['g', 'p', 'G', 'P'],
        "fpga" => &['f', 'F'],
        _ => return stated,
    };
    let has_none =
        platform.hardware.instance_type.as_ref().is_some_and(|it| !it.starts_with(families));
    stated.or(has_none.then_some(0))
}

/// The cores and custom resources that executors were seen to hold on one node.
fn seen_on_a_node(plan: &Plan, jobs: &[&LearntJob]) -> Resources {
    let mut most = Resources::default();
    for job in jobs.iter().filter(|job| job.plan.engine.spark().is_some()) {
        let Some(past) = plan.cluster_of(job) else { continue };
        for (stage, learnt) in job.plan.stages.iter().zip(&job.stages) {
            let executors = past.containers_seen(job.job, learnt.stage);
            most.vcores = most.vcores.max(stage.container.vcores.saturating_mul(executors));
            for (most, each) in most.custom.iter_mut().zip(stage.container.custom) {
                *most = (*most).max(each.saturating_mul(executors.try_into().unwrap_or(u16::MAX)));
            }
        }
    }
    most
}

/// One core for each vCPU, or as many more as the history's executors had.
fn cores_to_fill(
    nodes: &Nodes,
    past: Option<&PastCluster>,
    seen: u32,
    target: &Target,
) -> Option<u32> {
    let vcpus = |platform: Option<&Platform>| platform?.hardware.vcpus;
    let stated =
        nodes.platform.and_then(|it| it.sharing.slots.map(|_| u32::MAX).or(it.sharing.node_vcores));
    let crowding =
        vcpus(target.source).map_or(1.0, |had| (f64::from(seen) / f64::from(had)).max(1.0));
    let by_vcpus = vcpus(nodes.platform).map(|vcpus| (f64::from(vcpus) * crowding).round() as u32);
    let own = past.and_then(|cluster| cluster.vcores).filter(|_| !nodes.is_elsewhere);
    stated.or(by_vcpus).or(own.map(|vcores| vcores.max(seen)))
}
