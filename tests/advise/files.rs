//! The files that `--write` gives. `tests/aws/advice.rs` has EMR's tried on the emulator.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::*;

fn read(scratch: &Scratch, path: &str) -> String {
    fs::read_to_string(scratch.path(path)).unwrap()
}

fn json_in(scratch: &Scratch, path: &str) -> Value {
    serde_json::from_str(&read(scratch, path)).unwrap()
}

#[test]
fn every_file_has_the_whole_change_and_what_is_known_of_today() {
    let settings =
        vec![("spark.speculation", "true".to_owned()), ("spark.my.password", "hunter2".to_owned())];
    let scratch = with_logs(&Run { settings, ..oversized("etl-20261201") }.daily(0..3, 0));
    let job = scratch.json("advise logs --write out")["jobs"][0].take();
    let (new, request) = (&job["recommendation"], json_in(&scratch, "out/etl/run-job-flow.json"));
    let core = &request["Instances"]["InstanceGroups"][1];
    assert_eq!(
        [&core["InstanceType"], &core["InstanceCount"]],
        [&new["instance_type"], &new["nodes"]]
    );
    assert_eq!(request["ReleaseLabel"], "emr-7.1.0");
    assert_eq!(request["Instances"]["KeepJobFlowAliveWhenNoSteps"], false);
    let mut expected = new["conf"].as_object().unwrap().clone();
    expected.extend(
        [("spark.speculation", "true"), ("spark.dynamicAllocation.enabled", "false")]
            .map(|(name, value)| (name.to_owned(), json!(value))),
    );
    for file in
        ["run-job-flow.json", "create-cluster.sh", "main.tf", "spark-defaults.conf", "cluster.yaml"]
    {
        let text = read(&scratch, &format!("out/etl/{file}")).replace(['"', '\'', ':', ' '], "");
        for (name, value) in &expected {
            assert!(
                text.contains(&format!("{name}{}", value.as_str().unwrap())),
                "{name} in {file}"
            );
        }
        assert!(!text.contains("hunter2"));
    }
    let safe = json_in(&scratch, "out/etl/safe/run-job-flow.json")["Instances"]["InstanceGroups"]
        [1]
    .take();
    assert_eq!([&safe["InstanceType"], &safe["InstanceCount"]], [&json!("m5.2xlarge"), &json!(4)]);
    assert!(read(&scratch, "out/etl/README.txt").contains("REPLACE_WITH_YOUR_SUBNET_ID"));

    let predicted = scratch.json(
        "predict out/etl/trial/workload.jsonl --from m5.2xlarge --cluster out/etl/cluster.yaml",
    );
    assert_near(&predicted["makespan"]["estimate_s"], new["estimate_s"].as_f64().unwrap(), 0.01);
    let planned = scratch.json("choose out/etl/trial/bakeoff.yaml --dry-run").to_string();
    assert!(planned.contains(new["instance_type"].as_str().unwrap()), "{planned}");
}

#[test]
fn the_release_offers_the_type() {
    let settings = vec![("spark.emr.releaseLabel", "emr-6.3.0".to_owned())];
    let scratch = with_logs(&Run { settings, ..oversized("etl") }.daily(0..3, 0));
    for (types, release) in [("", "emr-6.3.0"), (" --types m7g", "emr-6.10.0")] {
        scratch.json(&format!("advise logs --write out{types}"));
        assert_eq!(json_in(&scratch, "out/etl/run-job-flow.json")["ReleaseLabel"], release);
        scratch.json("plan out/etl/trial/candidate.yaml");
    }
}

#[test]
fn edits_are_never_lost_and_advice_that_no_longer_holds_is_removed() {
    let scratch =
        with_logs(&[oversized("a").daily(0..3, 0), oversized("b").daily(0..3, 60)].concat());
    scratch.json("advise logs --types m5.2xlarge --write out");
    let edited = read(&scratch, "out/a/main.tf").replace("REPLACE_WITH_YOUR_SUBNET_ID", "subnet-1");
    fs::write(scratch.path("out/a/main.tf"), &edited).unwrap();
    scratch.json("advise logs --types m5.2xlarge --write out");
    scratch.fails("advise logs --types m7g --write out", 2, &["main.tf", "edited", "--force"]);
    assert_eq!(read(&scratch, "out/a/main.tf"), edited);
    assert!(!read(&scratch, "out/b/main.tf").contains("m7g"));
    scratch.json("advise logs --types m7g --write out --force --name a");
    assert!(read(&scratch, "out/a/main.tf").contains("m7g") && !scratch.path("out/b").exists());
}

#[test]
fn a_list_of_version_1_opens_and_removes_nothing_outside_its_directory() {
    let scratch = with_logs(&oversized("etl").daily(0..3, 0));
    fs::create_dir_all(scratch.path("out/old")).unwrap();
    fs::write(
        scratch.path("out/.written.json"),
        include_str!("../fixtures/formats/advice-v1.json"),
    )
    .unwrap();
    ["out/old/README.txt", "outside"]
        .iter()
        .for_each(|path| fs::write(scratch.path(path), "").unwrap());
    scratch.json("advise logs --write out");
    assert_eq!(["out/old", "outside"].map(|path| scratch.path(path).exists()), [false, true]);
}

/// The arguments that a script gives to its program.
fn arguments(scratch: &Scratch, script: &str, program: &str) -> Vec<String> {
    fs::create_dir_all(scratch.path("bin")).unwrap();
    let _ = std::os::unix::fs::symlink(which::which("printf").unwrap(), scratch.path("bin/printf"));
    let text = read(scratch, script).replace(&format!("exec {program} "), "exec printf '%s\\n' ");
    let output = Command::new("/bin/sh")
        .args(["-c", &text])
        .env("PATH", scratch.path("bin"))
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn names_stay_text_and_each_job_has_a_directory_of_its_own() {
    let names = [
        "it's \"x\"; echo >made & $(x) `y`\n${z}",
        "../../up",
        "file:///etc/passwd",
        "--help",
        "UP",
        "日本",
    ];
    let runs =
        Vec::from_iter((0..).zip(names).map(|(nth, name)| oversized(name).at(60 * nth, 1.0)));
    let scratch = with_logs(&runs);
    let jobs = scratch.json("advise logs --types m5.2xlarge --write out")["jobs"].take();
    assert_eq!(
        fs::read_dir(scratch.path("out"))
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().is_dir())
            .count(),
        names.len()
    );
    let mut found = Vec::new();
    for directory in jobs.as_array().unwrap().iter().map(|job| job["directory"].as_str().unwrap()) {
        let words = arguments(&scratch, &format!("out/{directory}/create-cluster.sh"), "aws");
        let name = words[words.iter().position(|word| word == "--name").unwrap() + 1].clone();
        assert_eq!(json_in(&scratch, &format!("out/{directory}/run-job-flow.json"))["Name"], name);
        found.push(name);
    }
    found.sort();
    assert_eq!(
        found,
        [
            "../../up",
            "UP",
            "file:/etc/passwd",
            "help",
            "it's \"x\"; echo _made & _(x) _y_ __z_",
            "日本"
        ]
    );
    assert!(!scratch.path("made").exists());
}

#[test]
fn other_services_get_their_own_files() {
    let scratch = with_logs(&oversized("Night's ETL").daily(0..3, 0));
    let advise = |flags: &str| {
        scratch.json(&format!("advise logs --deadline 3h --write out {flags}"))["jobs"][0]["recommendation"].take()
    };
    let new = advise("--services dataproc --types n2-standard-32");
    let words = arguments(&scratch, "out/Night-s-ETL/create-cluster.sh", "gcloud").join(" ");
    assert!(words.starts_with("dataproc clusters create night-s-etl --region"), "{words}");
    assert!(
        new["nodes"].as_u64() >= Some(2)
            && words.contains(&format!("n2-standard-32 --num-workers {} ", new["nodes"])),
        "{words}"
    );

    let new = advise("--services databricks --types m6gd");
    let cluster = json_in(&scratch, "out/Night-s-ETL/cluster.json");
    assert_eq!(
        [&cluster["node_type_id"], &cluster["num_workers"]],
        [&new["instance_type"], &new["nodes"]]
    );
    assert!(
        !cluster["spark_conf"].to_string().contains("executor")
            && !scratch.path("out/Night-s-ETL/create-cluster.sh").exists()
    );

    advise("--services kubernetes --types m6g.4xlarge");
    assert!(
        read(&scratch, "out/Night-s-ETL/spark-defaults.conf")
            .contains("node.kubernetes.io/instance-type m6g.4xlarge\n")
    );
}
