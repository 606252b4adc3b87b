//! `inspect` and `import` as text.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::text::{or_unknown, percent, shortened, table};
use crate::history::phases::Comparison;
use crate::history::summary::{ClusterSummary, JobSummary, StageSummary, TimeSpent};
use crate::trace::{Engine, PhaseOrigin, Status, TaskKind};
use crate::units::{Seconds, counted};

/// Rows of a table, unless all are asked for.
const ROWS: usize = 25;
const NAME_WIDTH: usize = 24;
pub(super) const WORK_WIDTH: usize = 56;
const LISTED_VALUES: usize = 5;

pub fn inspection(
    jobs: &[JobSummary],
    time: &TimeSpent,
    cluster: &ClusterSummary,
    explanation: Option<String>,
    all: bool,
) -> String {
    let rows = if all { usize::MAX } else { ROWS };
    let mut sections = vec![headline(jobs), job_table(jobs, rows)];
    match (explanation, jobs) {
        (Some(explanation), _) => sections.push(explanation),
        (None, [only]) => sections.push(stage_table(only, rows)),
        (None, _) => {}
    }
    sections.extend([
        spark_shares(time),
        phase_shares(jobs),
        trouble(jobs, time),
        cluster_lines(cluster),
    ]);
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn status_word(status: Status) -> String {
    format!("{status:?}").to_lowercase()
}

fn headline(jobs: &[JobSummary]) -> String {
    use Status::{Error, Failed, Incomplete, Killed, Succeeded};
    let statuses =
        [Succeeded, Failed, Killed, Error, Incomplete].into_iter().filter_map(|status| {
            let count = jobs.iter().filter(|job| job.status == status).count();
            (count > 0).then(|| format!("{count} {}", status_word(status)))
        });
    let tasks: usize = jobs.iter().map(|job| job.maps + job.reduces).sum();
    // SWIM's and a profile's times count from the start of the file, and are not dates.
    let on_a_cluster = jobs.iter().filter(|job| job.hosts > 0 || job.duration_s.is_some());
    let times =
        on_a_cluster.filter_map(|job| jiff::Timestamp::from_millisecond(job.submitted_ms?.0).ok());
    let times: BTreeSet<String> = times.map(|time| time.strftime("%F %R").to_string()).collect();
    let period = match (times.first(), times.last()) {
        (Some(first), Some(last)) if first != last => format!(", submitted {first} to {last} UTC"),
        (Some(only), _) => format!(", submitted {only} UTC"),
        _ => String::new(),
    };
    let statuses = statuses.collect::<Vec<_>>().join(", ");
    format!("{} ({statuses}), {}{period}\n", counted(jobs.len(), "job"), counted(tasks, "task"))
}

/// The `limit` heaviest items in their own order, and a line that says if any were left out.
pub(super) fn heaviest<T>(
    items: &[T],
    limit: usize,
    weight: impl Fn(&T) -> Seconds,
) -> (Vec<usize>, String) {
    let mut places: Vec<usize> = (0..items.len()).collect();
    places.sort_by(|one, other| weight(&items[*other]).0.total_cmp(&weight(&items[*one]).0));
    places.truncate(limit);
    places.sort_unstable();
    let note = format!(
        "These are the {limit} with most task time, of {}; --all shows all.\n",
        items.len()
    );
    (places, if items.len() > limit { note } else { String::new() })
}

pub(super) fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|known| known.to_string()).unwrap_or_default()
}

pub(super) fn tenths(value: Option<f64>) -> String {
    or_blank(value.map(|value| format!("{value:.1}")))
}

fn job_table(jobs: &[JobSummary], limit: usize) -> String {
    let has_graphs = jobs.iter().all(|job| job.engine.has_graphs());
    let counts = |job: &JobSummary| {
        if has_graphs { [job.stages.len(), job.maps] } else { [job.maps, job.reduces] }
    };
    let [first, second] = if has_graphs { ["stages", "tasks"] } else { ["maps", "reduces"] };
    let header = [
        "job",
        "name",
        "status",
        "time",
        first,
        second,
        "waves",
        "skew",
        "user code",
        "failed",
        "killed",
    ];
    let (places, note) = heaviest(jobs, limit, |job| job.time.task_time_s);
    let rows = places.into_iter().map(|place| &jobs[place]).map(|job| {
        vec![
            job.id.clone(),
            shortened(job.name.as_deref().unwrap_or_default(), NAME_WIDTH),
            status_word(job.status),
            or_blank(job.duration_s),
            counts(job)[0].to_string(),
            counts(job)[1].to_string(),
            tenths(job.heaviest_stage().and_then(|stage| stage.waves)),
            tenths(job.heaviest_stage().and_then(|stage| stage.skew)),
            or_blank(job.time.user_code_share.map(percent)),
            job.failed_attempts.to_string(),
            job.killed_attempts.to_string(),
        ]
    });
    table(&header, 3, rows) + &note
}

pub(super) fn stage_name(stage: &StageSummary, place: usize) -> String {
    let place = stage.id.unwrap_or(place as i64);
    match (&stage.work, stage.kind, place) {
        (Some(work), ..) => format!("{place} {}", shortened(work, WORK_WIDTH)),
        (None, TaskKind::Reduce, _) => "reduce".to_owned(),
        (None, TaskKind::Map, _) => "map".to_owned(),
        (None, TaskKind::General, _) => format!("stage {place}"),
    }
}

fn stage_table(job: &JobSummary, limit: usize) -> String {
    if job.stages.is_empty() {
        return String::new();
    }
    let header =
        ["stage", "tasks", "at once", "waves", "median", "longest", "data skew", "stragglers"];
    let (places, note) = heaviest(&job.stages, limit, |stage| stage.total_s);
    let rows = places.into_iter().map(|place| {
        let stage = &job.stages[place];
        vec![
            stage_name(stage, place),
            stage.tasks.to_string(),
            or_blank(stage.peak_running),
            tenths(stage.waves),
            or_blank(stage.median_s),
            or_blank(stage.longest_s),
            tenths(stage.data_skew),
            stage.stragglers.to_string(),
        ]
    });
    table(&header, 1, rows) + &note
}

fn spark_shares(time: &TimeSpent) -> String {
    let Some(shares) = &time.spark_shares else { return String::new() };
    let mut shares: Vec<_> = shares.iter().filter(|it| *it.1 > 0.0).collect();
    shares.sort_by(|one, other| other.1.total_cmp(one.1));
    let rows =
        shares.into_iter().map(|(part, share)| vec![format!("  {}", part.name()), percent(*share)]);
    let basis = if time.has_cpu_times { "as measured" } else { "as estimated without CPU times" };
    table(&[&format!("Spark's {} of task time, {basis}", time.spark_task_time_s), ""], 1, rows)
}

fn phase_shares(jobs: &[JobSummary]) -> String {
    let jobs = jobs.iter().filter(|job| job.engine != Engine::Spark);
    let time = TimeSpent::of_all(jobs.clone());
    let Some(shares) = &time.phase_shares else { return String::new() };
    let origins: BTreeSet<_> = jobs.filter_map(|job| job.phase_origin).collect();
    let origins = origins.into_iter().map(|origin| match origin {
        PhaseOrigin::Measured => "measured by the agent",
        PhaseOrigin::Estimated => "estimated from timestamps and counters",
        PhaseOrigin::Mapped => "mapped from Tez's counters",
        PhaseOrigin::Assumed => "assumed from data sizes",
    });
    let header: Vec<&str> = shares.keys().map(|phase| phase.name()).chain(["overhead"]).collect();
    let row = shares.values().copied().chain(time.overhead_share).map(percent).collect();
    format!(
        "Phases of {} of task time, {}\n{}User code (map and reduce) takes {}.\n",
        time.task_time_s,
        origins.collect::<Vec<_>>().join(", or "),
        table(&header, 0, [row]),
        or_unknown(time.user_code_share.map(percent)),
    )
}

fn trouble(jobs: &[JobSummary], time: &TimeSpent) -> String {
    let total = |count: fn(&JobSummary) -> usize| jobs.iter().map(count).sum::<usize>();
    let stages =
        || jobs.iter().flat_map(|job| job.stages.iter().enumerate().map(move |at| (job, at)));
    let mut text = format!(
        "Attempts: {} failed and {} were killed, which cost {}; {} were speculative.\n",
        total(|job| job.failed_attempts),
        total(|job| job.killed_attempts),
        time.wasted_s,
        total(|job| job.speculative_attempts),
    );
    if let Some(lost) = jobs.iter().filter_map(|job| job.earlier_attempts_s).reduce(|a, b| a + b) {
        text += &format!("Applications that failed and were started again lost {lost}.\n");
    }
    if time.waited_s > Seconds::ZERO {
        text += &format!(
            "Tasks held containers for {} before their input was complete.\n",
            time.waited_s
        );
    }
    text +=
        &format!("Stragglers: {}", stages().map(|(_, (_, stage))| stage.stragglers).sum::<usize>());
    let candidates = stages().filter_map(|(job, (place, stage))| {
        Some((job, place, stage.worst_straggler.as_ref()?, stage.median_s?))
    });
    let worst = candidates.max_by_key(|(.., task, usual)| (task.time_s - *usual).millis() as u64);
    if let Some((job, place, task, usual)) = worst {
        text += &format!(
            ". The worst is task {} of `{}` in {}:\n  {} against a median of {usual}",
            task.task,
            stage_name(&job.stages[place], place),
            job.id,
            task.time_s,
        );
        text.extend(task.host.as_ref().map(|host| format!(", on {host}")));
        text.extend(
            task.input_ratio.map(|ratio| format!(", with {ratio:.1} times the median input")),
        );
    }
    text + ".\n"
}

fn listed(values: &BTreeSet<impl Display>) -> Option<String> {
    let mut shown: Vec<String> =
        values.iter().take(LISTED_VALUES).map(ToString::to_string).collect();
    if values.len() > LISTED_VALUES {
        shown.push(format!("and {} more", values.len() - LISTED_VALUES));
    }
    (!shown.is_empty()).then(|| shown.join(", "))
}

fn cluster_lines(cluster: &ClusterSummary) -> String {
    let seen = |count: usize| (count > 0).then(|| count.to_string());
    let facts = [
        ("hosts that ran tasks", seen(cluster.hosts)),
        ("racks", seen(cluster.racks)),
        ("most tasks on a host", seen(cluster.peak_tasks_on_a_host)),
        ("node memory", listed(&cluster.node_memory)),
        ("node vcores", listed(&cluster.node_vcores)),
        ("containers", listed(&cluster.container_memory)),
        ("scheduler", listed(&cluster.schedulers)),
        ("queues", listed(&cluster.queues)),
        ("storage", listed(&cluster.storage)),
    ];
    let rows = facts.map(|(fact, value)| vec![format!("  {fact}"), or_unknown(value)]);
    table(&["Cluster, as the histories show it", ""], 2, rows)
}

pub fn comparison(comparisons: &[Comparison]) -> String {
    let sections = comparisons.iter().map(|comparison| {
        let rows = comparison.parts.iter().map(|part| {
            vec![
                part.part.to_owned(),
                percent(part.measured_share),
                percent(part.estimated_share),
                format!("{:+.1}", (part.estimated_share - part.measured_share) * 100.0),
            ]
        });
        format!(
            "{}: {}\n{}In the wrong phase: {} of the time in all, {} task by task.\n",
            comparison.name,
            counted(comparison.tasks, "task"),
            table(&["phase", "measured", "estimated", "points"], 1, rows),
            percent(comparison.misplaced),
            percent(comparison.misplaced_by_task),
        )
    });
    sections.collect::<Vec<_>>().join("\n")
}
