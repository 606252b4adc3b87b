//! The whole path on real HDFS and YARN. The first run has Maven fetch Hadoop.
#![cfg(target_os = "linux")]

#[path = "../scratch/mod.rs"]
mod scratch;

mod advice;
mod own_jobs;
mod queries;
mod searching;
mod spark;
mod stopping;

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use scratch::Scratch;
use serde_json::Value;

/// Two tests' clusters at once would only make both slow.
static MACHINE: Mutex<()> = Mutex::new(());

const QUICK_JVM: &str = "jvm: {options: [-XX:TieredStopAtLevel=1, -Xverify:none]}";

const SUITE: &str = "
maps: 2
reduces: 2
input_sizes: [2 MB, 6 MB]
map_computations: [15000, 5000]
map_selectivities: [0.3, 1.7]
reduce_computations: [1000]
reduce_selectivities: [1.2]
slow_start: 1
";

fn cluster_files() -> Scratch {
    let plain = format!("provider: local\nslots: 2\nlocal: {{directory: .}}\n{QUICK_JVM}");
    let other = "
provider: local
workers: 2
slots: 1
local: {directory: .}
jvm: {options: [-XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -Xverify:none]}
hadoop:
  compression: snappy
  properties: {mapreduce.jobhistory.jhist.format: json, note: '<a & b>'}
";
    Scratch::with(&[("plain.yaml", &plain), ("other.yaml", other), ("suite.yaml", SUITE)])
}

fn stored_run(scratch: &Scratch, run: &str) -> Value {
    serde_json::from_slice(&fs::read(scratch.path(run).join("run.json")).unwrap()).unwrap()
}

/// Starts a run, and returns once its log has shown this.
fn run_until(scratch: &Scratch, arguments: &str, awaited: &str) -> Child {
    let mut child = scratch.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = String::new();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap());
    while !log.contains(awaited) {
        assert!(lines.read_line(&mut log).unwrap() > 0, "the run ended early:\n{log}");
    }
    child
}

/// The `/proc` entries of the processes that work in this directory, other than bakeoff.
fn cluster_processes(scratch: &Scratch) -> Vec<PathBuf> {
    let here = scratch.path("").canonicalize().unwrap();
    let inside = |entry: &PathBuf| {
        fs::read_link(entry.join("cwd")).is_ok_and(|cwd| cwd.starts_with(&here) && cwd != here)
    };
    fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path()).filter(inside).collect()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        sleep(Duration::from_millis(100));
    }
    panic!("never: {what}");
}

fn a_task_runs(scratch: &Scratch) -> bool {
    let command =
        |process: &PathBuf| fs::read_to_string(process.join("cmdline")).unwrap_or_default();
    cluster_processes(scratch).iter().any(|process| command(process).contains("YarnChild"))
}

/// The addresses on which the cluster listens, in the kernel's hexadecimal.
fn listening_addresses(scratch: &Scratch) -> BTreeSet<String> {
    let files =
        cluster_processes(scratch).into_iter().flat_map(|process| fs::read_dir(process.join("fd")));
    let open: BTreeSet<PathBuf> =
        files.flatten().flatten().flat_map(|fd| fs::read_link(fd.path())).collect();
    let tables: String = ["tcp", "tcp6"]
        .iter()
        .flat_map(|name| fs::read_to_string(format!("/proc/net/{name}")))
        .collect();
    let sockets = tables.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    sockets
        .filter(|fields| {
            fields[3] == "0A" && open.contains(&PathBuf::from(format!("socket:[{}]", fields[9])))
        })
        .map(|fields| fields[1].to_owned())
        .collect()
}

fn leftovers(scratch: &Scratch) -> usize {
    let entries = fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    entries.filter(|name| name.to_string_lossy().starts_with("bakeoff-")).count()
        + cluster_processes(scratch).len()
}

#[test]
fn from_run_to_predict_with_a_kill_halfway() {
    let _alone = MACHINE.lock();
    let scratch = cluster_files();
    let run = "run plain.yaml other.yaml --suite suite.yaml --out runs";
    let mut running = run_until(&scratch, run, "benchmark 2");
    eventually("a task starts", || a_task_runs(&scratch));

    let addresses = listening_addresses(&scratch);
    assert!(addresses.len() > 20, "{addresses:?}");
    assert!(addresses.iter().all(|address| address.contains("0100007F:")), "{addresses:?}");
    assert_eq!(scratch.json("gc")["leases"], Value::Array(Vec::new()));
    scratch.fails("resume runs", 2, &["another bakeoff is working"]);

    running.kill().unwrap();
    running.wait().unwrap();
    eventually("the clusters vanish", || leftovers(&scratch) == 0);
    assert_eq!(scratch.json("gc --dry-run")["leases"].as_array().unwrap().len(), 2);
    scratch.fails("fit runs/plain runs/other", 2, &["unfinished", "benchmark 2"]);
    let before = stored_run(&scratch, "runs/plain");

    let resumed = scratch.json("resume runs");
    assert_eq!(leftovers(&scratch), 0);
    assert_eq!(fs::read_dir(scratch.path("state/leases")).unwrap().count(), 0);
    let benchmarks = |run: &Value| -> Vec<Value> {
        run["jobs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|job| job["role"] == "benchmark")
            .cloned()
            .collect()
    };
    let after = benchmarks(&stored_run(&scratch, "runs/plain"));
    assert_eq!((after.len(), &after[..1]), (2, &benchmarks(&before)[..]));
    for (index, (name, encoding)) in
        [("other", "Avro-Json"), ("plain", "Avro-Binary")].iter().enumerate()
    {
        let run = &resumed["runs"][index];
        assert_eq!(run["platform"]["software"]["hadoop"], "3.4.2");
        assert!(run["quality"]["unexplained_median"].as_f64().unwrap() < 0.03, "{run}");
        let profile =
            fs::read_to_string(scratch.path(&format!("runs/{name}/profile.csv"))).unwrap();
        assert_eq!(profile.lines().count(), 1 + 2 * 4, "{profile}");
        let files = fs::read_dir(scratch.path(&format!("runs/{name}/histories/2-1"))).unwrap();
        let history = files
            .map(|file| file.unwrap().path())
            .find(|path| path.extension().unwrap() == "jhist");
        assert!(fs::read(history.unwrap()).unwrap().starts_with(encoding.as_bytes()));
    }
    scratch.fails(run, 2, &["already holds a run"]);

    let model = scratch.json("fit runs/plain runs/other -o model.json");
    assert_eq!(model["phases"]["map"]["pairs"], 4);
    assert_eq!(model["job_startup"]["pairs"], 2);
    let prediction = scratch.json("predict runs/plain --model model.json --nodes 60");
    let seconds = |key: &str| prediction["jobs"][1][key].as_f64().unwrap();
    assert!(0.0 < seconds("low_s") && seconds("low_s") < seconds("estimate_s"), "{prediction}");
    assert!(seconds("estimate_s") < seconds("high_s"), "{prediction}");
}

#[test]
fn ctrl_c_releases_everything_before_bakeoff_ends() {
    let _alone = MACHINE.lock();
    let scratch = cluster_files();
    let running =
        run_until(&scratch, "run plain.yaml --suite suite.yaml --out run", "plain: surveying");
    eventually("a task starts", || a_task_runs(&scratch));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", running.id())])
            .status()
            .unwrap()
            .success()
    );
    let output = running.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("bakeoff resume run"));
    assert_eq!(leftovers(&scratch), 0);
}

#[test]
fn a_cluster_on_which_the_agent_fails_is_released_before_any_input_is_made() {
    let _alone = MACHINE.lock();
    let limit = "hadoop: {properties: {mapreduce.job.counters.max: 60}}";
    let spec = format!("provider: local\nslots: 1\nlocal: {{directory: .}}\n{QUICK_JVM}\n{limit}");
    let scratch = Scratch::with(&[("a.yaml", &spec)]);
    scratch.fails("run a.yaml --out run", 1, &["the trial job", "mapreduce.job.counters.max"]);
    assert_eq!(stored_run(&scratch, "run")["jobs"], Value::Array(Vec::new()));
    assert_eq!(leftovers(&scratch), 0);
}

#[test]
fn a_cluster_ends_itself_when_its_lease_expires() {
    let _alone = MACHINE.lock();
    let scratch = cluster_files();
    scratch.fails(
        "run plain.yaml --suite suite.yaml --ttl 3s --out run",
        1,
        &["the lease expired"],
    );
    assert_eq!(leftovers(&scratch), 0);
}
