//! The deadline script that bakeoff submits, run where it cannot power off this machine.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tempfile::TempDir;

use super::limits::text;
use super::{World, eventually, files, spec};
use crate::front::Fault;
use crate::matrix::RUN;

const LAST_COMMAND: &str = "sudo shutdown ";
/// Takes what `shutdown` takes. Its minute lasts a second, and then it makes the file `off`.
const STAND_IN: &str = r#"stand_in() {
  [[ $# == 2 && $1 == -h && $2 =~ ^\+[0-9]+$ ]]
  echo "${2#+}" >minutes
  (sleep "${2#+}" && : >off) &>/dev/null &
}
stand_in "#;

/// A node that has run the script.
pub struct Node(TempDir);

/// The script with its last command replaced, if that leaves nothing that could end a machine.
fn defused(script: &str) -> Option<String> {
    let (body, last) = script.trim_end().rsplit_once('\n')?;
    let safe = format!("{body}\n{STAND_IN}{}\n", last.strip_prefix(LAST_COMMAND)?);
    let dangerous =
        ["shutdown", "poweroff", "halt", "reboot", "systemctl", "init", "sudo", "bin/", "/proc"];
    let mut commands = safe.lines().filter(|line| !line.starts_with('#'));
    let is_safe = commands.all(|line| dangerous.iter().all(|word| !line.contains(word)));
    is_safe.then_some(safe)
}

impl Node {
    pub fn boot(script: &str, arguments: &[&str]) -> Self {
        let safe = defused(script).expect("the last command was not replaced, so nothing is run");
        let directory = TempDir::new().unwrap();
        for program in ["date", "sleep"] {
            symlink(which::which(program).unwrap(), directory.path().join(program)).unwrap();
        }
        let mut bash = Command::new(which::which("bash").unwrap());
        bash.args(["-c", &safe, "deadline.sh"]).args(arguments).current_dir(&directory);
        assert!(bash.env_clear().env("PATH", directory.path()).status().unwrap().success());
        Self(directory)
    }

    pub fn is_off(&self) -> bool {
        self.0.path().join("off").exists()
    }
}

#[test]
fn a_script_that_could_still_end_this_machine_is_refused() {
    assert!(defused("true\nsudo shutdown -h +1\n").is_some());
    for script in
        ["true\nsudo poweroff\n", "sudo shutdown -h +1\ntrue\n", "halt\nsudo shutdown -h +1"]
    {
        assert_eq!(defused(script), None, "{script}");
    }
}

#[test]
fn the_timer_never_runs_past_the_deadline() {
    let script = include_str!("../../../src/cluster/emr/deadline.sh");
    for (seconds, expected) in [(230, "3"), (30, "0"), (-500, "0")] {
        let deadline = Timestamp::now() + SignedDuration::from_secs(seconds);
        let node = Node::boot(script, &[&deadline.as_second().to_string()]);
        assert_eq!(fs::read_to_string(node.0.path().join("minutes")).unwrap().trim(), expected);
    }
}

#[test]
fn with_bakeoff_killed_and_no_gc_the_submitted_script_ends_the_cluster() {
    let Some(world) = World::recorded() else { return };
    world.emr.region().weather.runs_bootstrap = true;
    let scratch = files(&spec("", ""));
    // The jar and the script are staged, and the third request creates the cluster.
    world.front.arm(Fault::Kill, 2);
    let started = Timestamp::now();
    assert_eq!(world.front.run(&scratch, &format!("{RUN} --ttl 15m")).status.code(), None);
    let [id] = &world.emr.alive()[..] else { panic!("no cluster was created") };
    let order = world.emr.region().clusters[id].order.clone();
    let deadline = text(&order["BootstrapActions"][0]["ScriptBootstrapAction"]["Args"][0]);
    let deadline = Timestamp::from_second(deadline.parse().unwrap()).unwrap();
    let ttl = SignedDuration::from_mins(15);
    assert!(
        (started + ttl - SignedDuration::from_secs(1)..Timestamp::now() + ttl).contains(&deadline)
    );
    assert_eq!(order["Instances"]["TerminationProtected"], json!(false));

    world.front.take_requests();
    eventually("the cluster ends", || world.emr.alive().is_empty());
    let status = world.emr.region().clusters[id].status.clone();
    assert_eq!(status["StateChangeReason"]["Message"], "The master node was terminated.");
    assert!(world.front.take_requests().is_empty());
}
