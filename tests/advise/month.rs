//! Weeks of Spark's logs from EMR, with waste whose cost can be worked out by hand.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Map, Value, json};

/// 2026-12-01 at midnight.
const START: i64 = 1_796_083_200;
pub const DAY: i64 = 86_400;
pub const CORES: usize = 8;
pub const RUNS_A_MONTH: f64 = 730.0 / 24.0;

/// One run, with an executor on each node. Times are in seconds.
#[derive(Clone)]
pub struct Run {
    pub name: String,
    pub start: i64,
    /// When its cluster's ResourceManager started, and which of its applications this is.
    pub cluster: i64,
    pub number: usize,
    pub node: &'static str,
    pub hosts: std::ops::Range<usize>,
    pub heap: &'static str,
    /// The lengths of each stage's tasks.
    pub stages: Vec<Vec<f64>>,
    /// It fails in its last stage, with this exception.
    pub failure: Option<&'static str>,
    /// Every task of its last stage fails once, at its very end.
    pub retries: bool,
    /// What each task after the first stage's reads from a shuffle, holds, and spills.
    pub shuffle: [u64; 3],
    /// The part of a task's time on a processor. At the usual fifth, tasks hardly slow each other.
    pub computing: f64,
    /// Whether tasks fill one executor before the next.
    pub is_crowded: bool,
    /// What its first stage reads.
    pub rows_a_second: f64,
    pub settings: Vec<(&'static str, String)>,
    /// What Spark writes into every task's event besides.
    pub padding: String,
}

impl Run {
    /// On its own cluster of m5.2xlarge, which four waves of tasks of ten minutes keep busy.
    pub fn busy(name: &str, nodes: usize) -> Self {
        Self {
            name: name.to_owned(),
            start: 0,
            cluster: -400,
            number: 1,
            node: "m5.2xlarge",
            hosts: 0..nodes,
            heap: "18g",
            stages: vec![vec![600.0; 2 * CORES * nodes]; 2],
            failure: None,
            retries: false,
            shuffle: [8 << 20, 64 << 20, 0],
            computing: 0.2,
            is_crowded: false,
            rows_a_second: 1e4,
            settings: Vec::new(),
            padding: String::new(),
        }
    }

    /// On a new cluster. Its tasks vary by up to 2%, and have `growth` times their data.
    pub fn at(&self, start: i64, growth: f64) -> Self {
        let varied = |(task, length): (usize, &f64)| {
            length * growth * (1.0 + ((start / DAY + task as i64) * 7 % 5 - 2) as f64 / 100.0)
        };
        let stages = self.stages.iter().map(|tasks| tasks.iter().enumerate().map(varied).collect());
        Self { start, cluster: start - 400, stages: stages.collect(), ..self.clone() }
    }

    /// `offset` keeps two jobs' clusters from starting in the same second.
    pub fn daily(&self, days: std::ops::Range<i64>, offset: i64) -> Vec<Self> {
        days.map(|day| self.at(day * DAY + offset, 1.0)).collect()
    }

    fn environment(&self) -> Value {
        let own = [
            ("spark.master", "yarn".to_owned()),
            ("spark.emr.releaseLabel", "emr-7.1.0".to_owned()),
            ("spark.bakeoff.instanceType", self.node.to_owned()),
            ("spark.executor.cores", CORES.to_string()),
            ("spark.executor.memory", self.heap.to_owned()),
            ("spark.executor.instances", self.hosts.len().to_string()),
            ("spark.sql.adaptive.enabled", "false".to_owned()),
        ];
        let all = own.into_iter().chain(self.settings.clone());
        let properties = Map::from_iter(all.map(|(name, value)| (name.to_owned(), json!(value))));
        json!({"Event": "SparkListenerEnvironmentUpdate", "Spark Properties": properties})
    }

    pub fn text(&self) -> String {
        let at = |seconds: f64| (START + self.start) * 1000 + (seconds * 1000.0) as i64;
        let id = format!("application_{}_{:04}", (START + self.cluster) * 1000, self.number);
        let mut log = String::new();
        let add = |log: &mut String, event: Value| writeln!(log, "{event}").unwrap();
        add(&mut log, json!({"Event": "SparkListenerLogStart", "Spark Version": "3.5.0-amzn-1"}));
        add(&mut log, self.environment());
        add(
            &mut log,
            json!({"Event": "SparkListenerApplicationStart", "App Name": self.name, "App ID": id, "Timestamp": at(0.0), "User": "hadoop"}),
        );
        for host in self.hosts.clone() {
            let info = json!({"Host": format!("node{host}"), "Total Cores": CORES});
            add(
                &mut log,
                json!({"Event": "SparkListenerExecutorAdded", "Timestamp": at(5.0), "Executor ID": host.to_string(), "Executor Info": info}),
            );
        }
        let mut cores =
            Vec::from_iter((0..CORES).flat_map(|_| self.hosts.clone().map(|host| (0.0_f64, host))));
        cores.sort_by_key(|(_, host)| self.is_crowded.then_some(*host));
        let (mut now, mut serial) = (6.0_f64, 0);
        for (stage, lengths) in self.stages.iter().enumerate() {
            let is_last = stage + 1 == self.stages.len();
            let parents = Vec::from_iter(stage.checked_sub(1));
            let mut info = json!({"Stage ID": stage, "Stage Attempt ID": 0, "Stage Name": format!("step {stage}"), "Number of Tasks": lengths.len(), "Parent IDs": parents, "Submission Time": at(now)});
            add(
                &mut log,
                json!({"Event": "SparkListenerJobStart", "Job ID": stage, "Submission Time": at(now), "Stage IDs": [stage]}),
            );
            add(&mut log, json!({"Event": "SparkListenerStageSubmitted", "Stage Info": info}));
            let (submitted, failure) = (now, self.failure.filter(|_| is_last));
            let failing = |class: &str| {
                json!({"Reason": "ExceptionFailure", "Class Name": class, "Description": ""})
                    .to_string()
            };
            let mut endings =
                Vec::from_iter((self.retries && is_last).then(|| failing("java.io.IOException")));
            endings.push(failure.map_or(r#"{"Reason":"Success"}"#.to_owned(), failing));
            let [fetched, held, spilled] = if stage > 0 { self.shuffle } else { [0; 3] };
            for (index, length) in lengths.iter().enumerate() {
                for (attempt, ending) in endings.iter().enumerate() {
                    let (free, host) =
                        cores.iter_mut().min_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
                    let from = free.max(submitted);
                    (*free, now) = (from + length, now.max(from + length));
                    let (run, rows) = (
                        (length * 1000.0) as u64,
                        if stage == 0 { (length * self.rows_a_second) as u64 } else { 0 },
                    );
                    writeln!(
                        log,
                        r#"{{"Event":"SparkListenerTaskEnd","Stage ID":{stage},"Stage Attempt ID":0,"Task End Reason":{ending},"Task Info":{{"Task ID":{serial},"Index":{index},"Attempt":{attempt},"Launch Time":{},"Executor ID":"{host}","Host":"node{host}","Finish Time":{},"Accumulables":[{}]}},"Task Metrics":{{"Executor Deserialize Time":5,"Executor Run Time":{},"Executor CPU Time":{},"Peak Execution Memory":{held},"Memory Bytes Spilled":{spilled},"Disk Bytes Spilled":{},"Shuffle Read Metrics":{{"Remote Bytes Read":{fetched}}},"Input Metrics":{{"Bytes Read":{},"Records Read":{rows}}}}}}}"#,
                        at(from), at(*free), self.padding, run - 5, (run as f64 * self.computing * 1e6) as u64, spilled / 4, rows * 20,
                    )
                    .unwrap();
                    serial += 1;
                }
            }
            info["Completion Time"] = json!(at(now));
            add(&mut log, json!({"Event": "SparkListenerStageCompleted", "Stage Info": info}));
            let result = if failure.is_some() { "JobFailed" } else { "JobSucceeded" };
            add(
                &mut log,
                json!({"Event": "SparkListenerJobEnd", "Job ID": stage, "Completion Time": at(now), "Job Result": {"Result": result}}),
            );
        }
        add(&mut log, json!({"Event": "SparkListenerApplicationEnd", "Timestamp": at(now + 1.0)}));
        log
    }
}

pub fn write(directory: &Path, runs: &[Run]) {
    fs::create_dir_all(directory).unwrap();
    let name = |run: &Run| format!("application_{}_{}", START + run.cluster, run.number);
    runs.par_iter().for_each(|run| fs::write(directory.join(name(run)), run.text()).unwrap());
}

/// A daily run of so many seconds in us-east-1: nodes, EMR's fee and volumes, a master of m5.xlarge,
/// and seven minutes to start.
pub fn monthly_usd(node: &str, nodes: usize, seconds: f64) -> f64 {
    let volumes = |vcpus: f64| vcpus * 16.0 * 0.10 / 730.0;
    let worker = if node == "r5.2xlarge" { 0.504 + 0.126 } else { 0.384 + 0.096 } + volumes(8.0);
    (worker * nodes as f64 + 0.192 + 0.048 + volumes(4.0)) * (420.0 + seconds) / 3600.0
        * RUNS_A_MONTH
}

pub struct Planted {
    pub runs: Vec<Run>,
    /// `None` for a job that is well sized.
    pub cause: Option<&'static str>,
    pub saving_usd: f64,
}

/// Of so many jobs, one in ten wastes money, in one of five ways and at one of several sizes. The
/// savings are for a choice between m5.2xlarge and r5.2xlarge.
pub fn planted(jobs: usize, days: i64) -> Vec<Planted> {
    let job = |nth: usize| {
        let (name, offset, size) = (format!("job-{nth:03}"), 60 * nth as i64, 1 + nth / 50);
        let m5 = |nodes, seconds| monthly_usd("m5.2xlarge", nodes, seconds);
        let (run, cause, saving_usd) = match nth % 50 {
            0 => {
                let run = Run {
                    hosts: 0..4 * size,
                    stages: vec![vec![1200.0; CORES * size]; 2],
                    ..Run::busy(&name, 1)
                };
                (run, "too many nodes", m5(4 * size, 2400.0) - m5(size, 2400.0))
            }
            10 => {
                // One node does all the short tasks while the long one runs.
                let nodes = 3 * size;
                let tasks = [vec![2400.0], vec![90.0; CORES * nodes - 1]].concat();
                (
                    Run { stages: vec![tasks], ..Run::busy(&name, nodes) },
                    "idle executors",
                    m5(nodes, 2400.0) - m5(1, 2400.0),
                )
            }
            20 => {
                let (nodes, run) = (10 * size, Run::busy(&name, 10 * size));
                let saving = monthly_usd("r5.2xlarge", nodes, 2400.0) - m5(nodes, 2400.0);
                (Run { node: "r5.2xlarge", heap: "40g", ..run }, "unused memory", saving)
            }
            30 => (Run::busy(&name, 8 * size), "failed runs", m5(8 * size, 2400.0) / 2.0),
            40 => (
                Run { retries: true, ..Run::busy(&name, 5 * size) },
                "retries",
                m5(5 * size, 3600.0) - m5(5 * size, 2400.0),
            ),
            _ => (Run::busy(&name, 2 + nth % 5), "", 0.0),
        };
        let mut runs = run.daily(0..days, offset);
        if cause == "failed runs" {
            // On every second day it fails at its end, and is started again.
            let failing = runs.iter().step_by(2).map(|run| Run {
                failure: Some("java.io.IOException"),
                ..run.at(run.start - 3001, 1.0)
            });
            runs.extend(Vec::from_iter(failing));
        }
        Planted { runs, cause: Some(cause).filter(|it| !it.is_empty()), saving_usd }
    };
    (0..jobs).map(job).collect()
}
