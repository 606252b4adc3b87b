//! From `run` to `fit`, with every step executed by real Hadoop.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::limits::items;
use super::{SUITE, Workers, World, files_with, spec};
use crate::front::{SECRET, said};
use crate::scratch::Scratch;

/// It would make a file, if any shell on its way took it for more than text.
const HOSTILE: &str = "a b; `touch hit` $(touch hit) \"<&>\" |";

const OWN_JOB: &str = "jobs: [{name: own, mapper: cat, input: text, time: 1 min}]";

fn with_test_keys(spec: &str) -> String {
    format!(
        "{spec}\njvm: {{options: [-XX:TieredStopAtLevel=1]}}\n\
         hadoop: {{properties: {{note: '{HOSTILE}', my.password: {SECRET}}}}}\n"
    )
}

/// Runs `old.yaml` and `new.yaml`, and fits one to the other.
fn run_and_fit(scratch: &Scratch, limits: &str, bakeoff: impl Fn(&str) -> Command) -> Value {
    let json = |arguments: &str| -> Value {
        let output = bakeoff(arguments).arg("--json").output().unwrap();
        assert!(output.status.success() && !said(&output).contains(SECRET), "{}", said(&output));
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let outcome =
        json(&format!("run old.yaml new.yaml --suite suite.yaml --out runs --yes{limits}"));
    for run in items(&outcome["runs"]) {
        assert_eq!((&run["jobs"], &run["tasks"]), (&json!(3), &json!(6)), "{run}");
        assert!(run["platform"]["hardware"]["cpu_model"].is_string(), "{run}");
        assert!(run["platform"]["software"]["jdk"].is_string(), "{run}");
    }
    let arrived =
        files_with(scratch, "runs/new/histories", "a b; `touch hit` $(touch hit) \"&lt;&amp;");
    assert_eq!(arrived.len(), 3, "the property is in each job's configuration");
    assert_eq!(files_with(scratch, "runs", SECRET), [""; 0]);
    assert_eq!(json("gc --journal-only --dry-run")["leases"], json!([]));

    let model = json("fit runs/old runs/new -o model.json");
    assert_eq!(model["phases"]["map"]["pairs"], 4);
    model
}

#[test]
fn from_run_to_fit_on_a_new_cluster_with_s3_and_a_borrowed_one_with_hdfs() {
    let Some(world) = World::with(Workers::Real, 0.1) else { return };
    let theirs = world.foreign_cluster(json!({}));
    let scratch = Scratch::with(&[
        ("old.yaml", &with_test_keys(&spec("", &format!("cluster: {theirs}")))),
        (
            "new.yaml",
            &with_test_keys(
                &(spec("", "") + "storage: s3\nslots: 2\ncontainers: {node_vcores: 7}"),
            ),
        ),
        ("suite.yaml", &format!("{SUITE}{OWN_JOB}")),
        ("text", "a line\n"),
    ]);
    let model = run_and_fit(&scratch, "", |arguments| world.front.command(&scratch, arguments));
    assert_eq!(
        (&model["source"]["storage"], &model["target"]["storage"]),
        (&json!("hdfs"), &json!("s3"))
    );
    assert_eq!(model["target"]["sharing"]["node_vcores"], 7);
    world.require_clean();
    assert!(world.emr.region().clusters[&theirs].is_alive());
    assert_eq!(world.emr.region().clusters[&theirs].littered_by, [""; 0]);
    assert_eq!(files_with(&scratch, "state", SECRET), [""; 0]);
}

#[test]
#[ignore = "spends up to $2 in the AWS account of the spec that BAKEOFF_REAL_EMR names"]
fn from_run_to_fit_on_a_real_account() {
    let path = std::env::var("BAKEOFF_REAL_EMR").expect("BAKEOFF_REAL_EMR names a spec");
    let mut spec: Value = serde_yaml::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let keys = spec.as_object_mut().unwrap();
    keys.retain(|key, _| ["provider", "node", "aws", "emr", "price"].contains(&key.as_str()));
    let spec = serde_yaml::to_string(&spec).unwrap();
    let scratch = Scratch::with(&[
        ("old.yaml", &with_test_keys(&spec)),
        ("new.yaml", &with_test_keys(&(spec + "storage: s3\nslots: 2"))),
        ("suite.yaml", &format!("{SUITE}{OWN_JOB}")),
        ("text", "a line\n"),
    ]);
    // The user's own credentials, and their own journal, so that their `gc` finds what is left.
    run_and_fit(&scratch, " --ttl 45m --budget 2", |arguments| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bakeoff"));
        command.args(arguments.split(' ')).current_dir(scratch.path(""));
        command
    });
}
