//! Progress of a long search: a counter on a terminal, and a line now and then anywhere else.

use crate::units::stating;
use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::progress::print_above_bars;

/// A search that ends sooner shows nothing.
const ON_A_TERMINAL: Duration = Duration::from_secs(1);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

static SEARCH: Mutex<Option<Searching>> = Mutex::new(None);

pub struct Searching {
    candidates: u64,
    /// When it began, or last wrote a line.
    since: Instant,
    counter: Option<ProgressBar>,
}

impl Searching {
    pub fn note_candidate() {
        let mut search = SEARCH.lock().unwrap_or_else(PoisonError::into_inner);
        let search = search.get_or_insert_with(|| Self {
            candidates: 0,
            since: Instant::now(),
            counter: None,
        });
        search.candidates += 1;
        let text = || {
            format!(
                "searching: {} been predicted so far",
                stating(search.candidates, "cluster", "has")
            )
        };
        if std::io::stderr().is_terminal() {
            if search.since.elapsed() > ON_A_TERMINAL {
                let text = text();
                search.counter.get_or_insert_with(ProgressBar::new_spinner).set_message(text);
            }
        } else if search.since.elapsed() > BETWEEN_LINES {
            print_above_bars(&text());
            search.since = Instant::now();
        }
    }

    /// Takes the counter off the terminal, before anything else is printed.
    pub fn end() {
        let ended = SEARCH.lock().unwrap_or_else(PoisonError::into_inner).take();
        ended.and_then(|search| search.counter).inspect(ProgressBar::finish_and_clear);
    }
}
