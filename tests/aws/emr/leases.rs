//! `gc`: by journal, by tag, and what it must leave alone.

use std::fs;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use super::limits::{items, text};
use super::{World, eventually, files, spec};
use crate::front::{Fault, is_change, said};
use crate::matrix::RUN;
use crate::scratch::Scratch;

const LEASE: &str = include_str!("../../fixtures/formats/lease-emr-v1.json");
const FIXTURE_ID: &str = "18f482be2a666e9b-338000";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

#[test]
fn gc_releases_what_is_ours_and_stale_and_nothing_else() {
    let Some(world) = World::recorded() else { return };
    without_aws_configuration_nothing_is_asked(&world);
    a_version_1_lease_is_released_only_in_its_own_account(&world);
    another_machines_lease_goes_only_once_it_has_expired(&world);
    a_named_lease_goes_at_once(&world);
    a_damaged_record_is_replaced_by_the_tags(&world);
    a_termination_of_twenty_minutes_is_waited_for(&world);
    look_alikes_are_left_alone(&world);
    only_our_steps_leave_a_borrowed_cluster(&world);
}

fn without_aws_configuration_nothing_is_asked(world: &World) {
    let scratch = Scratch::with(&[("config", "[profile other]\nregion = us-east-1\n")]);
    let mut gc = scratch.command("gc");
    // The front stands for the metadata service too, so it would see any look-up.
    gc.envs(
        ["AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"]
            .map(|it| (it, &world.front.endpoint)),
    );
    gc.env("AWS_EC2_METADATA_DISABLED", "false").env("AWS_CONFIG_FILE", scratch.path("config"));
    assert_eq!(gc.output().unwrap().stdout, b"nothing to release\n");
    world.front.json(&scratch, "gc --journal-only");
    assert!(world.front.take_requests().is_empty());
}

/// A cluster with a lease's name and tags, as if a bakeoff had created it.
fn leased(world: &World, name: &str, id: &str, staging: &str) -> String {
    let tags = [("lease", id), ("expires", LONG_AGO), ("platform", "old"), ("staging", staging)];
    let tags = tags.map(|(key, value)| json!({"Key": format!("bakeoff:{key}"), "Value": value}));
    let cluster = world.foreign_cluster(json!({"Name": name, "Tags": tags}));
    world.emr.region().clusters.get_mut(&cluster).unwrap().foreign = false;
    cluster
}

fn a_version_1_lease_is_released_only_in_its_own_account(world: &World) {
    let staging = format!("s3://staging/bakeoff/{FIXTURE_ID}");
    leased(world, &format!("bakeoff-{FIXTURE_ID}-1"), FIXTURE_ID, &staging);
    world.bucket.put(&format!("bakeoff/{FIXTURE_ID}/data/input"), b"x");
    let scratch = Scratch::with(&[]);
    fs::create_dir_all(scratch.path("state/leases")).unwrap();
    let record = scratch.path("state/leases/a.json");
    fs::write(&record, LEASE.replace("123456789012", "210987654321")).unwrap();
    world.front.fails(&scratch, "gc", 5, &["is in AWS account 210987654321"]);
    assert!(record.exists() && world.emr.alive().len() == 1);
    for _twice in 0..2 {
        fs::write(&record, LEASE).unwrap();
        assert_eq!(items(&world.front.json(&scratch, "gc")["leases"]).len(), 1);
        world.require_clean();
    }
}

fn another_machines_lease_goes_only_once_it_has_expired(world: &World) {
    let (there, here) = (files(&spec("", "")), Scratch::with(&[]));
    world.front.arm(Fault::Kill, 2);
    world.front.run(&there, RUN);
    let [id] = &world.emr.alive()[..] else { panic!("no cluster was created") };
    world.front.take_requests();
    let unexpired = world.front.json(&here, "gc");
    assert_eq!(
        (&unexpired["leases"], &unexpired["running"][0]["platform"]),
        (&json!([]), &json!("cluster"))
    );

    let expiry = json!({"ResourceId": id, "Tags": [{"Key": "bakeoff:expires", "Value": LONG_AGO}]});
    world.front.upstream.expect(&crate::front::Request::emr("AddTags", &expiry));
    assert_eq!(world.front.json(&here, "gc --dry-run")["leases"][0]["platform"], "cluster");
    assert!(!world.front.take_requests().iter().any(|request| is_change(&request.action())));
    world.front.json(&here, "gc --region us-east-1");
    world.require_clean();
}

/// A run whose first step never ends, with its lease's id and record.
fn stuck_run(world: &World, scratch: &Scratch) -> (Child, String, PathBuf) {
    world.emr.region().weather.step_time = Duration::MAX;
    let running = world.front.spawn(&mut world.front.command(scratch, RUN));
    let has_step = |id: &String| !world.emr.region().clusters[id].steps.is_empty();
    eventually("a step is added", || world.emr.alive().iter().any(has_step));
    let record =
        fs::read_dir(scratch.path("state/leases")).unwrap().next().unwrap().unwrap().path();
    (running, record.file_stem().unwrap().to_str().unwrap().to_owned(), record)
}

fn a_named_lease_goes_at_once(world: &World) {
    for (is_damaged, elsewhere) in [(false, false), (true, false), (false, true)] {
        let (scratch, other_machine) = (files(&spec("", "")), Scratch::with(&[]));
        let (mut running, id, record) = stuck_run(world, &scratch);
        // Two processes that poll together would exceed the emulated quotas.
        let signal = |name| {
            assert!(
                std::process::Command::new("sh")
                    .args(["-c", &format!("kill -{name} {}", running.id())])
                    .status()
                    .unwrap()
                    .success()
            )
        };
        signal("STOP");
        let here = if elsewhere { &other_machine } else { &scratch };
        if is_damaged {
            fs::write(&record, "").unwrap();
            world.front.fails(
                here,
                "gc",
                5,
                &[&format!("left lease {id}"), &format!("gc {id} --region")],
            );
        } else {
            assert_eq!(world.front.json(here, "gc")["running"][0]["id"], id);
        }
        world.front.fails(here, "gc 123-abc", 2, &["no lease 123-abc was found"]);
        assert_eq!(world.front.json(here, &format!("gc {id} --dry-run"))["leases"][0]["id"], id);
        assert_eq!(world.emr.alive().len(), 1);
        assert_eq!(world.front.json(here, &format!("gc {id}"))["leases"][0]["id"], id);
        assert_eq!(record.exists(), elsewhere);
        world.require_clean();
        signal("CONT");
        assert_eq!(running.wait().unwrap().code(), Some(1));
    }
}

fn a_damaged_record_is_replaced_by_the_tags(world: &World) {
    let scratch = files(&spec("", ""));
    let (mut running, id, record) = stuck_run(world, &scratch);
    running.kill().unwrap();
    running.wait().unwrap();
    let whole = fs::read_to_string(&record).unwrap();
    fs::write(&record, &whole[..whole.find("account_id").unwrap()]).unwrap();
    // What is left of the record names the region.
    let mut gc = world.front.command(&scratch, "gc");
    let output = gc.env("AWS_REGION", "eu-west-1").output().unwrap();
    assert!(output.status.success() && said(&output).contains(&format!("released lease {id}")));
    assert!(!record.exists());
    world.require_clean();
    world.emr.region().weather.step_time = Duration::ZERO;
}

fn a_termination_of_twenty_minutes_is_waited_for(world: &World) {
    let cluster = leased(world, "bakeoff-7-8-1", "7-8", "s3://staging/bakeoff/7-8");
    world.bucket.put("bakeoff/7-8/data/input", b"x");
    // At the usual pace, bakeoff looks every six seconds on average.
    world.emr.region().clusters.get_mut(&cluster).unwrap().lingering = 20 * 60 / 6;
    world.front.json(&Scratch::with(&[]), "gc");
    assert_eq!(world.emr.region().clusters[&cluster].lingering, 0);
    world.require_clean();
}

fn look_alikes_are_left_alone(world: &World) {
    let scratch = Scratch::with(&[]);
    let untagged = world.foreign_cluster(json!({"Name": "bakeoff-1-2-1"}));
    let clone = leased(world, "bakeoff-clone", "3-4", "s3://staging/bakeoff/3-4");
    assert_eq!(world.front.json(&scratch, "gc")["leases"], json!([]));
    for id in [&untagged, &clone] {
        assert!(world.emr.region().clusters[id].is_alive());
        world.emr.end(id, json!({"State": "TERMINATED"}));
    }

    world.bucket.put("precious/table", b"x");
    leased(world, "bakeoff-5-6-1", "5-6", "s3://staging/precious");
    world.front.fails(&scratch, "gc", 5, &["not this lease's own directory"]);
    assert_eq!(world.problems(), ["precious/table is still staged"]);
}

fn only_our_steps_leave_a_borrowed_cluster(world: &World) {
    let id = world.foreign_cluster(json!({}));
    world.emr.region().weather.step_time = Duration::MAX;
    let states =
        || -> Vec<_> { world.emr.region().clusters[&id].steps.iter().map(|it| it.state).collect() };
    let theirs = |name: &str| super::life::Step {
        id: name.to_owned(),
        config: json!({"Name": name, "HadoopJarStep": {"Args": ["s3://staging/theirs"]}}),
        state: "PENDING",
    };
    world.emr.region().clusters.get_mut(&id).unwrap().steps.extend(["etl", "report"].map(theirs));
    let scratch = files(&spec("", &format!("cluster: {id}")));
    world.front.arm(Fault::Kill, 2);
    world.front.run(&scratch, RUN);

    let gc = world.front.spawn(&mut world.front.command(&scratch, "gc --json"));
    eventually("the cleaning is queued", || states().len() == 4);
    assert_eq!(states(), ["RUNNING", "PENDING", "CANCELLED", "PENDING"]);
    world.emr.region().weather.step_time = Duration::ZERO;
    let released: Value = serde_json::from_slice(&gc.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(text(&released["leases"][0]["resources"]["borrowed"]), id);
    assert!(world.emr.region().clusters[&id].is_alive());
    assert_eq!(world.bucket.keys("bakeoff/"), [""; 0]);
}
