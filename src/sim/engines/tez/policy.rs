//! Tez's application master: vertices by priority, slow start after `ShuffleVertexManagerBase`,
//! and the reuse of containers.

use std::collections::{BTreeSet, VecDeque};

use super::Dag;
use crate::sim::kernel::{Alarm, Ask, Attempt, Kernel, Policy, Seat, Shape};
use crate::units::Seconds;

pub struct Master<'a> {
    dag: &'a Dag,
    job: u32,
    first_stage: u32,
    /// The stages that have a task to launch, each after its priority.
    runnable: BTreeSet<(u32, u32)>,
    /// Containers that wait for a task, the oldest first.
    idle: VecDeque<IdleContainer>,
    granted: u32,
}

struct IdleContainer {
    node: u32,
    shape: Shape,
    released_at: Seconds,
}

impl<'a> Master<'a> {
    pub fn new(dag: &'a Dag, job: u32, kernel: &Kernel) -> Self {
        let first_stage = kernel.jobs[job as usize].first_stage;
        Self { dag, job, first_stage, runnable: BTreeSet::new(), idle: VecDeque::new(), granted: 0 }
    }

    fn may_launch(&self, kernel: &Kernel, stage: u32) -> bool {
        let state = &kernel.stages[stage as usize];
        if !state.can_launch() || state.is_ready || !state.plan.starts_early {
            return state.can_launch() && state.is_ready;
        }
        let mut progress = 1.0_f64;
        for parent in &state.plan.after {
            let parent = &kernel.stages[(self.first_stage + parent) as usize];
            // A task that waited in a container that its own inputs need would never end.
            if parent.pending() > 0 {
                return false;
            }
            progress = progress.min(f64::from(parent.done) / parent.plan.tasks.len() as f64);
        }
        let (first, last) = self.dag.vertices[(stage - self.first_stage) as usize].slow_start;
        let part =
            if progress >= last { 1.0 } else { ((progress - first) / (last - first)).max(0.0) };
        f64::from(state.running + state.done) < (part * state.plan.tasks.len() as f64).ceil()
    }

    /// Lists the stage, and those that may start early behind it, if they have a task to launch.
    fn relist(&mut self, kernel: &Kernel, changed: u32) {
        for &stage in [changed].iter().chain(&kernel.stages[changed as usize].followers) {
            let key = (self.dag.vertices[(stage - self.first_stage) as usize].priority, stage);
            if self.may_launch(kernel, stage) {
                self.runnable.insert(key);
            } else {
                self.runnable.remove(&key);
            }
        }
    }

    fn schedule(&mut self, kernel: &mut Kernel, changed: u32) {
        self.relist(kernel, changed);
        while let Some(&(_, stage)) = self.runnable.first() {
            let shape = kernel.stages[stage as usize].shape;
            let fitting = self.idle.iter().rposition(|container| container.shape == shape);
            let Some(container) = fitting.and_then(|place| self.idle.remove(place)) else { break };
            let state = &kernel.jobs[self.job as usize];
            let handover = state.plan.delays.handover * state.stretch;
            kernel.launch(stage, container.node, Some(Seat::default()), handover);
            self.relist(kernel, stage);
        }
        let next = self.runnable.first().map(|&(_, stage)| kernel.stages[stage as usize].shape);
        kernel.ask(self.job, Ask::First, next);
        kernel.request_round();
    }

    /// The first wave's containers come over some time, and each goes to the most urgent task.
    fn launch_delay(&mut self, kernel: &mut Kernel, stage: u32, node: u32) -> Seconds {
        let job = &kernel.jobs[self.job as usize];
        if kernel.now() > job.ready {
            return kernel.launch_delay(self.job, node, Seconds::ZERO);
        }
        let container = kernel.stages[stage as usize].plan.container;
        let room = kernel.cluster().room_for(container, (job.plan.master, 1), |_| u32::MAX);
        let wave = f64::from(room).min(job.plan.task_count() as f64);
        self.granted += 1;
        job.plan.delays.spread
            * job.stretch
            * (f64::from(self.granted - 1) / wave.max(1.0)).min(1.0)
    }

    fn release(&mut self, kernel: &mut Kernel, is_meant: impl Fn(&IdleContainer) -> bool) {
        self.idle.retain(|container| {
            if is_meant(container) {
                kernel.give_back(self.job, container.node, container.shape);
                kernel.request_round();
            }
            !is_meant(container)
        });
    }
}

impl Policy for Master<'_> {
    fn begin(&mut self, _: &mut Kernel) {}

    fn stage_ready(&mut self, kernel: &mut Kernel, stage: u32) {
        kernel.resume_waiting(stage, |_| Seconds::ZERO);
        self.schedule(kernel, stage);
    }

    fn granted(&mut self, kernel: &mut Kernel, _: Ask, node: u32) {
        let &(_, stage) = self.runnable.first().expect("only a runnable stage asks for containers");
        let delay = self.launch_delay(kernel, stage, node);
        let warm_up = kernel.stages[stage as usize].plan.warm_up.container.0 as f32;
        let seat = self.dag.idle_timeout.map(|_| Seat { warm_up, ..Seat::default() });
        kernel.launch(stage, node, seat, delay);
        self.schedule(kernel, stage);
    }

    fn task_done(&mut self, kernel: &mut Kernel, stage: u32) {
        self.schedule(kernel, stage);
    }

    fn tasks_added(&mut self, kernel: &mut Kernel, stage: u32) {
        kernel.review_soon(self.job);
        self.schedule(kernel, stage);
    }

    fn stalled(&mut self, kernel: &mut Kernel) {
        kernel.review_soon(self.job);
        kernel.request_round();
    }

    /// Tez pre-empts tasks that wait for their inputs when a lost task finds no room to run again.
    /// Returns whether that may yet be needed.
    fn review(&mut self, kernel: &mut Kernel) -> bool {
        let Some(&(_, urgent)) = self.runnable.first() else { return false };
        let mut stages = self.first_stage..self.first_stage + self.dag.vertices.len() as u32;
        let state = &kernel.stages[urgent as usize];
        let (shape, has_running) = (state.shape, state.running > 0);
        if !state.is_ready || state.pending() == 0 {
            return false;
        }
        let Some(stage) = stages.rfind(|&it| !kernel.stages[it as usize].waiting.is_empty()) else {
            return false;
        };
        if !has_running && !kernel.has_room(shape) {
            let attempt = kernel.stages[stage as usize].waiting[0];
            let killed = *kernel.attempt(attempt);
            kernel.preempt(attempt);
            if killed.seat.is_some() {
                self.seat_freed(kernel, &killed);
            }
            self.schedule(kernel, stage);
        }
        true
    }

    fn seat_freed(&mut self, kernel: &mut Kernel, attempt: &Attempt) {
        let released_at = kernel.now() + self.dag.idle_timeout.unwrap_or_default();
        let shape = kernel.stages[attempt.stage as usize].shape;
        self.idle.push_back(IdleContainer { node: attempt.node, shape, released_at });
        kernel.wake_at(released_at, self.job, Alarm(0));
    }

    fn node_left(&mut self, kernel: &mut Kernel, node: u32) {
        self.release(kernel, |container| container.node == node);
    }

    fn wake(&mut self, kernel: &mut Kernel, _: Alarm) {
        while let Some(oldest) = self.idle.front().filter(|it| it.released_at <= kernel.now()) {
            kernel.give_back(self.job, oldest.node, oldest.shape);
            kernel.request_round();
            self.idle.pop_front();
        }
    }

    fn end(&mut self, kernel: &mut Kernel) {
        self.release(kernel, |_| true);
    }
}
