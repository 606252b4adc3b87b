//! The answer to a buyer: today's bill, the new one, and the risk.

use super::{Answer, Tile};
use crate::campaign::contents::Contents;
use crate::report::bill::{cluster, dollars, grounds, headline, life, saving_range};
use crate::report::html::chart::Basis::{Estimated, Predicted};

pub fn for_bill(contents: &Contents) -> Option<Answer> {
    let bill = contents.bill()?;
    let new = bill.recommended_cluster.as_ref()?;
    let today = bill.today.as_ref().map(|today| {
        let note = format!("{}, {}", cluster(today), life(today));
        Tile::new("Today, a month", dollars(today.monthly.usd.estimate), note, Estimated)
    });
    let note = format!("{}, {}", cluster(new), life(new));
    let recommended =
        Tile::new("Recommended, a month", dollars(new.monthly.usd.estimate), note, Predicted);
    let saving =
        new.monthly.saving.map(|saving| saving.estimate).map(|usd| {
            Tile::new("Saving a month", dollars(usd), saving_range(new).trim(), Predicted)
        });
    let time = Tile::new("Time of a run", new.estimate_s, "", Predicted);
    // How sure the choice of platform is, and what checks its time, still hold.
    let behind = super::shortlist::for_shortlist(contents)
        .or_else(|| super::predictions::for_deadline(contents));
    let next_step = behind.as_ref().and_then(|it| it.next_step.clone());
    let behind = behind.map(|it| format!(" {} {}", it.sentence, it.confidence));
    Some(Answer {
        next_step,
        topic: "monthly bill",
        sentence: headline(bill, contents.deadline(), contents.has_deadline()),
        confidence: grounds(bill).join(" ") + &behind.unwrap_or_default(),
        tiles: [today, Some(recommended), saving, Some(time)].into_iter().flatten().collect(),
    })
}
