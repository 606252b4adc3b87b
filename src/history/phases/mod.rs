//! How a task's time divides among the phases: as recorded, and estimated where it was not.

mod calibrate;
mod compare;
mod estimate;
mod rates;
mod recorded;

pub use compare::{Comparison, compare, without_agent};
pub use estimate::estimate;
pub use rates::Rates;
pub use recorded::{agent_overhead, recorded};
