//! Slopes for one job, from the benchmarks whose counters are most like its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::load::{Load, Loads, RunLoads, Standing, typical};
use crate::trace::Phase;
use crate::units::Seconds;

const RESOLUTION: Seconds = Seconds(0.1);
/// About what a JVM takes to load and compile a phase's code.
const WARM: Seconds = Seconds(2.0);
/// The collector's share of a task that hardly allocates.
const USUAL_COLLECTOR: f64 = 0.02;
/// Examples within this distance count much alike, which averages their noise.
const NEAR: f64 = 1.0;

/// One phase of one benchmark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub benchmark: String,
    pub phase: Phase,
    pub source: Load,
    pub target_s: Seconds,
}

/// None unless the suite had variations: the grid alone is better served by its lines.
pub(super) fn of(source: &[RunLoads], target: &[RunLoads]) -> Vec<Example> {
    if source.iter().all(|it| it.standing != Standing::Variation) {
        return Vec::new();
    }
    let benchmarks = source.iter().filter(|it| !matches!(it.standing, Standing::Sample(_)));
    let names: BTreeSet<&str> = benchmarks.map(|it| it.name.as_str()).collect();
    let example = |name: &str, phase| {
        // Fibonacci is like no real code, and the variations' kernels can stand in for it.
        let is_of_grid = |it: &RunLoads| it.name == name && it.standing == Standing::Grid;
        if matches!(phase, Phase::Map | Phase::Reduce) && source.iter().any(is_of_grid) {
            return None;
        }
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

/// Logarithms, so that a difference of one is a factor of e.
fn traits(load: &Load) -> [f64; 3] {
    let Load { time_s, records, collector } = *load;
    // Fixed costs weigh on a short phase; beyond a few seconds, length no longer matters.
    let length = (time_s + RESOLUTION) / (time_s + WARM);
    [length, time_s.0 / records, collector + USUAL_COLLECTOR].map(f64::ln)
}

/// What a history does not count plays no part.
fn likeness(one: &Load, other: &Load) -> f64 {
    let gaps = std::iter::zip(traits(one), traits(other)).map(|(ours, theirs)| ours - theirs);
    let distance: f64 = gaps.filter(|gap| gap.is_finite()).map(|gap| gap * gap).sum();
    (NEAR * NEAR + distance).powi(-2)
}

/// For each phase that the job and some example have: the examples' weighted geometric mean.
pub(super) fn slopes<'a>(
    examples: impl Iterator<Item = &'a Example> + Clone,
    job: &Loads,
) -> BTreeMap<Phase, f64> {
    let slope = |(&phase, load): (&Phase, &Load)| {
        let (mut sum, mut weights) = (0.0, 0.0);
        for example in examples.clone().filter(|it| it.phase == phase) {
            let weight = likeness(load, &example.source);
            sum += weight * (example.target_s / example.source.time_s).ln();
            weights += weight;
        }
        Some((phase, (sum / weights).exp())).filter(|(_, slope)| slope.is_finite())
    };
    job.iter().filter_map(slope).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_gets_the_slope_of_its_like() {
        let load = |records| Load { time_s: Seconds(10.0), records, collector: 0.0 };
        let example = |records, slope: f64| Example {
            benchmark: String::new(),
            phase: Phase::Spill,
            source: load(records),
            target_s: Seconds(10.0 * slope),
        };
        let examples = [example(1e7, 0.25), example(1e6, 1.0)];
        let slope =
            |load| slopes(examples.iter(), &Loads::from([(Phase::Spill, load)]))[&Phase::Spill];
        assert!(slope(load(9e6)) < 0.28 && slope(load(1.1e6)) > 0.9);
        let uncounted = Load { time_s: Seconds(10.0), ..Load::default() };
        assert!((slope(uncounted) - 0.5).abs() < 1e-9);
    }
}
