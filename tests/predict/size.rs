use super::*;

/// 120 maps of a minute, then one reduce of ten.
fn one_job(files: &[(&str, &str)]) -> Scratch {
    let jobs = profile(&[(&[60; 120], &[600])]);
    Scratch::with(&[&[("p.csv", jobs.as_str())], files].concat())
}

#[test]
fn the_fewest_nodes_are_found_and_confidence_asks_for_more() {
    let scratch = one_job(&[]);
    let sized =
        |options| scratch.json(&format!("size p.csv --slots 2,1 --deadline 15min {options}"));
    let result = sized("--confidence 0.5");
    let option = &result["options"][0];
    assert_eq!((&option["nodes"], &option["cost_usd"]), (&12.into(), &Value::Null));
    assert_near(&option["estimate_s"], 900.0, 0.0);
    assert!((60.0..90.0).contains(&number(&option["saturation_nodes"])));

    let sure = number(&sized("--confidence 0.95")["options"][0]["nodes"]);
    let high = |nodes| {
        number(
            &scratch.json(&format!("predict p.csv --slots 2,1 --nodes {nodes}"))["makespan"]["high_s"],
        )
    };
    assert!(high(sure) <= 900.0 && high(sure - 1.0) > 900.0);
}

#[test]
fn a_deadline_out_of_reach_exits_with_3_and_names_the_limit() {
    let scratch = one_job(&[]);
    for (options, limit) in [
        ("--deadline 9min", "the longest reduce takes 10 min 00 s"),
        ("--deadline 15min --max-nodes 5", "it takes more than 5 nodes"),
    ] {
        let arguments = format!("size p.csv --slots 2,1 {options}");
        scratch.fails(&arguments, 3, &[]);
        assert!(printed(&scratch, &arguments).contains(limit), "{}", printed(&scratch, &arguments));
    }
    scratch.fails("size p.csv", 2, &["no deadline"]);
    scratch.fails("size p.csv --deadline 1h --confidence 90", 2, &["cannot be 90"]);
}

#[test]
fn each_job_can_be_held_to_the_deadline_from_its_own_submission() {
    let scratch = with_history(&[Recorded::numbered(0), Recorded::numbered(600)], &[]);
    scratch.fails("size history --deadline 100s --confidence 0.5", 3, &[]);
    let result = scratch.json("size history --deadline 90s --confidence 0.5 --each-job");
    assert_eq!(result["options"][0]["nodes"], 8);
}

#[test]
fn hdfs_must_hold_every_copy_of_the_data() {
    let spec = "provider: ssh\nslots: 2\nnode: {disk: 2 TB}\nhadoop: {replication: 3}\n";
    let scratch = one_job(&[("own.yaml", spec)]);
    let size = "size p.csv --cluster own.yaml --deadline 10h";
    assert_eq!(scratch.json(size)["options"][0]["nodes"], 1);
    let option = scratch.json(&format!("{size} --stored 21TB"))["options"][0].take();
    assert_eq!((&option["nodes"], &option["nodes_for_storage"]), (&32.into(), &32.into()));
    assert!(warns(&scratch.json("size p.csv --deadline 10h --stored 21TB"), "storage_unchecked"));
    assert!(printed(&scratch, &format!("{size} --stored 9PB")).contains("HDFS needs 13500 nodes"));
}

#[test]
fn emr_keeps_more_copies_on_a_larger_cluster() {
    let spec = "provider: emr\nslots: 2\nnode: {instance_type: m5.xlarge, disk: 1 TB}\n";
    let stated = format!("{spec}hadoop: {{replication: 1}}");
    let scratch = one_job(&[("emr.yaml", spec), ("stated.yaml", &stated)]);
    let nodes = |options: &str| {
        scratch.json(&format!("size p.csv --confidence 0.5 {options}"))["options"][0]["nodes"]
            .take()
    };
    for (stored, expected) in [("2.5TB", 3), ("3.5TB", 7), ("4.5TB", 9), ("5TB", 15), ("20TB", 60)]
    {
        assert_eq!(
            nodes(&format!("--cluster emr.yaml --deadline 10h --stored {stored}")),
            expected
        );
    }
    assert_eq!(nodes("--cluster stated.yaml --deadline 10h --stored 20TB"), 20);
    // Ten nodes would meet this deadline, but from ten on there are three copies.
    assert_eq!(nodes("--cluster emr.yaml --deadline 16min --stored 4.5TB"), 14);
    // Eight would meet this one, and nine lie between sizes that cannot hold the data.
    assert_eq!(nodes("--cluster emr.yaml --deadline 18min --stored 4.5TB"), 9);
}

#[test]
fn a_small_clusters_default_replication_is_not_carried_to_a_large_one() {
    let scratch = one_job(&[]);
    let size = |hadoop: &str| {
        // A recorded run, relabelled as one on EMR. It found a replication of 1.
        let recorded = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("results/demo/1/new");
        for entry in walkdir::WalkDir::new(&recorded).into_iter().flatten() {
            let copy = scratch.path("emr").join(entry.path().strip_prefix(&recorded).unwrap());
            match entry.file_type().is_dir() {
                true => std::fs::create_dir_all(copy).unwrap(),
                false => drop(std::fs::copy(entry.path(), copy).unwrap()),
            }
        }
        let mut run: Value =
            serde_json::from_slice(&std::fs::read(recorded.join("run.json")).unwrap()).unwrap();
        run["platform"]["provider"] = "emr".into();
        run["platform"]["hardware"]["disk"] = 1_000_000_000_000u64.into();
        std::fs::write(scratch.path("emr/run.json"), run.to_string()).unwrap();
        std::fs::write(scratch.path("emr/spec.yaml"), format!("provider: emr\n{hadoop}")).unwrap();
        scratch.json("fit $REPO/results/demo/1/old emr -o model.json");
        scratch.json("size p.csv --model model.json --deadline 10h --stored 20TB")
    };
    let by_default = size("");
    assert_eq!(by_default["options"][0]["nodes"], 60);
    assert!(warns(&by_default, "other_replication"));
    let stated = size("hadoop: {replication: 1}");
    assert_eq!(stated["options"][0]["nodes"], 20);
    assert!(!warns(&stated, "other_replication"));
}

#[test]
fn nodes_that_are_too_small_are_listed_and_the_others_are_ranked() {
    let spec = |memory: &str| format!("provider: ssh\ncontainers: {{node_memory: {memory}}}");
    let specs = [("small.yaml", &*spec("4 GiB")), ("large.yaml", &*spec("32 GiB"))];
    let scratch = with_history(&[Recorded::numbered(1)], &specs);
    let question = "history --deadline 1h --map-memory 8GiB --cluster small.yaml";
    let result = scratch.json(&format!("size {question} --cluster large.yaml"));
    assert_eq!(result["options"][0]["platform"], "large");
    let missed = &result["out_of_reach"][0];
    assert!(
        missed["platform"] == "small" && missed["limit"].to_string().contains("too small"),
        "{missed}"
    );
    scratch.json(&format!("report {question} --cluster large.yaml -o page.html"));
    let page = std::fs::read_to_string(scratch.path("page.html")).unwrap();
    assert!(page.contains("No size will do on small"));
    scratch.fails(&format!("size {question}"), 2, &["larger than a whole node"]);
}

#[test]
fn platforms_are_ranked_by_cost_and_unknown_prices_come_last() {
    let spec = |price: &str| format!("provider: ssh\nslots: 2\n{price}");
    let scratch = one_job(&[
        ("unpriced.yaml", &spec("")),
        ("dear.yaml", &spec("price: {per_hour: $5}")),
        ("cheap.yaml", &spec("price: {per_hour: $1}")),
    ]);
    model::fit_scaled(&scratch, "same", 1);
    model::fit_scaled(&scratch, "slow", 2);
    let result = scratch.json(
        "size p.csv --deadline 40min --confidence 0.5 --model same.json --cluster unpriced.yaml \
         --model same.json --cluster dear.yaml --model slow.json --cluster cheap.yaml",
    );
    let options = result["options"].as_array().unwrap();
    let names: Vec<_> = options.iter().map(|option| option["platform"].as_str().unwrap()).collect();
    assert_eq!(names, ["cheap", "dear", "unpriced"]);
    assert!(number(&options[0]["nodes"]) > number(&options[1]["nodes"]));
}
