//! What the driver answers: lines of a word and its value.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};

pub const FILE: &str = "replies";

#[derive(Default)]
pub struct Replies(pub String);

impl Replies {
    /// The replies to a request that was served, or that was given up for a lost node.
    pub fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(FILE);
        let bytes = fs::read(&path).map_err(|error| {
            Error::infrastructure(format!("the driver left no replies: {error}"))
        })?;
        let replies = Self(String::from_utf8_lossy(&bytes).into_owned());
        if replies.all("done").chain(replies.all("lost")).next().is_some() {
            return Ok(replies);
        }
        let cause = replies.all("failed").next().unwrap_or("the driver ended before the job did");
        Err(Error::infrastructure(cause))
    }

    pub fn all<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let split = |line: &'a str| line.split_once(' ').unwrap_or((line, ""));
        self.0.lines().map(split).filter(move |(first, _)| *first == word).map(|(_, value)| value)
    }

    pub fn every<T: FromStr>(&self, word: &str) -> Vec<T> {
        self.all(word).filter_map(|value| value.parse().ok()).collect()
    }

    pub fn one<T: FromStr>(&self, word: &str) -> Result<T> {
        let value = self.all(word).next().and_then(|value| value.parse().ok());
        value.ok_or_else(|| Error::infrastructure(format!("the cluster did not report `{word}`")))
    }
}
