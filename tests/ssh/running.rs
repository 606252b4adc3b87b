//! Installing Hadoop, attaching to it, and what happens when connections, nodes or bakeoff fail.

use std::fs::{self, File};
use std::process::{Child, Stdio};

use serde_json::Value;

use super::Testbed;
use super::hosts::{Host, eventually, in_own_network, shell};
use super::release::tarball_keys;

pub const SUITE: &str = "
maps: 2
reduces: 1
input_sizes: [1 MB]
map_computations: [30000] # long enough to time on any machine
map_selectivities: [1]
reduce_computations: [500]
reduce_selectivities: [1]
slow_start: 1
";

/// Spares the two cores that all hosts share.
pub const QUICK: &str = "
jvm: {options: [-XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -Xverify:none]}
hadoop:
  properties:
    yarn.app.mapreduce.am.command-opts: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xverify:none
    yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms: 300
    yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 300
    yarn.nm.liveness-monitor.expiry-interval-ms: 12000
    note: \"$(touch hit); <a & 'b'>\"
    fs.s3a.secret.key: hunter2
";

impl Testbed {
    pub fn run(&self, name: &str) -> Child {
        let log = File::create(self.scratch.path(&format!("{name}.log"))).unwrap();
        let arguments = format!("run {name}.yaml --suite suite.yaml --out {name} --json --ttl 1h");
        self.scratch.command(&arguments).stdout(Stdio::piped()).stderr(log).spawn().unwrap()
    }

    pub fn await_log(&self, name: &str, phrase: &str) {
        eventually(phrase, || {
            let log = self.read(&format!("{name}.log"));
            assert!(!log.contains("error: "), "{log}");
            log.contains(phrase)
        });
    }

    pub fn finish(&self, name: &str, run: Child) -> Value {
        let output = run.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", self.read(&format!("{name}.log")));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

pub fn running(host: &Host, program: &str) -> Vec<String> {
    let processes = host.processes().into_iter();
    processes.filter(|(_, command)| command.contains(program)).map(|(id, _)| id).collect()
}

fn signal(name: &str, ids: &[String]) {
    shell(&format!("kill -{name} {}", ids.join(" ")));
}

#[test]
fn an_installed_cluster_survives_cuts_lends_itself_and_leaves_nothing() {
    let keys = QUICK.replace("hadoop:", &tarball_keys("3.4.2"));
    in_own_network(|| {
        let own = "provider: ssh\nslots: 1\nssh: {config: config, master: h0, workers: [h1, h2]}";
        let files = [("own.yaml", &*format!("{own}{keys}")), ("suite.yaml", SUITE)];
        let testbed = Testbed::start(4, "Host h0 h1 h2\nProxyJump h3", &files);
        let [master, first, second, jump] = &testbed.hosts[..] else { unreachable!() };
        for host in [master, first, second] {
            let key = format!("from=\"{}\" {}", jump.address, testbed.read("key.pub"));
            fs::write(host.path("authorized_keys"), key).unwrap();
        }
        let a_task_runs =
            || [first, second].iter().any(|host| !running(host, "YarnChild").is_empty());

        let own = testbed.run("own");
        testbed.await_log("own", "own: generate");
        eventually("the job is submitted", || !running(master, "OneRequest").is_empty());
        let frozen = running(second, "NodeManager");
        eventually("a task starts", a_task_runs);
        signal("STOP", &frozen);
        testbed.await_log("own", "generate was discarded, since the cluster lost 192.0.2.12");
        signal("CONT", &frozen);

        testbed.await_log("own", "own: benchmark 1");
        eventually("a task starts", a_task_runs);
        let owner = [own.id().to_string()];
        signal("STOP", &owner);
        signal("KILL", &[running(master, "sshd: "), running(jump, "sshd: ")].concat());
        eventually("the job ends unwatched", || running(master, "OneRequest").is_empty());
        attach(&testbed);
        signal("CONT", &owner);

        let outcome = testbed.finish("own", own);
        let run = &outcome["runs"][0];
        assert_eq!((&run["jobs"], &run["tasks"]), (&1.into(), &3.into()));
        assert_eq!(testbed.read("own.log").matches("own: benchmark 1\n").count(), 1);
        let platform = &run["platform"];
        assert_eq!(platform["software"]["hadoop"], "3.4.2");
        assert_eq!(platform["software"]["native_libraries"], false);
        assert!(platform["hardware"]["cores"].as_u64().unwrap() >= 1, "{platform}");
        assert!(run["quality"]["steal_worst"].as_f64().unwrap() < 1.0, "{run}");
        assert!(outcome["warnings"].to_string().contains("lost_node"), "{outcome}");
        eventually("the hosts are clean", || testbed.leftovers().is_empty());

        let model = testbed.scratch.json("fit own borrowed -o model.json");
        assert_eq!(model["phases"]["map"]["pairs"], 2);
        let prediction = testbed.scratch.json("predict own --model model.json --nodes 10");
        assert!(prediction["makespan"]["estimate_s"].as_f64().unwrap() > 0.0, "{prediction}");
        let here = testbed.scratch.path("");
        let settings = shell(&format!("cat {}own/histories/1-1/*_conf.xml", here.display()));
        assert!(settings.contains("$(touch hit); &lt;a &amp; 'b'"), "{settings}");
        let holders = shell(&format!("cd {}; grep -rl hunter2 . | sort", here.display()));
        assert_eq!(holders, "./borrowed.yaml\n./own.yaml\n");
    });
}

/// Runs the suite through the installed cluster's master, as on a cluster of somebody else's.
fn attach(testbed: &Testbed) {
    let master = &testbed.hosts[0];
    let home = master.path("home");
    let client = shell(&format!("printf %s {}/bakeoff-*/client", home.display()));
    let state = || {
        let servers = testbed.hosts.iter().flat_map(|host| running(host, ".server."));
        (shell(&format!("{client} fs -ls -C; ls {}", home.display())), servers.collect::<Vec<_>>())
    };
    let before = state();
    let directory = master.path("a b;$(touch hit)'");
    fs::create_dir(&directory).unwrap();
    let ssh =
        format!("{{config: config, gateway: h0, client: {client}, directory: {directory:?}}}");
    let quick = QUICK.replace("hadoop:", "hadoop:\n  queue: default");
    testbed.write("borrowed.yaml", &format!("provider: ssh\nssh: {ssh}{quick}"));

    let outcome = testbed.finish("borrowed", testbed.run("borrowed"));
    assert!(outcome["warnings"].to_string().contains("shared_cluster"), "{outcome}");
    let run: Value = serde_json::from_str(&testbed.read("borrowed/run.json")).unwrap();
    assert_eq!(run["workers"], 2);
    assert_eq!(state(), before);
    assert_eq!(fs::read_dir(directory).unwrap().count(), 0);
}

#[test]
fn a_tarball_is_installed_and_ends_at_its_deadline_without_bakeoff() {
    let tarball = tarball_keys("3.4.2");
    in_own_network(|| {
        let testbed = Testbed::start(1, "", &[("suite.yaml", SUITE)]);
        let spec = "provider: ssh\nslots: 1\nssh: {config: config, master: h0, workers: [h0]}";
        testbed.write("own.yaml", &format!("{spec}\n{tarball}"));
        let mut run = testbed.run("own");
        testbed.await_log("own", "surveying");
        run.kill().unwrap();
        run.wait().unwrap();

        let host = &testbed.hosts[0];
        eventually("the worker runs", || !running(host, "NodeManager").is_empty());
        let timer = running(host, "sleep\u{0}3");
        let seconds = fs::read_to_string(format!("/proc/{}/cmdline", timer[0])).unwrap();
        let seconds: u32 = seconds.split('\0').nth(1).unwrap().parse().unwrap();
        assert!((3300..=3601).contains(&seconds), "{seconds}");
        // The hour passes.
        signal("ALRM", &timer);
        eventually("the host is clean", || testbed.leftovers().is_empty());
        assert_eq!(testbed.scratch.json("gc")["leases"].as_array().unwrap().len(), 1);
    });
}

#[test]
fn a_users_files_reach_the_hosts_and_a_slow_link_is_measured() {
    in_own_network(|| {
        let spec = "provider: ssh\nslots: 1\nssh: {config: config, master: h0, workers: [h0, h1]}";
        let suite =
            "network: 2 s\njobs: [{name: upper, mapper: sh up.sh, files: [up.sh], input: text}]";
        let spec = format!("{spec}{QUICK}");
        let files = [
            ("own.yaml", &*spec),
            ("suite.yaml", suite),
            ("up.sh", "tr a-z A-Z"),
            ("text", "a\tb\n"),
        ];
        let testbed = Testbed::start(2, "", &files);
        let run = testbed.run("own");
        // Not before the installation, which would take minutes at this rate.
        testbed.await_log("own", "own: generate");
        testbed.hosts.iter().for_each(|host| host.limit_what_arrives("80mbit"));
        let run = testbed.finish("own", run)["runs"][0].take();
        let rates = &run["quality"]["network"];
        assert_eq!(run["platform"]["hardware"]["network_rate"], rates["all_to_all"]);
        eprintln!("measured on links of 10 MB/s: {rates}");
        for key in ["pair", "all_to_all"] {
            // A busy machine may fall short of the limit, but cannot pass it.
            assert!((1e6..10.5e6).contains(&rates[key].as_f64().unwrap()), "{rates}");
        }
        assert_eq!(
            testbed.scratch.json("inspect own/histories/upper-1")["jobs"][0]["output_bytes"],
            4
        );
        eventually("the hosts are clean", || testbed.leftovers().is_empty());
    });
}
