//! Many runs to one end.

pub mod demo;
pub mod exposure;
pub mod fitting;
mod lane;
pub mod measure;
pub mod plan;
