//! An order as a request for the API's `RunJobFlow`, and as the AWS CLI's own command.

use serde_json::{Value, json};

use super::releases;
use crate::service::order::{Order, Volumes, placeholder};

const LONGEST_NAME: usize = 256;

/// EMR forbids some characters. Airflow would run what stands in braces as a template, and the CLI
/// would read a name that starts with `file://` from that file, or take a dash for a flag.
fn cluster_name(job: &str) -> String {
    let name = job.replace(['<', '>', '$', '|', '`', '{', '}'], "_").replace("://", ":");
    name.trim_start_matches('-').chars().take(LONGEST_NAME).collect()
}

pub fn run_job_flow(order: &Order) -> Value {
    let account = &order.account;
    let known = |value: &Option<String>, what| value.clone().unwrap_or(placeholder(what));
    let mut configurations =
        vec![json!({"Classification": "spark-defaults", "Properties": order.conf_with_type()})];
    if order.has_drivers_on_workers && order.fleet.task_groups.iter().any(|group| group.spot) {
        let on_core_nodes = json!({
            "yarn.node-labels.enabled": "true",
            "yarn.node-labels.am.default-node-label-expression": "CORE",
        });
        configurations.push(json!({"Classification": "yarn-site", "Properties": on_core_nodes}));
    }
    let mut request = json!({
        "Name": cluster_name(order.name),
        "ReleaseLabel": releases::offering(&order.release, order.platform),
        "Applications": [{"Name": "Hadoop"}, {"Name": "Spark"}],
        "ServiceRole": known(&account.service_role, "SERVICE_ROLE"),
        "JobFlowRole": known(&account.instance_profile, "INSTANCE_PROFILE"),
        "Instances": {
            "Ec2SubnetId": known(&account.subnet, "SUBNET_ID"),
            "KeepJobFlowAliveWhenNoSteps": order.stays_up,
            "InstanceGroups": groups(order),
        },
        "Configurations": configurations,
    });
    if let Some((master, workers)) = &account.security_groups {
        request["Instances"]["EmrManagedMasterSecurityGroup"] = json!(master);
        request["Instances"]["EmrManagedSlaveSecurityGroup"] = json!(workers);
    }
    if let Some(group) = &account.service_security_group {
        request["Instances"]["ServiceAccessSecurityGroup"] = json!(group);
    }
    if let Some(name) = &account.security_configuration {
        request["SecurityConfiguration"] = json!(name);
    }
    if !account.tags.is_empty() {
        request["Tags"] =
            account.tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
    }
    let workers = order.fleet.workers();
    if let Some(scaling) = order.fleet.scaling.filter(|scaling| scaling.min < workers) {
        request["ManagedScalingPolicy"] = json!({"ComputeLimits": {
            "UnitType": "Instances",
            "MinimumCapacityUnits": scaling.min,
            "MaximumCapacityUnits": workers,
            "MaximumCoreCapacityUnits": order.fleet.core,
            "MaximumOnDemandCapacityUnits": workers - order.spot_workers(),
        }});
    }
    request
}

/// A cluster that scales starts at its smallest.
fn groups(order: &Order) -> Vec<Value> {
    let group = |role: &str, instance_type: &str, count: u32, is_spot: bool| {
        let mut group = json!({
            "InstanceRole": role,
            "InstanceType": instance_type,
            "InstanceCount": count,
            "Market": if is_spot { "SPOT" } else { "ON_DEMAND" },
        });
        if let Some(Volumes { count, gib, kind, throughput }) = order.volumes {
            let mut volume = json!({"VolumeType": kind, "SizeInGB": gib});
            throughput.into_iter().for_each(|rate| volume["Throughput"] = json!(rate));
            group["EbsConfiguration"] = json!({"EbsBlockDeviceConfigs": [{"VolumeSpecification": volume, "VolumesPerInstance": count}]});
        }
        group
    };
    let mut left = order.fleet.scaling.map_or(u32::MAX, |scaling| scaling.min);
    let mut at_first = |most: u32| {
        let count = most.min(left);
        left -= count;
        count
    };
    let mut groups = vec![
        group("MASTER", order.master_type(), 1, false),
        group("CORE", order.worker_type(), at_first(order.fleet.core), order.are_core_nodes_spot()),
    ];
    for tasks in &order.fleet.task_groups {
        let instance_type = tasks.instance_type.as_deref().unwrap_or(order.worker_type());
        groups.push(group("TASK", instance_type, at_first(tasks.workers), tasks.spot));
    }
    groups
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// `aws emr create-cluster` is a command of the CLI's own, with other names than the API's.
pub fn command(request: &Value, region: &str) -> Vec<Vec<String>> {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let instances = &request["Instances"];
    let groups = items(&instances["InstanceGroups"]).map(|group| {
        let mut own = json!({"InstanceGroupType": group["InstanceRole"]});
        for key in ["InstanceType", "InstanceCount", "EbsConfiguration"]
            .into_iter()
            .filter(|key| !group[key].is_null())
        {
            own[key] = group[key].clone();
        }
        if group["Market"] == "SPOT" {
            own["BidPrice"] = json!("OnDemandPrice");
        }
        own
    });
    let mut attributes =
        json!({"InstanceProfile": request["JobFlowRole"], "SubnetId": instances["Ec2SubnetId"]});
    for key in [
        "EmrManagedMasterSecurityGroup",
        "EmrManagedSlaveSecurityGroup",
        "ServiceAccessSecurityGroup",
    ] {
        instances.get(key).into_iter().for_each(|group| attributes[key] = group.clone());
    }
    let flags = [
        ("--region", &json!(region)),
        ("--name", &request["Name"]),
        ("--release-label", &request["ReleaseLabel"]),
        ("--applications", &request["Applications"]),
        ("--service-role", &request["ServiceRole"]),
        ("--ec2-attributes", &attributes),
        ("--instance-groups", &groups.collect()),
        ("--configurations", &request["Configurations"]),
        ("--managed-scaling-policy", &request["ManagedScalingPolicy"]),
        ("--security-configuration", &request["SecurityConfiguration"]),
    ];
    let mut lines = vec![["aws", "emr", "create-cluster"].map(str::to_owned).to_vec()];
    lines.extend(
        flags
            .iter()
            .filter(|it| !it.1.is_null())
            .map(|(flag, value)| vec![(*flag).to_owned(), text(value)]),
    );
    if request.get("Tags").is_some() {
        let tags = items(&request["Tags"])
            .map(|tag| format!("{}={}", text(&tag["Key"]), text(&tag["Value"])));
        lines.push(["--tags".to_owned()].into_iter().chain(tags).collect());
    }
    lines.extend(
        (instances["KeepJobFlowAliveWhenNoSteps"] == false)
            .then(|| vec!["--auto-terminate".to_owned()]),
    );
    lines
}
