//! Spark applications on other nodes: their containers, their share, and the check of each replay.

use serde_json::Value;

use crate::spark_log::{SparkLog, Trigger};
use crate::{Scratch, assert_near, number, printed, warns};

const NODES: &str = "provider: ssh\nnode: {vcpus: 32, cores: 32, memory: 32 GiB}\ncontainers: {node_memory: 24 GiB}";

fn predicted(log: &SparkLog, spec: &str, options: &str) -> Value {
    let scratch = Scratch::with(&[("app.log", &log.text()), ("nodes.yaml", spec)]);
    scratch.json(&format!("predict app.log --cluster nodes.yaml {options}"))
}

#[test]
fn every_kind_of_an_executors_memory_counts_towards_its_container() {
    let executors = |settings: &[(&'static str, &'static str)]| {
        let log = SparkLog::with(&[&[("spark.executor.memory", "3g")], settings].concat());
        predicted(&log, NODES, "--nodes 10")["jobs"][0]["executors"].take()
    };
    // With the least overhead of 384 MiB, seven fit in 24 GiB. The master takes the room of one.
    assert_eq!(executors(&[]), 69);
    assert_eq!(executors(&[("yarn.scheduler.minimum-allocation-mb", "1024")]), 59);
    assert_eq!(executors(&[("spark.executor.memoryOverhead", "5g")]), 29);
    let off_heap = [("spark.memory.offHeap.enabled", "true"), ("spark.memory.offHeap.size", "7g")];
    assert_eq!(executors(&off_heap), 20);
    assert_eq!(executors(&[("spark.memory.offHeap.enabled", "false"), off_heap[1]]), 69);
    assert_eq!(executors(&[("spark.executor.pyspark.memory", "7g")]), 20);
    let large_driver = |mode| [("spark.driver.memory", "20g"), ("spark.submit.deployMode", mode)];
    assert_eq!(executors(&large_driver("client")), 69);
    assert_eq!(executors(&large_driver("cluster")), 63);
}

#[test]
fn an_executor_may_have_all_that_emr_gives_to_yarn() {
    let log = SparkLog::with(&[("spark.executor.memory", "50g")]);
    let spec = |kind| format!("provider: emr\nnode: {{instance_type: {kind}}}");
    assert_eq!(predicted(&log, &spec("m4.4xlarge"), "--nodes 3")["jobs"][0]["executors"], 3);
    let scratch = Scratch::with(&[("app.log", &log.text()), ("nodes.yaml", &spec("m4.2xlarge"))]);
    scratch.fails("predict app.log --cluster nodes.yaml", 2, &["larger than a whole node"]);
}

#[test]
fn gpus_limit_a_nodes_executors_and_an_executors_tasks() {
    let settings = [
        ("spark.executor.memory", "2g"),
        ("spark.executor.resource.gpu.amount", "1"),
        ("spark.task.resource.gpu.amount", "0.5"),
    ];
    let log = SparkLog { seats: Some(2), ..SparkLog::with(&settings) };
    let with_gpus =
        |count: u32| NODES.replace("32 GiB}", &format!("32 GiB, resources: {{gpu: {count}}}}}"));
    let found = predicted(&log, &with_gpus(4), "--nodes 2");
    assert_eq!(found["jobs"][0]["executors"], 8);
    assert_near(&found["makespan"]["estimate_s"], 43.0, 0.05);
    assert!(!warns(&found, "assumed_resources"));

    let found = predicted(&log, NODES, "--nodes 2");
    assert_near(&found["makespan"]["estimate_s"], 163.0, 0.05);
    assert!(warns(&found, "assumed_resources"));
    let scratch = Scratch::with(&[("app.log", &log.text()), ("nodes.yaml", &with_gpus(0))]);
    scratch.fails("predict app.log --cluster nodes.yaml", 2, &["needs 1 of the resource `gpu`"]);
}

#[test]
fn applications_keep_their_unequal_shares_of_a_larger_cluster() {
    let on = |hosts: &[&'static str], number, tasks| SparkLog {
        number,
        executors: hosts.iter().map(|&host| (host, 4, 1)).collect(),
        stages: vec![vec![10; tasks]],
        ..SparkLog::with(&[("spark.executor.memory", "8g")])
    };
    let (large, small) = (on(&["a", "b", "c"], 1, 96), on(&["d"], 2, 32));
    let later = SparkLog { starts: 200, ..on(&["d"], 3, 32) };
    let scratch = Scratch::with(&[
        ("1.log", &large.text()),
        ("2.log", &small.text()),
        ("3.log", &later.text()),
    ]);
    let jobs = scratch.json("predict 1.log 2.log 3.log --nodes 8")["jobs"].take();
    for (job, (executors, seconds)) in [(6, 43.0), (2, 43.0), (8, 13.0)].into_iter().enumerate() {
        assert_eq!(jobs[job]["executors"], executors);
        assert_near(&jobs[job]["estimate_s"], seconds, 0.05);
    }
    assert!(printed(&scratch, "predict 1.log --nodes 8").contains("executors"));
}

fn seconds_on(log: &SparkLog, nodes: u32) -> Value {
    let scratch = Scratch::with(&[("app.log", &log.text())]);
    scratch.json(&format!("predict app.log --nodes {nodes}"))["makespan"]["estimate_s"].take()
}

#[test]
fn more_nodes_do_not_start_a_streams_batches_before_they_are_due() {
    // Every other batch ends just in time, and the rest wait for only a second.
    let batches = (0..41).map(|batch| vec![1; 8 * (3 + batch % 2)]).collect();
    let trigger = Some(Trigger::Structured(4));
    let short = SparkLog { stages: batches, trigger, ..SparkLog::with(&[]) };
    assert_near(&seconds_on(&short, 8), 164.0, 0.02);

    // Batches of 20 s never wait for a period of 15 s, so only their numbers show it.
    let trigger = Some(Trigger::DStream(15));
    let behind = SparkLog { stages: vec![vec![5; 32]; 10], trigger, ..SparkLog::with(&[]) };
    assert_near(&seconds_on(&behind, 2), 203.0, 0.02);
    assert_near(&seconds_on(&behind, 8), 143.0, 0.02);
}

#[test]
fn executors_that_came_before_any_stage_are_initial_ones() {
    let dynamic = SparkLog::with(&[("spark.dynamicAllocation.enabled", "true")]);
    assert_near(&seconds_on(&SparkLog { stages: vec![vec![5; 8]], ..dynamic }, 2), 8.0, 0.05);
}

#[test]
fn tasks_that_may_outgrow_their_memory_are_warned_of_and_widen_the_interval() {
    let predicted = |memory, scale: u32| {
        let log = SparkLog {
            stages: vec![vec![1; 8], vec![10; 16]],
            shuffle_bytes: 50_000_000,
            ..SparkLog::with(&[("spark.executor.memory", memory)])
        };
        Scratch::with(&[("app.log", &log.text())])
            .json(&format!("predict app.log --scale-data {scale}"))
    };
    let [small, large] = ["4g", "400g"].map(|memory| predicted(memory, 100));
    assert!(warns(&small, "memory_may_run_out") && !warns(&large, "memory_may_run_out"));
    let estimate = number(&large["makespan"]["estimate_s"]);
    assert_near(&small["makespan"]["estimate_s"], estimate, 0.01);
    assert!(number(&small["makespan"]["high_s"]) > 1.9 * estimate);
    assert!(number(&large["makespan"]["high_s"]) < 1.7 * estimate);
    // However little memory it had, the history shows how tasks of its own size fare.
    assert!(!warns(&predicted("512m", 1), "memory_may_run_out"));
}

#[test]
fn a_models_fixed_cost_for_each_jvm_is_not_charged_to_each_spark_task() {
    let log = SparkLog { stages: vec![vec![1; 400]], ..SparkLog::with(&[]) };
    let scratch = Scratch::with(&[("app.log", &log.text())]);
    crate::model::fit_scaled(&scratch, "same", 1);
    let path = scratch.path("same.json");
    let mut model: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    // Whatever its length, a JVM takes 2 s more to start than the 2 s that it took.
    for (key, value) in
        [("slope", 1), ("intercept_ms", 2000), ("source_min_ms", 1900), ("source_max_ms", 2100)]
    {
        model["task_startup"][key] = value.into();
    }
    std::fs::write(&path, model.to_string()).unwrap();
    assert_near(&crate::makespan(&scratch, "app.log --model same.json"), 53.0, 0.03);
}

#[test]
fn a_replay_that_misses_its_history_says_where_and_is_not_rescaled() {
    let plain = SparkLog { stages: vec![vec![10; 16], vec![10; 64]], ..SparkLog::with(&[]) };
    // Eight tasks in the middle of the second stage wait a minute for no recorded reason.
    let stalled =
        SparkLog { pauses: |task| if (40..48).contains(&task) { 60 } else { 0 }, ..plain.clone() };
    let scratch = Scratch::with(&[("plain.log", &plain.text()), ("stalled.log", &stalled.text())]);
    let [plain, stalled] =
        ["plain", "stalled"].map(|name| scratch.json(&format!("predict {name}.log")));
    assert!(!warns(&plain, "replay_misses_history"));
    let warnings = stalled["warnings"].as_array().unwrap();
    let warning = warnings.iter().find(|it| it["code"] == "replay_misses_history").unwrap();
    assert!(warning["message"].as_str().unwrap().contains("stage 1"), "{warning}");
    assert_near(&stalled["makespan"]["estimate_s"], 103.0, 0.05);
    assert!(
        number(&stalled["makespan"]["high_s"]) > 163.0
            && number(&plain["makespan"]["high_s"]) < 125.0
    );
}

#[test]
fn sizing_fifty_platforms_learns_once() {
    let log = SparkLog::with(&[("spark.executor.memory", "3g")]);
    let scratch = Scratch::with(&[("app.log", &log.text())]);
    let mut question = "size app.log --deadline 1h --max-nodes 2 --verbose --json".to_owned();
    for vcpus in 4..54 {
        let spec =
            format!("provider: ssh\nname: n{vcpus}\nnode: {{vcpus: {vcpus}, memory: 64 GiB}}");
        std::fs::write(scratch.path(&format!("{vcpus}.yaml")), spec).unwrap();
        question += &format!(" --cluster {vcpus}.yaml");
    }
    let output = scratch.command(&question).output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found["options"].as_array().unwrap().len(), 50);
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches("learning a plan").count(), 1);
}
