//! Where task time goes: each phase's share, and the jobs themselves.

use maud::{Markup, html};

use super::chart::Basis::{self, Estimated, Measured};
use super::chart::{Axis, Chart, Ink, Key, PARTS, Unit};
use super::table::Table;
use crate::campaign::contents::{Contents, Jobs};
use crate::compare::measurement::{Measurement, Part};
use crate::history::summary::{JobSummary, TimeSpent};
use crate::trace::{Phase, PhaseOrigin};
use crate::units::Seconds;

const MOST_BARS: usize = 10;
const MOST_JOBS: usize = 1000;

/// Shares of some tasks' time: Spark's own parts, or else the eight phases and start-up.
pub struct Shares {
    name: String,
    basis: Basis,
    total: Seconds,
    is_of_spark: bool,
    parts: Vec<(&'static str, f64)>,
}

fn part_name(part: usize) -> &'static str {
    Phase::ALL.get(part).map_or("start-up", |phase| phase.name())
}

fn basis(origin: Option<PhaseOrigin>) -> Basis {
    if origin == Some(PhaseOrigin::Measured) { Measured } else { Estimated }
}

impl Shares {
    /// Of the engine that the run spent most time in.
    pub fn of_benchmarks(run: &Measurement) -> Option<Self> {
        let engines =
            [false, true].into_iter().filter_map(|is_spark| Self::of_engine(run, is_spark));
        engines.max_by(|one, other| one.total.0.total_cmp(&other.total.0))
    }

    fn of_engine(run: &Measurement, is_of_spark: bool) -> Option<Self> {
        let rows = || run.profile.rows.iter().filter(|row| row.is_sparks() == is_of_spark);
        let time = |part: Part| rows().map(|row| part.of(row)).sum::<Seconds>();
        let total = time(Part::All);
        let parts = Part::each().filter(|part| part.is_sparks() == is_of_spark);
        (total.0 > 0.0).then(|| Self {
            name: run.platform.name.clone(),
            basis: basis(rows().map(|row| row.work.origin).max()),
            total,
            is_of_spark,
            parts: parts.map(|part| (part.name(), time(part) / total)).collect(),
        })
    }

    pub fn of_all(jobs: &Jobs) -> Option<Self> {
        let origin = jobs.summaries.iter().filter_map(|job| job.phase_origin).max();
        Self::of_time("all jobs", &jobs.totals, origin)
    }

    fn of_time(name: &str, time: &TimeSpent, origin: Option<PhaseOrigin>) -> Option<Self> {
        let (name, total) = (name.to_owned(), time.task_time_s);
        if let Some(shares) =
            time.spark_shares.as_ref().filter(|_| time.spark_task_time_s / total > 0.999)
        {
            let parts = shares.iter().map(|(part, share)| (part.name(), *share)).collect();
            let basis = if time.has_cpu_times { Measured } else { Estimated };
            return Some(Self { name, basis, total, is_of_spark: true, parts });
        }
        let shares = time.phase_shares.as_ref()?.values().copied().chain(time.overhead_share);
        let parts = (0..).map(part_name).zip(shares).collect();
        Some(Self { name, basis: basis(origin), total, is_of_spark: false, parts })
    }

    /// The part that takes most time, its share, and where that figure comes from.
    pub fn largest(&self) -> (&'static str, f64, Basis) {
        let largest = self.parts.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1));
        let (part, share) = largest.unwrap_or_default();
        (part, share, self.basis)
    }
}

pub fn section(contents: &Contents) -> Markup {
    let [platforms, spark_platforms] = [false, true].map(|is_spark| {
        Vec::from_iter(contents.platforms().filter_map(|run| Shares::of_engine(run, is_spark)))
    });
    let summaries = contents.jobs.as_ref().map_or(&[][..], |jobs| &jobs.summaries);
    let whole = contents.jobs.as_ref().filter(|_| summaries.len() > 1).and_then(Shares::of_all);
    let each = summaries.iter().filter_map(|job| {
        let name = job.name.as_deref().unwrap_or(&job.id);
        let twins = summaries.iter().take(MOST_BARS).filter(|it| it.name.as_deref() == Some(name));
        let name = if twins.count() > 1 { format!("{name} {}", job.id) } else { name.to_owned() };
        Shares::of_time(&name, &job.time, job.phase_origin)
    });
    let (spark, jobs): (Vec<Shares>, Vec<Shares>) =
        whole.into_iter().chain(each).take(MOST_BARS).partition(|it| it.is_of_spark);
    let rows: Vec<&Shares> = platforms.iter().chain(&jobs).collect();
    let is_guessed = spark.iter().any(|it| it.basis == Estimated);
    if rows.is_empty() && spark_platforms.is_empty() && summaries.is_empty() {
        return html! {};
    }
    html! {
        p {
            "Faster hardware helps in proportion to the phases that it speeds up."
            @if rows.iter().any(|it| it.basis == Estimated) {
                " Hatched bars were not timed by the agent, but estimated from counters and sizes."
            }
        }
        @if is_guessed { p { "Where a Spark log has no CPU times, all the time that it does not explain otherwise counts as CPU." } }
        div.charts {
            (bars("The benchmarks on each platform", &platforms))
            (bars("Spark's benchmarks on each platform", &spark_platforms))
            (bars("The heaviest jobs", &jobs))
            (bars("The heaviest Spark applications", &spark))
        }
        details {
            summary { "The shares as numbers" }
            (numbers("Phase shares", &rows))
            (numbers("Shares of Spark's benchmarks", &Vec::from_iter(&spark_platforms)))
            (numbers("Shares of Spark's task time", &Vec::from_iter(&spark)))
        }
        (job_table(summaries))
    }
}

fn numbers(title: &str, rows: &[&Shares]) -> Markup {
    let table = Table::new(title, rows)
        .text("Tasks of", |it| &it.name)
        .text("Phases are", |it| it.basis.name())
        .number("Task time", Unit::Seconds, None, |it| it.total.0);
    let names = rows.iter().take(1).flat_map(|row| &row.parts).enumerate();
    names
        .fold(table, |table, (part, (name, _))| {
            table.number(name, Unit::Share, None, |it| it.parts[part].1)
        })
        .figure()
}

fn bars(title: &str, rows: &[Shares]) -> Markup {
    if rows.is_empty() {
        return html! {};
    }
    let x = Axis::linear("share of task time", Unit::Share, [1.0]);
    let mut chart = Chart::new(x, Axis::names(rows.iter().map(|row| row.name.clone())));
    for (y, row) in (0..).map(f64::from).zip(rows) {
        let mut left = 0.0;
        for (&(part, share), colour) in row.parts.iter().zip(PARTS).filter(|it| it.0.1 > 0.0) {
            let tip = format!(
                "{}\n{}: {}, or {} ({})",
                super::shortened(&row.name, super::LONGEST_TEXT),
                part,
                Unit::Share.show(share),
                row.total * share,
                row.basis.name()
            );
            let ink = Ink::new(colour, row.basis);
            chart.bar((left, y - 0.36), (left + share, y + 0.36), ink, &tip);
            left += share;
        }
    }
    for (&(part, _), colour) in rows[0].parts.iter().zip(PARTS) {
        chart.key(Key::Area, Ink::new(colour, Measured), part);
    }
    let mut bases = vec![Measured, Estimated];
    bases.retain(|basis| rows.iter().any(|row| row.basis == *basis));
    chart.figure(title, &bases)
}

fn job_table(jobs: &[JobSummary]) -> Markup {
    let title = match jobs.len() {
        all if all > MOST_JOBS => format!("The {MOST_JOBS} heaviest of {all} jobs"),
        _ => "The jobs, heaviest first".to_owned(),
    };
    let is_assumed = jobs.iter().any(|job| job.phase_origin == Some(PhaseOrigin::Assumed));
    let task_basis = if is_assumed { Estimated } else { Measured };
    let size = |bytes: crate::units::Bytes| Some(bytes.0 as f64).filter(|it| *it > 0.0);
    Table::new(title, &jobs[..jobs.len().min(MOST_JOBS)])
        .text("Job", |it| &it.id)
        .text("Name", |it| it.name.as_deref().unwrap_or_default())
        .text("Status", |it| format!("{:?}", it.status).to_lowercase())
        .number("Time", Unit::Seconds, Measured, |it| Some(it.duration_s?.0))
        .number("Task time", Unit::Seconds, task_basis, |it| it.time.task_time_s.0)
        .count("Tasks", |it| it.maps + it.reduces)
        .number("Input", Unit::Bytes, None, |it| size(it.input_bytes))
        .number("Skew", Unit::Ratio, None, |it| it.heaviest_stage()?.skew)
        .figure()
}
