//! Jobs whose CPU was stolen. The recorded benchmarks lost 0.48% and 0.25% of theirs.

use super::{World, files, spec};
use crate::front::said;
use crate::matrix::{RUN, benchmarks};

#[test]
fn a_job_that_lost_too_much_cpu_is_run_again_twice_and_counted_once() {
    let Some(world) = World::recorded() else { return };
    let scratch = files(&spec("", ""));
    let output = world.front.command(&scratch, RUN).env("BAKEOFF_MAX_STEAL", "0.3%").output();
    let (output, requests) = (output.unwrap(), world.front.take_requests());
    assert!(output.status.success(), "{}", said(&output));
    assert_eq!(said(&output).matches("during benchmark 1; running it again").count(), 2);
    // The trial, the input, the warm-up, two benchmarks and two reruns.
    let steps = requests.iter().filter(|it| it.action() == "elasticmapreduce:AddJobFlowSteps");
    assert_eq!((steps.count(), benchmarks(&scratch).len()), (7, 2));
    world.require_clean();
}
