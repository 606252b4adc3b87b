//! The accuracy experiment: real applications on pairs of platforms, against their predictions.

mod measuring;
mod pieces;

pub use measuring::complete;
pub use pieces::{Layout, Piece};
