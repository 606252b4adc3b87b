use serde_json::json;

use super::*;

const DAY_MINUTES: i64 = 24 * 60;

/// Five nights around midnight: `load` then `join`, `report` at a fixed time, and one one-off.
fn five_nights() -> Scratch {
    let mut jobs = Vec::new();
    for night in 0..5 {
        let name = [
            "load 2024-05-01",
            "load 2024-05-02",
            "load 2024-05-03",
            "load 2024-05-04",
            "load 2024-05-05",
        ][night as usize];
        let start = night * DAY_MINUTES - 2;
        let load = Recorded {
            name,
            maps_ms: vec![20_000; 32 + 8 * night as usize],
            ..Recorded::numbered(start + DAY_MINUTES)
        };
        let join = Recorded {
            name: "join",
            submitted: load.tail().1 + 4000,
            ..Recorded::numbered(start + DAY_MINUTES + 1)
        };
        jobs.extend([
            load,
            join,
            Recorded { name: "report", ..Recorded::numbered(start + DAY_MINUTES + 30) },
        ]);
    }
    jobs.push(Recorded { name: "backfill", ..Recorded::numbered(5 * DAY_MINUTES + 60) });
    with_history(&jobs, &[])
}

#[test]
fn recurring_jobs_become_one_night_with_their_chain() {
    let scratch = five_nights();
    let proposal = scratch.json("night history -o night.yaml");
    assert_eq!((&proposal["nights_seen"], &proposal["runs_left_out"]), (&5.into(), &1.into()));
    assert_eq!(
        proposal["night"]["jobs"],
        json!([
            {"name": "load", "run": "job_1714500000000_4318"},
            {"name": "join", "run": "job_1714500000000_4319", "after": ["load"], "pause": "4 s", "deadline": "10 min"},
            {"name": "report", "run": "job_1714500000000_4348", "start": "30 min", "deadline": "35 min"},
        ])
    );
    let jobs = scratch.json("predict night.yaml --nodes 2")["jobs"].take();
    let chained = number(&jobs[0]["estimate_s"]) + 4.0 + number(&jobs[1]["estimate_s"]);
    assert_near(&jobs[1]["finish"]["estimate_s"], chained, 1e-9);
}

#[test]
fn the_worst_night_has_the_heaviest_runs_and_its_one_offs() {
    let jobs = five_nights().json("night history --worst")["night"]["jobs"].take();
    assert_eq!(
        (&jobs[0]["run"], &jobs[3]["name"]),
        (&"job_1714500000000_7198".into(), &"backfill".into())
    );
}

#[test]
fn a_stored_night_orders_its_jobs_and_holds_them_to_their_deadlines() {
    let scratch = Scratch::with(&[("p.csv", &profile(&[(&[20; 4], &[]), (&[20], &[])]))]);
    let night = "$REPO/tests/fixtures/predicting/night-v1.yaml p.csv --slots 1,1";
    let jobs = scratch.json(&format!("predict {night} --nodes 1"))["jobs"].take();
    assert_eq!(
        [0, 1, 2].map(|job| number(&jobs[job]["finish"]["estimate_s"])),
        [115.0, 90.0, 3760.0]
    );
    assert_eq!(scratch.json(&format!("size {night} --confidence 0.5"))["options"][0]["nodes"], 2);
}

#[test]
fn the_shipped_night_can_be_sized() {
    let result = Scratch::with(&[]).json("size $REPO/specs/nights/example.yaml --slots 2,1");
    assert!((2.0..10.0).contains(&number(&result["options"][0]["nodes"])), "{result}");
}

#[test]
fn mistakes_in_a_night_are_named() {
    for (jobs, phrase) in [
        ("[{name: a, run: 1, after: [b]}, {name: b, run: 1, after: [a]}]", "circle"),
        ("[{name: load, run: 1}, {name: b, run: 1, after: [lode]}]", "did you mean `load`"),
        ("[{name: a, run: 1}, {name: a, run: 1}]", "two jobs have this name"),
        ("[{name: a, run: 7}]", "no history has the id `7`"),
        ("[{name: a, run: 1, dedline: 1h}]", "deadline"),
        ("[{name: a, run: 1, start: 90}]", "no unit"),
        ("[{name: a, run: 1, scale_data: 0}]", "cannot be 0"),
    ] {
        let night = format!("night: 1\nhistories: [p.csv]\njobs: {jobs}\n");
        let scratch = Scratch::with(&[("n.yaml", &night), ("p.csv", &profile(&[(&[1], &[])]))]);
        scratch.fails("predict n.yaml --nodes 1", 2, &[phrase]);
    }
}

#[test]
fn weights_that_decide_nothing_are_warned_of() {
    let is_warned = |scheduler: &str, queue: &str| {
        let night = format!(
            "night: 1\nscheduler: {scheduler}\nqueues: {{{queue}: 3}}\njobs: [{{name: a, run: 1, queue: etl}}]\n"
        );
        let scratch = Scratch::with(&[("n.yaml", &night), ("p.csv", &profile(&[(&[1], &[])]))]);
        warns(&scratch.json("predict n.yaml p.csv --nodes 1"), "queues_unused")
    };
    assert!(is_warned("fifo", "etl") && is_warned("fair", "elt") && !is_warned("fair", "etl"));
}
