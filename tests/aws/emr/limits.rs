//! What EMR's API reference and quotas refuse, and moto accepts.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::Value;

const CLASSIFICATIONS: [&str; 6] =
    ["core-site", "hdfs-site", "yarn-site", "mapred-site", "capacity-scheduler", "emrfs-site"];

/// The first rule that is broken.
type Verdict = Result<(), String>;

fn rule(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn within(value: &Value, range: std::ops::RangeInclusive<i64>) -> bool {
    value.as_i64().is_some_and(|number| range.contains(&number))
}

fn name(value: &Value) -> Verdict {
    rule((1..=256).contains(&text(value).chars().count()), "a name has 1 to 256 characters")?;
    rule(!text(value).contains(['<', '>', '$', '|', '`']), "a name has none of <>$|`")
}

pub fn cluster(order: &Value) -> Verdict {
    name(&order["Name"])?;
    rule(text(&order["ReleaseLabel"]).starts_with("emr-"), "a release label starts with emr-")?;
    for role in ["ServiceRole", "JobFlowRole"] {
        rule(!text(&order[role]).is_empty(), "both roles are required")?;
    }
    let idle = &order["AutoTerminationPolicy"]["IdleTimeout"];
    rule(idle.is_null() || within(idle, 60..=604_800), "IdleTimeout is 60 to 604800")?;
    rule(items(&order["BootstrapActions"]).len() <= 16, "16 bootstrap actions at most")?;
    items(&order["BootstrapActions"]).iter().try_for_each(|action| name(&action["Name"]))?;
    for file in items(&order["Configurations"]) {
        rule(CLASSIFICATIONS.contains(&text(&file["Classification"])), "a known classification")?;
    }
    tags(items(&order["Tags"]))?;
    instances(&order["Instances"])
}

fn tags(tags: &[Value]) -> Verdict {
    rule(tags.len() <= 50, "50 tags at most")?;
    for (key, value) in tags.iter().map(|tag| (text(&tag["Key"]), text(&tag["Value"]))) {
        let allowed = |c: char| c.is_alphanumeric() || " +-=._:/@".contains(c);
        rule(key.chars().chain(value.chars()).all(allowed), "a tag has no other symbols")?;
        rule((1..=128).contains(&key.chars().count()), "a tag's key has 1 to 128 characters")?;
        rule(value.chars().count() <= 256, "a tag's value has 256 characters at most")?;
        rule(!key.starts_with("aws:"), "aws: is reserved")?;
    }
    Ok(())
}

fn instances(instances: &Value) -> Verdict {
    let [master, workers] = ["Master", "Slave"]
        .map(|role| instances[format!("EmrManaged{role}SecurityGroup")].is_null());
    rule(master == workers, "the two managed security groups come together")?;
    rule(instances["Ec2SubnetIds"].is_null(), "only fleets take several subnets")?;
    let groups = items(&instances["InstanceGroups"]);
    let masters = groups.iter().filter(|group| group["InstanceRole"] == "MASTER");
    rule(masters.map(|group| &group["InstanceCount"]).eq([&Value::from(1)]), "one master")?;
    for group in groups {
        rule(within(&group["InstanceCount"], 1..=2000), "1 to 2000 instances in a group")?;
        for device in items(&group["EbsConfiguration"]["EbsBlockDeviceConfigs"]) {
            let volume = &device["VolumeSpecification"];
            let kinds = ["gp3", "gp2", "io1", "st1", "sc1", "standard"];
            rule(kinds.contains(&text(&volume["VolumeType"])), "a known type of volume")?;
            rule(within(&volume["SizeInGB"], 10..=1024), "a volume has 10 to 1024 GiB")?;
            let may_choose =
                volume["VolumeType"] == "gp3" && within(&volume["Throughput"], 125..=750);
            rule(
                volume["Throughput"].is_null() || may_choose,
                "gp3 has 125 to 750 MiB/s at 3000 IOPS",
            )?;
            rule(within(&device["VolumesPerInstance"], 1..=25), "25 volumes at most")?;
        }
    }
    Ok(())
}

pub fn step(step: &Value, active: usize) -> Verdict {
    name(&step["Name"])?;
    rule(active < 256, "256 pending or running steps at most")?;
    let command = &step["HadoopJarStep"];
    let words = items(&command["Args"]).iter().chain([&command["Jar"], &command["MainClass"]]);
    rule(words.map(|word| text(word).len()).sum::<usize>() <= 10_240, "10240 characters a step")?;
    // EMR's default ends the cluster, and a cluster that runs steps side by side takes no other.
    rule(step["ActionOnFailure"] == "CONTINUE", "a step's failure touches nothing else")
}

/// A bucket of tokens for each action, on a clock that runs as fast as bakeoff's pauses.
pub struct Quotas {
    pace: f64,
    buckets: BTreeMap<String, (f64, Instant)>,
}

impl Quotas {
    pub fn new(pace: f64) -> Self {
        Self { pace, buckets: BTreeMap::new() }
    }

    pub fn admit(&mut self, action: &str) -> bool {
        let (burst, refill) = match action {
            "DescribeCluster" => (10.0, 1.0),
            "ListClusters" => (20.0, 0.5),
            _ => (10.0, 0.5),
        };
        let now = Instant::now();
        let (tokens, then) = self.buckets.entry(action.to_owned()).or_insert((burst, now));
        *tokens = f64::min(burst, *tokens + (now - *then).as_secs_f64() / self.pace * refill);
        *then = now;
        let admitted = *tokens >= 1.0;
        *tokens -= f64::from(u8::from(admitted));
        admitted
    }
}
