//! Cluster specs, suites and nights: the only place that parses YAML.

pub mod bakeoff;
mod cluster;
pub mod ec2;
pub mod emr;
mod matrix;
pub mod night;
mod recommender;
pub mod secrets;
mod sections;
mod short;
pub mod ssh;
mod suite;
pub mod yaml;

pub use cluster::{ClusterSpec, survives_shell};
pub use recommender::Recommender;
pub use suite::{BUILT_IN_SUITES, MAX_REPEATS, Program, Suite};
