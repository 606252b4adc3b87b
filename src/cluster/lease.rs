//! The recorded claim on whatever a provider creates: record, then create; release safely twice.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Provider, ec2, emr, local, ssh};
use crate::error::{Error, Result};
use crate::store::file::Format;
use crate::units::Seconds;
use crate::warning::{Warning, WarningKind};

const FORMAT: Format = Format { name: "bakeoff-lease", version: 1 };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lease {
    /// Marks everything that is created under this lease.
    pub id: String,
    pub platform: String,
    /// The cluster ends itself then, whether or not bakeoff is still there.
    pub expires: Timestamp,
    pub resources: Resources,
}

/// What to release, for each provider.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "provider", rename_all = "snake_case")]
pub enum Resources {
    /// A directory, and the processes that carry the lease's id in their environment.
    Local {
        directory: PathBuf,
    },
    Ssh(ssh::Claim),
    Ec2(ec2::Claim),
    Emr(emr::Claim),
}

impl Lease {
    /// Needs no record, so that it serves a lease that was found by its tags.
    pub fn release(&self) -> Result<(), Warning> {
        tracing::info!("releasing lease {} of {}", self.id, self.platform);
        let released = match &self.resources {
            Resources::Local { directory } => local::release(&self.id, directory),
            Resources::Ssh(claim) => claim.release(&self.id),
            Resources::Ec2(claim) => claim.release(&self.id),
            Resources::Emr(claim) => claim.release(&self.id),
        };
        released.map_err(|error| {
            let Lease { id, platform, .. } = self;
            let message =
                format!("lease {id} of {platform} is not released: {error}. Run `bakeoff gc`.");
            Warning::new(WarningKind::Unreleased, message)
        })
    }

    /// Rounded up, so that a timer set to it never ends a cluster early.
    pub fn seconds_left(&self) -> i64 {
        (self.expires.duration_since(Timestamp::now()).as_secs() + 1).max(0)
    }

    pub fn require_unexpired(&self) -> Result<()> {
        if Timestamp::now() < self.expires {
            return Ok(());
        }
        Err(Error::infrastructure("the lease expired, and the cluster ended itself")
            .remedy("give a longer --ttl or a larger --budget"))
    }

    /// A place for keys that only this user can read, and that goes with the lease.
    pub fn private_directory(&self) -> Result<PathBuf> {
        let directory = journal()?.join(&self.id);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&directory);
        made.map_err(|error| Error::unwritable(&directory, error))?;
        Ok(directory)
    }
}

/// A lease that this process holds. The lock on its record tells others that it is in use.
pub struct Held {
    pub lease: Lease,
    record: PathBuf,
    lock: Option<File>,
}

pub(super) fn journal() -> Result<PathBuf> {
    let standard = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("bakeoff"));
    let state = std::env::var_os("BAKEOFF_STATE").map(PathBuf::from).or_else(standard);
    let missing = || Error::input("there is no home directory").remedy("set BAKEOFF_STATE");
    Ok(state.ok_or_else(missing)?.join("leases"))
}

pub(super) fn lock(record: &Path) -> Option<File> {
    File::open(record).ok().filter(|file| file.try_lock().is_ok())
}

impl Held {
    pub fn record(provider: &dyn Provider, platform: &str, ttl: Seconds) -> Result<Self> {
        let now = Timestamp::now();
        // The count keeps apart the leases that runs side by side record in one tick of the clock.
        static RECORDED: AtomicU32 = AtomicU32::new(0);
        let count = RECORDED.fetch_add(1, Ordering::Relaxed);
        let id = format!("{:x}-{:x}{count:02x}", now.as_nanosecond(), std::process::id());
        let expires = SignedDuration::try_from_secs_f64(ttl.0)
            .and_then(|ttl| now.checked_add(ttl))
            .map_err(|error| Error::input(error).at("--ttl"))?;
        let resources = provider.claim(&id);
        let record = journal()?.join(format!("{id}.json"));
        let lease = Lease { id, platform: platform.to_owned(), expires, resources };
        FORMAT.save(&record, &lease)?;
        tracing::info!("lease {} ends at {expires:.0}", lease.id);
        Ok(Self { lease, lock: lock(&record), record })
    }

    pub(super) fn open(record: &Path) -> Result<Self> {
        Ok(Self { lease: FORMAT.load(record)?, lock: lock(record), record: record.to_owned() })
    }

    /// Whether it has expired, or its bakeoff is gone.
    pub fn is_stale(&self) -> bool {
        self.lock.is_some() || self.lease.expires <= Timestamp::now()
    }

    /// The record stays until everything that it names is gone.
    pub fn release(self) -> Result<(), Warning> {
        self.lease.release()?;
        forget(&self.record);
        Ok(())
    }
}

/// Removes a record, and its lease's private directory.
pub(super) fn forget(record: &Path) {
    let _ = fs::remove_dir_all(record.with_extension(""));
    // A record that outlives its resources costs one more, harmless, release.
    let _ = fs::remove_file(record);
}
