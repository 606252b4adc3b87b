//! A cluster to order from a service, and what the files that order it have in common.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::logged;
use crate::trace::{Fleet, Job, Platform};
use crate::units::Seconds;

/// With this among a cluster's settings, its logs say which type of node they ran on.
pub const TYPE_PROPERTY: &str = "spark.bakeoff.instanceType";
const PLACEHOLDER: &str = "REPLACE_WITH_YOUR_";

pub struct Order<'a> {
    pub name: &'a str,
    pub platform: &'a Platform,
    /// The platform's, at the size to order.
    pub fleet: Fleet,
    pub stays_up: bool,
    /// After how long without work a cluster for people is to end itself.
    pub idle_timeout: Option<Seconds>,
    /// Spark's settings for all that runs on it.
    pub conf: &'a IndexMap<&'a str, String>,
    pub has_drivers_on_workers: bool,
    pub release: Release,
    /// `None` for the service's own.
    pub volumes: Option<Volumes>,
    pub account: Account,
}

/// The service's software, as far as it is known.
#[derive(Clone, Default)]
pub struct Release {
    /// The service's own name for it.
    pub label: Option<String>,
    /// Such as `3.5`.
    pub spark: Option<String>,
}

/// Those of one node, which are all alike.
#[derive(Clone, Copy)]
pub struct Volumes {
    pub count: u64,
    pub gib: u64,
    pub kind: &'static str,
    /// In MiB/s.
    pub throughput: Option<u32>,
}

/// What only the spec of today's cluster can tell.
#[derive(Default)]
pub struct Account {
    pub subnet: Option<String>,
    pub service_role: Option<String>,
    pub instance_profile: Option<String>,
    /// The master's and the workers'.
    pub security_groups: Option<(String, String)>,
    pub service_security_group: Option<String>,
    pub security_configuration: Option<String>,
    pub tags: BTreeMap<String, String>,
}

pub struct File {
    pub name: &'static str,
    pub text: String,
}

impl Release {
    pub fn of(job: Option<&Job>, stated: Option<&str>) -> Self {
        let setting = |name| job.and_then(|job| job.settings.get(name).cloned());
        Self {
            label: stated.map(str::to_owned).or(setting(logged::RELEASE)),
            spark: setting("spark.version"),
        }
    }
}

impl Order<'_> {
    pub fn worker_type(&self) -> &str {
        self.platform.hardware.instance_type.as_deref().unwrap_or_default()
    }

    pub fn master_type(&self) -> &str {
        let stated =
            self.platform.rental.as_ref().and_then(|it| it.master_instance_type.as_deref());
        stated.unwrap_or(self.worker_type())
    }

    pub fn region(&self) -> String {
        self.platform
            .rental
            .as_ref()
            .and_then(|it| it.region.clone())
            .unwrap_or(placeholder("REGION"))
    }

    pub fn are_core_nodes_spot(&self) -> bool {
        self.platform.rental.as_ref().is_some_and(|rental| rental.spot)
    }

    pub fn spot_workers(&self) -> u32 {
        let in_groups = self.fleet.task_groups.iter().filter(|it| it.spot).map(|it| it.workers);
        in_groups.sum::<u32>() + if self.are_core_nodes_spot() { self.fleet.core } else { 0 }
    }

    /// `conf`, and the type of node for services whose logs lack it.
    pub fn conf_with_type(&self) -> IndexMap<&str, String> {
        let mut conf = self.conf.clone();
        conf.insert(TYPE_PROPERTY, self.worker_type().to_owned());
        conf
    }
}

impl File {
    pub fn of_json(name: &'static str, document: &Value) -> Self {
        Self { name, text: format!("{document:#}\n") }
    }

    /// `lines` are a command and its arguments, each of which is one word.
    pub fn of_command(name: &'static str, lines: &[Vec<String>]) -> Self {
        let quoted = |word: &String| shlex::try_quote(word).unwrap_or_default().into_owned();
        let lines = Vec::from_iter(
            lines.iter().map(|words| Vec::from_iter(words.iter().map(quoted)).join(" ")),
        );
        Self {
            name,
            text: format!(
                "#!/bin/sh\n# Further arguments are passed on.\nexec {} \\\n  \"$@\"\n",
                lines.join(" \\\n  ")
            ),
        }
    }
}

/// Stands for something that only the user knows. No service accepts it.
pub fn placeholder(what: &str) -> String {
    format!("{PLACEHOLDER}{what}")
}

/// The placeholders in a file's text.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(PLACEHOLDER).map(|(start, _)| {
        let rest = &text[start..];
        &rest
            [..rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len())]
    })
}

pub fn spark_defaults(conf: &IndexMap<&str, String>) -> File {
    let text = conf.iter().map(|(name, value)| format!("{name} {value}\n")).collect();
    File { name: "spark-defaults.conf", text }
}
