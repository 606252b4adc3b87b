//! Numbers with decimal commas and marks between thousands, where only one reading is possible.

use super::Table;

pub fn has_decimal_comma(cell: &str) -> bool {
    let has_grouping_points = could_be_grouped(cell.trim(), '.') && cell.matches('.').count() > 1;
    has_grouping_points || has_decimal_mark(cell, ',')
}

pub fn has_decimal_point(cell: &str) -> bool {
    has_decimal_mark(cell, '.')
}

fn has_decimal_mark(cell: &str, mark: char) -> bool {
    cell.trim().split_once(mark).is_some_and(|(whole, fraction)| {
        is_digits(whole) && is_digits(fraction) && !could_be_grouped(cell.trim(), mark)
    })
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `mark` sits where it would if it set thousands apart.
fn could_be_grouped(text: &str, mark: char) -> bool {
    text.split_once(mark).is_some_and(|(first, rest)| {
        let first = first.trim_start_matches(['-', '+']);
        is_digits(first)
            && first.len() <= 3
            && !first.starts_with('0')
            && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    })
}

pub fn parse(cell: &str, table: &Table) -> Result<f64, &'static str> {
    const AMBIGUOUS: &str = "is ambiguous: its mark could set decimals or thousands apart";
    let plain =
        |text: &str| text.parse().ok().filter(|n: &f64| n.is_finite()).ok_or("is not a number");
    if table.point_may_group && could_be_grouped(cell, '.') {
        return Err(AMBIGUOUS);
    }
    if let Ok(number) = plain(cell) {
        return Ok(number);
    }
    let (whole, fraction) = match cell.rfind(['.', ',']) {
        Some(_) if could_be_grouped(cell, ',') && !table.decimal_comma => {
            match cell.matches(',').count() {
                1 => return Err(AMBIGUOUS),
                _ => (cell, "0"),
            }
        }
        Some(_) if could_be_grouped(cell, '.') => (cell, "0"),
        Some(mark) => (&cell[..mark], &cell[mark + 1..]),
        None => (cell, "0"),
    };
    let marks = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
    let whole = match marks.into_iter().find(|mark| could_be_grouped(whole, *mark)) {
        Some(mark) => whole.replace(mark, ""),
        None => whole.to_owned(),
    };
    plain(&format!("{whole}.{fraction}"))
}
