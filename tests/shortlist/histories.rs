//! Instance types beside histories.

use std::fs;

use serde_json::{Value, json};

use super::{candidates, number, option, printed, time, warns, width};
use crate::scratch::Scratch;
use crate::spark_log::SparkLog;

/// On two nodes of four cores. Nearly all its time is in tasks with so many seconds of CPU in ten.
pub fn log(cpu: u64) -> SparkLog {
    SparkLog {
        stages: vec![vec![1; 8], vec![10; 256]],
        metrics: json!({"Executor CPU Time": cpu * 999_000_000}),
        ..SparkLog::with(&[("spark.executor.memory", "8g")])
    }
}

const CLUSTERS: [(&str, u32); 5] =
    [("m5.xlarge", 2), ("m6g.xlarge", 2), ("m7g.xlarge", 2), ("m7i.xlarge", 2), ("r7g.xlarge", 2)];

fn with(log: &SparkLog) -> Scratch {
    Scratch::with(&[("app.log", &log.text()), ("try.csv", &candidates(&CLUSTERS))])
}

fn shortlist(scratch: &Scratch, more: &str) -> Value {
    scratch.json(format!("shortlist app.log --from m5.xlarge --candidates try.csv {more}").trim())
}

#[test]
fn cpu_time_gains_from_a_faster_processor_and_waiting_does_not() {
    let [busy, waiting] = [10, 1].map(|cpu| shortlist(&with(&log(cpu)), ""));
    let times = |found: &Value| CLUSTERS.map(|(name, nodes)| time(option(found, name, nodes)));
    let [today, m6g, m7g, ..] = times(&busy);
    assert!((today - 324.0).abs() < 1e-6 && m7g < 0.9 * m6g && m6g < 0.9 * today, "{busy}");
    assert!(times(&waiting).iter().all(|time| (0.94..1.03).contains(&(time / today))), "{waiting}");
    let bases = [0, 1].map(|it| &option(&busy, CLUSTERS[it].0, 2)["basis"]);
    assert_eq!(json!(bases), json!(["measured", "assumed"]));
    assert!(warns(&busy, "other_architecture"));
}

#[test]
fn predict_size_and_tune_take_a_type_and_agree_with_the_shortlist() {
    let scratch = with(&log(10));
    let on = "app.log --from m5.xlarge --cluster M7G.xlarge";
    let prediction = scratch.json(&format!("predict {on}"));
    let found = shortlist(&scratch, "");
    let listed = option(&found, "m7g.xlarge", 2);
    assert_eq!(prediction["makespan"]["estimate_s"], listed["estimate_s"]);
    assert_eq!(prediction["cost"]["total_usd"], listed["cost_usd"]);
    assert!(warns(&prediction, "no_model") && warns(&prediction, "other_architecture"));

    let figures = |it: &Value| {
        ["nodes", "estimate_s", "low_s", "high_s", "cost_usd"].map(|key| number(&it[key]))
    };
    let question = "shortlist app.log --from m5.xlarge --types m7g.xlarge --deadline 3min";
    let best = scratch.json(question)["options"][0].take();
    let sized = scratch.json(&format!("size {on} --deadline 3min"))["options"][0].take();
    let tuned = scratch.json(&format!("tune {on} --deadline 3min"))["applications"][0].take();
    assert_eq!([figures(&sized), figures(&tuned["tuned"])], [figures(&best); 2]);
    // Four workers and an m5.xlarge as the master, each with a fee of a quarter and 64 GiB of EBS.
    let hourly = 1.25 * (4.0 * 0.1632 + 0.192) + 5.0 * 6.4 / 730.0;
    let by_hand = hourly * (420.0 + time(&best)) / 3600.0;
    assert!((number(&best["cost_usd"]) - by_hand).abs() < 1e-6, "{best}");

    scratch.json("import app.log --cluster m5.xlarge -o kept.jsonl");
    assert_eq!(
        scratch.json("predict kept.jsonl --cluster m7g.xlarge")["makespan"],
        prediction["makespan"]
    );
    scratch.fails("predict app.log --cluster m7g.xlareg", 2, &["nearest names are m7g.xlarge"]);
}

#[test]
fn the_source_type_is_read_from_the_log_or_asked_for() {
    let mut log = log(10);
    with(&log).fails("shortlist app.log", 2, &["--from"]);
    log.settings.push(("spark.databricks.clusterUsageTags.clusterWorkers", "2"));
    let named = shortlist(&with(&log), "");
    assert_eq!(named["options"][0]["instance_type"], "m7g.xlarge");
    log.settings.push(("spark.databricks.clusterUsageTags.clusterNodeType", "m5.xlarge"));
    assert_eq!(
        with(&log).json("shortlist app.log --candidates try.csv")["options"],
        named["options"]
    );
}

#[test]
fn the_best_size_meets_the_deadline_and_no_size_of_its_type_does_so_for_less() {
    let scratch = with(&log(10));
    let question = "shortlist app.log --from m5.xlarge --deadline 2min";
    let best = scratch.json(&format!("{question} --types [cm]7[gi].xlarge"))["options"][0].take();
    let name = best["instance_type"].as_str().unwrap();
    fs::write(scratch.path("try.csv"), candidates(&Vec::from_iter((1..20).map(|it| (name, it)))))
        .unwrap();
    let of_all = scratch.json(&format!("{question} --candidates try.csv"))["options"][0].take();
    assert_eq!((&best["meets_deadline"], &best["nodes"]), (&json!(true), &of_all["nodes"]));
    assert!(printed(&scratch, &format!("{question} --types m7g")).lines().count() <= 24);
    scratch.fails("shortlist app.log --from m5.xlarge --types m7g.xlarge --deadline 3s", 3, &[]);
    let hopeless =
        printed(&scratch, "shortlist app.log --from m5.xlarge --types m7g --deadline 7s");
    assert!(
        hopeless.contains("No cluster is likely") && hopeless.contains("No further trial"),
        "{hopeless}"
    );
}

#[test]
fn a_run_or_a_model_replaces_the_assumption_and_corrects_similar_types() {
    let scratch = with(&log(10));
    let before = shortlist(&scratch, "");
    fs::write(scratch.path("runs.csv"), "job,instance_type,nodes,seconds\netl,m7g.xlarge,2,150")
        .unwrap();
    // The demo's model, as if it had been measured between two instance types.
    scratch.json("fit $REPO/results/spark-demo/1/old $REPO/results/spark-demo/1/new -o model.json");
    let mut model: Value =
        serde_json::from_slice(&fs::read(scratch.path("model.json")).unwrap()).unwrap();
    for (side, name) in [("source", "m5.xlarge"), ("target", "m7g.xlarge")] {
        model[side]["hardware"] = json!({"instance_type": name});
        model[side]["sharing"] = json!({});
    }
    model["spark"]["parts"]["cpu"] = json!({"slope": 0.45, "slope_low": 0.44, "slope_high": 0.46});
    model["spark"]["held_out_error"] = json!(0.03);
    fs::write(scratch.path("model.json"), model.to_string()).unwrap();
    for (evidence, basis) in [("runs.csv", "measured"), ("--model model.json", "modelled")] {
        let after = shortlist(&scratch, evidence);
        let own = option(&after, "m7g.xlarge", 2);
        assert!(own["basis"] == basis && (time(own) / 150.0 - 1.0).abs() < 0.1, "{own}");
        let [was, is] = [&before, &after].map(|found| option(found, "r7g.xlarge", 2));
        assert!(
            time(is) < 0.85 * time(was) && width(is) < width(was) && is["basis"] == "assumed",
            "{is}"
        );
    }
}
