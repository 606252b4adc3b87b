//! Hosts with a real sshd, each in network and process namespaces of its own. The test itself
//! runs in another, with no way out, so nothing in it can reach any real machine.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use tempfile::TempDir;

const INSIDE: &str = "BAKEOFF_TEST_INSIDE";
/// Whatever was started in the namespaces ends with their first process.
const UNSHARE: [&str; 6] = ["--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"];
/// Like the `setsid` of RHEL 7, it has no options.
const OLD_SETSID: &str = r#"#!/bin/sh
case $1 in -*) echo "setsid: invalid option $1" >&2; exit 1 ;; esac
exec /usr/bin/setsid "$@"
"#;

pub fn shell(code: &str) -> String {
    let output = Command::new("bash").args(["-ec", code]).output().unwrap();
    assert!(output.status.success(), "{code}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        sleep(Duration::from_millis(200));
    }
    panic!("never: {what}");
}

/// Runs the calling test again inside new namespaces, where it runs `body`.
pub fn in_own_network(body: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        shell("hostname localhost; ip link set lo up; ip link add lan type bridge");
        shell("ip address add 192.0.2.1/24 dev lan; ip link set lan up");
        return body();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let as_root = shell("id -u") == "0\n";
    if !as_root || !Command::new("unshare").args(UNSHARE).arg("true").status().unwrap().success() {
        assert!(!as_root || std::env::var_os("CI").is_none(), "CI must allow namespaces");
        return eprintln!("skipped {name}: making hosts takes root and Linux's namespaces");
    }
    // Two clusters at once would only make both slow.
    static MACHINE: Mutex<()> = Mutex::new(());
    let _alone = MACHINE.lock();
    // Maven needs the real network.
    let built = Command::new(env!("CARGO_BIN_EXE_bakeoff")).arg("agent").output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let output = Command::new("unshare")
        .args(UNSHARE)
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", &name, "--nocapture", "--include-ignored"])
        .env(INSIDE, "1")
        .env_remove("SSH_AUTH_SOCK")
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

pub fn make_key(path: &Path) {
    shell(&format!("rm -f {0} {0}.pub; ssh-keygen -q -t ed25519 -N '' -f {0}", path.display()));
}

/// sshd reads `host_key` and `authorized_keys` in the host's directory anew for each connection,
/// and `host_key-cert.pub` if there is one. Commands in its `bin` come before the machine's.
pub struct Host {
    pub address: String,
    directory: TempDir,
    holder: Child,
}

impl Host {
    /// Host 0 is 192.0.2.10, and so on. It accepts no key yet.
    pub fn start(number: u8) -> Self {
        assert!(std::env::var_os(INSIDE).is_some(), "hosts start only inside `in_own_network`");
        let directory = TempDir::new().unwrap();
        let (here, address) = (directory.path().display(), format!("192.0.2.{}", 10 + number));
        make_key(&directory.path().join("host_key"));
        let java = which::which("java").unwrap().canonicalize().unwrap();
        let java_home = java.ancestors().nth(2).unwrap().display();
        let settings = format!(
            "HostKey {here}/host_key\nAuthorizedKeysFile {here}/authorized_keys\nStrictModes no\n\
             PidFile none\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n\
             HostCertificate {here}/host_key-cert.pub\n\
             SetEnv HOME={here}/home JAVA_HOME={java_home} PATH={here}/bin:/usr/bin:/bin\n"
        );
        fs::write(directory.path().join("sshd_config"), settings).unwrap();
        shell(&format!("mkdir -p /run/sshd {here}/home; echo 'echo Welcome' >{here}/home/.bashrc"));
        fs::create_dir(directory.path().join("bin")).unwrap();
        fs::write(directory.path().join("bin/setsid"), OLD_SETSID).unwrap();
        shell(&format!("chmod +x {here}/bin/setsid"));
        let boot = format!(
            "until ip address add {address}/24 dev eth0 2>/dev/null; do sleep 0.05; done
             ip link set eth0 up; ip link set lo up
             /usr/sbin/sshd -D -f {here}/sshd_config -E {here}/sshd.log & wait"
        );
        let holder = Command::new("unshare").args(UNSHARE).args(["bash", "-c", &boot]).spawn();
        let host = Self { address, directory, holder: holder.unwrap() };
        let namespace = |process: &str| fs::read_link(format!("/proc/{process}/ns/net")).unwrap();
        let id = host.holder.id().to_string();
        eventually("the host has its namespace", || namespace(&id) != namespace("self"));
        shell(&format!(
            "ip link add host{id} type veth peer name eth0 netns {id}
             ip link set host{id} master lan up"
        ));
        eventually("sshd listens", || TcpStream::connect((&*host.address, 22)).is_ok());
        host
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// `rate` is as `tc` writes it.
    pub fn limit_what_arrives(&self, rate: &str) {
        let id = self.holder.id();
        shell(&format!("tc qdisc add dev host{id} root tbf rate {rate} burst 128kb latency 50ms"));
    }

    /// Its line for a known_hosts file.
    pub fn known_as(&self) -> String {
        format!("{} {}", self.address, fs::read_to_string(self.path("host_key.pub")).unwrap())
    }

    /// The ids and command lines of its processes, other than the first and sshd's listener.
    pub fn processes(&self) -> Vec<(String, String)> {
        let namespace = |process: &str| fs::read_link(format!("/proc/{process}/ns/net")).ok();
        let own = namespace(&self.holder.id().to_string());
        let ids = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().file_name());
        ids.map(|id| id.into_string().unwrap())
            .filter(|id| namespace(id) == own)
            .filter_map(|id| Some((fs::read_to_string(format!("/proc/{id}/cmdline")).ok()?, id)))
            .filter(|(command, _)| !command.is_empty() && !command.contains("sshd_config"))
            .map(|(command, id)| (id, command))
            .collect()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.holder.kill().unwrap();
        self.holder.wait().unwrap();
    }
}
