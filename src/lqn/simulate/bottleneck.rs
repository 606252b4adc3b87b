//! Names what limits a model: the most saturated thing that is not itself held up by another.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Results;
use crate::lqn::network::Network;

/// A task is taken to be held up by anything below it that is at least this nearly as saturated.
const NEARLY: f64 = 0.9;

#[derive(Debug, Serialize)]
pub struct Bottleneck {
    /// `task` or `processor`.
    pub kind: &'static str,
    pub name: String,
    pub saturation: f64,
}

pub fn bottleneck(network: &Network, results: &Results) -> Option<Bottleneck> {
    let owners: FxHashMap<&String, usize> =
        network.entries().map(|(task, entry)| (&entry.name, task)).collect();
    let of_task =
        |at: usize| Some(("task", &results.tasks[at].name, results.tasks[at].saturation?));
    let of_processor = |at: usize| {
        Some(("processor", &results.processors[at].name, results.processors[at].saturation?))
    };
    let fullest_task = |tasks: &mut dyn Iterator<Item = usize>| {
        let known = tasks.filter_map(|task| Some((task, of_task(task)?.2)));
        known.max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let fullest_processor = |processors: &mut dyn Iterator<Item = usize>| {
        processors.filter_map(of_processor).max_by(|a, b| a.2.total_cmp(&b.2))
    };
    let mut found = fullest_processor(&mut (0..network.processors.len()));
    let mut suspect = fullest_task(&mut (0..network.tasks.len()))
        .filter(|(_, saturation)| found.is_none_or(|it| it.2 < *saturation));
    let threshold = suspect.map_or(0.0, |(_, saturation)| saturation * NEARLY);
    let mut tried = vec![false; network.tasks.len()];
    while let Some((task, _)) = suspect {
        tried[task] = true;
        let below = below(network, &owners, task);
        let hosts = &mut below.iter().map(|task| network.tasks[*task].processor);
        if let Some(processor) = fullest_processor(hosts).filter(|it| it.2 >= threshold) {
            found = Some(processor);
            break;
        }
        found = of_task(task);
        let servers = &mut below.into_iter().filter(|task| !tried[*task]);
        suspect = fullest_task(servers).filter(|(_, saturation)| *saturation >= threshold);
    }
    let (kind, name, saturation) = found.filter(|it| it.2 > 0.0)?;
    Some(Bottleneck { kind, name: name.clone(), saturation })
}

/// A task and all that it waits for, directly or not.
fn below(network: &Network, owners: &FxHashMap<&String, usize>, task: usize) -> Vec<usize> {
    let (mut found, mut is_found) = (vec![task], vec![false; network.tasks.len()]);
    is_found[task] = true;
    for place in 0.. {
        let Some(&task) = found.get(place) else { break };
        let task = &network.tasks[task];
        let calls = task.all_activities().flat_map(|it| &it.calls).filter(|call| call.waits);
        let forwards = task.entries.iter().flat_map(|it| &it.forwards).filter(|_| place > 0);
        for entry in calls.map(|call| &call.entry).chain(forwards.map(|(entry, _)| entry)) {
            let server = owners[entry];
            found.extend((!std::mem::replace(&mut is_found[server], true)).then_some(server));
        }
    }
    found
}
