//! MapReduce's application master: slow start, ramp-up and pre-emption, after Hadoop's
//! `RMContainerAllocator`.

use super::Reduces;
use crate::sim::kernel::{Ask, Kernel, Policy};
use crate::units::Seconds;

/// A reduce's request has a higher priority than a map's.
const FOR_REDUCES: Ask = Ask::First;
const FOR_MAPS: Ask = Ask::Second;

pub struct Master {
    job: u32,
    rules: Reduces,
    maps: Option<u32>,
    reduces: Option<u32>,
    /// Whether the maps had a task to launch when the asks were last updated.
    maps_wait: bool,
    /// Reduce containers that were asked for and not yet given.
    reduces_asked: u32,
    /// Times at which the fraction of the maps not yet finished halved, with that fraction.
    milestones: Vec<(Seconds, f64)>,
}

impl Master {
    pub fn new(rules: Reduces, job: u32, kernel: &Kernel) -> Self {
        let state = &kernel.jobs[job as usize];
        let stage = |early: bool| {
            let place = state.plan.stages.iter().position(|stage| stage.starts_early == early)?;
            Some(state.first_stage + place as u32)
        };
        let (maps_wait, reduces_asked, milestones) = Default::default();
        Self {
            job,
            rules,
            maps: stage(false),
            reduces: stage(true),
            maps_wait,
            reduces_asked,
            milestones,
        }
    }

    fn update_asks(&mut self, kernel: &mut Kernel) {
        let maps = self.maps.map(|stage| &kernel.stages[stage as usize]);
        let mut maps = maps.filter(|maps| maps.is_ready && maps.can_launch());
        self.maps_wait = maps.is_some();
        let mut for_reduces = None;
        if let Some(reduces) = self.reduces.map(|stage| &kernel.stages[stage as usize])
            && reduces.can_launch()
            && (self.reduces_asked > 0 || reduces.pending() == 0)
        {
            for_reduces = Some(reduces.shape);
            // YARN reserves freed room for a reduce until there is enough, and gives maps none.
            let needed = reduces.plan.container.memory;
            maps = maps.filter(|maps| maps.running == 0 || needed <= maps.plan.container.memory);
        }
        let for_maps = maps.map(|maps| maps.shape);
        kernel.ask(self.job, FOR_REDUCES, for_reduces);
        kernel.ask(self.job, FOR_MAPS, for_maps);
    }

    /// Whether a map's start or end can have changed none of the asks, as most cannot.
    #[inline]
    fn is_steady(&self, kernel: &Kernel, stage: u32) -> bool {
        let state = &kernel.stages[stage as usize];
        self.maps_wait && self.maps == Some(stage) && state.running > 1 && state.can_launch()
    }

    #[inline]
    fn review_soon(&self, kernel: &mut Kernel) {
        if self.reduces.is_some() {
            kernel.review_soon(self.job);
        }
    }

    #[inline]
    fn note_progress(&mut self, kernel: &mut Kernel, stage: u32) {
        let Some(reduces) = self.reduces.filter(|&reduces| reduces != stage) else { return };
        let maps = &kernel.stages[stage as usize];
        let total = maps.plan.tasks.len() as u32;
        let unfetched = total - maps.done + 1;
        if unfetched.is_power_of_two() || unfetched == total {
            self.milestones.push((kernel.now(), f64::from(unfetched) / f64::from(total)));
        }
        if kernel.stages[reduces as usize].plan.container.memory > 0 {
            kernel.review_soon(self.job);
        } else if self.reduces_asked == 0
            && f64::from(maps.done) >= self.rules.slow_start * f64::from(total)
        {
            // Reduces with slots of their own take nothing from the maps, so nothing is ramped.
            self.reduces_asked = u32::MAX;
            self.update_asks(kernel);
            kernel.request_round();
        }
    }

    /// Kills the newer half of the waiting reduces. Returns whether any is left to kill later.
    fn preempt_reduces(&mut self, kernel: &mut Kernel, maps: u32, reduces: u32) -> bool {
        if !kernel.has_room(kernel.stages[maps as usize].shape) {
            let waiting = &mut kernel.stages[reduces as usize].waiting;
            for attempt in waiting.split_off(waiting.len() / 2) {
                kernel.preempt(attempt);
                self.update_asks(kernel);
                kernel.request_round();
            }
        }
        !kernel.stages[reduces as usize].waiting.is_empty()
    }
}

impl Policy for Master {
    fn begin(&mut self, _: &mut Kernel) {}

    fn stage_ready(&mut self, kernel: &mut Kernel, stage: u32) {
        if self.reduces != Some(stage) {
            return self.tasks_added(kernel, stage);
        }
        let (now, milestones) = (kernel.now(), std::mem::take(&mut self.milestones));
        // Output cannot be fetched before it exists: maps that end together leave a backlog.
        kernel.resume_waiting(stage, |demand| {
            let backlogs =
                milestones.iter().map(|&(time, left)| demand.fetch * left - (now - time));
            backlogs.fold(Seconds::ZERO, Seconds::max)
        });
    }

    fn granted(&mut self, kernel: &mut Kernel, ask: Ask, node: u32) {
        let stage = self.heir(ask).expect("only a stage that exists asks for containers");
        if ask == FOR_REDUCES {
            self.reduces_asked = self.reduces_asked.saturating_sub(1);
        }
        kernel.launch_in_container(stage, node);
        if kernel.stages[stage as usize].pending() == 0 {
            self.review_soon(kernel);
        }
        if !self.is_steady(kernel, stage) {
            self.update_asks(kernel);
        }
    }

    fn task_done(&mut self, kernel: &mut Kernel, stage: u32) {
        self.note_progress(kernel, stage);
        if !self.is_steady(kernel, stage) {
            self.update_asks(kernel);
        }
        kernel.request_round();
    }

    fn tasks_added(&mut self, kernel: &mut Kernel, _: u32) {
        self.review_soon(kernel);
        self.update_asks(kernel);
        kernel.request_round();
    }

    fn stalled(&mut self, kernel: &mut Kernel) {
        self.review_soon(kernel);
        kernel.request_round();
    }

    /// Returns whether the job's reduces are starving its maps.
    fn review(&mut self, kernel: &mut Kernel) -> bool {
        let Some((map_stage, reduce_stage)) = self.maps.zip(self.reduces) else { return false };
        let has_room = kernel.has_room(kernel.stages[map_stage as usize].shape);
        let [maps, reduces] = [map_stage, reduce_stage].map(|it| &kernel.stages[it as usize]);
        let progress = f64::from(maps.done) / maps.plan.tasks.len() as f64;
        let [map_size, reduce_size] = [maps, reduces].map(|it| it.plan.container.memory as f64);
        let starving = reduce_size > 0.0 && maps.running == 0 && maps.pending() > 0;
        let asked = if progress < self.rules.slow_start || starving {
            0
        } else if maps.pending() == 0 || reduce_size == 0.0 {
            u32::MAX
        } else {
            let held = f64::from(reduces.running) * reduce_size;
            // Scraps of room that hold no map are no headroom.
            let free = if has_room { kernel.free_memory() } else { 0.0 };
            let limit = free + f64::from(maps.running) * map_size + held;
            let for_maps = f64::from(maps.pending() + maps.running) * map_size;
            let ideal = limit * progress.min(self.rules.ramp_up_limit);
            ((ideal.max(limit - for_maps) - held) / reduce_size) as u32
        };
        if asked != self.reduces_asked {
            self.reduces_asked = asked;
            self.update_asks(kernel);
            kernel.request_round();
        }
        starving && self.preempt_reduces(kernel, map_stage, reduce_stage)
    }

    fn heir(&self, ask: Ask) -> Option<u32> {
        if ask == FOR_REDUCES { self.reduces } else { self.maps }
    }

    fn slot_passed_on(&mut self, kernel: &mut Kernel, stage: u32) {
        self.note_progress(kernel, stage);
    }
}
