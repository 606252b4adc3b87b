//! One run in progress: its lease, its cluster, and the jobs that it still lacks.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use serde::Serialize;

use super::comparing_histories::times_of;
use super::observer::Observer;
use super::plan::KeptTables;
use super::stopping::Agreement;
use crate::bench::queries::Tally;
use crate::bench::{self, Measured, Performed, Quality, Reruns, Schedule, Step, filling};
use crate::cluster::held::Held;
use crate::cluster::spark::Installation;
use crate::cluster::{self, Cluster, interrupt};
use crate::error::{Error, Result};
use crate::store::run::RunDirectory;
use crate::trace::{Platform, Role, RunJob, Selection};
use crate::units::{Seconds, counted};
use crate::warning::{Warning, WarningKind};

/// A cluster that keeps losing nodes would use up its whole lease on discarded jobs.
const MOST_LOSSES: usize = 3;
/// So would one on which every query brings the application down.
const MOST_FRUITLESS_APPLICATIONS: usize = 3;

pub struct ActiveRun<'a> {
    index: usize,
    directory: &'a mut RunDirectory,
    schedule: Schedule,
    agreement: &'a Agreement,
    steps: VecDeque<(Step, u32)>,
    reruns: Reruns,
    taken: usize,
    lease: Option<Held>,
    cluster: Option<Box<dyn Cluster>>,
    spark: Option<Installation>,
    losses: usize,
    /// How many applications in a row have timed no query.
    fruitless: usize,
    warnings: Vec<Warning>,
    failure: Option<Error>,
}

#[derive(Serialize)]
pub struct RunSummary {
    pub directory: PathBuf,
    pub platform: Platform,
    pub jobs: usize,
    pub tasks: usize,
    pub quality: Quality,
    pub queries: Option<Tally>,
    pub tables: Option<KeptTables>,
}

pub struct Ended {
    pub index: usize,
    pub path: PathBuf,
    pub summary: Result<RunSummary>,
    pub warnings: Vec<Warning>,
    pub unreleased: Option<Warning>,
}

impl<'a> ActiveRun<'a> {
    pub fn new(
        index: usize,
        directory: &'a mut RunDirectory,
        agreement: &'a Agreement,
        reruns: Reruns,
    ) -> Self {
        let schedule = Schedule::of(directory);
        let (steps, warnings) = (steps_left(&schedule, directory), Vec::new());
        let (lease, cluster, failure) = (None, None, None);
        agreement.tell_queries(index, Some(times_of(directory)));
        Self {
            index,
            directory,
            schedule,
            agreement,
            steps,
            reruns,
            taken: 0,
            lease,
            cluster,
            spark: None,
            losses: 0,
            fruitless: 0,
            warnings,
            failure,
        }
    }

    pub fn name(&self) -> &str {
        &self.directory.spec.name
    }

    pub fn jobs_left(&self) -> usize {
        self.steps.len()
    }

    /// The share of its jobs that it will have run after so many more.
    pub fn progress(&self, more: usize) -> f64 {
        (self.taken + more) as f64 / (self.taken + self.steps.len()) as f64
    }

    pub fn is_over(&self) -> bool {
        self.steps.is_empty() || self.failure.is_some()
    }

    pub fn machines(&self) -> BTreeSet<String> {
        let provider = cluster::provider(&self.directory.spec, false);
        provider.iter().flat_map(|provider| provider.machines()).collect()
    }

    pub fn provision(&mut self, ttl: Seconds, observer: &dyn Observer) {
        let _log = self.directory.enter_log();
        self.attempt(|run| run.start_cluster(ttl, observer));
        if !self.is_over() {
            observer.status(self.index, "the cluster is ready");
            observer.jobs_left(self.index, self.steps.len());
        }
    }

    pub fn take_step(&mut self, observer: &dyn Observer) {
        let _log = self.directory.enter_log();
        observer.job_progress(self.index, 0.0);
        // Another run may have come to be content since this one's last job.
        self.attempt(|run| run.stop_if_agreed(observer));
        self.attempt(|run| run.stop_if_settled(observer));
        self.attempt(|run| run.run_job(observer));
        self.attempt(|run| run.stop_if_settled(observer));
        self.attempt(Self::judge_precision);
        self.attempt(|run| run.stop_if_agreed(observer));
        if self.steps.is_empty() && self.failure.is_none() {
            self.queue_rerun(observer);
        }
    }

    /// Reruns come last, so that they can only use time that the suite has left over.
    fn queue_rerun(&mut self, observer: &dyn Observer) {
        let (Some(held), Some(_)) = (&self.lease, &self.cluster) else { return };
        let (run, time_left) = (&self.directory.run, Seconds(held.lease.seconds_left() as f64));
        let time_needed =
            |job: &RunJob| job.elapsed_s * self.schedule.with_its_input(&job.name).len() as f64;
        let Some(job) = self.reruns.next(run, time_left, time_needed) else { return };
        let steps = self.schedule.with_its_input(&job.name);
        let Some(label) = steps.last().map(|step| step.label()) else { return };
        let share = job.steal.unwrap_or_default() * 100.0;
        let reason = format!("the hypervisor took {share:.0}% of the CPU during {label}");
        tracing::info!(%time_left, "{reason}");
        observer.status(self.index, &format!("{reason}; running it again"));
        self.steps.extend(steps.into_iter().map(|step| (step.clone(), job.repeat)));
        observer.jobs_left(self.index, self.steps.len());
    }

    /// The run is whole without its reruns, so one that fails only ends them.
    fn give_up_reruns(&mut self, label: &str, cause: &str) -> Result<()> {
        interrupt::check()?;
        let text = format!("{label} could not be run again, so its first result stays: {cause}");
        self.warnings.push(Warning::new(WarningKind::StolenCpu, text).about_platform(self.name()));
        self.steps.clear();
        self.cluster = None;
        Ok(())
    }

    fn judge_precision(&mut self) -> Result<()> {
        if self.agreement.is_content(self.index) {
            return Ok(());
        }
        let is_content = match self.directory.run.selection {
            Some(Selection::UntilPrecision(wanted)) => {
                Measured::read(self.directory)?.precision().is_some_and(|found| found <= wanted)
            }
            _ => true,
        };
        if is_content {
            self.agreement.content_with(self.index, self.directory.run.benchmarks().count());
        }
        Ok(())
    }

    fn stop_if_agreed(&mut self, observer: &dyn Observer) -> Result<()> {
        let run = &mut self.directory.run;
        let made = run.benchmarks().count();
        if !matches!(run.selection, Some(Selection::UntilPrecision(_)))
            || !self.agreement.is_enough(made)
        {
            return Ok(());
        }
        run.selection = Some(run.made());
        self.steps.retain(|(step, _)| step.role != Role::Benchmark);
        observer.status(self.index, &format!("precise enough after {made} benchmark jobs"));
        observer.jobs_left(self.index, self.steps.len());
        self.directory.save()
    }

    fn stop_if_settled(&mut self, observer: &dyn Observer) -> Result<()> {
        let run = &self.directory.run;
        let done =
            run.jobs.iter().filter(|job| job.role == Role::Queries).map(|job| job.repeat).max();
        let is_between = |done: &u32| {
            self.steps.iter().all(|(step, repeat)| step.role != Role::Queries || repeat > done)
        };
        let may_stop = run.selection == Some(Selection::UntilSettled);
        let Some(done) = done.filter(|done| may_stop && is_between(done)) else { return Ok(()) };
        if !self.agreement.is_settled() {
            return Ok(());
        }
        self.steps.clear();
        observer.status(
            self.index,
            &format!("the ranking is settled after {}", counted(done, "repeat")),
        );
        observer.jobs_left(self.index, 0);
        self.directory.extend(done)
    }

    /// An application may have stopped before its last query, and a failed one is left out of the
    /// later repeats.
    fn go_on_with_queries(&mut self, observer: &dyn Observer) -> Result<()> {
        let run = &self.directory.run;
        let remaining = self.schedule.remaining(run).into_iter();
        self.steps = remaining.map(|(step, repeat)| (step.clone(), repeat)).collect();
        observer.jobs_left(self.index, self.steps.len());
        let last = run.jobs.last().map_or(&[][..], |job| &job.queries);
        let has_timed = last.iter().any(|query| query.failure.is_none());
        self.fruitless = if has_timed { 0 } else { self.fruitless + 1 };
        let has_nothing = self.steps.is_empty() && run.queries().all(|it| it.failure.is_some());
        if has_nothing || (self.fruitless >= MOST_FRUITLESS_APPLICATIONS && !self.steps.is_empty())
        {
            let example =
                last.iter().find_map(|it| Some(format!("{}: {}", it.name, it.failure.as_ref()?)));
            return Err(Error::infrastructure(format!(
                "every query fails, such as {}",
                example.unwrap_or_default()
            ))
            .remedy("check the suite's tables and the spec's Spark properties"));
        }
        if self
            .steps
            .front()
            .is_none_or(|(_, next)| Some(*next) > run.jobs.last().map(|job| job.repeat))
        {
            self.agreement.tell_queries(self.index, Some(times_of(self.directory)));
        }
        Ok(())
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if !self.is_over() {
            self.failure = interrupt::check().and_then(|()| work(self)).err();
        }
        if self.failure.is_some() {
            // A job that timed out would go on taking the machine from the other platforms.
            self.cluster = None;
        }
    }

    fn start_cluster(&mut self, ttl: Seconds, observer: &dyn Observer) -> Result<()> {
        let directory = &mut *self.directory;
        let (spec, suite) = (&directory.spec, &directory.suite);
        let (with_spark, with_python) = (suite.uses_spark(), bench::spark::needs_python(suite));
        let say = |message: &str| observer.status(self.index, message);
        if with_spark {
            cluster::spark::prepare(spec, with_python, &say)?;
            cluster::spark::jars::fetch(spec, suite.queries.is_some(), &say)?;
        }
        let provider = cluster::provider(spec, with_spark)?;
        let held = self.lease.insert(Held::record(&*provider, &spec.name, ttl)?);
        let cluster =
            self.cluster.insert(provider.provision(&held.lease, &directory.logs(), &say)?);
        self.warnings.extend(cluster.warnings());
        bench::require_tools(&directory.suite, &**cluster)?;
        let choose = || Installation::choose(spec, cluster.trial(), with_python, &say);
        self.spark = with_spark.then(choose).transpose()?;
        if with_spark {
            bench::spark::require_room(spec, suite, &bench::spark::Room::found(&**cluster)?)?;
        }
        let mut found = cluster.platform().clone();
        found.software.spark = self.spark.as_ref().map(|spark| spark.version.clone());
        let run = &mut directory.run;
        if !run.jobs.iter().any(|job| job.role.is_measured()) {
            (run.platform, run.workers) = (Some(found.clone()), cluster.workers());
            let copies = filling::copies(suite, cluster.platform(), run.workers);
            run.copies = suite.fill_cluster.then_some(copies);
        }
        let changes = run.platform.iter().flat_map(|first| first.differences(&found));
        let changes = changes.collect::<Vec<_>>().join("; ");
        if !changes.is_empty() {
            return Err(Error::input(format!(
                "the platform changed since the run began ({changes})"
            ))
            .remedy("restore it, or start a new run"));
        }
        // Only now is the cluster's size known.
        self.schedule = Schedule::of(directory);
        self.steps = steps_left(&self.schedule, directory);
        let (jobs, copies) = (self.steps.len(), self.schedule.copies);
        tracing::info!(jobs, copies, "the suite is sized to the cluster");
        directory.save()
    }

    fn run_job(&mut self, observer: &dyn Observer) -> Result<()> {
        let (Some((step, repeat)), Some(cluster)) = (self.steps.pop_front(), &mut self.cluster)
        else {
            return Ok(());
        };
        self.taken += 1;
        let label =
            if repeat > 1 { format!("{}, repeat {repeat}", step.label()) } else { step.label() };
        let progress = |fraction| observer.job_progress(self.index, fraction);
        observer.status(self.index, &label);
        let on = (&mut **cluster as &mut dyn Cluster, self.spark.as_ref());
        let performed = bench::perform((&step, repeat), on, self.directory, &progress);
        let performed = match performed {
            Err(error) if self.reruns.have_begun() => {
                return self.give_up_reruns(&label, &error.cause);
            }
            performed => performed.map_err(|error| error.at(&label))?,
        };
        match performed {
            Performed::Took(duration) => {
                observer.job_finished(self.index, &label, duration);
                if step.role == Role::Queries {
                    self.go_on_with_queries(observer)?;
                }
            }
            Performed::Discarded(nodes) if self.reruns.have_begun() => {
                self.give_up_reruns(&label, &format!("the cluster lost {nodes}"))?;
            }
            Performed::Discarded(nodes) => {
                self.losses += 1;
                let loss = format!("{label} was discarded, since the cluster lost {nodes}");
                if self.losses > MOST_LOSSES {
                    return Err(Error::infrastructure(format!(
                        "{loss}, after {MOST_LOSSES} such losses"
                    ))
                    .remedy("mend those nodes, or do without spot instances"));
                }
                observer.status(self.index, &loss);
                let warning = Warning::new(WarningKind::LostNode, format!("{loss}, and repeated."));
                self.warnings.push(warning.about_platform(self.name()));
                // The input may have gone with the node, and its replacement is cold.
                self.steps = steps_left(&self.schedule, self.directory);
                observer.jobs_left(self.index, self.steps.len());
            }
        }
        Ok(())
    }

    fn summarise(&self) -> Result<RunSummary> {
        let measured = Measured::read(self.directory)?;
        let profile = measured.profile();
        self.directory.save_profile(&profile)?;
        let RunDirectory { spec, suite, run, .. } = &*self.directory;
        Ok(RunSummary {
            queries: suite.queries.as_ref().map(|queries| Tally::of(run, queries)),
            tables: KeptTables::of(spec, suite),
            directory: self.directory.path.clone(),
            platform: measured.platform(),
            jobs: measured.jobs.len(),
            tasks: measured.benchmarks().map(|(_, job)| job.tasks().count()).sum(),
            quality: Quality::of(&measured),
        })
    }

    /// Saves the profile first, so that a failed release loses nothing.
    pub fn end(mut self, observer: &dyn Observer) -> Ended {
        let _log = self.directory.enter_log();
        self.agreement.content_with(self.index, 0);
        if self.failure.is_some() {
            self.agreement.tell_queries(self.index, None);
        }
        let summary = self.summarise();
        let of_queries = summary.iter().flat_map(|it| &it.queries).flat_map(Tally::warnings);
        self.warnings.extend(of_queries.map(|it| it.about_platform(&self.directory.spec.name)));
        self.warnings.extend(summary.iter().flat_map(|it| imprecision(self.directory, it)));
        let summary =
            self.failure.take().map_or(summary, Err).map_err(|error| error.at(self.name()));
        self.cluster = None;
        if let Err(error) = &summary {
            tracing::info!("error: {error}");
        }
        let mut state = if summary.is_ok() { "finished" } else { "stopped" }.to_owned();
        let unreleased = self.lease.take().and_then(|held| {
            observer.status(self.index, &format!("{state}; releasing the cluster"));
            let unreleased = held.release().err();
            state += if unreleased.is_none() { " and released" } else { " and NOT released" };
            unreleased
        });
        for warning in self.warnings.iter().chain(&unreleased) {
            tracing::info!("warning: {warning}");
        }
        observer.ended(self.index, &state);
        let (index, path) = (self.index, self.directory.path.clone());
        Ended { index, path, summary, warnings: self.warnings, unreleased }
    }
}

fn steps_left(schedule: &Schedule, directory: &RunDirectory) -> VecDeque<(Step, u32)> {
    let remaining = schedule.remaining(&directory.run);
    let preparation = schedule.preparation.iter().filter(|_| !remaining.is_empty());
    let steps = preparation.map(|step| (step, 1)).chain(remaining.iter().copied());
    steps.map(|(step, repeat)| (step.clone(), repeat)).collect()
}

/// A run that went through its whole suite without reaching the precision asked for.
fn imprecision(directory: &RunDirectory, summary: &RunSummary) -> Option<Warning> {
    let Some(Selection::UntilPrecision(wanted)) = directory.run.selection else { return None };
    summary.quality.precision.is_none_or(|found| found > wanted).then(|| {
        let message = format!("the whole suite did not reach {wanted}. Use more repeats.");
        Warning::new(WarningKind::PrecisionNotReached, message).about_platform(&directory.spec.name)
    })
}
