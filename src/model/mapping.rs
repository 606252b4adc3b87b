//! Applies a model's lines to tasks.

use serde::{Deserialize, Serialize};

use super::Term;
use crate::stats::Line;
use crate::trace::{Job, Phase, PhaseTimes, Storage, Work};
use crate::units::Seconds;

/// One line for each term: a model's estimate, or one bootstrap replicate of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mapping {
    /// What the benchmarks read and wrote.
    storage: Storage,
    /// In the order of [`Term::all`].
    slopes: [f64; Term::COUNT],
    intercepts_ms: [f64; Term::COUNT],
}

impl Mapping {
    /// A term without a line is left as it is, except that the two shuffles stand in for each other.
    pub(super) fn new(storage: Storage, line: impl Fn(Term) -> Option<Line>) -> Self {
        let mut mapping =
            Self { storage, slopes: [1.0; Term::COUNT], intercepts_ms: [0.0; Term::COUNT] };
        for term in Term::all() {
            let line = line(term).or_else(|| line(stand_in(term)?)).unwrap_or(Line::IDENTITY);
            mapping.slopes[term.index()] = line.slope;
            mapping.intercepts_ms[term.index()] = line.intercept;
        }
        mapping
    }

    pub(super) fn replace(&mut self, slopes: impl IntoIterator<Item = (Phase, f64)>) {
        for (phase, slope) in slopes {
            let index = Term::Phase(phase).index();
            (self.slopes[index], self.intercepts_ms[index]) = (slope, 0.0);
        }
    }

    /// Replaces each line by the slope that gives the same time for a task of `usual_ms`.
    pub(super) fn drop_intercepts(&mut self, usual_ms: impl Fn(Term) -> Option<f64>) {
        for term in Term::all() {
            let intercept = std::mem::take(&mut self.intercepts_ms[term.index()]);
            // A job's start-up has never had its intercept applied.
            if let Some(usual) = usual_ms(term).filter(|&it| it > 0.0 && term != Term::JobStartup) {
                self.slopes[term.index()] += intercept / usual;
            }
        }
    }

    /// A task of this job, as it would run on the target.
    pub fn work(&self, job: &Job, work: &Work) -> Work {
        self.transform(work, |phase| foreign_storage(job, phase, self.storage).is_none())
    }

    pub fn slope(&self, term: Term) -> f64 {
        self.slopes[term.index()]
    }

    pub(super) fn transform(&self, work: &Work, applies: impl Fn(Phase) -> bool) -> Work {
        let phases = PhaseTimes::from_fn(|phase| match work.phases[phase] {
            time if applies(phase) => self.apply(Term::of(phase, work), time),
            time => time,
        });
        let waited = self.slope_only(Term::Phase(Phase::Shuffle), work.waited);
        Work { phases, overhead: self.apply(Term::TaskStartup, work.overhead), waited, ..*work }
    }

    fn apply(&self, term: Term, time: Seconds) -> Seconds {
        // A phase that did not happen has no fixed cost either.
        let fixed = if time.0 > 0.0 { self.intercepts_ms[term.index()] } else { 0.0 };
        self.slope_only(term, time) + Seconds::from_millis(fixed)
    }

    fn slope_only(&self, term: Term, time: Seconds) -> Seconds {
        time * self.slopes[term.index()]
    }
}

pub(super) fn stand_in(term: Term) -> Option<Term> {
    match term {
        Term::FirstShuffle => Some(Term::Phase(Phase::Shuffle)),
        Term::Phase(Phase::Shuffle) => Some(Term::FirstShuffle),
        _ => None,
    }
}

/// The storage that this phase of the job used, if it is not the one that was benchmarked.
pub(super) fn foreign_storage(job: &Job, phase: Phase, benchmarked: Storage) -> Option<Storage> {
    let used = match phase {
        Phase::Read => job.input_storage,
        Phase::Write => job.output_storage,
        _ => None,
    };
    used.filter(|used| *used != benchmarked)
}
