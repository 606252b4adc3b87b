//! The part of a cluster spec that names hosts, and the Hadoop release to install on them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sections::{is_default, section};
use super::yaml::{Invalid, require};
use super::{ClusterSpec, secrets};
use crate::trace::ProviderKind;
use crate::units::counted;

pub const MAX_HOSTS: usize = 200;
const SHA512_DIGITS: usize = 128;

section! {
    /// Hosts, named as for `ssh`. Give a gateway, or else a master and workers.
    Ssh {
        /// A host whose own Hadoop client reaches a cluster that is already there.
        gateway: Option<String>,
        /// That client's command on the gateway; `hadoop` if left out.
        client: Option<String>,
        /// The host on which to install the NameNode and the ResourceManager.
        master: Option<String>,
        /// The hosts on which to install DataNodes and NodeManagers. The master may be one.
        workers: Vec<String>,
        /// Where on each host bakeoff makes its own directory; the home directory if left out.
        directory: Option<String>,
        /// A file to read in place of ~/.ssh/config.
        config: Option<PathBuf>,
        /// The first of the five ports that the master listens on.
        first_port: Option<u16>,
    }
}

pub fn is_url(tarball: &str) -> bool {
    ["https://", "http://"].iter().any(|scheme| tarball.starts_with(scheme))
}

pub(super) fn check(spec: &ClusterSpec) -> Result<(), Invalid> {
    let Ssh { gateway, client, master, workers, first_port, .. } = &spec.ssh;
    let over_ssh = spec.provider == ProviderKind::Ssh;
    require(over_ssh || is_default(&spec.ssh), "ssh", "it is for provider ssh", "remove it")?;
    require(
        gateway.is_none() || (master.is_none() && workers.is_empty() && first_port.is_none()),
        "ssh.gateway",
        "it uses a cluster that is there, while master, workers and first_port install one",
        "keep one or the other",
    )?;
    require(client.is_none() || gateway.is_some(), "ssh.client", "it needs a gateway", "name one")?;
    require(
        master.is_some() != workers.is_empty(),
        "ssh",
        "an installation needs both master and workers",
        "name both; the master may also be a worker",
    )?;
    require(
        workers.len() <= MAX_HOSTS,
        "ssh.workers",
        &format!("bakeoff installs on at most {MAX_HOSTS} hosts"),
        "benchmark a small cluster, and predict the large one",
    )?;
    let distinct = workers.iter().collect::<BTreeSet<_>>().len() == workers.len();
    require(distinct, "ssh.workers", "a host is named twice", "name each once")?;
    require(
        workers.is_empty() || spec.workers == 1 || spec.workers as usize == workers.len(),
        "workers",
        &format!("ssh.workers names {}", counted(workers.len(), "host")),
        "leave it out",
    )?;
    require(
        first_port.is_none_or(|port| (1024..=65_530).contains(&port)),
        "ssh.first_port",
        "it is out of range",
        "write a number from 1024 to 65530",
    )?;
    check_tarball(spec)
}

fn check_tarball(spec: &ClusterSpec) -> Result<(), Invalid> {
    let Some(tarball) = &spec.hadoop.tarball else {
        let no_sum = spec.hadoop.sha512.is_none();
        return require(no_sum, "hadoop.sha512", "there is no hadoop.tarball", "name one");
    };
    let installs = matches!(spec.provider, ProviderKind::Ssh | ProviderKind::Ec2);
    require(
        installs && spec.ssh.gateway.is_none(),
        "hadoop.tarball",
        "it is for hosts on which bakeoff installs Hadoop",
        "remove it",
    )?;
    require(
        !is_url(tarball) || !(tarball.contains('@') || secrets::is_secret(tarball)),
        "hadoop.tarball",
        "the URL holds a credential, which would be stored with the run",
        "download the file, and name that",
    )?;
    let is_sum =
        |sum: &String| sum.len() == SHA512_DIGITS && sum.chars().all(|c| c.is_ascii_hexdigit());
    require(
        spec.hadoop.sha512.as_ref().is_some_and(is_sum),
        "hadoop.tarball",
        "it needs hadoop.sha512, of 128 hexadecimal digits",
        "copy it from the release's .sha512 file",
    )
}
