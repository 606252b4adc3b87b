//! Which jobs the user wants.

use globset::{GlobBuilder, GlobMatcher};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::trace::Job;
use crate::units::EpochMillis;

/// A job passes if it meets every condition that is set, and any pattern of each list.
#[derive(Clone, Default, clap::Args)]
pub struct Filter {
    /// Only jobs submitted at or after this time: 2024-05-31 or 2024-05-31T22:00 in UTC, or
    /// with an offset such as +02:00
    #[arg(long, value_name = "TIME", value_parser = instant)]
    since: Option<EpochMillis>,
    /// Only jobs submitted before this time
    #[arg(long, value_name = "TIME", value_parser = instant)]
    until: Option<EpochMillis>,
    /// Only jobs whose name or identifier matches, such as 'etl-*'; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    name: Vec<Pattern>,
    /// Only this user's jobs; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    user: Vec<Pattern>,
    /// Only this queue's jobs, with or without `root.`; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    queue: Vec<Pattern>,
}

impl Filter {
    pub fn admits_name(&self, name: &str) -> bool {
        self.name.is_empty() || self.name.iter().any(|pattern| pattern.matches(name))
    }

    /// Whether it asks about more than a job's name.
    pub fn needs_histories(&self) -> bool {
        self.since.or(self.until).is_some() || self.user.len() + self.queue.len() > 0
    }

    pub fn admits(&self, job: &Job) -> bool {
        let any = |patterns: &[Pattern], texts: &[Option<&str>]| {
            let is_matched = |text: &&str| patterns.iter().any(|pattern| pattern.matches(text));
            patterns.is_empty() || texts.iter().flatten().any(is_matched)
        };
        let queue = job.queue.as_deref().map(|queue| queue.strip_prefix("root.").unwrap_or(queue));
        self.since.is_none_or(|since| job.submitted.is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| job.submitted.is_some_and(|time| time < until))
            && any(&self.name, &[job.name.as_deref(), Some(&job.id)])
            && any(&self.user, &[job.user.as_deref()])
            && any(&self.queue, &[queue, queue.map(|queue| format!("root.{queue}")).as_deref()])
    }
}

/// Job names are full of brackets and braces, so only `*` and `?` are special.
#[derive(Clone)]
struct Pattern(GlobMatcher);

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

fn pattern(text: &str) -> Result<Pattern, globset::Error> {
    let escaped = globset::escape(text).replace("[*]", "*").replace("[?]", "?");
    let glob = GlobBuilder::new(&escaped).case_insensitive(true).backslash_escape(false).build()?;
    Ok(Pattern(glob.compile_matcher()))
}

fn instant(text: &str) -> Result<EpochMillis, String> {
    let in_utc = |_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?);
    match text.parse::<Timestamp>().or_else(in_utc) {
        Ok(time) => Ok(EpochMillis(time.as_millisecond())),
        Err(_) => {
            Err("write it like 2024-05-31, 2024-05-31T22:00 or 2024-05-31T22:00+02:00".into())
        }
    }
}
