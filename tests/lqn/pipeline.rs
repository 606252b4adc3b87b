//! The MapReduce model, from Palladio files and from the short YAML form.

use std::fs;

use crate::{Scratch, assert_near, named};

const PIPELINE: &str = include_str!("../fixtures/lqn/pipeline-v1.yaml");

fn round_times(arguments: &str) -> [serde_json::Value; 2] {
    let scratch = Scratch::with(&[("p.yaml", PIPELINE)]);
    let results = scratch.json(format!("lqn simulate p.yaml --replications 2 {arguments}").trim());
    ["UserMapper_runJob", "UserMapper_runJob__2"]
        .map(|it| named(&results, "entries", it)["latency"].clone())
}

#[test]
fn rounds_take_what_their_waves_add_up_to() {
    for (arguments, pairs, filter) in [
        ("", 10.0 + 2.0 * 10.0 + 9.0, 5.0 + 2.0 + 3.0 + 1.0),
        ("--nodes 4", 10.0 + 10.0 + 9.0, 5.0 + 1.0 + 3.0 + 1.0),
        // The second of two maps waits for the first one's transfer.
        ("--scale-data 2", 10.0 + 2.0 * 19.0 + 33.0, 5.0 + 4.0 + 3.0 + 1.0),
        ("--maps 4 --reduces 8", 10.0 + 19.0 + 2.0 * 5.0, 5.0 + 2.0 + 0.75 + 0.25),
    ] {
        let times = round_times(arguments);
        assert_near(&times[0], pairs, 1e-6);
        assert_near(&times[1], filter, 1e-6);
    }
}

#[test]
fn the_palladio_models_convert_for_any_number_of_tasks() {
    let scratch = Scratch::with(&[]);
    for (provider, processor) in [("emr-s3", "EC2_Disk_HDD"), ("hdfs", "DataNodes_HDD")] {
        let model = format!("$REPO/specs/architecture/{provider}.allocation --maps 7 --reduces 3");
        scratch.json(&format!("lqn convert {model} --set job.slowStart=0.3 -o m.lqnx -o m.json"));
        let results = scratch.json("lqn simulate m.lqnx --time 20000 --replications 2");
        let jobs = named(&results, "tasks", "UserMapper_runJob")["throughput"].as_f64().unwrap();
        for (task, each) in [
            ("FileInputFormatter_loadFile", 7.0),
            ("UserShuffler_copy", 2.0),
            ("UserShuffler_fetch", 3.0),
        ] {
            assert_near(&named(&results, "tasks", task)["throughput"], jobs * each, 0.02);
        }
        assert!(named(&results, "processors", processor)["utilization"].as_f64() > Some(0.0));
        let document: serde_json::Value =
            serde_json::from_slice(&fs::read(scratch.path("m.json")).unwrap()).unwrap();
        assert_eq!(document["components"].as_object().unwrap().len(), 6);
    }
}

#[test]
fn the_example_takes_its_hardware_from_its_cluster_spec() {
    let network = Scratch::with(&[]).json("lqn convert $REPO/specs/architecture/pipeline.yaml");
    // Five m5.xlarge have four vCPUs each.
    let cpu = r#"<processor name="EC2_CPU_CPU" scheduling="ps" multiplicity="20""#;
    assert!(network["lqnx"].as_str().unwrap().contains(cpu));
}

#[test]
fn mistakes_in_a_pipeline_are_named() {
    for (from, to, phrase) in [
        ("version: 1", "version: 2", "upgrade bakeoff"),
        ("tasks: 8", "tasks: 0", "round 1"),
        ("compute: 6 s", "compute: 6", "unit"),
        ("compute: 6 s", "computing: 6 s", "did you mean `compute`"),
        ("nodes: 2, ", "", "number of nodes"),
    ] {
        let scratch = Scratch::with(&[("p.yaml", &PIPELINE.replace(from, to))]);
        scratch.fails("lqn simulate p.yaml", 2, &["p.yaml", phrase]);
    }
    Scratch::with(&[("p.yaml", PIPELINE)]).fails("lqn simulate p.yaml --maps 0", 2, &["0 tasks"]);
}
