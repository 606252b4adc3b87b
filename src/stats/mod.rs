//! Statistics. Knows nothing of Hadoop.

pub mod bootstrap;
pub mod gaussian;
pub mod irls;
pub mod kmeans;
pub mod proportional;
pub mod spread;
pub mod steps;
mod summary;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use summary::{mean, median, quantile, std_dev, student_t};

/// The only source of randomness, so that the same input gives the same bytes.
pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// `y = intercept + slope * x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub intercept: f64,
    pub slope: f64,
}

impl Line {
    pub const IDENTITY: Self = Self { intercept: 0.0, slope: 1.0 };

    pub fn at(self, x: f64) -> f64 {
        self.intercept + self.slope * x
    }
}

/// A robust fit, and how much each point counted in it: from 1 down to 0 for an outlier.
pub struct Fitted {
    pub line: Line,
    pub weights: Vec<f64>,
}
