//! Every fault at every request that creates or deletes. Hadoop takes no part in these runs.

use std::fs;

use super::{NO_MACHINE, RUN, files, start};
use crate::front::{Fault, is_change, said};

const SPEC: &str = "workers: 2\nnode: {instance_type: m5.xlarge}\naws: {ebs: 16 GiB}";

#[test]
fn no_fault_leaks_or_duplicates_anything() {
    let Some((front, ec2)) = start() else { return };
    front.fails(&files(SPEC), RUN, 1, &[NO_MACHINE]);
    let mut changes: Vec<String> = front.take_requests().iter().map(|it| it.action()).collect();
    changes.retain(|action| is_change(action));
    // Eight, and the two that are repeated because the new group is not visible yet.
    assert_eq!(changes.len(), 10, "{changes:?}");

    for (number, action) in changes.iter().enumerate() {
        for (turn, fault) in Fault::ALL.into_iter().enumerate() {
            let scratch = files(SPEC);
            let mut command = front.command(&scratch, RUN);
            if fault == Fault::TimeOut {
                command.env("BAKEOFF_AWS_TIMEOUT", "1s");
            }
            front.arm(fault, number);
            let output = front.spawn(&mut command).wait_with_output().unwrap();
            let case = format!("{fault:?} at request {number}, {action}: {}", said(&output));
            assert!(!front.is_armed(), "it never struck. {case}");
            assert!(!fault.passes() || case.contains(NO_MACHINE), "{case}");
            if matches!(fault, Fault::Kill | Fault::ExpiredCredentials) {
                assert!(fault == Fault::Kill || case.contains("bakeoff gc"), "{case}");
                match (number + turn) % 2 {
                    0 => drop(front.json(&scratch, "gc --journal-only")),
                    _ => front.fails(&scratch, "resume run --yes", 1, &[NO_MACHINE]),
                }
            }
            assert_eq!(ec2.problems(), [""; 0], "{case}");
            assert_eq!(fs::read_dir(scratch.path("state/leases")).unwrap().count(), 0, "{case}");
        }
    }
    eprintln!("EC2's fault matrix: {} cases", changes.len() * Fault::ALL.len());
}
