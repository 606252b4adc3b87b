//! Benchmarks on text, which differ from the grid's in more than its five parameters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cluster::one;
use super::sections::{Compression, is_default};
use super::suite::{require_selectivity, require_size};
use super::yaml::{Invalid, require};
use crate::units::{Bytes, Written};

const RECORD_SIZES: std::ops::RangeInclusive<Bytes> = Bytes(10)..=Bytes(100);
const MAX_PASSES: u32 = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variation {
    /// What maps and reduces compute.
    pub kernel: Kernel,
    /// How often the kernel goes over each record.
    #[serde(default = "one")]
    pub passes: u32,
    /// The input of one map.
    pub input_size: Written<Bytes>,
    /// The size of each record that a map puts out.
    pub record_size: Written<Bytes>,
    pub map_selectivity: f64,
    pub reduce_selectivity: f64,
    /// Whether keys repeat, and a combiner keeps one record for each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub combiner: bool,
    /// The codec of map output, in place of the platform's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub compression: Option<Compression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kernel {
    Fibonacci,
    /// Allocation and hash tables.
    Hashing,
    /// Decoding, splitting and converting text.
    Parsing,
    /// Floating point.
    Floating,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        ["fibonacci", "hashing", "parsing", "floating"][self as usize]
    }
}

impl Variation {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        require_size("variations.input_size", self.input_size.0)?;
        require_selectivity("variations.map_selectivity", &[self.map_selectivity])?;
        require_selectivity("variations.reduce_selectivity", &[self.reduce_selectivity])?;
        let (cause, fits) = ("it is out of range", RECORD_SIZES.contains(&self.record_size.0));
        require(fits, "variations.record_size", cause, "write 10 B to 100 B")?;
        require(self.passes <= MAX_PASSES, "variations.passes", cause, "write 0 to 100000")
    }
}
