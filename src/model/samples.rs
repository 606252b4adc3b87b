//! A job's own factors for its user code, from a sample that ran on both platforms.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::load::{RunLoads, Standing, typical};
use crate::trace::{Job, Phase};
use crate::units::Seconds;

/// Below this, a task's time in user code is mostly the loading of its classes.
const SHORTEST: Seconds = Seconds(0.1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub name: String,
    /// The names of the jobs that it stands for, in which `*` is any text.
    pub matches: Vec<String>,
    /// Target over source, for `map` and `reduce` where they took long enough to time.
    pub factors: BTreeMap<Phase, f64>,
}

/// Those that ran on both sides.
pub(super) fn of(source: &[RunLoads], target: &[RunLoads]) -> Vec<Sample> {
    let mut samples: Vec<Sample> = Vec::new();
    for RunLoads { name, standing, .. } in source {
        let Standing::Sample(matches) = standing else { continue };
        let factor = |phase| {
            let (from, to) =
                (typical(source, name, phase)?.time_s, typical(target, name, phase)?.time_s);
            (from.max(to) >= SHORTEST).then_some((phase, to / from))
        };
        if samples.iter().all(|it| it.name != *name) && target.iter().any(|it| it.name == *name) {
            let factors = [Phase::Map, Phase::Reduce].into_iter().filter_map(factor).collect();
            samples.push(Sample { name: name.clone(), matches: matches.clone(), factors });
        }
    }
    samples
}

impl Sample {
    pub fn stands_for(&self, job: &Job) -> bool {
        matches(&self.matches, job)
    }
}

pub(super) fn matches(patterns: &[String], job: &Job) -> bool {
    let name = job.name.as_deref().unwrap_or(&job.id).to_lowercase();
    patterns.iter().any(|pattern| fits(&pattern.to_lowercase(), &name))
}

/// Jobs' names are full of brackets and braces, which a glob would take for its own.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let between = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|rest| {
            middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn only_a_star_is_special() {
        assert!(fits("etl [daily] *", "etl [daily] 2026-03-01") && fits("*a*b*", "xaybz"));
        assert!(!fits("etl", "etl 2") && !fits("ab*ba", "aba") && !fits("*b*a*", "ab"));
    }
}
