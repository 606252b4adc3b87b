//! Plain slots under FIFO: a freed slot goes straight to the task that is next in line.

use super::Engine;
use super::scheduler::Ask;
use super::state::{Run, StageState};
use crate::units::Seconds;

impl Engine<'_> {
    /// Ends an attempt and starts the next in its slot, if that changes no job's asks. It spares
    /// the slot its round trip through the scheduler, which is half the cost of a task.
    #[inline]
    pub(super) fn pass_slot_on(&mut self, run: u32) -> bool {
        let Run { stage, seat: None, twin: None, .. } = self.runs[run as usize] else {
            return false;
        };
        let Some(heir) = self.heir_of(stage) else { return false };
        let ended = &mut self.stages[stage as usize];
        ended.running -= 1;
        ended.done += 1;
        let job = ended.job;
        let next = &mut self.stages[heir as usize];
        let record = &mut self.runs[run as usize];
        (record.stage, record.task) = (heir, next.next_task);
        (record.failures, record.is_backup) = (0, false);
        record.generation = record.generation.wrapping_add(1);
        next.next_task += 1;
        next.running += 1;
        self.task_events += 2;
        self.note_progress(job, stage);
        self.start(run);
        true
    }

    /// The stage that is first in line for this one's slot, if both go on as they were.
    #[inline]
    fn heir_of(&self, stage: u32) -> Option<u32> {
        let ended = &self.stages[stage as usize];
        let (job, ask) = self.lines.first(ended.shape)?;
        let job = &self.jobs[job as usize];
        let heir = if ask == Ask::Reduce { job.reduces } else { job.first_runnable }?;
        let next = &self.stages[heir as usize];
        let is_plain = |it: &StageState| {
            it.retries.is_empty() && it.stragglers.is_empty() && it.running + 1 < it.most_running
        };
        let goes_on = heir == stage || (ended.running > 1 && is_plain(ended));
        (goes_on
            && is_plain(next)
            && next.next_task as usize + 1 < next.plan.tasks.len()
            && job.plan.executors.is_none()
            && job.plan.delays.launch == Seconds::ZERO)
            .then_some(heir)
    }
}
