//! Plain slots under FIFO: a freed slot goes straight to the task that is next in line.

use super::Simulation;
use super::state::{Attempt, StageState};
use crate::units::Seconds;

impl Simulation<'_> {
    /// Ends an attempt and starts the next in its slot, if that changes no job's asks. It spares
    /// the slot its round trip through the scheduler, which is half the cost of a task.
    #[inline]
    pub(super) fn pass_slot_on(&mut self, attempt: u32) -> bool {
        let Attempt { stage, seat: None, twin: None, .. } = *self.kernel.attempt(attempt) else {
            return false;
        };
        let Some(heir) = self.heir_of(stage) else { return false };
        let kernel = &mut self.kernel;
        let ended = &mut kernel.stages[stage as usize];
        ended.running -= 1;
        ended.done += 1;
        let job = ended.job;
        let next = &mut kernel.stages[heir as usize];
        let record = &mut kernel.attempts[attempt as usize];
        (record.stage, record.task) = (heir, next.next_task);
        (record.failures, record.is_backup) = (0, false);
        record.generation = record.generation.wrapping_add(1);
        next.next_task += 1;
        next.running += 1;
        kernel.task_events += 2;
        self.policies[job as usize].slot_passed_on(kernel, stage);
        kernel.start(attempt);
        true
    }

    /// The stage that is first in line for this one's slot, if both go on as they were.
    #[inline]
    fn heir_of(&self, stage: u32) -> Option<u32> {
        let ended = &self.kernel.stages[stage as usize];
        let (job, ask) = self.kernel.lines.first(ended.shape)?;
        let heir = self.policies[job as usize].heir(ask)?;
        let next = &self.kernel.stages[heir as usize];
        let is_plain = |it: &StageState| {
            it.retries.is_empty() && it.stragglers.is_empty() && it.running + 1 < it.most_running
        };
        let goes_on = heir == stage || (ended.running > 1 && is_plain(ended));
        (goes_on
            && is_plain(next)
            && next.next_task as usize + 1 < next.plan.tasks.len()
            && self.kernel.jobs[job as usize].plan.delays.launch == Seconds::ZERO)
            .then_some(heir)
    }
}
