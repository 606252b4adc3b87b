use std::path::PathBuf;

use super::asking::{Asking, Types};
use super::{Ending, Output, Product};
use crate::campaign::contents::Contents;
use crate::campaign::review::{self, files};
use crate::error::{Error, Result};
use crate::history::{Pattern, pattern};
use crate::report::{self, html};
use crate::spec::bakeoff::is_yaml;
use crate::store;
use crate::units::{Seconds, counted};

/// The terminal shows so many warnings, and counts the rest.
const MOST_WARNINGS: usize = 4;

/// Find what each job costs a month, and the changes that would save most
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff advise s3://logs/spark/ --write advice/
  bakeoff advise spark-logs/ --from m5.xlarge --types '!arm'
  bakeoff advise spark-logs/ --deadline 2h --job-deadline 'billing-*=30min'

Each run is held to its job's deadline. Without one, a job may not get slower than it is today.
bakeoff changes no cluster itself.")]
#[command(mut_arg("paths", |paths| paths.value_name("LOGS")))]
#[command(mut_arg("deadline", |it| it.help("How long a run of any job may take, such as 90min [default: as long as today]")))]
#[command(mut_arg("each_job", |it| it.hide(true)))]
#[command(mut_arg("today", |it| it.help("The spec of the one cluster that ran the jobs [default: what the logs show]")))]
pub struct Args {
    /// Write the files that apply each job's advice, and a page about all jobs, into this directory
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Replace files in that directory even if they have been edited
    #[arg(long, requires = "write")]
    force: bool,
    /// Write only the page, to this file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The deadline of some jobs, such as 'etl-*=2h'; may be repeated
    #[arg(long, value_name = "JOB=T", value_parser = rule::<Seconds>)]
    job_deadline: Vec<(Pattern, Seconds)>,
    /// The types that some jobs may use, such as 'etl-*=r*,!arm'; may be repeated
    #[arg(long, value_name = "JOB=GLOB", value_parser = rule::<String>)]
    job_types: Vec<(Pattern, String)>,
    /// The type that some jobs ran on, such as 'etl-*=r5.2xlarge'; may be repeated
    #[arg(long, value_name = "JOB=TYPE", value_parser = rule::<String>)]
    job_from: Vec<(Pattern, String)>,
    #[command(flatten)]
    types: Types,
    #[command(flatten)]
    asking: Asking,
}

/// A job's name may have `=` in it, and a value has none.
fn rule<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<(Pattern, T), String> {
    let (job, value) = text.rsplit_once('=').ok_or("write a job's name, then =, then the value")?;
    let value = value.trim().parse().map_err(|error: T::Err| error.to_string())?;
    Ok((pattern(job.trim()).map_err(|error| error.to_string())?, value))
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        self.out.iter().try_for_each(|path| output.may_save(path, Product::PAGE))?;
        let sources = &self.asking.changes.sources;
        if let Some(night) = sources.paths.iter().find(|path| is_yaml(path)) {
            return Err(Error::input("it is not a log")
                .in_file(night)
                .remedy("give a cluster's spec to --today, and a night to `bakeoff shortlist`"));
        }
        let mut brief = self.asking.brief(&self.types, output)?;
        let as_list =
            |(job, types): (Pattern, String)| (job, types.split(',').map(str::to_owned).collect());
        brief.types.rules = self.job_types.into_iter().map(as_list).collect();
        (brief.deadlines.rules, brief.from.rules) = (self.job_deadline, self.job_from);
        let mut reviewed = review::of_logs(&sources.paths, sources.options(), &mut brief)?;

        let mut to_write = Vec::new();
        if self.write.is_some() {
            to_write = files::of(&mut reviewed, &brief, report::review::notes);
        }
        let contents = Contents::of_review(sources.paths.clone(), reviewed.review);
        if let Some(directory) = &self.write {
            to_write.push(("report.html".into(), html::page(&contents).html));
            store::advice::write(directory, &to_write, self.force)?;
        }
        if let Some(path) = &self.out {
            super::report::write(&contents, path, output)?;
        }
        let Some(review) = &contents.review else { return Ok(Ending::Done) };
        output.result(review, || report::review::text(review, self.write.as_deref()))?;
        let (shown, rest) = review.warnings.split_at(review.warnings.len().min(MOST_WARNINGS));
        output.warn(shown);
        if !rest.is_empty() {
            output.note(&format!(
                "The page and --json have {}.",
                counted(rest.len(), "more warning")
            ));
        }
        Ok(Ending::Done)
    }
}
