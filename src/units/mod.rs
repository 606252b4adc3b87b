//! Sizes, durations, rates and money. JSON holds them as numbers; people write them with units.

mod bytes;
pub mod factor;
mod interval;
mod moment;
mod money;
mod percent;
mod quantity;
mod share;
mod time;
mod written;

pub use bytes::{ByteRate, Bytes};
pub use interval::Interval;
pub(crate) use interval::interval_keys;
pub use moment::moment;
pub use money::Usd;
pub use percent::Percent;
pub use quantity::{counted, stating};
pub use share::Share;
pub use time::{DAY, EpochMillis, HOURS_A_MONTH, MONTH, Seconds};
pub use written::{Unit, Written};

/// A key by which `q2` sorts before `q10`.
pub fn numbers_padded(name: &str) -> Vec<u8> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = |piece: &[u8]| {
        let zeros = if piece[0].is_ascii_digit() { 20usize.saturating_sub(piece.len()) } else { 0 };
        [&vec![b'0'; zeros], piece].concat()
    };
    pieces.flat_map(padded).collect()
}

/// The first few, and how many more there are.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST_NAMED: usize = 5;
    let more = names.len().saturating_sub(MOST_NAMED);
    let named = Vec::from_iter(names.iter().take(MOST_NAMED).map(AsRef::as_ref)).join("; ");
    if more > 0 { format!("{named}; and {more} more") } else { named }
}
