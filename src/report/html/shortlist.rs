//! Every option of a shortlist, by its cost and its time.

use maud::{Markup, html};

use super::chart::Basis::{Measured, Predicted};
use super::chart::{Axis, Chart, GREY, Ink, Key, Unit};
use super::round_time;
use super::table::Table;
use crate::advise::{Answer, ClusterOption};
use crate::campaign::contents::Contents;
use crate::predict::run_times::Basis;
use crate::report::shortlist::{bases, chance, cluster, executors, interval, jobs, prices, types};

const FAMILIES: usize = 10;

pub fn section(contents: &Contents) -> Markup {
    let Some(shortlist) = &contents.shortlist else { return html! {} };
    let options = &shortlist.options;
    let of_kind = |is_measured: bool| {
        Vec::from_iter(options.iter().filter(|it| (it.basis == Basis::Measured) == is_measured))
    };
    html! {
        p {
            "Each point is one cluster, and the best is the large one, with a line for its 90% interval. "
            (bases(&Vec::from_iter(options))) " " (jobs(shortlist)) " " (types(shortlist)) " " (prices(shortlist))
        }
        div.charts { (chart(shortlist)) }
        (table("The best of each family, best first", &Vec::from_iter(shortlist.leaders().take(FAMILIES)), None, shortlist))
        @if let Some(settings) = options.first().and_then(executors) { p { (settings) } }
        @if let Some((sizes, best)) = contents.best_type.as_ref().zip(options.first()) {
            h3 { (best.platform) " at other sizes" }
            (super::sizing::of_one_type(sizes, best.point.nodes, shortlist.deadline))
        }
        (table("Clusters that the job ran on, best first", &of_kind(true), Some(Measured), shortlist))
        (table("Clusters that were predicted, best first", &of_kind(false), Some(Predicted), shortlist))
    }
}

fn ink(option: &ClusterOption) -> (Ink, &'static str) {
    match (option.basis, option.point.meets_deadline) {
        (Basis::Measured, _) => (Ink::series(1, Measured), "measured"),
        (_, false) => (Ink::new(GREY, Predicted), "may fail or be late"),
        (Basis::Modelled, _) => (Ink::series(2, Predicted), "modelled"),
        (Basis::Assumed, _) => (Ink::series(0, Predicted), "assumed"),
    }
}

fn chart(shortlist: &Answer) -> Markup {
    let place = |it: &ClusterOption| Some((it.point.makespan.estimate.0, it.point.cost_usd?.0));
    let points = Vec::from_iter(shortlist.options.iter().filter_map(|it| Some((it, place(it)?))));
    let Some((best, (_, cost))) =
        shortlist.options.first().and_then(|best| Some((best, place(best)?)))
    else {
        return html! {};
    };
    let ends = (best.point.makespan.low, best.point.makespan.high);
    let times = points.iter().map(|it| it.1.0).chain([ends.0.0, ends.1.0]);
    let mut chart = Chart::of_height(
        Axis::log("time", Unit::Seconds, times.chain(shortlist.deadline.map(|it| it.0))),
        Axis::log("cost a run", Unit::Usd, points.iter().map(|it| it.1.1)),
        260.0,
    );
    let mut keys = Vec::new();
    // The best are drawn last, so that nothing hides them.
    for (rank, (option, point)) in points.iter().enumerate().rev() {
        let (ink, name) = ink(option);
        let (time, cost) = (Unit::Seconds.show(point.0), Unit::Usd.show(point.1));
        let tip = format!(
            "{}, {}: {time} for {cost}; 90% interval {}",
            cluster(option),
            option.basis.name(),
            interval(option)
        );
        chart.dot(*point, if rank == 0 { 5.5 } else { 2.2 }, ink, &tip);
        if !keys.contains(&name) {
            keys.push(name);
            chart.key(Key::Dot, ink, name);
        }
    }
    chart.line([(ends.0.0, cost), (ends.1.0, cost)], Ink::new(ink(best).0.colour, Predicted));
    if let Some(deadline) = shortlist.deadline {
        chart.moment(deadline.0, &format!("deadline {}", round_time(deadline)));
    }
    let has_measured = points.iter().any(|it| it.0.basis == Basis::Measured);
    chart.figure("Cost against time", &[Measured, Predicted][usize::from(!has_measured)..])
}

fn table(
    title: &str,
    options: &[&ClusterOption],
    basis: Option<super::chart::Basis>,
    shortlist: &Answer,
) -> Markup {
    Table::new(title, options)
        .text("Instance type", |it| &it.platform)
        .number("Cost", Unit::Usd, Predicted, |it| Some(it.point.cost_usd?.0))
        .count("Nodes", |it| it.point.nodes as usize)
        .text("Basis", |it| it.basis.name())
        .number("Time", Unit::Seconds, basis, |it| it.point.makespan.estimate.0)
        .interval(Unit::Seconds, Predicted, |it| super::ends(&it.point.makespan))
        .text("In time", |it| if shortlist.deadline.is_some() { chance(it) } else { String::new() })
        .figure()
}
