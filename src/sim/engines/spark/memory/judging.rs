//! What happens to each stage's memory on some executors, and how much time that takes.

use super::Memory;
use super::caches::Cached;
use super::needs::{LIKE_RECORDED, Need};
use crate::sim::StagePlan;
use crate::sim::engines::spark::{Application, seats};
use crate::trace::MemoryPeaks;
use crate::units::Bytes;

/// What is taken for true where one log cannot tell.
pub(super) struct Suppositions {
    needs_most: bool,
    /// How much larger than it seemed a cache is.
    cache_margin: f64,
    /// What spilling adds to a task's time.
    spilling: f64,
    /// What reading a cached block from disk takes, as a part of the time to compute it.
    from_disk: f64,
    /// The same of computing it again, in a heap that is full.
    recomputing: f64,
}

/// The two costs were chosen on real runs with a fast local disk; `docs/methods/accuracy.md` has them.
pub(super) const LIKELY: Suppositions = Suppositions {
    needs_most: false,
    cache_margin: 1.0,
    spilling: 0.5,
    from_disk: 0.15,
    recomputing: 1.0,
};
/// Judgements, for disks that are slow or shared.
pub(super) const WORST: Suppositions = Suppositions {
    needs_most: true,
    cache_margin: 1.2,
    spilling: 1.5,
    from_disk: 0.6,
    recomputing: 2.0,
};

/// To merge its spills, a task reads each through two buffers of Spark's default size.
const MERGE_BUFFERS: f64 = Bytes::from_mib(2).0 as f64;
// The rest are judgements.
/// Tasks that collect garbage for this part of their time have nearly filled their heap,
const HEAP_NEARLY_FULL: f64 = 0.3;
/// and do not survive this much more data for each byte of it.
const FATAL_STRAIN: f64 = 2.0;
/// What a Python worker takes before it holds any rows, with pandas and Arrow loaded.
const IDLE_PYTHON: f64 = Bytes::from_mib(100).0 as f64;
/// An executor is taken to hold at least this many blocks of a cache.
const FEWEST_BLOCKS: f64 = 4.0;
/// A stage that reads a cache keeps this part of its time, however much of it was recomputing.
const LEAST_READING: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct StageMemory {
    /// The stage's index among the recorded job's stages.
    pub place: usize,
    /// What its largest task needs so as not to spill, and what it can have.
    pub need: f64,
    pub room: f64,
    /// The part of its work that is in tasks that spill.
    pub spilling: f64,
    /// A task spills if it has more than this part of the stage's input.
    pub(super) largest_fitting: f64,
    /// All that is cached while it runs, and the memory that the executors have for that.
    pub cache_size: f64,
    pub cache_room: f64,
    /// The part of the cache that it reads and does not find in memory.
    pub missing: f64,
    pub failure: Option<Failure>,
    /// What spilling, a missing cache and a crowded heap multiply its time by.
    pub slowdown: f64,
    /// The largest task's data for each byte of heap, over the history's. Zero in the history itself.
    pub strain: f64,
    /// The part of the heap that broadcast tables and the largest group take. No spilling frees it.
    whole_objects: f64,
    /// The heap for each running task.
    heap_share: f64,
    /// The rest of the container, for each running task.
    beside_share: f64,
    running: f64,
    /// The largest task's part of the history's data.
    largest: f64,
}

/// Why executors would probably run out of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    DidBefore,
    KilledBefore,
    PythonOutgrowsContainer,
    HeapNearlyFull,
    TooManySpills,
    TableTooLarge,
    GroupTooLarge,
}

impl StageMemory {
    /// What spilling alone is likely to multiply its time by.
    pub(super) fn by_spilling(&self) -> f64 {
        1.0 + LIKELY.spilling * self.spilling
    }
}

/// Each task's part of the stage's input.
pub(super) fn shares(stage: &StagePlan) -> impl Iterator<Item = f64> {
    let whole: f64 = stage.tasks.iter().map(|task| task.size).sum();
    let even = 1.0 / stage.tasks.len() as f64;
    stage.tasks.iter().map(move |task| if whole > 0.0 { task.size / whole } else { even })
}

pub(super) fn judge(
    application: &Application,
    stages: &[StagePlan],
    suppositions: &Suppositions,
) -> Vec<StageMemory> {
    let memory = &application.memory;
    let mut changes = vec![0.0; stages.len() + 1];
    for cache in memory.caches.iter() {
        let size = cache.size
            * memory.scales.input(application.stages[cache.first].recorded_place)
            * suppositions.cache_margin;
        changes[cache.first] += size;
        changes[cache.last + 1] -= size;
    }
    let (mut cached, mut found) = (0.0, Vec::<StageMemory>::with_capacity(memory.needs.len()));
    for (place, (need, stage)) in memory.needs.iter().zip(stages).enumerate() {
        cached += changes[place];
        let mut now = share_out(application, place, stage, cached.max(0.0), suppositions);
        now.slowdown = 1.0 + suppositions.spilling * now.spilling;
        let read =
            || need.reads_caches.iter().map(|&(index, times)| (&memory.caches[index], times));
        if let Some(then) = read().map(|it| found[it.0.first].cache_room).reduce(f64::min) {
            // A block that found no room when it was made is not there now, whatever is free.
            now.cache_room = now.cache_room.min(then);
            now.missing = 1.0 - (now.cache_room / now.cache_size).min(1.0).powi(need.rivalry());
            let fetching = |missing| fetching(memory, need, missing, stages, suppositions);
            // The recorded time already holds what was missing then.
            let work = stage.demand().work.0;
            let reading = work - need.recorded.missing * fetching(need.recorded.missing);
            let reading = reading.max(work * LEAST_READING).max(f64::MIN_POSITIVE);
            now.slowdown *= 1.0 + now.missing * fetching(now.missing) / reading;
        }
        if need.recorded.slowdown > 0.0 {
            add_strain(&mut now, need);
            let is_limited = application.stages[place].group == 0 && memory.has_containers;
            if is_limited && python_outgrows(&now, need, memory.peaks) {
                now.failure = Some(Failure::PythonOutgrowsContainer);
            }
        }
        found.push(now);
    }
    found
}

/// Divides the executors' memory between the cache and the tasks that run at once.
fn share_out(
    application: &Application,
    place: usize,
    stage: &StagePlan,
    cached: f64,
    suppositions: &Suppositions,
) -> StageMemory {
    let (memory, set) = (&application.memory, &application.stages[place]);
    let (need, group) = (&memory.needs[place], &application.groups[set.group]);
    let (heap, executors) = (group.heap, f64::from(group.most.max(1)));
    let at_once = (stage.tasks.len() as f64 / executors).ceil();
    let at_once = at_once.clamp(1.0, seats(group.cores, set.task_cores).into());
    let (tables, with_pieces) =
        memory.deliveries.tables(set.recorded_place, need.query, &memory.scales);
    let scale = memory.scales.input(set.recorded_place);
    let for_tasks = heap.pool() - (cached / executors + tables).min(heap.kept_for_cache());
    let room = (for_tasks / at_once).max(1.0);
    let whole = if suppositions.needs_most { need.most } else { need.likely } * scale;

    let (mut largest, mut spilling, mut work) = (0.0_f64, 0.0, 0.0);
    for (share, task) in shares(stage).zip(stage.tasks.iter()) {
        largest = largest.max(share);
        work += task.demand.work.0;
        spilling += if share * whole > room { task.demand.work.0 } else { 0.0 };
    }
    let held = (whole / stage.tasks.len() as f64).min(room) * at_once;
    // Blocks are kept whole and fall unevenly, so some of each executor's room stays empty.
    let unfilled = cached / (stage.tasks.len() as f64).max(FEWEST_BLOCKS * executors);
    let unfilled = if executors > 1.0 { unfilled } else { 0.0 };
    let merging = largest * whole / room * MERGE_BUFFERS * at_once;
    let largest_group = need.largest_group * scale;
    let failures = [
        (with_pieces > heap.for_objects(), Failure::TableTooLarge),
        (with_pieces + largest_group > heap.for_objects(), Failure::GroupTooLarge),
        (merging > heap.outside_pool(), Failure::TooManySpills),
    ];
    StageMemory {
        place: set.recorded_place,
        need: largest * whole,
        room,
        spilling: if work > 0.0 { spilling / work } else { 0.0 },
        largest_fitting: room / whole,
        cache_size: cached,
        cache_room: (heap.pool() - held - tables - unfilled).max(1.0) * executors,
        failure: failures.into_iter().find_map(|(holds, failure)| holds.then_some(failure)),
        whole_objects: (with_pieces + largest_group) / heap.for_objects(),
        heap_share: heap.size.0 as f64 / at_once,
        beside_share: heap.beside.0 as f64 / at_once,
        running: at_once,
        largest: largest * scale,
        ..StageMemory::default()
    }
}

/// The time to get all that a stage reads of caches from elsewhere. What is computed again needs
/// the caches that it was made from, of which the same part is missing.
fn fetching(
    memory: &Memory,
    need: &Need,
    missing: f64,
    stages: &[StagePlan],
    suppositions: &Suppositions,
) -> f64 {
    let own = |cache: &Cached| {
        let Suppositions { from_disk, recomputing, .. } = *suppositions;
        let part = if cache.overflows_to_disk { from_disk } else { recomputing };
        stages[cache.first].demand().work.0 * part
    };
    let with_sources = |&(index, times): &(usize, u32)| {
        let cache = &memory.caches[index];
        let sources =
            memory.needs[cache.first].reads_caches.iter().filter(|_| !cache.overflows_to_disk);
        let sources: f64 = sources.map(|it| own(&memory.caches[it.0])).sum();
        own(cache) * f64::from(times) + missing * sources
    };
    need.reads_caches.iter().map(with_sources).sum()
}

/// Adds what follows from having more data, or less heap, for each task than the history had.
fn add_strain(now: &mut StageMemory, need: &Need) {
    let crowding = need.recorded.heap_share / now.heap_share;
    // A smaller heap is collected more often, though each collection is shorter.
    now.slowdown *= 1.0 + need.collecting * (crowding.sqrt() - 1.0);
    let strain = crowding * now.largest / need.recorded.largest;
    now.strain = strain;
    // What the history survived does not count against it.
    let failure = now.failure.filter(|&failure| match failure {
        Failure::TooManySpills => need.recorded.failure != Some(failure),
        _ => now.whole_objects > need.recorded.whole_objects * LIKE_RECORDED,
    });
    let (pressure, again) = match need.outgrew_container {
        true => (
            strain / crowding * need.recorded.beside_share / now.beside_share,
            Failure::KilledBefore,
        ),
        false => (strain, Failure::DidBefore),
    };
    now.failure = if need.fails_at.is_some_and(|fatal| pressure >= fatal) {
        Some(again)
    } else if need.collecting >= HEAP_NEARLY_FULL && strain >= FATAL_STRAIN {
        Some(Failure::HeapNearlyFull)
    } else {
        failure
    };
}

/// Each running task has a Python worker of its own, which is taken to hold the task's rows. They
/// may use whatever the JVM leaves free.
fn python_outgrows(now: &StageMemory, need: &Need, peaks: MemoryPeaks) -> bool {
    let is_too_much = |stage: &StageMemory| {
        let each = peaks.python.0 as f64 / need.recorded.running;
        let growth = if need.runs_python { stage.largest / need.recorded.largest } else { 1.0 };
        let python =
            (each + (each - IDLE_PYTHON).max(0.0) * (growth - 1.0).max(0.0)) * stage.running;
        let free_heap = (stage.heap_share * stage.running - peaks.heap.0 as f64).max(0.0);
        python > stage.beside_share * stage.running + free_heap
    };
    is_too_much(now) && !is_too_much(&need.recorded)
}
