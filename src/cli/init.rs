use std::path::{Path, PathBuf};

use serde_json::json;

use super::Product;
use super::run::USUAL_SUITE;
use super::{Ending, Output};
use crate::aws::client::Account;
use crate::cluster::{emr, terraform};
use crate::error::{Error, Result};
use crate::spec::emr::is_cluster_id;
use crate::spec::{BUILT_IN_SUITES, ClusterSpec, yaml};
use crate::warning::Warning;

const SPECS: [(&str, &str); 4] = [
    ("local", include_str!("../../specs/clusters/local.yaml")),
    ("ssh", include_str!("../../specs/clusters/on-prem.yaml")),
    ("ec2", include_str!("../../specs/clusters/ec2.yaml")),
    ("emr", include_str!("../../specs/clusters/emr.yaml")),
];
const BAKEOFF: (&str, &str) = ("bakeoff", include_str!("../../specs/bakeoffs/template.yaml"));

const EXAMPLE: &[u8] = include_bytes!("../../results/advice/histories/rollup-yarn-today.gz");
/// `tests/advise/example.rs` makes these.
const EXAMPLE_LOGS: &[u8] = include_bytes!("../../examples/logs.tar.zst");

/// Write example logs, or a cluster spec, a suite or a bake-off to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff init --example-logs
  bakeoff init old.yaml
  bakeoff init mine.yaml --suite
  bakeoff init new.yaml --from-terraform terraform
  bakeoff init today.yaml --from-emr j-2AXXXXXXGAPLF --region eu-west-1")]
pub struct Args {
    /// The file to write [default: cluster.yaml, suite.yaml or bakeoff.yaml]
    file: Option<PathBuf>,
    /// Who provides the cluster [default: local, or emr with --from-terraform]
    #[arg(long, value_parser = SPECS.map(|(name, _)| name))]
    provider: Option<String>,
    /// Write a copy of this built-in suite in place of a cluster spec [default: standard]
    #[arg(long, num_args = 0..=1, default_missing_value = USUAL_SUITE, conflicts_with = "provider", value_parser = BUILT_IN_SUITES.map(|(name, _)| name))]
    suite: Option<String>,
    /// Write a bake-off file, for `choose`, in place of a cluster spec
    #[arg(long, conflicts_with_all = ["provider", "suite", "from_emr", "from_terraform"])]
    bakeoff: bool,
    /// Write the event log of a small Spark job to try bakeoff on, in place of a cluster spec
    #[arg(long, conflicts_with_all = ["provider", "suite", "bakeoff", "from_emr", "from_terraform"])]
    example: bool,
    /// Write four weeks of made-up Spark logs to try `advise` on, in place of a cluster spec
    #[arg(long, conflicts_with_all = ["provider", "suite", "bakeoff", "example", "from_emr", "from_terraform"])]
    example_logs: bool,
    /// Describe this EMR cluster, and attach to it if it is running
    #[arg(long, value_name = "ID", conflicts_with_all = ["suite", "provider", "from_terraform"])]
    from_emr: Option<String>,
    /// Use the bucket, roles and network of terraform/: its directory, state or JSON outputs
    #[arg(long, value_name = "PATH", conflicts_with = "suite")]
    from_terraform: Option<PathBuf>,
    /// The region of the EMR cluster [default: that of your AWS configuration]
    #[arg(long, requires = "from_emr", value_parser = crate::cli::in_lower_case)]
    region: Option<String>,
    /// The AWS profile that can see the EMR cluster
    #[arg(long, requires = "from_emr")]
    profile: Option<String>,
}

impl Args {
    /// The usual name of the example that was asked for, its bytes and what it is.
    fn example(&self) -> Option<(&'static str, &'static [u8], &'static str)> {
        let real = ("example-log.gz", EXAMPLE, "the log of a real Spark job of four SQL queries");
        let made_up = ("example-logs.tar.zst", EXAMPLE_LOGS, "four weeks of made-up logs from EMR");
        self.example.then_some(real).or(self.example_logs.then_some(made_up))
    }

    pub(super) fn execute(self, output: &Output) -> Result<Ending> {
        let standard = if self.suite.is_some() { "suite.yaml" } else { "cluster.yaml" };
        let standard = if self.bakeoff { "bakeoff.yaml" } else { standard };
        let example = self.example();
        let standard = example.map_or(standard, |(name, ..)| name);
        let path = self.file.clone().unwrap_or_else(|| standard.into());
        if path.exists() {
            return Err(Error::input("it exists already")
                .in_file(&path)
                .remedy("name another file"));
        }
        if let Some((_, bytes, what)) = example {
            output.save_with(&path, Product::TEMPLATE, |file| file.write_all(bytes))?;
            output.result(&json!({"path": path.to_string_lossy(), "warnings": []}), || {
                format!("wrote {}, {what}", path.display())
            })?;
            return Ok(Ending::Done);
        }
        let provider = |standard| self.provider.as_deref().unwrap_or(standard);
        let (text, warnings) = match (&self.from_emr, &self.from_terraform) {
            (Some(id), _) => from_emr(id, &Account { region: self.region, profile: self.profile })?,
            (_, Some(source)) => (from_terraform(source, provider("emr"))?, Vec::new()),
            _ if self.bakeoff => (template(BAKEOFF.0), Vec::new()),
            _ => (template(self.suite.as_deref().unwrap_or(provider("local"))), Vec::new()),
        };
        output.save(&path, Product::TEMPLATE, &text)?;
        output.result(&json!({"path": path.to_string_lossy(), "warnings": warnings}), || {
            format!("wrote {}", path.display())
        })?;
        if self.suite.is_none() && !self.bakeoff {
            let name = path.to_string_lossy();
            let name = shlex::try_quote(&name).unwrap_or_default();
            if self.from_emr.is_some() {
                output.note(&format!("For its monthly bill, try `bakeoff shortlist LOGS --today {name} --deadline 2h`."));
            }
            output.note(&format!("Edit it, and then try `bakeoff plan {name}`."));
        }
        output.warn(&warnings);
        Ok(Ending::Done)
    }
}

fn template(wanted: &str) -> String {
    let templates = SPECS.iter().chain(&BUILT_IN_SUITES).chain([&BAKEOFF]);
    // The schema that a shipped file points to is not beside the copy.
    templates
        .filter(|(name, _)| *name == wanted)
        .flat_map(|(_, text)| text.split_inclusive('\n'))
        .filter(|line| !line.contains("$schema"))
        .collect()
}

fn from_emr(id: &str, account: &Account) -> Result<(String, Vec<Warning>)> {
    if !is_cluster_id(id) {
        return Err(Error::input(format!("`{id}` is not a cluster's id"))
            .remedy("give one such as j-2AXXXXXXGAPLF; `aws emr list-clusters` shows them"));
    }
    let (spec, warnings) = emr::spec_of(account, id)?;
    let heading = match spec.emr.cluster {
        Some(_) => {
            format!("A run uses {id} and never ends it. Without emr.cluster it creates its like.")
        }
        None => format!("A run creates the like of {id}, which has ended."),
    };
    Ok((written(&heading, &spec)?, warnings))
}

fn from_terraform(source: &Path, provider: &str) -> Result<String> {
    let mut spec = ClusterSpec::parse(&template(provider))?;
    if !spec.on_aws() {
        return Err(Error::input("Terraform's outputs serve only the providers emr and ec2")
            .remedy("leave out --provider"));
    }
    terraform::fill(&mut spec, source)?;
    // The template's sizes fit only its own instance type, which is the first thing to be changed.
    spec.containers = Default::default();
    written("Choose the workers and their instance type.", &spec)
}

/// The text of a spec that is sure to load. It takes its name from its file.
fn written(heading: &str, spec: &ClusterSpec) -> Result<String> {
    let keys = yaml::to_text(spec)?.replacen("name: ''\n", "", 1);
    ClusterSpec::parse(&keys)?;
    Ok(format!("# {heading}\n# docs/reference/specs.md lists every key.\n{keys}"))
}
