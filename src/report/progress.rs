//! Progress of runs: a bar for each on a terminal, and a plain log anywhere else.

use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressState, ProgressStyle};

use super::text::printable;
use crate::campaign::measure::Observer;
use crate::log::ALREADY_SHOWN;
use crate::units::Seconds;

/// The message has a line of its own, so that 80 columns do not cut it off.
const TEMPLATE: &str = "{prefix} {bar:24} {percent:>3}% {elapsed_precise} {outlook}\n  {wide_msg}";
const WIDEST_NAME: usize = 20;
const TICKS: f64 = 1000.0;

static DISPLAY: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line on standard error without tearing the bars.
pub fn print_above_bars(line: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = DISPLAY.suspend(|| writeln!(std::io::stderr(), "{}", printable(line)));
}

/// How far one run has come.
#[derive(Default)]
struct Pace {
    jobs: usize,
    finished: usize,
    /// The finished part of the job that is running.
    part: f64,
    planned_per_job: Option<Seconds>,
    first_job_began: Option<Instant>,
    has_ended: bool,
}

impl Pace {
    fn done(&self) -> f64 {
        self.finished as f64 + self.part
    }

    /// The time since the first job includes the turns of other runs, so the result does too.
    fn time_left(&self, since_first_job: Seconds) -> Option<Seconds> {
        // The plan counts as one more finished job, so that an odd first job does not decide alone.
        let (time, jobs) = match self.planned_per_job {
            Some(planned) => (since_first_job + planned, self.done() + 1.0),
            None => (since_first_job, self.done()),
        };
        (jobs >= 1.0).then(|| time / jobs * (self.jobs as f64 - self.done()).max(0.0))
    }

    fn outlook(&self) -> String {
        let since = self.first_job_began.map(|began| Seconds::from(began.elapsed()));
        let is_over = self.has_ended || self.finished >= self.jobs;
        let left = self.time_left(since.unwrap_or_default()).filter(|_| !is_over).map(roughly);
        match (since, left) {
            (_, None) => String::new(),
            (None, Some(left)) => format!("starting, then {left}"),
            (Some(_), Some(left)) => format!("{left} left"),
        }
    }
}

fn roughly(time: Seconds) -> String {
    match (time.0 / 60.0).round() as u64 {
        0 => "under 1 min".to_owned(),
        minutes @ 1..=99 => format!("about {minutes} min"),
        _ => format!("about {:.1} h", time.hours()),
    }
}

struct Run {
    name: String,
    bar: ProgressBar,
    pace: Arc<Mutex<Pace>>,
}

fn lock(pace: &Mutex<Pace>) -> MutexGuard<'_, Pace> {
    pace.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Run {
    fn new(name: &str, width: usize, pace: Pace) -> Self {
        let pace = Arc::new(Mutex::new(pace));
        let shown = Arc::clone(&pace);
        let outlook = move |_: &ProgressState, line: &mut dyn std::fmt::Write| {
            let _ = line.write_str(&lock(&shown).outlook());
        };
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is a constant");
        let bar = ProgressBar::hidden()
            .with_style(style.with_key("outlook", outlook))
            .with_prefix(format!("{:width$.width$}", printable(name)))
            .with_message("waiting for its turn");
        bar.set_length(TICKS as u64);
        let bar = DISPLAY.add(bar);
        if !DISPLAY.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        Self { name: name.to_owned(), bar, pace }
    }

    /// The lock is let go first, since drawing the bar takes it too.
    fn advance(&self, change: impl FnOnce(&mut Pace)) {
        let mut pace = lock(&self.pace);
        change(&mut pace);
        let share = if pace.jobs == 0 { 1.0 } else { pace.done() / pace.jobs as f64 };
        drop(pace);
        self.bar.set_position((share * TICKS) as u64);
    }
}

pub struct Progress {
    began: Instant,
    runs: Vec<Run>,
}

impl Progress {
    pub fn new() -> Self {
        Self { began: Instant::now(), runs: Vec::new() }
    }

    fn print(&self, run: usize, message: &str) {
        let elapsed = self.began.elapsed().as_secs();
        let (minutes, seconds) = (elapsed / 60, elapsed % 60);
        print_above_bars(&format!("[{minutes}:{seconds:02}] {}: {message}", self.runs[run].name));
    }
}

impl Observer for Progress {
    fn begin(&mut self, platforms: &[(&str, usize)], planned: &[Seconds]) {
        let widths = platforms.iter().map(|(name, _)| name.chars().count());
        let width = widths.max().unwrap_or(0).min(WIDEST_NAME);
        for (index, &(name, jobs)) in platforms.iter().enumerate() {
            let planned_per_job = planned.get(index).copied();
            self.runs.push(Run::new(
                name,
                width,
                Pace { jobs, planned_per_job, ..Pace::default() },
            ));
        }
    }

    fn status(&self, run: usize, message: &str) {
        tracing::info!(target: ALREADY_SHOWN, "{message}");
        self.runs[run].bar.set_message(printable(message).replace('\n', " "));
        if DISPLAY.is_hidden() {
            self.print(run, message);
        }
    }

    fn jobs_left(&self, run: usize, count: usize) {
        self.runs[run].advance(|pace| (pace.jobs, pace.part) = (pace.finished + count, 0.0));
    }

    fn job_progress(&self, run: usize, fraction: f64) {
        self.runs[run].advance(|pace| {
            pace.first_job_began.get_or_insert_with(Instant::now);
            // Hadoop says 100% before the job's history has been fetched and checked.
            pace.part = fraction.clamp(0.0, 0.95);
        });
    }

    fn job_finished(&self, run: usize, label: &str, duration: Seconds) {
        self.runs[run].advance(|pace| {
            pace.first_job_began.get_or_insert(self.began);
            (pace.finished, pace.part) = (pace.finished + 1, 0.0);
        });
        let Run { bar, pace, .. } = &self.runs[run];
        let Pace { jobs, finished, .. } = *lock(pace);
        bar.set_message(if finished < jobs { "waiting for its turn" } else { "finished" });
        let message = format!("{label} took {duration}");
        tracing::info!(target: ALREADY_SHOWN, "{message}");
        self.print(run, &message);
    }

    fn ended(&self, run: usize, state: &str) {
        self.runs[run].advance(|pace| pace.has_ended = true);
        self.status(run, state);
        // Unlike finishing, this leaves a stopped run's bar where it stopped.
        self.runs[run].bar.abandon();
    }
}

impl Drop for Progress {
    /// What is printed next would begin on the last bar's line, and a later bar would erase it.
    fn drop(&mut self) {
        let shown = !DISPLAY.is_hidden();
        for Run { name, bar, .. } in self.runs.drain(..) {
            let state = bar.message();
            bar.finish_and_clear();
            DISPLAY.remove(&bar);
            if shown {
                print_above_bars(&format!("{name}: {state}"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_moves_from_the_plan_to_the_pace_so_far() {
        let mut pace = Pace { jobs: 10, planned_per_job: Some(Seconds(60.0)), ..Pace::default() };
        assert_eq!(pace.outlook(), "starting, then about 10 min");
        pace.finished = 4;
        assert_eq!(pace.time_left(Seconds(4.0 * 60.0)), Some(Seconds(6.0 * 60.0)));
        assert_eq!(pace.time_left(Seconds(9.0 * 60.0)), Some(Seconds(12.0 * 60.0)));
        pace.has_ended = true;
        assert_eq!(pace.outlook(), "");
    }
}
