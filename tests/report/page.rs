//! What the report says about each kind of input.

use std::fs;

use regex::Regex;
use serde_json::Value;

use crate::profile;
use crate::scratch::Scratch;
use crate::synthetic::Jhist;

pub struct Report {
    pub document: Value,
    pub html: String,
}

impl Report {
    pub fn of(scratch: &Scratch, arguments: &str) -> Self {
        let document = scratch.json(&format!("report {arguments} -o out/page.html"));
        let html = fs::read_to_string(scratch.path("out/page.html")).unwrap();
        let (markup, _) = html.split_once("<script>").unwrap();
        let unsound = Regex::new(r"NaN|\binf\b|https?:|\ssrc=|url\([^#]").unwrap();
        assert_eq!(unsound.find(markup).map(|found| found.as_str()), None, "{arguments}");
        Self { document, html }
    }

    pub fn recommendation(&self) -> &str {
        self.document["recommendation"].as_str().unwrap()
    }

    fn sections(&self) -> String {
        let ids =
            self.document["sections"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
        ids.inspect(|id| assert!(self.html.contains(&format!("<section id=\"{id}\">"))))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The markup of the first figure with this title.
    pub fn figure(&self, title: &str) -> &str {
        let (_, rest) =
            self.html.split_once(&format!("<span class=\"title\">{title}")).expect(title);
        rest.split_once("</figure>").unwrap().0
    }
}

pub fn platforms() -> Scratch {
    let mut scratch =
        Scratch::with(&[("old.csv", &profile(2.0, 1)), ("new.csv", &profile(1.0, 2))]);
    with_history(&mut scratch, Jhist { maps: 60, ..Jhist::numbered(1) });
    scratch
}

pub fn with_history(scratch: &mut Scratch, job: Jhist) {
    fs::create_dir_all(scratch.path("history")).unwrap();
    fs::write(scratch.path(&format!("history/{}.jhist", job.id)), job.to_string()).unwrap();
}

#[test]
fn a_demo_s_page_has_the_demo_s_own_predictions_and_the_same_bytes_each_time() {
    let scratch = Scratch::with(&[]);
    let report = Report::of(&scratch, "$REPO/results/demo/1 --max-nodes 8");
    assert_eq!(
        report.sections(),
        "sizing comparison fits phases timeline accuracy distributions remedies provenance"
    );
    assert!(
        report.recommendation().starts_with("On the benchmarks, new does the most work"),
        "{}",
        report.recommendation()
    );
    assert!(
        report.html.contains("From old to new") && report.html.contains("No workload was named")
    );
    let table = report.figure("Jobs that the prediction never saw");
    for case in scratch.json("demo --from $REPO/results/demo/1")["cases"].as_array().unwrap() {
        let [measured, predicted] =
            ["measured_s", "estimate_s"].map(|key| case[key].as_f64().unwrap());
        let cells = format!(
            r#"<td class="" data-value="[^"]*">{measured:.1} s</td><td class="unmeasured" [^>]*>{predicted:.1} s<"#
        );
        assert!(Regex::new(&cells).unwrap().is_match(table), "{cells} in {table}");
    }
    assert!(report.html == Report::of(&scratch, "$REPO/results/demo/1 --max-nodes 8").html);
}

#[test]
fn two_profiles_give_eight_scatter_plots_with_the_true_slopes() {
    let report = Report::of(&platforms(), "old.csv new.csv");
    for phase in ["read", "map", "collect", "merge", "shuffle", "reduce", "write"] {
        assert_eq!(report.figure(&format!("{phase} 1.0")).matches("<title>benchmark").count(), 18);
    }
    assert!(report.figure("spill 0.50×").contains("stroke-dasharray"));
    assert!(
        Report::of(&platforms(), "old.csv new.csv --baseline new").html.contains("From new to old")
    );
}

#[test]
fn the_recommendation_is_what_size_answers() {
    let scratch = platforms();
    scratch.json("fit old.csv new.csv -o model.json");
    let question = "--cluster $REPO/specs/clusters/emr.yaml --deadline 2min";
    let best = &scratch.json(&format!("size history --model model.json {question}"))["options"][0];
    let report = Report::of(&scratch, &format!("history model.json {question}"));
    let (nodes, cost) = (&best["nodes"], best["cost_usd"].as_f64().unwrap());
    let sentence = report.recommendation();
    assert!(sentence.starts_with(&format!("Use {nodes} nodes of emr")), "{sentence}");
    assert!(sentence.ends_with(&format!("cost ${cost:.2}.")), "{sentence}");
    assert!(report.figure("Time against nodes").contains("deadline 2 min"));
    assert!(report.figure("Cost against nodes").contains("stroke-dasharray"));
    assert!(!report.html.contains("The EMR fee is estimated"), "AWS documents this fee");

    let late = Report::of(&scratch, "history --deadline 5s");
    assert!(late.recommendation().starts_with("No cluster"), "{}", late.recommendation());
}

#[test]
fn what_is_simulated_is_hatched_and_what_was_recorded_is_not() {
    let report = Report::of(&platforms(), "history");
    assert_eq!(
        report.sections(),
        "sizing phases timeline accuracy distributions remedies provenance"
    );
    assert!(!report.figure("Recorded").contains("#hatch"));
    assert!(report.figure("Simulated").contains("#hatch"));
    assert!(report.figure("The heaviest jobs").contains("badge estimated"));
    assert!(report.html.contains("Cost against nodes is unknown"));
}

#[test]
fn jobs_far_apart_do_not_make_one_node_look_enough() {
    let mut scratch = platforms();
    with_history(&mut scratch, Jhist::numbered(9000));
    let report = Report::of(&scratch, "history");
    let sentence = report.recommendation();
    assert!(
        sentence.contains("the heaviest job is") && sentence.contains("help up to about"),
        "{sentence}"
    );
}

#[test]
fn a_model_alone_shows_its_lines_and_says_that_it_has_no_dots() {
    let scratch = Scratch::with(&[]);
    let report = Report::of(&scratch, "$REPO/tests/fixtures/formats/model-v1.json");
    assert_eq!(report.sections(), "fits distributions remedies provenance");
    assert!(report.html.contains("holds no tasks"));
    let sized = "$REPO/tests/fixtures/formats/model-v1.json old.csv --deadline 1h";
    assert!(Report::of(&platforms(), sized).recommendation().contains("of new"));
    scratch.fails(
        "report $REPO/tests/fixtures/formats/model-v1.json --deadline 1h",
        2,
        &["no workload"],
    );
}

#[test]
fn a_series_names_the_night_on_which_a_slowdown_began() {
    let scratch = Scratch::with(&[]);
    fs::create_dir(scratch.path("nights")).unwrap();
    for night in 1..=24 {
        let text = profile(if night < 21 { 1.0 } else { 1.4 }, night);
        fs::write(scratch.path(&format!("nights/night-{night}.csv")), text).unwrap();
    }
    let report = Report::of(&scratch, "nights");
    assert!(report.sections().starts_with("trend"));
    assert!(
        report.recommendation().contains("is a regression, with spill +"),
        "{}",
        report.recommendation()
    );
    assert!(report.figure("Lasting changes").contains("night-21.csv"));
    assert_eq!(report.figure("All phases together").matches("<title>nights/").count(), 24);
}

#[test]
fn a_bake_off_writes_its_page_and_report_writes_the_same_again() {
    let scratch = platforms();
    let file = "baseline: {name: old, runs: old.csv, price: {per_hour: $1}}\n\
                candidates: [{name: new, runs: new.csv, price: {per_hour: $0.3}}]\n\
                workload: history\ndeadline: 2 min\n";
    fs::write(scratch.path("off.yaml"), file).unwrap();
    let verdict =
        scratch.json("choose off.yaml --out results")["verdict"].as_str().unwrap().to_owned();
    let written = fs::read_to_string(scratch.path("results/report.html")).unwrap();
    assert!(
        verdict.starts_with("Choose new") && written.contains(&format!("<h1>{verdict}</h1>")),
        "{verdict}"
    );
    for path in ["results", "off.yaml"] {
        let report = Report::of(&scratch, path);
        assert_eq!(report.recommendation(), verdict);
        assert_eq!(
            report.sections(),
            "sizing comparison fits phases timeline accuracy distributions remedies provenance"
        );
    }
    scratch.fails("report results --deadline 1h", 2, &["change the question in its file"]);
}

#[test]
fn every_format_of_history_and_an_experiment_make_a_page() {
    let scratch = platforms();
    for entry in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/histories")).unwrap()
    {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let report = Report::of(&scratch, &format!("$REPO/tests/fixtures/histories/{name}"));
        assert!(report.sections().contains("phases"), "{name}");
    }
    let pairs = "source_path,source_nodes,target_nodes,target_duration_s\nhistory,2,4,165\n";
    fs::write(scratch.path("pairs.csv"), pairs).unwrap();
    assert_eq!(Report::of(&scratch, "pairs.csv").sections(), "accuracy provenance");
}

#[test]
fn names_stay_text_and_damaged_files_are_caveats() {
    let mut scratch = Scratch::with(&[]);
    with_history(&mut scratch, Jhist { name: "<b a=\"\">&\u{1}\u{202e}", ..Jhist::numbered(1) });
    fs::write(scratch.path("history/cut.jhist"), Jhist::numbered(2).head()).unwrap();
    let report = Report::of(&scratch, "history");
    assert!(
        report.html.contains("&lt;b a=&quot;&quot;&gt;&amp;\u{fffd}\u{fffd}")
            && !report.html.contains("<b a")
    );
    let caveats = report.html.split_once("Caveats").unwrap().1.split_once("</aside>").unwrap().0;
    assert!(caveats.contains("cut.jhist"), "{caveats}");
}

#[test]
fn bad_input_is_refused_and_nothing_is_overwritten() {
    let scratch = platforms();
    fs::write(scratch.path("other.csv"), profile(1.0, 1).replace("\n3,", "\n4,")).unwrap();
    fs::write(scratch.path("cut.json"), "{\n  \"format\": \"bakeoff-model\",").unwrap();
    fs::write(scratch.path("notes.txt"), "nothing to see").unwrap();
    scratch.fails("report missing", 2, &["missing", "cannot read"]);
    scratch.fails("report notes.txt", 2, &["notes.txt"]);
    scratch.fails("report cut.json", 2, &["cut.json", "not a whole"]);
    scratch.fails("report old.csv other.csv", 2, &["other.csv", "another suite"]);
    scratch.fails("report -o old.csv new.csv", 2, &["old.csv", ".html"]);
    assert_eq!(fs::read_to_string(scratch.path("old.csv")).unwrap(), profile(2.0, 1));
    assert!(!scratch.path("report.html").exists());
}
