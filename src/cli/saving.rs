//! The one way in which a command writes a file that the user named, so that nothing is lost.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use regex::Regex;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::history::{Input, Kind};
use crate::store::file;

/// The arguments that name what a command writes.
const OUTPUTS: [&str; 6] = ["out", "write", "output", "junit", "markdown", "bencher"];
/// Room for the comments that somebody may have put above a file's first key.
const HEAD: u64 = 64 << 10;

/// A kind of file that commands write. It replaces only a file of the same kind.
#[derive(Clone, Copy)]
pub struct Product {
    name: &'static str,
    /// A regular expression that the start of such a file matches, and that of no other program's.
    form: &'static str,
    /// It is meant for editing, so an earlier one is replaced only if it is as it was written.
    pub is_editable: bool,
    is_forced: bool,
    /// For a name that another kind of file has.
    remedy: &'static str,
}

impl Product {
    pub const WORKLOAD: Self = Self::new("a workload file", r#"^\{"format":"workload""#);
    pub const MODEL: Self = Self::new("a model", r#"^\{\s*"format":\s*"bakeoff-model""#);
    pub const ARCHITECTURE: Self =
        Self::new("an architecture", r#"^\{\s*"format":\s*"bakeoff-architecture""#);
    pub const PAGE: Self = Self {
        remedy: "give -o a new name that ends in .html",
        ..Self::new("a report", r"^<!DOCTYPE html>.*<title>bakeoff: ")
    };
    pub const JUNIT: Self =
        Self::new("a JUnit file", r#"^<\?xml[^>]*>\s*<testsuites>\s*<testsuite name="bakeoff"#);
    pub const MARKDOWN: Self = Self::new("a summary", r"^## bakeoff\\?: ");
    pub const BENCHER: Self = Self::new(
        "a file for Bencher",
        r#"^\{(\}\s*$|\n  ".*": \{\n    "latency": \{\n      "value")"#,
    );
    pub const NETWORK: Self = Self::new(
        "a layered queueing network",
        r#"^<\?xml[^>]*>\n<lqn-model name="[^"]*">\s*<solver-params [^>]*conv_val="0.00001" it_limit="50" underrelax_coeff="0.9"/>"#,
    );
    pub const DIAGRAM: Self =
        Self::new("a diagram", r"^digraph .*\{\n  compound=true; node \[shape=box\];");

    pub const NIGHT: Self = Self::new("a night", r"(?m)^night:").for_editing();
    pub const SUITE: Self =
        Self::new("a suite", r"(?m)^(repeats|benchmarks|input_sizes):").for_editing();
    pub const PIPELINE: Self = Self::new("a pipeline", r"(?m)^rounds:").for_editing();
    pub const PRICES: Self =
        Self::new("a price file", r"^.*instance_type.*vcpus.*usd_per_hour").for_editing();
    /// What `init` writes, which replaces nothing.
    pub const TEMPLATE: Self = Self::new("a template", r"^$").for_editing();

    const fn new(name: &'static str, form: &'static str) -> Self {
        Self {
            name,
            form,
            is_editable: false,
            is_forced: false,
            remedy: "give the result another name",
        }
    }

    const fn for_editing(self) -> Self {
        Self { is_editable: true, ..self }
    }

    /// With `--force`, edits are given up.
    pub fn forced(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    fn is_at(self, path: &Path) -> Result<bool> {
        let mut head = Vec::new();
        let read = File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head));
        read.map_err(|error| Error::unreadable(path, error))?;
        let form = Regex::new(self.form).expect("tests compile every form");
        // An archive may hold such a file's text, but never without bytes of zero.
        Ok(!head.contains(&0) && form.is_match(&String::from_utf8_lossy(&head)))
    }
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

/// The files and directories that the command line names, apart from its outputs.
pub struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub fn of(matches: &ArgMatches) -> Self {
        let levels = std::iter::successors(Some(matches), |it| Some(it.subcommand()?.1));
        let values = levels.flat_map(|level| {
            let ids = level.ids().map(clap::Id::as_str).filter(|id| !OUTPUTS.contains(id));
            let typed = ids.filter_map(|id| level.try_get_many::<PathBuf>(id).ok()?);
            typed.flatten()
        });
        Self(values.filter_map(|path| path.canonicalize().ok()).collect())
    }

    pub fn none() -> Self {
        Self(Vec::new())
    }

    /// Fails if writing there would lose something.
    pub fn spare(&self, path: &Path, product: Product) -> Result<()> {
        if path.is_dir() {
            return Err(Error::input("it is a directory").in_file(path).remedy("name a file"));
        }
        let is_taken = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0);
        let Some(full) = path.canonicalize().ok().filter(|_| is_taken) else { return Ok(()) };
        let refusal = |cause: &str, remedy| Err(Error::input(cause).in_file(path).remedy(remedy));
        if self.0.contains(&full) {
            refusal("the result would replace this input", "give the result another name")
        } else if !product.is_at(path)? {
            let other = match holds_measurements(path) {
                true => "history or measurement".to_owned(),
                false => format!("file, which is not {} that bakeoff wrote", product.name),
            };
            refusal(&format!("the result would replace this {other}"), product.remedy)
        } else if product.is_editable && !product.is_forced && !is_as_written(path) {
            refusal(
                "it has been edited, or was not written here, and replacing it would lose that",
                "give the result another name, or add --force",
            )
        } else {
            Ok(())
        }
    }
}

fn holds_measurements(path: &Path) -> bool {
    let input = File::open(path).ok().and_then(|file| Input::open(Box::new(file)).ok());
    input.is_some_and(|input| !matches!(Kind::of(input.pending()), Kind::Foreign(_)))
}

/// An empty file in the cache, named after the contents. A checksum in the file itself would get in
/// the way of the programs that read it.
fn receipt(path: &Path) -> Option<PathBuf> {
    let mut digest = Sha256::new();
    io::copy(&mut File::open(path).ok()?, &mut digest).ok()?;
    Some(file::cache().ok()?.join(format!("written/{:x}", digest.finalize())))
}

fn is_as_written(path: &Path) -> bool {
    receipt(path).is_some_and(|receipt| receipt.exists())
}

/// Without a receipt, the file is only harder to replace.
pub fn note_as_written(path: &Path) {
    if let Some(Err(error)) =
        path.is_file().then(|| receipt(path)).flatten().map(|it| file::write(&it, ""))
    {
        tracing::debug!("{error}");
    }
}
