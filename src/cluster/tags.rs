//! The tags by which a lease's cloud resources can be found without the journal.

use std::collections::BTreeMap;

use super::lease::Lease;
use crate::spec::ClusterSpec;

/// The lease's id.
pub const LEASE: &str = "bakeoff:lease";
/// When the lease expires, in RFC 3339 and whole seconds.
pub const EXPIRES: &str = "bakeoff:expires";

/// The spec's own tags and the lease's, which win.
pub fn all(spec: &ClusterSpec, lease: &Lease) -> BTreeMap<String, String> {
    let mut tags = spec.aws.tags.clone();
    tags.insert(LEASE.to_owned(), lease.id.clone());
    tags.insert(EXPIRES.to_owned(), format!("{:.0}", lease.expires));
    tags
}
