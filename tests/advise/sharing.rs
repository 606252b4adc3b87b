//! Jobs that share a cluster.

use super::month::{CORES, DAY, Run, monthly_usd};
use super::*;

/// Side by side on one cluster of twelve nodes: `tight` needs its four, and `loose` two of its eight.
fn nights(stays_up: bool, step: usize) -> Vec<Run> {
    let loose =
        Run { hosts: 4..12, stages: vec![vec![1200.0; 2 * CORES]; 2], ..Run::busy("loose", 1) };
    let night = |day: usize| {
        let start = day as i64 * DAY;
        let (cluster, first) = if stays_up { (-3600, 3 * day * step) } else { (start - 400, 0) };
        let of = |run: &Run, nth: usize| Run { cluster, number: first + nth, ..run.at(start, 1.0) };
        // A host that two jobs use shows that the nodes are the cluster's.
        let last = Run { hosts: 0..1, stages: vec![vec![5.0]], ..Run::busy("marker", 1) };
        [
            of(&Run::busy("tight", 4), 1),
            of(&loose, 2),
            Run { number: first + 3, start: start + 2500, ..of(&last, 3) },
        ]
    };
    (0..7).flat_map(night).collect()
}

fn sum(answer: &Value, key: &str) -> f64 {
    answer["jobs"].as_array().unwrap().iter().map(|job| job[key].as_f64().unwrap()).sum()
}

#[test]
fn they_share_its_bill_and_the_saving_is_that_of_the_nodes_which_can_go() {
    let scratch = with_logs(&nights(false, 1));
    let answer = scratch.json("advise logs --types m5.2xlarge --write out");
    let (today, new) =
        (monthly_usd("m5.2xlarge", 12, 2510.0), monthly_usd("m5.2xlarge", 6, 2510.0));
    assert_near(&answer["monthly_usd"], today, 0.01);
    assert_near(&answer["saving_usd"], today - new, 0.02);
    assert_near(&answer["monthly_usd"], sum(&answer, "monthly_usd"), 1e-9);
    assert_near(&job(&answer, "loose")["saving_usd"], sum(&answer, "saving_usd"), 0.02);
    for name in ["tight", "loose"] {
        assert_eq!(job(&answer, name)["recommendation"]["nodes"], 6);
    }
    let settings = |name| {
        std::fs::read_to_string(scratch.path(&format!("out/{name}/spark-defaults.conf"))).unwrap()
    };
    assert!(
        settings("loose").contains("spark.executor.instances 2\n")
            && settings("tight").contains("spark.executor.instances 4\n")
    );
}

#[test]
fn a_cluster_that_stays_up_is_billed_for_the_month_and_ending_it_needs_a_trial() {
    let answer = with_logs(&nights(true, 1)).json("advise logs --types m5.2xlarge");
    let for_a_month = |nodes| monthly_usd("m5.2xlarge", nodes, 86_400.0 - 420.0);
    assert_near(&answer["monthly_usd"], for_a_month(12), 0.01);
    assert_near(&answer["safe_saving_usd"], for_a_month(12) - for_a_month(6), 0.02);
    assert_near(
        &answer["saving_usd"],
        for_a_month(12) - monthly_usd("m5.2xlarge", 6, 2510.0),
        0.01,
    );
    assert_eq!(answer["clusters"][0]["changes"][1]["change"], "start it for each run");
}

#[test]
fn nothing_is_safe_on_a_cluster_whose_other_applications_are_missing() {
    let answer = with_logs(&nights(true, 10)).json("advise logs --types m5.2xlarge");
    assert_eq!(answer["safe_saving_usd"], 0.0);
    assert_near(&job(&answer, "tight")["monthly_usd"], monthly_usd("m5.2xlarge", 4, 2420.0), 0.02);
    assert!(
        answer["clusters"][0]["changes"][0]["risk"]
            .as_str()
            .unwrap()
            .contains("other applications")
    );
}

#[test]
fn todays_spec_is_one_cluster_for_all_jobs() {
    let scratch =
        with_logs(&[oversized("a").daily(0..3, 0), oversized("b").daily(0..3, 7200)].concat());
    std::fs::write(scratch.path("today.yaml"), "provider: emr\nworkers: 20\nnode: {instance_type: m5.2xlarge}\naws: {master_instance_type: m5.xlarge}").unwrap();
    let answer = scratch.json("advise logs --today today.yaml --always-on --types m5.2xlarge");
    let for_a_month = |nodes| monthly_usd("m5.2xlarge", nodes, 86_400.0 - 420.0);
    assert_near(&answer["monthly_usd"], for_a_month(20), 0.01);
    assert_near(&answer["safe_saving_usd"], for_a_month(20) - for_a_month(4), 0.01);
}
