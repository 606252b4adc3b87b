//! Advice that is applied on real Spark.

use std::fs;

use serde_json::{Map, json};

use super::{MACHINE, QUICK_JVM};
use crate::scratch::Scratch;

const QUERY: &str = "SELECT id % 100000, count(*) FROM range(0, 1000000, 1, 2) GROUP BY 1";

#[test]
fn the_written_settings_save_what_the_next_advice_then_reports() {
    let _alone = MACHINE.lock();
    let spec = format!(
        "provider: local\nslots: 2\nlocal: {{directory: .}}\nprice: {{per_hour: $100}}\n{QUICK_JVM}"
    );
    let scratch = Scratch::with(&[("today.yaml", &spec), ("rollup.sql", QUERY)]);
    let run = |name: &str, conf: Map<_, _>| {
        let suite = json!({"jobs": [{"name": "rollup", "sql": "rollup.sql", "conf": conf}]});
        fs::write(scratch.path("suite.yaml"), suite.to_string()).unwrap();
        scratch.json(&format!("run today.yaml --suite suite.yaml --out runs/{name}"));
    };
    let wasteful =
        [("spark.sql.adaptive.enabled", "false"), ("spark.sql.shuffle.partitions", "3000")];
    run(
        "before",
        wasteful.into_iter().map(|(name, value)| (name.to_owned(), json!(value))).collect(),
    );

    let job = scratch.json("advise runs --today today.yaml --write advice")["jobs"][0].take();
    let written =
        scratch.path(&format!("advice/{}/spark-defaults.conf", job["directory"].as_str().unwrap()));
    let written = fs::read_to_string(written).unwrap();
    run(
        "after",
        written
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, value)| (name.to_owned(), json!(value)))
            .collect(),
    );

    let answer = scratch.json("advise runs --today today.yaml");
    let change = &answer["clusters"][0]["last_change"];
    eprintln!("{change}");
    assert!(
        change["change"].as_str().unwrap().starts_with("spark.sql.shuffle.partitions="),
        "{change}"
    );
    assert!(change["measured_saving_usd"].as_f64() > Some(0.0), "{change}");
    let [promised, predicted] =
        [&job["saving_usd"], &change["predicted_saving_usd"]].map(|usd| usd.as_f64().unwrap());
    assert!((predicted / promised - 1.0).abs() < 0.1, "{predicted} against {promised}");
    assert_eq!(answer["saving_usd"], 0.0);
}
