//! The heaviest Spark and Tez jobs: their stages, and the changes that would gain most.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::chart::Basis::{Measured, Predicted};
use super::chart::Unit;
use super::table::Table;
use super::{LONGEST_TEXT, shortened};
use crate::campaign::contents::Contents;
use crate::history::summary::JobSummary;
use crate::predict::explain::Explanation;
use crate::report::explanation::{about_changes, about_fewer_nodes, course, finding, query_name};
use crate::report::inspection::heaviest;

const MOST_ROWS: usize = 30;

pub fn section(contents: &Contents) -> Markup {
    html! { @for explanation in contents.jobs.iter().flat_map(|jobs| &jobs.explanations) { (job(explanation, !contents.assumptions.is_empty())) } }
}

/// `is_changed` says whether the rest of the page is about other data or settings than the job had.
fn job(explanation: &Explanation, is_changed: bool) -> Markup {
    let job = &explanation.summary;
    let name = job.name.as_deref().map(|name| format!("{} ", shortened(name, LONGEST_TEXT)));
    let saved = if is_changed { "Time saved as it ran" } else { "Time saved" };
    let changes = Table::new(format!("Changes to {}", job.id), &explanation.changes)
        .text("Change", |it| &it.change)
        .number(saved, Unit::Seconds, Predicted, |it| it.gain_s.0);
    html! {
        h3 { (name.unwrap_or_default()) "(" (job.id) ")" }
        @if is_changed { p { strong { "These figures are for the job as it ran, with the data and settings that it had." } } }
        ul { @for sentence in course(job) { li { (sentence) } } }
        @for found in &explanation.findings { p { (finding(found)) } }
        p { (about_changes(explanation)) }
        (changes.figure())
        @if let Some(sentence) = about_fewer_nodes(explanation) { p { (sentence) } }
        (stages(job))
        (queries(job))
        (tables(job))
    }
}

fn queries(job: &JobSummary) -> Markup {
    let (places, _) = heaviest(&job.queries, MOST_ROWS, |query| query.task_time_s);
    let rows = Vec::from_iter(places.into_iter().map(|place| &job.queries[place]));
    Table::new(format!("The heaviest queries of {}", job.id), &rows)
        .text("Query", |it| it.id)
        .text("Name and tables", |it| shortened(&query_name(it), LONGEST_TEXT))
        .number("Time", Unit::Seconds, Measured, |it| Some(it.duration_s?.0))
        .number("Task time", Unit::Seconds, Measured, |it| it.task_time_s.0)
        .count("Stages", |it| it.stages)
        .figure()
}

fn tables(job: &JobSummary) -> Markup {
    let rows = &job.tables[..job.tables.len().min(MOST_ROWS)];
    Table::new(format!("The tables that {} read most of", job.id), rows)
        .text("Table", |it| &it.name)
        .count("Scans", |it| it.scans)
        .number("Read", Unit::Bytes, Measured, |it| it.read_bytes.0 as f64)
        .figure()
}

fn stages(job: &JobSummary) -> Markup {
    let (places, _) = heaviest(&job.stages, MOST_ROWS, |stage| stage.total_s);
    let rows: Vec<_> = places
        .into_iter()
        .map(|place| (place, &job.stages[place]))
        .filter(|it| it.1.tasks > 0)
        .collect();
    let path = job.course.iter().flat_map(|course| &course.critical_path);
    let path: BTreeMap<usize, f64> = path.map(|step| (step.stage, step.time_s.0)).collect();
    Table::new(format!("The heaviest stages of {}", job.id), &rows)
        .text("Stage", |(place, it)| it.id.unwrap_or(*place as i64))
        .text("Work", |(_, it)| it.work.as_deref().unwrap_or_default())
        .number("Time", Unit::Seconds, Measured, |(_, it)| Some(it.duration_s?.0))
        .number("On the critical path", Unit::Seconds, None, |(place, _)| path.get(place).copied())
        .count("Tasks", |(_, it)| it.tasks)
        .number("Longest task over the median", Unit::Ratio, None, |(_, it)| it.skew)
        .number("Spilled", Unit::Bytes, None, |(_, it)| {
            Some(it.spilled_bytes.0 as f64).filter(|it| *it > 0.0)
        })
        .number("Garbage collection", Unit::Share, None, |(_, it)| it.gc_share)
        .number("Waiting for shuffles", Unit::Share, None, |(_, it)| it.shuffle_wait_share)
        .figure()
}
