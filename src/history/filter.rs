//! Which jobs the user wants.

use globset::{GlobBuilder, GlobMatcher};

use super::Naming;
use crate::trace::{Engine, Job, RecurringJob, plain_text};
use crate::units::EpochMillis;

/// MapReduce lists 50 characters of a name, in which any but a letter or a digit may count three times.
const LISTED_NAME: usize = 15;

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
    /// `--name` also matches the names that this gives.
    #[command(flatten)]
    pub naming: Naming,
}

impl Filter {
    pub fn admits_name(&self, name: &str) -> bool {
        self.name.is_empty() || self.name.iter().any(|pattern| pattern.matches(name))
    }

    fn admits_recurring(&self, job: &RecurringJob) -> bool {
        job.only_run.is_none() && self.admits_name(&job.name)
    }

    /// Whether it asks about more than a job's name.
    pub fn needs_histories(&self) -> bool {
        self.since.or(self.until).is_some() || self.user.len() + self.queue.len() > 0
    }

    pub fn is_empty(&self) -> bool {
        self.name.is_empty() && !self.needs_histories() && self.naming.is_default()
    }

    pub fn period(&self) -> (Option<EpochMillis>, Option<EpochMillis>) {
        (self.since, self.until)
    }

    /// The same, for jobs of any time.
    pub fn at_any_time(&self) -> Self {
        Self { since: None, until: None, ..self.clone() }
    }

    /// The user and the queue, where there is one of each and it is no pattern.
    pub fn exact_names(&self) -> Vec<(&'static str, String)> {
        let exact = |(key, patterns): (&'static str, &Vec<Pattern>)| match &patterns[..] {
            [Pattern(_, text)] if !text.contains(['*', '?']) => Some((key, text.clone())),
            _ => None,
        };
        [("user", &self.user), ("queue", &self.queue)].into_iter().filter_map(exact).collect()
    }

    /// For a job as a server lists it. Spark's list has no queues, and MapReduce's cuts names short.
    pub fn may_admit(&self, listed: &Job) -> bool {
        let mut known = self.clone();
        if listed.queue.is_none() {
            known.queue.clear();
        }
        let may_be_cut = listed.engine != Engine::Spark
            && listed.name.as_ref().is_none_or(|it| it.len() > LISTED_NAME);
        if may_be_cut || !self.naming.is_default() || listed.recurring().only_run.is_some() {
            known.name.clear();
        }
        known.admits(listed)
    }

    pub fn admits(&self, job: &Job) -> bool {
        let any = |patterns: &[Pattern], texts: &[Option<&str>]| {
            let is_matched = |text: &&str| patterns.iter().any(|pattern| pattern.matches(text));
            patterns.is_empty() || texts.iter().flatten().any(is_matched)
        };
        let queue = job.queue.as_deref().map(|queue| queue.strip_prefix("root.").unwrap_or(queue));
        self.since.is_none_or(|since| job.submitted.is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| job.submitted.is_some_and(|time| time < until))
            && (any(&self.name, &[job.name.as_deref(), Some(&job.id)])
                || self.admits_recurring(&job.recurring()))
            && any(&self.user, &[job.user.as_deref()])
            && any(&self.queue, &[queue, queue.map(|queue| format!("root.{queue}")).as_deref()])
    }
}

/// Job names are full of brackets and braces, so only `*` and `?` are special.
#[derive(Clone)]
pub struct Pattern(GlobMatcher, String);

impl Pattern {
    pub fn text(&self) -> &str {
        &self.1
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text) || self.0.is_match(plain_text(text))
    }
}

pub fn pattern(text: &str) -> Result<Pattern, globset::Error> {
    let escaped = globset::escape(text).replace("[*]", "*").replace("[?]", "?");
    let glob = GlobBuilder::new(&escaped).case_insensitive(true).backslash_escape(false).build()?;
    Ok(Pattern(glob.compile_matcher(), text.to_owned()))
}

fn instant(text: &str) -> Result<EpochMillis, String> {
    crate::units::moment(text).map(|time| EpochMillis(time.as_millisecond()))
}
