//! What a suite's queries roughly take. `docs/methods/queries.md` says where the figures come from.

use crate::spec::{Benchmark, Queries};
use crate::units::{Bytes, Seconds};

/// For a query of the user's own, unless the suite says.
const USUAL_TIME: Seconds = Seconds(30.0);
const GENERATOR_STARTUP: Seconds = Seconds(15.0);
const LONGEST_WARMING: Seconds = Seconds(30.0);

/// Times are a vCPU's, for one unit of the scale factor, unless they are called fixed.
struct Nominal {
    generating: Seconds,
    /// Of the mean query.
    querying: Seconds,
    fixed_for_a_query: Seconds,
    parquet_bytes: f64,
    /// What the heaviest query shuffles and spills.
    shuffled_bytes: f64,
}

fn nominal(benchmark: Benchmark) -> Nominal {
    match benchmark {
        Benchmark::Tpcds => Nominal {
            generating: Seconds(240.0),
            querying: Seconds(2.2),
            fixed_for_a_query: Seconds(2.2),
            parquet_bytes: 0.375e9,
            shuffled_bytes: 0.4e9,
        },
        Benchmark::Tpch => Nominal {
            generating: Seconds(40.0),
            querying: Seconds(3.0),
            fixed_for_a_query: Seconds(0.85),
            parquet_bytes: 0.33e9,
            shuffled_bytes: 0.4e9,
        },
    }
}

/// The generated tables, before replication.
pub fn table_bytes(queries: &Queries) -> Bytes {
    Bytes(queries.generated().map_or(0.0, |it| nominal(it).parquet_bytes * queries.scale()) as u64)
}

pub fn shuffled_bytes(queries: &Queries) -> Bytes {
    Bytes(queries.benchmark.map_or(0.0, |it| nominal(it).shuffled_bytes * queries.scale()) as u64)
}

pub fn generating(queries: &Queries, vcpus: u32) -> Seconds {
    let Some(benchmark) = queries.generated() else { return Seconds::ZERO };
    GENERATOR_STARTUP + nominal(benchmark).generating * (queries.scale() / f64::from(vcpus))
}

/// How many run untimed first. Planning a query and launching a task take twice as long at first as
/// after twenty queries, which matters only while queries are short. No platform changes the number.
pub fn warming_queries(queries: &Queries) -> usize {
    let are_long = queries.time.map_or(queries.scale() >= 100.0, |time| time.0 >= LONGEST_WARMING);
    queries.only.len().min(if are_long { 4 } else { 22 })
}

/// One repeat, with its warm-up.
pub fn pass(queries: &Queries, vcpus: u32) -> Seconds {
    let of_benchmark = queries
        .benchmark
        .map(nominal)
        .map(|it| it.fixed_for_a_query + it.querying * (queries.scale() / f64::from(vcpus)));
    let each = queries.time.map(|time| time.0).or(of_benchmark).unwrap_or(USUAL_TIME);
    // A cold query takes about half as long again.
    (each * 1.5).min(LONGEST_WARMING) * warming_queries(queries) as f64
        + each * queries.only.len() as f64
}
