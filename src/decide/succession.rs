//! Jobs that a script or a query submitted one after another.
//!
//! Replayed at their recorded times, such jobs would queue behind each other on slower nodes, and
//! wait for nothing on faster ones.

use rustc_hash::FxHashMap;

use crate::history::settings::SUBMITTED_BY_BAKEOFF;
use crate::sim::JobPlan;
use crate::trace::Job;
use crate::units::Seconds;
use crate::warning::Warning;

/// A client that waits for a job submits the next within a few seconds.
pub const USUAL_GAP: Seconds = Seconds(10.0);

/// Makes a job follow its user's last one, if it was submitted less than `gap` after that ended
/// and while the user had no other running. `jobs` are in order of arrival.
pub fn link(jobs: &[&Job], plans: &mut [JobPlan], gap: Seconds) -> Option<Warning> {
    let mut last_to_end = FxHashMap::<Option<&str>, usize>::default();
    let mut guessed = Vec::new();
    for (index, (job, plan)) in jobs.iter().zip(plans).enumerate() {
        let last = last_to_end.entry(job.user.as_deref()).or_insert(index);
        let earlier = jobs[*last];
        let pause = job.submitted.zip(earlier.finished).map(|(submitted, end)| submitted - end);
        if let Some(pause) = pause.filter(|&pause| *last != index && pause >= Seconds::ZERO) {
            // A run's jobs always take turns, though another platform's may come between them.
            let is_run =
                [job, &earlier].iter().all(|it| it.settings.contains_key(SUBMITTED_BY_BAKEOFF));
            if pause < gap || (is_run && gap > Seconds::ZERO) {
                (plan.arrival, plan.after) = (Seconds::ZERO, vec![*last as u32]);
                plan.pause = if pause < gap { pause } else { Seconds::ZERO };
                guessed.extend((!is_run).then_some(&job.id));
            }
        }
        if job.finished >= earlier.finished {
            *last = index;
        }
    }
    let who = match guessed[..] {
        [] => return None,
        [only] => only.clone(),
        [first, ..] => format!("{first} and {} more", guessed.len() - 1),
    };
    Some(Warning::new(
        "chained_jobs",
        format!(
            "{who}: submitted as the same user's last job ended, so taken to wait for that one; --chain-gap 0s keeps the recorded times"
        ),
    ))
}
