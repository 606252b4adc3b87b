//! A shared cluster that mostly waits between queries, and what ending it in between would save.

use crate::catalogue::logged;
use crate::catalogue::prices::PriceList;
use crate::cost::cost;
use crate::service::{self, ClusterKinds};
use crate::trace::{Hosting, Job, Platform, Workload};
use crate::units::{Seconds, Usd};
use crate::warning::{Warning, WarningKind};

/// A judgement: the part of its life without a task from which a cluster counts as idle.
const MOSTLY: f64 = 0.5;

pub struct Idle<'a> {
    job: &'a Job,
    kinds: ClusterKinds,
    life: Seconds,
    /// The part of its life in which no task ran.
    pub share: f64,
    pub costs: Option<Costs>,
}

#[derive(Clone, Copy)]
pub struct Costs {
    pub paid: Usd,
    /// With a cluster for each burst of work.
    as_jobs: Usd,
    /// If the cluster ended itself whenever it had waited for long enough.
    pub ending_itself: Usd,
}

impl<'a> Idle<'a> {
    /// For the application that waited longest, if any mostly waited.
    pub fn of(workload: &'a Workload, prices: Option<&PriceList>) -> Option<Self> {
        let is_shared = |job: &&Job| service::hosting_of_job(job).is_some_and(|it| it.is_shared);
        let lives = workload.jobs.iter().filter(is_shared);
        let lives = lives.filter_map(|job| Some((job, job.duration()?, job.busy_time())));
        let (job, life, busy) =
            lives.max_by(|one, other| (one.1 - one.2).0.total_cmp(&(other.1 - other.2).0))?;
        let kinds = service::of_job(job).cluster_kinds()?;
        let bursts = job.bursts(kinds.shortest_wait);
        let working: Seconds = bursts.iter().map(|&(from, to)| to - from).sum();
        if working / life > 1.0 - MOSTLY || life - working <= kinds.shortest_wait {
            return None;
        }
        let costs = || {
            let today = workload.platform.as_ref()?;
            let for_a_job = Hosting { is_shared: false, ..today.hosting? };
            let for_a_job = Platform { hosting: Some(for_a_job), ..today.clone() };
            let workers = logged::workers_of(job).max(1);
            let in_bursts = |platform, wait: Seconds| -> Option<Usd> {
                let each = bursts.iter().map(|&(from, to)| to - from + wait);
                each.map(|time| cost(platform, prices, workers, time).total).sum()
            };
            Some(Costs {
                paid: cost(today, prices, workers, life).total?,
                as_jobs: in_bursts(&for_a_job, Seconds::ZERO)?,
                ending_itself: in_bursts(today, kinds.shortest_wait)?,
            })
        };
        Some(Self { job, kinds, life, share: 1.0 - busy / life, costs: costs() })
    }

    /// How long the cluster would wait before it ends itself.
    pub fn wait(&self) -> Seconds {
        self.kinds.shortest_wait
    }

    pub fn warning(&self) -> Warning {
        let Self { kinds, life, .. } = *self;
        let cure = match self.costs {
            Some(Costs { paid, as_jobs, ending_itself }) => format!(
                ", for which it cost an estimated {paid}. A {} for each burst of work would save {}, and auto-termination after {:.0} min would save {}. Each burst would then wait for a cluster to start",
                kinds.for_one_job,
                paid - as_jobs,
                self.wait().0 / 60.0,
                Usd((paid - ending_itself).0.max(0.0)),
            ),
            None => format!(". Use a {}, or auto-termination", kinds.for_one_job),
        };
        let text = format!(
            "this {} was idle for {:.0}% of its {life}{cure}",
            kinds.shared,
            100.0 * self.share
        );
        Warning::new(WarningKind::IdleCluster, text).about_jobs([&self.job.id])
    }
}
