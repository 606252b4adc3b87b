use super::*;

/// A suite whose every time is multiplied by `factor`, and a model to it from the one at 1.
pub fn fit_scaled(scratch: &Scratch, name: &str, factor: u32) {
    let suite = |factor: u32| {
        let times: Vec<Vec<u32>> =
            (1..7).map(|job| (1..9).map(|task| factor * (4 * job + task)).collect()).collect();
        profile(&times.iter().map(|times| (&times[..], &times[..4])).collect::<Vec<_>>())
    };
    std::fs::write(scratch.path("source.csv"), suite(1)).unwrap();
    std::fs::write(scratch.path(&format!("{name}.csv")), suite(factor)).unwrap();
    scratch.json(&format!("fit source.csv {name}.csv -o {name}.json"));
}

#[test]
fn a_suite_through_its_own_model_gives_the_targets_times() {
    let scratch = Scratch::with(&[]);
    fit_scaled(&scratch, "slow", 3);
    for cluster in ["--nodes 2 --slots 2,1", "--nodes 1"] {
        let target = number(&makespan(&scratch, &format!("slow.csv {cluster}")));
        assert_near(
            &makespan(&scratch, &format!("source.csv --model slow.json {cluster}")),
            target,
            0.001,
        );
    }
}

#[test]
fn estimated_phases_are_named_and_widen_the_interval() {
    let scratch = with_history(&[Recorded::numbered(1)], &[]);
    fit_scaled(&scratch, "slow", 2);
    let result = scratch.json("predict history --model slow.json");
    assert!(warns(&result, "estimated_phases"));
    assert!(number(&result["jobs"][0]["doubt"]["history"]) > 0.0);
    let growth = number(&result["makespan"]["estimate_s"]) / number(&makespan(&scratch, "history"));
    assert!((1.3..2.0).contains(&growth), "{growth}");
}

#[test]
fn other_nodes_without_a_model_are_warned_of() {
    let scratch = with_history(&[Recorded::numbered(1)], &[]);
    let result = scratch.json("predict history --cluster $REPO/specs/clusters/emr.yaml");
    assert!(warns(&result, "no_model"));
    assert!(
        number(&result["makespan"]["high_s"]) > 1.5 * number(&result["makespan"]["estimate_s"])
    );
}

#[test]
fn slopes_on_spark_say_that_their_error_is_unmeasured() {
    if has_traces() {
        let scratch = Scratch::with(&[]);
        fit_scaled(&scratch, "slow", 2);
        let result =
            scratch.json("predict $REPO/../shared/traces/spark/event_log_1 --model slow.json");
        assert!(warns(&result, "slopes_on_other_engine"));
    }
}

/// Holds the simulator to what `docs/methods/accuracy.md` reports.
#[test]
fn real_suites_through_their_own_models_take_what_their_targets_took() {
    let scratch = Scratch::with(&[]);
    for (demo, (source, target)) in (1..=5).flat_map(|n| [(n, ("old", "new")), (n, ("new", "old"))])
    {
        let [source, target] = [source, target].map(|it| format!("$REPO/results/demo/{demo}/{it}"));
        scratch.json(&format!("fit {source} {target} -o model.json"));
        let total = |arguments: String, key: &str| {
            let jobs = scratch.json(&arguments)["jobs"].take();
            jobs.as_array().unwrap()[..3].iter().map(|job| number(&job[key])).sum::<f64>()
        };
        let predicted = total(format!("predict {source} --model model.json"), "estimate_s");
        let error = predicted / total(format!("inspect {target}"), "duration_s") - 1.0;
        println!("{source}: {:+.1}%", 100.0 * error);
        assert!(error.abs() <= 0.05, "{source}: {error}");
    }
}

#[test]
fn a_run_is_refused_by_a_model_from_another_platform() {
    let (scratch, runs) = (Scratch::with(&[]), "$REPO/results/demo/1");
    scratch.json(&format!("fit {runs}/old {runs}/new -o model.json"));
    scratch.fails(&format!("predict {runs}/new --model model.json"), 2, &["source is `old`"]);
}

#[test]
fn a_cluster_of_other_hardware_than_the_model_measured_is_warned_of() {
    let spec = |kind: &str| format!("provider: ssh\nnode: {{instance_type: {kind}}}\n");
    let specs = [("larger.yaml", spec("m5.4xlarge")), ("other.yaml", spec("r6g.xlarge"))];
    let scratch =
        with_history(&[Recorded::numbered(1)], &specs.each_ref().map(|it| (it.0, &*it.1)));
    fit_scaled(&scratch, "m5", 2);
    let path = scratch.path("m5.json");
    let mut model: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    model["target"]["hardware"]["instance_type"] = "m5.xlarge".into();
    std::fs::write(path, model.to_string()).unwrap();
    let on = |spec| scratch.json(&format!("predict history --model m5.json --cluster {spec}"));
    let (larger, other) = (on("larger.yaml"), on("other.yaml"));
    assert!(warns(&other, "other_target") && !warns(&larger, "other_target"));
    assert!(number(&other["jobs"][0]["doubt"]["model"]) >= 0.3);
}
