//! The made-up logs that `init --example-logs` writes. `UPDATE=1 cargo test` makes them anew.

use super::month::{CORES, DAY};
use super::*;

const DAYS: i64 = 28;

fn runs() -> Vec<Run> {
    let hour = |of_day: i64| of_day * 3600;
    let orders = Run { stages: vec![vec![3000.0; 6 * CORES]; 2], ..Run::busy("orders", 24) };
    let sessions = Run { node: "r5.2xlarge", heap: "40g", ..Run::busy("sessions", 12) };
    let features = Run { retries: true, ..Run::busy("features", 6) };
    let invoices = Run { stages: vec![vec![1500.0; 2 * CORES]; 2], ..Run::busy("invoices", 8) };
    let shrunk = Run { hosts: 0..2, ..invoices.clone() };
    // It grows by half a percent a day, and on the last night its code got slower.
    let clicks = (0..DAYS).map(|day| {
        let slowdown = if day == DAYS - 1 { 1.4 } else { 1.0 };
        let run = Run { rows_a_second: 1e4 / slowdown, ..Run::busy("clicks", 4) };
        run.at(day * DAY + hour(5), 1.005_f64.powi(day as i32) * slowdown)
    });
    [
        orders.daily(0..DAYS, hour(1)),
        sessions.daily(0..DAYS, hour(2)),
        features.daily(0..DAYS, hour(3)),
        invoices.daily(0..14, hour(4)),
        shrunk.daily(14..DAYS, hour(4)),
        clicks.collect(),
    ]
    .concat()
}

fn archive() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for run in runs() {
        let (text, mut header) = (run.text(), tar::Header::new_ustar());
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        let name = format!("made-up-logs/{}-{:02}", run.name, run.start / DAY + 1);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn the_example_logs_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/logs.tar.zst");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, zstd::encode_all(&archive()[..], 19).unwrap()).unwrap();
    }
    let shipped = zstd::decode_all(std::fs::File::open(path).unwrap()).unwrap();
    assert!(shipped == archive(), "run this test with UPDATE=1");
}
