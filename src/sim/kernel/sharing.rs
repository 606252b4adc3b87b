//! Processor sharing on one node: tasks slow down together once a resource is overdrawn.

use crate::sim::calendar::NEVER;
use crate::sim::slowdown;
use crate::units::Seconds;

/// The part of each of a node's resources that a task uses at full speed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub cpu: f64,
    /// Of its disk or its vCPUs, whichever runs out first. Neither gives more than it has.
    pub scarcest: f64,
    pub network: f64,
}

/// Less than this is rounding error, even months into a replay.
const DONE: Seconds = Seconds(1e-6);

#[derive(Clone)]
struct Busy {
    attempt: u32,
    /// The set's progress at which it is done.
    goal: Seconds,
    load: Load,
}

/// Tasks that all run at one speed, so that one count of progress serves them all.
#[derive(Clone, Default)]
struct SameSpeed {
    /// The first to finish is the last.
    busy: Vec<Busy>,
    progress: Seconds,
    speed: f64,
}

impl SameSpeed {
    #[inline]
    fn least_left(&self) -> Seconds {
        self.busy.last().map_or(NEVER, |first| first.goal - self.progress)
    }
}

#[derive(Clone)]
pub struct SharedNode {
    /// Tasks that do not use the network, and those that do.
    sets: [SameSpeed; 2],
    total: Load,
    updated: Seconds,
    /// When the calendar will next wake this node.
    pub alarm: Seconds,
}

impl SharedNode {
    pub fn idle() -> Self {
        let (sets, total, updated) = Default::default();
        Self { sets, total, updated, alarm: NEVER }
    }

    #[inline]
    pub fn add(&mut self, now: Seconds, attempt: u32, demand: Seconds, load: Load) {
        self.advance(now);
        self.carry(load, 1.0);
        let SameSpeed { busy, progress, .. } = &mut self.sets[usize::from(load.network > 0.0)];
        let goal = *progress + demand;
        busy.insert(busy.partition_point(|other| other.goal > goal), Busy { attempt, goal, load });
    }

    pub fn remove(&mut self, now: Seconds, attempt: u32) {
        self.advance(now);
        for set in 0..self.sets.len() {
            if let Some(place) = self.sets[set].busy.iter().position(|busy| busy.attempt == attempt)
            {
                let load = self.sets[set].busy.remove(place).load;
                self.carry(load, -1.0);
            }
        }
    }

    /// Removes one attempt that has done its work.
    #[inline]
    pub fn take_finished(&mut self, now: Seconds) -> Option<u32> {
        self.advance(now);
        let set = self.sets.iter_mut().find(|set| set.least_left() <= DONE)?;
        let Busy { attempt, load, .. } = set.busy.pop()?;
        self.carry(load, -1.0);
        Some(attempt)
    }

    /// Shares the node anew, and returns the time of an earlier alarm if it needs one.
    ///
    /// An alarm that has become too early is left to ring: that is cheaper than cancelling it.
    #[inline]
    pub fn reshare(&mut self) -> Option<Seconds> {
        let local = slowdown(self.total.cpu).max(self.total.scarcest);
        let remote = local.max(self.total.network);
        let [at_home, fetching] = &mut self.sets;
        (at_home.speed, fetching.speed) = (1.0 / local, 1.0 / remote);
        let wait = (at_home.least_left() * local).min(fetching.least_left() * remote);
        // Far from time zero, the least demand may be too small to move the clock.
        let next = (self.updated + wait).max(Seconds(self.updated.0.next_up()));
        (next < self.alarm).then(|| {
            self.alarm = next;
            next
        })
    }

    #[inline]
    fn carry(&mut self, load: Load, sign: f64) {
        self.total.cpu += sign * load.cpu;
        self.total.scarcest += sign * load.scarcest;
        self.total.network += sign * load.network;
    }

    #[inline]
    fn advance(&mut self, now: Seconds) {
        let elapsed = now - std::mem::replace(&mut self.updated, now);
        for set in &mut self.sets {
            set.progress += elapsed * set.speed;
        }
    }
}
