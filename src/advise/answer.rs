//! What a search found. Every command that chooses a cluster prints some of this.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::bill::{Bill, Monthly};
use super::candidate::Candidate;
use super::evaluation::Executors;
use super::question::Question;
use super::trial::Trial;
use crate::cost::Cost;
use crate::predict::run_times::Basis;
use crate::predict::{Estimate, Request};
use crate::sim::engines::spark::{self, Settings};
use crate::units::{Bytes, Seconds, Usd};
use crate::warning::Warning;

#[derive(Debug, Serialize)]
pub struct Answer {
    /// Always `predicted`: what every time and cost is, unless its option's basis is `measured`.
    pub kind: &'static str,
    #[serde(rename = "deadline_s")]
    pub deadline: Option<Seconds>,
    /// Whether the deadline is for each job, from its submission.
    pub each_job: bool,
    pub confidence: f64,
    pub runs_a_month: f64,
    /// How many jobs run one after another in each time, if they come from a table.
    pub jobs_in_table: usize,
    /// How many kinds of node were open.
    pub types_considered: usize,
    /// Best first. Among platforms, each one's best size that will do. Among types, also the size that
    /// comes nearest, and every cluster that the jobs have run on.
    pub options: Vec<ClusterOption>,
    pub out_of_reach: Vec<OutOfReach>,
    pub next_trial: Option<Trial>,
    /// Why the best option beats the best of another family.
    pub reason: Option<String>,
    #[serde(flatten)]
    pub bill: Option<Bill>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClusterOption {
    pub platform: String,
    pub instance_type: Option<String>,
    pub service: &'static str,
    #[serde(flatten)]
    pub point: Point,
    pub basis: Basis,
    /// That it succeeds, and ends by the deadline.
    pub chance: f64,
    pub chance_of_failure: f64,
    pub cost: Option<Cost>,
    #[serde(flatten)]
    pub monthly: Option<Monthly>,
    /// The EBS of each node, where it needs more than it would have.
    pub ebs_bytes: Option<Bytes>,
    /// The fewest nodes that hold the data, where that and not the deadline decided.
    pub nodes_for_storage: Option<u32>,
    /// For Spark, each size of executor that the applications have on these nodes.
    pub executors: Vec<Executors>,
    /// What differs from the history, as asked for or to suit these nodes.
    pub spark_settings: Settings,
    /// All the settings of Spark that must be applied, by their names.
    pub conf: IndexMap<&'static str, String>,
    #[serde(flatten)]
    pub curve: Curve,
    #[serde(skip)]
    pub candidate: Candidate,
}

#[derive(Debug, Serialize)]
pub struct OutOfReach {
    pub platform: String,
    /// If only one size was asked about.
    pub nodes: Option<u32>,
    pub limit: String,
    #[serde(flatten)]
    pub curve: Curve,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Curve {
    /// The size tried beyond which more nodes gain less than 5%.
    pub saturation_nodes: Option<u32>,
    #[serde(rename = "curve", skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub nodes: u32,
    #[serde(flatten)]
    pub makespan: Estimate,
    /// The makespan that is not exceeded with the confidence asked for.
    #[serde(rename = "at_confidence_s")]
    pub at_confidence: Seconds,
    pub cost_usd: Option<Usd>,
    pub meets_deadline: bool,
}

impl OutOfReach {
    pub fn untried(platform: &str, limit: String) -> Self {
        Self { platform: platform.to_owned(), nodes: None, limit, curve: Curve::default() }
    }
}

impl Answer {
    /// Whether every option is more likely to miss the deadline than to meet it.
    pub fn is_out_of_reach(&self) -> bool {
        self.options.iter().all(|option| !option.point.meets_deadline && option.chance < 0.5)
    }

    /// The best option of each family, best first.
    pub fn leaders(&self) -> impl Iterator<Item = &ClusterOption> {
        let mut families = BTreeSet::new();
        self.options.iter().filter(move |option| families.insert(option.platform.split('.').next()))
    }
}

impl ClusterOption {
    /// What `predict` must be asked, to predict this option of this question.
    pub fn request<'a>(&self, question: &'a Question) -> Request<'a> {
        let (site, Candidate { nodes, spark, executors, .. }) =
            (&question.sites[self.candidate.site], &self.candidate);
        Request {
            cluster: site.cluster.as_ref(),
            model: site.model,
            nodes: Some(*nodes).filter(|_| *executors != Some(spark::Executors::AsRecorded)),
            executors: if let Some(spark::Executors::Exactly(count)) = executors {
                Some(*count)
            } else {
                None
            },
            spark: *spark,
            ..question.request
        }
    }
}
