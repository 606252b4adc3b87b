//! The XML format of the LQN solvers `lqns` and `lqsim`.

mod activities;
mod read;
mod values;
mod write;

pub use read::read;
pub use write::write;
