//! What more of a stage's data costs, as a part of what its recorded data seemed to cost.
//!
//! The rest was spent once, on loading and compiling. A stage of one wave does not show how much
//! that was, so every possible split of its time is weighed.

use super::Side;
use super::evidence::Sighting;
use crate::sim::StagePlan;
use crate::sim::engines::spark::packer::sizes;
use crate::sim::learn::{LearntStage, usual_cost};

// All were chosen on the logs that `docs/methods/accuracy.md` names under more data.
/// A cold task warms up for this many times as long as its launch took,
const WARM_UP_FOR_A_LAUNCH: f64 = 7.0;
/// or this many if an earlier stage ran the same code,
const WARM_UP_AGAIN: f64 = 2.0;
/// within these bounds.
const USUAL_WARM_UP_S: (f64, f64) = (0.03, 2.5);
const STARTING_PYTHON_S: f64 = 1.5;
/// Standard deviations of logarithms: of a warm-up, of the cost of data, and of a seen warm task.
const WARM_UP_DOUBT: f64 = 0.6;
const DATA_DOUBT: f64 = 1.0;
const WARM_DOUBT: f64 = 0.08;
/// The same of a warm task that is the only one. It counts from this part of the mean size on.
const LONE_DOUBT: f64 = 0.25;
const SCRAP: f64 = 0.3;
/// A task as short as this may have spent most of its time on other things than its data.
const SHORT_TASK_S: f64 = 0.3;
/// Code goes on getting faster after a core's first task, by this part and for about this long.
const SETTLING: f64 = 0.12;
const SETTLING_S: f64 = 4.0;
/// By how much a stage's task time differs between two runs on the same data, and at least.
const NOISE: f64 = 0.1;
const LEAST_NOISE_S: f64 = 0.05;
/// The chance that more data costs more for each row, which only another run can show.
const DEARER: f64 = 0.01;
/// Stages err partly alike, so a job's interval is not made of each one's own extreme.
const TAIL: f64 = 0.14;
const STEPS: i32 = 40;

/// A stage as it was learnt.
pub struct Recorded<'a> {
    pub learnt: &'a LearntStage<'a>,
    pub plan: &'a StagePlan,
    /// What a warm task costs without any data, in seconds.
    pub fixed: f64,
    pub is_repeated: bool,
}

impl Recorded<'_> {
    /// Each task's time beyond its fixed cost.
    fn rest(&self) -> impl Iterator<Item = f64> {
        self.plan.tasks.iter().map(|task| (task.demand.work.0 - self.fixed).max(0.0))
    }

    pub fn beyond_fixed(&self) -> f64 {
        self.rest().sum()
    }

    /// For each [`Side`].
    pub fn marginal(&self, others: &[Sighting]) -> [f64; 3] {
        let mut weighed = if self.plan.warm_up.is_seen { self.as_seen() } else { self.unseen() };
        for (marginal, weight) in &mut weighed {
            *weight *= others.iter().map(|it| self.likelihood(*marginal, it)).product::<f64>();
        }
        let whole: f64 = weighed.iter().map(|it| it.1).sum();
        Side::ALL.map(|side| {
            let mut left = whole * (0.5 + side.sign() * (0.5 - TAIL));
            let reached = |it: &&(f64, f64)| {
                left -= it.1;
                left <= 0.0
            };
            weighed.iter().find(reached).map_or(1.0, |it| it.0)
        })
    }

    /// Possible values in order, with their weights.
    fn as_seen(&self) -> Vec<(f64, f64)> {
        let on_a_core = self.beyond_fixed() / f64::from(self.plan.warm_up.cold_tasks.max(1));
        let settled = 1.0 - SETTLING * (-on_a_core / SETTLING_S).exp();
        let deviations = (-STEPS..=STEPS).map(|step| f64::from(step) / 4.0);
        deviations.map(|z| (settled * (z * WARM_DOUBT).exp(), density(z))).collect()
    }

    fn unseen(&self) -> Vec<(f64, f64)> {
        let spark = &self.learnt.stage.spark;
        // The tasks that have the data decide, and not those that were nearly empty.
        let mut sums = [0.0; 4];
        for ((task, rest), planned) in
            self.learnt.tasks().zip(self.rest()).zip(self.plan.tasks.iter())
        {
            let data = usual_cost::of_data(spark, &task.counters).0;
            let launch = task.work.map_or(0.0, |work| work.overhead.0);
            for (sum, value) in sums.iter_mut().zip([1.0, rest, data, launch]) {
                *sum += value * planned.size.max(1.0);
            }
        }
        let [_, time, data, launch] = sums.map(|sum| sum / sums[0]);
        let for_a_launch = if self.is_repeated { WARM_UP_AGAIN } else { WARM_UP_FOR_A_LAUNCH };
        let warm_up = (launch * for_a_launch).clamp(USUAL_WARM_UP_S.0, USUAL_WARM_UP_S.1)
            + (launch - self.fixed - self.plan.warm_up.container.0).max(0.0)
            + if spark.runs_python && !self.is_repeated { STARTING_PYTHON_S } else { 0.0 };
        // Even steps in the logarithm of the odds weigh each of the two parts by its own density.
        let split = |step: i32| {
            let part = 1.0 / (1.0 + (-f64::from(step) / 5.0).exp());
            let of_data =
                if data > 0.0 { density((part * time / data).ln() / DATA_DOUBT) } else { 1.0 };
            (part, of_data * density(((1.0 - part) * time / warm_up).ln() / WARM_UP_DOUBT))
        };
        let mut weighed = Vec::from_iter((-STEPS..=STEPS).map(split));
        if let Some((shown, doubt)) = self.by_lone_warm_task() {
            weighed.iter_mut().for_each(|it| it.1 *= density((it.0 / shown).ln() / doubt));
        }
        let each = DEARER * weighed.iter().map(|it| it.1).sum::<f64>() / f64::from(STEPS);
        weighed.extend((1..=STEPS).map(|step| (1.0 + f64::from(step) / f64::from(STEPS), each)));
        weighed
    }

    /// One task that came after the first wave shows the value, with some doubt, unless it is a scrap.
    fn by_lone_warm_task(&self) -> Option<(f64, f64)> {
        let (sizes, last) = (sizes(self.plan), self.plan.warm_up.cold_tasks as usize);
        let part = sizes.get(last)? / sizes.iter().sum::<f64>();
        let time = self.rest().nth(last)?;
        let (shown, doubt) = (time / part / self.beyond_fixed(), LONE_DOUBT + SHORT_TASK_S / time);
        (part * sizes.len() as f64 >= SCRAP && shown.is_normal()).then_some((shown, doubt))
    }

    fn likelihood(&self, marginal: f64, other: &Sighting) -> f64 {
        let (own, warm_up) = (self.learnt.stage.task_time().0, self.plan.warm_up);
        let (cold, rest) = (f64::from(warm_up.cold_tasks.max(1)), self.beyond_fixed());
        let once = warm_up.stage.0 + rest * (1.0 - marginal).max(0.0) / cold;
        let expected = own
            + (other.data - 1.0) * marginal * rest
            + (other.cold_tasks - cold) * once
            + (other.tasks - self.plan.tasks.len() as f64) * self.fixed;
        let noise = NOISE * own.hypot(other.task_time.0) + LEAST_NOISE_S;
        density((other.task_time.0 - expected) / noise)
    }
}

/// Student's, with four degrees of freedom and apart from a constant, since jobs differ widely.
fn density(z: f64) -> f64 {
    (1.0 + z * z / 4.0).powf(-2.5)
}
