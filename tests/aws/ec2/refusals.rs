//! Mistakes that are found before anything is created.

use super::orders::default_subnet;
use super::{RUN, SUITE, files, start};
use crate::front::is_change;

#[test]
fn a_spec_cannot_open_the_cluster_to_the_world_or_slip_anything_into_ssh_config() {
    for (section, phrase) in [
        ("ssh_from: [0.0.0.0/0]", "much of the internet"),
        ("ssh_from: [10.0.0.0/7]", "much of the internet"),
        ("ssh_from: [203.0.113.7, 128.0.0.0/1]", "much of the internet"),
        ("ssh_from: ['::/0']", "IPv4"),
        ("private: true", "add ec2.ssh_from"),
        ("jump: -oProxyCommand=x, ssh_from: [10.0.0.0/8]", "not a host"),
        (r#"user: "a\nProxyCommand x""#, "not a user's name"),
        ("image: ubuntu", "not the id of an image"),
        ("java: 9", "8, 11, 17 or 21"),
    ] {
        files(&format!("ec2: {{{section}}}")).fails("plan cluster.yaml", 2, &["line 2", phrase]);
    }
}

#[test]
fn doctor_and_run_name_the_mistake_and_create_nothing() {
    let Some((front, ec2)) = start() else { return };
    let scratch = files("");
    assert_eq!(front.json(&scratch, "doctor $REPO/specs/clusters/ec2.yaml")["ok"], true);

    let vpc = ec2.ask("CreateVpc", &[("CidrBlock", "10.0.0.0/16")]).elements("vpcId").remove(0);
    let place =
        [("VpcId", &*vpc), ("CidrBlock", "10.0.0.0/28"), ("AvailabilityZone", "us-east-1a")];
    let closed = ec2.ask("CreateSubnet", &place).elements("subnetId").remove(0);
    let [open, old] = ["us-east-1a", "us-east-1e"].map(|zone| default_subnet(&ec2, zone));
    let private = "ec2: {private: true, ssh_from: [10.0.0.0/8]}";
    for (kind, keys, phrase) in [
        ("m5.hueg", "", "no instance type m5.hueg"),
        ("m5.xlarge, vcpus: 8", "", "m5.xlarge has 4"),
        ("m5.xlarge", "containers: {node_memory: 20 GiB}", "only 16"),
        ("t3.micro", "", "does not fit"),
        ("m5.xlarge", "aws: {ebs: 1 GiB}", "the image's size"),
        ("m5.xlarge", "storage: s3", "only HDFS"),
        ("m5.xlarge", "ec2: {disk: instance_store}", "no NVMe instance store"),
        ("m7g.xlarge", "ec2: {image: ami-12c6146b}", "which is arm64"),
        ("m5.xlarge", "ec2: {image: ami-00000000}", "no image ami-00000000"),
        ("m5.xlarge", "aws: {subnets: [subnet-00000000]}", "no subnet subnet-00000000"),
        ("m5.xlarge", &format!("aws: {{subnets: [{open}, {closed}]}}"), "different VPCs"),
        ("m7g.xlarge", &format!("aws: {{subnets: [{old}]}}"), "is not offered"),
        ("m5.xlarge", &format!("aws: {{subnets: [{closed}]}}"), "no route to an internet gateway"),
        ("m5.xlarge", &format!("aws: {{subnets: [{closed}]}}\n{private}"), "neither a NAT"),
        ("m5.xlarge", &format!("aws: {{subnets: [{closed}]}}\nworkers: 20"), "free addresses"),
    ] {
        let scratch = files(&format!("node: {{instance_type: {kind}}}\n{keys}"));
        front.fails(&scratch, "doctor cluster.yaml --suite suite.yaml", 1, &[phrase]);
    }
    let small_disk = files("node: {instance_type: m5.xlarge}");
    std::fs::write(small_disk.path("suite.yaml"), SUITE.replace("MB", "GB")).unwrap();
    front.fails(&small_disk, RUN, 1, &["raise aws.ebs"]);
    assert!(!front.take_requests().iter().any(|request| is_change(&request.action())));
}
