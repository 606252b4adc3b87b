//! Tables and numbers, the same way in every command.

use comfy_table::{CellAlignment, Table, presets};

use crate::units::Seconds;

/// A borderless table. The first `text_columns` are aligned left and the rest, numbers, right.
pub fn table(
    header: &[&str],
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell).replace('\n', " ")));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= text_columns {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

/// Replaces control characters, so that a job's name cannot steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// To so many characters at most, the last of which is then `…`.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.chars().nth(characters) {
        Some(_) => text.chars().take(characters - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", in_percent(fraction))
}

/// What rounds to nothing has no minus.
fn in_percent(fraction: f64) -> f64 {
    if fraction.abs() < 0.0005 { 0.0 } else { fraction * 100.0 }
}

/// `2 h` for `2 h 00 min`, as people write a deadline.
pub fn round_time(time: Seconds) -> String {
    time.to_string().replace(" 00 min", "").replace(" 00 s", "").replace(".0 s", " s")
}

pub fn signed_percent(fraction: f64) -> String {
    format!("{:+.1}%", in_percent(fraction))
}

pub fn or_unknown(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "unknown".to_owned(), |known| known.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Usd;

    #[test]
    fn a_minus_comes_first_and_only_before_something() {
        assert_eq!([-77.84, -0.001].map(|usd| Usd(usd).to_string()), ["-$77.84", "$0.00"]);
        assert_eq!([-0.012, -0.0004].map(percent), ["-1.2%", "0.0%"]);
        assert_eq!([-0.012, -0.0004].map(signed_percent), ["-1.2%", "+0.0%"]);
    }
}
