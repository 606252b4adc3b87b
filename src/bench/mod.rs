//! Runs a suite on a cluster and harvests it. Never knows which provider made the cluster.

pub mod estimate;
mod measured;
mod perform;
mod quality;
mod recommender;
mod request;
mod schedule;
mod verify;

pub use measured::Measured;
pub use perform::{Performed, perform};
pub use quality::Quality;
pub use schedule::{Schedule, Step};
