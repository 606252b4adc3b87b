//! The recorded experiment, and the models that its benchmarks and its sample give.

use std::fs;

use super::*;

const RECORDED: &str = "$REPO/results/accuracy";

fn fit(scratch: &Scratch, flags: &str) -> Value {
    let runs = format!("{RECORDED}/benchmarks");
    scratch.json(&format!("fit {runs}/slow-cpu {runs}/fast -o model.json{flags}"))
}

fn predict(scratch: &Scratch, application: &str) -> Value {
    let history = format!("{RECORDED}/applications/slow-cpu/histories/{application}-1");
    scratch.json(&format!("predict {history} --model model.json"))
}

#[test]
fn a_sample_changes_its_own_job_and_no_other() {
    let scratch = Scratch::with(&[]);
    let model = fit(&scratch, "");
    assert_eq!(model["samples"][0]["matches"], serde_json::json!(["kmeans"]));
    let [kmeans, grep] = ["kmeans", "grep"].map(|it| predict(&scratch, it));
    assert!(!warns(&kmeans, "user_code_dominates") && warns(&grep, "user_code_dominates"));
    assert!(grep["warnings"].to_string().contains("--sample"));

    let mut model: Value =
        serde_json::from_slice(&fs::read(scratch.path("model.json")).unwrap()).unwrap();
    model["samples"][0]["factors"]["map"] = 5.into();
    fs::write(scratch.path("model.json"), model.to_string()).unwrap();
    let time = |result: &Value| number(&result["makespan"]["estimate_s"]);
    assert!(time(&predict(&scratch, "kmeans")) > 3.0 * time(&kmeans));
    assert_eq!(time(&predict(&scratch, "grep")), time(&grep));
}

#[test]
fn a_third_task_on_two_busy_cores_gains_little() {
    let scratch = Scratch::with(&[]);
    fit(&scratch, "");
    for (source, model) in [("fast", ""), ("slow-cpu", " --model model.json")] {
        let [two, three] = ["fast", "fast-3-slots"].map(|cluster| {
            let result = scratch.json(&format!(
                "predict {RECORDED}/applications/{source}/histories/wordcount-1 --scale-data 12 \
                 --cluster {RECORDED}/platforms/{cluster}.yaml{model}"
            ));
            number(&result["makespan"]["estimate_s"])
        });
        assert!((0.9..1.05).contains(&(three / two)), "{source}: {three} against {two}");
    }
}

#[test]
fn the_published_model_has_lines_alone() {
    let model = fit(&Scratch::with(&[]), " --plain");
    assert!(model["examples"].is_null() && model["samples"].is_null(), "{model}");
    // Two benchmarks of two maps: the variations stay out of the lines.
    assert_eq!(model["phases"]["spill"]["pairs"], 4);
}

#[test]
fn samples_must_come_from_the_models_own_platforms() {
    let (scratch, runs) = (Scratch::with(&[]), format!("{RECORDED}/benchmarks"));
    let both = format!("{runs}/slow-cpu {runs}/fast");
    let swapped = format!("fit {both} --samples {runs}/fast {runs}/slow-cpu");
    scratch.fails(&swapped, 2, &["did not run on platform `slow-cpu`", "JVM options"]);
    let whole = format!("{RECORDED}/applications");
    scratch.fails(
        &format!("fit {both} --samples {whole}/slow-cpu {whole}/fast"),
        2,
        &["no sample"],
    );
}

#[test]
fn an_experiment_rents_nothing_and_names_what_it_lacks() {
    let experiment = "benchmarks: quick\napplications: applications\nsource_runs: 1\ntarget_runs: 1\n\
                      pairs: [{source: here.yaml, target: rented.yaml}]";
    let rented = "provider: emr\nworkers: 3\nnode: {instance_type: m5.xlarge}\n";
    let files = [
        ("experiment.yaml", experiment),
        ("here.yaml", "provider: local"),
        ("rented.yaml", rented),
    ];
    let scratch = Scratch::with(&files);
    scratch.fails("validate .", 2, &["add --measure"]);
    scratch.fails("validate . --measure", 2, &["rented", "rents no machines"]);
    assert!(!scratch.path("benchmarks").exists());
}

#[test]
fn an_experiment_that_contradicts_itself_runs_nothing() {
    let larger = |runs: u32| {
        format!(
            "larger: {{benchmarks: quick, cluster: c.yaml, applications: [sort], scale_data: 2, runs: {runs}}}"
        )
    };
    let pairs = format!(
        "pairs: [{{source: a.yaml, target: c.yaml, {}}}, {{source: b.yaml, target: c.yaml, {}}}]",
        larger(1),
        larger(2)
    );
    for (extra, cause) in [("", "differ in `larger`"), ("benchmark_runs: 0", "benchmark_runs")] {
        let experiment = format!(
            "benchmarks: quick\napplications: applications\nsource_runs: 1\ntarget_runs: 1\n{pairs}\n{extra}"
        );
        let specs = ["a.yaml", "b.yaml", "c.yaml"].map(|name| (name, "provider: local"));
        let scratch = Scratch::with(&[&specs[..], &[("experiment.yaml", &experiment)]].concat());
        scratch.fails("validate . --measure larger", 2, &["experiment.yaml", cause]);
        assert!(!scratch.path("larger").exists());
    }
}

#[test]
fn runs_without_benchmarks_are_compared_job_by_job() {
    let runs = format!("{RECORDED}/applications");
    let found = Scratch::with(&[]).json(&format!("compare {runs}/fast {runs}/slow-cpu"));
    let slow = &found["platforms"][1];
    assert_eq!((&slow["name"], slow["jobs"].as_array().unwrap().len()), (&"slow-cpu".into(), 12));
    crate::assert_near(&slow["total"]["ratio"], 1.9, 0.01);
    // Their hardware is the same, so the codec is what they set out to vary.
    assert!(!crate::warns(&found, "unfair_compression"));
}

#[test]
fn the_figures_are_worked_out_from_the_stored_histories() {
    let findings = Scratch::with(&[]).json(&format!("validate {RECORDED}"));
    let cases = findings["cases"].as_array().unwrap();
    assert_eq!((cases.len(), &cases[0]["name"]), (36, &"slow-cpu to fast: sort".into()));
    assert_eq!(findings["warnings"], serde_json::json!([]));
    for (pair, cases) in findings["pairs"].as_array().unwrap().iter().zip(cases.chunks(12)) {
        let error =
            |it: &Value| (number(&it["estimate_s"]) / number(&it["measured_s"]) - 1.0).abs();
        assert_near(&pair["jobs"]["mean"], cases.iter().map(error).sum::<f64>() / 12.0, 1e-9);
        assert!(cases.iter().all(|it| it["measured_runs_s"].as_array().unwrap().len() >= 5));
        // Holds the model to what `docs/methods/accuracy.md` reports.
        let most = if pair["target"] == "fast" { 0.08 } else { 0.1 };
        assert!(number(&pair["jobs"]["mean"]) < most, "{}", pair["jobs"]);
        let beyond_noise = number(&pair["jobs"]["mean"]) - number(&pair["noise_floor"]["mean"]);
        assert!(beyond_noise < 0.02, "{}", pair["jobs"]);
        assert!((0.8..0.97).contains(&number(&pair["coverage"])), "{}", pair["coverage"]);
    }
    let apart = ["larger", "larger_by_main_model", "spark"];
    assert_eq!(apart.map(|key| findings["pairs"][0][key].as_array().unwrap().len()), [3, 3, 2]);
}

#[test]
fn on_a_grid_alone_the_default_fit_does_no_worse_than_the_plain_one() {
    let result = Scratch::with(&[]).json("validate $REPO/results/grid");
    for pair in [&result["pairs"][0], &result["pairs"][1]] {
        let error = |method: &str| {
            let mut all = pair["ablations"].as_array().unwrap().iter();
            let found = all.find(|it| it["name"].as_str().unwrap().contains(method)).unwrap();
            number(&found["jobs"]["mean"])
        };
        assert!(error("no variations") <= error("grid only, with the paper"), "{pair}");
    }
}
