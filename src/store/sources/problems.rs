//! The files that were not read, or not wholly, and how the user hears of them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Fault};
use crate::history::{Foreign, KNOWN_KINDS};
use crate::units::{counted, stating};
use crate::warning::{Warning, WarningKind};

/// Files of one foreign kind that are named on the terminal; a log bucket holds thousands.
const NAMED_OF_A_KIND: usize = 10;
const NAMED_IN_AN_ERROR: usize = 20;
/// How Spark, MapReduce and Tez begin the names of their histories.
const HISTORY_NAMES: [&str; 9] =
    ["application_", "app-", "local-", "spark-", "eventlog", "events_", "job_", "dag_", "history"];
const DOCUMENTS: [&str; 10] =
    ["md", "txt", "json", "xml", "html", "csv", "tsv", "yaml", "yml", "sh"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub path: String,
    pub kind: ProblemKind,
    pub cause: String,
    pub remedy: Option<String>,
    #[serde(skip)]
    fault: Fault,
    /// Whether the file is the history of one job, which the filters leave out.
    #[serde(skip)]
    pub(super) is_filtered_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// Not a history of any kind that can be read.
    Foreign,
    /// It gave no job.
    Unreadable,
    /// It gave what could be saved.
    Damaged,
}

impl Problem {
    pub fn foreign(path: impl Display, foreign: Foreign) -> Self {
        let error = Error::input(format!("it is {}", foreign.name)).remedy(foreign.remedy);
        Self::new(ProblemKind::Foreign, error.at(path))
    }

    pub fn unreadable(error: Error) -> Self {
        Self::new(ProblemKind::Unreadable, error)
    }

    pub fn of_archive(archive: impl Display, cause: impl Display) -> Self {
        let remedy = "copy it again from its source, or unpack it";
        Self::unreadable(Error::input(cause).at(archive).remedy(remedy))
    }

    pub fn new(kind: ProblemKind, error: Error) -> Self {
        let Error { fault, place, cause, remedy } = error;
        Self { path: place.unwrap_or_default(), kind, cause, remedy, fault, is_filtered_out: false }
    }

    /// Whether a job that the user asked for may be lost with it. An empty or garbled log is a
    /// foreign file, as are the notes and the daemons' logs beside it, so its name and place decide.
    pub fn may_hide_a_job(&self, sources: &[PathBuf]) -> bool {
        if self.kind != ProblemKind::Foreign {
            return !self.is_filtered_out;
        }
        let path = Path::new(&self.path);
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_document = name.starts_with(['.', '_'])
            || name.starts_with("readme")
            || name.rsplit_once('.').is_some_and(|(_, ending)| DOCUMENTS.contains(&ending));
        let is_at_top =
            sources.iter().any(|source| path.ancestors().take(2).any(|it| it == source));
        !is_document && (is_at_top || HISTORY_NAMES.iter().any(|start| name.starts_with(start)))
    }

    fn line(&self) -> String {
        format!("{}: {}", self.path, self.cause)
    }

    fn warning(&self) -> Warning {
        let kind = match self.kind {
            ProblemKind::Foreign => WarningKind::ForeignFile,
            ProblemKind::Unreadable => WarningKind::UnreadableFile,
            ProblemKind::Damaged => WarningKind::DamagedFile,
        };
        Warning::new(kind, &self.cause).about_file(&self.path)
    }
}

pub fn warnings(problems: &[Problem], files: usize) -> Vec<Warning> {
    let with_remedy = |mut warning: Warning, problem: &Problem| {
        warning.text.extend(problem.remedy.iter().map(|remedy| format!("; {remedy}")));
        warning
    };
    let mut warnings = Vec::new();
    let mut foreign: BTreeMap<&str, Vec<&Problem>> = BTreeMap::new();
    for problem in problems {
        match problem.kind {
            ProblemKind::Foreign => foreign.entry(&problem.cause).or_default().push(problem),
            _ => warnings.push(with_remedy(problem.warning(), problem)),
        }
    }
    for alike in foreign.into_values() {
        let mut named: Vec<_> =
            alike.iter().take(NAMED_OF_A_KIND).map(|one| one.warning()).collect();
        if let more @ 1.. = alike.len() - named.len() {
            let text = format!(
                "{} like these; `inspect --json` lists them",
                stating(more, "more file", "is")
            );
            named.push(Warning::new(WarningKind::ForeignFile, text));
        }
        let last = named.pop().map(|warning| with_remedy(warning, alike[0]));
        warnings.extend(named.into_iter().chain(last));
    }
    let skipped = problems.iter().filter(|problem| problem.kind != ProblemKind::Damaged).count();
    if skipped > 0 {
        let message = format!(
            "skipped {skipped} of {}; if they hold jobs, a cluster sized without them \
             is too small",
            counted(files, "file")
        );
        warnings.push(Warning::new(WarningKind::FilesSkipped, message));
    }
    warnings
}

/// The error for `--strict`, or for sources that gave no job at all.
pub fn refusal(problems: &[Problem], headline: &str, remedy: Option<&str>) -> Error {
    let first_remedy = problems.iter().find_map(|problem| problem.remedy.as_deref());
    let remedy = remedy.or(first_remedy).unwrap_or(KNOWN_KINDS);
    let mut error = match problems {
        [only] => Error::input(&only.cause).at(&only.path),
        _ => {
            let mut lines = vec![headline.to_owned()];
            lines.extend(problems.iter().take(NAMED_IN_AN_ERROR).map(Problem::line));
            if let more @ 1.. = problems.len().saturating_sub(NAMED_IN_AN_ERROR) {
                lines.push(format!("and {more} more"));
            }
            Error::input(lines.join("\n  "))
        }
    };
    if problems.iter().any(|problem| problem.fault == Fault::Infrastructure) {
        error.fault = Fault::Infrastructure;
    }
    error.remedy(remedy)
}
