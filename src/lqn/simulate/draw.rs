//! Random times with a given mean and variation, from the families that `lqsim` uses.

use rand::Rng;
use rand_distr::{Exp1, Gamma};

use crate::lqn::network::Demands;

#[derive(Clone, Debug)]
pub enum Draw {
    Constant(f64),
    Exponential(f64),
    Gamma(Box<Gamma<f64>>),
    /// One of two exponentials, each of which contributes half of the mean.
    Mixture {
        mean: f64,
        rare: f64,
    },
    Pareto {
        least: f64,
        shape: f64,
    },
    Uniform(f64),
}

impl Draw {
    /// `variation` is the squared coefficient of variation.
    pub fn new(mean: f64, variation: f64, demands: Demands) -> Self {
        match demands {
            Demands::Uniform => Self::Uniform(2.0 * mean),
            _ if variation < 1e-12 => Self::Constant(mean),
            Demands::Pareto => {
                let shape = 1.0 + (1.0 + 1.0 / variation).sqrt();
                Self::Pareto { least: mean * (shape - 1.0) / shape, shape }
            }
            _ if variation == 1.0 => Self::Exponential(mean),
            _ if variation < 1.0 => Gamma::new(1.0 / variation, mean * variation)
                .map_or(Self::Constant(mean), |gamma| Self::Gamma(Box::new(gamma))),
            _ => {
                let rare = (1.0 - ((variation - 1.0) / (variation + 1.0)).sqrt()) / 2.0;
                Self::Mixture { mean, rare }
            }
        }
    }

    #[inline]
    pub fn sample(&self, random: &mut impl Rng) -> f64 {
        match *self {
            Self::Constant(time) => time,
            Self::Exponential(mean) => mean * random.sample::<f64, _>(Exp1),
            Self::Gamma(ref gamma) => random.sample(**gamma),
            Self::Mixture { mean, rare } => {
                let share = if random.random::<f64>() < rare { rare } else { 1.0 - rare };
                mean / (2.0 * share) * random.sample::<f64, _>(Exp1)
            }
            Self::Pareto { least, shape } => least * (random.sample::<f64, _>(Exp1) / shape).exp(),
            Self::Uniform(most) => most * random.random::<f64>(),
        }
    }
}
