//! A user's own job, as a suite names it.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secrets::is_secret;
use super::sections::is_default;
use super::suite::{MAX_TASKS, distinct};
use super::yaml::{Invalid, require};
use crate::units::{Seconds, Share, Written};

const LONGEST_NAME: usize = 60;

/// A jar with its arguments, or the commands of a Streaming job. Paths are relative to the suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnJob {
    pub name: String,
    /// A file or directory here, or a URI that every cluster can read.
    pub input: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub jar: Option<PathBuf>,
    /// What follows the jar in `hadoop jar`, with {input} and {output} for the two paths.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mapper: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub combiner: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reducer: Option<String>,
    /// What the commands need in their working directory.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<PathBuf>,
    /// For Streaming: 1 with a reducer and otherwise 0, if left out. A jar may set its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reduces: Option<u32>,
    /// Run it on this part of the input only, and give the model its own factors.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sample: Option<Written<Share>>,
    /// The names, with * for any text, under which histories know this job.
    #[serde(default, skip_serializing_if = "is_default")]
    pub matches: Option<String>,
    /// Roughly how long it takes on all of its input, for `plan` and a rented cluster's deadline.
    #[serde(default = "ten_minutes")]
    pub time: Written<Seconds>,
}

fn ten_minutes() -> Written<Seconds> {
    Written(Seconds(600.0))
}

impl OwnJob {
    /// `None` for a URI.
    pub fn local_input(&self) -> Option<&Path> {
        (!self.input.contains("://")).then(|| Path::new(&self.input))
    }

    pub(super) fn place_beside(&mut self, suite: &Path) {
        let beside = |named: &Path| super::cluster::beside(suite, named);
        if let Some(input) = self.local_input() {
            self.input = beside(input).display().to_string();
        }
        self.jar.iter_mut().chain(&mut self.files).for_each(|named| *named = beside(named));
    }

    /// What is uploaded under its name.
    pub(super) fn uploads(&self) -> impl PartialEq {
        (&self.input, &self.jar, &self.files)
    }

    pub(super) fn check(&self) -> Result<(), Invalid> {
        let Self { name, input, jar, arguments, mapper, combiner, reducer, files, .. } = self;
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.len() <= LONGEST_NAME
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let remedy = "write up to 60 letters, digits, - and _, beginning with a letter";
        require(is_plain, "jobs.name", "it will be the name of a directory", remedy)?;
        let check = |holds, keys, cause: &str, remedy| {
            require(holds, keys, &format!("in `{name}`, {cause}"), remedy)
        };
        check(!input.trim().is_empty(), "jobs.input", "it is empty", "give a path or a URI")?;
        let either = jar.is_some() != mapper.is_some();
        check(either, "jobs", "there must be a `jar` or a `mapper`", "give one of the two")?;
        let commands = || [mapper, combiner, reducer].into_iter().flatten();
        let is_unmixed = match jar {
            Some(_) => commands().next().is_none() && files.is_empty(),
            None => arguments.is_empty(),
        };
        let remedy = "a jar takes `arguments`; a mapper takes `combiner`, `reducer` and `files`";
        check(is_unmixed, "jobs", "keys of a jar and of Streaming are mixed", remedy)?;
        let written = commands().all(|command| !command.trim().is_empty());
        check(written, "jobs", "a command is empty", "leave it out")?;
        let is_public = !arguments.iter().chain(commands()).any(|text| is_secret(text));
        let remedy = "a run stores its suite; set it under the spec's hadoop.properties instead";
        check(is_public, "jobs", "an argument or command seems to hold a secret", remedy)?;
        let has = |mark| arguments.iter().any(|argument| argument.contains(mark));
        check(
            jar.is_none() || has("{input}") && has("{output}"),
            "jobs.arguments",
            "they lack {input} or {output}",
            "write a list such as [com.example.Main, \"{input}\", \"{output}\"], with the quotes",
        )?;
        let names: Vec<_> = files.iter().map(|file| file.file_name()).collect();
        check(distinct(&names), "jobs.files", "two files have one name", "rename one")?;
        let least = u32::from(reducer.is_some());
        let counted = self.reduces.is_none_or(|count| (least..=MAX_TASKS).contains(&count));
        check(counted, "jobs.reduces", "it is out of range", "write 1 to 10000")
    }
}
