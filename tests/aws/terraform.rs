//! OpenTofu validates, applies and destroys terraform/ against moto.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::front::{Front, Request, said};
use crate::policy;
use crate::scratch::Scratch;

const MODULE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/terraform");
const ON_AN_EMULATOR: &str = "provider \"aws\" {\n  s3_use_path_style = true\n}\n";
const BUCKET: &str = "bakeoff-us-east-1-123456789012";

pub struct Tofu<'a> {
    program: PathBuf,
    front: &'a Front,
    pub scratch: Scratch,
}

impl<'a> Tofu<'a> {
    fn on_a_copy(program: PathBuf, front: &'a Front) -> Self {
        let scratch = Scratch::with(&[("emulator_override.tf", ON_AN_EMULATOR)]);
        for entry in fs::read_dir(MODULE).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            if name.ends_with(".tf") || name == "reaper" {
                symlink(entry.path(), scratch.path(&name)).unwrap();
            }
        }
        Self::in_directory(program, front, scratch)
    }

    pub fn in_directory(program: PathBuf, front: &'a Front, scratch: Scratch) -> Self {
        fs::write(scratch.path("tofurc"), "").unwrap();
        // conda-forge installs the providers beside it, under Terraform's name for the registry.
        let providers = program.with_file_name("../plugins/registry.terraform.io");
        if providers.exists() {
            fs::create_dir(scratch.path("mirror")).unwrap();
            let mut link = Command::new("cp");
            link.arg("-rs").arg(providers).arg(scratch.path("mirror/registry.opentofu.org"));
            assert!(link.status().unwrap().success());
            let mirror = scratch.path("mirror");
            let settings =
                format!("provider_installation {{\n filesystem_mirror {{ path = {mirror:?} }}\n}}");
            fs::write(scratch.path("tofurc"), settings).unwrap();
        }
        Self { program, front, scratch }
    }

    pub fn run(&self, arguments: &[&str]) -> Vec<u8> {
        let mut tofu = Command::new(&self.program);
        self.front.moto.aim(&mut tofu);
        tofu.args(arguments).arg("-no-color").current_dir(self.scratch.path(""));
        tofu.env("TF_CLI_CONFIG_FILE", self.scratch.path("tofurc"));
        tofu.envs([("CHECKPOINT_DISABLE", "1"), ("TF_INPUT", "0"), ("TF_VAR_region", "us-east-1")]);
        // The provider puts the account's number in front of one endpoint's host.
        tofu.env("HTTP_PROXY", &self.front.moto.endpoint);
        let output = tofu.output().unwrap();
        assert!(output.status.success(), "tofu {arguments:?}: {}", said(&output));
        output.stdout
    }
}

/// Nothing that ends or deletes is allowed on what is not bakeoff's.
fn require_narrow(policy: &Value) {
    for statement in policy["Statement"].as_array().unwrap() {
        let [actions, resources] = ["Action", "Resource"].map(|key| statement[key].to_string());
        if ["Terminate", "Delete", "Authorize"].iter().any(|verb| actions.contains(verb)) {
            let tagged = statement["Condition"]["Null"]["aws:ResourceTag/bakeoff:lease"] == "false";
            let named =
                [":key-pair/bakeoff-*\"", "/bakeoff/*\""].iter().any(|it| resources.ends_with(it));
            assert!(tagged || named, "{statement}");
        }
    }
}

#[test]
fn opentofu_validates_applies_and_destroys_the_module() {
    let Ok(program) = which::which("tofu") else {
        return eprintln!("skipped: tofu is not installed");
    };
    let Some(front) = Front::start(0.01) else { return };
    let tofu = Tofu::on_a_copy(program, &front);
    tofu.run(&["fmt", "-check", "-diff"]);
    tofu.run(&["init"]);
    tofu.run(&["validate"]);
    tofu.run(&["apply", "-auto-approve"]);

    let ask = |request| front.upstream.expect(&request);
    let bucket = |setting| ask(Request::new("s3", "GET", &format!("/{BUCKET}?{setting}"), ""));
    assert_eq!(bucket("encryption").elements("SSEAlgorithm"), ["AES256"]);
    assert_eq!(bucket("publicAccessBlock").elements("RestrictPublicBuckets"), ["true"]);
    assert_eq!(bucket("lifecycle").elements("Days"), ["14"]);

    let state: Value =
        serde_json::from_slice(&fs::read(tofu.scratch.path("terraform.tfstate")).unwrap()).unwrap();
    let applied = |kind: &str, name: &str, attribute: &str| {
        let mut resources = state["resources"].as_array().unwrap().iter();
        let resource = resources.find(|it| it["type"] == kind && it["name"] == name).unwrap();
        resource["instances"][0]["attributes"][attribute].as_str().unwrap().to_owned()
    };
    let operator = applied("aws_iam_policy", "operator", "policy");
    assert_eq!(policy::spelled_out(&operator), policy::needed());
    assert!(
        operator.len() < 5000,
        "IAM takes 6,144 characters, and users add subnets and clusters"
    );
    for policy in [operator, applied("aws_iam_role_policy", "reaper", "policy")] {
        require_narrow(&serde_json::from_str(&policy).unwrap());
    }
    // On EMR it is the service role that asks for spot instances, and on EC2 the operator.
    for (kind, name) in
        [("aws_iam_role_policy", "emr_service_spot"), ("aws_iam_policy", "operator")]
    {
        let policy: Value = serde_json::from_str(&applied(kind, name, "policy")).unwrap();
        let creates_the_role = |statement: &Value| {
            statement["Action"] == "iam:CreateServiceLinkedRole"
                && statement["Condition"].to_string().contains("spot.amazonaws.com")
        };
        assert!(policy["Statement"].as_array().unwrap().iter().any(creates_the_role), "{policy}");
    }
    assert_eq!(
        applied("aws_iam_role_policy", "emr_service_spot", "role"),
        applied("aws_iam_role", "emr_service", "name")
    );
    assert_eq!(
        applied("aws_cloudwatch_event_target", "reaper", "arn"),
        applied("aws_lambda_function", "reaper", "arn")
    );

    let user = Scratch::with(&[]);
    fs::write(user.path("outputs.json"), tofu.run(&["output", "-json"])).unwrap();
    for provider in ["emr", "ec2"] {
        let init =
            format!("init {provider}.yaml --provider {provider} --from-terraform outputs.json");
        front.json(&user, &init);
        let checks = front.json(&user, &format!("doctor {provider}.yaml")).to_string();
        assert!(checks.contains(&applied("aws_subnet", "own", "id")), "{checks}");
    }

    let given = format!(r#"-var=subnet_ids=["{}"]"#, applied("aws_subnet", "own", "id"));
    let other_choices = [
        "plan",
        "-state=none.tfstate",
        &given,
        "-var=subnets_are_private=true",
        r#"-var=attachable_clusters=["j-1"]"#,
        r#"-var=history_buckets=["logs"]"#,
    ];
    let plan = String::from_utf8(tofu.run(&other_choices)).unwrap();
    assert!(plan.contains(r#"aws_security_group.emr["service"]"#) && !plan.contains("aws_vpc.own"));

    tofu.run(&["destroy", "-auto-approve"]);
    assert_eq!(ask(Request::query("iam:ListRoles", &[])).elements("RoleName"), [""; 0]);
    assert_eq!(ask(Request::new("s3", "GET", "/", "")).elements("Name"), [""; 0]);
    assert_eq!(ask(Request::query("ec2:DescribeVpcs", &[])).elements("isDefault"), ["true"]);
}
