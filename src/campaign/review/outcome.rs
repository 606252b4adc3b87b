//! Sets what a change was measured to save beside what the runs before it predict.

use std::collections::BTreeMap;

use super::Jobs;
use super::brief::Brief;
use super::samples::{Replayed, Subject};
use super::sites;
use crate::advise::forecast::Forecast;
use crate::advise::{JobTerms, Question};
use crate::predict::Request;
use crate::predict::request::Correction;
use crate::review::{Outcome, Outline, Period, monthly};
use crate::sim::engines::spark::Settings;
use crate::stats::mean;
use crate::trace::Job;
use crate::units::{Interval, Seconds, Usd};

/// A judgement: data that differs by less than this part is the same.
const SAME_DATA: f64 = 0.02;

fn runs<'a>(period: &Period<'_, 'a>) -> Vec<&'a Outline> {
    period
        .telling
        .iter()
        .flat_map(|it| it.batch.runs.iter().copied())
        .filter(|run| run.is_whole)
        .collect()
}

/// `None` unless the logs show a change.
pub fn of(subject: &Subject, jobs: &Jobs, brief: &Brief) -> Option<Outcome> {
    let ([.., before, after], Some(sample)) = (&subject.periods[..], subject.earlier) else {
        return None;
    };
    let data =
        |period: &Period| mean(&Vec::from_iter(period.telling.iter().map(|it| it.batch.data())));
    let growth = Some(data(after) / data(before))
        .filter(|it| it.is_normal() && (it - 1.0).abs() > SAME_DATA);
    let time = |period: &Period| {
        Seconds(mean(&Vec::from_iter(runs(period).iter().map(|run| run.time().0))))
    };

    let as_logged = Brief { changes: Request::default(), ..brief.clone() };
    let asked = subject.ask_about(sample, jobs, &as_logged).ok()?;
    let as_it_was = Replayed::of(&asked, &as_logged).ok()?;
    let input_tasks = |period| runs(period).last().and_then(|run| run.input_tasks);
    // A replay would give more data more tasks, where the later runs show that it gave them longer ones.
    let request = match growth
        .filter(|_| input_tasks(after).is_some_and(|it| Some(it) == input_tasks(before)))
    {
        Some(slowness) => Request {
            correction: Some(Correction { slowness, doubt: 0.0 }),
            ..as_it_was.question.request
        },
        None => Request { scale_data: growth, ..as_it_was.question.request },
    };
    let question = Question { request, ..as_it_was.question.clone() };
    let grown = Forecast::of_today(&question, &as_it_was.learning).ok()?;
    let plain = Forecast::of_today(&as_it_was.question, &as_it_was.learning).ok()?;
    let paid = monthly(&before.batches, subject.rate);
    let like_measured = |usd: Usd| paid * (usd / as_it_was.today.monthly.estimate);
    let all_time = |it: &Forecast| it.jobs.iter().map(|job| job.time.estimate).sum::<Seconds>();
    let unchanged = paid * (grown.monthly.estimate / plain.monthly.estimate);
    let predicted =
        with_the_change(&as_it_was, &question, after).map(|it| it.monthly.map(like_measured));
    let start = after.batches[0].batch.start;
    Some(Outcome {
        date: start.date(),
        start_ms: start,
        before: before.setup.clone(),
        change: before.setup.change_to(&after.setup),
        runs_before: runs(before).len(),
        runs_after: runs(after).len(),
        data_growth: growth.unwrap_or(1.0),
        time_before_s: time(before) * (all_time(&grown) / all_time(&plain)),
        time_after_s: time(after),
        measured_saving_usd: unchanged - subject.monthly(),
        predicted_saving: predicted.map(|usd| Interval {
            estimate: unchanged - usd.estimate,
            low: unchanged - usd.high,
            high: unchanged - usd.low,
        }),
    })
}

/// The earlier sample on the later cluster, with the later settings. No later time enters.
fn with_the_change(sample: &Replayed, question: &Question, after: &Period) -> Option<Forecast> {
    let (cluster, latest) = (&after.telling.last()?.cluster, runs(after));
    let latest = BTreeMap::from_iter(latest.into_iter().map(|run| (run.job.recurring(), &run.job)));
    let terms = Vec::from_iter(sample.jobs().iter().map(|job| JobTerms {
        executors: latest.get(&job.recurring()).and_then(|later| stated_executors(later)),
        ..JobTerms::default()
    }));
    let mut changed = after.setup.settings.clone();
    changed.retain(|name, value| sample.jobs()[0].settings.get(name) != Some(value));
    let is_sized_by_service = crate::service::of(&cluster.platform).sizes_processes();
    changed.retain(|name, _| !(is_sized_by_service && name.starts_with("spark.executor.")));
    let question = Question {
        sites: vec![sites::own(&cluster.platform)],
        request: Request { spark: Settings::stated_in(&changed), ..question.request },
        stays_up: cluster.always_on,
        keeps_settings: !is_sized_by_service,
        job_terms: &terms,
        ..question.clone()
    };
    Forecast::of_size(&question, &sample.learning, cluster.nodes)
}

/// `None` if it takes as many as fit.
fn stated_executors(job: &Job) -> Option<u32> {
    let by_cores = job.setting("spark.cores.max").zip(job.setting("spark.executor.cores"));
    let count = match job.switch("spark.dynamicAllocation.enabled") {
        Some(true) => None,
        _ => by_cores.map(|(all, each)| all / each).or(job.setting("spark.executor.instances")),
    };
    count.map(|count| count as u32)
}
