//! Re-weighted least squares for positive data whose noise is relative, and on both axes.
//!
//! Noise in x flattens an ordinary regression, and the lost slope turns up as an intercept. Here
//! the line is `ln y = ln slope + ln(x + shift)` and a residual is the distance to it at a right
//! angle, which treats both axes alike. Neither term can be negative.

use super::irls::{MAD_OF_NORMAL, MAX_ROUNDS, bisquare};
use super::{Fitted, Line, median, std_dev};

/// A few residuals can be small by chance, and would make outliers of good points. So their scale
/// is pooled with this one, which is about how much identical tasks vary on a quiet machine,
const USUAL_SCALE: f64 = 0.1;
/// as if so many more points had shown it.
const USUAL_SCALE_POINTS: f64 = 4.0;
/// Residuals smaller than this are rounding, and no evidence of an intercept.
const ROUNDING: f64 = 0.005;
/// An intercept must take away this much of the squared error,
const NEEDED_GAIN: f64 = 0.25;
/// in data whose range is this many times its noise; in a narrower one, noise imitates it.
const NEEDED_RANGE: f64 = 3.0;
/// With fewer degrees of freedom, nothing shows what the noise is.
const NEEDED_FREEDOM: f64 = 2.0;
const SETTLED: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Regression {
    /// Values near this size are mostly rounding, and count for less.
    pub resolution: f64,
    /// How far to go from the line through the origin (0) to the one with an intercept (1).
    pub intercept_share: f64,
}

impl Regression {
    /// Keeps the share of an intercept that chance does not explain: `1 - 1 / F`, as in James and
    /// Stein's estimator. A test of significance would never find one in a small suite.
    pub fn choose(points: &[(f64, f64)], resolution: f64) -> Self {
        let through_origin = Self { resolution, intercept_share: 0.0 };
        let Fitted { line, weights } = through_origin.reweighted(points, true);
        let weights = through_origin.damped(points, &weights);
        let (_, error_with) = best_slope(points, &weights, line.intercept / line.slope);
        let (_, error_without) = best_slope(points, &weights, 0.0);
        let gain = error_without - error_with;
        let kept = points.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
        let kept: Vec<f64> = kept.map(|((_, y), _)| y.ln()).collect();
        let freedom = kept.len() as f64 - 2.0;
        let mean_weight = weights.iter().sum::<f64>() / kept.len() as f64;
        let noise = (error_with / mean_weight / freedom).sqrt();
        let is_possible = freedom >= NEEDED_FREEDOM
            && gain > NEEDED_GAIN * error_without
            && gain > freedom * ROUNDING.powi(2)
            && std_dev(&kept) > NEEDED_RANGE * noise;
        if !is_possible {
            return through_origin;
        }
        Self { resolution, intercept_share: (1.0 - error_with / freedom / gain).max(0.0) }
    }

    pub fn fit(self, points: &[(f64, f64)]) -> Fitted {
        let without = self.reweighted(points, false);
        if self.intercept_share == 0.0 {
            return without;
        }
        let (with, share) = (self.reweighted(points, true), self.intercept_share);
        let slope = share * with.line.slope + (1.0 - share) * without.line.slope;
        Fitted { line: Line { intercept: share * with.line.intercept, slope }, ..with }
    }

    fn reweighted(self, points: &[(f64, f64)], has_intercept: bool) -> Fitted {
        let trust = self.damped(points, &vec![1.0; points.len()]);
        let ratios = points.iter().map(|(x, y)| y / x);
        let (mut slope, mut shift) = (weighted_median(ratios, &trust), 0.0);
        let mut weights = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let residual = |(&(x, y), trust): (&(f64, f64), &f64)| {
                (y / (slope * (x + shift))).ln() * (tilt(x, shift) * trust).sqrt()
            };
            let residuals: Vec<f64> = points.iter().zip(&trust).map(residual).collect();
            weights = bisquare(&residuals, pooled_scale(&residuals, &trust));
            let damped = self.damped(points, &weights);
            if has_intercept {
                shift = best_shift(points, &damped);
            }
            let previous = std::mem::replace(&mut slope, best_slope(points, &damped, shift).0);
            if (slope / previous - 1.0).abs() < SETTLED {
                break;
            }
        }
        Fitted { line: Line { intercept: slope * shift, slope }, weights }
    }

    fn damped(self, points: &[(f64, f64)], weights: &[f64]) -> Vec<f64> {
        let trust = |&(x, y): &(f64, f64)| x * y / (x * y + self.resolution.powi(2));
        points.iter().zip(weights).map(|(point, weight)| weight * trust(point)).collect()
    }
}

/// The standard deviation of the residuals that are not outliers.
fn pooled_scale(residuals: &[f64], trust: &[f64]) -> f64 {
    let own =
        weighted_median(residuals.iter().map(|residual| residual.abs()), trust) / MAD_OF_NORMAL;
    let count = residuals.len() as f64;
    let squares = count * own.powi(2) + USUAL_SCALE_POINTS * USUAL_SCALE.powi(2);
    (squares / (count + USUAL_SCALE_POINTS)).sqrt()
}

fn weighted_median(values: impl Iterator<Item = f64>, weights: &[f64]) -> f64 {
    let mut sorted: Vec<(f64, &f64)> = values.zip(weights).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut to_half = weights.iter().sum::<f64>() / 2.0;
    for (value, weight) in sorted {
        to_half -= weight;
        if to_half <= 0.0 {
            return value;
        }
    }
    f64::NAN
}

/// Turns a squared vertical distance into the squared distance at a right angle.
fn tilt(x: f64, shift: f64) -> f64 {
    1.0 / (1.0 + (x / (x + shift)).powi(2))
}

/// The slope with the least weighted squared error for this shift, and that error.
fn best_slope(points: &[(f64, f64)], weights: &[f64], shift: f64) -> (f64, f64) {
    let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for (&(x, y), weight) in points.iter().zip(weights) {
        let (weight, log_ratio) = (weight * tilt(x, shift), (y / (x + shift)).ln());
        total += weight;
        sum += weight * log_ratio;
        squares += weight * log_ratio * log_ratio;
    }
    ((sum / total).exp(), (squares - sum * sum / total).max(0.0))
}

/// A ternary search over the intercept's share of a typical value.
fn best_shift(points: &[(f64, f64)], weights: &[f64]) -> f64 {
    let typical = median(&points.iter().map(|(x, _)| *x).collect::<Vec<_>>());
    let shift = |share: f64| typical * share / (1.0 - share);
    let error = |share| best_slope(points, weights, shift(share)).1;
    let (mut low, mut high) = (0.0, 0.95);
    while high - low > SETTLED * 10.0 {
        let step = (high - low) * 0.45;
        if error(low + step) <= error(high - step) { high -= step } else { low += step }
    }
    shift(low)
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::stats::seeded;

    fn fitted(truth: Line, sizes: (f64, f64), noise: (f64, f64)) -> Line {
        let mut rng = seeded(7);
        let points: Vec<(f64, f64)> = (0..400)
            .map(|_| {
                let x = rng.random_range(sizes.0.ln()..=sizes.1.ln()).exp();
                let mut noisy = |size: f64| (size * rng.sample::<f64, _>(StandardNormal)).exp();
                (x * noisy(noise.0), truth.at(x) * noisy(noise.1))
            })
            .collect();
        Regression::choose(&points, 10.0).fit(&points).line
    }

    #[test]
    fn noise_in_x_makes_no_intercept() {
        for (sizes, noise) in
            [((200.0, 2e4), (0.2, 0.2)), ((900.0, 1100.0), (0.2, 0.0)), ((500.0, 2e3), (0.2, 0.05))]
        {
            let line = fitted(Line { intercept: 0.0, slope: 0.4 }, sizes, noise);
            assert_eq!(line.intercept, 0.0, "{sizes:?} {noise:?}");
            assert!((line.slope / 0.4 - 1.0).abs() < 0.04, "{line:?}");
        }
    }

    #[test]
    fn three_points_that_agree_by_chance_do_not_make_an_outlier_of_the_fourth() {
        let points = [(1000.0, 500.0), (1100.0, 551.0), (1200.0, 599.0), (1300.0, 780.0)];
        let Fitted { line, weights } = Regression::choose(&points, 10.0).fit(&points);
        assert!(weights[3] > 0.5 && line.slope > 0.515, "{line:?} {weights:?}");
        let gross = [points[0], points[1], points[2], (1300.0, 2000.0)];
        let Fitted { line, weights } = Regression::choose(&gross, 10.0).fit(&gross);
        assert!(weights[3] == 0.0 && (line.slope - 0.5).abs() < 0.005, "{line:?} {weights:?}");
    }

    #[test]
    fn a_fixed_cost_in_a_small_suite_does_not_steepen_the_slope() {
        // 300 + 0.4 x, with 2% of noise. A line through the origin has a slope of 0.55.
        let points = [(900.0, 673.0), (1100.0, 725.0), (8000.0, 3570.0), (9000.0, 3822.0)];
        let line = Regression::choose(&points, 10.0).fit(&points).line;
        assert!((line.slope / 0.4 - 1.0).abs() < 0.03, "{line:?}");
        assert!((line.intercept / 300.0 - 1.0).abs() < 0.1, "{line:?}");
    }

    #[test]
    fn a_real_intercept_is_found() {
        let line = fitted(Line { intercept: 300.0, slope: 0.4 }, (200.0, 2e4), (0.05, 0.05));
        assert!((line.intercept / 300.0 - 1.0).abs() < 0.05, "{line:?}");
        assert!((line.slope / 0.4 - 1.0).abs() < 0.02, "{line:?}");
    }
}
