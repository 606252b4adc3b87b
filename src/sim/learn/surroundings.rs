//! What one job must know of the others that it is learnt with.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{JobRecord, Span, sort_key};
use crate::sim::Resources;
use crate::trace::Engine;
use crate::units::Seconds;

/// A container that starts within this time of another's end on its host took over its room. A
/// judgement that allows for a heartbeat and an executor's launch.
const LONGEST_HANDOVER: Seconds = Seconds(30.0);

pub struct Surroundings {
    /// The first few of the custom resources that any job asks for.
    pub custom_resources: Vec<String>,
    /// For each host, when containers ended there, in order, and whose they were.
    releases: FxHashMap<u32, Vec<(Seconds, usize)>>,
}

impl Surroundings {
    pub fn of(records: &[JobRecord]) -> Self {
        let profiles = records.iter().flat_map(|record| record.job.profiles.values());
        let names = BTreeSet::from_iter(profiles.flat_map(|it| it.custom()).map(|(name, _)| name));
        let mut releases = FxHashMap::<u32, Vec<_>>::default();
        if records.iter().any(|record| record.shared && record.job.engine == Engine::Spark) {
            for record in records.iter().filter(|record| record.shared) {
                let tasks = record.all_spans().filter(|_| record.executors.is_empty());
                for span in record.executors.iter().copied().chain(tasks) {
                    releases.entry(span.host).or_default().push((span.to, record.index));
                }
            }
            releases.values_mut().for_each(|ends| ends.sort_unstable_by_key(|end| sort_key(end.0)));
        }
        let custom_resources =
            names.into_iter().take(Resources::CUSTOM_KINDS).map(str::to_owned).collect();
        Self { custom_resources, releases }
    }

    /// Whether a container of this job began in room that another job gave up after `since`.
    pub fn took_over(&self, record: &JobRecord, life: Span, since: Seconds) -> bool {
        let Some(ends) = self.releases.get(&life.host) else { return false };
        let before = &ends[..ends.partition_point(|end| end.0 <= life.from)];
        let mut recent =
            before.iter().rev().take_while(|end| end.0 > since.max(life.from - LONGEST_HANDOVER));
        recent.any(|&(_, job)| job != record.index)
    }
}
