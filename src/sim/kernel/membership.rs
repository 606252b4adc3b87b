//! Groups of nodes that join or leave during a replay.

use super::state::Step;
use super::{Kernel, Simulation};
use crate::sim::calendar::NEVER;

impl Kernel<'_> {
    pub(super) fn join(&mut self, group: u32) {
        self.nodes.of_group(group).for_each(|node| self.nodes.open(node));
        self.request_round();
    }
}

impl Simulation<'_> {
    /// The tasks that ran there are lost. Output that lay there is not, nor is a job whose master
    /// ran there.
    pub(super) fn leave(&mut self, group: u32) {
        let Self { kernel, policies, .. } = self;
        let nodes = kernel.nodes.of_group(group);
        let mut stages = Vec::new();
        for attempt in 0..kernel.attempts.len() as u32 {
            let lost = *kernel.attempt(attempt);
            if lost.step != Step::Ended && nodes.contains(&lost.node) {
                kernel.preempt(attempt);
                if lost.seat.is_some() {
                    policies[kernel.stages[lost.stage as usize].job as usize]
                        .seat_freed(kernel, &lost);
                }
                stages.push(lost.stage);
            }
        }
        for (job, policy) in (0..).zip(policies.iter_mut()) {
            let state = &kernel.jobs[job as usize];
            let is_running = state.ready < NEVER && state.finished == NEVER;
            if state.master_node.is_some_and(|node| nodes.contains(&node)) {
                kernel.release_master(job);
            }
            if is_running {
                nodes.clone().for_each(|node| policy.node_left(kernel, node));
            }
        }
        nodes.for_each(|node| kernel.nodes.close(node));
        for stage in stages {
            policies[kernel.stages[stage as usize].job as usize].tasks_added(kernel, stage);
        }
        kernel.request_round();
    }
}
