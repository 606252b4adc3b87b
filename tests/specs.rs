//! Cluster specs and suites, through `init`, `plan`, `doctor` and `schema`.

mod scratch;

use std::fs;

use scratch::Scratch;
use serde_json::Value;

const LOCAL: &str = "provider: local\n";

#[test]
fn what_init_writes_can_be_planned_and_is_never_overwritten() {
    let scratch = Scratch::with(&[]);
    scratch.json("init");
    scratch.json("init --suite paper");
    let plan = scratch.json("plan cluster.yaml --suite suite.yaml");
    assert_eq!(plan["benchmarks"].as_array().unwrap().len(), 16);
    assert_eq!(plan["benchmarks"][0]["maps"], 20);
    assert!(plan["cost_usd"].is_null());
    scratch.fails("init", 2, &["cluster.yaml", "exists already"]);
}

#[test]
fn every_shipped_spec_and_suite_can_be_planned() {
    let scratch = Scratch::with(&[]);
    for spec in [
        "clusters/local",
        "clusters/ec2",
        "clusters/emr",
        "clusters/on-prem",
        "demo/old",
        "demo/new",
    ] {
        for suite in [
            "standard",
            "quick",
            "varied",
            "full",
            "paper",
            "applications",
            "$REPO/specs/demo/suite.yaml",
        ] {
            let plan = scratch.json(&format!("plan $REPO/specs/{spec}.yaml --suite {suite}"));
            assert!(plan["estimate_s"].as_f64().unwrap() > 60.0, "{spec} {suite}");
        }
    }
}

#[test]
fn the_standard_suite_gives_every_vcpu_or_container_a_map() {
    let emr = "provider: emr\nworkers: 3\nnode: {instance_type: m5.8xlarge}\n";
    for (spec, suite, maps) in [
        (emr.to_owned(), "standard", 96),
        (emr.replace("emr", "ec2"), "standard", 96),
        (format!("{emr}containers: {{node_memory: 12 GiB, map: 3 GiB}}"), "standard", 96),
        (format!("{emr}containers: {{node_memory: 120 GiB, map: 2 GiB}}"), "standard", 180),
        (emr.replace("workers: 3", "workers: 1000"), "standard", 10_000),
        (format!("{LOCAL}slots: 3"), "standard", 4),
        (emr.to_owned(), "quick", 6),
    ] {
        let plan =
            Scratch::with(&[("a.yaml", &spec)]).json(&format!("plan a.yaml --suite {suite}"));
        for benchmark in plan["benchmarks"].as_array().unwrap() {
            assert_eq!(benchmark["maps"], maps, "{spec}");
        }
        assert!(plan["assumed_vcpus"].is_null());
    }
    let gateway = Scratch::with(&[("a.yaml", "provider: ssh\nssh: {gateway: edge}")]);
    assert_eq!(gateway.json("plan a.yaml --suite standard")["assumed_vcpus"], 2);
}

#[test]
fn the_shipped_schemas_are_current() {
    for kind in ["cluster", "suite"] {
        let shipped =
            fs::read(format!("{}/specs/schema/{kind}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let shipped: Value = serde_json::from_slice(&shipped).unwrap();
        let current = Scratch::with(&[]).json(&format!("schema {kind}"));
        assert!(current == shipped, "run: bakeoff schema {kind} > specs/schema/{kind}.json");
    }
}

#[test]
fn a_mistake_is_shown_in_place_with_its_remedy() {
    for (mistake, phrases) in [
        ("wokers: 2", &["line 2", "wokers: 2", "^^^^^^", "did you mean `workers`?"][..]),
        ("hadoop:\n  compression: snapy", &["line 3", "did you mean `snappy`?"]),
        ("containers:\n  map: 1024", &["line 3", "has no unit"]),
        ("node:\n  vcpus: 2\n  cores: 4", &["line 4", "from 1 to 2"]),
        ("workers: many", &["line 2", "whole number"]),
        ("version: 2", &["line 2", "upgrade bakeoff"]),
        ("jvm:\n  options: ['-Dx=$(reboot)']", &["line 3", "shell"]),
        ("jvm:\n\toptions: []", &["line 3", "tabs"]),
        (&format!("name: {}", "[".repeat(100_000)), &["nested more than 64"]),
    ] {
        Scratch::with(&[("bad.yaml", &format!("{LOCAL}{mistake}\n"))]).fails(
            "plan bad.yaml",
            2,
            phrases,
        );
    }
}

#[test]
fn a_spec_as_people_type_it_means_the_same() {
    let clean = "provider: local\nworkers: 2\ncontainers: {node_memory: 4 GiB, map: 1 GiB}\n";
    let typed = "\u{feff}Provider: LOCAL\r\n\r\nWorkers: \"2\"\r\ncontainers:\r\n  node-memory: 4096m\r\n  Map: 1gib\r\n";
    let plan = |text| Scratch::with(&[("a.yaml", text)]).json("plan a.yaml");
    assert_eq!(plan(typed), plan(clean));
    assert_ne!(plan(LOCAL), plan(clean));
}

#[test]
fn a_run_that_the_budget_cannot_pay_for_does_not_start() {
    let scratch =
        Scratch::with(&[("a.yaml", "provider: local\nworkers: 2\nprice: {per_hour: $30}\n")]);
    let plan = scratch.json("plan a.yaml");
    let hours = plan["estimate_s"].as_f64().unwrap() / 3600.0;
    assert!((plan["cost_usd"].as_f64().unwrap() - 60.0 * hours).abs() < 1e-6);
    scratch.fails("run a.yaml --budget 0.5 --out run", 2, &["the budget pays for 30.0 s"]);
    assert!(!scratch.path("run").exists());
}

#[test]
fn doctor_names_what_is_missing_and_run_creates_nothing() {
    let spec = "provider: local\njvm: {options: [-XX:+NoSuchOption]}\nlocal: {cpus: [4000]}\n";
    let scratch = Scratch::with(&[("a.yaml", spec)]);
    let output = scratch.command("doctor a.yaml").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        report.contains("FAILED Java for the tasks") && report.contains("FAILED CPUs"),
        "{report}"
    );
    scratch.fails("run a.yaml --out run", 1, &["Java for the tasks"]);
    assert!(!scratch.path("run").exists());
}

const RENTED: &str = "provider: emr\nworkers: 3\nnode: {instance_type: m5.xlarge}\n";

#[test]
fn the_greatest_cost_covers_the_whole_lease_and_stays_within_the_budget() {
    let priced = "price: {per_hour: $1, emr_fee_per_hour: $0.23, ebs_per_gb_month: $0}\n";
    let scratch = Scratch::with(&[
        ("priced.yaml", &format!("{RENTED}{priced}")),
        ("listed.yaml", RENTED),
        ("spot.yaml", &format!("{RENTED}aws: {{spot: true}}")),
    ]);
    let figure = |arguments: &str, key: &str| scratch.json(arguments)[key].as_f64().unwrap();
    // Four nodes at $1.23 and the allowance of $0.02, for 110 minutes and ten more to wind down.
    assert!((figure("plan priced.yaml --ttl 110min", "greatest_cost_usd") - 10.0).abs() < 1e-9);
    assert_eq!(figure("plan priced.yaml --ttl 9h --budget 10.0001", "ttl_s"), 110.0 * 60.0);

    let greatest = figure("plan listed.yaml", "greatest_cost_usd");
    assert!(greatest > 3.0 * figure("plan listed.yaml", "cost_usd"));
    assert!(figure("plan listed.yaml", "ttl_s") < 4.0 * 3600.0);
    assert_eq!(figure("plan spot.yaml", "greatest_cost_usd"), greatest);
    assert!(figure("plan listed.yaml --budget 1", "greatest_cost_usd") <= 1.0);
}

#[test]
fn the_greatest_cost_counts_the_throughput_of_fast_volumes() {
    let spec = |rate| format!("{RENTED}aws: {{ebs: 64 GiB, ebs_throughput: {rate} MiB/s}}");
    let scratch = Scratch::with(&[("slow.yaml", &spec(125)), ("fast.yaml", &spec(625))]);
    let [slow, fast] = ["slow", "fast"].map(|name| {
        scratch.json(&format!("plan {name}.yaml --ttl 50min"))["greatest_cost_usd"]
            .as_f64()
            .unwrap()
    });
    // For one hour, four nodes have two volumes each, with 500 MiB/s at $0.10 a month.
    assert!((fast - slow - 4.0 * 2.0 * 500.0 * 0.10 / 730.0).abs() < 1e-9);
}

#[test]
fn plan_says_what_budget_would_do_when_this_one_does_not() {
    let scratch = Scratch::with(&[("a.yaml", RENTED)]);
    let warnings = |flags: &str| scratch.json(&format!("plan a.yaml {flags}"))["warnings"].clone();
    scratch.fails("plan a.yaml --budget 0.3", 0, &["the budget pays for", "would not start"]);
    let warning = warnings("--budget 0.3")[0].clone();
    assert_eq!(warning["code"], "budget_too_small");
    let (_, advice) = warning["message"].as_str().unwrap().split_once("at least $").unwrap();
    let least: f64 = advice.split(' ').next().unwrap().parse().unwrap();
    assert!(warnings(&format!("--budget {least}"))[0].is_null());
    assert_eq!(warnings(&format!("--budget {}", least - 0.02))[0]["code"], "budget_too_small");
    assert_eq!(warnings("--ttl 5min")[0]["code"], "deadline_too_early");
}

#[test]
fn verbose_says_which_files_are_read_and_leaves_the_result_alone() {
    let scratch = Scratch::with(&[("a.yaml", RENTED)]);
    let predict = "predict $REPO/tests/fixtures/histories/sort.jhist --cluster a.yaml";
    let verbose = format!("{predict} --verbose");
    scratch.fails(&verbose, 0, &["reading a.yaml", "sort.jhist", "read 1 job(s) from 1 file(s)"]);
    assert_eq!(scratch.json(&verbose), scratch.json(predict));
}

#[test]
fn init_and_run_agree_on_a_suite_that_fills_the_cluster() {
    let scratch = Scratch::with(&[]);
    scratch.fails("init", 0, &["`bakeoff plan cluster.yaml`"]);
    scratch.json("init --suite");
    let benchmarks =
        |flags: &str| scratch.json(&format!("plan cluster.yaml{flags}"))["benchmarks"].clone();
    assert_eq!(benchmarks(" --suite suite.yaml"), benchmarks(" --suite standard"));
    assert_eq!(benchmarks(""), benchmarks(" --suite standard"));
}

#[test]
fn nothing_is_rented_without_consent_or_beyond_a_budget() {
    let elsewhere = format!("{RENTED}aws: {{region: sa-east-1}}");
    let scratch = Scratch::with(&[("a.yaml", RENTED), ("elsewhere.yaml", &elsewhere)]);
    scratch.fails("run a.yaml --out run", 2, &["Greatest possible cost: $", "--yes"]);
    scratch.fails("run a.yaml --yes --budget 0.3 --out run", 2, &["the budget pays for"]);
    scratch.fails("run elsewhere.yaml --yes --budget 50 --out run", 2, &["price is unknown"]);
    assert!(!scratch.path("run").exists() && !scratch.path("state").exists());
}

#[test]
fn a_mistake_in_a_suites_jobs_is_named_before_anything_starts() {
    let streaming = "jobs: [{name: etl, mapper: cat, input: in.txt";
    for (suite, phrases) in [
        ("slow_start: 1", &["maps", "missing"][..]),
        ("jobs: [{name: a/b, mapper: cat, input: x}]", &["jobs.name", "letters"]),
        ("jobs: [{name: generate, mapper: cat, input: x}]", &["bakeoff's own jobs"]),
        ("jobs: [{name: etl, input: x}]", &["`etl`", "`jar` or a `mapper`"]),
        ("jobs: [{name: etl, jar: a.jar, input: x, arguments: [Main]}]", &["lack {input}"]),
        ("jobs: [{name: etl, jar: a.jar, input: x, reducer: cat}]", &["mixed"]),
        ("jobs: [{name: etl, mapper: cat, input: absent}]", &["absent"]),
        (&format!("{streaming}, files: [absent.py]}}]"), &["absent.py"]),
        (&format!("{streaming}, sample: 5}}]"), &["`5` is not a share", "5% or 0.05"]),
        (&format!("{streaming}, reducer: cat, reduces: 0}}]"), &["jobs.reduces"]),
        ("applications: [{name: kmean, maps: 1, reduces: 1, input_size: 1 MB}]", &["`kmeans`?"]),
        ("jobs: [{name: etl, mapper: load --password=x, input: in.txt}]", &["secret"]),
        ("network: 3 s", &["needs two workers"]),
    ] {
        let scratch = Scratch::with(&[("a.yaml", LOCAL), ("suite.yaml", suite), ("in.txt", "a")]);
        scratch.fails("run a.yaml --suite suite.yaml --out run", 2, phrases);
        assert!(!scratch.path("run").exists(), "{suite}");
    }
}

#[test]
fn a_sample_is_planned_in_place_of_its_job() {
    let scratch = Scratch::with(&[("a.yaml", LOCAL)]);
    let kmeans = |flags: &str| {
        let plan = scratch.json(&format!("plan a.yaml --suite applications{flags}"));
        assert_eq!(plan["applications"].as_array().unwrap().len(), 12);
        let job = &plan["applications"][11];
        (job["name"].as_str().unwrap().to_owned(), job["input_bytes"].as_u64().unwrap())
    };
    let (_, whole) = kmeans("");
    assert_eq!(kmeans(" --sample"), ("kmeans-sample".to_owned(), whole / 10));
    assert_eq!(kmeans(" --sample 25%").1, whole / 4);
    scratch.fails("plan a.yaml --sample", 2, &["no job to sample", "`jobs`"]);
}
