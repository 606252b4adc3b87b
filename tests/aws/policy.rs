//! The operator policy of terraform/ beside the actions that the source calls.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;
use walkdir::WalkDir;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
/// AWS checks these as part of other requests.
const IMPLIED: [&str; 5] = [
    "ec2:CreateTags",
    "elasticmapreduce:AddTags",
    "elasticmapreduce:PutAutoTerminationPolicy",
    "iam:CreateServiceLinkedRole",
    "iam:PassRole",
];
const NOT_OPERATIONS: [&str; 2] = ["get_name", "get_ref"];

fn captured(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Actions in quotes. Those of EC2 and IAM cannot be called but by that name.
pub fn spelled_out(text: &str) -> BTreeSet<String> {
    let all = captured(r#""([a-z0-9]+:[A-Z][A-Za-z]+)""#, text);
    let condition_keys = ["ec2:CreateAction", "iam:AWSServiceName", "iam:PassedToService"];
    let is_action = |it: &String| !it.starts_with("aws:") && !condition_keys.contains(&&**it);
    all.into_iter().filter(is_action).collect()
}

/// The permissions for the operations of an SDK client that this source uses.
fn through_the_sdk(source: &str) -> Vec<String> {
    let client = captured(r"aws_sdk_(\w+)::(?:\{[^}]*)?Client\b", source);
    let Some(service) = client.first().map(|it| it.replace("emr", "elasticmapreduce")) else {
        return Vec::new();
    };
    let verbs = "abort|add|cancel|complete|copy|create|delete|describe|get|head|list|modify|put|\
                 remove|run|set|terminate|update|upload";
    let permission = |operation: String| {
        let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
        let name = match operation.as_str() {
            "head_bucket" | "list_objects_v2" => "ListBucket".to_owned(),
            "head_object" => "GetObject".to_owned(),
            "delete_objects" => "DeleteObject".to_owned(),
            other => other.split('_').map(capital).collect(),
        };
        format!("{service}:{name}")
    };
    let mut calls = captured(&format!(r"\.((?:{verbs})_\w+)\(\)"), source);
    calls.retain(|call| !NOT_OPERATIONS.contains(&call.as_str()));
    calls.into_iter().map(permission).collect()
}

pub fn needed() -> BTreeSet<String> {
    let mut needed = BTreeSet::from(IMPLIED.map(String::from));
    for file in WalkDir::new(format!("{REPOSITORY}/src")).into_iter().flatten() {
        if file.path().extension().is_some_and(|ending| ending == "rs") {
            let source = fs::read_to_string(file.path()).unwrap();
            needed.extend(spelled_out(&source).into_iter().chain(through_the_sdk(&source)));
        }
    }
    needed
}

#[test]
fn the_operator_policy_allows_every_action_that_the_code_calls_and_no_other() {
    let policy = fs::read_to_string(format!("{REPOSITORY}/terraform/operator.tf")).unwrap();
    let (allowed, needed) = (spelled_out(&policy), needed());
    assert_eq!(Vec::from_iter(needed.difference(&allowed)), [""; 0], "not allowed");
    assert_eq!(Vec::from_iter(allowed.difference(&needed)), [""; 0], "not needed");
}

#[test]
fn a_new_call_would_be_noticed() {
    let source = "use aws_sdk_s3::{Client, Error}; client.put_bucket_acl().bucket(name).send()";
    assert_eq!(through_the_sdk(source), ["s3:PutBucketAcl"]);
    assert!(spelled_out(r#"call("ec2:StopInstances", ids)"#).contains("ec2:StopInstances"));
}
