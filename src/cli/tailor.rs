use std::path::PathBuf;

use clap::value_parser;

use super::sources::{SourceProfile, Sources};
use super::{Ending, Output};
use crate::campaign::tailoring;
use crate::error::Result;
use crate::model::parameters::{Observation, observe};
use crate::model::tailor::{Calibration, Shape, tailor};
use crate::report;
use crate::store::sources::Kept;

/// Derive a benchmark suite that resembles your jobs
#[derive(clap::Args)]
#[command(after_help = "Example:
  bakeoff tailor history/ --profile runs/old -o ours.yaml")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Where to write the suite [default: standard output]
    #[arg(short, long = "out", value_name = "SUITE")]
    out: Option<PathBuf>,
    /// The most values of each parameter; its square is the most benchmarks
    #[arg(long, value_name = "K", default_value_t = 4, value_parser = value_parser!(u32).range(1..=16))]
    clusters: u32,
    /// Map tasks in each benchmark
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=10_000))]
    maps: u32,
    /// Reduce tasks in each benchmark
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=10_000))]
    reduces: u32,
    #[command(flatten)]
    profile: SourceProfile,
}

/// All that is kept of a job, so that months of histories fit in memory.
struct Observed(String, Vec<Observation>);

impl Kept for Observed {
    fn id(&mut self) -> &mut String {
        &mut self.0
    }
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let calibration =
            self.profile.run().map_or(Ok(Calibration::NOMINAL), tailoring::calibrate)?;
        let keep = |job: crate::trace::Job| Observed(job.id.clone(), observe(&job));
        let jobs = self.sources.read(output, self.profile.rates()?, keep)?.jobs;
        let seen: Vec<Observation> = jobs.into_iter().flat_map(|job| job.1).collect();
        let Self { maps, reduces, clusters, .. } = self;
        let tailored = tailor(&seen, Shape { maps, reduces, clusters }, calibration)?;
        let suite = tailoring::suite_text(&tailored)?;
        if let Some(path) = &self.out {
            tailoring::save(path, &suite)?;
            output.result(&tailored, || report::tailoring::text(&tailored))?;
        } else {
            output.result(&tailored, || suite)?;
        }
        output.warn(&tailored.warnings);
        Ok(Ending::Done)
    }
}
