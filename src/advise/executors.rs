//! The executors that fill a node.

use std::cmp::Reverse;

use super::needs::Needs;
use crate::history::settings::spark::ExecutorMemory;
use crate::predict::scenario::Scenario;
use crate::service;
use crate::sim::bind::offered_memory;
use crate::sim::engines::spark::{EXECUTOR_OVERHEAD, LEAST_HEAP, Settings};
use crate::sim::{JobPlan, StagePlan};
use crate::units::Bytes;

/// A judgement: larger executors lose more to garbage collection than the simulator knows of.
const MOST_CORES: u32 = 8;
/// The size of executor that takes the place of several with one core. Each JVM compiles the same
/// code, which made short SQL jobs up to half as slow again, and holds its own broadcast tables.
const USUAL_CORES: u32 = 4;
const POD_CORES: &str = "spark.kubernetes.executor.request.cores";
/// What YARN rounds containers up to: by default, and at the finest that is usual.
const USUAL_STEP_MIB: u64 = 1024;
const FINEST_STEP_MIB: u64 = 32;
/// Executors that use this part of the vCPUs are not worth replacing for the sake of the rest.
const FULL: f64 = 0.9;
/// A master that takes more of a node than this gets the place of executors on one node, where a
/// smaller one is left room on every node.
const SMALL_MASTER: f64 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub cores: u32,
    pub memory: ExecutorMemory,
    pub on_a_node: u32,
}

/// What one node offers to an application's executors.
pub struct Room<'a> {
    /// One for each application, the largest first. All get the same executors.
    needs: Vec<Needs<'a>>,
    pub cores: u32,
    /// The only executor that the service would start, if it sizes them itself.
    imposed: Option<Shape>,
    memory_mib: u64,
    master_mib: u64,
    step_mib: u64,
    least_cores: u32,
}

impl Shape {
    /// It fits on any node that can run Spark at all.
    pub const SMALLEST: Self = Self {
        cores: 1,
        memory: ExecutorMemory {
            heap: LEAST_HEAP,
            overhead: Bytes(0),
            off_heap: Bytes(0),
            python: Some(Bytes(0)),
        },
        on_a_node: 1,
    };

    pub fn settings(self, others: Settings) -> Settings {
        Settings {
            executor_cores: Some(self.cores),
            executor_memory: Some(self.memory.heap),
            executor_overhead: Some(self.memory.overhead),
            python_memory: self.memory.python,
            ..others
        }
    }
}

impl<'a> Room<'a> {
    /// For the workload's largest application. `None` if it has none, or if its executors are bound to
    /// GPUs or to a request for processors. `there` is the workload on these nodes, with its own
    /// executors if `they_fit` and otherwise with the smallest.
    pub fn of(there: &Scenario<'a>, they_fit: bool, spark: Settings) -> Option<Self> {
        let plan = largest(&there.plan)?;
        let job = there.entries[there.plan.iter().position(|other| std::ptr::eq(other, plan))?].job;
        let application = plan.engine.spark()?;
        let has_devices =
            |stage: &StagePlan| stage.container.custom.iter().any(|&amount| amount > 0);
        if plan.stages.iter().any(has_devices) || job.settings.contains_key(POD_CORES) {
            return None;
        }
        let (node, platform, group) =
            (&there.cluster.types[0], there.platform.as_ref(), application.groups.first()?);
        let own = Needs::of(job, plan)?;
        let fitting = || node.capacity.count(plan.stages[0].container);
        let seen = group.seen_on_a_node.unwrap_or_else(fitting).clamp(1, group.places.len() as u32);
        let by_type =
            platform.and_then(|it| offered_memory(it, true)).filter(|_| !there.knows_memory);
        let (memory, master, step) = match there.knows_memory || by_type.is_some() {
            true => {
                let step = platform.and_then(|platform| service::of(platform).container_step());
                (
                    Bytes(node.capacity.memory).max(by_type.unwrap_or_default()),
                    spark.master_of(job).map(|it| it.memory),
                    step.map_or(USUAL_STEP_MIB, Bytes::mib),
                )
            }
            false => (Bytes(own.own.total().0 * u64::from(they_fit.then_some(seen)?)), None, 1),
        };
        let task_cores =
            application.stages.iter().map(|stage| stage.task_cores).fold(1.0, f64::max);
        let cores = platform.and_then(|it| it.sharing.slots).or(node.cores_to_fill);
        let imposed = || {
            // Memory outside the heap, such as Photon's, comes out of the same share.
            let share = service::placing(job, platform).own_heap(platform?.hardware.memory?)?;
            let heap = Bytes(share.0.saturating_sub(own.own.off_heap.0)).max(LEAST_HEAP);
            let taken = heap.0 + own.own.off_heap.0 + master.unwrap_or_default().0;
            let overhead = Bytes(memory.0.saturating_sub(taken));
            let memory = ExecutorMemory { heap, overhead, python: None, ..own.own };
            Some(Shape { cores: cores?, memory, on_a_node: 1 })
        };
        let (imposed, cores) = (imposed(), cores.unwrap_or(seen * own.cores));
        if imposed.is_none() && service::placing(job, platform).sizes_processes() {
            return None;
        }
        let others = there
            .entries
            .iter()
            .zip(&there.plan)
            .filter_map(|(entry, plan)| Needs::of(entry.job, plan));
        Some(Self {
            needs: [own].into_iter().chain(others).collect(),
            cores,
            imposed,
            memory_mib: memory.mib(),
            master_mib: master.unwrap_or_default().mib(),
            step_mib: step,
            least_cores: task_cores.ceil() as u32,
        })
    }

    /// Whether today's executors will not do here, however fast they would be.
    pub fn replaces_todays(&self) -> bool {
        self.imposed.is_some() || self.needs.iter().any(|needs| needs.was_killed)
    }

    /// Whether it is today's executor with a clearly larger heap.
    pub fn only_adds_heap(&self, shape: &Shape) -> bool {
        let own = &self.needs[0];
        shape.cores == own.cores && FULL * shape.memory.heap.0 as f64 > own.own.heap.0 as f64
    }

    /// Whether the job would otherwise get more executors of one core than it had, to fill so many nodes.
    pub fn would_add_single_cores(&self, nodes: u32) -> bool {
        let own = &self.needs[0];
        own.cores == 1
            && self.cores > 1
            && f64::from(own.executors) < FULL * f64::from(self.cores) * f64::from(nodes)
    }

    /// The executors that are worth a replay on so many nodes, in order of preference: none if today's
    /// use the vCPUs and have the memory that they need.
    pub fn proposals(&self, today: Option<&Scenario>, nodes: u32) -> Vec<Shape> {
        if let Some(shape) = self.imposed {
            return Vec::from_iter(today.is_none_or(|it| it.is_elsewhere).then_some(shape));
        }
        let (mut shapes, own_cores) = (self.shapes(), self.needs[0].cores);
        let wanted_cores = if own_cores == 1 { USUAL_CORES } else { own_cores };
        shapes.sort_by_key(|shape| {
            (Reverse(shape.cores * shape.on_a_node), shape.cores.abs_diff(wanted_cores))
        });
        let (mut leaves_idle, mut lacks_memory) = (true, true);
        if let Some(today) = today {
            let sized = today.sized_for(nodes);
            lacks_memory = self::lacks_memory(&sized);
            leaves_idle = largest(&sized).is_some_and(|job| {
                let most = (self.cores / own_cores).max(1);
                let fitting = today.cluster_of(nodes).room_for(
                    job.stages[0].container,
                    (job.master, 1),
                    |_| most,
                );
                f64::from(fitting) * f64::from(own_cores)
                    < FULL * f64::from(self.cores) * f64::from(nodes)
            });
        }
        let is_wanted = leaves_idle
            || lacks_memory
            || self.replaces_todays()
            || self.would_add_single_cores(nodes);
        let Some(&filling) = shapes.first().filter(|_| is_wanted) else {
            return Vec::new();
        };
        let mut chosen = vec![filling];
        let for_a_core = |shape: &&Shape| shape.memory.heap.0 / u64::from(shape.cores);
        let roomier = shapes.iter().find(|shape| for_a_core(shape) * 2 > for_a_core(&&filling) * 3);
        let roomiest = shapes.iter().max_by_key(for_a_core).filter(|_| today.is_some());
        for &shape in roomier.into_iter().chain(roomiest).filter(|_| lacks_memory) {
            chosen.extend((!chosen.contains(&shape)).then_some(shape));
        }
        chosen
    }

    /// For each number of cores, the executors that use every vCPU, and those that leave some
    /// idle so as to have more memory.
    fn shapes(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for cores in self.least_cores..=self.cores.min(MOST_CORES.max(self.least_cores)) {
            let most = self.cores / cores;
            let roomiest = (1..=most).rev().find_map(|count| self.shape(cores, count));
            shapes.extend(roomiest);
            shapes.extend(roomiest.and_then(|it| self.shape(cores, it.on_a_node / 2)));
        }
        shapes
    }

    fn shape(&self, cores: u32, on_a_node: u32) -> Option<Shape> {
        let master = self.master_mib.next_multiple_of(self.step_mib.min(FINEST_STEP_MIB));
        let is_small = master as f64 <= SMALL_MASTER * self.memory_mib as f64;
        let free = self.memory_mib - if is_small { master } else { 0 };
        let container = free.checked_div(on_a_node.into())? / self.step_mib * self.step_mib;
        let most =
            |need: fn(&Needs, u32) -> Bytes| self.needs.iter().map(|it| need(it, cores)).max();
        let (least_heap, least_overhead) =
            (most(|it, n| it.heap(n))?, most(|it, n| it.overhead(n))?);
        let python = self.needs.iter().filter_map(|needs| needs.python(cores)).max();
        let with_heap = |mib: u64| {
            let usual = ExecutorMemory::with_heap(self.needs[0].job, Bytes::from_mib(mib));
            // An overhead that the job states was meant for today's cores.
            let is_stated = self.needs[0].job.settings.contains_key(EXECUTOR_OVERHEAD);
            let overhead =
                if is_stated { least_overhead } else { usual.overhead.max(least_overhead) };
            ExecutorMemory { overhead, python, ..usual }
        };
        let fits = |mib: u64| with_heap(mib).total().mib() <= container;
        let (mut low, mut high) = (0, container + 1);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if fits(middle) { &mut low } else { &mut high }) = middle;
        }
        let mut memory = with_heap(low);
        // A larger heap would only fill with garbage, where the containers lacked room beside it.
        if self.needs.iter().any(|needs| needs.was_killed) {
            let as_today = most(|it, n| Bytes(it.own.heap.0 / u64::from(it.cores) * u64::from(n)))?;
            let spare = memory.heap.mib().saturating_sub(as_today.max(least_heap).mib());
            memory.heap = Bytes::from_mib(memory.heap.mib() - spare);
            memory.overhead = Bytes::from_mib(memory.overhead.mib() + spare);
        }
        (memory.heap >= least_heap).then_some(Shape { cores, memory, on_a_node })
    }
}

/// The plans have been sized for their nodes.
pub fn lacks_memory(sized: &[JobPlan]) -> bool {
    let mut outlook =
        sized.iter().filter_map(|job| job.engine.spark()).flat_map(|it| &it.memory.outlook);
    outlook.any(|stage| stage.slowdown > 1.01 || stage.failure.is_some())
}

/// The application with the most work.
pub fn largest(plan: &[JobPlan]) -> Option<&JobPlan> {
    let applications = plan.iter().filter(|job| job.engine.spark().is_some());
    let work = |job: &JobPlan| job.stages.iter().map(|stage| stage.demand().total().0).sum::<f64>();
    applications
        .map(|job| (job, work(job)))
        .max_by(|one, other| one.1.total_cmp(&other.1))
        .map(|(job, _)| job)
}
