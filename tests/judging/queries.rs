//! `compare`, `choose`, `check` and `fit` on runs of queries: real ones, and edited copies of one.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::{Scratch, each, has, near};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/results/comet");

fn recorded(run: &str, file: &str) -> String {
    std::fs::read_to_string(format!("{RECORDED}/{run}/{file}")).unwrap()
}

impl Scratch {
    /// A real run without its logs, under another name and with each query edited.
    fn queries(&self, (path, name): (&str, &str), day: u64, mut edit: impl FnMut(&mut Value)) {
        let mut record: Value = serde_json::from_str(&recorded("tpch/plain", "run.json")).unwrap();
        record["started"] = json!(1_800_000_000_000 + day * 86_400_000);
        record["platform"]["name"] = json!(name);
        for job in record["jobs"].as_array_mut().unwrap() {
            job["steal"] = json!(0);
            job.get_mut("queries")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .for_each(&mut edit);
        }
        self.put(&format!("{path}/run.json"), record.to_string());
        for file in ["spec.yaml", "suite.yaml", "profile.csv"] {
            self.put(&format!("{path}/{file}"), recorded("tpch/plain", file));
        }
    }
}

fn slow(query: &mut Value, factor: f64) {
    query["seconds"] = json!(query["seconds"].as_f64().unwrap() * factor);
}

fn codes(found: &Value) -> Vec<&str> {
    each(&found["warnings"], "code")
}

#[test]
fn comet_is_compared_with_plain_spark_query_by_query() {
    let found = Scratch::with(&[]).json("compare $REPO/results/comet/tpcds");
    let [plain, comet] = [0, 1].map(|index| &found["platforms"][index]);
    assert_eq!(
        (&plain["name"], comet["queries"].as_array().unwrap().len()),
        (&json!("plain"), 103)
    );
    assert_eq!(
        (&comet["wrong"], &comet["failed"], &plain["plugin_share"]),
        (&json!([]), &json!([]), &Value::Null)
    );
    assert!((0.8..1.0).contains(&comet["plugin_share"].as_f64().unwrap()));
    has(&found["notice"], "derived from TPC-DS");
    assert!(codes(&found).iter().all(|code| !code.starts_with("unfair")), "{}", found["warnings"]);
    let causes = comet["queries"].as_array().unwrap().iter().map(|it| &it["explained_by"]);
    // Both engines' stages are named alike, or all work would seem to have vanished.
    let (all, vanished) =
        causes.filter(|it| it.is_object()).fold((0, 0), |(all, vanished), cause| {
            (all + 1, vanished + usize::from(cause["task_s"] == 0.0))
        });
    assert!(all > 10 && 2 * vanished < all, "{vanished} of {all}");
}

/// Each repeat was an application of its own, so two of them are a platform beside itself.
#[test]
fn a_platform_beside_itself_differs_on_at_most_one_query_in_twenty() {
    for run in ["tpcds/plain", "tpcds/comet", "tpch/plain", "tpch/comet"] {
        let scratch = Scratch::with(&[]);
        for repeat in [1, 2] {
            let mut record: Value = serde_json::from_str(&recorded(run, "run.json")).unwrap();
            record["jobs"].as_array_mut().unwrap().retain(|job| job["repeat"] == repeat);
            scratch.put(&format!("{repeat}/run.json"), record.to_string());
            for file in ["spec.yaml", "suite.yaml"] {
                scratch.put(&format!("{repeat}/{file}"), recorded(run, file));
            }
        }
        let found = scratch.json("compare 1 2");
        let queries = found["platforms"][1]["queries"].as_array().unwrap();
        let different = queries.iter().filter(|query| query["differs"] == true).count();
        assert!(20 * different <= queries.len(), "{run}: {different}");
        has(&found["verdict"], "too close to call");
    }
}

#[test]
fn a_wrong_answer_or_a_failure_keeps_a_faster_platform_from_winning() {
    let scratch = Scratch::with(&[("b.yaml", "baseline: old\ncandidates: [sloppy, frail, good]")]);
    scratch.queries(("old", "old"), 0, |_| {});
    scratch.queries(("sloppy", "sloppy"), 1, |query| {
        slow(query, 0.2);
        if query["name"] == "q6" {
            let sum = &mut query["answer"]["sums"][0];
            *sum = json!(sum.as_f64().unwrap() * 1.0001);
        }
    });
    scratch.queries(("frail", "frail"), 2, |query| {
        slow(query, 0.3);
        if query["name"] == "q21" {
            query["failure"] = json!("it ran out of memory");
        }
    });
    scratch.queries(("good", "good"), 3, |query| {
        slow(query, 0.5);
        // As another order of addition would.
        if let Some(sum) = query["answer"]["sums"].get_mut(0) {
            *sum = json!(sum.as_f64().unwrap() * (1.0 + 1e-12));
        }
    });
    let chosen = scratch.json("choose b.yaml");
    assert_eq!(each(&chosen["options"], "platform"), ["good", "old", "frail"]);
    has(
        &chosen["verdict"],
        "good is the cheapest on TPC-H at scale factor 1: it cost 50% less than old.",
    );
    has(&chosen["verdict"], "sloppy gave a wrong answer to 1 query (q6)");
    assert_eq!(chosen["platforms"][0]["queries"].as_array().unwrap().len(), 20);
    assert!(codes(&chosen).contains(&"wrong_answer") && chosen["is_settled"] == true);
    assert_eq!(scratch.json("report b-results")["sections"][0], "queries");
}

#[test]
fn an_answer_that_changes_by_itself_accuses_nobody_and_other_tables_rank_nobody() {
    let scratch = Scratch::with(&[]);
    let mut count = 0;
    for (day, name) in [(0, "a"), (1, "b")] {
        scratch.queries((name, name), day, |query| {
            count += 1;
            query["answer"]["rows"] = json!(if query["name"] == "q2" { count } else { 0 });
        });
    }
    assert_eq!(codes(&scratch.json("compare a b")), [""; 0]);
    scratch.put(
        "b/suite.yaml",
        scratch.text("b/suite.yaml").replace("scale_factor: 1", "scale_factor: 2"),
    );
    let found = scratch.json("compare a b");
    assert_eq!(codes(&found), ["unfair_input"]);
    has(&found["verdict"], "did not do the same work");
}

#[test]
fn software_that_differs_is_unfair_only_beside_other_hardware() {
    let scratch = Scratch::with(&[]);
    scratch.queries(("a", "a"), 0, |_| {});
    scratch.queries(("b", "b"), 1, |_| {});
    scratch.put("b/run.json", scratch.text("b/run.json").replace("4.1.4", "4.0.1"));
    assert_eq!(codes(&scratch.json("compare a b")), [""; 0]);
    scratch.put("b/run.json", scratch.text("b/run.json").replace(r#""vcpus":2"#, r#""vcpus":4"#));
    assert_eq!(codes(&scratch.json("compare a b")), ["unfair_spark"]);
    scratch
        .put("b.yaml", "baseline: a\ncandidates: [b]\nmatrix: {spec: a/spec.yaml, spark: [4.0.1]}");
    assert_eq!(codes(&scratch.json("choose b.yaml --no-run")), [""; 0]);
}

#[test]
fn check_names_the_queries_that_regressed_until_that_is_accepted() {
    let (scratch, mut random) = (Scratch::with(&[]), ChaCha8Rng::seed_from_u64(7));
    let mut night = |day: u64, edit: &dyn Fn(&mut Value)| {
        scratch.queries((&format!("nights/{day}"), "a"), day, |query| {
            slow(query, (0.05 * random.sample::<f64, _>(StandardNormal)).exp());
            edit(query);
        });
    };
    (0..8).for_each(|day| night(day, &|_| {}));
    scratch.ends("check nights/7 --baseline nights", 0);
    (8..14).for_each(|day| night(day, &|it| slow(it, if it["name"] == "q9" { 1.4 } else { 1.0 })));
    let found = scratch.ends("check nights/13 --baseline nights --junit out.xml", 3);
    assert_eq!(
        (&found["queries"][0]["name"], &found["queries"][1]["verdict"]),
        (&json!("q9"), &json!("pass"))
    );
    near(&found["queries"][0]["change"], 0.4, 0.15);
    let xml = scratch.text("out.xml");
    let outcome = xml.split("name=\"q9\">").nth(1).unwrap().trim_start();
    assert!(outcome.starts_with("<failure"), "{xml}");
    let accept = found["accept"].as_str().unwrap();
    scratch.ends(&format!("check nights/13 --baseline nights --accept {accept}"), 0);

    night(14, &|it| {
        it["answer"]["hash"] =
            if it["name"] == "q4" { json!("0") } else { it["answer"]["hash"].take() }
    });
    let found = scratch.ends(&format!("check nights/14 --baseline nights --accept {accept}"), 3);
    has(&found["reason"], "q4 (its answer is not that of earlier nights)");
}

#[test]
fn the_manual_has_the_errors_of_a_model_that_predicts_the_other_suite() {
    let found = Scratch::with(&[]).json("validate $REPO/results/comet");
    assert_eq!(found["cases"].as_array().unwrap().len(), 125);
    for suite in found["suites"].as_array().unwrap() {
        let figure = |key: &str| suite[key].as_f64().unwrap() * 100.0;
        let figures = ["mean_error", "without_operators", "one_factor", "coverage"]
            .map(|key| format!("{:.1}%", figure(key)));
        let row = format!("| {} | {} |", suite["predicted"].as_str().unwrap(), figures.join(" | "));
        assert!(include_str!("../../docs/methods/accuracy.md").contains(&row), "{row}");
        assert!(figure("mean_error") < figure("without_operators").min(figure("one_factor")));
    }
}
