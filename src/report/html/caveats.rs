//! Warnings as a reader needs them: the gravest first, and each cause once.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use maud::{Markup, html};
use rustc_hash::FxHashSet;

use super::{capitalised, shortened};
use crate::campaign::dossier::Dossier;
use crate::warning::Warning;

/// More caveats than these are folded away, and then only counted.
const SHOWN: usize = 4;
const LISTED: usize = 100;
const LONGEST: usize = 700;
/// Parts of the codes of what can overturn an answer, in order. Other warnings follow them.
const GRAVEST: [&str; 10] = [
    "_file",
    "files_",
    "assumed_tasks",
    "no_model",
    "cost",
    "unfair_",
    "user_code",
    "other_engine",
    "other_storage",
    "outside_",
];

/// Each name with its place in the message, which puts platforms before jobs.
type Subjects<'a> = BTreeSet<(usize, &'a str)>;

pub fn list(warnings: &[Warning], dossier: &Dossier) -> Markup {
    let names = names(dossier);
    let mut warnings: Vec<&Warning> = warnings.iter().collect();
    warnings.sort_by_key(|it| {
        GRAVEST.iter().position(|part| it.code.contains(part)).unwrap_or(usize::MAX)
    });
    let mut causes = IndexMap::<&str, Subjects>::new();
    for warning in warnings {
        let (subjects, cause) = split(&warning.message, &names);
        causes.entry(cause.trim_end_matches('.')).or_default().extend(subjects);
    }
    let causes: Vec<_> = causes.into_iter().collect();
    let (shown, folded) = causes.split_at(causes.len().min(SHOWN));
    let items = |causes: &[(&str, Subjects)]| {
        html! { ul { @for (cause, subjects) in causes.iter().take(LISTED) { li {
            (with_code(cause)) ". "
            @if !subjects.is_empty() {
                small { "About " (shortened(&Vec::from_iter(subjects.iter().map(|it| it.1)).join(", "), LONGEST)) "." }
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

/// The platforms and jobs that a warning may begin with.
fn names(dossier: &Dossier) -> FxHashSet<&str> {
    let jobs = dossier.jobs.iter().flat_map(|jobs| &jobs.summaries);
    let jobs = jobs.flat_map(|job| job.name.iter().chain([&job.id])).map(String::as_str);
    super::Palette::of(dossier).0.into_iter().chain(jobs).collect()
}

/// Takes `m5: job_1 and 2 more: cause` apart.
fn split<'a>(mut message: &'a str, names: &FxHashSet<&str>) -> (Subjects<'a>, &'a str) {
    let (mut subjects, mut depth) = (Subjects::new(), 0);
    while let Some((head, rest)) = message.split_once(": ")
        && head.split(", ").all(|it| names.contains(it.split(" and ").next().unwrap_or(it)))
    {
        subjects.extend(head.split(", ").map(|name| (depth, name)));
        (message, depth) = (rest, depth + 1);
    }
    (subjects, message)
}

/// Warnings are written for a terminal: in lower case, with commands between backticks.
fn with_code(message: &str) -> Markup {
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
