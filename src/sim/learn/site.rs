//! The cluster that jobs ran on, as their histories reveal it.

use rustc_hash::FxHashSet;

use super::spans::{Span, peaks};
use super::timeline::{Ran, Seen};
use crate::sim::Room;
use crate::sim::calendar::NEVER;
use crate::trace::{Container, Engine, TaskKind};

pub struct Site {
    pub nodes: u32,
    /// The hosts that ran tasks. One that ran only a master or a driver is not a node.
    workers: FxHashSet<u32>,
    /// Whether tasks were seen waiting for room, so that the nodes were probably full.
    pub seen_full: bool,
    /// Whether every container's size is known. If not, each counts as one.
    sized: bool,
    /// What a node holds: mebibytes if sized, else containers or map slots.
    capacity: f64,
    reduce_slots: u32,
    /// What the master takes, where that had to be inferred from the gap that it left.
    master_gap: f64,
}

/// The most tasks that any node ran at once.
pub fn busiest(jobs: &[&Seen]) -> f64 {
    let spans = jobs.iter().flat_map(|seen| seen.all_spans());
    peaks(spans.map(|it| (it.trimmed(), 1.0))).into_iter().fold(1.0, f64::max)
}

impl Site {
    /// `None` if no task's host and times are known.
    pub fn learn(jobs: &[&Seen]) -> Option<Self> {
        let stages = || {
            let all = jobs.iter().flat_map(|&seen| seen.stages.iter().map(move |ran| (seen, ran)));
            all.filter(|(_, ran)| !ran.stage.tasks.is_empty())
        };
        let lasted = |span: &Span| span.from < span.to;
        jobs.iter().flat_map(|seen| seen.all_spans()).find(lasted)?;
        let sized = stages()
            .all(|(seen, ran)| ran.stage.container.is_some() && seen.job.engine != Engine::Hadoop1);
        let seen_full = stages()
            .any(|(_, ran)| ran.spans.len().min(ran.stage.tasks.len()) > ran.most_at_once as usize);
        let mut site = Self {
            nodes: 0,
            workers: FxHashSet::default(),
            seen_full,
            sized,
            capacity: 1.0,
            reduce_slots: 1,
            master_gap: 0.0,
        };
        site.workers = jobs.iter().flat_map(|seen| seen.all_spans()).map(|it| it.host).collect();
        site.nodes = site.workers.len() as u32;

        let held = peaks(jobs.iter().flat_map(|seen| site.containers(seen)));
        let fullest = held.iter().copied().fold(1.0, f64::max);
        let smallest = stages().map(|(seen, ran)| site.size(seen, ran.stage.container));
        let smallest = smallest.fold(f64::INFINITY, f64::min);
        let key = if sized {
            "yarn.nodemanager.resource.memory-mb"
        } else {
            "mapreduce.tasktracker.map.tasks.maximum"
        };
        // A job's configuration is the client's, and need not be the nodes': the evidence wins.
        let believable =
            |stated: &f64| *stated >= fullest && (!seen_full || stated - fullest < smallest);
        let states = |seen: &&&Seen| sized || seen.job.engine == Engine::Hadoop1;
        let stated =
            jobs.iter().filter(states).find_map(|seen| seen.setting(key)).filter(believable);
        site.capacity = stated.unwrap_or(fullest);

        let short: Vec<f64> =
            held.iter().map(|it| fullest - it).filter(|gap| *gap >= smallest).collect();
        if let ([gap], true) = (&short[..], seen_full) {
            site.master_gap = *gap;
        }
        let reduces = stages().filter(|(seen, ran)| {
            seen.job.engine == Engine::Hadoop1 && ran.stage.kind == TaskKind::Reduce
        });
        let reduces = peaks(reduces.flat_map(|(_, ran)| &ran.spans).map(|it| (it.trimmed(), 1.0)));
        let stated =
            jobs.iter().find_map(|it| it.setting("mapreduce.tasktracker.reduce.tasks.maximum"));
        let most = reduces.into_iter().reduce(f64::max);
        site.reduce_slots = most.or(stated).unwrap_or(1.0) as u32;
        Some(site)
    }

    /// What a job held of the pool, and when.
    fn containers(&self, seen: &Seen) -> Vec<(Span, f64)> {
        let job = seen.job;
        let whole_job = |host: u32, from, to| {
            let from = seen.time(from).or(seen.time(job.submitted))?;
            let to = seen.time(to).or(seen.time(job.finished)).unwrap_or(NEVER);
            Some(Span { host: *seen.hosts.get(host as usize)?, from, to })
        };
        let mut held = Vec::new();
        if job.executors.is_empty() {
            let in_pool =
                |it: &&Ran| job.engine != Engine::Hadoop1 || it.stage.kind == TaskKind::Map;
            for ran in seen.stages.iter().filter(in_pool) {
                let size = self.size(seen, ran.stage.container);
                held.extend(ran.spans.iter().map(|span| (span.trimmed(), size)));
            }
        } else {
            let size = self.size(seen, job.stages.iter().find_map(|stage| stage.container));
            let lives =
                job.executors.iter().filter_map(|it| whole_job(it.host, it.added, it.removed));
            held.extend(lives.map(|span| (span, size)));
        }
        let master = self.stated_master(seen).zip(job.master_host);
        held.extend(
            master
                .and_then(|(size, host)| Some((whole_job(host, job.master_started, None)?, size))),
        );
        held
    }

    fn stated_master(&self, seen: &Seen) -> Option<f64> {
        let host = seen.hosts.get(seen.job.master_host? as usize)?;
        let placed = self.sized && self.workers.contains(host);
        seen.job.master_container.filter(|_| placed).map(|it| self.size(seen, Some(it)))
    }

    /// YARN rounds a request up: Capacity to its minimum allocation, Fair to its increment.
    fn size(&self, seen: &Seen, container: Option<Container>) -> f64 {
        let Some(container) = container.filter(|_| self.sized) else { return 1.0 };
        let least = seen.setting("yarn.scheduler.minimum-allocation-mb").unwrap_or(1.0);
        let class = seen.job.settings.get("yarn.resourcemanager.scheduler.class");
        let increment = seen.setting("yarn.scheduler.increment-allocation-mb");
        let step =
            increment.filter(|_| class.is_some_and(|it| it.contains("Fair"))).unwrap_or(least);
        ((container.memory.mib() as f64).max(least) / step).ceil() * step
    }

    /// Whether a container of another size can be placed on these nodes.
    pub fn knows_memory(&self) -> bool {
        self.sized
    }

    pub fn room(&self, seen: &Seen, kind: TaskKind, container: Option<Container>) -> Room {
        if seen.job.engine == Engine::Hadoop1 && kind == TaskKind::Reduce {
            return Room::reduce_slot(self.reduce_slots);
        }
        Room { pool: Room::part(self.size(seen, container), self.capacity), ..Room::default() }
    }

    pub fn master_room(&self, seen: &Seen) -> Room {
        let inferred = if seen.job.engine == Engine::Hadoop1 { 0.0 } else { self.master_gap };
        let size = self.stated_master(seen).unwrap_or(inferred);
        Room { pool: Room::part(size, self.capacity), ..Room::default() }
    }
}
