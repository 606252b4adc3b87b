//! How long jobs take on a cluster, and how far that can be trusted.

mod arrivals;
mod binding;
pub mod chain;
mod chances;
mod containers;
pub mod disks;
pub mod explain;
mod explanations;
mod growing;
pub mod heavy_stages;
pub mod idle;
pub mod intervals;
mod learning;
pub mod long_tasks;
pub mod memory;
pub mod moving;
mod prediction;
mod rentals;
mod replays;
pub mod request;
pub mod run_times;
pub mod scenario;
pub mod schedule;
mod self_check;
mod shares;
pub mod size_warnings;
pub mod source;
pub mod stakes;
mod symptoms;
mod uncertainty;
pub mod warnings;

pub use chances::{Chances, Samples};
pub use learning::Learning;
pub use prediction::{JobPrediction, Prediction, predict, predict_from, timeline, timeline_from};
pub use request::Request;
pub use uncertainty::Estimate;
