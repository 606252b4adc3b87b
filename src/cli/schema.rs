use schemars::schema_for;

use super::{Ending, Output};
use crate::error::Result;
use crate::spec::bakeoff::BakeoffFile;
use crate::spec::{ClusterSpec, Suite};

/// Print the JSON Schema of a kind of YAML file, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bakeoff schema cluster > cluster.schema.json")]
pub struct Args {
    /// The kind of file
    kind: Kind,
}

#[derive(Clone, clap::ValueEnum)]
enum Kind {
    Cluster,
    Suite,
    Bakeoff,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let schema = match self.kind {
            Kind::Cluster => schema_for!(ClusterSpec),
            Kind::Suite => schema_for!(Suite),
            Kind::Bakeoff => schema_for!(BakeoffFile),
        };
        output.result(&schema, || format!("{:#}", schema.as_value()))?;
        Ok(Ending::Done)
    }
}
