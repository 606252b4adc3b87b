//! Standard deviations that are themselves uncertain, and how to steady several at once.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::digamma;
use statrs::statistics::Statistics;

use super::{mean, std_dev};

/// Few rows cannot show that columns are unequally noisy, so this part of what chance could hide
/// is taken to be there.
const HIDDEN_INEQUALITY: f64 = 0.15;

/// The standard deviation of an error, as estimated with so many degrees of freedom.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub deviation: f64,
    pub freedom: f64,
}

impl Spread {
    fn student(self) -> Option<StudentsT> {
        StudentsT::new(0.0, self.deviation, self.freedom).ok()
    }

    /// The error that is not exceeded with this probability.
    pub fn quantile(self, probability: f64) -> f64 {
        self.student().map_or(0.0, |t| t.inverse_cdf(probability))
    }

    /// The probability of an error at least this large.
    pub fn tail(self, error: f64) -> f64 {
        self.student().map_or(1.0, |t| t.sf(error))
    }

    /// The spread of the sum of two independent errors (Welch and Satterthwaite).
    pub fn plus(self, other: Self) -> Self {
        let deviation = self.deviation.hypot(other.deviation);
        let doubt = |it: Self| (it.deviation / deviation).powi(4) / it.freedom;
        Self { deviation, freedom: 1.0 / (doubt(self) + doubt(other)) }
    }
}

/// The standard deviation of each column, drawn towards that of the others as far as they look
/// alike (empirical Bayes). Columns that move together have less to tell each other.
pub fn moderated(columns: &[Vec<f64>], least: f64) -> Vec<Spread> {
    let freedom = columns.first().map_or(0.0, |column| column.len() as f64 - 1.0);
    let variances: Vec<f64> = columns.iter().map(|it| std_dev(it).max(least).powi(2)).collect();
    let logs: Vec<f64> = variances.iter().map(|variance| variance.ln()).collect();
    let half = freedom / 2.0;
    let common = (mean(&logs) - digamma(half) + half.ln()).exp();

    let (others, together) = (columns.len() as f64 - 1.0, mean_correlation(columns).powi(2));
    let lent = freedom * others * (1.0 - together) / (1.0 + others * together);
    // The variance of the logarithm of a sample variance: the trigamma function's first terms.
    let by_chance = 1.0 / half + 0.5 / half.powi(2) + 1.0 / (6.0 * half.powi(3));
    let inequality = (logs.as_slice().variance() - by_chance * (1.0 - together)).max(0.0)
        + HIDDEN_INEQUALITY * by_chance;
    let borrowed = 1.0 / (inequality / 2.0 + 1.0 / lent);
    let spread = |variance: &f64| Spread {
        deviation: ((borrowed * common + freedom * variance) / (borrowed + freedom)).sqrt(),
        freedom: borrowed + freedom,
    };
    variances.iter().map(spread).collect()
}

/// Over all pairs of columns, and no less than 0.
fn mean_correlation(columns: &[Vec<f64>]) -> f64 {
    let pairs = columns.iter().enumerate().flat_map(|(index, one)| {
        let with = |other: &Vec<f64>| one.covariance(other) / (std_dev(one) * std_dev(other));
        columns[..index].iter().map(with)
    });
    let known: Vec<f64> = pairs.filter(|it| it.is_finite()).collect();
    if known.is_empty() { 0.0 } else { mean(&known).clamp(0.0, 1.0) }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::stats::seeded;

    fn columns(deviations: &[f64]) -> Vec<Vec<f64>> {
        let mut rng = seeded(3);
        let column =
            |it: &f64| (0..30).map(|_| it * rng.sample::<f64, _>(StandardNormal)).collect();
        deviations.iter().map(column).collect()
    }

    #[test]
    fn known_answers() {
        let spread = Spread { deviation: 2.0, freedom: 4.0 };
        assert!((spread.quantile(0.95) - 4.263_694).abs() < 1e-3);
        assert!((spread.tail(4.263_694) - 0.05).abs() < 1e-6);
        assert!((spread.plus(spread).freedom - 8.0).abs() < 1e-9);
        let alone = moderated(&[vec![9.0, 1.0, 4.0, 2.0]], 0.0)[0];
        assert!((alone.deviation - 3.559_026).abs() < 1e-6 && alone.freedom == 3.0);
    }

    #[test]
    fn only_columns_that_are_alike_and_independent_lend_freedom() {
        assert!(moderated(&columns(&[1.0; 8]), 0.0)[0].freedom > 50.0);
        let unequal = moderated(&columns(&[10.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]), 0.0)[0];
        assert!(unequal.freedom < 31.0 && unequal.deviation > 7.0);
        let copies = vec![columns(&[1.0]).remove(0); 8];
        assert!(moderated(&copies, 0.0)[0].freedom < 29.1);
    }
}
