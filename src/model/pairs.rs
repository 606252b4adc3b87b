//! Pairs each task of one platform with the same task of the other.

use std::collections::{BTreeMap, BTreeSet};

use super::Term;
use super::load::{RunLoads, Standing};
use super::parameters::Coverage;
use super::spark::SparkRun;
use crate::error::{Error, Result};
use crate::stats::median;
use crate::trace::{Platform, Profile, ProfileRow, TaskKind};
use crate::units::{Seconds, stating};

/// About one sample of the agent's; anything shorter is not a measurement.
const SHORTEST_MS: f64 = 5.0;

/// What was measured on one platform.
#[derive(Default)]
pub struct Side {
    pub platform: Platform,
    pub profile: Profile,
    /// For each job: its benchmark, and its time before the first task and after the last.
    pub job_startups: Vec<(String, Seconds)>,
    pub coverage: Coverage,
    /// None for a profile CSV, which has no counters.
    pub run_loads: Vec<RunLoads>,
    /// None for a profile CSV, which lacks the time outside tasks.
    pub spark: Vec<SparkRun>,
    /// The part of the cluster that a benchmark's tasks could keep busy, where its size is known.
    pub busy_share: Option<f64>,
}

impl Side {
    /// The profile's rows for MapReduce.
    pub(super) fn rows(&self) -> impl Iterator<Item = &ProfileRow> {
        self.profile.rows.iter().filter(|row| !row.is_sparks())
    }
}

type TaskId<'a> = Option<(TaskKind, &'a str)>;

/// One term of one task, as the median over its repeats on each side.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub term: Term,
    pub benchmark: &'a str,
    pub task: TaskId<'a>,
    pub source_ms: f64,
    pub target_ms: f64,
}

impl Pair<'_> {
    pub fn is_long_enough(&self) -> bool {
        (self.source_ms * self.target_ms).sqrt() >= SHORTEST_MS
    }
}

/// Sorted by term, then by benchmark. Of variations, only the start-up is like the grid's.
pub fn pair<'a>(source: &'a Side, target: &'a Side) -> Result<Vec<Pair<'a>>> {
    require_same_tasks(source, target)?;
    let targets = samples(target);
    let variations = source.run_loads.iter().filter(|it| it.standing == Standing::Variation);
    let variations: BTreeSet<&str> = variations.map(|it| it.name.as_str()).collect();
    let pairs = samples(source).into_iter().filter_map(|(key, sources)| {
        let (term, benchmark, task) = key;
        let is_startup = matches!(term, Term::TaskStartup | Term::JobStartup);
        let runs = targets.get(&key).filter(|_| is_startup || !variations.contains(benchmark))?;
        let target_ms = median(runs);
        Some(Pair { term, benchmark, task, source_ms: median(&sources), target_ms })
    });
    Ok(pairs.collect())
}

fn samples(side: &Side) -> BTreeMap<(Term, &str, TaskId<'_>), Vec<f64>> {
    let mut samples = BTreeMap::<_, Vec<f64>>::new();
    for row in side.rows() {
        for (term, time) in Term::parts(&row.work) {
            let key = (term, row.benchmark.as_str(), Some((row.kind, row.task.as_str())));
            samples.entry(key).or_default().push(time.millis());
        }
    }
    for (benchmark, time) in &side.job_startups {
        samples.entry((Term::JobStartup, benchmark, None)).or_default().push(time.millis());
    }
    samples
}

fn require_same_tasks(source: &Side, target: &Side) -> Result<()> {
    fn tasks(side: &Side) -> BTreeSet<(&str, TaskKind, &str)> {
        side.rows().map(|row| (&*row.benchmark, row.kind, &*row.task)).collect()
    }
    let (sources, targets) = (tasks(source), tasks(target));
    let Some(&(benchmark, kind, task)) = sources.symmetric_difference(&targets).next() else {
        return Ok(());
    };
    let in_source = sources.contains(&(benchmark, kind, task));
    let (has, lacks, others) =
        if in_source { ("source", "target", &targets) } else { ("target", "source", &sources) };
    let what = if others.iter().any(|other| other.0 == benchmark) {
        let kind = if kind == TaskKind::Map { "map" } else { "reduce" };
        format!("{kind} {task} of benchmark {benchmark}")
    } else {
        format!("benchmark {benchmark}")
    };
    Err(Error::input(format!(
        "the two sides ran different suites: the {has} has {what} and the {lacks} does not \
         ({} no partner)",
        stating(sources.symmetric_difference(&targets).count(), "task", "has")
    ))
    .remedy("run the same suite on both platforms"))
}
