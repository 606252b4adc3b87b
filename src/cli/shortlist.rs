use super::asking::{Asking, Types, leave_out_unfinished};
use super::{Ending, Output};
use crate::advise::answer;
use crate::error::Result;
use crate::report;

/// Rank instance types and sizes without renting any, and name the next one to try
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff shortlist spark-logs/ --from m5.xlarge --deadline 2h
  bakeoff shortlist run-times.csv --types 'm7g.*,r7g.*' --deadline 20min

Without a deadline, clusters keep about as many vCPUs as the jobs have run on.
Exits with 3 if every option is likely to miss the deadline.")]
#[command(mut_arg("paths", |paths| paths.help(
    "Histories or workload files, a table of run times, or both"
)))]
pub struct Args {
    #[command(flatten)]
    types: Types,
    #[command(flatten)]
    asking: Asking,
}

impl Args {
    pub(super) fn execute(mut self, output: &Output) -> Result<Ending> {
        let mut asked = self.asking.load(output)?;
        leave_out_unfinished(&mut asked, output)?;
        let found = answer(&self.types.question(&self.asking, &asked)?)?;
        output.result(&report::shortlist::document(&found), || report::shortlist::text(&found))?;
        output.warn(&found.warnings);
        Ok(if found.is_out_of_reach() { Ending::No } else { Ending::Done })
    }
}
