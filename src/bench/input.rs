//! The files that a run generates.

use std::collections::BTreeMap;

use crate::units::Bytes;

/// Of TeraGen's records, and of lines of text.
pub const RECORD_BYTES: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputFile {
    /// Its place among all files of the run.
    pub number: usize,
    pub records: u64,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// TeraGen's.
    Records,
    Text,
    Sequences,
    Sets,
    Edges,
    Movies,
    /// Movie ratings, from the one numbered `first` on.
    Ratings {
        first: u64,
        users: u64,
    },
    /// What a reduce of the job before wrote; its records are a guess.
    Output,
}

impl Content {
    /// The generator's name for it, and the bytes of a record: exactly, but for the last two.
    pub fn kind(self) -> (&'static str, u64) {
        match self {
            Self::Records => ("records", RECORD_BYTES),
            Self::Text => ("text", RECORD_BYTES),
            Self::Sequences => ("sequences", 48),
            Self::Sets => ("sets", 40),
            Self::Edges => ("edges", 24),
            Self::Movies => ("movies", 1000),
            Self::Ratings { .. } => ("ratings", 10),
            Self::Output => ("records", 10),
        }
    }
}

impl InputFile {
    pub fn size(&self) -> Bytes {
        Bytes(self.records * self.content.kind().1)
    }
}

#[derive(Default)]
pub struct Input {
    pub files: Vec<InputFile>,
    shared: BTreeMap<(Content, Bytes), Vec<InputFile>>,
}

impl Input {
    pub fn add(&mut self, content: Content, size: Bytes) -> InputFile {
        let records = (size.0 / content.kind().1).max(1);
        let file = InputFile { number: self.files.len(), records, content };
        self.files.push(file);
        file
    }

    /// So many files, which other jobs that ask for the like read too.
    pub fn shared(&mut self, content: Content, size: Bytes, count: u32) -> Vec<InputFile> {
        let mut files = self.shared.remove(&(content, size)).unwrap_or_default();
        while files.len() < count as usize {
            files.push(self.add(content, size));
        }
        self.shared.insert((content, size), files.clone());
        files.truncate(count as usize);
        files
    }
}
