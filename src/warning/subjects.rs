//! What a warning is about.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// A day's history has thousands of jobs, so a message names this many and counts the rest.
const JOBS_NAMED: usize = 3;

/// All are empty in a warning about the answer as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subjects {
    pub platforms: IndexSet<String>,
    /// Their ids.
    pub jobs: IndexSet<String>,
    /// Files or directories.
    pub files: IndexSet<String>,
}

impl Subjects {
    pub fn add(&mut self, other: &Self) {
        self.platforms.extend(other.platforms.iter().cloned());
        self.jobs.extend(other.jobs.iter().cloned());
        self.files.extend(other.files.iter().cloned());
    }

    /// One list for each sort of subject that there is, such as `a, b, c and 2 more`.
    pub fn lists(&self) -> Vec<String> {
        let sorts =
            [(&self.platforms, usize::MAX), (&self.jobs, JOBS_NAMED), (&self.files, usize::MAX)];
        let mut lists = Vec::new();
        for (names, most) in sorts.into_iter().filter(|(names, _)| !names.is_empty()) {
            let named: Vec<&str> = names.iter().take(most).map(String::as_str).collect();
            lists.push(match names.len() - named.len() {
                0 => named.join(", "),
                more => format!("{} and {more} more", named.join(", ")),
            });
        }
        lists
    }

    /// How a message begins.
    pub(super) fn prefix(&self) -> String {
        self.lists().into_iter().map(|list| list + ": ").collect()
    }
}
