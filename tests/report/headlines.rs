//! The first screen of the page is true, for each kind of input that `docs/reference/report.md` lists.

use std::fs;

use crate::page::{Report, platforms, with_history};
use crate::synthetic::Jhist;

#[test]
fn each_kind_of_input_gets_the_answer_to_its_own_question() {
    let scratch = platforms();
    scratch.json("fit old.csv new.csv -o model.json");
    let pairs = "source_path,source_nodes,target_nodes,target_duration_s\nhistory,2,4,165\n";
    fs::write(scratch.path("pairs.csv"), pairs).unwrap();
    scratch.json("choose $REPO/specs/bakeoffs/recorded.yaml --out bakeoff");
    let nights = [1, 2, 3, 4].map(|night| format!("$REPO/results/demo/{night}/new")).join(" ");
    for (paths, opening) in [
        ("bakeoff", "Choose new"),
        ("history --deadline 1h", "Use 1 node like today's"),
        (&format!("{nights} --series"), "last night"),
        ("history", "the workload is predicted to take"),
        ("old.csv new.csv", "new does the most work for each node"),
        ("model.json", "spill"),
        ("pairs.csv", "Over 1 job, the median error is"),
        ("$REPO/results/spark", "jobs, the median error is"),
        ("$REPO/results/demo/1/old", "To speed up old, look first at"),
    ] {
        let report = Report::of(&scratch, paths);
        assert!(report.recommendation().contains(opening), "{paths}: {}", report.recommendation());
    }
}

#[test]
fn the_first_screen_states_what_was_assumed_and_what_decided() {
    let mut scratch = platforms();
    with_history(
        &mut scratch,
        Jhist { submitted: Jhist::numbered(1).submitted + 600_000, ..Jhist::numbered(2) },
    );
    fs::write(
        scratch.path("disks.yaml"),
        "provider: ssh\nssh: {master: a, workers: [a]}\nnode: {vcpus: 8, memory: 32 GiB, disk: 1 TB}",
    )
    .unwrap();
    for (question, phrases) in [
        ("--scale-data 10 --reduces 7", &["10 times the data that they had", "has 7 reduces"][..]),
        (
            "--deadline 5min --each-job",
            &[
                "each job is predicted to finish within 5 min of its submission",
                "5 min for each job",
            ],
        ),
        (
            "--deadline 2h --confidence 0.999",
            &["at least 999 times in 1000", "99.9% of predicted runs"],
        ),
        (
            "--deadline 2h --cluster m6g.xlarge",
            &["No run of these jobs on that hardware checks this prediction."],
        ),
        (
            "--deadline 2h --cluster disks.yaml --stored 5TB",
            &["which the data needs", "the deadline did not decide"],
        ),
    ] {
        let report = Report::of(&scratch, &format!("history {question}"));
        let (first_screen, _) = report.html.split_once("<main>").unwrap();
        for phrase in phrases {
            assert!(
                first_screen.contains(phrase),
                "{question}: no `{phrase}` in {}",
                report.document
            );
        }
    }
}

#[test]
fn the_sizes_just_above_the_recommended_one_have_figures() {
    let report = Report::of(&platforms(), "history --scale-data 30 --deadline 10min");
    let nodes: u32 = report.recommendation().split(' ').nth(1).unwrap().parse().unwrap();
    for more in 1..=4 {
        assert!(
            report
                .html
                .contains(&format!("That meets the deadline.\">{} nodes</option>", nodes + more)),
            "{more}"
        );
    }
}

#[test]
fn a_column_has_one_unit_and_long_names_stay_apart() {
    let mut scratch = platforms();
    for (number, maps, name) in
        [(2, 2, "warehouse-refresh-of-customers"), (3, 900, "warehouse-refresh-of-products")]
    {
        with_history(&mut scratch, Jhist { maps, name, ..Jhist::numbered(number) });
    }
    let report = Report::of(&scratch, "history");
    let labels = report.figure("The heaviest jobs");
    assert!(
        labels.contains("of-customers</text>") && labels.contains("of-products</text>"),
        "{labels}"
    );
    let times = regex::Regex::new(r#"succeeded</td><td class="" data-value="[^"]*">[\d.]+ (\w+)<"#)
        .unwrap();
    let units = Vec::from_iter(
        times.captures_iter(report.figure("The jobs, heaviest first")).map(|it| it[1].to_owned()),
    );
    assert_eq!(units, vec![units[0].clone(); 3]);
}
