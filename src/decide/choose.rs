//! Ranks the platforms of a bake-off, and says whether the ranking can be trusted.

use std::collections::BTreeMap;

use serde::Serialize;

use super::compare::{Comparison, Standing};
use super::cost::cost;
use super::measurement::Part;
use super::size::{Goal, OutOfReach, Sizing, size};
use super::{Estimate, Request, predict};
use crate::error::Result;
use crate::trace::{Platform, Workload};
use crate::units::{Seconds, Usd};

/// A judgement: how far, at 90%, real jobs may gain otherwise than benchmarks on one platform.
/// No number of benchmarks narrows it.
const TRANSFER: f64 = 0.07;
const MOST_CLUSTERS: usize = 10;

/// One platform, and the question that sizes it.
pub struct Entry<'a> {
    pub platform: &'a Platform,
    pub request: Request<'a>,
}

#[derive(Debug, Serialize)]
pub struct Choice {
    /// The recommendation, in a sentence or two.
    pub verdict: String,
    /// The best option; `None` if no platform meets the deadline.
    pub recommended: Option<String>,
    /// The options that cannot be told from it.
    pub too_close_to_call: Vec<String>,
    pub further_run: Option<FurtherRun>,
    /// Its options are by cost, and its warnings are about predictions.
    #[serde(flatten)]
    pub sizing: Sizing,
    /// Every platform on the same number of nodes, fastest first.
    pub by_time: Vec<Timing>,
    /// What the options were told apart by, in their order.
    pub margins: Vec<Margin>,
}

#[derive(Debug, Serialize)]
pub struct Timing {
    pub platform: String,
    pub nodes: u32,
    #[serde(flatten)]
    pub makespan: Estimate,
    pub cost_usd: Option<Usd>,
}

/// A 90% interval for ranking. It leaves out the doubts that move all platforms alike, such as the
/// simulator's error, and so is narrower than the prediction's.
#[derive(Debug, Serialize)]
pub struct Margin {
    pub platform: String,
    /// `usd` for the option's cost; `s` for its time in `by_time`, where no option has a price.
    pub unit: &'static str,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Serialize)]
pub struct FurtherRun {
    pub platforms: Vec<String>,
    /// How many clusters of each would decide; `None` if only the workload itself can.
    pub clusters: Option<usize>,
    pub advice: String,
}

/// The first entry is the baseline. `max_cost` is for one pass of the workload.
pub fn choose(
    workload: &Workload,
    entries: &[Entry],
    (goal, max_cost): (&Goal, Option<Usd>),
    comparison: &Comparison,
) -> Result<Choice> {
    let requests: Vec<Request> = entries.iter().map(|entry| entry.request).collect();
    let mut sizing = size(workload, &requests, goal)?;
    let too_dear =
        sizing.options.extract_if(.., |it| max_cost.is_some() && it.point.cost_usd > max_cost);
    sizing.out_of_reach.extend(too_dear.map(|option| {
        let [cost, most] = [option.point.cost_usd, max_cost].map(Option::unwrap_or_default);
        let limit = format!(
            "the {} nodes that meet the deadline cost {cost}, and max_cost is {most}",
            option.point.nodes
        );
        OutOfReach { platform: option.platform, limit, curve: option.curve }
    }));
    let nodes =
        sizing.options.iter().map(|option| option.point.nodes).max().unwrap_or(goal.max_nodes);
    // A platform whose tasks find no room on so few nodes is in `out_of_reach`, with the reason.
    let timing = |entry: &Entry| {
        let predicted = predict(workload, &Request { nodes: Some(nodes), ..entry.request }).ok()?;
        let cost_usd = predicted.cost.and_then(|cost| cost.total);
        Some(Timing { platform: predicted.platform, nodes, makespan: predicted.makespan, cost_usd })
    };
    let mut by_time: Vec<Timing> = entries.iter().filter_map(timing).collect();
    by_time.sort_by(|a, b| a.makespan.estimate.0.total_cmp(&b.makespan.estimate.0));
    let mut choice = Choice {
        verdict: String::new(),
        recommended: sizing.options.first().map(|option| option.platform.clone()),
        too_close_to_call: Vec::new(),
        further_run: None,
        sizing,
        by_time,
        margins: Vec::new(),
    };
    choice.weigh(&Scales { entries, comparison, mix: mix(workload) });
    choice.verdict = choice.sentence();
    Ok(choice)
}

/// The workload's task time in each part.
fn mix(workload: &Workload) -> BTreeMap<Part, Seconds> {
    let works =
        || workload.jobs.iter().flat_map(|job| job.tasks()).filter_map(|task| task.work.as_ref());
    Part::each().map(|part| (part, works().map(|work| part.of(work)).sum())).collect()
}

struct Scales<'a> {
    entries: &'a [Entry<'a>],
    comparison: &'a Comparison,
    mix: BTreeMap<Part, Seconds>,
}

impl Scales<'_> {
    /// The logarithm of the factor by which this platform's time may be off beside the others',
    /// once it has been measured on at least so many clusters.
    fn reach(&self, standing: &Standing, clusters: usize) -> f64 {
        if standing.platform == self.comparison.baseline {
            return 0.0;
        }
        let (mut time, mut doubt) = (0.0, 0.0);
        for (part, own) in &self.mix {
            if let Some(ratio) = standing.phases.get(part).and_then(|it| it.ratio) {
                time += own.0 * ratio.ratio;
                doubt += own.0 * ratio.ratio * ratio.reach();
            }
        }
        let measured = if time > 0.0 { doubt / time } else { standing.speed.reach() };
        let had = standing.runs.len();
        TRANSFER.hypot(measured * (had as f64 / clusters.max(had) as f64).sqrt())
    }

    /// Options without a price cannot be set beside those with one, and have no margin.
    fn margins(&self, choice: &Choice, clusters: usize) -> Vec<Margin> {
        let options = &choice.sizing.options;
        let by_cost = options.first().is_some_and(|best| best.point.cost_usd.is_some());
        let margins = options.iter().filter_map(|option| {
            let name = &option.platform;
            let entry = self.entries.iter().find(|it| it.platform.name == *name)?;
            let reach = self
                .reach(self.comparison.platforms.iter().find(|it| it.platform == *name)?, clusters);
            let at = |factor: f64| {
                if by_cost {
                    let time = option.point.makespan.estimate * factor;
                    Some(
                        cost(entry.platform, entry.request.prices, option.point.nodes, time)
                            .total?
                            .0,
                    )
                } else {
                    Some(
                        choice.by_time.iter().find(|it| it.platform == *name)?.makespan.estimate.0
                            * factor,
                    )
                }
            };
            let unit = if by_cost { "usd" } else { "s" };
            Some(Margin {
                platform: name.clone(),
                unit,
                low: at((-reach).exp())?,
                high: at(reach.exp())?,
            })
        });
        margins.collect()
    }
}

/// The platforms whose margin is not clear of the first one's.
fn rivals(margins: &[Margin]) -> Vec<String> {
    let close = margins.iter().skip(1).filter(|other| other.low <= margins[0].high);
    close.map(|other| other.platform.clone()).collect()
}

impl Choice {
    fn weigh(&mut self, scales: &Scales) {
        self.margins = scales.margins(self, 1);
        self.too_close_to_call = rivals(&self.margins);
        if self.too_close_to_call.is_empty() {
            return;
        }
        let mut platforms: Vec<String> =
            self.recommended.iter().chain(&self.too_close_to_call).cloned().collect();
        let clusters =
            (2..=MOST_CLUSTERS).find(|&count| rivals(&scales.margins(self, count)).is_empty());
        let advice = if let Some(count) = clusters {
            if !platforms.contains(&scales.comparison.baseline) {
                platforms.push(scales.comparison.baseline.clone());
            }
            format!(
                "If the estimates hold, {count} clusters each of {} would decide: set `clusters: {count}` and choose again.",
                platforms.join(", ")
            )
        } else {
            let close =
                self.sizing.options.iter().filter(|option| platforms.contains(&option.platform));
            let sizes: Vec<String> =
                close.map(|it| format!("{} node(s) of {}", it.point.nodes, it.platform)).collect();
            format!(
                "More benchmarks would not decide; one run of the workload itself on {} would.",
                sizes.join(" and on ")
            )
        };
        self.further_run = Some(FurtherRun { platforms, clusters, advice });
    }

    fn sentence(&self) -> String {
        let Some(best) = self.sizing.options.first() else {
            return "No platform meets the deadline within the limits.".to_owned();
        };
        let (name, point) = (&best.platform, &best.point);
        let price = point.cost_usd.map(|cost| format!(" for {cost}")).unwrap_or_default();
        let figures = format!(
            "{} node(s) of {name} are predicted to take {}{price}",
            point.nodes, point.makespan.estimate
        );
        let mut sentence = match &self.further_run {
            Some(further) => format!(
                "Too close to call between {name} and {}: {figures}. {}",
                self.too_close_to_call.join(", "),
                further.advice
            ),
            None => format!("Choose {name}: {figures}."),
        };
        let unpriced = self.sizing.options.iter().filter(|option| option.point.cost_usd.is_none());
        let unpriced: Vec<&str> = unpriced.map(|option| option.platform.as_str()).collect();
        if point.cost_usd.is_none() {
            sentence += " No option has a price, so they are ranked by nodes and time.";
        } else if !unpriced.is_empty() {
            sentence += &format!(" Not ranked, for want of a price: {}.", unpriced.join(", "));
        }
        sentence
    }
}
