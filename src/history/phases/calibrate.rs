//! Learns a platform's rates from tasks that the agent timed there.

use super::estimate::stretches;
use super::rates::{Rates, fetched, volume};
use crate::stats::{self, Line};
use crate::trace::{Job, Phase, Task, TaskKind, Work};
use crate::units::Seconds;

/// User code varies from job to job, so only what its cheapest tasks cost carries over.
const CHEAPEST: f64 = 0.1;

struct Timed<'a> {
    kind: TaskKind,
    task: &'a Task,
    work: Work,
    /// The part of its shuffle phase that came after its input was merged.
    merged_read: Seconds,
}

impl Rates {
    /// `None` if the agent timed none of the tasks. A phase that none went through keeps its default.
    pub fn learnt_from(jobs: &[Job]) -> Option<Self> {
        let mut rates = Self::default();
        let stages = jobs.iter().flat_map(|job| &job.stages);
        let tasks: Vec<Timed> = stages
            .flat_map(|stage| stage.tasks.iter().map(|task| (stage.kind, task)))
            .filter_map(|(kind, task)| {
                let work = task.agent.as_ref().and(task.work)?;
                let rest = work.phases[Phase::Reduce] + work.phases[Phase::Write] + rates.commit;
                let merged_read = (stretches(task.winner()?)[1] - rest).max(Seconds::ZERO);
                Some(Timed {
                    kind,
                    task,
                    work,
                    merged_read: merged_read.min(work.phases[Phase::Shuffle]),
                })
            })
            .collect();
        if tasks.is_empty() {
            return None;
        }
        let overheads: Vec<f64> = tasks.iter().map(|timed| timed.work.overhead.0).collect();
        rates.startup = (Seconds(stats::median(&overheads)) - rates.commit).max(Seconds::ZERO);
        for phase in Phase::ALL {
            let points = tasks.iter().map(|timed| {
                let time = if phase == Phase::Shuffle {
                    timed.merged_read
                } else {
                    timed.work.phases[phase]
                };
                (volume(phase, timed.kind, &timed.task.counters), time.0)
            });
            let fit = if matches!(phase, Phase::Map | Phase::Reduce) { cheapest } else { typical };
            learn(&mut rates.phases[phase as usize], points, fit);
        }
        // A first wave's fetch went at the pace of the maps.
        let fetches = tasks.iter().filter(|timed| !timed.work.first_wave).map(|timed| {
            (
                fetched(&timed.task.counters),
                (timed.work.phases[Phase::Shuffle] - timed.merged_read).0,
            )
        });
        learn(&mut rates.fetch, fetches, typical);
        Some(rates)
    }
}

fn learn(
    line: &mut Line,
    points: impl Iterator<Item = (f64, f64)>,
    fit: fn(&[(f64, f64)]) -> Line,
) {
    let points: Vec<_> = points.filter(|(volume, _)| *volume > 0.0).collect();
    if !points.is_empty() {
        *line = fit(&points);
    }
}

/// Without volumes that differ twofold, a fixed cost cannot be told from a rate.
fn typical(points: &[(f64, f64)]) -> Line {
    let volumes: Vec<f64> = points.iter().map(|(volume, _)| *volume).collect();
    if stats::quantile(&volumes, 0.9) >= 2.0 * stats::quantile(&volumes, 0.1) {
        stats::irls::fit(points).line
    } else {
        through_origin(points, 0.5)
    }
}

fn cheapest(points: &[(f64, f64)]) -> Line {
    through_origin(points, CHEAPEST)
}

fn through_origin(points: &[(f64, f64)], quantile: f64) -> Line {
    let rates: Vec<f64> = points.iter().map(|(volume, time)| time / volume).collect();
    Line { intercept: 0.0, slope: stats::quantile(&rates, quantile) }
}
