//! The words of an `.lqn` file, without its comments and its requests for results.

use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Error, Result};

pub struct Tokens<'a> {
    /// Each with its line; the last one first.
    rest: Vec<(&'a str, usize)>,
    /// Of the latest token that was taken.
    pub line: usize,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let ignored = r"#[^\n]*|/\*(?s:.*?)\*/|%[a-zA-Z]+\d*(?:\s+\d+)?(?:\s+\$[\w.]+){1,2}";
            let kept = r#""[^"]*"|\{[^}]*\}|->|-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*|[$@][\w.]+|\w+(?:-[a-zA-Z_]\w*)*|\S"#;
            Regex::new(&format!("({ignored})|{kept}")).expect("the pattern is valid")
        });
        let (mut rest, mut line, mut counted) = (Vec::new(), 1, 0);
        for found in
            TOKEN.captures_iter(text).filter(|it| it.get(1).is_none()).filter_map(|it| it.get(0))
        {
            line += text[counted..found.start()].matches('\n').count();
            counted = found.start();
            rest.push((found.as_str(), line));
        }
        rest.reverse();
        Self { rest, line: 1 }
    }

    /// The token that many after the next one; empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.rest.iter().rev().nth(ahead).map_or("", |it| it.0)
    }

    pub fn take(&mut self) -> Result<&'a str> {
        let (word, line) = self.rest.pop().ok_or_else(|| {
            self.error("the file ends too early").remedy("end each list and each section with -1")
        })?;
        self.line = line;
        Ok(word)
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, word: &str) -> bool {
        self.peek(0) == word && self.take().is_ok()
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        let found = self.take()?;
        if found == word { Ok(()) } else { Err(self.unexpected(found, &format!("`{word}`"))) }
    }

    pub fn is_at_value(&self) -> bool {
        let word = self.peek(0);
        word != "-1"
            && (word.starts_with(['$', '{', '@']) || word.parse::<f64>().is_ok_and(f64::is_finite))
    }

    /// A number or a variable, as text.
    pub fn value(&mut self) -> Result<&'a str> {
        let (is_value, found) = (self.is_at_value(), self.take()?);
        let bare = found.trim_matches(['{', '}', ' ']);
        match is_value {
            true if bare.parse::<f64>().is_err()
                && bare.contains(['+', '-', '*', '/', '(', '?']) =>
            {
                Err(self
                    .error(format!("the expression `{bare}` is not supported"))
                    .remedy("write its value, or one variable"))
            }
            true => Ok(bare),
            false => Err(self.unexpected(found, "a number")),
        }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let found = self.take()?;
        let is_name = found.starts_with(|it: char| it.is_alphanumeric() || "_\"".contains(it));
        if is_name { Ok(found.trim_matches('"')) } else { Err(self.unexpected(found, "a name")) }
    }

    /// Those that follow on the line of the latest one, and any up to the end of an open bracket.
    pub fn rest_of_statement(&mut self) -> Result<Vec<&'a str>> {
        let (mut words, mut depth) = (Vec::new(), 0);
        while self.rest.last().is_some_and(|next| next.1 == self.line || depth > 0) {
            let word = self.take()?;
            depth += i32::from(["[", "("].contains(&word)) - i32::from(["]", ")"].contains(&word));
            words.push(word);
        }
        Ok(words)
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(cause).at(format!("line {}", self.line))
    }

    pub fn unexpected(&self, found: &str, expected: &str) -> Error {
        self.error(format!("it has `{found}` where {expected} belongs")).remedy(
            "check this line and the one before it; docs/reference/lqn.md lists what is supported",
        )
    }
}
