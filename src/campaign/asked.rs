//! The files that a question about clusters names, once they have been read.

use crate::advise::{Buyer, Goal, Question, Scope, Site};
use crate::catalogue::prices::PriceList;
use crate::model::Model;
use crate::predict::Request;
use crate::predict::run_times::TimedJob;
use crate::spec::night::Night;
use crate::trace::{Job, Platform, ServiceKind, Workload};
use crate::warning::Warning;

#[derive(Clone, Default)]
pub struct Asked {
    /// Empty if no history was named.
    pub workload: Workload,
    pub night: Option<Night>,
    pub scale_tables: Vec<(String, f64)>,
    /// Other runs of the jobs, which only show how they grow.
    pub evidence: Vec<Job>,
    pub prices: Option<PriceList>,
    pub runs: Vec<TimedJob>,
    pub models: Vec<Model>,
    pub buyer: Buyer,
    /// Where options may run. Without any, they stay where the jobs are.
    pub services: Vec<ServiceKind>,
    /// About files and jobs that were left out.
    pub warnings: Vec<Warning>,
}

impl Asked {
    /// The cluster whose terms other nodes take over.
    pub fn today(&self) -> Option<&Platform> {
        self.buyer.today.as_ref().map(|today| &today.platform).or(self.workload.platform.as_ref())
    }

    /// `changes` are what differs from the histories.
    pub fn request<'a>(&'a self, changes: Request<'a>) -> Request<'a> {
        Request {
            night: self.night.as_ref(),
            prices: self.prices.as_ref(),
            scale_tables: &self.scale_tables,
            evidence: &self.evidence,
            ..changes
        }
    }

    pub fn question<'a>(
        &'a self,
        changes: Request<'a>,
        goal: Goal,
        sites: Vec<Site<'a>>,
        scope: Scope,
    ) -> Question<'a> {
        Question {
            workload: Some(&self.workload).filter(|workload| !workload.jobs.is_empty()),
            runs: &self.runs,
            models: &self.models,
            request: self.request(changes),
            goal,
            buyer: &self.buyer,
            sites,
            scope,
            keeps_settings: false,
            stays_up: false,
            job_terms: &[],
            progress: &|| {},
        }
    }
}
