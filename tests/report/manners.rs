//! Completions, colour, closed pipes, and JSON whatever happens.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::scratch::Scratch;

#[test]
fn bash_completes_commands_and_their_options() {
    let scratch = Scratch::with(&[]);
    let script = scratch.json("completions bash")["script"].as_str().unwrap().to_owned();
    std::fs::write(scratch.path("script"), script).unwrap();
    for (typed, completed) in [("repo", "report"), ("report --dead", "--deadline")] {
        let ask = format!(
            "source ./script; COMP_WORDS=(bakeoff {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _bakeoff bakeoff ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo $COMPREPLY"
        );
        let answer = Command::new("bash").args(["-c", &ask]).current_dir(scratch.path("")).output();
        assert_eq!(String::from_utf8_lossy(&answer.unwrap().stdout).trim(), completed);
    }
    for shell in ["zsh", "fish", "PowerShell", "elvish"] {
        let script = scratch.json(&format!("completions {shell}"));
        assert!(script["script"].as_str().unwrap().contains("deadline"), "{shell}");
    }
}

#[test]
fn no_color_takes_away_the_colour_that_would_be_there() {
    let scratch = Scratch::with(&[("bad.yaml", "provider: locl\n")]);
    let is_coloured = |arguments: &str, no_color: &str| {
        let mut command = scratch.command(arguments);
        let output = command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap();
        [output.stdout, output.stderr].concat().contains(&0x1b)
    };
    assert!(is_coloured("--help", "") && is_coloured("sise", ""));
    for arguments in ["--help", "report --help", "sise", "plan bad.yaml", "prices m5"] {
        assert!(!is_coloured(arguments, "1"), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure_and_prints_nothing() {
    let scratch = Scratch::with(&[]);
    for arguments in ["prices", "prices --json", "completions zsh", "--help", "--version"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn a_closed_standard_error_keeps_the_exit_code() {
    let scratch = Scratch::with(&[]);
    for arguments in ["inspect missing", "sise"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = scratch.command(arguments).stdout(Stdio::null()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(2), "{arguments}");
    }
}

#[test]
fn bad_usage_with_json_prints_an_error_document() {
    let output = Scratch::with(&[]).command("size x --json --dedline 1h").output().unwrap();
    let document: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(document["error"]["cause"].as_str().unwrap().contains("--dedline"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--deadline"));
}
