use jiff::Timestamp;
use serde_json::json;

use super::{Ending, Output};
use crate::aws::client::{Account, configured};
use crate::cluster::lease::{Held, Lease};
use crate::cluster::search;
use crate::error::Result;

/// Release the leases that have expired, or whose bakeoff is gone
///
/// It reads this machine's journal. If AWS is configured, it also looks there for the tags of
/// any machine's leases, and releases those that have expired.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bakeoff gc --dry-run\n  bakeoff gc --region us-east-1,eu-west-1"
)]
pub struct Args {
    /// List them, and release nothing
    #[arg(long)]
    dry_run: bool,
    /// The AWS regions to search by tag [default: that of your AWS configuration]
    #[arg(long, value_name = "REGION", value_delimiter = ',')]
    region: Vec<String>,
    /// The AWS profile to search with
    #[arg(long)]
    profile: Option<String>,
    /// Search no AWS account by tag
    #[arg(long, conflicts_with_all = ["region", "profile"])]
    journal_only: bool,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let (stale, mut warnings) = Held::stale()?;
        let journalled: Vec<String> = stale.iter().map(|held| held.lease.id.clone()).collect();
        let mut leases = Vec::new();
        for held in stale {
            let lease = held.lease.clone();
            match if self.dry_run { Ok(()) } else { held.release() } {
                Ok(()) => leases.push(lease),
                Err(warning) => warnings.push(warning),
            }
        }
        let (found, unsearched) = search::by_tag(&self.accounts());
        let (expired, running): (Vec<_>, Vec<_>) = found
            .into_iter()
            .filter(|lease| !journalled.contains(&lease.id))
            .partition(|lease| lease.expires <= Timestamp::now());
        for lease in expired {
            match if self.dry_run { Ok(()) } else { lease.release() } {
                Ok(()) => leases.push(lease),
                Err(warning) => warnings.push(warning),
            }
        }
        // Somebody who runs only local clusters may well have AWS credentials that allow nothing.
        let complete = warnings.is_empty() && (unsearched.is_empty() || !self.names_aws());
        warnings.extend(unsearched);

        let document = json!({
            "dry_run": self.dry_run, "leases": leases, "running": running, "warnings": warnings
        });
        output.result(&document, || self.text(&leases, &running, complete))?;
        output.warn(&warnings);
        Ok(if complete { Ending::Done } else { Ending::Unreleased })
    }

    fn names_aws(&self) -> bool {
        !self.region.is_empty() || self.profile.is_some()
    }

    fn accounts(&self) -> Vec<Account> {
        let account = |region| Account { region, profile: self.profile.clone() };
        match &self.region[..] {
            [] if self.journal_only || !(self.names_aws() || configured()) => Vec::new(),
            [] => vec![account(None)],
            regions => regions.iter().map(|name| account(Some(name.trim().to_owned()))).collect(),
        }
    }

    fn text(&self, released: &[Lease], running: &[Lease], complete: bool) -> String {
        let verb = if self.dry_run { "would release" } else { "released" };
        let mut lines: Vec<String> = released
            .iter()
            .map(|it| format!("{verb} lease {} of {}", it.id, it.platform))
            .collect();
        if lines.is_empty() && complete {
            lines.push("nothing to release".to_owned());
        }
        lines.extend(running.iter().map(|Lease { id, platform, expires, .. }| {
            format!("left lease {id} of {platform}, which runs until {expires}")
        }));
        lines.join("\n")
    }
}
