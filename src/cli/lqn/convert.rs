use std::path::{Path, PathBuf};

use super::model::{ARCHITECTURE, Loaded, Model};
use crate::cli::Output;
use crate::cli::Product;
use crate::cli::saving::is_standard_output;
use crate::error::{Error, Result};
use crate::lqn::palladio::has_ending;
use crate::lqn::{diagram, lqnx};
use crate::units::counted;

/// Turn a Palladio model or a pipeline into a layered queueing network
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff lqn convert palladio-project/ -o model.json -o model.lqnx -o model.dot
  bakeoff lqn convert specs/architecture/emr-s3.allocation --maps 510 --reduces 170 -o big.lqnx")]
pub struct Args {
    #[command(flatten)]
    model: Model,
    /// Write the network (.lqnx), its diagram (.dot) or the architecture (.json) [default: print the network]
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Vec<PathBuf>,
}

impl Args {
    pub(super) fn execute(self, output: &Output) -> Result<()> {
        let loaded = self.model.load()?;
        self.output.iter().try_for_each(|path| write(path, &loaded, output))?;
        let Loaded { network, warnings, .. } = &loaded;
        let (tasks, entries) = (network.tasks.len(), network.entries().count());
        let files: Vec<String> = self.output.iter().map(|it| it.display().to_string()).collect();
        let text = files.is_empty().then(|| lqnx::write(network));
        let document = serde_json::json!({
            "model": network.name, "tasks": tasks, "entries": entries,
            "files": files, "lqnx": text, "warnings": warnings,
        });
        let wrote = || {
            format!(
                "Wrote {} with {} to {}.",
                counted(tasks, "task"),
                counted(entries, "entry"),
                files.join(", ")
            )
        };
        output.result(&document, || text.unwrap_or_else(wrote))?;
        output.warn(warnings);
        Ok(())
    }
}

fn write(path: &Path, loaded: &Loaded, output: &Output) -> Result<()> {
    match &loaded.architecture {
        _ if has_ending(path, "lqnx") || is_standard_output(path) => {
            output.save(path, Product::NETWORK, &lqnx::write(&loaded.network))
        }
        _ if has_ending(path, "dot") => {
            output.save(path, Product::DIAGRAM, &diagram::dot(&loaded.network))
        }
        Some(architecture) if has_ending(path, "json") => {
            output.save_with(path, Product::ARCHITECTURE, |file| {
                ARCHITECTURE.write(file, architecture)
            })
        }
        _ => Err(Error::input("the model cannot be written with this ending")
            .in_file(path)
            .remedy("use .lqnx or .dot, or .json for a Palladio model or a pipeline")),
    }
}
