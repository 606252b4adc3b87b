//! Host keys, the user's keys, and what `doctor` finds before anything is created.

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Testbed;
use super::hosts::{eventually, in_own_network, make_key, shell};

const SPEC: &str = "provider: ssh\nslots: 1\nssh: {config: config, master: h0, workers: [h0]}\n";

impl Testbed {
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
        let testbed = Testbed::start(1, "", &[]);
        let (host, known) = (&testbed.hosts[0], testbed.scratch.path("known hosts"));
        shell(&format!("ssh-keygen -H -f '{}'", known.display()));
        assert_eq!(testbed.complaints(SPEC), "");

        make_key(&host.path("host_key"));
        let logins =
            || fs::read_to_string(host.path("sshd.log")).unwrap().matches("Accepted").count();
        let before = logins();
        testbed.complains(SPEC, "host key has changed");
        testbed.scratch.fails("run spec.yaml --out run", 1, &["h0", "host key has changed"]);
        let config = testbed.read("config");
        testbed.write("config", &format!("StrictHostKeyChecking no\n{config}"));
        testbed.complains(SPEC, "host key has changed");
        testbed.write("known hosts", &format!("@revoked {}", host.known_as()));
        testbed.complains(SPEC, "revoked");
        testbed.write("config", &config);
        testbed.write("known hosts", "");
        testbed.complains(SPEC, "no host key is on record");
        assert_eq!(logins(), before);

        let here = testbed.scratch.path("");
        let (here, shown) = (here.display(), host.path("host_key.pub"));
        shell(&format!("ssh-keygen -q -s {here}key -h -I h0 {}", shown.display()));
        testbed.write("config", &format!("StrictHostKeyChecking accept-new\n{config}"));
        assert_eq!(testbed.complaints(SPEC), "");
        assert!(host.known_as().starts_with(testbed.read("known hosts").trim()));
        testbed.write("config", &config);
        assert_eq!(testbed.complaints(SPEC), "");

        testbed.write("config", &format!("RevokedHostKeys {here}revoked\n{config}"));
        testbed.complains(SPEC, "RevokedHostKeys");
        for revoke in ["cat KEY >revoked", "rm revoked; ssh-keygen -k -f revoked KEY"] {
            shell(&format!("cd {here}; {}", revoke.replace("KEY", "key.pub")));
            assert_eq!(testbed.complaints(SPEC), "");
            shell(&format!("cd {here}; {}", revoke.replace("KEY", shown.to_str().unwrap())));
            testbed.complains(SPEC, "its host key is revoked");
        }
    });
}

/// The file that `ssh-keygen -t ed25519-sk` writes. It holds only a handle, so no token is needed.
fn key_on_a_token() -> String {
    let field = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let public = [field(b"sk-ssh-ed25519@openssh.com"), field(&[7; 32]), field(b"ssh:")].concat();
    let mut private =
        [vec![0; 8], public.clone(), vec![1], field(b"handle"), field(b""), field(b"")].concat();
    private.extend(1..=(private.len().next_multiple_of(8) - private.len()) as u8);
    let header = [field(b"none"), field(b"none"), field(b""), vec![0, 0, 0, 1]].concat();
    let file = [b"openssh-key-v1\0".to_vec(), header, field(&public), field(&private)].concat();
    let label = "OPENSSH PRIVATE KEY-----";
    format!("-----BEGIN {label}\n{}\n-----END {label}\n", BASE64_STANDARD.encode(file))
}

#[test]
fn a_jump_host_gets_a_users_whole_name_and_its_refusal_is_shown() {
    in_own_network(|| {
        let testbed = Testbed::start(2, "Host h0\nProxyJump ann@corp.example@h1:22", &[]);
        testbed.write("spec.yaml", SPEC);
        let phrases = ["ann@corp.example@192.0.2.11: Permission denied", "ControlMaster"];
        testbed.scratch.fails("run spec.yaml --out run", 1, &phrases);
        let log = fs::read_to_string(testbed.hosts[1].path("sshd.log")).unwrap();
        assert!(log.contains("user ann@corp.example "), "{log}");
    });
}

#[test]
fn doctor_refuses_an_old_hadoop_and_shows_why_a_tool_fails() {
    in_own_network(|| {
        let testbed = Testbed::start(1, "", &[]);
        let install = |name: &str, code: &str| {
            let path = testbed.hosts[0].path("bin").join(name);
            fs::write(&path, format!("#!/bin/sh\n{code}")).unwrap();
            shell(&format!("chmod +x {}", path.display()));
            path
        };
        let client = install("hadoop", "echo Hadoop 2.7.3");
        let gateway =
            format!("provider: ssh\nssh: {{config: config, gateway: h0, client: {client:?}}}");
        testbed.complains(&gateway, "Hadoop 2.7.3 is too old");
        testbed.complains(&format!("{SPEC}hadoop: {{version: 2.9.2}}"), "Hadoop 2.9.2 is too old");
        let sum = shell(&format!(
            "cd {}; mkdir hadoop-2.8.5; tar -czf a.tgz hadoop-2.8.5; sha512sum a.tgz | cut -c-128",
            testbed.scratch.path("").display()
        ));
        let tarball = format!("{SPEC}hadoop: {{tarball: a.tgz, sha512: {}}}", sum.trim());
        testbed.complains(&tarball, "Hadoop 2.8.5 is too old");

        install("java", "echo version GLIBC_2.28 not found >&2; exit 1");
        let home = testbed.hosts[0].path("");
        testbed.complains(&format!("{SPEC}jvm: {{home: {home:?}}}"), "GLIBC_2.28 not found");
        install("setsid", "echo not permitted here >&2; exit 1");
        testbed.complains(SPEC, "not permitted here");
        testbed.complains(&gateway, "not permitted here");
    });
}

#[test]
fn any_key_of_the_agent_logs_in() {
    in_own_network(|| {
        let testbed = Testbed::start(1, "", &[]);
        let here = testbed.scratch.path("");
        fs::rename(here.join("key"), here.join("second")).unwrap();
        make_key(&here.join("first"));
        testbed.complains(SPEC, "accepts none of the keys");
        let socket = here.join("agent");
        let mut agent = Command::new("ssh-agent").arg("-Da").arg(&socket).spawn().unwrap();
        eventually("the agent listens", || socket.exists());
        testbed.write("token", &key_on_a_token());
        shell(&format!(
            "cd {}; chmod 600 token; SSH_AUTH_SOCK=agent ssh-add token",
            here.display()
        ));
        testbed.complains(SPEC, "cannot use a FIDO security key");
        shell(&format!("cd {}; SSH_AUTH_SOCK=agent ssh-add first second", here.display()));
        assert_eq!(testbed.complaints(SPEC), "");
        agent.kill().unwrap();
        agent.wait().unwrap();
    });
}

#[test]
fn doctor_names_what_a_host_lacks_and_takes_shell_characters_as_text() {
    in_own_network(|| {
        let testbed = Testbed::start(2, "Host h1\nProxyCommand ssh -F config -W %h:%p h0", &[]);
        let with = |keys: &str| SPEC.replace("[h0]", &format!("[h1], {keys}"));
        assert_eq!(testbed.complaints(&with("first_port: 2000")), "");
        testbed.complains(&with("directory: missing"), "missing is no directory");
        testbed.complains(&(SPEC.to_owned() + "jvm: {home: /no/jdk}"), "no Java");
        testbed.complains(&SPEC.replace("slots: 1", "slots: 4000"), "memory");
        testbed.complains(&(SPEC.to_owned() + "storage: s3"), "only HDFS");
        testbed.complains(&SPEC.replace("[h0]", "[h0, 192.0.2.99]"), "192.0.2.99: cannot connect");
        let sum = "ab".repeat(64);
        testbed.complains(&format!("{SPEC}hadoop: {{tarball: config, sha512: {sum}}}"), "SHA-512");

        let hostile = "a b;$(touch hit)`touch hit`'\\\"&touch hit";
        testbed.complains(&with(&format!("directory: \"{hostile}\"")), "$(touch hit)`touch hit`");
        testbed.complains(&format!("{SPEC}jvm: {{home: \"/{hostile}\"}}"), "no Java");
        let gateway =
            format!("provider: ssh\nssh: {{config: config, gateway: h0, client: \"{hostile}\"}}");
        testbed.complains(&gateway, "$(touch hit)`touch hit`");
        testbed.complains(&SPEC.replace("master: h0", "master: '-oProxyCommand=touch hit'"), "SSH");
        eventually("the hosts are as they were", || testbed.leftovers().is_empty());
        assert!(!testbed.scratch.path("hit").exists());
    });
}

#[test]
fn gc_releases_a_version_1_lease_and_nothing_beside_it() {
    in_own_network(|| {
        let testbed = Testbed::start(1, "", &[]);
        let id = "18f48ab0c1d2e3f4-338000";
        let start = |id: &str| {
            let process = format!("(BAKEOFF_LEASE={id} setsid sleep 1000 &) >/dev/null 2>&1");
            let config = testbed.scratch.path("config");
            shell(&format!("ssh -F {} h0 'cd; mkdir bakeoff-{id}-0; {process}'", config.display()));
        };
        start(id);
        start(&format!("{id}1"));
        fs::create_dir_all(testbed.scratch.path("state/leases")).unwrap();
        testbed.write("state/leases/a.json", include_str!("../fixtures/formats/lease-ssh-v1.json"));

        let known = testbed.read("known hosts");
        testbed.write("known hosts", "");
        testbed.scratch.fails("gc", 5, &["h0", "not released"]);
        testbed.write("known hosts", &known);
        assert_eq!(testbed.scratch.json("gc")["leases"][0]["platform"], "rack");
        let others = [format!("bakeoff-{id}1-0"), "sleep\u{0}1000\0".to_owned()];
        eventually("only the other lease is left", || testbed.leftovers() == others);
    });
}
