//! When a job's growing data will first make it miss a deadline.

use jiff::civil::Date;
use rand::Rng;
use rand_distr::{StandardNormal, StudentT};
use serde::Serialize;

use super::expectation::Expectation;
use crate::stats::{mean, seeded};
use crate::units::{DAY, EpochMillis, Seconds};

const FEWEST_RUNS: usize = 5;
const FEWEST_DAYS: f64 = 3.0;
/// No trend says anything of a later time.
const HORIZON_DAYS: f64 = 3.0 * 365.0;
const FUTURES: usize = 400;

#[derive(Clone, Debug, Serialize)]
pub struct Trend {
    /// Always `predicted`.
    pub kind: &'static str,
    /// Of the data, as a fraction.
    pub growth_per_month: f64,
    /// The median and the ends of a 90% interval; `None` is more than three years away.
    pub first_miss: Option<Date>,
    pub earliest_miss: Option<Date>,
    pub latest_miss: Option<Date>,
}

impl Trend {
    /// `runs` are when each ran and the logarithm of its data. Data is taken to grow by a steady
    /// percentage, and to vary from run to run as it has so far.
    pub fn of(runs: &[(EpochMillis, f64)], time: &Expectation, deadline: Seconds) -> Option<Self> {
        let last = runs.iter().map(|run| run.0).max()?;
        let (days, data): (Vec<f64>, Vec<f64>) =
            runs.iter().map(|run| ((run.0 - last) / DAY, run.1)).unzip();
        let (span, count) = (-days.iter().copied().fold(0.0, f64::min), runs.len() as f64);
        if runs.len() < FEWEST_RUNS || span < FEWEST_DAYS {
            return None;
        }
        let centre = (mean(&days), mean(&data));
        let centred =
            || days.iter().zip(&data).map(|(day, data)| (day - centre.0, data - centre.1));
        let squares: f64 = centred().map(|(x, _)| x * x).sum();
        let growth = centred().map(|(x, y)| x * y).sum::<f64>() / squares;
        let scatter =
            (centred().map(|(x, y)| (y - growth * x).powi(2)).sum::<f64>() / (count - 2.0)).sqrt();

        let (student, mut random) = (StudentT::new(count - 2.0).ok()?, seeded(0));
        let every = (span / (count - 1.0)).max(1.0 / 24.0);
        let future = |_| {
            let mut doubt = |deviation: f64| deviation * random.sample(student);
            let growth = growth + doubt(scatter / squares.sqrt());
            let level = centre.1 + doubt(scatter / count.sqrt());
            let (slope, offset) =
                (doubt(time.slope_doubt), doubt(time.noise.deviation / time.runs.sqrt()));
            let days = (1..).map(|nth| f64::from(nth) * every);
            let miss = days.take_while(|day| *day <= HORIZON_DAYS).find(|day| {
                let mut luck = |deviation: f64| deviation * random.sample::<f64, _>(StandardNormal);
                let data = level + growth * (day - centre.0) + luck(scatter);
                let expected = time.at(data) + offset + slope * (data - time.usual_data());
                expected + luck(time.noise.deviation) > deadline.0.ln()
            });
            miss.unwrap_or(f64::INFINITY)
        };
        let mut misses: Vec<f64> = (0..FUTURES).map(future).collect();
        misses.sort_by(f64::total_cmp);
        let date = |percentile: usize| {
            let day = Some(misses[FUTURES * percentile / 100]).filter(|day| day.is_finite())?;
            (last + DAY * day).date()
        };
        Some(Self {
            kind: "predicted",
            growth_per_month: (growth * 365.0 / 12.0).exp_m1(),
            first_miss: date(50),
            earliest_miss: date(5),
            latest_miss: date(95),
        })
    }
}
