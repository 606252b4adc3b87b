//! Adds processors, tasks and entries to a network, each once and under a name of its own.

use rustc_hash::FxHashMap;

use super::tree::Device;
use crate::error::{Error, Result};
use crate::lqn::architecture::{Architecture, CPU, Policy};
use crate::lqn::network::{
    Activity, Call, Entry, Network, Precedence, Processor, Scheduling, Successors, Task, TaskKind,
};

pub struct Builder<'a> {
    pub architecture: &'a Architecture,
    pub network: Network,
    /// How often each name was asked for, among its own kind.
    names: FxHashMap<(&'static str, String), u32>,
    /// Processors and tasks, by the address of what they stand for and by an instance.
    made: FxHashMap<(usize, usize), usize>,
    pub branches: usize,
}

/// Activities in a row, of which only the ends are still to be connected.
#[derive(Default)]
pub struct Chain {
    pub first: Option<usize>,
    pub last: Option<usize>,
}

pub fn calling(name: &str, entry: String, times: f64, waits: bool) -> Activity {
    let calls = vec![Call { entry, mean: times, waits }];
    Activity { calls, exact_calls: true, ..idle(name) }
}

pub fn idle(name: &str) -> Activity {
    Activity { name: name.to_owned(), variation: 1.0, ..Activity::default() }
}

impl<'a> Builder<'a> {
    pub fn new(architecture: &'a Architecture) -> Self {
        let network = Network { name: architecture.name.clone(), ..Network::default() };
        let (names, made) = Default::default();
        let mut builder = Self { architecture, network, names, made, branches: 0 };
        builder.processor("delay", Scheduling::Infinite, 1);
        builder
    }

    /// The infinite processor, for pure delays and for steps that only call.
    pub const DELAY: usize = 0;

    /// In the letters that every LQN tool accepts.
    pub fn name(&mut self, kind: &'static str, wanted: &str) -> String {
        let words = wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let mut name = words.collect::<Vec<_>>().join("_");
        name.truncate(100);
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert(0, '_');
        }
        let uses = self.names.entry((kind, name.clone())).or_default();
        *uses += 1;
        // No wanted name has two underscores in a row.
        if *uses == 1 { name } else { format!("{name}__{uses}") }
    }

    /// Makes something once for each `subject` and `instance`.
    pub fn once<T>(
        &mut self,
        subject: &T,
        instance: usize,
        make: impl FnOnce(&mut Self) -> usize,
    ) -> usize {
        let key = (std::ptr::from_ref(subject).addr(), instance);
        self.made.get(&key).copied().unwrap_or_else(|| {
            let index = make(self);
            *self.made.entry(key).or_insert(index)
        })
    }

    pub fn processor(&mut self, name: &str, scheduling: Scheduling, multiplicity: u32) -> usize {
        let name = self.name("processor", name);
        self.network.processors.push(Processor {
            name,
            scheduling,
            multiplicity,
            speed: 1.0,
            quantum: 0.0,
        });
        self.network.processors.len() - 1
    }

    pub fn device(&mut self, Device { container, kind, resource }: Device) -> Result<usize> {
        let name = format!("{} {kind}", container.name);
        let scheduling = match resource.policy {
            Policy::Delay => return Ok(Self::DELAY),
            _ if resource.replicas == 0 => {
                return Err(
                    Error::input(format!("`{name}` has no replicas")).remedy("give it 1 or more")
                );
            }
            Policy::Fcfs => Scheduling::Fcfs,
            Policy::ProcessorSharing => Scheduling::Sharing,
        };
        Ok(self.once(resource, 0, |it| it.processor(&name, scheduling, resource.replicas)))
    }

    /// The processor of an instance's tasks. On an FCFS one, a task would queue even to make a
    /// call, which a Palladio component does not; its demands then go there as calls.
    pub fn home(&mut self, instance: usize) -> Result<usize> {
        let Architecture { instances, containers, .. } = self.architecture;
        let container = instances[instance].container.as_ref().and_then(|id| containers.get(id));
        let device = container.and_then(|container| {
            let resources = &container.resources;
            let shared = resources.iter().find(|(_, it)| it.policy == Policy::ProcessorSharing);
            let (kind, resource) = resources.get_key_value(CPU).or(shared)?;
            (resource.policy != Policy::Fcfs).then_some(Device { container, kind, resource })
        });
        device.map_or(Ok(Self::DELAY), |device| self.device(device))
    }

    pub fn task(
        &mut self,
        name: &str,
        processor: usize,
        kind: TaskKind,
        multiplicity: u32,
    ) -> usize {
        let name = self.name("task", name);
        self.network.tasks.push(Task { name, processor, kind, multiplicity, ..Task::default() });
        self.network.tasks.len() - 1
    }

    /// An entry that is one activity.
    pub fn simple_entry(&mut self, task: usize, name: &str, activity: Activity) -> String {
        let name = self.name("entry", name);
        let phases = [Some(Activity { name: format!("{name}_ph1"), ..activity }), None, None];
        self.network.tasks[task].entries.push(Entry {
            name: name.clone(),
            phases,
            ..Entry::default()
        });
        name
    }

    /// An entry that runs a chain of its task, and replies at the end if callers wait.
    pub fn entry(&mut self, task: usize, name: &str, mut chain: Chain, replies: bool) -> String {
        let [first, last] = self.ends(task, &mut chain);
        let activities = &mut self.network.tasks[task].activities;
        if let Some(only) = activities.pop_if(|it| first == last && it.name == first) {
            return self.simple_entry(task, name, only);
        }
        let name = self.name("entry", name);
        let task = &mut self.network.tasks[task];
        task.activities[chain.last.unwrap_or(0)].replies.extend(replies.then(|| name.clone()));
        task.entries.push(Entry { name: name.clone(), start: Some(first), ..Entry::default() });
        name
    }

    /// The names of a chain's first and last activities; an empty one is given an idle activity.
    pub fn ends(&mut self, task: usize, chain: &mut Chain) -> [String; 2] {
        if chain.first.is_none() {
            self.append(task, chain, idle("nothing"));
        }
        [chain.first, chain.last]
            .map(|at| self.network.tasks[task].activities[at.unwrap_or(0)].name.clone())
    }

    pub fn append(&mut self, task: usize, chain: &mut Chain, activity: Activity) -> String {
        let name = self.name("activity", &activity.name);
        let Task { activities, precedences, .. } = &mut self.network.tasks[task];
        if let Some(last) = chain.last.replace(activities.len()) {
            let (before, after) =
                (vec![activities[last].name.clone()], Successors::One(Some(name.clone())));
            precedences.push(Precedence { before, quorum: None, after });
        }
        chain.first = chain.first.or(chain.last);
        activities.push(Activity { name: name.clone(), ..activity });
        name
    }

    /// Appends paths that part and meet again: all of them, or one by its chance.
    pub fn diamond(
        &mut self,
        task: usize,
        chain: &mut Chain,
        name: &str,
        paths: Vec<(Chain, Option<f64>)>,
    ) {
        let before = vec![self.append(task, chain, idle(name))];
        let chances: Option<Vec<f64>> = paths.iter().map(|(_, chance)| *chance).collect();
        let (firsts, lasts): (Vec<String>, Vec<String>) =
            paths.into_iter().map(|(mut path, _)| self.ends(task, &mut path).into()).unzip();
        let quorum = chances.is_none().then_some(lasts.len() as u32);
        let after = match chances {
            Some(chances) => Successors::Or(firsts.into_iter().zip(chances).collect()),
            None => Successors::And(firsts),
        };
        chain.last = None;
        let end = Successors::One(Some(self.append(task, chain, idle(&format!("{name} end")))));
        self.network.tasks[task].precedences.extend([
            Precedence { before, quorum: None, after },
            Precedence { before: lasts, quorum, after: end },
        ]);
    }
}
