//! An accuracy experiment: pairs of platforms, what to fit on, and what to judge by.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::application::Application;
use super::cluster::{beside, one, require_version};
use super::suite::{MAX_REPEATS, distinct, require_size};
use super::yaml::{self, Invalid, require};
use super::{ClusterSpec, Program, Suite};
use crate::error::{Error, Result};
use crate::units::{Bytes, Share, Written};

pub const FILE: &str = "experiment.yaml";
const MAX_PAIRS: usize = 20;
const MAX_SCALE: u32 = 1000;

/// Paths are relative to its file. `P` is a cluster spec and `S` a suite, or else their paths.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment<P = ClusterSpec, S = Suite> {
    #[serde(default = "one")]
    version: u32,
    /// What models are fitted on. Once loaded, it has the samples too.
    pub benchmarks: S,
    /// In place of that suite's own repeats.
    benchmark_runs: Option<u32>,
    /// What they are judged by. It runs as often as the next two say.
    pub applications: S,
    pub source_runs: u32,
    pub target_runs: u32,
    /// Applications whose user code the models may see, on a part of the input.
    #[serde(default)]
    samples: Vec<Sampled>,
    pub pairs: Vec<Pair<P, S>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair<P = ClusterSpec, S = Suite> {
    pub source: P,
    pub target: P,
    /// Whether to run a suite that is tailored to the applications, too.
    #[serde(default)]
    pub tailored: bool,
    pub larger: Option<Larger<P, S>>,
    pub spark: Option<Spark>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sampled {
    name: Program,
    sample: Written<Share>,
}

/// Some applications on more data and another cluster of the target's nodes.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Larger<P = ClusterSpec, S = Suite> {
    /// If left out, the experiment's own model predicts them.
    pub benchmarks: Option<S>,
    /// In place of that suite's own repeats.
    benchmark_runs: Option<u32>,
    pub cluster: P,
    pub applications: Vec<Program>,
    pub scale_data: u32,
    pub runs: u32,
}

/// Sort and WordCount on Spark, to judge a model of MapReduce's by.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spark {
    pub input_size: Written<Bytes>,
    pub runs: u32,
}

fn require_runs(keys: &'static str, runs: u32) -> Result<(), Invalid> {
    require((1..=MAX_REPEATS).contains(&runs), keys, "it is out of range", "write 1 to 100")
}

impl Experiment<PathBuf, PathBuf> {
    fn check(&self) -> Result<(), Invalid> {
        require_version(self.version)?;
        require_runs("benchmark_runs", self.benchmark_runs.unwrap_or(1))?;
        require_runs("source_runs", self.source_runs)?;
        require_runs("target_runs", self.target_runs)?;
        let counted = (1..=MAX_PAIRS).contains(&self.pairs.len());
        require(counted, "pairs", "there are none, or too many", "list 1 to 20")?;
        let ends = Vec::from_iter(self.pairs.iter().map(|pair| (&pair.source, &pair.target)));
        let differ = distinct(&ends) && ends.iter().all(|(source, target)| source != target);
        require(differ, "pairs", "one is repeated, or has one platform twice", "remove it")?;
        for spark in self.pairs.iter().flat_map(|pair| pair.spark) {
            require_size("pairs.spark.input_size", spark.input_size.0)?;
            require_runs("pairs.spark.runs", spark.runs)?;
        }
        for larger in self.pairs.iter().flat_map(|pair| &pair.larger) {
            require_runs("pairs.larger.runs", larger.runs)?;
            require_runs("pairs.larger.benchmark_runs", larger.benchmark_runs.unwrap_or(1))?;
            let in_range = (1..=MAX_SCALE).contains(&larger.scale_data);
            require(in_range, "pairs.larger.scale_data", "it is out of range", "write 1 to 1000")?;
        }
        Ok(())
    }
}

impl Experiment {
    pub fn is_in(directory: &Path) -> bool {
        directory.join(FILE).is_file()
    }

    pub fn load(directory: &Path) -> Result<Self> {
        let file = directory.join(FILE);
        let named = yaml::load_checked(&file, Experiment::check)?;
        let spec = |path: &Path| ClusterSpec::load(&beside(&file, path));
        let suite = |path: &Path| match beside(&file, path) {
            own if own.is_file() => Suite::load(&own),
            _ => Suite::find(path).map_err(|error| error.in_file(&file)),
        };
        let of_benchmarks = |path: &Path, runs: Option<u32>| -> Result<Suite> {
            let suite = suite(path)?;
            suite.require_benchmarks().map_err(|error| error.in_file(&file))?;
            Ok(Suite { repeats: runs.unwrap_or(suite.repeats), ..suite })
        };
        let larger = |it: Larger<PathBuf, PathBuf>| -> Result<Larger> {
            let Larger { benchmark_runs, applications, scale_data, runs, .. } = it;
            let benchmarks = it.benchmarks.map(|path| of_benchmarks(&path, benchmark_runs));
            let (benchmarks, cluster) = (benchmarks.transpose()?, spec(&it.cluster)?);
            Ok(Larger { benchmarks, benchmark_runs, cluster, applications, scale_data, runs })
        };
        let pair = |it: Pair<PathBuf, PathBuf>| {
            Ok(Pair {
                source: spec(&it.source)?,
                target: spec(&it.target)?,
                tailored: it.tailored,
                larger: it.larger.map(larger).transpose()?,
                spark: it.spark,
            })
        };
        let (mut benchmarks, applications) =
            (of_benchmarks(&named.benchmarks, named.benchmark_runs)?, suite(&named.applications)?);
        for Sampled { name, sample } in &named.samples {
            let whole = applications.applications.iter().find(|it| it.name == *name);
            let is_new = benchmarks.applications.iter().all(|it| it.name != *name);
            let whole = whole.filter(|_| is_new).ok_or_else(|| {
                Error::input(format!(
                    "samples: {} is repeated, or is not among the applications",
                    name.name()
                ))
                .in_file(&file)
                .remedy("remove it")
            })?;
            benchmarks.applications.push(Application { sample: Some(*sample), ..whole.clone() });
        }
        Ok(Self {
            version: named.version,
            benchmarks,
            benchmark_runs: named.benchmark_runs,
            applications,
            samples: named.samples,
            source_runs: named.source_runs,
            target_runs: named.target_runs,
            pairs: named.pairs.into_iter().map(pair).collect::<Result<_>>()?,
        })
    }
}
