//! The replay: jobs arrive, are given containers at heartbeats, and run their stages.

mod asks;
mod attempts;
mod executors;
mod jobs;
mod log;
mod nodes;
mod reduces;
mod scheduler;
mod setup;
mod sharing;
mod slots;
mod state;

use std::collections::VecDeque;

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::calendar::{Calendar, NEVER};
use super::{Cluster, Plan, Scheduler};
use crate::units::Seconds;
use log::Log;
pub use log::Span;
use nodes::Nodes;
use scheduler::{Ask, Lines};
use sharing::SharedNode;
use state::{JobState, Run, StageState};

pub struct Replay {
    /// Each job's submission and finish.
    pub spans: Vec<(Seconds, Seconds)>,
    /// Starts and ends of attempts.
    pub task_events: u64,
}

/// Replays `plan`, or returns the index of a job for which the cluster has no room.
///
/// The seed decides what a real cluster leaves to chance, such as the phase of its heartbeats.
pub fn replay(plan: &Plan, cluster: &Cluster, seed: u64) -> Result<Replay, usize> {
    let mut engine = Engine::new(plan, cluster, seed);
    engine.run();
    let spans = engine.jobs.iter().enumerate();
    let spans = spans.map(|(index, job)| Ok((job.submitted, job.finished.ok_or(index)?)));
    Ok(Replay { spans: spans.collect::<Result<_, usize>>()?, task_events: engine.task_events })
}

/// Every attempt of the replay with this seed, in the order of their ends.
pub fn timeline(plan: &Plan, cluster: &Cluster, seed: u64) -> Result<Vec<Span>, usize> {
    let logged = Some(Log::default());
    let mut engine = Engine { log: logged, plain_slots: false, ..Engine::new(plan, cluster, seed) };
    engine.run();
    match engine.jobs.iter().position(|job| job.finished.is_none()) {
        Some(job) => Err(job),
        None => Ok(engine.log.unwrap_or_default().spans),
    }
}

#[derive(Clone, Copy)]
enum Event {
    Submitted { job: u32 },
    Ready { job: u32 },
    Committed { job: u32 },
    StageSubmitted { stage: u32 },
    StepEnded { run: u32, generation: u32 },
    Straggling { run: u32, generation: u32 },
    Alarm { node: u32 },
    ExecutorUp { job: u32, executor: u32 },
    ExecutorIdle { job: u32, executor: u32 },
}

struct Engine<'a> {
    cluster: &'a Cluster,
    calendar: Calendar<Event>,
    random: ChaCha8Rng,
    nodes: Nodes,
    shared: Vec<SharedNode>,
    lines: Lines,
    jobs: Vec<JobState<'a>>,
    stages: Vec<StageState<'a>>,
    runs: Vec<Run>,
    spare_runs: Vec<u32>,
    awaiting_master: VecDeque<u32>,
    room_for_masters: f64,
    masters: u32,
    /// Heartbeats at which nothing can change are skipped, so idle time costs nothing.
    next_round: Seconds,
    heartbeat_phase: Seconds,
    /// For each node, the time of its latest grant and the delay of the next one at that time.
    grants: Vec<(Seconds, Seconds)>,
    to_review: Vec<u32>,
    /// FIFO with no heartbeat, and one size of slot for maps and another kind for reduces.
    plain_slots: bool,
    task_events: u64,
    log: Option<Log>,
}

impl Engine<'_> {
    fn run(&mut self) {
        loop {
            match self.calendar.next_by(self.next_round) {
                Some(event) => self.handle(event),
                None if self.next_round < NEVER => self.hand_out_containers(),
                None => return,
            }
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Submitted { job } => {
                self.jobs[job as usize].submitted = self.calendar.now();
                self.lines.admit(job, self.jobs[job as usize].plan.queue);
                self.awaiting_master.push_back(job);
                self.start_masters();
            }
            Event::Ready { job } => self.begin_job(job),
            Event::Committed { job } => self.end_job(job),
            Event::StageSubmitted { stage } => self.begin_stage(stage),
            Event::StepEnded { run, generation } if self.is_live(run, generation) => {
                self.end_step(run);
            }
            Event::Straggling { run, generation } if self.is_live(run, generation) => {
                self.speculate(run);
            }
            Event::StepEnded { .. } | Event::Straggling { .. } => {}
            Event::Alarm { node } => self.ring(node),
            Event::ExecutorUp { job, executor } => self.seat_executor(job, executor),
            Event::ExecutorIdle { job, executor } => self.retire_if_idle(job, executor),
        }
    }

    fn request_round(&mut self) {
        if self.next_round < NEVER {
            return;
        }
        let (now, beat) = (self.calendar.now(), self.cluster.heartbeat);
        self.next_round = if beat > Seconds::ZERO {
            // The margin keeps a round that asks for the next one from being given itself.
            let beats = ((now - self.heartbeat_phase) / beat + 1e-4).floor() + 1.0;
            self.heartbeat_phase + beat * beats
        } else {
            now
        };
    }

    fn hand_out_containers(&mut self) {
        // Under FIFO a new job's master gets only what the jobs before it leave.
        if self.cluster.scheduler != Scheduler::Fifo {
            self.start_masters();
        }
        while let Some((job, ask, shape)) = self.lines.next(&mut self.nodes) {
            let Some(node) = self.nodes.take(shape) else { break };
            let state = &mut self.jobs[job as usize];
            match (ask, state.reduces, state.first_runnable) {
                (Ask::Reduce, Some(stage), _) => {
                    state.ramp.asked = state.ramp.asked.saturating_sub(1);
                    self.launch_in_container(stage, node);
                }
                (_, _, Some(stage)) if state.plan.executors.is_none() => {
                    self.launch_in_container(stage, node);
                }
                _ => self.launch_executor(job, node),
            }
        }
        self.next_round = NEVER;
        self.start_masters();
        self.review_reduces();
    }

    /// How long after its grant a container starts.
    fn launch_delay(&mut self, job: u32, node: u32, stagger: Seconds) -> Seconds {
        let now = self.calendar.now();
        let JobState { plan, ready, .. } = self.jobs[job as usize];
        let (granted, delay) = &mut self.grants[node as usize];
        if *granted != now {
            *granted = now;
            *delay = if now == ready {
                plan.delays.spread * self.random.random()
            } else {
                plan.delays.launch
            };
        }
        let own = *delay;
        *delay += stagger;
        own
    }
}
