//! One cluster with a question's jobs on it: today's, the cheapest that will do, or one that is named.

use indexmap::IndexMap;

use super::answer::ClusterOption;
use super::answering::lone_option;
use super::candidate::Candidate;
use super::evaluate::Evaluator;
use super::evaluation::Evaluation;
use super::line::Line;
use super::question::{Question, Site, Sizes};
use super::{bill, conf, fleets, search, surprises};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::predict::stakes::{self, Stakes};
use crate::predict::{Estimate, Learning, Request};
use crate::sim::engines::spark::Executors;
use crate::trace::{Engine, Platform};
use crate::units::{Interval, Usd};
use crate::warning::Warning;

#[derive(Clone)]
pub struct Forecast {
    pub option: ClusterOption,
    /// Its site's cluster, and the place of that site's model among the question's.
    site: (Option<Platform>, Option<usize>),
    /// With the volumes that it needs.
    pub platform: Platform,
    pub monthly: Interval<Usd>,
    /// One for each job of the workload.
    pub jobs: Vec<JobForecast>,
    /// How many times faster the tasks would be with memory to spare.
    pub memory_slowdown: f64,
    pub warnings: Vec<Warning>,
}

#[derive(Clone)]
pub struct JobForecast {
    pub time: Estimate,
    /// The most at once.
    pub executors: Option<u32>,
    /// The settings of Spark that must change, by their names.
    pub conf: IndexMap<&'static str, String>,
}

fn evaluator<'q, 'w>(
    question: &'q Question<'q>,
    sites: &'q [Site<'q>],
    learning: &'q Learning<'w>,
) -> Result<Evaluator<'q, 'w>> {
    let mut evaluator = Evaluator::new(question, sites, Some(learning))?;
    evaluator.corrections = surprises::corrections(&evaluator);
    Ok(evaluator)
}

impl Forecast {
    /// The question must describe today's cluster.
    pub fn of_today(question: &Question, learning: &Learning) -> Result<Self> {
        let unknown = || Error::input("today's cluster cannot be replayed");
        let site = bill::site_of(question.buyer.today.as_ref().ok_or_else(unknown)?, question);
        let (question, sites) =
            (Question { sites: Vec::new(), ..question.clone() }, [site.clone()]);
        question.check()?;
        let evaluator = evaluator(&question, &sites, learning)?;
        bill::today(&evaluator)?
            .and_then(|found| Self::of(&evaluator, &site, &found))
            .ok_or_else(unknown)
    }

    /// `None` if no cluster that has a price will do.
    pub fn of_cheapest(question: &Question, learning: &Learning) -> Option<Self> {
        let evaluator = evaluator(question, &question.sites, learning).ok()?;
        let mut lines = search::lines(&evaluator);
        if question.buyer.max_spot.is_some() {
            lines.extend(search::other_fleets(&evaluator, &lines));
        }
        let allowed = lines
            .iter()
            .filter_map(Line::best)
            .filter(|found| found.will_do() && fleets::is_allowed(&evaluator, &found.candidate));
        let best = allowed.min_by(|one, other| one.order(other))?;
        Self::of(&evaluator, &question.sites[best.candidate.site], best)
    }

    /// The question's first site on so many nodes.
    pub fn of_size(question: &Question, learning: &Learning, nodes: u32) -> Option<Self> {
        let evaluator = evaluator(question, &question.sites, learning).ok()?;
        let candidate = Line::new(&evaluator, 0, Sizes::Open).candidate(&evaluator, nodes);
        let found = evaluator.evaluate(&candidate).ok()?;
        Self::of(&evaluator, &question.sites[0], &found)
    }

    /// The same cluster and settings, for the jobs of another question.
    pub fn again(&self, question: &Question, learning: &Learning) -> Option<Self> {
        let sites = [self.site(question)];
        let evaluator = evaluator(question, &sites, learning).ok()?;
        let found = evaluator.evaluate(&self.candidate()).ok()?;
        Self::of(&evaluator, &sites[0], &found)
    }

    /// What retries and faults in the code cost the question's one job on this cluster.
    pub fn stakes(&self, question: &Question, learning: &Learning) -> Option<Stakes> {
        let sites = [self.site(question)];
        let evaluator = evaluator(question, &sites, learning).ok()?;
        stakes::of(&evaluator.scenario(&self.candidate()).ok()?, self.option.point.nodes)
    }

    fn site<'a>(&self, question: &Question<'a>) -> Site<'a> {
        let model = self.site.1.and_then(|place| question.models.get(place));
        Site { cluster: self.site.0.clone(), model, ..Site::default() }
    }

    fn candidate(&self) -> Candidate {
        Candidate { site: 0, ..self.option.candidate.clone() }
    }

    fn of(evaluator: &Evaluator, site: &Site, found: &Evaluation) -> Option<Self> {
        let (candidate, option) = (&found.candidate, lone_option(evaluator, found, None));
        let scenario = evaluator.scenario(candidate).ok()?;
        let sized = scenario.sized_for(candidate.nodes);
        let times = scenario.times(&sized, candidate.nodes).ok()?.jobs;
        let mut jobs = Vec::new();
        for (index, entry) in scenario.entries.iter().enumerate() {
            let stated = evaluator.question.job_terms.get(index).and_then(|terms| terms.executors);
            let conf = match scenario.entries.len() {
                1 if stated.is_none() => option.conf.clone(),
                _ if entry.job.engine != Engine::Spark => IndexMap::new(),
                _ => {
                    let changes = conf::of_job(evaluator, candidate, entry.job, stated, false);
                    changes.into_iter().map(|change| (change.setting, change.to)).collect()
                }
            };
            let executors = sized[index].engine.spark().map(|it| it.planned_executors());
            jobs.push(JobForecast { time: times[index].time, executors, conf });
        }
        let is_its_model = |model: &Model| site.model.is_some_and(|own| std::ptr::eq(own, model));
        Some(Self {
            monthly: option.monthly?.usd,
            platform: found.equipped()?,
            memory_slowdown: found.timing.hints.memory_slowdown,
            warnings: evaluator.warnings(found),
            option,
            site: (site.cluster.clone(), evaluator.question.models.iter().position(is_its_model)),
            jobs,
        })
    }

    /// The fewest executors with which the question's one job keeps its terms on this cluster.
    pub fn fewest_executors(&self, question: &Question, learning: &Learning) -> Option<u32> {
        let (sites, request) =
            ([self.site(question)], Request { replays: Some(1), ..question.request });
        let question = Question { request, ..question.clone() };
        let evaluator = evaluator(&question, &sites, learning).ok()?;
        let will_do = |count: u32| {
            let candidate =
                Candidate { executors: Some(Executors::Exactly(count)), ..self.candidate() };
            evaluator.evaluate(&candidate).is_ok_and(|found| found.will_do())
        };
        let had = self.jobs.first()?.executors?;
        let fewer = Vec::from_iter(1..had);
        Some(fewer.partition_point(|&count| !will_do(count)) as u32 + 1)
    }
}
