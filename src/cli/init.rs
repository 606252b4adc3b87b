use std::path::PathBuf;

use serde_json::json;

use super::{Ending, Output};
use crate::error::{Error, Result};
use crate::spec::BUILT_IN_SUITES;
use crate::store::file;

const SPECS: [(&str, &str); 3] = [
    ("local", include_str!("../../specs/clusters/local.yaml")),
    ("ssh", include_str!("../../specs/clusters/on-prem.yaml")),
    ("emr", include_str!("../../specs/clusters/emr.yaml")),
];
const BAKEOFF: (&str, &str) = ("bakeoff", include_str!("../../specs/bakeoffs/template.yaml"));

/// Write a cluster spec, a suite or a bake-off to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bakeoff init old.yaml\n  bakeoff init mine.yaml --suite full")]
pub struct Args {
    /// The file to write [default: cluster.yaml, suite.yaml or bakeoff.yaml]
    file: Option<PathBuf>,
    #[arg(long, default_value = "local", value_parser = SPECS.map(|(name, _)| name))]
    /// Who provides the cluster
    provider: String,
    /// Write a copy of this built-in suite in place of a cluster spec
    #[arg(long, conflicts_with = "provider", value_parser = BUILT_IN_SUITES.map(|(name, _)| name))]
    suite: Option<String>,
    /// Write a bake-off file, for `choose`, in place of a cluster spec
    #[arg(long, conflicts_with_all = ["provider", "suite"])]
    bakeoff: bool,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let wanted = self.suite.as_ref().unwrap_or(&self.provider);
        let wanted = if self.bakeoff { BAKEOFF.0 } else { wanted };
        let templates = SPECS.iter().chain(&BUILT_IN_SUITES).chain([&BAKEOFF]);
        let templates = templates.filter(|(name, _)| *name == wanted);
        // The schema that a shipped file points to is not beside the copy.
        let text: String = templates
            .flat_map(|(_, text)| text.split_inclusive('\n'))
            .filter(|line| !line.contains("$schema"))
            .collect();
        let standard = if self.suite.is_some() { "suite.yaml" } else { "cluster.yaml" };
        let standard = if self.bakeoff { "bakeoff.yaml" } else { standard };
        let path = self.file.unwrap_or_else(|| standard.into());
        if path.exists() {
            return Err(Error::input("it exists already")
                .in_file(&path)
                .remedy("name another file"));
        }
        file::write(&path, text)?;
        output.result(&json!({"path": path.to_string_lossy()}), || {
            format!("wrote {}", path.display())
        })?;
        Ok(Ending::Done)
    }
}
