//! The batches that recur, and how often.

use std::collections::BTreeMap;

use super::batches::{self, Batch};
use super::clusters::{self, Life, Named};
use super::outline::Outline;
use crate::advise::USUAL_RUNS;
use crate::predict::schedule::{SEVERAL_DAYS, whole_days};
use crate::trace::RecurringJob;
use crate::units::{DAY, EpochMillis, MONTH, Seconds};

// Judgements.
/// So many starts show a schedule.
const REGULAR: usize = 3;
/// A schedule has ended after so many times its longest pause, and a long weekend.
const PAUSES_TO_END: f64 = 3.0;
const LONG_WEEKEND: Seconds = Seconds(4.0 * DAY.0);

/// The clusters that one job, or one set of jobs, has had.
pub struct Series<'a> {
    /// The heaviest of its jobs.
    pub lead: RecurringJob,
    /// In order of time.
    pub batches: Vec<Batch<'a>>,
}

type Weights = BTreeMap<RecurringJob, Seconds>;

fn weights<'a>(runs: impl Iterator<Item = &'a Outline>) -> Weights {
    let mut weights = Weights::new();
    runs.for_each(|run| *weights.entry(run.job.recurring()).or_default() += run.held);
    weights
}

impl<'a> Series<'a> {
    /// `runs` are in order of their submission.
    pub fn all(runs: &'a [Outline], named: Option<Named>) -> Vec<Self> {
        let overall = weights(runs.iter());
        let mut by_lead = BTreeMap::<RecurringJob, Vec<Batch>>::new();
        for cluster in clusters::of(runs, named) {
            let own = weights(cluster.runs.iter().map(|&place| &runs[place]));
            // On one night alone, either of two similar jobs may be the heavier.
            let by = if cluster.life == Life::Once { &overall } else { &own };
            let lead = own.keys().max_by(|one, other| by[one].0.total_cmp(&by[other].0));
            if let Some(lead) = lead {
                by_lead.entry(lead.clone()).or_default().extend(batches::of(&cluster, runs));
            }
        }
        let in_order = |(lead, mut batches): (_, Vec<Batch<'a>>)| {
            batches.sort_by_key(|batch| batch.start);
            Self { lead, batches }
        };
        by_lead.into_iter().map(in_order).collect()
    }
}

/// The time that all the logs cover.
#[derive(Clone, Copy)]
pub struct Window {
    first: EpochMillis,
    last: EpochMillis,
}

impl Window {
    pub fn of(runs: &[Outline]) -> Option<Self> {
        let starts = runs.iter().map(Outline::start);
        let long = runs.iter().filter(|run| run.time() >= SEVERAL_DAYS).map(Outline::end);
        Some(Self { first: starts.clone().min()?, last: starts.chain(long).max()? })
    }

    /// `None` if the logs are of less than a day.
    pub fn days(self) -> Option<f64> {
        let length = self.last - self.first;
        // The last day counts too, whether it has only its first run or all of them.
        (length >= SEVERAL_DAYS).then(|| whole_days(length + DAY / 4.0))
    }

    /// How often a month something happens that began at these times, which are in order.
    pub fn rate(self, starts: &[EpochMillis]) -> f64 {
        let (Some(days), [first, .., last] | [first @ last]) = (self.days(), starts) else {
            return USUAL_RUNS;
        };
        let count = starts.len() as f64;
        if starts.len() < REGULAR || *last - *first < SEVERAL_DAYS {
            return count * (MONTH / DAY) / days;
        }
        let longest =
            starts.windows(2).map(|pair| pair[1] - pair[0]).fold(Seconds::ZERO, Seconds::max);
        if self.last - *last > longest * PAUSES_TO_END + LONG_WEEKEND {
            return 0.0;
        }
        // The last run is followed by a pause too, which the logs do not show.
        count * (MONTH / DAY) / whole_days((*last - *first) * (count / (count - 1.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_follows_the_schedule_and_not_the_edges_of_the_logs() {
        let at = |day: f64| EpochMillis(0) + DAY * day;
        let month = Window { first: at(0.0), last: at(29.9) };
        let rate = |days: &[f64]| month.rate(&Vec::from_iter(days.iter().map(|&day| at(day))));
        let from = |first: u32, last: u32| Vec::from_iter((first..=last).map(f64::from));
        assert_eq!(month.days(), Some(30.0));
        for (days, expected) in [
            (from(0, 29), 30.4),
            (from(25, 29), 30.4),
            (vec![1.0, 8.0, 15.0, 22.0, 29.0], 4.3),
            (vec![29.0, 29.1], 2.0),
            (from(0, 9), 0.0),
        ] {
            assert!((rate(&days) - expected).abs() < 0.06, "{days:?}: {}", rate(&days));
        }
        assert_eq!(Window { first: at(0.0), last: at(0.5) }.rate(&[at(0.0), at(0.5)]), USUAL_RUNS);
    }
}
