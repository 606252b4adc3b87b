//! How a workload's parameters are distributed, and the suite that stands for them.

use super::text::{percent, table};
use crate::model::spark::tailor::TailoredBenchmark;
use crate::model::tailor::{Distribution, Tailored};
use crate::units::counted;

pub fn text(tailored: &Tailored) -> String {
    let grid = tailored.engine.has_mapreduce().then(|| grid(tailored));
    let spark = tailored.engine.has_spark().then(|| {
        let row = |it: &TailoredBenchmark| {
            vec![it.kind.name().to_owned(), percent(it.share), it.input_bytes.to_string()]
        };
        let header = ["benchmark", "share of task time", "input of a task"];
        let rows = table(&header, 1, tailored.spark.iter().map(row));
        format!(
            "The suite has a benchmark for each kind of work that Spark's stages did:\n\n{rows}\n"
        )
    });
    grid.into_iter().chain(spark).collect::<String>()
        + "`bakeoff plan SPEC --suite FILE` shows its time and cost."
}

fn grid(tailored: &Tailored) -> String {
    let Tailored { maps, reduces, calibration, distributions, .. } = tailored;
    let benchmarks = tailored.benchmarks - tailored.spark.len();
    let header = ["parameter", "centres", "stages", "5%", "median", "95%"];
    format!(
        "The workload's stages, weighted by task time:\n\n{}\n\
         The suite has {} of {} and {}. \
         A step of Fibonacci takes {:.2} ns ({}).\n",
        table(&header, 2, distributions.iter().map(row)),
        counted(benchmarks, "benchmark"),
        counted(maps, "map"),
        counted(reduces, "reduce"),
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
