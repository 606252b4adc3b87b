use super::*;

#[test]
fn a_pair_is_predicted_from_its_source_alone() {
    let table = "source_path,target_path,source_nodes,target_nodes,target_duration_s\n\
                 history,larger,4,8,\n\
                 history,,4,8,1000\n";
    let scratch = with_history(&[Recorded::numbered(1)], &[("pairs.csv", table)]);
    Recorded { hosts: 8, ..Recorded::numbered(2) }.write(&scratch.path("larger"));
    let result = scratch.json("validate .");
    let (real, invented) = (&result["cases"][0], &result["cases"][1]);
    assert_near(&real["measured_s"], 79.0, 0.0);
    assert_near(&real["estimate_s"], 79.0, 0.03);
    // Slot replay has no gap between the two waves of maps, nor before the reduces.
    assert_near(&real["baseline_s"], 76.0, 0.0);
    assert_eq!(real["estimate_s"], invented["estimate_s"]);
    assert_eq!(result["summary"][0]["coverage"], 0.5);
}

#[test]
fn applications_that_ran_together_are_a_pair_when_nodes_are_counted() {
    let both = format!("{}/tests/fixtures/cases/two-apps-at-once", env!("CARGO_MANIFEST_DIR"));
    let table =
        |counts| format!("source_path,target_path,counts,target_nodes\n{both},{both},{counts},4\n");
    let scratch = Scratch::with(&[
        ("a.csv", &table("Nodes")),
        ("b.csv", &table("")),
        ("c.csv", &table("pods")),
    ]);
    let case = scratch.json("validate a.csv")["cases"][0].take();
    assert_near(&case["estimate_s"], number(&case["measured_s"]), 0.02);
    scratch.fails("validate b.csv", 2, &["one successful job", "`counts`"]);
    scratch.fails("validate c.csv", 2, &["c.csv, line 2", "`nodes` or `executors`"]);
}

#[test]
fn a_bad_table_is_refused_with_its_line() {
    let scratch =
        Scratch::with(&[("a.csv", "source_path,target_nodes\nx,3\n"), ("b.csv", "from,to\n")]);
    scratch.fails("validate a.csv", 2, &["a.csv, line 2", "nothing to compare"]);
    scratch.fails("validate b.csv", 2, &["source_path"]);
    scratch.fails("validate .", 2, &["--replay"]);
}

/// Holds the simulator to what `docs/methods/accuracy.md` reports.
#[test]
fn real_jobs_are_predicted_as_well_as_documented() {
    if !has_traces() {
        return;
    }
    let validated =
        |arguments| Scratch::with(&[]).json(&format!("validate $REPO/../shared/traces{arguments}"));
    let summary = |result: &Value, engine: &str| {
        let found =
            result["summary"].as_array().unwrap().iter().find(|it| it["engine"] == engine).unwrap();
        ["mean_error", "worst_error", "coverage", "mean_half_width"].map(|key| number(&found[key]))
    };
    let replays = validated(" --replay --min-maps 20");
    for (engine, most) in [("mapreduce", 0.03), ("spark", 0.009), ("tez", 0.03)] {
        let [mean, worst, ..] = summary(&replays, engine);
        assert!(mean <= most && worst <= 0.10, "{engine}: {mean} {worst}");
    }
    let [mean, _, coverage, width] = summary(&validated("/../shuffle-pairs"), "spark");
    assert!(mean <= 0.05 && coverage == 1.0 && width <= 0.2, "{mean} {coverage} {width}");
    let pairs = validated("/PAIRS.tsv");
    let [mean, worst, coverage, width] = summary(&pairs, "mapreduce");
    assert!(
        mean <= 0.07 && worst <= 0.27 && coverage >= 0.8 && width <= 0.2,
        "{mean} {worst} {coverage} {width}"
    );
    assert!(summary(&pairs, "spark")[0] <= 0.03);
}

#[test]
fn the_recorded_spark_runs_are_predicted_as_well_as_documented() {
    let result = Scratch::with(&[]).json("validate $REPO/results/spark-scheduling");
    assert_eq!(result["cases"].as_array().unwrap().len(), 14);
    let [mean, worst] = ["mean_error", "worst_error"].map(|key| number(&result["summary"][0][key]));
    assert!(mean <= 0.05 && worst <= 0.12, "{mean} {worst}");
}
