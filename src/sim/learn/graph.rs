//! Which stage waits for which, and what a job's executors are like.

use super::spans::{Span, most_at_once};
use super::timeline::{Ran, Seen};
use crate::sim::calendar::NEVER;
use crate::trace::Engine;
use crate::units::Seconds;

/// How many earlier stages are searched for those that a driver waited for.
const LOOK_BACK: usize = 64;

/// A stage that has tasks, and what it waits for.
pub struct Link<'a> {
    pub ran: &'a Ran<'a>,
    /// Indices among the links.
    pub after: Vec<u32>,
    pub delay: Seconds,
    /// When the stages in `after` had all finished.
    pub inputs_ready: Option<Seconds>,
    submitted: Option<Seconds>,
    finished: Option<Seconds>,
}

/// `ready` is when the job's first executor was there.
pub fn links<'a>(seen: &'a Seen<'a>, ready: Seconds) -> Vec<Link<'a>> {
    let mut links: Vec<Link> = Vec::new();
    // Who waits for a stage that was skipped waits for its parents.
    let mut stand_ins: Vec<Vec<u32>> = Vec::new();
    for ran in &seen.stages {
        let Ran { stage, finished, .. } = *ran;
        let parents = stage.parents.iter().filter_map(|&parent| stand_ins.get(parent as usize));
        let mut after: Vec<u32> = parents.flatten().copied().collect();
        let first_start = ran.spans.first().map(|span| span.from);
        let has_tasks = first_start.is_some() || stage.tasks.iter().any(|task| task.work.is_some());
        let submitted = seen.time(stage.submitted).or(first_start);
        let own_action = |&link: &u32| links[link as usize].ran.stage.action == stage.action;
        if has_tasks && seen.job.engine == Engine::Spark && !after.iter().any(own_action) {
            after.extend(awaited_by_driver(&links, submitted));
        }
        after.sort_unstable();
        after.dedup();
        if !has_tasks {
            stand_ins.push(after);
            continue;
        }
        let ends = after.iter().filter_map(|&link| links[link as usize].finished);
        let inputs_ready = ends.reduce(Seconds::max);
        let since = |time: Seconds| (time - inputs_ready.unwrap_or(ready)).max(Seconds::ZERO);
        let delay = submitted.filter(|_| seen.has_executors()).map(since).unwrap_or_default();
        stand_ins.push(vec![links.len() as u32]);
        links.push(Link { ran, after, delay, inputs_ready, submitted, finished });
    }
    links
}

/// A driver runs its actions in turn, which the stage graph does not show: an action waits for
/// the stage that finished last before it, and for those that ran beside that one.
fn awaited_by_driver(earlier: &[Link], submitted: Option<Seconds>) -> Vec<u32> {
    let recent = earlier.iter().enumerate().rev().take(LOOK_BACK);
    let done = recent.filter(|(_, link)| link.finished.is_some() && link.finished <= submitted);
    let latest_start = done.clone().filter_map(|(_, link)| link.submitted).reduce(Seconds::max);
    done.filter(|(_, link)| link.finished >= latest_start).map(|(index, _)| index as u32).collect()
}

/// The tasks that one executor runs at once.
pub fn executor_cores(seen: &Seen) -> u32 {
    let cores = seen.job.executors.iter().map(|executor| executor.cores).max().unwrap_or(1);
    ((f64::from(cores) / seen.setting("spark.task.cpus").unwrap_or(1.0)) as u32).clamp(1, 4096)
}

/// The most executors that a Spark application had at once.
pub fn executor_count(seen: &Seen) -> Option<u32> {
    let lives = seen.job.executors.iter().map(|it| Span {
        host: 0,
        from: seen.time(it.added).unwrap_or_default(),
        to: seen.time(it.removed).unwrap_or(NEVER),
    });
    Some(most_at_once(lives)).filter(|&count| count > 0)
}

/// How long idle executors are kept, where they are given up at all.
pub fn idle_timeout(seen: &Seen) -> Option<Seconds> {
    let settings = &seen.job.settings;
    if seen.job.engine == Engine::Tez {
        let stated = seen.setting("tez.am.container.idle.release-timeout-min.millis");
        return Some(stated.map_or(Seconds(5.0), Seconds::from_millis));
    }
    settings.get("spark.dynamicAllocation.enabled").filter(|it| it.eq_ignore_ascii_case("true"))?;
    let key = "spark.dynamicAllocation.executorIdleTimeout";
    let stated = seen.setting(key).map(Seconds).or_else(|| settings.get(key)?.parse().ok());
    Some(stated.unwrap_or(Seconds(60.0)))
}
