//! Changes that the logs show, and growth.

use super::month::{DAY, Run, monthly_usd};
use super::*;

fn shrunk(nodes: usize) -> Run {
    Run { hosts: 0..nodes, ..oversized("etl") }
}

#[test]
fn a_change_is_found_with_its_measured_saving_beside_the_predicted_one_at_the_new_data() {
    let after = (10..15).map(|day| shrunk(4).at(day * DAY, 1.5));
    let scratch = with_logs(&[oversized("etl").daily(0..10, 0), after.collect()].concat());
    let answer = scratch.json("advise logs --types m5.2xlarge -o page.html");
    let change = &answer["clusters"][0]["last_change"];
    assert_eq!([&change["date"], &change["change"]], ["2026-12-11", "from 16 to 4 m5.2xlarge"]);
    assert_near(&change["data_growth"], 1.5, 0.01);
    assert_near(&answer["monthly_usd"], monthly_usd("m5.2xlarge", 4, 3680.0), 0.01);
    let saving = monthly_usd("m5.2xlarge", 16, 3680.0) - monthly_usd("m5.2xlarge", 4, 3680.0);
    assert_near(&change["measured_saving_usd"], saving, 0.03);
    assert_near(
        &change["predicted_saving_usd"],
        change["measured_saving_usd"].as_f64().unwrap(),
        0.03,
    );
    assert_eq!(answer["saving_usd"], 0.0);
    assert!(
        std::fs::read_to_string(scratch.path("page.html"))
            .unwrap()
            .contains("It changed on 2026-12-11")
    );
}

#[test]
fn a_cluster_that_was_tried_and_given_up_is_not_advised_again() {
    let slower = |run: Run| {
        (5..8).map(move |day| {
            Run { stages: vec![vec![2000.0; 32]; 2], ..run.clone() }.at(day * DAY, 1.0)
        })
    };
    let same_data = |run: Run| Run { rows_a_second: run.rows_a_second * 0.6, ..run };
    let advice = |tried: Vec<Run>, types: &str| {
        let runs =
            [oversized("etl").daily(0..5, 0), tried, oversized("etl").daily(8..12, 0)].concat();
        with_logs(&runs).json(&format!("advise logs --types {types}"))["jobs"][0]["recommendation"]
            .take()
    };
    let untried = || oversized("etl").daily(5..8, 0);
    assert_eq!(advice(untried(), "m5.2xlarge")["nodes"], 4);
    assert_eq!(advice(slower(same_data(shrunk(4))).collect(), "m5.2xlarge"), Value::Null);
    assert_eq!(advice(untried(), "m5.2xlarge,m7g.2xlarge")["instance_type"], "m7g.2xlarge");
    let on_arm = slower(same_data(Run { node: "m7g.2xlarge", ..shrunk(4) })).collect();
    assert_eq!(advice(on_arm, "m5.2xlarge,m7g.2xlarge")["instance_type"], "m5.2xlarge");
}

#[test]
fn growth_gives_the_day_on_which_the_deadline_breaks() {
    let runs = Vec::from_iter(
        (0..30).map(|day| Run::busy("etl", 2).at(day * DAY, 1.01_f64.powi(day as i32))),
    );
    let job =
        with_logs(&runs).json("advise logs --types m5.2xlarge --deadline 80min")["jobs"][0].take();
    // 2,430 s grow to 4,800 s in 68 days, which is on 7 February.
    let day = job["trend"]["first_miss"].as_str().unwrap();
    assert!(("2027-01-30".."2027-02-12").contains(&day), "{day}");
    assert_eq!(job["history"].as_array().unwrap().len(), 30);
}
