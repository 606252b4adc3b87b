//! The standard applications that a suite can name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::suite::{require_size, require_tasks};
use super::yaml::Invalid;
use crate::units::{Bytes, Share, Written};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Application {
    pub name: Program,
    pub maps: u32,
    pub reduces: u32,
    /// The input of one map.
    pub input_size: Written<Bytes>,
    /// Run it on this part of the input only, and give the model its own factors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Written<Share>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Program {
    Sort,
    SelfJoin,
    AdjList,
    WordCount,
    Grep,
    InvIndex,
    RankInvIndex,
    TermVector,
    SeqCount,
    HistMovies,
    HistRatings,
    KMeans,
}

impl Program {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Application {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        require_tasks("applications.maps", self.maps)?;
        require_tasks("applications.reduces", self.reduces)?;
        require_size("applications", self.input_size.0)
    }
}
