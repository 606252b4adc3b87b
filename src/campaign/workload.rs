//! Loads the workload that a question names, alike for every command.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::spec::bakeoff::is_yaml;
use crate::spec::night::Night;
use crate::store::run::RunDirectory;
use crate::store::sources::{self, Options};
use crate::trace::Workload;
use crate::warning::Warning;

#[derive(Default)]
pub struct LoadedWorkload {
    /// Empty if no path was named.
    pub workload: Workload,
    pub night: Option<Night>,
    /// About files that could not be read whole.
    pub warnings: Vec<Warning>,
}

/// A YAML file among the paths is a night, and brings its histories with it.
pub fn load(paths: &[PathBuf], options: &Options) -> Result<LoadedWorkload> {
    let (nights, mut histories): (Vec<_>, Vec<_>) =
        paths.iter().cloned().partition(|path| is_yaml(path));
    if let [_, second, ..] = &nights[..] {
        return Err(Error::input("it is a second night")
            .in_file(second)
            .remedy("put all the jobs in one"));
    }
    let night = nights.first().map(|path| Night::load(path)).transpose()?;
    histories.extend(night.iter().flat_map(|night| night.histories.clone()));
    if histories.is_empty() {
        let Some(path) = nights.first() else { return Ok(LoadedWorkload::default()) };
        return Err(Error::input("it has no `histories`")
            .in_file(path)
            .remedy("list them there, or name them beside it"));
    }
    let mut reading = sources::read(&histories, options, |job| job)?;
    let warnings = std::mem::take(&mut reading.account.warnings);
    let mut workload = reading.into_workload();
    // A run knows its platform, so that a model from another one can be refused.
    if let [path] = &histories[..]
        && let Ok(directory) = RunDirectory::open(path)
    {
        workload.platform = directory.run.platform.is_some().then(|| directory.platform());
        workload.workers = Some(directory.run.workers);
    }
    Ok(LoadedWorkload { workload, night, warnings })
}
