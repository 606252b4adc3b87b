//! Scales, and ticks at round values.

use crate::units::Bytes;

const MOST_TICKS: usize = 6;
/// Round durations from one second on, three to each step like 1, 2 and 5.
const ROUND_SECONDS: [f64; 15] =
    [1., 2., 5., 10., 20., 30., 60., 120., 300., 600., 1200., 1800., 3600., 7200., 18000.];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Count,
    Seconds,
    Bytes,
    Usd,
    Ratio,
    /// A fraction, shown as a percentage.
    Share,
    /// The same with its sign.
    Change,
}

impl Unit {
    /// The size of the unit that a value is best written in, and its name.
    fn scale(self, value: f64) -> (f64, &'static str) {
        match self {
            Self::Seconds if value >= 3600.0 => (3600.0, " h"),
            Self::Seconds if value >= 120.0 || value == 60.0 => (60.0, " min"),
            Self::Seconds if value >= 1.0 => (1.0, " s"),
            Self::Seconds => (0.001, " ms"),
            Self::Ratio => (1.0, "×"),
            Self::Share | Self::Change => (0.01, "%"),
            Self::Bytes if value >= 1e12 => (1e12, " TB"),
            Self::Bytes if value >= 1e9 => (1e9, " GB"),
            Self::Bytes if value >= 1e6 => (1e6, " MB"),
            Self::Bytes if value >= 1e3 => (1e3, " kB"),
            Self::Bytes => (1.0, " B"),
            Self::Count | Self::Usd => (1.0, ""),
        }
    }

    fn tick(self, value: f64, (size, name): (f64, &str)) -> (f64, String) {
        let number = (value / size * 1e6).round() / 1e6;
        let text = match self {
            _ if number == 0.0 => "0".to_owned(),
            Self::Usd if number.fract() != 0.0 && (number * 10.0).fract() == 0.0 => {
                format!("${number:.2}")
            }
            Self::Usd => format!("${number}"),
            Self::Change => format!("{number:+}{name}"),
            _ => format!("{number}{name}"),
        };
        (value, text)
    }

    /// Shows a column's values in the unit that suits `usual`, so that they can be compared at a glance.
    pub fn show_among(
        self,
        values: impl Iterator<Item = f64>,
        usual: f64,
    ) -> impl Fn(f64) -> String {
        let least = values.map(f64::abs).filter(|it| *it > 0.0).reduce(f64::min).unwrap_or(1.0);
        let (size, name) = self.scale(usual);
        let decimals = if size == 0.001 || name == " B" {
            0
        } else {
            (1.0 - (least / size).log10().floor()).clamp(1.0, 3.0) as usize
        };
        move |value| match self {
            Self::Seconds | Self::Bytes => format!("{:.decimals$}{name}", value / size),
            Self::Usd if least < 0.1 => crate::units::Usd(value).with_decimals(4),
            Self::Usd if usual >= 100.0 => crate::report::review::about(crate::units::Usd(value)),
            _ => self.show(value),
        }
    }

    /// A value as a tooltip shows it.
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Count => format!("{value:.0}"),
            Self::Seconds => crate::units::Seconds(value).to_string(),
            Self::Bytes => Bytes(value as u64).to_string(),
            Self::Usd => crate::units::Usd(value).to_string(),
            Self::Ratio => format!("{value:.2}×"),
            Self::Share => crate::report::text::percent(value),
            Self::Change => crate::report::text::signed_percent(value),
        }
    }

    /// Round values for a logarithmic axis, in rising order; rung 0 is 1.
    fn rung(self, index: i32) -> f64 {
        let decimal = |index: i32| {
            [1.0, 2.0, 5.0][index.rem_euclid(3) as usize] * 10f64.powi(index.div_euclid(3))
        };
        match (self, index) {
            (Self::Seconds, 0..15) => ROUND_SECONDS[index as usize],
            (Self::Seconds, 15..) => 3600.0 * decimal(index - 12),
            _ => decimal(index),
        }
    }
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
    pub low: f64,
    pub high: f64,
    logarithmic: bool,
    /// Whether the ticks name rows or columns, and so get no grid lines.
    pub is_named: bool,
}

fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Axis {
    /// Holds zero and all the values.
    pub fn linear(title: &str, unit: Unit, values: impl IntoIterator<Item = f64>) -> Self {
        let (least, most) = extent(values.into_iter().chain([0.0])).unwrap_or_default();
        let most = if most - least > 1e-9 { most } else { 1.0 };
        let scale = unit.scale(most);
        let rough = (most - least) / scale.0 / (MOST_TICKS - 1) as f64;
        let step = (-30..60).map(|index| Unit::Count.rung(index)).find(|step| *step >= rough);
        let step = step.unwrap_or(rough).max(if unit == Unit::Count { 1.0 } else { 0.0 }) * scale.0;
        let (first, last) = ((least / step + 1e-9).floor(), (most / step - 1e-9).ceil());
        let ticks = (first as i32..=last as i32).map(|n| unit.tick(f64::from(n) * step, scale));
        Self {
            title: title.to_owned(),
            ticks: ticks.collect(),
            low: first * step,
            high: last * step,
            logarithmic: false,
            is_named: false,
        }
    }

    /// Holds all the positive values.
    pub fn log(title: &str, unit: Unit, values: impl IntoIterator<Item = f64>) -> Self {
        let (least, most) = extent(values.into_iter().filter(|it| *it > 0.0)).unwrap_or((1.0, 1.0));
        let first = (-18..60).rfind(|index| unit.rung(*index) <= least).unwrap_or(-18);
        let last = (first + 1..=60).find(|index| unit.rung(*index) >= most).unwrap_or(60);
        let rungs = (last - first) as usize + 1;
        let stride =
            if rungs <= MOST_TICKS + 1 { 1 } else { 3 * rungs.div_ceil(3 * MOST_TICKS) as i32 };
        let values = (first..=last).filter(|index| index % stride == 0).map(|it| unit.rung(it));
        Self {
            title: format!("{title} (log scale)"),
            ticks: values.map(|value| unit.tick(value, unit.scale(value))).collect(),
            low: unit.rung(first),
            high: unit.rung(last),
            logarithmic: true,
            is_named: false,
        }
    }

    /// The whole numbers from `first` to `last`.
    pub fn counting(title: &str, first: usize, last: usize) -> Self {
        let spanned = Self::linear(title, Unit::Count, [last.saturating_sub(first) as f64]);
        let step = spanned.ticks.get(1).map_or(1, |tick| tick.0 as usize);
        let ticks = (first..=last).filter(|n| n % step == 0).map(|n| (n as f64, n.to_string()));
        Self { ticks: ticks.collect(), low: first as f64 - 0.5, high: last as f64 + 0.5, ..spanned }
    }

    /// Name number `n` stands at `n`.
    pub fn names(names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        let high = ticks.len().max(1) as f64 - 0.5;
        Self { title: String::new(), ticks, low: -0.5, high, logarithmic: false, is_named: true }
    }

    /// With every second tick left out, if there are too many for a small chart.
    pub fn sparse(mut self) -> Self {
        if self.ticks.len() > 4 {
            self.ticks = self.ticks.into_iter().step_by(2).collect();
        }
        self
    }

    /// Where a value lies, from 0 to 1. What lies outside is put on the edge.
    pub fn place(&self, value: f64) -> f64 {
        let [value, low, high] = [value.max(self.low).min(self.high), self.low, self.high]
            .map(|it| if self.logarithmic { it.ln() } else { it });
        (value - low) / (high - low)
    }

    /// The value that lies at this place.
    pub fn at(&self, place: f64) -> f64 {
        if self.logarithmic {
            self.low * (self.high / self.low).powf(place)
        } else {
            self.low + (self.high - self.low) * place
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
    }

    #[test]
    fn ticks_are_round_in_the_unit_that_people_read() {
        let time = Axis::linear("", Unit::Seconds, [1150.0]);
        assert_eq!(labels(&time), ["0", "5 min", "10 min", "15 min", "20 min"]);
        let error = Axis::linear("", Unit::Change, [-0.08, 0.15]);
        assert_eq!(labels(&error), ["-10%", "-5%", "0", "+5%", "+10%", "+15%"]);
        let wide = Axis::log("", Unit::Seconds, [0.9, 4000.0]);
        assert_eq!(labels(&wide), ["1 s", "10 s", "1 min", "10 min", "1 h"]);
    }

    #[test]
    fn every_value_has_a_place_on_any_axis() {
        let odd = [0.0, -1.0, 1e-300, 1e300, f64::NAN, f64::INFINITY];
        for values in odd.iter().map(std::slice::from_ref).chain([&[][..], &odd]) {
            for make in [Axis::linear, Axis::log] {
                let axis = make("", Unit::Seconds, values.to_vec());
                assert!(odd.iter().all(|it| (0.0..=1.0).contains(&axis.place(*it))), "{values:?}");
                assert!(axis.ticks.len() <= 8, "{values:?}");
            }
        }
    }
}
