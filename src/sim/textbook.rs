//! Textbook slot replay, the baseline that the simulator's accuracy is judged against.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::learn::{Span, most_at_once, survey};
use crate::trace::{Job, TaskKind};
use crate::units::Seconds;

/// Recorded durations, assigned greedily to as many slots as were seen in use at once, one stage
/// after another, between the recorded set-up and commit.
///
/// `growth` multiplies the slots. Other `reduces` share the recorded reduces' time evenly.
pub fn textbook_replay(job: &Job, growth: f64, reduces: Option<u32>) -> Option<Seconds> {
    let record = survey(&[job]).0.pop()?;
    let first = record.all_spans().map(|span| span.from).reduce(Seconds::min)?;
    let last = record.all_spans().map(|span| span.to).reduce(Seconds::max)?;
    let most_of_all = most_at_once(record.all_spans().map(Span::trimmed));
    let mut total = job.duration()? - (last - first.max(Seconds::ZERO));
    for stage in &job.stages {
        let winners = || stage.tasks.iter().filter_map(|task| record.span(task.winner()?));
        let mut durations: Vec<Seconds> =
            winners().map(|it| record.busy(stage, it).length()).collect();
        let at_once = most_at_once(winners().map(Span::trimmed));
        // A stage that never had to wait shows no limit of its own.
        let waited = durations.len() > at_once as usize;
        let slots = f64::from(if waited { at_once } else { most_of_all });
        let is_other =
            |&count: &u32| stage.kind == TaskKind::Reduce && count as usize != durations.len();
        if let Some(count) = reduces.filter(is_other) {
            let each = durations.iter().copied().sum::<Seconds>() / f64::from(count);
            durations = vec![each; count as usize];
        }
        total += greedy((slots * growth).round() as usize, &durations);
    }
    Some(total)
}

fn greedy(slots: usize, durations: &[Seconds]) -> Seconds {
    let mut free_at =
        BinaryHeap::from(vec![Reverse(0_u64); slots.clamp(1, durations.len().max(1))]);
    for duration in durations {
        if let Some(mut first) = free_at.peek_mut() {
            first.0 += duration.millis().round() as u64;
        }
    }
    Seconds::from_millis(free_at.into_iter().map(|slot| slot.0).max().unwrap_or(0) as f64)
}
