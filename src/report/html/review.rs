//! The advice for every job, and each job's time, cost and data over the weeks.

use maud::{Markup, html};

use super::chart::Basis::{self, Estimated, Measured, Predicted};
use super::chart::{Axis, Chart, GREY, Ink, Unit};
use super::table::Table;
use super::{LONGEST_TEXT, capitalised, round_time, shortened};
use crate::campaign::contents::Contents;
use crate::report::review::{
    about, change, changes, cluster_name, fault, growth, outcome, outcomes,
};
use crate::report::sizing::conf;
use crate::review::{Change, ClusterReview, JobReview, Point, Review};
use crate::units::{DAY, counted};

const ON_THE_FIRST_SCREEN: usize = 5;
const MOST_DRAWN: usize = 200;
const MOST_LISTED: usize = 5000;

/// It stands on the first screen.
pub fn largest(review: &Review) -> Markup {
    let mut shown = Vec::from_iter(review.clusters.iter().filter(|it| !it.changes.is_empty()));
    let title = match shown.len() {
        0 => "The jobs that cost most".to_owned(),
        count if count > ON_THE_FIRST_SCREEN => {
            format!("The largest {ON_THE_FIRST_SCREEN} of {count} savings, a month")
        }
        _ => "The savings, a month".to_owned(),
    };
    if shown.is_empty() {
        shown.extend(&review.clusters);
        shown.sort_by(|one, other| other.monthly_usd.0.total_cmp(&one.monthly_usd.0));
    }
    shown.truncate(ON_THE_FIRST_SCREEN);
    let risk = |it: &&ClusterReview| match it.changes.iter().filter(|it| it.risk.is_none()).count()
    {
        _ if it.changes.is_empty() => String::new(),
        0 => "needs a trial".to_owned(),
        safe if safe == it.changes.len() => "safe".to_owned(),
        _ => format!("{} is safe", about(it.safe_saving())),
    };
    Table::new(title, &shown)
        .text("Job", |it| cluster_name(it, 28))
        .number("Today", Unit::Usd, Estimated, |it| it.monthly_usd.0)
        .number("Saving", Unit::Usd, Predicted, |it| it.saving().0)
        .text("Risk", risk)
        .text("Cause", |it| it.changes.first().map_or("", |change| change.cause.label()))
        .text("First change", |it| it.changes.first().map_or("", |change| &change.change))
        .figure()
}

pub fn section(contents: &Contents) -> Markup {
    let Some(review) = &contents.review else { return html! {} };
    let jobs = &review.jobs[..review.jobs.len().min(MOST_LISTED)];
    let faults = Vec::from_iter(
        jobs.iter().flat_map(|job| job.code_changes.iter().map(move |it| (job, it))),
    );
    let made = outcomes(review);
    html! {
        p {
            "Every amount is for a month. A safe change keeps today's machines and executors, and changes "
            "only their number. Each saving comes on top of the same job's earlier ones."
        }
        (of_changes("Safe to apply now", &changes(review, true)))
        (of_changes("Worth a trial first", &changes(review, false)))
        (Table::new("Needs a change of code, and is in no total", &faults)
            .text("Job", |it| &it.0.name)
            .number("Costs", Unit::Usd, Predicted, |it| it.1.monthly_usd.0)
            .text("Cause", |it| fault(it.1.kind))
            .figure())
        (Table::new("Changes that the logs show, at today's data", &made)
            .text("Job", |it| cluster_name(it.0, 40))
            .number("Saving", Unit::Usd, Measured, |it| it.1.measured_saving_usd.0)
            .number("Saving", Unit::Usd, Predicted, |it| Some(it.1.predicted_saving?.estimate.0))
            .text("Day", |it| it.1.date.unwrap_or_default())
            .text("Change", |it| &it.1.change)
            .count("Runs since", |it| it.1.runs_after)
            .figure())
        (Table::new("All jobs", jobs)
            .text("Job", |it| &it.name)
            .number("Today", Unit::Usd, Estimated, |it| Some(it.monthly_usd?.0))
            .number("Saving", Unit::Usd, Predicted, |it| it.saving_usd.0)
            .count("Runs", |it| it.runs)
            .text("User", |it| it.user.as_deref().unwrap_or_default())
            .text("No advice, since", |it| it.cluster.and_then(|place| review.clusters[place].no_advice.as_deref()).unwrap_or_default())
            .text("Files", |it| it.directory.as_deref().unwrap_or_default())
            .figure())
    }
}

fn of_changes(title: &str, changes: &[(&ClusterReview, &Change)]) -> Markup {
    Table::new(title, changes)
        .text("Job", |it| cluster_name(it.0, 40))
        .number("Today", Unit::Usd, Estimated, |it| it.0.monthly_usd.0)
        .number("Saving", Unit::Usd, Predicted, |it| it.1.saving.estimate.0)
        .interval(Unit::Usd, Predicted, |it| Some(it.1.saving.map(|usd| usd.0)))
        .text("Cause", |it| it.1.cause.label())
        .text("Change", |it| &it.1.change)
        .figure()
}

pub fn weeks(contents: &Contents) -> Markup {
    let Some(review) = &contents.review else { return html! {} };
    let jobs = Vec::from_iter(
        review.jobs.iter().filter_map(|job| Some((job, &review.clusters[job.cluster?]))),
    );
    html! {
        @if jobs.len() > MOST_DRAWN { p { "These are the first " (MOST_DRAWN) " of " (jobs.len()) " jobs." } }
        @for (nth, (job, cluster)) in jobs.iter().take(MOST_DRAWN).enumerate() {
            details.job open[nth < ON_THE_FIRST_SCREEN] {
                summary { (shortened(&job.name, LONGEST_TEXT)) }
                (of_job(job, cluster))
            }
        }
    }
}

fn of_job(job: &JobReview, cluster: &ClusterReview) -> Markup {
    let today = &cluster.today;
    let settings = job.recommendation.as_ref().map(|it| conf(&it.conf)).filter(|it| !it.is_empty());
    html! {
        h3 { (shortened(&job.name, LONGEST_TEXT)) }
        p {
            "It runs about " (format!("{:.0}", job.runs_a_month)) " times a month on " (today.nodes) " " (today.instance_type)
            " (" (today.service) ")"
            @if cluster.jobs.len() > 1 { ", which it shares with " (counted(cluster.jobs.len() - 1, "other job")) ". The changes below are for them all" }
            "."
        }
        @for it in &cluster.changes { p { (change(it)) } }
        @if let Some(settings) = settings { p { "Its settings are then " code { (settings) } } }
        @if let Some(why) = &cluster.no_advice { p { (capitalised(why)) "." } }
        @for it in &job.code_changes { p { (it.text) " That is predicted to cost " (about(it.monthly_usd)) " a month." } }
        @if let Some(it) = &cluster.last_change { p { (outcome(it)) } }
        @if let Some(sentence) = growth(job) { p { (sentence) } }
        @if job.history.len() > 1 {
            div.charts.small {
                (plot(job, cluster, ("Time of a run", Unit::Seconds, Measured), |it| it.time_s.0))
                (plot(job, cluster, ("Cost of a run", Unit::Usd, Estimated), |it| it.cost_usd.0))
                (plot(job, cluster, ("Data read", Unit::Bytes, Measured), |it| it.input_bytes.0 as f64))
            }
        }
    }
}

fn plot(
    job: &JobReview,
    cluster: &ClusterReview,
    (title, unit, basis): (&str, Unit, Basis),
    figure: fn(&Point) -> f64,
) -> Markup {
    let (points, first) = (&job.history, &job.history[0]);
    if points.iter().all(|it| figure(it) == 0.0) {
        return html! {};
    }
    let day = |time| (time - first.start_ms) / DAY;
    let deadline = job.deadline.filter(|_| unit == Unit::Seconds);
    let since = format!("days since {}", first.date.unwrap_or_default());
    let x = Axis::linear(&since, Unit::Count, points.iter().map(|it| day(it.start_ms)));
    let y = Axis::linear("", unit, points.iter().map(figure).chain(deadline.map(|it| it.0)));
    let mut chart = Chart::small(x.sparse(), y.sparse());
    if let Some(deadline) = deadline {
        chart.level(deadline.0, &format!("deadline {}", round_time(deadline)));
    }
    if let Some(changed) = &cluster.last_change {
        chart.moment(day(changed.start_ms), "changed");
    }
    chart.line(points.iter().map(|it| (day(it.start_ms), figure(it))), Ink::new(GREY, basis));
    for point in points {
        let failed = if point.failed_runs > 0 {
            format!("\n{} failed", counted(point.failed_runs, "run"))
        } else {
            String::new()
        };
        let tip =
            format!("{}: {}{failed}", point.date.unwrap_or_default(), unit.show(figure(point)));
        chart.dot(
            (day(point.start_ms), figure(point)),
            1.8,
            Ink::series(usize::from(point.failed_runs > 0), basis),
            &tip,
        );
    }
    chart.figure(title, &[basis])
}
