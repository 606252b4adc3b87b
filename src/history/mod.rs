//! One reader for each history format. Knows nothing of where the bytes came from.

mod anonymize;
mod assembly;
mod codec;
mod filter;
mod input;
mod kind;
pub mod limits;
mod mapreduce;
mod naming;
pub mod phases;
pub mod profile_csv;
mod rumen;
mod run_outcome;
pub mod run_times;
pub mod settings;
pub mod spark;
pub mod summary;
mod swim;
pub mod table;
mod tally;
pub mod tez;

pub use anonymize::Anonymizer;
pub use codec::{Stream, decompressed};
pub use filter::{Filter, Pattern, pattern};
pub use input::{Input, bad_json};
pub use kind::{Foreign, KNOWN_KINDS, Kind};
pub use mapreduce::rest;
pub use naming::Naming;

use crate::error::Result;
use crate::trace::Job;

/// Hands each job of a history to `found`, with its phases as recorded; see `phases::estimate`.
/// Damage is noted in `input` and read past, except in a table, which is taken whole or not at all.
pub fn read(kind: Kind, input: &mut Input, found: &mut dyn FnMut(Job)) -> Result<()> {
    match kind {
        Kind::Jhist => mapreduce::read_jhist(input).into_iter().for_each(found),
        Kind::Hadoop1 => mapreduce::hadoop1::read(input, found),
        Kind::Rumen => rumen::read(input, found),
        Kind::Swim => swim::read(input, found)?,
        Kind::Tez => {
            let mut session = tez::Session::default();
            session.read(input);
            session.finish().for_each(found);
        }
        Kind::Spark => {
            let mut application = spark::Application::named_by(None);
            application.read(input);
            application.finish("application").0.into_iter().for_each(found);
        }
        Kind::Profile => profile_csv::jobs(input)?.for_each(found),
        Kind::Stored | Kind::Companion | Kind::Foreign(_) => {}
    }
    Ok(())
}
