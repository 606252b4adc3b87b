//! Reduces each night to one number for each phase: how slow its tasks were, each beside its own
//! usual time. Tasks of a night share its luck, so only these numbers count as samples.

use std::collections::BTreeMap;

use crate::compare::measurement::{Part, TaskId, Tasks, typical_ms};
use crate::stats::irls::robust_scale;
use crate::stats::median;
use crate::trace::{Phase, ProfileRow};
use crate::units::Seconds;

/// About one sample of the agent's; anything shorter is not a measurement.
const SHORTEST_MS: f64 = 5.0;
/// A time of this size is mostly rounding, and counts half.
const RESOLUTION_MS: f64 = 20.0;
/// A straggler counts as if it were this many standard deviations from the night's other tasks.
const STRAGGLING: f64 = 2.5;
/// A phase that usually takes no time is judged once it takes this share of the last night.
const NOTICEABLE: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    /// The mean logarithm of the tasks' times over their usual times.
    pub log: f64,
    /// The variance of `log` that the scatter of the night's tasks accounts for.
    pub sampling: f64,
    /// Summed over the tasks.
    pub time: Seconds,
}

/// One part's level on each night.
pub struct Column {
    pub part: Part,
    pub levels: Vec<Level>,
}

impl Column {
    pub fn logs(&self, nights: &[usize]) -> Vec<f64> {
        nights.iter().map(|&night| self.levels[night].log).collect()
    }
}

/// A column for each part that takes time, and last one for all together; none if nothing does.
pub fn columns(nights: &[&Tasks]) -> Vec<Column> {
    let mut by_task = BTreeMap::<TaskId, Vec<(usize, &[&ProfileRow])>>::new();
    for (night, tasks) in nights.iter().enumerate() {
        for (task, repeats) in *tasks {
            by_task.entry(*task).or_default().push((night, repeats));
        }
    }
    let tasks: Vec<_> = by_task.into_values().collect();
    let found: Vec<_> = Part::each().map(|part| column(part, &tasks, nights.len())).collect();
    let total = |night: usize| found.iter().map(|(it, _)| it.levels[night].time).sum::<Seconds>();
    let totals: Vec<Seconds> = (0..nights.len()).map(total).collect();
    let is_timed = |(column, usual_ms): &(Column, f64)| {
        let last = column.levels.last().zip(totals.last());
        *usual_ms > 0.0 || last.is_some_and(|(level, all)| level.time > *all * NOTICEABLE)
    };
    // The level of a phase that usually takes no time is relative to the shortest time of each task.
    let weighed = |(column, usual_ms): (Column, f64)| match column.levels.last() {
        Some(last) if usual_ms == 0.0 => {
            let weight = last.time.millis() / last.log.exp();
            (column, weight)
        }
        _ => (column, usual_ms),
    };
    let timed: Vec<(Column, f64)> = found.into_iter().filter(is_timed).map(weighed).collect();
    let usual_ms: f64 = timed.iter().map(|(_, usual_ms)| usual_ms.max(SHORTEST_MS)).sum();
    let all = totals.iter().enumerate().map(|(night, &time)| {
        let shares =
            || timed.iter().map(|(it, ms)| (ms.max(SHORTEST_MS) / usual_ms, it.levels[night]));
        Level {
            log: shares().map(|(share, level)| share * level.log.exp()).sum::<f64>().ln(),
            sampling: shares().map(|(share, level)| share * share * level.sampling).sum(),
            time,
        }
    });
    let all = (!timed.is_empty()).then(|| Column { part: Part::All, levels: all.collect() });
    timed.into_iter().map(|(column, _)| column).chain(all).collect()
}

/// Also gives the sum of the usual times that are long enough to measure.
fn column(part: Part, tasks: &[Vec<(usize, &[&ProfileRow])>], nights: usize) -> (Column, f64) {
    // For each night, its tasks' log ratios and their weights.
    let mut ratios = vec![Vec::new(); nights];
    let (mut totals, mut usual_total) = (vec![Seconds::ZERO; nights], 0.0);
    for task in tasks {
        // A first-wave reduce's shuffle is only what was left after the last map.
        let mut waves = [Vec::new(), Vec::new()];
        for &(night, repeats) in task {
            let first = part == Part::Phase(Phase::Shuffle) && repeats[0].work.first_wave;
            waves[usize::from(first)].push((night, typical_ms(part, repeats)));
        }
        for times in waves.iter().filter(|times| times.iter().any(|(_, ms)| *ms > 0.0)) {
            let usual = median(&times.iter().map(|(_, ms)| *ms).collect::<Vec<_>>());
            if usual > SHORTEST_MS {
                usual_total += usual * times.len() as f64 / nights as f64;
            }
            for &(night, ms) in times {
                totals[night] += Seconds::from_millis(ms);
                let longer = ms.max(usual);
                if longer > SHORTEST_MS && (times.len() > 1 || nights == 1) {
                    let ratio = ms.max(SHORTEST_MS) / usual.max(SHORTEST_MS);
                    ratios[night].push((ratio.ln(), longer / (longer + RESOLUTION_MS)));
                }
            }
        }
    }
    let scatters: Vec<(f64, f64)> = ratios.iter().map(|ratios| scatter(ratios)).collect();
    let scales = scatters.iter().map(|(_, scale)| *scale).filter(|scale| scale.is_finite());
    let usual_scale = median(&scales.collect::<Vec<_>>());
    let levels =
        ratios.iter().zip(scatters).zip(totals).map(|((ratios, (centre, scale)), time)| Level {
            time,
            ..winsorised(ratios, centre, STRAGGLING * scale.max(usual_scale))
        });
    (Column { part, levels: levels.collect() }, usual_total)
}

fn scatter(ratios: &[(f64, f64)]) -> (f64, f64) {
    let logs: Vec<f64> = ratios.iter().map(|(log, _)| *log).collect();
    let centre = median(&logs);
    (centre, robust_scale(&logs.iter().map(|log| log - centre).collect::<Vec<_>>()))
}

fn winsorised(ratios: &[(f64, f64)], centre: f64, reach: f64) -> Level {
    if ratios.is_empty() {
        return Level::default();
    }
    let total: f64 = ratios.iter().map(|(_, weight)| weight).sum();
    let clipped = || {
        ratios
            .iter()
            .map(|(log, weight)| (log.clamp(centre - reach, centre + reach), weight / total))
    };
    let log = clipped().map(|(log, share)| log * share).sum::<f64>();
    let sampling = clipped().map(|(own, share)| (share * (own - log)).powi(2)).sum();
    Level { log, sampling, time: Seconds::ZERO }
}
