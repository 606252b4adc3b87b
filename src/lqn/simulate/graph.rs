//! Turns a task's activity graph into instructions, each activity after those that lead to it.

use rustc_hash::FxHashMap;

use super::compile::{Compiler, ROUNDING, distinct};
use super::program::{Fork, Label, Op};
use crate::error::{Error, Result};
use crate::lqn::network::{Precedence, Successors, Task, TaskKind};

/// What an activity runs inside of, which decides what happens when nothing follows it.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Request,
    /// An index into `Graph::forks`.
    Branch(usize),
    Loop(Label),
}

#[derive(Clone, Copy)]
struct Path {
    scope: Scope,
    /// The activity that began it.
    origin: usize,
}

struct OpenFork {
    id: usize,
    outer: Scope,
    /// Where the forking thread goes on; `None` once a join has taken it.
    resumes: Option<Label>,
}

struct Graph<'a> {
    task: &'a Task,
    indices: FxHashMap<&'a String, usize>,
    labels: Vec<Label>,
    due: Vec<(usize, Path)>,
    forks: Vec<OpenFork>,
}

impl Graph<'_> {
    fn index(&self, name: &String) -> Result<usize> {
        self.indices.get(name).copied().ok_or_else(|| {
            Error::input(format!("it has no activity `{name}`")).remedy("check the spelling")
        })
    }

    fn follow(&mut self, name: &String, path: Path) -> Result<Label> {
        let index = self.index(name)?;
        self.due.push((index, path));
        Ok(self.labels[index])
    }
}

fn ending(scope: Scope) -> Op {
    match scope {
        Scope::Loop(again) => Op::Jump(again),
        Scope::Request | Scope::Branch(_) => Op::End,
    }
}

fn twice(name: &str, how: &str) -> Error {
    Error::input(format!("activity `{name}` {how} twice"))
        .remedy("list all that meet or part there in one precedence")
}

impl Compiler<'_> {
    pub fn graph(&mut self, task: &Task) -> Result<()> {
        distinct("activities", task.activities.iter().map(|it| &it.name))?;
        let mut graph = Graph {
            task,
            indices: task.activities.iter().map(|it| &it.name).zip(0..).collect(),
            labels: task.activities.iter().map(|_| self.program.label()).collect(),
            due: Vec::new(),
            forks: Vec::new(),
        };
        let count = task.activities.len();
        let (mut leads_to, mut is_led_to) = (vec![None; count], vec![false; count]);
        for (index, precedence) in task.precedences.iter().enumerate() {
            for name in &precedence.before {
                if leads_to[graph.index(name)?].replace(index).is_some() {
                    return Err(twice(name, "is left"));
                }
            }
            for name in precedence.after.names() {
                if std::mem::replace(&mut is_led_to[graph.index(name)?], true) {
                    return Err(twice(name, "is reached"));
                }
            }
        }
        for entry in &task.entries {
            let Some(start) = &entry.start else { continue };
            let first = graph.index(start)?;
            if is_led_to[first] {
                return Err(twice(start, "is reached"));
            }
            graph.labels[first] = self.start_of(entry)?;
        }
        let roots = (0..count).rev().filter(|index| !is_led_to[*index]);
        graph.due.extend(roots.map(|origin| (origin, Path { scope: Scope::Request, origin })));

        let mut inputs: Vec<(Label, Vec<Path>)> =
            task.precedences.iter().map(|_| (self.program.label(), Vec::new())).collect();
        let mut is_written = vec![false; count];
        while let Some((index, path)) = graph.due.pop() {
            is_written[index] = true;
            self.program.place(graph.labels[index]);
            self.activity(task, &task.activities[index])?;
            let Some(next) = leads_to[index] else {
                self.program.ops.push(ending(path.scope));
                continue;
            };
            let (precedence, (label, paths)) = (&task.precedences[next], &mut inputs[next]);
            self.program.ops.push(Op::Jump(*label));
            paths.push(path);
            if paths.len() == precedence.before.len() {
                self.program.place(*label);
                self.join(&mut graph, precedence, paths)
                    .and_then(|path| self.split(&mut graph, &precedence.after, path))
                    .map_err(|error| error.at(format!("after `{}`", precedence.before[0])))?;
            }
        }
        if let Some(index) = is_written.iter().position(|written| !written) {
            let name = &task.activities[index].name;
            return Err(Error::input(format!("activity `{name}` is in or after a cycle"))
                .remedy("repeat activities with post-LOOP"));
        }
        for OpenFork { outer, resumes, .. } in graph.forks {
            let Some(label) = resumes else { continue };
            self.program.place(label);
            self.program.ops.push(ending(outer));
        }
        Ok(())
    }

    fn join(&mut self, graph: &mut Graph, precedence: &Precedence, paths: &[Path]) -> Result<Path> {
        let (first, inputs) = (paths[0], paths.len() as u32);
        let shares_scope = paths.iter().all(|path| path.scope == first.scope);
        let Some(quorum) = precedence.quorum.filter(|_| inputs > 1 || first.is_branch()) else {
            if !shares_scope && paths.iter().any(|path| matches!(path.scope, Scope::Loop(_))) {
                return Err(Error::input("a loop's body joins a path from outside it")
                    .remedy("let the body end, and go on from the loop's `end`"));
            }
            return Ok(if shares_scope { first } else { Path { scope: Scope::Request, ..first } });
        };
        let program = &mut self.program;
        if let (Scope::Branch(index), true) = (first.scope, shares_scope) {
            let open = &mut graph.forks[index];
            let fork = &mut program.forks[open.id];
            if let Some(resumes) = open.resumes.take_if(|_| fork.branches.len() == paths.len()) {
                fork.quorum = quorum;
                program.ops.push(Op::End);
                program.place(resumes);
                return Ok(Path { scope: open.outer, ..first });
            }
        }
        let id = program.joins;
        program.joins += 1;
        if paths.iter().all(|path| path.origin == first.origin) {
            program.ops.push(Op::Join { id, quorum, inputs });
        } else if graph.task.multiplicity == 1
            && matches!(graph.task.kind, TaskKind::Fcfs | TaskKind::HeadOfLine)
        {
            program.ops.push(Op::Meet { id, inputs });
        } else {
            return Err(Error::input("a join of different entries needs a server of one thread")
                .remedy("give the task a multiplicity of 1, or join the branches of one fork"));
        }
        Ok(Path { scope: Scope::Request, ..first })
    }

    fn split(&mut self, graph: &mut Graph, after: &Successors, path: Path) -> Result<()> {
        let program = &mut self.program;
        let labelled = |graph: &mut Graph, list: &[(String, f64)], path| {
            let label = |(name, weight): &(String, f64)| Ok((graph.follow(name, path)?, *weight));
            let total: f64 = list.iter().map(|(_, weight)| weight).sum();
            list.iter().map(label).collect::<Result<Vec<_>>>().map(|labels| (labels, total))
        };
        let onward = |graph: &mut Graph, next: &Option<String>| match next {
            Some(name) => graph.follow(name, path).map(Op::Jump),
            None => Ok(ending(path.scope)),
        };
        let last = match after {
            Successors::One(next) => onward(graph, next)?,
            Successors::Or(branches) => {
                let (mut labels, total) = labelled(graph, branches, path)?;
                let Some((last, _)) = labels.pop().filter(|_| (total - 1.0).abs() <= ROUNDING)
                else {
                    return Err(Error::input(format!("the probabilities add up to {total}"))
                        .remedy("make them add up to 1"));
                };
                program.choose(labels, total);
                Op::Jump(last)
            }
            Successors::Loop { bodies, end } => {
                let inside = Path { scope: Scope::Loop(program.label_here()), ..path };
                let (labels, total) = labelled(graph, bodies, inside)?;
                program.choose(labels, total + 1.0);
                onward(graph, end)?
            }
            Successors::And(names) if names.is_empty() => ending(path.scope),
            Successors::And(names) => {
                let inside = Path { scope: Scope::Branch(graph.forks.len()), ..path };
                let branches = names.iter().map(|name| graph.follow(name, inside));
                let branches = branches.collect::<Result<_>>()?;
                let (id, resumes) = (program.forks.len(), program.label());
                program.forks.push(Fork { branches, quorum: names.len() as u32 });
                graph.forks.push(OpenFork { id, outer: path.scope, resumes: Some(resumes) });
                program.ops.push(Op::Fork(id as u32));
                Op::Jump(resumes)
            }
        };
        program.ops.push(last);
        Ok(())
    }
}

impl Path {
    fn is_branch(self) -> bool {
        matches!(self.scope, Scope::Branch(_))
    }
}
