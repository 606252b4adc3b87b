//! Replays jobs on a simulated cluster.
//!
//! [`learn`] turns histories into a [`Plan`], which holds demands and delays but no task's start.
//! [`replay`] runs a plan. Nothing here knows of intervals, deadlines or money.

mod bounds;
pub mod calendar;
mod cluster;
mod engine;
mod keys;
pub mod learn;
mod plan;
#[cfg(test)]
mod tests;
mod textbook;
pub mod what_if;

pub use crate::spec::night::Scheduler;
pub use bounds::{Bounds, bounds};
pub use cluster::{Cluster, Room};
pub use engine::{Replay, Span, replay, timeline};
pub use plan::*;
pub use textbook::textbook_replay;
