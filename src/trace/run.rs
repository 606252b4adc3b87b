//! One suite executed on one cluster.

use serde::{Deserialize, Serialize};

use super::Platform;
use crate::units::{EpochMillis, Seconds};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The release of bakeoff that began it.
    pub release: String,
    pub started: EpochMillis,
    /// The hardware and software that were found; `None` until a cluster has come up.
    pub platform: Option<Platform>,
    pub workers: u32,
    /// Every job that finished and passed its checks, in order.
    pub jobs: Vec<RunJob>,
}

/// Why a job is in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Generate,
    WarmUp,
    Benchmark,
    Application,
}

impl Role {
    /// Whether its timings are kept; the other jobs only prepare a cluster.
    pub fn is_measured(self) -> bool {
        matches!(self, Self::Benchmark | Self::Application)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunJob {
    pub role: Role,
    pub name: String,
    pub repeat: u32,
    pub id: String,
    /// From submission to finish, by the job's history.
    pub duration_s: Seconds,
    /// From asking for the job to having checked and stored it.
    pub elapsed_s: Seconds,
    /// The time of the fixed reference kernel just before the job.
    pub reference_s: Seconds,
    /// The share of the workers' CPU time that their hypervisor gave to others during the job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steal: Option<f64>,
}
