//! The container sizes and slow start that a job's settings imply.

use super::{Settings, spark};
use crate::trace::{Container, Engine, Job, TaskKind};
use crate::units::Bytes;

/// Adds settings to a job, and what follows from them.
pub fn apply(job: &mut Job, settings: Settings) {
    job.settings.extend(settings);
    let settings = &job.settings;
    let (slow_start, master, tasks) = match job.engine {
        Engine::Mapreduce | Engine::Hadoop1 => (
            settings.get("mapreduce.job.reduce.slowstart.completedmaps"),
            container(
                settings,
                &["yarn.app.mapreduce.am.resource.mb"],
                &["yarn.app.mapreduce.am.resource.cpu-vcores"],
            ),
            ["map", "reduce"].map(|role| mapreduce_container(settings, role, job.engine)),
        ),
        Engine::Tez => (
            settings.get("tez.shuffle-vertex-manager.min-src-fraction"),
            container(settings, &["tez.am.resource.memory.mb"], &["tez.am.resource.cpu.vcores"]),
            [tez_container(settings); 2],
        ),
        Engine::Spark => return spark::size_containers(job),
    };
    job.slow_start =
        slow_start.and_then(|text| text.parse().ok()).filter(|n| (0.0..=1.0).contains(n));
    job.master_container = master.or(job.master_container);
    for stage in &mut job.stages {
        stage.container = tasks[usize::from(stage.kind == TaskKind::Reduce)].or(stage.container);
    }
}

/// The first of `keys` that is set to a positive number; -1 means that one is not set.
fn first_set(settings: &Settings, keys: &[&str]) -> Option<u32> {
    keys.iter().filter_map(|key| settings.get(*key)?.parse().ok()).find(|number| *number > 0)
}

fn container(settings: &Settings, memory: &[&str], vcores: &[&str]) -> Option<Container> {
    let memory = Bytes::from_mib(first_set(settings, memory)?.into());
    Some(Container { memory, vcores: first_set(settings, vcores).unwrap_or(1) })
}

fn mapreduce_container(settings: &Settings, role: &str, engine: Engine) -> Option<Container> {
    let key = |name: &str| format!("mapreduce.{role}.{name}");
    let vcores = key("cpu.vcores");
    container(settings, &[&key("memory.mb")], &[&vcores]).or_else(|| {
        // Hadoop 3 leaves the size at -1, and then asks for a quarter more than the heap, or 1 GiB.
        settings.get(&key("memory.mb")).filter(|_| engine == Engine::Mapreduce)?;
        let options = settings.get(&key("java.opts")).or(settings.get("mapred.child.java.opts"));
        let heap = options.and_then(|option| option.strip_prefix("-Xmx")?.parse::<Bytes>().ok());
        let memory = Bytes::from_mib(heap.map_or(1024, |heap| (heap.mib() * 5).div_ceil(4)));
        Some(Container { memory, vcores: first_set(settings, &[&vcores]).unwrap_or(1) })
    })
}

/// Hive overrides Tez's own sizes, and falls back on MapReduce's.
fn tez_container(settings: &Settings) -> Option<Container> {
    container(
        settings,
        &["hive.tez.container.size", "tez.task.resource.memory.mb", "mapreduce.map.memory.mb"],
        &["hive.tez.cpu.vcores", "tez.task.resource.cpu.vcores"],
    )
}
