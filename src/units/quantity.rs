//! What all units share: arithmetic, and reading a number with its unit.

/// Defines a newtype over `f64` that adds to itself and scales by plain numbers.
macro_rules! float_unit {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub f64);

        impl std::ops::Add for $name {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self(self.0 + other.0)
            }
        }

        impl std::ops::AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }

        impl std::ops::Sub for $name {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                Self(self.0 - other.0)
            }
        }

        impl std::ops::Mul<f64> for $name {
            type Output = Self;
            fn mul(self, factor: f64) -> Self {
                Self(self.0 * factor)
            }
        }

        impl std::ops::Div<f64> for $name {
            type Output = Self;
            fn div(self, divisor: f64) -> Self {
                Self(self.0 / divisor)
            }
        }

        impl std::ops::Div for $name {
            type Output = f64;
            fn div(self, other: Self) -> f64 {
                self.0 / other.0
            }
        }

        impl std::iter::Sum for $name {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold(Self(0.0), |total, item| total + item)
            }
        }
    };
}
pub(super) use float_unit;

/// Splits `1.5 GiB` into its number and the rest, trimmed.
pub(super) fn leading_number(text: &str) -> Result<(f64, &str), String> {
    let text = text.trim();
    if text.starts_with('-') {
        return Err(format!("`{text}` is negative"));
    }
    let end = text.find(|c: char| !c.is_ascii_digit() && !".,_".contains(c)).unwrap_or(text.len());
    let (digits, rest) = text.split_at(end);
    if digits.contains(',') {
        return Err(format!(
            "the comma in `{text}` could mark decimals or thousands; write 1.5 or 1500"
        ));
    }
    match digits.replace('_', "").parse::<f64>() {
        Ok(number) if number.is_finite() => Ok((number, rest.trim_start())),
        _ => Err(format!("`{text}` does not start with a number")),
    }
}

/// The factor of `unit` in a table of spellings, in any letter case.
pub(super) fn unit_factor(unit: &str, units: &[(&[&str], f64)]) -> Option<f64> {
    units
        .iter()
        .find(|(spellings, _)| spellings.iter().any(|known| known.eq_ignore_ascii_case(unit)))
        .map(|(_, factor)| *factor)
}

/// The complaint about a missing or unknown unit.
pub(super) fn bad_unit(text: &str, unit: &str, examples: &str) -> String {
    let text = text.trim();
    if unit.is_empty() {
        format!("`{text}` has no unit; write it like {examples}")
    } else {
        format!("`{unit}` in `{text}` is not a known unit; write it like {examples}")
    }
}

/// `1 node` or `2 nodes`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if count == "1" => format!("{count} {noun}"),
        Some(stem) => format!("{count} {stem}ies"),
        None => format!("{count} {noun}s"),
    }
}

/// `1 node has` or `2 nodes have`. The verb is given as it is for one.
pub fn stating(count: impl std::fmt::Display, noun: &str, verb: &str) -> String {
    let verb = match verb {
        _ if count.to_string() == "1" => verb,
        "is" => "are",
        "was" => "were",
        "has" => "have",
        "does" => "do",
        _ if verb.ends_with("sses") => &verb[..verb.len() - 2],
        _ => verb.strip_suffix('s').unwrap_or(verb),
    };
    format!("{} {verb}", counted(count, noun))
}
