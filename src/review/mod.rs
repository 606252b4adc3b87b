//! Weeks of logs as a bill: which clusters ran which jobs, what they cost, and what to change.
//!
//! Every run is kept as an [`Outline`]. Runs that one cluster served form a [`Batch`], and the
//! batches that recur form a [`Series`]. Only a few batches of a series are ever replayed.

mod batches;
mod billed;
mod cause;
mod clusters;
mod history;
mod outline;
mod periods;
mod result;
mod series;
pub mod shares;

pub use batches::Batch;
pub use billed::{Billed, monthly};
pub use cause::Cause;
pub use clusters::Named;
pub use history::{Point, points, trend};
pub use outline::Outline;
pub use periods::{Period, Setup, periods};
pub use result::*;
pub use series::{Series, Window};
