//! Rumen traces: one JSON object for each job, joined end to end.

use serde::Deserialize;

use super::assembly::{Assembly, instant, trailing_numbers};
use super::input::{Input, bad_json};
use super::mapreduce::{Recorder, is_yarn_id, outcome_named, status_named};
use super::settings;
use super::tally::{Group, Tally};
use crate::trace::{Container, Engine, Job, Outcome, Status};
use crate::units::Bytes;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoggedJob {
    #[serde(rename = "jobID")]
    id: Option<String>,
    job_name: Option<String>,
    user: Option<String>,
    queue: Option<String>,
    outcome: Option<String>,
    submit_time: i64,
    launch_time: i64,
    finish_time: i64,
    map_tasks: Vec<LoggedTask>,
    reduce_tasks: Vec<LoggedTask>,
    #[serde(rename = "jobMapMB")]
    map_mib: i64,
    #[serde(rename = "jobReduceMB")]
    reduce_mib: i64,
    job_properties: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoggedTask {
    #[serde(rename = "taskID")]
    id: Option<String>,
    task_status: Option<String>,
    start_time: i64,
    attempts: Vec<Option<LoggedAttempt>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoggedAttempt {
    host_name: Option<String>,
    result: Option<String>,
    start_time: i64,
    shuffle_finished: i64,
    sort_finished: i64,
    finish_time: i64,
    hdfs_bytes_read: i64,
    hdfs_bytes_written: i64,
    file_bytes_read: i64,
    file_bytes_written: i64,
    map_input_records: i64,
    map_output_bytes: i64,
    map_output_records: i64,
    reduce_input_groups: i64,
    reduce_input_records: i64,
    reduce_shuffle_bytes: i64,
    reduce_output_records: i64,
    spilled_records: i64,
    resource_usage_metrics: Option<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    cumulative_cpu_usage: i64,
}

pub fn read(input: &mut Input, found: &mut dyn FnMut(Job)) {
    let mut number = 1;
    loop {
        let mut jobs = serde_json::Deserializer::from_slice(input.pending()).into_iter();
        let (next, length) = (jobs.next(), jobs.byte_offset());
        match next {
            Some(Ok(logged)) => {
                input.consume(length);
                match job(logged) {
                    Some(job) => found(job),
                    None => input.skipped(format_args!("job {number}"), "it has no jobID"),
                }
                number += 1;
            }
            None if input.read_more() => {}
            None => return,
            Some(Err(error)) if error.is_eof() && input.read_more() => {}
            Some(Err(error)) => {
                input.skipped(format_args!("job {number}"), &bad_json(error));
                skip_to_next_job(input);
                number += 1;
            }
        }
    }
}

/// Rumen indents all but a job's own braces.
fn skip_to_next_job(input: &mut Input) {
    input.consume(input.pending().len() - input.pending().trim_ascii_start().len());
    loop {
        let starts = [&b"\n{"[..], b"\n} {", b"\n}{"]
            .map(|mark| memchr::memmem::find(input.pending(), mark).map(|at| at + mark.len() - 1));
        if let Some(start) = starts.into_iter().flatten().min() {
            return input.consume(start);
        }
        input.consume(input.pending().len().saturating_sub(3));
        if !input.read_more() {
            return input.consume(input.pending().len());
        }
    }
}

fn job(logged: LoggedJob) -> Option<Job> {
    let id = logged.id?;
    let mut recorder =
        Recorder::new(if is_yarn_id(&id) { Engine::Mapreduce } else { Engine::Hadoop1 });
    let job = &mut recorder.assembly.job;
    (job.id, job.name, job.user, job.queue) = (id, logged.job_name, logged.user, logged.queue);
    job.status = logged.outcome.as_deref().and_then(status_named).unwrap_or(Status::Incomplete);
    job.submitted = instant(logged.submit_time);
    job.launched = instant(logged.launch_time);
    job.finished = instant(logged.finish_time).filter(|_| job.status != Status::Incomplete);
    for (stage, mib) in job.stages.iter_mut().zip([logged.map_mib, logged.reduce_mib]) {
        stage.container =
            (mib > 0).then(|| Container { memory: Bytes::from_mib(mib as u64), vcores: 1 });
    }
    for (stage, tasks) in (0..).zip([logged.map_tasks, logged.reduce_tasks]) {
        let numbers: Option<Vec<[u32; 1]>> =
            tasks.iter().map(|task| trailing_numbers(task.id.as_deref()?)).collect();
        for (place, task) in tasks.into_iter().enumerate() {
            let index = numbers.as_ref().map_or(place as u32, |numbers| numbers[place][0]);
            add_task(&mut recorder.assembly, (stage, index), task);
        }
    }
    let mut job = recorder.finish()?;
    settings::apply(&mut job, settings::from_json(&logged.job_properties));
    Some(job)
}

fn add_task(assembly: &mut Assembly, key: (u32, u32), task: LoggedTask) {
    let events = assembly.task(key);
    events.scheduled = instant(task.start_time);
    events.succeeded =
        task.task_status.as_deref().and_then(outcome_named) == Some(Outcome::Succeeded);
    for (number, logged) in (0..).zip(task.attempts.into_iter().flatten()) {
        let host = logged.host_name.as_deref().and_then(|name| assembly.host(name, ""));
        let outcome = logged.result.as_deref().and_then(outcome_named);
        let draft = assembly.attempt(key, number);
        draft.end(outcome.unwrap_or(Outcome::Unfinished), instant(logged.finish_time));
        draft.attempt.host = host;
        draft.attempt.started = instant(logged.start_time);
        draft.attempt.shuffled = instant(logged.shuffle_finished);
        draft.attempt.sorted = instant(logged.sort_finished);
        draft.tally = (outcome == Some(Outcome::Succeeded)).then(|| tally(&logged));
    }
}

fn tally(logged: &LoggedAttempt) -> Tally {
    let cpu = logged.resource_usage_metrics.as_ref().map_or(0, |usage| usage.cumulative_cpu_usage);
    let mut tally = Tally::default();
    for (group, name, value) in [
        (Group::FileSystem, "HDFS_BYTES_READ", logged.hdfs_bytes_read),
        (Group::FileSystem, "HDFS_BYTES_WRITTEN", logged.hdfs_bytes_written),
        (Group::FileSystem, "FILE_BYTES_READ", logged.file_bytes_read),
        (Group::FileSystem, "FILE_BYTES_WRITTEN", logged.file_bytes_written),
        (Group::Task, "MAP_INPUT_RECORDS", logged.map_input_records),
        (Group::Task, "MAP_OUTPUT_BYTES", logged.map_output_bytes),
        (Group::Task, "MAP_OUTPUT_RECORDS", logged.map_output_records),
        (Group::Task, "REDUCE_INPUT_GROUPS", logged.reduce_input_groups),
        (Group::Task, "REDUCE_INPUT_RECORDS", logged.reduce_input_records),
        (Group::Task, "REDUCE_SHUFFLE_BYTES", logged.reduce_shuffle_bytes),
        (Group::Task, "REDUCE_OUTPUT_RECORDS", logged.reduce_output_records),
        (Group::Task, "SPILLED_RECORDS", logged.spilled_records),
        (Group::Task, "CPU_MILLISECONDS", cpu),
    ] {
        tally.add(group, name.as_bytes(), value);
    }
    tally
}
