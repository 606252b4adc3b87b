//! What `advise` says. Every amount is for a month.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use jiff::civil::Date;
use serde::Serialize;

use super::cause::Cause;
use super::history::Point;
use super::periods::Setup;
use crate::advise::ClusterOption;
use crate::predict::stakes::Kind;
use crate::trace::{Job, Platform, RecurringJob};
use crate::units::{EpochMillis, Interval, Seconds, Usd, interval_keys};
use crate::warning::Warning;
use crate::watch::Trend;

#[derive(Default, Serialize)]
pub struct Review {
    /// Always `predicted`, for the savings. Today's costs are calculated from measured times.
    pub kind: &'static str,
    /// `None` if the logs are of less than a day.
    pub days: Option<f64>,
    pub logs: LogCounts,
    pub monthly_usd: Usd,
    pub saving_usd: Usd,
    /// The part of that which needs no trial.
    pub safe_saving_usd: Usd,
    /// The largest saving first.
    pub jobs: Vec<JobReview>,
    pub clusters: Vec<ClusterReview>,
    /// How the jobs that were predicted differ from those that ran.
    pub assumptions: Vec<String>,
    #[serde(skip)]
    pub has_stated_runs: bool,
    pub warnings: Vec<Warning>,
}

#[derive(Default, Serialize)]
pub struct LogCounts {
    pub runs: usize,
    /// Files that may hold a run, and gave none.
    pub unreadable: usize,
    /// Files of which only a part could be read.
    pub damaged: usize,
    /// Runs that have no cost, since their machines, their price or their time is unknown.
    pub unpriced: usize,
}

#[derive(Serialize)]
pub struct JobReview {
    pub name: String,
    pub user: Option<String>,
    pub runs: usize,
    pub runs_a_month: f64,
    /// `None` if no run of it has a price.
    pub monthly_usd: Option<Usd>,
    pub saving_usd: Usd,
    pub safe_saving_usd: Usd,
    /// A deadline that it misses, or else the cause of its largest saving.
    pub cause: Option<Cause>,
    /// After all the changes. `None` if there are none.
    pub recommendation: Option<ClusterOption>,
    /// An index into the review's clusters.
    pub cluster: Option<usize>,
    /// What would be left to save after the changes. No total has it.
    pub code_changes: Vec<CodeChange>,
    #[serde(rename = "deadline_s")]
    pub deadline: Option<Seconds>,
    /// When growth breaks the deadline on today's cluster.
    pub trend: Option<Trend>,
    pub history: Vec<Point>,
    /// Where its files were written.
    pub directory: Option<String>,
    #[serde(skip)]
    pub key: RecurringJob,
}

#[derive(Clone, Serialize)]
pub struct CodeChange {
    pub kind: Kind,
    /// What was measured, and the cure.
    pub text: String,
    pub monthly_usd: Usd,
}

/// The cluster that one job gets for each run, or that several jobs share.
#[derive(Serialize)]
pub struct ClusterReview {
    /// The heaviest first.
    pub jobs: Vec<String>,
    pub today: Setup,
    pub monthly_usd: Usd,
    /// Each saving comes on top of those before it.
    pub changes: Vec<Change>,
    /// Why there are none, unless nothing is worth changing.
    pub no_advice: Option<String>,
    /// Whether that is because no cluster would end in time.
    pub misses_deadline: bool,
    pub last_change: Option<Outcome>,
    /// With the safe changes, and with all of them.
    #[serde(skip)]
    pub safe_target: Option<Target>,
    #[serde(skip)]
    pub target: Option<Target>,
}

impl ClusterReview {
    pub fn saving(&self) -> Usd {
        self.changes.iter().map(|change| change.saving.estimate).sum()
    }

    pub fn safe_saving(&self) -> Usd {
        let safe = self.changes.iter().filter(|change| change.risk.is_none());
        safe.map(|change| change.saving.estimate).sum()
    }
}

#[derive(Serialize)]
pub struct Change {
    pub cause: Cause,
    /// What to do.
    pub change: String,
    #[serde(flatten, serialize_with = "saving")]
    pub saving: Interval<Usd>,
    /// Why it needs a trial. `None` if it is safe.
    pub risk: Option<String>,
}

interval_keys!(saving: Usd, estimate = "saving_usd", low = "saving_low_usd", high = "saving_high_usd");
interval_keys!(predicted: Usd, estimate = "predicted_saving_usd", low = "predicted_low_usd", high = "predicted_high_usd");

/// What came of a change that the logs show. The earlier runs are grown to the later ones' data.
#[derive(Serialize)]
pub struct Outcome {
    pub date: Option<Date>,
    pub start_ms: EpochMillis,
    pub before: Setup,
    /// What differs.
    pub change: String,
    pub runs_before: usize,
    pub runs_after: usize,
    /// The later runs' data over the earlier ones'.
    pub data_growth: f64,
    pub time_before_s: Seconds,
    pub time_after_s: Seconds,
    pub measured_saving_usd: Usd,
    /// From the earlier runs alone.
    #[serde(flatten, serialize_with = "predicted")]
    pub predicted_saving: Option<Interval<Usd>>,
}

/// A cluster to order.
#[derive(Clone)]
pub struct Target {
    pub option: ClusterOption,
    pub platform: Platform,
    pub today: Platform,
    pub stays_up: bool,
    /// After how long without work a cluster that stays up is to end itself.
    pub idle_timeout: Option<Seconds>,
    pub jobs: BTreeMap<RecurringJob, TargetJob>,
}

#[derive(Clone)]
pub struct TargetJob {
    /// The outline of its latest run, which has today's settings.
    pub latest: Job,
    /// The settings that change.
    pub conf: IndexMap<&'static str, String>,
    /// The part of its executors that it keeps.
    pub kept: f64,
}
