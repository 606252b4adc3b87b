//! Profile CSVs as people and spreadsheets save them.

use super::*;

fn profile() -> String {
    String::from_utf8(fixture("profile-v1.csv")).unwrap()
}

#[test]
fn each_benchmark_is_a_job() {
    let jobs = &inspected(profile())["jobs"];
    assert_eq!((each(jobs, "id"), each(jobs, "maps")), (json!(["1", "2"]), json!([2, 1])));
    assert_eq!(
        ["map", "merge", "write"].map(|phase| seconds_in(&jobs[0], phase)),
        [0.4, 20.0, 2.01]
    );
    assert_eq!(jobs[0]["waited_s"], 1.5);
}

#[test]
fn other_ways_of_saving_it_give_the_same_jobs() {
    let text = profile();
    let utf16 = format!("\u{feff}{}", text.replace(',', "\t"));
    let expected = inspected(&text);
    for variant in [
        text.replace(',', ";").replace('.', ",").into_bytes(),
        text.replace(',', ";").replace("220.5", "220.500").into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Our profile,,\r\n\r\n{}", text.replace('\n', "\r\n,,,\r\n")).into_bytes(),
        text.replace("_ms", " (ms)").to_uppercase().into_bytes(),
        text.replace("10710", "\"10,710.0\"").into_bytes(),
    ] {
        assert_eq!(inspected(variant), expected);
    }
}

#[test]
fn doubtful_cells_are_refused_with_their_line() {
    for (text, words) in [
        (profile().replace("10710", "\"10,710\""), ["line 2", "merge_ms", "ambiguous"]),
        (
            profile().replace(',', ";").replace("999.75", "999").replace("9290", "9.290"),
            ["line 3", "9.290", "ambiguous"],
        ),
        (profile().replace("179.5", "179,5"), ["line 3", "more cells", "1.5"]),
        (profile().replace("330", "-330"), ["line 4", "reduce_ms", "negative"]),
        (profile().replace("spill_ms", "spil_ms"), ["header", "lacks", "spill_ms"]),
        (
            profile().replace(",2000,,,1,1\n1,2", "\n1,2").replace(",5310,10710,,,", ",53"),
            ["line 2", "fewer cells", "cut"],
        ),
        (profile().replace(",1,1\n", ",1,2\n"), ["line 2", "format version 2", "upgrade"]),
    ] {
        Desk::with("p.csv", text).run("inspect p.csv").says(2, &words);
    }
}
