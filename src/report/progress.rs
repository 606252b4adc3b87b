//! Progress of runs: a bar for each on a terminal, and a plain log anywhere else.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::text::printable;
use crate::campaign::measure::Observer;
use crate::units::Seconds;

const TICKS_PER_JOB: u64 = 100;

pub struct Progress {
    began: Instant,
    display: MultiProgress,
    bars: Vec<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        Self { began: Instant::now(), display: MultiProgress::new(), bars: Vec::new() }
    }

    fn log(&self, run: usize, message: &str) {
        let elapsed = self.began.elapsed().as_secs();
        let line = format!(
            "[{}:{:02}] {}: {message}",
            elapsed / 60,
            elapsed % 60,
            self.bars[run].prefix()
        );
        self.display.suspend(|| {
            let _ = writeln!(std::io::stderr(), "{line}");
        });
    }

    fn whole_jobs(&self, run: usize) -> u64 {
        self.bars[run].position() / TICKS_PER_JOB * TICKS_PER_JOB
    }
}

impl Observer for Progress {
    fn begin(&mut self, platforms: &[(&str, usize)]) {
        let style =
            ProgressStyle::with_template("{prefix:12} {bar:30} {percent:>3}% {elapsed:>4} {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
        for (name, jobs) in platforms {
            let bar = self.display.add(ProgressBar::new(*jobs as u64 * TICKS_PER_JOB));
            bar.set_style(style.clone());
            bar.set_prefix(printable(name));
            if !self.display.is_hidden() {
                bar.enable_steady_tick(Duration::from_secs(1));
            }
            self.bars.push(bar);
        }
    }

    fn status(&self, run: usize, message: &str) {
        self.bars[run].set_message(printable(message));
        if self.display.is_hidden() {
            self.log(run, &printable(message));
        }
    }

    fn jobs_left(&self, run: usize, count: usize) {
        self.bars[run].set_length(self.whole_jobs(run) + count as u64 * TICKS_PER_JOB);
    }

    fn job_progress(&self, run: usize, fraction: f64) {
        let ticks = ((fraction * TICKS_PER_JOB as f64) as u64).min(TICKS_PER_JOB - 1);
        self.bars[run].set_position(self.whole_jobs(run) + ticks);
    }

    fn job_finished(&self, run: usize, label: &str, duration: Seconds) {
        self.bars[run].set_position(self.whole_jobs(run) + TICKS_PER_JOB);
        self.bars[run].set_message("waiting for its turn");
        self.log(run, &format!("{label} took {duration}"));
    }
}
