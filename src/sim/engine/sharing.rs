//! Processor sharing on one node: tasks slow down together once a resource is overdrawn.

use crate::sim::calendar::NEVER;
use crate::sim::slowdown;
use crate::units::Seconds;

/// The part of each of a node's resources that a task uses at full speed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub cpu: f64,
    pub disk: f64,
    pub network: f64,
}

/// Less than this is rounding error, even months into a replay.
const DONE: Seconds = Seconds(1e-6);

#[derive(Clone)]
struct Busy {
    run: u32,
    /// The lane's progress at which it is done.
    goal: Seconds,
    load: Load,
}

/// Tasks that all run at one speed, so that one count of progress serves them all.
#[derive(Clone, Default)]
struct Lane {
    /// The first to finish is the last.
    busy: Vec<Busy>,
    progress: Seconds,
    speed: f64,
}

impl Lane {
    #[inline]
    fn least_left(&self) -> Seconds {
        self.busy.last().map_or(NEVER, |first| first.goal - self.progress)
    }
}

#[derive(Clone)]
pub struct SharedNode {
    /// Tasks that do not use the network, and those that do.
    lanes: [Lane; 2],
    total: Load,
    updated: Seconds,
    /// When the calendar will next wake this node.
    pub alarm: Seconds,
}

impl SharedNode {
    pub fn idle() -> Self {
        let (lanes, total, updated) = Default::default();
        Self { lanes, total, updated, alarm: NEVER }
    }

    #[inline]
    pub fn add(&mut self, now: Seconds, run: u32, demand: Seconds, load: Load) {
        self.advance(now);
        self.carry(load, 1.0);
        let Lane { busy, progress, .. } = &mut self.lanes[usize::from(load.network > 0.0)];
        let goal = *progress + demand;
        busy.insert(busy.partition_point(|other| other.goal > goal), Busy { run, goal, load });
    }

    pub fn remove(&mut self, now: Seconds, run: u32) {
        self.advance(now);
        for lane in 0..self.lanes.len() {
            if let Some(place) = self.lanes[lane].busy.iter().position(|busy| busy.run == run) {
                let load = self.lanes[lane].busy.remove(place).load;
                self.carry(load, -1.0);
            }
        }
    }

    /// Removes one run that has done its work.
    #[inline]
    pub fn take_finished(&mut self, now: Seconds) -> Option<u32> {
        self.advance(now);
        let lane = self.lanes.iter_mut().find(|lane| lane.least_left() <= DONE)?;
        let Busy { run, load, .. } = lane.busy.pop()?;
        self.carry(load, -1.0);
        Some(run)
    }

    /// Shares the node anew, and returns the time of an earlier alarm if it needs one.
    ///
    /// An alarm that has become too early is left to ring: that is cheaper than cancelling it.
    #[inline]
    pub fn reshare(&mut self) -> Option<Seconds> {
        let local = slowdown(self.total.cpu).max(self.total.disk);
        let remote = local.max(self.total.network);
        let [at_home, fetching] = &mut self.lanes;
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
        self.total.disk += sign * load.disk;
        self.total.network += sign * load.network;
    }

    #[inline]
    fn advance(&mut self, now: Seconds) {
        let elapsed = now - std::mem::replace(&mut self.updated, now);
        for lane in &mut self.lanes {
            lane.progress += elapsed * lane.speed;
        }
    }
}
