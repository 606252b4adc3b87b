//! The search for each Spark application alone, with the reason for every setting that changes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::candidate::Candidate;
use super::change::Change;
use super::evaluate::Evaluator;
use super::evaluation::{Evaluation, Limit};
use super::executors::{lacks_memory, largest};
use super::question::{Question, Site, Sizes};
use super::unfinished::{is_partial, leave_out_unfinished};
use super::{conf, driver, limit, partition_changes, search};
use crate::error::{Error, Result};
use crate::predict::schedule::Schedule;
use crate::predict::{Estimate, Learning, memory};
use crate::sim::JobPlan;
use crate::sim::engines::spark::{Dynamic, Executors};
use crate::trace::{Engine, Job, Workload};
use crate::units::{Bytes, Seconds, Usd};
use crate::warning::{Warning, WarningKind};

const MOST_APPLICATIONS: usize = 20;

#[derive(Debug, Serialize)]
pub struct Tuning {
    /// Always `predicted`.
    pub kind: &'static str,
    #[serde(rename = "deadline_s")]
    pub deadline: Option<Seconds>,
    pub applications: Vec<Tuned>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct Tuned {
    pub id: String,
    pub name: Option<String>,
    pub today: Outcome,
    pub tuned: Outcome,
    /// Empty if nothing is worth changing.
    pub changes: Vec<Change>,
    /// What these settings cannot cure.
    pub notes: Vec<String>,
    /// `None` without a deadline.
    pub meets_deadline: Option<bool>,
    /// What keeps it from the deadline.
    pub limit: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub platform: String,
    pub nodes: u32,
    /// `None` for a job that did not finish, whose log has only a part of its work.
    #[serde(flatten)]
    pub time: Option<Estimate>,
    pub cost_usd: Option<Usd>,
}

impl Outcome {
    fn of(found: &Evaluation, is_whole: bool) -> Self {
        let (platform, nodes) = (found.candidate.name().to_owned(), found.candidate.nodes);
        let (time, cost_usd) =
            (is_whole.then_some(found.timing.time), found.usd.filter(|_| is_whole));
        Self { platform, nodes, time, cost_usd }
    }
}

/// Tunes each recurring job as if it had the nodes of the question's one site to itself.
pub fn tune(question: &Question, workload: &Workload) -> Result<Tuning> {
    question.check()?;
    let mut by_job = BTreeMap::<_, Vec<&Job>>::new();
    for job in workload.jobs.iter().filter(|job| job.engine == Engine::Spark) {
        if job.tasks().any(|task| !task.attempts.is_empty()) {
            by_job.entry(job.recurring()).or_default().push(job);
        }
    }
    if by_job.is_empty() {
        return Err(Error::input("the workload has no Spark application that ran a task").remedy(
            "name Spark's event logs; for MapReduce, try settings with `bakeoff predict`",
        ));
    }
    let mut jobs = Vec::from_iter(by_job.into_values());
    let longest = |runs: &[&Job]| runs.iter().map(|job| length(job)).fold(0.0, f64::max);
    jobs.sort_by(|one, other| longest(other).total_cmp(&longest(one)));
    let mut tuning = Tuning {
        kind: "predicted",
        deadline: question.goal.deadline,
        applications: Vec::new(),
        warnings: Vec::new(),
    };
    if jobs.len() > MOST_APPLICATIONS {
        let text = format!(
            "only the {MOST_APPLICATIONS} longest of {} applications are tuned. Choose others with --name",
            jobs.len()
        );
        tuning.warnings.push(Warning::new(WarningKind::Capped, text));
    }
    for runs in jobs.into_iter().take(MOST_APPLICATIONS) {
        let (platform, jobs) = (workload.platform.clone(), runs.into_iter().cloned().collect());
        let mut alone = Workload { platform, workers: workload.workers, jobs };
        match leave_out_unfinished(&mut alone) {
            Ok(warning) => tuning.warnings.extend(warning),
            // A job that failed needs other settings most, but its log cannot give a size.
            Err(refusal) if question.has_deadline() => return Err(refusal),
            Err(_) => {}
        }
        // Runs that are not on days of their own would be replayed side by side.
        if Schedule::of(&alone, &question.request)
            .is_none_or(|days| days.runs.len() < alone.jobs.len())
        {
            alone.jobs.sort_by(|one, other| length(other).total_cmp(&length(one)));
            alone.jobs.truncate(1);
        }
        let (tuned, warnings) =
            tune_one(&Question { workload: Some(&alone), ..question.clone() }, &alone)?;
        tuning.applications.push(tuned);
        for warning in warnings {
            tuning.warnings.extend((!tuning.warnings.contains(&warning)).then_some(warning));
        }
    }
    Ok(tuning)
}

fn about_more_memory(plans: [&JobPlan; 2]) -> Option<String> {
    let [had, has] = plans.map(|plan| {
        let group = plan.engine.spark()?.groups.first()?;
        Some(Bytes((group.heap.size.0 + group.heap.beside.0) * u64::from(group.most)))
    });
    let (had, has) = had.zip(has).filter(|(had, has)| has > had)?;
    Some(format!(
        "These executors take {has} in all, and today's take {had}. The log does not show whether \
         the nodes have that much, so describe them with --cluster to be sure."
    ))
}

fn length(job: &Job) -> f64 {
    job.duration().unwrap_or_default().0
}

fn tune_one(asked: &Question, workload: &Workload) -> Result<(Tuned, Vec<Warning>)> {
    let learning = Learning::of(workload);
    let job = workload.jobs.iter().max_by_key(|job| job.submitted).expect("a job has a run");
    let own_nodes = learning.nodes(asked.request.prices).unwrap_or(1);
    let mut question = asked.clone();
    let nodes = match question.sites[0].sizes {
        Sizes::Exactly { nodes, .. } => nodes,
        _ => own_nodes,
    };
    if question.sites[0].sizes == Sizes::LikeToday {
        question.sites[0].sizes = Sizes::Exactly { nodes, per_hour: None };
    }
    let sites = [question.sites[0].clone(), Site::default()];
    let evaluator = Evaluator::new(&question, &sites, Some(&learning))?;
    // Unchanged settings give as many executors as the job had, unless dynamic allocation asks for more.
    let as_today = |site, nodes| {
        let plain = evaluator.plain(site, nodes);
        let is_own =
            nodes == own_nodes && evaluator.scenario(&plain).is_ok_and(|it| !it.is_elsewhere);
        let executors = (is_own || Dynamic::of(job).is_none()).then_some(Executors::AsRecorded);
        evaluator.evaluate(&Candidate { executors, ..plain })
    };
    let refusal = |limit: Limit| match limit {
        Limit::Nodes(refusal) => refusal,
        Limit::Disks(shortage) => Error::input(shortage).at(&job.id).remedy("give it more nodes"),
        Limit::Room => Error::input("the nodes have no room for an executor")
            .at(&job.id)
            .remedy("give it more nodes"),
    };
    let today = as_today(0, nodes).or_else(|_| as_today(1, own_nodes)).map_err(refusal)?;
    let line = search::lines(&evaluator).remove(0);
    let tuned = match (line.best(), line.tried.values().next()) {
        (Some(best), _) => best,
        (None, Some(Err(limit))) => return Err(refusal(limit.clone())),
        (None, _) => &today,
    };
    let mut changes = conf::changes(&evaluator, tuned);
    let sized = |found: &Evaluation| {
        let scenario = evaluator.scenario(&found.candidate).ok()?;
        largest(&scenario.sized_for(found.candidate.nodes)).cloned()
    };
    let mut notes = partition_changes::notes(job);
    if let Some((before, after)) = sized(&today).zip(sized(tuned)) {
        conf::explain(&mut changes, job, [&before, &after]);
        notes.extend(driver::note(job, &after));
        if evaluator.scenario(&tuned.candidate).is_ok_and(|it| !it.knows_memory) {
            notes.extend(about_more_memory([&before, &after]));
            notes.extend(lacks_memory(std::slice::from_ref(&after)).then(|| {
                "Its executors lack memory, and the log does not show whether its nodes have more. \
                 Name their type with --from, or describe them with --cluster."
                    .to_owned()
            }));
        }
        let failure = memory::failure(job, &after);
        notes.extend(failure.map(|why| {
            format!(
                "No executors or partitions were found that are safe on these nodes: {why}. Name \
                 nodes with more memory in --cluster, or change the code."
            )
        }));
    }
    let is_whole = !is_partial(job);
    let found = Tuned {
        id: job.id.clone(),
        name: job.name.as_ref().map(|_| job.recurring().name),
        today: Outcome::of(&today, is_whole),
        tuned: Outcome::of(tuned, is_whole),
        changes,
        notes,
        meets_deadline: question.has_deadline().then(|| tuned.will_do()),
        limit: (question.has_deadline() && !tuned.will_do())
            .then(|| limit::explain(&evaluator, &line, false)),
    };
    // Warnings are about the time.
    Ok((found, if is_whole { evaluator.warnings(tuned) } else { Vec::new() }))
}
