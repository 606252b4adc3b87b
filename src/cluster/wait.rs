//! Asking until there is an answer: for a bounded time, and through a short outage.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::interrupt;
use crate::aws::backoff::{Backoff, paced};
use crate::aws::failure::Failure;
use crate::error::{Error, Result};
use crate::units::Seconds;

const FIRST_PAUSE: Duration = Duration::from_secs(3);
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

/// Why a question got no answer.
pub enum Setback {
    /// The network or the service is down, or busy.
    Passing(Error),
    Final(Error),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        if failure.transient() {
            Self::Passing(failure.into())
        } else {
            Self::Final(failure.into())
        }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

pub struct Wait<'a> {
    /// Completes "waiting for".
    what: &'a str,
    limit: Seconds,
    most_questions: u64,
    on_ctrl_c: OnCtrlC,
}

impl<'a> Wait<'a> {
    /// For as long as the user allows.
    pub fn up_to(limit: Seconds, what: &'a str) -> Self {
        Self { what, limit, most_questions: u64::MAX, on_ctrl_c: OnCtrlC::Stop }
    }

    /// For as long as AWS is known to take. Where pauses are scaled down, as for an emulator, this
    /// limit shrinks with them.
    pub fn for_aws(limit: Seconds, what: &'a str) -> Self {
        let shortest_pause = LONGEST_PAUSE.as_secs_f64() / 2.0;
        Self { most_questions: 2 + (limit.0 / shortest_pause) as u64, ..Self::up_to(limit, what) }
    }

    pub fn on_ctrl_c(self, on_ctrl_c: OnCtrlC) -> Self {
        Self { on_ctrl_c, ..self }
    }

    /// What `ask` gives in the end, or `None` once the limit has passed.
    pub fn until<T>(
        self,
        mut ask: impl FnMut() -> Result<Option<T>, Setback>,
    ) -> Result<Option<T>> {
        let Self { what, limit, .. } = self;
        let start = Instant::now();
        let mut last_heard = start;
        let mut backoff = Backoff::new(FIRST_PAUSE, LONGEST_PAUSE);
        let mut asked = 0;
        loop {
            asked += 1;
            let late = Seconds::from(start.elapsed()) >= limit || asked >= self.most_questions;
            match ask() {
                Ok(None) if !late => last_heard = Instant::now(),
                Ok(answer) => return Ok(answer),
                Err(Setback::Passing(error))
                    if !late && last_heard.elapsed() < paced(LONGEST_OUTAGE) =>
                {
                    tracing::debug!("no answer about {what}, so asking again: {}", error.cause);
                }
                Err(Setback::Passing(error) | Setback::Final(error)) => return Err(error),
            }
            if asked == 1 {
                tracing::debug!("waiting up to {limit} for {what}");
            }
            self.pause(backoff.next_pause())?;
        }
    }

    fn pause(&self, length: Duration) -> Result<()> {
        let resumption = Instant::now() + length;
        while let Some(left) = resumption.checked_duration_since(Instant::now()) {
            if self.on_ctrl_c == OnCtrlC::Stop {
                interrupt::check()?;
            }
            sleep(left.min(GLANCE));
        }
        Ok(())
    }
}
