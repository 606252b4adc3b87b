use std::path::PathBuf;

use super::{Ending, Output};
use crate::campaign::validation;
use crate::error::Result;
use crate::report;

/// Show predictions beside measurements that they were not made from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff validate pairs.tsv
  bakeoff validate history/ --replay --min-maps 20")]
pub struct Args {
    /// A table of pairs of runs, or a directory that holds one as pairs.tsv
    path: PathBuf,
    /// Take PATH for histories, and replay each job on the cluster that it ran on
    #[arg(long)]
    replay: bool,
    /// Replay only jobs with at least this many maps
    #[arg(long, value_name = "N", default_value_t = 1, requires = "replay")]
    min_maps: usize,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let validation = if self.replay {
            validation::of_replays(&self.path, self.min_maps)?
        } else {
            validation::of_path(&self.path)?
        };
        output.result(&validation, || report::validation::text(&validation))?;
        Ok(Ending::Done)
    }
}
