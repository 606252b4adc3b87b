//! Judges tonight's production jobs against their own earlier runs.

mod baseline;
mod expectation;
mod judgement;
mod missing;
mod run;
#[cfg(test)]
mod simulated;
mod trend;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use crate::check::{Acceptance, Criteria, Dated, FEWEST_NIGHTS, Verdict, first_accepted, unused};
use crate::trace::{RecurringJob, Status};
use crate::units::Seconds;
use crate::warning::Warning;
use baseline::Baseline;
pub use baseline::Slowdown;
pub use expectation::Expectation;
use judgement::Comparison;
pub use judgement::{Cause, Judgement};
pub use missing::Period;
use missing::{Missing, missing};
pub use run::Run;
pub use trend::Trend;

/// How the jobs are to be judged.
pub struct Terms<'a> {
    pub criteria: Criteria,
    pub deadline: Option<Seconds>,
    pub accepted: &'a [Acceptance],
}

#[derive(Default)]
pub struct Tonight {
    /// In order of time.
    pub runs: Vec<Run>,
    pub unread: Vec<Unread>,
    /// `None` if the user asked about one job, so that no other can be missing.
    pub period: Option<Period>,
}

/// One of tonight's histories that could not be read, or not wholly.
#[derive(Clone, Debug, Serialize)]
pub struct Unread {
    pub path: String,
    pub cause: String,
}

#[derive(Debug, Serialize)]
pub struct Watch {
    pub verdict: Verdict,
    pub reason: String,
    /// Always `measured`.
    pub kind: &'static str,
    pub criteria: Criteria,
    pub deadline_s: Option<Seconds>,
    /// The worst verdict first.
    pub jobs: Vec<Watched>,
    pub not_judged: Vec<NotJudged>,
    pub unread: Vec<Unread>,
    pub missing: Vec<Missing>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct Watched {
    pub id: String,
    /// With `#` for dates and ids.
    pub name: String,
    pub tonight_s: Seconds,
    pub baseline_runs: usize,
    /// The earlier runs that are not in the baseline, since they were regressions.
    pub slowdown: Option<Slowdown>,
    /// After a regression, the value of `--accept` that makes it the new normal.
    pub accept: Option<String>,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Debug, Serialize)]
pub struct NotJudged {
    pub id: String,
    pub name: String,
    pub why: String,
    /// Whether it has earlier runs enough to be judged.
    pub recurs: bool,
    /// Whether the night cannot pass without it.
    #[serde(skip)]
    pub is_needed: bool,
}

/// `earlier` is in order of time, and may hold tonight's runs too.
pub fn watch(tonight: &Tonight, earlier: &[Run], terms: &Terms) -> Watch {
    let identity =
        |run: &Run| (run.id.clone(), run.submitted, run.duration.map(|it| it.0.to_bits()));
    let tonights: BTreeSet<_> = tonight.runs.iter().map(identity).collect();
    let earlier = Vec::from_iter(earlier.iter().filter(|run| !tonights.contains(&identity(run))));
    let all = || earlier.iter().copied().chain(&tonight.runs);
    let neighbours = |run: &Run| run.neighbours(all());

    let mut runs_of_jobs = BTreeMap::<&RecurringJob, Vec<&Run>>::new();
    for run in all() {
        runs_of_jobs.entry(&run.job).or_default().push(run);
    }
    let baseline = |job| {
        let runs: &[&Run] = &runs_of_jobs[job];
        let first = first_accepted(terms.accepted, &dated(runs.iter().copied()));
        let mut usable = runs[first..].to_vec();
        usable
            .retain(|run| run.is_whole() && !run.is_damaged && !tonights.contains(&identity(run)));
        (job, Baseline::of(&usable, &neighbours, &terms.criteria))
    };
    let jobs_tonight = BTreeSet::from_iter(tonight.runs.iter().map(|run| &run.job));
    let baselines: BTreeMap<_, _> = jobs_tonight.into_par_iter().map(baseline).collect();

    let baseline_runs = |run: &Run| baselines[&run.job].runs.len();
    let (judged, others): (Vec<&Run>, Vec<&Run>) =
        tonight.runs.iter().partition(|run| run.is_whole() && baseline_runs(run) >= FEWEST_NIGHTS);
    let judge = |run: &&Run| {
        let Baseline { runs: earlier, slowdown } = &baselines[&run.job];
        let comparison = Comparison {
            tonight: run,
            earlier,
            neighbours: &neighbours,
            runs_tonight: judged.len(),
        };
        Watched::of(run, comparison.judge(&terms.criteria, terms.deadline), earlier.len(), slowdown)
    };
    let mut jobs: Vec<Watched> = judged.par_iter().map(judge).collect();
    jobs.sort_by_key(|job| {
        Reverse((job.judgement.verdict, job.judgement.cause.is_some(), job.tonight_s.0 as u64))
    });
    let missing = tonight.period.map(|period| missing(&tonight.runs, &earlier, period));
    let mut watch = Watch {
        verdict: Verdict::Inconclusive,
        reason: String::new(),
        kind: "measured",
        criteria: terms.criteria,
        deadline_s: terms.deadline,
        jobs,
        not_judged: others.into_iter().map(|run| NotJudged::of(run, baseline_runs(run))).collect(),
        unread: tonight.unread.clone(),
        missing: missing.unwrap_or_default(),
        warnings: unused(terms.accepted, &dated(all())),
    };
    (watch.verdict, watch.reason) = watch.conclusion();
    watch
}

fn dated<'a>(runs: impl Iterator<Item = &'a Run>) -> Vec<Dated<'a>> {
    runs.map(|run| (run.id.as_str(), run.submitted)).collect()
}

impl Watched {
    fn of(
        run: &Run,
        mut judgement: Judgement,
        baseline_runs: usize,
        slowdown: &Option<Slowdown>,
    ) -> Self {
        // Tasks that were read are slow whatever was lost, but lost tasks look like an idle driver.
        let has_slow_tasks = judgement.verdict == Verdict::Regression && judgement.stage.is_some();
        if run.is_damaged && !has_slow_tasks {
            (judgement.verdict, judgement.cause) = (Verdict::Inconclusive, None);
            "its history is damaged, so its times cannot be trusted"
                .clone_into(&mut judgement.reason);
        }
        let began = slowdown.as_ref().map_or(&run.id, |slowdown| &slowdown.since);
        Self {
            id: run.id.clone(),
            name: run.job.name.clone(),
            tonight_s: run.duration.unwrap_or_default(),
            baseline_runs,
            slowdown: slowdown.clone(),
            accept: (judgement.verdict == Verdict::Regression).then(|| began.clone()),
            judgement,
        }
    }
}

impl NotJudged {
    fn of(run: &Run, earlier: usize) -> Self {
        let why = match run.status {
            Status::Incomplete => "its history has no end".to_owned(),
            Status::Succeeded if run.job.only_run.is_some() => {
                "its name does not tell which job it is; set spark.bakeoff.job in it, or give --job-property".to_owned()
            }
            Status::Succeeded if run.is_whole() => format!(
                "it takes {FEWEST_NIGHTS} earlier runs of the job to tell the noise, and the baseline has {earlier}"
            ),
            Status::Succeeded => "its history times no task".to_owned(),
            Status::Failed | Status::Killed | Status::Error => "it did not succeed".to_owned(),
        };
        let recurs = earlier >= FEWEST_NIGHTS;
        // A job that has never run before does not stand in the way of a pass, unless it crashed.
        let is_needed = recurs || run.status == Status::Incomplete;
        Self { id: run.id.clone(), name: run.job.name.clone(), why, recurs, is_needed }
    }
}

impl Watch {
    /// What keeps the night from passing, apart from the jobs that were judged: its name, and why.
    pub fn gaps(&self) -> Vec<(String, String)> {
        let mut gaps = Vec::new();
        for run in self.not_judged.iter().filter(|run| run.is_needed) {
            gaps.push((format!("{} ({})", run.name, run.id), run.why.clone()));
        }
        gaps.extend(self.unread.iter().map(|file| (file.path.clone(), file.cause.clone())));
        for Missing { name, nights_run, nights, weekly, .. } in &self.missing {
            let when = match weekly {
                true => format!("on this day of each of the last {nights} weeks"),
                false => format!("on {nights_run} of the last {nights} nights"),
            };
            gaps.push((name.clone(), format!("it is missing tonight, and ran {when}")));
        }
        gaps
    }

    fn conclusion(&self) -> (Verdict, String) {
        let of_job = |job: &Watched| {
            (job.judgement.verdict, format!("in `{}`, {}", job.name, job.judgement.reason))
        };
        let gaps = self.gaps();
        let (worst, count) = (self.jobs.first(), self.jobs.len());
        let lacking = match (worst, gaps.first(), self.not_judged.first()) {
            (Some(job), ..) if job.judgement.verdict != Verdict::Pass => return of_job(job),
            (_, Some((name, why)), _) => match gaps.len() {
                1 => format!("the night is not whole (`{name}`: {why})"),
                all => format!("the night is not whole (`{name}`: {why}; and {} more)", all - 1),
            },
            (Some(job), ..) if count == 1 => return of_job(job),
            (Some(_), ..) => {
                let slower = "got slower through its settings, code or hardware";
                return (Verdict::Pass, format!("none of the {count} jobs {slower}"));
            }
            (None, None, Some(run)) => {
                format!("`{}` cannot be judged, since {}", run.name, run.why)
            }
            (None, None, None) => "no job ran tonight".to_owned(),
        };
        (Verdict::Inconclusive, lacking)
    }
}
