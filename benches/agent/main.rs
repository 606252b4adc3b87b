//! What the profiling agent costs, in the CPU time of whole task processes on real YARN.
//!
//! `cargo bench --bench agent` needs Linux, CPUs 0 and 1, and about eight minutes. A number as
//! its argument repeats the jobs, for a narrower interval.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

const SPEC: &str = "
provider: local
slots: 4
jvm: { home: jdk }
hadoop:
  properties: { yarn.nodemanager.sleep-delay-before-sigkill.ms: 5000 }
";

const SUITE: &str = "
maps: 1
reduces: 1
input_sizes: [1 MB]
map_computations: [0]
map_selectivities: [1]
reduce_computations: [0]
reduce_selectivities: [1]
slow_start: 1
applications:
  - { name: sort, maps: 8, reduces: 8, input_size: 128 MiB }
  - { name: wordcount, maps: 10, reduces: 2, input_size: 32 MiB }
";

/// CPU seconds without the agent and with it.
type Pair = [f64; 2];

fn main() -> Result<(), Box<dyn Error>> {
    let repeats = std::env::args().find(|word| word.parse::<u32>().is_ok()).unwrap_or("1".into());
    let work = tempfile::tempdir()?;
    let jdk = work.path().join("jdk");
    fs::create_dir_all(jdk.join("bin"))?;
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/agent/java"), jdk.join("bin/java"))?;
    symlink(which::which("java")?, jdk.join("real-java"))?;
    fs::write(work.path().join("spec.yaml"), SPEC)?;
    fs::write(work.path().join("suite.yaml"), SUITE)?;
    let status = Command::new(env!("CARGO_BIN_EXE_bakeoff"))
        .args(["run", "spec.yaml", "--suite", "suite.yaml", "--out", "run", "--repeat", &repeats])
        .current_dir(work.path())
        .status()?;
    if !status.success() {
        return Err("the run failed".into());
    }

    let times = fs::read_to_string(jdk.join("times"))?;
    let mut applications = BTreeMap::<&str, BTreeMap<&str, Pair>>::new();
    for line in times.lines() {
        if let [application, pair, agent, user, system] = line.split(' ').collect::<Vec<_>>()[..] {
            let pair = applications.entry(application).or_default().entry(pair).or_default();
            pair[agent.parse::<usize>()?] = user.parse::<f64>()? + system.parse::<f64>()?;
        }
    }
    for (application, pairs) in applications {
        let whole: Vec<Pair> = pairs.into_values().filter(|pair| !pair.contains(&0.0)).collect();
        println!("{application}: {}", cost(&whole)?);
    }
    Ok(())
}

/// The ratio of total CPU times, with the interval of a ratio estimator.
fn cost(pairs: &[Pair]) -> Result<String, Box<dyn Error>> {
    let count = pairs.len() as f64;
    let without = pairs.iter().map(|pair| pair[0]).mean();
    let ratio = pairs.iter().map(|pair| pair[1]).mean() / without;
    let spread = pairs.iter().map(|pair| pair[1] - ratio * pair[0]).std_dev();
    let margin =
        StudentsT::new(0.0, 1.0, count - 1.0)?.inverse_cdf(0.95) * spread / count.sqrt() / without;
    let percent = |ratio: f64| format!("{:+.2}%", (ratio - 1.0) * 100.0);
    Ok(format!(
        "the agent adds {} CPU time (90% interval {} to {}); measured on {count} pairs of tasks, \
         {without:.1} CPU-seconds each",
        percent(ratio),
        percent(ratio - margin),
        percent(ratio + margin),
    ))
}
