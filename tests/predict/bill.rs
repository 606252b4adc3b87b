//! Monthly bills, beside the same worked out by hand.

use rand::Rng;
use rand::SeedableRng;
use serde_json::json;

use super::spark_log::SparkLog;
use super::*;

const M5: &str = "provider: emr\nnode: {instance_type: m5.xlarge}";
const SIZE: &str = "size p.csv --slots 1,1 --today today.yaml --deadline 2h";

fn desk(tasks: &[u32], today: &str) -> Scratch {
    Scratch::with(&[("p.csv", &profile(&[(tasks, &[])])), ("today.yaml", today)])
}

#[track_caller]
fn assert_cents(value: &Value, by_hand: f64) {
    assert!((number(value) - by_hand).abs() < 0.005, "{value} is not {by_hand}");
}

fn today(scratch: &Scratch, flags: &str) -> Value {
    scratch.json(&format!("{SIZE} {flags}"))["today"]["monthly_usd"].take()
}

#[test]
fn a_fixed_cluster_and_a_transient_one() {
    let scratch = desk(&[3000; 4], &format!("{M5}\nworkers: 4\nprice: {{startup: 10 min}}"));
    // Five nodes, each with its fee and 64 GiB of EBS.
    let month = 5.0 * ((0.192 + 0.048) * 730.0 + 64.0 * 0.10);
    assert_cents(&today(&scratch, "--always-on"), month);
    assert_cents(&today(&scratch, "--runs-a-month 20"), month * 20.0 / 730.0);

    let answer = scratch.json(&format!("{SIZE} --always-on --runs-a-month 20 --confidence 0.5"));
    // Two workers would take 100 minutes after 10 of start-up, and with the master that costs more than four.
    let four = month * 20.0 / 730.0;
    assert_cents(&answer["options"][0]["monthly_usd"], four);
    assert_cents(&answer["options"][0]["saving_usd"], month - four);
    let causes = &answer["saving_by_cause"];
    assert_cents(&causes["idle_time_usd"], month * 710.0 / 730.0);
    assert_cents(&causes["type_usd"], 0.0);
}

#[test]
fn a_mixed_cluster_with_both_discounts() {
    let spec = format!(
        "{M5}\nworkers: 2\ntask_groups: [{{instance_type: r5.2xlarge, workers: 2, spot: true}}]\n\
         spot: {{discount: 50%}}\nprice: {{savings_plan: 20%, discount: 10%}}"
    );
    let (nodes, fees) = (3.0 * 0.192 * 0.8 + 2.0 * 0.504 * 0.5, 3.0 * 0.048 + 2.0 * 0.126);
    let ebs = (3.0 * 64.0 + 2.0 * 128.0) * 0.10;
    assert_cents(&today(&desk(&[600], &spec), "--always-on"), ((nodes + fees) * 730.0 + ebs) * 0.9);
}

#[test]
fn a_scaling_cluster_pays_for_each_nodes_own_life() {
    let spec = "provider: ec2\nnode: {instance_type: m5.xlarge}\nprice: {per_hour: $3.60, startup: 300s}\n\
                scaling: {min: 1, max: 5, out_delay: 290s, in_delay: 5 min}";
    let scratch = desk(&[3000; 3], spec);
    // A second costs a tenth of a cent. Two nodes are asked for at 10 s, and work from 300 to 3,300 s.
    assert_cents(
        &today(&scratch, "--runs-a-month 10"),
        10.0 * (2.0 * 3600.0 + 2.0 * 3290.0) / 1000.0,
    );
    let standing = 2.0 * 730.0 * 3.60 + 10.0 * 2.0 * 3590.0 / 1000.0;
    assert_cents(&today(&scratch, "--runs-a-month 10 --always-on"), standing);
}

fn hour_of_spark() -> SparkLog {
    let settings = [("spark.executor.memory", "7g"), ("spark.executor.memoryOverhead", "1g")];
    SparkLog { stages: vec![vec![3598; 8]], ..SparkLog::with(&settings) }
}

#[test]
fn serverless_and_eks_charge_for_what_executors_and_the_driver_request() {
    let spec = format!("{M5}\nworkers: 2");
    let scratch = Scratch::with(&[("app.log", &hour_of_spark().text()), ("today.yaml", &spec)]);
    let answer = scratch.json("size app.log --today today.yaml --deadline 90min");
    let [serverless, eks] = [0, 1].map(|place| &answer["services"][place]);
    // The executors live for an hour, and the driver, of one core and 1,408 MiB, for a second more.
    // The smallest worker has 2 GB.
    let driver = 3601.0 / 3600.0;
    let (vcpus, gib) = (8.0 + driver, 16.0 + 2.0 * driver);
    assert_cents(&serverless["monthly_usd"], 30.0 * (vcpus * 0.052_624 + gib * 0.005_778_5));
    // EKS has two workers, a control plane in place of a master, and 2 min to start.
    let workers = 2.0 * 0.192 * (120.0 + 3601.0) / 3600.0;
    let fee = vcpus * 0.010_12 + (16.0 + 1408.0 / 1024.0 * driver) * 0.001_111_25;
    assert_cents(&eks["monthly_usd"], 30.0 * (workers + fee) + 730.0 * 0.10);
    assert_eq!(
        (&serverless["speed_assumed_from"], &eks["service"]),
        (&json!("today"), &json!("EMR on EKS"))
    );
    let text = printed(&scratch, "size app.log --today today.yaml --deadline 90min");
    assert!(text.starts_with("Today: $") && text.contains("is assumed"), "{text}");
}

#[test]
fn several_days_of_histories_give_the_schedule_and_a_deadline_for_each_run() {
    let scratch = Scratch::with(&[("today.yaml", &format!("{M5}\nworkers: 2"))]);
    std::fs::create_dir(scratch.path("logs")).unwrap();
    for number in 0..6 {
        let log = SparkLog { number, starts: number * 12 * 3600, ..hour_of_spark() };
        std::fs::write(scratch.path(&format!("logs/{number}")), log.text()).unwrap();
    }
    // Each run of an hour also pays for seven minutes of start-up.
    let hourly = 3.0 * (0.24 + 6.4 / 730.0) * 67.0 / 60.0;
    for command in ["size", "shortlist --types m5.xlarge"] {
        let answer = scratch.json(&format!("{command} logs --today today.yaml --deadline 90min"));
        assert_eq!(
            [&answer["schedule"]["basis"], &answer["schedule"]["days"]],
            [&json!("histories"), &json!(3.0)]
        );
        assert_near(&answer["today"]["monthly_usd"], 730.0 / 12.0 * hourly, 0.002);
        assert_near(&answer["options"][0]["monthly_usd"], 730.0 / 12.0 * hourly, 0.002);
        assert_near(&answer["options"][0]["estimate_s"], 3601.0, 0.002);
    }
}

#[test]
fn a_cluster_that_would_start_all_the_time_is_cheaper_left_up() {
    let scratch = desk(&[120], &format!("{M5}\nworkers: 1"));
    let stays_up = |runs| {
        scratch.json(&format!("{SIZE} --runs-a-month {runs}"))["recommended_cluster"]["stays_up"]
            .take()
    };
    assert_eq!([stays_up(100), stays_up(10_000)], [false, true]);
}

#[test]
fn the_savings_parts_add_up_and_its_interval_holds_it() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(17);
    for _ in 0..6 {
        let tasks =
            Vec::from_iter((0..random.random_range(20..60)).map(|_| random.random_range(200..900)));
        let mut spec = format!("{M5}\nworkers: {}\n", random.random_range(2..6));
        spec += ["", "task_groups: [{workers: 4, spot: true}]\n"][random.random_range(0..2)];
        spec += ["", "scaling: {min: 2, max: 12}"][random.random_range(0..2)];
        let flags = ["--always-on", "--runs-a-month 60"][random.random_range(0..2)];
        let answer =
            desk(&tasks, &spec).json(&format!("{SIZE} {flags} --cluster c6g.2xlarge --replays 8"));
        let new = &answer["recommended_cluster"];
        let parts = answer["saving_by_cause"].as_object().unwrap().values().map(number).sum();
        assert_cents(&new["saving_usd"], parts);
        assert_cents(&answer["today"]["monthly_usd"], parts + number(&new["monthly_usd"]));
        assert!(number(&new["saving_low_usd"]) < parts && parts < number(&new["saving_high_usd"]));
        assert!(number(&new["chance"]) >= 0.899, "{new}");
    }
}

#[test]
fn spot_is_recommended_if_it_is_allowed_or_its_rates_are_stated_unless_it_is_lost_too_often() {
    let spot_share = |terms: &str, flags: &str| {
        let scratch = desk(&[1500; 48], &format!("{M5}\nworkers: 20\nspot: {{{terms}}}"));
        let answer = scratch.json(&format!("{SIZE} --replays 8 --max-nodes 30 {flags}"));
        let new = &answer["recommended_cluster"];
        number(&new["spot_nodes"]) / number(&new["nodes"])
    };
    // Where they pay, they take as much as is allowed, which is three quarters unless it is given.
    let allowed = spot_share("", "--max-spot 50%");
    assert!((0.45..=0.5).contains(&allowed), "{allowed}");
    let stated = spot_share("discount: 60%, interruptions_per_hour: 5%", "--always-on");
    assert!((0.7..=0.75).contains(&stated), "{stated}");
    assert_eq!(spot_share("discount: 60%", "--always-on"), 0.0);
    assert_eq!(spot_share("discount: 5%, interruptions_per_hour: 100%", "--always-on"), 0.0);
}

#[test]
fn a_table_of_run_times_a_page_and_a_bakeoff_give_the_bill_too() {
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/results/demo/1");
    let bakeoff = format!(
        "baseline: {{runs: {demo}/old, price: {{per_hour: $0.20}}}}\nworkload: {demo}/old/histories/sort-1\n\
         candidates: [{{runs: {demo}/new, price: {{per_hour: $0.20}}}}]\ndeadline: 10 min\n\
         today: own.yaml\nalways_on: true\nruns_a_month: 100"
    );
    let scratch = Scratch::with(&[
        (
            "runs.csv",
            "job,instance_type,nodes,seconds\netl,m5.xlarge,4,3180\netl,m5.xlarge,8,1800\n",
        ),
        ("p.csv", &profile(&[(&[3000; 4], &[])])),
        ("today.yaml", &format!("{M5}\nworkers: 4")),
        ("own.yaml", "provider: ssh\nworkers: 3\nprice: {per_hour: $1}"),
        ("bakeoff.yaml", &bakeoff),
    ]);
    let answer =
        scratch.json("shortlist runs.csv --types m5.xlarge --today today.yaml --deadline 2h");
    assert_cents(&answer["today"]["monthly_usd"], 908.0 * 30.0 / 730.0);
    let page =
        scratch.json("report p.csv --slots 1,1 --today today.yaml --always-on --deadline 2h");
    assert!(
        page["recommendation"].as_str().unwrap().starts_with("Today: $908 a month. With "),
        "{page}"
    );
    assert_eq!(page["sections"][0], "bill");
    assert_cents(
        &scratch.json("choose bakeoff.yaml --no-run")["today"]["monthly_usd"],
        3.0 * 730.0,
    );
    scratch.fails("report p.csv --today today.yaml", 2, &["--deadline"]);
    desk(&[60], "provider: ssh").fails(SIZE, 2, &["today's cluster has no price"]);
}
