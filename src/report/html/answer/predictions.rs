//! Answers that rest on replaying a workload.

use super::{Answer, Tile, first_sentence, sentences};
use crate::advise::{self, ClusterOption, Point};
use crate::campaign::contents::{Contents, Outlook};
use crate::cost::Cost;
use crate::predict::Estimate;
use crate::report::cost;
use crate::report::html::chart::Basis::Predicted;
use crate::report::html::sizing::cluster;
use crate::report::html::{accuracy, nodes_of, prices, round_time};
use crate::report::prediction::interval;
use crate::units::counted;
use crate::units::{Share, Usd};

fn time_tile(time: &Estimate) -> Tile {
    Tile::new("Time", time.estimate, format!("90% interval:\n{}", interval(time)), Predicted)
}

fn cost_tile(cost: Option<&Cost>) -> Tile {
    match cost.filter(|cost| cost.total.is_some()) {
        Some(known) => Tile::new(
            "Cost a run",
            cost::total(known),
            format!("prices: {}", prices(known)),
            Predicted,
        ),
        None => Tile::new("Cost a run", "unknown", "the platform has no price", None),
    }
}

/// What real measurements say about predictions like these.
fn track_record(contents: &Contents) -> String {
    let (held_out, replays) = (accuracy::held_out(contents), accuracy::replays(contents));
    if !held_out.is_empty() {
        format!("Small runs were predicted, then measured. {}", accuracy::in_words(&held_out))
    } else if contents.outlook.as_ref().is_some_and(|it| it.is_elsewhere) {
        "No run of these jobs on that hardware checks this prediction.".to_owned()
    } else if !replays.is_empty() {
        let error = crate::report::text::percent(accuracy::score(&replays).0);
        format!(
            "No measurement here checks other sizes or hardware; replayed on their own cluster, the \
             heaviest jobs have a median error of {error}."
        )
    } else {
        "No measurement here checks this prediction.".to_owned()
    }
}

pub fn for_deadline(contents: &Contents) -> Option<Answer> {
    let sizing @ advise::Answer { options, deadline, each_job, confidence, out_of_reach, .. } =
        &contents.outlook.as_ref().filter(|it| it.has_deadline)?.sizing;
    let goal = crate::report::sizing::goal(sizing);
    let margin = options.first().map(|it| match each_job {
        true => "for each job, from its submission".to_owned(),
        false => {
            format!("{} of predicted runs end by {}", Share(*confidence), it.point.at_confidence)
        }
    });
    let deadline = deadline
        .map(|time| Tile::new("Deadline", round_time(time), margin.unwrap_or_default(), None));
    let topic = "recommendation";
    let Some(best) = options.first() else {
        let limits =
            out_of_reach.iter().take(3).map(|it| format!("On {}, {}.", it.platform, it.limit));
        return Some(Answer {
            next_step: None,
            topic,
            sentence: format!("No cluster within the limits is predicted to meet {goal}."),
            confidence: sentences([&limits.collect::<Vec<_>>().join(" "), &track_record(contents)]),
            tiles: deadline.into_iter().collect(),
        });
    };
    let Point { nodes, makespan, .. } = &best.point;
    let (sentence, rivalry) = match &contents.decision {
        Some(decision) => {
            let (first, rest) = first_sentence(&decision.verdict);
            let next = options.get(1).filter(|_| !decision.is_too_close);
            let clear = next.and_then(|next| Some(clearly_more(next, next.point.cost_usd?)));
            (first, sentences([&clear.unwrap_or_default(), rest]))
        }
        None => (
            recommendation(contents, best),
            options.get(1).map(|next| runner_up(best, next)).unwrap_or_default(),
        ),
    };
    let storage = best.nodes_for_storage.map(
        |_| "It takes that many nodes to hold the data, so the deadline did not decide the size. ",
    );
    let odds = format!(
        "{}It is predicted to meet {goal} at least {}.",
        storage.unwrap_or_default(),
        odds(*confidence)
    );
    let settings = if best.conf.is_empty() { "" } else { ", with other settings of Spark" };
    let tiles = [
        Some(Tile::new("Cluster", counted(nodes, "node"), best.platform.clone() + settings, None)),
        Some(Tile {
            name: if *each_job { "Time of all jobs" } else { "Time" }.to_owned(),
            ..time_tile(makespan)
        }),
        deadline,
        Some(cost_tile(best.cost.as_ref())),
        Tile::of_error(contents),
    ];
    Some(Answer {
        next_step: None,
        topic,
        sentence,
        confidence: sentences([&odds, &rivalry, &track_record(contents)]),
        tiles: tiles.into_iter().flatten().collect(),
    })
}

/// `95 times in 100`, or in 1000 if that is what it takes to be exact.
fn odds(confidence: f64) -> String {
    let is_exact = |runs: &f64| (confidence * runs - (confidence * runs).round()).abs() < 1e-6;
    let runs = [100.0, 1000.0].into_iter().find(is_exact).unwrap_or(10_000.0);
    format!("{} times in {runs}", (confidence * runs + 1e-6).floor())
}

fn recommendation(contents: &Contents, best: &ClusterOption) -> String {
    let sizing = contents.outlook.as_ref().map(|it| &it.sizing);
    let of_each = sizing.filter(|it| it.each_job).and_then(|it| it.deadline);
    let of_each = of_each.map(|time| {
        format!(
            "each job is predicted to finish within {} of its submission. All in all, ",
            round_time(time)
        )
    });
    let priced = best.cost.as_ref().filter(|cost| cost.total.is_some());
    format!(
        "Use {}{}: {}{} is predicted to take {}{}.",
        nodes_of(best.point.nodes, &best.platform),
        if best.nodes_for_storage.is_some() { ", which the data needs" } else { "" },
        of_each.unwrap_or_default(),
        contents.subject(),
        best.point.makespan.estimate,
        priced.map(|known| format!(" and cost {}", cost::total(known))).unwrap_or_default()
    )
}

fn runner_up(best: &ClusterOption, next: &ClusterOption) -> String {
    let name = nodes_of(next.point.nodes, &next.platform);
    let Some((ours, theirs)) = best.point.cost_usd.zip(next.point.cost_usd) else {
        return format!("Without a price for both, it cannot be ranked against {name}.");
    };
    let (our_time, their_time) = (best.point.makespan, next.point.makespan);
    if theirs * (their_time.low / their_time.estimate) <= ours * (our_time.high / our_time.estimate)
    {
        format!(
            "The choice of platform is too close to call: {name} would cost {theirs}, and the intervals overlap."
        )
    } else {
        clearly_more(next, theirs)
    }
}

fn clearly_more(next: &ClusterOption, cost: Usd) -> String {
    let name = nodes_of(next.point.nodes, &next.platform);
    format!("The next option, {name}, would cost {cost}, which is clearly more.")
}

/// Without a deadline, all that can be recommended is where to stop adding nodes.
pub fn for_workload(contents: &Contents) -> Option<Answer> {
    let Outlook { sizing, predictions, .. } = contents.leading_outlook()?;
    let best = predictions.first()?;
    let curve = sizing.options.iter().find(|it| it.platform == best.platform).map(|it| &it.curve);
    let useful = curve
        .and_then(|curve| curve.points.iter().find(|it| Some(it.nodes) == curve.saturation_nodes));
    let advice = match useful {
        Some(point) if point.nodes <= best.nodes => "more nodes would hardly help".to_owned(),
        Some(point) => format!(
            "more nodes help up to about {}, where it takes {}",
            point.nodes, point.makespan.estimate
        ),
        None => "more nodes keep helping".to_owned(),
    };
    let tiles = [
        Some(Tile::new("Cluster", counted(best.nodes, "node"), &best.platform, None)),
        Some(time_tile(&best.makespan)),
        useful.map(|it| {
            Tile::new(
                "Worth having",
                counted(it.nodes, "node"),
                "adding more saves less than 5% of the time",
                Predicted,
            )
        }),
        Some(cost_tile(best.cost.as_ref())),
        Tile::of_error(contents),
    ];
    Some(Answer {
        next_step: None,
        topic: "prediction",
        sentence: format!(
            "On {}, {} is predicted to take {}; {advice}.",
            cluster(best),
            contents.subject(),
            best.makespan.estimate
        ),
        confidence: sentences([
            &format!("The 90% interval is {}.", interval(&best.makespan)),
            &track_record(contents),
            "With --deadline, this page recommends a size.",
        ]),
        tiles: tiles.into_iter().flatten().collect(),
    })
}
