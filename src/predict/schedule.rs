//! The runs that histories of several days consist of, and how many a month has.

use std::ops::Range;

use super::request::Request;
use crate::trace::Workload;
use crate::units::{DAY, HOURS_A_MONTH, Seconds};

/// Jobs that arrive over this long are from more than one day, even if a daily job comes early.
pub const SEVERAL_DAYS: Seconds = Seconds(20.0 * 3600.0);
/// A judgement: a cluster is kept through a shorter pause, and ended before a longer one.
pub const BETWEEN_RUNS: Seconds = Seconds(1800.0);
/// The part of a day by which start times may drift without adding a day.
const DRIFT: f64 = 0.15;

pub struct Schedule {
    /// The jobs of each run, by their places in the workload.
    pub runs: Vec<Range<usize>>,
    pub days: f64,
}

impl Schedule {
    /// `None` if the workload is one run.
    pub fn of(workload: &Workload, request: &Request) -> Option<Self> {
        let jobs = &workload.jobs;
        let first = jobs.first()?.submitted.filter(|_| request.night.is_none())?;
        let (mut starts, mut busy_until, mut last_start) = (vec![0], first, first);
        for (place, job) in jobs.iter().enumerate() {
            let submitted = job.submitted?;
            if submitted - busy_until > BETWEEN_RUNS {
                starts.push(place);
                last_start = submitted;
            }
            busy_until = busy_until.max(job.finished.unwrap_or(submitted));
        }
        (jobs.last()?.submitted? - first >= SEVERAL_DAYS).then_some(())?;
        // The last run is followed by a pause too, which the histories do not show.
        let count = starts.len() as f64;
        let period =
            ((last_start - first) * (count / (count - 1.0).max(1.0))).max(busy_until - first);
        let ends = starts.iter().copied().skip(1).chain([jobs.len()]);
        Some(Self {
            runs: starts.iter().zip(ends).map(|(&start, end)| start..end).collect(),
            days: whole_days(period),
        })
    }

    pub fn runs_a_month(&self) -> f64 {
        self.runs.len() as f64 * HOURS_A_MONTH / (self.days * DAY.hours())
    }
}

/// The days that runs over so long a time belong to.
pub fn whole_days(period: Seconds) -> f64 {
    (period / DAY - DRIFT).ceil()
}
