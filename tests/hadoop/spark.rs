//! Suites on real Spark. The first run has Maven fetch it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{
    MACHINE, QUICK_JVM, cluster_processes, eventually, leftovers, listening_addresses, run_until,
    stored_run,
};
use crate::scratch::Scratch;

const COUNTING: &str = "-- It's a sample; there are four files of a thousand lines.
SELECT assert_true(count(*) = 2000) FROM text.`{input}`;";
const HOARDING: &str =
    "SELECT size(collect_list(concat(repeat('x', 1000000), id))) FROM range(0, 100000, 1, 1)";

fn with_suite(suite: &str, spark: &str) -> Scratch {
    let spec = format!(
        "provider: local\nslots: 2\nlocal: {{directory: .}}\n{QUICK_JVM}\n\
         spark: {{{spark}properties: {{spark.my.passwd: hunter2}}}}"
    );
    let scratch = Scratch::with(&[
        ("a.yaml", &spec),
        ("suite.yaml", suite),
        ("counting.sql", COUNTING),
        ("hoarding.sql", HOARDING),
    ]);
    fs::create_dir(scratch.path("my logs")).unwrap();
    for name in ["a", "b", "c", "d"] {
        fs::write(scratch.path(&format!("my logs/{name}.txt")), "a line\n".repeat(1000)).unwrap();
    }
    scratch
}

fn an_executor_runs(scratch: &Scratch) -> bool {
    let is_executor = |process: &std::path::PathBuf| {
        fs::read_to_string(process.join("cmdline")).unwrap_or_default().contains("ExecutorBackend")
    };
    cluster_processes(scratch).iter().any(is_executor)
}

fn measured(scratch: &Scratch) -> Vec<Value> {
    let mut jobs = stored_run(scratch, "run")["jobs"].as_array().unwrap().clone();
    jobs.retain(|job| job["role"] != "generate");
    jobs
}

#[test]
fn a_killed_run_goes_on_and_one_that_runs_out_of_memory_says_so_and_keeps_the_rest() {
    let _alone = MACHINE.lock();
    let scratch = with_suite(
        "
engine: spark
tasks: 2
benchmarks: [{kinds: [text_scan, spilling_sort, cache], input_size: 2 MB}]
jobs:
  - {name: counting, sql: counting.sql, input: my logs, sample: 50%}
  - name: hoarding
    sql: hoarding.sql
    conf: {spark.executor.memory: 480m, spark.task.maxFailures: 1}
",
        "",
    );
    let mut running = run_until(&scratch, "run a.yaml --suite suite.yaml --out run", "a: counting");
    eventually("an executor starts", || an_executor_runs(&scratch));
    let addresses = listening_addresses(&scratch);
    assert!(addresses.iter().all(|address| address.contains("0100007F:")), "{addresses:?}");
    running.kill().unwrap();
    running.wait().unwrap();
    eventually("the cluster vanishes", || leftovers(&scratch) == 0);
    let before = measured(&scratch);

    let said = ["hoarding", "ran out of memory", "spark.executor.memory", "spark-submit.log"];
    scratch.fails("resume run --spec a.yaml", 1, &said);
    assert_eq!(leftovers(&scratch), 0);
    let after = measured(&scratch);
    assert_eq!(
        (&after[0], &after[1]["name"], after.len()),
        (&before[0], &json!("counting-sample"), 2)
    );
    let has_secret = Command::new("sh")
        .args(["-c", "find run -type f -exec gzip -cdf {} + | grep -q hunter2"])
        .current_dir(scratch.path(""))
        .status();
    assert!(!has_secret.unwrap().success());

    let model = scratch.json("fit run run -o model.json");
    assert_eq!(model["engine"], "spark");
    assert_eq!(model["spark"]["parts"]["spilling"]["slope"], 1.0);
    assert_eq!(model["source"]["software"]["spark"], "3.5.6");
    let prediction = scratch.json("predict run/histories/spark-1-1 --model model.json");
    let memory = &prediction["jobs"][0]["memory"];
    assert_eq!((&memory["spills"], &memory["cache_fits"]), (&json!(true), &json!(true)));
}

#[test]
fn a_missing_spark_is_named_before_anything_starts() {
    let scratch = with_suite("", "home: elsewhere, ");
    let said = ["there is no Spark in", "elsewhere", "spark.version"];
    scratch.fails("run a.yaml --suite spark-quick --out run", 1, &said);
    assert!(!scratch.path("run").exists());
}

/// A Spark whose `spark-defaults.conf` is like EMR's, with some settings that owners add to it.
fn spark_with_emrs_defaults() -> Scratch {
    let first = with_suite("jobs: [{name: one, sql: one.sql}]", "");
    fs::write(first.path("one.sql"), "SELECT 1").unwrap();
    let agent = first.json("agent")["jar"].take();
    let mut places = Path::new(agent.as_str().unwrap()).ancestors();
    let cache = places.find(|place| place.ends_with("bakeoff")).unwrap();
    let jars = cache.join("spark-3.5.6/jars");
    if !jars.exists() {
        first.json("run a.yaml --suite suite.yaml --out run");
    }
    let home = Scratch::with(&[]);
    std::os::unix::fs::symlink(jars, home.path("jars")).unwrap();
    fs::create_dir(home.path("conf")).unwrap();
    let defaults = "
        spark.executor.memory 4269M
        spark.executor.cores 4
        spark.executor.memoryOverheadFactor 0.1875
        spark.yarn.executor.memoryOverheadFactor 0.1875
        spark.driver.memory 2048M
        spark.dynamicAllocation.enabled true
        spark.shuffle.service.enabled false
        spark.dynamicAllocation.shuffleTracking.enabled true
        spark.yarn.heterogeneousExecutors.enabled true
        spark.yarn.am.memory 2g
        spark.memory.offHeap.enabled true
        spark.memory.offHeap.size 1g
        spark.task.cpus 2";
    fs::write(home.path("conf/spark-defaults.conf"), defaults).unwrap();
    home
}

/// YARN is set up as EMR does on m5.xlarge. The small jobs use little of that memory.
#[test]
#[ignore = "takes minutes, and a machine with 14 GiB of memory"]
fn the_demo_gets_its_planned_executors_under_emrs_defaults() {
    let _alone = MACHINE.lock();
    let home = spark_with_emrs_defaults();
    let spec = |cores: u32| {
        format!(
            "provider: local\nlocal: {{directory: .}}\n{QUICK_JVM}
containers: {{node_memory: 12 GiB, map: 3 GiB, reduce: 6 GiB, application_master: 6 GiB}}
hadoop: {{properties: {{yarn.scheduler.minimum-allocation-mb: 32}}}}
spark: {{home: {:?}, properties: {{spark.executor.cores: {cores}}}}}",
            home.path("")
        )
    };
    let scratch = Scratch::with(&[("old.yaml", &spec(1)), ("new.yaml", &spec(4))]);
    let suite = "--suite $REPO/specs/demo/spark-suite.yaml";
    scratch.json(&format!("run old.yaml new.yaml {suite} --out runs"));
    for name in ["old", "new"] {
        let planned = scratch.json(&format!("plan {name}.yaml {suite}"))["spark"].take();
        let logs = fs::read_dir(scratch.path(&format!("runs/{name}/histories"))).unwrap();
        let logs = Vec::from_iter(logs.flatten());
        assert_eq!(logs.len(), 5);
        for directory in logs {
            let log = fs::read_dir(directory.path()).unwrap().flatten().next().unwrap().path();
            let text = Command::new("gzip").arg("-cd").arg(&log).output().unwrap().stdout;
            let text = String::from_utf8(text).unwrap();
            let came = text.matches("SparkListenerExecutorAdded").count();
            assert_eq!(json!(came), planned["executors"], "{log:?}");
            for (name, value) in planned["properties"].as_object().unwrap() {
                assert!(text.contains(&format!("\"{name}\":{value}")), "{name} in {log:?}");
            }
        }
        eprintln!("{name}: {} executors of {} MiB", planned["executors"], planned["container_mib"]);
    }
    let cases = scratch.json("demo --from runs")["cases"].take();
    assert_eq!(cases.as_array().unwrap().len(), 2);
    eprintln!("{cases}");
}

/// The queue's limit is one that no survey shows. The first job reads a file that a property names.
#[test]
#[ignore = "takes minutes, since it waits for executors that never come"]
fn a_named_file_travels_and_a_job_that_gets_too_few_executors_ends_with_the_cause() {
    let _alone = MACHINE.lock();
    let spec = format!(
        "provider: local\nslots: 2\nlocal: {{directory: .}}\n{QUICK_JVM}
hadoop:
  properties:
    yarn.scheduler.capacity.root.default.user-limit-factor: 0.35
    bakeoff.spark.executor-wait: 90
spark: {{properties: {{spark.executor.cores: 1, spark.executor.instances: 1, spark.files: 'my data/*.txt'}}}}"
    );
    let suite = "jobs:
  - {name: reading, sql: reading.sql}
  - {name: greedy, sql: reading.sql, conf: {spark.executor.instances: 2}}";
    let reading = "SELECT assert_true(count(*) = 2) FROM (
        SELECT TRANSFORM (id) USING 'cat - \"a b.txt\"' AS (line) FROM range(0, 1, 1, 1))";
    let scratch =
        Scratch::with(&[("a.yaml", &spec), ("suite.yaml", suite), ("reading.sql", reading)]);
    fs::create_dir(scratch.path("my data")).unwrap();
    fs::write(scratch.path("my data/a b.txt"), "a line\n").unwrap();
    let said = ["greedy", "of 2 executors came within 90 s", "queue", "spark-submit.log"];
    scratch.fails("run a.yaml --suite suite.yaml --out run", 1, &said);
    assert_eq!((measured(&scratch).len(), leftovers(&scratch)), (1, 0));
}

const EVERY_LANGUAGE: &str = r#"
engine: spark
tasks: 2
benchmarks:
  - {kinds: [text_scan, parquet_scan, compute, shuffle, sort, aggregate, join, cache], input_size: 1 MB}
  - {kinds: [spilling_sort, spilling_aggregate, write], input_size: 1 MB}
  - {kinds: [python], input_size: 1 MB}
jobs:
  - {name: script, python: script.py, files: [helper.py], arguments: ["{input}"], input: my logs}
  - {name: wrong, jar: own.jar, class: bakeoff.spark.RunSql, files: [wrong.sql], arguments: [wrong.sql]}
"#;
const SCRIPT: &str = "import sys, helper, pyspark
with pyspark.SparkContext() as spark:
    assert spark.textFile(sys.argv[1]).map(helper.words).sum() == 8000";

/// The last job is a jar whose check is false, which also shows that such checks can fail.
fn runs_every_language(scratch: &Scratch, version: &str) {
    fs::write(scratch.path("script.py"), SCRIPT).unwrap();
    fs::write(scratch.path("helper.py"), "def words(line): return len(line.split())").unwrap();
    fs::write(scratch.path("wrong.sql"), "SELECT assert_true(count(*) = 9) FROM range(10)")
        .unwrap();
    let jar = scratch.json("agent")["jar"].take();
    fs::copy(Path::new(jar.as_str().unwrap()), scratch.path("own.jar")).unwrap();
    let said = ["wrong", "spark-submit ended with status 1", "is not true", "spark-submit.log"];
    scratch.fails("run a.yaml --suite suite.yaml --out run", 1, &said);
    assert_eq!((measured(scratch).len(), leftovers(scratch)), (4, 0));
    let model = scratch.json("fit run run");
    assert_eq!(model["source"]["software"]["spark"], version);
    assert_eq!(model["spark"]["parts"]["python"]["slope"], 1.0);
}

#[test]
#[ignore = "fetches another Spark, and its Python half"]
fn every_language_runs_on_spark_4_from_maven() {
    let _alone = MACHINE.lock();
    runs_every_language(&with_suite(EVERY_LANGUAGE, "version: 4.0.1, "), "4.0.1");
}

#[test]
#[ignore = "fetches a whole release of Spark with pip"]
fn a_release_runs_with_its_own_scripts_and_from_a_tarball() {
    let _alone = MACHINE.lock();
    let release = Scratch::with(&[]);
    let made = Command::new("sh")
        .arg("-c")
        .arg(
            "python3 -m pip install --quiet --no-deps --no-compile --target . pyspark==3.5.5 >&2 &&
             tar -cf - pyspark | gzip -1 >spark.tgz && sha512sum spark.tgz",
        )
        .current_dir(release.path(""))
        .output()
        .unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let home = format!("home: {:?}, ", release.path("pyspark"));
    runs_every_language(&with_suite(EVERY_LANGUAGE, &home), "3.5.5");

    let sum = String::from_utf8_lossy(&made.stdout[..128]);
    let keys = format!("tarball: {:?}, sha512: '{sum}', ", release.path("spark.tgz"));
    let suite = "engine: spark\ntasks: 2\nbenchmarks: [{kinds: [python], input_size: 1 MB}]";
    let outcome = with_suite(suite, &keys).json("run a.yaml --suite suite.yaml --out run");
    assert_eq!(outcome["runs"][0]["platform"]["software"]["spark"], "3.5.5");
}
