//! A network in Graphviz's language: each task a box of entries, above its processor.

use std::collections::{BTreeMap, BTreeSet};

use super::network::{Activity, Network, Scheduling, Task, TaskKind};

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn copies(is_infinite: bool, multiplicity: u32) -> String {
    match multiplicity {
        _ if is_infinite => " {∞}".to_owned(),
        1 => String::new(),
        many => format!(" {{{many}}}"),
    }
}

/// The activities of each of a task's entries.
fn activities_by_entry(task: &Task) -> Vec<Vec<&Activity>> {
    let named: BTreeMap<&String, &Activity> =
        task.activities.iter().map(|it| (&it.name, it)).collect();
    let onward: BTreeMap<&String, usize> = (task.precedences.iter().enumerate())
        .flat_map(|(index, it)| it.before.iter().map(move |name| (name, index)))
        .collect();
    let entries = task.entries.iter().map(|entry| {
        let mut found: Vec<&Activity> = entry.phases.iter().flatten().collect();
        let (mut due, mut passed) = (Vec::from_iter(&entry.start), BTreeSet::new());
        while let Some(name) = due.pop() {
            found.extend(named.get(name));
            if let Some(&next) = onward.get(name).filter(|next| passed.insert(**next)) {
                due.extend(task.precedences[next].after.names());
            }
        }
        found
    });
    entries.collect()
}

/// Calls are solid, asynchronous ones have open heads, and forwarding is dashed.
pub fn dot(network: &Network) -> String {
    let mut lines = vec!["compound=true; node [shape=box];".to_owned()];
    let mut edges = Vec::new();
    let hosts: BTreeSet<usize> = network.tasks.iter().map(|task| task.processor).collect();
    for index in hosts {
        let it = &network.processors[index];
        let label =
            it.name.clone() + &copies(it.scheduling == Scheduling::Infinite, it.multiplicity);
        lines.push(format!("p{index} [shape=ellipse, label={}];", quoted(&label)));
    }
    let id = |entry: &str| quoted(&format!("entry {entry}"));
    for (index, task) in network.tasks.iter().enumerate() {
        let label = task.name.clone() + &copies(task.kind == TaskKind::Infinite, task.multiplicity);
        lines.push(format!("subgraph cluster{index} {{ label={};", quoted(&label)));
        for (entry, activities) in task.entries.iter().zip(activities_by_entry(task)) {
            let demands = activities.iter().filter(|it| it.demand > 0.0);
            let demands: String =
                demands.map(|it| format!("\n{} [{}]", it.name, it.demand)).collect();
            let from = id(&entry.name);
            lines.push(format!("  {from} [label={}];", quoted(&(entry.name.clone() + &demands))));
            let mut calls: BTreeMap<(&String, bool), f64> = BTreeMap::new();
            for call in activities.iter().flat_map(|activity| &activity.calls) {
                *calls.entry((&call.entry, call.waits)).or_default() += call.mean;
            }
            for ((to, waits), mean) in calls {
                let head = if waits { "normal" } else { "vee" };
                edges.push(format!("{from} -> {} [label=\"{mean}\", arrowhead={head}];", id(to)));
            }
            for (to, chance) in &entry.forwards {
                edges.push(format!("{from} -> {} [label=\"{chance}\", style=dashed];", id(to)));
            }
        }
        lines.push("}".to_owned());
        edges.extend(task.entries.first().map(|first| {
            let (from, to) = (id(&first.name), task.processor);
            format!("{from} -> p{to} [ltail=cluster{index}, style=dotted, arrowhead=none];")
        }));
    }
    format!(
        "digraph {} {{\n  {}\n}}\n",
        quoted(&network.name),
        [lines, edges].concat().join("\n  ")
    )
}
