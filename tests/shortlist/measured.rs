//! Keeps the manual's figures on real AWS measurements true.

use std::path::Path;

use serde_json::Value;

use super::number;
use crate::scratch::Scratch;

const MANUAL: &str = include_str!("../../docs/methods/accuracy.md");

fn validated(table: &str) -> Option<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/run-times").join(table);
    if !path.is_file() {
        eprintln!("skipped: there is no ../shared/run-times");
        return None;
    }
    Some(Scratch::with(&[]).json(&format!("validate {}", path.display())))
}

fn require_rows_in_the_manual(findings: &Value) {
    for it in findings["questions"].as_array().unwrap() {
        let (name, error) = (it["question"].as_str().unwrap(), 100.0 * number(&it["median_error"]));
        let row = format!("| {name} | {} | {error:.1}% |", it["cases"]);
        assert!(MANUAL.contains(&row), "{row}");
    }
}

#[test]
fn on_scout_the_shortlist_beats_the_simple_methods() {
    let Some(findings) = validated("scout.csv") else { return };
    require_rows_in_the_manual(&findings);
    for question in findings["questions"].as_array().unwrap() {
        let mut simple = question["baseline_median_errors"].as_object().unwrap().values();
        assert!(
            simple.all(|error| number(error) > number(&question["median_error"])),
            "{question}"
        );
    }
    let search = &findings["search"];
    assert!(
        number(&search["median_cost"]) < 1.1 && number(&search["deadline_met"]) > 0.9,
        "{search}"
    );
}

#[test]
fn on_graviton_the_manual_has_the_errors() {
    validated("graviton-tpcds.csv").iter().for_each(require_rows_in_the_manual);
}
