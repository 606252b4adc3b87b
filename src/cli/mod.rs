//! The command line: one thin file for each command.

mod advise;
mod agent;
mod asking;
mod changes;
mod check;
mod choose;
mod compare;
mod completions;
mod demo;
mod doctor;
mod fit;
mod gc;
mod help;
mod import;
mod init;
mod inspect;
mod lqn;
mod night;
mod output;
mod plan;
mod predict;
mod prices;
mod publish;
#[cfg(test)]
mod reference;
mod report;
mod resume;
mod run;
mod saving;
mod schema;
mod shortlist;
mod size;
mod sources;
mod spending;
mod tailor;
#[cfg(test)]
mod tests;
mod tune;
mod validate;

use std::any::TypeId;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::address;
use crate::cluster::interrupt;
use crate::error::Result;
use crate::log;
use crate::report::progress;
use output::Output;
use saving::{Inputs, Product};

/// Tells you how long your Spark and Hadoop jobs would take on other clusters, and what they would cost.
#[derive(Parser)]
#[command(name = "bakeoff", version)]
#[command(after_help = "Examples:
  bakeoff advise s3://logs/spark/ --write advice/
  bakeoff shortlist spark-logs/ --from m5.xlarge --deadline 2h
  bakeoff choose bakeoff.yaml

Exit codes: 0 done, 1 a failure, 2 bad input, 3 the answer is no, 4 inconclusive, 5 not all released.")]
struct Cli {
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
    /// Say what is read, what is asked of clusters and services, and why bakeoff waits
    #[arg(long, short, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Advise(advise::Args),
    Demo(demo::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Plan(plan::Args),
    Run(run::Args),
    Resume(resume::Args),
    Gc(gc::Args),
    Fit(fit::Args),
    Inspect(inspect::Args),
    Import(import::Args),
    Tailor(tailor::Args),
    Night(night::Args),
    Predict(predict::Args),
    Size(size::Args),
    Shortlist(shortlist::Args),
    Tune(tune::Args),
    Choose(choose::Args),
    Compare(compare::Args),
    Check(check::Args),
    Publish(publish::Args),
    Report(report::Args),
    Validate(validate::Args),
    Lqn(lqn::Args),
    Prices(prices::Args),
    Agent(agent::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

/// How a command that did not fail ended. The values are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    Done = 0,
    /// The result says what is missing.
    Failed = 1,
    /// The answer is no: a regression, or a deadline out of reach.
    No = 3,
    Inconclusive = 4,
    /// Results are saved, but something could not be released.
    Unreleased = 5,
}

impl Command {
    fn execute(self, output: &Output) -> Result<Ending> {
        match self {
            Self::Advise(args) => args.execute(output),
            Self::Demo(args) => args.execute(output),
            Self::Init(args) => args.execute(output),
            Self::Doctor(args) => args.execute(output),
            Self::Plan(args) => args.execute(output),
            Self::Run(args) => args.execute(output),
            Self::Resume(args) => args.execute(output),
            Self::Gc(args) => args.execute(output),
            Self::Fit(args) => args.execute(output),
            Self::Agent(args) => args.execute(output),
            Self::Schema(args) => args.execute(output),
            Self::Inspect(args) => args.execute(output),
            Self::Import(args) => args.execute(output),
            Self::Tailor(args) => args.execute(output),
            Self::Night(args) => args.execute(output),
            Self::Predict(args) => args.execute(output),
            Self::Size(args) => args.execute(output),
            Self::Shortlist(args) => args.execute(output),
            Self::Tune(args) => args.execute(output),
            Self::Choose(args) => args.execute(output),
            Self::Compare(args) => args.execute(output),
            Self::Check(args) => args.execute(output),
            Self::Publish(args) => args.execute(output),
            Self::Report(args) => args.execute(output),
            Self::Completions(args) => args.execute(output),
            Self::Validate(args) => args.execute(output),
            Self::Lqn(args) => args.execute(output),
            Self::Prices(args) => args.execute(output),
        }
    }
}

fn in_lower_case(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.trim().to_lowercase())
}

/// Any path may be an address with a credential in it.
fn concealing_addresses(command: clap::Command) -> clap::Command {
    let conceal = |argument: clap::Arg| match argument.get_value_parser().type_id()
        == TypeId::of::<PathBuf>()
    {
        true => argument.value_parser(PathBufValueParser::new().map(address::conceal)),
        false => argument,
    };
    command.mut_args(conceal).mut_subcommands(concealing_addresses)
}

/// Runs the command that the process's arguments name, and returns its exit code.
pub fn main() -> ExitCode {
    let parsed = help::grouped(concealing_addresses(Cli::command())).try_get_matches();
    let (cli, inputs) =
        match parsed.and_then(|it| Ok((Cli::from_arg_matches(&it)?, Inputs::of(&it)))) {
            Ok(parsed) => parsed,
            Err(usage) => {
                let wants_json = std::env::args_os().any(|word| word == "--json");
                return ExitCode::from(Output::new(wants_json, Inputs::none()).usage(&usage));
            }
        };
    log::start(cli.verbose, progress::print_above_bars);
    tracing::info!("bakeoff {}", env!("CARGO_PKG_VERSION"));
    let output = Output::new(cli.json, inputs);
    match interrupt::listen().and_then(|()| cli.command.execute(&output)) {
        Ok(ending) => ExitCode::from(ending as u8),
        Err(error) => ExitCode::from(output.fail(&error)),
    }
}
