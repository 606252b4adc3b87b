//! The same Spark work on EMR Serverless and on EMR on EKS, which charge for what executors request.

use serde::Serialize;

use crate::advise::evaluate::Evaluator;
use crate::advise::evaluation::Evaluation;
use crate::catalogue::prices::PriceList;
use crate::cost::{EBS, SPOT_WORKERS, WORKERS};
use crate::history::settings::spark::{driver_container, heap};
use crate::predict::scenario::Scenario;
use crate::service::emr::{eks, serverless};
use crate::service::{self, Billing};
use crate::sim::{self, Chance};
use crate::trace::ServiceKind;
use crate::units::{Bytes, Seconds, Usd};

/// Gives the vCPUs and GiB that are billed for a process that asks for so many, if it can run.
type Sizing = fn(u32, f64) -> Option<(u32, f64)>;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Requested {
    pub vcpu_hours: f64,
    pub gib_hours: f64,
}

#[derive(Debug, Serialize)]
pub struct Service {
    pub service: &'static str,
    /// The platform whose speed and executors it is assumed to have.
    pub speed_assumed_from: String,
    pub monthly_usd: Usd,
    pub saving_usd: Option<Usd>,
    /// In an average run.
    #[serde(flatten)]
    pub requested: Requested,
}

impl Requested {
    fn add(&mut self, (cores, bytes): (u32, f64), life: Seconds, sizing: Sizing) -> Option<()> {
        let hours = life.max(Billing::USUAL_MINIMUM).hours();
        let (vcpus, gib) = sizing(cores, bytes / Bytes::from_mib(1024).0 as f64)?;
        self.vcpu_hours += f64::from(vcpus) * hours;
        self.gib_hours += gib * hours;
        Some(())
    }
}

/// `None` unless every job is a Spark application.
fn requested(scenario: &Scenario, nodes: u32, sizing: Sizing) -> Option<Requested> {
    scenario.plan.iter().all(|job| job.engine.spark().is_some()).then_some(())?;
    let (cluster, plan) = (scenario.cluster_of(nodes), scenario.sized_for(nodes));
    let (lives, replay) = (
        sim::executor_lives(&plan, &cluster).ok()?,
        sim::replay(&plan, &cluster, Chance::default()).ok()?,
    );
    let mut all = Requested::default();
    for (place, entry) in scenario.entries.iter().enumerate() {
        let (application, (start, end)) = (plan[place].engine.spark()?, replay.spans[place]);
        let driver = driver_container(entry.job);
        all.add((driver.vcores, driver.memory.0 as f64), end - start, sizing)?;
        for &(index, life) in &lives[place] {
            let (group, set) = (
                &application.groups[index],
                application.stages.iter().find(|it| it.group == index)?,
            );
            let stage = &entry.job.stages[set.recorded_place];
            // Beside another heap, an executor's other memory grows in proportion.
            let had = heap(entry.job, stage.spark.profile).unwrap_or(group.heap.size);
            let memory = stage.container.map_or(had, |it| it.memory).0 as f64;
            let memory = memory * group.heap.size.0 as f64 / had.0.max(1) as f64;
            all.add((group.cores, memory), life, sizing)?;
        }
    }
    let runs = scenario.runs.len().max(1) as f64;
    Some(Requested { vcpu_hours: all.vcpu_hours / runs, gib_hours: all.gib_hours / runs })
}

/// Serverless is taken to be as fast as today's cluster, and EKS to run on the new one's nodes.
/// Neither is offered beside a service such as Databricks, whose speed they would not have.
pub fn beside(
    evaluator: &Evaluator,
    today: Option<&Evaluation>,
    new: Option<&Evaluation>,
) -> Vec<Service> {
    let (runs, prices) =
        (evaluator.pricing.runs_a_month, PriceList::or_built_in(evaluator.pricing.prices));
    let offer = |service,
                 like: &Evaluation,
                 sizing,
                 monthly: &dyn Fn(Requested, f64) -> Option<Usd>| {
        if like.candidate.platform.as_ref().is_some_and(|platform| platform.hosting.is_some()) {
            return None;
        }
        let requested =
            requested(&evaluator.scenario(&like.candidate).ok()?, like.candidate.nodes, sizing)?;
        let rented = like.candidate.platform.as_ref().filter(|platform| platform.rental.is_some());
        let paid = rented
            .map_or(prices.discounts, |platform| prices.discounts_for(platform))
            .of_everything();
        let monthly_usd = monthly(requested, paid)?;
        let saving_usd = today.and_then(|today| Some(today.usd? * runs - monthly_usd));
        Some(Service {
            service,
            speed_assumed_from: like.candidate.name().to_owned(),
            monthly_usd,
            saving_usd,
            requested,
        })
    };
    let serverless = today.or(new).and_then(|like| {
        offer(serverless::TITLE, like, serverless::worker as Sizing, &|requested, paid| {
            Some(serverless::price(requested.vcpu_hours, requested.gib_hours) * runs * paid)
        })
    });
    let on_eks = new
        .filter(|new| new.equipped().is_some_and(|platform| platform.rental.is_some()))
        .and_then(|like| {
            let title = service::of_kind(ServiceKind::EmrEks).title();
            offer(title, like, |cores, gib| Some((cores, gib)), &|requested, paid| {
                let cost = like.cost_on(ServiceKind::EmrEks, evaluator.pricing)?;
                let items = cost.items.iter();
                let nodes = items.filter(|item| [WORKERS, SPOT_WORKERS, EBS].contains(&item.name));
                let fees = eks::fee(requested.vcpu_hours, requested.gib_hours) * runs
                    + eks::control_plane_for_a_month();
                Some(nodes.filter_map(|item| item.usd).sum::<Usd>() * runs + fees * paid)
            })
        });
    serverless.into_iter().chain(on_eks).collect()
}
