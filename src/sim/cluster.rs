//! The simulated cluster: groups of typed nodes, which may join and leave during a replay.

use super::Resources;
use crate::spec::night::Scheduler;
use crate::trace::Fabric;
use crate::units::{ByteRate, Seconds};

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// Tasks' demands are stated for the first type.
    pub types: Vec<NodeType>,
    pub groups: Vec<NodeGroup>,
    pub scheduler: Scheduler,
    /// Each queue's weight; a job names its queue by its index here.
    pub queues: Vec<f64>,
    /// How often containers are handed out; zero for as soon as there is room.
    pub heartbeat: Seconds,
    pub fabric: Fabric,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NodeType {
    /// What it offers to containers.
    pub capacity: Resources,
    /// The cores that Spark's executors are given when they fill it, if its processor is known.
    pub cores_to_fill: Option<u32>,
    pub disk_rate: Option<ByteRate>,
    pub network_rate: Option<ByteRate>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NodeGroup {
    /// An index into the cluster's types.
    pub node_type: usize,
    pub count: u32,
    pub joins: Seconds,
    /// Tasks that run there then are lost, and run again elsewhere.
    pub leaves: Option<Seconds>,
}

impl Cluster {
    /// The same cluster with this many nodes of its first type, from start to end.
    pub fn of_size(&self, count: u32) -> Self {
        Self { groups: vec![NodeGroup { count, ..NodeGroup::default() }], ..self.clone() }
    }

    /// Those of all groups, whenever they are there.
    pub fn nodes(&self) -> u32 {
        self.groups.iter().map(|group| group.count).sum()
    }

    /// The groups that never leave.
    pub fn lasting(&self) -> impl Iterator<Item = &NodeGroup> {
        self.groups.iter().filter(|group| group.leaves.is_none())
    }

    /// What a node of the first type offers.
    pub fn usual_capacity(&self) -> Resources {
        self.types[0].capacity
    }

    /// How many of these containers the nodes hold, when each node holds at most `limit` and
    /// `masters` of them also hold a `master`.
    pub fn room_for(
        &self,
        container: Resources,
        (master, mut masters): (Resources, u32),
        limit: impl Fn(&NodeType) -> u32,
    ) -> u32 {
        let mut room = 0_u32;
        for group in &self.groups {
            let node = &self.types[group.node_type];
            let holds = |free: Resources| free.count(container).min(limit(node));
            let shared = masters.min(group.count);
            masters -= shared;
            room = room
                .saturating_add(holds(node.capacity.less(master)).saturating_mul(shared))
                .saturating_add(holds(node.capacity).saturating_mul(group.count - shared));
        }
        room
    }

    /// The rate at which a node can take in shuffled data while `tasks` tasks fetch.
    pub fn shuffle_rate(&self, node: &NodeType, tasks: usize) -> Option<ByteRate> {
        let nodes = f64::from(self.nodes());
        let fetching = nodes.min(tasks as f64);
        // Map output lies evenly on the nodes, so each link carries only what is beyond it.
        let link = node.network_rate.map(|rate| rate / (1.0 - 1.0 / nodes));
        let uplink = || {
            let rack = f64::from(self.fabric.nodes_per_rack?);
            let uplink = node.network_rate? * rack / self.fabric.oversubscription?;
            let fetching_in_rack = (fetching * rack / nodes).max(1.0);
            (rack < nodes).then(|| uplink / fetching_in_rack / (1.0 - rack / nodes))
        };
        let bisection = self.fabric.bisection.map(|rate| rate * 2.0 / fetching);
        let limits = [link, uplink(), bisection].into_iter().flatten();
        limits.filter(|_| nodes > 1.0).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
