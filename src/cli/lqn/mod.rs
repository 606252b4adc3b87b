mod calibrate;
mod convert;
mod model;
pub(super) mod predict;
mod simulate;

use super::{Ending, Output};
use crate::error::Result;

/// Convert, calibrate and simulate architecture models and layered queueing networks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bakeoff lqn simulate specs/architecture/pipeline.yaml")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Convert(convert::Args),
    Simulate(simulate::Args),
    Calibrate(calibrate::Args),
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        match self.command {
            Command::Convert(args) => args.execute(output),
            Command::Simulate(args) => args.execute(output),
            Command::Calibrate(args) => args.execute(output),
        }
        .map(|()| Ending::Done)
    }
}
