//! Chooses Spark's settings for some nodes.
//!
//! On given nodes the fastest settings are the cheapest, so the choice depends neither on prices nor
//! on the deadline. Every command therefore gives the same cluster the same settings.

use super::candidate::Candidate;
use super::driver;
use super::evaluate::Evaluator;
use super::executors::{Room, Shape, lacks_memory, largest};
use super::partitions::{PROPOSERS, WORTHWHILE};
use crate::predict::scenario::Scenario;
use crate::sim::engines::spark::{Executors, Settings};
use crate::sim::{JobPlan, NodeType};
use crate::units::Seconds;

/// Of a long history, the latest runs rank settings about as well as all do. The winner is replayed on all.
const TASKS_TO_RANK: usize = 100_000;
const FEWEST_RUNS: usize = 7;
/// Executors are compared on this many nodes, where the workload does not say how many it had.
const USUAL_NODES: u32 = 4;

/// The choices that are open on one site.
#[derive(Clone, Default)]
pub struct Tuner {
    /// The sizes of executor to use, the best first. A later one may serve where more of its cores fit.
    executors: Vec<Settings>,
    /// What the drivers need, on any nodes.
    driver: Settings,
    /// One set of partitions and one limit on executors can suit only one recurring job.
    is_for_one_job: bool,
    /// Whether the jobs' own executors are ruled out.
    replaces_todays: bool,
}

impl Tuner {
    pub fn new(evaluator: &Evaluator, site: usize) -> Self {
        let (request, learning) = (evaluator.request(site), evaluator.learning);
        let is_open = !evaluator.question.keeps_settings && request.slots.is_none();
        if !is_open || learning.is_none() || evaluator.applications == 0 {
            return Self::default();
        }
        let plain = evaluator.plain(site, 1);
        let nodes = evaluator.nodes_like_today(plain.platform.as_ref()).unwrap_or(USUAL_NODES);
        let with = |spark| evaluator.scenario(&Candidate { spark, ..plain.clone() }).ok();
        // The history's executors may not fit on these nodes.
        let there = with(request.spark).or_else(|| with(Shape::SMALLEST.settings(request.spark)));
        let jobs = there.iter().flat_map(|it| it.entries.iter().map(|it| it.job).zip(&it.plan));
        let driver = driver::settings(jobs);
        let own = request.spark.or(driver);
        let is_for_one_job = evaluator.applications == 1;
        let mut tuner = Self { executors: vec![own], driver, is_for_one_job, ..Self::default() };
        let scenario = with(own);
        let today = Candidate { nodes, ..plain.clone() };
        let there = there.filter(|_| !own.resize_executors());
        let room = there.and_then(|there| Room::of(&there, scenario.is_some(), own));
        let others =
            room.as_ref().map(|room| room.proposals(scenario.as_ref(), nodes)).unwrap_or_default();
        if !others.is_empty() {
            tuner.replaces_todays = room.as_ref().is_some_and(Room::replaces_todays);
            tuner.executors.retain(|_| !tuner.replaces_todays);
            tuner.executors.extend(others.iter().map(|shape| shape.settings(own)));
            // More partitions may do as well in a replay, but memory that is paid for is the surer cure.
            let is_preferred = |room: Room| {
                room.would_add_single_cores(nodes)
                    || (room.only_adds_heap(&others[0])
                        && scenario.is_some_and(|it| lacks_memory(&it.sized_for(nodes))))
            };
            if !tuner.replaces_todays && room.is_some_and(is_preferred) {
                tuner.executors.rotate_left(1);
            }
            let score = |spark: &Settings| {
                let candidate =
                    tuner.with_partitions(evaluator, Candidate { spark: *spark, ..today.clone() });
                score(evaluator, &candidate)
            };
            let scores = Vec::from_iter(tuner.executors.iter().map(score));
            let best = tuner.executors.remove(nearly_best(&scores));
            tuner.executors.insert(0, best);
        }
        tuner
    }

    /// The candidate with the executors that suit its type of node.
    pub fn first(&self, plain: Candidate) -> Candidate {
        Candidate { spark: self.executors.first().copied().unwrap_or(plain.spark), ..plain }
    }

    /// The candidate with the settings that suit its nodes.
    pub fn tuned(&self, evaluator: &Evaluator, plain: Candidate) -> Candidate {
        let with = |spark: &Settings| Candidate { spark: *spark, ..plain.clone() };
        // An application master can take the place of a large executor, which matters on few nodes.
        let (mut fitting, mut most) = (Vec::new(), 0.0);
        for candidate in self.executors.iter().map(with) {
            let cores = evaluator
                .scenario(&candidate)
                .map_or(0.0, |scenario| usable_cores(&scenario, plain.nodes));
            if cores > most * (1.0 + WORTHWHILE) {
                most = cores;
                fitting.push(
                    self.with_partitions(evaluator, self.without_limit(evaluator, candidate)),
                );
            }
        }
        let tuned = if fitting.is_empty() { plain.clone() } else { best_of(evaluator, fitting) };
        // On the jobs' own cluster, a change must be clearly better than leaving everything as it is.
        let is_own = evaluator.own_nodes == Some(plain.nodes)
            && plain.spark == Settings::default()
            && !self.replaces_todays
            && evaluator.scenario(&plain).is_ok_and(|it| {
                !it.is_elsewhere && it.plan.iter().any(|job| job.engine.spark().is_some())
            });
        let unchanged =
            Candidate { executors: Some(Executors::AsRecorded), spark: self.driver, ..plain };
        if is_own { best_of(evaluator, vec![unchanged, tuned]) } else { tuned }
    }

    /// Lets dynamic allocation use all the nodes, if that is clearly faster.
    fn without_limit(&self, evaluator: &Evaluator, candidate: Candidate) -> Candidate {
        let lifted = || {
            let mut scenario =
                evaluator.scenario(&candidate).ok().filter(|_| self.is_for_one_job)?;
            let mut limit = 0;
            for application in scenario.plan.iter_mut().filter_map(|job| job.engine.spark_mut()) {
                (application.executors == Executors::Share(1.0)).then_some(())?;
                limit = application.dynamic.as_mut()?.most.take()?.max(limit);
            }
            let sized = scenario.sized_for(candidate.nodes);
            let fitting = largest(&sized)?.engine.spark()?.planned_executors();
            (fitting > limit).then(|| Candidate {
                executors: Some(Executors::Exactly(fitting)),
                ..candidate.clone()
            })
        };
        let lifted = lifted();
        best_of(evaluator, [candidate].into_iter().chain(lifted).collect())
    }

    fn with_partitions(&self, evaluator: &Evaluator, candidate: Candidate) -> Candidate {
        let scenario = self.is_for_one_job.then(|| evaluator.scenario(&candidate).ok()).flatten();
        let Some(scenario) = scenario else { return candidate };
        let sized = scenario.sized_for(candidate.nodes);
        let Some(job) = largest(&sized) else { return candidate };
        PROPOSERS.iter().fold(candidate, |best, propose| {
            let with = |spark| Candidate { spark, ..best.clone() };
            let others = Vec::from_iter(propose(job, best.spark).into_iter().map(with));
            best_of(evaluator, [best].into_iter().chain(others).collect())
        })
    }
}

/// The cores of all the executors that fit, for the application that has the fewest.
fn usable_cores(scenario: &Scenario, nodes: u32) -> f64 {
    let cluster = scenario.cluster_of(nodes);
    let of_job = |job: &JobPlan| {
        let (cores, container) =
            (job.engine.spark()?.groups.first()?.cores, job.stages.first()?.container);
        let most = |node: &NodeType| {
            node.cores_to_fill.map_or(u32::MAX, |all| (all / cores.max(1)).max(1))
        };
        Some(f64::from(cluster.room_for(container, (job.master, 1), most)) * f64::from(cores))
    };
    scenario.plan.iter().filter_map(of_job).reduce(f64::min).unwrap_or(1.0)
}

/// From one replay. The top of the interval counts too, so that settings near a step lose.
fn score(evaluator: &Evaluator, candidate: &Candidate) -> Seconds {
    let replayed = || {
        let mut scenario = evaluator.scenario(candidate).ok()?;
        scenario.replay_roughly();
        let mut sized = scenario.sized_for(candidate.nodes);
        scenario.out_of_memory(&sized).is_none().then_some(())?;
        let runs = (scenario.runs.len() * TASKS_TO_RANK / scenario.task_count()).max(FEWEST_RUNS);
        if runs < scenario.runs.len() {
            scenario.keep_latest_runs(runs);
            sized = scenario.sized_for(candidate.nodes);
        }
        let times = scenario.times(&sized, candidate.nodes).ok()?;
        Some(times.mean_run(|run| (run.estimate + run.high) / 2.0))
    };
    replayed().unwrap_or(Seconds(f64::INFINITY))
}

/// The index of the first score that is nearly as good as the best.
fn nearly_best(scores: &[Seconds]) -> usize {
    let best = scores.iter().copied().fold(Seconds(f64::INFINITY), Seconds::min);
    scores.iter().position(|&score| score <= best * (1.0 + WORTHWHILE)).unwrap_or(0)
}

/// The candidates are in order of preference.
fn best_of(evaluator: &Evaluator, mut candidates: Vec<Candidate>) -> Candidate {
    let scores = candidates
        .iter()
        .filter(|_| candidates.len() > 1)
        .map(|candidate| score(evaluator, candidate));
    let best = nearly_best(&Vec::from_iter(scores));
    candidates.swap_remove(best)
}
