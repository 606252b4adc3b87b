//! Runs what an experiment still lacks.

use super::pieces::{Layout, Piece, Wanted};
use crate::campaign::measure::{self, Observer};
use crate::cluster::{SparkJob, run_on_spark};
use crate::error::{Error, Result};
use crate::spec::experiment::Pair;
use crate::spec::{Suite, secrets};
use crate::store::run::{RECORD, RunDirectory};
use crate::units::Seconds;
use crate::warning::Warning;

const TTL: Seconds = Seconds(24.0 * 3600.0);

/// The platforms of a piece take turns. Returns whether something could not be released.
pub fn complete(
    layout: &Layout,
    piece: Piece,
    observer: &mut dyn Observer,
    warn: &dyn Fn(&[Warning]),
) -> Result<bool> {
    if piece == Piece::Spark {
        return layout
            .experiment
            .pairs
            .iter()
            .try_for_each(|pair| spark(layout, pair, observer))
            .map(|()| false);
    }
    let wanted = layout.runs(piece)?;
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

fn spark(layout: &Layout, pair: &Pair, observer: &mut dyn Observer) -> Result<()> {
    let Some(spark) = pair.spark else { return Ok(()) };
    let platforms = [&pair.source, &pair.target];
    let mut missing = Vec::new();
    for repeat in 1..=spark.runs {
        for program in SparkJob::PROGRAMS {
            for (index, spec) in platforms.into_iter().enumerate() {
                let log = layout.spark_log(pair, spec, program, repeat);
                missing.extend((!log.exists()).then_some((index, SparkJob { spec, program, log })));
            }
        }
    }
    let count = |index| missing.iter().filter(|(own, _)| *own == index).count();
    observer.begin(&[0, 1].map(|index| (platforms[index].name.as_str(), count(index))), &[]);
    let (lanes, jobs): (Vec<usize>, Vec<SparkJob>) = missing.into_iter().unzip();
    run_on_spark(&jobs, spark.input_size.0, &|job, time| {
        observer.job_finished(lanes[job], &format!("{} on Spark", jobs[job].program), time);
    })
}
