//! The generated data that Spark's benchmarks and applications read.

use crate::bench::{Recipe, Step};
use crate::spec::{Program, SparkKind};

pub(super) const DIRECTORY: &str = "bakeoff/tables";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Table {
    pub is_text: bool,
    pub files: usize,
    pub rows_in_a_file: u64,
}

impl Table {
    /// Those that a step reads.
    pub(super) fn of(step: &Step) -> Vec<Self> {
        use Program::*;
        let mut formats: Vec<bool> = match &step.recipe {
            Recipe::SparkBenchmark(kinds) => {
                let is_text = |kind| matches!(kind, SparkKind::TextScan | SparkKind::Python);
                kinds.iter().copied().map(is_text).collect()
            }
            Recipe::SparkApplication(program) => {
                vec![!matches!(program, SelfJoin | AdjList | HistMovies | HistRatings | KMeans)]
            }
            _ => Vec::new(),
        };
        formats.sort_unstable();
        formats.dedup();
        let files = step.files.len();
        let table = |is_text| Self { is_text, files, rows_in_a_file: step.files[0].records };
        formats.into_iter().map(table).collect()
    }

    pub(super) fn rows(self) -> u64 {
        self.files as u64 * self.rows_in_a_file
    }

    /// What the programs call it.
    pub(super) fn view(self) -> &'static str {
        if self.is_text { "lines" } else { "facts" }
    }

    /// Below the directory of tables.
    pub(super) fn name(self) -> String {
        format!("{}-{}x{}", self.view(), self.files, self.rows_in_a_file)
    }

    pub(super) fn declaration(self) -> String {
        let (columns, format) = match self.is_text {
            true => ("value STRING", "text"),
            false => ("id BIGINT, key BIGINT, amount DOUBLE, note STRING", "parquet"),
        };
        let (view, name) = (self.view(), self.name());
        format!(
            "CREATE TEMPORARY VIEW {view} ({columns}) USING {format} \
             OPTIONS (path '{{input}}/{name}');\n"
        )
    }
}
