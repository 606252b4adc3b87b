//! Follows a scenario's calls through the connectors, and finds the devices that they use.

use std::collections::BTreeSet;

use super::tree::{Arm, Assignments, Call, Crossing, Device, Kind, Moments, Node, Strand};
use crate::error::{Error, Result};
use crate::lqn::architecture::{
    self, Action, Architecture, Component, Connectors, Container, DELAY, Scenario, Step,
};
use crate::lqn::expression::{Deck, Expression};
use crate::warning::{Warning, WarningKind};

const MAX_NODES: usize = 50_000;
const MAX_DEPTH: usize = 100;

pub struct Unfolder<'a> {
    architecture: &'a Architecture,
    pub nodes: usize,
    /// The services that are being unfolded, outermost first.
    calling: Vec<(usize, &'a str)>,
    unlinked: BTreeSet<[&'a str; 2]>,
}

/// Where steps run; users run in no instance.
#[derive(Clone, Copy)]
struct Placement<'a> {
    connectors: &'a Connectors,
    instance: Option<(usize, &'a Component)>,
    container: Option<(&'a String, &'a Container)>,
    depth: usize,
}

fn incomplete(cause: impl std::fmt::Display) -> Error {
    Error::input(cause).remedy("complete the model")
}

fn parsed(assignments: &architecture::Assignments) -> Result<Assignments> {
    assignments
        .iter()
        .map(|(name, text)| Ok((name.as_str().into(), Expression::parse(text)?)))
        .collect()
}

/// Names the step in an error that has no place yet.
pub fn at_step(step: &Step, error: Error) -> Error {
    match error.place {
        Some(_) => error,
        None => error.at(format!("{}, `{}`", step.place, step.name)),
    }
}

impl<'a> Unfolder<'a> {
    pub fn new(architecture: &'a Architecture) -> Self {
        Self { architecture, nodes: 0, calling: Vec::new(), unlinked: BTreeSet::new() }
    }

    pub fn scenario(&mut self, scenario: &'a Scenario) -> Result<Vec<Node<'a>>> {
        let placement = Placement {
            connectors: &scenario.connectors,
            instance: None,
            container: None,
            depth: 0,
        };
        self.steps(&scenario.steps, placement)
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let warning = |[from, to]: &[&str; 2]| {
            let message =
                format!("no link joins `{from}` and `{to}`, so calls between them take no time");
            Warning::new(WarningKind::UnlinkedContainers, message)
        };
        self.unlinked.iter().map(warning).collect()
    }

    fn steps(&mut self, steps: &'a [Step], placement: Placement<'a>) -> Result<Vec<Node<'a>>> {
        self.nodes += steps.len();
        if self.nodes > MAX_NODES || placement.depth > MAX_DEPTH {
            return Err(Error::input(format!(
                "the calls unfold to over {MAX_NODES} steps, or over {MAX_DEPTH} levels"
            ))
            .remedy("put repeated calls in a loop"));
        }
        let placement = Placement { depth: placement.depth + 1, ..placement };
        let node = |step: &'a Step| {
            Ok(Node {
                step,
                kind: self.kind(&step.action, placement).map_err(|it| at_step(step, it))?,
            })
        };
        steps.iter().map(node).collect()
    }

    fn kind(&mut self, action: &'a Action, placement: Placement<'a>) -> Result<Kind<'a>> {
        let none = Moments::default();
        Ok(match action {
            Action::Demand { resource: kind, amount } => {
                let device = placement.container.and_then(|(_, container)| {
                    Some(Device { container, kind, resource: container.resources.get(kind)? })
                });
                if device.is_none() && kind != DELAY {
                    let name = placement.container.map_or("a user", |(_, it)| &it.name);
                    return Err(incomplete(format!("it needs a {kind}, which `{name}` lacks")));
                }
                let rate = Expression::parse(device.map_or("1", |it| &it.resource.rate))?;
                Kind::Demand { device, amount: Expression::parse(amount)?, rate, time: none }
            }
            Action::Call { role, signature, inputs, outputs } => {
                let call = self.call(role, signature, placement)?;
                Kind::Call(Box::new(Call {
                    inputs: parsed(inputs)?,
                    outputs: parsed(outputs)?,
                    ..call
                }))
            }
            Action::Branch(arms) => {
                let arms = arms.iter().map(|arm| {
                    let body = self.steps(&arm.steps, placement)?;
                    Ok(Arm { when: Expression::parse(&arm.when)?, weight: 0.0, body })
                });
                Kind::Branch(arms.collect::<Result<_>>()?, Deck::default())
            }
            Action::Loop { count, steps } => Kind::Loop {
                count: Expression::parse(count)?,
                counts: none,
                body: self.steps(steps, placement)?,
            },
            Action::Fork(strands) => {
                let strands = strands.iter().map(|it| {
                    let (copies, body) =
                        (Expression::parse(&it.copies)?, self.steps(&it.steps, placement)?);
                    Ok(Strand { copies, counts: none, awaited: it.awaited, body })
                });
                Kind::Fork(strands.collect::<Result<_>>()?)
            }
            Action::Acquire(id) | Action::Release(id) => {
                let found =
                    placement.instance.and_then(|(owner, it)| Some((owner, it.pools.get(id)?)));
                let (owner, pool) = found
                    .ok_or_else(|| incomplete("its passive resource is not its component's"))?;
                let (capacity, releases) =
                    (Expression::parse(&pool.capacity)?, matches!(action, Action::Release(_)));
                Kind::Pool { owner, pool, capacity, size: none, releases }
            }
            Action::Set(assignments) => Kind::Set(parsed(assignments)?),
        })
    }

    fn call(&mut self, role: &str, signature: &'a str, from: Placement<'a>) -> Result<Call<'a>> {
        let Architecture { instances, components, containers, .. } = self.architecture;
        let connected = from.connectors.get(role).and_then(|index| {
            let instance = instances.get(*index)?;
            Some((*index, instance, components.get(&instance.component)?))
        });
        let (index, instance, component) = connected.ok_or_else(|| {
            Error::input("no connector leads from its role to a component")
                .remedy("connect the role, or name the usage model that belongs to this allocation")
        })?;
        let name = &component.name;
        let service = component.services.get(signature);
        let service = service.ok_or_else(|| incomplete(format!("`{name}` has no SEFF for it")))?;
        let container = instance.container.as_ref().and_then(|id| containers.get_key_value(id));
        let container =
            container.ok_or_else(|| incomplete(format!("`{name}` is not allocated")))?;
        if self.calling.contains(&(index, signature)) {
            return Err(Error::input(format!("recursion into `{name}` is not supported"))
                .remedy("write it as a loop"));
        }
        let placement = Placement {
            connectors: &instance.connectors,
            instance: Some((index, component)),
            container: Some(container),
            ..from
        };
        self.calling.push((index, signature));
        let body = self.steps(&service.steps, placement)?;
        self.calling.pop();
        let crossing = match from.container.filter(|(id, _)| *id != container.0) {
            Some(from) => self.crossing([from, container])?,
            None => None,
        };
        let (parameters, inputs, outputs) = (parsed(&instance.parameters)?, Vec::new(), Vec::new());
        Ok(Call { instance: index, service, parameters, inputs, outputs, crossing, body })
    }

    fn crossing(&mut self, ends: [(&String, &'a Container); 2]) -> Result<Option<Crossing<'a>>> {
        let mut links = self.architecture.links.iter();
        let Some(link) = links.find(|it| ends.iter().all(|(id, _)| it.containers.contains(id)))
        else {
            self.unlinked.insert(ends.map(|(_, container)| container.name.as_str()));
            return Ok(None);
        };
        let (latency, throughput) =
            (Expression::parse(&link.latency)?, Expression::parse(&link.throughput)?);
        let (delay, transfers) = Default::default();
        Ok(Some(Crossing { link, latency, throughput, delay, transfers }))
    }
}
