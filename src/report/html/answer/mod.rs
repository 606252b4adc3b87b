//! What a page opens with: one sentence, how sure it is, its figures and its caveats.

mod bill;
mod measurements;
mod predictions;
mod queries;
mod review;
mod shortlist;

use maud::{Markup, html};

use super::chart::Basis;
use super::remedies::without_flags;
use super::{LONGEST_TEXT, accuracy, caveats, shortened};
use crate::campaign::contents::Contents;
use crate::report::text::percent;
use crate::units::{counted, listed};

pub struct Answer {
    /// What kind of page this is.
    topic: &'static str,
    pub sentence: String,
    pub confidence: String,
    next_step: Option<String>,
    tiles: Vec<Tile>,
}

struct Tile {
    name: String,
    value: String,
    note: String,
    /// `None` for what the user gave, or a plain count.
    basis: Option<Basis>,
}

impl Tile {
    fn new(
        name: &str,
        value: impl ToString,
        note: impl ToString,
        basis: impl Into<Option<Basis>>,
    ) -> Self {
        let (name, value, note) = (name.to_owned(), value.to_string(), note.to_string());
        Self { name, value, note, basis: basis.into() }
    }

    /// The error on jobs that were predicted and then measured, if there are any.
    fn of_error(contents: &Contents) -> Option<Self> {
        let outcomes = Some(accuracy::held_out(contents)).filter(|it| !it.is_empty())?;
        let (typical, worst, _) = accuracy::score(&outcomes);
        let note = format!(
            "median of {} predicted; worst {}",
            counted(outcomes.len(), "job"),
            percent(worst)
        );
        Some(Self::new("Error so far", percent(typical), note, Basis::Measured))
    }
}

impl Answer {
    /// Answers the most decisive question that the report has the evidence for.
    pub fn of(contents: &Contents) -> Self {
        let questions = [
            review::for_review,
            queries::of_queries,
            bill::for_bill,
            shortlist::for_shortlist,
            predictions::for_deadline,
            measurements::of_series,
            predictions::for_workload,
            measurements::of_comparison,
            measurements::of_models,
            measurements::of_experiments,
        ];
        let answer = questions.into_iter().find_map(|question| question(contents));
        answer.unwrap_or_else(|| measurements::of_one_platform(contents))
    }

    pub fn markup(&self, contents: &Contents) -> Markup {
        html! {
            p.kicker { "bakeoff · " (self.topic) }
            h1 { (self.sentence) }
            @if !contents.job_names.is_empty() && contents.review.is_none() {
                p.confidence.jobs { strong { "Jobs. " } (shortened(&listed(&contents.job_names), LONGEST_TEXT)) "." }
            }
            @if !contents.assumptions.is_empty() && (contents.leading_outlook().is_some() || contents.shortlist.is_some() || contents.review.is_some()) {
                p.confidence.assumptions { strong { "This assumes " } "that " (contents.assumptions.join("; that ")) "." }
            }
            p.confidence { strong { "Confidence. " } (without_flags(&self.confidence)) }
            @if let Some(next) = &self.next_step { p.confidence { strong { "Next step. " } (next) } }
            dl.tiles { @for Tile { name, value, note, basis } in &self.tiles {
                div class={ "tile " (basis.map_or("", Basis::name)) } {
                    dt { (name) @if let Some(basis) = basis { " " (basis.badge()) } }
                    dd.value { (value) }
                    dd { (note) }
                }
            } }
            @if let Some(bill) = contents.bill() { (super::bill::saving(bill)) }
            @if let Some(review) = &contents.review { (super::review::largest(review)) }
            (caveats::list(&contents.warnings))
        }
    }
}

/// A verdict's first sentence, and the rest.
fn first_sentence(verdict: &str) -> (String, &str) {
    verdict
        .split_once(". ")
        .map_or((verdict.to_owned(), ""), |(first, rest)| (format!("{first}."), rest))
}

fn sentences<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
