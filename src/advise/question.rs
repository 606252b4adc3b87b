//! What is asked, resolved once from flags or from a bake-off's file.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::error::{Error, Result};
use crate::model::Model;
use crate::predict::Request;
use crate::predict::request::{MAX_NODES, within};
use crate::predict::run_times::TimedJob;
use crate::predict::schedule::Schedule;
use crate::trace::{Platform, Workload};
use crate::units::{Percent, Seconds, Usd, counted};

/// Assumed where nothing says how often the workload runs.
pub const USUAL_RUNS: f64 = 30.0;
/// A table's forecast has too few samples to tell rarer events.
const MOST_CONFIDENCE_IN_A_TABLE: f64 = 0.99;

#[derive(Clone)]
pub struct Question<'a> {
    /// `None` if a table of run times is all that is known.
    pub workload: Option<&'a Workload>,
    pub runs: &'a [TimedJob],
    /// Models of instance types, which also say something about similar types.
    pub models: &'a [Model],
    /// What differs from the histories on every cluster. It names no nodes.
    pub request: Request<'a>,
    pub goal: Goal,
    pub buyer: &'a Buyer,
    pub sites: Vec<Site<'a>>,
    pub scope: Scope,
    /// Whether Spark's executors and partitions stay as they are, unless the request changes them.
    pub keeps_settings: bool,
    /// Whether every candidate stays up between runs.
    pub stays_up: bool,
    /// Empty, or one for each job of the workload.
    pub job_terms: &'a [JobTerms],
    /// Is told of each candidate that has been evaluated.
    pub progress: &'a (dyn Fn() + Sync),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// A few platforms, each with its warnings and its time at every size.
    Platforms,
    /// The same without the other sizes, for a caller that reads only the best.
    Briefly,
    /// Any number of instance types, of which only the promising ones are evaluated.
    Types,
    /// The same without the types that are not expected to win, for a caller that reads only the best.
    Cheapest,
}

/// What holds for one job alone. Times count from its submission.
#[derive(Clone, Copy, Default)]
pub struct JobTerms {
    /// What it must end within, with the goal's confidence.
    pub deadline: Option<Seconds>,
    /// What its estimate must not exceed.
    pub usual_time: Option<Seconds>,
    /// The most that it is to have, on any nodes.
    pub executors: Option<u32>,
}

/// One kind of node that the jobs could run on.
#[derive(Clone, Default)]
pub struct Site<'a> {
    /// Without either of these, the nodes are those that the jobs ran on.
    pub cluster: Option<Platform>,
    pub model: Option<&'a Model>,
    pub sizes: Sizes,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sizes {
    #[default]
    Open,
    /// About as many vCPUs as the jobs have run on.
    LikeToday,
    /// `per_hour` is a price for the whole cluster, to which nothing is added.
    Exactly { nodes: u32, per_hour: Option<Usd> },
}

#[derive(Clone, Copy)]
pub struct Goal {
    /// For each run of the workload. A night's own deadlines always count as well.
    pub deadline: Option<Seconds>,
    /// Whether `deadline` is instead for each job, from its submission.
    pub each_job: bool,
    pub confidence: f64,
    pub max_nodes: u32,
    /// The most that one run may cost. It does not bind a platform without a price.
    pub max_cost: Option<Usd>,
}

/// What a monthly bill needs to know.
#[derive(Clone, Default)]
pub struct Buyer {
    pub today: Option<Today>,
    pub runs_a_month: Option<f64>,
    /// The largest share of spot nodes to recommend.
    pub max_spot: Option<Percent>,
}

#[derive(Clone)]
pub struct Today {
    pub platform: Platform,
    /// Its workers at their most.
    pub nodes: u32,
    pub always_on: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Runs {
    pub runs_a_month: f64,
    pub basis: RunsBasis,
    /// What the histories cover, if they are of several days.
    pub days: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunsBasis {
    Stated,
    Histories,
    Assumed,
}

impl Goal {
    pub const USUAL: Self =
        Self { deadline: None, each_job: false, confidence: 0.9, max_nodes: 1000, max_cost: None };

    /// The standard deviations above an estimate that its confidence stands for.
    pub fn z(&self) -> f64 {
        Normal::standard().inverse_cdf(self.confidence)
    }
}

impl Buyer {
    pub const NOBODY: &Self = &Self { today: None, runs_a_month: None, max_spot: None };

    pub fn asks_for_a_bill(&self) -> bool {
        self.today.is_some() || self.runs_a_month.is_some() || self.max_spot.is_some()
    }
}

impl<'a> Site<'a> {
    /// One for each model or each cluster; a lone one of either serves all.
    pub fn pairs(models: &[&'a Model], clusters: &[Platform]) -> Result<Vec<Self>> {
        if models.len() != clusters.len() && models.len().min(clusters.len()) > 1 {
            let cause = format!(
                "{} cannot be paired with {}",
                counted(models.len(), "model"),
                counted(clusters.len(), "cluster")
            );
            return Err(Error::input(cause).remedy("give one --cluster, or one for each --model"));
        }
        let site = |index| Self {
            model: models.get(index).or(models.first()).copied(),
            cluster: clusters.get(index).or(clusters.first()).cloned(),
            sizes: Sizes::Open,
        };
        Ok((0..models.len().max(clusters.len()).max(1)).map(site).collect())
    }

    /// `None` for the jobs' own nodes.
    pub fn platform(&self) -> Option<&Platform> {
        self.cluster.as_ref().or(self.model.map(|model| &model.target))
    }
}

impl Question<'_> {
    pub fn check(&self) -> Result<()> {
        self.request.check()?;
        let most = if self.workload.is_some() { 0.9999 } else { MOST_CONFIDENCE_IN_A_TABLE };
        within("the confidence", Some(self.goal.confidence), 0.01..=most)?;
        within("the most nodes", Some(self.goal.max_nodes), 1..=MAX_NODES)?;
        for site in &self.sites {
            if let Sizes::Exactly { nodes, .. } = site.sizes {
                within("nodes", Some(nodes), 1..=MAX_NODES)?;
            }
        }
        if self.workload.is_none() && self.runs.is_empty() {
            return Err(Error::input("no job is left to ask about")
                .remedy("name histories, or a table of run times"));
        }
        within("the runs a month", self.buyer.runs_a_month, 0.01..=1e6)?;
        let needs_tasks = !self.models.is_empty()
            || self.sites.iter().any(|site| site.model.is_some())
            || self.goal.each_job
            || self.request.stored.is_some()
            || Request { scale_data: None, ..self.request }.changes_the_jobs();
        if self.workload.is_none() && needs_tasks {
            return Err(Error::input(
                "a table of run times has no tasks for a model or a setting to change",
            )
            .remedy("name the job's histories as well, or leave that option out"));
        }
        if !self.has_deadline() && self.sites.iter().any(|site| site.sizes == Sizes::Open) {
            return Err(Error::input("there is no deadline to meet")
                .remedy("give --deadline, or a night whose jobs have a `deadline`"));
        }
        Ok(())
    }

    pub fn has_deadline(&self) -> bool {
        let is_timed = |terms: &JobTerms| terms.deadline.or(terms.usual_time).is_some();
        self.goal.deadline.is_some()
            || self.request.has_deadlines()
            || self.job_terms.iter().any(is_timed)
    }

    pub fn asks_for_a_bill(&self) -> bool {
        let has_fleet =
            |platform: &Platform| platform.has_spot_nodes() || platform.fleet.scaling.is_some();
        self.buyer.asks_for_a_bill()
            || self.sites.iter().filter_map(|site| site.cluster.as_ref()).any(has_fleet)
    }

    pub fn runs_a_month(&self) -> Runs {
        let schedule = self.workload.and_then(|workload| Schedule::of(workload, &self.request));
        let (runs_a_month, basis) = match (self.buyer.runs_a_month, &schedule) {
            (Some(stated), _) => (stated, RunsBasis::Stated),
            (_, Some(schedule)) => (schedule.runs_a_month(), RunsBasis::Histories),
            _ => (USUAL_RUNS, RunsBasis::Assumed),
        };
        Runs { runs_a_month, basis, days: schedule.map(|schedule| schedule.days) }
    }
}
