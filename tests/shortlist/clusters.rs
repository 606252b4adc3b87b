//! What the one evaluation must get right, on small logs with known answers.

use std::fs;

use serde_json::{Value, json};

use super::{candidates, number, option, printed, time, warns};
use crate::scratch::Scratch;
use crate::spark_log::SparkLog;

const HERE: &str = "$REPO/tests/fixtures/advice/clusters";

/// `@` stands for the directory of the logs. Two replays keep the tests quick.
fn asked(scratch: &Scratch, arguments: &str) -> Value {
    scratch.json(&format!("{} --replays 2", arguments.replace('@', &format!("{HERE}/"))))
}

fn answer(arguments: &str) -> Value {
    asked(&Scratch::with(&[]), arguments)
}

#[test]
fn todays_master_start_up_and_disks_carry_over() {
    let found = answer(
        "shortlist @one-node.log.gz --today @one-m5.4xlarge.yaml --deadline 1h --types m5.4xlarge --max-spot 0",
    );
    assert!(number(&found["recommended_cluster"]["saving_usd"]).abs() < 0.005, "{found}");
    for spec in ["slow-start", "large-ebs"] {
        let found = answer(&format!(
            "shortlist @etl.log.gz --today @{spec}.yaml --deadline 40min --types m5.xlarge --max-spot 0"
        ));
        // A fifth node shares the master's cost, which is worth cents at the most.
        assert!(number(&found["recommended_cluster"]["saving_usd"]) < 0.1, "{spec}: {found}");
    }
    let found = answer(
        "shortlist @etl.log.gz --today @slow-start.yaml --deadline 40min --types m7g.2xlarge",
    );
    assert_eq!(found["options"][0]["cost"]["startup_s"], 1200.0);
}

#[test]
fn another_master_is_a_named_cause() {
    let spec =
        "provider: emr\nnode: {instance_type: m5.4xlarge}\naws: {master_instance_type: m5.xlarge}";
    let scratch = Scratch::with(&[("new.yaml", spec)]);
    let found = asked(
        &scratch,
        "size @one-node.log.gz --today @one-m5.4xlarge.yaml --cluster new.yaml --deadline 1h --max-spot 0",
    );
    let (saving, causes) =
        (number(&found["recommended_cluster"]["saving_usd"]), &found["saving_by_cause"]);
    assert!(saving > 5.0 && (number(&causes["master_usd"]) - saving).abs() < 0.005, "{causes}");
}

#[test]
fn the_recommended_cluster_costs_the_same_when_it_is_given_back_as_a_spec() {
    let scratch = Scratch::with(&[]);
    let types = "--types m8g.8xlarge,c7g.2xlarge --deadline 20min";
    let found = asked(&scratch, &format!("shortlist @etl.log.gz --today @four-m5.yaml {types}"));
    let new = &found["recommended_cluster"];
    fs::write(scratch.path("new.yaml"), new["spec"].as_str().unwrap()).unwrap();
    let again = asked(
        &scratch,
        &format!("shortlist @etl.log.gz --from m5.xlarge --today new.yaml {types}"),
    );
    for figure in ["monthly_usd", "estimate_s"] {
        assert!(
            (number(&again["today"][figure]) / number(&new[figure]) - 1.0).abs() < 1e-6,
            "{new} {}",
            again["today"]
        );
    }
}

#[test]
fn disks_are_sized_and_priced_to_hold_the_shuffles() {
    let found = answer(
        "shortlist @terabyte-shuffle.log.gz --from m5.xlarge --deadline 2h --types m6g.8xlarge",
    );
    let best = &found["options"][0];
    assert!(number(&best["ebs_bytes"]) * number(&best["nodes"]) > 1e12, "{best}");
    let ebs = best["cost"]["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["name"] == "EBS")
        .unwrap();
    let gib = number(&best["ebs_bytes"]) / f64::from(1 << 30) * (number(&best["nodes"]) + 1.0);
    assert!((number(&ebs["usd_per_hour"]) - gib * 0.10 / 730.0).abs() < 1e-9, "{ebs}");

    let small = "provider: ssh\nstorage: other\nnode: {vcpus: 32, memory: 128 GiB, disk: 100 GB}";
    let scratch = Scratch::with(&[("small.yaml", small)]);
    let found =
        asked(&scratch, "size @terabyte-shuffle.log.gz --cluster small.yaml --deadline 10h");
    assert_eq!(found["options"][0]["nodes_for_storage"], 12);
    assert!(warns(
        &asked(&scratch, "predict @terabyte-shuffle.log.gz --cluster small.yaml --nodes 3"),
        "disks_too_small"
    ));
}

#[test]
fn no_option_reads_faster_than_its_sustained_link() {
    let scratch =
        Scratch::with(&[("try.csv", &candidates(&[("m6g.4xlarge", 1), ("c6gn.4xlarge", 1)]))]);
    let found = asked(
        &scratch,
        "shortlist @terabyte-scan.log.gz --from m5n.xlarge --deadline 1h --candidates try.csv",
    );
    let slow = option(&found, "m6g.4xlarge", 1);
    assert!((1638.0..1750.0).contains(&time(slow)) && number(&slow["low_s"]) > 1637.0, "{slow}");
    assert!(time(option(&found, "c6gn.4xlarge", 1)) < 1500.0, "{found}");
}

#[test]
fn hdfs_is_checked_only_where_the_data_is_and_a_cluster_that_ran_the_job_holds_it() {
    let found = answer(
        "shortlist @terabyte-shuffle.log.gz --today @twenty-m5-on-s3.yaml --deadline 1h --types m7g.4xlarge --max-spot 0",
    );
    assert!(
        found["recommended_cluster"].is_object() && found["options"][0]["meets_deadline"] == true
    );
    let found = answer(
        "size @terabyte-shuffle.log.gz --today @twenty-m5.yaml --deadline 2h --max-spot 0 --max-nodes 24",
    );
    assert!(
        number(&found["options"][0]["nodes"]) <= 20.0
            && found["options"][0]["nodes_for_storage"].is_null()
    );
}

#[test]
fn more_copies_take_longer_to_write() {
    let log = SparkLog {
        stages: vec![vec![1; 8], vec![10; 64]],
        metrics: json!({"Output Metrics": {"Bytes Written": 200_000_000}}),
        ..SparkLog::with(&[("dfs.replication", "1")])
    };
    let spec = |copies| format!("provider: ssh\nslots: 4\nhadoop: {{replication: {copies}}}");
    let scratch =
        Scratch::with(&[("app.log", &log.text()), ("1.yaml", &spec(1)), ("3.yaml", &spec(3))]);
    let [one, three] = [1, 3].map(|copies| {
        asked(&scratch, &format!("predict app.log --cluster {copies}.yaml --nodes 4"))
    });
    assert!(time(&three["makespan"]) > 1.3 * time(&one["makespan"]), "{three}");
    assert!(warns(&three, "other_replication") && !warns(&one, "other_replication"));
}

#[test]
fn several_days_are_several_runs_in_every_command() {
    let on = "@two-nights --from m5.xlarge";
    let predicted = answer(&format!("predict {on}"));
    let (shorter, longer) = (261.8, 283.5);
    assert_eq!(predicted["runs"], 2);
    assert!((time(&predicted["makespan"]) / longer - 1.0).abs() < 0.01, "{predicted}");
    for command in ["shortlist --types m5.xlarge", "size", "size --runs-a-month 60", "tune"] {
        let found = answer(&format!("{command} {on} --deadline 1h"));
        let best = match command {
            "tune" => &found["applications"][0]["tuned"],
            _ => &found["options"][0],
        };
        // The nights ran on four nodes. The time is the longer night's, and the cost a mean night's.
        let nodes = number(&best["nodes"]);
        assert!((time(best) / (longer * 4.0 / nodes) - 1.0).abs() < 0.05, "{command}: {best}");
        let billed = 420.0 + time(best) * (shorter + longer) / (2.0 * longer);
        let by_hand = (nodes + 1.0) * (0.24 + 6.4 / 730.0) * billed / 3600.0;
        assert!((number(&best["cost_usd"]) / by_hand - 1.0).abs() < 0.005, "{command}: {best}");
    }
}

#[test]
fn idle_time_is_not_stretched_by_doubt_about_a_processor() {
    let on_other_type =
        |log: &str| answer(&format!("predict {log} --cluster m7g.2xlarge"))["makespan"].take();
    let idle = on_other_type("@../idle-all-purpose.log.gz");
    assert!(time(&idle) > 6.0 * 3600.0 && number(&idle["high_s"]) < 1.1 * time(&idle), "{idle}");
    let busy = on_other_type("@../databricks-job.log.gz --executor-memory 20g --executor-cores 8");
    assert!(number(&busy["high_s"]) > 1.2 * time(&busy), "{busy}");
}

#[test]
fn a_failed_trial_rules_its_cluster_out() {
    let question = "shortlist @etl.log.gz --from m5.xlarge --deadline 1h --types m7g.2xlarge";
    let nodes = answer(question)["options"][0]["nodes"].take();
    let table =
        format!("job,instance_type,nodes,seconds,status\netl,m7g.2xlarge,{nodes},,failed\n");
    let found = asked(&Scratch::with(&[("runs.csv", &table)]), &format!("{question} runs.csv"));
    assert!(
        found["options"][0]["meets_deadline"] == true && found["options"][0]["nodes"] != nodes,
        "{found}"
    );
    assert_eq!(option(&found, "m7g.2xlarge", number(&nodes) as u32)["chance"], 0.0);
}

#[test]
fn runs_must_fit_in_a_month() {
    let question = format!(
        "size {HERE}/etl.log.gz --today {HERE}/four-m5.yaml --deadline 1h --runs-a-month 5000 --always-on"
    );
    Scratch::with(&[]).fails(&question, 2, &["2828 hours", "a month has 730"]);
}

#[test]
fn a_task_group_that_holds_no_executor_is_named() {
    let spec = "provider: emr\nnode: {instance_type: m5.xlarge}\nworkers: 4\ntask_groups: [{instance_type: c5.xlarge, workers: 4}]";
    let scratch =
        Scratch::with(&[("mixed.yaml", spec), ("fine.yaml", &spec.replace("c5.x", "r5.x"))]);
    let warned = |spec| {
        warns(
            &asked(&scratch, &format!("predict @etl.log.gz --from m5.xlarge --cluster {spec}")),
            "idle_task_group",
        )
    };
    assert_eq!([warned("mixed.yaml"), warned("fine.yaml")], [true, false]);
}

#[test]
fn evidence_that_cannot_be_true_is_refused() {
    let crowded = SparkLog { executors: vec![("node1", 32, 1)], ..SparkLog::with(&[]) };
    let typed = SparkLog::with(&[("spark.databricks.workerNodeTypeId", "r5.2xlarge")]);
    let scratch = Scratch::with(&[("crowded.log", &crowded.text()), ("typed.log", &typed.text())]);
    for command in ["shortlist --types m7g.xlarge", "predict", "tune", "size --deadline 1h"] {
        scratch.fails(
            &format!("{command} crowded.log --from m5.xlarge"),
            2,
            &["32 tasks at once", "4 vCPUs"],
        );
    }
    scratch.fails(
        &format!("predict {HERE}/one-node.log.gz --from c5.2xlarge"),
        2,
        &["of containers", "16 GiB"],
    );
    scratch.fails(
        "predict typed.log --from m5.xlarge",
        2,
        &["its log says that it ran on r5.2xlarge"],
    );
}

#[test]
fn a_failed_job_is_not_sized_on_its_partial_work() {
    let night = |number| SparkLog { number, starts: number * 86_400, ..SparkLog::with(&[]) };
    let failed = SparkLog { stages: vec![vec![10; 8]], ..night(2) }
        .text()
        .replace("JobSucceeded", "JobFailed");
    let scratch = Scratch::with(&[("failed.log", &failed), ("whole.log", &night(1).text())]);
    for command in ["size", "shortlist --types m5.xlarge", "tune", "report"] {
        scratch.fails(
            &format!("{command} failed.log --from m5.xlarge --deadline 1h"),
            2,
            &["did not finish"],
        );
    }
    let cost = |logs| {
        asked(&scratch, &format!("size {logs} --from m5.xlarge --deadline 1h"))["options"][0]["cost_usd"].take()
    };
    assert_eq!(cost("failed.log whole.log"), cost("whole.log"));
}

#[test]
fn a_trial_that_would_save_cents_is_not_suggested() {
    let question = "shortlist @../photon.log.gz --deadline 20min --types m7g.2xlarge,m8g.2xlarge";
    assert_eq!(answer(question)["next_trial"], Value::Null);
    let trial =
        answer(&format!("{question} --runs-a-month 2000 --max-spot 0"))["next_trial"].take();
    // It saves cents on a run, which pay for it only when the runs are many.
    let saving = number(&trial["expected_saving_usd"]);
    assert!(saving < 0.05 && 2000.0 * saving > number(&trial["cost_usd"]) + 3.0, "{trial}");
}

#[test]
fn spot_nodes_at_assumed_rates_are_shown_and_not_recommended() {
    let scratch = Scratch::with(&[]);
    let question = format!(
        "size {HERE}/etl.log.gz --today {HERE}/four-m5.yaml --deadline 1h --replays 2 --max-nodes 12"
    );
    let found = scratch.json(&question);
    assert_eq!(found["recommended_cluster"]["spot_nodes"], 0);
    let with_spot = found["other_clusters"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["spot_nodes"] != 0)
        .unwrap();
    assert!(number(&with_spot["saving_usd"]) > number(&found["recommended_cluster"]["saving_usd"]));
    assert!(printed(&scratch, &question).contains("Spot nodes are not recommended"));
}

#[test]
fn inspect_shows_a_node_only_where_the_log_states_one() {
    let shown = |master, memory| {
        let settings = [("spark.master", master), ("yarn.nodemanager.resource.memory-mb", memory)];
        let scratch = Scratch::with(&[("app.log", &SparkLog::with(&settings).text())]);
        scratch.json("inspect app.log")["cluster"]["node_memory"].take()
    };
    assert_eq!(shown("yarn", "24576"), json!([24_u64 << 30]));
    assert_eq!(
        [shown("yarn", "8192"), shown("spark://main:7077", "24576")],
        [json!([]), json!([])]
    );
}

#[test]
fn a_lower_price_lowers_the_bill_by_the_hours_that_are_paid_for() {
    let scratch = Scratch::with(&[]);
    let bill = |price: f64| {
        let prices = format!(
            "instance_type,usd_per_hour\nm5.xlarge,0.192\nm8g.8xlarge,{price}\nm8g.4xlarge,0.718\nc7g.2xlarge,0.29\n"
        );
        fs::write(scratch.path("prices.csv"), prices).unwrap();
        let question = "shortlist @etl.log.gz --today @four-m5.yaml --deadline 1700s --prices prices.csv --types m8g.8xlarge,m8g.4xlarge,c7g.2xlarge";
        asked(&scratch, question)["recommended_cluster"].take()
    };
    let (usual, lower) = (bill(1.436), bill(0.85 * 1.436));
    // Thirty runs, each with seven minutes of start-up.
    let hours = 30.0 * number(&usual["nodes"]) * (420.0 + time(&usual)) / 3600.0;
    let saved = number(&usual["monthly_usd"]) - number(&lower["monthly_usd"]);
    assert!((saved - 0.15 * 1.436 * hours).abs() < 0.005, "{usual} {lower}");
}
