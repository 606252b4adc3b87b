//! How a stage grows with the data, from two sizes.
//!
//! The power comes from the records that a task handles, which unlike times have no noise. The
//! two times then say only what a record costs, and how much of a task's time is fixed.

use super::{EXPONENTS, Stage};
use crate::units::{Seconds, Written};

/// Between tasks whose records differ by less, the difference in time is mostly noise.
const LEAST_RATIO: f64 = 1.2;

#[derive(Clone, Copy, Default)]
pub struct Observed {
    pub stage: Stage,
    /// What the mean task reads, and what it writes.
    pub records: [f64; 2],
}

/// `small` is the same stage at a given share of the data.
pub fn grown(large: Observed, small: Option<(Observed, f64)>) -> Stage {
    let stage = large.stage;
    let Some((small, scale)) = small.filter(|(it, _)| it.stage.tasks > 0 && stage.tasks > 0) else {
        return rounded(stage);
    };
    let power = |ratio: f64| (ratio.ln() / -scale.ln()).clamp(*EXPONENTS.start(), *EXPONENTS.end());
    let side = usize::from(large.records[1] > large.records[0]);
    let ratios = [large.records[side] / small.records[side], stage.work() / small.stage.work()];
    let ratio = ratios.into_iter().find(|it| it.is_finite() && *it > 0.0).unwrap_or(1.0);
    let task_growth = power(f64::from(stage.tasks) / f64::from(small.stage.tasks));
    let stage = Stage { growth: power(ratio), task_growth, ..stage };
    if ratio < LEAST_RATIO || stage.work() == Seconds::ZERO {
        return rounded(stage);
    }
    let [whole, less] = [stage, small.stage].map(|it| it.startup.0 + it.work());
    let growing = ((whole - less) * (ratio / (ratio - 1.0))).max(Seconds::ZERO).min(whole);
    let fitted = stage.with_work_times(growing / stage.work());
    rounded(Stage { startup: Written(whole - growing), ..fitted })
}

fn rounded(mut stage: Stage) -> Stage {
    let Stage {
        startup, read, shuffle, compute, wait, write, variation, growth, task_growth, ..
    } = &mut stage;
    let times = [startup, read, shuffle, compute, wait, write].map(|time| &mut time.0.0);
    for number in times.into_iter().chain([variation, growth, task_growth]) {
        *number = (*number * 1e3).round() / 1e3 + 0.0;
    }
    stage
}
