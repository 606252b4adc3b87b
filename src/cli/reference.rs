//! The pages of `docs/reference` that come from the code. `UPDATE=1 cargo test` writes them anew.

use std::fmt::Write;
use std::path::Path;

use clap::{Arg, CommandFactory};
use indexmap::IndexSet;
use serde_json::Value;

use super::Cli;
use super::help::TASKS;
use super::tests::family;
use crate::warning::WarningKind;

fn page(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference").join(name)
}

fn assert_current(name: &str, text: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(page(name), text).unwrap();
    }
    assert!(std::fs::read_to_string(page(name)).unwrap() == text, "run this test with UPDATE=1");
}

/// Text that stays text in a table's cell. Code spans are kept as they are.
fn cell(text: &str) -> String {
    let escaped = |(nth, part): (usize, &str)| match nth % 2 {
        0 => part.replace('<', "&lt;").replace('*', "\\*"),
        _ => part.to_owned(),
    };
    Vec::from_iter(text.split('`').enumerate().map(escaped))
        .join("`")
        .replace('|', "\\|")
        .replace('\n', " ")
}

fn flags<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |argument: &Arg| {
        let takes_value = argument.get_action().takes_values();
        let names = argument.get_value_names().filter(|_| takes_value).unwrap_or_default();
        let short = argument.get_short().map(|letter| format!("-{letter},"));
        let long = argument.get_long().map(|word| format!("--{word}"));
        let name = short.into_iter().chain(long).chain(names.iter().map(|it| it.to_string()));
        let mut help = argument.get_help().unwrap_or_default().to_string();
        let choices = argument.get_possible_values();
        let choices = Vec::from_iter(choices.iter().map(|it| it.get_name()));
        if takes_value && !choices.is_empty() {
            help += &format!(" [one of: {}]", choices.join(", "));
        }
        if let (true, [default]) = (takes_value, argument.get_default_values()) {
            help += &format!(" [default: {}]", default.display());
        }
        format!(
            "| {} | {} |\n",
            cell(&format!("`{}`", Vec::from_iter(name).join(" "))),
            cell(&help)
        )
    };
    let mut shown = Vec::from_iter(arguments.filter(|it| !it.is_hide_set()));
    shown.sort_by_key(|it| !it.is_positional());
    let rows: String = shown.into_iter().map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| argument | meaning |\n|---|---|\n{rows}") }
}

#[test]
fn the_page_of_commands_is_current() {
    let all = Cli::command();
    let mut text = format!(
        "# Commands and flags\n\nThis page is generated from the program. A command's `--help` \
         says the same, and adds examples.\nEvery command takes these flags:\n{}",
        flags(all.get_arguments())
    );
    for (task, names) in TASKS {
        write!(text, "\n## {task}\n").unwrap();
        let commands =
            names.iter().flat_map(|it| family(all.find_subcommand(it).unwrap(), "bakeoff "));
        for (called, command) in commands.filter(|(_, it)| !it.is_hide_set()) {
            let (called, about) = (called.trim_end(), command.get_about().unwrap());
            write!(text, "\n### {called}\n\n{about}.\n{}", flags(command.get_arguments())).unwrap();
        }
    }
    assert_current("commands.md", &text);
}

/// `node` and what it refers to or may be, outermost first.
fn shapes<'a>(node: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let referred = node["$ref"].as_str().and_then(|it| schema.pointer(&it[1..]));
    let choices = ["anyOf", "oneOf"].into_iter().filter_map(|key| node[key].as_array()).flatten();
    let inner = referred.into_iter().chain(choices).flat_map(|it| shapes(it, schema));
    std::iter::once(node).chain(inner).collect()
}

fn keys(path: &str, node: &Value, schema: &Value) -> Vec<String> {
    let mut rows = Vec::new();
    for shape in shapes(node, schema) {
        if shape["items"].is_object() {
            rows.extend(keys(
                &format!("{}[].", path.trim_end_matches('.')),
                &shape["items"],
                schema,
            ));
        }
        for (name, own) in shape["properties"].as_object().into_iter().flatten() {
            let all = shapes(own, schema);
            let meaning = all.iter().find_map(|it| it["description"].as_str()).unwrap_or_default();
            let listed = all.iter().filter_map(|it| it["enum"].as_array()).flatten();
            let words = listed.chain(all.iter().map(|it| &it["const"])).filter_map(Value::as_str);
            let choices = Vec::from_iter(words.map(|word| format!("`{word}`"))).join(", ");
            let default = match &own["default"] {
                Value::String(word) if !word.is_empty() => format!("`{word}`"),
                plain @ (Value::Number(_) | Value::Bool(_)) => format!("`{plain}`"),
                _ => String::new(),
            };
            rows.push(format!("| `{path}{name}` | {} | {choices} | {default} |\n", cell(meaning)));
            rows.extend(keys(&format!("{path}{name}."), own, schema));
        }
    }
    rows
}

/// `tests/specs.rs` keeps the schemas current.
#[test]
fn the_page_of_keys_is_current() {
    let mut text =
        "# Keys\n\nThis page is generated from the schemas that `bakeoff schema` prints. \
        [Specs and suites](specs.md) and\n[bake-off files](choosing.md) explain how the keys work \
        together. `[]` marks the entries of a list.\n"
            .to_owned();
    for (title, kind) in [("Cluster spec", "cluster"), ("Suite", "suite"), ("Bake-off", "bakeoff")]
    {
        let path = format!("{}/specs/schema/{kind}.json", env!("CARGO_MANIFEST_DIR"));
        let schema: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let rows = String::from_iter(IndexSet::<String>::from_iter(keys("", &schema, &schema)));
        write!(
            text,
            "\n## {title}\n\n| key | meaning | one of | default |\n|---|---|---|---|\n{rows}"
        )
        .unwrap();
    }
    assert_current("keys.md", &text);
}

#[test]
fn the_page_of_warnings_has_every_code_once_with_its_severity() {
    let text = std::fs::read_to_string(page("warnings.md")).unwrap();
    let rows = text.lines().filter(|line| line.starts_with("| `"));
    let listed =
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.split(" | ").take(2)).join(" | ")));
    let row = |it: &WarningKind| format!("| `{}` | {:?}", it.code(), it.severity()).to_lowercase();
    for wanted in WarningKind::ALL.iter().map(row) {
        assert!(listed.contains(&wanted), "no row starts with {wanted}");
    }
    assert_eq!(listed.len(), WarningKind::ALL.len());
}
