//! Divides a cluster's bill, and its saving, among its jobs.

use std::collections::BTreeMap;

use super::billed::Billed;
use crate::trace::RecurringJob;
use crate::units::Seconds;

/// Parts that add up to 1.
pub type Shares = BTreeMap<RecurringJob, f64>;

/// A run's part of its batch's cost: that of the cores which it held.
pub fn of_runs<'a>(billed: &'a Billed) -> impl Iterator<Item = f64> + 'a {
    let runs = &billed.batch.runs;
    let held: Seconds = runs.iter().map(|run| run.held).sum();
    runs.iter().map(
        move |run| if held > Seconds::ZERO { run.held / held } else { 1.0 / runs.len() as f64 },
    )
}

pub fn of_cost(batches: &[&Billed]) -> Shares {
    let mut shares = Shares::new();
    for billed in batches {
        for (run, part) in billed.batch.runs.iter().zip(of_runs(billed)) {
            *shares.entry(run.job.recurring()).or_default() += billed.usd.0 * part;
        }
    }
    let (all, count) = (shares.values().sum::<f64>(), shares.len() as f64);
    shares
        .values_mut()
        .for_each(|share| *share = if all > 0.0 { *share / all } else { 1.0 / count });
    shares
}

/// The cluster saves this `part` of its cost. That goes first to the jobs that give up executors,
/// each of which keeps its part in `kept`, and the rest to all by what they then cost.
pub fn of_saving(cost: &Shares, kept: &BTreeMap<RecurringJob, f64>, part: f64) -> Shares {
    let freed = |job: &RecurringJob, share: f64| {
        share * (1.0 - kept.get(job).copied().unwrap_or(1.0)).max(0.0)
    };
    let all_freed: f64 = cost.iter().map(|(job, &share)| freed(job, share)).sum();
    if part <= 0.0 || all_freed <= 0.0 {
        return cost.clone();
    }
    let first = part.min(all_freed);
    let of_job = |(job, &share): (&RecurringJob, &f64)| {
        let own = freed(job, share);
        let saved = first * own / all_freed + (part - first) * (share - own) / (1.0 - all_freed);
        (job.clone(), saved / part)
    };
    cost.iter().map(of_job).collect()
}
