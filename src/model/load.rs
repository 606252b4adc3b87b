//! What each phase of a job handled, by its counters, and how long that took.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::trace::{Counters, Job, Phase, TaskKind};
use crate::units::Seconds;

/// Means over the tasks that spent time in one phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub time_s: Seconds,
    pub records: f64,
    pub bytes: f64,
    /// The bytes on local disk or the network, after any combiner and compression.
    pub stored_bytes: f64,
    /// The collector's share of the tasks' whole time.
    pub collector: f64,
}

pub type Loads = BTreeMap<Phase, Load>;

/// Records, bytes and stored bytes.
fn handled(phase: Phase, kind: TaskKind, it: &Counters) -> [u64; 3] {
    let (fetched, sent) = (it.shuffle_read_bytes.0, it.shuffle_write_bytes.0);
    match (phase, kind) {
        (Phase::Read | Phase::Map, TaskKind::Map) => {
            [it.input_records, it.input_bytes.0.max(fetched), 0]
        }
        (Phase::Collect | Phase::Spill | Phase::Merge, _) => {
            [it.output_records, it.map_output_bytes.0.max(sent), sent]
        }
        (Phase::Write, _) => [it.output_records, it.output_bytes.0, 0],
        _ => [it.input_records, fetched, fetched],
    }
}

pub fn loads(job: &Job) -> Loads {
    let load = |phase: Phase| {
        let (mut tasks, mut sums, mut time, mut whole, mut collecting) =
            (0.0, [0.0; 3], Seconds::ZERO, Seconds::ZERO, Seconds::ZERO);
        for (kind, task) in
            job.stages.iter().flat_map(|it| it.tasks.iter().map(|task| (it.kind, task)))
        {
            let Some(work) = task.work.filter(|work| work.phases[phase].0 > 0.0) else { continue };
            let counts = handled(phase, kind, &task.counters);
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count as f64);
            tasks += 1.0;
            time += work.phases[phase];
            whole += work.own_time();
            collecting += task.counters.gc;
        }
        let [records, bytes, stored_bytes] = sums.map(|sum| sum / tasks);
        let (time_s, collector) = (time / tasks, collecting / whole);
        (tasks > 0.0).then_some((phase, Load { time_s, records, bytes, stored_bytes, collector }))
    };
    Phase::ALL.into_iter().filter_map(load).collect()
}

/// One run of a benchmark or a sample.
#[derive(Clone)]
pub struct Witness {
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
pub fn typical(runs: &[Witness], name: &str, phase: Phase) -> Option<Load> {
    let own = runs.iter().filter(|run| run.name == name);
    let loads: Vec<Load> = own.filter_map(|run| run.loads.get(&phase).copied()).collect();
    let median =
        |part: fn(&Load) -> f64| crate::stats::median(&Vec::from_iter(loads.iter().map(part)));
    let (time_s, collector) = (Seconds(median(|it| it.time_s.0)), median(|it| it.collector));
    Some(Load { time_s, collector, ..*loads.first()? })
}
