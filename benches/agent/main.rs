//! What the profiling agent costs, in the CPU time of whole task processes on real YARN.
//!
//! `cargo bench --bench agent` needs Linux, CPUs 0 and 1, and about twenty minutes. A number as
//! its argument gives so many rounds, for a narrower interval.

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

const APPLICATIONS: &str = include_str!("../../specs/suites/applications.yaml");

/// CPU seconds without the agent and with it.
type Pair = [f64; 2];

fn main() -> Result<(), Box<dyn Error>> {
    // A round is two repeats, in which the tasks of a pair take turns to have the agent.
    let rounds: u32 = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1);
    let repeats = (2 * rounds).to_string();
    let work = tempfile::tempdir()?;
    let jdk = work.path().join("jdk");
    fs::create_dir_all(jdk.join("bin"))?;
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/agent/java"), jdk.join("bin/java"))?;
    symlink(which::which("java")?, jdk.join("real-java"))?;
    fs::write(work.path().join("spec.yaml"), SPEC)?;
    let suite = APPLICATIONS.replace("maps: 2, reduces: 2", "maps: 4, reduces: 4");
    fs::write(work.path().join("suite.yaml"), suite)?;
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
            pair[agent.parse::<usize>()?] += user.parse::<f64>()? + system.parse::<f64>()?;
        }
    }
    let mut costs = Vec::new();
    for (application, pairs) in applications {
        let cost = Cost::of(&pairs.into_values().collect::<Vec<_>>());
        println!("{application}: {}", cost.text()?);
        costs.push(cost);
    }
    println!("mean: {}", Cost::mean(&costs).text()?);
    Ok(())
}

/// The ratio of CPU times, with and without the agent.
struct Cost {
    ratio: f64,
    standard_error: f64,
    freedom: f64,
}

impl Cost {
    /// The ratio of the totals, with the error of a ratio estimator.
    fn of(pairs: &[Pair]) -> Self {
        let count = pairs.len() as f64;
        let without = pairs.iter().map(|pair| pair[0]).mean();
        let ratio = pairs.iter().map(|pair| pair[1]).mean() / without;
        let spread = pairs.iter().map(|pair| pair[1] - ratio * pair[0]).std_dev();
        Self { ratio, standard_error: spread / count.sqrt() / without, freedom: count - 1.0 }
    }

    fn mean(costs: &[Self]) -> Self {
        let errors = costs.iter().map(|cost| cost.standard_error);
        Self {
            ratio: costs.iter().map(|cost| cost.ratio).mean(),
            standard_error: errors.fold(0.0, f64::hypot) / costs.len() as f64,
            freedom: costs.iter().map(|cost| cost.freedom).sum(),
        }
    }

    fn text(&self) -> Result<String, Box<dyn Error>> {
        let margin =
            StudentsT::new(0.0, 1.0, self.freedom)?.inverse_cdf(0.95) * self.standard_error;
        let [cost, low, high] =
            [0.0, -margin, margin].map(|off| format!("{:+.1}%", (self.ratio + off - 1.0) * 100.0));
        Ok(format!("the agent adds {cost} CPU time (90% interval {low} to {high})"))
    }
}
