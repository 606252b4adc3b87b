//! How far an estimate may be off. Every doubt is the standard deviation of a logarithm, so that
//! independent ones add as squares.

use std::ops::Deref;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::chances::{Chances, Samples};
use super::request::Request;
use crate::model::Model;
use crate::sim::bind::Basis;

use crate::stats::{mean, quantile, std_dev};
use crate::trace::{Job, PhaseOrigin, Work};
use crate::units::{Interval, Seconds};

/// The standard normal's 95th percentile, for an interval that holds 90%.
pub const Z_90: f64 = 1.644_853_626_951_472_2;

/// The simulator's own error on real jobs and the clusters that they ran on (`docs/methods/accuracy.md`).
const SIMULATOR: f64 = 0.03;
// The rest are judgements, which `docs/methods/predicting.md` lists as such.
const ANOTHER_DAY: f64 = 0.03;
/// Each of these is for every factor of e between what was observed and what is asked.
const PER_NODES: f64 = 0.04;
const PER_REDUCES: f64 = 0.015;
const PER_PARTITIONS: f64 = 0.04;
const PER_DATA: f64 = 0.06;
const OTHER_SCHEDULING: f64 = 0.04;
const OTHER_NODES_WITHOUT_MODEL: f64 = 0.3;
const ASSUMED_NODE_SHAPE: f64 = 0.3;
const ESTIMATED_PHASES: f64 = 0.1;
const OTHER_ENGINE: f64 = 0.2;
const ASSUMED_TASKS: f64 = 0.6;

const SAMPLED_TASKS: usize = 8;
const SAMPLED_DRAWS: usize = 50;

/// A predicted time and its interval, with the shape that gives any other quantile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    #[serde(flatten)]
    pub interval: Interval<Seconds>,
    #[serde(skip)]
    exposure: Exposure,
    #[serde(skip)]
    doubt: f64,
}

impl Deref for Estimate {
    type Target = Interval<Seconds>;

    fn deref(&self) -> &Self::Target {
        &self.interval
    }
}

/// How much a time grows or shrinks when all work does, as a time that would grow in proportion.
///
/// Waiting for an appointed start is certain, so it can be less than the time itself. Queues that
/// build up make it more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub down: Seconds,
    pub up: Seconds,
    /// Beyond the top of the 90% interval.
    pub far_up: Seconds,
}

impl Exposure {
    pub fn even(time: Seconds) -> Self {
        Self { down: time, up: time, far_up: time }
    }
}

impl Estimate {
    /// For a time that is all work.
    pub fn new(estimate: Seconds, doubt: f64) -> Self {
        Self::exposed(estimate, Exposure::even(estimate), doubt)
    }

    pub fn exposed(estimate: Seconds, exposure: Exposure, doubt: f64) -> Self {
        let interval = Interval { estimate, low: estimate, high: estimate };
        let point = Self { interval, exposure, doubt };
        Self {
            interval: Interval { estimate, low: point.at(-Z_90), high: point.at(Z_90) },
            ..point
        }
    }

    /// From equally likely times in seconds, which are in order.
    pub fn of_samples(samples: &Samples) -> Self {
        let at = |fraction| samples.quantile(fraction);
        let middle = at(0.5);
        let doubt = ((at(0.95) / middle).ln() / Z_90).max(1e-9);
        let through = |fraction, z: f64| (at(fraction) - middle) / (z * doubt).exp_m1();
        let far_up = through(0.99, Normal::standard().inverse_cdf(0.99)).max(middle);
        Self::exposed(middle, Exposure { down: through(0.05, -Z_90), up: middle, far_up }, doubt)
    }

    /// For a time that cannot be shorter than this, whatever else is in doubt.
    pub fn no_less_than(self, least: Seconds) -> Self {
        if least <= self.low {
            return self;
        }
        let down = (least.min(self.estimate) - self.estimate) / (-Z_90 * self.doubt).exp_m1();
        Self::exposed(self.estimate, Exposure { down, ..self.exposure }, self.doubt)
    }

    /// Another estimate that is as doubtful.
    pub fn moved_to(self, estimate: Seconds) -> Self {
        let (Exposure { down, up, far_up }, factor) = (self.exposure, estimate / self.estimate);
        let exposure = Exposure { down: down * factor, up: up * factor, far_up: far_up * factor };
        Self::exposed(estimate, exposure, self.doubt)
    }

    /// Widens one side for a doubt of its own, which would move the time by `shift`.
    pub fn allowing_for(self, shift: Seconds) -> Self {
        let end = if shift.0 < 0.0 { self.low } else { self.high };
        self.reaching(
            self.estimate + Seconds((end - self.estimate).0.hypot(shift.0).copysign(shift.0)),
        )
    }

    /// Widens the interval, if need be, until it holds this time.
    pub fn reaching(self, time: Seconds) -> Self {
        let mut exposure = self.exposure;
        let needed = |z: f64| (time - self.estimate) / (z * self.doubt).exp_m1();
        if time < self.low {
            exposure.down = needed(-Z_90);
        } else if time > self.high {
            (exposure.up, exposure.far_up) = (needed(Z_90), exposure.far_up.max(needed(Z_90)));
        }
        Self::exposed(self.estimate, exposure, self.doubt)
    }

    /// Adds one of these equally likely delays, in seconds. The estimate becomes the expected time.
    pub fn delayed(self, delays: &[f64], farthest_z: f64) -> Self {
        const STEPS: u32 = 40;
        if delays.iter().all(|&delay| delay == 0.0) {
            return self;
        }
        let normal = Normal::standard();
        let undelayed = (0..STEPS)
            .map(|it| self.at(normal.inverse_cdf((f64::from(it) + 0.5) / f64::from(STEPS))));
        let sums = Vec::from_iter(
            undelayed.flat_map(|time| delays.iter().map(move |delay| time.0 + delay)),
        );
        let expected = (self.estimate + Seconds(mean(delays))).max(Seconds::ZERO);
        let mut delayed = Self::exposed(expected, self.exposure, self.doubt)
            .reaching(Seconds(quantile(&sums, 0.05)))
            .reaching(Seconds(quantile(&sums, 0.95)));
        if farthest_z > Z_90 {
            let far = Seconds(quantile(&sums, normal.cdf(farthest_z))) - expected;
            delayed.exposure.far_up =
                delayed.exposure.far_up.max(far / (farthest_z * self.doubt).exp_m1());
        }
        delayed
    }
}

impl Chances for Estimate {
    fn at(&self, z: f64) -> Seconds {
        let exposed = match z {
            ..0.0 => self.exposure.down,
            z if z <= Z_90 => self.exposure.up,
            _ => self.exposure.far_up,
        };
        (self.estimate + exposed * (z * self.doubt).exp_m1()).max(Seconds::ZERO)
    }
}

/// What is doubtful about one job apart from the luck of its tasks, which replays show.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Doubt {
    simulator: f64,
    model: f64,
    /// What the history leaves to be estimated or assumed.
    history: f64,
    distance: f64,
    /// Whether `distance` allows for other scheduling, which counts once however many settings change.
    #[serde(skip)]
    is_rescheduled: bool,
    /// By how much a replay on the job's own cluster misses its history, if that is much.
    pub replay: f64,
}

impl Doubt {
    pub fn of(job: &Job, request: &Request, is_elsewhere: bool, basis: Basis) -> Self {
        let (model, works) = (request.model, sample(job));
        let by_origin = works.iter().map(|(work, _)| match work.origin {
            PhaseOrigin::Assumed => ASSUMED_TASKS,
            _ if model.is_some_and(|it| !it.measured_engine_of(job)) => OTHER_ENGINE,
            PhaseOrigin::Estimated if model.is_some() => ESTIMATED_PHASES,
            _ => 0.0,
        });
        let unmeasured =
            if is_elsewhere && model.is_none() { OTHER_NODES_WITHOUT_MODEL } else { 0.0 };
        let shape = if basis == Basis::Assumed { ASSUMED_NODE_SHAPE } else { 0.0 };
        Self {
            simulator: SIMULATOR.hypot(ANOTHER_DAY),
            model: model.map_or(unmeasured, |model| {
                model.relative_error(job).hypot(slope_doubt(model, job, &works))
            }),
            history: by_origin.fold(0.0, f64::max).hypot(shape),
            ..Self::default()
        }
    }

    /// For a speed that comes from published scores, in place of a model.
    pub fn assume_speed(&mut self, doubt: f64) {
        self.model = doubt;
    }

    /// For an engine of another speed.
    pub fn add_engine(&mut self, doubt: f64) {
        self.model = self.model.hypot(doubt);
    }

    pub fn add_changes(
        &mut self,
        reduces: Option<(u32, u32)>,
        scale: f64,
        slow_start: bool,
        request: &Request,
    ) {
        self.distance = (PER_REDUCES * distance(reduces)).hypot(PER_DATA * scale.ln());
        if slow_start
            || request.map_memory.or(request.reduce_memory).is_some()
            || request.spark.resize_executors()
        {
            self.reschedule();
        }
    }

    /// `ratio` is a setting of partitions over what the history had.
    pub fn add_partitions(&mut self, ratio: f64) {
        self.distance = self.distance.hypot(PER_PARTITIONS * ratio.ln());
        self.reschedule();
    }

    fn reschedule(&mut self) {
        if !std::mem::replace(&mut self.is_rescheduled, true) {
            self.distance = self.distance.hypot(OTHER_SCHEDULING);
        }
    }

    /// `sizes` are the nodes or executors asked for, and those observed.
    pub fn at_size(self, sizes: Option<(u32, u32)>) -> Self {
        Self { distance: self.distance.hypot(PER_NODES * distance(sizes)), ..self }
    }

    /// For a job that idles for the rest of its time, which no other hardware or size changes.
    pub fn on_busy_part(self, part: f64) -> Self {
        Self {
            model: self.model * part,
            history: self.history * part,
            distance: self.distance * part,
            ..self
        }
    }

    pub fn total(self) -> f64 {
        self.simulator.hypot(self.model).hypot(self.history).hypot(self.distance).hypot(self.replay)
    }
}

fn distance(counts: Option<(u32, u32)>) -> f64 {
    counts
        .map_or(0.0, |(asked, observed)| (f64::from(asked) / f64::from(observed.max(1))).ln().abs())
}

/// A few tasks of every stage, each with the number that it stands for.
fn sample(job: &Job) -> Vec<(&Work, f64)> {
    let by_stage = job.stages.iter().flat_map(|stage| {
        let step = stage.tasks.len().div_ceil(SAMPLED_TASKS).max(1);
        stage
            .tasks
            .iter()
            .step_by(step)
            .filter_map(move |task| Some((task.work.as_ref()?, step as f64)))
    });
    by_stage.collect()
}

/// How much this job's total work varies among the model's bootstrap replicates.
fn slope_doubt(model: &Model, job: &Job, works: &[(&Work, f64)]) -> f64 {
    // They are replicates of the lines. The noise of examples is in the held-out error.
    if !model.examples.is_empty() || model.spark_for(job).is_some() {
        return 0.0;
    }
    let totals = model.draws().iter().take(SAMPLED_DRAWS).map(|draw| {
        let draw = model.for_engine_of(job, draw.clone());
        works.iter().map(|(work, weight)| draw.work(job, work).own_time().0 * weight).sum::<f64>()
    });
    let logs: Vec<f64> = totals.filter(|&total| total > 0.0).map(f64::ln).collect();
    if logs.len() > 1 { std_dev(&logs) } else { 0.0 }
}
