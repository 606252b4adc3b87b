use std::path::PathBuf;

use super::run::complete;
use super::spending::Limits;
use super::{Ending, Output};
use crate::campaign::measure;
use crate::cluster::lease::Held;
use crate::error::Result;
use crate::spec::{ClusterSpec, secrets};
use crate::store::run::RunDirectory;

/// Go on with a run, repeating no finished benchmark
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bakeoff resume runs")]
pub struct Args {
    /// A run's directory, or a directory of runs
    run: PathBuf,
    /// The spec that a run began with, if it held secrets, which a run does not store
    #[arg(long = "spec", value_name = "SPEC")]
    originals: Vec<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let mut directories = RunDirectory::open_all(&self.run)?;
        directories.iter().try_for_each(|directory| directory.lock().map(drop))?;
        // What the interrupted run left behind would be billed, or compete with the new cluster.
        let (stale, _) = Held::stale()?;
        let mut unreleased = Vec::new();
        for held in stale {
            let platform = held.lease.platform.clone();
            unreleased.extend(held.release().err().map(|warning| (platform, warning)));
        }
        let (platforms, warnings): (Vec<_>, Vec<_>) = unreleased.into_iter().unzip();
        output.warn(&warnings);

        let originals = self.originals.iter().map(|path| ClusterSpec::load(path));
        let originals = originals.collect::<Result<Vec<_>>>()?;
        let mut runs = Vec::new();
        for directory in directories.iter_mut().filter(|run| !measure::is_finished(run)) {
            if directory.spec.rents_nodes() && platforms.contains(&directory.spec.name) {
                let why = "No second cluster is started while the first may still be running.";
                let document =
                    serde_json::json!({"runs": [], "warnings": warnings, "unreleased": true});
                output.result(&document, || why.to_owned())?;
                return Ok(Ending::Unreleased);
            }
            directory.spec = secrets::restored(&directory.spec, &originals)?;
            runs.push((&directory.spec, &directory.suite));
        }
        let lifetime = self.limits.authorise_rest(&runs, output)?;
        runs.into_iter().try_for_each(|(spec, suite)| measure::require_ready(spec, suite))?;
        let ending = complete(&mut directories, lifetime, output)?;
        Ok(if warnings.is_empty() { ending } else { Ending::Unreleased })
    }
}
