//! Runs that stop at a precision, and those that follow them.

use serde_json::json;

use super::{MACHINE, QUICK_JVM, stored_run};
use crate::scratch::Scratch;

const SUITE: &str = "
maps: 2
reduces: 2
repeats: 2
input_sizes: [1 MB]
map_computations: [30000] # long enough to time on any machine
map_selectivities: [0.1, 0.9, 1, 2]
reduce_computations: [1000]
reduce_selectivities: [1]
slow_start: 1
variations:
  - {kernel: parsing, input_size: 1 MB, record_size: 14 B, map_selectivity: 1.5, reduce_selectivity: 0.5, combiner: true, compression: snappy}
";

#[test]
#[ignore = "takes minutes, since it starts two clusters"]
fn a_run_stops_early_and_another_makes_the_same_benchmarks() {
    let _alone = MACHINE.lock();
    let spec = format!("provider: local\nslots: 2\nlocal: {{directory: .}}\n{QUICK_JVM}");
    let scratch = Scratch::with(&[("a.yaml", &spec), ("b.yaml", &spec), ("suite.yaml", SUITE)]);
    let first = scratch.json("run a.yaml --suite suite.yaml --until-precision 100% --out a");
    assert!(first["runs"][0]["quality"]["precision"].as_f64().unwrap() > 0.0, "{first}");
    scratch.json("run b.yaml --like a --out b");
    // The heaviest, the variation, the lightest, and one between.
    let made = json!({"exactly": [["4", 1], ["5", 1], ["1", 1], ["2", 1]]});
    for run in ["a", "b"] {
        let stored = stored_run(&scratch, run);
        assert_eq!((&stored["selection"], stored["jobs"].as_array().unwrap().len()), (&made, 6));
        assert_eq!(scratch.json(&format!("resume {run}"))["runs"][0]["jobs"], 4);
    }
    let model = scratch.json("fit a b");
    assert_eq!(model["benchmarks"], 4);
    assert!(model["examples"].as_array().unwrap().iter().any(|it| it["benchmark"] == "5"));
}
