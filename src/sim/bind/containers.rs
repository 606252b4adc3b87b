//! What each container takes of a target's node.

use super::Target;
use super::node::offered_memory;
use crate::service;
use crate::sim::learn::{LearntJob, LearntStage, PastCluster, has_reduce_slots, rounded};
use crate::sim::{JobPlan, NodeType, Resources};
use crate::trace::{Container, Engine, Platform, TaskKind};
use crate::units::Bytes;

/// YARN's own defaults, 8 GiB for containers of 1 GiB, for where nothing else is known.
pub const DEFAULT_CONTAINERS: u32 = 8;

/// Where the node shape came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Stated,
    Learnt,
    /// Learnt from nodes that may have had room for more.
    LearntUnfilled,
    Assumed,
}

/// One job on the first type of a target's nodes.
pub struct Fitting<'a> {
    pub learnt: &'a LearntJob<'a>,
    pub past: Option<&'a PastCluster>,
    pub node: &'a NodeType,
    pub target: &'a Target<'a>,
}

impl Fitting<'_> {
    /// Replaces what the job asked for by what it is given.
    pub fn size_containers(&self, job: &mut JobPlan) -> Basis {
        job.master = self.master();
        let mut weakest = Basis::Stated;
        for (place, (stage, learnt)) in job.stages.iter_mut().zip(&self.learnt.stages).enumerate() {
            let (container, basis) = self.container(stage.container, learnt);
            let custom =
                stage.container.custom.map(|it| if self.target.slots.is_some() { 0 } else { it });
            stage.container = Resources { custom, ..container };
            weakest = weakest.max(basis);
            if let Some((application, past)) = job.engine.spark_mut().zip(self.past)
                && basis != Basis::Stated
                && self.node.cores_to_fill.is_none()
            {
                let group = &mut application.groups[application.stages[place].group];
                let seen = past.containers_seen(self.learnt.job, learnt.stage);
                let had = learnt.stage.container.filter(|_| application.is_resized);
                let seen = had.map_or(seen, |it| seen.saturating_mul(it.vcores) / group.cores);
                group.seen_on_a_node = Some(seen.max(1));
            }
        }
        weakest
    }

    fn container(&self, asked: Resources, learnt: &LearntStage) -> (Resources, Basis) {
        let (job, node) = (self.learnt.job, self.node.capacity);
        let is_reduce = learnt.stage.kind == TaskKind::Reduce;
        if let Some(slots) = self.target.slots {
            return (
                if is_reduce { Resources::REDUCE_SLOT } else { node.slot(slots.map) },
                Basis::Stated,
            );
        }
        let vcores = asked.vcores.max(1);
        let resized = if is_reduce { self.target.reduce_memory } else { self.target.map_memory };
        let own = (asked.memory > 0).then_some(Bytes(asked.memory));
        let memory = resized.filter(|_| job.engine != Engine::Spark).or(own);
        let container = memory.map(|memory| Container { memory, vcores });
        let stated = self.platform().and_then(|platform| {
            let sharing = platform.sharing;
            let for_each_task = if is_reduce { sharing.reduce_memory } else { sharing.map_memory };
            let usual = for_each_task.map(|it| Container {
                memory: Bytes(it.0.saturating_mul(learnt.seats.into())),
                vcores,
            });
            let by_size = || self.by_size(platform, container.or(usual)?);
            let cores = if job.engine == Engine::Spark { vcores } else { 1 };
            let by_vcpus = || {
                platform.hardware.vcpus.filter(|_| self.is_new()).map(|it| node.slot(it / cores))
            };
            sharing
                .slots
                .map(|slots| node.slot(slots / learnt.seats))
                .or_else(by_size)
                .or_else(by_vcpus)
        });
        match (stated, self.past) {
            (Some(container), _) => (container, Basis::Stated),
            (None, Some(past)) => {
                let basis = if past.seen_full { Basis::Learnt } else { Basis::LearntUnfilled };
                match has_reduce_slots(job, learnt.stage.kind) {
                    true => (Resources::REDUCE_SLOT, basis),
                    false => (self.same_part(past, past.size(job, container)), basis),
                }
            }
            (None, None) => (node.slot(DEFAULT_CONTAINERS / learnt.seats), Basis::Assumed),
        }
    }

    fn master(&self) -> Resources {
        let platform = self.platform();
        if self.target.slots.is_some() || platform.is_some_and(|it| it.sharing.slots.is_some()) {
            return Resources::default();
        }
        let job = self.learnt.job;
        let stated = platform.and_then(|platform| {
            // A platform's figure is MapReduce's; Spark sizes its own master.
            let usual = platform.sharing.master_memory.filter(|_| job.engine != Engine::Spark);
            let usual = usual.map(|memory| Container { memory, vcores: 1 });
            self.by_size(platform, usual.or(self.target.spark.master_of(job))?)
        });
        let learnt = self
            .past
            .filter(|_| !self.is_new())
            .map(|past| self.same_part(past, self.learnt.master_size));
        stated.or(learnt).unwrap_or_default()
    }

    fn platform(&self) -> Option<&Platform> {
        self.target.nodes[0].platform
    }

    /// Whether the job's history says nothing of these nodes.
    fn is_new(&self) -> bool {
        self.target.nodes[0].is_elsewhere || self.past.is_none()
    }

    /// As much of this node as `size` was of the job's own.
    fn same_part(&self, past: &PastCluster, size: f64) -> Resources {
        Resources::of_memory((size * self.node.capacity.memory as f64 / past.capacity) as u64)
    }

    /// `None` if the platform does not say how much memory it has.
    fn by_size(&self, platform: &Platform, container: Container) -> Option<Resources> {
        offered_memory(platform, self.is_new() || self.target.spark.resize_executors())?;
        let stated = platform.software.properties.get("yarn.scheduler.minimum-allocation-mb");
        let stated = stated.and_then(|mib| mib.trim().parse().ok()).map(Bytes::from_mib);
        let step = stated.or(service::of(platform).container_step());
        let memory = match step.filter(|step| step.0 > 0) {
            Some(step) => Bytes(container.memory.0.div_ceil(step.0).saturating_mul(step.0)),
            // Spark asks for odd sizes, which the history's own scheduler shows how to round.
            None if self.learnt.job.engine == Engine::Spark => {
                Bytes::from_mib(rounded(self.learnt.job, container.memory.mib() as f64) as u64)
            }
            None => container.memory,
        };
        Some(Container { memory: memory.max(Bytes(1)), ..container }.into())
    }
}
