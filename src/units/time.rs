//! Durations and points in time.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::quantity::{bad_unit, float_unit, leading_number, unit_factor};
use super::written::Unit;

pub const DAY: Seconds = Seconds(86_400.0);
pub const HOURS_A_MONTH: f64 = 730.0;
pub const MONTH: Seconds = Seconds(HOURS_A_MONTH * 3600.0);

float_unit! {
    /// A length of time.
    Seconds
}

const UNITS: &[(&[&str], f64)] = &[
    (&["ms", "msec", "millisecond", "milliseconds"], 0.001),
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
    (&["m", "min", "mins", "minute", "minutes"], 60.0),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0),
    (&["d", "day", "days"], 86_400.0),
    (&["w", "week", "weeks"], 7.0 * 86_400.0),
    (&["mo", "month", "months"], 365.25 / 12.0 * 86_400.0),
    (&["y", "yr", "yrs", "year", "years"], 365.25 * 86_400.0),
];

impl Seconds {
    pub const ZERO: Self = Self(0.0);

    pub fn from_millis(millis: f64) -> Self {
        Self(millis / 1000.0)
    }

    pub fn millis(self) -> f64 {
        self.0 * 1000.0
    }

    pub fn hours(self) -> f64 {
        self.0 / 3600.0
    }

    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
}

impl From<std::time::Duration> for Seconds {
    fn from(duration: std::time::Duration) -> Self {
        Self(duration.as_secs_f64())
    }
}

impl FromStr for Seconds {
    type Err = String;

    /// Reads `90s`, `1.5 hours`, `1h 30m` or `1:30:00`.
    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().split(':').collect::<Vec<_>>()[..] {
            [hours, minutes, seconds]
                if [hours, minutes, seconds].iter().all(|it| it.parse::<f64>().is_ok()) =>
            {
                return format!("{hours}h {minutes}m {seconds}s").parse();
            }
            [first, second] => {
                return Err(format!(
                    "`{}` could be hours or minutes; write {first}:{second}:00 or 0:{first}:{second}",
                    text.trim()
                ));
            }
            _ => {}
        }
        let mut total = 0.0;
        let mut rest = text;
        loop {
            let (number, after) = leading_number(rest)?;
            let (unit, after) =
                after.split_at(after.find(|c: char| c.is_ascii_digit()).unwrap_or(after.len()));
            let unit = unit.trim();
            let factor =
                unit_factor(unit, UNITS).ok_or_else(|| bad_unit(text, unit, Self::EXAMPLES))?;
            total += number * factor;
            if after.is_empty() {
                return Ok(Self(total));
            }
            rest = after;
        }
    }
}

impl Display for Seconds {
    /// Rounded for people: `420 ms`, `12.3 s`, `4 min 10 s`, `2 h 05 min`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.0.round() as u64;
        let text = match self.0 {
            s if s.abs() < 0.9995 => format!("{:.0} ms", self.millis()),
            s if s < 119.95 => format!("{s:.1} s"),
            _ if whole < 3600 => format!("{} min {:02} s", whole / 60, whole % 60),
            _ => {
                let minutes = whole.saturating_add(30) / 60;
                format!("{} h {:02} min", minutes / 60, minutes % 60)
            }
        };
        f.pad(&text)
    }
}

impl Unit for Seconds {
    const NAME: &str = "Duration";
    const EXAMPLES: &str = "90s, 45 min or 1h 30m";

    fn exact(&self) -> String {
        let fits = |(_, size): &(&str, f64)| self.0 >= *size && self.0 % size == 0.0;
        let (unit, size) =
            [("h", 3600.0), ("min", 60.0)].into_iter().find(fits).unwrap_or(("s", 1.0));
        format!("{} {unit}", self.0 / size)
    }
}

/// A point in time, as Hadoop and Spark record it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EpochMillis(pub i64);

impl EpochMillis {
    /// In UTC.
    pub fn date(self) -> Option<jiff::civil::Date> {
        let instant = jiff::Timestamp::from_millisecond(self.0).ok()?;
        Some(jiff::tz::Offset::UTC.to_datetime(instant).date())
    }
}

impl std::ops::Add<Seconds> for EpochMillis {
    type Output = Self;

    fn add(self, time: Seconds) -> Self {
        Self(self.0.saturating_add(time.millis() as i64))
    }
}

impl std::ops::Sub for EpochMillis {
    type Output = Seconds;

    fn sub(self, earlier: Self) -> Seconds {
        Seconds::from_millis(self.0.saturating_sub(earlier.0) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        for text in ["5400s", "90 min", "90m", "1.5h", "1h30m", "1:30:00", " 1 Hour 30 Minutes "] {
            assert_eq!(text.parse(), Ok(Seconds(5400.0)), "{text}");
        }
    }

    #[test]
    fn doubtful_durations_are_refused_with_the_cause() {
        for (text, cause) in [
            ("90", "no unit"),
            ("1,5h", "comma"),
            ("-3s", "negative"),
            ("3 moons", "`moons`"),
            ("1:30", "hours or minutes"),
            ("", "number"),
        ] {
            assert!(text.parse::<Seconds>().unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn durations_are_rounded_for_people() {
        let shown = [0.42, 12.34, 250.0, 7499.0].map(|s| Seconds(s).to_string());
        assert_eq!(shown, ["420 ms", "12.3 s", "4 min 10 s", "2 h 05 min"]);
    }
}
