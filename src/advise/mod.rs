//! Which cluster to run on.
//!
//! A [`Question`] says what is to run and which choices are open. One evaluation gives any candidate
//! its time and its cost, and one search finds the cheapest that will do. Commands differ only in
//! the choices that they leave open, and in how they print the [`Answer`].

mod answer;
mod answering;
pub mod bill;
mod candidate;
mod change;
pub mod choose;
mod conf;
mod corrections;
mod deadlines;
mod driver;
mod evaluate;
mod evaluation;
mod executor_changes;
mod executors;
mod fleets;
pub mod forecast;
mod limit;
mod line;
mod needs;
mod partition_changes;
mod partitions;
mod question;
mod reasons;
mod screening;
mod search;
mod settings;
mod sizes;
mod surprises;
pub mod terms;
pub mod trial;
pub mod tune;
mod unfinished;

pub use answer::{Answer, ClusterOption, Curve, OutOfReach, Point};
pub use answering::{answer, too_small};
pub use change::Change;
pub use deadlines::Verdict;
pub use evaluation::Executors;
pub use question::{Buyer, Goal, JobTerms, Question, Scope, Site, Sizes, Today, USUAL_RUNS};
pub use reasons::SHOWN;
pub use unfinished::{is_partial, leave_out_unfinished};
