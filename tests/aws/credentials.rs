//! The kinds of profile that people have, and which account and region a command asks.

use std::fs;
use std::process::Output;
use std::sync::Arc;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::front::{Front, Request, Response, SECRET, Service, said};
use crate::scratch::Scratch;

const SESSION: &str = "arn:aws:iam::123456789012:user/ada";
const CONFIG: &str = r#"
[profile console]
login_session = arn:aws:iam::123456789012:user/ada
[profile keys]
aws_access_key_id = KEYS
aws_secret_access_key = x
[profile admin]
role_arn = arn:aws:iam::123456789012:role/admin
source_profile = keys
mfa_serial = arn:aws:iam::123456789012:mfa/ada
[profile onward]
role_arn = arn:aws:iam::123456789012:role/onward
source_profile = admin
[profile plain]
role_arn = arn:aws:iam::123456789012:role/plain
source_profile = keys
[profile exported]
credential_process = cat exported.json
"#;

#[test]
fn each_kind_of_profile_works_or_says_what_to_do() {
    let Some(front) = Front::start(0.01) else { return };
    let scratch = Scratch::with(&[("config", CONFIG)]);
    a_session_of_aws_login_signs_requests(&front, &scratch);
    a_profile_with_mfa_is_explained_and_the_remedy_works(&front, &scratch);
    cloudwatch_is_asked_in_the_specs_region_with_its_profile(&front, &scratch);
}

fn with_profiles(front: &Front, scratch: &Scratch, arguments: &str) -> Output {
    front.take_requests();
    let mut command = front.command(scratch, arguments);
    command.envs([("AWS_CONFIG_FILE", "config"), ("AWS_LOGIN_CACHE_DIRECTORY", ".")]);
    // The SDK makes clients of its own for these two.
    command
        .envs(["AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_SIGNIN"].map(|it| (it, &front.endpoint)));
    command.output().unwrap()
}

fn require_signed(front: &Front, scope: &[&str]) {
    let requests = front.take_requests();
    assert!(!requests.is_empty());
    for request in requests {
        let signature = request.header("authorization");
        assert!(scope.iter().all(|part| signature.contains(part)), "{signature}");
    }
}

fn a_session_of_aws_login_signs_requests(front: &Front, scratch: &Scratch) {
    let signed_out = said(&with_profiles(front, scratch, "gc --profile console"));
    assert!(signed_out.contains("run `aws login`"), "{signed_out}");

    let cached = json!({
        "accessToken": {
            "accessKeyId": "CONSOLE",
            "secretAccessKey": SECRET,
            "sessionToken": SECRET,
            "accountId": "123456789012",
            "expiresAt": "2999-01-01T00:00:00Z",
        },
        "tokenType": "aws_sigv4",
        "refreshToken": SECRET,
        "clientId": "arn:aws:signin:::devtools/same-device",
        "dpopKey": SECRET,
    });
    let file = format!("{:x}.json", Sha256::digest(SESSION));
    fs::write(scratch.path(&file), cached.to_string()).unwrap();
    let output = with_profiles(front, scratch, "gc --profile console --verbose");
    let told = said(&output);
    assert!(output.status.success() && !told.contains(SECRET), "{told}");
    require_signed(front, &["=CONSOLE/"]);
}

/// Roles that trust only callers who gave a code.
struct DemandsMfa;

impl Service for DemandsMfa {
    fn serve(&self, request: &Request) -> Option<Response> {
        let lacks_code =
            request.action() == "sts:AssumeRole" && !request.form().contains_key("TokenCode");
        lacks_code.then(|| request.refused(403, "AccessDenied", "not authorized to perform it"))
    }
}

fn a_profile_with_mfa_is_explained_and_the_remedy_works(front: &Front, scratch: &Scratch) {
    front.add(Arc::new(DemandsMfa));
    for (profile, has_mfa) in [("admin", true), ("onward", true), ("plain", false)] {
        let told = said(&with_profiles(front, scratch, &format!("gc --profile {profile}")));
        let remedy = format!("aws configure export-credentials --profile {profile}");
        assert!(told.contains("AccessDenied"), "{told}");
        assert_eq!(told.contains(&remedy), has_mfa, "{told}");
    }
    let exported = json!({"Version": 1, "AccessKeyId": "EXPORTED", "SecretAccessKey": "x"});
    fs::write(scratch.path("exported.json"), exported.to_string()).unwrap();
    assert!(with_profiles(front, scratch, "gc --profile exported").status.success());
    require_signed(front, &["=EXPORTED/"]);
}

fn cloudwatch_is_asked_in_the_specs_region_with_its_profile(front: &Front, scratch: &Scratch) {
    let spec = "provider: emr\naws: {region: eu-west-1, profile: keys}";
    fs::write(scratch.path("emr.yaml"), spec).unwrap();
    let calibrate = "lqn calibrate $REPO/tests/fixtures/histories/sort.jhist --cluster emr.yaml";
    let told = said(&with_profiles(front, scratch, &format!("{calibrate} --cloudwatch i-1")));
    assert!(told.contains("no CPU readings of `i-1` in eu-west-1"), "{told}");
    require_signed(front, &["=KEYS/", "/eu-west-1/monitoring/"]);
}

#[test]
fn the_nightly_workflow_fits_in_the_session_that_a_role_allows_by_default() {
    let workflow = include_str!("../../examples/nightly.yml");
    let number = |pattern: &str| -> u32 {
        regex::Regex::new(pattern).unwrap().captures(workflow).unwrap()[1].parse().unwrap()
    };
    let (session, minutes) = (number(r"role-duration-seconds: (\d+)"), number(r"--ttl (\d+)min"));
    assert!(session <= 3600 && minutes * 60 < session);
    let plan =
        format!("plan $REPO/specs/clusters/emr.yaml --suite quick --ttl {minutes}min --budget 10");
    assert_eq!(Scratch::with(&[]).json(&plan)["warnings"], json!([]));
}
