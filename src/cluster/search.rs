//! Finds leases by the tags on what they hold, whichever machine's journal records them.

use std::collections::BTreeSet;

use super::lease::Lease;
use super::{ec2, emr};
use crate::aws::client::{Account, Aws};
use crate::warning::{Warning, WarningKind};

/// The leases in these regions, and what could not be searched.
pub fn by_tag(accounts: &[Account]) -> (Vec<Lease>, Vec<Warning>) {
    let (mut leases, mut failures) = (Vec::new(), Vec::new());
    let mut failed = |what: &str, error| {
        let message = format!("{what} was not searched for leases: {error}");
        failures.push(Warning::new(WarningKind::NotSearched, message));
    };
    for account in accounts {
        match Aws::at(account).and_then(|aws| aws.caller().map(|_| aws)) {
            Err(error) => failed(account.region.as_deref().unwrap_or("AWS"), error),
            // The credentials may allow only one of the services.
            Ok(aws) => {
                for (service, found) in [("EMR", emr::tagged(aws)), ("EC2", ec2::tagged(aws))] {
                    match found {
                        Ok(found) => leases.extend(found),
                        Err(error) => failed(&format!("{service} in {}", aws.region()), error),
                    }
                }
            }
        }
    }
    let mut seen = BTreeSet::new();
    leases.retain(|lease| seen.insert(lease.id.clone()));
    (leases, failures)
}
