//! Spark's memory, and the settings that `tune` and `size` choose.

use serde_json::{Value, json};

use super::spark_log::SparkLog;
use super::{assert_near, makespan, number, printed, warns};
use crate::scratch::Scratch;

const MIB: u64 = 1 << 20;
const RUNS: &str = "$REPO/results/spark-memory/run/histories";

/// Eight cores read splits for 1 s, then sort 16 partitions for 10 s each. Each of an executor's
/// four tasks may hold (4096 - 300) * 0.6 / 4 = 569 MiB, and holds 400.
fn sorting() -> SparkLog {
    SparkLog {
        stages: vec![vec![1; 8], vec![10; 16]],
        shuffle_bytes: 100 * MIB,
        metrics: json!({"Peak Execution Memory": 400 * MIB}),
        ..SparkLog::with(&[
            ("spark.executor.memory", "4g"),
            ("spark.sql.shuffle.partitions", "16"),
            ("spark.sql.adaptive.enabled", "false"),
        ])
    }
}

fn node(vcpus: u32, gib: u32) -> String {
    format!("provider: ssh\nnode: {{vcpus: {vcpus}}}\ncontainers: {{node_memory: {gib} GiB}}")
}

fn with(log: &SparkLog) -> Scratch {
    Scratch::with(&[
        ("app.log", &log.text()),
        ("wide.yaml", &node(16, 24)),
        ("small.yaml", &node(2, 4)),
    ])
}

fn memory(scratch: &Scratch, arguments: &str) -> Value {
    scratch.json(&format!("predict {arguments}"))["jobs"][0]["memory"].take()
}

#[test]
fn tasks_spill_once_their_part_of_the_pool_is_too_small_and_that_takes_time() {
    let scratch = with(&sorting());
    for (flags, spills) in [
        ("", false),
        (" --executor-memory 2g", true),
        (" --executor-memory 2g --shuffle-partitions 32", false),
        (" --executor-memory 2g --executor-cores 2", false),
        (" --executor-cores 8 --cluster wide.yaml --nodes 1 --executors 1", true),
        (" --scale-data 2", true),
    ] {
        assert_eq!(memory(&scratch, &format!("app.log{flags}"))["spills"], spills, "{flags}");
    }
    // 3 s outside tasks, 1 s of reading, and two waves of 10 s that spilling makes half as long again.
    assert_near(&makespan(&scratch, "app.log"), 24.0, 0.01);
    let prediction = scratch.json("predict app.log --executor-memory 2g");
    assert_near(&prediction["makespan"]["estimate_s"], 34.0, 0.01);
    assert!(warns(&prediction, "tasks_spill") && warns(&prediction, "assumed_node_shape"));
}

#[test]
fn a_history_that_spilled_keeps_its_time_and_gains_from_more_memory() {
    let metrics = json!({"Peak Execution Memory": 500 * MIB, "Memory Bytes Spilled": 1000 * MIB});
    let scratch = with(&SparkLog { metrics, ..sorting() });
    let as_recorded = scratch.json("predict app.log");
    assert_near(&as_recorded["makespan"]["estimate_s"], 24.0, 0.01);
    assert!(!warns(&as_recorded, "tasks_spill") && !warns(&as_recorded, "memory_may_run_out"));
    assert_near(&makespan(&scratch, "app.log --executor-memory 16g"), 4.0 + 20.0 / 1.5, 0.01);
}

#[test]
fn size_refuses_what_would_run_out_of_memory() {
    // Its tasks hold nothing of Spark's pool, and collect garbage for 40% of their time.
    let scratch = with(&SparkLog { metrics: json!({"JVM GC Time": 4000}), ..sorting() });
    let fails_on = |nodes: u64| {
        let prediction = scratch.json(&format!("predict app.log --scale-data 4 --nodes {nodes}"));
        warns(&prediction, "likely_out_of_memory")
    };
    // On enough nodes, each task has more of an executor to itself.
    let sizing = scratch.json("size app.log --scale-data 4 --deadline 1h --keep-settings");
    let nodes = sizing["options"][0]["nodes"].as_u64().unwrap();
    assert!(fails_on(nodes - 1) && !fails_on(nodes), "{nodes}");
    let question = "app.log --scale-data 16 --deadline 1h";
    let kept = format!("size {question} --keep-settings");
    scratch.fails(&kept, 3, &[]);
    assert!(printed(&scratch, &kept).contains("run out of memory"));
    let best = scratch.json(&format!("size {question}"))["options"][0].take();
    assert_eq!(best["nodes"], 1);
    // One node is enough with its settings, and only with them.
    let mut flags = String::new();
    for (setting, value) in best["conf"].as_object().unwrap() {
        let value = value.as_str().unwrap();
        flags += &match setting.as_str() {
            "spark.executor.instances" => format!(" --executors {value}"),
            _ => format!(" --conf {setting}={value}"),
        };
    }
    let fails_with = |flags: &str| {
        let prediction = scratch.json(&format!("predict app.log --scale-data 16 --nodes 1{flags}"));
        warns(&prediction, "likely_out_of_memory")
    };
    assert!(fails_with("") && !fails_with(&flags), "{best}");
}

#[test]
fn a_cache_that_does_not_fit_is_foreseen_from_a_real_log() {
    let scratch = Scratch::with(&[]);
    let fitting = format!("{RUNS}/iterating-8-1664m-memory-1");
    assert_eq!(memory(&scratch, &fitting)["cache_fits"], true);
    let grown = scratch.json(&format!("predict {fitting} --scale-data 20"));
    assert!(warns(&grown, "cache_does_not_fit"), "{grown}");
    let roomy = makespan(&scratch, &format!("{fitting} --scale-data 20 --executor-memory 8g"));
    assert!(number(&grown["makespan"]["estimate_s"]) > 1.2 * number(&roomy));
    // A workload file keeps all that this takes.
    scratch.json(&format!("import {fitting} -o kept.jsonl"));
    assert_eq!(makespan(&scratch, "kept.jsonl --scale-data 20"), grown["makespan"]["estimate_s"]);
}

#[test]
fn tune_ends_the_spilling_and_predict_agrees_with_its_figure() {
    let scratch = with(&sorting());
    let tuned = scratch.json("tune app.log --scale-data 4")["applications"][0].take();
    let [change] = &tuned["changes"].as_array().unwrap()[..] else { panic!("{tuned}") };
    assert_eq!(change["setting"], "spark.sql.shuffle.partitions");
    assert!(change["reason"].as_str().unwrap().contains("spills to disk"));
    let count = change["to"].as_str().unwrap();
    let again = format!("app.log --scale-data 4 --shuffle-partitions {count}");
    assert_eq!(makespan(&scratch, &again), tuned["tuned"]["estimate_s"]);
    assert_eq!(memory(&scratch, &again)["spills"], false);
    assert!(number(&tuned["tuned"]["estimate_s"]) < 0.75 * number(&tuned["today"]["estimate_s"]));
    let text = printed(&scratch, "tune app.log --scale-data 4");
    assert!(text.contains(&format!("--conf spark.sql.shuffle.partitions={count}\n")), "{text}");
    assert_eq!(scratch.json("tune app.log")["applications"][0]["changes"], json!([]));
    scratch.fails("tune app.log --deadline 1s", 3, &[]);
}

#[test]
fn executors_that_leave_cores_idle_or_do_not_fit_are_replaced() {
    let modest = json!({"Peak Execution Memory": 32 * MIB});
    let mut log = SparkLog {
        stages: vec![vec![10; 256]; 2],
        shuffle_bytes: MIB,
        metrics: modest,
        ..sorting()
    };
    log.settings.push(("spark.executor.memory", "10g"));
    let scratch = with(&log);
    // Two executors of 11 GiB use half of the 16 vCPUs.
    let tuned = scratch.json("tune app.log --cluster wide.yaml")["applications"][0].take();
    let ratio = number(&tuned["tuned"]["estimate_s"]) / number(&tuned["today"]["estimate_s"]);
    assert!(ratio < 0.7, "{tuned}");
    let option =
        scratch.json("size app.log --cluster wide.yaml --deadline 1h")["options"][0].take();
    // Each keeps its overhead of 1 GiB.
    assert_eq!(option["executors"], json!([{"cores": 4, "memory_bytes": 4096 * MIB, "count": 4}]));
    let text = printed(&scratch, "size app.log --cluster small.yaml --deadline 1h");
    assert!(text.contains("--conf spark.executor.cores=2"), "{text}");
    let as_asked = "size app.log --cluster small.yaml --deadline 1h --executor-memory 10g";
    scratch.fails(as_asked, 2, &["larger than a whole node", "--executor-memory"]);
}

#[test]
fn settings_that_cannot_apply_are_refused_or_named() {
    let scratch = with(&SparkLog::with(&[]));
    scratch.fails("predict app.log --executor-memory 100m", 2, &["450"]);
    scratch.fails("predict app.log --executor-cores 8", 2, &["describe the nodes with --cluster"]);
    scratch.fails("predict app.log --executor-cores 0", 2, &["cores"]);
    assert!(warns(&scratch.json("predict app.log --shuffle-partitions 9"), "partitions_unused"));
    let on_mapreduce = "$REPO/results/demo/1/old/histories";
    scratch.fails(&format!("predict {on_mapreduce} --executor-cores 2"), 2, &["are for Spark"]);
    scratch.fails(&format!("tune {on_mapreduce}"), 2, &["no Spark application"]);
}

#[test]
fn executors_must_fit_the_jobs_own_type_of_node_too() {
    let question = "predict $REPO/tests/fixtures/advice/fixed-executors.log.gz --from m5.2xlarge";
    Scratch::with(&[]).fails(&format!("{question} --executor-memory 60g"), 2, &["24 GiB"]);
    // This job had a small executor to a node, which says nothing of how large one may be.
    let small = "$REPO/results/advice/histories/centres-yarn-today.gz";
    let scratch = Scratch::with(&[]);
    let roomy = scratch.json(&format!("predict {small} --from m5.xlarge --executor-memory 8g"));
    assert!(roomy["makespan"]["estimate_s"].as_f64().unwrap() < 50.0, "it took 100 s with 640m");
    let conf = |flags: &str| printed(&scratch, &format!("tune {small}{flags}"));
    assert!(conf(" --from m5.xlarge").contains("--conf spark.executor.memory="));
    assert!(conf("").contains("Name their type with --from"));
}
