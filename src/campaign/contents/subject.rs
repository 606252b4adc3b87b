//! Chooses what to predict: the workload, or one job that stands in for it.

use super::{Brief, Contents, Jobs, Outlook};
use crate::advise::{Question, Site};
use crate::campaign::demo;
use crate::error::Result;
use crate::model::Model;
use crate::predict::Request;
use crate::trace::{Job, Workload};
use crate::units::Seconds;
use crate::warning::{Warning, WarningKind};

/// A run's last job is grown to about this many maps, and shown on this many nodes.
const STAND_IN_MAPS: usize = 400;
const STAND_IN_NODES: u32 = 60;
/// The fewest replays that still show the tasks' luck; a stand-in deserves no more.
const STAND_IN_REPLAYS: u32 = 8;
/// Jobs that arrive over this many times their summed durations leave the cluster mostly idle.
const SPARSE: f64 = 4.0;

/// What an outlook is for, where that is not the workload.
pub struct StandIn {
    pub name: String,
    pub reason: &'static str,
    /// Whether it is one of the user's jobs, and not one of a suite.
    pub is_users: bool,
}

impl Contents {
    pub(super) fn add_workload(
        &mut self,
        mut workload: Workload,
        brief: &Brief,
        with_baseline: bool,
    ) -> Result<()> {
        self.job_names = super::job_names(&workload);
        let jobs = self.jobs.insert(Jobs::of(&workload));
        if brief.question.goal.deadline.is_none()
            && brief.question.request.night.is_none()
            && is_sparse(&workload)
        {
            workload.jobs.retain(|job| job.id == jobs.summaries[0].id);
            self.stand_in = Some(StandIn {
                name: "the heaviest job".to_owned(),
                reason: "The jobs arrive so far apart that their total time is mostly waiting",
                is_users: true,
            });
        }
        self.look_ahead(
            &workload,
            brief,
            Request { nodes: brief.nodes, ..brief.question.request },
            with_baseline,
        )
    }

    /// `own` are the jobs of the baseline's run or profile.
    pub(super) fn add_own_jobs(
        &mut self,
        mut own: Workload,
        brief: &Brief,
        platforms: usize,
    ) -> Result<()> {
        let is_profile = own.workers.is_none();
        if is_profile && platforms == 1 {
            // Alone it is a workload, which may have run on any model's source.
            let (platform, workers) = brief
                .question
                .buyer
                .today
                .as_ref()
                .map(|today| (today.platform.clone(), today.nodes))
                .unzip();
            return self.add_workload(Workload { platform, workers, ..own }, brief, false);
        }
        self.jobs = Some(Jobs::of(&own));
        let (mut request, mut name) = (
            Request { nodes: brief.nodes, ..brief.question.request },
            "the benchmark suite".to_owned(),
        );
        if !is_profile && let Some(job) = own.jobs.pop() {
            let maps = job.stages.first().map_or(0, |stage| stage.tasks.len());
            let growth = request.scale_data.unwrap_or((STAND_IN_MAPS / maps.max(1)).max(1) as f64);
            let id = job.name.clone().unwrap_or(job.id.clone());
            name = format!("{id} with {growth} times its data");
            request = Request {
                nodes: request.nodes.or(Some(STAND_IN_NODES)),
                replays: request.replays.or(Some(STAND_IN_REPLAYS)),
                ..demo::grown(&job, growth, request)
            };
            own.jobs = vec![Job { id, ..job }];
        }
        self.stand_in = Some(StandIn { name, reason: "No workload was named", is_users: false });
        self.look_ahead(&own, brief, request, true)
    }

    /// What cannot be predicted is a caveat, unless a prediction was asked for.
    fn look_ahead(
        &mut self,
        workload: &Workload,
        brief: &Brief,
        request: Request,
        with_baseline: bool,
    ) -> Result<()> {
        let models: Vec<&Model> = self.fits.iter().map(|fit| &fit.model).collect();
        let mut sites = Site::pairs(&models, brief.clusters)?;
        let is_asked_for = brief.question.buyer.asks_for_a_bill()
            || brief.question.goal.deadline.is_some()
            || models.len() + brief.clusters.len() > 0;
        if with_baseline && !models.is_empty() {
            sites.push(Site::default());
        }
        let unsized_request = Request { nodes: None, ..request };
        let question = Question {
            workload: Some(workload),
            request: unsized_request,
            sites,
            ..brief.question.clone()
        };
        match Outlook::of(&question, workload, request.nodes) {
            Ok(outlook) => {
                self.assumptions = super::assumptions(&request);
                self.add_outlook(outlook);
            }
            Err(error) if is_asked_for => return Err(error),
            Err(error) => {
                let message = format!("nothing could be predicted, since {}", error.cause);
                self.warnings.push(Warning::new(WarningKind::NoPrediction, message));
            }
        }
        Ok(())
    }

    pub(super) fn add_outlook(&mut self, mut outlook: Outlook) {
        let cost = outlook.predictions.first().and_then(|it| it.cost.as_ref());
        let notes = cost.iter().filter(|cost| cost.total.is_some()).flat_map(|cost| &cost.notes);
        outlook.sizing.warnings.extend(notes.map(|note| Warning::new(WarningKind::Cost, note)));
        self.outlook = Some(outlook);
        if let Some(warnings) = self.leading_outlook().map(|it| it.sizing.warnings.clone()) {
            self.warnings.extend(warnings);
        }
    }

    /// The outlook, unless it is only an illustration beside a comparison.
    pub fn leading_outlook(&self) -> Option<&Outlook> {
        let is_users = self.stand_in.as_ref().is_none_or(|it| it.is_users);
        self.outlook.as_ref().filter(|it| it.has_deadline || is_users)
    }

    pub fn subject(&self) -> &str {
        self.stand_in.as_ref().map_or("the workload", |it| &it.name)
    }
}

fn is_sparse(workload: &Workload) -> bool {
    let arrivals = workload.jobs.iter().filter_map(|job| job.submitted);
    let period = arrivals.clone().max().zip(arrivals.min()).map(|(last, first)| last - first);
    let durations: Vec<Seconds> = workload.jobs.iter().filter_map(Job::duration).collect();
    !durations.is_empty() && period > Some(durations.into_iter().sum::<Seconds>() * SPARSE)
}
