//! An attempt from its launch to its end: success, failure, or a kill.

use super::sharing::Load;
use super::state::{Run, Seat, StageState, Step};
use super::{Engine, Event};
use crate::sim::calendar::NEVER;
use crate::sim::{Demand, TaskPlan};
use crate::units::Seconds;

impl<'a> Engine<'a> {
    pub(super) fn is_live(&self, run: u32, generation: u32) -> bool {
        self.runs[run as usize].generation == generation
    }

    #[inline]
    pub(super) fn launch_in_container(&mut self, stage: u32, node: u32) {
        let StageState { job, plan, .. } = self.stages[stage as usize];
        self.lines.charge(job, plan.room.dominant().into());
        // After the first wave, the maps' stagger is a part of the launch gap that was learnt.
        let state = &self.jobs[job as usize];
        let staggered = state.reduces == Some(stage) || state.ready == self.calendar.now();
        let delay =
            self.launch_delay(job, node, if staggered { plan.stagger } else { Seconds::ZERO });
        self.launch(stage, node, None, delay);
        if self.stages[stage as usize].pending() == 0 {
            self.review_soon(job);
        }
        if !self.is_steady(stage) {
            self.update_asks(job);
        }
    }

    /// Starts the stage's next attempt: a retry, else a new task, else a speculative twin.
    pub(super) fn launch(&mut self, stage: u32, node: u32, mut seat: Option<Seat>, delay: Seconds) {
        let state = &mut self.stages[stage as usize];
        let twin = if state.pending() == 0 { state.stragglers.pop_front() } else { None };
        let (task, failures) = match twin {
            Some(first) => (self.runs[first as usize].task, u32::MAX),
            None => state.retries.pop_front().unwrap_or_else(|| {
                state.next_task += 1;
                (state.next_task - 1, 0)
            }),
        };
        state.running += 1;
        let cold = seat.as_mut().is_some_and(|seat| seat.warm_for.replace(stage) != Some(stage));
        let (step, is_backup) = (Step::Launching, twin.is_some());
        let mut record =
            Run { stage, task, failures, node, seat, cold, step, is_backup, twin, generation: 0 };
        let run = self.spare_runs.pop().unwrap_or_else(|| {
            self.runs.push(record);
            self.runs.len() as u32 - 1
        });
        record.generation = self.runs[run as usize].generation;
        self.runs[run as usize] = record;
        if let Some(first) = twin {
            self.runs[first as usize].twin = Some(run);
        }
        self.task_events += 1;
        self.list_if_runnable(stage);
        if delay > Seconds::ZERO {
            self.calendar
                .schedule_in(delay, Event::StepEnded { run, generation: record.generation });
        } else {
            self.start(run);
        }
    }

    #[inline]
    fn task_of(&self, run: u32) -> &'a TaskPlan {
        let Run { stage, task, .. } = self.runs[run as usize];
        &self.stages[stage as usize].plan.tasks[task as usize]
    }

    pub(super) fn demand_of(&self, run: u32) -> Demand {
        self.task_of(run).demand
    }

    #[inline]
    pub(super) fn start(&mut self, run: u32) {
        if self.log.is_some() {
            self.log_start(run);
        }
        let Run { stage, failures, is_backup, generation, .. } = self.runs[run as usize];
        let TaskPlan { demand, mishaps, .. } = self.task_of(run);
        if let Some(mishaps) = mishaps.as_ref().filter(|_| !is_backup) {
            if let Some(&part) = mishaps.failures.get(failures as usize) {
                return self.begin_step(run, Step::Failing, demand.total() * part);
            }
            if let Some(backup) = mishaps.backup {
                let event = Event::Straggling { run, generation };
                self.calendar.schedule_in(demand.total() * backup.after, event);
            }
        }
        if self.jobs[self.stages[stage as usize].job as usize].reduces == Some(stage) {
            self.begin_step(run, Step::Fetching, demand.fetch);
        } else {
            self.begin_work(run, demand.total());
        }
    }

    #[inline]
    fn begin_work(&mut self, run: u32, mut work: Seconds) {
        let Run { stage, cold, is_backup, .. } = self.runs[run as usize];
        let task = self.task_of(run);
        if let Some(backup) = task.mishaps.as_ref().and_then(|it| it.backup).filter(|_| !is_backup)
        {
            work += task.demand.total() * (backup.first_needs - 1.0);
        }
        if cold {
            work += self.stages[stage as usize].plan.warm_up;
        }
        self.begin_step(run, Step::Working, work);
    }

    pub(super) fn begin_step(&mut self, run: u32, step: Step, demand: Seconds) {
        let record = &mut self.runs[run as usize];
        record.step = step;
        let Run { stage, node, generation, .. } = *record;
        let fetches = matches!(step, Step::Fetching | Step::LastFetch);
        if fetches && demand <= Seconds::ZERO {
            return self.end_step(run);
        }
        let stage = &self.stages[stage as usize];
        let load = if fetches { stage.fetch_load } else { stage.work_load };
        if load == Load::default() {
            return self.calendar.schedule_in(demand, Event::StepEnded { run, generation });
        }
        self.shared[node as usize].add(self.calendar.now(), run, demand, load);
        self.reshare(node);
    }

    #[inline]
    fn reshare(&mut self, node: u32) {
        if let Some(time) = self.shared[node as usize].reshare() {
            self.calendar.schedule(time, Event::Alarm { node });
        }
    }

    pub(super) fn ring(&mut self, node: u32) {
        let now = self.calendar.now();
        if self.shared[node as usize].alarm != now {
            return;
        }
        while let Some(run) = self.shared[node as usize].take_finished(now) {
            self.end_step(run);
        }
        self.shared[node as usize].alarm = NEVER;
        self.reshare(node);
    }

    pub(super) fn end_step(&mut self, run: u32) {
        let Run { stage, task, failures, step, twin, .. } = self.runs[run as usize];
        match step {
            Step::Launching => self.start(run),
            Step::Fetching | Step::Waiting => self.await_maps(run),
            Step::LastFetch => self.begin_work(run, self.demand_of(run).work),
            Step::Failing => {
                self.vacate(run);
                self.stages[stage as usize].retries.push_back((task, failures + 1));
                self.review_soon(self.stages[stage as usize].job);
                self.stage_changed(stage);
            }
            Step::Working if self.plain_slots && self.pass_slot_on(run) => {}
            Step::Working => {
                self.vacate(run);
                if let Some(twin) = twin {
                    self.kill(twin);
                }
                let state = &mut self.stages[stage as usize];
                state.done += 1;
                let (job, is_done) = (state.job, state.is_done());
                self.note_progress(job, stage);
                if self.is_steady(stage) {
                    self.request_round();
                } else {
                    self.stage_changed(stage);
                }
                if is_done {
                    self.end_stage(stage);
                }
            }
        }
    }

    pub(super) fn speculate(&mut self, run: u32) {
        let stage = self.runs[run as usize].stage;
        self.stages[stage as usize].stragglers.push_back(run);
        self.stage_changed(stage);
    }

    pub(super) fn kill(&mut self, run: u32) {
        let Run { stage, node, step, .. } = self.runs[run as usize];
        if step == Step::Waiting {
            let job = self.stages[stage as usize].job;
            self.jobs[job as usize].ramp.waiting.retain(|&waiting| waiting != run);
        }
        self.shared[node as usize].remove(self.calendar.now(), run);
        self.reshare(node);
        self.vacate(run);
    }

    /// Gives up the attempt's container or seat, and its record.
    #[inline]
    fn vacate(&mut self, run: u32) {
        if self.log.is_some() {
            self.log_end(run);
        }
        let record = &mut self.runs[run as usize];
        record.generation = record.generation.wrapping_add(1);
        let Run { stage, node, seat, twin, .. } = *record;
        if let Some(twin) = twin {
            self.runs[twin as usize].twin = None;
        }
        self.spare_runs.push(run);
        self.task_events += 1;
        let state = &mut self.stages[stage as usize];
        state.running -= 1;
        if !state.stragglers.is_empty() {
            state.stragglers.retain(|&straggler| straggler != run);
        }
        let (job, room) = (state.job, state.plan.room);
        match seat {
            Some(seat) => self.free_seat(job, seat),
            None => {
                self.nodes.give_back(node, room);
                self.lines.charge(job, -i64::from(room.dominant()));
            }
        }
    }
}
