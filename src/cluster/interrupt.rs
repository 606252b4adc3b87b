//! Turns Ctrl-C into an error, so that leases are released on the way out.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// A second signal ends the process at once.
pub fn catch() -> Result<()> {
    static CAUGHT: OnceLock<Result<()>> = OnceLock::new();
    let handler = || {
        if REQUESTED.swap(true, Ordering::SeqCst) {
            std::process::exit(1);
        }
    };
    CAUGHT.get_or_init(|| ctrlc::set_handler(handler).map_err(Error::infrastructure)).clone()
}

pub fn check() -> Result<()> {
    if REQUESTED.load(Ordering::SeqCst) {
        Err(Error::infrastructure("interrupted"))
    } else {
        Ok(())
    }
}
