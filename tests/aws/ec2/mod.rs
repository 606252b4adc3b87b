//! The ec2 provider.

mod boot;
mod faults;
mod guest;
mod orders;
mod refusals;
mod strict;
mod whole;

use std::sync::Arc;

use crate::front::Front;
use crate::scratch::Scratch;
use strict::StrictEc2;

const RUN: &str = "run cluster.yaml --suite suite.yaml --out run --yes";
const SUITE: &str = "
maps: 2
reduces: 1
repeats: 1
input_sizes: [1 MB, 4 MB]
map_computations: [30000] # long enough to time on any machine
map_selectivities: [1]
reduce_computations: [100]
reduce_selectivities: [1]
";
/// How a run ends when nothing stands for its instances, after it has made every request.
const NO_MACHINE: &str = "is stopped before it was of use";

fn start() -> Option<(Front, Arc<StrictEc2>)> {
    let front = Front::start(0.002)?;
    let ec2 = StrictEc2::behind(&front);
    Some((front, ec2))
}

fn files(keys: &str) -> Scratch {
    Scratch::with(&[("cluster.yaml", &format!("provider: ec2\n{keys}\n")), ("suite.yaml", SUITE)])
}
