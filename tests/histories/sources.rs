//! Directory trees, copies and filters.

use super::synthetic::{Jhist, configuration, gzipped};
use super::*;

fn ids(found: &Value) -> Vec<&str> {
    let jobs = found["jobs"].as_array().unwrap();
    jobs.iter().map(|job| job["id"].as_str().unwrap().rsplit('_').next().unwrap()).collect()
}

#[test]
fn a_history_servers_tree_is_read_in_order_of_arrival_without_complaint() {
    let desk = Desk::new();
    for (number, directory) in [(2, "done/2024/05/01/000000"), (1, "done_intermediate/ada")] {
        let job = Jhist::numbered(number);
        desk.put(&format!("{directory}/{}-ada.jhist", job.id), job.to_string());
        desk.put(&format!("{directory}/{}_conf.xml", job.id), configuration([]));
        desk.put(&format!("{directory}/.{}_conf.xml.crc", job.id), "crc\0");
        desk.put(&format!("{directory}/{}.summary", job.id), format!("jobId={}", job.id));
    }
    let found = desk.inspect("--strict .");
    assert_eq!((ids(&found), &found["files"]), (vec!["0001", "0002"], &json!(2)));
}

#[test]
fn of_a_runs_directory_only_the_histories_are_read() {
    let desk = Desk::with("runs/a/histories/1.jhist", Jhist::numbered(1).to_string());
    desk.put("runs/a/run.json", "{}");
    desk.put("runs/a/profile.csv", fixture("profile-v1.csv"));
    assert_eq!(ids(&desk.inspect("--strict runs")), ["0001"]);
}

#[test]
fn a_job_found_twice_counts_once_and_the_whole_copy_wins() {
    let job = Jhist::numbered(1);
    let desk = Desk::with("a-unfinished", job.head());
    desk.put("b", job.to_string());
    desk.put("c.gz", gzipped(job.to_string()));
    let found = desk.inspect(". b");
    assert_eq!((each(&found["jobs"], "maps"), &found["duplicates"]), (json!([4]), &json!(3)));
}

#[test]
fn jobs_of_two_swim_traces_that_share_a_name_are_both_kept() {
    let desk = Desk::with("monday", fixture("swim.tsv"));
    desk.put("monday-again", fixture("swim.tsv"));
    desk.put("tuesday", "job0\t500\t500\t1\t1\t1\n");
    assert_eq!(each(&desk.inspect(".")["jobs"], "id"), json!(["job0", "job1", "job0#2"]));
}

#[test]
fn filters_choose_by_time_name_user_and_queue() {
    let desk = Desk::with("1", Jhist::numbered(1).to_string());
    desk.put("2", Jhist { name: "[adhoc] a/b", user: "bob", ..Jhist::numbered(2) }.to_string());
    desk.put("3", Jhist { queue: "default", ..Jhist::numbered(3) }.to_string());
    for (filter, kept) in [
        ("--since 2024-05-01T00:02", &["0002", "0003"][..]),
        ("--since 2024-05-01 --until '2024-05-01 02:02+02:00'", &["0001"]),
        ("--name '[ADHOC]*'", &["0002"]),
        ("--name '*_0003' --name '*adhoc*'", &["0002", "0003"]),
        ("--user ada --queue batch", &["0001"]),
        ("--queue root.default", &["0003"]),
    ] {
        assert_eq!(ids(&desk.inspect(&format!(". {filter}"))), kept, "{filter}");
    }
    desk.run("inspect . --user eve").says(2, &["of 3 jobs, none passes"]);
    desk.run("inspect . --since 01/05/2024").says(2, &["2024-05-31"]);
}
