//! Who computes when: delays, even sharing, and queues with turns or priorities.

use super::Engine;
use super::sharing::Sharing;
use super::state::{Doing, Event, Line, Thread, ThreadId};
use crate::lqn::simulate::program::Discipline;
use crate::units::Seconds;

/// A processor's state.
pub struct Host {
    discipline: Discipline,
    free: u32,
    waiting: Line<ThreadId>,
    /// Kept only where a thread can lose its core.
    running: Option<Vec<ThreadId>>,
    sharing: Sharing,
}

impl Host {
    pub fn new(discipline: Discipline, cores: u32) -> Self {
        let interrupts = matches!(
            discipline, Discipline::Queue { quantum, preempts, .. } if preempts || quantum.is_finite()
        );
        Self {
            discipline,
            free: cores,
            waiting: Line::default(),
            running: interrupts.then(Vec::new),
            sharing: Sharing::new(cores),
        }
    }
}

impl Engine<'_> {
    /// Lets a thread go on as soon as it has a core, if it needs one.
    #[inline]
    pub(super) fn wake(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id as usize];
        thread.doing = Doing::Working;
        let host = &mut self.hosts[thread.host as usize];
        if !matches!(host.discipline, Discipline::Queue { .. }) {
            self.ready.push_back(id);
        } else if host.free > 0 {
            host.free -= 1;
            self.grant(id);
        } else {
            self.contend(id);
        }
    }

    #[inline]
    pub(super) fn block(&mut self, id: ThreadId, doing: Doing) {
        let thread = self.thread(id);
        thread.doing = doing;
        if thread.has_core {
            self.release(id);
        }
    }

    #[inline]
    pub(super) fn compute(&mut self, id: ThreadId, time: f64) {
        let (now, index) = (self.now(), self.thread(id).host as usize);
        self.tally.work[index] += time;
        let host = &mut self.hosts[index];
        match host.discipline {
            Discipline::Delay => self.calendar.schedule(Seconds(now + time), Event::Wake(id)),
            Discipline::Even => {
                host.sharing.add(id, time, now);
                self.plan_sharing(index);
            }
            Discipline::Queue { .. } => {
                self.thread(id).computes_until = now + time;
                self.plan_turn(id);
            }
        }
    }

    #[inline]
    fn plan_sharing(&mut self, index: usize) {
        if let Some(time) = self.hosts[index].sharing.new_alarm() {
            self.calendar.schedule(Seconds(time), Event::Shared(index as u32));
        }
    }

    pub(super) fn shared_due(&mut self, index: usize) {
        let now = self.now();
        self.hosts[index].sharing.ring(now, &mut self.ready);
        self.plan_sharing(index);
    }

    #[inline]
    fn priority(&self, id: ThreadId) -> u32 {
        let thread = &self.threads[id as usize];
        match self.hosts[thread.host as usize].discipline {
            Discipline::Queue { by_priority: true, .. } => {
                self.stations[thread.task as usize].priority
            }
            _ => 0,
        }
    }

    #[inline]
    fn grant(&mut self, id: ThreadId) {
        let (now, thread) = (self.now(), &mut self.threads[id as usize]);
        (thread.has_core, thread.granted) = (true, now);
        if let Some(running) = &mut self.hosts[thread.host as usize].running {
            running.push(id);
        }
        if thread.interrupted > 0.0 {
            thread.computes_until = now + std::mem::take(&mut thread.interrupted);
            self.plan_turn(id);
        } else {
            self.ready.push_back(id);
        }
    }

    #[inline]
    fn release(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id as usize];
        thread.has_core = false;
        let host = &mut self.hosts[thread.host as usize];
        if let Some(running) = &mut host.running
            && let Some(place) = running.iter().position(|other| *other == id)
        {
            running.swap_remove(place);
        }
        match host.waiting.pop() {
            Some(next) => self.grant(next),
            None => host.free += 1,
        }
    }

    /// Queues a thread that found no free core.
    fn contend(&mut self, id: ThreadId) {
        let (priority, index) = (self.priority(id), self.thread(id).host as usize);
        let host = &mut self.hosts[index];
        host.waiting.joining(priority).push_back(id);
        let (Some(running), Discipline::Queue { preempts, .. }) = (&host.running, host.discipline)
        else {
            return;
        };
        if preempts {
            let running = self.hosts[index].running.iter().flatten().copied();
            let lowest = running.min_by_key(|other| self.priority(*other));
            if let Some(lowest) = lowest.filter(|other| self.priority(*other) < priority) {
                self.replan(lowest);
            }
        } else if host.waiting.len == 1 {
            // Turns are only counted while somebody waits.
            for place in 0..running.len() {
                let other = self.hosts[index].running.as_ref().map_or(id, |it| it[place]);
                self.replan(other);
            }
        }
    }

    fn replan(&mut self, id: ThreadId) {
        if self.thread(id).computes_until > self.now() {
            self.plan_turn(id);
        }
    }

    /// Schedules the end of a computing thread's slice, or of its turn if that comes first.
    #[inline]
    fn plan_turn(&mut self, id: ThreadId) {
        let now = self.now();
        let thread = self.thread(id);
        thread.turn = thread.turn.wrapping_add(1);
        let Thread { turn, granted, computes_until, host, .. } = *thread;
        let host = &self.hosts[host as usize];
        let turn_ends = match host.discipline {
            _ if host.waiting.len == 0 || host.running.is_none() => f64::INFINITY,
            Discipline::Queue { quantum, preempts: false, .. } if granted == now => now + quantum,
            Discipline::Queue { quantum, preempts: false, .. } => {
                granted + (((now - granted) / quantum).floor() + 1.0) * quantum
            }
            _ if host.waiting.highest_priority() > self.priority(id) => now,
            _ => f64::INFINITY,
        };
        match turn_ends < computes_until {
            true => {
                self.calendar.schedule(Seconds(turn_ends), Event::TurnOver { thread: id, turn })
            }
            false => self
                .calendar
                .schedule(Seconds(computes_until), Event::Computed { thread: id, turn }),
        }
    }

    #[inline]
    pub(super) fn computed(&mut self, id: ThreadId, turn: u32) {
        let thread = self.thread(id);
        if thread.turn == turn {
            thread.computes_until = 0.0;
            self.ready.push_back(id);
        }
    }

    pub(super) fn turn_over(&mut self, id: ThreadId, turn: u32) {
        let (now, priority) = (self.now(), self.priority(id));
        let thread = &mut self.threads[id as usize];
        let host = &mut self.hosts[thread.host as usize];
        let preempts = matches!(host.discipline, Discipline::Queue { preempts: true, .. });
        if thread.turn != turn {
            return;
        }
        if host.waiting.len == 0 || (preempts && host.waiting.highest_priority() <= priority) {
            return self.plan_turn(id);
        }
        thread.interrupted = std::mem::take(&mut thread.computes_until) - now;
        let queue = host.waiting.joining(priority);
        if preempts {
            queue.push_front(id)
        } else {
            queue.push_back(id)
        }
        self.release(id);
    }

    /// Returns whether the thread keeps its core.
    #[inline]
    pub(super) fn requeue(&mut self, id: ThreadId) -> bool {
        let (priority, thread) = (self.priority(id), &mut self.threads[id as usize]);
        let waiting = &mut self.hosts[thread.host as usize].waiting;
        let is_due = std::mem::replace(&mut thread.should_requeue, true);
        if !is_due || waiting.len == 0 || waiting.highest_priority() < priority {
            return true;
        }
        waiting.joining(priority).push_back(id);
        self.release(id);
        false
    }
}
