//! When each attempt of a replay ran, for those who draw it.

use super::Engine;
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
    /// For each run that has started, when it did.
    starts: rustc_hash::FxHashMap<u32, Seconds>,
    pub spans: Vec<Span>,
}

impl Engine<'_> {
    #[cold]
    pub(super) fn log_start(&mut self, run: u32) {
        if let Some(log) = &mut self.log {
            log.starts.insert(run, self.calendar.now());
        }
    }

    #[cold]
    pub(super) fn log_end(&mut self, run: u32) {
        let stage = &self.stages[self.runs[run as usize].stage as usize];
        let (job, kind, end) = (stage.job, stage.plan.kind, self.calendar.now());
        if let Some(log) = &mut self.log {
            log.spans.extend(log.starts.remove(&run).map(|start| Span { job, kind, start, end }));
        }
    }
}
