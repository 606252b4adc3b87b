//! What decides a Spark or Tez job's time, in words that the terminal and the page share.

use super::inspection::{WORK_WIDTH, heaviest, or_blank, stage_name, tenths};
use super::text::{percent, printable, shortened, table};
use crate::history::summary::{JobSummary, QuerySummary};
use crate::predict::explain::{Explanation, Finding};
use crate::trace::Engine;
use crate::units::counted;

const ROWS: usize = 10;
const STEPS_NAMED: usize = 5;

/// `jobs` is how many were read with it.
pub fn text(explanation: &Explanation, jobs: usize, all: bool) -> String {
    let job = &explanation.summary;
    let mut text = match jobs {
        1 => "Its stages, as measured:\n".to_owned(),
        _ => format!(
            "The stages of the heaviest job, {}, as measured (--name picks another):\n",
            job.id
        ),
    };
    let rows = if all { usize::MAX } else { ROWS };
    let tables = [stage_table(job, rows), query_table(job, rows), scan_table(job, rows)];
    text.extend(tables.iter().filter(|it| !it.is_empty()).map(|it| format!("{it}\n")));
    text.extend(course(job).iter().map(|sentence| format!("{sentence}\n")));
    text.extend(explanation.findings.iter().map(|it| printable(&format!("\n{}\n", finding(it)))));
    text += &format!("\n{}\n", about_changes(explanation));
    text.extend(
        explanation
            .changes
            .iter()
            .map(|it| printable(&format!("  {}: {} less\n", it.change, it.gain_s))),
    );
    text.extend(about_fewer_nodes(explanation).map(|sentence| sentence + "\n"));
    text
}

pub fn finding(Finding { text, at_stake_s, .. }: &Finding) -> String {
    let stake = at_stake_s.map(|time| format!(" Predicted time at stake: {time}."));
    format!("{text}{}", stake.unwrap_or_default())
}

pub fn about_fewer_nodes(explanation: &Explanation) -> Option<String> {
    let (fewer, now) = explanation.fewer_nodes.as_ref().zip(explanation.replayed_s)?;
    let node_time = fewer.time_s * f64::from(fewer.nodes) / (now * f64::from(fewer.in_place_of));
    Some(format!(
        "On {} in place of {}, it is predicted to take {} and to use {} of the node-hours.",
        counted(fewer.nodes, "node"),
        fewer.in_place_of,
        fewer.time_s,
        percent(node_time)
    ))
}

/// Its description, or else the tables that it scans.
pub fn query_name(query: &QuerySummary) -> String {
    let tables = Vec::from_iter(query.tables.iter().map(String::as_str)).join(", ");
    match &query.name {
        Some(name) if !tables.is_empty() => format!("{name} ({tables})"),
        name => name.clone().unwrap_or(tables),
    }
}

fn query_table(job: &JobSummary, limit: usize) -> String {
    if job.queries.is_empty() {
        return String::new();
    }
    let (places, note) = heaviest(&job.queries, limit, |query| query.task_time_s);
    let rows = places.into_iter().map(|place| &job.queries[place]).map(|query| {
        vec![
            format!("{} {}", query.id, shortened(&query_name(query), WORK_WIDTH)),
            or_blank(query.duration_s),
            query.task_time_s.to_string(),
            query.stages.to_string(),
        ]
    });
    table(&["query", "time", "task time", "stages"], 1, rows) + &note
}

fn scan_table(job: &JobSummary, limit: usize) -> String {
    if job.tables.is_empty() {
        return String::new();
    }
    let (places, note) = heaviest(&job.tables, limit, |table| table.task_time_s);
    let rows = places.into_iter().map(|place| &job.tables[place]).map(|it| {
        let (scans, read) = (it.scans.to_string(), it.read_bytes.to_string());
        vec![it.name.clone(), scans, read, or_blank(it.rows), or_blank(it.files)]
    });
    table(&["table", "scans", "read", "rows", "files"], 1, rows) + &note
}

fn stage_table(job: &JobSummary, limit: usize) -> String {
    let header = [
        "stage",
        "time",
        "tasks",
        "at once",
        "median",
        "longest",
        "data skew",
        "spilled",
        "GC",
        "shuffle wait",
    ];
    let (places, note) = heaviest(&job.stages, limit, |stage| stage.total_s);
    let rows =
        places.into_iter().map(|place| (place, &job.stages[place])).filter(|it| it.1.tasks > 0);
    let rows = rows.map(|(place, stage)| {
        vec![
            stage_name(stage, place),
            or_blank(stage.duration_s),
            stage.tasks.to_string(),
            or_blank(stage.peak_running),
            or_blank(stage.median_s),
            or_blank(stage.longest_s),
            tenths(stage.data_skew),
            or_blank(Some(stage.spilled_bytes).filter(|bytes| bytes.0 > 0)),
            or_blank(stage.gc_share.map(percent)),
            or_blank(stage.shuffle_wait_share.map(percent)),
        ]
    });
    table(&header, 1, rows) + &note
}

/// A sentence each on the critical path, the driver and the idle cores.
pub fn course(job: &JobSummary) -> Vec<String> {
    let Some(course) = &job.course else { return Vec::new() };
    let path = &course.critical_path;
    let (longest, _) = heaviest(path, STEPS_NAMED, |step| step.time_s);
    let steps = longest.iter().map(|&it| &path[it]).map(|step| {
        format!("{} ({})", stage_name(&job.stages[step.stage], step.stage), step.time_s)
    });
    let of_whole = job.duration_s.filter(|it| it.0 > 0.0).map(|whole| {
        format!(", which is {} of the job's time", percent(course.driver_alone_s / whole))
    });
    let (driver, workers) = if job.engine == Engine::Spark {
        ("driver", "executors")
    } else {
        ("application master", "containers")
    };
    let mut sentences = vec![
        format!(
            "The critical path has {}{}: {}.",
            counted(path.len(), "stage"),
            if path.len() > STEPS_NAMED { ". The longest are" } else { "" },
            steps.collect::<Vec<_>>().join(", then ")
        ),
        format!(
            "The {driver} ran alone, with no task, for {}{}.",
            course.driver_alone_s,
            of_whole.unwrap_or_default()
        ),
    ];
    if course.held_core_hours > 0.0 {
        let digits = if course.held_core_hours < 1.0 { 3 } else { 1 };
        sentences.push(format!(
            "Its {workers} held {:.digits$} core-hours, of which {:.digits$} ({}) were idle.",
            course.held_core_hours,
            course.idle_core_hours,
            percent(course.idle_core_hours / course.held_core_hours)
        ));
    }
    sentences
}

/// The sentence that leads to the list of changes, or says why there is none.
pub fn about_changes(explanation: &Explanation) -> String {
    let Some(replayed) = explanation.replayed_s else {
        return format!(
            "No change was tried, since {}.",
            explanation.not_replayed.as_deref().unwrap_or_default()
        );
    };
    let measured = explanation.summary.duration_s.map(|time| format!(", and the job took {time}"));
    let check =
        format!("A replay with nothing changed takes {replayed}{}.", measured.unwrap_or_default());
    match explanation.changes.len() {
        0 => format!("{check} None of the changes that were replayed gains 1% of that."),
        _ => format!("{check}\nThese changes are predicted to gain most, each on its own:"),
    }
}
