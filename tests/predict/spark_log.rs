//! Spark event logs with known answers: each task takes the core that is free first.

use serde_json::{Value, json};

const START: i64 = 1_700_000_000_000;

/// Each has its period in seconds.
#[derive(Clone, Copy)]
pub enum Trigger {
    Structured(i64),
    DStream(i64),
}

#[derive(Clone)]
pub struct SparkLog {
    pub number: i64,
    /// In seconds after the first application's start, as are all the times here.
    pub starts: i64,
    pub settings: Vec<(&'static str, &'static str)>,
    /// Each has its host, its cores, and when it came after the application's start.
    pub executors: Vec<(&'static str, usize, i64)>,
    /// The lengths of each stage's tasks. A stage follows the one before it.
    pub stages: Vec<Vec<i64>>,
    /// The tasks that one executor runs at once, if not one for each core.
    pub seats: Option<usize>,
    /// By a task's number, a pause before it that nothing in the log explains.
    pub pauses: fn(usize) -> i64,
    /// What each task after the first stage's reads from a shuffle.
    pub shuffle_bytes: u64,
    /// Further metrics of those tasks.
    pub metrics: Value,
    /// Makes each stage a batch of a stream.
    pub trigger: Option<Trigger>,
}

impl SparkLog {
    /// Two executors of four cores run 64 tasks of 10 s. With its start and end, it takes 83 s.
    pub fn with(settings: &[(&'static str, &'static str)]) -> Self {
        Self {
            number: 1,
            starts: 0,
            settings: [&[("spark.master", "yarn"), ("spark.executor.cores", "4")], settings]
                .concat(),
            executors: vec![("node1", 4, 1), ("node2", 4, 1)],
            stages: vec![vec![10; 64]],
            seats: None,
            pauses: |_| 0,
            shuffle_bytes: 0,
            metrics: json!({}),
            trigger: None,
        }
    }

    pub fn text(&self) -> String {
        let at = |seconds: i64| START + 1000 * (self.starts + seconds);
        let settings: serde_json::Map<_, _> =
            self.settings.iter().map(|(key, value)| ((*key).to_owned(), json!(value))).collect();
        let id = format!("application_{START}_{:04}", self.number);
        let mut events = vec![
            json!({"Event": "SparkListenerLogStart", "Spark Version": "3.5.1"}),
            json!({"Event": "SparkListenerEnvironmentUpdate", "Spark Properties": settings}),
            json!({"Event": "SparkListenerApplicationStart", "App Name": "etl", "App ID": id, "Timestamp": at(0), "User": "ada"}),
        ];
        let mut cores = Vec::new();
        for (executor, &(host, count, came)) in self.executors.iter().enumerate() {
            let info = json!({"Host": host, "Total Cores": count});
            events.push(json!({"Event": "SparkListenerExecutorAdded", "Timestamp": at(came), "Executor ID": executor.to_string(), "Executor Info": info}));
            cores.extend(vec![(came, executor); self.seats.unwrap_or(count)]);
        }
        let (mut now, mut serial) = (2, 0);
        for (stage, lengths) in self.stages.iter().enumerate() {
            let (due, properties) = match self.trigger {
                None => (0, json!({})),
                Some(Trigger::Structured(period)) => (
                    2 + period * stage as i64,
                    json!({"sql.streaming.queryId": "q", "streaming.sql.batchId": stage.to_string()}),
                ),
                Some(Trigger::DStream(period)) => {
                    let due = 2 + period * stage as i64;
                    (due, json!({"spark.streaming.internal.batchTime": at(due).to_string()}))
                }
            };
            now = now.max(due);
            let mut info = json!({"Stage ID": stage, "Stage Attempt ID": 0, "Stage Name": format!("step {stage}"), "Number of Tasks": lengths.len(), "Parent IDs": [], "Submission Time": at(now)});
            events.push(json!({"Event": "SparkListenerJobStart", "Job ID": stage, "Submission Time": at(now), "Stage IDs": [stage], "Properties": properties}));
            events.push(json!({"Event": "SparkListenerStageSubmitted", "Stage Info": info}));
            let submitted = now;
            for (index, length) in lengths.iter().enumerate() {
                let (free, executor) = cores.iter_mut().min().unwrap();
                let start = (*free).max(submitted) + (self.pauses)(serial);
                *free = start + length;
                now = now.max(*free);
                let task = json!({"Task ID": serial, "Index": index, "Launch Time": at(start), "Finish Time": at(*free), "Executor ID": executor.to_string(), "Host": self.executors[*executor].0});
                let shuffle =
                    json!({"Remote Bytes Read": if stage > 0 { self.shuffle_bytes } else { 0 }});
                let mut metrics = json!({"Executor Deserialize Time": 5, "Executor Run Time": length * 1000 - 5, "Shuffle Read Metrics": shuffle});
                for (name, value) in self.metrics.as_object().unwrap().iter().filter(|_| stage > 0)
                {
                    metrics[name] = value.clone();
                }
                events.push(json!({"Event": "SparkListenerTaskEnd", "Stage ID": stage, "Stage Attempt ID": 0, "Task End Reason": {"Reason": "Success"}, "Task Info": task, "Task Metrics": metrics}));
                serial += 1;
            }
            info["Completion Time"] = json!(at(now));
            events.push(json!({"Event": "SparkListenerStageCompleted", "Stage Info": info}));
            events.push(json!({"Event": "SparkListenerJobEnd", "Job ID": stage, "Completion Time": at(now), "Job Result": {"Result": "JobSucceeded"}}));
        }
        events.push(json!({"Event": "SparkListenerApplicationEnd", "Timestamp": at(now + 1)}));
        events.iter().map(Value::to_string).collect::<Vec<_>>().join("\n") + "\n"
    }
}
