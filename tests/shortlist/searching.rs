//! What a searching bake-off decides to measure. `tests/hadoop/searching.rs` runs one.

use std::fs;

use serde_json::{Value, json};

use super::histories::log;
use crate::scratch::Scratch;

fn first_runs(scratch: &Scratch) -> Value {
    let plan = scratch.json("choose bakeoff.yaml --dry-run");
    plan["runs"].as_array().unwrap().iter().map(|run| run["platform"].clone()).collect()
}

#[test]
fn types_begin_with_the_baseline_and_the_most_promising_and_need_a_budget() {
    let file =
        "baseline: today.yaml\ntypes: [m5a.*, m7g.*, x1.*]\nworkload: app.log\ndeadline: 5 min\n";
    let today =
        "provider: emr\nnode: {instance_type: m5.xlarge}\nemr: {staging: s3://bucket/bakeoff}";
    let scratch = Scratch::with(&[
        ("bakeoff.yaml", file),
        ("today.yaml", today),
        ("app.log", &log(10).text()),
    ]);
    scratch.fails("choose bakeoff.yaml --dry-run", 2, &["needs a budget"]);
    fs::write(scratch.path("bakeoff.yaml"), format!("{file}budget: $50")).unwrap();
    let runs = first_runs(&scratch);
    assert!(
        runs[0] == "today" && runs[1].as_str().unwrap().starts_with("m7g.") && runs[2].is_null(),
        "{runs}"
    );
    scratch.fails(
        "choose bakeoff.yaml",
        2,
        &["The whole search costs at most $50.00", "no terminal"],
    );
    fs::write(scratch.path("today.yaml"), "provider: local").unwrap();
    scratch.fails("choose bakeoff.yaml --dry-run", 2, &["node.instance_type"]);
}

#[test]
fn a_search_goes_on_from_its_runs_and_passes_over_what_cannot_win() {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/results/demo/1");
    let file = |price: &str| {
        format!(
            "baseline: {{runs: {demo}/old, price: {{per_hour: $0.20}}}}\nsearch: true\ncandidates:\n\
             - {{runs: {demo}/new, price: {{per_hour: $0.20}}}}\n\
             - {{spec: other.yaml, price: {{per_hour: {price}}}}}\n\
             workload: {demo}/old/histories/sort-1\nscale_data: 20\ndeadline: 10 min"
        )
    };
    let scratch = Scratch::with(&[
        ("bakeoff.yaml", &file("$0.10")),
        ("other.yaml", "provider: local\nslots: 2"),
    ]);
    assert_eq!(first_runs(&scratch), json!(["other"]));
    fs::write(scratch.path("bakeoff.yaml"), file("$2")).unwrap();
    let choice = scratch.json("choose bakeoff.yaml");
    assert_eq!(choice["recommended"], "new");
    assert!(
        choice["verdict"].as_str().unwrap().ends_with("unlikely to cost less: other."),
        "{choice}"
    );
}
