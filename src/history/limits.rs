//! The most that a history may hold. `docs/reference/limits.md` states the same numbers.

use crate::units::Bytes;

/// One line, binary event or Rumen job. Spark's SQL plans reach tens of megabytes.
pub const RECORD: Bytes = Bytes::from_mib(256);
/// One file, decompressed.
pub const DECOMPRESSED: Bytes = Bytes::from_mib(256 * 1024);
/// Real logs shrink by up to a few hundred times; only a runaway file shrinks by more.
pub const COMPRESSION_RATIO: u64 = 1000;
/// A file may exceed the ratio until it has grown to this size.
pub const RATIO_APPLIES_FROM: Bytes = Bytes::from_mib(512);
/// Levels of an Avro schema. Hadoop's own has 10.
pub const NESTING: usize = 64;
/// Unreadable records, after which the rest of a file is given up.
pub const DAMAGED_RECORDS: usize = 1000;
/// Tasks that one SWIM trace may expand into.
pub const ASSUMED_TASKS: u64 = 10_000_000;
/// Files in one archive.
pub const ARCHIVE_MEMBERS: usize = 1_000_000;

/// The most that so many compressed bytes may turn into.
pub fn most_unpacked(packed: u64) -> u64 {
    packed.saturating_mul(COMPRESSION_RATIO).clamp(RATIO_APPLIES_FROM.0, DECOMPRESSED.0)
}
