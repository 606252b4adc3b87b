//! Runs a thread's instructions until it must wait.

use rand::Rng;
use rand::seq::SliceRandom;

use super::Engine;
use super::state::{Doing, Event, Message, Thread, ThreadId};
use crate::lqn::simulate::program::{Label, Op};
use crate::units::Seconds;

impl Engine<'_> {
    #[inline]
    pub(super) fn thread(&mut self, id: ThreadId) -> &mut Thread {
        &mut self.threads[id as usize]
    }

    #[inline]
    pub(super) fn spawn(&mut self, task: u32, start: Label) -> ThreadId {
        let id = self.spare_threads.pop().unwrap_or_else(|| {
            self.threads.push(Thread::default());
            self.threads.len() as u32 - 1
        });
        let next_op = self.program.places[start as usize];
        let host = self.stations[task as usize].host;
        let thread = self.thread(id);
        (thread.next_op, thread.task, thread.host, thread.root) = (next_op, task, host, id);
        (thread.doing, thread.should_requeue, thread.fork) = (Doing::Working, false, 0);
        id
    }

    #[inline]
    pub(super) fn retire(&mut self, id: ThreadId) {
        self.block(id, Doing::Nothing);
        self.spare_threads.push(id);
    }

    #[inline]
    pub(super) fn run(&mut self, id: ThreadId, pause: u64) {
        let program = self.program;
        let mut next = self.thread(id).next_op;
        while self.steps < pause {
            self.steps += 1;
            let op = &program.ops[next as usize];
            next += 1;
            match *op {
                Op::Jump(label) => next = program.places[label as usize],
                Op::Choose(ref range) => {
                    let choices = &program.choices[range.start as usize..range.end as usize];
                    let drawn: f64 = self.random.random();
                    let chosen = choices.get(choices.partition_point(|(sum, _)| *sum <= drawn));
                    next = chosen.map_or(next, |(_, label)| program.places[*label as usize]);
                }
                Op::Repeat { times, from } => {
                    let repeats = &mut self.thread(id).repeats;
                    *repeats = if *repeats + 1 < times { *repeats + 1 } else { 0 };
                    next = if *repeats > 0 { from } else { next };
                }
                _ => {
                    self.thread(id).next_op = next;
                    if !self.act(id, op) {
                        return;
                    }
                    next = self.thread(id).next_op;
                }
            }
        }
        self.thread(id).next_op = next;
        self.ready.push_front(id);
    }

    /// Returns whether the thread goes straight on.
    #[inline]
    fn act(&mut self, id: ThreadId, op: &Op) -> bool {
        match *op {
            Op::Compute(ref draw) => {
                let time = draw.sample(&mut self.random);
                self.compute(id, time);
                return false;
            }
            Op::Think(ref draw) => {
                let time = Seconds(draw.sample(&mut self.random));
                self.calendar.schedule_in(time, Event::Wake(id));
                self.thread(id).thinks_until = self.now() + time.0;
                self.block(id, Doing::Working);
                return false;
            }
            Op::Call(entry) | Op::Send(entry) => {
                let caller = matches!(op, Op::Call(_)).then_some(id);
                let (code, task) = (&self.program.entries[entry as usize], self.thread(id).task);
                let priority = self.stations[task as usize].priority + code.priority;
                self.deliver(Message { entry, caller, priority, sent: self.now() });
                if caller.is_some() {
                    self.block(id, Doing::Calling(code.task));
                    return false;
                }
            }
            Op::Requeue => return self.requeue(id),
            Op::Begin(entry) => self.begin_cycle(id, entry),
            Op::Reply(entry) => self.reply(id, entry),
            Op::ThirdPhase => self.end_phase(id),
            Op::Fork(fork) => {
                self.fork(id, fork);
                return false;
            }
            Op::Join { id: join, quorum, inputs } => {
                let root = self.thread(id).root;
                return self.arrive((join, Some(root)), inputs) == quorum || self.end(id);
            }
            Op::Meet { id: join, inputs } => return self.meet(id, join, inputs) || self.end(id),
            Op::End => return self.end(id),
            Op::Jump(_) | Op::Choose(_) | Op::Repeat { .. } => {}
        }
        true
    }

    /// Counts an arrival at a join, and returns how many there have been.
    fn arrive(&mut self, join: (u32, Option<ThreadId>), inputs: u32) -> u32 {
        let count = self.arrivals.remove(&join).unwrap_or(0) + 1;
        self.arrivals.extend((count < inputs).then_some((join, count)));
        count
    }

    fn meet(&mut self, id: ThreadId, join: u32, inputs: u32) -> bool {
        let is_last = self.arrive((join, None), inputs) == inputs;
        if is_last {
            self.closed_by.iter_mut().for_each(|by| _ = by.take_if(|by| *by == join));
        } else {
            let root = self.thread(id).root;
            let entry = self.thread(root).request.entry;
            self.closed_by[entry as usize] = Some(join);
        }
        is_last
    }

    fn fork(&mut self, id: ThreadId, fork: u32) {
        let fork = &self.program.forks[fork as usize];
        self.forks_begun = self.forks_begun.checked_add(1).unwrap_or(1);
        let (serial, Thread { task, root, .. }) = (self.forks_begun, *self.thread(id));
        (self.thread(id).fork, self.thread(id).awaited_branches) = (serial, fork.quorum);
        self.thread(root).live_branches += fork.branches.len() as u32;
        let mut branches = std::mem::take(&mut self.shuffled);
        branches.clone_from(&fork.branches);
        branches.shuffle(&mut self.random);
        for start in &branches {
            let branch = self.spawn(task, *start);
            (self.thread(branch).root, self.thread(branch).parent) = (root, (id, serial));
            self.wake(branch);
        }
        self.shuffled = branches;
        self.block(id, Doing::Joining);
    }

    /// Returns whether the thread goes straight on to another request.
    #[inline]
    fn end(&mut self, id: ThreadId) -> bool {
        let Thread { root, parent: (parent, fork), live_branches, .. } = *self.thread(id);
        if root == id && live_branches == 0 {
            return self.finish_request(id);
        }
        if root == id {
            // It comes back to the `End` that every program closes with.
            self.thread(id).next_op = self.program.ops.len() as u32 - 1;
            self.block(id, Doing::Finishing);
            return false;
        }
        let forker = self.thread(parent);
        if forker.fork == fork && forker.doing == Doing::Joining {
            forker.awaited_branches -= 1;
            if forker.awaited_branches == 0 {
                self.wake(parent);
            }
        }
        let first = self.thread(root);
        first.live_branches -= 1;
        if first.live_branches == 0 && first.doing == Doing::Finishing {
            self.wake(root);
        }
        self.retire(id);
        false
    }
}
