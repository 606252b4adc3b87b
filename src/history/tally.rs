//! Hadoop's and Tez's named counters, gathered into the terms that all engines share.

use crate::trace::{Counters, Phase, PhaseTimes, Storage};
use crate::units::{Bytes, EpochMillis, Seconds};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub counters: Counters,
    /// What the agent, Spark or Tez timed itself.
    pub timed: PhaseTimes,
    /// The agent's start-up time, whose presence says that the agent ran.
    pub jvm_startup: Option<Seconds>,
    pub jvm_started: Option<EpochMillis>,
    pub setup_and_commit: Seconds,
    /// The framework's time to hand merged values to the reduce function.
    pub merged_read: Seconds,
    /// Bytes read and written, for each of `STORAGES`.
    pub stored: [[u64; 3]; 2],
    /// What the input and output formats counted; they see local files too.
    formatted: [u64; 2],
}

pub const STORAGES: [Storage; 3] = [Storage::Hdfs, Storage::S3, Storage::Other];

/// The counter groups that matter. Users' own groups may reuse the standard names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    FileSystem,
    Task,
    Format,
    Agent,
    Other,
}

impl Group {
    pub fn named(name: &[u8]) -> Self {
        match name.strip_prefix(b"org.apache.").unwrap_or(name) {
            b"hadoop.mapreduce.FileSystemCounter"
            | b"FileSystemCounters"
            | b"tez.common.counters.FileSystemCounter" => Self::FileSystem,
            b"hadoop.mapreduce.TaskCounter"
            | b"hadoop.mapred.Task$Counter"
            | b"tez.common.counters.TaskCounter" => Self::Task,
            b"hadoop.mapreduce.lib.input.FileInputFormatCounter"
            | b"hadoop.mapreduce.lib.output.FileOutputFormatCounter" => Self::Format,
            b"bakeoff" => Self::Agent,
            _ => Self::Other,
        }
    }
}

impl Tally {
    pub fn add(&mut self, group: Group, name: &[u8], value: i64) {
        // Rumen writes -1 for a counter that was absent.
        let Ok(value) = u64::try_from(value) else { return };
        match (group, name) {
            (Group::FileSystem, _) => self.add_file_system(name, value),
            (Group::Task, _) => self.add_task(name, value),
            (Group::Agent, _) => self.add_agent(name, value),
            (Group::Format, b"BYTES_READ") => self.formatted[0] = value,
            (Group::Format, b"BYTES_WRITTEN") => self.formatted[1] = value,
            _ => {}
        }
    }

    /// The counters, with the formats' bytes where no distributed file system counted any.
    pub fn standard(&self) -> Counters {
        let bytes = |direction: usize, counted: Bytes| {
            let stored = self.stored[direction].into_iter().fold(counted.0, u64::saturating_add);
            Bytes(if stored > 0 { stored } else { self.formatted[direction] })
        };
        Counters {
            input_bytes: bytes(0, self.counters.input_bytes),
            output_bytes: bytes(1, self.counters.output_bytes),
            ..self.counters
        }
    }

    fn add_file_system(&mut self, name: &[u8], value: u64) {
        let read = name.strip_suffix(b"_BYTES_READ").map(|scheme| (0, scheme));
        let Some((direction, scheme)) =
            read.or_else(|| Some((1, name.strip_suffix(b"_BYTES_WRITTEN")?)))
        else {
            return;
        };
        let total = match (scheme, direction) {
            (b"FILE", 0) => &mut self.counters.local_read_bytes.0,
            (b"FILE", _) => &mut self.counters.local_write_bytes.0,
            // A view counts again what the file systems under it counted.
            (b"VIEWFS", _) => return,
            (b"HDFS", _) => &mut self.stored[direction][0],
            (b"S3" | b"S3A" | b"S3N", _) => &mut self.stored[direction][1],
            _ => &mut self.stored[direction][2],
        };
        *total = total.saturating_add(value);
    }

    fn add_task(&mut self, name: &[u8], value: u64) {
        let counters = &mut self.counters;
        let time = Seconds::from_millis(value as f64);
        let total = match name {
            b"MAP_INPUT_RECORDS" | b"REDUCE_INPUT_RECORDS" | b"INPUT_RECORDS_PROCESSED" => {
                &mut counters.input_records
            }
            b"MAP_OUTPUT_RECORDS" | b"REDUCE_OUTPUT_RECORDS" | b"OUTPUT_RECORDS" => {
                &mut counters.output_records
            }
            b"MAP_OUTPUT_BYTES" | b"OUTPUT_BYTES" => &mut counters.map_output_bytes.0,
            b"MAP_OUTPUT_MATERIALIZED_BYTES" | b"OUTPUT_BYTES_PHYSICAL" => {
                &mut counters.shuffle_write_bytes.0
            }
            b"REDUCE_SHUFFLE_BYTES" | b"SHUFFLE_BYTES" => &mut counters.shuffle_read_bytes.0,
            b"REDUCE_INPUT_GROUPS" => &mut counters.input_keys,
            b"SPILLED_RECORDS" => &mut counters.spilled_records,
            b"CPU_MILLISECONDS" => return counters.cpu = time,
            b"GC_TIME_MILLIS" => return counters.gc = time,
            // Tez counts both from the start of the shuffle.
            b"SHUFFLE_PHASE_TIME" | b"MERGE_PHASE_TIME" => {
                return self.timed[Phase::Shuffle] = self.timed[Phase::Shuffle].max(time);
            }
            _ => return,
        };
        *total = total.saturating_add(value);
    }

    fn add_agent(&mut self, name: &[u8], value: u64) {
        let time = Seconds(value as f64 / 1e6);
        match name {
            b"JVM_STARTUP_US" => self.jvm_startup = Some(time),
            b"SETUP_COMMIT_US" => self.setup_and_commit = time,
            b"MERGED_READ_US" => self.merged_read = time,
            b"JVM_START_EPOCH_MS" => self.jvm_started = Some(EpochMillis(value as i64)),
            _ => {
                let stem = name.strip_suffix(b"_US").unwrap_or_default();
                let is_named = |phase: &Phase| stem.eq_ignore_ascii_case(phase.name().as_bytes());
                if let Some(phase) = Phase::ALL.into_iter().find(is_named) {
                    self.timed[phase] = time;
                }
            }
        }
    }
}
