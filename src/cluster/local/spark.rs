//! Runs Sort and WordCount on Spark in local mode, with a spec's CPUs, JVM and slots.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use super::{Local, host};
use crate::cluster::interrupt;
use crate::error::{Error, Result};
use crate::spec::{ClusterSpec, Compression};
use crate::store::file;
use crate::trace::ProviderKind;
use crate::units::{Bytes, Seconds};

const SCRIPT: &str = include_str!("spark.py");
const LOG_LINES_SHOWN: usize = 6;

pub struct SparkJob<'a> {
    pub spec: &'a ClusterSpec,
    pub program: &'static str,
    /// The directory that is to hold its event log.
    pub log: PathBuf,
}

impl SparkJob<'_> {
    pub const PROGRAMS: [&'static str; 2] = ["sort", "wordcount"];
}

/// All jobs read the same generated text. `finished` hears of each by its index.
pub fn run_on_spark(
    jobs: &[SparkJob],
    input: Bytes,
    finished: &dyn Fn(usize, Seconds),
) -> Result<()> {
    let Some(first) = jobs.first() else { return Ok(()) };
    if let Some(job) = jobs.iter().find(|job| job.spec.provider != ProviderKind::Local) {
        return Err(Error::input("Spark runs on local platforms only").at(&job.spec.name));
    }
    which::which("spark-submit").map_err(|_| {
        Error::infrastructure("`spark-submit` is not on the PATH")
            .remedy("install Spark, for example by `pip install pyspark`")
    })?;
    let work = tempfile::tempdir().map_err(Error::infrastructure)?;
    file::write(&work.path().join("spark.py"), SCRIPT)?;
    submit(first.spec, work.path(), &["generate", &input.0.to_string()])?;
    for (index, SparkJob { spec, program, log }) in jobs.iter().enumerate() {
        interrupt::check()?;
        let began = Instant::now();
        let events = submit(spec, work.path(), &[program])?;
        keep(&events, log).map_err(|error| Error::unwritable(log, error))?;
        finished(index, began.elapsed().into());
    }
    Ok(())
}

/// Whole or not at all, so that a directory that exists holds a finished job.
fn keep(events: &Path, into: &Path) -> std::io::Result<()> {
    let draft = into.with_extension("draft");
    fs::create_dir_all(&draft)?;
    for entry in fs::read_dir(events)? {
        fs::copy(entry?.path(), draft.join("events"))?;
    }
    fs::rename(draft, into)
}

/// Returns the directory of the event log.
fn submit(spec: &ClusterSpec, work: &Path, arguments: &[&str]) -> Result<PathBuf> {
    let local = Local::new(spec);
    let jdk = local.task_jdk()?;
    let slots = local.platform(&jdk).containers_per_node().unwrap_or(1) * spec.workers;
    let events = tempfile::tempdir_in(work).map_err(Error::infrastructure)?.keep();
    let codec = match spec.hadoop.compression {
        None | Some(Compression::None) => None,
        // Spark has no deflate.
        Some(Compression::Deflate) => Some("zstd"),
        Some(other) => Some(other.name()),
    };
    let settings = [
        format!("spark.eventLog.dir={}", events.display()),
        format!("spark.driver.extraJavaOptions={}", spec.jvm.options.join(" ")),
        format!("spark.shuffle.compress={}", codec.is_some()),
        format!("spark.io.compression.codec={}", codec.unwrap_or("lz4")),
    ];
    let output = host::on_cpus(&spec.local.cpus, Path::new("spark-submit"))
        .args(["--master", &format!("local[{slots}]")])
        .args(settings.iter().flat_map(|setting| ["--conf", setting]))
        .arg("spark.py")
        .args(arguments)
        .current_dir(work)
        .env("JAVA_HOME", &jdk.home)
        .env("SPARK_LOCAL_IP", "127.0.0.1")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| Error::infrastructure(format!("cannot start Spark: {error}")))?;
    if output.status.success() {
        return Ok(events);
    }
    let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with('\t')).collect();
    let last = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n    ");
    Err(Error::infrastructure(format!("{} failed on Spark: {last}", arguments[0])).at(&spec.name))
}
