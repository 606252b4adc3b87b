//! Spark's jobs on more data.

use serde_json::Value;

use crate::plans::LOG;
use crate::{Scratch, assert_near, has_traces, makespan, number, printed, warns};

const RECORDED: &str = "$REPO/results/more-data/held_out";
const SHARED: &str = "$REPO/../shared/growth";

fn heavy(arguments: &str) -> Vec<Value> {
    let found = Scratch::with(&[]).json(&format!("predict {arguments}"));
    found["jobs"][0]["heavy_stages"].as_array().unwrap().clone()
}

#[test]
fn the_recorded_jobs_are_predicted_far_better_than_by_proportion() {
    for (table, most) in [("one-log", 0.2), ("two-logs", 0.12)] {
        let found = Scratch::with(&[]).json(&format!("validate {RECORDED}/{table}.tsv"));
        let summary = &found["summary"][0];
        assert!(number(&summary["median_error"]) < most, "{summary}");
        assert!(number(&summary["baseline_median_error"]) > 0.5, "{summary}");
        let row = format!("| 5 | {:.1}% |", 100.0 * number(&summary["median_error"]));
        assert!(include_str!("../../docs/methods/accuracy.md").contains(&row), "{row}");
    }
}

#[test]
fn one_table_grows_only_the_stages_that_its_rows_reach() {
    let stages = heavy(&format!("{LOG} --scale-data tpch.Export=100x"));
    assert_eq!(stages.len(), 1, "{stages:?}");
    assert_eq!(
        [&stages[0]["work"], &stages[0]["tasks"]],
        [&"scan export, write".into(), &Value::from(1)]
    );
    let stages = heavy(&format!("{LOG} --scale-data 2 --scale-data customers=50"));
    let scale = |work| number(&stages.iter().find(|it| it["work"] == work).unwrap()["data_scale"]);
    assert_eq!(scale("scan customers"), 50.0);
    assert!((2.0..50.0).contains(&scale("join sales + customers, write")));
}

#[test]
fn an_unknown_table_is_refused_with_the_known_ones() {
    let scratch =
        Scratch::with(&[("t.csv", "job,instance_type,nodes,seconds\na,m5.xlarge,4,900\n")]);
    scratch.fails(
        &format!("predict {LOG} --scale-data order=2"),
        2,
        &["`order`", "customers, export"],
    );
    scratch.fails(&format!("predict {LOG} --scale-data sales=0"), 2, &["cannot be 0"]);
    scratch.fails("shortlist t.csv --scale-data sales=2", 2, &["a table of run times"]);
}

#[test]
fn a_little_more_data_takes_a_little_longer_and_more_never_takes_less() {
    let scratch = Scratch::with(&[]);
    let times = [0.5, 1.0, 1.001, 2.0, 8.0, 64.0]
        .map(|it| makespan(&scratch, &format!("{LOG} --scale-data {it}")));
    assert_near(&times[2], number(&times[1]), 0.03);
    let times = [0, 1, 3, 4, 5].map(|index| number(&times[index]));
    assert!(times.is_sorted(), "{times:?}");
}

#[test]
fn small_splits_fill_up_and_then_follow_the_cores() {
    if has_traces() {
        let tasks = |flags| heavy(&format!("{SHARED}/sessions-sf1.log.gz --scale-data 10{flags}"));
        let of_scan = |flags| {
            number(&tasks(flags).iter().find(|it| it["work"] == "scan orders").unwrap()["tasks"])
        };
        // The real run had 7, where two tasks times ten would be 20.
        assert!((5.0..=8.0).contains(&of_scan("")));
        assert_eq!(of_scan(" --nodes 8"), 16.0);
    }
}

#[test]
fn an_aggregate_of_few_groups_stays_and_a_large_broadcast_becomes_a_shuffle() {
    if has_traces() {
        let stages = heavy(&format!("{SHARED}/rollup-sf1.log.gz --scale-data 3"));
        let last = stages.iter().find(|it| it["work"] == "aggregate, write").unwrap();
        assert_eq!(last["data_scale"], 1.0);
        let star = |scale| heavy(&format!("{SHARED}/star-sf1.log.gz --scale-data {scale}"));
        assert_eq!(
            [&star(2)[0]["becomes_shuffle"], &star(10)[0]["becomes_shuffle"]],
            [false, true]
        );
    }
}

#[test]
fn a_small_log_names_the_run_that_settles_it_and_that_run_does() {
    if !has_traces() {
        return;
    }
    let (scratch, small) =
        (Scratch::with(&[]), format!("predict {SHARED}/sessions-sf1.log.gz --scale-data 100"));
    let alone = scratch.json(&small);
    let taught = scratch.json(&format!("{small} --evidence {SHARED}/sessions-sf10.log.gz"));
    assert!(warns(&alone, "growth_unsettled") && !warns(&taught, "growth_unsettled"));
    let width = |it: &Value| number(&it["makespan"]["high_s"]) - number(&it["makespan"]["low_s"]);
    assert!(width(&taught) < 0.9 * width(&alone));
    assert_eq!(taught["jobs"].as_array().unwrap().len(), 1);

    let both = scratch.json(&format!("{small} {SHARED}/sessions-sf10.log.gz"));
    assert_eq!(both["jobs"][0]["evidence"], taught["jobs"][0]["evidence"]);
    let other_job = format!("{small} --evidence {SHARED}/rollup-sf10.log.gz");
    assert!(warns(&scratch.json(&other_job), "evidence_unused"));
    assert!(!printed(&scratch, &other_job).contains("other run"));
}
