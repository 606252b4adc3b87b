//! A job from its master's start, through its stages, to its end.

use super::state::StageState;
use super::{Engine, Event};
use crate::sim::Room;

impl Engine<'_> {
    pub(super) fn start_masters(&mut self) {
        while let Some(&job) = self.awaiting_master.front() {
            let state = &mut self.jobs[job as usize];
            let size = f64::from(state.plan.master.dominant());
            if size > 0.0 {
                // Masters on every node would leave no room for a task that needs most of one.
                let beside = Room::NODE.less(state.plan.master);
                let crowds = state.plan.stages.iter().any(|stage| !beside.holds(stage.room));
                let too_many = size > self.room_for_masters
                    || (crowds && self.masters + 1 >= self.cluster.nodes);
                if self.masters > 0 && too_many {
                    return;
                }
                let Some(node) = self.nodes.take(state.master_shape) else { return };
                state.master_node = Some(node);
                self.room_for_masters -= size;
                self.masters += 1;
            }
            self.awaiting_master.pop_front();
            // The first containers' launch is a part of the set-up that was learnt.
            self.calendar.schedule_in(state.plan.delays.setup, Event::Ready { job });
        }
    }

    pub(super) fn begin_job(&mut self, job: u32) {
        let state = &mut self.jobs[job as usize];
        state.ready = self.calendar.now();
        self.next_round = state.ready;
        let (plan, first_stage) = (state.plan, state.first_stage);
        if plan.stages.is_empty() {
            return self.calendar.schedule_in(plan.delays.commit, Event::Committed { job });
        }
        for (stage, plan) in (first_stage..).zip(&plan.stages) {
            if plan.after.is_empty() {
                self.calendar.schedule_in(plan.delay, Event::StageSubmitted { stage });
            }
        }
        self.update_asks(job);
    }

    pub(super) fn begin_stage(&mut self, stage: u32) {
        let StageState { job, plan, .. } = self.stages[stage as usize];
        if self.jobs[job as usize].reduces == Some(stage) {
            return self.release_reduces(job);
        }
        self.jobs[job as usize].crew.backlog += plan.tasks.len();
        self.stage_changed(stage);
        self.review_soon(job);
    }

    pub(super) fn end_stage(&mut self, stage: u32) {
        for follower in std::mem::take(&mut self.stages[stage as usize].followers) {
            let state = &mut self.stages[follower as usize];
            state.awaited_stages -= 1;
            if state.awaited_stages == 0 {
                self.calendar
                    .schedule_in(state.plan.delay, Event::StageSubmitted { stage: follower });
            }
        }
        let job = self.stages[stage as usize].job;
        let state = &mut self.jobs[job as usize];
        state.stages_left -= 1;
        if state.stages_left == 0 {
            self.calendar.schedule_in(state.plan.delays.commit, Event::Committed { job });
        }
    }

    pub(super) fn end_job(&mut self, job: u32) {
        let now = self.calendar.now();
        self.dismiss_executors(job);
        let state = &mut self.jobs[job as usize];
        state.finished = Some(now);
        if let Some(node) = state.master_node {
            self.nodes.give_back(node, state.plan.master);
            self.room_for_masters += f64::from(state.plan.master.dominant());
            self.masters -= 1;
        }
        for job in std::mem::take(&mut state.followers) {
            let follower = &mut self.jobs[job as usize];
            follower.awaited_jobs -= 1;
            if follower.awaited_jobs == 0 {
                let time = follower.plan.arrival.max(now + follower.plan.pause);
                self.calendar.schedule(time, Event::Submitted { job });
            }
        }
        self.request_round();
    }
}
