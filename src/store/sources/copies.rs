//! A job that was found twice counts once, and an application that was tried again as its last attempt.

use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use super::Kept;
use crate::history::settings::APP_ATTEMPT;
use crate::trace::{Job, Status};
use crate::units::counted;
use crate::units::{EpochMillis, Seconds};
use crate::warning::{Warning, WarningKind};

/// What is remembered of a job in order to compare it with its copies.
#[derive(Serialize, Deserialize)]
pub struct Sighting {
    id: String,
    /// SWIM's `job0` and a profile's `1` name a job only within their file, so its sizes
    /// are part of its identity. Zero for a job that a cluster named.
    fingerprint: u64,
    submitted: Option<EpochMillis>,
    /// Which of YARN's attempts it is, if it says.
    attempt: Option<u32>,
    /// To its end, or to its last task's.
    length: Seconds,
    task_time: Seconds,
    /// The greater is the better copy: it ended, holds more, or came with its configuration.
    merit: (bool, usize, usize, usize),
}

impl Sighting {
    pub fn of(job: &Job) -> Self {
        let (mut attempts, mut done) = (0, 0);
        let mut fingerprint = FxHasher::default();
        job.submitted.map(|time| time.0).hash(&mut fingerprint);
        for task in job.tasks() {
            attempts += task.attempts.len();
            done += usize::from(task.work.is_some());
            if attempts == 0 {
                let time = task.work.map(|work| work.own_time().0.to_bits());
                (time, task.counters.input_bytes.0).hash(&mut fingerprint);
            }
        }
        let last_task =
            || job.tasks().flat_map(|task| &task.attempts).filter_map(|it| it.finished).max();
        Self {
            attempt: job.setting(APP_ATTEMPT).map(|number| number as u32),
            length: job
                .finished
                .or_else(last_task)
                .zip(job.submitted)
                .map_or(Seconds::ZERO, |(end, start)| end - start),
            task_time: job.task_time(),
            id: job.id.clone(),
            fingerprint: if attempts == 0 && done > 0 { fingerprint.finish() } else { 0 },
            submitted: job.submitted,
            merit: (job.status != Status::Incomplete, done, attempts, job.settings.len()),
        }
    }
}

pub struct Distinct<T> {
    /// In order of arrival, each with an identifier that no other has.
    pub jobs: Vec<(String, T)>,
    pub copies: usize,
    pub task_time: Seconds,
    pub warnings: Vec<Warning>,
}

pub fn distinct<T: Kept>(sightings: impl Iterator<Item = (Sighting, T)>) -> Distinct<T> {
    let mut best: IndexMap<(String, u64), (Sighting, T)> = IndexMap::new();
    let (mut copies, mut warnings) = (0, Vec::new());
    let mut earlier = HashMap::<String, BTreeMap<u32, Seconds>>::new();
    for (sighting, kept) in sightings {
        match best.entry((sighting.id.clone(), sighting.fingerprint)) {
            Entry::Vacant(entry) => drop(entry.insert((sighting, kept))),
            Entry::Occupied(mut entry)
                if entry.get().0.attempt.zip(sighting.attempt).is_some_and(|(a, b)| a != b) =>
            {
                let is_later = sighting.attempt > entry.get().0.attempt;
                let (lost, _) =
                    if is_later { entry.insert((sighting, kept)) } else { (sighting, kept) };
                earlier.entry(lost.id).or_default().insert(lost.attempt.unwrap_or(0), lost.length);
            }
            Entry::Occupied(mut entry) => {
                copies += 1;
                let (known, new) = (entry.get().0.merit, sighting.merit);
                if known.0 && new.0 && known.1 != new.1 {
                    let message = format!(
                        "two histories of {} differ, with {} and {} tasks; the fuller one is kept",
                        sighting.id, known.1, new.1
                    );
                    warnings.push(Warning::new(WarningKind::CopiesDiffer, message));
                }
                if new > known {
                    entry.insert((sighting, kept));
                }
            }
        }
    }
    for (sighting, kept) in best.values_mut() {
        let Some(attempts) = earlier.get(&sighting.id) else { continue };
        let lost: Seconds = attempts.values().copied().sum();
        kept.follows_attempts(lost);
        let text = format!(
            "only its last attempt is kept; {} lost {lost}, which no prediction includes",
            counted(attempts.len(), "earlier one")
        );
        warnings.push(Warning::new(WarningKind::EarlierAttempts, text).about_jobs([&sighting.id]));
    }
    let task_time = best.values().map(|(sighting, _)| sighting.task_time).sum();
    best.sort_by_cached_key(|_, (sighting, _)| sighting.submitted);
    let mut uses: HashMap<String, u32> = HashMap::new();
    let jobs = best.into_iter().map(|((id, _), (sighting, kept))| {
        match *uses.entry(id).and_modify(|count| *count += 1).or_insert(1) {
            1 => (sighting.id, kept),
            count => (format!("{}#{count}", sighting.id), kept),
        }
    });
    Distinct { jobs: jobs.collect(), copies, task_time, warnings }
}
