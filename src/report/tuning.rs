//! Each application's best settings, beside today's.

use super::prediction::interval;
use super::text::{or_unknown, printable, table};
use crate::advise::Change;
use crate::advise::tune::{Outcome, Tuned, Tuning};

pub fn text(tuning: &Tuning) -> String {
    let with_notes = |tuned: &Tuned| {
        let notes = tuned.notes.iter().map(|note| printable(&format!("\n{note}\n")));
        application(tuned) + &notes.collect::<String>()
    };
    tuning.applications.iter().map(with_notes).collect::<Vec<_>>().join("\n")
}

fn row(label: &str, Outcome { platform, nodes, time, cost_usd }: &Outcome) -> Vec<String> {
    let (estimate, range) = (time.map(|it| it.estimate), time.as_ref().map(interval));
    let figures =
        [nodes.to_string(), or_unknown(estimate), or_unknown(range), or_unknown(*cost_usd)];
    [label.to_owned(), platform.clone()].into_iter().chain(figures).collect()
}

fn application(Tuned { id, name, today, tuned, changes, limit, .. }: &Tuned) -> String {
    let title = name.as_ref().map_or(id.clone(), |name| format!("{name} ({id})"));
    let header = ["settings", "platform", "nodes", "predicted", "90% interval", "cost"];
    let is_same = changes.is_empty() && today.nodes == tuned.nodes;
    let rows = [row("today's", today)].into_iter().chain((!is_same).then(|| row("tuned", tuned)));
    let times = match today.time {
        Some(_) => table(&header, 2, rows),
        None => "It did not finish, so its log does not show how long a whole run takes.\n".into(),
    };
    let mut text = format!("{}\n\n{times}\n", printable(&title).replace('\n', " "));
    if let Some(limit) = limit {
        text += &printable(&format!("No number of nodes meets the deadline: {limit}.\n"));
    }
    if changes.is_empty() {
        text += "No other executors or partitions are predicted to be clearly faster.\n";
    }
    for Change { setting, to, .. } in changes {
        text += &format!("  --conf {setting}={to}\n");
    }
    text.extend((!changes.is_empty()).then_some('\n'));
    for Change { setting, from, reason, .. } in changes {
        text += &printable(&format!("{setting} is {from} today. {reason}\n"));
    }
    text
}
