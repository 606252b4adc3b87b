//! What each standard application reads, and roughly how fast.

use super::input::Content;
use crate::spec::Program;
use crate::units::ByteRate;

pub fn content(program: Program) -> Content {
    use Program::*;
    match program {
        Sort => Content::Records,
        SelfJoin => Content::Sets,
        AdjList => Content::Edges,
        RankInvIndex => Content::Sequences,
        WordCount | Grep | InvIndex | TermVector | SeqCount => Content::Text,
        HistMovies | HistRatings | KMeans => Content::Movies,
    }
}

/// How much input a map gets through, for `plan`. Sort goes as a benchmark does.
pub fn nominal_rate(program: Program) -> Option<ByteRate> {
    use Program::*;
    match program {
        Sort => None,
        Grep | HistMovies | KMeans => Some(ByteRate(20e6)),
        SelfJoin | AdjList | RankInvIndex => Some(ByteRate(8e6)),
        WordCount | InvIndex | TermVector | SeqCount | HistRatings => Some(ByteRate(4e6)),
    }
}

pub fn has_combiner(program: Program) -> bool {
    use Program::*;
    matches!(program, WordCount | Grep | InvIndex | SeqCount | HistMovies | HistRatings)
}
