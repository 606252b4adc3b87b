//! Checks a host's key against the user's known hosts. libssh2 would accept any.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Host;
use crate::error::{Error, Result};

/// The keys on record for one host.
pub struct KnownKeys {
    /// The host as known_hosts files spell it.
    name: String,
    /// Each key's type and its Base64 text.
    trusted: Vec<(String, String)>,
    revoked: Vec<String>,
    /// Where the key of a new host is added, if the configuration accepts new hosts.
    newcomers: Option<PathBuf>,
}

/// `ssh -G` does not quote, so a value may be several files or one with a space in its name.
fn files(host: &Host, keyword: &str) -> Vec<PathBuf> {
    let value = host.setting(keyword);
    let is_list = value.split(' ').all(|part| part.starts_with(['/', '~', '%']));
    let parts: Vec<&str> = if is_list { value.split(' ').collect() } else { vec![value] };
    parts.into_iter().filter(|part| *part != "none").map(|part| host.path(part)).collect()
}

impl KnownKeys {
    pub fn of(host: &Host) -> Result<Self> {
        let name = match (host.setting("hostkeyalias"), host.setting("port")) {
            ("", "22") => host.setting("hostname").to_owned(),
            ("", port) => format!("[{}]:{port}", host.setting("hostname")),
            (alias, _) => alias.to_owned(),
        };
        let own = files(host, "userknownhostsfile");
        let accepts_new = matches!(host.setting("stricthostkeychecking"), "accept-new" | "false");
        let newcomers = own.first().filter(|_| accepts_new).cloned();
        let mut known = Self { name, trusted: Vec::new(), revoked: Vec::new(), newcomers };
        for file in own.into_iter().chain(files(host, "globalknownhostsfile")) {
            // ssh-keygen knows hashed names, patterns and negations.
            let found =
                Command::new("ssh-keygen").args(["-F", &known.name, "-f"]).arg(file).output();
            let found = found.map_err(|error| {
                Error::infrastructure(format!("cannot run `ssh-keygen`: {error}"))
            })?;
            for line in String::from_utf8_lossy(&found.stdout).lines() {
                match line.split_whitespace().collect::<Vec<_>>()[..] {
                    ["@revoked", _, _, key, ..] => known.revoked.push(key.to_owned()),
                    [names, kind, key, ..] if !names.starts_with(['#', '@']) => {
                        known.trusted.push((kind.to_owned(), key.to_owned()));
                    }
                    _ => {}
                }
            }
        }
        Ok(known)
    }

    /// The algorithms to ask for, so that the host shows a key of a type that is on record.
    pub fn algorithms(&self) -> Option<String> {
        let algorithms = self.trusted.iter().map(|(kind, _)| match kind.as_str() {
            "ssh-rsa" => "rsa-sha2-512,rsa-sha2-256,ssh-rsa",
            other => other,
        });
        Some(algorithms.collect::<Vec<_>>().join(",")).filter(|list| !list.is_empty())
    }

    pub fn verify(&self, shown: &[u8]) -> Result<()> {
        let key = BASE64_STANDARD.encode(shown);
        let name = &self.name;
        if self.revoked.contains(&key) {
            return Err(Error::input("its host key is revoked").remedy("ask its administrator"));
        }
        if self.trusted.iter().any(|(_, trusted)| *trusted == key) {
            return Ok(());
        }
        if !self.trusted.is_empty() {
            return Err(Error::input("its host key has changed; somebody may be posing as it")
                .remedy(format!(
                    "if it was reinstalled, run `ssh-keygen -R '{name}'` and log in once"
                )));
        }
        let Some(file) = &self.newcomers else {
            return Err(Error::input(format!("no host key is on record for {name}")).remedy(
                "log in once with `ssh` and check its fingerprint; certificates do not count",
            ));
        };
        // A key starts with its type, as a string behind four bytes of length.
        let kind = shown.get(3).and_then(|length| shown.get(4..4 + usize::from(*length)));
        let line = format!("{name} {} {key}\n", String::from_utf8_lossy(kind.unwrap_or_default()));
        let opened = OpenOptions::new().create(true).append(true).open(file);
        opened
            .and_then(|mut known| known.write_all(line.as_bytes()))
            .map_err(|error| Error::unwritable(file, error))
    }
}
