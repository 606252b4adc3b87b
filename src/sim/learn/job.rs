//! Assembles one job's plan, for the nodes that it is to run on.

use super::contention::{Contention, power};
use super::demand::{Reader, main_attempt, transformed};
use super::graph::{self, Link};
use super::rooms::{Basis, Rooms};
use super::spans::{Span, most_at_once};
use super::timeline::Ran;
use super::{Executors, Retiming, Sharing, Study, Target, Transfer, delays};
use crate::sim::{ExecutorPlan, JobPlan, Room, StagePlan, TaskPlan, load_that_slows, slowdown};
use crate::trace::{Engine, Platform, Stage, Task, TaskKind};
use crate::units::{Bytes, Seconds};

/// Hadoop's defaults.
const SLOW_START: f64 = 0.05;
const RAMP_UP_LIMIT: f64 = 0.5;

impl Study<'_> {
    pub(super) fn plan(&self, sharing: &Sharing, target: &Target) -> (JobPlan, Basis) {
        let (seen, job) = (self.seen, self.seen.job);
        let rooms = Rooms { seen, site: self.site, target };
        let in_executors = seen.has_executors() && target.slots.is_none();
        let cores = if in_executors { graph::executor_cores(seen) } else { 1 };
        let retiming = target.transfer.map(|it| (it.work)(job));
        let mut basis = Basis::Stated;
        let mut stages = Vec::new();
        let mut contentions = job.stages.iter().zip(&self.contention);
        for link in graph::links(seen, self.pace.ready) {
            let Some((_, &contention)) = contentions.find(|it| std::ptr::eq(it.0, link.ran.stage))
            else {
                break;
            };
            let (room, own_basis) = rooms.task(link.ran.stage, cores);
            basis = basis.max(own_basis);
            let places = f64::from(room.per_node().max(1)) * f64::from(cores);
            let stage = self.stage(link, contention, places, sharing, target, retiming.as_ref());
            stages.push(StagePlan { room, ..stage });
        }
        let mut delays = self.pace.delays;
        if seen.has_executors() && !in_executors {
            delays.launch = delays.handover;
        }
        if let Some(transfer) = target.transfer.filter(|_| seen.timed) {
            delays.setup = (transfer.job_startup)(delays.setup);
            delays.commit = (transfer.job_startup)(delays.commit);
        }
        let executors = stages.first().filter(|_| in_executors).map(|stage| ExecutorPlan {
            room: stage.room,
            cores,
            most: match target.executors {
                _ if job.engine != Engine::Spark => None,
                Executors::AsRecorded => graph::executor_count(seen),
                Executors::Exactly(count) => Some(count),
                Executors::FillNodes => {
                    seen.setting("spark.dynamicAllocation.maxExecutors").map(|it| it as u32)
                }
            },
            idle_timeout: graph::idle_timeout(seen),
        });
        let plan = JobPlan {
            arrival: seen.time(job.submitted).unwrap_or_default(),
            master: rooms.master(),
            delays,
            slow_start: job.slow_start.unwrap_or_else(|| self.slow_start_shown()),
            ramp_up_limit: seen
                .setting("yarn.app.mapreduce.am.job.reduce.rampup.limit")
                .unwrap_or(RAMP_UP_LIMIT),
            executors,
            stages,
            ..JobPlan::default()
        };
        (plan, basis)
    }

    /// Without a configuration: Hadoop's default, unless no reduce began before the last map.
    fn slow_start_shown(&self) -> f64 {
        let reduces = self.seen.stages.iter().filter(|ran| ran.stage.kind == TaskKind::Reduce);
        let early = reduces.flat_map(|ran| &ran.spans).any(|it| Some(it.from) < self.seen.last_map);
        if early { SLOW_START } else { 1.0 }
    }

    /// `places` is how many of the stage's tasks a simulated node holds.
    fn stage(
        &self,
        link: Link,
        contention: Contention,
        places: f64,
        sharing: &Sharing,
        target: &Target,
        retiming: Option<&Retiming>,
    ) -> StagePlan {
        let (seen, stage) = (self.seen, link.ran.stage);
        let reader = Reader {
            seen,
            stage,
            speeds: &sharing.speeds,
            jvm_start: self.pace.jvm_start,
            inputs_ready: link.inputs_ready,
        };
        let mut tasks: Vec<(&Task, TaskPlan)> = Vec::with_capacity(stage.tasks.len());
        tasks.extend(stage.tasks.iter().filter_map(|task| Some((task, reader.task(task)?))));
        if seen.timed && stage.kind == TaskKind::Map {
            // Maps are launched where their splits lie, not by their number.
            tasks.sort_by_cached_key(|(task, _)| {
                task.attempts.iter().find_map(|attempt| attempt.started)
            });
        }
        let mut warm_up = Seconds::ZERO;
        if seen.has_executors() {
            warm_up = reader.take_warm_up(&mut tasks, graph::executor_cores(seen));
        }
        let (sources, tasks): (Vec<&Task>, Vec<TaskPlan>) = tasks.into_iter().unzip();
        let (mut disk_bytes, mut shuffle_bytes) = (Bytes(0), Bytes(0));
        for it in stage.tasks.iter().map(|task| &task.counters) {
            let on_disk =
                [it.local_read_bytes, it.local_write_bytes, it.input_bytes, it.output_bytes];
            disk_bytes.0 = on_disk.iter().fold(disk_bytes.0, |sum, it| sum.saturating_add(it.0));
            shuffle_bytes.0 = shuffle_bytes.0.saturating_add(it.shuffle_read_bytes.0);
        }
        let limit = match stage.kind {
            TaskKind::Map => "mapreduce.job.running.map.limit",
            TaskKind::Reduce => "mapreduce.job.running.reduce.limit",
        };
        let limit = seen.setting(limit).map(|limit| limit as u32);
        let mut plan = StagePlan {
            reads_splits: stage.kind == TaskKind::Map
                && stage.parents.is_empty()
                && shuffle_bytes.0 == 0,
            allowance: (limit.is_none() && !target.is_elsewhere)
                .then(|| self.allowance(link.ran))
                .flatten(),
            limit,
            stagger: delays::stagger(seen, link.ran, self.pace.heartbeat),
            warm_up,
            cpu_load: self.load_on(
                target.platform.filter(|_| target.is_elsewhere),
                stage,
                contention,
                places,
                target,
            ),
            disk_bytes,
            shuffle_bytes,
            fixed: reader.fixed(&tasks),
            variation: contention.variation,
            after: link.after,
            delay: link.delay,
            ..StagePlan::new(stage.kind, Room::default(), tasks)
        };
        if let Some((transfer, retiming)) = target.transfer.zip(retiming) {
            let before = plan.demand();
            let benchmarked = transfer.to.containers_per_node().map_or(places, f64::from);
            let loads = [
                contention.load,
                self.load_on(Some(transfer.to), stage, contention, benchmarked, target),
            ];
            for (task, planned) in sources.iter().zip(&mut plan.tasks) {
                let main = main_attempt(seen, task);
                let factor = match main {
                    Some((_, span)) => {
                        self.sharing_in_slopes(&transfer, seen.busy(stage, span), sharing, loads)
                    }
                    None => untimed_departure(&transfer, places, target),
                };
                let Some(work) = &task.work else { continue };
                let after = retiming(work);
                planned.demand =
                    transformed(planned.demand, main.map(|it| it.0), work, &after).times(factor);
            }
            let stretch = plan.demand().zip(before, |after, before| {
                Seconds(if before.0 > 0.0 { after / before } else { 1.0 })
            });
            plan.fixed = plan.fixed.zip(stretch, |fixed, stretch| fixed * stretch.0);
            plan.warm_up = plan.warm_up * stretch.work.0;
        }
        plan
    }

    /// A task's load on a node of another platform that holds `places` of them. Where either
    /// side's cores are unknown, a full node there is taken to be at least as crowded as a full node was.
    fn load_on(
        &self,
        platform: Option<&Platform>,
        stage: &Stage,
        learnt: Contention,
        places: f64,
        target: &Target,
    ) -> f64 {
        let Some(platform) = platform else { return learnt.load };
        let source = target.transfer.map(|it| it.from).or(target.source);
        let by_power = source.and_then(power).zip(power(platform)).map(|(from, to)| from / to);
        let by_places = learnt.load * self.places(stage).unwrap_or(places) / places;
        // However many containers fit in memory, they get no more CPU than the node has.
        let crowding = platform.hardware.vcpus.map(|it| places * learnt.cpu_share / f64::from(it));
        let by_cpu = crowding.map_or(0.0, load_that_slows) / places;
        by_power.map_or(by_places, |ratio| learnt.load * ratio).max(by_cpu)
    }

    /// The slopes were measured on full nodes, so they turn a shared time into a shared time.
    /// This factor puts back the sharing that the task suffered, and takes out what it would
    /// suffer in the same company on the target: the same schedule then adds no contention.
    fn sharing_in_slopes(
        &self,
        transfer: &Transfer,
        span: Span,
        sharing: &Sharing,
        [from, to]: [f64; 2],
    ) -> f64 {
        let busiest = sharing.busiest[self.seen.site];
        let full = |platform: &Platform| platform.containers_per_node().map_or(busiest, f64::from);
        let fullness = (sharing.company.mean(span) / busiest).min(1.0);
        let company_on_target = (fullness * full(transfer.to)).max(1.0);
        slowdown(full(transfer.from) * from)
            / slowdown(busiest * from)
            / sharing.speeds.mean(span)
            / slowdown(company_on_target * to)
    }

    /// The share of a cluster that a job got, where unseen jobs or its queue kept it from the rest.
    fn allowance(&self, Ran { stage, spans, .. }: &Ran) -> Option<f64> {
        let site = self.site.filter(|_| !self.seen.shared && !self.seen.has_executors())?;
        let room = site.room(self.seen, stage.kind, stage.container);
        let all = room.per_node().saturating_mul(site.nodes - 1)
            + Room::NODE.less(site.master_room(self.seen)).count(room);
        let gap = self.pace.gap?;
        let had = f64::from(most_at_once(spans.iter().map(|&it| Span { to: it.to + gap, ..it })));
        let waited = stage.kind == TaskKind::Map && stage.tasks.len() as f64 > 1.5 * had;
        (waited && had < 0.9 * f64::from(all)).then(|| had / f64::from(site.nodes))
    }
}

/// A profile says nothing of who ran beside whom, so its tasks count as run on full nodes, and
/// only a full node's departure from the benchmarked containers for each core is added.
fn untimed_departure(transfer: &Transfer, places: f64, target: &Target) -> f64 {
    let crowding = |platform: &Platform, places: f64| Some((places / power(platform)?).max(1.0));
    let departure = || {
        let benchmarked = crowding(transfer.to, transfer.to.containers_per_node()?.into())?;
        Some(crowding(target.platform?, places)? / benchmarked)
    };
    departure().filter(|_| target.slots.is_none()).unwrap_or(1.0)
}
