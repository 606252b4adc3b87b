//! A workload as it was recorded, and how closely the simulator reproduces its heaviest jobs.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::history::summary::{JobSummary, TimeSpent};
use crate::model::parameters::{Observation, observe_each_task};
use crate::predict::explain::{Explanation, MOST_TASKS_UNASKED, explain};
use crate::predict::{Request, timeline};
use crate::sim::Span;
use crate::trace::{Job, Status, Task, Workload};
use crate::units::Seconds;
use crate::validate::pairs::{Case, Change, case};

const REPLAYED: usize = 20;
const DRAWN: usize = 2;
const EXPLAINED: usize = 3;

pub struct Jobs {
    /// Heaviest first.
    pub summaries: Vec<JobSummary>,
    pub totals: TimeSpent,
    pub task_times: Vec<f64>,
    pub parameters: Vec<Observation>,
    /// The heaviest jobs, each replayed alone on the cluster that it ran on.
    pub replays: Vec<Case>,
    /// Of the heaviest jobs, and of the slowest.
    pub timelines: Vec<Timeline>,
    /// Of the heaviest Spark and Tez jobs.
    pub explanations: Vec<Explanation>,
}

/// One job's attempts, from its submission.
pub struct Timeline {
    pub name: String,
    pub measured: Seconds,
    pub recorded: Vec<Span>,
    pub simulated: Vec<Span>,
}

impl Jobs {
    pub fn of(workload: &Workload) -> Self {
        let mut jobs: Vec<(JobSummary, &Job)> =
            workload.jobs.par_iter().map(|job| (JobSummary::of(job), job)).collect();
        jobs.sort_by(|a, b| b.0.time.task_time_s.0.total_cmp(&a.0.time.task_time_s.0));
        let (summaries, jobs): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let alone = |job: &Job| Workload {
            platform: workload.platform.clone(),
            workers: workload.workers,
            jobs: vec![job.clone()],
        };
        let timed = jobs.iter().filter(|job| job.status == Status::Succeeded).filter_map(|job| {
            let measured = job.duration().filter(|time| time.0 > 0.0)?;
            (!recorded(job).is_empty()).then_some((*job, measured))
        });
        let slowest = timed.clone().max_by(|one, other| one.1.0.total_cmp(&other.1.0));
        let timed: Vec<_> = timed.take(REPLAYED).collect();
        let mut drawn = Vec::from_iter(timed.iter().copied().take(DRAWN));
        drawn.extend(slowest.filter(|slowest| drawn.iter().all(|it| it.1 < slowest.1)));
        let replay = |&(job, measured): &(&Job, Seconds)| {
            case(label(job), alone(job), Change::default(), (None, &[]), measured).ok()
        };
        let draw = |&(job, measured): &(&Job, Seconds)| {
            let simulated = timeline(&alone(job), &Request::default()).ok()?;
            Some(Timeline { name: label(job), measured, recorded: recorded(job), simulated })
        };
        let times = workload.jobs.iter().flat_map(Job::tasks).filter_map(Task::own_time);
        let graphs = jobs.iter().zip(&summaries).filter(|it| it.1.course.is_some()).take(EXPLAINED);
        Self {
            explanations: graphs.map(|(job, _)| explain(&alone(job), MOST_TASKS_UNASKED)).collect(),
            totals: TimeSpent::of_all(&summaries),
            summaries,
            task_times: times.map(|time| time.0).collect(),
            parameters: workload.jobs.iter().flat_map(observe_each_task).collect(),
            replays: timed.par_iter().filter_map(replay).collect(),
            timelines: drawn.iter().filter_map(draw).collect(),
        }
    }
}

/// The heaviest first.
pub fn job_names(workload: &Workload) -> Vec<String> {
    let mut weights = BTreeMap::<_, Seconds>::new();
    for job in workload.jobs.iter().filter(|job| job.name.is_some()) {
        *weights.entry(job.recurring()).or_default() += job.task_time();
    }
    let mut weights = Vec::from_iter(weights);
    weights.sort_by(|one, other| other.1.0.total_cmp(&one.1.0));
    weights.into_iter().map(|(job, _)| job.name).collect()
}

fn label(job: &Job) -> String {
    match job.name.as_ref().filter(|name| **name != job.id) {
        Some(name) => format!("{name} ({})", job.id),
        None => job.id.clone(),
    }
}

fn recorded(job: &Job) -> Vec<Span> {
    let by_stage = job.stages.iter().flat_map(|stage| {
        stage.tasks.iter().flat_map(|task| &task.attempts).filter_map(|attempt| {
            let (start, end) =
                (attempt.started? - job.submitted?, attempt.finished? - job.submitted?);
            Some(Span { job: 0, kind: stage.kind, start, end })
        })
    });
    by_stage.collect()
}
