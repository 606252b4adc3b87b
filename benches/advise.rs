//! Times `advise` on a month of 200 daily jobs, and again with one more day, as whole processes. It
//! needs GNU time for the peak memory, and 22 GB in the temporary directory.
//!
//!     cargo bench --bench advise [-- JOBS]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/advise/month.rs"]
mod month;

use std::fs;
use std::process::Command;

use month::Run;
use serde_json::json;

const DAYS: i64 = 30;
/// With these, a task's event is as long as one of Spark SQL's, and a log has about 3.4 MB.
const ACCUMULATORS: usize = 21;
const TASKS: usize = 1000;

fn main() {
    let jobs = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(200);
    let scratch = tempfile::tempdir().unwrap();
    let accumulator = |id| json!({"ID": id, "Name": "internal.metrics.shuffle.read.remoteBytesRead", "Update": 8_388_608, "Value": 1_073_741_824, "Internal": true, "Count Failed Values": true});
    let padding = Vec::from_iter((0..ACCUMULATORS).map(|id| accumulator(id).to_string())).join(",");
    let in_small_tasks = |run: Run| {
        // The same stages again and again, so that the waste stays what it was.
        let rounds = (TASKS / run.stages.iter().map(Vec::len).sum::<usize>()).max(1);
        let shorter =
            |tasks: &Vec<f64>| Vec::from_iter(tasks.iter().map(|time| time / rounds as f64));
        let stages = (0..rounds).flat_map(|_| run.stages.iter().map(shorter)).collect();
        Run { stages, padding: padding.clone(), ..run }
    };
    let runs =
        month::planted(jobs, DAYS + 1).into_iter().flat_map(|job| job.runs).map(in_small_tasks);
    let (month, next_day): (Vec<Run>, Vec<Run>) =
        runs.partition(|run| run.start < DAYS * month::DAY - 3600);
    let logs = scratch.path().join("logs");
    for (runs, when) in [(month, "a month"), (next_day, "one more day")] {
        month::write(&logs, &runs);
        let sizes = Vec::from_iter(
            fs::read_dir(&logs).unwrap().map(|it| it.unwrap().metadata().unwrap().len()),
        );
        let timed = Command::new("time")
            .args(["--format", "%e s and %M KiB", env!("CARGO_BIN_EXE_bakeoff")])
            .args(["advise", "logs", "--write", "advice"])
            .env("BAKEOFF_CACHE", scratch.path().join("cache"))
            .current_dir(scratch.path())
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&timed.stderr);
        assert!(timed.status.success(), "{said}");
        let gigabytes = sizes.iter().sum::<u64>() as f64 / 1e9;
        println!(
            "{when}, {} logs with {gigabytes:.1} GB: {}",
            sizes.len(),
            said.lines().last().unwrap()
        );
    }
}
