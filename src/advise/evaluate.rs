//! Gives a candidate its time, its chance and its cost, or the reason why it cannot run. Every limit
//! is checked here, so that no command can forget one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::candidate::Candidate;
use super::corrections::Corrections;
use super::deadlines::Verdict;
use super::evaluation::{Evaluation, Executors, Hints, Limit, Pricing, Timing};
use super::question::{Question, Site, Sizes};
use super::terms;
use crate::catalogue::instance_types::{InstanceType, ran_on};
use crate::catalogue::prices::described;
use crate::cost::fleet;
use crate::error::{Error, Result};
use crate::predict::Estimate;
use crate::predict::intervals::{Passing, Times};
use crate::predict::moving::Move;
use crate::predict::run_times::{Basis, Cluster, Evidence, Forecast, Node, Table};
use crate::predict::scenario::Scenario;
use crate::predict::{Learning, Request, size_warnings, source};
use crate::sim::JobPlan;
use crate::sim::engines::spark::{self, Settings};
use crate::speeds::Mix;
use crate::speeds::calibration::Calibration;
use crate::trace::{Engine, Fleet, Job, Platform, Status};
use crate::units::Seconds;
use crate::warning::Warning;

/// The chance of failure that "would probably run out of memory" stands for.
const LIKELY: f64 = 0.8;
/// The recorded time stands for a replay that is this near to it. Beside other clusters' replays, one
/// that is further off would show a saving that is only the simulator's error.
const SAME_TIME: f64 = 0.02;

/// A site's index, and what is asked of the driver and the executors.
type Binding = (usize, Settings);

pub struct Evaluator<'q, 'w> {
    pub question: &'q Question<'q>,
    /// The question's, and then today's if there is one.
    sites: &'q [Site<'q>],
    pub pricing: Pricing<'q>,
    pub learning: Option<&'q Learning<'w>>,
    /// Only without histories.
    pub table: Option<Table>,
    /// Runs beside histories, which are runs of the whole workload.
    pub trials: Option<Evidence>,
    /// The nodes that the histories ran on: their number, and with it their type if that is known.
    pub own_nodes: Option<u32>,
    pub own: Option<Cluster>,
    /// How many recurring jobs of Spark there are.
    pub applications: usize,
    /// What is known of the speeds of other types, once that of the histories is.
    pub corrections: Option<(Corrections, Mix)>,
    bound: Mutex<BTreeMap<Binding, Result<Arc<Scenario<'q>>>>>,
}

impl<'q, 'w> Evaluator<'q, 'w> {
    pub fn new(
        question: &'q Question<'q>,
        sites: &'q [Site<'q>],
        learning: Option<&'q Learning<'w>>,
    ) -> Result<Self> {
        let scale = question.request.scale_data.unwrap_or(1.0);
        let pricing = Pricing {
            prices: question.request.prices,
            runs_a_month: question.runs_a_month().runs_a_month,
            is_billed: question.asks_for_a_bill(),
        };
        let table = learning.is_none().then(|| Table::of(question.runs, scale)).transpose()?;
        let own_nodes = learning.and_then(|learning| learning.nodes(pricing.prices));
        let own_type = question.workload.and_then(|workload| ran_on(workload, pricing.prices));
        let own =
            own_type.zip(own_nodes).map(|(node, nodes)| Cluster { node: Node::new(node), nodes });
        let trials = match question.runs {
            [job] if learning.is_some() => Some(
                Evidence::of(job, scale, Calibration::built_in().noise)?
                    .beside_histories(own.as_ref(), scale),
            ),
            [_, _, ..] if learning.is_some() => {
                return Err(Error::input(
                    "the table has several jobs, and histories are given as well",
                )
                .remedy(
                    "beside histories, list only runs of that whole workload, under one name",
                ));
            }
            _ => None,
        };
        let jobs = question.workload.into_iter().flat_map(|workload| &workload.jobs);
        let applications =
            BTreeSet::from_iter(jobs.filter(|job| job.engine == Engine::Spark).map(Job::recurring));
        let evaluator = Self {
            question,
            sites,
            pricing,
            learning,
            table,
            trials,
            own_nodes,
            own,
            applications: applications.len(),
            corrections: None,
            bound: Mutex::default(),
        };
        // A model of another source is a mistake in the question, and not a limit of one site.
        let models = question.models.iter().chain(sites.iter().filter_map(|site| site.model));
        for (model, workload) in models.zip(question.workload.into_iter().cycle()) {
            source::platform(workload, &Request { model: Some(model), ..question.request })?;
        }
        Ok(evaluator)
    }

    pub fn node_of(&self, platform: Option<&Platform>) -> Option<InstanceType> {
        InstanceType::of_platform(platform?, self.pricing.prices)
    }

    /// `None` if the candidate is on the jobs' own service.
    pub fn moved(&self, candidate: &Candidate) -> Option<Move> {
        Move::of(self.question.workload?, candidate.platform.as_ref()?)
    }

    /// The nodes of a platform that have as many vCPUs as the histories' cluster.
    pub fn nodes_like_today(&self, platform: Option<&Platform>) -> Option<u32> {
        let vcpus =
            |platform: Option<&Platform>| described(platform?, self.pricing.prices).hardware.vcpus;
        let own = self.own.as_ref().map(|own| own.node.vcpus);
        let own = own.or_else(|| vcpus(self.question.workload?.platform.as_ref()));
        let ratio =
            own.zip(vcpus(platform)).map_or(1.0, |(had, has)| f64::from(had) / f64::from(has));
        Some(((f64::from(self.own_nodes?) * ratio).round() as u32).max(1))
    }

    /// What is asked of the histories on a site's nodes.
    pub fn request(&self, site: usize) -> Request<'q> {
        let site = &self.sites[site];
        let corrections = self.corrections.as_ref().filter(|(known, _)| known.has_evidence());
        let correction = corrections
            .zip(self.node_of(site.platform()))
            .map(|((known, _), node)| known.of(&node))
            .or(self.question.request.correction);
        let request = Request {
            cluster: site.cluster.as_ref(),
            model: site.model,
            correction,
            ..self.question.request
        };
        self.question.workload.map_or(request, |workload| request.with_stated_settings(workload))
    }

    /// A site's nodes with the jobs' own settings, started for each run.
    pub fn plain(&self, index: usize, nodes: u32) -> Candidate {
        let (site, today) = (&self.sites[index], self.question.buyer.today.as_ref());
        let own = self.question.workload.and_then(|workload| workload.platform.as_ref());
        let platform = match (site.platform(), today) {
            (Some(other), Some(today)) if *other != today.platform => {
                Some(terms::filled_from(other, &today.platform))
            }
            (other, _) => other.or(own).cloned(),
        };
        Candidate {
            site: index,
            platform: platform.map(|platform| described(&platform, self.pricing.prices)),
            nodes,
            spark: self.request(index).spark,
            executors: None,
            stays_up: self.question.stays_up,
            per_hour: if let Sizes::Exactly { per_hour, .. } = site.sizes {
                per_hour
            } else {
                None
            },
        }
    }

    fn bindings(&self) -> MutexGuard<'_, BTreeMap<Binding, Result<Arc<Scenario<'q>>>>> {
        self.bound.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Frees what was kept for evaluating a site again.
    pub fn forget(&self, site: usize) {
        self.bindings().retain(|binding, _| binding.0 != site);
    }

    /// Binding a plan takes a pass over its tasks, so it is done once for each kind of executor.
    pub fn scenario(&self, candidate: &Candidate) -> Result<Scenario<'q>> {
        let binding = (candidate.site, candidate.spark.without_partitions());
        let known = self.bindings().get(&binding).cloned();
        let bound = known.unwrap_or_else(|| {
            let learning =
                self.learning.ok_or_else(|| Error::input("this question needs histories"))?;
            let request = Request { spark: candidate.spark, ..self.request(candidate.site) };
            let bound = Scenario::with_executors(learning, &request, true).map(Arc::new);
            self.bindings().insert(binding, bound.clone());
            bound
        })?;
        let mut scenario = Scenario::clone(&bound);
        scenario.farthest_z = self.question.goal.z();
        scenario.divide_work(&candidate.spark)?;
        if let Some((own, asked)) = scenario.platform.as_mut().zip(candidate.platform.as_ref()) {
            *own = Platform { storage: own.storage, ..asked.clone() };
        }
        for application in scenario.plan.iter_mut().filter_map(|job| job.engine.spark_mut()) {
            application.executors = candidate.executors.unwrap_or(application.executors);
        }
        for (job, terms) in scenario.plan.iter_mut().zip(self.question.job_terms) {
            if let Some((application, count)) = job.engine.spark_mut().zip(terms.executors) {
                application.executors = spark::Executors::Exactly(count);
            }
        }
        Ok(scenario)
    }

    pub fn evaluate(&self, candidate: &Candidate) -> Result<Evaluation, Limit> {
        let (mut candidate, cluster) = (candidate.clone(), self.as_in_a_table(candidate));
        let has_one_deadline =
            !self.question.goal.each_job && !self.question.request.has_deadlines();
        let trial = self
            .trials
            .as_ref()
            .zip(cluster.as_ref())
            .filter(|_| has_one_deadline && is_fixed(&candidate))
            .filter(|_| self.moved(&candidate).is_none());
        let forecast = match (&self.table, &cluster) {
            (Some(table), Some(cluster)) => Some(table.forecast(cluster)),
            _ => trial.and_then(|(trials, cluster)| trials.measured(cluster)),
        };
        let timing = match forecast {
            Some(forecast) => self.of_forecast(&candidate, &forecast),
            None if self.table.is_some() => {
                let cause = "a table of run times says nothing of these nodes, since they have no known instance type";
                let remedy = "set node.instance_type in the spec, or name the jobs' histories";
                return Err(Limit::Nodes(Error::input(cause).at(candidate.name()).remedy(remedy)));
            }
            None => {
                let scenario = self.scenario(&candidate).map_err(Limit::Nodes)?;
                candidate.platform = candidate.platform.and(scenario.platform.clone());
                self.replayed(&candidate, &scenario, cluster.as_ref())?
            }
        };
        (self.question.progress)();
        Ok(Evaluation::new(candidate, timing, self.pricing))
    }

    /// A fleet counts as so many core nodes as have its vCPUs.
    fn as_in_a_table(&self, candidate: &Candidate) -> Option<Cluster> {
        let platform = candidate.platform.as_ref()?;
        let node = Node::new(self.node_of(Some(platform))?);
        let mut vcpus = 0.0;
        for group in fleet::groups(platform, candidate.nodes) {
            let other =
                group.instance_type.and_then(|name| InstanceType::find(&name, self.pricing.prices));
            vcpus += f64::from(group.nodes.count)
                * f64::from(other.map_or(node.vcpus, |other| other.vcpus));
        }
        Some(Cluster { nodes: ((vcpus / f64::from(node.vcpus)).round() as u32).max(1), node })
    }

    fn of_forecast(&self, candidate: &Candidate, forecast: &Forecast) -> Timing {
        let (samples, goal) = (forecast.samples(), &self.question.goal);
        let time = Estimate::of_samples(&samples);
        let groups =
            candidate.platform.iter().flat_map(|platform| fleet::groups(platform, candidate.nodes));
        let lives =
            Vec::from_iter(groups.map(|group| time.estimate * f64::from(group.nodes.count)));
        let scenario = self.learning.and_then(|_| self.scenario(candidate).ok());
        Timing {
            time,
            usual: [time.low, time.estimate, time.high],
            passing: Passing { transient: lives.clone(), standing: lives },
            verdict: Verdict::of_time(&samples, goal.deadline, forecast.chance_of_failure, goal),
            samples: Some(samples),
            chance_of_failure: forecast.chance_of_failure,
            failure: None,
            basis: forecast.basis,
            was_tried: forecast.was_tried,
            volumes: scenario
                .as_ref()
                .and_then(|scenario| scenario.volumes_for(candidate.nodes).ok()?),
            executors: scenario
                .map(|scenario| executors(&scenario.sized_for(candidate.nodes)))
                .unwrap_or_default(),
            // A table shows neither waves nor memory, so any size may surprise.
            hints: Hints {
                grain: 1.0,
                memory_slowdown: 1.0,
                link_bytes: 0.0,
                disk_bytes: 0.0,
                effort: 0,
            },
        }
    }

    fn replayed(
        &self,
        candidate: &Candidate,
        scenario: &Scenario,
        cluster: Option<&Cluster>,
    ) -> Result<Timing, Limit> {
        let nodes = candidate.nodes;
        let volumes = scenario.volumes_for(nodes).map_err(Limit::Disks)?;
        let sized = scenario.sized_for(nodes);
        let mut times = scenario.times(&sized, nodes).map_err(|_| Limit::Room)?;
        let trials = self.trials.as_ref().zip(cluster);
        let by_trials = trials.map(|(trials, cluster)| trials.predicted(cluster, Vec::new()));
        let has_failed = by_trials.as_ref().is_some_and(|forecast| forecast.was_tried);
        let failure = match has_failed {
            true => Some("a trial on that cluster failed".to_owned()),
            false => scenario.out_of_memory(&sized),
        };
        let by_memory = if failure.is_some() { LIKELY } else { 0.0 };
        let chance_of_failure =
            by_trials.as_ref().map_or(0.0, |it| it.chance_of_failure).max(by_memory);
        let is_own = !scenario.is_elsewhere && scenario.observed_nodes == Some(nodes);
        let recorded = self.recorded_time(candidate).filter(|_| is_own);
        let recorded =
            recorded.filter(|&time| (times.makespan.estimate / time - 1.0).abs() < SAME_TIME);
        if let Some(time) = recorded {
            times.makespan = times.makespan.moved_to(time);
            times.runs = vec![times.makespan];
        }
        let basis = match recorded {
            Some(_) => Basis::Measured,
            None if scenario.has_model || !scenario.is_elsewhere => Basis::Modelled,
            None => by_trials.map_or(Basis::Assumed, |forecast| forecast.basis),
        };
        Ok(Timing {
            time: times.makespan,
            samples: None,
            usual: [
                times.mean_run(|run| run.low),
                times.mean_run(|run| run.estimate),
                times.mean_run(|run| run.high),
            ],
            verdict: Verdict::of_replays(scenario, &times, chance_of_failure, self.question),
            chance_of_failure,
            failure,
            basis,
            was_tried: is_own || has_failed,
            volumes,
            executors: executors(&sized),
            hints: hints(&sized, &times),
            passing: times.passing,
        })
    }

    /// What the one job of the histories took, if the candidate changes nothing about it.
    fn recorded_time(&self, candidate: &Candidate) -> Option<Seconds> {
        let [job] = &self.question.workload?.jobs[..] else { return None };
        let is_same = !Request { spark: candidate.spark, ..self.question.request }
            .changes_the_jobs()
            && candidate
                .executors
                .is_none_or(|executors| executors == spark::Executors::AsRecorded)
            && is_fixed(candidate);
        job.duration().filter(|time| is_same && time.0 > 0.0 && job.status == Status::Succeeded)
    }

    /// Only a few candidates are ever shown, so their warnings are worked out apart.
    pub fn warnings(&self, evaluation: &Evaluation) -> Vec<Warning> {
        let (candidate, nodes) = (&evaluation.candidate, evaluation.candidate.nodes);
        let Ok(mut scenario) = self.scenario(candidate) else { return Vec::new() };
        scenario.replays = Some(1);
        let sized = scenario.sized_for(nodes);
        let of_size = scenario
            .times(&sized, nodes)
            .map(|times| size_warnings::about(&scenario, &sized, nodes, &times));
        scenario.warnings.iter().cloned().chain(of_size.unwrap_or_default()).collect()
    }
}

/// Whether all its nodes are alike, on demand, and there from start to end.
fn is_fixed(candidate: &Candidate) -> bool {
    candidate.platform.as_ref().is_none_or(|platform| {
        !platform.has_spot_nodes()
            && platform.fleet == Fleet { spot: platform.fleet.spot, ..Fleet::default() }
    })
}

fn executors(sized: &[JobPlan]) -> Vec<Executors> {
    let groups = sized.iter().filter_map(|job| job.engine.spark()?.groups.first());
    let all = groups.map(|group| Executors {
        cores: group.cores,
        memory_bytes: group.heap.size,
        count: group.most,
    });
    let mut sizes = Vec::from_iter(BTreeSet::from_iter(all).into_iter().rev());
    sizes.dedup_by_key(|size| (size.cores, size.memory_bytes));
    sizes.reverse();
    sizes
}

fn hints(sized: &[JobPlan], times: &Times) -> Hints {
    let mut hints = Hints {
        grain: 0.0,
        memory_slowdown: 1.0,
        link_bytes: 0.0,
        disk_bytes: 0.0,
        effort: times.task_events,
    };
    let runs = times.runs.len() as f64;
    for (job, time) in sized.iter().zip(&times.jobs) {
        let mut last_waves = Seconds::ZERO;
        for stage in &job.stages {
            last_waves +=
                stage.demand().total() * stage.speeds[0].time / stage.tasks.len().max(1) as f64;
            hints.link_bytes += (stage.remote_bytes.0 as f64 + stage.shuffle_bytes.0 as f64) / runs;
            hints.disk_bytes += stage.disk_bytes.0 as f64 / runs;
        }
        hints.grain = hints.grain.max((last_waves / time.time.estimate).min(1.0));
        let outlook =
            job.engine.spark().into_iter().flat_map(|application| &application.memory.outlook);
        hints.memory_slowdown =
            outlook.map(|stage| stage.slowdown).fold(hints.memory_slowdown, f64::max);
    }
    hints
}
