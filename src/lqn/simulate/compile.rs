//! Checks a network's names and numbers, and turns its entries and activities into instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::NEGLIGIBLE_QUANTUM;
use super::draw::Draw;
use super::program::{Discipline, EntryCode, Label, Op, Program};
use crate::error::{Error, Result};
use crate::lqn::network::{
    Activity, Demands, Entry, Network, Processor, Scheduling, Task, TaskKind,
};

const MAX_CLIENTS: u64 = 500_000;
/// How far probabilities that people rounded may be from adding up.
pub const ROUNDING: f64 = 0.002;

pub struct Compiler<'a> {
    pub network: &'a Network,
    pub program: Program,
    entries: FxHashMap<&'a str, u32>,
}

pub fn compile(network: &Network) -> Result<Program> {
    check(network)?;
    let entries = network.entries().zip(0..).map(|((_, it), at)| (&*it.name, at)).collect();
    let mut compiler = Compiler { network, program: Program::default(), entries };
    let program = &mut compiler.program;
    let processors = network.processors.iter().zip(network.shortest_slices());
    program.disciplines = processors.map(|(it, shortest)| discipline(it, shortest)).collect();
    for (task, entry) in network.entries() {
        let (start, &Entry { priority, signals, .. }) = (program.label(), entry);
        let code = EntryCode { task: task as u32, start, priority, signals, forwards: Vec::new() };
        program.entries.push(code);
    }
    for task in &network.tasks {
        compiler.task(task).map_err(|error| error.at(format!("task `{}`", task.name)))?;
    }
    compiler.program.ops.push(Op::End);
    Ok(compiler.program)
}

pub fn distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = FxHashSet::default();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::input(format!("two {what} are called `{name}`"))
            .remedy("give each its own name")),
        None => Ok(()),
    }
}

fn check(network: &Network) -> Result<()> {
    distinct("processors", network.processors.iter().map(|it| &it.name))?;
    distinct("tasks", network.tasks.iter().map(|it| &it.name))?;
    distinct("entries", network.entries().map(|(_, it)| &it.name))?;
    let references = network.tasks.iter().filter(|task| task.is_reference());
    let clients: u64 = references.map(|task| u64::from(task.multiplicity)).sum();
    if clients > MAX_CLIENTS {
        return Err(Error::input(format!("{clients} clients are over the limit of {MAX_CLIENTS}"))
            .remedy("model so many as open arrivals"));
    }
    if clients == 0 && network.entries().all(|(_, entry)| entry.arrival_rate == 0.0) {
        return Err(Error::input("nothing drives the model")
            .remedy("add a reference task, or an entry with an open arrival rate"));
    }
    Ok(())
}

fn discipline(processor: &Processor, shortest_slice: f64) -> Discipline {
    let queue =
        |quantum, by_priority, preempts| Discipline::Queue { quantum, by_priority, preempts };
    match processor.scheduling {
        Scheduling::Infinite => Discipline::Delay,
        Scheduling::Sharing if processor.quantum <= shortest_slice * NEGLIGIBLE_QUANTUM => {
            Discipline::Even
        }
        Scheduling::Sharing => queue(processor.quantum, false, false),
        Scheduling::Fcfs => queue(f64::INFINITY, false, false),
        Scheduling::HeadOfLine => queue(f64::INFINITY, true, false),
        Scheduling::Preemptive => queue(f64::INFINITY, true, true),
    }
}

impl Compiler<'_> {
    pub fn entry(&self, name: &str) -> Result<u32> {
        self.entries.get(name).copied().ok_or_else(|| {
            Error::input(format!("there is no entry `{name}`")).remedy("check the spelling")
        })
    }

    pub fn start_of(&self, entry: &Entry) -> Result<Label> {
        Ok(self.program.entries[self.entry(&entry.name)? as usize].start)
    }

    fn callee(&self, name: &str) -> Result<u32> {
        let entry = self.entry(name)?;
        if self.network.tasks[self.program.entries[entry as usize].task as usize].is_reference() {
            return Err(Error::input(format!("`{name}` belongs to a reference task"))
                .remedy("send requests only to servers"));
        }
        Ok(entry)
    }

    fn task(&mut self, task: &Task) -> Result<()> {
        let signals = task.entries.iter().filter(|entry| entry.signals).count();
        let is_semaphore = matches!(task.kind, TaskKind::Semaphore { .. });
        if task.entries.is_empty() {
            return Err(Error::input("it has no entry").remedy("add one, or remove the task"));
        }
        if signals != usize::from(is_semaphore) || (is_semaphore && task.entries.len() != 2) {
            return Err(Error::input("its entries do not suit its scheduling")
                .remedy("a semaphore, and nothing else, has one `wait` and one `signal` entry"));
        }
        let cycle = match task.kind {
            TaskKind::Reference { think, .. } => Some(self.client_cycle(task, think)?),
            _ => None,
        };
        self.program.cycles.push(cycle);
        for entry in &task.entries {
            self.entry_code(task, entry).map_err(|it| it.at(format!("entry `{}`", entry.name)))?;
        }
        self.graph(task)
    }

    fn client_cycle(&mut self, task: &Task, think: f64) -> Result<Label> {
        let cycle = self.program.label_here();
        self.program.ops.extend((think > 0.0).then_some(Op::Think(Draw::Exponential(think))));
        let labels: Vec<Label> = task.entries.iter().map(|_| self.program.label()).collect();
        if labels.len() > 1 {
            self.program.choose(labels[1..].iter().map(|it| (*it, 1.0)), labels.len() as f64);
        }
        for (entry, label) in task.entries.iter().zip(labels) {
            self.program.place(label);
            self.program.ops.push(Op::Begin(self.entry(&entry.name)?));
        }
        Ok(cycle)
    }

    fn entry_code(&mut self, task: &Task, entry: &Entry) -> Result<()> {
        let own = self.entry(&entry.name)?;
        if entry.arrival_rate > 0.0 {
            self.callee(&entry.name)?;
        }
        let mut sum = 0.0;
        for (to, probability) in &entry.forwards {
            sum += probability;
            let to = self.callee(to)?;
            self.program.entries[own as usize].forwards.push((sum, to));
        }
        if sum > 1.0 + ROUNDING {
            return Err(Error::input(format!("its forwarding probabilities add up to {sum}"))
                .remedy("make them add up to 1 or less"));
        }
        if entry.start.is_some() == entry.phases.iter().any(Option::is_some) {
            return Err(Error::input("it needs either phases or an activity that is bound to it")
                .remedy("give it one of the two"));
        }
        if entry.start.is_some() {
            return Ok(());
        }
        self.program.place(self.start_of(entry)?);
        let last = entry.phases.iter().rposition(Option::is_some).unwrap_or(0);
        for (index, phase) in entry.phases[..=last].iter().enumerate() {
            match index {
                1 => self.program.ops.push(Op::Reply(own)),
                2 => self.program.ops.push(Op::ThirdPhase),
                _ => {}
            }
            phase.iter().try_for_each(|activity| self.activity(task, activity))?;
        }
        self.program.ops.push(Op::End);
        Ok(())
    }

    pub fn activity(&mut self, task: &Task, activity: &Activity) -> Result<()> {
        let mut calls = Vec::new();
        for call in &activity.calls {
            let entry = self.callee(&call.entry)?;
            let op = if call.waits { Op::Call(entry) } else { Op::Send(entry) };
            calls.extend((call.mean > 0.0).then_some((op, call.mean)));
        }
        let demands = match task.kind {
            TaskKind::Reference { demands, .. } => demands,
            _ => Demands::ByVariation,
        };
        let mean = activity.slice() / self.network.processors[task.processor].speed;
        let slice = (mean > 0.0).then(|| Op::Compute(Draw::new(mean, activity.variation, demands)));
        let program = &mut self.program;
        if activity.think > 0.0 {
            program.ops.push(Op::Think(Draw::Exponential(activity.think)));
        }
        let queues = matches!(program.disciplines[task.processor], Discipline::Queue { .. });
        if queues && (slice.is_some() || !calls.is_empty()) {
            program.ops.push(Op::Requeue);
        }
        let top = program.label_here();
        program.ops.extend(slice.clone());
        if activity.exact_calls || calls.is_empty() {
            for (call, times) in calls {
                let from = program.ops.len() as u32;
                program.ops.extend([call].into_iter().chain(slice.clone()));
                program
                    .ops
                    .extend((times > 1.0).then_some(Op::Repeat { times: times as u32, from }));
            }
        } else {
            let done = program.label();
            let labelled: Vec<_> = calls.iter().map(|(_, mean)| (program.label(), *mean)).collect();
            program.choose(labelled.clone(), 1.0 + calls.iter().map(|it| it.1).sum::<f64>());
            program.ops.push(Op::Jump(done));
            for ((call, _), (label, _)) in calls.into_iter().zip(labelled) {
                program.place(label);
                program.ops.extend([call, Op::Jump(top)]);
            }
            program.place(done);
        }
        for entry in &activity.replies {
            self.program.ops.push(Op::Reply(self.entry(entry)?));
        }
        Ok(())
    }
}
