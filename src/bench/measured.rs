//! A run's evidence, read afresh from its raw histories.

use rayon::prelude::*;

use super::{Schedule, precision};
use crate::error::{Error, Result};
use crate::model::Side;
use crate::model::parameters::Coverage;
use crate::store::run::{RunDirectory, read_job};
use crate::trace::{Job, Platform, Profile, ProfileRow, Role, RunJob, Task, Work};
use crate::units::{Seconds, Share};

pub struct Measured<'a> {
    pub directory: &'a RunDirectory,
    pub jobs: Vec<(&'a RunJob, Job)>,
}

impl<'a> Measured<'a> {
    pub fn read(directory: &'a RunDirectory) -> Result<Self> {
        let kept = directory.run.jobs.par_iter().filter(|job| job.role.is_measured());
        let jobs = kept.map(|job| Ok((job, read_job(&directory.history(&job.name, job.repeat))?)));
        Ok(Self { directory, jobs: jobs.collect::<Result<_>>()? })
    }

    /// With the measured rate of its network, unless its spec states one.
    pub fn platform(&self) -> Platform {
        let RunDirectory { run, spec, .. } = self.directory;
        let mut platform = run.platform.clone().unwrap_or_else(|| spec.platform());
        // A shuffle is all-to-all traffic.
        let measured = run.network().map(|rates| rates.all_to_all);
        platform.hardware.network_rate = platform.hardware.network_rate.or(measured);
        platform
    }

    pub fn precision(&self) -> Option<Share> {
        let schedule = Schedule::new(&self.directory.suite, self.directory.run.workers);
        let done =
            self.benchmarks().filter_map(|(record, job)| Some((schedule.step(&record.name)?, job)));
        precision(&schedule, &done.collect::<Vec<_>>())
    }

    fn benchmarks(&self) -> impl Iterator<Item = &(&'a RunJob, Job)> {
        self.jobs.iter().filter(|(record, _)| record.role == Role::Benchmark)
    }

    /// The benchmarks' tasks. Applications stay out, so that no model is fitted on them.
    pub fn profile(&self) -> Profile {
        let mut rows = Vec::new();
        for (record, job) in self.benchmarks() {
            for stage in &job.stages {
                let row = |task: &Task| {
                    let work: Work = task.work?;
                    let (benchmark, task) = (record.name.clone(), (task.index + 1).to_string());
                    Some(ProfileRow {
                        benchmark,
                        repeat: record.repeat,
                        task,
                        kind: stage.kind,
                        work,
                    })
                };
                rows.extend(stage.tasks.iter().filter_map(row));
            }
        }
        Profile { rows }
    }

    /// One side of a fit.
    pub fn side(&self) -> Result<Side> {
        let RunDirectory { suite, run, path, .. } = self.directory;
        let schedule = Schedule::new(suite, run.workers);
        let lacking =
            |(step, repeat): &(&super::Step, u32)| step.role == Role::Benchmark && *repeat == 1;
        if let Some((step, _)) = schedule.remaining(run).into_iter().find(lacking) {
            return Err(Error::input(format!("the run is unfinished: it lacks {}", step.label()))
                .in_file(path)
                .remedy("finish it with `bakeoff resume`"));
        }
        let startup =
            |(record, job): &(&RunJob, Job)| Some((record.name.clone(), outside_tasks(job)?));
        let job_startups = self.benchmarks().filter_map(startup).collect();
        let coverage = Coverage::of(self.benchmarks().map(|(_, job)| job));
        Ok(Side { platform: self.platform(), profile: self.profile(), job_startups, coverage })
    }
}

/// A job's time before its first task and after its last.
fn outside_tasks(job: &Job) -> Option<Seconds> {
    let attempts = || job.tasks().flat_map(|task| &task.attempts);
    let first = attempts().filter_map(|attempt| attempt.started).min()?;
    let last = attempts().filter_map(|attempt| attempt.finished).max()?;
    Some(job.duration()? - (last - first))
}
