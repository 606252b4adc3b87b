//! Predictions for a chain of jobs from its calibrated queueing model.

use serde::Serialize;

use super::request::Request;
use super::uncertainty::Estimate;
use crate::catalogue::prices::described;
use crate::error::{Error, Result};
use crate::lqn::pipeline::calibrate::Calibration;
use crate::lqn::pipeline::forecast::forecast;
use crate::lqn::pipeline::{Hardware, Pipeline};
use crate::sim::Bounds;
use crate::trace::Workload;
use crate::units::Seconds;
use crate::warning::{Warning, WarningKind};

// Doubts are standard deviations of a logarithm, and are judgements; `docs/methods/queueing.md` lists them.
const ALWAYS: f64 = 0.05;
/// Each of these is for every factor of e between what was observed and what is asked.
const PER_DATA_FITTED: f64 = 0.05;
const PER_DATA_ASSUMED: f64 = 0.3;
const PER_NODES: f64 = 0.08;
const OTHER_NODES: f64 = 0.3;
/// A model that misses its own jobs by more is not to be trusted further.
const POOR_FIT: f64 = 0.1;

/// A calibrated pipeline, and how well it gives back the jobs that it came from.
#[derive(Serialize)]
pub struct Fit {
    pub pipeline: Pipeline,
    pub smaller_scale: Option<f64>,
    pub rounds: Vec<RoundFit>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct RoundFit {
    pub name: String,
    pub measured_s: Seconds,
    pub simulated_s: Seconds,
}

#[derive(Serialize)]
pub struct Prediction {
    /// Always `predicted` and `lqn`.
    pub kind: &'static str,
    pub engine: &'static str,
    pub nodes: Option<u32>,
    /// The sum of the jobs, without the pauses between them.
    pub makespan: Estimate,
    pub jobs: Vec<JobPrediction>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct JobPrediction {
    pub id: String,
    pub name: String,
    #[serde(flatten)]
    pub time: Estimate,
    pub bounds: Bounds,
    /// What the recorded run took, on its own data and cluster.
    pub measured_s: Seconds,
}

pub fn recorded_hardware(workload: &Workload) -> Hardware {
    let of_platform = |platform| Hardware::of(&described(platform, None), None);
    let stated = workload.platform.as_ref().map(of_platform).unwrap_or_default();
    Hardware { nodes: workload.workers, ..stated }
}

impl Fit {
    pub fn of(calibration: Calibration) -> Result<Self> {
        let Calibration { pipeline, smaller_scale, measured, mut warnings } = calibration;
        let times = measured.into_iter().zip(forecast(&pipeline)?.rounds);
        let rounds =
            pipeline.rounds.iter().zip(times).map(|(round, (measured_s, (simulated_s, _)))| {
                RoundFit { name: round.name.clone(), measured_s, simulated_s }
            });
        let rounds: Vec<RoundFit> = rounds.collect();
        for it in rounds.iter().filter(|it| (it.simulated_s / it.measured_s - 1.0).abs() > POOR_FIT)
        {
            let message = format!(
                "the model takes {} for `{}`, which took {}; check the cluster's cores and slots",
                it.simulated_s, it.name, it.measured_s
            );
            warnings.push(Warning::new(WarningKind::PoorFit, message));
        }
        Ok(Self { pipeline, smaller_scale, rounds, warnings })
    }
}

fn refuse_other_changes(request: &Request) -> Result<()> {
    let given = [
        ("--model", request.model.is_some()),
        ("night", request.night.is_some()),
        ("--slots", request.slots.is_some()),
        ("--executors", request.executors.is_some()),
        ("--scheduler", request.scheduler.is_some()),
        ("--slow-start", request.slow_start.is_some()),
        ("--replays", request.replays.is_some()),
        ("container size", request.map_memory.or(request.reduce_memory).is_some()),
    ];
    given.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(what, _)| {
        Err(Error::input(format!("the queueing model takes no {what}")).remedy(
            "it takes --scale-data, --nodes, --reduces and --cluster; the replay takes all",
        ))
    })
}

pub fn predict(
    workload: &Workload,
    calibration: Calibration,
    request: &Request,
) -> Result<Prediction> {
    refuse_other_changes(request)?;
    let Fit { mut pipeline, smaller_scale, rounds, mut warnings } = Fit::of(calibration)?;
    let (source, scale) = (pipeline.hardware, request.scale_data.unwrap_or(1.0));
    let target = request.cluster.map(|it| Hardware::of(&described(it, request.prices), None));
    let target =
        target.map_or(source, |it| Hardware { slots: it.slots.or(it.cores), ..it }.or(source));
    pipeline.hardware = Hardware { nodes: request.nodes.or(source.nodes), ..target };
    let pipeline = pipeline.changed(scale, None, request.reduces)?;
    let forecast = forecast(&pipeline)?;

    let is_elsewhere = request.cluster.is_some() && request.cluster != workload.platform.as_ref();
    if is_elsewhere {
        let message = "the cluster gives only its cores and slots; each core is taken to be as fast as the histories'";
        warnings.push(Warning::new(WarningKind::SameSpeedAssumed, message));
    }
    if smaller_scale.is_none() && scale != 1.0 {
        let message = "work is taken to grow in step with the data, which is far too little for joins and pairs; add a run on half the data with --smaller";
        warnings.push(Warning::new(WarningKind::LinearGrowthAssumed, message));
    }
    warnings.extend(forecast.warnings);
    let more_nodes =
        pipeline.hardware.nodes.zip(source.nodes).map_or(1.0, |(a, b)| f64::from(a) / f64::from(b));
    let doubt = ALWAYS
        .hypot(scale.ln() * smaller_scale.map_or(PER_DATA_ASSUMED, |_| PER_DATA_FITTED))
        .hypot(more_nodes.ln() * PER_NODES)
        .hypot(if is_elsewhere { OTHER_NODES } else { 0.0 });
    let estimate = |time| Estimate::new(time, doubt);
    let makespan = estimate(forecast.rounds.iter().map(|(time, _)| *time).sum());
    let jobs = workload.jobs.iter().zip(rounds).zip(forecast.rounds).map(
        |((job, fit), (time, bounds))| JobPrediction {
            id: job.id.clone(),
            name: fit.name,
            time: estimate(time),
            bounds,
            measured_s: fit.measured_s,
        },
    );
    let (nodes, jobs) = (pipeline.hardware.nodes, jobs.collect());
    Ok(Prediction { kind: "predicted", engine: "lqn", nodes, makespan, jobs, warnings })
}
