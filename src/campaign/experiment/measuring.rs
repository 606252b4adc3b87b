//! Runs what an experiment still lacks.

use super::pieces::{Layout, Piece, Wanted};
use crate::campaign::measure::{self, Observer};
use crate::error::{Error, Result};
use crate::spec::{Suite, secrets};
use crate::store::run::{RECORD, RunDirectory};
use crate::units::Seconds;
use crate::warning::Warning;

const TTL: Seconds = Seconds(24.0 * 3600.0);

/// The platforms of these pieces take turns. Returns whether something could not be released.
pub fn complete(
    layout: &Layout,
    pieces: &[Piece],
    observer: &mut dyn Observer,
    warn: &dyn Fn(&[Warning]),
) -> Result<bool> {
    let wanted = pieces.iter().map(|&piece| layout.runs(piece)).collect::<Result<Vec<_>>>()?;
    let wanted: Vec<Wanted> = wanted.into_iter().flatten().collect();
    if let Some(rented) = wanted.iter().find(|run| run.spec.rents_nodes()) {
        return Err(Error::input("an experiment runs for hours, so it rents no machines")
            .at(&rented.spec.name)
            .remedy(format!(
                "`bakeoff run` can, within a budget; give it --out {}",
                rented.path.display()
            )));
    }
    let mut runs = wanted.into_iter().map(open_or_create).collect::<Result<Vec<_>>>()?;
    runs.retain(|run| !measure::is_finished(run));
    runs.iter().try_for_each(|run| measure::require_ready(&run.spec, &run.suite))?;
    let outcome = measure::complete(&mut runs, TTL, observer)?;
    warn(&outcome.warnings);
    Ok(outcome.unreleased)
}

fn open_or_create(Wanted { path, spec, suite }: Wanted) -> Result<RunDirectory> {
    if !path.join(RECORD).exists() {
        return Ok(measure::create(vec![spec.clone()], &suite, None, &path)?.remove(0));
    }
    let mut run = RunDirectory::open(&path)?;
    let has_same_jobs = Suite { repeats: suite.repeats, ..run.suite.clone() } == suite;
    if !has_same_jobs || run.spec != secrets::redacted(spec) {
        return Err(Error::input("it ran another suite or spec than the experiment now names")
            .in_file(&path)
            .remedy("restore that, or move this run away"));
    }
    if suite.repeats > run.suite.repeats {
        run.extend(suite.repeats)?;
    }
    // The stored spec lacks its secrets.
    Ok(RunDirectory { spec: spec.clone(), ..run })
}
