//! The answer of a shortlist.

use super::{Answer, Tile, sentences};
use crate::campaign::contents::Contents;
use crate::predict::run_times::Basis;
use crate::report::html::chart::Basis::{Measured, Predicted};
use crate::report::shortlist::{bases, headline, interval, next_step};
use crate::report::text::or_unknown;

pub fn for_shortlist(contents: &Contents) -> Option<Answer> {
    let shortlist = contents.shortlist.as_ref()?;
    let Some(best) = shortlist.options.first() else {
        return Some(Answer {
            next_step: None,
            topic: "shortlist",
            sentence: headline(shortlist),
            confidence: String::new(),
            tiles: Vec::new(),
        });
    };
    let basis = if best.basis == Basis::Measured { Measured } else { Predicted };
    let reason = shortlist.reason.as_deref().unwrap_or_default();
    let settings = if best.conf.is_empty() { "" } else { "with other settings of Spark" };
    Some(Answer {
        next_step: Some(next_step(shortlist)),
        topic: "shortlist",
        sentence: headline(shortlist),
        confidence: sentences([&bases(&[best]), reason]),
        tiles: vec![
            Tile::new(
                "Cluster",
                format!("{} × {}", best.point.nodes, best.platform),
                settings,
                None,
            ),
            Tile::new(
                "Time",
                best.point.makespan.estimate,
                format!("90% interval:\n{}", interval(best)),
                basis,
            ),
            Tile::new("Cost a run", or_unknown(best.point.cost_usd), "", Predicted),
        ],
    })
}
