//! A cluster's workers beyond its core nodes, and how they come and go. Doc comments here become
//! the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::{Percent, Seconds, Written};

/// Workers that are alike, and hold no HDFS.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TaskGroup {
    /// That of the core nodes if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_type: Option<String>,
    /// With `scaling`, the last group takes what `scaling.max` leaves, and needs no number.
    pub workers: u32,
    /// Whether they are spot instances.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub spot: bool,
    /// When they join, from the start of the workload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joins_at: Option<Written<Seconds>>,
    /// When they are taken away, with their tasks and their shuffle output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaves_at: Option<Written<Seconds>>,
}

/// The limits between which the number of workers follows the work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    pub min: u32,
    pub max: u32,
    /// From the request for a node until it takes tasks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_delay: Option<Written<Seconds>>,
    /// How long a node is idle before it is given up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_delay: Option<Written<Seconds>>,
}

/// What spot instances cost, and how often they are lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpotTerms {
    /// Off the on-demand price. It replaces the price file's spot prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discount: Option<Written<Percent>>,
    /// The part of the spot nodes that is interrupted in an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interruptions_per_hour: Option<Written<Percent>>,
    /// From an interruption until another node takes tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacement_delay: Option<Written<Seconds>>,
}

// These defaults are assumptions, which `docs/reference/fleets.md` lists.
impl Scaling {
    pub fn out_delay(&self) -> Seconds {
        self.out_delay.map_or(Seconds(300.0), |it| it.0)
    }

    pub fn in_delay(&self) -> Seconds {
        self.in_delay.map_or(Seconds(300.0), |it| it.0)
    }
}

impl SpotTerms {
    pub fn discount(&self) -> Percent {
        self.discount.map_or(Percent(0.6), |it| it.0)
    }

    pub fn interruptions_per_hour(&self) -> Percent {
        self.interruptions_per_hour.map_or(Percent(0.05), |it| it.0)
    }

    pub fn replacement_delay(&self) -> Seconds {
        self.replacement_delay.map_or(Seconds(300.0), |it| it.0)
    }
}

/// The shape of a cluster. Any other number of workers keeps its proportions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fleet {
    /// Zero where there are no task groups and no scaling.
    pub core: u32,
    pub task_groups: Vec<TaskGroup>,
    pub scaling: Option<Scaling>,
    pub spot: SpotTerms,
}

impl Fleet {
    /// From a spec's keys. With scaling, the last group grows or shrinks to fit the maximum.
    pub fn new(core: u32, groups: &[TaskGroup], scaling: Option<Scaling>, spot: SpotTerms) -> Self {
        let core = if groups.is_empty() && scaling.is_none() { 0 } else { core };
        let mut fleet = Self { core, task_groups: groups.to_vec(), scaling, spot };
        if let Some(scaling) = scaling {
            let all = fleet.workers();
            let last = fleet.task_groups.last_mut().map_or(&mut fleet.core, |it| &mut it.workers);
            *last = scaling.max.saturating_sub(all - *last);
        }
        fleet
    }

    /// At its largest; zero if it leaves the number open.
    pub fn workers(&self) -> u32 {
        self.counts().fold(0, u32::saturating_add)
    }

    /// The core nodes, and then each task group.
    pub fn counts(&self) -> impl Iterator<Item = u32> {
        [self.core].into_iter().chain(self.task_groups.iter().map(|group| group.workers))
    }

    /// The same shape with this many workers at most, of which at least one is a core node.
    pub fn of_size(&self, workers: u32) -> Self {
        let had = f64::from(self.workers().max(1));
        let (mut fleet, mut so_far, mut given) = (self.clone(), 0.0, 0);
        // From the last group back, so that rounding never takes a node from the core.
        for group in fleet.task_groups.iter_mut().rev() {
            so_far += f64::from(group.workers);
            let due = (so_far * f64::from(workers) / had + 1e-9) as u32;
            group.workers = due.min(workers.saturating_sub(1)) - given;
            given += group.workers;
        }
        fleet.core = workers - given;
        fleet.scaling =
            self.scaling.map(|it| Scaling { min: it.min.min(workers), max: workers, ..it });
        fleet
    }

    /// The nodes that HDFS can count on.
    pub fn lasting_core(&self) -> u32 {
        self.scaling.map_or(self.core, |scaling| scaling.min.min(self.core))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_keeps_the_proportions_and_a_core_node() {
        let group = |workers| TaskGroup { workers, ..TaskGroup::default() };
        let fleet = Fleet::new(2, &[group(4), group(6)], None, SpotTerms::default());
        let counts = |workers| Vec::from_iter(fleet.of_size(workers).counts());
        assert_eq!([counts(12), counts(24), counts(1)], [[2, 4, 6], [4, 8, 12], [1, 0, 0]]);
        assert!((1..200).all(|size| fleet.of_size(size).workers() == size && counts(size)[0] > 0));
        assert_eq!(Fleet::default().of_size(7).core, 7);
    }
}
