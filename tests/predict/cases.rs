//! Small inputs whose right answers are known.

use std::fs;

use crate::{Scratch, assert_near, has_traces, number, warns};

const CASES: &str = "$REPO/tests/fixtures/cases";

#[test]
fn every_case_that_is_read_or_simulated_gives_its_known_answer() {
    let directory = CASES.replace("$REPO", env!("CARGO_MANIFEST_DIR"));
    let table = fs::read_to_string(format!("{directory}/EXPECTED.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split('\t').collect()).collect();
    let rows: Vec<_> =
        rows.into_iter().filter(|row| ["read", "simulate"].contains(&row[0])).collect();
    assert_eq!(rows.len(), 28);
    let (scratch, mut wrong) = (Scratch::with(&[]), Vec::new());
    for row in rows {
        let [_, command, key, least, most, fault] = row[..] else { panic!("{row:?}") };
        let output =
            scratch.command(command).arg("--json").current_dir(&directory).output().unwrap();
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let found = answer.pointer(&format!("/{}", key.replace('.', "/")));
        let is_within =
            |number: f64| (least.parse().unwrap()..=most.parse().unwrap()).contains(&number);
        if !found.is_some_and(|it| it.as_f64().map_or(it == least, is_within)) {
            wrong.push(format!("{command}: {found:?} is not in {least} to {most}; {fault}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_cancelled_job_does_not_drop_its_application_from_the_night() {
    let scratch = Scratch::with(&[]);
    scratch.json(&format!("night {CASES}/nights-with-cancelled-job -o night.yaml"));
    assert_near(&scratch.json("predict night.yaml")["makespan"]["estimate_s"], 3000.0, 0.1);
}

#[test]
fn an_earlier_attempt_counts_as_lost_time() {
    let jobs = Scratch::with(&[]).json(&format!("inspect {CASES}/two-attempts"))["jobs"].take();
    assert_eq!(jobs.as_array().unwrap().len(), 1);
    // The first attempt ran from 0 to 158 s, and the second from 170 to 223 s.
    assert_near(&jobs[0]["earlier_attempts_s"], 158.0, 0.0);
    assert_near(&jobs[0]["duration_s"], 53.0, 0.0);
}

#[test]
fn a_busy_nights_interval_allows_for_the_queue_that_slower_tasks_build() {
    let night = format!("{CASES}/steady-night");
    let scratch = Scratch::with(&[]);
    let question = format!("predict {night}/night.yaml --nodes 1 --slots 4,1");
    let own = scratch.json(&question)["makespan"].take();
    let other =
        scratch.json(&format!("{question} --cluster {night}/other-nodes.yaml"))["makespan"].take();
    assert_near(&other["estimate_s"], number(&own["estimate_s"]), 0.001);
    // Tasks that are only 20% slower end this night 30 minutes later.
    assert!(number(&other["high_s"]) > number(&other["estimate_s"]) + 1800.0, "{other}");
    // Faster tasks cannot end it before its last job has arrived.
    assert!(number(&other["low_s"]) > number(&other["estimate_s"]) - 275.0, "{other}");
    assert!(number(&own["high_s"]) < number(&own["estimate_s"]) + 300.0, "{own}");
}

#[test]
fn a_days_end_is_no_surer_than_that_of_any_of_its_jobs() {
    if !has_traces() {
        return;
    }
    let day = "$REPO/../shared/traces/swim/FB-2009_samples_24_times_1hr_0.tsv";
    let found = Scratch::with(&[]).json(&format!("predict {day} --nodes 9"));
    let jobs = found["jobs"].as_array().unwrap();
    let longest = jobs.iter().map(|job| number(&job["high_s"])).fold(0.0, f64::max);
    assert!(number(&found["makespan"]["high_s"]) >= longest, "{}", found["makespan"]);
}

#[test]
fn memory_does_not_stand_in_for_processors() {
    if !has_traces() {
        return;
    }
    let query = "$REPO/../shared/traces/spark/tpcds-q52/06-executors";
    let times = ["c7g", "m7g", "r7g"].map(|family| {
        let spec = format!("provider: emr\nnode: {{instance_type: {family}.2xlarge}}");
        let found = Scratch::with(&[("nodes.yaml", &spec)])
            .json(&format!("predict {query} --cluster nodes.yaml --nodes 1"));
        assert!(warns(&found, "assumed_cpu_use"), "{found}");
        number(&found["makespan"]["estimate_s"])
    });
    // More memory holds more executors, but only until each of the 8 vCPUs has a task.
    assert!((times[2] / times[1] - 1.0).abs() < 0.05 && times[0] >= times[1], "{times:?}");
}

#[test]
fn a_stored_workload_keeps_sparks_profiles_pools_and_batches() {
    let scratch = Scratch::with(&[]);
    let stored = "$REPO/tests/fixtures/histories/workload-v3.jsonl";
    scratch.json(&format!("import {stored} -o again"));
    let fixture = include_str!("../fixtures/histories/workload-v3.jsonl");
    // The first line has the version, which is now a later one.
    let again = fs::read_to_string(scratch.path("again")).unwrap();
    assert_eq!(again.split_once('\n').unwrap().1, fixture.split_once('\n').unwrap().1);
    for kept in ["\"version\":3", "\"cpus\":4.0", "\"pool\":\"small\"", "\"batch\":{"] {
        assert!(fixture.contains(kept), "{kept}");
    }
    for (log, nodes) in [("profile-4-cpus-a-task", 3), ("fair-pools", 2), ("stream-60s-trigger", 4)]
    {
        scratch.json(&format!("import {CASES}/{log}.log -o {log}"));
        let [from_log, from_file] = [format!("{CASES}/{log}.log"), log.to_owned()].map(|path| {
            scratch.json(&format!("predict {path} --nodes {nodes}"))["makespan"].take()
        });
        assert_eq!(from_log, from_file);
    }
}
