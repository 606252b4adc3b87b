//! Gives each job its part of its clusters' costs and savings.

use std::collections::BTreeMap;

use super::brief::Brief;
use super::changes::Advised;
use super::samples::Subject;
use crate::advise::ClusterOption;
use crate::advise::bill::Monthly;
use crate::review::{Cause, Change, JobReview, Outline, Target, Window, points, shares, trend};
use crate::trace::RecurringJob;
use crate::units::{Interval, Usd};

/// The largest saving first, and then the largest cost. `clusters` are in the review's order.
pub fn of(
    runs: &[Outline],
    clusters: &[(&Subject, Advised)],
    window: Window,
    brief: &Brief,
) -> Vec<JobReview> {
    let mut starts = BTreeMap::<RecurringJob, Vec<_>>::new();
    runs.iter().for_each(|run| starts.entry(run.job.recurring()).or_default().push(run.start()));
    let blank = |(key, mut starts): (RecurringJob, Vec<_>)| {
        starts.sort_unstable();
        let job = JobReview {
            name: key.name.clone(),
            user: key.user.clone(),
            runs: starts.len(),
            runs_a_month: brief.asked.buyer.runs_a_month.unwrap_or(window.rate(&starts)),
            monthly_usd: None,
            saving_usd: Usd(0.0),
            safe_saving_usd: Usd(0.0),
            cause: None,
            recommendation: None,
            cluster: None,
            code_changes: Vec::new(),
            deadline: brief.deadlines.of(&key).copied(),
            trend: None,
            history: Vec::new(),
            directory: None,
            key: key.clone(),
        };
        (key, job)
    };
    let mut jobs = BTreeMap::from_iter(starts.into_iter().map(blank));
    let mut costs = BTreeMap::<RecurringJob, Vec<(&Outline, Usd)>>::new();
    for (place, (subject, advised)) in clusters.iter().enumerate() {
        for billed in subject.periods.iter().flat_map(|period| &period.batches) {
            for (&run, part) in billed.batch.runs.iter().zip(shares::of_runs(billed)) {
                costs.entry(run.job.recurring()).or_default().push((run, billed.usd * part));
            }
        }
        add_cluster(&mut jobs, place, subject, advised);
    }
    for (key, mut runs) in costs {
        runs.sort_by_key(|(run, _)| run.start());
        if let Some(job) = jobs.get_mut(&key) {
            job.history = points(&runs);
            job.monthly_usd.get_or_insert_default();
        }
    }
    let mut jobs = Vec::from_iter(jobs.into_values());
    let cost = |job: &JobReview| job.monthly_usd.map_or(-1.0, |usd| usd.0);
    jobs.sort_by(|one, other| {
        other.saving_usd.0.total_cmp(&one.saving_usd.0).then(cost(other).total_cmp(&cost(one)))
    });
    jobs
}

fn add_cluster(
    jobs: &mut BTreeMap<RecurringJob, JobReview>,
    place: usize,
    subject: &Subject,
    advised: &Advised,
) {
    let cluster = &advised.cluster;
    let parts_of = |saving: Usd, target: &Option<Target>| {
        let kept =
            target.iter().flat_map(|it| &it.jobs).map(|(job, it)| (job.clone(), it.kept)).collect();
        shares::of_saving(&advised.shares, &kept, saving / cluster.monthly_usd)
    };
    let (of_saving, of_safe) = (
        parts_of(cluster.saving(), &cluster.target),
        parts_of(cluster.safe_saving(), &cluster.safe_target),
    );
    let weight = |it: &Change| {
        if matches!(it.cause, Cause::Late { .. }) { f64::INFINITY } else { it.saving.estimate.0 }
    };
    let largest = cluster.changes.iter().max_by(|one, other| weight(one).total_cmp(&weight(other)));
    for (key, &share) in &advised.shares {
        let Some(job) = jobs.get_mut(key) else { continue };
        let (cost, saving) = (cluster.monthly_usd * share, cluster.saving() * of_saving[key]);
        // A job that has run on several clusters is advised about the one where it costs most.
        if job.monthly_usd.is_none_or(|elsewhere| cost > elsewhere) {
            job.cluster = Some(place);
            job.cause = largest.map(|change| change.cause.clone());
            job.code_changes = advised.code_changes.get(key).cloned().unwrap_or_default();
            job.recommendation = cluster.target.as_ref().map(|target| {
                let reach = |end: fn(Interval<Usd>) -> Usd| {
                    let reaches =
                        cluster.changes.iter().map(|it| (end(it.saving) - it.saving.estimate).0);
                    Usd(reaches.fold(0.0, f64::hypot)) * share
                };
                let saving = Interval {
                    estimate: saving,
                    low: saving - reach(|it| it.low),
                    high: saving + reach(|it| it.high),
                };
                let usd = Interval {
                    estimate: cost - saving.estimate,
                    low: cost - saving.high,
                    high: cost - saving.low,
                };
                ClusterOption {
                    monthly: Some(Monthly { usd, saving: Some(saving) }),
                    conf: target.jobs.get(key).map(|it| it.conf.clone()).unwrap_or_default(),
                    ..target.option.clone()
                }
            });
            let own = subject.runs().filter(|run| run.job.recurring() == *key);
            job.trend = job.deadline.and_then(|deadline| trend(own, deadline));
        }
        *job.monthly_usd.get_or_insert_default() += cost;
        job.saving_usd += saving;
        job.safe_saving_usd += cluster.safe_saving() * of_safe[key];
    }
}
