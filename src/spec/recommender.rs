//! A suite's sizes for the movie recommender.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::suite::{distinct, require_tasks};
use super::yaml::{Invalid, require};

const MAX_USERS: u32 = 10_000_000;
/// Past the largest, a user would run out of movies to rate.
const SCALES: std::ops::RangeInclusive<f64> = 0.01..=100.0;
const MAX_SCALES: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recommender {
    /// At a scale of 1, where each rates 100 movies.
    pub users: u32,
    /// Of the first round; the others have one for each reduce of the round before.
    pub maps: u32,
    pub reduces: u32,
    /// The sizes to run it at, as multiples of the ratings.
    pub scales: Vec<f64>,
}

impl Recommender {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let (counted, remedy) = ((1..=MAX_USERS).contains(&self.users), "write 1 to 10000000");
        require(counted, "recommender.users", "it is out of range", remedy)?;
        require_tasks("recommender.maps", self.maps)?;
        require_tasks("recommender.reduces", self.reduces)?;
        let scales = &self.scales;
        require(
            (1..=MAX_SCALES).contains(&scales.len())
                && scales.iter().all(|scale| SCALES.contains(scale))
                && distinct(scales),
            "recommender.scales",
            "a value is missing, repeated or out of range",
            "list up to 20 different numbers from 0.01 to 100",
        )
    }
}
