//! Keeps each log's outlines in the user's cache. Whatever goes wrong here only costs time.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::copies::Sighting;
use super::grouping::{Configurations, Unit, job_id_in};
use super::location::Location;
use super::problems::ProblemKind;
use super::unit::Findings;
use crate::history::Naming;
use crate::review::Outline;
use crate::store::file;

const KEPT_FOR: Duration = Duration::from_secs(60 * 86_400);

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub outlines: Vec<(Sighting, Outline)>,
    pub findings: Findings,
}

pub struct Cache {
    directory: Option<PathBuf>,
    /// Another build of bakeoff, or another rule for names, may read a log otherwise.
    reader: Option<String>,
    has_grown: AtomicBool,
}

impl Cache {
    pub fn open(naming: &Naming) -> Self {
        let program = std::env::current_exe().and_then(fs::metadata);
        let build = program.and_then(|it| Ok((it.len(), it.modified()?))).ok();
        // Outlines have the names of jobs, users and hosts.
        let is_made =
            |path: &PathBuf| DirBuilder::new().recursive(true).mode(0o700).create(path).is_ok();
        Self {
            directory: file::cache().ok().map(|cache| cache.join("outlines")).filter(is_made),
            reader: build.map(|build| format!("{build:?} {}", naming.fingerprint())),
            has_grown: AtomicBool::new(false),
        }
    }

    fn path(&self, unit: &Unit, configurations: &Configurations) -> Option<PathBuf> {
        let first = &unit.parts[0];
        let configuration = job_id_in(first.name()).and_then(|job| configurations.of(job, first));
        let files = unit.parts.iter().chain(configuration);
        let revisions = files.map(Location::revision).collect::<Option<Vec<String>>>()?;
        let digest = Sha256::digest(format!("{} {revisions:?}", self.reader.as_ref()?));
        Some(self.directory.as_ref()?.join(format!("{digest:x}")))
    }

    pub fn get_or_read(
        &self,
        unit: &Unit,
        configurations: &Configurations,
        read: impl FnOnce() -> Entry,
    ) -> Entry {
        let Some(path) = self.path(unit, configurations) else { return read() };
        // An entry that a crash cut short does not parse.
        if let Some(kept) = fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok()) {
            return kept;
        }
        let entry = read();
        let may_pass = |kind| {
            kind == ProblemKind::Unreadable
                || (kind == ProblemKind::Damaged && unit.parts[0].is_remote())
        };
        if !entry.findings.problems.iter().any(|problem| may_pass(problem.kind))
            && let Ok(bytes) = serde_json::to_vec(&entry)
        {
            self.has_grown.fetch_or(fs::write(path, bytes).is_ok(), Ordering::Relaxed);
        }
        entry
    }

    pub fn sweep(self) {
        let Some(directory) = self.directory.filter(|_| self.has_grown.into_inner()) else {
            return;
        };
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            if age > Some(KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
