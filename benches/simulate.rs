//! Times `bakeoff predict` and `bakeoff size` as whole processes, on one core.
//!
//!     cargo bench --bench simulate [-- slots yarn million size platforms swim]
//!
//! The rate of task events (an attempt's start, and its end) is the difference in events over the
//! difference in time between 1 and 7 replays, which leaves out reading and learning.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/predict/recorded.rs"]
mod recorded;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/synthetic/mod.rs"]
mod synthetic;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use recorded::Recorded;
use serde_json::Value;
use synthetic::gzipped;

const RUNS: usize = 3;
const SWIM_DAY: &str = "../shared/traces/swim/FB-2009_samples_24_times_1hr_0.tsv";

/// Is given an empty directory.
type Case = fn(&Path);

fn main() {
    let chosen: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let cases: [(&str, Case); 6] = [
        ("slots", slots),
        ("yarn", yarn),
        ("million", million),
        ("size", size),
        ("platforms", platforms),
        ("swim", swim),
    ];
    for (name, case) in cases {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            case(tempfile::tempdir().unwrap().path());
        }
    }
}

struct Timed {
    seconds: f64,
    /// Known on Linux only.
    peak_mb: Option<u64>,
    result: Value,
}

fn once(command: &str, workload: &Path, options: &str) -> Timed {
    let printed = tempfile::NamedTempFile::new().unwrap();
    let start = Instant::now();
    let mut child = Command::new(env!("CARGO_BIN_EXE_bakeoff"))
        .args([command, "--json"])
        .arg(workload)
        .args(options.split_whitespace())
        .env("RAYON_NUM_THREADS", "1")
        .stdout(printed.reopen().unwrap())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let status = format!("/proc/{}/status", child.id());
    let watcher = thread::spawn(move || {
        let peak_kib = || {
            thread::sleep(Duration::from_millis(10));
            let status = fs::read_to_string(&status).ok()?;
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()
        };
        std::iter::from_fn(peak_kib).last().map(|kib| kib * 1024 / 1_000_000)
    });
    assert!(child.wait().unwrap().success(), "{command} {options}");
    let seconds = start.elapsed().as_secs_f64();
    let result = serde_json::from_slice(&fs::read(&printed).unwrap()).unwrap();
    Timed { seconds, peak_mb: watcher.join().unwrap(), result }
}

fn median_run(command: &str, workload: &Path, options: &str) -> Timed {
    let mut runs: Vec<Timed> = (0..RUNS).map(|_| once(command, workload, options)).collect();
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    runs.swap_remove(RUNS / 2)
}

fn show(what: &str, timed: &Timed) {
    let memory = timed.peak_mb.map(|mb| format!(", {mb} MB")).unwrap_or_default();
    println!("{what}: {:.2} s{memory}", timed.seconds);
}

fn event_rate(what: &str, workload: &Path, options: &str) {
    let [few, many] = [1, 7]
        .map(|count| median_run("predict", workload, &format!("{options} --replays {count}")));
    let events = |timed: &Timed| timed.result["task_events"].as_f64().unwrap();
    let rate = (events(&many) - events(&few)) / (many.seconds - few.seconds);
    show(what, &few);
    println!("  {:.1} million task events a second", rate / 1e6);
}

fn slots(directory: &Path) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut profile = "benchmark,task,kind,read_ms,map_ms,collect_ms,spill_ms,merge_ms,shuffle_ms,reduce_ms,write_ms\n".to_owned();
    for (job, task) in (0..100).flat_map(|job| (0..10_000).map(move |task| (job, task))) {
        let ms = random.random_range(5_000..40_000);
        match task {
            0..9000 => writeln!(profile, "{job},{task},map,900,{ms},600,2100,800,,,"),
            _ => writeln!(profile, "{job},{task},reduce,,,,,,8000,{ms},2000"),
        }
        .unwrap();
    }
    let path = directory.join("profile.csv");
    fs::write(&path, profile).unwrap();
    event_rate(
        "a million tasks from a profile CSV, 1,000 nodes of 4+2 slots",
        &path,
        "--nodes 1000 --slots 4,2",
    );
}

/// A job on 60 crowded nodes of 8 containers, whose tasks all differ in length.
fn large_job(number: i64, maps: usize, reduces: usize) -> Recorded {
    let mut random = ChaCha8Rng::seed_from_u64(number as u64);
    let mut lengths = |count, range: std::ops::Range<i64>| {
        (0..count).map(|_| random.random_range(range.clone())).collect()
    };
    let (maps_ms, reduces_ms) = (lengths(maps, 20_000..40_000), lengths(reduces, 60_000..90_000));
    let job = Recorded::numbered(number);
    Recorded { hosts: 60, containers_a_host: 8, maps_ms, reduces_ms, cpu_share: 0.5, ..job }
}

/// The paper's large applications: 428 to 788 maps, and 240 reduces.
fn twelve_jobs(directory: &Path) -> PathBuf {
    for number in 0..12 {
        let job = large_job(number, 428 + 360 * number as usize / 11, 240);
        // Each is of a cluster of its own, since they are all submitted at once.
        let id = format!("job_17145000000{number:02}_0001");
        Recorded { id, submitted: 1_714_521_600_000, ..job }.write(directory);
    }
    directory.to_owned()
}

fn yarn(directory: &Path) {
    let options = "--nodes 1000 --scale-data 128 --reduces 6000 --slow-start 0.05";
    event_rate(
        "a million tasks scaled from twelve histories, 1,000 nodes, YARN and contention",
        &twelve_jobs(directory),
        options,
    );
}

fn million(directory: &Path) {
    let job = large_job(0, 900, 100);
    // Gzip members can be joined, so all the files share the tasks that were compressed once.
    let tasks = gzipped(job.tail().0);
    let (histories, workload) = (directory.join("histories"), directory.join("workload"));
    fs::create_dir(&histories).unwrap();
    for number in 0..1000 {
        let id = format!("job_1714500000{number:03}_0001");
        let head = gzipped(Recorded { id: id.clone(), ..job.clone() }.head());
        fs::write(histories.join(id + ".jhist.gz"), [head, tasks.clone()].concat()).unwrap();
    }
    once("import", &histories, &format!("-o {}", workload.display()));
    let timed = median_run("predict", &workload, "--nodes 1000 --slow-start 0.05");
    show("a million recorded tasks read, learnt from and replayed on 1,000 nodes", &timed);
}

fn size(directory: &Path) {
    let timed = median_run("size", &twelve_jobs(directory), "--deadline 45min --slow-start 0.05");
    let option = &timed.result["options"][0];
    let tried = option["curve"].as_array().unwrap().len();
    show(
        &format!(
            "sizing twelve jobs: {} nodes, after {tried} sizes of 1 to 1,000",
            option["nodes"]
        ),
        &timed,
    );
}

fn platforms(directory: &Path) {
    let mut options = "--deadline 45min --slow-start 0.05".to_owned();
    for vcpus in 8..58 {
        let spec = directory.join(format!("{vcpus}.yaml"));
        let node = format!("{{vcpus: {vcpus}, memory: {} GiB}}", 4 * vcpus);
        fs::write(&spec, format!("provider: ssh\nname: n{vcpus}\nnode: {node}")).unwrap();
        write!(options, " --cluster {}", spec.display()).unwrap();
    }
    let timed = median_run("size", &twelve_jobs(&directory.join("histories")), &options);
    show("sizing those jobs on 50 platforms", &timed);
}

fn swim(_: &Path) {
    let trace = Path::new(env!("CARGO_MANIFEST_DIR")).join(SWIM_DAY);
    if trace.exists() {
        show("a day of SWIM's FB-2009 on 600 nodes", &median_run("predict", &trace, "--nodes 600"));
    } else {
        println!("skipped SWIM: there is no {SWIM_DAY}");
    }
}
