//! Divides the time that nobody attributed. Timestamps cut a task into stretches; within each,
//! the framework's phases get what their volumes cost, and user code gets the rest.

use super::rates::{Rates, gigabytes};
use super::recorded::set_wait_apart;
use crate::trace::Phase::{Collect, Map, Merge, Read, Reduce, Shuffle, Spill, Write};
use crate::trace::{Attempt, Counters, Job, Phase, PhaseOrigin, PhaseTimes, TaskKind, Work};
use crate::units::{Bytes, EpochMillis, Seconds};

/// Start-up is at most this much of the shortest first stretch among a job's tasks.
const STARTUP_CEILING: f64 = 0.9;
/// The bytes of the sort buffer that a record takes besides its own.
const INDEX_ENTRY: f64 = 16.0;

/// Estimates anew every task that the agent did not time. Doing so twice changes nothing.
pub fn estimate(job: &mut Job, rates: &Rates) {
    let first_stretches = job.tasks().filter_map(|task| Some(stretches(task.winner()?)[0]));
    let startup =
        first_stretches.fold(rates.startup, |least, first| least.min(first * STARTUP_CEILING));
    let setting = |key: &str, default: f64| {
        job.settings
            .get(key)
            .and_then(|text| text.parse().ok())
            .filter(|n| *n > 0.0)
            .unwrap_or(default)
    };
    let buffer = setting("mapreduce.task.io.sort.mb", 100.0) * Bytes::from_mib(1).0 as f64;
    let spill_at = buffer * setting("mapreduce.map.sort.spill.percent", 0.8);
    for index in 0..job.stages.len() {
        let inputs_ready = job.inputs_ready(&job.stages[index]);
        let stage = &mut job.stages[index];
        let estimator = Estimator { rates, startup, spill_at, kind: stage.kind, inputs_ready };
        let mut last_assumed: Option<(Counters, Work)> = None;
        for task in &mut stage.tasks {
            let Some(work) = task.work else { continue };
            let estimated = match (work.origin, task.winner()) {
                (PhaseOrigin::Estimated, Some(attempt)) => estimator.timed(attempt, &task.counters),
                (PhaseOrigin::Mapped, _) => estimator.mapped(work, &task.counters),
                // Tasks that are assumed from a job's sizes are all alike.
                (PhaseOrigin::Assumed, _) => {
                    if last_assumed.as_ref().is_none_or(|last| last.0 != task.counters) {
                        let assumed = to_microseconds(estimator.assumed(&task.counters));
                        last_assumed = Some((task.counters, assumed));
                    }
                    task.work = last_assumed.map(|last| last.1);
                    continue;
                }
                _ => continue,
            };
            task.work = Some(to_microseconds(estimated));
        }
    }
}

/// Before and after a map's last record, or a reduce's first.
pub(super) fn stretches(attempt: &Attempt) -> [Seconds; 2] {
    let wall = attempt.duration().unwrap_or_default().max(Seconds::ZERO);
    let first = attempt.sorted.zip(attempt.started).map(|(sorted, started)| sorted - started);
    let first = first.filter(|first| *first > Seconds::ZERO).unwrap_or(wall).min(wall);
    [first, wall - first]
}

struct Estimator<'a> {
    rates: &'a Rates,
    startup: Seconds,
    /// The output at which a map spills.
    spill_at: f64,
    kind: TaskKind,
    inputs_ready: Option<EpochMillis>,
}

impl Estimator<'_> {
    fn timed(&self, attempt: &Attempt, counters: &Counters) -> Work {
        let [first, second] = stretches(attempt);
        let commit = self.rates.commit.min(second * 0.5);
        let stretches = [first - self.startup, second - commit];
        let mut work =
            Work { overhead: self.startup + commit, ..Work::idle(PhaseOrigin::Estimated) };
        match self.kind {
            TaskKind::Reduce => self.divide_reduce(&mut work, stretches, attempt, counters),
            _ => self.divide_map(&mut work.phases, stretches, counters),
        }
        work
    }

    fn divide_map(
        &self,
        phases: &mut PhaseTimes,
        [first, second]: [Seconds; 2],
        counters: &Counters,
    ) {
        let mut expected = self.rates.expected(TaskKind::Map, counters);
        if second <= Seconds::ZERO || expected[Spill] <= Seconds::ZERO {
            let all = [Read, Collect, Spill, Merge, Write, Map];
            return divide(phases, first + second, &expected, &all);
        }
        // The last spill and the merge follow the last record; earlier spills hold the map up.
        let buffered =
            counters.map_output_bytes.0 as f64 + counters.output_records as f64 * INDEX_ENTRY;
        let at_least = if counters.local_read_bytes.0 > 0 { 2.0 } else { 1.0 };
        let last_spill = expected[Spill] / (buffered / self.spill_at).ceil().max(at_least);
        let merge = second * (expected[Merge] / (expected[Merge] + last_spill));
        expected[Spill] = expected[Spill] - last_spill;
        divide(phases, first, &expected, &[Read, Collect, Spill, Map]);
        phases[Merge] = merge;
        phases[Spill] += second - merge;
    }

    fn divide_reduce(
        &self,
        work: &mut Work,
        [first, second]: [Seconds; 2],
        attempt: &Attempt,
        counters: &Counters,
    ) {
        let mut expected = self.rates.expected(TaskKind::Reduce, counters);
        let rest = if attempt.sorted.is_some() {
            work.phases[Shuffle] = first;
            set_wait_apart(work, attempt.sorted, self.inputs_ready);
            second
        } else {
            let early = self.inputs_ready.zip(attempt.started).map(|(ready, at)| ready - at);
            work.waited = (early.unwrap_or_default() - self.startup).max(Seconds::ZERO).min(first);
            work.first_wave = work.waited > Seconds::ZERO;
            expected[Shuffle] += self.rates.expected_fetch(counters);
            first - work.waited
        };
        divide(&mut work.phases, rest, &expected, &[Shuffle, Write, Reduce]);
    }

    /// Spark and Tez time their shuffles, but not their input, output or spills.
    fn mapped(&self, mut work: Work, counters: &Counters) -> Work {
        let mut untimed = Seconds::ZERO;
        for phase in [Read, Map, Collect, Merge, Reduce, Write] {
            untimed += std::mem::take(&mut work.phases[phase]);
        }
        let reduces = counters.shuffle_read_bytes.0 > counters.input_bytes.0;
        let user_code = if reduces { Reduce } else { Map };
        let expected = PhaseTimes::from_fn(|phase| {
            // Columnar formats make a record far cheaper than it is in MapReduce.
            let volume = match phase {
                Read => gigabytes(counters.input_bytes.0, 0),
                Collect => gigabytes(counters.map_output_bytes.0, 0),
                Merge => gigabytes(counters.local_read_bytes.0, 0),
                Write => gigabytes(counters.output_bytes.0, 0),
                _ => gigabytes(0, counters.input_records),
            };
            self.rates.marginal(phase, volume)
        });
        divide(&mut work.phases, untimed, &expected, &[Read, Collect, Merge, Write, user_code]);
        work
    }

    fn assumed(&self, counters: &Counters) -> Work {
        let mut phases = self.rates.expected(self.kind, counters);
        phases[Shuffle] += self.rates.expected_fetch(counters);
        let overhead = self.rates.startup + self.rates.commit;
        Work { phases, overhead, ..Work::idle(PhaseOrigin::Assumed) }
    }
}

/// Shares `time` among some phases, of which the last is user code and takes what is left over.
fn divide(phases: &mut PhaseTimes, time: Seconds, expected: &PhaseTimes, among: &[Phase]) {
    let Some((user_code, framework)) = among.split_last() else { return };
    let wanted: Seconds = among.iter().map(|phase| expected[*phase]).sum();
    let fit = if wanted > time { time / wanted } else { 1.0 };
    phases[*user_code] += time;
    for phase in framework {
        let share = expected[*phase] * fit;
        phases[*phase] += share;
        phases[*user_code] = phases[*user_code] - share;
    }
}

/// Further digits would say nothing, and double the size of a workload file.
fn to_microseconds(work: Work) -> Work {
    let round = |time: Seconds| Seconds(((time.0 * 1e6 + 0.5) as u64) as f64 / 1e6);
    Work {
        phases: PhaseTimes::from_fn(|phase| round(work.phases[phase])),
        overhead: round(work.overhead),
        waited: round(work.waited),
        ..work
    }
}
