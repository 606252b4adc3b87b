//! A suite's sizes for the movie recommender.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::suite::{MAX_TASKS, distinct};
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
        for (keys, count, most) in [
            ("recommender.users", self.users, MAX_USERS),
            ("recommender.maps", self.maps, MAX_TASKS),
            ("recommender.reduces", self.reduces, MAX_TASKS),
        ] {
            let remedy = format!("write a number from 1 to {most}");
            require((1..=most).contains(&count), keys, "it is out of range", &remedy)?;
        }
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
