//! What some values of a normal vector say about another.

/// The Cholesky factor of the observed values' covariance.
pub struct Observed {
    rows: Vec<Vec<f64>>,
}

impl Observed {
    pub fn new(count: usize, covariance: impl Fn(usize, usize) -> f64) -> Self {
        let mut observed = Self { rows: Vec::with_capacity(count) };
        for index in 0..count {
            let mut row = observed.whitened((0..index).map(|other| covariance(index, other)));
            row.push((covariance(index, index) - dot(&row, &row)).max(1e-12).sqrt());
            observed.rows.push(row);
        }
        observed
    }

    /// Turns one figure for each observed value into independent parts of variance 1.
    ///
    /// With `link` the whitened covariances of another value, its mean is the product of `link`
    /// and the whitened observations, and its variance falls by that of `link` with itself.
    pub fn whitened(&self, figures: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut parts = Vec::with_capacity(self.rows.len() + 1);
        for (row, figure) in self.rows.iter().zip(figures) {
            parts.push((figure - dot(row, &parts)) / row[parts.len()]);
        }
        parts
    }
}

pub fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// A correlation that falls smoothly with distance, to about a half at 1: Matérn's of order 3/2.
pub fn nearness(distance: f64) -> f64 {
    let scaled = 3.0_f64.sqrt() * distance.abs();
    (1.0 + scaled) * (-scaled).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three readings of one level, each with noise as large as the level's own spread.
    #[test]
    fn two_readings_foretell_a_third_as_the_textbook_says() {
        let observed = Observed::new(2, |a, b| if a == b { 2.0 } else { 1.0 });
        let link = observed.whitened([1.0, 1.0].into_iter());
        let readings = observed.whitened([3.0, 6.0].into_iter());
        assert!((dot(&link, &readings) - 3.0).abs() < 1e-12);
        assert!((2.0 - dot(&link, &link) - 4.0 / 3.0).abs() < 1e-12);
    }
}
