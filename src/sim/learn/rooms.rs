//! How much of a simulated node each container takes.

use super::Target;
use super::site::Site;
use super::timeline::Seen;
use crate::sim::Room;
use crate::spec::emr_defaults::usual_node_memory;
use crate::trace::{Container, Engine, Platform, Stage, TaskKind};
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

pub struct Rooms<'a> {
    pub seen: &'a Seen<'a>,
    pub site: Option<&'a Site>,
    pub target: &'a Target<'a>,
}

impl Rooms<'_> {
    /// The room of one task, or of one executor with `cores` seats.
    pub fn task(&self, stage: &Stage, cores: u32) -> (Room, Basis) {
        let is_reduce = stage.kind == TaskKind::Reduce;
        if let Some(slots) = self.target.slots {
            let room =
                if is_reduce { Room::reduce_slot(slots.reduce) } else { Room::one_of(slots.map) };
            return (room, Basis::Stated);
        }
        let resized = if is_reduce { self.target.reduce_memory } else { self.target.map_memory };
        let resized = resized.filter(|_| self.seen.job.engine != Engine::Spark);
        let vcores = stage.container.map_or(cores, |it| it.vcores);
        let container = resized.map(|memory| Container { memory, vcores }).or(stage.container);
        let by_count = |slots: u32| Room::one_of(slots / cores);
        let stated = self.target.platform.and_then(|platform| {
            let sharing = platform.sharing;
            let usual = if is_reduce { sharing.reduce_memory } else { sharing.map_memory };
            let usual =
                usual.map(|it| Container { memory: Bytes(it.0 * u64::from(cores)), vcores });
            let by_size = || self.by_size(platform, container.or(usual)?);
            let by_vcpus = || platform.hardware.vcpus.filter(|_| self.is_elsewhere()).map(by_count);
            sharing.slots.map(by_count).or_else(by_size).or_else(by_vcpus)
        });
        match (stated, self.site) {
            (Some(room), _) => (room, Basis::Stated),
            (None, Some(site)) => {
                let basis = if site.seen_full { Basis::Learnt } else { Basis::LearntUnfilled };
                (site.room(self.seen, stage.kind, container), basis)
            }
            (None, None) => (by_count(DEFAULT_CONTAINERS), Basis::Assumed),
        }
    }

    pub fn master(&self) -> Room {
        let platform = self.target.platform;
        if self.target.slots.is_some() || platform.is_some_and(|it| it.sharing.slots.is_some()) {
            return Room::default();
        }
        let stated = platform.and_then(|platform| {
            let usual =
                platform.sharing.master_memory.map(|memory| Container { memory, vcores: 1 });
            self.by_size(platform, usual.or(self.seen.job.master_container)?)
        });
        let learnt = self.site.filter(|_| !self.is_elsewhere()).map(|it| it.master_room(self.seen));
        stated.or(learnt).unwrap_or_default()
    }

    fn is_elsewhere(&self) -> bool {
        self.target.is_elsewhere || self.site.is_none()
    }

    fn by_size(&self, platform: &Platform, container: Container) -> Option<Room> {
        let usual = usual_node_memory(&platform.hardware).map(|it| it.0 as f64);
        let stated = platform.sharing.node_memory.map(|it| it.0 as f64);
        let memory = stated.or(usual.filter(|_| self.is_elsewhere()))?;
        let vcores = platform.sharing.node_vcores.map(f64::from);
        Some(Room {
            pool: Room::part(container.memory.0 as f64, memory).max(1),
            vcores: vcores.map_or(0, |all| Room::part(container.vcores.into(), all)),
            reduce_slots: 0,
        })
    }
}
