//! Recognises a replication that can give no answer, and says why.

use std::collections::BTreeSet;

use super::Engine;
use super::state::Doing;
use crate::error::{Error, Result};

/// Requests in the model at once, beyond one for each client and each branch of a fork.
const MAX_REQUESTS: usize = 250_000;
/// Steps at one instant, beyond a hundred for each thread.
const MAX_TIMELESS_STEPS: u64 = 5_000_000;
const MOST_NAMED: usize = 8;

impl Engine<'_> {
    pub fn standstill(time: f64) -> Error {
        Error::input(format!("the clock stands still at {time}"))
            .remedy("give every client's cycle, and every loop, a demand or a think time")
    }

    pub(super) fn check_runaway(&mut self, timeless_steps: u64) -> Result<()> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        if timeless_steps > MAX_TIMELESS_STEPS + 100 * self.threads.len() as u64 {
            return Err(Self::standstill(self.now()));
        }
        let queued: usize = self.stations.iter().map(|station| station.queue.len).sum();
        let requests = queued + self.threads.len() - self.spare_threads.len();
        if requests <= MAX_REQUESTS {
            return Ok(());
        }
        let tasks = self.network.tasks.iter();
        let clients = tasks.filter(|it| it.is_reference()).map(|it| it.multiplicity as usize);
        let branches = self.program.forks.iter().map(|fork| fork.branches.len());
        // Each of them may be waiting on a chain of calls.
        if requests <= MAX_REQUESTS + 8 * clients.chain(branches).sum::<usize>() {
            return Ok(());
        }
        self.check_deadlock()?;
        let mut held: Vec<usize> = self.stations.iter().map(|it| it.queue.len).collect();
        let busy = self.threads.iter().filter(|thread| thread.doing != Doing::Nothing);
        busy.for_each(|thread| held[thread.task as usize] += 1);
        let fullest = (0..held.len()).max_by_key(|task| held[*task]).unwrap_or(0);
        Err(Error::input(format!(
            "the model is overloaded: {requests} requests have piled up, most of them at task `{}`",
            self.network.tasks[fullest].name
        ))
        .remedy("lower the arrival rate or the demands, add servers, or end a recursion"))
    }

    /// A task is stuck if all its threads wait for tasks that are stuck.
    pub(super) fn check_deadlock(&self) -> Result<()> {
        let nothing_lies_ahead = self.arrival_rates.iter().all(|rate| *rate == 0.0)
            && self.threads.iter().all(|thread| thread.doing != Doing::Working);
        let mut waits = BTreeSet::new();
        let mut moves = vec![true; self.stations.len()];
        for thread in &self.threads {
            if let Doing::Calling(server) = thread.doing {
                waits.insert((server as usize, thread.task as usize));
                moves[thread.task as usize] = false;
            }
        }
        if !nothing_lies_ahead {
            let working = self.threads.iter().filter(|thread| thread.doing == Doing::Working);
            working.for_each(|thread| moves[thread.task as usize] = true);
            let mut moving: Vec<usize> = (0..moves.len()).filter(|task| moves[*task]).collect();
            while let Some(server) = moving.pop() {
                for &(_, client) in waits.range((server, 0)..(server + 1, 0)) {
                    moving.extend((!std::mem::replace(&mut moves[client], true)).then_some(client));
                }
            }
        }
        let name = |task: usize| &self.network.tasks[task].name;
        let stuck = waits.iter().filter(|(_, client)| !moves[*client]).take(MOST_NAMED);
        let stuck: Vec<String> =
            stuck.map(|&(on, it)| format!("`{}` waits for `{}`", name(it), name(on))).collect();
        if stuck.is_empty() {
            return Ok(());
        }
        Err(Error::input(format!("deadlock by time {:.4}: {}", self.now(), stuck.join(", ")))
            .remedy("break the cycle of calls, add threads, or release what is acquired"))
    }
}
