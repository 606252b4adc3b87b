//! A lease's own SSH key, and the files by which SSH reaches and recognises its instances.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::readiness::Identified;
use crate::cluster::lease::Lease;
use crate::error::{Error, Result};
use crate::spec::ec2::Ec2;
use crate::store::file;

const PROGRAM: &str = "ssh-keygen";

/// Files in the lease's private directory, which goes when the lease does.
pub struct Keys {
    directory: PathBuf,
}

fn not_installed(cause: impl std::fmt::Display) -> Error {
    Error::infrastructure(format!("{PROGRAM} cannot be run: {cause}"))
        .remedy("install OpenSSH's client")
}

pub fn examine() -> Result<String> {
    which::which(PROGRAM).map(|path| path.display().to_string()).map_err(not_installed)
}

impl Keys {
    pub fn generate(lease: &Lease) -> Result<Self> {
        let directory = lease.private_directory()?;
        let mut keygen = Command::new(PROGRAM);
        keygen.args(["-q", "-t", "ed25519", "-N", "", "-C", "bakeoff", "-f"]);
        let output = keygen.arg(directory.join("key")).output().map_err(not_installed)?;
        if !output.status.success() {
            return Err(Error::unwritable(
                &directory,
                String::from_utf8_lossy(&output.stderr).trim(),
            ));
        }
        Ok(Self { directory })
    }

    pub fn public(&self) -> Result<String> {
        let path = self.directory.join("key.pub");
        fs::read_to_string(&path).map_err(|error| Error::unreadable(&path, error))
    }

    /// Writes an ssh_config in which each instance goes by its id, and returns its path.
    pub fn write_config(&self, settings: &Ec2, hosts: &[Identified]) -> Result<PathBuf> {
        let [key, known_hosts, config] =
            ["key", "known_hosts", "ssh_config"].map(|name| self.directory.join(name));
        let (mut known, mut text) = (String::new(), String::new());
        for Identified { id, address, host_keys } in hosts {
            known.extend(host_keys.iter().map(|key| format!("{address} {key}\n")));
            text += &format!("Host {id}\n  HostName {address}\n");
        }
        let ids: Vec<&str> = hosts.iter().map(|host| host.id.as_str()).collect();
        text += &format!("Host {}\n", ids.join(" "));
        for (keyword, value) in [
            ("User", settings.user()),
            ("Port", "22"),
            ("IdentityFile", &quoted(&key)),
            ("IdentitiesOnly", "yes"),
            ("IdentityAgent", "none"),
            ("UserKnownHostsFile", &quoted(&known_hosts)),
            ("GlobalKnownHostsFile", "/dev/null"),
            ("StrictHostKeyChecking", "yes"),
            ("ProxyJump", settings.jump.as_deref().unwrap_or("none")),
        ] {
            text += &format!("  {keyword} {value}\n");
        }
        // The jump host is the user's own, and so are its settings.
        if settings.jump.is_some() {
            text += &format!("Host * !{}\n  Include ~/.ssh/config\n", ids.join(" !"));
        }
        file::write(&known_hosts, known)?;
        file::write(&config, text)?;
        Ok(config)
    }
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('%', "%%"))
}
