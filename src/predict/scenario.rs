//! A workload's plan bound to one kind of node, ready to replay on any number of them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::disks::{DiskNeeds, Shortage};
use super::memory;
use super::request::MAX_TASKS;
use super::uncertainty::Doubt;
use crate::catalogue::prices::PriceList;
use crate::cost::fleet;
use crate::error::{Error, Result};
use crate::service;
use crate::sim::bind::Basis;
use crate::sim::engines::spark::growth::Growth;
use crate::sim::engines::{sized_for, spark};
use crate::sim::{Cluster, JobPlan, ScalingDelays, what_if};
use crate::spec::night::NightJob;
use crate::trace::{Engine, Job, Platform};
use crate::units::{Bytes, Seconds};
use crate::warning::{Warning, WarningKind};

/// Hadoop's own default.
const USUAL_COPIES: u32 = 3;

#[derive(Clone)]
pub struct Scenario<'a> {
    pub entries: Vec<Entry<'a>>,
    /// One for each entry, with its data scaled but its reduces as recorded.
    pub plan: Vec<JobPlan>,
    /// Complete but for its number of nodes.
    pub cluster: Cluster,
    pub platform: Option<Platform>,
    pub prices: Option<&'a PriceList>,
    /// Whether its nodes are of another kind than the jobs ran on.
    pub is_elsewhere: bool,
    pub has_model: bool,
    /// Whether its times only rank settings, so that their intervals need no replays of their own.
    pub is_rough: bool,
    pub disk_needs: DiskNeeds,
    /// The copies that HDFS kept when the tasks were timed.
    pub recorded_copies: Option<u32>,
    pub basis: Basis,
    /// Whether the nodes' memory is stated, and not only what the history was seen to use.
    pub knows_memory: bool,
    /// The number of nodes that the jobs ran on.
    pub observed_nodes: Option<u32>,
    pub replays: Option<u32>,
    /// The entries of each run, if they are several.
    pub runs: Vec<Range<usize>>,
    /// The most standard deviations above an estimate at which it will be read.
    pub farthest_z: f64,
    pub warnings: Vec<Warning>,
}

/// One submission of a job. A night may hold the same job many times.
#[derive(Clone)]
pub struct Entry<'a> {
    pub job: &'a Job,
    pub line: Option<&'a NightJob>,
    /// Another number of reduces than the job had.
    pub reduces: Option<u32>,
    pub scale: f64,
    /// How a Spark application's stages grow, and the ids of the other runs that show it.
    pub growth: Option<Arc<Growth>>,
    pub evidence: Vec<String>,
    pub doubt: Doubt,
}

impl Entry<'_> {
    /// From the start of the night.
    pub fn deadline(&self) -> Option<Seconds> {
        Some(self.line?.deadline?.0)
    }

    pub fn label(&self) -> &str {
        self.line.map_or(&self.job.id, |line| &line.name)
    }
}

impl Scenario<'_> {
    /// Applies the settings that say how work is divided into tasks.
    pub fn divide_work(&mut self, settings: &spark::Settings) -> Result<()> {
        if settings.of_partitions().next().is_none() {
            return Ok(());
        }
        let stages = self
            .plan
            .iter()
            .filter_map(|job| Some(job.engine.spark()?.stages.iter().zip(&job.stages)));
        let tasks: f64 =
            stages.flatten().filter_map(|(set, stage)| set.tasks_with(stage, settings)).sum();
        if tasks > MAX_TASKS {
            let cause =
                format!("the replay would have {tasks} tasks, and the limit is {MAX_TASKS}");
            return Err(Error::input(cause).remedy("ask for fewer partitions or larger splits"));
        }
        settings.of_partitions().for_each(|(setting, value)| self.note_change(setting, value));
        self.plan.iter_mut().for_each(|job| spark::divide(job, settings));
        Ok(())
    }

    pub fn replay_roughly(&mut self) {
        (self.is_rough, self.replays) = (true, Some(1));
    }

    /// Leaves out all runs but so many of the latest.
    pub fn keep_latest_runs(&mut self, count: usize) {
        self.runs.drain(..self.runs.len().saturating_sub(count));
        let first = self.runs.first().map_or(0, |run| run.start);
        self.runs.iter_mut().for_each(|run| *run = run.start - first..run.end - first);
        self.entries.drain(..first);
        self.plan.drain(..first);
        for job in &mut self.plan {
            job.after = job.after.iter().filter_map(|it| it.checked_sub(first as u32)).collect();
        }
    }

    /// Adds the doubt that another value brings, and names the jobs in which it does nothing.
    fn note_change(&mut self, setting: spark::PartitionSetting, value: u64) {
        let mut unchanged = Vec::new();
        for (entry, plan) in self.entries.iter_mut().zip(&self.plan) {
            let stages = plan.engine.spark().into_iter().flat_map(|it| &it.stages);
            let had = stages.filter_map(|it| it.follows(setting)).max();
            entry.doubt.add_partitions(had.map_or(1.0, |had| value as f64 / had.max(1) as f64));
            if had.is_none() && entry.job.engine == Engine::Spark {
                unchanged.push(entry.label());
            }
        }
        if !unchanged.is_empty() {
            let text = format!(
                "none of its stages takes its tasks from {}, so that setting changes nothing in it",
                setting.key()
            );
            self.warnings
                .push(Warning::new(WarningKind::PartitionsUnused, text).about_jobs(unchanged));
        }
    }

    /// The fewest nodes that hold the executors asked for, and their master. With `to_fill`, each
    /// of their cores must also have a vCPU.
    pub fn nodes_for_executors(&self, to_fill: bool) -> Option<u32> {
        self.plan
            .iter()
            .filter_map(|job| spark::nodes_needed(job, &self.cluster.types[0], to_fill))
            .max()
    }

    /// Tasks and masters, or a few more where reduces are replaced.
    pub fn task_count(&self) -> usize {
        let reduces = self.entries.iter().map(|entry| entry.reduces.unwrap_or(0) as usize);
        self.plan.iter().map(|plan| plan.task_count() + 1).chain(reduces).sum()
    }

    /// The cluster with this many workers at most, in the shape of the platform's fleet.
    pub fn cluster_of(&self, nodes: u32) -> Cluster {
        let Some(platform) = &self.platform else { return self.cluster.of_size(nodes) };
        let scaling = platform.fleet.scaling.unwrap_or_default();
        Cluster {
            groups: fleet::groups(platform, nodes).into_iter().map(|group| group.nodes).collect(),
            replacement: platform.fleet.spot.replacement_delay(),
            scaling: ScalingDelays { out: scaling.out_delay(), back: scaling.in_delay() },
            ..self.cluster.clone()
        }
    }

    /// The plan with the executors, partitions and copies in HDFS that it has on so many nodes.
    pub fn sized_for(&self, nodes: u32) -> Cow<'_, [JobPlan]> {
        let mut plan = sized_for(&self.plan, &self.cluster_of(nodes));
        let copies = self.copies_on(nodes);
        if let Some(had) = self.recorded_copies.filter(|&had| had != copies) {
            plan.to_mut().iter_mut().for_each(|job| what_if::set_copies(job, had, copies));
        }
        plan
    }

    /// Why a job would probably run out of memory in this sized plan, if one would.
    pub fn out_of_memory(&self, sized: &[JobPlan]) -> Option<String> {
        self.entries.iter().zip(sized).find_map(|(entry, plan)| {
            let (job, why) = (entry.label(), memory::failure(entry.job, plan)?);
            Some(format!("in {job}, {why}"))
        })
    }

    /// The nodes that hold HDFS for good, of so many workers.
    fn core_of(&self, nodes: u32) -> u32 {
        self.platform.as_ref().map_or(nodes, |it| it.fleet.of_size(nodes).lasting_core())
    }

    /// What a service chose for a small benchmark cluster says nothing of a large one.
    pub fn copies_on(&self, nodes: u32) -> u32 {
        let of_platform = self.platform.as_ref().and_then(|platform| {
            let is_own = !self.is_elsewhere && self.observed_nodes == Some(nodes);
            let chosen = service::of(platform).hdfs_copies(self.core_of(nodes));
            let as_recorded = self.recorded_copies.filter(|_| is_own);
            platform.stated_replication().or(as_recorded).or(chosen).or(platform.replication)
        });
        of_platform.or(self.recorded_copies).unwrap_or(USUAL_COPIES)
    }

    /// The EBS that each of so many nodes needs, if that is more than the platform gives it.
    pub fn volumes_for(&self, nodes: u32) -> Result<Option<Bytes>, Shortage> {
        let Some(platform) = &self.platform else { return Ok(None) };
        let counts = (nodes, self.core_of(nodes), self.copies_on(nodes));
        self.disk_needs.volumes(platform, counts, self.prices)
    }

    /// The platform with those volumes.
    pub fn equipped(&self, nodes: u32) -> Result<Option<Platform>, Shortage> {
        let (volumes, mut platform) = (self.volumes_for(nodes)?, self.platform.clone());
        if let Some(rental) = platform.as_mut().and_then(|platform| platform.rental.as_mut()) {
            rental.ebs = volumes.or(rental.ebs);
        }
        Ok(platform)
    }

    pub fn platform_name(&self) -> &str {
        self.platform.as_ref().map_or("the history's nodes", |platform| &platform.name)
    }
}
