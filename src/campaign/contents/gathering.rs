//! Gathers a report's contents from a bake-off, or from loose runs, models and histories.

use std::path::PathBuf;

use super::{Benchmarked, Contents, Decision, Fit, Inputs, Jobs, Outlook, runs};
use crate::advise::Question;
use crate::campaign::choose::{self, Bakeoff, QueryBakeoff, side};
use crate::campaign::{comparing, comparing_histories, measurements, nightly, validation};
use crate::check::Acceptance;
use crate::compare::{Contender, compare, histories};
use crate::error::Result;
use crate::model::{self, Method, Model};

use crate::spec::experiment::Experiment;
use crate::stats::median;
use crate::store;
use crate::trace::{Platform, ProviderKind, Workload};
use crate::units::Seconds;
use crate::warning::{Warning, WarningKind};

/// A judgement: in a shorter job, starting processes hides how fast the tasks are.
const SHORT_JOB: Seconds = Seconds(120.0);

/// What the user asked for, besides the files.
pub struct Brief<'a> {
    /// It has neither a workload nor sites yet.
    pub question: Question<'a>,
    pub nodes: Option<u32>,
    pub clusters: &'a [Platform],
    pub baseline: Option<String>,
    pub is_series: bool,
    /// The slowdowns in a series that are its new normal.
    pub accepted: &'a [Acceptance],
}

impl Contents {
    /// Analyses what a bake-off has measured, and runs nothing.
    pub fn of_question(question: choose::Question) -> Result<Self> {
        match question.file.is_of_queries() {
            true => Self::of_query_bakeoff(question.rank_by_queries()?),
            false => Self::of_bakeoff(question.answer()?),
        }
    }

    pub fn of_query_bakeoff(bakeoff: QueryBakeoff) -> Result<Self> {
        Self::of_queries(vec![bakeoff.question.path], bakeoff.comparison, &bakeoff.runs)
    }

    fn of_queries(
        inputs: Vec<PathBuf>,
        comparison: histories::Comparison,
        runs: &[PathBuf],
    ) -> Result<Self> {
        let mut contents =
            Self { inputs, warnings: comparison.warnings.clone(), ..Self::default() };
        for path in runs {
            // The runs of users' own jobs have no benchmarks to describe.
            let found = measurements::find(path)?.into_iter().flatten();
            contents.runs.extend(found.map(|run| Benchmarked { run, quality: None }));
        }
        Ok(Self { by_query: Some(comparison), ..contents })
    }

    pub fn of_bakeoff(bakeoff: Bakeoff) -> Result<Self> {
        let Bakeoff { choice, comparison, question, platforms, models, max_cost_usd, .. } = bakeoff;
        let mut contents = Self { inputs: vec![question.path.clone()], ..Self::default() };
        contents.warnings.clone_from(&comparison.unfair);
        let models: Vec<_> = models.into_iter().map(Some).collect();
        contents.add_fits(&platforms, models)?;
        let models = Vec::from_iter(contents.fits.iter().map(|fit| &fit.model));
        let asked = question.of_models(&models);
        let outlook = Outlook::of_sizing(&asked, &question.asked.workload, choice.sizing)?;
        contents.assumptions = super::assumptions(&asked.request);
        contents.add_outlook(outlook);
        contents.warnings.extend(comparison.warnings.clone());
        contents.comparison = Some(comparison).filter(|_| platforms.len() > 1);
        contents.jobs = Some(Jobs::of(&question.asked.workload));
        contents.job_names = super::job_names(&question.asked.workload);
        contents.decision = Some(Decision {
            verdict: choice.verdict,
            is_too_close: !choice.too_close_to_call.is_empty(),
            by_time: choice.by_time,
            max_cost: max_cost_usd,
        });
        contents.add_runs(platforms)?;
        Ok(contents)
    }

    pub fn gather(
        named: Vec<PathBuf>,
        inputs: &Inputs,
        workload: Option<Workload>,
        brief: &Brief,
    ) -> Result<Self> {
        let runs = &inputs.measurements;
        let has_nothing_else =
            workload.is_none() && inputs.models.is_empty() && inputs.experiments.is_empty();
        if has_nothing_else
            && !brief.is_series
            && runs.iter().any(|it| comparing_histories::holds_only_jobs(it))
        {
            let found = runs.iter().flat_map(|path| measurements::find(path)).flatten().flatten();
            if !runs::is_series(&Vec::from_iter(found)) {
                let (baseline, prices) =
                    (brief.baseline.clone(), brief.question.request.prices.cloned());
                let options = comparing::Options { baseline, prices, ..Default::default() };
                return Self::of_queries(
                    named,
                    comparing_histories::of_paths(runs, &options)?,
                    runs,
                );
            }
        }
        let mut contents = Self { inputs: named, ..Self::default() };
        for path in &inputs.experiments {
            if Experiment::is_in(path) {
                let (cases, is_local) = runs::of_experiment(path)?;
                contents.applications.extend(cases);
                contents.warnings.extend(is_local.then(about_one_machine));
            } else {
                contents.experiments.extend(validation::of_path(path)?.cases);
            }
        }
        let platforms = contents.add_measurements(&inputs.measurements, brief)?;
        let mut stored = store::model::load_all(&inputs.models)?;
        // A model that was named replaces the one that its runs would give.
        let of_platform = |it: &Contender| {
            let is_its = |model: &Model| {
                model.source.name == platforms[0].platform.name
                    && model.target.name == it.platform.name
            };
            Some(stored.remove(stored.iter().position(is_its)?))
        };
        let models = platforms.iter().skip(1).map(of_platform).collect();
        contents.add_fits(&platforms, models)?;
        contents.fits.extend(stored.into_iter().map(|model| Fit { model, timings: Vec::new() }));

        if let Some(mut workload) = workload {
            workload.platform =
                workload.platform.or(platforms.first().map(|it| it.platform.clone()));
            contents.add_workload(workload, brief, platforms.len() > 1)?;
        } else if let Some(own) = platforms.first().map(runs::own_jobs).transpose()?.flatten() {
            contents.add_own_jobs(own, brief, platforms.len())?;
        }
        let of_fits = contents.fits.iter().flat_map(|fit| {
            let own = fit.model.fit_warnings.iter();
            let own = own.filter(|it| {
                contents.comparison.is_none() || !it.is(WarningKind::DifferentSharing)
            });
            own.map(|it| it.clone().about_platform(&fit.model.target.name))
        });
        let of_comparison = contents.comparison.iter().flat_map(|it| it.warnings.clone());
        let later: Vec<Warning> = of_fits.chain(of_comparison).collect();
        contents.warnings.extend(later);
        contents.add_runs(platforms)?;
        Ok(contents)
    }

    /// Checks a series, or compares platforms and returns them.
    fn add_measurements(&mut self, paths: &[PathBuf], brief: &Brief) -> Result<Vec<Contender>> {
        let mut found = Vec::new();
        for path in paths {
            found.extend(measurements::find(path)?.into_iter().flatten());
        }
        if brief.is_series || runs::is_series(&found) {
            let check = nightly::check_latest(paths, brief.accepted)?;
            let last =
                found.into_iter().find(|night| night.label == check.run && night.lacks.is_none());
            self.runs.extend(last.map(Benchmarked::of).transpose()?);
            self.warnings.clone_from(&check.warnings);
            self.check = Some(check);
            return Ok(Vec::new());
        }
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let options = comparing::Options { baseline: brief.baseline.clone(), ..Default::default() };
        let mut platforms = comparing::contenders_of(paths, &options)?;
        if paths.len() == 1 && brief.baseline.is_none() {
            // `run` starts its specs in the order in which they were named.
            platforms.sort_by_key(|it| it.runs[0].started);
        }
        if platforms.len() > 1 {
            let comparison = compare(&platforms, brief.question.request.prices)?;
            self.warnings.clone_from(&comparison.unfair);
            self.comparison = Some(comparison);
        }
        Ok(platforms)
    }

    /// `models` has a place for each platform after the baseline; an empty one is fitted.
    fn add_fits(&mut self, platforms: &[Contender], models: Vec<Option<Model>>) -> Result<()> {
        let [baseline, others @ ..] = platforms else { return Ok(()) };
        let source = side(baseline)?;
        for (platform, model) in others.iter().zip(models) {
            let target = side(platform)?;
            let model =
                model.map_or_else(|| model::fit(&source, &target, Method::default()), Ok)?;
            self.applications.extend(runs::held_out(baseline, platform, &model)?);
            self.fits.push(Fit::with_timings(model, &source, &target)?);
        }
        Ok(())
    }

    fn add_runs(&mut self, platforms: Vec<Contender>) -> Result<()> {
        let is_local = |it: &Contender| it.platform.provider == Some(ProviderKind::Local);
        let shows_a_cluster = self.outlook.is_some() || !self.applications.is_empty();
        self.warnings
            .extend((shows_a_cluster && platforms.iter().any(is_local)).then(about_one_machine));
        let applications = self.applications.iter().map(|case| case.measured_s.0);
        let times =
            Vec::from_iter(applications.chain(self.experiments.iter().map(|case| case.measured.0)));
        if !times.is_empty() && median(&times) < SHORT_JOB.0 {
            let text = format!(
                "the jobs that check the predictions usually take {}, much of which is start-up. Longer jobs may have other errors",
                Seconds(median(&times))
            );
            self.warnings.push(Warning::new(WarningKind::ShortJobs, text));
        }
        for Contender { platform, runs } in platforms {
            for mut run in runs {
                run.platform.name.clone_from(&platform.name);
                let run = Benchmarked::of(run)?;
                self.warnings.extend(run.quality.iter().flat_map(|it| it.warnings(&platform.name)));
                self.runs.push(run);
            }
        }
        Ok(())
    }
}

fn about_one_machine() -> Warning {
    let text =
        "a local run has its whole cluster on one machine, so it shows nothing of a real network";
    Warning::new(WarningKind::OneMachine, text)
}
