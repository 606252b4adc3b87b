//! Everything that a report says, worked out from whatever files it was given.

mod assumptions;
mod gathering;
mod inputs;
mod jobs;
mod outlook;
mod runs;
mod shortlist;
mod subject;

use std::path::PathBuf;

use super::demo;
use crate::advise::Answer;
use crate::advise::bill::Bill;
use crate::advise::choose;
use crate::check::Check;
use crate::compare::measurement::Measurement;
use crate::compare::{Comparison, histories};
use crate::review::Review;
use crate::units::{Seconds, Usd};
use crate::validate::pairs;
use crate::warning::Warning;
pub use assumptions::assumptions;
pub use gathering::Brief;
pub use inputs::Inputs;
pub use jobs::{Jobs, Timeline, job_names};
pub use outlook::Outlook;
pub use runs::{Benchmarked, Fit, Timing};
pub use subject::StandIn;

#[derive(Default)]
pub struct Contents {
    /// As the user named them.
    pub inputs: Vec<PathBuf>,
    /// Platform by platform, the baseline first. Of a series, only the last night.
    pub runs: Vec<Benchmarked>,
    pub comparison: Option<Comparison>,
    /// Of runs of queries, or of the user's own jobs.
    pub by_query: Option<histories::Comparison>,
    pub fits: Vec<Fit>,
    /// The runs' real applications, which no model is fitted on.
    pub applications: Vec<demo::Case>,
    pub experiments: Vec<pairs::Case>,
    pub check: Option<Check>,
    pub jobs: Option<Jobs>,
    pub outlook: Option<Outlook>,
    /// How the jobs that were predicted differ from those that were recorded.
    pub assumptions: Vec<String>,
    pub stand_in: Option<StandIn>,
    pub shortlist: Option<Answer>,
    /// The time and the cost of the shortlist's best type at other sizes.
    pub best_type: Option<Answer>,
    pub review: Option<Review>,
    /// The recurring jobs that it is about, the heaviest first.
    pub job_names: Vec<String>,
    pub decision: Option<Decision>,
    pub warnings: Vec<Warning>,
}

/// What a bake-off adds to its sizing.
pub struct Decision {
    pub verdict: String,
    pub is_too_close: bool,
    pub by_time: Vec<choose::Timing>,
    pub max_cost: Option<Usd>,
}

impl Contents {
    pub fn of_review(inputs: Vec<PathBuf>, review: Review) -> Self {
        let (assumptions, warnings) = (review.assumptions.clone(), review.warnings.clone());
        Self { inputs, assumptions, warnings, review: Some(review), ..Self::default() }
    }

    pub fn bill(&self) -> Option<&Bill> {
        let of_sizing = self.outlook.as_ref().and_then(|it| it.sizing.bill.as_ref());
        self.shortlist.as_ref().and_then(|it| it.bill.as_ref()).or(of_sizing)
    }

    /// For the whole workload.
    pub fn deadline(&self) -> Option<Seconds> {
        let of_sizing = self.outlook.as_ref().and_then(|it| it.sizing.deadline);
        self.shortlist.as_ref().and_then(|it| it.deadline).or(of_sizing)
    }

    /// A night's own deadlines count too.
    pub fn has_deadline(&self) -> bool {
        self.deadline().is_some() || self.outlook.as_ref().is_some_and(|it| it.has_deadline)
    }

    /// The first run of each platform.
    pub fn platforms(&self) -> impl Iterator<Item = &Measurement> {
        self.runs.chunk_by(|a, b| a.run.platform.name == b.run.platform.name).map(|it| &it[0].run)
    }
}
