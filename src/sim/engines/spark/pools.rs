//! The FAIR scheduler's pools. Their weights and modes are in a file that no log holds, so they
//! are found from which stage was given each core.

use std::collections::{BTreeMap, BTreeSet};

use super::{Pool, TaskSet};
use crate::sim::learn::{JobRecord, LearntStage, sort_key};

/// The weights that are tried. A pool that always goes first looks like the last.
const WEIGHTS: [f64; 9] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 1000.0];
/// This many contests show the weights as well as any number.
const MOST_CONTESTS: usize = 2000;
/// A pool departs from Spark's defaults only if that explains this many more contests. Fewer can
/// come from cores that fell free together, which Spark gives to one stage.
const LEAST_GAIN: usize = 3;
/// A pool is fair if at least this part of its contested cores went to a later job. A judgement:
/// two jobs that share equally give a half, and FIFO gives nearly none.
const OUT_OF_ORDER: f64 = 0.25;

/// A core went to one pool while another waited. Each has its number of running tasks.
struct Contest {
    winner: (usize, f64),
    loser: (usize, f64),
}

/// Returns the pools, and tells each stage its own.
pub fn learn(record: &JobRecord, learnt: &[LearntStage], stages: &mut [TaskSet]) -> Vec<Pool> {
    let mode = record.job.settings.get("spark.scheduler.mode");
    if !mode.is_some_and(|mode| mode.eq_ignore_ascii_case("fair")) {
        return vec![Pool::default()];
    }
    let names = || learnt.iter().map(|it| it.stage.spark.pool.as_deref().unwrap_or("default"));
    let places: BTreeMap<&str, usize> = BTreeSet::from_iter(names()).into_iter().zip(0..).collect();
    stages.iter_mut().zip(names()).for_each(|(stage, name)| stage.pool = places[name]);
    let (contests, orders) = contests(record, learnt, stages, places.len());
    let is_fair = |&(contested, late): &(usize, usize)| {
        late >= LEAST_GAIN && late as f64 >= OUT_OF_ORDER * contested as f64
    };
    let pools = weights(&contests, places.len()).into_iter().zip(&orders);
    pools.map(|(weight, order)| Pool { weight, is_fair: is_fair(order) }).collect()
}

/// Also counts, for each pool, the cores that two of its jobs waited for and those that the later
/// one got.
fn contests(
    record: &JobRecord,
    learnt: &[LearntStage],
    stages: &[TaskSet],
    pools: usize,
) -> (Vec<Contest>, Vec<(usize, usize)>) {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Change {
        Ended,
        Started,
    }
    let spans = |place: usize| &record.stages[learnt[place].place].spans;
    let mut changes = Vec::new();
    for place in 0..learnt.len() {
        for span in spans(place) {
            changes.push((sort_key(span.from), Change::Started, place));
            changes.push((
                sort_key(span.trimmed().to).max(sort_key(span.from) + 1),
                Change::Ended,
                place,
            ));
        }
    }
    changes.sort_unstable();
    let mut submissions: Vec<(i64, usize)> = learnt
        .iter()
        .zip(0..)
        .filter_map(|(it, place)| Some((sort_key(it.submitted?), place)))
        .collect();
    submissions.sort_unstable();
    let mut submissions = submissions.into_iter().peekable();

    let mut unlaunched: Vec<usize> = (0..learnt.len()).map(|place| spans(place).len()).collect();
    let mut waiting = BTreeSet::new();
    let (mut running, mut orders, mut contests) =
        (vec![0.0; pools], vec![(0, 0); pools], Vec::new());
    for (time, change, place) in changes {
        while let Some((_, submitted)) = submissions.next_if(|it| it.0 < time) {
            waiting.extend((unlaunched[submitted] > 0).then_some(submitted));
        }
        let TaskSet { pool, action, .. } = stages[place];
        if change == Change::Ended {
            running[pool] -= 1.0;
            continue;
        }
        let others = waiting.iter().map(|&other: &usize| stages[other]);
        let rivals =
            others.clone().filter(|it| it.pool != pool).take(MOST_CONTESTS - contests.len());
        contests.extend(rivals.map(|it| Contest {
            winner: (pool, running[pool]),
            loser: (it.pool, running[it.pool]),
        }));
        if let Some(earliest) =
            others.filter(|it| it.pool == pool && it.action != action).map(|it| it.action).min()
        {
            orders[pool].0 += 1;
            orders[pool].1 += usize::from(earliest < action);
        }
        running[pool] += 1.0;
        unlaunched[place] -= 1;
        if unlaunched[place] == 0 {
            waiting.remove(&place);
        }
    }
    (contests, orders)
}

/// The smallest weights under which most contests went as Spark's `FairSchedulingAlgorithm` says:
/// to the pool with the fewest running tasks for its weight, and in a tie to the first by name.
fn weights(contests: &[Contest], pools: usize) -> Vec<f64> {
    let upsets = |weights: &[f64]| {
        let claim = |(pool, running): (usize, f64)| (running / weights[pool], pool);
        contests.iter().filter(|it| claim(it.winner) > claim(it.loser)).count()
    };
    let mut weights = vec![1.0; pools];
    let winners = BTreeSet::from_iter(contests.iter().map(|contest| contest.winner.0));
    // One pool's weight may hide another's, so each is tried twice.
    for &pool in winners.iter().chain(&winners) {
        let mut best = (upsets(&weights), weights[pool]);
        for weight in WEIGHTS {
            weights[pool] = weight;
            if upsets(&weights) + LEAST_GAIN <= best.0 {
                best = (upsets(&weights), weight);
            }
        }
        weights[pool] = best.1;
    }
    weights
}
