//! Reads the steps of a service or of a usage scenario.

use rustc_hash::FxHashSet;

use super::hardware::resource_type;
use super::node::Node;
use crate::error::Result;
use crate::lqn::architecture::{Action, Arm, Assignments, DELAY, Step, Strand};

/// Palladio's forks have a fixed number of behaviours. One whose only step is a loop with a name
/// that begins like this runs the loop's body that many times side by side.
const PARALLEL: &str = "parallel";

/// The actions from the start to the stop, in order.
pub fn steps(behaviour: Node) -> Result<Vec<Step>> {
    behaviour.only(&["steps", "actions", "describedService"])?;
    let actions: Vec<Node> = behaviour.all("steps").chain(behaviour.all("actions")).collect();
    let is_marker = |it: &Node| ["Start", "StartAction", "Stop", "StopAction"].contains(&it.kind());
    let mut next =
        actions.iter().copied().find(|it| is_marker(it) && it.kind().starts_with("Start"));
    let (mut steps, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(node) = next {
        if !seen.insert(node.id()) {
            return Err(node.error(format!("`{}` is its own successor, in the end", node.name())));
        }
        let found = if is_marker(&node) { work(node)? } else { actions_of(node)? };
        steps.extend(found.into_iter().map(|action| step(node, action)));
        next = node.addresses("successor").pop().map(|it| node.follow(it)).transpose()?;
        if let Some(stranger) = next.filter(|it| !behaviour.holds(*it)) {
            return Err(stranger.error("it follows an action of another behaviour"));
        }
    }
    match actions.iter().find(|it| !is_marker(it) && !seen.contains(&it.id())) {
        Some(lost) => Err(lost.error(format!("no path from the start leads to `{}`", lost.name()))),
        None => Ok(steps),
    }
}

fn step(node: Node, action: Action) -> Step {
    Step { name: node.name(), place: node.place(), action }
}

fn call(role: Node, signature: Node, inputs: Assignments, outputs: Assignments) -> Action {
    Action::Call { role: role.id(), signature: signature.id(), inputs, outputs }
}

/// An action's own demands and calls to its infrastructure.
fn work(node: Node) -> Result<Vec<Action>> {
    let mut actions = Vec::new();
    if let Some(other) = node.all("resourceCall").next() {
        return Err(other.unsupported());
    }
    for demand in node.all("resourceDemand") {
        let resource = resource_type(demand, "requiredResource")?;
        actions.push(Action::Demand { resource, amount: demand.expression("specification")? });
    }
    for it in node.all("infrastructureCall") {
        it.only(&["requiredRole", "signature", "numberOfCalls", "inputVariableUsages"])?;
        let inputs = it.assignments("inputVariableUsages")?;
        let once = call(it.target("requiredRole")?, it.target("signature")?, inputs, [].into());
        actions.push(Action::Loop {
            count: it.expression("numberOfCalls")?,
            steps: vec![step(it, once)],
        });
    }
    Ok(actions)
}

fn actions_of(node: Node) -> Result<Vec<Action>> {
    let only = |own: &[&str]| {
        let common = ["resourceDemand", "infrastructureCall", "resourceCall"];
        node.only(&[own, &common].concat())
    };
    let action = match node.kind() {
        "InternalAction" => return work(only(&["internalFailureOccurrenceDescriptions"])?),
        "ExternalCallAction" => {
            only(&[
                "calledService",
                "role",
                "inputVariableUsages",
                "returnVariableUsage",
                "failureTypes",
            ])?;
            let inputs = node.assignments("inputVariableUsages")?;
            let outputs = node.assignments("returnVariableUsage")?;
            call(node.target("role")?, node.target("calledService")?, inputs, outputs)
        }
        "EntryLevelSystemCall" => {
            let (inputs, outputs) = ("inputParameterUsages", "outputParameterUsages");
            only(&["providedRole", "operationSignature", inputs, outputs])?;
            if node.count("priority", 0)? > 0 {
                return Err(
                    node.error(format!("the priority of `{}` is not supported", node.name()))
                );
            }
            let (role, signature) =
                (node.target("providedRole")?, node.target("operationSignature")?);
            call(role, signature, node.assignments(inputs)?, node.assignments(outputs)?)
        }
        "BranchAction" | "Branch" => {
            let arms = only(&["branches", "branchTransitions"])?.all("branches");
            Action::Branch(
                arms.chain(node.all("branchTransitions")).map(arm).collect::<Result<_>>()?,
            )
        }
        "LoopAction" | "Loop" | "CollectionIteratorAction" => {
            only(&["bodyBehaviour", "iterationCount", "loopIteration", "parameter"])?;
            Action::Loop { count: iterations(node)?, steps: steps(node.one("bodyBehaviour")?)? }
        }
        "ForkAction" => fork(only(&["asynchronousForkedBehaviours", "synchronisingBehaviours"])?)?,
        "AcquireAction" if node.element.attribute("timeout") == Some("true") => {
            return Err(node.error(format!("the timeout of `{}` is not supported", node.name())));
        }
        "AcquireAction" => {
            Action::Acquire(only(&["passiveResource"])?.target("passiveResource")?.id())
        }
        "ReleaseAction" => {
            Action::Release(only(&["passiveResource"])?.target("passiveResource")?.id())
        }
        "SetVariableAction" => {
            Action::Set(only(&["localVariableUsages"])?.assignments("localVariableUsages")?)
        }
        "Delay" => {
            let amount = only(&["timeSpecification"])?.expression("timeSpecification")?;
            Action::Demand { resource: DELAY.to_owned(), amount }
        }
        _ => return Err(node.unsupported()),
    };
    Ok(work(node)?.into_iter().chain([action]).collect())
}

fn iterations(node: Node) -> Result<String> {
    match node.kind() {
        "LoopAction" => node.expression("iterationCount"),
        "Loop" => node.expression("loopIteration"),
        _ => {
            let name = node.target("parameter")?.element.attribute("parameterName");
            Ok(format!("{}.NUMBER_OF_ELEMENTS", name.unwrap_or_default()))
        }
    }
}

fn arm(node: Node) -> Result<Arm> {
    node.only(&["branchBehaviour", "branchedBehaviour", "branchCondition"])?;
    let when = match node.kind() {
        "GuardedBranchTransition" => node.expression("branchCondition")?,
        _ => node.element.attribute("branchProbability").unwrap_or("0").to_owned(),
    };
    let body = node.one("branchedBehaviour").or_else(|_| node.one("branchBehaviour"))?;
    Ok(Arm { when, steps: steps(body)? })
}

fn fork(node: Node) -> Result<Action> {
    let mut behaviours: Vec<(Node, bool)> =
        node.all("asynchronousForkedBehaviours").map(|it| (it, false)).collect();
    for point in node.all("synchronisingBehaviours") {
        let awaited =
            point.only(&["synchronousForkedBehaviours"])?.all("synchronousForkedBehaviours");
        behaviours.extend(awaited.map(|it| (it, true)));
    }
    let strand = |(behaviour, awaited)| {
        let all = steps(behaviour)?;
        Ok(match &all[..] {
            [Step { name, action: Action::Loop { count, steps }, .. }]
                if name.starts_with(PARALLEL) =>
            {
                Strand { copies: count.clone(), awaited, steps: steps.clone() }
            }
            _ => Strand { copies: "1".to_owned(), awaited, steps: all },
        })
    };
    behaviours.into_iter().map(strand).collect::<Result<_>>().map(Action::Fork)
}
