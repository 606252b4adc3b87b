//! Figures with their confidence intervals, from the replications' totals.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::bottleneck::{Bottleneck, bottleneck};
use super::engine::{EntryTally, Tally};
use crate::lqn::network::{Network, Scheduling, TaskKind};
use crate::stats::{mean, std_dev, student_t};
use crate::warning::{Warning, WarningKind};

const CONFIDENCE: f64 = 0.95;
/// An entry with less than this share of the load's throughput need not reach the precision.
const RARE: f64 = 1e-3;

/// Written as `NAME`, `NAME_low` and `NAME_high`. What is unknown is NaN, and is written as null.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    name: &'static str,
    pub value: f64,
    pub half_width: f64,
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { name, value, half_width } = *self;
        let mut map = serializer.serialize_map(Some(3))?;
        map.serialize_entry(name, &value)?;
        map.serialize_entry(
            &format!("{name}_low"),
            &(value - half_width.clamp(0.0, value.max(0.0))),
        )?;
        map.serialize_entry(&format!("{name}_high"), &(value + half_width))?;
        map.end()
    }
}

#[derive(Debug, Serialize)]
pub struct Results {
    /// Always `simulated`.
    pub kind: &'static str,
    pub model: String,
    pub tasks: Vec<TaskResult>,
    pub entries: Vec<EntryResult>,
    pub processors: Vec<ProcessorResult>,
    pub bottleneck: Option<Bottleneck>,
    pub confidence: f64,
    /// The widest half of an entry's interval, as a share of its figure.
    pub precision: Option<f64>,
    pub replications: usize,
    /// Of each replication, with its warm-up.
    pub simulated_time: f64,
    pub steps: u64,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct TaskResult {
    pub name: String,
    #[serde(flatten)]
    pub throughput: Figure,
    /// The mean number of busy threads.
    #[serde(flatten)]
    pub utilization: Figure,
    /// The share of its threads or tokens that is in use; `None` for clients and infinite tasks.
    pub saturation: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct EntryResult {
    pub name: String,
    pub task: String,
    #[serde(flatten)]
    pub throughput: Figure,
    /// How long a request holds a thread: all phases, with their calls and waits for the processor.
    #[serde(flatten)]
    pub service_time: Figure,
    pub phase_service_times: [f64; 3],
    /// From a request's arrival to its reply; a client's whole cycle, without its thinking.
    #[serde(flatten)]
    pub latency: Figure,
    /// Whether it is a client's, or has open arrivals.
    #[serde(skip)]
    drives: bool,
}

#[derive(Debug, Serialize)]
pub struct ProcessorResult {
    pub name: String,
    /// The mean number of busy cores.
    #[serde(flatten)]
    pub utilization: Figure,
    pub saturation: Option<f64>,
}

struct Estimator<'a> {
    spans: &'a [Tally],
    t: f64,
}

impl Estimator<'_> {
    /// One total over another. Where the replications are all alike, their ends still cut one of
    /// the `events` that were counted, and the interval says so.
    fn ratio(&self, name: &'static str, events: f64, of: impl Fn(&Tally) -> (f64, f64)) -> Figure {
        let (above, below): (Vec<f64>, Vec<f64>) = self.spans.iter().map(of).unzip();
        let value = mean(&above) / mean(&below);
        let residuals: Vec<f64> = above.iter().zip(&below).map(|(a, b)| a - value * b).collect();
        let spread = self.t * std_dev(&residuals) / mean(&below) / (above.len() as f64).sqrt();
        let cut = if events > 0.0 { value / events } else { 0.0 };
        Figure { name, value, half_width: if spread < cut { cut } else { spread } }
    }

    fn mean(&self, of: impl Fn(&Tally) -> f64) -> f64 {
        mean(&self.spans.iter().map(of).collect::<Vec<f64>>())
    }
}

impl Results {
    pub(super) fn of(network: &Network, spans: &[Tally], simulated_time: f64, steps: u64) -> Self {
        let estimator = Estimator { spans, t: student_t(0.5 + CONFIDENCE / 2.0, spans.len() - 1) };
        let mut results = Self {
            kind: "simulated",
            model: network.name.clone(),
            tasks: Vec::new(),
            entries: Vec::new(),
            processors: Vec::new(),
            bottleneck: None,
            confidence: CONFIDENCE,
            precision: None,
            replications: spans.len(),
            simulated_time,
            steps,
            warnings: Vec::new(),
        };
        (0..network.tasks.len()).for_each(|task| results.add_task(network, task, &estimator));
        let drivers = results.entries.iter().filter(|entry| entry.drives);
        let cycles = drivers.map(|it| it.throughput.value).fold(0.0, f64::max) * spans[0].time;
        for (index, processor) in network.processors.iter().enumerate() {
            let utilization =
                estimator.ratio("utilization", cycles, |it| (it.work[index], it.time));
            let saturation = (processor.scheduling != Scheduling::Infinite)
                .then(|| (utilization.value / f64::from(processor.multiplicity)).min(1.0));
            let name = processor.name.clone();
            results.processors.push(ProcessorResult { name, utilization, saturation });
        }
        results.bottleneck = bottleneck(network, &results);
        let widths =
            results.decisive().map(|(_, it)| it.half_width / it.value.max(f64::MIN_POSITIVE));
        let widths: Vec<f64> = widths.collect();
        results.precision =
            widths.iter().all(|it| it.is_finite()).then(|| widths.into_iter().fold(0.0, f64::max));
        results
    }

    fn add_task(&mut self, network: &Network, index: usize, estimator: &Estimator) {
        let task = &network.tasks[index];
        let own = self.entries.len()..self.entries.len() + task.entries.len();
        let busy = |entry: &EntryTally| entry.phases.iter().sum::<f64>();
        for (at, entry) in own.clone().zip(&task.entries) {
            let served = estimator.mean(|it| it.entries[at].served);
            let each = |name, total: &dyn Fn(&EntryTally) -> f64| {
                estimator.ratio(name, served, |it| (total(&it.entries[at]), it.entries[at].served))
            };
            let answered = |it: &EntryTally| match task.is_reference() {
                true => busy(it),
                false => it.waited + it.phases[0],
            };
            self.entries.push(EntryResult {
                name: entry.name.clone(),
                task: task.name.clone(),
                throughput: estimator
                    .ratio("throughput", served, |it| (it.entries[at].served, it.time)),
                service_time: each("service_time", &busy),
                phase_service_times: [0, 1, 2].map(|phase| each("", &|it| it.phases[phase]).value),
                latency: each("latency", &answered),
                drives: task.multiplicity > 0 && (task.is_reference() || entry.arrival_rate > 0.0),
            });
        }
        let is_semaphore = matches!(task.kind, TaskKind::Semaphore { .. });
        // A semaphore's wait and signal are one use of it.
        let entries_to_a_use = if is_semaphore { 2.0 } else { 1.0 };
        let uses = |it: &Tally| {
            it.entries[own.clone()].iter().map(|it| it.served).sum::<f64>() / entries_to_a_use
        };
        let used = estimator.mean(uses);
        let utilization = estimator.ratio("utilization", used, |it| {
            (it.entries[own.clone()].iter().map(busy).sum(), it.time)
        });
        let in_use = match task.kind {
            TaskKind::Reference { .. } | TaskKind::Infinite => None,
            _ if is_semaphore => Some(estimator.mean(|it| it.tasks[index].token_time / it.time)),
            _ => Some(utilization.value),
        };
        let lost = estimator.mean(|it| it.tasks[index].lost as f64);
        if lost > 0.0 {
            let (name, percent) = (&task.name, 100.0 * lost / (lost + used));
            let message =
                format!("the full queue of task `{name}` lost {percent:.2}% of its requests");
            self.warnings.push(Warning::new(WarningKind::RequestsLost, message));
        }
        self.tasks.push(TaskResult {
            name: task.name.clone(),
            throughput: estimator.ratio("throughput", used, |it| (uses(it), it.time)),
            utilization,
            saturation: in_use.map(|it| (it / f64::from(task.multiplicity)).min(1.0)),
        });
    }

    /// The figures that must reach the precision, each with its entry's place.
    fn decisive(&self) -> impl Iterator<Item = ((usize, usize), Figure)> {
        let load: f64 =
            self.entries.iter().filter(|it| it.drives).map(|it| it.throughput.value).sum();
        let entries = self.entries.iter().enumerate();
        entries
            .filter(move |(_, entry)| entry.drives || entry.throughput.value > load * RARE)
            .flat_map(|(at, entry)| (0..3).map(move |which| ((at, which), entry.figures()[which])))
    }

    /// Whether a shorter run gave the same, so that the start has been forgotten.
    pub(super) fn agree_with(&self, shorter: &Self, tolerance: f64) -> bool {
        self.decisive().all(|((at, which), figure)| {
            let before = shorter.entries[at].figures()[which].value;
            (figure.value - before).abs() <= tolerance * figure.value
        })
    }
}

impl EntryResult {
    fn figures(&self) -> [Figure; 3] {
        [self.throughput, self.service_time, self.latency]
    }
}
