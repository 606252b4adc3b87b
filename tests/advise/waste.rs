//! Finding waste, its cause and its cost.

use serde_json::json;

use super::month::{DAY, Run, monthly_usd, planted};
use super::*;

#[test]
fn in_a_month_of_200_jobs_the_ten_worst_are_found_and_the_well_sized_get_no_advice() {
    let mut planted = planted(200, 30);
    let scratch = with_logs(&Vec::from_iter(planted.iter().flat_map(|job| job.runs.clone())));
    let answer = scratch.json(&format!("advise logs {TWO_TYPES}"));
    planted.sort_by(|one, other| other.saving_usd.total_cmp(&one.saving_usd));
    let found = answer["jobs"].as_array().unwrap();
    assert_eq!(found.len(), 200);
    let mut worst: f64 = 0.0;
    for (rank, known) in planted.iter().enumerate() {
        let job = job(&answer, &known.runs[0].name);
        let Some(cause) = known.cause else {
            assert_eq!(
                [&job["saving_usd"], &job["recommendation"]],
                [&json!(0.0), &Value::Null],
                "{job}"
            );
            assert_near(
                &job["monthly_usd"],
                monthly_usd("m5.2xlarge", known.runs[0].hosts.len(), 2400.0),
                0.03,
            );
            continue;
        };
        assert!(
            job["cause"].as_str().unwrap_or_default().starts_with(cause),
            "{}: {}",
            job["name"],
            job["cause"]
        );
        assert_near(&job["saving_usd"], known.saving_usd, 0.15);
        worst = worst.max((job["saving_usd"].as_f64().unwrap() / known.saving_usd - 1.0).abs());
        assert_eq!(rank < 10, found[..10].contains(job), "{}", job["name"]);
    }
    eprintln!("the worst saving is off by {:.1}%", 100.0 * worst);
    assert_near(
        &answer["saving_usd"],
        found.iter().map(|job| job["saving_usd"].as_f64().unwrap()).sum(),
        1e-9,
    );
}

#[test]
fn the_text_fits_on_one_screen() {
    let runs = (0..12)
        .flat_map(|nth| oversized(&format!("{}-{nth}", "long ".repeat(20))).daily(0..2, 60 * nth));
    let text =
        printed(&with_logs(&Vec::from_iter(runs)), "advise logs --types m5.2xlarge,c6g.2xlarge");
    assert!(
        text.contains("Safe to apply now (the first 5 of 12)")
            && text.contains("Worth a trial first"),
        "{text}"
    );
    assert!(
        text.lines().count() <= 24 && text.lines().all(|line| line.chars().count() <= 120),
        "{text}"
    );
}

#[test]
fn a_safe_change_is_kept_apart_from_a_trial_and_the_two_add_up() {
    let scratch = with_logs(&oversized("etl").daily(0..7, 0));
    let answer = scratch.json("advise logs");
    let (job, changes) = (&answer["jobs"][0], &answer["clusters"][0]["changes"]);
    assert_eq!(
        (&changes[0]["change"], &changes[0]["risk"]),
        (&json!("from 16 to 4 m5.2xlarge"), &Value::Null)
    );
    assert!(changes[1]["risk"].as_str().unwrap().contains("assumed"), "{changes}");
    assert_eq!(job["safe_saving_usd"], changes[0]["saving_usd"]);
    let (new, [today, saving]) = (
        &job["recommendation"],
        ["monthly_usd", "saving_usd"].map(|key| job[key].as_f64().unwrap()),
    );
    assert_near(&new["monthly_usd"], today - saving, 1e-9);
    assert_near(&new["cost_usd"], (today - saving) / month::RUNS_A_MONTH, 0.03);
    assert!(new["estimate_s"].as_f64() < Some(2460.0 * 1.02));
    assert!(
        new["saving_low_usd"].as_f64() < Some(saving)
            && new["saving_high_usd"].as_f64() > Some(saving)
    );
}

#[test]
fn no_change_slows_the_one_heavy_day_of_a_month() {
    let mut runs = oversized("etl").daily(0..20, 0);
    runs[9].stages = vec![vec![1200.0; 12 * month::CORES]; 2];
    let answer = with_logs(&runs).json("advise logs --types m5.2xlarge");
    assert_eq!(answer["jobs"][0]["recommendation"]["nodes"], 12);
}

#[test]
fn tasks_that_compute_are_not_crowded_onto_second_threads() {
    let runs = Run { computing: 0.9, ..oversized("etl") }.daily(0..3, 0);
    let new =
        with_logs(&runs).json("advise logs --types m5.2xlarge")["jobs"][0]["recommendation"].take();
    // Its 32 tasks need as many cores, and a node has four.
    assert!((8..16).contains(&new["nodes"].as_u64().unwrap()), "{new}");
}

#[test]
fn with_a_deadline_it_recommends_what_shortlist_does() {
    let scratch = with_logs(&[Run { stages: vec![vec![60.0; 64]; 2], ..Run::busy("etl", 8) }]);
    let question = format!("logs {TWO_TYPES} --deadline 10min");
    let best = scratch.json(&format!("shortlist {question}"))["options"][0].take();
    let advised = scratch.json(&format!("advise {question}"))["jobs"][0]["recommendation"].take();
    for key in ["instance_type", "nodes", "conf"] {
        assert_eq!(advised[key], best[key], "{key}");
    }
    assert_near(&advised["cost_usd"], best["cost_usd"].as_f64().unwrap(), 0.01);
}

#[test]
fn deadlines_and_types_hold_for_all_jobs_or_for_one() {
    let runs = [
        oversized("a").daily(0..3, 0),
        oversized("b").daily(0..3, 60),
        Run::busy("late", 2).daily(0..3, 120),
    ];
    let scratch = with_logs(&runs.concat());
    let answer =
        scratch.json("advise logs --types !arm --job-types b=r7g --job-deadline LATE=30min");
    let new = |name| &job(&answer, name)["recommendation"];
    assert!(!new("a")["instance_type"].as_str().unwrap().contains("g."), "{}", new("a"));
    assert!(new("b")["instance_type"].as_str().unwrap().starts_with("r7g."));
    assert_eq!(job(&answer, "late")["cause"], "missed deadline: 3 of 3 runs ended too late");
    assert!(new("late")["at_confidence_s"].as_f64() <= Some(1800.0));
    assert!(
        printed(&scratch, "advise logs --job-deadline late=1min")
            .contains("no cluster is predicted to meet")
    );
    scratch.fails(
        "advise logs --job-deadline lat=1h",
        2,
        &["--job-deadline", "no job is called `lat`", "`late`"],
    );
    scratch.fails("advise logs --job-deadline 1h", 2, &["a job's name, then ="]);
    scratch.fails("advise logs --job-types a=m55.*", 2, &["no instance type matches"]);
}

#[test]
fn skew_is_listed_apart_and_priced_on_what_the_changes_leave() {
    let scratch = Scratch::with(&[]);
    let answer = scratch.json(
        "advise $REPO/tests/fixtures/advice/hot-key.log.gz --from m5.2xlarge --types m5.2xlarge",
    );
    let job = &answer["jobs"][0];
    assert!(
        ["hot_key", "skewed_join"].contains(&job["code_changes"][0]["kind"].as_str().unwrap()),
        "{job}"
    );
    let [cost, today, saving] =
        [&job["code_changes"][0]["monthly_usd"], &job["monthly_usd"], &job["saving_usd"]]
            .map(|it| it.as_f64().unwrap());
    assert!(cost > 0.0 && cost + saving < today, "{job}");
}

#[test]
fn runs_that_fail_for_want_of_memory_get_more() {
    let mut runs = Run::busy("etl", 8).daily(0..10, 0);
    runs.iter_mut().step_by(2).for_each(|run| run.failure = Some("java.lang.OutOfMemoryError"));
    let job = with_logs(&runs).json(&format!("advise logs {TWO_TYPES}"))["jobs"][0].take();
    assert_eq!(job["cause"], "failed runs: 5 of 10 runs ran out of memory");
    let new = &job["recommendation"];
    assert_eq!(
        [&new["instance_type"], &new["conf"]["spark.executor.memory"]],
        ["r5.2xlarge", "36864m"]
    );
    let cured = monthly_usd("r5.2xlarge", 8, 2400.0) / 2.0;
    assert_near(&job["saving_usd"], monthly_usd("m5.2xlarge", 8, 2400.0) - cured, 0.15);
}

#[test]
fn spilling_is_named_where_it_is_cured_and_never_gets_less_memory() {
    let log = "advise $REPO/tests/fixtures/advice/advisory-1g.log.gz --from m5.2xlarge";
    let job = Scratch::with(&[]).json(log)["jobs"][0].take();
    assert!(job["cause"].as_str().unwrap().starts_with("spilling"), "{}", job["cause"]);
    assert!(!job["recommendation"]["instance_type"].as_str().unwrap().starts_with('c'), "{job}");
}

#[test]
fn tasks_that_spark_crowded_onto_a_few_nodes_need_only_those() {
    let runs = Run { computing: 0.9, is_crowded: true, ..oversized("etl") }.daily(0..3, 0);
    let job = with_logs(&runs).json("advise logs --types m5.2xlarge")["jobs"][0].take();
    assert_near(
        &job["safe_saving_usd"],
        monthly_usd("m5.2xlarge", 16, 2450.0) - monthly_usd("m5.2xlarge", 4, 2450.0),
        0.02,
    );
}

#[test]
fn an_all_purpose_cluster_that_waits_is_told_to_end_itself() {
    let scratch = Scratch::with(&[]);
    let answer =
        scratch.json("advise $REPO/tests/fixtures/advice/idle-all-purpose.log.gz --write out");
    let job = &answer["jobs"][0];
    assert!(job["cause"].as_str().unwrap().starts_with("idle cluster"), "{job}");
    let file = scratch.path(&format!("out/{}/cluster.json", job["directory"].as_str().unwrap()));
    assert!(std::fs::read_to_string(file).unwrap().contains("\"autotermination_minutes\": 10"));
}

#[test]
fn a_job_that_has_stopped_costs_nothing_and_a_weekly_one_runs_four_times() {
    let weekly =
        Vec::from_iter((0..5).map(|week| oversized("weekly").at(7 * week * DAY + 60, 1.0)));
    let answer = with_logs(&[oversized("retired").daily(0..5, 0), weekly].concat())
        .json("advise logs --types m5.2xlarge");
    assert_eq!(
        [&job(&answer, "retired")["monthly_usd"], &job(&answer, "retired")["saving_usd"]],
        [0.0, 0.0]
    );
    assert_near(
        &job(&answer, "weekly")["monthly_usd"],
        monthly_usd("m5.2xlarge", 16, 2450.0) / 7.0,
        0.02,
    );
}
