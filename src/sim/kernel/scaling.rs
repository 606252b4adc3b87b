//! Adds nodes while containers wait for room, and gives up those that idle, as EMR's managed
//! scaling does. `docs/methods/fleets.md` says which rules AWS documents, and which are assumed.

use super::membership::{Change, Presence};
use super::{Kernel, Shape, Simulation};
use crate::sim::calendar::NEVER;
use crate::units::Seconds;

/// Assumed: AWS says that it evaluates the cluster continuously.
const REVIEW_INTERVAL: Seconds = Seconds(10.0);

impl Kernel<'_> {
    pub(super) fn review_size_soon(&mut self) {
        let scales = self.cluster.groups.iter().any(|group| group.is_elastic);
        if scales && !std::mem::replace(&mut self.members.is_review_due, true) {
            self.members.schedule(self.now() + REVIEW_INTERVAL, Change::Review, 0);
        }
    }

    /// A container for each task that could run now.
    fn wanted_by_stages(&self, job: u32) -> Vec<(Shape, u32)> {
        let job = &self.jobs[job as usize];
        let stages = self.stages[job.first_stage as usize..][..job.plan.stages.len()].iter();
        let wanted = stages.filter(|stage| stage.is_ready).map(|stage| {
            (stage.shape, stage.pending().min(stage.most_running.saturating_sub(stage.running)))
        });
        wanted.collect()
    }

    /// Requests nodes until they, and those that are starting, have room for all of `wanted`.
    fn scale_out(&mut self, wanted: &[(Shape, u32)]) {
        let (cluster, now) = (self.cluster, self.now());
        // The part of all that is wanted that no node has been requested for.
        let mut left = 1.0;
        for (index, group) in (0..).zip(&cluster.groups).filter(|it| it.1.is_elastic) {
            let capacity = cluster.types[group.node_type].capacity;
            let nodes_for = |&(shape, count): &(Shape, u32)| {
                let each = capacity.count(self.nodes.size(shape));
                if each == 0 { 0.0 } else { f64::from(count) / f64::from(each) }
            };
            let needed: f64 = wanted.iter().map(nodes_for).sum();
            for node in self.nodes.of_group(index).filter(|_| needed > 0.0) {
                match self.members.nodes[node as usize].presence {
                    _ if left <= 1e-9 => return,
                    Presence::There => continue,
                    Presence::Starting => {}
                    Presence::Absent => {
                        self.members.rent(node, now);
                        self.members.rented.insert(node);
                        self.members.start(node, now + cluster.scaling.out);
                    }
                }
                left -= 1.0 / needed;
            }
        }
    }

    fn scale_in(&mut self) {
        let now = self.now();
        let Kernel { members, nodes, outputs, cluster, .. } = self;
        for node in Vec::from_iter(members.rented.iter().copied()) {
            let member = &mut members.nodes[node as usize];
            let is_spare = if member.presence == Presence::Starting {
                members.active.is_empty()
            } else if nodes.is_empty(node) {
                now - *member.idle_since.get_or_insert(now) >= cluster.scaling.back
                    && !outputs.as_ref().is_some_and(|outputs| outputs.has_some_on(node))
            } else {
                member.idle_since = None;
                false
            };
            if is_spare {
                members.give_up(node, now);
                if members.dismiss(node) {
                    nodes.close(node);
                }
            }
        }
    }
}

impl Simulation<'_> {
    pub(super) fn review_size(&mut self) {
        let kernel = &mut self.kernel;
        let mut wanted = Vec::new();
        for &job in &kernel.members.active {
            let state = &kernel.jobs[job as usize];
            if state.ready < NEVER && state.stages_left > 0 {
                let own = self.policies[job as usize].wanted();
                wanted.extend(own.unwrap_or_else(|| kernel.wanted_by_stages(job)));
            }
        }
        let masters = kernel.awaiting_master.iter();
        wanted
            .extend(masters.filter_map(|&job| Some((kernel.jobs[job as usize].master_shape?, 1))));
        wanted.retain(|&(shape, count)| count > 0 && !kernel.nodes.has_room(shape));
        kernel.scale_out(&wanted);
        kernel.scale_in();
        kernel.members.is_review_due = false;
        if !(kernel.members.active.is_empty() && kernel.members.rented.is_empty()) {
            kernel.review_size_soon();
        }
    }
}
