//! When each attempt of a replay ran, for those who draw it.

use super::Kernel;
use crate::trace::TaskKind;
use crate::units::Seconds;

/// One attempt, from its start after the launch delay to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The job's index in the plan.
    pub job: u32,
    pub kind: TaskKind,
    pub start: Seconds,
    pub end: Seconds,
}

#[derive(Default)]
pub struct Log {
    /// For each attempt that has started, when it did.
    starts: rustc_hash::FxHashMap<u32, Seconds>,
    pub spans: Vec<Span>,
}

impl Kernel<'_> {
    #[cold]
    pub(super) fn log_start(&mut self, attempt: u32) {
        if let Some(log) = &mut self.log {
            log.starts.insert(attempt, self.calendar.now());
        }
    }

    #[cold]
    pub(super) fn log_end(&mut self, attempt: u32) {
        let stage = &self.stages[self.attempts[attempt as usize].stage as usize];
        let (job, kind, end) = (stage.job, stage.plan.kind, self.calendar.now());
        if let Some(log) = &mut self.log {
            log.spans.extend(log.starts.remove(&attempt).map(|start| Span {
                job,
                kind,
                start,
                end,
            }));
        }
    }
}
