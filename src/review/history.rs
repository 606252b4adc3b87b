//! A job's time, cost and data over the weeks.

use jiff::civil::Date;
use serde::Serialize;

use super::outline::Outline;
use crate::units::{Bytes, EpochMillis, Seconds, Usd};
use crate::watch::{Expectation, Trend};

/// A job with more runs than this is shown day by day.
const MOST_POINTS: usize = 100;

/// One run, or the mean of a day's runs. All but the cost was measured.
#[derive(Serialize)]
pub struct Point {
    pub date: Option<Date>,
    pub start_ms: EpochMillis,
    pub runs: usize,
    pub failed_runs: usize,
    pub time_s: Seconds,
    pub cost_usd: Usd,
    pub input_bytes: Bytes,
}

/// `runs` are in order of time, each with its cost.
pub fn points(runs: &[(&Outline, Usd)]) -> Vec<Point> {
    let by_day = runs.len() > MOST_POINTS;
    let days = runs.chunk_by(|one, other| by_day && one.0.start().date() == other.0.start().date());
    let point = |day: &[(&Outline, Usd)]| {
        let mean = |figure: fn(&(&Outline, Usd)) -> f64| {
            day.iter().map(figure).sum::<f64>() / day.len() as f64
        };
        Point {
            date: day[0].0.start().date(),
            start_ms: day[0].0.start(),
            runs: day.len(),
            failed_runs: day.iter().filter(|it| it.0.has_failed).count(),
            time_s: Seconds(mean(|it| it.0.time().0)),
            cost_usd: Usd(mean(|it| it.1.0)),
            input_bytes: Bytes(mean(|it| it.0.input.0 as f64) as u64),
        }
    };
    days.map(point).collect()
}

/// When a job's data will make it miss the deadline. `runs` all had one setup.
pub fn trend<'a>(runs: impl Iterator<Item = &'a Outline>, deadline: Seconds) -> Option<Trend> {
    let runs =
        Vec::from_iter(runs.filter(|run| run.is_whole && run.data > 0.0 && run.time().0 > 0.0));
    let times = Vec::from_iter(runs.iter().map(|run| (run.data.ln(), run.time().0.ln())));
    let data = Vec::from_iter(runs.iter().map(|run| (run.start(), run.data.ln())));
    (!runs.is_empty()).then(|| Trend::of(&data, &Expectation::of(&times), deadline))?
}
