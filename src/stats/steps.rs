//! Change points: where a noisy series moved to another level and stayed there.

use super::irls::robust_scale;
use super::spread::Spread;
use super::{mean, median};

/// One value alone is an outlier, not a level.
const SHORTEST_LEVEL: usize = 2;
const OUTLYING: f64 = 4.0;
/// What a difference between neighbours is worth, in degrees of freedom.
const FREEDOM_OF_DIFFERENCE: f64 = 2.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The index of the new level's first value.
    pub at: usize,
    /// The new level less the one before.
    pub size: f64,
    /// The size over the series' noise.
    pub strength: f64,
}

/// The best division into levels (optimal partitioning), where a step must explain more than noise
/// would with probability `risk`. Noise is taken to be at least `least_noise`.
pub fn steps(series: &[f64], risk: f64, least_noise: f64) -> Vec<Step> {
    let count = series.len();
    if count < 2 * SHORTEST_LEVEL {
        return Vec::new();
    }
    let deviation = noise(series).max(least_noise);
    let values = without_spikes(series, OUTLYING * deviation);
    let noise = Spread { deviation, freedom: FREEDOM_OF_DIFFERENCE * (count - 1) as f64 };
    let penalty = noise.quantile(1.0 - risk / (2 * count) as f64).powi(2);

    // For each length of the series: the least cost, and where its last level starts.
    let mut best = vec![(f64::INFINITY, 0); count + 1];
    best[0].0 = 0.0;
    for end in SHORTEST_LEVEL..=count {
        let (mut sum, mut squares) = (0.0, 0.0);
        for start in (0..end).rev() {
            sum += values[start];
            squares += values[start].powi(2);
            let cost = best[start].0 + penalty + squares - sum * sum / (end - start) as f64;
            if end - start >= SHORTEST_LEVEL && cost < best[end].0 {
                best[end] = (cost, start);
            }
        }
    }
    let mut edges: Vec<usize> =
        std::iter::successors(Some(count), |&end| (end > 0).then(|| best[end].1)).collect();
    edges.reverse();
    let step = |edges: &[usize]| {
        let size = mean(&values[edges[1]..edges[2]]) - mean(&values[edges[0]..edges[1]]);
        Step { at: edges[1], size, strength: size.abs() / deviation }
    };
    edges.windows(3).map(step).collect()
}

/// From the differences between neighbours, since a step spoils only one of them.
fn noise(series: &[f64]) -> f64 {
    let differences: Vec<f64> = series.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let limit = OUTLYING * robust_scale(&differences);
    let usual = differences.iter().filter(|it| it.abs() <= limit).map(|it| it * it / 2.0);
    mean(&usual.collect::<Vec<_>>()).sqrt()
}

fn without_spikes(series: &[f64], limit: f64) -> Vec<f64> {
    let smoothed = |(index, &value): (usize, &f64)| {
        let first = index.saturating_sub(1).min(series.len() - 3);
        let around = median(&series[first..first + 3]);
        if (value - around).abs() > limit { around } else { value }
    };
    series.iter().enumerate().map(smoothed).collect()
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::stats::seeded;

    fn found(seed: u64, level: impl Fn(usize) -> f64) -> Vec<Step> {
        let mut rng = seeded(seed);
        let noisy = |index| level(index) + rng.sample::<f64, _>(StandardNormal);
        steps(&(0..60).map(noisy).collect::<Vec<_>>(), 0.01, 0.0)
    }

    #[test]
    fn a_spell_has_two_steps_and_a_spike_has_none() {
        let spell = found(1, |index| if (20..35).contains(&index) { 6.0 } else { 0.0 });
        assert_eq!(spell.iter().map(|step| step.at).collect::<Vec<_>>(), [20, 35]);
        assert!((spell[0].size - 6.0).abs() < 1.0 && spell[1].size < 0.0);
        for spike in [0, 30, 59] {
            assert_eq!(found(2, |index| if index == spike { 40.0 } else { 0.0 }), []);
        }
    }

    #[test]
    fn noise_alone_seldom_makes_a_step() {
        assert!((0..300).filter(|&seed| !found(seed, |_| 0.0).is_empty()).count() <= 3);
    }
}
