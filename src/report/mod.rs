//! Results as text for the terminal. Computes nothing that the JSON does not hold.

pub mod check;
pub mod check_files;
pub mod choice;
pub mod comparison;
pub mod cost;
pub mod demo;
pub mod inspection;
pub mod lqn;
pub mod model;
pub mod prediction;
pub mod progress;
pub mod runs;
pub mod sizing;
pub mod tailoring;
pub mod text;
pub mod validation;
