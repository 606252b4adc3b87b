//! A small suite on each Hadoop and Java that is supported. These take minutes each, and need
//! micromamba: `cargo test --test ssh versions -- --ignored`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::Testbed;
use super::hosts::in_own_network;
use super::release::{jdk, tarball_keys};
use super::running::{QUICK, SUITE};

const SPEC: &str = "provider: ssh\nslots: 2\nssh: {config: config, master: h0, workers: [h0]}";
const OWN_JOBS: &str = r#"
jobs:
  - {name: upper, mapper: tr a-z A-Z, reducer: cat, input: text}
  - {name: words, jar: examples.jar, arguments: [wordcount, "{input}", "{output}"], input: text}
"#;

/// Runs, fits and predicts, and returns the software that the tasks reported.
fn software(testbed: &Testbed, spec: &str) -> Value {
    testbed.write("own.yaml", spec);
    let mut outcome = testbed.finish("own", testbed.run("own"));
    let model = testbed.scratch.json("fit own own -o model.json");
    assert_eq!(model["phases"]["map"]["pairs"], 2);
    let prediction = testbed.scratch.json("predict own --model model.json --nodes 4");
    assert!(prediction["makespan"]["estimate_s"].as_f64().unwrap() > 0.0, "{prediction}");
    for job in testbed.scratch.json("inspect own/histories")["jobs"].as_array().unwrap() {
        assert_eq!(job["phase_origin"], "measured", "{job}");
    }
    let software = outcome["runs"][0]["platform"]["software"].take();
    eprintln!("ran on Hadoop {} and Java {}", software["hadoop"], software["jdk"]);
    software
}

fn runs_on(hadoop: &str, java: u32, more_jobs: &str) {
    let (tarball, home) = (tarball_keys(hadoop), jdk(java));
    in_own_network(|| {
        let suite = format!("{SUITE}{more_jobs}");
        let testbed = Testbed::start(1, "", &[("suite.yaml", &suite), ("text", "a line\n")]);
        let built = testbed.scratch.json("agent");
        let examples = Path::new(built["jar"].as_str().unwrap())
            .with_file_name("lib/hadoop-mapreduce-examples-3.4.2.jar");
        fs::copy(examples, testbed.scratch.path("examples.jar")).unwrap();
        let keys = QUICK.replace("hadoop:", &tarball);
        // Each Java's verifier must accept what the agent makes of Hadoop's classes.
        let keys = keys
            .replace(", -Xverify:none]", "]")
            .replace("jvm: {", &format!("jvm: {{home: {home:?}, "));
        let software = software(&testbed, &format!("{SPEC}{keys}"));
        assert_eq!(software["hadoop"], hadoop);
        let version = if java == 8 { " 1.8.".to_owned() } else { format!(" {java}.") };
        assert!(software["jdk"].as_str().unwrap().contains(&version), "{software}");
    });
}

#[test]
#[ignore = "fetches a Hadoop and a JDK"]
fn hadoop_2_10_on_java_8() {
    runs_on("2.10.2", 8, OWN_JOBS);
}

#[test]
#[ignore = "fetches a Hadoop and a JDK"]
fn hadoop_3_2_on_java_11() {
    runs_on("3.2.4", 11, "");
}

#[test]
#[ignore = "fetches a JDK"]
fn hadoop_3_4_on_java_21() {
    runs_on("3.4.2", 21, "");
}

#[test]
#[ignore = "fetches a Hadoop and two JDKs"]
fn hadoop_3_1_gives_tasks_another_java_than_its_servers_have() {
    let (tarball, servers, tasks) = (tarball_keys("3.1.4"), jdk(8), jdk(11));
    in_own_network(|| {
        let testbed = Testbed::start(1, "", &[("suite.yaml", SUITE)]);
        let profile = format!("export JAVA_HOME={}", servers.display());
        fs::write(testbed.hosts[0].path("home/.bash_profile"), profile).unwrap();
        // What jvm.home sends to a cluster whose servers bakeoff did not start.
        let keys = QUICK.replace("hadoop:", &tarball);
        let software = software(&testbed, &format!("{SPEC}{keys}    bakeoff.java.home: {tasks:?}"));
        assert!(software["jdk"].as_str().unwrap().contains(" 11."), "{software}");
    });
}
