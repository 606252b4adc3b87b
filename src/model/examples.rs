//! Slopes for one job, from the benchmarks whose counters are most like its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::load::{Load, Loads, Standing, Witness, typical};
use crate::trace::Phase;
use crate::units::Seconds;

/// A phase about this short is mostly noise, and counts for less.
const RESOLUTION: Seconds = Seconds(0.2);

/// One phase of one benchmark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub benchmark: String,
    pub phase: Phase,
    pub source: Load,
    pub target_s: Seconds,
}

/// None unless the suite had variations: the grid alone is better served by its lines.
pub(super) fn of(source: &[Witness], target: &[Witness]) -> Vec<Example> {
    if source.iter().all(|it| it.standing != Standing::Variation) {
        return Vec::new();
    }
    let benchmarks = source.iter().filter(|it| !matches!(it.standing, Standing::Sample(_)));
    let names: BTreeSet<&str> = benchmarks.map(|it| it.name.as_str()).collect();
    let example = |name: &str, phase| {
        let (source, target_s) =
            (typical(source, name, phase)?, typical(target, name, phase)?.time_s);
        Some(Example { benchmark: name.to_owned(), phase, source, target_s })
    };
    names
        .into_iter()
        .flat_map(|name| Phase::ALL.map(|phase| example(name, phase)))
        .flatten()
        .collect()
}

fn distance(one: &Load, other: &Load) -> f64 {
    (one.bytes / one.records / (other.bytes / other.records)).ln().abs()
}

/// For each phase that the job and some example have.
pub(super) fn slopes<'a>(
    examples: impl Iterator<Item = &'a Example> + Clone,
    job: &Loads,
) -> BTreeMap<Phase, f64> {
    let slope = |(&phase, load): (&Phase, &Load)| {
        let (mut sum, mut weights) = (0.0, 0.0);
        for example in examples.clone().filter(|it| it.phase == phase) {
            let time = example.source.time_s.min(example.target_s);
            let weight = time / (time + RESOLUTION) / (0.1 + distance(load, &example.source));
            sum += weight * (example.target_s / example.source.time_s).ln();
            weights += weight;
        }
        Some((phase, (sum / weights).exp())).filter(|(_, slope)| slope.is_finite())
    };
    job.iter().filter_map(slope).collect()
}
