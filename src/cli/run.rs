use std::path::{Path, PathBuf};

use super::spending::Limits;
use super::{Ending, Output};
use crate::campaign::comparing::Options;
use crate::campaign::comparing_histories::compare_paths;
use crate::campaign::exposure::expected_time;
use crate::campaign::measure;
use crate::error::{Error, Result};
use crate::report::progress::Progress;
use crate::report::{job_comparison, runs};
use crate::spec::{ClusterSpec, MAX_REPEATS, Suite};
use crate::store::run::RunDirectory;
use crate::trace::Selection;
use crate::units::{Seconds, Share, factor};
use crate::warning::Warning;

/// Provision clusters, run a suite on each, store the timings and release them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff run old.yaml new.yaml --suite standard --out runs
  bakeoff run old.yaml new.yaml --suite tpcds --scale-factor 100
  bakeoff run old.yaml new.yaml --suite ours.yaml --sample 5%
  bakeoff run old.yaml --suite full --until-precision 5% --out runs/old
  bakeoff run new.yaml --like runs/old --out runs/new")]
pub struct Args {
    /// Cluster specs; they run side by side, and take turns where they share machines
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    #[command(flatten)]
    suite: SuiteChoice,
    /// Run the most informative benchmarks first, and stop once task times are known this closely
    #[arg(long, value_name = "SHARE")]
    until_precision: Option<Share>,
    /// Run exactly what this finished run did
    #[arg(long, value_name = "RUN", conflicts_with_all = ["suite", "repeat", "sample", "until_precision", "scale_factor", "queries", "tables"])]
    like: Option<PathBuf>,
    /// The run's directory; with several specs, the directory of their runs [default: bakeoff-runs/TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

/// It fills a cluster of any size. Idle cores would flatter a platform.
pub const USUAL_SUITE: &str = "standard";

#[derive(clap::Args)]
pub struct SuiteChoice {
    /// A suite's file, a directory of SQL files, or one of tpcds, tpch, spark-standard, spark-quick, standard, quick, varied, full, paper and applications
    #[arg(long, value_name = "FILE", default_value = USUAL_SUITE)]
    suite: PathBuf,
    /// The size of tpcds or tpch: roughly the gigabytes of its data as text [default: 1]
    #[arg(long, value_name = "N", value_parser = factor::parse)]
    scale_factor: Option<f64>,
    /// Run only these of the suite's queries, such as q1,q14,q2*
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    queries: Vec<String>,
    /// Run the queries on your tables: a directory or URI with a directory of Parquet files for each
    #[arg(long, value_name = "PATH")]
    tables: Option<String>,
    /// How often to run each job [default: the suite's repeats]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    repeat: Option<u32>,
    /// Run the suite's jobs and applications on this part of their input, so that the model learns how fast their own code runs
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "10%")]
    sample: Option<Share>,
}

impl SuiteChoice {
    pub fn load(&self) -> Result<Suite> {
        let mut suite = Suite::find(&self.suite)?;
        suite.scale_to("--scale-factor", self.scale_factor)?;
        if !self.queries.is_empty() {
            suite.change_queries("--queries", |queries| queries.select(&self.queries))?;
        }
        if let Some(tables) = &self.tables {
            suite.change_queries("--tables", |queries| {
                (queries.tables, queries.database) = (Some(tables.clone()), None);
                queries.place_beside(Path::new("suite"));
                Ok(())
            })?;
        }
        let suite = Suite { repeats: self.repeat.unwrap_or(suite.repeats), ..suite };
        match self.sample {
            Some(share) => suite.sampled(share),
            None => Ok(suite),
        }
    }
}

impl Args {
    fn jobs(&self) -> Result<(Suite, Option<Selection>)> {
        let Some(path) = &self.like else {
            return Ok((self.suite.load()?, self.until_precision.map(Selection::UntilPrecision)));
        };
        let first = RunDirectory::open(path)?;
        if !measure::is_finished(&first) {
            let remedy = "finish it with `bakeoff resume`";
            return Err(Error::input("the run is unfinished").in_file(path).remedy(remedy));
        }
        let is_selected = first.run.selection.is_some() && first.suite.queries.is_none();
        Ok((first.suite, is_selected.then(|| first.run.made())))
    }

    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let specs =
            self.specs.iter().map(|path| ClusterSpec::load(path)).collect::<Result<Vec<_>>>()?;
        let (suite, selection) = self.jobs()?;
        let runs: Vec<_> = specs.iter().map(|spec| (spec, &suite)).collect();
        let lifetime = self.limits.authorise(&runs, output)?;
        let expected = expected_time(&runs);
        let out = self.out.unwrap_or_else(stamped_directory);
        let mut directories = measure::create(specs, &suite, selection.as_ref(), &out)?;
        output.note(&format!(
            "running suite {} into {}; roughly {expected}",
            suite.name,
            out.display()
        ));
        complete(&mut directories, lifetime, output)
    }
}

pub(super) fn stamped_directory() -> PathBuf {
    format!("bakeoff-runs/{:.0}", jiff::Timestamp::now()).replace(':', "").into()
}

pub(super) fn complete(
    directories: &mut [RunDirectory],
    ttl: Seconds,
    output: &Output,
) -> Result<Ending> {
    let outcome = measure::complete(directories, ttl, &mut Progress::new())?;
    // Runs of queries are made to be compared, and what they lack is in the warnings already.
    let of_queries = outcome.runs.iter().filter(|run| run.queries.is_some());
    let paths = Vec::from_iter(of_queries.map(|run| run.directory.clone()));
    let comparison =
        (paths.len() > 1).then(|| compare_paths(&paths, &Options::default()).ok()).flatten();
    let notice = outcome.runs.iter().find_map(|run| run.queries.as_ref()?.notice.clone());
    output.result(&outcome, || {
        let compared = comparison.as_ref().map(job_comparison::text).or(notice);
        runs::summaries(&outcome.runs)
            + &compared.map(|text| format!("\n{text}")).unwrap_or_default()
    })?;
    let is_new = |warning: &&Warning| !outcome.warnings.contains(warning);
    output.warn(&Vec::from_iter(
        comparison.iter().flat_map(|it| &it.warnings).filter(is_new).cloned(),
    ));
    output.warn(&outcome.warnings);
    Ok(if outcome.unreleased { Ending::Unreleased } else { Ending::Done })
}
