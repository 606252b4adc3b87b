//! Task groups, spot nodes and scaling.

use rand::{Rng, SeedableRng};

use super::*;

const M5: &str = "provider: emr\nnode: {instance_type: m5.xlarge}\n";

fn predicted(tasks: &[u32], keys: &str, flags: &str) -> Value {
    let (jobs, spec) = (profile(&[(tasks, &[300, 200, 100])]), format!("{M5}{keys}"));
    let scratch = Scratch::with(&[("p.csv", &jobs), ("c.yaml", &spec)]);
    scratch.json(format!("predict p.csv --slots 2,1 --cluster c.yaml {flags}").trim_end())
}

#[test]
fn no_interruptions_is_on_demand_at_the_spot_price_and_equal_limits_are_a_fixed_cluster() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(17);
    for _ in 0..8 {
        let tasks =
            Vec::from_iter((0..random.random_range(1..80)).map(|_| random.random_range(1..900)));
        let (nodes, usd) = (random.random_range(1..9), random.random_range(0.01..0.19));
        let figures = |keys: String| {
            let answer = predicted(&tasks, &keys, "");
            [
                &answer["makespan"]["estimate_s"],
                &answer["makespan"]["high_s"],
                &answer["cost"]["total_usd"],
            ]
            .map(number)
        };
        let fixed =
            figures(format!("workers: {nodes}\nprice: {{per_hour: {usd}, master_per_hour: 1}}"));
        let spot = "aws: {spot: true}\nspot: {interruptions_per_hour: 0%}";
        assert_eq!(
            figures(format!(
                "workers: {nodes}\n{spot}\nprice: {{spot_per_hour: {usd}, master_per_hour: 1}}"
            )),
            fixed
        );
        let limits = format!("scaling: {{min: {nodes}, max: {nodes}}}");
        assert_eq!(
            figures(format!("{limits}\nprice: {{per_hour: {usd}, master_per_hour: 1}}")),
            fixed
        );
    }
}

#[test]
fn interruptions_lengthen_the_expected_time_and_its_upper_end_more() {
    let at_rate = |rate: &str| {
        let keys = format!(
            "workers: 2\ntask_groups: [{{workers: 6, spot: true}}]\nspot: {{interruptions_per_hour: {rate}}}"
        );
        predicted(&[600; 64], &keys, "")
    };
    let (calm, rough) = (at_rate("0"), at_rate("20%"));
    let growth = |key| number(&rough["makespan"][key]) - number(&calm["makespan"][key]);
    assert!(growth("high_s") > growth("estimate_s") && growth("estimate_s") > 100.0, "{rough}");
    assert!(number(&rough["cost"]["total_usd"]) > number(&calm["cost"]["total_usd"]));
    let exposed_hours = 6.0 * number(&rough["makespan"]["estimate_s"]) / 3600.0;
    assert_near(&rough["interruptions"], 0.2 * exposed_hours, 0.2);
}

#[test]
fn a_task_group_has_its_own_types_speed_and_another_size_keeps_the_proportions() {
    let keys = |name| format!("workers: 2\ntask_groups: [{{instance_type: {name}, workers: 6}}]");
    let time = |name| {
        number(&predicted(&[100; 160], &keys(name), "--from m5.xlarge")["makespan"]["estimate_s"])
    };
    assert!(time("m7a.xlarge") < 0.9 * time("m5.xlarge"));
    let doubled = predicted(&[100; 160], &keys("r5.xlarge"), "--nodes 16");
    assert_eq!([&doubled["groups"][0]["nodes"], &doubled["groups"][1]["nodes"]], [4, 12]);
}

#[test]
fn only_core_nodes_hold_hdfs() {
    let spec = format!("{M5}workers: 1\nhadoop: {{replication: 1}}\ntask_groups: [{{workers: 3}}]");
    let fixed = spec.replace("m5.xlarge", "m5.xlarge, disk: 65 GiB");
    let scratch = Scratch::with(&[
        ("p.csv", &profile(&[(&[10], &[])])),
        ("c.yaml", &spec),
        ("fixed.yaml", &fixed),
    ]);
    let on = |spec| {
        scratch
            .json(&format!("size p.csv --slots 1,1 --cluster {spec} --deadline 1h --stored 190GiB"))
    };
    assert_eq!(on("c.yaml")["options"][0]["ebs_bytes"], 192_u64 << 30);
    let sized = on("fixed.yaml");
    // Three core nodes of 65 GiB are a quarter of nine workers, rounded up.
    assert_eq!(sized["options"][0]["nodes"], 9);
}

#[test]
fn size_recommends_limits_that_let_nodes_go_during_a_long_tail() {
    let jobs = profile(&[(&[[5000].as_slice(), &[600; 60]].concat(), &[])]);
    let spec = format!("{M5}scaling: {{min: 4, max: 4}}");
    let scratch = Scratch::with(&[("p.csv", &jobs), ("c.yaml", &spec)]);
    let sized =
        scratch.json("size p.csv --slots 1,1 --cluster c.yaml --deadline 130min --max-spot 0");
    let new = &sized["recommended_cluster"];
    assert!(number(&new["min_nodes"]) < number(&new["nodes"]), "{new}");
    assert_eq!(new["fleet"]["scaling"]["max"], new["nodes"]);
}

#[test]
fn an_impossible_fleet_or_rate_is_refused_with_its_key_and_the_reason() {
    for (keys, phrases) in [
        ("scaling: {min: 5, max: 4}", ["scaling.min", "above scaling.max"]),
        ("scaling: {min: 0, max: 4}", ["scaling.min", "keeps a core node"]),
        (
            "workers: 4\ntask_groups: [{spot: true}]\nscaling: {min: 1, max: 4}",
            ["scaling.max", "no node"],
        ),
        ("task_groups: [{workers: 1}, {spot: true}]", ["`workers` of group 2", "missing"]),
        ("task_groups: [{workers: 1, instance_type: m5.xlareg}]", ["task_groups", "m5.xlarge"]),
        ("task_groups: [{workers: 1, joins_at: 9m, leaves_at: 5m}]", ["`leaves_at`", "not after"]),
        ("spot: {interruptions_per_hour: 150%}", ["interruptions_per_hour", "from 0 to 100%"]),
        ("spot: {discount: 60}", ["discount", "30% or 0.3"]),
        ("price: {savings_plan: 100%}", ["price.savings_plan", "free"]),
        (
            "aws: {spot: true}\nspot: {interruptions_per_hour: 100%}",
            ["interrupted so often", "interruptions_per_hour"],
        ),
    ] {
        let files =
            [("p.csv", &*profile(&[(&[200_000], &[])])), ("c.yaml", &format!("{M5}{keys}"))];
        Scratch::with(&files).fails("predict p.csv --slots 1,1 --cluster c.yaml", 2, &phrases);
    }
}

/// `scripts/record_disturbed.py` made these runs. `--nocapture` prints the rows of docs/methods/accuracy.md.
#[test]
fn real_runs_with_workers_killed_and_added_are_predicted_from_an_undisturbed_one() {
    let (scratch, mut errors) = (Scratch::with(&[]), Vec::new());
    for engine in ["spark", "mapreduce"] {
        for run in
            ["one-killed-early", "two-killed-late", "one-replaced", "two-added", "two-replaced"]
        {
            let path = |name: &str| format!("$REPO/results/disturbed/{engine}/{name}");
            let took = |name| {
                number(
                    &scratch.json(&format!("inspect {}.jsonl", path(name)))["jobs"][0]["duration_s"],
                )
            };
            let time = number(&makespan(
                &scratch,
                &format!("{}.jsonl --cluster {}.yaml", path("undisturbed"), path(run)),
            ));
            println!(
                "{engine} {run}: undisturbed {:.1} s, predicted {time:.1} s, measured {:.1} s",
                took("undisturbed"),
                took(run)
            );
            errors.push([time, took("undisturbed")].map(|guess| (guess / took(run) - 1.0).abs()));
        }
    }
    let [error, unchanged] =
        [0, 1].map(|it| errors.iter().map(|pair| pair[it]).sum::<f64>() / errors.len() as f64);
    println!("mean error {error:.3}; of the undisturbed time, {unchanged:.3}");
    assert!(error < 0.12 && error < unchanged / 2.0);
}
