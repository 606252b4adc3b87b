//! What `advise` is told beside the logs, and the cluster that this gives some runs.

use std::path::PathBuf;

use crate::advise::{Goal, Today};
use crate::campaign::asked::Asked;
use crate::campaign::nodes::Nodes;
use crate::campaign::{origin, today};
use crate::catalogue::instance_types::InstanceType;
use crate::catalogue::prices::PriceList;
use crate::error::{Error, Result};
use crate::history::Pattern;
use crate::history::settings::INSTANCE_TYPE;
use crate::predict::Request;
use crate::review::{Batch, Billed, Outline};
use crate::spec::ClusterSpec;
use crate::store::workload::Header;
use crate::trace::{Job, Platform, RecurringJob, Workload};
use crate::units::Seconds;

/// A value for all jobs, and others for the jobs whose names match. The last match counts.
#[derive(Clone)]
pub struct ByJob<T> {
    pub all: Option<T>,
    pub rules: Vec<(Pattern, T)>,
}

impl<T> Default for ByJob<T> {
    fn default() -> Self {
        Self { all: None, rules: Vec::new() }
    }
}

impl<T> ByJob<T> {
    pub fn of(&self, job: &RecurringJob) -> Option<&T> {
        let rule = self.rules.iter().rfind(|(pattern, _)| pattern.matches(&job.name));
        rule.map(|(_, value)| value).or(self.all.as_ref())
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.all.iter().chain(self.rules.iter().map(|(_, value)| value))
    }

    /// A misspelt name would otherwise leave a job without its limit.
    pub(super) fn require_use(&self, flag: &str, jobs: &[RecurringJob]) -> Result<()> {
        let is_used = |pattern: &Pattern| jobs.iter().any(|job| pattern.matches(&job.name));
        let Some((pattern, _)) = self.rules.iter().find(|(pattern, _)| !is_used(pattern)) else {
            return Ok(());
        };
        let nearest = jobs.iter().min_by_key(|job| strsim::levenshtein(&job.name, pattern.text()));
        Err(Error::input(format!("no job is called `{}`", pattern.text())).at(flag).remedy(
            format!(
                "the nearest name is `{}`. A * stands for any text",
                nearest.map_or("", |job| &job.name)
            ),
        ))
    }
}

#[derive(Clone)]
pub struct Brief {
    /// It has no workload.
    pub asked: Asked,
    /// What is to differ from the logs.
    pub changes: Request<'static>,
    /// Its deadline is left to `deadlines`.
    pub goal: Goal,
    pub keeps_settings: bool,
    pub deadlines: ByJob<Seconds>,
    /// Patterns of instance types.
    pub types: ByJob<Vec<String>>,
    pub candidates: Option<PathBuf>,
    /// The instance type of the runs whose logs name none.
    pub from: ByJob<String>,
    pub today: Option<Nodes>,
    pub today_spec: Option<ClusterSpec>,
    pub always_on: bool,
    /// What workload files and EMR say of the logs' cluster.
    pub described: Header,
    pub progress: fn(),
}

impl Brief {
    /// With nothing but what the logs say.
    pub fn plain() -> Self {
        Self {
            asked: Asked::default(),
            changes: Request::default(),
            goal: Goal::USUAL,
            keeps_settings: false,
            deadlines: ByJob::default(),
            types: ByJob::default(),
            candidates: None,
            from: ByJob::default(),
            today: None,
            today_spec: None,
            always_on: false,
            described: Header::default(),
            progress: || {},
        }
    }

    fn logged_type(&self, job: &Job) -> Option<InstanceType> {
        InstanceType::find(job.settings.get(INSTANCE_TYPE)?, self.asked.prices.as_ref())
    }

    /// Whether it ran on the cluster that the user described. Its log may say otherwise.
    pub(super) fn is_on_today(&self, job: &Job) -> bool {
        let is_its_type = |today: &Nodes, logged: InstanceType| {
            crate::advise::terms::is_of_type(&today.platform, &logged.name)
        };
        self.today
            .as_ref()
            .is_some_and(|today| self.logged_type(job).is_none_or(|it| is_its_type(today, it)))
    }

    pub(super) fn bill<'a>(&self, batch: Batch<'a>) -> Result<Billed<'a>> {
        let jobs = batch.runs.iter().map(|run: &&Outline| run.job.clone()).collect();
        let (_, prices, today) = self.place(jobs, &batch)?;
        let (name, is_stated) = (today.platform.name.clone(), self.is_on_today(&batch.runs[0].job));
        Billed::of(batch, today, is_stated, prices.as_ref()).ok_or_else(|| {
            Error::input("today's cluster has no price")
                .at(name)
                .remedy("give --today a spec with a `price`, or give --prices")
        })
    }

    /// `jobs` are some of the batch's, whole.
    pub(super) fn asked_about(
        &self,
        jobs: Vec<Job>,
        batch: &Batch,
        runs_a_month: f64,
    ) -> Result<Asked> {
        let (workload, prices, today) = self.place(jobs, batch)?;
        let mut asked = Asked { workload, prices, ..self.asked.clone() };
        (asked.buyer.today, asked.buyer.runs_a_month) = (Some(today), Some(runs_a_month));
        Ok(asked)
    }

    /// Gives jobs of the batch their cluster, and the prices that hold there.
    fn place(&self, jobs: Vec<Job>, batch: &Batch) -> Result<(Workload, Option<PriceList>, Today)> {
        let (first, mut prices) = (&batch.runs[0].job, self.asked.prices.clone());
        let Header { platform, workers } = self.described.clone();
        let mut workload = Workload { platform, workers, jobs };
        let logged = batch.runs.iter().find_map(|run| self.logged_type(&run.job)).map(|it| it.name);
        let stated = logged.as_ref().or(self.from.of(&first.recurring()));
        origin::settle(&mut workload, stated.map(String::as_str), prices.as_ref())?;
        if let Some(prices) = &mut prices {
            prices.cloud = workload.platform.as_ref().and_then(Platform::cloud).unwrap_or_default();
        }
        let seen = workload.workers.unwrap_or(batch.hosts);
        let (platform, nodes) = match self.today.as_ref().filter(|_| self.is_on_today(first)) {
            Some(named) => {
                today::adopt(named.clone(), &mut workload, &mut prices, &self.asked.models)?
            }
            None => {
                let own = workload
                    .platform
                    .clone()
                    .ok_or_else(|| origin::unknown_type(&workload, prices.as_ref()))?;
                workload.workers = Some(seen);
                today::logged(&workload).unwrap_or((own, seen))
            }
        };
        let nodes = nodes.max(seen);
        workload.workers = Some(if platform.fleet.scaling.is_some() { seen } else { nodes });
        Ok((workload, prices, Today { platform, nodes, always_on: batch.stays_up }))
    }
}
