//! The pieces of an experiment: which runs each has, and where they are kept.

use std::path::{Path, PathBuf};

use crate::bench::Measured;
use crate::campaign::tailoring;
use crate::error::{Error, Result};
use crate::model::parameters::observe;
use crate::model::tailor::{Shape, tailor};
use crate::spec::experiment::{Experiment, FILE, Larger, Pair};
use crate::spec::{ClusterSpec, MAX_TASKS, Suite};
use crate::store::run::RunDirectory;
use crate::store::shelf::slug;

/// The paper's four would make sixteen benchmarks, longer than the rest of an experiment's.
const TAILORED_VALUES: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Piece {
    Benchmarks,
    Applications,
    /// A suite derived from the applications' histories on the source
    Tailored,
    /// The benchmarks of the model that predicts the larger jobs
    Small,
    /// Applications on more data and another cluster
    Larger,
    Spark,
}

impl Piece {
    pub const ALL: [Self; 6] = [
        Self::Benchmarks,
        Self::Applications,
        Self::Tailored,
        Self::Small,
        Self::Larger,
        Self::Spark,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub struct Layout<'a> {
    pub directory: &'a Path,
    pub experiment: &'a Experiment,
}

/// A run that a piece needs.
pub struct Wanted<'a> {
    pub path: PathBuf,
    pub spec: &'a ClusterSpec,
    pub suite: Suite,
}

impl<'a> Layout<'a> {
    pub fn new(directory: &'a Path, experiment: &'a Experiment) -> Result<Self> {
        let layout = Self { directory, experiment };
        let of_pair = |pair: &'a Pair| {
            [&pair.source, &pair.target].into_iter().chain(pair.larger.iter().map(|it| &it.cluster))
        };
        let specs: Vec<&ClusterSpec> = experiment.pairs.iter().flat_map(of_pair).collect();
        let clash = |one: &&&ClusterSpec| {
            specs.iter().any(|other| {
                other != *one && slug(&other.name).eq_ignore_ascii_case(&slug(&one.name))
            })
        };
        match specs.iter().find(clash) {
            Some(spec) => Err(Error::input(format!("two specs are both called `{}`", spec.name))
                .in_file(&directory.join(FILE))
                .remedy("give each its own `name`")),
            None => Ok(layout),
        }
    }

    /// Pairs share a platform's runs, but for those that are particular to one.
    pub fn path(&self, piece: Piece, pair: &Pair, platform: &ClusterSpec) -> PathBuf {
        let home = self.directory.join(piece.name());
        let home = match piece {
            Piece::Tailored | Piece::Spark => {
                home.join(slug(&format!("{}-to-{}", pair.source.name, pair.target.name)))
            }
            _ => home,
        };
        home.join(slug(&platform.name))
    }

    pub fn spark_log(&self, pair: &Pair, spec: &ClusterSpec, program: &str, run: u32) -> PathBuf {
        self.path(Piece::Spark, pair, spec).join(format!("{program}-{run}"))
    }

    /// The runs on Hadoop that make up a piece.
    pub fn runs(&self, piece: Piece) -> Result<Vec<Wanted<'a>>> {
        let mut runs: Vec<Wanted> = Vec::new();
        for pair in &self.experiment.pairs {
            for (spec, suite) in self.suites(piece, pair)? {
                let path = self.path(piece, pair, spec);
                match runs.iter().find(|other| other.path == path) {
                    None => runs.push(Wanted { path, spec, suite }),
                    Some(other) if other.suite == suite => {}
                    Some(_) => {
                        let cause = format!("pairs share `{}`, and differ in `larger`", spec.name);
                        return Err(Error::input(cause)
                            .in_file(&self.directory.join(FILE))
                            .remedy("write the same `larger` for both"));
                    }
                }
            }
        }
        Ok(runs)
    }

    fn suites(&self, piece: Piece, pair: &'a Pair) -> Result<Vec<(&'a ClusterSpec, Suite)>> {
        let Experiment { benchmarks, applications, source_runs, target_runs, pairs, .. } =
            self.experiment;
        let on_both = |suite: Suite| vec![(&pair.source, suite.clone()), (&pair.target, suite)];
        Ok(match (piece, &pair.larger) {
            (Piece::Benchmarks, _) => on_both(benchmarks.clone()),
            (Piece::Applications, _) => {
                let mut suites = on_both(applications.clone());
                for (spec, suite) in &mut suites {
                    let is_target = pairs.iter().any(|it| it.target == **spec);
                    suite.repeats = *if is_target { target_runs } else { source_runs };
                }
                suites
            }
            (Piece::Tailored, _) if pair.tailored => on_both(self.tailored(pair)?),
            (Piece::Small, Some(larger)) => on_both(larger.benchmarks.clone()),
            (Piece::Larger, Some(larger)) => vec![(&larger.cluster, self.grown(larger)?)],
            _ => Vec::new(),
        })
    }

    /// Tasks keep their size, and grow in number.
    fn grown(&self, larger: &Larger) -> Result<Suite> {
        let mut suite = Suite { repeats: larger.runs, ..self.experiment.applications.clone() };
        (suite.jobs, suite.recommender) = Default::default();
        suite
            .applications
            .retain(|it| larger.applications.contains(&it.name) && it.sample.is_none());
        for it in &mut suite.applications {
            (it.maps, it.reduces) = (it.maps * larger.scale_data, it.reduces * larger.scale_data);
        }
        let fit = suite.applications.iter().all(|it| it.maps.max(it.reduces) <= MAX_TASKS);
        if fit && suite.applications.len() == larger.applications.len().max(1) {
            return Ok(suite);
        }
        Err(Error::input("`larger` must name some of the applications, and not outgrow a suite")
            .in_file(&self.directory.join(FILE))
            .remedy(format!("list each once, and keep to {MAX_TASKS} tasks")))
    }

    /// From the first run of each application on the source, so that more runs do not change it.
    fn tailored(&self, pair: &Pair) -> Result<Suite> {
        if let Ok(begun) = RunDirectory::open(&self.path(Piece::Tailored, pair, &pair.source)) {
            return Ok(begun.suite);
        }
        let on_source = |piece| self.path(piece, pair, &pair.source);
        let applications = RunDirectory::open(&on_source(Piece::Applications))?;
        let jobs = Measured::read(&applications)?.jobs;
        let first = jobs.iter().filter(|(record, _)| record.repeat == 1);
        let seen: Vec<_> = first.flat_map(|(_, job)| observe(job)).collect();
        let Suite { maps, reduces, slow_start, .. } = self.experiment.benchmarks;
        let calibration = tailoring::calibrate(&on_source(Piece::Benchmarks))?;
        let tailored =
            tailor(&seen, Shape { maps, reduces, clusters: TAILORED_VALUES }, calibration)?;
        let suite = Suite::parse(&tailoring::suite_text(&tailored)?)?;
        Ok(Suite { name: "tailored".to_owned(), slow_start, repeats: 1, ..suite })
    }
}
