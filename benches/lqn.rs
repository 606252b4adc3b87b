//! Times `bakeoff lqn simulate` on the MapReduce model, as a whole process on one core.
//!
//!     cargo bench --bench lqn
//!
//! With `LQSIM` naming that simulator's binary, it is timed on the same file and simulated time.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const RUNS: usize = 3;
const REPLICATIONS: u32 = 2;
/// In each replication: about 1,150 jobs.
const TIME: u32 = 250_000;

fn bakeoff() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bakeoff"));
    command.env("RAYON_NUM_THREADS", "1").arg("lqn");
    command
}

fn fastest(command: &mut Command) -> f64 {
    let once = |_| {
        let start = Instant::now();
        assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(once).fold(f64::INFINITY, f64::min)
}

/// The times of `specs/architecture/mapreduce.usagemodel`, with `factor` times its tasks and nodes.
fn convert(factor: u32, network: &Path) {
    let (nodes, maps, reduces) = (10 * factor, 51 * factor, 17 * factor);
    let pipeline = format!(
        "hardware: {{nodes: {nodes}, cores: 1, slots: 2, storage: s3}}
rounds:
- overhead: 10 s
  slow_start: 0.5
  map: {{tasks: {maps}, startup: 3 s, read: 4 s, compute: 20 s, write: 2 s, shuffle: 1 s, variation: 0.1}}
  reduce: {{tasks: {reduces}, startup: 3 s, shuffle: 6 s, compute: 30 s, write: 5 s, variation: 0.1}}"
    );
    let source = network.with_extension("yaml");
    fs::write(&source, pipeline).unwrap();
    assert!(
        bakeoff()
            .arg("convert")
            .arg(source)
            .arg("-o")
            .arg(network)
            .output()
            .unwrap()
            .status
            .success()
    );
}

fn main() {
    let directory = tempfile::tempdir().unwrap();
    let network = directory.path().join("mapreduce.lqnx");
    for factor in [1, 10] {
        convert(factor, &network);
        let length = [format!("--time={TIME}"), format!("--replications={REPLICATIONS}")];
        let ours = fastest(bakeoff().arg("simulate").arg(&network).args(length));
        println!("{} maps, {} reduces: {ours:.3} s", 51 * factor, 17 * factor);
        if let Some(lqsim) = env::var_os("LQSIM").filter(|_| factor == 1) {
            let theirs = fastest(
                Command::new(lqsim).arg(format!("-B{REPLICATIONS},{TIME},0")).arg(&network),
            );
            println!("  lqsim: {theirs:.3} s, {:.1} times as long", theirs / ours);
        }
    }
}
