//! The files of `advise --write`, given to the vendors' own tools.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::front::{Front, said};
use crate::month::{self, Run};
use crate::moto::Moto;
use crate::scratch::Scratch;
use crate::terraform::Tofu;

const NAME: &str = "it's \"nightly\"; $(touch made) ${x} %{y} & \\";
const FLEET: &str = "
provider: emr
node: {instance_type: m5.2xlarge}
workers: 2
task_groups: [{spot: true}]
scaling: {min: 2, max: 16}
aws: {region: us-east-1, ebs: 200 GiB, tags: {team: 'a ${b} c'}}
emr: {release: emr-7.2.0}";
const BOTO3: &str = "import boto3, json, sys
print(boto3.client('emr').run_job_flow(**json.load(open(sys.argv[1])))['JobFlowId'])";

/// Advice for a plain cluster in `plain/`, and for one that scales with spot nodes in `fleet/`.
fn advised() -> (Scratch, [(String, Value); 2]) {
    let scratch = Scratch::with(&[("fleet.yaml", FLEET)]);
    let run = Run { stages: vec![vec![1200.0; 32]; 2], ..Run::busy(NAME, 16) };
    month::write(&scratch.path("logs"), &run.daily(0..3, 0));
    let advice =
        [("plain", ""), ("fleet", " --today fleet.yaml --deadline 3h --types m7g.2xlarge")].map(
            |(name, flags)| {
                let job =
                    scratch.json(&format!("advise logs --write {name}{flags}"))["jobs"][0].take();
                (
                    format!("{name}/{}", job["directory"].as_str().unwrap()),
                    job["recommendation"].clone(),
                )
            },
        );
    (scratch, advice)
}

#[test]
fn the_request_and_the_command_create_the_same_cluster() {
    let Ok(cli) = which::which("aws") else {
        return eprintln!("skipped: the AWS CLI is not installed");
    };
    let Some(moto) = Moto::start() else { return };
    let (scratch, advice) = advised();
    let run = |command: &mut Command| {
        moto.aim(command);
        let output = command
            .env("AWS_DEFAULT_REGION", "us-east-1")
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{command:?}: {}", said(&output));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    for (directory, new) in advice {
        let script = scratch.path(&format!("{directory}/create-cluster.sh"));
        let ids = [
            run(Command::new("python3").args([
                "-c",
                BOTO3,
                &format!("{directory}/run-job-flow.json"),
            ])),
            run(Command::new(script).args([
                "--region",
                "us-east-1",
                "--query",
                "ClusterId",
                "--output",
                "text",
            ])),
        ];
        let [by_request, by_command] = ids.map(|id| {
            let text =
                run(Command::new(&cli).args(["emr", "describe-cluster", "--cluster-id", &id]));
            let cluster = serde_json::from_str::<Value>(&text).unwrap()["Cluster"].take();
            let groups = cluster["InstanceGroups"].as_array().unwrap().iter();
            let groups = groups.map(|it| {
                [
                    "InstanceGroupType",
                    "InstanceType",
                    "RequestedInstanceCount",
                    "Market",
                    "EbsBlockDevices",
                ]
                .map(|key| &it[key])
            });
            let whole = ["Name", "ReleaseLabel", "Configurations", "AutoTerminate", "Tags"]
                .map(|key| &cluster[key]);
            let mut groups = Vec::from_iter(groups);
            groups.sort_by_key(|group| group[0].as_str());
            json!([whole, groups])
        });
        assert_eq!(by_request, by_command);
        assert_eq!(by_request[0][0], "it's \"nightly\"; _(touch made) __x_ %_y_ & \\");
        let core =
            by_request[1].as_array().unwrap().iter().find(|group| group[0] == "CORE").unwrap();
        assert_eq!(core[1], new["instance_type"]);
        assert!(directory.starts_with("fleet") || core[2] == new["nodes"], "{core}");
    }
    assert!(!scratch.path("made").exists());
}

#[test]
fn opentofu_accepts_the_terraform() {
    let Ok(program) = which::which("tofu") else {
        return eprintln!("skipped: tofu is not installed");
    };
    let Some(front) = Front::start(0.01) else { return };
    let (scratch, advice) = advised();
    let tofu = Tofu::in_directory(program, &front, Scratch::with(&[]));
    for (directory, _) in advice {
        let text = fs::read_to_string(scratch.path(&format!("{directory}/main.tf"))).unwrap();
        assert_eq!(
            text.contains("aws_emr_managed_scaling_policy") && text.contains("a $${b} c"),
            directory.starts_with("fleet")
        );
        fs::write(tofu.scratch.path("main.tf"), text).unwrap();
        tofu.run(&["init"]);
        tofu.run(&["validate"]);
    }
}

/// Its SDK drops the keys and the values that its API does not have.
#[test]
fn databricks_sdk_keeps_all_of_a_cluster() {
    const ROUND_TRIP: &str = "import json, sys
from databricks.sdk.service.compute import ClusterSpec
print(json.dumps(ClusterSpec.from_dict(json.load(open(sys.argv[1]))).as_dict()))";
    let python = |arguments: &[&str]| Command::new("python3").arg("-c").args(arguments).output();
    if !python(&["import databricks.sdk"]).is_ok_and(|it| it.status.success()) {
        return eprintln!("skipped: Databricks' SDK is not installed");
    }
    let scratch = Scratch::with(&[]);
    for log in ["idle-all-purpose", "azure-nodes", "photon"] {
        let arguments =
            format!("advise $REPO/tests/fixtures/advice/{log}.log.gz --deadline 1d --write {log}");
        let directory = scratch.json(&arguments)["jobs"][0]["directory"].take();
        let path = scratch.path(&format!("{log}/{}/cluster.json", directory.as_str().unwrap()));
        let mut written: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        written.as_object_mut().unwrap().retain(|_, value| *value != json!({}));
        let kept = python(&[ROUND_TRIP, path.to_str().unwrap()]).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&kept.stdout).unwrap(), written);
    }
}

#[test]
fn logs_in_s3_are_downloaded_again_only_when_they_change() {
    let Some(moto) = Moto::start() else { return };
    let logs = |nodes| {
        Run::busy("etl", nodes)
            .daily(0..6, 0)
            .into_iter()
            .map(|run| (format!("spark/{}", run.start), run.text().into_bytes()))
    };
    moto.fill("logs", logs(2));
    let scratch = Scratch::with(&[]);
    let advise = || {
        let mut command = scratch.command("advise s3://logs/spark/ --types m5.2xlarge --verbose");
        moto.aim(&mut command);
        let output = command.env("BAKEOFF_CACHE", scratch.path("cache")).output().unwrap();
        assert!(output.status.success(), "{}", said(&output));
        said(&output).matches("downloading s3://").count()
    };
    assert_eq!([advise(), advise()], [7, 1]);
    moto.fill("logs", logs(3).take(2));
    assert!((3..=4).contains(&advise()));
}
