//! Answers: how long, on how many nodes, for how much, and how far they can be trusted.

pub mod accuracy;
mod arrivals;
pub mod chain;
pub mod check;
pub mod choose;
pub mod compare;
pub mod cost;
pub mod environment;
pub mod instance_types;
mod intervals;
mod learning;
pub mod measurement;
pub mod memory;
pub mod night;
mod predict;
pub mod prices;
mod replays;
mod request;
mod scenario;
mod self_check;
mod shares;
pub mod shortlist;
pub mod size;
mod spark_warnings;
pub mod speeds;
pub mod tune;
mod uncertainty;
pub mod validate;
mod warnings;

pub use crate::sim::Span;
pub use learning::Learning;
pub use predict::{JobPrediction, Prediction, predict, predict_from, timeline, timeline_from};
pub use request::Request;
pub use uncertainty::Estimate;
