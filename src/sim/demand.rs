//! What a task needs, and how tasks slow each other down.

use crate::units::Seconds;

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
    /// What it can do before its inputs are complete: start, and fetch what there is.
    pub fetch: Seconds,
    /// The part of the shuffle that must follow the last of its inputs.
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
