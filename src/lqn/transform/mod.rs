//! Turns an architecture into a layered queueing network.
//!
//! A network has no parameters, so each scenario is unfolded into its tree of calls, the tree is
//! run on many samples of its expressions, and each call becomes an entry with what it averaged.

mod builder;
mod emit;
mod sample;
mod tree;
mod unfold;

use super::architecture::Architecture;
use super::network::Network;
use crate::error::{Error, Result};
use crate::warning::Warning;

pub fn transform(architecture: &Architecture) -> Result<(Network, Vec<Warning>)> {
    if architecture.scenarios.is_empty() {
        return Err(Error::input("the model has no usage scenario").remedy("add one"));
    }
    let mut builder = builder::Builder::new(architecture);
    let mut unfolder = unfold::Unfolder::new(architecture);
    for scenario in &architecture.scenarios {
        let mut steps = unfolder.scenario(scenario)?;
        let pause = sample::run(&mut steps, &scenario.pause, unfolder.nodes)
            .map_err(|error| error.at(format!("scenario `{}`", scenario.name)))?;
        builder.scenario(scenario, pause, &steps)?;
    }
    Ok((builder.network, unfolder.warnings()))
}
