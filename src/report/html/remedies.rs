//! Messages end in remedies for the command line. The top of a page is for readers who have none, so
//! those come last.

use std::sync::LazyLock;

use indexmap::IndexSet;
use maud::{Markup, html};
use regex::Regex;

use crate::warning::Warning;

const MOST_LISTED: usize = 100;

fn has_flag(text: &str) -> bool {
    text.contains(" --") || text.contains("`bakeoff ")
}

/// Leaves out each sentence, or part of one after a semicolon, that names a flag or a command.
pub fn without_flags(text: &str) -> String {
    static CLAUSE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s).+?([.;]\s+|$)").expect("the pattern is valid"));
    let mut kept = String::new();
    for clause in CLAUSE.find_iter(text).map(|clause| clause.as_str()) {
        if !has_flag(clause) {
            kept += clause;
        } else if kept.ends_with("; ") {
            kept.replace_range(kept.len() - 2.., ". ");
        }
    }
    if kept.is_empty() { text.to_owned() } else { kept.trim_end().to_owned() }
}

pub fn section(confidence: &str, warnings: &[Warning]) -> Markup {
    let texts = confidence.split_inclusive(". ").chain(warnings.iter().map(|it| it.text.as_str()));
    let texts = IndexSet::<&str>::from_iter(texts.filter(|text| has_flag(text)));
    html! {
        @if !texts.is_empty() {
            ul { @for text in texts.iter().take(MOST_LISTED) { li { (super::caveats::with_code(text.trim_end_matches(['.', ' ']))) "." } } }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_remedies_go() {
        let text =
            "It has 1.5 runs; give --runs-a-month. Prices are old. Run `bakeoff prices` now.";
        assert_eq!(without_flags(text), "It has 1.5 runs. Prices are old.");
    }
}
