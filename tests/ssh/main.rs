//! The ssh provider, against real sshd and real Hadoop on hosts of the test's own.
#![cfg(target_os = "linux")]

#[path = "../hosts/mod.rs"]
mod hosts;
#[path = "../scratch/mod.rs"]
mod scratch;

mod connecting;
mod release;
mod running;
mod spark;
mod versions;

use std::fs;

use hosts::{Host, make_key};
use scratch::Scratch;

/// Hosts called `h0`, `h1` and so on in the file `config`, which know the user's `key`.
struct Testbed {
    hosts: Vec<Host>,
    scratch: Scratch,
}

impl Testbed {
    /// `settings` go first in the SSH configuration, so they win.
    fn start(count: u8, settings: &str, files: &[(&str, &str)]) -> Self {
        let testbed =
            Self { hosts: (0..count).map(Host::start).collect(), scratch: Scratch::with(files) };
        let here = testbed.scratch.path("");
        make_key(&here.join("key"));
        let mut config = format!("{settings}\n");
        for (number, host) in testbed.hosts.iter().enumerate() {
            fs::copy(here.join("key.pub"), host.path("authorized_keys")).unwrap();
            config += &format!("Host h{number}\nHostName {}\n", host.address);
        }
        config += &format!(
            "Host *\nIdentityFile {0}key\nUserKnownHostsFile \"{0}known hosts\"\n",
            here.display()
        );
        testbed.write("config", &config);
        testbed.write("known hosts", &testbed.hosts.iter().map(Host::known_as).collect::<String>());
        testbed
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.scratch.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.scratch.path(name)).unwrap()
    }

    /// Every process and file on the hosts that was not there at the start.
    fn leftovers(&self) -> Vec<String> {
        let files = self.hosts.iter().flat_map(|host| fs::read_dir(host.path("home")).unwrap());
        let files = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let processes = self.hosts.iter().flat_map(Host::processes).map(|(_, command)| command);
        files.filter(|name| name != ".bashrc").chain(processes).collect()
    }
}
