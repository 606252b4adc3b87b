use std::path::PathBuf;

use super::{Ending, Output};
use crate::campaign::nightly::check_run;
use crate::decide::check::{Criteria, Verdict};
use crate::error::Result;
use crate::report::{self, check_files};
use crate::store::file;

/// Judge tonight's run against earlier nights: pass, regression or inconclusive
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff check tonight --baseline nights
  bakeoff check tonight --baseline nights --min-change 10% --junit check.xml

Exits with 3 on a regression, and with 4 if it cannot tell.")]
pub struct Args {
    /// Tonight's run, or its profile CSV
    run: PathBuf,
    /// Earlier runs or profile CSVs, directories of them, or s3:// prefixes
    #[arg(long, required = true, num_args = 1.., value_name = "RUN")]
    baseline: Vec<PathBuf>,
    /// The smallest slowdown that matters
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = fraction)]
    min_change: f64,
    /// Pass only if a slowdown of this size is ruled out in every phase that takes 5% of the time
    #[arg(long, value_name = "PERCENT", default_value = "100%", value_parser = fraction)]
    rule_out: f64,
    /// Judge against at most this many of the latest nights
    #[arg(long, value_name = "N", default_value_t = Criteria::DEFAULT.window as u32, value_parser = clap::value_parser!(u32).range(3..))]
    window: u32,
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a Markdown summary to this file
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write tonight's times to this file, as JSON for Bencher
    #[arg(long, value_name = "FILE")]
    bencher: Option<PathBuf>,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let Self { min_change, rule_out, window, .. } = self;
        let criteria =
            Criteria { min_change, rule_out: rule_out.max(min_change), window: window as usize };
        let check = check_run(&self.run, &self.baseline, &criteria)?;
        if let Some(path) = &self.junit {
            file::write_with(path, |out| check_files::junit(&check, out))?;
        }
        if let Some(path) = &self.markdown {
            file::write(path, check_files::markdown(&check))?;
        }
        if let Some(path) = &self.bencher {
            file::write(path, format!("{:#}\n", check_files::bencher(&check)))?;
        }
        output.result(&check, || report::check::text(&check))?;
        output.warn(&check.warnings);
        Ok(match check.verdict {
            Verdict::Pass => Ending::Done,
            Verdict::Inconclusive => Ending::Inconclusive,
            Verdict::Regression => Ending::No,
        })
    }
}

/// Reads `5%` or `0.05`. A bare 5 could be either.
fn fraction(text: &str) -> Result<f64, &'static str> {
    let parsed = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>().ok().map(|number| number / 100.0),
        None => text.trim().parse().ok().filter(|number| *number < 1.0),
    };
    parsed
        .filter(|it| (0.0..=1000.0).contains(it))
        .ok_or("write a percentage with its sign, such as 5%")
}
