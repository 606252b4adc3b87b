//! A part of a whole.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Unit;
use super::quantity::leading_number;

/// Above 0, and at most 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Share(pub f64);

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, unit) = leading_number(text)?;
        let share = match unit.trim() {
            "%" => number / 100.0,
            // A bare 1 or 5 may well have been meant as a percentage.
            "" if number < 1.0 => number,
            _ => 0.0,
        };
        if share > 0.0 && share <= 1.0 {
            return Ok(Self(share));
        }
        Err(format!("`{text}` is not a share above 0 and up to 100%; write {}", Self::EXAMPLES))
    }
}

impl Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}%", (self.0 * 1e8).round() / 1e6))
    }
}

impl Unit for Share {
    const NAME: &str = "Share";
    const EXAMPLES: &str = "5% or 0.05";

    fn exact(&self) -> String {
        if self.0 < 1.0 { self.0.to_string() } else { self.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_percentage_is_not_taken_for_a_fraction() {
        for text in ["5%", "5 %", "0.05"] {
            assert_eq!(text.parse(), Ok(Share(0.05)));
        }
        assert_eq!(Share(1.0).exact().parse(), Ok(Share(1.0)));
        assert!(["5", "1", "0%", "101%", "5 s"].iter().all(|it| it.parse::<Share>().is_err()));
    }
}
