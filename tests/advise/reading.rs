//! Logs that cannot be used, and logs that were read before.

use std::fs;

use serde_json::json;

use super::*;

#[test]
fn unreadable_logs_and_runs_without_a_type_are_counted_in_the_answer() {
    let untyped = Run { node: "", ..oversized("untyped") };
    let scratch = with_logs(&[oversized("etl").daily(0..3, 0), untyped.daily(0..2, 60)].concat());
    fs::write(scratch.path("logs/application_1_1"), "\0\0\0").unwrap();
    let whole = oversized("etl").at(3 * month::DAY, 1.0).text();
    fs::write(scratch.path("logs/application_1_2"), &whole[..whole.len() / 2]).unwrap();
    for _ in ["read", "cached"] {
        let answer = scratch.json("advise logs");
        assert_eq!(
            answer["logs"],
            json!({"runs": 6, "unreadable": 1, "damaged": 1, "unpriced": 2})
        );
        assert_eq!(job(&answer, "untyped")["monthly_usd"], Value::Null);
    }
    assert!(printed(&scratch, "advise logs").contains("1 log could not be read"));
    let answer = scratch.json("advise logs --from r5.2xlarge");
    let today = |name| {
        &answer["clusters"][job(&answer, name)["cluster"].as_u64().unwrap() as usize]["today"]["instance_type"]
    };
    assert_eq!([today("etl"), today("untyped")], ["m5.2xlarge", "r5.2xlarge"]);
    scratch.fails("advise logs --name untyped", 2, &["which instance type", "--from m5.xlarge"]);
    scratch.fails("advise logs --strict", 2, &["--strict"]);
}

#[test]
fn a_second_run_reads_only_the_samples_and_what_has_changed_and_says_the_same() {
    let scratch = with_logs(&oversized("etl").daily(0..10, 0));
    let advise = |cache: &str| {
        let output = scratch
            .command("advise logs --json --verbose")
            .env("BAKEOFF_CACHE", scratch.path(cache))
            .output()
            .unwrap();
        (String::from_utf8_lossy(&output.stderr).matches("reading logs/").count(), output.stdout)
    };
    let (first, second) = (advise("cache"), advise("cache"));
    assert_eq!((first.0, second.0), (11, 1));
    assert!(first.1 == second.1);
    month::write(&scratch.path("logs"), &Run::busy("etl", 16).daily(9..11, 0));
    let third = advise("cache");
    assert!(third.0 <= 4 && third.1 != first.1 && third.1 == advise("empty").1, "{}", third.0);
}

#[test]
fn mapreduce_and_workload_files_get_advice_too() {
    let scratch = with_logs(&oversized("etl").daily(0..3, 0));
    scratch.json("import logs -o jobs.workload");
    assert_eq!(scratch.json("advise jobs.workload")["jobs"], scratch.json("advise logs")["jobs"]);
    let answer = scratch.json("advise $REPO/results/demo/1/old/histories --from m5.xlarge");
    assert!(
        answer["monthly_usd"].as_f64() > Some(0.0) && answer["clusters"][0]["no_advice"].is_null(),
        "{answer}"
    );
}

#[test]
fn a_history_too_long_to_rank_settings_on_is_still_timed_and_priced_on_all_its_runs() {
    // 108,000 tasks, of which the first day's are twice as long.
    let day = |length: f64| Run { stages: vec![vec![length; 4000]], ..Run::busy("etl", 2) };
    let runs = [day(8.0).daily(0..1, 0), day(4.0).daily(1..27, 0)].concat();
    let question = "shortlist logs --types m5.xlarge --deadline 1h --max-nodes 4";
    let best = with_logs(&runs).json(question)["options"][0].take();
    let cores = 4.0 * best["nodes"].as_f64().unwrap();
    assert_near(&best["estimate_s"], 4000.0 * 8.0 / cores, 0.1);
}
