//! Tells runs, profiles, models and experiments from workloads, by what they hold.

use std::fs::{self, File};
use std::mem;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::campaign::validation::is_experiment;
use crate::history::{Input, Kind};

/// As deep as `bakeoff-runs/TIME/PLATFORM/run.json`, and one more.
const RUN_DEPTH: usize = 3;
const RUN_RECORD: &str = "run.json";

#[derive(Default)]
pub struct Inputs {
    /// Runs and profile CSVs, a list for each path that the user named.
    pub measurements: Vec<Vec<PathBuf>>,
    pub models: Vec<PathBuf>,
    pub experiments: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Profile,
    Model,
    History,
    Other,
}

impl Inputs {
    /// Takes what it knows out of `paths`, and leaves the rest to be read as a workload.
    pub fn take_from(paths: &mut Vec<PathBuf>) -> Self {
        let mut inputs = Self::default();
        for path in mem::take(paths) {
            if !inputs.add(&path) {
                paths.push(path);
            }
        }
        inputs
    }

    fn add(&mut self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if is_experiment(path) || ["pairs.tsv", "pairs.csv"].iter().any(|it| name.ends_with(it)) {
            self.experiments.push(path.to_owned());
            return true;
        }
        let path = if name == RUN_RECORD { &path.with_file_name(".") } else { path };
        let mut measurements = runs_below(path);
        let mut models = Vec::new();
        if measurements.is_empty() {
            for file in files_in(path) {
                match content(&file) {
                    Content::Profile => measurements.push(file),
                    Content::Model => models.push(file),
                    Content::History => return false,
                    Content::Other => {}
                }
            }
        }
        let is_known = measurements.len() + models.len() > 0;
        self.models.extend(models);
        self.measurements.extend(Some(measurements).filter(|found| !found.is_empty()));
        is_known
    }
}

fn runs_below(path: &Path) -> Vec<PathBuf> {
    let tree = WalkDir::new(path).max_depth(RUN_DEPTH).follow_links(true).sort_by_file_name();
    let directories = tree.into_iter().flatten().filter(|entry| entry.file_type().is_dir());
    directories.map(|entry| entry.into_path()).filter(|it| it.join(RUN_RECORD).exists()).collect()
}

/// The file itself, or those directly in the directory. A pipe is never opened just to look.
fn files_in(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = entries.chain([path.to_owned()]).collect();
    files.retain(|file| file.is_file());
    files.sort();
    files
}

fn content(file: &Path) -> Content {
    let Some(input) = File::open(file).ok().and_then(|it| Input::open(Box::new(it)).ok()) else {
        return Content::Other;
    };
    let holds = |part: &str| memchr::memmem::find(input.pending(), part.as_bytes()).is_some();
    match Kind::of(input.pending()) {
        Kind::Profile => Content::Profile,
        Kind::Stored | Kind::Foreign(_) if holds("\"bakeoff-model\"") => Content::Model,
        Kind::Foreign(_) | Kind::Companion => Content::Other,
        _ => Content::History,
    }
}
