//! The settings that a prediction can change, and an application with other executors than it had.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Executors, seats};
use crate::history::settings::partitions;
use crate::history::settings::spark::{
    DRIVER_MEMORY, ExecutorMemory, RESULT_LIMIT, master_with, size_in,
};
use crate::sim::learn::LearntJob;
use crate::trace::{Container, Engine, Job};
use crate::units::Bytes;

pub const EXECUTOR_CORES: &str = "spark.executor.cores";
pub const EXECUTOR_MEMORY: &str = "spark.executor.memory";
pub const EXECUTOR_OVERHEAD: &str = "spark.executor.memoryOverhead";
pub const PYTHON_MEMORY: &str = "spark.executor.pyspark.memory";

/// What is `None` stays as the history shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Settings {
    pub executor_cores: Option<u32>,
    #[serde(rename = "executor_memory_bytes")]
    pub executor_memory: Option<Bytes>,
    #[serde(rename = "executor_overhead_bytes", skip_serializing_if = "Option::is_none")]
    pub executor_overhead: Option<Bytes>,
    #[serde(rename = "python_memory_bytes", skip_serializing_if = "Option::is_none")]
    pub python_memory: Option<Bytes>,
    #[serde(rename = "driver_memory_bytes", skip_serializing_if = "Option::is_none")]
    pub driver_memory: Option<Bytes>,
    #[serde(rename = "result_limit_bytes", skip_serializing_if = "Option::is_none")]
    pub result_limit: Option<Bytes>,
    pub shuffle_partitions: Option<u32>,
    pub initial_partitions: Option<u32>,
    #[serde(rename = "advisory_size_bytes")]
    pub advisory_size: Option<Bytes>,
    #[serde(rename = "split_size_bytes")]
    pub split_size: Option<Bytes>,
    pub parallelism: Option<u32>,
}

/// A setting that says how stages are divided into tasks. Its value is a count, or bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartitionSetting {
    ShufflePartitions,
    InitialPartitions,
    AdvisorySize,
    SplitSize,
    Parallelism,
}

impl PartitionSetting {
    const ALL: [Self; 5] = [
        Self::ShufflePartitions,
        Self::InitialPartitions,
        Self::AdvisorySize,
        Self::SplitSize,
        Self::Parallelism,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::ShufflePartitions => partitions::SHUFFLE_PARTITIONS,
            Self::InitialPartitions => partitions::INITIAL_PARTITIONS,
            Self::AdvisorySize => partitions::ADVISORY_SIZE,
            Self::SplitSize => partitions::SPLIT_SIZE,
            Self::Parallelism => partitions::PARALLELISM,
        }
    }

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|setting| setting.key() == key)
    }

    pub fn is_size(self) -> bool {
        matches!(self, Self::AdvisorySize | Self::SplitSize)
    }

    /// As Spark reads it.
    pub fn written(self, value: u64) -> String {
        let mebibyte = Bytes::from_mib(1).0;
        if self.is_size() && value.is_multiple_of(mebibyte) {
            format!("{}m", value / mebibyte)
        } else {
            value.to_string()
        }
    }
}

impl Settings {
    /// Those that a spec states.
    pub fn stated_in(properties: &BTreeMap<String, String>) -> Self {
        let stated = properties.iter().filter_map(|(key, value)| Self::parse(key, value).ok());
        stated.fold(Self::default(), Self::or)
    }

    /// One setting, as Spark's `--conf` takes it.
    pub fn parse(key: &str, value: &str) -> Result<Self, String> {
        let (none, value) = (Self::default(), value.trim());
        let count = || value.parse::<u32>().map_err(|_| format!("{key} takes a whole number"));
        let size = |bare| size_in(value, bare).ok_or(format!("{key} takes a size, such as 512m"));
        let memory = || size(Bytes::from_mib(1)).map(Some);
        Ok(match (key, PartitionSetting::named(key)) {
            (_, Some(setting)) if setting.is_size() => none.with(setting, size(Bytes(1))?.0),
            (_, Some(setting)) => none.with(setting, count()?.into()),
            (EXECUTOR_CORES, _) => Self { executor_cores: Some(count()?), ..none },
            (EXECUTOR_MEMORY, _) => Self { executor_memory: memory()?, ..none },
            (EXECUTOR_OVERHEAD, _) => Self { executor_overhead: memory()?, ..none },
            (PYTHON_MEMORY, _) => Self { python_memory: memory()?, ..none },
            (DRIVER_MEMORY, _) => Self { driver_memory: memory()?, ..none },
            (RESULT_LIMIT, _) => Self { result_limit: Some(size(Bytes(1))?), ..none },
            ("spark.executor.instances", _) => {
                return Err("executors fill the nodes, so give --nodes in its place".to_owned());
            }
            _ => {
                let of_partitions = PartitionSetting::ALL.map(PartitionSetting::key);
                let of_executors =
                    [EXECUTOR_CORES, EXECUTOR_MEMORY, EXECUTOR_OVERHEAD, PYTHON_MEMORY];
                let known =
                    [&of_executors[..], &[DRIVER_MEMORY, RESULT_LIMIT], &of_partitions].concat();
                return Err(format!(
                    "that setting is not modelled. These are: {}",
                    known.join(", ")
                ));
            }
        })
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            executor_cores: self.executor_cores.or(other.executor_cores),
            executor_memory: self.executor_memory.or(other.executor_memory),
            executor_overhead: self.executor_overhead.or(other.executor_overhead),
            python_memory: self.python_memory.or(other.python_memory),
            driver_memory: self.driver_memory.or(other.driver_memory),
            result_limit: self.result_limit.or(other.result_limit),
            shuffle_partitions: self.shuffle_partitions.or(other.shuffle_partitions),
            initial_partitions: self.initial_partitions.or(other.initial_partitions),
            advisory_size: self.advisory_size.or(other.advisory_size),
            split_size: self.split_size.or(other.split_size),
            parallelism: self.parallelism.or(other.parallelism),
        }
    }

    pub fn with(self, setting: PartitionSetting, value: u64) -> Self {
        let (count, size) = (Some(value.try_into().unwrap_or(u32::MAX)), Some(Bytes(value)));
        match setting {
            PartitionSetting::ShufflePartitions => Self { shuffle_partitions: count, ..self },
            PartitionSetting::InitialPartitions => Self { initial_partitions: count, ..self },
            PartitionSetting::AdvisorySize => Self { advisory_size: size, ..self },
            PartitionSetting::SplitSize => Self { split_size: size, ..self },
            PartitionSetting::Parallelism => Self { parallelism: count, ..self },
        }
    }

    /// Those that say how stages are divided, with their values.
    pub fn of_partitions(self) -> impl Iterator<Item = (PartitionSetting, u64)> {
        PartitionSetting::ALL.into_iter().filter_map(move |setting| {
            let value = match setting {
                PartitionSetting::ShufflePartitions => self.shuffle_partitions?.into(),
                PartitionSetting::InitialPartitions => self.initial_partitions?.into(),
                PartitionSetting::AdvisorySize => self.advisory_size?.0,
                PartitionSetting::SplitSize => self.split_size?.0,
                PartitionSetting::Parallelism => self.parallelism?.into(),
            };
            Some((setting, value))
        })
    }

    /// Those that size the driver and the executors.
    pub fn without_partitions(self) -> Self {
        let (shuffle_partitions, initial_partitions, advisory_size, split_size, parallelism) =
            Default::default();
        Self {
            shuffle_partitions,
            initial_partitions,
            advisory_size,
            split_size,
            parallelism,
            ..self
        }
    }

    /// The container of the job's master with these settings.
    pub fn master_of(self, job: &Job) -> Option<Container> {
        let heap = self.driver_memory.filter(|_| job.engine == Engine::Spark);
        heap.map_or(job.master_container, |heap| master_with(job, heap))
    }

    pub fn resize_executors(self) -> bool {
        let sizes = [self.executor_memory, self.executor_overhead, self.python_memory];
        self.executor_cores.is_some() || sizes.iter().any(Option::is_some)
    }

    /// What the job's default executors ask for with these settings.
    pub fn memory_of(self, job: &Job) -> ExecutorMemory {
        let heap = self.executor_memory.unwrap_or(ExecutorMemory::of(job, 0).heap);
        let usual = ExecutorMemory::with_heap(job, heap);
        let overhead = self.executor_overhead.unwrap_or(usual.overhead);
        ExecutorMemory { overhead, python: self.python_memory.or(usual.python), ..usual }
    }
}

/// The job with its default executors resized, and as many cores in all as it had. Unless the
/// nodes' memory `is_known`, they are taken to have whatever the executors need.
pub fn with_executors<'a>(
    learnt: &LearntJob<'a>,
    settings: Settings,
    is_known: bool,
) -> Option<LearntJob<'a>> {
    learnt.plan.engine.spark().filter(|_| settings.resize_executors())?;
    let mut job = learnt.clone();
    let application = job.plan.engine.spark_mut()?;
    let group = application.groups.first_mut()?;
    let cores = settings.executor_cores.unwrap_or(group.cores);
    let growth = f64::from(cores) / f64::from(group.cores);
    let fewer = |count: usize| ((count as f64 / growth).round() as usize).max(1);
    let (had, places) = (group.places.len(), fewer(group.places.len()));
    group.places = (0..places).map(|nth| group.places[nth * had / places].clone()).collect();
    group.places.iter_mut().for_each(|place| place.cores = cores);
    (group.cores, group.most) = (cores, places as u32);
    let heap = settings.executor_memory.or(Some(group.heap.size));
    let memory = Settings { executor_memory: heap, ..settings }.memory_of(job.job);
    group.heap = group.heap.resized(memory);
    let asked = memory.container(job.job).0;
    if let Some(rules) = &mut application.dynamic {
        rules.most = rules.most.map(|most| fewer(most as usize) as u32);
    }
    application.executors = Executors::AsRecorded;
    application.is_resized = true;
    let stages = job.plan.stages.iter_mut().zip(&mut job.stages).zip(&application.stages);
    for ((stage, learnt), set) in stages.filter(|(_, set)| set.group == 0) {
        let by_cores = (stage.container.memory as f64 * growth) as u64;
        stage.container.memory = if is_known { asked } else { by_cores };
        stage.container.vcores = cores;
        learnt.seats = seats(cores, set.task_cores);
    }
    Some(job)
}
