use std::path::{Component, Path, PathBuf};

use super::sources::Sources;
use super::{Ending, Output};
use crate::address;
use crate::cli::Product;
use crate::error::Result;
use crate::night::{Proposal, Wish, propose};
use crate::report::text::percent;
use crate::spec;
use crate::units::counted;
use crate::units::{Seconds, stating};

const PREAMBLE: &str = "\
# One night, for `bakeoff predict` and `bakeoff size`. Times count from its start.
# Each `after` is a guess from one job beginning as another ended: check them.
# Unless you gave one, each `deadline` is the latest finish that was seen, rounded up.
";

/// Turn many days of histories into one typical or worst nightly batch, as a YAML file to edit
#[derive(clap::Args)]
#[command(after_help = "Example:
  bakeoff night history/ --worst --deadline 6h -o night.yaml
  bakeoff size night.yaml")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Where to write the night [default: standard output]
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it has been edited
    #[arg(long)]
    force: bool,
    /// Take each job's heaviest run, and the heaviest night's one-off jobs too
    #[arg(long)]
    worst: bool,
    /// Take a job to depend on one that ended at most this long before it began
    #[arg(long, value_name = "T", default_value = "60s")]
    chain_gap: Seconds,
    /// How long after the batch's start every chain of jobs must have ended
    #[arg(long, value_name = "T")]
    deadline: Option<Seconds>,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let Self { worst, chain_gap, deadline, .. } = self;
        let mut proposal =
            propose(&self.sources.load(output)?, &Wish { worst, chain_gap, deadline })?;
        for path in &self.sources.paths {
            if address::is_concealed(path) {
                output.note(&format!(
                    "The night leaves out {}, whose path may hold a token. Name that server beside the night.",
                    path.display()
                ));
            } else {
                proposal.night.histories.push(as_seen_from(self.output.as_deref(), path));
            }
        }
        let yaml = format!("{PREAMBLE}{}", spec::yaml::to_text(&proposal.night)?);
        if let Some(path) = &self.output {
            output.save(path, Product::NIGHT.forced(self.force), &yaml)?;
            output.result(&proposal, || summary(&proposal))?;
        } else {
            output.result(&proposal, || yaml)?;
            output.note(&summary(&proposal));
        }
        Ok(Ending::Done)
    }
}

/// A history's path as the night's file must spell it: relative if it lies beside or below it.
fn as_seen_from(night: Option<&Path>, history: &Path) -> PathBuf {
    // What is not a file is a bucket, a server or a cluster.
    let absolute = |path| std::path::absolute(path).ok().filter(|_| history.exists());
    let Some(full) = absolute(history) else { return history.to_owned() };
    let night = night.and_then(absolute);
    let within = night.as_deref().and_then(|night| full.strip_prefix(night.parent()?).ok());
    within.map_or(full.clone(), |path| Path::new(&Component::CurDir).join(path))
}

fn summary(proposal: &Proposal) -> String {
    let Proposal { nights_seen, runs_left_out, work_left_out, runs_unusable, work_unusable, night } =
        proposal;
    let chained = night.jobs.iter().filter(|job| !job.after.is_empty()).count();
    format!(
        "{} from {}; {} another.\nLeft out: {} of jobs that seldom recur ({} of the task time), and {runs_unusable} that did not succeed ({}).",
        counted(night.jobs.len(), "job"),
        counted(nights_seen, "night"),
        stating(chained, "job", "follows"),
        counted(runs_left_out, "run"),
        percent(*work_left_out),
        percent(*work_unusable)
    )
}
