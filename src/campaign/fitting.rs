//! Fits a model between two runs or profiles.

use std::path::Path;

use crate::bench::Measured;
use crate::error::{Error, Result};
use crate::history::profile_csv;
use crate::model::{self, Method, Model, Side};
use crate::spec::Suite;
use crate::store::run::RunDirectory;
use crate::trace::Platform;

/// Each path is a run's directory or a profile CSV.
pub fn fit_paths(source: &Path, target: &Path, method: Method) -> Result<Model> {
    let ((source, source_suite), (target, target_suite)) = (side(source)?, side(target)?);
    if let Some((ours, theirs)) = source_suite.zip(target_suite) {
        let differences = ours.differences(&theirs);
        if !differences.is_empty() {
            return Err(Error::input(format!(
                "the runs are of different suites: {}",
                differences.join("; ")
            ))
            .remedy("run the target again, with --suite naming the source's suite.yaml"));
        }
    }
    model::fit(&source, &target, method)
}

fn side(path: &Path) -> Result<(Side, Option<Suite>)> {
    if !path.is_dir() {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let platform = Platform { name, ..Platform::default() };
        let (profile, (job_startups, coverage)) = (profile_csv::read(path)?, Default::default());
        return Ok((Side { platform, profile, job_startups, coverage }, None));
    }
    match &RunDirectory::open_all(path)?[..] {
        [run] => Ok((Measured::read(run)?.side()?, Some(run.suite.clone()))),
        runs => Err(Error::input(format!("it holds {} runs", runs.len()))
            .in_file(path)
            .remedy(format!("name one, such as {}", runs[0].path.display()))),
    }
}
