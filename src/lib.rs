//! Predicts the time, size and cost of Hadoop and Spark clusters from benchmarks of small ones.
//!
//! The stable interface is the command line and its JSON, so [`main`] is the only public item.
//! `docs/contributing/architecture.md` describes the modules; each imports only from those listed before it.

mod error;

mod address;

mod xml;

mod warning;

mod units;

mod stats;

mod tables;

mod trace;

mod service;

mod spec;

mod history;

mod model;

mod sim;

mod lqn;

mod catalogue;

mod speeds;

mod cost;

mod predict;

mod night;

mod compare;

mod check;

mod watch;

mod advise;

mod review;

mod validate;

mod aws;

mod azure;
mod web;

mod log;

mod store;

mod cluster;

mod bench;

mod campaign;

mod report;

mod cli;

pub use cli::main;
