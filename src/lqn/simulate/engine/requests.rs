//! A request's way through a task: its queue, its phases, and the reply.

use rand::Rng;

use super::Engine;
use super::state::{Doing, Message, Thread, ThreadId};
use crate::error::Error;
use crate::lqn::network::TaskKind;

impl Engine<'_> {
    #[inline]
    pub(super) fn deliver(&mut self, message: Message) {
        let code = &self.program.entries[message.entry as usize];
        let task = code.task as usize;
        let station = &mut self.stations[task];
        if message.caller.is_none() {
            if station.unanswered_sends >= station.most_sends {
                return self.tally.tasks[task].lost += 1;
            }
            station.unanswered_sends += 1;
        }
        if code.signals {
            self.start(message);
        } else if station.free > 0 && self.closed_by[message.entry as usize].is_none() {
            self.occupy(task);
            self.start(message);
        } else {
            let priority = if station.kind == TaskKind::HeadOfLine { message.priority } else { 0 };
            station.queue.joining(priority).push_back(message);
        }
    }

    #[inline]
    fn occupy(&mut self, task: usize) {
        self.stations[task].free -= 1;
        if self.stations[task].is_semaphore() {
            self.tally.tasks[task].token_time -= self.now();
        }
    }

    #[inline]
    fn start(&mut self, message: Message) {
        let code = &self.program.entries[message.entry as usize];
        let id = self.spawn(code.task, code.start);
        self.take(id, message);
        self.wake(id);
    }

    #[inline]
    fn take(&mut self, id: ThreadId, request: Message) {
        let (now, start) = (self.now(), self.program.entries[request.entry as usize].start);
        let next_op = self.program.places[start as usize];
        let thread = self.thread(id);
        (thread.request, thread.next_op, thread.phase) = (request, next_op, 0);
        (thread.started, thread.phase_started) = (now, now);
    }

    pub(super) fn begin_cycle(&mut self, id: ThreadId, entry: u32) {
        let task = self.thread(id).task;
        let has_thought = matches!(
            self.stations[task as usize].kind, TaskKind::Reference { think, .. } if think > 0.0
        );
        // A client's wait for its processor, after thinking, is part of its service time.
        let since = if has_thought { self.thread(id).thinks_until } else { self.now() };
        self.take(id, Message { entry, caller: None, priority: 0, sent: since });
        let thread = self.thread(id);
        (thread.started, thread.phase_started) = (since, since);
        thread.should_requeue = !has_thought;
    }

    #[inline]
    pub(super) fn end_phase(&mut self, root: ThreadId) {
        let (now, thread) = (self.now(), &mut self.threads[root as usize]);
        let phases = &mut self.tally.entries[thread.request.entry as usize].phases;
        phases[usize::from(thread.phase)] += now - thread.phase_started;
        (thread.phase, thread.phase_started) = (thread.phase + 1, now);
    }

    pub(super) fn reply(&mut self, id: ThreadId, entry: u32) {
        let root = self.thread(id).root;
        let Thread { request, phase, .. } = *self.thread(root);
        if request.entry == entry && phase == 0 {
            self.end_phase(root);
            self.answer(id, request);
        } else if let Some(held) = self.held[entry as usize].take() {
            self.answer(id, held);
        }
    }

    #[inline]
    fn answer(&mut self, id: ThreadId, request: Message) {
        let code = &self.program.entries[request.entry as usize];
        let Some(caller) = request.caller else {
            let sends = &mut self.stations[code.task as usize].unanswered_sends;
            // A client's own cycle was never counted.
            return *sends = sends.saturating_sub(1);
        };
        // When server and client want the same core, `lqsim` tosses a coin for who goes first.
        let Thread { has_core, host, .. } = *self.thread(id);
        if has_core && host == self.thread(caller).host && self.random.random() {
            self.thread(id).should_requeue = false;
        }
        let drawn: f64 = if code.forwards.is_empty() { 1.0 } else { self.random.random() };
        match code.forwards.iter().find(|(sum, _)| drawn < *sum) {
            Some(&(_, entry)) => {
                self.thread(caller).doing =
                    Doing::Calling(self.program.entries[entry as usize].task);
                self.deliver(Message { entry, priority: 0, sent: self.now(), ..request });
            }
            None => self.wake(caller),
        }
    }

    /// Returns whether the thread goes straight on to another request.
    #[inline]
    pub(super) fn finish_request(&mut self, id: ThreadId) -> bool {
        let Thread { request, phase, started, task, .. } = *self.thread(id);
        let (task, entry) = (task as usize, request.entry as usize);
        self.end_phase(id);
        self.tally.entries[entry].served += 1.0;
        self.tally.entries[entry].waited += started - request.sent;
        if let Some(cycle) = self.program.cycles[task] {
            self.thread(id).next_op = self.program.places[cycle as usize];
            return true;
        }
        if phase == 0 && self.closed_by[entry].is_some() {
            self.held[entry] = Some(request);
        } else if phase == 0 {
            self.answer(id, request);
        }
        if self.stations[task].is_semaphore() {
            if self.program.entries[entry].signals {
                self.return_token(task);
            }
            self.retire(id);
            return false;
        }
        let (station, closed_by) = (&mut self.stations[task], &self.closed_by);
        match station.queue.take_first(|it| closed_by[it.entry as usize].is_none()) {
            // A lone server keeps its core from one request to the next.
            Some(next) if station.copies == 1 => {
                self.take(id, next);
                self.thread(id).should_requeue = true;
                return true;
            }
            Some(next) => {
                self.retire(id);
                self.start(next);
            }
            None => {
                station.free += 1;
                self.retire(id);
            }
        }
        false
    }

    fn return_token(&mut self, task: usize) {
        let station = &mut self.stations[task];
        if let Some(next) = station.queue.pop() {
            self.start(next);
        } else if station.free < station.copies {
            station.free += 1;
            self.tally.tasks[task].token_time += self.now();
        } else {
            let name = &self.network.tasks[task].name;
            let error =
                Error::input(format!("semaphore `{name}` is signalled with no token taken"));
            self.failure = Some(error.remedy("wait for it before each signal"));
        }
    }
}
