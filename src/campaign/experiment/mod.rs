//! The accuracy experiment: real applications on pairs of platforms, against their predictions.

mod ablations;
mod evidence;
mod judging;
mod measuring;
mod pieces;

pub use judging::{Findings, PairFindings, judge};
pub use measuring::complete;
pub use pieces::{Layout, Piece};
