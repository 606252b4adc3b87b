//! Tasks and their attempts.

use serde::{Deserialize, Serialize};

use super::Work;
use crate::units::{Bytes, EpochMillis, Seconds};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// The task's number within its stage.
    pub index: u32,
    /// In order of start. Empty for a task that was never timed on a cluster: a profile's row.
    pub attempts: Vec<Attempt>,
    /// How the successful attempt spent its time; `None` if the task did not succeed.
    pub work: Option<Work>,
    /// Those of the successful attempt.
    pub counters: Counters,
    /// Present where the profiling agent ran.
    pub agent: Option<Box<AgentOverhead>>,
}

impl Task {
    /// Its phases and overhead; `None` if it did not succeed.
    pub fn own_time(&self) -> Option<Seconds> {
        self.work.map(|work| work.own_time())
    }

    /// The attempt whose output was used.
    pub fn winner(&self) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.outcome == Outcome::Succeeded)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
    Killed,
    Unfinished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub outcome: Outcome,
    /// Whether it was started beside another attempt that was still running.
    pub speculative: bool,
    /// An index into the job's hosts; `None` if it never started.
    pub host: Option<u32>,
    /// For Spark, an index into the job's executors; for Tez, the container that it reused.
    pub executor: Option<u32>,
    pub started: Option<EpochMillis>,
    /// When a reduce had fetched all its input.
    pub shuffled: Option<EpochMillis>,
    /// When a reduce had merged its input, or a map had processed its last record.
    pub sorted: Option<EpochMillis>,
    pub finished: Option<EpochMillis>,
}

impl Attempt {
    pub fn unstarted() -> Self {
        Self {
            outcome: Outcome::Unfinished,
            speculative: false,
            host: None,
            executor: None,
            started: None,
            shuffled: None,
            sorted: None,
            finished: None,
        }
    }

    pub fn duration(&self) -> Option<Seconds> {
        Some(self.finished? - self.started?)
    }
}

/// The standard counters, in terms that MapReduce, Spark and Tez share. Zero if not recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counters {
    /// Read from the distributed file system.
    pub input_bytes: Bytes,
    /// A map's or a reduce's input records.
    pub input_records: u64,
    /// A map's or a reduce's output records, before any combiner.
    pub output_records: u64,
    /// A map's output, before the combiner and compression.
    pub map_output_bytes: Bytes,
    pub shuffle_write_bytes: Bytes,
    pub shuffle_read_bytes: Bytes,
    /// Written to the distributed file system.
    pub output_bytes: Bytes,
    pub spilled_records: u64,
    pub local_read_bytes: Bytes,
    pub local_write_bytes: Bytes,
    pub cpu: Seconds,
    pub gc: Seconds,
    /// The different keys that a reduce was given.
    pub input_keys: u64,
    /// The most that a Spark task held for sorting, joining and aggregating.
    pub peak_memory: Bytes,
    /// The size that what a Spark task spilled had in memory.
    pub spilled_memory: Bytes,
}

/// The overhead as the agent timed it, which is independent of the attempt's recorded end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentOverhead {
    /// From the attempt's recorded start to its JVM's start.
    pub launch: Seconds,
    /// From the JVM's start to the task's first instruction.
    pub jvm_startup: Seconds,
    /// The task's set-up and commit.
    pub setup_and_commit: Seconds,
}

impl AgentOverhead {
    pub fn total(&self) -> Seconds {
        self.launch + self.jvm_startup + self.setup_and_commit
    }
}
