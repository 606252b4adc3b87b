//! Writes a network so that `lqsim` accepts it.

use std::collections::BTreeMap;

use quick_xml::escape::escape;

use crate::lqn::network::{
    Activity, Demands, Entry, Network, Precedence, Scheduling, Successors, Task, TaskKind,
};
use crate::lqn::simulate::NEGLIGIBLE_QUANTUM;

#[derive(Default)]
struct Tag {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Tag>,
}

fn tag(name: &'static str) -> Tag {
    Tag { name, ..Tag::default() }
}

fn named(name: &'static str, value: &str) -> Tag {
    tag(name).with("name", value)
}

impl Tag {
    fn with(self, name: &'static str, value: impl ToString) -> Self {
        self.maybe(name, Some(value))
    }

    fn maybe(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        self.attributes.extend(value.map(|value| (name, value.to_string())));
        self
    }

    fn unless<T: ToString + PartialEq>(self, name: &'static str, value: T, default: T) -> Self {
        self.maybe(name, Some(value).filter(|value| *value != default))
    }

    fn holding(mut self, children: impl IntoIterator<Item = Tag>) -> Self {
        self.children.extend(children);
        self
    }

    fn print(&self, depth: usize, text: &mut String) {
        let indent = "  ".repeat(depth);
        *text += &format!("{indent}<{}", self.name);
        for (name, value) in &self.attributes {
            *text += &format!(" {name}=\"{}\"", escape(value.as_str()));
        }
        if self.children.is_empty() {
            return text.push_str("/>\n");
        }
        text.push_str(">\n");
        self.children.iter().for_each(|child| child.print(depth + 1, text));
        *text += &format!("{indent}</{}>\n", self.name);
    }
}

pub fn write(network: &Network) -> String {
    let mut processors: Vec<Tag> = Vec::new();
    for (processor, shortest) in network.processors.iter().zip(network.shortest_slices()) {
        let scheduling = match processor.scheduling {
            Scheduling::Fcfs => "fcfs",
            Scheduling::Sharing => "ps",
            Scheduling::Preemptive => "pri",
            Scheduling::HeadOfLine => "hol",
            Scheduling::Infinite => "inf",
        };
        // `lqsim` can only take turns, so even sharing is written as turns too short to matter.
        let quantum = match processor.quantum {
            0.0 if shortest.is_finite() => shortest * NEGLIGIBLE_QUANTUM,
            0.0 => 1.0,
            stated => stated,
        };
        processors.push(
            named("processor", &processor.name)
                .with("scheduling", scheduling)
                .unless("multiplicity", processor.multiplicity, 1)
                .unless("speed-factor", processor.speed, 1.0)
                .maybe("quantum", (processor.scheduling == Scheduling::Sharing).then_some(quantum)),
        );
    }
    for own in &network.tasks {
        processors[own.processor].children.push(task(own));
    }
    let parameters = tag("solver-params").with("comment", &network.name).with("conv_val", 1e-5);
    let model = named("lqn-model", &network.name)
        .holding([parameters.with("it_limit", 50).with("underrelax_coeff", 0.9)])
        .holding(processors.into_iter().filter(|processor| !processor.children.is_empty()));
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    model.print(0, &mut text);
    text
}

fn task(task: &Task) -> Tag {
    let (scheduling, think) = match task.kind {
        TaskKind::Reference { think, demands: Demands::ByVariation } => ("ref", think),
        TaskKind::Reference { think, demands: Demands::Pareto } => ("burst", think),
        TaskKind::Reference { think, demands: Demands::Uniform } => ("uniform", think),
        TaskKind::Fcfs => ("fcfs", 0.0),
        TaskKind::HeadOfLine => ("hol", 0.0),
        TaskKind::Infinite => ("inf", 0.0),
        TaskKind::Semaphore { .. } => ("semaphore", 0.0),
    };
    let starts_taken = task.kind == TaskKind::Semaphore { starts_free: false };
    named("task", &task.name)
        .with("scheduling", scheduling)
        .unless("multiplicity", task.multiplicity, 1)
        .unless("think-time", think, 0.0)
        .unless("priority", task.priority, 0)
        .maybe("queue-length", task.queue_length)
        .maybe("initially", starts_taken.then_some(0))
        .holding(task.entries.iter().map(|own| entry(own, task)))
        .holding((!task.activities.is_empty()).then(|| graph(task)))
}

fn entry(entry: &Entry, task: &Task) -> Tag {
    let operation = if entry.signals { "signal" } else { "wait" };
    let forward =
        |(to, share): &(String, f64)| tag("forwarding").with("dest", to).with("prob", share);
    let phases = (1..).zip(&entry.phases).filter_map(|(number, phase): (u32, _)| {
        Some(activity(phase.as_ref()?).with("phase", number))
    });
    named("entry", &entry.name)
        .with("type", if entry.start.is_some() { "NONE" } else { "PH1PH2" })
        .unless("open-arrival-rate", entry.arrival_rate, 0.0)
        .unless("priority", entry.priority, 0)
        .maybe("semaphore", matches!(task.kind, TaskKind::Semaphore { .. }).then_some(operation))
        .holding(entry.forwards.iter().map(forward))
        .holding(entry.start.is_none().then(|| tag("entry-phase-activities").holding(phases)))
}

fn activity(activity: &Activity) -> Tag {
    let calls = activity.calls.iter().map(|call| {
        let kind = if call.waits { "synch-call" } else { "asynch-call" };
        tag(kind).with("dest", &call.entry).with("calls-mean", call.mean)
    });
    named("activity", &activity.name)
        .with("host-demand-mean", activity.demand)
        .unless("host-demand-cvsq", activity.variation, 1.0)
        .unless("think-time", activity.think, 0.0)
        .maybe("call-order", activity.exact_calls.then_some("DETERMINISTIC"))
        .holding(calls)
}

fn graph(task: &Task) -> Tag {
    let started: BTreeMap<&String, &String> =
        task.entries.iter().filter_map(|it| Some((it.start.as_ref()?, &it.name))).collect();
    let mut replies: BTreeMap<&String, Vec<Tag>> = BTreeMap::new();
    for own in &task.activities {
        for entry in &own.replies {
            replies.entry(entry).or_default().push(named("reply-activity", &own.name));
        }
    }
    let bound = |own: &Activity| activity(own).maybe("bound-to-entry", started.get(&own.name));
    tag("task-activities")
        .holding(task.activities.iter().map(bound))
        .holding(task.precedences.iter().map(precedence))
        .holding(replies.into_iter().map(|(entry, by)| named("reply-entry", entry).holding(by)))
}

fn precedence(precedence: &Precedence) -> Tag {
    let plain = |names: &[String]| -> Vec<Tag> {
        names.iter().map(|name| named("activity", name)).collect()
    };
    let weighted = |list: &[(String, f64)], key| -> Vec<Tag> {
        list.iter().map(|(name, weight)| named("activity", name).with(key, weight)).collect()
    };
    let all = precedence.before.len() as u32;
    let before = match precedence.quorum {
        Some(quorum) => tag("pre-AND").unless("quorum", quorum, all),
        None => tag(if all > 1 { "pre-OR" } else { "pre" }),
    };
    let after = match &precedence.after {
        Successors::One(None) => None,
        Successors::One(next) => Some(tag("post").holding(plain(next.as_slice()))),
        Successors::Or(branches) => Some(tag("post-OR").holding(weighted(branches, "prob"))),
        Successors::And(branches) => Some(tag("post-AND").holding(plain(branches))),
        Successors::Loop { bodies, end } => {
            Some(tag("post-LOOP").maybe("end", end.as_ref()).holding(weighted(bodies, "count")))
        }
    };
    tag("precedence").holding([before.holding(plain(&precedence.before))]).holding(after)
}
