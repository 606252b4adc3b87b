//! The commands that read runs, on stored runs of real Spark.

use std::fs;

use serde_json::json;

use super::{number, printed, warns};
use crate::scratch::Scratch;

const DEMO: &str = "$REPO/results/spark-demo/1";
const BOTH: &str = "$REPO/results/spark/benchmarks";
const ON_MAPREDUCE: &str = "$REPO/results/demo/1/old/histories";

#[test]
fn a_model_states_its_engine_and_warns_only_of_the_other() {
    let scratch = Scratch::with(&[]);
    let on_spark = format!("{DEMO}/old/histories/sort-1");
    for (runs, engine, warned) in [
        (format!("{DEMO}/old {DEMO}/new"), "spark", [false, true]),
        (format!("{BOTH}/slow-cpu {BOTH}/fast"), "both", [false, false]),
        (
            "$REPO/results/demo/1/old $REPO/results/demo/1/new".to_owned(),
            "mapreduce",
            [true, false],
        ),
    ] {
        assert_eq!(scratch.json(&format!("fit {runs} -o model.json"))["engine"], engine);
        for (history, is_warned) in [&*on_spark, ON_MAPREDUCE].into_iter().zip(warned) {
            let prediction = scratch.json(&format!("predict {history} --model model.json"));
            assert_eq!(
                warns(&prediction, "slopes_on_other_engine"),
                is_warned,
                "{engine} {history}"
            );
            let job = &prediction["jobs"][0];
            assert!(
                number(&job["estimate_s"]) < 0.9 * number(&job["measured_s"]),
                "{engine} {job}"
            );
        }
    }
    scratch.fails(&format!("fit {DEMO}/old/profile.csv {DEMO}/new"), 2, &["run's directory"]);
    scratch.fails(&format!("fit {DEMO}/old {BOTH}/fast"), 2, &["engine is spark against both"]);
}

#[test]
fn spark_runs_are_compared_checked_and_reported() {
    let scratch = Scratch::with(&[]);
    let comparison = scratch.json(&format!("compare {DEMO}/old {DEMO}/new"));
    assert_eq!(comparison["platforms"][0]["platform"], "new");
    assert!(number(&comparison["platforms"][0]["speed"]["low"]) > 1.4, "{comparison}");
    // Nights that differ from the real one only in their CPU time, which is the profile's fifth column.
    let real = include_str!("../../results/spark-demo/1/new/profile.csv");
    for (night, factor) in [("a", 0.99), ("b", 1.0), ("c", 1.01), ("slow", 2.0)] {
        let scaled = real.lines().map(|line| {
            let mut cells = Vec::from_iter(line.split(',').map(str::to_owned));
            cells[4] =
                cells[4].parse().map_or(cells[4].clone(), |ms: f64| (ms * factor).to_string());
            cells.join(",") + "\n"
        });
        fs::write(scratch.path(&format!("{night}.csv")), scaled.collect::<String>()).unwrap();
    }
    scratch.fails("check slow.csv --baseline a.csv b.csv c.csv", 3, &[]);
    scratch.json(&format!("report {DEMO} -o page.html"));
    let page = fs::read_to_string(scratch.path("page.html")).unwrap();
    assert!(
        page.contains("executor start-up") && page.contains("Spark 3.5.6") && !page.contains("NaN")
    );
}

#[test]
fn tailor_and_choose_take_the_engine_from_the_workload() {
    let on_spark = format!("{DEMO}/old/histories/sort-1");
    let scratch = Scratch::with(&[
        ("a.yaml", "provider: local\nslots: 1"),
        ("b.yaml", "provider: local\nslots: 2"),
    ]);
    for (histories, engine, suite) in [
        (vec![&*on_spark], "spark", "spark-standard"),
        (vec![&*on_spark, ON_MAPREDUCE], "both", "standard and spark-standard"),
        (vec![ON_MAPREDUCE], "mapreduce", "standard"),
    ] {
        let tailored = scratch.json(&format!("tailor {} -o suite.yaml", histories.join(" ")));
        assert_eq!(tailored["engine"], engine);
        let plan = scratch.json("plan a.yaml --suite suite.yaml");
        assert_eq!(
            plan["benchmarks"].as_array().unwrap().len() as f64,
            number(&tailored["benchmarks"])
        );
        let workload = json!(histories).to_string().replace("$REPO", env!("CARGO_MANIFEST_DIR"));
        let file = format!(
            "baseline: a.yaml\ncandidates: [b.yaml]\nworkload: {workload}\ndeadline: 1000 d"
        );
        fs::write(scratch.path("bakeoff.yaml"), file).unwrap();
        assert_eq!(scratch.json("choose bakeoff.yaml --dry-run")["suite"], suite);
    }
}

#[test]
fn a_bakeoff_ranks_spark_runs_and_names_the_executors() {
    let file = format!(
        "baseline: {{runs: {DEMO}/old}}\ncandidates: [{{runs: {DEMO}/new}}]\n\
         workload: {DEMO}/old/histories/sort-1\ndeadline: 10 min"
    );
    let scratch =
        Scratch::with(&[("bakeoff.yaml", &file.replace("$REPO", env!("CARGO_MANIFEST_DIR")))]);
    let choice = scratch.json("choose bakeoff.yaml");
    assert_eq!(choice["recommended"], "new");
    assert!(!warns(&choice, "slopes_on_other_engine"));
    assert!(printed(&scratch, "choose bakeoff.yaml").contains("executors"));
}

#[test]
fn mistakes_in_a_suite_or_spec_for_spark_are_named() {
    let benchmark = "engine: spark\ntasks: 2\nbenchmarks: [{input_size: 1 MB, kinds: ";
    for (suite, spark, said) in [
        ("tasks: 2".to_owned(), "", "engine: spark"),
        ("engine: spark".to_owned(), "", "spark-quick"),
        (format!("{benchmark}[python, sort]}}]"), "", "of its own"),
        (format!("{benchmark}[sort, sort]}}]"), "", "repeated"),
        (format!("{benchmark}[sort]}}]\nmaps: 2"), "", "engine: both"),
        ("jobs: [{name: a, sql: a.sql, sample: 5%}]".to_owned(), "", "no `input`"),
        ("jobs: [{name: a, sql: a.sql, conf: {executor.cores: 2}}]".to_owned(), "", "`spark.`"),
        ("jobs: [{name: a, sql: a.sql, conf: {spark.a.password: x}}]".to_owned(), "", "secret"),
        (format!("{benchmark}[sort]}}]"), "version: 2.4.8", "Spark 3 or 4"),
        (format!("{benchmark}[sort]}}]"), "tarball: spark.tgz", "sha512"),
    ] {
        let spec = format!("provider: local\nspark: {{{spark}}}");
        let scratch = Scratch::with(&[("a.yaml", &spec), ("suite.yaml", &suite)]);
        scratch.fails("plan a.yaml --suite suite.yaml", 2, &[said]);
    }
}
