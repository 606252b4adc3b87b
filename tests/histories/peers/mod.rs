//! Real Spark, Tez and history servers, on loopback. Maven fetches them, so these tests run only
//! with `--ignored`; give `--test-threads 1` too, since one of them takes times.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use super::synthetic::configuration;
use super::*;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/histories/peers");

fn java(desk: &Desk, peer: &str) -> Command {
    let jars = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("jars-of-{peer}"));
    let mut maven = Command::new("mvn");
    maven.args(["--batch-mode", "--quiet", "--file", &format!("{HERE}/pom.xml"), "-P", peer]);
    maven.arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies");
    maven.arg(format!("-DoutputDirectory={}", jars.with_extension("part").display()));
    if !jars.exists() {
        assert!(maven.status().unwrap().success());
        fs::rename(jars.with_extension("part"), &jars).unwrap();
    }
    let mut java = Command::new("java");
    java.current_dir(desk.0.path()).env("SPARK_LOCAL_IP", "127.0.0.1");
    java.args(["lang", "nio"].map(|it| format!("--add-opens=java.base/java.{it}=ALL-UNNAMED")));
    java.args(["--add-exports=java.base/sun.nio.ch=ALL-UNNAMED", "-cp"]);
    java.arg(format!("{}:{}/*", place(desk, "conf").display(), jars.display()));
    java
}

fn place(desk: &Desk, name: &str) -> PathBuf {
    let path = desk.0.path().join(name);
    fs::create_dir_all(&path).unwrap();
    path
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn run_spark(desk: &Desk, logs: &str, [rows, rounds]: [u32; 2], settings: &[&str]) {
    let directory = format!("eventLog.dir=file:{}", place(desk, logs).display());
    let usual = ["master=local[2]", "ui.enabled=false", "eventLog.enabled=true", &directory];
    let mut spark = java(desk, "spark");
    spark.args(usual.iter().chain(settings).map(|setting| format!("-Dspark.{setting}")));
    spark.arg(format!("{HERE}/Nightly.java")).args([rows, rounds].map(|it| it.to_string()));
    Outcome::of(spark).says(0, &[]);
}

struct Server(Child);

impl Server {
    /// Waits until it lists so many jobs.
    fn start(mut java: Command, desk: &Desk, port: u16, jobs: usize) -> Self {
        let mut server = Self(
            java.stdout(Stdio::null())
                .stderr(fs::File::create(desk.0.path().join("server.log")).unwrap())
                .spawn()
                .unwrap(),
        );
        for _ in 0..600 {
            assert!(server.0.try_wait().unwrap().is_none(), "{}", desk.text("server.log"));
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                let found = desk.run(&format!("inspect --json http://127.0.0.1:{port}"));
                if found.code == Some(0) && found.json()["jobs"].as_array().unwrap().len() == jobs {
                    return server;
                }
            }
            std::thread::sleep(Duration::from_secs(1));
        }
        let last = desk.run(&format!("inspect http://127.0.0.1:{port}"));
        panic!("{}{}{}", desk.text("server.log"), last.stdout, last.stderr);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// The later of the jobs, which the server is asked for by its time.
fn assert_since_picks_the_last(desk: &Desk, address: &str, jobs: &Value) {
    let last = jobs.as_array().unwrap().last().unwrap();
    let since = jiff::Timestamp::from_millisecond(last["submitted_ms"].as_i64().unwrap()).unwrap();
    assert_eq!(
        each(&desk.inspect(&format!("{address} --since {since}"))["jobs"], "id"),
        json!([last["id"]])
    );
}

#[test]
#[ignore = "needs Maven's repository"]
fn sparks_history_server_gives_the_same_workload_as_its_files() {
    let (desk, port) = (Desk::new(), free_port());
    run_spark(
        &desk,
        "logs",
        [1000, 1],
        &["eventLog.compress=true", "eventLog.compression.codec=lzf"],
    );
    run_spark(
        &desk,
        "logs",
        [1000, 1],
        &["eventLog.compress=true", "eventLog.rolling.enabled=true"],
    );
    let mut server = java(&desk, "spark");
    server.arg(format!("-Dspark.history.fs.logDirectory=file:{}", place(&desk, "logs").display()));
    server.args([
        &format!("-Dspark.history.ui.port={port}"),
        "org.apache.spark.deploy.history.HistoryServer",
    ]);
    let _server = Server::start(server, &desk, port, 2);
    let address = format!("http://127.0.0.1:{port}");
    desk.run(&format!("import --strict {address} -o served")).says(0, &[]);
    desk.run("import --strict logs -o filed").says(0, &[]);
    assert_eq!(desk.text("served"), desk.text("filed"));
    let jobs = desk.inspect("logs")["jobs"].take();
    assert_eq!(each(&jobs, "maps"), json!([9, 9]));
    assert_since_picks_the_last(&desk, &address, &jobs);
}

#[test]
#[ignore = "needs Maven's repository"]
fn the_jobhistory_server_gives_the_same_workload_as_its_files() {
    let (desk, port) = (Desk::new(), free_port());
    let run = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/formats/run-v1/histories");
    for file in walkdir::WalkDir::new(run).into_iter().flatten().filter(|it| it.path().is_file()) {
        let mut packed = flate2::read::GzDecoder::new(fs::File::open(file.path()).unwrap());
        let mut bytes = Vec::new();
        std::io::copy(&mut packed, &mut bytes).unwrap();
        for directory in ["files", "new/root"] {
            desk.put(
                &format!("{directory}/{}", file.path().file_stem().unwrap().display()),
                &bytes,
            );
        }
    }
    let filed = desk.inspect("files")["jobs"].take();
    let count = filed.as_array().unwrap().len();
    let [web, calls, admin] =
        [port, free_port(), free_port()].map(|port| format!("127.0.0.1:{port}"));
    let [new, done] = ["new", "done"].map(|name| format!("file:{}", place(&desk, name).display()));
    desk.put("conf/core-site.xml", configuration([("fs.defaultFS", "file:///")]));
    desk.put(
        "conf/mapred-site.xml",
        configuration([
            ("mapreduce.jobhistory.webapp.address", &*web),
            ("mapreduce.jobhistory.address", &calls),
            ("mapreduce.jobhistory.admin.address", &admin),
            ("mapreduce.jobhistory.intermediate-done-dir", &new),
            ("mapreduce.jobhistory.done-dir", &done),
            ("mapreduce.jobhistory.cleaner.enable", "false"),
            // Even without its cleaner, the server deletes a history that arrives over a week old.
            ("mapreduce.jobhistory.max-age-ms", "3000000000000"),
            ("mapreduce.jobhistory.joblist.cache.size", &count.to_string()),
        ]),
    );
    let mut server = java(&desk, "jobhistory");
    server.arg("org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer");
    let _server = Server::start(server, &desk, port, count);
    let served = desk.run(&format!("import http://{web} -o served"));
    served.says(0, &[&format!("lists only its latest {count} jobs"), "skipped 1 of"]);
    desk.run("import --strict files -o filed").says(0, &[]);
    // The server does not tell when a map read its last record.
    let last_record = regex::Regex::new(r"(\d{13},null,)\d{13},").unwrap();
    assert_eq!(desk.text("served"), last_record.replace_all(&desk.text("filed"), "${1}null,"));
    assert_since_picks_the_last(&desk, &format!("http://{web}"), &filed);
}

#[test]
#[ignore = "needs Maven's repository"]
fn tezs_protobuf_log_gives_the_same_graph_as_its_text_log() {
    let desk = Desk::with("words/text", "to be or not to be\n".repeat(1000));
    let graphs =
        ["proto.ProtoHistoryLoggingService", "impl.SimpleHistoryLoggingService"].map(|service| {
            let logs = place(&desk, service);
            let mut tez = java(&desk, "tez");
            tez.arg("org.apache.tez.examples.OrderedWordCount");
            tez.args([
                "-Dfs.defaultFS=file:///",
                "-Dtez.local.mode=true",
                "-Dtez.local.mode.without.network=true",
            ]);
            tez.arg(format!("-Dtez.staging-dir={}", place(&desk, "staging").display()));
            tez.arg(format!(
                "-Dtez.history.logging.service.class=org.apache.tez.dag.history.logging.{service}"
            ));
            tez.args(
                ["history.logging.proto-base-dir", "simple.history.logging.dir"]
                    .map(|key| format!("-Dtez.{key}={}", logs.display())),
            );
            tez.arg("-local")
                .args([place(&desk, "words"), desk.0.path().join(format!("{service}.out"))])
                .arg("2");
            Outcome::of(tez).says(0, &[]);
            let job = desk.inspect(&format!("--strict {service}"))["jobs"][0].take();
            assert!(job["duration_s"].as_f64().unwrap() > 0.0, "{job}");
            let stages = ["name", "parents", "tasks"].map(|key| each(&job["stages"], key));
            let totals =
                ["status", "name", "user", "maps", "hosts", "input_bytes", "shuffle_bytes"];
            json!([stages, totals.map(|key| &job[key])])
        });
    assert_eq!(graphs[0], graphs[1]);
    assert_eq!(graphs[0][0][0], json!(["Tokenizer", "Summation", "Sorter"]));
}

#[test]
#[ignore = "needs Maven's repository, and an idle machine for five minutes"]
fn on_real_spark_slower_code_is_a_regression_and_twice_the_data_is_not() {
    const ROWS: u32 = 4_000_000;
    let desk = Desk::new();
    (0..5).for_each(|_| run_spark(&desk, "earlier", [ROWS, 2], &[]));
    let nights = [("same", [ROWS, 2]), ("slowed", [ROWS, 4]), ("doubled", [2 * ROWS, 2])].map(
        |(night, job)| {
            run_spark(&desk, night, job, &[]);
            let outcome = desk.run(&format!("check {night} --baseline earlier"));
            println!("{night}:\n{}", outcome.stdout);
            outcome.code
        },
    );
    assert_eq!(nights, [0, 3, 0].map(Some));
}
