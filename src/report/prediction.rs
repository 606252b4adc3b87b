//! A prediction: each job's time beside what it took where it ran, then the whole.

use super::cost;
use super::inspection::{WORK_WIDTH, or_blank};
use super::text::{printable, shortened, table};
use crate::predict::{Estimate, JobPrediction, Prediction};
use crate::units::counted;

const MOST_JOBS: usize = 30;

pub fn interval(time: &Estimate) -> String {
    format!("{} to {}", time.low, time.high)
}

pub fn text(prediction: &Prediction) -> String {
    let Prediction { platform, nodes, makespan, jobs, .. } = prediction;
    let slots = prediction
        .slots
        .map(|it| format!(", each with {} map and {} reduce slots", it.map, it.reduce));
    let mut text = format!(
        "Predicted for {platform}: {}{}\n\n",
        counted(nodes, "node"),
        slots.unwrap_or_default()
    );

    let mut shown: Vec<&JobPrediction> = jobs.iter().collect();
    if jobs.len() > MOST_JOBS {
        shown.sort_by(|a, b| b.time.estimate.0.total_cmp(&a.time.estimate.0));
        shown.truncate(MOST_JOBS);
    }
    let has_deadlines = jobs.iter().any(|job| job.deadline.is_some());
    let columns = [
        ("job", true),
        ("name", true),
        ("executors", jobs.iter().any(|job| job.executors.is_some())),
        ("predicted", true),
        ("90% interval", true),
        ("best to worst case, if alone", true),
        ("measured where it ran", true),
        ("predicted finish", has_deadlines),
        ("deadline", has_deadlines),
    ];
    let header: Vec<&str> = columns.iter().filter(|it| it.1).map(|it| it.0).collect();
    let cells =
        |job| row(job).into_iter().zip(columns).filter(|(_, it)| it.1).map(|it| it.0).collect();
    text += &table(&header, 2, shown.into_iter().map(cells));
    if jobs.len() > MOST_JOBS {
        text += &format!(
            "These are the {MOST_JOBS} longest of {} jobs; --json has them all.\n",
            jobs.len()
        );
    }
    let longest = jobs.iter().max_by(|a, b| a.time.estimate.0.total_cmp(&b.time.estimate.0));
    text.extend(longest.filter(|job| !job.heavy_stages.is_empty()).map(heavy_stages));
    let what = match prediction.runs {
        1 => "until the last job ends".to_owned(),
        runs => format!("of the longest of {runs} runs"),
    };
    text += &format!(
        "\nPredicted time {what}: {} (90% interval: {})\n",
        makespan.estimate,
        interval(makespan)
    );
    text + &fleet(prediction) + &prediction.cost.as_ref().map(cost::text).unwrap_or_default()
}

fn heavy_stages(job: &JobPrediction) -> String {
    let rows = job.heavy_stages.iter().map(|stage| {
        let troubles = [
            (stage.spills, "spills"),
            (stage.misses_cache, "cache does not fit"),
            (stage.becomes_shuffle, "join becomes a shuffle"),
        ];
        let work = shortened(stage.work.as_deref().unwrap_or_default(), WORK_WIDTH);
        vec![
            format!("{} {work}", or_blank(stage.id)),
            or_blank(stage.measured_s),
            format!("{:.1}x", stage.data_scale),
            stage.tasks.to_string(),
            stage.time_s.to_string(),
            Vec::from_iter(troubles.iter().filter(|it| it.0).map(|it| it.1)).join(", "),
        ]
    });
    let header = ["stage", "measured", "data", "tasks", "predicted, if alone", ""];
    let taught = (!job.evidence.is_empty()).then(|| {
        format!(
            "How they grow was learnt from {} of this job.\n",
            counted(job.evidence.len(), "other run")
        )
    });
    let title = printable(&format!("\nThe stages of {} that will take longest:\n", job.id));
    title + &table(&header, 1, rows) + &taught.unwrap_or_default()
}

fn fleet(prediction: &Prediction) -> String {
    let rows = prediction.groups.iter().map(|group| {
        vec![
            group.instance_type.clone().unwrap_or_else(|| prediction.platform.clone()),
            if group.spot { "spot" } else { "on demand" }.to_owned(),
            format!("{}{}", if group.scales { "0 to " } else { "" }, group.nodes),
            format!("{:.2}", group.node_hours),
        ]
    });
    let groups = table(&["workers", "bought", "nodes", "predicted node-hours"], 2, rows);
    let interruptions = prediction.interruptions.map(|count| {
        format!("On average, {count:.2} spot nodes are predicted to be interrupted in a run. The times include the work that is lost.\n")
    });
    Some(groups).filter(|_| !prediction.groups.is_empty()).unwrap_or_default()
        + &interruptions.unwrap_or_default()
}

fn row(job: &JobPrediction) -> [String; 9] {
    let deadline = job.deadline.map(|deadline| match job.finish {
        finish if finish.high <= deadline => format!("{deadline}: met"),
        finish if finish.estimate <= deadline => format!("{deadline}: at risk"),
        _ => format!("{deadline}: missed"),
    });
    [
        job.id.clone(),
        job.name.as_deref().unwrap_or_default().chars().take(30).collect(),
        job.executors.map(|count| count.to_string()).unwrap_or_default(),
        job.time.estimate.to_string(),
        interval(&job.time),
        format!("{} to {}", job.bounds.lower, job.bounds.upper),
        job.measured.map(|time| time.to_string()).unwrap_or_default(),
        job.finish.estimate.to_string(),
        deadline.unwrap_or_default(),
    ]
}
