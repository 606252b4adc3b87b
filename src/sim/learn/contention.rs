//! How much a stage's tasks slow each other down, and how that carries to other nodes.
//!
//! A node runs some number of tasks at full speed, and shares that speed among any more. A task's
//! load is one over that number, and k tasks together are slowed `slowdown(k * load)` times.

use super::record::{JobRecord, typical};
use super::spans::Levels;
use crate::sim::slowdown;
use crate::trace::{Engine, Platform, Stage, Task, TaskKind};
use crate::units::Seconds;

// All but `MOST_SAMPLES` are judgements, and `docs/methods/accuracy.md` says which data were in view.
/// What a core's second hardware thread adds to its throughput; vendors claim up to 30%.
const SECOND_THREAD: f64 = 0.25;
/// Tasks of one wave suffer together, so a stage holds no more independent samples than this.
const INDEPENDENT_SAMPLES: f64 = 16.0;
/// How far, as a logarithm, the counters' suggestion is expected to be off.
const PRIOR_SPREAD: f64 = 0.3;
/// With no sign of contention, a node could run this many times what it holds at full speed.
const HEADROOM: f64 = 1.5;
/// Executors are given cores, where containers are only given memory, so their nodes are less crowded.
const EXECUTOR_HEADROOM: f64 = 2.0;
/// Spark's tasks contend in proportion to their CPU time, down to this part of their time.
const LEAST_BUSY: f64 = 0.25;
/// Neighbours are blamed for a task's time only if together they used this part of a core,
const CORE_KEPT_BUSY: f64 = 0.75;
/// each task computed for this part of its time,
const LEAST_COMPUTING: f64 = 0.2;
/// and start-up and CPU explain less than this part of it.
const MOSTLY_EXPLAINED: f64 = 0.85;
/// Without CPU time, tasks are alike if their inputs are within this part of the usual one.
const ALIKE: f64 = 0.25;
/// Fewer tasks than this show neither contention nor variation.
const FEWEST_SAMPLES: usize = 5;
/// More add time to learning, and nothing to it.
const MOST_SAMPLES: usize = 128;
/// The loads that are tried lie this many equal factors apart.
const STEPS: u32 = 16;
/// Scatter below this, as a logarithm, is the clock's rounding and proves nothing.
const LEAST_SCATTER: f64 = 0.01;
/// As a logarithm: how like tasks vary where that is not seen, and the most that counts as luck.
const USUAL_VARIATION: f64 = 0.1;
const MOST_VARIATION: f64 = 0.3;

/// A node's processing power, in cores that each run one thread.
pub fn power(platform: &Platform) -> Option<f64> {
    let (vcpus, cores) = (platform.hardware.vcpus, platform.hardware.cores);
    let cores = f64::from(cores.or(vcpus)?);
    Some(cores + SECOND_THREAD * (vcpus.map_or(cores, f64::from) - cores).max(0.0))
}

/// The input that a task's time should grow with; zero if the history does not say.
pub fn size(stage: &Stage, task: &Task) -> f64 {
    let counters = &task.counters;
    let bytes = counters.input_bytes.0.saturating_add(counters.shuffle_read_bytes.0);
    match stage.kind {
        TaskKind::Map | TaskKind::General if counters.input_records > 0 => {
            counters.input_records as f64
        }
        TaskKind::Reduce if counters.shuffle_read_bytes.0 == 0 => counters.input_records as f64,
        _ => bytes as f64,
    }
}

#[derive(Clone, Copy)]
pub struct Contention {
    pub load: f64,
    pub variation: f64,
    /// The hardware threads that a task would keep busy at its full speed.
    pub cpu_share: f64,
    /// If not, each task is taken to keep a thread busy.
    pub has_cpu_time: bool,
}

impl Contention {
    pub const UNKNOWN: Self =
        Self { load: 0.0, variation: USUAL_VARIATION, cpu_share: 0.0, has_cpu_time: false };
}

struct Sample {
    together: f64,
    wall: f64,
    cpu: f64,
    size: f64,
}

/// The node that a stage ran on.
pub struct Node {
    /// How many of the stage's tasks it holds.
    pub tasks: f64,
    pub power: Option<f64>,
    /// For reduces, the load that the job's maps were found to have.
    pub load_of_maps: Option<f64>,
}

/// Finds the load under which like tasks have the most alike demands, starting from what the
/// CPU counters suggest.
pub fn learn(
    record: &JobRecord,
    stage: &Stage,
    company: &Levels,
    jvm_start: Seconds,
    node: &Node,
) -> Contention {
    let step = stage.tasks.len().div_ceil(MOST_SAMPLES).max(1);
    let samples = stage.tasks.iter().step_by(step).filter_map(|task| {
        let span = record.span(task.winner()?)?;
        let (wall, cpu) = (span.length().0, task.counters.cpu.0);
        let is_whole = record.busy(stage, span).from == span.from && wall > 0.0;
        is_whole.then(|| Sample {
            together: company.mean(span),
            wall,
            cpu,
            size: size(stage, task),
        })
    });
    let mut samples: Vec<Sample> = samples.collect();
    let has_cpu = !samples.is_empty() && samples.iter().all(|it| it.cpu > 0.0);
    let alone = |it: &Sample| if has_cpu { jvm_start.0 + it.cpu } else { 1.0 };
    let sum = |value: &dyn Fn(&Sample) -> f64| samples.iter().map(value).sum::<f64>();

    let wall = sum(&|it| it.wall);
    let roomy = node.tasks
        * match record.job.engine {
            Engine::Spark if has_cpu => {
                EXECUTOR_HEADROOM / (sum(&|it| it.cpu) / wall).clamp(LEAST_BUSY, 1.0)
            }
            Engine::Spark => EXECUTOR_HEADROOM,
            _ => HEADROOM,
        };
    // What held the maps back may or may not hold the reduces back: halfway, until they show.
    let mut expected = node.load_of_maps.map_or(roomy, |load| (roomy / load).sqrt().min(roomy));
    // Time beyond start-up and CPU is put down to the neighbours only if they kept a core busy;
    // tasks that sleep, or wait for a remote store, wait no less alone.
    let kept_busy = sum(&|it| it.cpu * it.together) >= CORE_KEPT_BUSY * wall
        && sum(&|it| it.cpu) >= LEAST_COMPUTING * wall;
    if has_cpu && kept_busy && record.is_mapreduce() && sum(&alone) < MOSTLY_EXPLAINED * wall {
        expected = expected.min(sum(&|it| it.together * alone(it).min(it.wall)) / wall);
    }
    if let Some(power) = node.power {
        let crowd = |it: &Sample| alone(it) * (it.together / power).max(1.0);
        let share = if has_cpu { (sum(&crowd) / wall).min(1.0) } else { 1.0 };
        expected = expected.min(power / share);
    }
    let expected = expected.max(1.0);

    if !has_cpu {
        let usual = typical(samples.iter().map(|it| it.size)).unwrap_or(0.0);
        samples.retain(|it| (it.size - usual).abs() <= ALIKE * usual);
    }
    let found = |full_speed: f64, variation: f64| {
        let load = 1.0 / full_speed;
        let cpu_share = if has_cpu { cpu_share(&samples, load, jvm_start) } else { 1.0 };
        Contention { load, variation, cpu_share, has_cpu_time: has_cpu }
    };
    if samples.len() < FEWEST_SAMPLES {
        return found(expected, USUAL_VARIATION);
    }
    let stretches: Vec<f64> = samples.iter().map(|it| (it.wall / alone(it)).ln()).collect();
    let scatter = |full_speed: f64| {
        let load = 1.0 / full_speed;
        let (mut sum, mut squares) = (0.0, 0.0);
        for (sample, stretch) in samples.iter().zip(&stretches) {
            let demand = stretch - slowdown(sample.together * load).ln();
            (sum, squares) = (sum + demand, squares + demand * demand);
        }
        let count = samples.len() as f64;
        ((squares - sum * sum / count).max(0.0) / (count - 1.0)).sqrt()
    };
    let weight = (samples.len() as f64).min(INDEPENDENT_SAMPLES);
    let doubt = |full_speed: f64| {
        weight * (scatter(full_speed) + LEAST_SCATTER).ln()
            + ((full_speed / expected).ln() / PRIOR_SPREAD).powi(2) / 2.0
    };
    let candidates = (0..=STEPS).map(|step| roomy.powf(f64::from(step) / f64::from(STEPS)));
    let scored = std::iter::once(expected).chain(candidates).map(|it| (doubt(it), it));
    let full_speed = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(expected, |best| best.1);
    found(full_speed, scatter(full_speed).min(MOST_VARIATION))
}

/// A JVM's start keeps a thread busy too, and the CPU counter misses it.
fn cpu_share(samples: &[Sample], load: f64, jvm_start: Seconds) -> f64 {
    let (mut cpu, mut demand) = (0.0, 0.0);
    for sample in samples {
        let speed = 1.0 / slowdown(sample.together * load);
        cpu += sample.cpu + jvm_start.0 * speed;
        demand += sample.wall * speed;
    }
    cpu / demand
}
