//! Host keys, the user's keys, and what `doctor` finds before anything is created.

use std::fs;
use std::process::Command;

use super::Site;
use super::hosts::{eventually, in_own_network, make_key, shell};

const SPEC: &str = "provider: ssh\nslots: 1\nssh: {config: config, master: h0, workers: [h0]}\n";

impl Site {
    /// What the checks that fail have found.
    fn complaints(&self, spec: &str) -> String {
        self.write("spec.yaml", spec);
        let mut doctor = self.scratch.command("doctor spec.yaml");
        let output = doctor.env("SSH_AUTH_SOCK", self.scratch.path("agent")).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        let failed: String = report.lines().filter(|line| line.starts_with("FAILED")).collect();
        assert_eq!(output.status.code(), Some(i32::from(!failed.is_empty())), "{report}");
        failed
    }

    fn complains(&self, spec: &str, phrase: &str) {
        let complaints = self.complaints(spec);
        assert!(complaints.contains(phrase), "no `{phrase}` in: {complaints}");
    }
}

#[test]
fn only_the_host_key_on_record_is_trusted() {
    in_own_network(|| {
        let site = Site::start(1, "", &[]);
        let (host, known) = (&site.hosts[0], site.scratch.path("known hosts"));
        shell(&format!("ssh-keygen -H -f '{}'", known.display()));
        assert_eq!(site.complaints(SPEC), "");

        make_key(&host.path("host_key"));
        let logins =
            || fs::read_to_string(host.path("sshd.log")).unwrap().matches("Accepted").count();
        let before = logins();
        site.complains(SPEC, "host key has changed");
        site.scratch.fails("run spec.yaml --out run", 1, &["h0", "host key has changed"]);
        let config = site.read("config");
        site.write("config", &format!("StrictHostKeyChecking no\n{config}"));
        site.complains(SPEC, "host key has changed");
        site.write("known hosts", &format!("@revoked {}", host.known_as()));
        site.complains(SPEC, "revoked");
        site.write("config", &config);
        site.write("known hosts", "");
        site.complains(SPEC, "no host key is on record");
        assert_eq!(logins(), before);

        site.write("config", &format!("StrictHostKeyChecking accept-new\n{config}"));
        assert_eq!(site.complaints(SPEC), "");
        assert!(host.known_as().starts_with(site.read("known hosts").trim()));
        site.write("config", &config);
        assert_eq!(site.complaints(SPEC), "");
    });
}

#[test]
fn any_key_of_the_agent_logs_in() {
    in_own_network(|| {
        let site = Site::start(1, "", &[]);
        let here = site.scratch.path("");
        fs::rename(here.join("key"), here.join("second")).unwrap();
        make_key(&here.join("first"));
        site.complains(SPEC, "accepts none of the keys");
        let socket = here.join("agent");
        let mut agent = Command::new("ssh-agent").arg("-Da").arg(&socket).spawn().unwrap();
        eventually("the agent listens", || socket.exists());
        shell(&format!("cd {}; SSH_AUTH_SOCK=agent ssh-add first second", here.display()));
        assert_eq!(site.complaints(SPEC), "");
        agent.kill().unwrap();
        agent.wait().unwrap();
    });
}

#[test]
fn doctor_names_what_a_host_lacks_and_takes_shell_characters_as_text() {
    in_own_network(|| {
        let site = Site::start(2, "Host h1\nProxyCommand ssh -F config -W %h:%p h0", &[]);
        let with = |keys: &str| SPEC.replace("[h0]", &format!("[h1], {keys}"));
        assert_eq!(site.complaints(&with("first_port: 2000")), "");
        site.complains(&with("directory: missing"), "missing is no directory");
        site.complains(&(SPEC.to_owned() + "jvm: {home: /no/jdk}"), "no Java");
        site.complains(&SPEC.replace("slots: 1", "slots: 4000"), "memory");
        site.complains(&(SPEC.to_owned() + "storage: s3"), "only HDFS");
        site.complains(&SPEC.replace("[h0]", "[h0, 192.0.2.99]"), "192.0.2.99: cannot connect");
        let sum = "ab".repeat(64);
        site.complains(&format!("{SPEC}hadoop: {{tarball: config, sha512: {sum}}}"), "SHA-512");

        let hostile = "a b;$(touch hit)`touch hit`'\\\"&touch hit";
        site.complains(&with(&format!("directory: \"{hostile}\"")), "$(touch hit)`touch hit`");
        site.complains(&format!("{SPEC}jvm: {{home: \"/{hostile}\"}}"), "no Java");
        let gateway =
            format!("provider: ssh\nssh: {{config: config, gateway: h0, client: \"{hostile}\"}}");
        site.complains(&gateway, "$(touch hit)`touch hit`");
        site.complains(&SPEC.replace("master: h0", "master: '-oProxyCommand=touch hit'"), "SSH");
        eventually("the hosts are as they were", || site.leftovers().is_empty());
        assert!(!site.scratch.path("hit").exists());
    });
}

#[test]
fn gc_releases_a_version_1_lease_and_nothing_beside_it() {
    in_own_network(|| {
        let site = Site::start(1, "", &[]);
        let id = "18f48ab0c1d2e3f4-338000";
        let start = |id: &str| {
            let process = format!("BAKEOFF_LEASE={id} setsid -f sleep 1000 >/dev/null 2>&1");
            let config = site.scratch.path("config");
            shell(&format!("ssh -F {} h0 'cd; mkdir bakeoff-{id}-0; {process}'", config.display()));
        };
        start(id);
        start(&format!("{id}1"));
        fs::create_dir_all(site.scratch.path("state/leases")).unwrap();
        site.write("state/leases/a.json", include_str!("../fixtures/formats/lease-ssh-v1.json"));

        let known = site.read("known hosts");
        site.write("known hosts", "");
        site.scratch.fails("gc", 5, &["h0", "not released"]);
        site.write("known hosts", &known);
        assert_eq!(site.scratch.json("gc")["leases"][0]["platform"], "rack");
        let others = [format!("bakeoff-{id}1-0"), "sleep\u{0}1000\0".to_owned()];
        eventually("only the other lease is left", || site.leftovers() == others);
    });
}
