//! The ranking of platforms, and each one's curve of time and cost against nodes.

use indexmap::IndexMap;

use super::bill::dollars;
use super::cost;
use super::prediction::interval;
use super::text::{or_unknown, printable, round_time, table};
use crate::advise::{Answer, ClusterOption, Curve, Executors};
use crate::units::{Share, counted};

pub fn text(sizing: &Answer) -> String {
    let confidence = Share(sizing.confidence).to_string();
    let bill = sizing.bill.as_ref().map(|bill| super::bill::text(bill, sizing.deadline, true));
    let mut text = bill.unwrap_or_default();
    if !sizing.options.is_empty() {
        let deadline = goal(sizing);
        text +=
            &format!("Predicted to meet {deadline} with {confidence} confidence, best first:\n\n");
        let header = [
            "platform",
            "nodes",
            "predicted",
            "90% interval",
            "cost",
            "prices",
            "a month",
            "saving",
        ];
        let columns =
            6 + sizing.bill.as_ref().map_or(0, |bill| 1 + usize::from(bill.today.is_some()));
        text += &table(
            &header[..columns],
            1,
            sizing.options.iter().map(|it| ranked(it)[..columns].to_vec()),
        );
    }
    for missed in &sizing.out_of_reach {
        text += &format!("\nNo size will do on {}: {}.\n", missed.platform, missed.limit);
    }
    if let ([], [missed, ..]) = (&sizing.options[..], &sizing.out_of_reach[..]) {
        text += &curve(&missed.curve, &confidence);
    }
    text.extend(sizing.options.iter().skip(1).filter(|it| !it.conf.is_empty()).map(executors));
    if let Some(option) = sizing.options.first() {
        if sizing.bill.is_none() {
            text += &format!("\nOn {}:\n{}", option.platform, curve(&option.curve, &confidence));
        }
        text += &executors(option);
        if let Some(nodes) = option.nodes_for_storage {
            text += &format!(
                "It takes {} to hold the data, which decided the size.\n",
                counted(nodes, "node")
            );
        }
        text += &option
            .cost
            .as_ref()
            .filter(|_| sizing.bill.is_none())
            .map(cost::text)
            .unwrap_or_default();
    }
    if sizing.options.len() > 1 {
        text += "For the other platforms' sizes and costs, use --json or `bakeoff report`.\n";
    }
    text.trim_start().to_owned()
}

/// What a sizing is to meet, in words.
pub fn goal(sizing: &Answer) -> String {
    match sizing.deadline {
        None => "the deadlines in the night's file".to_owned(),
        Some(time) if sizing.each_job => {
            format!("the deadline of {} for each job", round_time(time))
        }
        Some(time) => format!("the deadline of {}", round_time(time)),
    }
}

/// A sentence about Spark's executors, or nothing for other engines.
pub fn executors(option: &ClusterOption) -> String {
    let platform = printable(&option.platform);
    match option.executors[..] {
        [] => String::new(),
        _ if !option.conf.is_empty() => format!("On {platform}, use {}\n", conf(&option.conf)),
        [Executors { cores, memory_bytes, .. }] => format!(
            "On {platform}, executors have {} and a heap of {memory_bytes}, as in the history.\n",
            counted(cores, "core")
        ),
        _ => format!(
            "On {platform}, each application keeps the executors that it had in the history.\n"
        ),
    }
}

/// As `spark-submit` takes them.
pub fn conf(settings: &IndexMap<&str, String>) -> String {
    Vec::from_iter(settings.iter().map(|(name, value)| format!("--conf {name}={value}"))).join(" ")
}

fn ranked(option: &ClusterOption) -> Vec<String> {
    let priced = option.cost.as_ref().filter(|cost| cost.total.is_some());
    vec![
        option.platform.clone(),
        option.point.nodes.to_string(),
        option.point.makespan.estimate.to_string(),
        interval(&option.point.makespan),
        or_unknown(priced.map(cost::total)),
        priced.map(cost::provenance).unwrap_or_default(),
        or_unknown(option.monthly.map(|it| dollars(it.usd.estimate))),
        or_unknown(option.monthly.and_then(|it| Some(it.saving?.estimate)).map(dollars)),
    ]
}

fn curve(curve: &Curve, confidence: &str) -> String {
    if curve.points.is_empty() {
        return String::new();
    }
    // Past twice the size at which nodes stop helping, the rows only repeat.
    let first_to_meet =
        curve.points.iter().find(|point| point.meets_deadline).map(|point| point.nodes);
    let last =
        curve.saturation_nodes.map_or(u32::MAX, |nodes| 2 * nodes.max(first_to_meet.unwrap_or(0)));
    let rows = curve.points.iter().filter(|point| point.nodes <= last).map(|point| {
        vec![
            point.nodes.to_string(),
            point.makespan.estimate.to_string(),
            point.at_confidence.to_string(),
            or_unknown(point.cost_usd),
            if point.meets_deadline { "met" } else { "missed" }.to_owned(),
        ]
    });
    let table = table(
        &["nodes", "predicted", &format!("{confidence} of runs end by"), "cost", "deadline"],
        0,
        rows,
    );
    let saturation = curve
        .saturation_nodes
        .map(|nodes| format!("Adding nodes beyond {nodes} saves less than 5% of the time.\n"));
    table + &saturation.unwrap_or_default()
}
