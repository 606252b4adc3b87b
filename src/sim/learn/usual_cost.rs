//! What a warm core usually spends on a Spark task's data. Real jobs differ tenfold either way.

use crate::trace::OperatorKind::{Cached, Limit, Listing, Python, Scan};
use crate::trace::{Counters, SparkStage};
use crate::units::Seconds;

// All were chosen on the logs that `docs/methods/accuracy.md` names under more data.
/// To read a row, and again in each operator that it reaches.
const SQL_ROW: Seconds = Seconds(0.2e-6);
const OBJECT_ROW: Seconds = Seconds(0.5e-6);
const PYTHON_ROW: Seconds = Seconds(3e-6);
const BYTE: Seconds = Seconds(15e-9);
const WRITTEN_BYTE: Seconds = Seconds(10e-9);
const CACHED_BYTE: Seconds = Seconds(1.5e-9);

pub fn of_data(stage: &SparkStage, task: &Counters) -> Seconds {
    let (mut row, mut reaching) = (if stage.query.is_some() { SQL_ROW } else { OBJECT_ROW }, 1.0);
    for operator in &stage.operators {
        row += match operator.kind {
            Python => PYTHON_ROW * reaching,
            Scan | Cached | Listing | Limit => Seconds::ZERO,
            _ if stage.query.is_some() => SQL_ROW * reaching,
            _ => Seconds::ZERO,
        };
        reaching *= operator.rows_per_row().unwrap_or(1.0).min(1.0);
    }
    let input_byte = if stage.reads_cache() { CACHED_BYTE } else { BYTE };
    row * task.input_records.max(task.output_records) as f64
        + input_byte * task.input_bytes.0 as f64
        + BYTE * task.shuffle_read_bytes.0 as f64
        + WRITTEN_BYTE * (task.shuffle_write_bytes.0 as f64 + task.output_bytes.0 as f64)
}
