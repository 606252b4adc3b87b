//! `advise`: prices weeks of logs, and finds the changes that would save most.

mod brief;
mod changes;
pub mod files;
mod jobs;
mod moves;
mod orders;
mod outcome;
mod reasons;
mod samples;
mod sites;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;

use super::contents::assumptions;
use crate::catalogue::instance_types::{InstanceType, matching};
use crate::error::{Error, Result};
use crate::review::{Billed, LogCounts, Named, Outline, Review, Series, Window};
use crate::store::sources::{Logs, Options, ProblemKind};
use crate::trace::{Cloud, Job, Workload};
use crate::warning::{Warning, WarningKind};
pub use brief::{Brief, ByJob};
use changes::Advised;
use samples::Subject;
use trial::TrialRuns;

/// So many tasks of sampled runs are in memory at once, unless one cluster's samples have more.
const TASKS_AT_ONCE: usize = 500_000;

pub struct Reviewed {
    pub review: Review,
    /// For each of its clusters, the runs for a bake-off, if a change needs one.
    trials: Vec<Option<TrialRuns>>,
}

/// Whole jobs, by their outlines' `source`.
type Jobs = BTreeMap<(usize, usize), Job>;

pub fn of_logs(paths: &[PathBuf], options: Options, brief: &mut Brief) -> Result<Reviewed> {
    let prices = brief.asked.prices.as_ref();
    brief.from.values().try_for_each(|name| InstanceType::named(name, prices).map(drop))?;
    brief.types.values().try_for_each(|it| matching(it, &[Cloud::Aws], prices).map(drop))?;
    let (logs, reading) = Logs::outline(paths, options)?;
    brief.described = reading.header;
    let mut reviewed = of_runs(reading.jobs, brief, &|runs| logs.whole(runs.iter().copied()))?;
    let (review, problems) = (&mut reviewed.review, &reading.account.problems);
    let losses = problems.iter().filter(|problem| problem.may_hide_a_job(paths));
    review.logs.damaged = losses.clone().filter(|it| it.kind == ProblemKind::Damaged).count();
    review.logs.unreadable = losses.count() - review.logs.damaged;
    review.warnings.extend(reading.account.warnings);
    Ok(reviewed)
}

/// For jobs that have been read already.
pub fn of_workload(workload: &Workload) -> Result<Review> {
    let outline =
        |(place, job): (usize, &Job)| Outline { source: (place, 0), ..Outline::of(job.clone()) };
    let runs = workload.jobs.par_iter().enumerate().map(outline).collect();
    let mut brief = Brief::plain();
    (brief.described.platform, brief.described.workers) =
        (workload.platform.clone(), workload.workers);
    let whole = |runs: &[&Outline]| {
        Ok(runs.iter().map(|run| (run.source, workload.jobs[run.source.0].clone())).collect())
    };
    Ok(of_runs(runs, &brief, &whole)?.review)
}

fn of_runs(
    mut runs: Vec<Outline>,
    brief: &Brief,
    whole: &dyn Fn(&[&Outline]) -> Result<Jobs>,
) -> Result<Reviewed> {
    let all = runs.len();
    runs.retain(|run| run.job.submitted.is_some() && !run.job.executors.is_empty());
    let window = Window::of(&runs).ok_or_else(|| {
        Error::input("no history says when and on which hosts it ran").remedy(
            "name Spark's event logs or MapReduce's histories. For a profile, use `bakeoff size`",
        )
    })?;
    let names = Vec::from_iter(BTreeSet::from_iter(runs.iter().map(|run| run.job.recurring())));
    brief.deadlines.require_use("--job-deadline", &names)?;
    brief.types.require_use("--job-types", &names)?;
    brief.from.require_use("--job-from", &names)?;

    let has_run = |run: &Outline| brief.is_on_today(&run.job);
    let series = Series::all(&runs, Some(Named { has_run: &has_run, always_on: brief.always_on }));
    let (billed, mut warnings) = priced(series, brief)?;
    let subjects =
        Vec::from_iter(billed.iter().filter_map(|batches| Subject::of(batches, window, brief)));
    let mut advised: Vec<Advised> = Vec::new();
    for some in in_portions(&subjects) {
        let jobs = whole(&Vec::from_iter(some.iter().flat_map(Subject::sampled_runs)))?;
        advised.par_extend(
            some.par_iter().with_max_len(1).map(|it| changes::advise(it, &jobs, brief)),
        );
    }
    for warning in advised.iter_mut().flat_map(|it| std::mem::take(&mut it.warnings)) {
        warnings.extend((!warnings.contains(&warning)).then_some(warning));
    }
    let mut both = Vec::from_iter(subjects.iter().zip(advised));
    both.sort_by(|one, other| other.1.cluster.saving().0.total_cmp(&one.1.cluster.saving().0));
    let jobs = jobs::of(&runs, &both, window, brief);
    let (clusters, trials): (Vec<_>, _) =
        both.into_iter().map(|(_, it)| (it.cluster, it.trial)).unzip();
    let priced_runs: usize = billed.iter().flatten().map(|it| it.batch.runs.len()).sum();
    let review = Review {
        kind: "predicted",
        days: window.days(),
        logs: LogCounts { runs: all, unpriced: all - priced_runs, ..LogCounts::default() },
        monthly_usd: clusters.iter().map(|it| it.monthly_usd).sum(),
        saving_usd: clusters.iter().map(|it| it.saving()).sum(),
        safe_saving_usd: clusters.iter().map(|it| it.safe_saving()).sum(),
        assumptions: assumptions(&brief.asked.request(brief.changes)),
        has_stated_runs: brief.asked.buyer.runs_a_month.is_some(),
        jobs,
        clusters,
        warnings,
    };
    Ok(Reviewed { review, trials })
}

/// Each series' batches that have a price, and why the others have none. Fails if none has one.
fn priced<'a>(
    series: Vec<Series<'a>>,
    brief: &Brief,
) -> Result<(Vec<Vec<Billed<'a>>>, Vec<Warning>)> {
    let bill = |series: Series<'a>| {
        (series.lead, Vec::from_iter(series.batches.into_iter().map(|it| brief.bill(it))))
    };
    let (mut billed, mut refusals) =
        (Vec::new(), BTreeMap::<String, (Error, BTreeSet<String>)>::new());
    for (lead, batches) in series.into_par_iter().map(bill).collect::<Vec<_>>() {
        let mut own = Vec::new();
        for batch in batches {
            match batch {
                Ok(batch) => own.push(batch),
                Err(why) => {
                    _ = refusals
                        .entry(why.cause.clone())
                        .or_insert((why, BTreeSet::new()))
                        .1
                        .insert(lead.name.clone())
                }
            }
        }
        billed.extend((!own.is_empty()).then_some(own));
    }
    if billed.is_empty()
        && let Some((_, (why, _))) = refusals.pop_first()
    {
        return Err(why);
    }
    let warning = |(why, jobs): (Error, BTreeSet<String>)| {
        let text = format!("left out, since {}; {}", why.cause, why.remedy.unwrap_or_default());
        Warning::new(WarningKind::UnpricedJobs, text).about_jobs(jobs)
    };
    Ok((billed, refusals.into_values().map(warning).collect()))
}

fn in_portions<'s, 'b, 'a>(subjects: &'s [Subject<'b, 'a>]) -> Vec<&'s [Subject<'b, 'a>]> {
    let (mut portions, mut first, mut tasks) = (Vec::new(), 0, 0);
    for (place, subject) in subjects.iter().enumerate() {
        tasks += subject.sampled_runs().map(|run| run.tasks).sum::<usize>();
        if tasks >= TASKS_AT_ONCE || place + 1 == subjects.len() {
            portions.push(&subjects[first..=place]);
            (first, tasks) = (place + 1, 0);
        }
    }
    portions
}
