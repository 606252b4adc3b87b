//! Reads YAML that people write, and shows their mistakes in place.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use encoding_rs_io::DecodeReaderBytes;
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

const MAX_BYTES: u64 = 4 << 20;
/// Each mended spelling parses the file again.
const MAX_MENDED_BYTES: usize = 16 << 20;
const MAX_NESTING: usize = 64;

static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("unknown (field|variant) `([^`]*)`, (.*)").expect("a valid pattern")
});
static POSITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" at line \d+ column \d+").expect("a valid pattern"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:["']\s*([\d.]+|(?i:true|false))\s*["']|["']?((?i:yes|no|on|off))\b["']?|(\d+)\.0+\b)"#)
        .expect("a valid pattern")
});

/// A value that parsed but cannot be right, and the keys that lead to it.
pub struct Invalid {
    pub keys: &'static str,
    pub cause: String,
    pub remedy: String,
}

/// Fails unless `holds`. `keys` is a dotted path, such as `node.memory`.
pub fn require(holds: bool, keys: &'static str, cause: &str, remedy: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid { keys, cause: cause.into(), remedy: remedy.into() }) }
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    load_checked(path, |_| Ok(()))
}

pub fn load_checked<T: DeserializeOwned>(
    path: &Path,
    check: impl Fn(&T) -> Result<(), Invalid>,
) -> Result<T> {
    tracing::debug!("reading {}", path.display());
    let mut text = String::new();
    File::open(path)
        .and_then(|file| DecodeReaderBytes::new(file).take(MAX_BYTES + 1).read_to_string(&mut text))
        .map_err(|error| {
            Error::unreadable(path, error).remedy("name a YAML file saved as UTF-8")
        })?;
    if text.len() as u64 > MAX_BYTES {
        return Err(Error::input("it is over the limit of 4 MiB for YAML")
            .in_file(path)
            .remedy("check that this is the file you meant"));
    }
    parse(&text, check).map_err(|error| error.in_file(path))
}

pub fn parse<T: DeserializeOwned>(
    text: &str,
    check: impl Fn(&T) -> Result<(), Invalid>,
) -> Result<T> {
    let mut text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // What looks like a space in text that was copied from a web page.
    text = text.replace('\u{a0}', " ");
    refuse_deep_nesting(&text)?;
    let mut mends_left = MAX_MENDED_BYTES / text.len().max(1);
    let value = loop {
        let error = match serde_yaml::from_str(&text) {
            Ok(value) => break value,
            Err(error) => error,
        };
        let offset = error.location().map(|at| offset_of(&text, at.line(), at.column()));
        let message = POSITION.replace_all(&error.to_string(), "").into_owned();
        match offset.and_then(|offset| mended(&text, offset, &message)) {
            Some(better) if better != text && mends_left > 0 => text = better,
            _ => return Err(explain(&text, offset, &message)),
        }
        mends_left -= 1;
    };
    match check(&value) {
        Ok(()) => Ok(value),
        Err(Invalid { keys, cause, remedy }) => {
            Err(in_place(&text, offset_of_keys(&text, keys), &format!("{keys}: {cause}"))
                .remedy(remedy))
        }
    }
}

pub fn to_text(value: &impl Serialize) -> Result<String> {
    serde_yaml::to_string(value).map_err(Error::infrastructure)
}

/// The parser takes time quadratic in the depth of brackets.
fn refuse_deep_nesting(text: &str) -> Result<()> {
    let mut depth = 0usize;
    for (offset, bracket) in text.match_indices(['[', '{', ']', '}']) {
        depth = if "[{".contains(bracket) { depth + 1 } else { depth.saturating_sub(1) };
        if depth > MAX_NESTING {
            let cause = format!("brackets are nested more than {MAX_NESTING} deep");
            return Err(in_place(text, Some(offset), &cause).remedy("close the brackets"));
        }
    }
    Ok(())
}

fn folded(name: &str) -> String {
    name.to_lowercase().replace(['-', '_', ' '], "")
}

/// The unknown word in a message, and the words that are valid in its place.
fn unknown_word(message: &str) -> Option<(&str, Vec<&str>)> {
    let (_, [_, word, rest]) = UNKNOWN.captures(message)?.extract();
    Some((word, rest.split('`').skip(1).step_by(2).collect()))
}

/// Mends what can mean only one thing: a name's letter case or hyphens, a quoted number, `yes`.
fn mended(text: &str, offset: usize, message: &str) -> Option<String> {
    let (before, rest) = text.split_at(offset);
    if let Some((word, valid)) = unknown_word(message) {
        let meant = valid.into_iter().find(|name| folded(name) == folded(word))?;
        return Some(format!("{before}{}", rest.replacen(word, meant, 1)));
    }
    if !message.contains("invalid type") {
        return None;
    }
    let found = QUOTED.captures(rest)?;
    let plain = match found.iter().skip(1).flatten().next()?.as_str().to_lowercase() {
        word if word == "yes" || word == "on" => "true".to_owned(),
        word if word == "no" || word == "off" => "false".to_owned(),
        other => other,
    };
    Some(format!("{before}{plain}{}", &rest[found[0].len()..]))
}

fn explain(text: &str, offset: Option<usize>, message: &str) -> Error {
    let Some((word, valid)) = unknown_word(message) else {
        let plain = [
            ("missing field", "missing key"),
            ("duplicate field", "repeated key"),
            ("expected u32", "expected a whole number, 0 or more"),
            ("expected f64", "expected a number, such as 0.5"),
            ("a sequence", "a list, such as [1, 2]"),
            ("expected struct", "expected the keys of"),
        ];
        let cause =
            plain.iter().fold(message.to_owned(), |cause, (rust, yaml)| cause.replace(rust, yaml));
        let remedy = if text.lines().any(|line| line.trim_start_matches(' ').starts_with('\t')) {
            "YAML is indented with spaces; replace the tabs"
        } else if text.trim_start().starts_with("```") {
            "remove the Markdown fences around the YAML"
        } else if text.trim().is_empty() {
            "the file is empty; `bakeoff init` writes an example"
        } else {
            "correct it there; `bakeoff init` writes valid examples"
        };
        return in_place(text, offset, &cause).remedy(remedy);
    };
    let similarity =
        |name: &&&str| (strsim::jaro_winkler(&folded(name), &folded(word)) * 1e3) as u32;
    let what = if message.contains("unknown field") { "key" } else { "value" };
    let nearest = valid.iter().max_by_key(similarity).filter(|name| similarity(name) >= 700);
    let guess = nearest.map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
    in_place(text, offset, &format!("unknown {what} `{word}`"))
        .remedy(format!("{guess}Valid here: {}", valid.join(", ")))
}

fn in_place(text: &str, offset: Option<usize>, cause: &str) -> Error {
    let Some(offset) = offset else {
        return Error::input(cause);
    };
    let rest = &text[offset..];
    let end = offset + rest.find([':', ',', ']', '#', '\n']).unwrap_or(rest.len());
    let snippet = Snippet::source(text).annotation(AnnotationKind::Primary.span(offset..end));
    let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
    let line = text[..offset].matches('\n').count() + 1;
    Error::input(format!("{cause}\n{shown}")).at(format!("line {line}"))
}

fn offset_of(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    text[start..]
        .char_indices()
        .nth(column.saturating_sub(1))
        .map_or(text.len(), |(at, _)| start + at)
}

/// Finds each key of a path after the one before it, outside comments.
fn offset_of_keys(text: &str, keys: &str) -> Option<usize> {
    keys.split('.').try_fold(0, |from, key| {
        let pattern = Regex::new(&format!(r"(?m)(?:^[^#\n]*?[ {{,]|^)({key})\s*:")).ok()?;
        Some(from + pattern.captures(&text[from..])?.get(1)?.start())
    })
}
