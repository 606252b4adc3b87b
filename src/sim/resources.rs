//! What a node offers, and what a container takes of it.

use crate::trace::Container;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// In bytes. A slot counts as an equal part of its node's memory.
    pub memory: u64,
    pub vcores: u32,
    /// Only on nodes that set slots aside for reduces.
    pub reduce_slots: u32,
    /// GPUs and the like, in the order of the plan's list of their names.
    pub custom: [u16; Self::CUSTOM_KINDS],
}

impl From<Container> for Resources {
    fn from(container: Container) -> Self {
        Self { memory: container.memory.0, vcores: container.vcores, ..Self::default() }
    }
}

impl Resources {
    pub const CUSTOM_KINDS: usize = 4;
    /// The vcores of a node whose scheduler does not count them.
    pub const UNCOUNTED_VCORES: u32 = u32::MAX;
    pub const REDUCE_SLOT: Self =
        Self { memory: 0, vcores: 0, reduce_slots: 1, custom: [0; Self::CUSTOM_KINDS] };

    pub fn of_memory(memory: u64) -> Self {
        Self { memory, ..Self::default() }
    }

    /// One of a node's equal slots.
    pub fn slot(self, slots: u32) -> Self {
        Self::of_memory(self.memory / u64::from(slots.max(1)))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    #[inline]
    pub fn holds(self, other: Self) -> bool {
        (self.memory >= other.memory)
            && (self.vcores >= other.vcores)
            && (self.reduce_slots >= other.reduce_slots)
            && (other.custom == [0; Self::CUSTOM_KINDS]
                || std::iter::zip(self.custom, other.custom).all(|(have, need)| have >= need))
    }

    /// How many of `other` fit.
    pub fn count(self, other: Self) -> u32 {
        let each = std::iter::zip(self.amounts(), other.amounts());
        let least = each.filter_map(|(have, need)| have.checked_div(need)).min();
        least.and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX)
    }

    /// The part of a node that this takes, in the resource that runs out first.
    pub fn part_of(self, node: Self) -> f64 {
        let each = std::iter::zip(self.amounts(), node.amounts()).filter(|(_, have)| *have > 0);
        each.map(|(need, have)| need as f64 / have as f64).fold(0.0, f64::max)
    }

    #[inline]
    pub fn less(self, other: Self) -> Self {
        Self {
            memory: self.memory.saturating_sub(other.memory),
            vcores: self.vcores.saturating_sub(other.vcores),
            reduce_slots: self.reduce_slots.saturating_sub(other.reduce_slots),
            custom: std::array::from_fn(|kind| {
                self.custom[kind].saturating_sub(other.custom[kind])
            }),
        }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self {
            memory: self.memory.saturating_add(other.memory),
            vcores: self.vcores.saturating_add(other.vcores),
            reduce_slots: self.reduce_slots.saturating_add(other.reduce_slots),
            custom: std::array::from_fn(|kind| {
                self.custom[kind].saturating_add(other.custom[kind])
            }),
        }
    }

    fn amounts(self) -> impl Iterator<Item = u64> {
        let standard = [self.memory, self.vcores.into(), self.reduce_slots.into()];
        standard.into_iter().chain(self.custom.map(u64::from))
    }
}
