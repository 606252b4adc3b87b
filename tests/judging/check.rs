use quick_xml::events::Event;

use super::*;

fn nights(count: u64, truth: impl Fn(u64) -> Truth) -> Scratch {
    let scratch = Scratch::with(&[]);
    (1..=count).for_each(|day| scratch.put(&format!("nights/{day}.csv"), truth(day).csv(day)));
    scratch
}

fn judge(scratch: &Scratch, tonight: Truth, flags: &str, code: i32) -> Value {
    scratch.put("tonight.csv", tonight.csv(1000));
    scratch.ends(&format!("check tonight.csv --baseline nights{flags}"), code)
}

#[test]
fn the_verdict_names_the_slow_phase_and_sets_the_exit_code() {
    let scratch = nights(20, |_| USUAL);
    assert_eq!(judge(&scratch, USUAL, "", 0)["verdict"], "pass");
    assert_eq!(
        judge(&scratch, USUAL.with("spill", 0.5).with("read", 0.5), "", 0)["verdict"],
        "pass"
    );
    let check = judge(&scratch, USUAL.with("reduce", 1.2), "", 3);
    assert_eq!(check["verdict"], "regression");
    near(&check["phases"]["reduce"]["change"], 0.2, 0.06);
    assert_eq!(check["phases"]["write"]["verdict"], "pass");
    judge(&scratch, USUAL.with("reduce", 1.2), " --min-change 30%", 0);
    scratch.fails("check tonight.csv --baseline nights --min-change 5", 2, &["such as 5%"]);
}

#[test]
fn a_clear_change_that_is_too_small_to_matter_passes() {
    let scratch = nights(10, |_| EXACT);
    judge(&scratch, EXACT.times(1.04), "", 0);
    judge(&scratch, EXACT.times(1.06), "", 3);
}

#[test]
fn a_phase_that_took_no_time_before_can_regress() {
    let check = judge(&nights(10, |_| USUAL.with("merge", 0.0)), USUAL, "", 3);
    let merge = &check["phases"]["merge"];
    assert_eq!(merge["verdict"], "regression");
    near(&merge["usual_s"], 0.0, 0.0);
    // Eight maps in each benchmark, whose merges take 1, 2, 3 and 4 times 3.2 s.
    near(&merge["tonight_s"], 8.0 * 10.0 * 3.2, 20.0);
    let all = &check["phases"]["all"];
    let [usual, tonight] = ["usual_s", "tonight_s"].map(|key| all[key].as_f64().unwrap());
    near(&all["change"], tonight / usual - 1.0, 0.03);
}

#[test]
fn too_short_or_too_noisy_a_baseline_is_inconclusive() {
    has(&judge(&nights(2, |_| USUAL), USUAL.times(1.2), "", 4)["reason"], "the baseline has 2");
    let noisy = nights(20, |_| Truth { between_runs: 0.15, ..USUAL });
    assert_eq!(each(&judge(&noisy, EXACT, "", 0)["warnings"], "code"), ["noisy_baseline"]);
    has(&judge(&noisy, EXACT, " --rule-out 20%", 4)["reason"], "could hide a slowdown of 20%");
}

#[test]
fn bad_and_damaged_nights_do_not_blunt_the_baseline() {
    let scratch = nights(20, |day| USUAL.times(if day % 9 == 0 { 2.0 } else { 1.0 }));
    scratch.put("nights/21.csv", "");
    scratch.put("nights/22.csv", USUAL.csv(22).lines().take(20).collect::<Vec<_>>().join("\n"));
    let check = judge(&scratch, USUAL.with("map", 1.2), "", 3);
    let mut left_out = each(&check["left_out"], "night");
    left_out.sort_unstable();
    assert_eq!(left_out, ["nights/18.csv", "nights/21.csv", "nights/22.csv", "nights/9.csv"]);
}

#[test]
fn an_infrastructure_failure_is_never_a_regression() {
    let scratch = nights(10, |_| USUAL);
    let slow = (99, USUAL.times(3.0));
    scratch.put("cut.csv", slow.1.csv(0).lines().take(30).collect::<Vec<_>>().join("\n"));
    has(&scratch.ends("check cut.csv --baseline nights", 4)["reason"], "lacks 35 of the 64");
    scratch.run("died", &spec("a"), slow, |record| record["jobs"] = json!([]));
    let check = scratch.ends("check died --baseline nights --bencher b.json", 4);
    has(&check["reason"], "unfinished: it lacks benchmark 1");
    assert_eq!(scratch.text("b.json"), "{}\n");
    scratch.run("robbed", &spec("a"), slow, |record| {
        (0..4).for_each(|job| record["jobs"][job]["steal"] = json!(0.4));
    });
    has(&scratch.ends("check robbed --baseline nights", 4)["reason"], "40% of the CPU time");
}

#[test]
fn a_series_shows_when_a_change_began_and_what_changed_then() {
    let scratch = Scratch::with(&[]);
    let night = |day: u64| {
        let (truth, jdk) = if day < 13 { (USUAL, "17") } else { (USUAL.with("spill", 1.3), "21") };
        let edit = |record: &mut Value| record["platform"]["software"]["jdk"] = json!(jdk);
        // Names that sort against time, and another platform's runs among them.
        scratch.run(&format!("nights/{}", 100 - day), &spec("a"), (day, truth), edit);
        scratch.run(&format!("nights/b{day}"), &spec("b"), (day, USUAL.times(5.0)), |_| ());
    };
    (1..=18).for_each(night);
    let check = scratch.ends("check nights/82 --baseline nights", 3);
    assert_eq!(check["baseline_nights"], 12);
    let changes = &check["series"]["changes"];
    assert_eq!(each(changes, "night"), ["nights/87"]);
    near(&changes[0]["phases"]["spill"], 0.3, 0.05);
    let cause = json!([{"what": "software.jdk", "before": "17", "after": "21"}]);
    assert_eq!((&changes[0]["environment"], &check["environment"]), (&cause, &cause));

    (19..=90).for_each(night);
    for tonight in ["nights/78", "nights/10"] {
        let check = scratch.ends(&format!("check {tonight} --baseline nights --markdown m.md"), 3);
        assert_eq!((&check["baseline_nights"], &check["environment"]), (&json!(12), &cause));
        let accept = check["accept"].as_str().unwrap();
        assert!(scratch.text("m.md").contains("accept 2027-01-28T08"), "{accept}");
        for first in [accept, "87"] {
            scratch.ends(&format!("check {tonight} --baseline nights --accept {first}"), 0);
        }
    }
    let misspelt = scratch.ends("check nights/10 --baseline nights --accept nihgts/87", 3);
    assert_eq!(each(&misspelt["warnings"], "code"), ["unused_acceptance"]);
    let fresh = scratch.ends("check nights/10 --baseline nights --accept 11", 4);
    has(&fresh["reason"], "starts with the accepted nights/11");
}

#[test]
fn only_a_lasting_gain_moves_the_baseline_by_itself() {
    let spill = |factor: f64| USUAL.with("spill", factor);
    // From night 11 on, these factors last for 12 nights each.
    for (factors, tonight, code, baseline) in [
        ([1.3, 1.7], 1.7, 3, 10),
        ([1.7, 1.3], 1.3, 3, 10),
        ([1.3, 1.0], 1.0, 0, 22),
        ([1.3, 1.0], 1.3, 3, 22),
        ([0.7, 0.7], 0.7, 0, 24),
        ([0.7, 1.0], 1.0, 3, 12),
    ] {
        let factor = |day: u64| if day <= 10 { 1.0 } else { factors[usize::from(day > 22)] };
        let check = judge(&nights(34, |day| spill(factor(day))), spill(tonight), "", code);
        near(&check["baseline_nights"], f64::from(baseline), 1.0);
    }
}

#[test]
fn names_stay_text_in_the_files_for_other_tools() {
    let (scratch, name) = (nights(10, |_| USUAL), "<b>&\"|[x](y)\u{1}\n# z");
    scratch.run("tonight", &spec(name), (99, USUAL.with("write", 1.5)), |_| ());
    let check = scratch
        .ends("check tonight --baseline nights --junit c.xml --markdown c.md --bencher c.json", 3);

    let xml = scratch.text("c.xml");
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => elements.push(tag.name().as_ref().to_owned()),
            Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| elements.iter().filter(|it| **it == *name).count();
    assert_eq!((count("testcase"), count("b")), (10, 0));
    assert!(xml.contains(&format!("failures=\"{}\"", count("failure"))) && count("failure") >= 2);
    assert!(xml.contains("&lt;b&gt;&amp;&quot;") && !xml.contains('\u{1}'));

    let markdown = scratch.text("c.md");
    assert!(markdown.starts_with("## bakeoff: \\<b\\>\\&\"\\|\\[x\\](y)  \\# z\n"), "{markdown}");
    assert!(markdown.contains("| write | regression |"));
    let bencher: Value = serde_json::from_str(&scratch.text("c.json")).unwrap();
    near(
        &bencher["write"]["latency"]["value"],
        check["phases"]["write"]["tonight_s"].as_f64().unwrap() * 1e9,
        1.0,
    );
}

#[test]
fn real_runs_pass_beside_each_other_and_a_slowed_platform_does_not() {
    for night in 1..=5 {
        let others: Vec<_> = (1..=5).map(|it| format!("$REPO/results/demo/{it}/new")).collect();
        let line = format!("check {} --baseline {}", others[night - 1], others.join(" "));
        assert_eq!(Scratch::with(&[]).ends(&line, 0)["baseline_nights"], 4);
        let slowed = Scratch::with(&[]).ends(&line.replacen("new", "old", 1), 3);
        assert_eq!(slowed["phases"]["spill"]["verdict"], "regression");
    }
}
