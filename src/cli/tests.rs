//! Every command that is shown to users parses, also those that need a cluster to run.

#[path = "../../tests/report/shown.rs"]
mod shown;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, Parser};
use regex::Regex;

use super::Cli;

/// The command and all below it, each with the words that call it.
pub fn family(command: &Command, called: &str) -> Vec<(String, Command)> {
    let called = format!("{called}{} ", command.get_name());
    let below = command.get_subcommands().flat_map(|child| family(child, &called));
    std::iter::once((called.clone(), command.clone())).chain(below).collect()
}

fn refusal(words: &[String]) -> Option<clap::Error> {
    Cli::try_parse_from(words).err().filter(clap::Error::use_stderr)
}

#[test]
fn every_command_s_help_has_an_example_of_it_that_parses() {
    Cli::command().debug_assert();
    for (called, command) in family(&Cli::command(), "") {
        let examples = shown::commands(&command.get_after_help().unwrap_or_default().to_string());
        let is_of_it = |words: &Vec<String>| (words.join(" ") + " ").starts_with(&called);
        assert!(command.is_hide_set() || examples.iter().any(is_of_it), "{called}has no example");
        for words in examples {
            assert!(refusal(&words).is_none(), "{words:?}: {}", refusal(&words).unwrap());
        }
        for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
            assert!(
                argument.get_help().is_some(),
                "{called}does not explain {}",
                argument.get_id()
            );
        }
    }
}

#[test]
fn every_command_in_the_manual_parses() {
    let inline = Regex::new(r"`(bakeoff [^`]+)`").unwrap();
    let mut count = 0;
    for (page, text) in shown::pages() {
        for words in shown::commands(&text) {
            assert!(refusal(&words).is_none(), "{page}: {words:?}: {}", refusal(&words).unwrap());
            count += 1;
        }
        // A sentence may name a command without its arguments, but not one that does not exist.
        for found in inline.captures_iter(&text) {
            let words = shlex::split(&found[1]).unwrap_or_default();
            let words = words.split(|word| ["|", ">"].contains(&word.as_str())).next().unwrap();
            let kind = refusal(words).map(|error| error.kind());
            let is_unknown =
                matches!(kind, Some(ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument));
            assert!(!is_unknown, "{page}: {}", &found[0]);
        }
    }
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn the_manual_names_every_command() {
    let manual: String = shown::pages().into_iter().map(|(_, text)| text).collect();
    for (called, command) in family(&Cli::command(), "") {
        assert!(command.is_hide_set() || manual.contains(called.trim_end()), "{called}");
    }
}

#[test]
fn the_help_lists_every_command_once_and_advise_first() {
    let help = super::help::grouped(Cli::command()).render_help().to_string();
    let listed =
        Vec::from_iter(help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()));
    assert_eq!(listed[0], "advise");
    for command in Cli::command().get_subcommands() {
        assert_eq!(
            listed.iter().filter(|name| **name == command.get_name()).count(),
            1,
            "{command}"
        );
    }
}
