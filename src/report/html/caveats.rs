//! Warnings as a reader needs them: the gravest first, and each cause once.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::remedies::without_flags;
use super::{capitalised, shortened};
use crate::warning::{Subjects, Warning};

/// More caveats than these are folded away, and then only counted.
const SHOWN: usize = 4;
const LISTED: usize = 100;
const LONGEST: usize = 700;

pub fn list(warnings: &[Warning]) -> Markup {
    let mut warnings: Vec<&Warning> = warnings.iter().collect();
    warnings.sort_by_key(|warning| warning.severity());
    let mut causes = IndexMap::<&str, Subjects>::new();
    for warning in warnings {
        causes.entry(warning.text.trim_end_matches('.')).or_default().add(&warning.subjects);
    }
    let causes: Vec<_> = causes.into_iter().collect();
    let (shown, folded) = causes.split_at(causes.len().min(SHOWN));
    let items = |causes: &[(&str, Subjects)]| {
        html! { ul { @for (cause, subjects) in causes.iter().take(LISTED) { li {
            (with_code(without_flags(cause).trim_end_matches('.'))) ". "
            @let lists = subjects.lists();
            @if !lists.is_empty() {
                small { "About " (shortened(&lists.join("; "), LONGEST)) "." }
            }
        } } } }
    };
    html! {
        aside.caveats {
            h2 { "Caveats" }
            @if shown.is_empty() { "None of bakeoff's checks found a reason for doubt." }
            (items(shown))
            @if !folded.is_empty() {
                details {
                    summary { (folded.len()) " more" }
                    (items(folded))
                    @if folded.len() > LISTED { "The command printed the rest." }
                }
            }
        }
    }
}

/// Warnings are written for a terminal: in lower case, with commands between backticks.
pub fn with_code(message: &str) -> Markup {
    let starts_with_word =
        message.split(' ').next().is_some_and(|it| it.chars().all(char::is_alphabetic));
    let message = shortened(
        &if starts_with_word { capitalised(message) } else { message.to_owned() },
        LONGEST,
    );
    let is_paired = message.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (index, part) in message.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (message) }
    }
}
