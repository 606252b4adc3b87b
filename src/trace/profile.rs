//! The phase durations of every task of a run.

use super::{TaskKind, Work};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub rows: Vec<ProfileRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProfileRow {
    pub benchmark: String,
    /// Which repeat of the benchmark, from 1.
    pub repeat: u32,
    pub task: String,
    pub kind: TaskKind,
    pub work: Work,
}

impl ProfileRow {
    /// What the name of a row begins with that stands for the mean task of one of Spark's stages.
    pub const SPARK_STAGE: &str = "spark stage ";

    pub fn is_sparks(&self) -> bool {
        self.task.starts_with(Self::SPARK_STAGE)
    }
}
