//! The movie recommender: its answers, its jobs on real Hadoop, and the recorded experiment.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Scratch, assert_near};

const SUITE: &str = include_str!("../../specs/suites/recommender.yaml");

fn through(round: &str, side: &str, lines: &str) -> String {
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/jvm/src/main/resources/bakeoff/recommender/recommender.py"
    );
    let mut python = Command::new("python3");
    let mut python = python
        .args([script, round, side])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    python.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    let output = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
    let mut sorted: Vec<&str> = output.split_inclusive('\n').collect();
    sorted.sort_unstable();
    sorted.concat()
}

#[test]
fn movies_are_ranked_by_their_mutual_fans() {
    let mut lines = "u\t1\t5\nu\t2\t4\nu\t3\t4\nv\t3\t5\nv\t1\t4\nv\t2\t3\nw\t2\t5\n".to_owned();
    for round in ["pairs", "counts", "top"] {
        lines = through(round, "reduce", &through(round, "map", &lines));
    }
    assert_eq!(lines, "1\t3:2 2:1\n2\t1:1 3:1\n3\t1:2 2:1\n");
}

#[test]
fn a_suite_plans_three_rounds_at_each_scale() {
    let scratch =
        Scratch::with(&[("suite.yaml", SUITE), ("twice.yaml", &SUITE.replace("0.5, 1", "1, 1"))]);
    let plan = scratch.json("plan $REPO/specs/clusters/local.yaml --suite suite.yaml");
    let names: Vec<&Value> =
        plan["applications"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(
        (names.len(), names[0], names[5]),
        (12, &"recommender-x0.5-pairs".into(), &"recommender-x1-top".into())
    );
    scratch.fails(
        "plan $REPO/specs/clusters/local.yaml --suite twice.yaml",
        2,
        &["recommender.scales"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn it_runs_on_real_hadoop_and_calibrates() {
    let spec = "provider: local\nslots: 1\nlocal: {directory: .}\njvm: {options: [-XX:TieredStopAtLevel=1]}\n";
    let suite = SUITE.replace(
        "4000, maps: 2, reduces: 2, scales: [0.5, 1, 3, 6]",
        "20, maps: 1, reduces: 1, scales: [1]",
    );
    let scratch = Scratch::with(&[("local.yaml", spec), ("suite.yaml", &suite)]);
    scratch.json("run local.yaml --suite suite.yaml --out run");
    let fit = scratch.json("lqn calibrate run/histories --name recommender*");
    assert_eq!(fit["rounds"].as_array().unwrap().len(), 3);
    for round in fit["rounds"].as_array().unwrap() {
        assert_near(&round["simulated_s"], round["measured_s"].as_f64().unwrap(), 0.02);
    }
}

#[test]
fn the_recorded_growth_is_predicted_from_the_two_small_sizes() {
    let scratch = Scratch::with(&[]);
    let at = |scale: &str| {
        let round = |name| format!("$REPO/results/growth/histories/recommender-x{scale}-{name}-1");
        ["pairs", "counts", "top"].map(round).join(" ")
    };
    for scale in ["3", "6"] {
        let jobs = scratch.json(&format!("inspect {}", at(scale)))["jobs"].take();
        let times = jobs.as_array().unwrap().iter().map(|job| job["duration_s"].as_f64().unwrap());
        let (large, small) = (at("1"), at("0.5"));
        let question =
            format!("predict {large} --scale-data {scale} --engine lqn --smaller {small}");
        assert_near(&scratch.json(&question)["makespan"]["estimate_s"], times.sum(), 0.05);
    }
}
