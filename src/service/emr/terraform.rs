//! A `RunJobFlow` request as resources of Terraform's AWS provider.

use serde_json::{Value, json};

use super::request::items;
use crate::service::order::File;

/// JSON is also HCL, except that a string there can hold a template.
fn literal(value: &Value) -> String {
    value.to_string().replace("${", "$${").replace("%{", "%%{")
}

/// Arguments without a value are left out. `rest` are further lines, such as inner blocks.
fn block(heading: &str, arguments: &[(&str, &Value)], rest: &[String]) -> String {
    let arguments = arguments.iter().filter(|(_, value)| !value.is_null());
    let lines = arguments
        .map(|(name, value)| format!("{name} = {}", literal(value)))
        .chain(rest.iter().cloned());
    let body = String::from_iter(lines.map(|text| format!("  {}\n", text.replace('\n', "\n  "))));
    format!("{heading} {{\n{body}}}")
}

/// `others` are the arguments that only a resource of its own needs.
fn group(heading: &str, group: &Value, others: &[String]) -> String {
    let volumes = items(&group["EbsConfiguration"]["EbsBlockDeviceConfigs"]).map(|devices| {
        let volume = &devices["VolumeSpecification"];
        // The provider has no throughput for a task group's volumes.
        let throughput = if others.is_empty() { &volume["Throughput"] } else { &Value::Null };
        let arguments = [
            ("type", &volume["VolumeType"]),
            ("size", &volume["SizeInGB"]),
            ("throughput", throughput),
            ("volumes_per_instance", &devices["VolumesPerInstance"]),
        ];
        block("ebs_config", &arguments, &[])
    });
    let mut rest = Vec::from_iter(others.iter().cloned().chain(volumes));
    if group["Market"] == "SPOT" {
        rest.insert(0, "bid_price = var.bid_price".to_owned());
    }
    block(
        heading,
        &[("instance_type", &group["InstanceType"]), ("instance_count", &group["InstanceCount"])],
        &rest,
    )
}

pub fn file(request: &Value, region: &str) -> File {
    let (instances, cluster_id) =
        (&request["Instances"], ["cluster_id = aws_emr_cluster.this.id".to_owned()]);
    let groups = Vec::from_iter(items(&instances["InstanceGroups"]));
    let attributes = [
        ("subnet_id", &instances["Ec2SubnetId"]),
        ("instance_profile", &request["JobFlowRole"]),
        ("emr_managed_master_security_group", &instances["EmrManagedMasterSecurityGroup"]),
        ("emr_managed_slave_security_group", &instances["EmrManagedSlaveSecurityGroup"]),
        ("service_access_security_group", &instances["ServiceAccessSecurityGroup"]),
    ];
    let tags = items(&request["Tags"])
        .filter_map(|tag| Some((tag["Key"].as_str()?, tag["Value"].clone())));
    let arguments = [
        ("name", &request["Name"]),
        ("release_label", &request["ReleaseLabel"]),
        ("applications", &items(&request["Applications"]).map(|it| it["Name"].clone()).collect()),
        ("service_role", &request["ServiceRole"]),
        ("security_configuration", &request["SecurityConfiguration"]),
        ("keep_job_flow_alive_when_no_steps", &instances["KeepJobFlowAliveWhenNoSteps"]),
        ("tags", &request.get("Tags").map_or(Value::Null, |_| tags.collect())),
    ];
    let inner = [
        format!("configurations_json = jsonencode({})", literal(&request["Configurations"])),
        block("ec2_attributes", &attributes, &[]),
        group("master_instance_group", groups[0], &[]),
        group("core_instance_group", groups[1], &[]),
    ];
    let mut blocks = vec![
        block("provider \"aws\"", &[("region", &json!(region))], &[]),
        block("resource \"aws_emr_cluster\" \"this\"", &arguments, &inner),
    ];
    for (nth, tasks) in (1..).zip(&groups[2..]) {
        blocks.push(group(
            &format!("resource \"aws_emr_instance_group\" \"tasks_{nth}\""),
            tasks,
            &cluster_id,
        ));
    }
    if groups.iter().any(|group| group["Market"] == "SPOT") {
        let description =
            json!("The most to pay for an hour of a spot node, such as its price on demand");
        blocks.push(block(
            "variable \"bid_price\"",
            &[("description", &description)],
            &["type = string".to_owned()],
        ));
    }
    if let Some(policy) = request.get("ManagedScalingPolicy") {
        let limits = &policy["ComputeLimits"];
        let limits = [
            ("unit_type", &limits["UnitType"]),
            ("minimum_capacity_units", &limits["MinimumCapacityUnits"]),
            ("maximum_capacity_units", &limits["MaximumCapacityUnits"]),
            ("maximum_core_capacity_units", &limits["MaximumCoreCapacityUnits"]),
            ("maximum_ondemand_capacity_units", &limits["MaximumOnDemandCapacityUnits"]),
        ];
        let inner = [cluster_id[0].clone(), block("compute_limits", &limits, &[])];
        blocks.push(block("resource \"aws_emr_managed_scaling_policy\" \"this\"", &[], &inner));
    }
    File { name: "main.tf", text: blocks.join("\n\n") + "\n" }
}
