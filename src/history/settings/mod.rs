//! The few properties that affect scheduling. Nothing else of a configuration is ever kept:
//! a key must be listed here in full, and its value must look like a number or a known word.

mod containers;
pub mod partitions;
pub mod spark;

use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::sync::LazyLock;

use quick_xml::events::Event;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::history::limits;
use crate::service::logged;
use crate::trace::{looks_like_instance_type, looks_like_region};

pub use containers::apply;

pub type Settings = BTreeMap<String, String>;

/// What Hadoop 2 gives `yarn.nodemanager.resource.*`, and so what a history has where nobody set them.
pub const DEFAULT_NODE_MIB: u32 = 8192;
pub const DEFAULT_NODE_VCORES: u32 = 8;

/// Present in the jobs of a run.
pub const SUBMITTED_BY_BAKEOFF: &str = "bakeoff.job";

/// The workers' instance type, which Databricks and Kubernetes put in Spark's logs.
pub const INSTANCE_TYPE: &str = "node.instance_type";

/// Which of YARN's attempts at a Spark application this was.
pub const APP_ATTEMPT: &str = "spark.app.attempt.id";

/// Each line holds a current name, then the names that it replaced.
const KEPT: &str = include_str!("kept.txt");

static CURRENT_NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let names = |line: &'static str| {
        let current = line.split(' ').next().unwrap_or(line);
        line.split(' ').map(move |name| (name, current))
    };
    KEPT.lines().flat_map(names).collect()
});

pub fn keep(settings: &mut Settings, key: &str, value: &str) {
    let Some(&current) = CURRENT_NAMES.get(key.trim()) else { return };
    // JVM options are where passwords hide; only the heap's size is of use.
    let heap = value.split_whitespace().rfind(|option| option.starts_with("-Xmx"));
    let value = if current.ends_with(".opts") { heap.unwrap_or("") } else { value.trim() };
    let value = if current == SUBMITTED_BY_BAKEOFF { "true" } else { value };
    // The address of a cluster manager names a host; only its kind is of use.
    let value = if current == "spark.master" { spark::manager_named(value) } else { value };
    let is_kept = match current {
        INSTANCE_TYPE | logged::MASTER_TYPE => looks_like_instance_type(value),
        logged::REGION => looks_like_region(value),
        logged::RELEASE => looks_like_release(value),
        _ => is_harmless(value),
    };
    if is_kept && (current == key || !settings.contains_key(current)) {
        settings.insert(current.to_owned(), value.to_owned());
    }
}

/// EMR's, such as `emr-7.1.0`, or Databricks', such as `13.3.x-photon-scala2.12`.
fn looks_like_release(value: &str) -> bool {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let form = r"^(emr-(spark-)?[0-9.]{5,8}|[0-9.]{3,5}x(-(aarch64|cpu|gpu|ml|photon))*-scala2\.1[0-9])$";
        Regex::new(form).expect("the pattern is valid")
    });
    FORM.is_match(value)
}

fn is_harmless(value: &str) -> bool {
    const WORDS: [&str; 10] =
        ["true", "false", "fifo", "fair", "client", "cluster", "lz4", "snappy", "zstd", "auto"];
    if spark::MANAGERS.contains(&value) {
        return true;
    }
    let value = value.strip_prefix("-Xmx").unwrap_or(value);
    let number = value.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let is_quantity = value.len() - number.len() <= 3 && number.parse::<f64>().is_ok();
    let is_class = value.starts_with("org.apache.")
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
    is_quantity || is_class || WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// The settings among a JSON object's properties, whatever the types of its values.
pub fn from_json(properties: &serde_json::Value) -> Settings {
    let mut settings = Settings::new();
    for (key, value) in properties.as_object().into_iter().flatten() {
        match value.as_str() {
            Some(text) => keep(&mut settings, key, text),
            None => keep(&mut settings, key, &value.to_string()),
        }
    }
    settings
}

/// Reads a Hadoop configuration such as a job's `_conf.xml`.
pub fn from_xml(input: impl Read) -> Result<Settings, String> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(input.take(limits::RECORD.0)));
    let mut settings = Settings::new();
    let mut buffer = Vec::new();
    let mut property = [String::new(), String::new()];
    let mut inside = None;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) => {
                inside = ["name", "value"].iter().position(|part| tag.name().as_ref() == *part);
            }
            Ok(Event::Text(text)) => {
                if let Some(part) = inside {
                    property[part].push_str(&text);
                }
            }
            Ok(Event::End(tag)) => match tag.name().as_ref() {
                "configuration" => return Ok(settings),
                "property" => {
                    keep(&mut settings, &property[0], &property[1]);
                    property.iter_mut().for_each(String::clear);
                }
                _ => inside = None,
            },
            Ok(Event::Empty(tag)) if tag.name().as_ref() == "configuration" => return Ok(settings),
            Ok(Event::Eof) => return Err("it ends before </configuration>".to_owned()),
            Ok(_) => {}
            Err(_) => {
                return Err(format!("it is not valid XML at byte {}", reader.error_position()));
            }
        }
    }
}
