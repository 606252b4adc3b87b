//! Asking until the answer is yes, for a bounded time.

use std::time::{Duration, Instant};

use crate::aws::backoff::Backoff;
use crate::error::Result;

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

/// What `ask` gives in the end, or `None` once `limit` has passed.
pub fn until<T>(limit: Duration, mut ask: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let (start, mut backoff) = (Instant::now(), Backoff::new(FIRST_PAUSE, LONGEST_PAUSE));
    // The count ends the wait where the pauses are scaled down.
    for _ in 0..limit.as_secs() / (LONGEST_PAUSE.as_secs() / 2) {
        match ask()? {
            None if start.elapsed() < limit => backoff.pause(),
            outcome => return Ok(outcome),
        }
    }
    Ok(None)
}
