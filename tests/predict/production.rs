//! `check` on the histories of production jobs.

use std::fs;

use serde_json::Value;

use crate::Scratch;
use crate::spark_log::SparkLog;

fn night(day: i64, seconds: i64, settings: &[(&'static str, &'static str)]) -> SparkLog {
    let stages = vec![vec![50; 16], vec![seconds; 16]];
    SparkLog {
        number: day,
        starts: day * 86_400,
        stages,
        shuffle_bytes: 1 << 30,
        ..SparkLog::with(settings)
    }
}

fn after_six_nights(tonight: &SparkLog) -> Scratch {
    let scratch = Scratch::with(&[("tonight", &tonight.text())]);
    fs::create_dir(scratch.path("logs")).unwrap();
    for (day, seconds) in (0..).zip([100, 103, 98, 101, 99, 102]) {
        fs::write(scratch.path(&format!("logs/{day}")), night(day, seconds, &[]).text()).unwrap();
    }
    fs::copy(scratch.path("tonight"), scratch.path("logs/tonight")).unwrap();
    scratch
}

fn check(scratch: &Scratch, arguments: &str) -> (Option<i32>, Value) {
    let output = scratch.command(&format!("check --json {arguments}")).output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_regression_names_its_stage_and_its_settings_in_every_file() {
    let scratch = after_six_nights(&night(6, 170, &[("spark.sql.shuffle.partitions", "16")]));
    let (code, found) =
        check(&scratch, "tonight --baseline logs --junit j.xml --markdown m.md --bencher b.json");
    assert_eq!(
        (code, &found["verdict"], &found["jobs"][0]["cause"]),
        (Some(3), &"regression".into(), &"settings".into())
    );
    assert_eq!(
        (&found["jobs"][0]["stage"], &found["jobs"][0]["baseline_runs"]),
        (&"stage 1 (step 1)".into(), &6.into())
    );
    let text = |name| fs::read_to_string(scratch.path(name)).unwrap();
    assert!(
        text("j.xml").contains("failures=\"2\"")
            && text("j.xml").contains("spark.sql.shuffle.partitions was not set, and is now 16")
    );
    assert!(text("m.md").contains("| etl | regression |"), "{}", text("m.md"));
    // Two waves of 50 s, two of 170 s, and 3 s outside the stages, in nanoseconds.
    let bencher: Value = serde_json::from_str(&text("b.json")).unwrap();
    assert_eq!(bencher["etl"]["latency"]["value"].as_f64(), Some(443e9));
}

#[test]
fn one_directory_serves_as_tonight_and_as_the_baseline() {
    let scratch =
        after_six_nights(&SparkLog { executors: vec![("node1", 4, 1)], ..night(6, 100, &[]) });
    let submitted = scratch.json("inspect tonight")["jobs"][0]["submitted_ms"].as_i64().unwrap();
    let since = jiff::Timestamp::from_millisecond(submitted).unwrap();
    let (code, found) =
        check(&scratch, &format!("logs --since {since} --baseline logs --deadline 1h"));
    assert_eq!((code, &found["jobs"][0]["cause"]), (Some(0), &"cluster".into()), "{found}");
    assert_eq!(found["jobs"][0]["trend"]["growth_per_month"], 0.0);
    assert_eq!(found["jobs"][0]["trend"]["first_miss"], Value::Null);
}

#[test]
fn a_job_without_enough_earlier_runs_or_without_an_end_is_inconclusive() {
    let scratch = after_six_nights(&night(6, 100, &[]));
    assert_eq!(check(&scratch, "tonight --baseline logs").0, Some(0));
    assert_eq!(check(&scratch, "tonight --baseline logs/0 logs/1").0, Some(4));
    let log = night(7, 100, &[]).text();
    fs::write(scratch.path("cut"), &log[..log.len() / 2]).unwrap();
    assert_eq!(check(&scratch, "cut --baseline logs").0, Some(4));
}

/// Two jobs on each of seven nights. The last night is in `tonight/`, and the others in `logs/`.
fn two_jobs(tonights_seconds: i64) -> Scratch {
    let scratch = Scratch::with(&[]);
    for (day, seconds) in (0..).zip([100, 103, 98, 101, 99, 102, tonights_seconds]) {
        let directory = scratch.path(if day < 6 { "logs" } else { "tonight" });
        fs::create_dir_all(&directory).unwrap();
        fs::write(directory.join(format!("etl{day}")), night(day, seconds, &[]).text()).unwrap();
        let other =
            SparkLog { number: 100 + day, starts: day * 86_400 + 3600, ..night(day, 60, &[]) };
        let text = other.text().replace("\"etl\"", "\"export\"");
        fs::write(directory.join(format!("export{day}")), text).unwrap();
    }
    scratch
}

#[test]
fn a_night_that_was_not_wholly_read_is_inconclusive_unless_it_has_a_regression() {
    let whole = SparkLog { number: 999, starts: 6 * 86_400 + 7200, ..night(6, 100, &[]) }
        .text()
        .replace("\"etl\"", "\"new\"");
    let garbled = whole.replacen("\"Task Info\"", "\"Task In", 1);
    for (name, text) in [
        ("cut", &whole[..whole.len() / 2]),
        ("no-job", &whole[..30]),
        ("garbled", &garbled),
        ("empty", ""),
        ("noise.log", "\u{1}\u{2}\u{3}"),
        ("deep/application_1700000000000_0999", ""),
    ] {
        for (seconds, code, verdict) in [(100, 4, "inconclusive"), (170, 3, "regression")] {
            let scratch = two_jobs(seconds);
            fs::create_dir(scratch.path("tonight/deep")).unwrap();
            fs::write(scratch.path(&format!("tonight/{name}")), text).unwrap();
            let (ended, found) = check(&scratch, "tonight --baseline logs --junit j.xml");
            assert_eq!((ended, &found["verdict"]), (Some(code), &verdict.into()), "{name}");
            assert_eq!(found["unread"][0]["path"], format!("tonight/{name}"));
            let xml = fs::read_to_string(scratch.path("j.xml")).unwrap();
            let outcome =
                |case: &str| xml.split(&format!("name=\"{case}\">")).nth(1).unwrap().trim();
            assert!(outcome(&format!("tonight/{name}")).starts_with("<skipped"), "{xml}");
            assert!(outcome("night").starts_with(if code == 4 { "<skipped" } else { "<failure" }));
        }
    }
}

#[test]
fn a_night_of_which_nothing_can_be_read_is_inconclusive_and_a_wrong_path_is_an_error() {
    let scratch = two_jobs(100);
    for name in ["tonight/etl6", "tonight/export6"] {
        fs::write(scratch.path(name), "").unwrap();
    }
    assert_eq!(check(&scratch, "tonight --baseline logs").0, Some(4));
    scratch.fails("check tonihgt --baseline logs", 2, &["tonihgt"]);
}

#[test]
fn lost_tasks_are_no_regression_and_slow_ones_beside_them_are() {
    for (seconds, lost, code) in [(100, 16, 4), (170, 1, 3)] {
        let scratch = two_jobs(seconds);
        let damaged = night(6, seconds, &[]).text().replacen("\"Task Info\"", "\"Task In", lost);
        fs::write(scratch.path("tonight/etl6"), damaged).unwrap();
        assert_eq!(check(&scratch, "tonight --baseline logs").0, Some(code));
    }
}

#[test]
fn notes_and_the_damage_of_other_nights_do_not_spoil_tonight() {
    let scratch = two_jobs(100);
    fs::create_dir(scratch.path("tonight/node")).unwrap();
    let old = SparkLog { number: 999, ..night(2, 100, &[]) }.text();
    for (name, text) in [
        ("README.md", "Our logs"),
        ("_SUCCESS", ""),
        ("node/stdout", ""),
        ("cut-long-ago", &old[..old.len() / 2]),
        ("empty-long-ago", ""),
    ] {
        fs::write(scratch.path(&format!("tonight/{name}")), text).unwrap();
    }
    let empty = fs::File::options().write(true).open(scratch.path("tonight/empty-long-ago"));
    empty.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let (code, found) = check(&scratch, "tonight --since 2023-11-20T12:00 --baseline logs");
    assert_eq!(code, Some(0), "{found}");
}

#[test]
fn a_job_that_usually_runs_is_named_when_it_is_missing() {
    let scratch = two_jobs(100);
    fs::remove_file(scratch.path("tonight/export6")).unwrap();
    let (code, found) = check(&scratch, "tonight --baseline logs");
    assert_eq!((code, &found["missing"][0]["name"]), (Some(4), &"export".into()));
    assert!(found["reason"].as_str().unwrap().contains("`export`: it is missing tonight"));
    for asked_about_one in ["tonight/etl6", "tonight --name etl"] {
        assert_eq!(check(&scratch, &format!("{asked_about_one} --baseline logs")).0, Some(0));
    }
    let (code, found) = check(&scratch, "logs --since 2023-11-20T12:00 --baseline logs");
    assert_eq!((code, found["missing"].as_array().unwrap().len()), (Some(4), 2));
}
