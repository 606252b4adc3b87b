//! Every fault at every request that creates or deletes. Hadoop takes no part in these runs.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{NO_MACHINE, RUN, files, start};
use crate::front::{Fault, Request, Response, Service, is_change, said};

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

/// Fails so many listings of instances, which is more than one request's own retries.
struct Outage(AtomicU32);

impl Service for Outage {
    fn serve(&self, request: &Request) -> Option<Response> {
        let count_down = |left: u32| left.checked_sub(1);
        let is_down = request.action() == "ec2:DescribeInstances"
            && self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, count_down).is_ok();
        is_down.then(|| request.refused(503, "Unavailable", "the service is down"))
    }
}

#[test]
fn waiting_for_instances_outlasts_an_outage() {
    let Some((front, ec2)) = start() else { return };
    front.add(Arc::new(Outage(AtomicU32::new(12))));
    let scratch = files(SPEC);
    let mut run = front.command(&scratch, RUN);
    // The longest outage that is waited out shrinks with the pace.
    let told = said(&run.env("BAKEOFF_AWS_PACE", "0.05").output().unwrap());
    assert!(told.contains(NO_MACHINE), "{told}");
    assert_eq!(ec2.problems(), [""; 0]);
}
