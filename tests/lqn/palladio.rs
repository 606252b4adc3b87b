//! Palladio models: a small one that uses most of the language, and changes to it.

use std::fs;

use crate::{Scratch, assert_near, named};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/lqn");
const ENDINGS: [&str; 5] =
    ["repository", "system", "resourceenvironment", "allocation", "usagemodel"];
/// One user, so nothing queues. Resizing is a mean of 2.5 rounds of 4 at a rate of 2. A quarter of
/// the photos are kept: a latency of 0.25 and 100 bytes at 50, the longer of 3 and 5 on the disks,
/// 0.25 and 50 bytes back, and then those 50 bytes at a rate of 2.
const RESPONSE_TIME: f64 = 2.5 * 2.0 + 0.25 * (0.25 + 2.0 + 5.0 + 0.25 + 1.0 + 25.0);

/// The photo service, with `from` replaced in the file of that ending.
fn photos_with(ending: &str, from: &str, to: &str) -> Scratch {
    let scratch = Scratch::with(&[]);
    for own in ENDINGS {
        let text = fs::read_to_string(format!("{FIXTURES}/photos/photos.{own}")).unwrap();
        assert!(own != ending || text.contains(from), "no `{from}` in the {ending}");
        let text = if own == ending { text.replace(from, to) } else { text };
        fs::write(scratch.path(&format!("photos.{own}")), text).unwrap();
    }
    scratch
}

fn response_time(scratch: &Scratch, model: &str) -> serde_json::Value {
    named(&scratch.json(&format!("lqn simulate {model} --precision 0.02")), "entries", "upload")["latency"].clone()
}

#[test]
fn the_response_time_is_the_one_worked_out_on_paper_in_every_form() {
    let scratch = photos_with("", "", "");
    scratch.json("lqn convert . -o photos.json -o photos.lqnx");
    let direct = response_time(&scratch, "photos.allocation");
    assert_near(&direct, RESPONSE_TIME, 0.03);
    assert_eq!(response_time(&scratch, "photos.json"), direct);
    assert_near(&response_time(&scratch, "photos.lqnx"), RESPONSE_TIME, 0.03);
    assert_eq!(response_time(&scratch, "$REPO/tests/fixtures/lqn/architecture-v1.json"), direct);
}

#[test]
fn a_passive_resource_limits_its_users() {
    let scratch = photos_with("usagemodel", "population=\"1\"", "population=\"6\"");
    let results = scratch.json("lqn simulate . --precision 0.03");
    assert_near(&named(&results, "entries", "upload")["throughput"], 1.0 / RESPONSE_TIME, 0.04);
    assert_eq!(results["bottleneck"]["name"], "lock");
    let leaking = photos_with("repository", "seff:ReleaseAction", "seff:AcquireAction");
    leaking.fails("lqn simulate .", 2, &["deadlock", "waits for `lock`"]);
}

#[test]
fn references_to_the_authors_workspace_find_the_file_beside() {
    for address in ["platform:/resource/Photos/photos.system", "file:/C:/My%20Models/photos.system"]
    {
        let scratch = photos_with("allocation", "photos.system", address);
        assert_eq!(
            scratch.json("lqn convert .")["lqnx"],
            photos_with("", "", "").json("lqn convert .")["lqnx"]
        );
    }
}

#[test]
fn what_is_wrong_or_unsupported_is_refused_by_name_and_place() {
    for (ending, from, to, phrases) in [
        (
            "repository",
            "seff:LoopAction",
            "seff:EmitEventAction",
            ["photos.repository, line", "EmitEventAction `resize`"],
        ),
        (
            "repository",
            "<iterationCount_LoopAction",
            "<extra_Loop/><iterationCount_LoopAction",
            ["photos.repository, line", "extra_Loop"],
        ),
        (
            "repository",
            "photo.BYTESIZE / 10",
            "foto.BYTESIZE",
            ["photos.repository, line", "`foto.BYTESIZE`"],
        ),
        ("repository", "IntPMF[(2;0.5)(3;0.5)]", "Zipf(2)", ["photos.repository, line", "`Zipf`"]),
        ("repository", "NOT keep.VALUE", "false", ["photos.repository, line", "add up to 0"]),
        (
            "resourceenvironment",
            "#ProcessorSharing",
            "#Linux26",
            ["resourceenvironment, line", "`Linux26`"],
        ),
        (
            "system",
            "composition:AssemblyConnector",
            "composition:AssemblyEventConnector",
            ["photos.system, line", "AssemblyEventConnector"],
        ),
        (
            "allocation",
            "photos.system#_front",
            "photos.system#_gone",
            ["photos.allocation, line", "_gone"],
        ),
        ("allocation", "photos.system", "lost.system", ["photos.allocation, line", "lost.system"]),
        (
            "allocation",
            "photos.system",
            "pathmap://OTHER/photos.system",
            ["photos.allocation, line", "is not opened"],
        ),
    ] {
        photos_with(ending, from, to).fails("lqn convert .", 2, &phrases);
    }
    let scratch = photos_with("", "", "");
    fs::copy(scratch.path("photos.allocation"), scratch.path("other.allocation")).unwrap();
    scratch.fails("lqn convert .", 2, &["several .allocation files"]);
}
