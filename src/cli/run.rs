use std::path::PathBuf;

use super::spending::Limits;
use super::{Ending, Output};
use crate::campaign::exposure::expected_time;
use crate::campaign::measure;
use crate::error::Result;
use crate::report::progress::Progress;
use crate::report::runs;
use crate::spec::{ClusterSpec, MAX_REPEATS, Suite};
use crate::store::run::RunDirectory;
use crate::units::Seconds;

/// Provision clusters, run a suite on each, store the timings and release them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bakeoff run old.yaml new.yaml --suite quick --out runs")]
pub struct Args {
    /// Cluster specs; they run side by side, and take turns where they share machines
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    #[command(flatten)]
    suite: SuiteChoice,
    /// The run's directory; with several specs, the directory of their runs [default: bakeoff-runs/TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
pub struct SuiteChoice {
    /// A suite's file, or one of quick, full and paper
    #[arg(long, value_name = "FILE", default_value = "quick")]
    suite: PathBuf,
    /// How often to run each job [default: the suite's repeats]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    repeat: Option<u32>,
}

impl SuiteChoice {
    pub fn load(&self) -> Result<Suite> {
        let suite = Suite::find(&self.suite)?;
        Ok(Suite { repeats: self.repeat.unwrap_or(suite.repeats), ..suite })
    }
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let specs =
            self.specs.iter().map(|path| ClusterSpec::load(path)).collect::<Result<Vec<_>>>()?;
        let suite = self.suite.load()?;
        let runs: Vec<_> = specs.iter().map(|spec| (spec, &suite)).collect();
        let lifetime = self.limits.authorise(&runs, output)?;
        let expected = expected_time(&runs);
        let out = self.out.unwrap_or_else(stamped_directory);
        let mut directories = measure::create(specs, &suite, &out)?;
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
    output.result(&outcome, || {
        outcome.runs.iter().map(runs::summary).collect::<Vec<_>>().join("\n")
    })?;
    output.warn(&outcome.warnings);
    Ok(if outcome.unreleased { Ending::Unreleased } else { Ending::Done })
}
