//! A task's demand: its recorded time, less the waiting and the sharing that it suffered.

use rustc_hash::FxHashMap;

use super::contention::size;
use super::spans::{Levels, Span};
use super::timeline::{Seen, typical};
use crate::sim::{Backup, Demand, Mishaps, TaskPlan};
use crate::trace::{Attempt, Outcome, Phase, Stage, Task, TaskKind, Work};
use crate::units::Seconds;

/// How often a reduce asks for news of finished maps.
const EVENT_POLL: Seconds = Seconds(1.0);
/// What a reduce spends on each map's output, however small.
const FETCH_REQUEST: Seconds = Seconds(0.01);
/// A first attempt that lost to its backup would have needed at least this much more.
const STRAGGLE: f64 = 1.25;

/// Reads the tasks of one stage.
pub struct Reader<'a> {
    pub seen: &'a Seen<'a>,
    pub stage: &'a Stage,
    /// The speed at which each host's tasks ran.
    pub speeds: &'a Levels,
    pub jvm_start: Seconds,
    /// When the stage's inputs were complete; a task that started earlier waited for them.
    pub inputs_ready: Option<Seconds>,
}

/// The attempt that stands for a task: the winner, or else the last that ran.
pub fn main_attempt<'t>(seen: &Seen, task: &'t Task) -> Option<(&'t Attempt, Span)> {
    let timed = |attempt: &'t Attempt| Some((attempt, seen.span(attempt)?));
    task.winner().and_then(timed).or_else(|| task.attempts.iter().rev().find_map(timed))
}

/// What an early reduce's start and shuffle needed, to judge by the CPU that it used.
pub fn early_fetch(task: &Task, attempt: &Attempt, jvm_start: Seconds) -> Seconds {
    let after = attempt.finished.zip(attempt.shuffled).map(|(end, shuffled)| end - shuffled);
    // The collector runs on several threads, so it uses more CPU than the time that it takes.
    let cpu = task.counters.cpu - task.counters.gc;
    jvm_start + after.map_or(Seconds::ZERO, |after| (cpu - after).max(Seconds::ZERO))
}

impl Reader<'_> {
    fn unshared(&self, span: Span) -> Seconds {
        span.length() * self.speeds.mean(span)
    }

    pub fn task(&self, task: &Task) -> Option<TaskPlan> {
        let size = size(self.stage, task);
        let keys = task.counters.input_keys.try_into().unwrap_or(u32::MAX);
        let Some((attempt, span)) = main_attempt(self.seen, task) else {
            let demand = Demand::of_work(task.work?.own_time());
            return Some(TaskPlan { demand, size, keys, mishaps: None });
        };
        let demand = match self.stage.kind {
            TaskKind::Reduce => self.reduce(task, attempt, span),
            TaskKind::Map => Demand::of_work(self.unshared(self.after_inputs(span))),
        };
        let mishaps =
            (task.attempts.len() > 1).then(|| self.mishaps(task, attempt, demand)).flatten();
        Some(TaskPlan { demand, size, keys, mishaps: mishaps.map(Box::new) })
    }

    fn after_inputs(&self, span: Span) -> Span {
        self.inputs_ready.map_or(span, |ready| span.since(ready))
    }

    fn reduce(&self, task: &Task, attempt: &Attempt, span: Span) -> Demand {
        let busy = self.after_inputs(span);
        let shuffled = self.seen.time(attempt.shuffled).unwrap_or(busy.from).max(busy.from);
        let work = self.unshared(span.since(shuffled));
        let whole = self.unshared(span.until(shuffled));
        let late = self.unshared(busy.until(shuffled));
        let needed = early_fetch(task, attempt, self.jvm_start).max(late + self.jvm_start);
        // A reduce that had caught up with the maps shows what must follow the last one.
        let caught_up = busy.from > span.from && needed < whole * 0.7;
        let (all, last_fetch) =
            if caught_up { (needed, late) } else { (whole, late.min(EVENT_POLL)) };
        Demand { fetch: all - last_fetch, last_fetch, work }
    }

    fn mishaps(&self, task: &Task, main: &Attempt, demand: Demand) -> Option<Mishaps> {
        let part =
            |span: Span| self.unshared(self.after_inputs(span)) / demand.total().max(Seconds(1e-3));
        let others = task.attempts.iter().filter(|it| !std::ptr::eq(*it, main));
        // An attempt that succeeded and was run again lost its output, which is a failure too.
        let failed = |it: &&Attempt| matches!(it.outcome, Outcome::Failed | Outcome::Succeeded);
        let failures = others.filter(|it| !it.speculative).filter(failed);
        let failures: Vec<f64> = failures.filter_map(|it| self.seen.span(it)).map(part).collect();
        let backup = task.attempts.iter().rposition(|it| it.speculative).and_then(|index| {
            let first = task.attempts[..index].iter().rfind(|it| !it.speculative)?;
            let (first_span, backup) =
                (self.seen.span(first)?, self.seen.span(&task.attempts[index])?);
            let after =
                self.unshared(first_span.until(backup.from)) / demand.total().max(Seconds(1e-3));
            let lost = main.speculative;
            Some(Backup {
                after,
                first_needs: if lost { (part(first_span) * STRAGGLE).max(1.0) } else { 1.0 },
            })
        });
        (!failures.is_empty() || backup.is_some()).then_some(Mishaps { failures, backup })
    }

    /// What a task of this stage would cost with no input.
    pub fn fixed(&self, tasks: &[TaskPlan]) -> Demand {
        let mean_size = tasks.iter().map(|task| task.size).sum::<f64>() / tasks.len() as f64;
        let median = |tasks: &[&TaskPlan], part: fn(Demand) -> Seconds| {
            Seconds(typical(tasks.iter().map(|task| part(task.demand).0)).unwrap_or(0.0))
        };
        let empty: Vec<&TaskPlan> = tasks.iter().filter(|it| it.size < 0.01 * mean_size).collect();
        if !empty.is_empty() {
            let last_fetch = median(&empty, |it| it.last_fetch);
            return Demand {
                fetch: median(&empty, |it| it.fetch),
                last_fetch,
                work: median(&empty, |it| it.work),
            };
        }
        if !self.seen.timed || self.seen.has_executors() {
            let overheads =
                self.stage.tasks.iter().take(100).filter_map(|it| Some(it.work?.overhead.0));
            return Demand::of_work(Seconds(typical(overheads).unwrap_or(0.0)));
        }
        let warming = self.compiler_warm_up();
        if self.stage.kind == TaskKind::Map {
            return Demand::of_work(self.jvm_start + warming);
        }
        let maps = self.seen.job.tasks_of(TaskKind::Map).count() as f64;
        let all: Vec<&TaskPlan> = tasks.iter().collect();
        let last_fetch = median(&all, |it| it.last_fetch).min(EVENT_POLL);
        let fetch = (self.jvm_start + FETCH_REQUEST * maps - last_fetch).max(Seconds::ZERO);
        // Compiling runs beside the task, so it counts only as far as there is time left for it
        // once the CPU that grows with the input has been served.
        let cpu = typical(self.stage.tasks.iter().map(|task| task.counters.cpu.0)).unwrap_or(0.0);
        let growing = (Seconds(cpu) - warming).max(Seconds::ZERO);
        let left = median(&all, Demand::total) - growing - fetch - last_fetch;
        Demand { fetch, last_fetch, work: warming.min(left).max(Seconds::ZERO) }
    }

    /// The CPU that a fresh JVM spends on loading and compiling: what a short map, such as the
    /// one with the end of a file, used beyond its share. Failing that, half of the JVM's start.
    fn compiler_warm_up(&self) -> Seconds {
        let maps = || {
            self.seen.job.tasks_of(TaskKind::Map).map(|it| it.counters).filter(|it| it.cpu.0 > 0.0)
        };
        let intercept = || {
            let least =
                maps().filter(|it| it.input_records > 0).min_by_key(|it| it.input_records)?;
            let share =
                least.input_records as f64 / typical(maps().map(|it| it.input_records as f64))?;
            let usual = typical(maps().map(|it| it.cpu.0))?;
            (share < 0.5).then(|| (least.cpu.0 - share * usual) / (1.0 - share))
        };
        intercept().map_or(self.jvm_start * 0.5, |it| Seconds(it.max(0.0)).min(self.jvm_start))
    }

    /// Takes out of each executor core's first task what it needed beyond the later ones, and
    /// returns that: other executors will have to warm up too.
    pub fn take_warm_up(&self, tasks: &mut [(&Task, TaskPlan)], cores: u32) -> Seconds {
        let mut used = FxHashMap::<Option<u32>, u32>::default();
        let (mut cold, mut warm) = (Vec::new(), Vec::new());
        for (task, plan) in tasks {
            let used = used.entry(task.winner().and_then(|it| it.executor)).or_default();
            *used += 1;
            (if *used <= cores { &mut cold } else { &mut warm }).push(&mut plan.demand.work);
        }
        let usual = |works: &[&mut Seconds]| typical(works.iter().map(|work| work.0));
        let (Some(first), Some(later), true) = (usual(&cold), usual(&warm), warm.len() >= 3) else {
            return Seconds::ZERO;
        };
        let extra = Seconds((first - later).max(0.0));
        cold.into_iter().for_each(|work| *work = (*work - extra).max(*work * 0.05));
        extra
    }
}

/// Stretches each part of a demand as a model stretches the phases that it is made of.
pub fn transformed(
    demand: Demand,
    attempt: Option<&Attempt>,
    before: &Work,
    after: &Work,
) -> Demand {
    let ratio = |part: fn(&Work) -> Seconds| {
        let known =
            |part: fn(&Work) -> Seconds| (part(before).0 > 0.0).then(|| part(after) / part(before));
        known(part).or(known(Work::own_time)).unwrap_or(1.0)
    };
    if demand.fetch + demand.last_fetch == Seconds::ZERO {
        return demand.times(ratio(Work::own_time));
    }
    let shuffle = ratio(|work| work.phases[Phase::Shuffle]);
    let fetch = ratio(|work| work.phases[Phase::Shuffle] + work.overhead);
    let reduce = ratio(|work| work.phases.total() - work.phases[Phase::Shuffle]);
    // The merge after the last fetch belongs to the shuffle phase.
    let merging = attempt.and_then(|it| {
        let after_shuffle = it.finished? - it.shuffled?;
        let merging = (it.sorted? - it.shuffled?) / after_shuffle;
        (after_shuffle.0 > 0.0).then(|| merging.clamp(0.0, 1.0))
    });
    Demand {
        fetch: demand.fetch * fetch,
        last_fetch: demand.last_fetch * if before.first_wave { shuffle } else { fetch },
        work: demand.work * (reduce + merging.unwrap_or(0.0) * (shuffle - reduce)),
    }
}
