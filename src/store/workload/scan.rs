//! Reads the nested JSON arrays of a task's line.
//!
//! They are nearly all of a workload file, and a general JSON parser is far slower.

use crate::trace::{Outcome, Phase, PhaseOrigin, PhaseTimes};
use crate::units::{Bytes, EpochMillis, Seconds};

/// Each is exact in floating point.
const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// What is left of a line. Everything is inlined, so that it stays in two registers.
pub struct Scanner<'a>(&'a [u8]);

pub trait Scan: Sized {
    fn scan(text: &mut Scanner) -> Option<Self>;
}

/// The one value that a line holds, or what is wrong with it.
pub fn whole_line<T: Scan>(line: &[u8]) -> Result<T, String> {
    let mut text = Scanner(line);
    match (T::scan(&mut text), text.0.len()) {
        (Some(value), 0) => Ok(value),
        (None, 0) => Err("it is truncated".to_owned()),
        (_, left) => Err(format!(
            "a field is missing or of the wrong type at column {}",
            line.len() - left + 1
        )),
    }
}

impl Scanner<'_> {
    #[inline(always)]
    pub fn takes(&mut self, word: &str) -> bool {
        self.0.strip_prefix(word.as_bytes()).map(|rest| self.0 = rest).is_some()
    }

    #[inline(always)]
    pub fn expect(&mut self, word: &str) -> Option<()> {
        self.takes(word).then_some(())
    }

    /// An array's next element with its comma.
    #[inline(always)]
    pub fn element<T: Scan>(&mut self) -> Option<T> {
        let value = T::scan(self)?;
        match self.0 {
            [b',', b' ', rest @ ..] | [b',', rest @ ..] => self.0 = rest,
            [b']', ..] => {}
            _ => return None,
        }
        Some(value)
    }

    /// An element that earlier versions of the format lack.
    #[inline(always)]
    pub fn element_or_default<T: Scan + Default>(&mut self) -> Option<T> {
        if self.0.starts_with(b"]") { Some(T::default()) } else { self.element() }
    }

    /// Appends the next digits to `value`, and counts them.
    #[inline(always)]
    fn digits(&mut self, value: &mut u64) -> usize {
        let before = self.0.len();
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            *value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.0 = rest;
        }
        before - self.0.len()
    }
}

/// Leaves a number that is long, signed or has an exponent to the standard library.
#[cold]
fn unusual_number<T: std::str::FromStr>(text: &[u8]) -> (Option<T>, &[u8]) {
    let length = text.iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    (str::from_utf8(&text[..length]).ok().and_then(|it| it.parse().ok()), &text[length..])
}

macro_rules! scan {
    ($($kind:ty: |$text:ident| $body:expr;)*) => {$(
        impl Scan for $kind {
            #[inline(always)]
            fn scan($text: &mut Scanner) -> Option<Self> {
                $body
            }
        }
    )*};
}

/// The value of the first of these words that comes next.
macro_rules! one_of {
    ($text:ident, $($word:literal => $value:expr),*) => {
        $(if $text.takes($word) { Some($value) } else)* { None }
    };
}

#[inline(always)]
fn integer<T: std::str::FromStr>(text: &mut Scanner, usual: fn(u64) -> T) -> Option<T> {
    let (start, mut value) = (text.0, 0);
    if let 1..19 = text.digits(&mut value) {
        return Some(usual(value));
    }
    let number;
    (number, text.0) = unusual_number(start);
    number
}

scan! {
    u64: |text| integer(text, |value| value);
    u32: |text| u64::scan(text)?.try_into().ok();
    Bytes: |text| u64::scan(text).map(Bytes);
    EpochMillis: |text| integer(text, u64::cast_signed).map(EpochMillis);
    Seconds: |text| {
        let (start, mut value) = (text.0, 0);
        let whole = text.digits(&mut value);
        let decimals = if text.takes(".") { text.digits(&mut value) } else { 0 };
        let is_plain = whole > 0 && !matches!(text.0, [b'e' | b'E', ..]);
        // One division of two exact numbers rounds as parsing does.
        if is_plain && whole + decimals < POWERS_OF_TEN.len() {
            return Some(Seconds(value.cast_signed() as f64 / POWERS_OF_TEN[decimals]));
        }
        let number;
        (number, text.0) = unusual_number::<f64>(start);
        number.filter(|time| time.is_finite()).map(Seconds)
    };
    bool: |text| one_of!(text, "false" => false, "true" => true);
    Outcome: |text| one_of!(text,
        r#""succeeded""# => Self::Succeeded, r#""failed""# => Self::Failed,
        r#""killed""# => Self::Killed, r#""unfinished""# => Self::Unfinished);
    PhaseOrigin: |text| one_of!(text,
        r#""estimated""# => Self::Estimated, r#""measured""# => Self::Measured,
        r#""mapped""# => Self::Mapped, r#""assumed""# => Self::Assumed);
    PhaseTimes: |text| {
        let mut times = PhaseTimes::default();
        text.expect("[")?;
        for phase in Phase::ALL {
            times[phase] = if text.takes("0.0,") { Seconds::ZERO } else { text.element()? };
            text.takes(" ");
        }
        text.expect("]").map(|()| times)
    };
}

impl<T: Scan> Scan for Option<T> {
    #[inline(always)]
    fn scan(text: &mut Scanner) -> Option<Self> {
        if text.takes("null") { Some(None) } else { T::scan(text).map(Some) }
    }
}

impl<T: Scan> Scan for Vec<T> {
    #[inline(always)]
    fn scan(text: &mut Scanner) -> Option<Self> {
        text.expect("[")?;
        // Most tasks have one attempt, and room for four would double a workload's memory.
        let mut items = Vec::with_capacity(usize::from(!text.0.starts_with(b"]")));
        while !text.takes("]") {
            items.push(text.element()?);
        }
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn numbers_are_read_back_exactly_as_they_were_written() {
        let mut random = crate::stats::seeded(3);
        for _ in 0..5000 {
            let whole = random.random::<u64>() >> random.random_range(0..64);
            let time = Seconds(whole as f64 / 10_f64.powi(random.random_range(0..24)));
            let instant = EpochMillis(whole as i64);
            assert_eq!(whole_line(whole.to_string().as_bytes()), Ok(whole));
            assert_eq!(whole_line(instant.0.to_string().as_bytes()), Ok(instant));
            assert_eq!(whole_line(&serde_json::to_vec(&time).unwrap()), Ok(time));
        }
    }

    #[test]
    fn what_is_no_such_array_is_refused() {
        assert_eq!(whole_line(b"[1, null]"), Ok(vec![Some(1_u32), None]));
        for line in ["", "[", "[1,", "[1 2]", "[1]x", "[-1]", "[1.5]", "[4294967296]", "[é]", "[,]"]
        {
            assert!(whole_line::<Vec<Option<u32>>>(line.as_bytes()).is_err(), "{line}");
        }
        assert!(whole_line::<Seconds>(b"1e999").is_err());
    }
}
