//! When an application's executors came and went, and how long a new one takes.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::allocation::{Backlog, Dynamic, Target};
use super::layout::{Layout, RecordedExecutor};
use super::{Application, ExecutorGroup, Heap, Place, TaskSet, Term, seats};
use crate::sim::learn::{
    JobRecord, JobTraits, LearntStage, Surroundings, most_at_once, sort_key, typical,
};
use crate::sim::{JobPlan, Resources};
use crate::units::Seconds;

/// The first executor's wait includes the master's start and any queue, so only this much of it is
/// taken for an executor's own launch. A judgement: the real logs at hand show 3 to 18 s.
const LONGEST_LAUNCH: Seconds = Seconds(15.0);
/// An executor that idled this many times its time-out was not about to be given up.
const OVERDUE: f64 = 1.5;

pub fn learn(
    traits: &JobTraits,
    surroundings: &Surroundings,
    learnt: &[LearntStage],
    application: &mut Application,
    plan: &mut JobPlan,
) {
    let (record, ready) = (traits.record, traits.pace.ready);
    let layout = traits.layout.as_ref().expect("Spark's tasks ran on executors");
    let first_up = record.executors.iter().map(|life| life.from).reduce(Seconds::min);
    let asked = record.time(record.job.launched.or(record.job.submitted));
    let first_launch = first_up.zip(asked).map_or(Seconds::ZERO, |(up, asked)| up - asked);
    // The replay makes such an executor wait for the other job itself.
    let queued = |executor: &RecordedExecutor| surroundings.took_over(record, executor.life, ready);
    if let Some(rules) = &mut application.dynamic {
        // A platform may start executors that the logged settings do not ask for.
        let first_stage = learnt.iter().filter_map(|it| it.submitted).reduce(Seconds::min);
        let early = layout.of_group(0).filter(|it| Some(it.life.from) <= first_stage);
        rules.initial = rules.initial.max(most_at_once(early.map(|it| it.life)));
    }
    for index in 0..layout.group_count() {
        let mut arrivals: Vec<&RecordedExecutor> = layout.of_group(index).collect();
        arrivals.sort_by_key(|executor| sort_key(executor.life.from));
        let mut places = places(record, &arrivals, ready, &queued);
        let cores: f64 = places.iter().map(|place| f64::from(place.cores)).sum();
        let mut group = ExecutorGroup {
            cores: (cores / places.len() as f64).round() as u32,
            heap: Heap::of(record.job, layout.profile_of(index)),
            most: places.len() as u32,
            places: Vec::new(),
            start_delays: Vec::new(),
            launch: first_launch.max(Seconds::ZERO).min(LONGEST_LAUNCH),
            seen_on_a_node: None,
        };
        if let Some(rules) = &application.dynamic {
            let stages = learnt.iter().zip(&application.stages).filter(|it| it.1.group == index);
            let changes = changes(record, stages, &arrivals, group.cores);
            let delays = start_delays(rules, changes, ready, group.most);
            let delays =
                delays.into_iter().zip(&arrivals).map(|(delay, it)| delay.filter(|_| !queued(it)));
            let delays: Vec<Option<Seconds>> = delays.collect();
            let later = delays.iter().skip(rules.initial as usize).flatten().map(|delay| delay.0);
            group.launch = typical(later).map_or(group.launch, Seconds);
            group.start_delays = delays.into_iter().map(|it| it.unwrap_or(group.launch)).collect();
            places.iter_mut().for_each(|place| place.terms = vec![Term::default()]);
        }
        let container = container(record, layout, index, surroundings, &group);
        let stages = plan.stages.iter_mut().zip(&application.stages);
        stages.filter(|it| it.1.group == index).for_each(|(stage, _)| stage.container = container);
        application.groups.push(ExecutorGroup { places, ..group });
    }
    if let Some(rules) = &mut application.dynamic {
        rules.keeps_used = keeps_used(layout, rules.idle_timeout, rules.least);
    }
}

fn container(
    record: &JobRecord,
    layout: &Layout,
    group: usize,
    surroundings: &Surroundings,
    executors: &ExecutorGroup,
) -> Resources {
    let (job, profile) = (record.job, layout.profile_of(group));
    let memory = job.executor_container(profile).map_or(0, |container| container.memory.0);
    let mut container = Resources { memory, vcores: executors.cores, ..Resources::default() };
    let asked =
        job.profiles.get(&profile).filter(|it| !it.executor.is_empty()).or(job.profiles.get(&0));
    for (name, amount) in asked.into_iter().flat_map(|profile| profile.custom()) {
        if let Some(kind) = surroundings.custom_resources.iter().position(|known| known == name) {
            container.custom[kind] = amount as u16;
        }
    }
    container
}

/// Gives each executor the place of one that was lost before it came, or else a new place.
fn places(
    record: &JobRecord,
    arrivals: &[&RecordedExecutor],
    ready: Seconds,
    queued: &dyn Fn(&RecordedExecutor) -> bool,
) -> Vec<Place> {
    let end = record.all_spans().map(|span| span.to).fold(ready, Seconds::max);
    let mut places: Vec<Place> = Vec::new();
    let mut vacated = BinaryHeap::<Reverse<(i64, usize)>>::new();
    for executor in arrivals {
        let life = executor.life;
        let vacant = vacated.peek().is_some_and(|first| first.0.0 <= sort_key(life.from));
        let place = vacant.then(|| vacated.pop()).flatten().map_or(places.len(), |it| it.0.1);
        let is_new = place == places.len();
        if is_new {
            places.push(Place { cores: executor.cores, terms: Vec::new() });
        }
        let was_due = is_new && (queued(executor) || !executor.was_announced);
        places[place].terms.push(Term {
            from: if was_due { Seconds::ZERO } else { (life.from - ready).max(Seconds::ZERO) },
            until: (life.to < end).then(|| life.to - ready),
        });
        vacated.push(Reverse((sort_key(life.to), place)));
    }
    // Spark asks again for what it loses. The history only shows that this took longer than it did.
    for place in places.iter_mut().filter(|it| it.terms.last().is_some_and(|it| it.until.is_some()))
    {
        place.terms.push(Term { from: end - ready, until: None });
    }
    if places.is_empty() {
        places.push(Place { cores: 1, terms: vec![Term::default()] });
    }
    places
}

/// What the allocation manager heard of in the history.
enum Change {
    /// So many tasks began to wait, each of which fills this part of an executor.
    Submitted(u32, f64),
    Started,
    Ended(f64),
    Added,
    Removed,
}

fn changes<'a>(
    record: &JobRecord,
    stages: impl Iterator<Item = (&'a LearntStage<'a>, &'a TaskSet)>,
    arrivals: &[&RecordedExecutor],
    cores: u32,
) -> Vec<(Seconds, Change)> {
    let mut changes = Vec::new();
    for (stage, set) in stages {
        let spans = &record.stages[stage.place].spans;
        let part = 1.0 / f64::from(seats(cores, set.task_cores));
        let Some(first) = spans.first() else { continue };
        let submitted = stage.submitted.map_or(first.from, |time| time.min(first.from));
        changes.push((submitted, Change::Submitted(spans.len() as u32, part)));
        for span in spans {
            changes.extend([(span.from, Change::Started), (span.to, Change::Ended(part))]);
        }
    }
    for executor in arrivals {
        changes.extend([(executor.life.from, Change::Added), (executor.life.to, Change::Removed)]);
    }
    changes.sort_by_key(|change| sort_key(change.0));
    changes
}

/// A log has no event for a request, so Spark's rule is run over the history to find when each
/// executor was asked for. Returns each one's delay, in order of arrival, if it has a request.
fn start_delays(
    rules: &Dynamic,
    changes: Vec<(Seconds, Change)>,
    ready: Seconds,
    most: u32,
) -> Vec<Option<Seconds>> {
    let mut target = Target::new(rules, most);
    let mut requests: VecDeque<Seconds> = vec![ready; target.count as usize].into();
    // A request may be granted just before it is withdrawn, and its executor still comes.
    let mut withdrawn: Vec<Seconds> = Vec::new();
    let (mut waiting, mut backlog, mut alarm) = (0, Backlog::default(), None::<Seconds>);
    let mut delays = Vec::new();
    let mut changes = changes.into_iter().peekable();
    while let Some(&(next, _)) = changes.peek() {
        let rung = alarm.take_if(|alarm| *alarm <= next);
        let now = rung.unwrap_or(next);
        match changes.next_if(|_| rung.is_none()).map(|change| change.1) {
            Some(Change::Submitted(tasks, part)) => {
                waiting += tasks;
                backlog.executors_filled += f64::from(tasks) * part;
            }
            Some(Change::Started) => waiting -= 1,
            Some(Change::Ended(part)) => backlog.executors_filled -= part,
            Some(Change::Added) => {
                delays.push(
                    requests.pop_front().or_else(|| withdrawn.pop()).map(|asked| now - asked),
                );
                backlog.executors_up += 1;
            }
            Some(Change::Removed) => {
                backlog.executors_up -= 1;
                target.end_initial_period();
            }
            None => {}
        }
        backlog.has_waiting_tasks = waiting > 0;
        alarm = target.update(rules, now, backlog).or(alarm);
        let missing = target.count.saturating_sub(backlog.executors_up) as usize;
        if missing > requests.len() {
            withdrawn.clear();
        }
        withdrawn.extend(requests.drain(missing.min(requests.len())..).rev());
        requests.resize(missing, now);
    }
    delays
}

/// Whether more used executors outlived their time-out than were given up, beyond the minimum.
fn keeps_used(layout: &Layout, timeout: Seconds, least: u32) -> bool {
    let last_end = layout.executors.iter().map(|it| it.life.to).fold(Seconds::ZERO, Seconds::max);
    let (mut kept, mut given_up) = (0, 0);
    for executor in layout.executors.iter().filter(|it| !it.tasks.is_empty()) {
        let (mut busy_until, mut longest) = (executor.life.from, Seconds::ZERO);
        for task in &executor.tasks {
            longest = longest.max(task.from - busy_until);
            busy_until = busy_until.max(task.to);
        }
        if longest.max(executor.life.to - busy_until) > timeout * OVERDUE {
            kept += 1;
        } else if executor.life.to < last_end {
            given_up += 1;
        }
    }
    kept > least.max(given_up)
}
