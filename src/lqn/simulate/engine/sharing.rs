//! Even sharing of some cores. Everybody progresses alike, so one clock measures it for all.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::state::ThreadId;

pub struct Sharing {
    cores: f64,
    /// The bits of the progress at which each slice ends, which sort as the numbers do.
    ends: BinaryHeap<Reverse<(u64, ThreadId)>>,
    progress: f64,
    progress_at: f64,
    /// The earliest time at which the calendar will ring. An arrival mostly puts the next end off,
    /// and it is cheaper to ring in vain once than to set a new alarm for each.
    alarm: f64,
}

impl Sharing {
    pub fn new(cores: u32) -> Self {
        let (cores, ends) = (f64::from(cores), BinaryHeap::new());
        Self { cores, ends, progress: 0.0, progress_at: 0.0, alarm: f64::INFINITY }
    }

    #[inline]
    fn stretch(&self) -> f64 {
        (self.ends.len() as f64 / self.cores).max(1.0)
    }

    #[inline]
    fn next_end(&self) -> f64 {
        self.ends.peek().map_or(f64::INFINITY, |Reverse((end, _))| {
            self.progress_at + (f64::from_bits(*end) - self.progress).max(0.0) * self.stretch()
        })
    }

    #[inline]
    pub fn add(&mut self, thread: ThreadId, demand: f64, now: f64) {
        self.progress = match self.ends.is_empty() {
            true => 0.0,
            false => self.progress + (now - self.progress_at) / self.stretch(),
        };
        self.progress_at = now;
        self.ends.push(Reverse(((self.progress + demand).to_bits(), thread)));
    }

    /// When to ring, if the alarm that is set would be too late.
    #[inline]
    pub fn new_alarm(&mut self) -> Option<f64> {
        let next_end = self.next_end();
        (next_end < self.alarm).then(|| {
            self.alarm = next_end;
            next_end
        })
    }

    #[inline]
    pub fn ring(&mut self, now: f64, finished: &mut VecDeque<ThreadId>) {
        if now < self.alarm {
            return;
        }
        self.alarm = f64::INFINITY;
        let Some(&Reverse((first, _))) = self.ends.peek().filter(|_| self.next_end() <= now) else {
            return;
        };
        (self.progress, self.progress_at) = (f64::from_bits(first), now);
        while let Some(&Reverse((_, thread))) = self.ends.peek().filter(|it| it.0.0 == first) {
            self.ends.pop();
            finished.push_back(thread);
        }
    }
}
