//! Why a cluster costs more than it needs to, with what the logs show of that.

use std::fmt::{self, Display};

use crate::units::{Bytes, Seconds, counted};

#[derive(Clone, Debug)]
pub enum Cause {
    /// The cores that an average run held, and those that ran no task.
    IdleExecutors {
        held: Seconds,
        idle: Seconds,
    },
    /// The part of the vCPUs' time in which they ran a task.
    TooManyNodes {
        busy: f64,
    },
    TooFewNodes,
    WrongType {
        better: String,
    },
    /// For each vCPU.
    UnusedMemory {
        has: Bytes,
        enough: Bytes,
    },
    Spilling {
        spilled: Bytes,
    },
    Settings,
    Late {
        late: usize,
        runs: usize,
    },
    /// The part of its life in which the cluster had no work.
    IdleCluster {
        idle: f64,
    },
    FailedRuns {
        failed: usize,
        runs: usize,
        of_memory: bool,
    },
    /// The part of the job's time.
    Retries {
        part: f64,
    },
}

impl Cause {
    pub fn label(&self) -> &'static str {
        match self {
            Self::IdleExecutors { .. } => "idle executors",
            Self::TooManyNodes { .. } => "too many nodes",
            Self::TooFewNodes => "too few nodes",
            Self::WrongType { .. } => "wrong type",
            Self::UnusedMemory { .. } => "unused memory",
            Self::Spilling { .. } => "spilling",
            Self::Settings => "settings",
            Self::Late { .. } => "missed deadline",
            Self::IdleCluster { .. } => "idle cluster",
            Self::FailedRuns { .. } => "failed runs",
            Self::Retries { .. } => "retries",
        }
    }
}

/// Its label, and then the evidence.
impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |part: &f64| format!("{:.0}%", 100.0 * part);
        let evidence = match self {
            Self::IdleExecutors { held, idle } => format!(
                "{} of the {:.1} core-hours of a run had no task, so it holds more nodes than it needs",
                percent(&(*idle / *held)),
                held.hours()
            ),
            Self::TooManyNodes { busy } => {
                format!("their vCPUs were idle for {} of the time", percent(&(1.0 - busy).max(0.0)))
            }
            Self::TooFewNodes => {
                "the master is paid for as long as the few workers take".to_owned()
            }
            Self::WrongType { better } => format!("{better} is predicted to do this work for less"),
            Self::UnusedMemory { has, enough } => format!(
                "its type of node has {has} for each vCPU, and {enough} is predicted to be enough"
            ),
            Self::Spilling { spilled } => {
                format!("its tasks lack memory, and one run spilled {spilled} to disk")
            }
            Self::Settings => "its executors or partitions do not suit its nodes".to_owned(),
            Self::Late { late, runs } => {
                format!("{late} of {} ended too late", counted(runs, "run"))
            }
            Self::IdleCluster { idle } => {
                format!("it had no work for {} of its life", percent(idle))
            }
            Self::FailedRuns { failed, runs, of_memory } => format!(
                "{failed} of {} {}",
                counted(runs, "run"),
                if *of_memory { "ran out of memory" } else { "failed or had to start again" }
            ),
            Self::Retries { part } => {
                format!("tasks that fail and are tried again take {} of its time", percent(part))
            }
        };
        write!(f, "{}: {evidence}", self.label())
    }
}

impl serde::Serialize for Cause {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
