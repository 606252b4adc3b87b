//! The user's own rule for which runs are one recurring job.

use regex::Regex;

use crate::error::{Error, Result};
use crate::spec::secrets::is_secret;
use crate::trace::{Job, plain_text, recurring_name};

#[derive(Clone, Default, clap::Args)]
pub struct Naming {
    /// Runs are one job if this regular expression captures the same text in their names, such as
    /// '^(load_[a-z]+)'; may be repeated [default: names that differ only in dates and ids]
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    job_pattern: Vec<Regex>,
    /// The Spark property or Databricks cluster tag that names each run's job [default: spark.bakeoff.job]
    #[arg(long, value_name = "NAME", value_parser = property)]
    job_property: Option<String>,
}

impl Naming {
    pub fn is_default(&self) -> bool {
        self.job_pattern.is_empty() && self.job_property.is_none()
    }

    pub fn property(&self) -> Option<&str> {
        self.job_property.as_deref()
    }

    /// Differs between rules that could name a job differently.
    pub fn fingerprint(&self) -> String {
        format!("{:?} {:?}", self.job_pattern, self.job_property)
    }

    /// The part of the rule that only a reader of the log itself can apply.
    pub fn without_patterns(&self) -> Self {
        Self { job_pattern: Vec::new(), ..self.clone() }
    }

    /// Gives the job the name that a pattern captures. Its reader has looked for the property.
    pub fn apply(&self, job: &mut Job) {
        let names = [&job.given_name, &job.service_name, &job.name];
        let captured = names.into_iter().flatten().find_map(|name| self.captured(name));
        job.given_name = captured.or(job.given_name.take());
    }

    /// The recurring job's name for a run of which only a name is known.
    pub fn of_name(&self, name: &str) -> String {
        self.captured(name).unwrap_or_else(|| recurring_name(name))
    }

    /// A misspelt rule would otherwise group runs in the very way that the user wanted to avoid.
    pub fn require_use(&self, has_named_a_job: bool) -> Result<()> {
        match &self.job_property {
            _ if has_named_a_job || self.is_default() => Ok(()),
            Some(name) => Err(Error::input(format!("no job has the property `{name}`")).remedy(
                "check its spelling. A workload file has it only if `import` was given --job-property too",
            )),
            None => Err(Error::input("--job-pattern matches no job's name")
                .remedy("run `bakeoff inspect` without it to see the names")),
        }
    }

    /// The groups of the first pattern that matches, or all that it matches if it has none.
    fn captured(&self, name: &str) -> Option<String> {
        if self.job_pattern.is_empty() {
            return None;
        }
        let name = plain_text(name);
        let found = self.job_pattern.iter().find_map(|pattern| pattern.captures(&name))?;
        let groups = found.iter().skip(usize::from(found.len() > 1)).flatten();
        let text = plain_text(&Vec::from_iter(groups.map(|group| group.as_str())).join(" "));
        (!text.is_empty()).then_some(text)
    }
}

fn property(name: &str) -> Result<String, &'static str> {
    if is_secret(&format!("{name}=")) {
        return Err("it seems to hold a secret, and a job's name is printed and stored");
    }
    Ok(name.trim().to_owned())
}
