//! An idle cluster, with a plan's first submissions on its calendar.

use std::collections::VecDeque;

use rand::Rng;

use super::nodes::Nodes;
use super::scheduler::Lines;
use super::sharing::SharedNode;
use super::state::{Crew, JobState, Ramp, StageState};
use super::{Engine, Event};
use crate::sim::calendar::{Calendar, NEVER};
use crate::sim::{Cluster, Plan, Room, Scheduler};
use crate::stats::seeded;
use crate::trace::TaskKind;
use crate::units::Seconds;

/// The part of the cluster that application masters may hold: Fair's default, and EMR's setting.
const MASTER_SHARE: f64 = 0.5;

impl<'a> Engine<'a> {
    pub(super) fn new(plan: &'a Plan, cluster: &'a Cluster, seed: u64) -> Self {
        let mut nodes = Nodes::new(cluster.nodes);
        let mut calendar = Calendar::default();
        let (mut jobs, mut stages) = (Vec::new(), Vec::new());
        for (job, plan) in (0..).zip(plan) {
            let first_stage = stages.len() as u32;
            stages
                .extend(plan.stages.iter().map(|it| StageState::new(it, job, cluster, &mut nodes)));
            let mut reduces = None;
            for (index, stage) in (first_stage..).zip(&plan.stages) {
                for earlier in &stage.after {
                    stages[(first_stage + earlier) as usize].followers.push(index);
                }
                if stage.kind == TaskKind::Reduce && index > first_stage {
                    reduces = Some(index);
                }
            }
            if plan.after.is_empty() {
                calendar.schedule(plan.arrival, Event::Submitted { job });
            }
            let shape = plan.executors.map_or(0, |executors| nodes.shape_of(executors.room));
            jobs.push(JobState {
                plan,
                first_stage,
                reduces,
                awaited_jobs: plan.after.len(),
                followers: Vec::new(),
                master_shape: if plan.master.dominant() > 0 {
                    nodes.shape_of(plan.master)
                } else {
                    0
                },
                master_node: None,
                submitted: NEVER,
                ready: NEVER,
                finished: None,
                stages_left: plan.stages.len(),
                runnable: Default::default(),
                first_runnable: None,
                ramp: Ramp::default(),
                crew: Crew { shape, ..Crew::default() },
            });
        }
        for (job, plan) in (0..).zip(plan) {
            plan.after.iter().for_each(|&earlier| jobs[earlier as usize].followers.push(job));
        }
        let slot_sizes =
            stages.iter().filter(|it| it.plan.kind == TaskKind::Map).map(|it| it.shape);
        let plain_slots = cluster.scheduler == Scheduler::Fifo
            && cluster.heartbeat == Seconds::ZERO
            && nodes.shape_count() <= 2
            && slot_sizes.clone().min() == slot_sizes.max()
            && stages
                .iter()
                .all(|it| (it.plan.kind == TaskKind::Reduce) == (it.plan.room.pool == 0));
        let mut random = seeded(seed);
        let count = cluster.nodes as usize;
        Self {
            cluster,
            calendar,
            heartbeat_phase: cluster.heartbeat * random.random(),
            random,
            shared: vec![SharedNode::idle(); count],
            lines: Lines::new(cluster, nodes.shape_count(), jobs.len()),
            nodes,
            jobs,
            stages,
            runs: Vec::new(),
            spare_runs: Vec::new(),
            awaiting_master: VecDeque::new(),
            room_for_masters: MASTER_SHARE * f64::from(cluster.nodes) * f64::from(Room::WHOLE),
            masters: 0,
            next_round: NEVER,
            grants: vec![(NEVER, Seconds::ZERO); count],
            to_review: Vec::new(),
            plain_slots,
            task_events: 0,
            log: None,
        }
    }
}
