//! Lists of benchmark parameters.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cluster::{name_of, one, require_version};
use super::recommender::Recommender;
use super::yaml::{self, Invalid, require};
use crate::error::{Error, Result};
use crate::units::{Bytes, Seconds, Written};

pub(super) const MAX_TASKS: u32 = 10_000;
pub const MAX_REPEATS: u32 = 100;
const MAX_BENCHMARKS: usize = 1000;
const MAX_SELECTIVITY: f64 = 100.0;
const MAX_COMPUTATION: u32 = 100_000_000;
const INPUT_SIZES: std::ops::RangeInclusive<Bytes> = Bytes(1000)..=Bytes(1 << 40);

pub const BUILT_IN_SUITES: [(&str, &str); 3] = [
    ("quick", include_str!("../../specs/suites/quick.yaml")),
    ("full", include_str!("../../specs/suites/full.yaml")),
    ("paper", include_str!("../../specs/suites/paper.yaml")),
];

/// Each pair of a map and a reduce selectivity is one benchmark. Inside it, tasks take input sizes
/// and computations from their lists in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// The version of this format.
    #[serde(default = "one")]
    pub version: u32,
    /// The file's name if left out.
    #[serde(default)]
    pub name: String,
    /// Map tasks in each benchmark.
    pub maps: u32,
    /// Reduce tasks in each benchmark.
    pub reduces: u32,
    /// How often each job runs.
    #[serde(default = "one")]
    pub repeats: u32,
    /// The input of one map.
    pub input_sizes: Vec<Written<Bytes>>,
    /// Which Fibonacci number a map computes for each record.
    pub map_computations: Vec<u32>,
    /// A map's output over its input.
    pub map_selectivities: Vec<f64>,
    /// Which Fibonacci number a reduce computes for each record.
    pub reduce_computations: Vec<u32>,
    /// A reduce's output over its input.
    pub reduce_selectivities: Vec<f64>,
    /// The fraction of the maps that finish before reduces start.
    #[serde(default = "half")]
    pub slow_start: f64,
    /// The longest that one job may take.
    #[serde(default = "two_hours")]
    pub job_timeout: Written<Seconds>,
    /// Real jobs to measure beside the benchmarks. No model is fitted on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub applications: Vec<Application>,
    /// A movie recommender in three rounds of Hadoop Streaming. The workers need python3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recommender: Option<Recommender>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Application {
    pub name: Program,
    pub maps: u32,
    pub reduces: u32,
    /// The input of one map.
    pub input_size: Written<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    Sort,
    Wordcount,
}

impl Program {
    pub fn name(self) -> &'static str {
        ["sort", "wordcount"][self as usize]
    }
}

fn half() -> f64 {
    0.5
}

fn two_hours() -> Written<Seconds> {
    Written(Seconds(7200.0))
}

pub(super) fn distinct<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(index, item)| !items[..index].contains(item))
}

impl Suite {
    /// A file, or else the built-in suite of that name.
    pub fn find(named: &Path) -> Result<Self> {
        if named.is_file() {
            return Self::load(named);
        }
        match BUILT_IN_SUITES.iter().find(|(name, _)| named.as_os_str().eq_ignore_ascii_case(name))
        {
            Some((_, text)) => Self::parse(text),
            None => Err(Error::input("there is no such suite")
                .in_file(named)
                .remedy("name a file, or one of quick, full and paper")),
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let mut suite = yaml::load_checked(path, Self::check)?;
        if suite.name.trim().is_empty() {
            suite.name = name_of(path);
        }
        Ok(suite)
    }

    pub fn parse(text: &str) -> Result<Self> {
        yaml::parse(text, Self::check)
    }

    fn check(&self) -> Result<(), Invalid> {
        require_version(self.version)?;
        self.recommender.iter().try_for_each(Recommender::check)?;
        let of_applications = self.applications.iter().flat_map(|application| {
            [
                ("applications.maps", application.maps, MAX_TASKS),
                ("applications.reduces", application.reduces, MAX_TASKS),
            ]
        });
        let own = [
            ("maps", self.maps, MAX_TASKS),
            ("reduces", self.reduces, MAX_TASKS),
            ("repeats", self.repeats, MAX_REPEATS),
        ];
        for (keys, count, most) in own.into_iter().chain(of_applications) {
            let remedy = format!("write a number from 1 to {most}");
            require((1..=most).contains(&count), keys, "it is out of range", &remedy)?;
        }
        for (keys, values, tasks) in [
            ("input_sizes", self.input_sizes.len(), self.maps),
            ("map_computations", self.map_computations.len(), self.maps),
            ("reduce_computations", self.reduce_computations.len(), self.reduces),
        ] {
            require(values > 0, keys, "the list is empty", "give at least one value")?;
            let cause = format!("{tasks} tasks cannot take {values} values in turn");
            require(values <= tasks as usize, keys, &cause, "add tasks, or remove values")?;
        }
        require(
            self.map_selectivities.len() * self.reduce_selectivities.len() <= MAX_BENCHMARKS,
            "map_selectivities",
            &format!("with the reduce selectivities, it makes over {MAX_BENCHMARKS} benchmarks"),
            "remove values",
        )?;
        for (keys, values) in [
            ("map_selectivities", &self.map_selectivities),
            ("reduce_selectivities", &self.reduce_selectivities),
        ] {
            require(!values.is_empty(), keys, "the list is empty", "give at least one value")?;
            let in_range = values.iter().all(|value| (0.0..=MAX_SELECTIVITY).contains(value));
            require(in_range, keys, "a value is out of range", "write ratios from 0 to 100")?;
            let remedy = "write decimals with a point, and use `repeats` to run a benchmark again";
            require(distinct(values), keys, "a value is repeated", remedy)?;
        }
        for (keys, values) in [
            ("map_computations", &self.map_computations),
            ("reduce_computations", &self.reduce_computations),
        ] {
            let in_range = values.iter().all(|value| *value <= MAX_COMPUTATION);
            require(in_range, keys, "a value is out of range", "write at most 100000000")?;
        }
        let of_applications = self.applications.iter().map(|app| ("applications", app.input_size));
        let own = self.input_sizes.iter().map(|size| ("input_sizes", *size));
        for (keys, Written(size)) in own.chain(of_applications) {
            require(
                INPUT_SIZES.contains(&size),
                keys,
                "a size is out of range",
                "write 1 kB to 1 TiB",
            )?;
        }
        let programs: Vec<Program> = self.applications.iter().map(|app| app.name).collect();
        require(distinct(&programs), "applications", "a name is repeated", "list each once")?;
        require(
            self.job_timeout.0.0 >= 1.0,
            "job_timeout",
            "it is too short",
            "write 1 s or more",
        )?;
        let fraction = (0.0..=1.0).contains(&self.slow_start);
        require(fraction, "slow_start", "it is out of range", "write a fraction from 0 to 1")
    }

    /// What makes the benchmarks of two suites incomparable, one phrase each.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let parameters = |suite: &Self| {
            let sizes: Vec<String> =
                suite.input_sizes.iter().map(|size| size.0.to_string()).collect();
            [
                ("maps", suite.maps.to_string()),
                ("reduces", suite.reduces.to_string()),
                ("input_sizes", format!("[{}]", sizes.join(", "))),
                ("map_computations", format!("{:?}", suite.map_computations)),
                ("map_selectivities", format!("{:?}", suite.map_selectivities)),
                ("reduce_computations", format!("{:?}", suite.reduce_computations)),
                ("reduce_selectivities", format!("{:?}", suite.reduce_selectivities)),
                ("slow_start", suite.slow_start.to_string()),
            ]
        };
        std::iter::zip(parameters(self), parameters(other))
            .filter(|(ours, theirs)| ours != theirs)
            .map(|((key, ours), (_, theirs))| format!("{key} is {ours} against {theirs}"))
            .collect()
    }
}
