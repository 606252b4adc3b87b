//! Strikes a run with each fault at each request that creates or deletes, and then recovers.

use std::fs;

use serde_json::Value;

use crate::front::{Fault, Front, is_change, said};
use crate::scratch::Scratch;

pub const RUN: &str = "run cluster.yaml --suite suite.yaml --out run --yes";

/// One provider's side of the matrix.
pub trait Scenario {
    /// A fresh directory with a `cluster.yaml` and a `suite.yaml`.
    fn files(&self) -> Scratch;

    /// Whatever is left behind, was made twice, or broke a rule of AWS, since the last call.
    fn problems(&self) -> Vec<String>;

    /// Whether to strike the request of this action and number. Some may be another matrix's.
    fn strikes(&self, _action: &str, _number: usize) -> bool {
        true
    }
}

pub fn benchmarks(scratch: &Scratch) -> Vec<Value> {
    let run: Value =
        serde_json::from_slice(&fs::read(scratch.path("run/run.json")).unwrap()).unwrap();
    let jobs = run["jobs"].as_array().unwrap().iter();
    jobs.filter(|job| job["role"] == "benchmark").cloned().collect()
}

/// Runs every case, and returns their number.
pub fn strike_all(front: &Front, scenario: &dyn Scenario, faults: &[Fault]) -> usize {
    let undisturbed = scenario.files();
    front.take_requests();
    front.json(&undisturbed, RUN);
    assert_eq!(scenario.problems(), [""; 0]);
    let whole = benchmarks(&undisturbed).len();
    let actions = front.take_requests().into_iter().map(|request| request.action());
    let mut cases = 0;
    for (number, action) in actions.filter(|action| is_change(action)).enumerate() {
        for (turn, &fault) in
            faults.iter().enumerate().filter(|_| scenario.strikes(&action, number))
        {
            let name = format!("{fault:?} at request {number}, {action}");
            let case = Case { front, scenario, scratch: scenario.files(), name };
            front.arm(fault, number);
            let finished = case.suffer(fault);
            let releasing = ["Terminate", "Delete"].iter().any(|verb| action.contains(verb));
            assert!(!releasing || finished.len() == whole, "{}: results are lost", case.name);
            if !fault.passes() {
                case.recover((number + turn) % 2 == 0);
            }
            case.require_clean();
            let all = benchmarks(&case.scratch);
            assert_eq!(
                (all.len(), &all[..finished.len()]),
                (whole, &finished[..]),
                "{}",
                case.name
            );
            front.take_requests();
            cases += 1;
        }
    }
    cases
}

struct Case<'a> {
    front: &'a Front,
    scenario: &'a dyn Scenario,
    scratch: Scratch,
    name: String,
}

impl Case<'_> {
    /// Returns the benchmarks that were finished when bakeoff ended.
    fn suffer(&self, fault: Fault) -> Vec<Value> {
        let mut command = self.front.command(&self.scratch, RUN);
        if fault == Fault::TimeOut {
            command.env("BAKEOFF_AWS_TIMEOUT", "2s");
        }
        let output = self.front.spawn(&mut command).wait_with_output().unwrap();
        let (code, said) = (output.status.code(), said(&output));
        let name = format!("{}: {code:?}: {said}", self.name);
        assert!(!self.front.is_armed(), "the fault never struck. {name}");
        match fault {
            Fault::Kill => assert_eq!(code, None, "{name}"),
            Fault::ExpiredCredentials => {
                assert!(matches!(code, Some(1 | 5)), "{name}");
                assert!(said.contains("have expired") && said.contains("bakeoff gc"), "{name}");
            }
            // A cluster that is not ours takes its last replies through a file.
            Fault::FullDisk if said.contains("bakeoff gc") => {}
            Fault::CtrlC | Fault::FullDisk => {
                assert!(matches!(code, Some(0 | 1)), "{name}");
                self.require_clean();
            }
            _ => assert_eq!(code, Some(0), "{name}"),
        }
        benchmarks(&self.scratch)
    }

    fn recover(&self, by_gc: bool) {
        let commands = if by_gc {
            &["gc --journal-only", "resume run --yes"][..]
        } else {
            &["resume run --yes"]
        };
        for command in commands {
            let output = self.front.run(&self.scratch, command);
            assert!(output.status.success(), "{}: {command}: {}", self.name, said(&output));
            self.require_clean();
        }
    }

    fn require_clean(&self) {
        assert_eq!(self.scenario.problems(), [""; 0], "{}", self.name);
        let journal = fs::read_dir(self.scratch.path("state/leases")).unwrap();
        assert_eq!(journal.count(), 0, "{}: a lease is still recorded", self.name);
    }
}
