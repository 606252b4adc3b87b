//! Whether predicted times meet the deadlines, with the confidence that was asked for.

use statrs::distribution::{ContinuousCDF, Normal};

use super::question::{Goal, Question};
use crate::predict::intervals::Times;
use crate::predict::scenario::Scenario;
use crate::predict::{Chances, Estimate};
use crate::sim::calendar::NEVER;
use crate::stats::mean;
use crate::units::Seconds;

/// Sums of milliseconds in floating point must not miss a deadline that they meet exactly.
const ROUNDING: Seconds = Seconds(1e-6);

/// About the deadline that is missed by most, or met most narrowly.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// An index into the workload; `None` for the deadline of the whole.
    pub job: Option<usize>,
    /// What is not exceeded with the confidence asked for.
    pub time: Seconds,
    pub deadline: Seconds,
    /// That a run succeeds, and meets its tightest deadline.
    pub chance: f64,
    /// Whether the chance of failure alone is more than the confidence allows.
    pub is_too_risky: bool,
}

impl Verdict {
    pub fn of_time(
        time: &dyn Chances,
        deadline: Option<Seconds>,
        failure: f64,
        goal: &Goal,
    ) -> Self {
        // The runs that do not fail must make up for those that do.
        let needed = goal.confidence / (1.0 - failure);
        let is_too_risky = needed >= 1.0;
        let z = Normal::standard().inverse_cdf(if is_too_risky { goal.confidence } else { needed });
        let in_time = deadline.map_or(1.0, |deadline| time.chance_within(deadline + ROUNDING));
        Self {
            job: None,
            time: time.at(z),
            deadline: deadline.unwrap_or(NEVER),
            chance: in_time * (1.0 - failure),
            is_too_risky,
        }
    }

    pub fn of_replays(
        scenario: &Scenario,
        times: &Times,
        failure: f64,
        question: &Question,
    ) -> Self {
        let goal = &question.goal;
        let of_time = |time: &Estimate, deadline| Self::of_time(time, deadline, failure, goal);
        let of_run = goal.deadline.filter(|_| !goal.each_job);
        let runs = Vec::from_iter(times.runs.iter().map(|run| of_time(run, of_run)));
        let mut chance = mean(&Vec::from_iter(runs.iter().map(|run| run.chance)));
        let mut tightest = runs.iter().copied().fold(runs[0], Self::tighter);
        for (job, (entry, times)) in scenario.entries.iter().zip(&times.jobs).enumerate() {
            let terms = question.job_terms.get(job).copied().unwrap_or_default();
            if terms.usual_time.is_some() {
                let even = Goal { confidence: 0.5, ..*goal };
                let verdict = Self::of_time(&times.time, terms.usual_time, failure, &even);
                tightest = tightest.tighter(Self { job: Some(job), ..verdict });
            }
            let own = [
                (&times.time, terms.deadline),
                (&times.time, goal.deadline.filter(|_| goal.each_job)),
                (&times.finish, entry.deadline()),
            ];
            for (time, deadline) in own.into_iter().filter(|(_, deadline)| deadline.is_some()) {
                let verdict = Self { job: Some(job), ..of_time(time, deadline) };
                chance = chance.min(verdict.chance);
                tightest = tightest.tighter(verdict);
            }
        }
        Self { chance, ..tightest }
    }

    fn tighter(self, other: Self) -> Self {
        if other.lateness() > self.lateness() { other } else { self }
    }

    /// The time over the deadline.
    pub fn lateness(&self) -> f64 {
        self.time / (self.deadline + ROUNDING)
    }

    pub fn is_met(&self) -> bool {
        !self.is_too_risky && self.lateness() <= 1.0
    }
}
