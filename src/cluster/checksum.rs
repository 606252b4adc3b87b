//! Checks a release's tarball against the sum that a spec states.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha512};

use crate::error::{Error, Result};

/// `key` is where the spec states the sum.
pub fn require_sha512(path: &Path, stated: &str, key: &str) -> Result<()> {
    let mut hash = Sha512::new();
    let read = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hash));
    read.map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
    let found = format!("{:x}", hash.finalize());
    if found.eq_ignore_ascii_case(stated) {
        return Ok(());
    }
    Err(Error::input(format!("the SHA-512 of {} is {found}", path.display()))
        .remedy(format!("download it again, or correct {key}")))
}
