//! How a workload's parameters are distributed, and the suite that stands for them.

use super::text::table;
use crate::model::tailor::{Distribution, Tailored};

pub fn text(tailored: &Tailored) -> String {
    let Tailored { maps, reduces, benchmarks, calibration, distributions, .. } = tailored;
    let header = ["parameter", "centres", "stages", "5%", "median", "95%"];
    format!(
        "The workload's stages, weighted by task time:\n\n{}\n\
         The suite has {benchmarks} benchmarks of {maps} maps and {reduces} reduces. \
         A step of Fibonacci takes {:.2} ns ({}).\n\
         `bakeoff plan SPEC --suite FILE` shows its time and cost.",
        table(&header, 2, distributions.iter().map(row)),
        calibration.step_s * 1e9,
        calibration.kind,
    )
}

fn row(distribution: &Distribution) -> Vec<String> {
    let Distribution { parameter, stages, percentiles, centres, .. } = distribution;
    let show = |value: &f64| parameter.show(*value);
    let centres = centres.iter().map(show).collect::<Vec<_>>().join(", ");
    let named = [parameter.name().to_owned(), centres, stages.to_string()];
    named.into_iter().chain(percentiles.iter().flatten().map(show)).collect()
}
