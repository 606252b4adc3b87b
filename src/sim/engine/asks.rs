//! What each job asks the scheduler for, kept up to date as its stages change.

use super::Engine;
use super::scheduler::Ask;
use super::state::StageState;

impl Engine<'_> {
    /// Brings the job's asks and seats up to date after a stage gained or lost a task to launch.
    pub(super) fn stage_changed(&mut self, stage: u32) {
        let job = self.stages[stage as usize].job;
        self.list_if_runnable(stage);
        if self.jobs[job as usize].plan.executors.is_some() {
            self.fill_seats(job);
        }
        self.update_asks(job);
        self.request_round();
    }

    /// Whether a map's start or end can have changed none of its job's asks, as most cannot.
    #[inline]
    pub(super) fn is_steady(&self, stage: u32) -> bool {
        let state = &self.stages[stage as usize];
        let job = &self.jobs[state.job as usize];
        job.first_runnable == Some(stage)
            && job.plan.executors.is_none()
            && state.running > 1
            && state.can_launch()
    }

    #[inline]
    pub(super) fn list_if_runnable(&mut self, stage: u32) {
        let state = &self.stages[stage as usize];
        let job = &mut self.jobs[state.job as usize];
        let runnable = state.can_launch();
        if job.reduces == Some(stage) || (runnable && job.first_runnable == Some(stage)) {
            return;
        }
        if runnable {
            job.runnable.insert(stage);
        } else {
            job.runnable.remove(&stage);
        }
        job.first_runnable = job.runnable.first().copied();
    }

    pub(super) fn update_asks(&mut self, job: u32) {
        let state = &self.jobs[job as usize];
        if state.plan.executors.is_some() {
            let shape = self.wants_executor(job).then_some(state.crew.shape);
            return self.lines.set_ask(job, Ask::Worker, shape);
        }
        let mut worker = state.first_runnable.map(|stage| &self.stages[stage as usize]);
        if let Some(reduces) = state.reduces.map(|stage| &self.stages[stage as usize]) {
            let asks = reduces.can_launch() && (state.ramp.asked > 0 || reduces.pending() == 0);
            // YARN reserves freed room for a reduce until there is enough, and gives maps none.
            let reserved = |maps: &StageState| {
                asks && maps.running > 0 && reduces.plan.room.pool > maps.plan.room.pool
            };
            worker = worker.filter(|maps| !reserved(maps));
            self.lines.set_ask(job, Ask::Reduce, asks.then_some(reduces.shape));
        }
        self.lines.set_ask(job, Ask::Worker, worker.map(|stage| stage.shape));
    }
}
