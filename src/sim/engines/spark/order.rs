//! Which earlier stages a driver waited for before it started an action.

use crate::sim::learn::Link;
use crate::trace::Stage;
use crate::units::Seconds;

/// How many earlier stages are searched: more than a driver's threads usually have under way.
const LOOK_BACK: usize = 64;

/// A driver runs its actions in turn, which the stage graph does not show: an action waits for
/// the stage that finished last before it, and for those that ran beside that one.
///
/// A stream, or a pool that is in use beside others, is a thread that waits only for itself.
pub fn awaited_by_driver(earlier: &[Link], stage: &Stage, submitted: Option<Seconds>) -> Vec<u32> {
    let recent = earlier.iter().enumerate().rev().take(LOOK_BACK);
    let is_done = |link: &Link| link.finished.is_some() && link.finished <= submitted;
    let is_own = |link: &Link| thread(link.recorded.stage) == thread(stage);
    let last_own = recent.clone().map(|it| it.1).find(|link| is_own(link) && is_done(link));
    let ran_beside_others = last_own.is_some_and(|own| {
        let overlaps = |link: &Link| link.finished > own.submitted && link.submitted < own.finished;
        recent.clone().any(|(_, link)| !is_own(link) && (overlaps(link) || !is_done(link)))
    });
    let is_stream = stage.spark.batch.is_some() && last_own.is_some();
    let keeps_to_itself = is_stream || (stage.spark.pool.is_some() && ran_beside_others);
    let done = recent.filter(|(_, link)| is_done(link) && (!keeps_to_itself || is_own(link)));
    let latest_start = done.clone().filter_map(|(_, link)| link.submitted).reduce(Seconds::max);
    done.filter(|(_, link)| link.finished >= latest_start).map(|(index, _)| index as u32).collect()
}

fn thread(stage: &Stage) -> (Option<&str>, Option<u32>) {
    (stage.spark.pool.as_deref(), stage.spark.batch.map(|batch| batch.stream))
}
