//! Reads every history under some paths, in parallel, into one set of jobs.

mod archive;
mod copies;
mod emr;
mod grouping;
mod listing;
mod location;
mod outline_cache;
mod outlines;
mod problems;
mod server;
mod unit;

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

pub use outlines::Logs;
pub use problems::{Problem, ProblemKind};

use super::workload::Header;
use crate::error::{Error, Result};
use crate::history::phases::{self, Rates};
use crate::history::{Filter, Kind};
use crate::trace::{Job, Workload};
use crate::units::counted;
use crate::units::{Seconds, stating};
use crate::warning::{Warning, WarningKind};
use copies::Sighting;
use listing::Listing;
use location::Origin;

/// Requests to S3 at a time.
const REMOTE_READERS: usize = 16;

#[derive(Default)]
pub struct Options {
    pub filter: Filter,
    /// Fail if any file is foreign, damaged or unfinished.
    pub strict: bool,
    /// Whether histories that give no job, or none that passes the filters, are a result and no error.
    pub may_find_no_job: bool,
    /// Whether the user pays for requests to buckets that ask for that.
    pub requester_pays: bool,
    /// The source platform's own rates, for phases that must be estimated.
    pub rates: Option<Rates>,
}

/// What a caller keeps of each job. The job itself is dropped as soon as it is read.
pub trait Kept: Send {
    fn id(&mut self) -> &mut String;

    /// The job is an application's last attempt, and the earlier ones ran this long.
    fn follows_attempts(&mut self, _lost: Seconds) {}

    /// Parts of the job's history may have been lost.
    fn comes_from_damaged_file(&mut self) {}
}

impl Kept for Job {
    fn id(&mut self) -> &mut String {
        &mut self.id
    }

    fn follows_attempts(&mut self, lost: Seconds) {
        self.earlier_attempts = Some(lost);
    }
}

pub struct Reading<T> {
    /// In order of arrival.
    pub jobs: Vec<T>,
    pub header: Header,
    /// The local workload files that were among the sources.
    pub workload_files: Vec<PathBuf>,
    pub account: Account,
}

/// What became of the files.
#[derive(serde::Serialize)]
pub struct Account {
    /// Histories and foreign files; configurations and checksums are not counted.
    pub files: usize,
    pub duplicates: usize,
    pub filtered_out: usize,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Warning>,
}

impl Reading<Job> {
    pub fn into_workload(self) -> Workload {
        Workload { platform: self.header.platform, workers: self.header.workers, jobs: self.jobs }
    }
}

/// Threads for requests, which spend their time waiting.
fn waiting_pool(threads: usize) -> Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::infrastructure)
}

/// Runs `read` on threads enough for these histories.
fn with_readers<T: Send>(units: &[grouping::Unit], read: impl FnOnce() -> T + Send) -> Result<T> {
    match units.iter().any(|unit| unit.parts[0].is_remote()) {
        true => Ok(waiting_pool(REMOTE_READERS)?.install(read)),
        false => Ok(read()),
    }
}

/// Every job under `paths`. Damaged files pass in silence; `read` reports them.
pub fn read_paths(paths: &[PathBuf]) -> Result<Workload> {
    Ok(read(paths, &Options::default(), |job| job)?.into_workload())
}

pub fn read<T: Kept>(
    paths: &[PathBuf],
    options: &Options,
    keep: impl Fn(Job) -> T + Sync,
) -> Result<Reading<T>> {
    let listing = Listing::of(paths, options)?;
    let (units, configurations) = grouping::group(&listing);
    let read_unit = |place: usize| {
        let (mut jobs, mut filtered_out) = (Vec::new(), Vec::new());
        let findings =
            unit::read(&units[place], &configurations, &options.filter.naming, &mut |job, kind| {
                match options.filter.admits(&job) {
                    true => {
                        let job = with_phases(job, kind, options);
                        jobs.push((Sighting::of(&job), keep(job)));
                    }
                    false => filtered_out.push(job.task_time()),
                }
            });
        Yield { jobs, filtered_out, findings }
    };
    gather(paths, options, listing, &units, read_unit)
}

/// A workload file keeps the estimates that it was imported with.
fn with_phases(mut job: Job, kind: Kind, options: &Options) -> Job {
    match &options.rates {
        Some(rates) => phases::estimate(&mut job, rates),
        None if kind != Kind::Stored => phases::estimate(&mut job, &Rates::default()),
        None => {}
    }
    job
}

/// What one history gave.
struct Yield<T> {
    jobs: Vec<(Sighting, T)>,
    /// The task time of each job that the filters leave out.
    filtered_out: Vec<Seconds>,
    findings: unit::Findings,
}

/// `read_unit` takes a place among `units`.
fn gather<T: Kept>(
    paths: &[PathBuf],
    options: &Options,
    listing: Listing,
    units: &[grouping::Unit],
    read_unit: impl Fn(usize) -> Yield<T> + Sync,
) -> Result<Reading<T>> {
    let naming = &options.filter.naming;
    let settle_unit = |(place, unit): (usize, &grouping::Unit)| {
        let Yield { mut jobs, filtered_out, mut findings } = read_unit(place);
        jobs.shrink_to_fit();
        let is_workload_file =
            findings.header.is_some() && matches!(unit.parts[0].origin, Origin::Local);
        for problem in &mut findings.problems {
            problem.is_filtered_out = jobs.is_empty() && filtered_out.len() == 1;
        }
        if !findings.problems.is_empty() {
            jobs.iter_mut().for_each(|(_, kept)| kept.comes_from_damaged_file());
        }
        let described =
            listing.described.iter().find(|it| unit.parts[0].to_string().starts_with(&it.0));
        findings.header = findings.header.or(described.map(|it| it.1.clone()));
        (jobs, filtered_out, findings, is_workload_file)
    };
    let read_all =
        || units.par_iter().enumerate().with_max_len(8).map(settle_unit).collect::<Vec<_>>();
    let outcomes = with_readers(units, read_all)?;

    let mut problems = listing.problems;
    let (mut files, mut filtered_out) = (problems.len(), listing.filtered_out);
    let (mut refused, mut workload_files) = (BTreeSet::new(), Vec::new());
    let mut work_left_out = Seconds::ZERO;
    let (mut sightings, mut headers) = (Vec::new(), Vec::new());
    let mut has_given_name = false;
    for (unit, (jobs, dropped, findings, is_workload_file)) in units.iter().zip(outcomes) {
        let file = &unit.parts[0];
        // Which of an archive's files were read before the limit was reached is a matter of chance.
        if let Some(allowance) = file.allowance().filter(|allowance| allowance.is_exceeded()) {
            if refused.insert(&allowance.archive) {
                problems.push(Problem::of_archive(&allowance.archive, allowance.refusal()));
                files += 1;
            }
            continue;
        }
        workload_files.extend(is_workload_file.then(|| file.path.clone()));
        has_given_name |= findings.has_given_name;
        files += usize::from(jobs.len() + dropped.len() + findings.problems.len() > 0);
        filtered_out += dropped.len();
        work_left_out += dropped.into_iter().sum();
        headers.extend((!jobs.is_empty()).then(|| findings.header.unwrap_or_default()));
        sightings.push(jobs);
        problems.extend(findings.problems);
    }
    let distinct = copies::distinct(sightings.into_iter().flatten());
    let saw_histories = filtered_out > 0 || problems.iter().any(|it| it.may_hide_a_job(paths));
    let lacks_jobs = distinct.jobs.is_empty() && !(options.may_find_no_job && saw_histories);
    if lacks_jobs && filtered_out == 0 {
        let named = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>();
        let headline = format!("no job history could be read in {}", named.join(", "));
        return Err(problems::refusal(&problems, &headline, None));
    }
    if options.strict && !problems.is_empty() {
        let headline =
            format!("{} foreign, damaged or unfinished", stating(problems.len(), "file", "is"));
        let remedy = "leave out --strict to go on with what can be read";
        return Err(problems::refusal(&problems, &headline, Some(remedy)));
    }
    naming.require_use(has_given_name || distinct.jobs.is_empty() && !lacks_jobs)?;
    if lacks_jobs {
        return Err(Error::input(format!(
            "of {}, none passes the filters",
            counted(filtered_out, "job")
        ))
        .remedy("run `bakeoff inspect` without them to see the jobs' times and names"));
    }
    tracing::info!(
        "read {} job(s) from {files} file(s); left out {} copies and {filtered_out} by filters; {} problem(s)",
        distinct.jobs.len(),
        distinct.copies,
        problems.len()
    );
    let mut warnings = problems::warnings(&problems, files);
    warnings.extend(distinct.warnings);
    if filtered_out > 0 {
        let share = work_left_out / (work_left_out + distinct.task_time).max(Seconds(1e-9));
        let text = match listing.filtered_out {
            0 => format!(
                "the filters leave out {}, with {:.1}% of all the task time",
                counted(filtered_out, "job"),
                share * 100.0
            ),
            _ => format!(
                "the filters leave out {}. Their task time is unknown, since they were not downloaded",
                counted(filtered_out, "job")
            ),
        };
        warnings.push(Warning::new(WarningKind::FilteredOut, text));
    }
    let header = Header::merged(headers, &mut warnings)?;
    let named = |(id, mut job): (String, T)| {
        *job.id() = id;
        job
    };
    Ok(Reading {
        jobs: distinct.jobs.into_iter().map(named).collect(),
        header,
        workload_files,
        account: Account { files, duplicates: distinct.copies, filtered_out, problems, warnings },
    })
}
