//! Runs user data that was really submitted, in a directory that stands for the instance's disk.
//!
//! It must never act on this machine: its paths are moved into the directory, its last command is
//! replaced, and its PATH holds only harmless programs and stand-ins that write down their calls.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use regex::Regex;
use tempfile::TempDir;

const POWER_OFF: &str = "shutdown -h now";
const HARMLESS: [&str; 6] = ["awk", "bash", "cat", "mkdir", "rm", "touch"];
const RECORDED: [&str; 7] = ["chown", "dnf", "lsblk", "mdadm", "mkfs.xfs", "mount", "systemctl"];

pub struct Guest {
    root: TempDir,
    user_data: String,
}

/// The text with a harmless last command, or `None` if anything in it might still power off.
pub fn disarmed(user_data: &str, instead: &str) -> Option<String> {
    let replaced = user_data.replace(POWER_OFF, instead);
    let dangerous = Regex::new(r"(?m)^[^#\n]*\b(shutdown|poweroff|halt|reboot|init|sysrq|PATH)\b");
    (replaced != user_data && !dangerous.unwrap().is_match(&replaced)).then_some(replaced)
}

impl Guest {
    pub fn new(user_data: &str, host_key: &str) -> Self {
        let root = TempDir::new().unwrap();
        let top = root.path().display();
        let moved =
            Regex::new("/(dev|etc|mnt|run)/").unwrap().replace_all(user_data, format!("{top}$0"));
        let user_data = disarmed(&moved, &format!("touch {top}/off")).expect("refusing to run it");
        let guest = Self { root, user_data };
        for directory in ["bin", "dev", "etc/ssh", "etc/systemd/system"] {
            fs::create_dir_all(guest.path(directory)).unwrap();
        }
        fs::write(guest.path("etc/ssh/ssh_host_ed25519_key.pub"), format!("{host_key}\n")).unwrap();
        for name in HARMLESS {
            symlink(which::which(name).unwrap(), guest.path("bin").join(name)).unwrap();
        }
        for name in RECORDED {
            guest.stand_in(name, "");
        }
        let real = |name| which::which(name).unwrap().display().to_string();
        guest.stand_in("sleep", &format!("{} 0.02", real("sleep")));
        guest.stand_in("date", &format!(r#"{} -d "@$(cat clock)" "$@""#, real("date")));
        guest.set_clock(0);
        guest
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Empty if there is no such file. Its paths are as the instance would see them.
    pub fn read(&self, name: &str) -> String {
        let text = fs::read_to_string(self.path(name)).unwrap_or_default();
        text.replace(self.root.path().to_str().unwrap(), "")
    }

    /// Has a program write its call into the file `calls`, and then do this.
    pub fn stand_in(&self, name: &str, then: &str) {
        let (path, script) = (self.path("bin").join(name), self.path(&format!("{name}.sh")));
        fs::write(&script, format!("#!/bin/bash\necho {name} \"$@\" >>calls\n{then}\n")).unwrap();
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
        // A file that a test's thread has open for writing cannot be run, and a copy is not open.
        assert!(Command::new("cp").arg(script).arg(path).status().unwrap().success());
    }

    pub fn set_clock(&self, seconds: i64) {
        fs::write(self.path("clock.new"), seconds.to_string()).unwrap();
        fs::rename(self.path("clock.new"), self.path("clock")).unwrap();
    }

    fn bash(&self, code: &str) -> Command {
        let mut bash = Command::new(self.path("bin/bash"));
        bash.args(["-c", code]).env_clear().env("PATH", self.path("bin"));
        bash.current_dir(self.root.path()).stdin(Stdio::null()).stdout(Stdio::null());
        bash
    }

    /// Does as cloud-init does, and tells whether the user data succeeded.
    pub fn boot(&self) -> bool {
        assert!(self.user_data.starts_with("#!/bin/bash\n"), "cloud-init would not run it");
        self.bash(&self.user_data).status().unwrap().success()
    }

    /// Does as systemd does at every boot.
    pub fn start_enabled_service(&self) -> Child {
        let calls = self.read("calls");
        let name = calls.lines().find_map(|call| call.strip_prefix("systemctl enable --now "));
        let unit = fs::read_to_string(self.path("etc/systemd/system").join(name.unwrap())).unwrap();
        assert!(unit.contains("[Install]\nWantedBy=multi-user.target"), "{unit}");
        let command = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
        self.bash(&format!("exec {command}")).spawn().unwrap()
    }

    pub fn is_off(&self) -> bool {
        self.path("off").exists()
    }
}
