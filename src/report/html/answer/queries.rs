//! The answer of a comparison by queries.

use super::{Answer, Tile, first_sentence, sentences};
use crate::campaign::contents::Contents;
use crate::compare::Ratio;
use crate::compare::histories::Ranking;
use crate::report::html::chart::Basis::Measured;
use crate::report::html::chart::Unit;
use crate::report::html::queries::{items, speed_up};
use crate::report::text::percent;
use crate::units::counted;

pub fn of_queries(contents: &Contents) -> Option<Answer> {
    let comparison = contents.by_query.as_ref()?;
    let (sentence, rest) = first_sentence(&comparison.verdict);
    let ranking = Ranking::of(&comparison.platforms);
    let mut tiles = Vec::new();
    let other =
        ranking.order.iter().find(|it| it.name != comparison.baseline && it.wrong.is_empty());
    if let Some(other) = other {
        for (name, ratio) in
            [("Speed-up", other.total.ratio), ("Geometric mean", other.geometric_mean)]
        {
            let Ratio { estimate, low, high } = speed_up(ratio);
            let note =
                format!("{} over {}; 90%: {low:.2} to {high:.2}", other.name, comparison.baseline);
            tiles.push(Tile::new(name, Unit::Ratio.show(estimate), note, Measured));
        }
        let all = items(other);
        let count = |is_faster| {
            all.iter().filter(|it| it.differs && (it.ratio.estimate < 1.0) == is_faster).count()
        };
        let note = format!("of {}; {} clearly slower", all.len(), count(false));
        tiles.push(Tile::new("Clearly faster", count(true), note, Measured));
        let by_plugin = |share| {
            Tile::new("Run by the plug-in", percent(share), "of a query's operators", Measured)
        };
        tiles.extend(other.plugin_share.map(by_plugin));
    }
    let runs = comparison.platforms.iter().flat_map(items).map(|item| item.runs).min().unwrap_or(0);
    let basis = format!(
        "Everything was timed at least {} on each platform. Other queries, or the same on much more data, may gain more or less.",
        counted(runs, "time")
    );
    Some(Answer {
        next_step: None,
        topic: "bake-off",
        sentence,
        confidence: sentences([rest, &basis]),
        tiles,
    })
}
