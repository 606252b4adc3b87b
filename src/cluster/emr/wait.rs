//! Bounded polling that outlasts a short outage.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::aws::backoff::{Backoff, paced};
use crate::aws::failure::Failure;
use crate::cluster::interrupt;
use crate::error::Result;
use crate::units::Seconds;

const FIRST_PAUSE: Duration = Duration::from_secs(4);
/// Every idle second between two jobs is billed.
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// A laptop may change networks while the cluster works on.
const LONGEST_OUTAGE: Duration = Duration::from_secs(600);
const GLANCE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnCtrlC {
    Stop,
    /// Releasing is what Ctrl-C asks for.
    GoOn,
}

/// Asks until there is an answer, or returns `None` after `limit`.
pub fn until<T>(
    limit: Seconds,
    on_ctrl_c: OnCtrlC,
    mut ask: impl FnMut() -> Result<Option<T>, Failure>,
) -> Result<Option<T>> {
    let start = Instant::now();
    let mut last_heard = start;
    let mut backoff = Backoff::new(FIRST_PAUSE, LONGEST_PAUSE);
    loop {
        let late = Seconds::from(start.elapsed()) >= limit;
        match ask() {
            Ok(None) if !late => last_heard = Instant::now(),
            Err(failure)
                if failure.transient() && !late && last_heard.elapsed() < paced(LONGEST_OUTAGE) => {
            }
            answer => return Ok(answer?),
        }
        let resumption = Instant::now() + backoff.next_pause();
        while let Some(left) = resumption.checked_duration_since(Instant::now()) {
            if on_ctrl_c == OnCtrlC::Stop {
                interrupt::check()?;
            }
            sleep(left.min(GLANCE));
        }
    }
}
