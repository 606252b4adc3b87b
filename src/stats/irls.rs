//! Textbook iteratively re-weighted least squares, with Tukey's bisquare and no negative term.

use super::{Fitted, Line, median};

/// Residuals beyond this many standard deviations count for nothing.
const BISQUARE_LIMIT: f64 = 4.685;
pub(super) const MAD_OF_NORMAL: f64 = 0.674_489_750_196_081_7;
pub(super) const MAX_ROUNDS: usize = 100;
pub(super) const TOLERANCE: f64 = 1e-9;

/// The standard deviation of the residuals that are not outliers.
pub fn robust_scale(residuals: &[f64]) -> f64 {
    median(&residuals.iter().map(|residual| residual.abs()).collect::<Vec<_>>()) / MAD_OF_NORMAL
}

pub(super) fn bisquare(residuals: &[f64], scale: f64) -> Vec<f64> {
    let limit = BISQUARE_LIMIT * scale;
    residuals.iter().map(|residual| (1.0 - (residual / limit).powi(2)).max(0.0).powi(2)).collect()
}

pub fn fit(points: &[(f64, f64)]) -> Fitted {
    let mut weights = vec![1.0; points.len()];
    let mut line = least_squares(points, &weights);
    for _ in 0..MAX_ROUNDS {
        let residuals: Vec<f64> = points.iter().map(|&(x, y)| y - line.at(x)).collect();
        weights = bisquare(&residuals, robust_scale(&residuals).max(TOLERANCE));
        let previous = std::mem::replace(&mut line, least_squares(points, &weights));
        let moved =
            (line.slope - previous.slope).abs() + (line.intercept - previous.intercept).abs();
        if moved < TOLERANCE {
            break;
        }
    }
    Fitted { line, weights }
}

/// Where the free solution has a negative term, the best one has that term at zero.
/// Ordinary least squares, with neither term negative.
pub fn unweighted(points: &[(f64, f64)]) -> Fitted {
    let weights = vec![1.0; points.len()];
    Fitted { line: least_squares(points, &weights), weights }
}

fn least_squares(points: &[(f64, f64)], weights: &[f64]) -> Line {
    let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        points.iter().zip(weights).map(|(&(x, y), weight)| weight * term(x, y)).sum()
    };
    let total = sum(&|_, _| 1.0);
    let (mean_x, mean_y) = (sum(&|x, _| x) / total, sum(&|_, y| y) / total);
    let spread = sum(&|x, _| (x - mean_x).powi(2));
    let slope = sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread;
    let intercept = mean_y - slope * mean_x;
    if spread <= TOLERANCE || intercept < 0.0 {
        Line { intercept: 0.0, slope: sum(&|x, y| x * y) / sum(&|x, _| x * x) }
    } else if slope < 0.0 {
        Line { intercept: mean_y, slope: 0.0 }
    } else {
        Line { intercept, slope }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_term_goes_negative() {
        let falling = fit(&[(1.0, 9.0), (2.0, 8.0), (3.0, 7.0)]).line;
        assert_eq!(falling.slope, 0.0);
        assert!((falling.intercept - 8.0).abs() < 1e-9);
        let steep = fit(&[(2.0, 1.0), (3.0, 4.0), (4.0, 7.0)]).line;
        assert_eq!(steep.intercept, 0.0);
        assert!(steep.slope > 1.0);
    }
}
