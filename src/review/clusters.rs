//! Which runs shared a cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use crate::predict::schedule::SEVERAL_DAYS;
use crate::service;
use crate::units::{DAY, EpochMillis, Seconds};

// Judgements.
/// The logs are taken to be all of a cluster's if they have this part of its applications.
const NEARLY_ALL: f64 = 0.9;
/// A ResourceManager has been up for so long when it starts an application. Any other number in an
/// id is not the time of its start.
const UPTIME: std::ops::Range<Seconds> = Seconds(5.0)..Seconds(3650.0 * DAY.0);

/// The cluster that the user described.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub has_run: &'a dyn Fn(&Outline) -> bool,
    pub always_on: bool,
}

pub struct Cluster {
    /// Their places among all the runs, in order.
    pub runs: Vec<usize>,
    pub life: Life,
    /// Whether it ran applications that the logs lack.
    pub has_other_users: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    /// From its first run to its last.
    Once,
    Standing,
    /// It is started anew after each long pause.
    ForEachBatch,
}

/// YARN's ids have the time at which the ResourceManager started, and then count its applications.
fn yarn_id(run: &Outline) -> Option<(i64, u32)> {
    let mut parts = run.job.id.split('_');
    parts.next().filter(|kind| ["application", "job", "dag"].contains(kind))?;
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

/// `runs` are in order of their submission.
pub fn of(runs: &[Outline], named: Option<Named>) -> Vec<Cluster> {
    let (mut clusters, mut of_named) = (Vec::new(), Vec::new());
    let mut by_manager = BTreeMap::<Option<i64>, Vec<usize>>::new();
    for (place, run) in runs.iter().enumerate() {
        let service = service::of_job(&run.job);
        let is_local = run.job.settings.get("spark.master").is_some_and(|it| it == "local");
        if named.is_some_and(|named| (named.has_run)(run)) {
            of_named.push(place);
        } else if service.sizes_processes() || service.has_pods() || is_local {
            clusters.push(Cluster { runs: vec![place], life: Life::Once, has_other_users: false });
        } else {
            by_manager.entry(yarn_id(run).map(|(start, _)| start)).or_default().push(place);
        }
    }
    if let Some(named) = named.filter(|_| !of_named.is_empty()) {
        let life = if named.always_on { Life::Standing } else { Life::ForEachBatch };
        clusters.push(Cluster { runs: of_named, life, has_other_users: false });
    }
    for (start, places) in by_manager {
        let own = Vec::from_iter(places.iter().map(|&place| &runs[place]));
        let is_real = start.is_some_and(|start| {
            own.iter().all(|run| {
                run.job.submitted.is_some_and(|it| UPTIME.contains(&(it - EpochMillis(start))))
            })
        });
        if is_real && are_all_of_one(&own) {
            let life = if own[own.len() - 1].start() - own[0].start() >= SEVERAL_DAYS {
                Life::Standing
            } else {
                Life::Once
            };
            clusters.push(Cluster { runs: places, life, has_other_users: false });
            continue;
        }
        let has_other_users =
            is_real && own.iter().any(|run| yarn_id(run).is_some_and(|id| id.1 > 1));
        for together in side_by_side(&own) {
            let runs = together.into_iter().map(|nth| places[nth]).collect();
            clusters.push(Cluster { runs, life: Life::Once, has_other_users });
        }
    }
    clusters
}

/// Whether these runs of one ResourceManager are all that it had in their time, on nodes that last.
fn are_all_of_one(runs: &[&Outline]) -> bool {
    let numbers = BTreeSet::from_iter(runs.iter().filter_map(|run| Some(yarn_id(run)?.1)));
    let (Some(first), Some(last)) = (numbers.first(), numbers.last()) else { return false };
    let jobs = BTreeSet::from_iter(runs.iter().map(|run| run.job.recurring()));
    let mut users = BTreeMap::<&str, &Outline>::new();
    let mut uses = runs.iter().flat_map(|&run| run.hosts().map(move |(host, ..)| (host, run)));
    let is_reused = uses.any(|(host, run)| {
        let other = users.insert(host, run);
        other.is_some_and(|other| jobs.len() == 1 || other.job.recurring() != run.job.recurring())
    });
    is_reused && numbers.len() as f64 >= NEARLY_ALL * f64::from(last - first + 1)
}

/// Groups of places among `runs`, of those that had a host at the same time.
fn side_by_side(runs: &[&Outline]) -> Vec<Vec<usize>> {
    let mut leaders = Vec::from_iter(0..runs.len());
    let leader = |leaders: &[usize], mut nth: usize| {
        while leaders[nth] != nth {
            nth = leaders[nth];
        }
        nth
    };
    let mut last_to_leave = BTreeMap::<&str, usize>::new();
    for (nth, run) in runs.iter().enumerate() {
        for (host, ..) in run.hosts() {
            let other = last_to_leave.entry(host).or_insert(nth);
            if run.start() < runs[*other].end() {
                let (one, another) = (leader(&leaders, nth), leader(&leaders, *other));
                leaders[one.max(another)] = one.min(another);
            }
            if run.end() > runs[*other].end() {
                *other = nth;
            }
        }
    }
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    (0..runs.len()).for_each(|nth| groups.entry(leader(&leaders, nth)).or_default().push(nth));
    groups.into_values().collect()
}
