//! Runs, models and workloads on disk, and their format versions.

pub mod advice;
pub mod collection;
pub mod file;
pub mod model;
pub mod run;
pub mod sources;
pub mod temporary;
pub mod workload;
