//! What is asked of EC2, where, and what `gc` then finds.

use std::fs;

use super::strict::StrictEc2;
use super::{NO_MACHINE, RUN, files, start};
use crate::front::{Fault, Request};
use crate::moto::Moto;
use crate::scratch::Scratch;

const SMALL: &str = "node: {instance_type: m5.xlarge}\naws: {ebs: 16 GiB}";
const LEASE: &str = include_str!("../../fixtures/formats/lease-ec2-v1.json");

pub fn default_subnet(ec2: &StrictEc2, zone: &str) -> String {
    let filter = [("Filter.1.Name", "availability-zone"), ("Filter.1.Value.1", zone)];
    ec2.ask("DescribeSubnets", &filter).elements("subnetId").remove(0)
}

#[test]
fn spot_graviton_workers_get_their_own_image_beside_an_on_demand_master() {
    let Some((front, ec2)) = start() else { return };
    let scratch = files(
        "workers: 3\nnode: {instance_type: M7g.XLarge}\n\
         aws: {spot: true, master_instance_type: t3.large, ebs: 100 GB, tags: {team: 'a&b=$(c)'}}\n\
         ec2: {ssh_from: [203.0.113.7, 198.51.100.9/24, 198.51.100.1]}",
    );
    front.fails(&scratch, RUN, 1, &[NO_MACHINE]);
    assert_eq!(ec2.problems(), [""; 0]);

    let launched = ec2.state().launched.clone();
    let [worker, _, _, master] = &launched[..] else { panic!("{} instances", launched.len()) };
    for (instance, kind, architecture, market, credits) in [
        (worker, "m7g.xlarge", "arm64", Some("spot"), None),
        (master, "t3.large", "x86_64", None, Some("standard")),
    ] {
        let ordered = |key: &str| instance.order.get(key).map(String::as_str);
        let image = ec2.ask("DescribeImages", &[("ImageId.1", ordered("ImageId").unwrap())]);
        assert_eq!(image.elements("architecture"), [architecture]);
        assert_eq!(ordered("InstanceMarketOptions.MarketType"), market);
        assert_eq!(ordered("CreditSpecification.CpuCredits"), credits);
        assert_eq!(ordered("BlockDeviceMapping.1.Ebs.VolumeSize"), Some("94"));
        // As much as the two volumes that EMR gives an xlarge. The master holds no data.
        let throughput = (kind == "m7g.xlarge").then_some("250");
        assert_eq!(ordered("BlockDeviceMapping.1.Ebs.Throughput"), throughput);
        let found = ec2.ask("DescribeInstances", &[("InstanceId.1", &instance.id)]);
        assert_eq!(found.elements("instanceType"), [kind]);
        assert!(found.elements("value").contains(&"a&amp;b=$(c)".to_owned()));
    }
    let rules = front.take_requests().into_iter().find(|it| it.action().contains("Authorize"));
    let mut admitted = rules.unwrap().form();
    admitted.retain(|key, _| key.ends_with("CidrIp") || key.ends_with("Port"));
    assert_eq!(
        Vec::from_iter(admitted.values()),
        ["22", "198.51.100.0/24", "203.0.113.7/32", "22"]
    );
}

#[test]
fn subnets_are_tried_in_turn_and_no_other_type_is_taken() {
    let Some((front, ec2)) = start() else { return };
    let [c, a, b] = ["us-east-1c", "us-east-1a", "us-east-1b"].map(|it| default_subnet(&ec2, it));
    let spec = format!(
        "node: {{instance_type: m5.xlarge}}\n\
         aws: {{master_instance_type: m5.large, ebs: 16 GiB, subnets: [{c}, {a}, {b}]}}"
    );
    let fill = |subnet: &str, kind: &str| ec2.state().full.insert((subnet.into(), kind.into()));
    fill(&c, "m5.xlarge");
    fill(&a, "m5.large");
    front.fails(&files(&spec), RUN, 1, &[NO_MACHINE]);
    let launched = std::mem::take(&mut ec2.state().launched);
    let places = launched.iter().map(|it| &it.order["NetworkInterface.1.SubnetId"]);
    assert_eq!(Vec::from_iter(places), [&a, &b, &b]);
    assert_eq!(ec2.problems(), [""; 0]);

    ec2.state().substitute = Some("m4.large");
    front.fails(&files(&spec), RUN, 1, &["is m4.large, not m5."]);
    fill(&b, "m5.xlarge");
    front.fails(&files(&spec), RUN, 1, &["no subnet has room", &a, &b, &c, "try later"]);
    assert_eq!(ec2.problems(), [""; 0]);
}

/// A key, a group and an instance with this name, tagged as a lease's.
fn create(ec2: &StrictEc2, name: &str, lease: &str, expires: &str) {
    let ask = |action, kind, own: &[(&str, &str)]| {
        let tags = [
            ("TagSpecification.1.ResourceType", kind),
            ("TagSpecification.1.Tag.1.Key", "bakeoff:lease"),
            ("TagSpecification.1.Tag.1.Value", lease),
            ("TagSpecification.1.Tag.2.Key", "bakeoff:expires"),
            ("TagSpecification.1.Tag.2.Value", expires),
        ];
        ec2.ask(action, &[own, &tags].concat());
    };
    ask("CreateKeyPair", "key-pair", &[("KeyName", name), ("KeyType", "ed25519")]);
    ask("CreateSecurityGroup", "security-group", &[("GroupName", name), ("GroupDescription", "x")]);
    let one =
        [("KeyName", name), ("ImageId", "ami-12c6146b"), ("MinCount", "1"), ("MaxCount", "1")];
    ask("RunInstances", "instance", &one);
}

#[test]
fn gc_finds_expired_leases_by_their_tags_and_touches_nothing_else() {
    let Some((front, ec2)) = start() else { return };
    front.arm(Fault::Kill, 6);
    front.run(&files(SMALL), RUN);
    create(&ec2, "production", "old", "2020-01-01T00:00:00Z");
    create(&ec2, "bakeoff-copy", "old", "2020-01-01T00:00:00Z");
    create(&ec2, "bakeoff-garbled", "garbled", "yesterday");
    let others = ec2.problems();
    create(&ec2, "bakeoff-old", "old", "2020-01-01T00:00:00Z");
    let all = ec2.problems();

    let another_machine = Scratch::with(&[]);
    let listed = front.json(&another_machine, "gc --dry-run");
    assert_eq!(listed["running"].as_array().unwrap().len(), 1);
    assert_eq!((&listed["leases"][0]["id"], ec2.problems()), (&"old".into(), all));
    assert_eq!(front.json(&another_machine, "gc")["leases"].as_array().unwrap().len(), 1);
    assert_eq!(ec2.problems(), others);
}

#[test]
fn a_version_1_lease_is_released_twice_over_but_not_from_another_account() {
    let Some((front, ec2)) = start() else { return };
    let id = "18f48a0c5e1d7b42-4d2100";
    create(&ec2, &format!("bakeoff-{id}"), id, "2026-12-25T18:00:00Z");
    let scratch = Scratch::with(&[]);
    let record = scratch.path(&format!("state/leases/{id}.json"));
    fs::create_dir_all(record.parent().unwrap()).unwrap();

    fs::write(&record, LEASE.replace("123456789012", "210987654321")).unwrap();
    front.fails(&scratch, "gc --journal-only", 5, &["account 210987654321"]);
    assert!(record.exists() && ec2.problems().len() == 3);
    for _ in 0..2 {
        fs::write(&record, LEASE).unwrap();
        assert_eq!(front.json(&scratch, "gc --journal-only")["leases"][0]["id"], id);
        assert!(!record.exists() && ec2.problems().is_empty());
    }
}

#[test]
fn an_independent_check_accepts_our_signature_and_refuses_a_wrong_key() {
    let Some(moto) = Moto::start() else { return };
    let send = |request: Request| request.send_to(moto.endpoint.trim_start_matches("http://"));
    let user = ("UserName", "operator");
    let policy = r#"{"Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}"#;
    send(Request::query("iam:CreateUser", &[user]));
    send(Request::query(
        "iam:PutUserPolicy",
        &[user, ("PolicyName", "all"), ("PolicyDocument", policy)],
    ));
    let key = send(Request::query("iam:CreateAccessKey", &[user]));
    // moto checks signatures from here on.
    send(
        Request::new("api", "POST", "/moto-api/reset-auth", "0").with("content-type", "text/plain"),
    );

    let scratch = files(SMALL);
    for (suffix, accepted) in [("", true), ("-wrong", false)] {
        let mut doctor = scratch.command("doctor cluster.yaml --suite suite.yaml");
        moto.aim(&mut doctor);
        doctor.env("AWS_ACCESS_KEY_ID", &key.elements("AccessKeyId")[0]);
        doctor.env("AWS_SECRET_ACCESS_KEY", key.elements("SecretAccessKey").remove(0) + suffix);
        let output = doctor.output().unwrap();
        assert_eq!(output.status.success(), accepted, "{}", crate::front::said(&output));
    }
}
