//! The answer to a manager: what the jobs cost, what could be saved, at what risk, and what to do next.

use super::{Answer, Tile};
use crate::campaign::contents::Contents;
use crate::report::html::chart::Basis::{Estimated, Measured, Predicted};
use crate::report::review::{about, changes, cluster_name, grounds, headline, outcomes};
use crate::units::{Usd, counted};

pub fn for_review(contents: &Contents) -> Option<Answer> {
    let review = contents.review.as_ref()?;
    let (safe, trials, made) = (changes(review, true), changes(review, false), outcomes(review));
    let measured: Usd = made.iter().map(|(_, it)| it.measured_saving_usd).sum();
    let tiles = [
        Some(Tile::new(
            "Today, a month",
            about(review.monthly_usd),
            counted(review.jobs.len(), "job"),
            Estimated,
        )),
        Some(Tile::new(
            "Safe saving",
            about(review.safe_saving_usd),
            counted(safe.len(), "change"),
            Predicted,
        )),
        Some(Tile::new(
            "More after trials",
            about(review.saving_usd - review.safe_saving_usd),
            counted(trials.len(), "change"),
            Predicted,
        )),
        (!made.is_empty()).then(|| {
            Tile::new(
                "Saved already",
                about(measured),
                counted(made.len(), "change") + " in the logs",
                Measured,
            )
        }),
    ];
    let next = match (safe.first(), trials.first()) {
        (Some((cluster, it)), _) => format!(
            "Apply the safe changes, beginning with {}: {}.",
            cluster_name(cluster, 60),
            it.change
        ),
        (None, Some((cluster, it))) => {
            format!("Try the change to {} on one run: {}.", cluster_name(cluster, 60), it.change)
        }
        (None, None) => "Keep the clusters as they are.".to_owned(),
    };
    Some(Answer {
        topic: "advice",
        sentence: headline(review),
        confidence: grounds(review).join(" "),
        next_step: Some(next),
        tiles: tiles.into_iter().flatten().collect(),
    })
}
