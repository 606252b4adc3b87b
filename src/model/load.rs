//! What each phase of a job handled, by its counters, and how long that took.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::trace::{Counters, Job, Phase};
use crate::units::Seconds;

/// Means over the tasks that spent time in one phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub time_s: Seconds,
    pub records: f64,
    /// The collector's share of the tasks' whole time.
    pub collector: f64,
}

pub type Loads = BTreeMap<Phase, Load>;

fn records(phase: Phase, counters: &Counters) -> f64 {
    let (read, emitted) = (counters.input_records as f64, counters.output_records as f64);
    match phase {
        Phase::Read | Phase::Shuffle => read,
        Phase::Map | Phase::Reduce => read + emitted,
        Phase::Collect | Phase::Spill | Phase::Merge | Phase::Write => emitted,
    }
}

pub fn loads(job: &Job) -> Loads {
    let load = |phase: Phase| {
        let (mut tasks, mut whole, mut sum) = (0.0, Seconds::ZERO, Load::default());
        for task in job.tasks() {
            let Some(work) = task.work.filter(|work| work.phases[phase].0 > 0.0) else { continue };
            tasks += 1.0;
            whole += work.own_time();
            sum.time_s += work.phases[phase];
            sum.records += records(phase, &task.counters);
            sum.collector += task.counters.gc.0;
        }
        let (time_s, records) = (sum.time_s / tasks, sum.records / tasks);
        (tasks > 0.0)
            .then_some((phase, Load { time_s, records, collector: sum.collector / whole.0 }))
    };
    Phase::ALL.into_iter().filter_map(load).collect()
}

/// One run of a benchmark or a sample.
#[derive(Clone)]
pub struct RunLoads {
    pub name: String,
    pub standing: Standing,
    pub loads: Loads,
}

#[derive(Clone, PartialEq)]
pub enum Standing {
    Grid,
    Variation,
    /// With the names of the jobs that it stands for, in which `*` is any text.
    Sample(Vec<String>),
}

/// The median over the runs of this name.
pub fn typical(runs: &[RunLoads], name: &str, phase: Phase) -> Option<Load> {
    let own = runs.iter().filter(|run| run.name == name);
    let loads: Vec<Load> = own.filter_map(|run| run.loads.get(&phase).copied()).collect();
    let median =
        |part: fn(&Load) -> f64| crate::stats::median(&Vec::from_iter(loads.iter().map(part)));
    let (time_s, collector) = (Seconds(median(|it| it.time_s.0)), median(|it| it.collector));
    Some(Load { time_s, collector, ..*loads.first()? })
}
