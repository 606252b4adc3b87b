//! Lets the runs of one command stop after the same benchmarks.

use std::sync::{Mutex, PoisonError};

/// For each run, after how many benchmark jobs it was first precise enough.
pub struct Agreement(Mutex<Vec<Option<usize>>>);

impl Agreement {
    pub fn among(runs: usize) -> Self {
        Self(Mutex::new(vec![None; runs]))
    }

    pub fn content_with(&self, run: usize, jobs: usize) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[run].get_or_insert(jobs);
    }

    pub fn is_content(&self, run: usize) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[run].is_some()
    }

    /// Whether every run is content with so many. One that is ahead goes on rather than wait.
    pub fn is_enough(&self, jobs: usize) -> bool {
        let needs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        needs.iter().all(|need| need.is_some_and(|need| need <= jobs))
    }
}
