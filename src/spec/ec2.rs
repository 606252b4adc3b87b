//! The `ec2` section of a cluster spec.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sections::{is_default, section};
use super::yaml::{Invalid, require};
use crate::trace::ProviderKind;

/// A security group takes 60 rules.
const MOST_RANGES: usize = 50;
const WIDEST_PUBLIC_PREFIX: u8 = 16;
/// The releases of Amazon Corretto in Amazon Linux 2023 that Hadoop's servers run on.
const JAVA_RELEASES: [u32; 4] = [8, 11, 17, 21];

section! {
    /// Settings of the ec2 provider.
    Ec2 {
        /// The IPv4 addresses or ranges that may connect by SSH; by default, your own address.
        ssh_from: Vec<String>,
        /// Give the instances no public address, and connect to their private ones.
        private: bool,
        /// A jump host, as `ssh -J` takes it.
        jump: Option<String>,
        /// An AMI with cloud-init and systemd, in place of the latest Amazon Linux 2023.
        image: Option<String>,
        /// The image's user, if it is not ec2-user.
        user: Option<String>,
        /// The release of Amazon Corretto to install: 8, 11, 17 or 21.
        java: Option<u32>,
        /// Where Hadoop keeps its data; by default, on the instance store if there is one.
        disk: Option<Disk>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disk {
    Ebs,
    InstanceStore,
}

fn range(text: &str) -> Option<Ipv4Net> {
    let text = text.trim();
    let single = || text.parse::<Ipv4Addr>().ok().map(Ipv4Net::from);
    text.parse().ok().or_else(single).as_ref().map(Ipv4Net::trunc)
}

fn is_narrow(range: &Ipv4Net) -> bool {
    let private = range.network().is_private() && range.broadcast().is_private();
    range.prefix_len() >= if private { 8 } else { WIDEST_PUBLIC_PREFIX }
}

/// Whether it is one word to OpenSSH, and cannot be taken for an option.
fn is_word(text: &str, symbols: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || symbols.contains(c);
    !text.is_empty() && !text.starts_with('-') && text.chars().all(allowed)
}

impl Ec2 {
    pub fn user(&self) -> &str {
        self.user.as_deref().unwrap_or("ec2-user")
    }

    /// `ssh_from` without overlaps, which EC2 would refuse as duplicates.
    pub fn ssh_ranges(&self) -> Vec<Ipv4Net> {
        Ipv4Net::aggregate(&self.ssh_from.iter().filter_map(|text| range(text)).collect())
    }

    pub(super) fn check(&self, provider: ProviderKind) -> Result<(), Invalid> {
        let applies = provider == ProviderKind::Ec2 || is_default(self);
        require(applies, "ec2", "it is for provider ec2", "remove it")?;
        require(
            self.ssh_from.iter().all(|text| range(text).is_some()),
            "ec2.ssh_from",
            "an item is neither an IPv4 address nor a range",
            "write a list such as [203.0.113.7, 198.51.100.0/24]",
        )?;
        require(
            self.ssh_from.len() <= MOST_RANGES,
            "ec2.ssh_from",
            "a security group does not take so many rules",
            &format!("write at most {MOST_RANGES} ranges"),
        )?;
        require(
            self.ssh_from.iter().filter_map(|text| range(text)).all(|range| is_narrow(&range)),
            "ec2.ssh_from",
            "it opens the cluster to much of the internet",
            "write a /16 or less, or leave it out to admit only your own address",
        )?;
        require(
            self.jump.as_ref().is_none_or(|jump| is_word(jump, "-_.@:,[]")),
            "ec2.jump",
            "it is not a host",
            "write a name from your ~/.ssh/config, or user@host:port",
        )?;
        require(
            !self.ssh_from.is_empty() || !(self.private || self.jump.is_some()),
            if self.private { "ec2.private" } else { "ec2.jump" },
            "connections will not come from your public address",
            "add ec2.ssh_from with the address of the jump host, or the range of your VPN",
        )?;
        require(
            self.image.as_ref().is_none_or(|id| id.starts_with("ami-") && is_word(id, "-")),
            "ec2.image",
            "it is not the id of an image",
            "write one such as ami-0123456789abcdef0",
        )?;
        require(
            self.user.as_ref().is_none_or(|user| is_word(user, "-_.")),
            "ec2.user",
            "it is not a user's name",
            "write one such as ubuntu",
        )?;
        require(
            self.java.is_none_or(|release| JAVA_RELEASES.contains(&release)),
            "ec2.java",
            "bakeoff does not install that release",
            "write 8, 11, 17 or 21",
        )
    }
}
