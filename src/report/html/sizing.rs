//! Time and cost against nodes.

use maud::{Markup, html};

use super::chart::Basis::{Measured, Predicted};
use super::chart::{Axis, Chart, Ink, Key, Unit};
use super::table::Table;
use super::{Palette, caveats, ends, prices, round_time, shortened};
use crate::advise::choose::Timing;
use crate::advise::{Answer, ClusterOption, Curve, Point};
use crate::campaign::contents::{Contents, Outlook};
use crate::predict::Prediction;
use crate::report::prediction::interval;
use crate::report::shortlist::executors;
use crate::units::counted;
use crate::units::{Seconds, Share};

/// More curves than this hide each other. The tables have them all.
const MOST_CURVES: usize = 6;
/// Sizes this many times from those that matter are not drawn.
const REACH: u32 = 4;
const MOST_JOBS: usize = 1000;

struct Candidate<'a> {
    platform: &'a str,
    curve: &'a Curve,
    chosen: Option<u32>,
    ink: Ink,
}

pub fn section(contents: &Contents, palette: &Palette) -> Markup {
    let Some(Outlook { sizing, has_deadline, predictions, .. }) = &contents.outlook else {
        return html! {};
    };
    let decision = contents.decision.as_ref();
    let reached = sizing.options.iter().map(|it| (&it.platform, &it.curve, Some(it.point.nodes)));
    let missed = sizing.out_of_reach.iter().map(|it| (&it.platform, &it.curve, None));
    let candidates = reached.chain(missed).map(|(platform, curve, chosen)| Candidate {
        platform,
        curve,
        chosen: chosen.filter(|_| *has_deadline),
        ink: palette.ink(platform, Predicted),
    });
    let candidates: Vec<Candidate> = candidates.collect();
    let drawn = &candidates[..candidates.len().min(MOST_CURVES)];
    let all: Vec<(&str, &Point)> = (candidates.iter())
        .flat_map(|it| it.curve.points.iter().map(|point| (it.platform, point)))
        .collect();
    html! {
        p {
            @if let Some(stand_in) = &contents.stand_in {
                strong { (stand_in.reason) ", so this is for " (stand_in.name) ". " }
            }
            "Each point comes from replaying the jobs on a simulated cluster of that size. "
            "The shaded band is the 90% interval."
            @if *has_deadline {
                " A large point is the best size that meets the deadline with "
                (Share(sizing.confidence)) " confidence."
            }
            @if candidates.len() > drawn.len() { " The best " (drawn.len()) " platforms are drawn." }
        }
        div.charts {
            (time_chart(drawn, sizing.deadline.filter(|_| !sizing.each_job).map(|it| it.0)))
            (cost_chart(drawn, decision.and_then(|it| Some(it.max_cost?.0))))
        }
        @if let Some(first) = candidates.first() { (chooser(first, *has_deadline)) }
        @if *has_deadline { (ranking(&sizing.options)) } @else { (at_one_size(predictions)) }
        @if let Some(settings) = sizing.options.first().filter(|_| *has_deadline).and_then(executors) { p { (settings) } }
        @if let Some(decision) = decision { (by_time(&decision.by_time)) }
        @for missed in &sizing.out_of_reach {
            p { strong { "No size will do on " (missed.platform) ": " } (missed.limit) "." }
        }
        @if contents.leading_outlook().is_none() && !sizing.warnings.is_empty() {
            (caveats::list(&sizing.warnings))
        }
        details {
            summary { "Every size that was tried, each job's time, and what the cost consists of" }
            (Table::new("Every size that was tried", &all)
                .text("Platform", |it| it.0)
                .count("Nodes", |it| it.1.nodes as usize)
                .number("Time", Unit::Seconds, Predicted, |it| it.1.makespan.estimate.0)
                .interval(Unit::Seconds, Predicted, |it| ends(&it.1.makespan))
                .number("Cost", Unit::Usd, Predicted, |it| Some(it.1.cost_usd?.0))
                .text("Deadline", |it| match (has_deadline, it.1.meets_deadline) {
                    (false, _) => "",
                    (true, true) => "met",
                    (true, false) => "missed",
                })
                .figure())
            @if let Some(first) = predictions.first() { (jobs(first)) (items(first)) }
        }
    }
}

/// The charts and the picker of an answer about one type of node.
pub fn of_one_type(sizes: &Answer, chosen: u32, deadline: Option<Seconds>) -> Markup {
    let reached = sizes.options.iter().map(|it| (&it.platform, &it.curve));
    let found = reached.chain(sizes.out_of_reach.iter().map(|it| (&it.platform, &it.curve))).next();
    let Some((platform, curve)) = found else { return html! {} };
    let drawn =
        [Candidate { platform, curve, chosen: Some(chosen), ink: Ink::series(0, Predicted) }];
    html! {
        div.charts { (time_chart(&drawn, deadline.filter(|_| !sizes.each_job).map(|it| it.0))) (cost_chart(&drawn, None)) }
        (chooser(&drawn[0], deadline.is_some()))
    }
}

/// The page's script shows it, and puts the chosen size's figures beside it.
fn chooser(candidate: &Candidate, has_deadline: bool) -> Markup {
    let figures = |point: &Point| {
        let cost = point.cost_usd.map(|usd| format!(", and to cost {usd}")).unwrap_or_default();
        let verdict = match (has_deadline, point.meets_deadline) {
            (false, _) => "",
            (true, true) => " That meets the deadline.",
            (true, false) => " That is not sure enough to meet the deadline.",
        };
        format!(
            "Predicted to take {} (90% interval: {}){cost}.{verdict}",
            point.makespan.estimate,
            interval(&point.makespan)
        )
    };
    html! { p.chooser hidden {
        label { "Try another size of " (shortened(candidate.platform, 40)) ": " select {
            @for point in &candidate.curve.points {
                option selected[candidate.chosen == Some(point.nodes)] data-figures=(figures(point)) { (counted(point.nodes, "node")) }
            }
        } }
        " " output {}
    } }
}

/// Each candidate's points near the sizes that were chosen, or else near where more stop helping.
fn near<'a>(candidates: &'a [Candidate]) -> Vec<(&'a Candidate<'a>, Vec<&'a Point>)> {
    let chosen = || candidates.iter().filter_map(|it| it.chosen);
    let saturated = |it: &Candidate| it.curve.saturation_nodes.unwrap_or(u32::MAX);
    let centre = |it: &Candidate| it.chosen.unwrap_or(saturated(it) / 2);
    let least = chosen().min().map_or(0, |nodes| nodes / REACH);
    let most = candidates.iter().map(centre).max().unwrap_or(0).max(2).saturating_mul(REACH);
    let within = |it: &'a Candidate| {
        (it, it.curve.points.iter().filter(|it| (least..=most).contains(&it.nodes)).collect())
    };
    candidates.iter().map(within).collect()
}

fn nodes_axis(curves: &[(&Candidate, Vec<&Point>)]) -> Axis {
    let points = curves.iter().flat_map(|it| &it.1);
    Axis::log("nodes", Unit::Count, points.map(|it| it.nodes.into()))
}

fn time_chart(candidates: &[Candidate], deadline: Option<f64>) -> Markup {
    let curves = near(candidates);
    let times =
        curves.iter().flat_map(|it| &it.1).flat_map(|it| [it.makespan.low.0, it.makespan.high.0]);
    let y = Axis::log("time", Unit::Seconds, times.chain(deadline));
    let mut chart = Chart::new(nodes_axis(&curves), y);
    for (candidate, points) in &curves {
        let band = points.iter().map(|it| (it.nodes.into(), it.makespan.low.0, it.makespan.high.0));
        chart.band(&band.collect::<Vec<_>>(), candidate.ink.colour);
    }
    if let Some(deadline) = deadline {
        chart.level(deadline, &format!("deadline {}", round_time(Seconds(deadline))));
    }
    draw(&mut chart, &curves, |point| Some(point.makespan.estimate.0));
    chart.figure("Time against nodes", &[Predicted])
}

fn cost_chart(candidates: &[Candidate], budget: Option<f64>) -> Markup {
    let mut curves = near(candidates);
    let x = nodes_axis(&curves);
    curves.retain(|it| it.1.iter().any(|point| point.cost_usd.is_some()));
    if curves.is_empty() {
        return html! { p.blank {
            strong { "Cost against nodes is unknown" }
            span { "No platform has a price. Give its spec an instance type or a " code { "price" } "." }
        } };
    }
    let cost = |point: &Point| Some(point.cost_usd?.0);
    let costs: Vec<f64> = curves.iter().flat_map(|it| &it.1).filter_map(|it| cost(it)).collect();
    // A budget far above every cost would flatten the curves.
    let budget = budget.filter(|budget| costs.iter().any(|cost| 3.0 * cost > *budget));
    let y = Axis::linear("cost of one run", Unit::Usd, costs.into_iter().chain(budget));
    let mut chart = Chart::new(x, y);
    if let Some(budget) = budget {
        chart.level(budget, &format!("budget {}", Unit::Usd.show(budget)));
    }
    draw(&mut chart, &curves, cost);
    chart.figure("Cost against nodes", &[Predicted])
}

fn draw(
    chart: &mut Chart,
    curves: &[(&Candidate, Vec<&Point>)],
    y: impl Fn(&Point) -> Option<f64>,
) {
    let at = |point: &Point| Some((f64::from(point.nodes), y(point)?));
    for (candidate, points) in curves.iter().rev() {
        chart.line(points.iter().filter_map(|it| at(it)), candidate.ink);
        for (point, place) in points.iter().filter_map(|it| Some((it, at(it)?))) {
            let radius = if candidate.chosen == Some(point.nodes) { 5.0 } else { 2.0 };
            chart.dot(place, radius, candidate.ink, &tip(candidate.platform, point));
        }
    }
    for (Candidate { platform, chosen, ink, .. }, _) in curves {
        let size = chosen.map(|nodes| format!(": {}", counted(nodes, "node")));
        chart.key(Key::Dot, *ink, &(shortened(platform, 40) + &size.unwrap_or_default()));
    }
}

fn tip(platform: &str, point: &Point) -> String {
    let cost = point.cost_usd.map(|usd| format!("\npredicted cost: {usd}")).unwrap_or_default();
    format!(
        "{platform}, {}\npredicted time: {}\n90% interval: {}{cost}",
        counted(point.nodes, "node"),
        point.makespan.estimate,
        interval(&point.makespan)
    )
}

fn ranking(options: &[ClusterOption]) -> Markup {
    let priced = |it: &'_ ClusterOption| it.cost.clone().filter(|cost| cost.total.is_some());
    Table::new("The best size that meets the deadline, cheapest first", options)
        .text("Platform", |it| &it.platform)
        .count("Nodes", |it| it.point.nodes as usize)
        .number("Cost", Unit::Usd, Predicted, |it| Some(it.point.cost_usd?.0))
        .number("Time", Unit::Seconds, Predicted, |it| it.point.makespan.estimate.0)
        .interval(Unit::Seconds, Predicted, |it| ends(&it.point.makespan))
        .text("Cost is", |it| match priced(it) {
            Some(cost) if !cost.complete => "a lower bound",
            Some(cost) if cost.items.iter().any(|item| item.estimated) => "partly estimated",
            _ => "",
        })
        .text("Prices", |it| priced(it).as_ref().map(prices).unwrap_or_default())
        .figure()
}

fn by_time(timings: &[Timing]) -> Markup {
    Table::new("On the same number of nodes, fastest first", timings)
        .text("Platform", |it| &it.platform)
        .count("Nodes", |it| it.nodes as usize)
        .number("Cost", Unit::Usd, Predicted, |it| Some(it.cost_usd?.0))
        .number("Time", Unit::Seconds, Predicted, |it| it.makespan.estimate.0)
        .interval(Unit::Seconds, Predicted, |it| ends(&it.makespan))
        .figure()
}

fn at_one_size(predictions: &[Prediction]) -> Markup {
    Table::new("At one size", predictions)
        .text("Platform", |it| &it.platform)
        .count("Nodes", |it| it.nodes as usize)
        .number("Time", Unit::Seconds, Predicted, |it| it.makespan.estimate.0)
        .interval(Unit::Seconds, Predicted, |it| ends(&it.makespan))
        .number("Cost", Unit::Usd, Predicted, |it| Some(it.cost.as_ref()?.total?.0))
        .figure()
}

pub fn cluster(prediction: &Prediction) -> String {
    super::nodes_of(prediction.nodes, &prediction.platform)
}

fn jobs(prediction: &Prediction) -> Markup {
    let mut jobs: Vec<_> = prediction.jobs.iter().collect();
    jobs.sort_by(|a, b| b.time.estimate.0.total_cmp(&a.time.estimate.0));
    jobs.truncate(MOST_JOBS);
    let which = if jobs.len() < prediction.jobs.len() { "The longest jobs" } else { "Each job" };
    Table::new(format!("{which} on {}", cluster(prediction)), &jobs)
        .text("Job", |it| &it.id)
        .text("Name", |it| it.name.as_deref().unwrap_or_default())
        .number("Where it ran", Unit::Seconds, Measured, |it| Some(it.measured?.0))
        .number("Time", Unit::Seconds, Predicted, |it| it.time.estimate.0)
        .interval(Unit::Seconds, Predicted, |it| ends(&it.time))
        .number("Finish", Unit::Seconds, Predicted, |it| it.finish.estimate.0)
        .number("Deadline", Unit::Seconds, None, |it| Some(it.deadline?.0))
        .figure()
}

fn items(prediction: &Prediction) -> Markup {
    let Some(cost) = prediction.cost.as_ref().filter(|cost| cost.total.is_some()) else {
        return html! {};
    };
    let title = format!("The cost of {}, billed for {}", cluster(prediction), cost.billed);
    Table::new(title, &cost.items)
        .text("Item", |it| it.name)
        .number("An hour", Unit::Usd, None, |it| Some(it.per_hour?.0))
        .number("In all", Unit::Usd, Predicted, |it| Some(it.usd?.0))
        .text("Price is", |it| if it.estimated { "estimated" } else { "" })
        .figure()
}
