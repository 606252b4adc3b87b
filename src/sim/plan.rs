//! What the simulator is told about jobs: demands and delays, and no recorded start or end.

use super::Room;
use crate::trace::TaskKind;
use crate::units::{Bytes, Seconds};

/// How many times slower tasks run on a node that carries this sum of their `cpu_load`s.
///
/// It tends to 1 on an idle node and to the load on a crowded one. Between the two, tasks
/// already queue for cores, caches and disks, so the knee is round.
#[inline]
pub fn slowdown(load: f64) -> f64 {
    (1.0 + (load * load) * (load * load)).sqrt().sqrt()
}

/// The inverse of [`slowdown`].
pub fn load_that_slows(times: f64) -> f64 {
    (times.powi(4) - 1.0).max(0.0).sqrt().sqrt()
}

/// Jobs in the order in which they are served when they arrive together.
pub type Plan = [JobPlan];

#[derive(Clone, Debug, Default)]
pub struct JobPlan {
    /// The earliest submission, from the start of the replay.
    pub arrival: Seconds,
    /// Jobs that must have finished before this one is submitted.
    pub after: Vec<u32>,
    /// From the last of those to the submission.
    pub pause: Seconds,
    pub queue: u32,
    pub master: Room,
    pub delays: Delays,
    /// The fraction of the maps that must finish before reduces are asked for.
    pub slow_start: f64,
    /// The largest part of the job's room that reduces may hold while maps wait.
    pub ramp_up_limit: f64,
    /// Present where tasks run in long-lived containers, as Spark's and Tez's do.
    pub executors: Option<ExecutorPlan>,
    pub stages: Vec<StagePlan>,
}

impl JobPlan {
    pub fn reduces(&self) -> Option<&StagePlan> {
        self.stages.iter().find(|stage| stage.kind == TaskKind::Reduce)
    }

    pub fn task_count(&self) -> usize {
        self.stages.iter().map(|stage| stage.tasks.len()).sum()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Delays {
    /// From the grant of the master's container to the first task or executor.
    pub setup: Seconds,
    /// From the last task to the job's end.
    pub commit: Seconds,
    /// From the grant of a container to its start.
    pub launch: Seconds,
    /// The time over which nodes join the first wave.
    pub spread: Seconds,
    /// Between two tasks on one core of an executor.
    pub handover: Seconds,
}

#[derive(Clone, Copy, Debug)]
pub struct ExecutorPlan {
    pub room: Room,
    pub cores: u32,
    /// The most that the job asks for; `None` fills the cluster.
    pub most: Option<u32>,
    /// With dynamic allocation, how long an idle executor is kept.
    pub idle_timeout: Option<Seconds>,
}

#[derive(Clone, Debug)]
pub struct StagePlan {
    /// A reduce stage may start before the map stage ends; any other waits for `after`.
    pub kind: TaskKind,
    pub after: Vec<u32>,
    /// The driver's own time before it submits the stage.
    pub delay: Seconds,
    /// Whether the stage reads splits, which multiply when data grows, and not partitions.
    pub reads_splits: bool,
    pub room: Room,
    /// The most tasks at once for each node of the cluster, where others held the rest.
    pub allowance: Option<f64>,
    /// The most tasks at once, where the job's configuration limits them.
    pub limit: Option<u32>,
    /// Between containers that one node is given in one heartbeat.
    pub stagger: Seconds,
    /// What the stage's first task on each core of an executor takes more.
    pub warm_up: Seconds,
    /// The part of a node's processing power that one task uses at full speed.
    pub cpu_load: f64,
    pub disk_bytes: Bytes,
    pub shuffle_bytes: Bytes,
    /// What a task costs whatever its input.
    pub fixed: Demand,
    /// The standard deviation of the logarithm of like tasks' durations.
    pub variation: f64,
    /// In order of launch.
    pub tasks: Vec<TaskPlan>,
}

impl StagePlan {
    pub fn new(kind: TaskKind, room: Room, tasks: Vec<TaskPlan>) -> Self {
        Self {
            kind,
            after: Vec::new(),
            delay: Seconds::ZERO,
            reads_splits: kind == TaskKind::Map,
            room,
            allowance: None,
            limit: None,
            stagger: Seconds::ZERO,
            warm_up: Seconds::ZERO,
            cpu_load: 0.0,
            disk_bytes: Bytes(0),
            shuffle_bytes: Bytes(0),
            fixed: Demand::default(),
            variation: 0.0,
            tasks,
        }
    }

    pub fn demand(&self) -> Demand {
        self.tasks.iter().fold(Demand::default(), |sum, task| sum.zip(task.demand, |a, b| a + b))
    }

    pub fn longest(&self) -> Seconds {
        self.tasks.iter().map(|task| task.demand.total()).fold(Seconds::ZERO, Seconds::max)
    }

    /// The most tasks that may run at once, whatever room there is.
    pub fn most_running(&self, nodes: u32) -> u32 {
        let allowed = self.allowance.map(|each| (each * f64::from(nodes)).round() as u32);
        allowed.unwrap_or(u32::MAX).min(self.limit.unwrap_or(u32::MAX)).max(1)
    }
}

#[derive(Clone, Debug, Default)]
pub struct TaskPlan {
    pub demand: Demand,
    /// The size of its input, in any unit that the stage's tasks share; zero if unknown.
    pub size: f64,
    /// The keys in a reduce's input; zero if unknown.
    pub keys: u32,
    pub mishaps: Option<Box<Mishaps>>,
}

/// The time that a task needs with a node to itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Demand {
    /// A reduce's start and the part of its shuffle that can overlap the maps.
    pub fetch: Seconds,
    /// The part of the shuffle that must follow the last map.
    pub last_fetch: Seconds,
    pub work: Seconds,
}

impl Demand {
    pub fn of_work(work: Seconds) -> Self {
        Self { work, ..Self::default() }
    }

    pub fn total(self) -> Seconds {
        self.fetch + self.last_fetch + self.work
    }

    pub fn times(self, factor: f64) -> Self {
        self.zip(self, |part, _| part * factor)
    }

    pub fn zip(self, other: Self, combine: impl Fn(Seconds, Seconds) -> Seconds) -> Self {
        Self {
            fetch: combine(self.fetch, other.fetch),
            last_fetch: combine(self.last_fetch, other.last_fetch),
            work: combine(self.work, other.work),
        }
    }
}

/// A task's attempts beyond the one. Times are multiples of its demand, so they scale with it.
#[derive(Clone, Debug, Default)]
pub struct Mishaps {
    /// How long each attempt ran that failed.
    pub failures: Vec<f64>,
    pub backup: Option<Backup>,
}

/// A speculative attempt.
#[derive(Clone, Copy, Debug)]
pub struct Backup {
    /// How long the first attempt runs before the backup is asked for.
    pub after: f64,
    /// What the first attempt would need to finish: 1 unless it straggled.
    pub first_needs: f64,
}
