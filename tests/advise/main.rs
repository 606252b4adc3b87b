//! `advise`, driven as a user drives it.

#[path = "../scratch/mod.rs"]
mod scratch;

mod changes;
mod example;
mod files;
mod month;
mod reading;
mod sharing;
mod waste;

use month::Run;
use scratch::Scratch;
use serde_json::Value;

/// The types whose prices the known answers use.
const TWO_TYPES: &str = "--types m5.2xlarge,r5.2xlarge";

fn with_logs(runs: &[Run]) -> Scratch {
    let scratch = Scratch::with(&[]);
    month::write(&scratch.path("logs"), runs);
    scratch
}

/// Sixteen nodes for the work of four.
fn oversized(name: &str) -> Run {
    Run { stages: vec![vec![1200.0; 4 * month::CORES]; 2], ..Run::busy(name, 16) }
}

fn job<'a>(answer: &'a Value, name: &str) -> &'a Value {
    answer["jobs"].as_array().unwrap().iter().find(|job| job["name"] == name).unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, part: f64) {
    let found = found.as_f64().unwrap();
    assert!((found / expected - 1.0).abs() <= part, "{found} against {expected}");
}

fn printed(scratch: &Scratch, arguments: &str) -> String {
    let output = scratch.command(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
