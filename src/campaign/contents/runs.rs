//! Runs and profiles, and the models between them.

use std::collections::BTreeSet;
use std::path::Path;

use crate::bench::{Measured, Quality};
use crate::campaign::demo::{self, Case};
use crate::campaign::experiment::{Layout, judge};
use crate::compare::Contender;
use crate::compare::measurement::Measurement;
use crate::error::Result;
use crate::model::{self, Model, Side, Term};
use crate::spec::experiment::Experiment;
use crate::store::run::RunDirectory;
use crate::store::sources::read_paths;
use crate::trace::{ProviderKind, TaskKind, Workload};
use crate::units::Seconds;
use crate::validate::accuracy;

/// Fewer runs of one platform are repeats, and fewer CSVs such as m5.csv and m6.csv are platforms.
const FEWEST_NIGHTLY_RUNS: usize = 3;
const FEWEST_NIGHTLY_PROFILES: usize = 5;

/// A run, or a profile CSV that stands for one.
pub struct Benchmarked {
    pub run: Measurement,
    pub quality: Option<Quality>,
}

pub struct Fit {
    pub model: Model,
    /// Empty where only the model's file was given.
    pub timings: Vec<Timing>,
}

/// One term of one task, on both platforms.
pub struct Timing {
    pub term: Term,
    pub task: String,
    pub source: Seconds,
    pub target: Seconds,
    pub is_outlier: bool,
}

impl Benchmarked {
    pub fn of(run: Measurement) -> Result<Self> {
        let quality = match &run.directory {
            Some(path) => Some(Quality::of(&Measured::read(&RunDirectory::open(path)?)?)),
            None => None,
        };
        Ok(Self { run, quality })
    }
}

/// Whether these are one platform night after night.
pub fn is_series(runs: &[Measurement]) -> bool {
    let are_runs = runs.iter().all(|run| run.started.is_some());
    let name =
        |run: &Measurement| run.platform.name.replace(|it: char| !are_runs && it.is_numeric(), "");
    let fewest = if are_runs { FEWEST_NIGHTLY_RUNS } else { FEWEST_NIGHTLY_PROFILES };
    runs.len() >= fewest && runs.iter().map(name).collect::<BTreeSet<_>>().len() == 1
}

/// A measurement's own jobs, where their histories or its CSV are at hand.
pub fn own_jobs(platform: &Contender) -> Result<Option<Workload>> {
    let run = &platform.runs[0];
    let csv = Some(run.label.clone().into()).filter(|_| run.started.is_none());
    let Some(path) = run.directory.clone().or(csv) else { return Ok(None) };
    let jobs = read_paths(&[path])?.jobs;
    Ok(Some(Workload { platform: Some(platform.platform.clone()), workers: run.workers, jobs }))
}

/// The source's applications, predicted on the target by a model that never saw them.
pub fn held_out(source: &Contender, target: &Contender, model: &Model) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (number, (ours, theirs)) in (1..).zip(source.runs.iter().zip(&target.runs)) {
        let Some((ours, theirs)) = ours.directory.as_ref().zip(theirs.directory.as_ref()) else {
            continue;
        };
        let (ours, theirs) = (RunDirectory::open(ours)?, RunDirectory::open(theirs)?);
        let found =
            demo::held_out(&Measured::read(&ours)?, &Measured::read(&theirs)?, model, number)?;
        let run = if target.runs.len() > 1 { format!(", run {number}") } else { String::new() };
        cases.extend(found.into_iter().map(|it| Case {
            name: format!("{} on {}{run}", it.case.name, target.platform.name),
            ..it.case
        }));
    }
    Ok(cases)
}

/// The applications of an experiment's pairs, and whether some ran on a local cluster.
pub fn of_experiment(directory: &Path) -> Result<(Vec<Case>, bool)> {
    let experiment = Experiment::load(directory)?;
    let case = |accuracy::Case {
                    name, source_measured_s, measured_s, predicted, error, ..
                }| {
        Case { name, demo: 1, source_measured_s, measured_s, predicted, error }
    };
    let is_local = experiment.pairs.iter().any(|pair| pair.target.provider == ProviderKind::Local);
    Ok((
        judge(&Layout::new(directory, &experiment)?)?.cases.into_iter().map(case).collect(),
        is_local,
    ))
}

impl Fit {
    pub fn with_timings(model: Model, source: &Side, target: &Side) -> Result<Self> {
        let key =
            |term, source_ms: f64, target_ms: f64| (term, source_ms.to_bits(), target_ms.to_bits());
        let outliers = Term::all().flat_map(|term| {
            let found = model.term(term).into_iter().flat_map(|fit| &fit.outliers);
            found.map(move |it| key(term, it.source_ms, it.target_ms))
        });
        let outliers: BTreeSet<_> = outliers.collect();
        let timing = |pair: model::Pair| {
            let task = match pair.task {
                Some((TaskKind::Map | TaskKind::General, task)) => format!(", map {task}"),
                Some((TaskKind::Reduce, task)) => format!(", reduce {task}"),
                None => String::new(),
            };
            Timing {
                term: pair.term,
                task: format!("benchmark {}{task}", pair.benchmark),
                source: Seconds::from_millis(pair.source_ms),
                target: Seconds::from_millis(pair.target_ms),
                is_outlier: outliers.contains(&key(pair.term, pair.source_ms, pair.target_ms)),
            }
        };
        let pairs = model::pair(source, target)?.into_iter().filter(model::Pair::is_long_enough);
        Ok(Self { timings: pairs.map(timing).collect(), model })
    }
}
