//! From `run` to `fit`, with hosts in the test's own namespaces standing for the instances.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use walkdir::WalkDir;

use super::guest::Guest;
use super::strict::Machines;
use super::{RUN, files, start};
use crate::front::{Fault, SECRET, said};
use crate::hosts::{Host, in_own_network, make_key};
use crate::scratch::Scratch;

const SPEC: &str = "
node: {instance_type: m5.xlarge}
slots: 2
aws: {ebs: 16 GiB}
jvm: {options: [-XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -Xverify:none]}
hadoop:
  properties:
    yarn.app.mapreduce.am.command-opts: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xverify:none";
/// The requests that create, with the two that are refused at first.
const BEFORE_RELEASE: usize = 7;

struct Rack {
    hosts: [Host; 2],
    booted: AtomicUsize,
    /// Whether a host's key is no longer the one on its console by the time it is reached.
    impostors: bool,
}

impl Rack {
    fn new(impostors: bool) -> Arc<Self> {
        Arc::new(Self { hosts: [0, 1].map(Host::start), booted: 0.into(), impostors })
    }
}

impl Machines for Rack {
    fn boot(&self, user_data: &str, authorized_key: &str) -> (String, String) {
        let host = &self.hosts[self.booted.fetch_add(1, Ordering::SeqCst)];
        fs::write(host.path("authorized_keys"), authorized_key).unwrap();
        let host_key = fs::read_to_string(host.path("host_key.pub")).unwrap();
        let guest = Guest::new(user_data, host_key.trim());
        assert!(guest.boot());
        if self.impostors {
            make_key(&host.path("host_key"));
        }
        (host.address.clone(), guest.read("dev/console").replace('\n', "\r\n"))
    }
}

fn everything_in(scratch: &Scratch, directory: &str) -> String {
    let files = WalkDir::new(scratch.path(directory)).into_iter().flatten();
    let bytes: Vec<u8> = files.filter_map(|file| fs::read(file.path()).ok()).flatten().collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn a_run_is_fitted_and_survives_credentials_that_expire_before_its_release() {
    in_own_network(|| {
        let Some((front, ec2)) = start() else { return };
        ec2.state().machines = Some(Rack::new(false));
        let scratch = files(&format!("{SPEC}\nec2: {{user: root}}"));
        let state = scratch.path("Application Support");
        let bakeoff = |arguments| {
            let mut command = front.command(&scratch, arguments);
            front.spawn(command.env("BAKEOFF_STATE", &state)).wait_with_output().unwrap()
        };
        front.arm(Fault::ExpiredCredentials, BEFORE_RELEASE);
        let output = bakeoff(RUN);
        assert_eq!(output.status.code(), Some(5), "{}", said(&output));
        assert_eq!(ec2.running().len(), 2);

        let key = WalkDir::new(&state).into_iter().flatten().find(|it| it.file_name() == "key");
        let key = key.unwrap().into_path();
        assert_eq!(key.parent().unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
        let private = fs::read_to_string(&key).unwrap();
        let shown = everything_in(&scratch, "run") + &said(&output);
        assert!(private.lines().chain([SECRET]).all(|secret| !shown.contains(secret)));

        assert!(bakeoff("gc").status.success());
        assert_eq!((ec2.problems(), key.exists()), (vec![], false));
        let model = scratch.json("fit run run");
        assert_eq!(model["target"]["provider"], "ec2");
        assert_eq!(model["target"]["hardware"]["instance_type"], "m5.xlarge");
        assert_eq!(model["phases"]["map"]["pairs"], 2);
    });
}

#[test]
fn through_a_jump_host_a_key_that_the_console_did_not_show_is_refused() {
    in_own_network(|| {
        let Some((front, ec2)) = start() else { return };
        let (rack, jump) = (Rack::new(true), Host::start(2));
        ec2.state().machines = Some(rack.clone());
        let section = "user: root, private: true, jump: bastion, ssh_from: [192.0.2.12]";
        let scratch = files(&format!("{SPEC}\nec2: {{{section}, image: ami-12c6146b}}"));
        fs::create_dir(scratch.path(".ssh")).unwrap();
        let [key, known] = [".ssh/key", ".ssh/known"].map(|name| scratch.path(name));
        make_key(&key);
        fs::copy(key.with_extension("pub"), jump.path("authorized_keys")).unwrap();
        fs::write(&known, jump.known_as()).unwrap();
        let own_settings = format!(
            "Host bastion\nHostName {}\nIdentityFile {key:?}\nUserKnownHostsFile {known:?}\n\
             Host *\nStrictHostKeyChecking no\nHostKeyAlias {0}\n",
            jump.address
        );
        fs::write(scratch.path(".ssh/config"), own_settings).unwrap();

        let mut command = front.command(&scratch, RUN);
        command.env("HOME", scratch.path("")).env("XDG_CACHE_HOME", dirs::cache_dir().unwrap());
        let said = said(&front.spawn(&mut command).wait_with_output().unwrap());
        assert!(said.contains("somebody may be posing as it"), "{said}");
        let was_entered =
            |host: &Host| fs::read_to_string(host.path("sshd.log")).unwrap().contains("Accepted");
        assert!(was_entered(&jump) && !rack.hosts.iter().any(was_entered));
        assert_eq!(ec2.problems(), [""; 0]);
    });
}
