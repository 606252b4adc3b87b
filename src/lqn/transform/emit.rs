//! The mapping rules: a SEFF is a task on its container's processor, each way of reaching its
//! component is an entry, an internal action is an activity, and a connector is a call.

use super::builder::{Builder, Chain, calling, idle};
use super::tree::{Call, Crossing, Kind, Moments, Node, Strand};
use super::unfold::at_step;
use crate::error::{Error, Result};
use crate::lqn::architecture::{Pool, Scenario};
use crate::lqn::network::{Activity, Demands, Scheduling, TaskKind};

const MAX_BRANCHES: usize = 200_000;

/// The task that steps are added to, and the processor of its component.
#[derive(Clone, Copy)]
struct Destination {
    task: usize,
    home: usize,
}

fn working(name: &str, time: Moments) -> Activity {
    Activity { demand: time.mean(), variation: time.variation(), ..idle(name) }
}

fn whole(moments: Moments, what: &str) -> Result<f64> {
    if moments.varies() || moments.mean().fract() != 0.0 || moments.mean() > 1e9 {
        return Err(
            Error::input(format!("{what} is not one whole number")).remedy("make it a constant")
        );
    }
    Ok(moments.mean())
}

impl Builder<'_> {
    /// The scenario's own entry has its response time as its latency.
    pub fn scenario(&mut self, scenario: &Scenario, pause: Moments, steps: &[Node]) -> Result<()> {
        let (name, is_closed) = (&scenario.name, scenario.population.is_some());
        if !is_closed && pause.mean() == 0.0 {
            return Err(Error::input(format!("no time passes between the arrivals of `{name}`"))
                .remedy("give it an inter-arrival time above zero"));
        }
        let own = self.network.tasks.len();
        let entry = self.helper(name, steps, Self::DELAY, is_closed)?;
        if !is_closed && pause.variation() == 1.0 {
            self.network.tasks[own].entries[0].arrival_rate = 1.0 / pause.mean();
            return Ok(());
        }
        let kind = TaskKind::Reference { think: 0.0, demands: Demands::ByVariation };
        let name = format!("{name} {}", if is_closed { "users" } else { "arrivals" });
        let task = self.task(&name, Self::DELAY, kind, scenario.population.unwrap_or(1));
        let mut chain = Chain::default();
        self.work(task, &mut chain, "pause", Self::DELAY, pause);
        self.append(task, &mut chain, calling("request", entry, 1.0, is_closed));
        self.entry(task, &name, chain, false);
        Ok(())
    }

    /// Steps in a task of their own, so that they can be repeated or run side by side.
    fn helper(&mut self, name: &str, steps: &[Node], home: usize, replies: bool) -> Result<String> {
        let task = self.task(name, home, TaskKind::Infinite, 1);
        let chain = self.chain(steps, Destination { task, home })?;
        Ok(self.entry(task, name, chain, replies))
    }

    fn chain(&mut self, steps: &[Node], destination: Destination) -> Result<Chain> {
        let mut chain = Chain::default();
        self.extend(&mut chain, steps, destination)?;
        Ok(chain)
    }

    fn extend(
        &mut self,
        chain: &mut Chain,
        steps: &[Node],
        destination: Destination,
    ) -> Result<()> {
        steps.iter().try_for_each(|it| {
            self.step(chain, it, destination).map_err(|error| at_step(it.step, error))
        })
    }

    fn step(&mut self, chain: &mut Chain, node: &Node, destination: Destination) -> Result<()> {
        let (name, task) = (&node.step.name, destination.task);
        match &node.kind {
            Kind::Demand { device, time, .. } => {
                let processor = device.map_or(Ok(Self::DELAY), |device| self.device(device))?;
                self.work(task, chain, name, processor, *time);
            }
            Kind::Call(call) => self.call(task, chain, name, call)?,
            Kind::Branch(arms, _) => {
                let taken: Vec<_> = arms.iter().filter(|arm| arm.weight > 0.0).collect();
                if let [only] = taken[..] {
                    return self.extend(chain, &only.body, destination);
                }
                let (total, mut paths) =
                    (taken.iter().map(|it| it.weight).sum::<f64>(), Vec::new());
                for arm in taken {
                    let chance = (arm.weight / total * 1e10).round() / 1e10;
                    paths.push((self.chain(&arm.body, destination)?, Some(chance)));
                }
                self.diamond(task, chain, name, paths);
            }
            Kind::Loop { counts, body, .. } => {
                self.repeat(chain, name, counts.mean(), body, destination)?
            }
            Kind::Fork(strands) => self.fork(chain, name, strands, destination)?,
            Kind::Pool { owner, pool, size, releases, .. } => {
                let semaphore = self.semaphore(*owner, pool, *size)?;
                let entry =
                    self.network.tasks[semaphore].entries[usize::from(*releases)].name.clone();
                self.append(task, chain, calling(name, entry, 1.0, true));
            }
            Kind::Set(_) => {}
        }
        Ok(())
    }

    /// A demand on another processor than the task's own is a call to a task there.
    fn work(
        &mut self,
        task: usize,
        chain: &mut Chain,
        name: &str,
        processor: usize,
        time: Moments,
    ) {
        if time.mean() == 0.0 {
            return;
        }
        let mut activity = working(name, time);
        if processor != self.network.tasks[task].processor {
            let device = self.network.processors[processor].name.clone();
            let make = |it: &mut Self| it.task(&device, processor, TaskKind::Infinite, 1);
            let server = self.once(self.architecture, usize::MAX - processor, make);
            let entry = self.simple_entry(server, &format!("{device} {name}"), activity);
            activity = calling(name, entry, 1.0, true);
        }
        self.append(task, chain, activity);
    }

    fn call(&mut self, caller: usize, chain: &mut Chain, name: &str, call: &Call) -> Result<()> {
        let architecture = self.architecture;
        let component = &architecture.components[&architecture.instances[call.instance].component];
        let (title, home) =
            (format!("{} {}", component.name, call.service.name), self.home(call.instance)?);
        let task = self
            .once(call.service, call.instance, |it| it.task(&title, home, TaskKind::Infinite, 1));
        let body = self.chain(&call.body, Destination { task, home })?;
        let entry = self.entry(task, &title, body, true);
        self.cross(caller, chain, call.crossing.as_ref(), 0);
        self.append(caller, chain, calling(name, entry, 1.0, true));
        self.cross(caller, chain, call.crossing.as_ref(), 1);
        Ok(())
    }

    fn cross(&mut self, task: usize, chain: &mut Chain, crossing: Option<&Crossing>, way: usize) {
        let Some(Crossing { link, delay, transfers, .. }) = crossing else { return };
        if transfers[way].mean() > 0.0 {
            let wire = self.once(*link, 0, |it| it.processor(&link.name, Scheduling::Fcfs, 1));
            self.work(task, chain, ["request", "reply"][way], wire, transfers[way]);
        }
        self.work(task, chain, &format!("{} latency", link.name), Self::DELAY, *delay);
    }

    /// A mean of 2.3 is two rounds and then a chance of one more. An LQN's own loop would be
    /// geometric, which varies far more than most loops do.
    fn repeat(
        &mut self,
        chain: &mut Chain,
        name: &str,
        mean: f64,
        body: &[Node],
        destination: Destination,
    ) -> Result<()> {
        if mean == 0.0 || mean == 1.0 {
            return self.extend(chain, if mean == 0.0 { &[] } else { body }, destination);
        }
        let entry = self.helper(name, body, destination.home, true)?;
        if mean > 1.0 {
            self.append(destination.task, chain, calling(name, entry.clone(), mean.floor(), true));
        }
        if mean.fract() > 0.0 {
            let mut more = Chain::default();
            self.append(destination.task, &mut more, calling(name, entry, 1.0, true));
            let paths =
                vec![(more, Some(mean.fract())), (Chain::default(), Some(1.0 - mean.fract()))];
            self.diamond(destination.task, chain, name, paths);
        }
        Ok(())
    }

    /// `lqsim` needs each fork in a task of its own, with a branch written out for each copy.
    fn fork(
        &mut self,
        chain: &mut Chain,
        name: &str,
        strands: &[Strand],
        destination: Destination,
    ) -> Result<()> {
        let mut awaited: Vec<String> = Vec::new();
        for strand in strands.iter().filter(|strand| strand.counts.mean() > 0.0) {
            let copies = whole(strand.counts, "the number of parallel copies")?;
            self.branches += copies as usize;
            if self.branches > MAX_BRANCHES {
                return Err(Error::input(format!("the forks have over {MAX_BRANCHES} branches"))
                    .remedy("model fewer and longer tasks"));
            }
            let entry = self.helper(
                &format!("{name} branch"),
                &strand.body,
                destination.home,
                strand.awaited,
            )?;
            match strand.awaited {
                true => awaited.extend(std::iter::repeat_n(entry, copies as usize)),
                false => {
                    _ = self.append(destination.task, chain, calling(name, entry, copies, false))
                }
            }
        }
        if awaited.len() > 1 {
            let task = self.task(name, Self::DELAY, TaskKind::Infinite, 1);
            let (mut paths, mut own) = (Vec::new(), Chain::default());
            for entry in std::mem::take(&mut awaited) {
                let mut path = Chain::default();
                self.append(task, &mut path, calling("branch", entry, 1.0, true));
                paths.push((path, None));
            }
            self.diamond(task, &mut own, name, paths);
            awaited.push(self.entry(task, name, own, true));
        }
        if let Some(entry) = awaited.pop() {
            self.append(destination.task, chain, calling(name, entry, 1.0, true));
        }
        Ok(())
    }

    fn semaphore(&mut self, owner: usize, pool: &Pool, size: Moments) -> Result<usize> {
        let tokens = whole(size, &format!("the capacity of `{}`", pool.name))? as u32;
        if tokens == 0 {
            return Err(Error::input(format!("`{}` has no capacity", pool.name))
                .remedy("give it 1 or more"));
        }
        Ok(self.once(pool, owner, |it| {
            let task =
                it.task(&pool.name, Self::DELAY, TaskKind::Semaphore { starts_free: true }, tokens);
            for operation in ["acquire", "release"] {
                it.simple_entry(task, &format!("{} {operation}", pool.name), idle(""));
            }
            it.network.tasks[task].entries[1].signals = true;
            task
        }))
    }
}
