//! How tightly the benchmarks so far pin down a platform's task times.

use std::collections::BTreeSet;

use super::Schedule;
use super::step::{Recipe, Step};
use crate::stats::{mean, std_dev, student_t};
use crate::trace::{Job, Phase, Task, TaskKind};
use crate::units::Share;

/// Fewer jobs say too little about the noise between jobs.
const FEWEST_JOBS: usize = 4;
/// Handling a record at all takes about as long as this many steps of Fibonacci.
const RECORD_AS_STEPS: f64 = 500.0;
/// Anything shorter is mostly rounding.
const SHORTEST_S: f64 = 0.02;

/// One phase of all tasks so far.
#[derive(Default)]
struct Scatter {
    time: f64,
    tasks: f64,
    squares: f64,
    freedom: f64,
}

impl Scatter {
    /// Adds one job's tasks, as their work and time, with their distance from a power law.
    fn add(&mut self, tasks: &[(f64, f64)]) {
        let (works, times): (Vec<f64>, Vec<f64>) =
            tasks.iter().map(|(work, time)| (work.ln(), time.ln())).unzip();
        let moment = |xs: &[f64], ys: &[f64]| {
            let (mean_x, mean_y) = (mean(xs), mean(ys));
            xs.iter().zip(ys).map(|(x, y)| (x - mean_x) * (y - mean_y)).sum::<f64>()
        };
        let works_differ = std_dev(&works) > 0.1;
        let explained = moment(&works, &times).powi(2) / moment(&works, &works);
        self.squares += moment(&times, &times) - if works_differ { explained } else { 0.0 };
        self.freedom += (tasks.len() as f64 - if works_differ { 2.0 } else { 1.0 }).max(0.0);
        self.tasks += tasks.len() as f64;
        self.time += tasks.iter().map(|(_, time)| time).sum::<f64>();
    }
}

/// Half the width of the 90% interval of a task's time, for a mix of phases like the suite's.
/// `None` until there are enough jobs to tell, and every variation has run.
///
/// Tasks of one job give each phase's noise. Their start-up, which is the same work in every job,
/// gives the noise between jobs.
pub fn precision(schedule: &Schedule, done: &[(&Step, &Job)]) -> Option<Share> {
    let names: BTreeSet<&str> = done.iter().map(|(step, _)| step.name.as_str()).collect();
    let mut variations =
        schedule.measured.iter().filter(|it| matches!(it.recipe, Recipe::Variation(_)));
    if done.len() < FEWEST_JOBS || variations.any(|step| !names.contains(step.name.as_str())) {
        return None;
    }
    let phases = Phase::ALL.map(|phase| scatter(phase, done));
    let total: f64 = phases.iter().map(|it| it.time).sum();
    // A phase that has shown no scatter of its own is taken to have that of the others.
    let usual = phases.iter().map(|it| it.squares).sum::<f64>()
        / phases.iter().map(|it| it.freedom).sum::<f64>();
    let within = phases.iter().filter(|it| it.tasks > 0.0).map(|it| {
        let variance = if it.freedom > 0.0 { it.squares / it.freedom } else { usual };
        (it.time / total).powi(2) * variance / it.tasks
    });
    let startup =
        |job: &Job| mean(&Vec::from_iter(job.tasks().flat_map(|it| Some(it.work?.overhead.0))));
    let startups: Vec<f64> = done.iter().map(|(_, job)| startup(job).ln()).collect();
    let variance = within.sum::<f64>() + std_dev(&startups).powi(2) / done.len() as f64;
    Some(Share(student_t(0.95, done.len() - 1) * variance.sqrt())).filter(|it| it.0.is_finite())
}

fn scatter(phase: Phase, done: &[(&Step, &Job)]) -> Scatter {
    let mut scatter = Scatter::default();
    for (step, job) in done {
        let timed = |(task, &computation): (&Task, &u32)| {
            let computes = matches!(phase, Phase::Map | Phase::Reduce);
            let each = RECORD_AS_STEPS + if computes { f64::from(computation) } else { 0.0 };
            let (work, time) =
                (task.counters.input_records as f64 * each, task.work?.phases[phase].0);
            (work > 0.0 && time >= SHORTEST_S).then_some((work, time))
        };
        let maps = job.tasks_of(TaskKind::Map).zip(&step.map_computations);
        let reduces = job.tasks_of(TaskKind::Reduce).zip(&step.reduce_computations);
        scatter.add(&maps.chain(reduces).filter_map(timed).collect::<Vec<_>>());
    }
    scatter
}
