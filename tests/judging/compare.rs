use super::*;

#[test]
fn ratios_dollars_and_the_explaining_phase_are_as_worked_by_hand() {
    let (old, new) = (EXACT.csv(0), EXACT.with("shuffle", 0.5).with("read", 0.5).csv(0));
    let scratch = Scratch::with(&[("old.csv", &old), ("new.csv", &new)]);
    let comparison = scratch.json("compare old.csv new.csv --price old=1 --price new=$2");
    assert_eq!(each(&comparison["platforms"], "platform"), ["new", "old"]);
    let best = &comparison["platforms"][0];
    near(&best["phases"]["shuffle"]["ratio"], 0.5, 1e-9);
    near(&best["phases"]["all"]["ratio"], 0.8, 1e-9);
    near(&best["speed"]["ratio"], 1.25, 1e-9);
    near(&best["per_dollar"]["ratio"], 0.625, 1e-9);
    assert_eq!(best["explained_by"]["phase"], "shuffle");
    near(&best["explained_by"]["share"], 0.875, 1e-9);
    has(&comparison["verdict"], "new does the most work for each node");
    has(&comparison["verdict"], "old does the most work for each dollar: 1.60 times");
    assert_eq!(each(&comparison["warnings"], "code"), ["few_clusters", "assumed_slots"]);
    let turned = scratch.json("compare . --baseline new");
    near(&turned["platforms"][1]["speed"]["ratio"], 0.8, 1e-9);
    scratch.fails("compare . --price neww=1", 2, &["no platform is called `neww`", "new, old"]);
}

#[test]
fn repeats_separate_the_two_variations_and_intervals_hold_the_truth() {
    let (scratch, truth) =
        (Scratch::with(&[]), Truth { between_runs: 0.1, between_tasks: 0.2, ..USUAL });
    let mut held = 0;
    for trial in 0..60 {
        for (side, factor) in [(0, 1.0), (1, 0.8)] {
            let seeds = (0..3).map(|cluster| trial * 6 + side * 3 + cluster);
            seeds.for_each(|it| {
                scratch.put(&format!("{side}/{trial}/{it}.csv"), truth.times(factor).csv(it))
            });
        }
        let platforms = scratch.json(&format!("compare 0/{trial} 1/{trial}"))["platforms"].take();
        let is_target = |it: &&Value| it["platform"] == format!("1/{trial}");
        let all = &platforms.as_array().unwrap().iter().find(is_target).unwrap()["phases"]["all"];
        held += u32::from(all["low"].as_f64() < Some(0.8) && all["high"].as_f64() > Some(0.8));
    }
    assert!((50..60).contains(&held), "{held} of 60");
    let variation = &scratch.json("compare 0 1")["platforms"][0]["variation"];
    near(&variation["between"], 0.1, 0.02);
    // Each job's 64 phase times vary by 20%, and the long ones count most.
    near(&variation["within"], 0.034, 0.006);
}

#[test]
fn what_makes_a_comparison_unfair_is_named_and_secrets_are_not() {
    let scratch = Scratch::with(&[]);
    scratch.run("a", &spec("a"), (1, USUAL), |_| ());
    scratch.run("b", &spec("b"), (2, USUAL), |record| {
        let platform = &mut record["platform"];
        (platform["storage"], platform["replication"]) = (json!("s3"), json!(3));
        platform["sharing"]["slots"] = json!(2);
        let software = &mut platform["software"];
        (software["jdk"], software["hadoop"]) = (json!("21"), json!("3.3.6"));
        software["native_libraries"] = json!(true);
        software["properties"]["fs.s3a.secret.key"] = json!("hunter2");
    });
    let comparison = scratch.json("compare a b");
    let codes = each(&comparison["unfair"], "code").join(" ").replace("unfair_", "");
    assert_eq!(codes, "jdk hadoop native_libraries storage replication slots_per_core properties");
    assert!(!comparison.to_string().contains("hunter2"));
    near(&comparison["platforms"][0]["speed"]["ratio"], 2.0, 0.15);
}

#[test]
fn real_runs_are_grouped_by_platform_and_other_suites_are_refused() {
    let scratch = Scratch::with(&[("other.csv", &USUAL.csv(0))]);
    let comparison = scratch.json("compare $REPO/results/demo --baseline old");
    let new = &comparison["platforms"][0];
    assert_eq!((&new["platform"], new["runs"].as_array().unwrap().len()), (&json!("new"), 5));
    // The column `spill_ms` adds up to 21,048 in the new profiles, and to 49,747 in the old.
    let spill = &new["phases"]["spill"];
    near(&spill["ratio"], 21_048.0 / 49_747.0, 0.001);
    assert!(spill["high"].as_f64().unwrap() < 1.0, "{spill}");
    let alike = scratch.json("compare $REPO/results/demo/2/new $REPO/results/demo/4/new");
    assert_eq!(alike["platforms"].as_array().unwrap().len(), 2);
    scratch.fails("compare $REPO/results/demo/1/old other.csv", 2, &["other.csv", "another suite"]);
    scratch.fails("compare other.csv other.csv", 2, &["only one run"]);
}
