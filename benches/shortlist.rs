//! Times `bakeoff shortlist` as a whole process, on all the usual instance types.
//!
//!     cargo bench --bench shortlist

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/scratch/mod.rs"]
mod scratch;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/predict/spark_log.rs"]
mod spark_log;

use std::collections::BTreeSet;
use std::time::Instant;

use scratch::Scratch;
use serde_json::json;
use spark_log::SparkLog;

fn main() {
    let lengths = |count: i64| (0..count).map(|task| 8 + task * 7 % 5).collect();
    let log = SparkLog {
        executors: ["a", "b", "c", "d", "e", "f", "g", "h"].map(|host| (host, 4, 1)).to_vec(),
        stages: [6000, 3000, 1000].map(lengths).to_vec(),
        shuffle_bytes: 50 << 20,
        metrics: json!({"Executor CPU Time": 6e9 as u64, "Peak Execution Memory": 300 << 20}),
        ..SparkLog::with(&[("spark.executor.memory", "8g")])
    };
    let mut table = "job,instance_type,nodes,seconds\n".to_owned();
    for name in ["m5.xlarge", "r5.xlarge", "c5.xlarge", "m6g.xlarge"] {
        table.extend(
            [4, 6, 8, 12, 16].map(|nodes| format!("etl,{name},{nodes},{}\n", 200 + 9600 / nodes)),
        );
    }
    let scratch = Scratch::with(&[("app.log", &log.text()), ("runs.csv", &table)]);
    for (case, input) in
        [("10,000 tasks", "app.log --from m5.xlarge"), ("a table of 20 runs", "runs.csv")]
    {
        let mut timed = [(); 3].map(|()| {
            let start = Instant::now();
            (scratch.json(&format!("shortlist {input} --deadline 20min")), start.elapsed())
        });
        timed.sort_by_key(|run| run.1);
        let options = timed[1].0["options"].as_array().unwrap().iter();
        let types = BTreeSet::from_iter(options.map(|option| option["instance_type"].as_str()));
        println!("{case}: {} types in {:.2?}, the median of three", types.len(), timed[1].1);
    }
}
