//! What this machine has.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use sysinfo::{CpuRefreshKind, Disks, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::cluster::settings::LEASE_MARK;
use crate::trace::Hardware;
use crate::units::Bytes;

pub struct Disk {
    pub file_system: String,
    pub free: Bytes,
}

/// The CPUs that this process may use; `None` where a cluster cannot be pinned to some.
pub fn allowed_cpus() -> Option<Vec<u32>> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?;
    let mut cpus = Vec::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<u32>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}

/// One worker's share of these CPUs (of all, if none is named) and of the memory.
pub fn hardware(cpus: &[u32], workers: u32) -> Hardware {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    system.refresh_memory();
    let cpus = if cpus.is_empty() { allowed_cpus() } else { Some(cpus.to_vec()) };
    let vcpus = cpus.as_ref().map_or(system.cpus().len(), Vec::len);
    let siblings = |cpu: &u32| {
        fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings"))
            .ok()
    };
    let cores = cpus
        .and_then(|cpus| cpus.iter().map(siblings).collect::<Option<BTreeSet<_>>>())
        .map(|cores| cores.len())
        .or_else(System::physical_core_count);
    let share = |count: usize| (count as u32).div_ceil(workers);
    Hardware {
        cpu_model: system.cpus().first().map(|cpu| cpu.brand().trim().to_owned()),
        arch: Some(std::env::consts::ARCH.to_owned()),
        vcpus: Some(share(vcpus)),
        cores: cores.map(share),
        memory: Some(Bytes(system.total_memory() / u64::from(workers))),
        ..Hardware::default()
    }
}

pub fn disk(directory: &Path) -> Option<Disk> {
    let directory = directory.canonicalize().ok()?;
    let disks = Disks::new_with_refreshed_list();
    let holding = disks.iter().filter(|disk| directory.starts_with(disk.mount_point()));
    holding.max_by_key(|disk| disk.mount_point().as_os_str().len()).map(|disk| Disk {
        file_system: disk.file_system().to_string_lossy().into_owned(),
        free: Bytes(disk.available_space()),
    })
}

/// Kills the processes that have this lease in their environment, and counts them.
pub fn kill_marked(lease_id: &str) -> usize {
    let mark = format!("{}={lease_id}", LEASE_MARK);
    let mut system = System::new();
    let environment =
        ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, environment);
    let marked =
        |process: &&sysinfo::Process| process.environ().iter().any(|set| set == OsStr::new(&mark));
    system.processes().values().filter(marked).filter(|process| process.kill()).count()
}

/// A program that may use only these CPUs, or all if there are none.
pub fn on_cpus(cpus: &[u32], program: &Path) -> Command {
    if cpus.is_empty() {
        return Command::new(program);
    }
    let cpus: Vec<String> = cpus.iter().map(u32::to_string).collect();
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", &cpus.join(",")]).arg(program);
    command
}
