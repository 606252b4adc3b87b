//! What `advise` found, on one screen, and in words that the page and the written files share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::bill::dollars;
use super::text::{capitalised, round_time, shortened, table};
use crate::predict::stakes::Kind;
use crate::review::{Change, ClusterReview, JobReview, Outcome, Review};
use crate::service::placeholders;
use crate::units::{Interval, Usd, counted, stating};

// So many rows of each table fit on a screen together.
const CHANGES_SHOWN: usize = 5;
const OTHERS_SHOWN: usize = 3;
const NAME_WIDTH: usize = 26;
const CHANGE_WIDTH: usize = 48;

/// Its job, or its heaviest job and how many share it with that one.
pub fn cluster_name(cluster: &ClusterReview, width: usize) -> String {
    match cluster.jobs.len() - 1 {
        0 => shortened(&cluster.jobs[0], width),
        more => format!("{} and {more} more", shortened(&cluster.jobs[0], width - 12)),
    }
}

/// Savings are not known to the cent.
pub fn about(usd: Usd) -> String {
    if usd.0.abs() < 9.995 { dollars(usd) } else { dollars(Usd(usd.0.round())).replace(".00", "") }
}

pub fn range(usd: Interval<Usd>) -> String {
    if about(usd.low) == about(usd.high) { String::new() } else { usd.ends(about) }
}

pub fn headline(review: &Review) -> String {
    let priced = review.jobs.iter().filter(|job| job.monthly_usd.is_some()).count();
    let cost = format!(
        "{} an estimated {} a month.",
        stating(priced, "job", "costs"),
        about(review.monthly_usd)
    );
    let (all, safe) = (review.saving_usd, review.safe_saving_usd);
    let has = |is_safe: bool| {
        review.clusters.iter().flat_map(|it| &it.changes).any(|it| it.risk.is_none() == is_safe)
    };
    match (has(true), has(false)) {
        (false, false) => format!("{cost} No change was found that is worth making."),
        _ if all.0 < 0.0 => {
            format!("{cost} Meeting the deadlines is predicted to cost {} more.", about(all * -1.0))
        }
        (true, false) => {
            format!("{cost} Safe changes are predicted to save {} of that.", about(safe))
        }
        (false, true) => format!(
            "{cost} Changes that need a trial are predicted to save {} of that.",
            about(all)
        ),
        (true, true) => format!(
            "{cost} Safe changes are predicted to save {} of that, and trials {} more.",
            about(safe),
            about(all - safe)
        ),
    }
}

/// Those that need no trial, or else the others. The largest saving comes first.
pub fn changes(review: &Review, are_safe: bool) -> Vec<(&ClusterReview, &Change)> {
    let all = review
        .clusters
        .iter()
        .flat_map(|cluster| cluster.changes.iter().map(move |it| (cluster, it)));
    let mut changes = Vec::from_iter(all.filter(|(_, change)| change.risk.is_none() == are_safe));
    changes.sort_by(|one, other| other.1.saving.estimate.0.total_cmp(&one.1.saving.estimate.0));
    changes
}

pub fn fault(kind: Kind) -> &'static str {
    match kind {
        Kind::SmallFiles => "small files",
        Kind::UnsplitInput => "input that cannot be split",
        Kind::NoPruning => "no partition pruning",
        Kind::MultiplyingJoin => "a join that multiplies rows",
        Kind::SkewedJoin => "a skewed join",
        Kind::HotKey => "skew from a hot key",
        Kind::Python => "Python functions",
        Kind::RepeatedScan => "a repeated scan",
        Kind::DriverWork => "work in the driver",
    }
}

/// The latest first.
pub fn outcomes(review: &Review) -> Vec<(&ClusterReview, &Outcome)> {
    let mut outcomes = Vec::from_iter(
        review.clusters.iter().filter_map(|it| Some((it, it.last_change.as_ref()?))),
    );
    outcomes.sort_by_key(|(_, outcome)| std::cmp::Reverse(outcome.start_ms));
    outcomes
}

pub fn outcome(outcome: &Outcome) -> String {
    let saved = outcome.measured_saving_usd;
    let result = if saved.0 < 0.0 {
        format!("costs {} a month more", about(saved * -1.0))
    } else {
        format!("saves {} a month", about(saved))
    };
    let predicted = outcome
        .predicted_saving
        .map(|usd| format!(" The earlier runs predict a saving of {}.", about(usd.estimate)));
    let growth = (outcome.data_growth != 1.0)
        .then(|| format!(" Both allow for {:.2} times the data.", outcome.data_growth));
    format!(
        "It changed on {} ({}). As measured over {}, that {result}, and a run takes {} in place of {}.{}{}",
        outcome.date.unwrap_or_default(),
        outcome.change,
        counted(outcome.runs_after, "run"),
        outcome.time_after_s,
        outcome.time_before_s,
        predicted.unwrap_or_default(),
        growth.unwrap_or_default(),
    )
}

/// When growth breaks its deadline, if that can be told.
pub fn growth(job: &JobReview) -> Option<String> {
    let (trend, deadline) = job.trend.as_ref().zip(job.deadline)?;
    let (rate, deadline) = (100.0 * trend.growth_per_month, round_time(deadline));
    let when = match (trend.first_miss, trend.earliest_miss) {
        (Some(day), Some(earliest)) => format!(
            "it is predicted to miss its deadline of {deadline} from about {day}, and perhaps from {earliest}"
        ),
        _ => format!("it is not predicted to miss its deadline of {deadline} within three years"),
    };
    Some(format!("Its data changes by {rate:+.0}% a month. On today's cluster, {when}."))
}

/// What the figures rest on, and what they leave out.
pub fn grounds(review: &Review) -> Vec<String> {
    let (logs, runs) = (&review.logs, counted(review.logs.runs, "run"));
    let period = match review.days {
        Some(days) => format!("{runs} in {}", counted(days, "day")),
        None => runs,
    };
    let mut sentences = vec![format!(
        "Costs are calculated from prices and the measured times of {period}, and not read from a bill."
    )];
    if review.days.is_none() && !review.has_stated_runs {
        sentences.push(
            "The logs cover less than a day, so each job is assumed to run 30 times a month."
                .to_owned(),
        );
    }
    let gaps = [
        (logs.unreadable, format!("{} could not be read", counted(logs.unreadable, "log"))),
        (logs.damaged, format!("{} could be read only in part", counted(logs.damaged, "log"))),
        (
            logs.unpriced,
            format!("{} no known machines or price", stating(logs.unpriced, "run", "has")),
        ),
    ];
    let gaps =
        Vec::from_iter(gaps.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text));
    sentences.extend(
        (!gaps.is_empty()).then(|| format!("The real bill is higher: {}.", gaps.join(", and "))),
    );
    sentences
}

/// `rows` are all that there are, of which the first `most` are shown.
fn part(
    title: &str,
    header: &[&str],
    text_columns: usize,
    rows: Vec<Vec<String>>,
    most: usize,
) -> Option<String> {
    let count = rows.len();
    let which =
        if count > most { format!(" (the first {most} of {count})") } else { String::new() };
    (count > 0).then(|| {
        format!(
            "{title}{which}:\n{}",
            table(header, text_columns, rows.into_iter().take(most)).trim_end()
        )
    })
}

pub fn text(review: &Review, written: Option<&Path>) -> String {
    let header = ["job", "cause", "change", "today", "saving", "90% interval"];
    let rows = |are_safe| {
        let row = |(cluster, change): (&ClusterReview, &Change)| {
            let (name, what) =
                (cluster_name(cluster, NAME_WIDTH), shortened(&change.change, CHANGE_WIDTH));
            vec![
                name,
                change.cause.label().to_owned(),
                what,
                about(cluster.monthly_usd),
                about(change.saving.estimate),
                range(change.saving),
            ]
        };
        Vec::from_iter(changes(review, are_safe).into_iter().map(row))
    };
    let mut faults = Vec::from_iter(
        review.jobs.iter().flat_map(|job| job.code_changes.iter().map(move |it| (job, it))),
    );
    faults.sort_by(|one, other| other.1.monthly_usd.0.total_cmp(&one.1.monthly_usd.0));
    let faults = faults.into_iter().map(|(job, it)| {
        vec![shortened(&job.name, NAME_WIDTH), fault(it.kind).to_owned(), about(it.monthly_usd)]
    });
    let outcomes = outcomes(review).into_iter().map(|(cluster, it)| {
        let predicted = it.predicted_saving.map(|usd| about(usd.estimate)).unwrap_or_default();
        let (name, date) =
            (cluster_name(cluster, NAME_WIDTH), it.date.unwrap_or_default().to_string());
        vec![
            name,
            date,
            shortened(&it.change, CHANGE_WIDTH),
            about(it.measured_saving_usd),
            predicted,
        ]
    });
    let mut closing = grounds(review);
    closing.extend(
        (!review.assumptions.is_empty())
            .then(|| format!("This assumes that {}.", review.assumptions.join("; that "))),
    );
    let first_miss = |job: &&JobReview| job.trend.as_ref()?.first_miss;
    let soonest = review.jobs.iter().filter(|job| first_miss(job).is_some()).min_by_key(first_miss);
    closing.extend(soonest.and_then(|job| {
        Some(format!(
            "Growth is predicted to break the deadline of {} first, on about {}.",
            job.name,
            first_miss(&job)?
        ))
    }));
    let hopeless = review.clusters.iter().filter(|it| it.misses_deadline).count();
    closing.extend((hopeless > 0).then(|| {
        format!("For {}, no cluster is predicted to meet the deadline.", counted(hopeless, "job"))
    }));
    closing.push(match written {
        Some(directory) => format!(
            "The files to apply are in {0}, and {1} has every job.",
            directory.display(),
            directory.join("report.html").display()
        ),
        None => "Add --write DIR for the files to apply, and a page with every job.".to_owned(),
    });
    let paragraphs = [
        Some(headline(review)),
        part("Safe to apply now", &header, 3, rows(true), CHANGES_SHOWN),
        part("Worth a trial first", &header, 3, rows(false), CHANGES_SHOWN),
        part(
            "Needs a change of code, and is in no total",
            &["job", "cause", "costs"],
            2,
            faults.collect(),
            OTHERS_SHOWN,
        ),
        part(
            "Changes that the logs show",
            &["job", "day", "change", "measured saving", "predicted"],
            3,
            outcomes.collect(),
            OTHERS_SHOWN,
        ),
        Some(closing.join("\n")),
    ];
    Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n")
}

/// Its cause, what to do, the saving and the risk.
pub fn change(change: &Change) -> String {
    let interval = Some(range(change.saving))
        .filter(|it| !it.is_empty())
        .map(|it| format!(" (90% interval: {it})"));
    format!(
        "{}. The change: {}. Predicted saving: {} a month{}. {}",
        capitalised(&change.cause.to_string()),
        change.change,
        about(change.saving.estimate),
        interval.unwrap_or_default(),
        change.risk.as_ref().map_or("It is safe to apply.".to_owned(), |why| format!(
            "Try it first, because {why}."
        ))
    )
}

/// The README beside a job's files.
pub fn notes(job: &JobReview, cluster: &ClusterReview, files: &[(PathBuf, String)]) -> String {
    let has = |name: &str| files.iter().any(|(path, _)| path.starts_with(name));
    let mut paragraphs = vec![format!("Advice for {}", job.name)];
    if cluster.jobs.len() > 1 {
        paragraphs.push(format!(
            "It shares one cluster with {}. The savings below are that cluster's, and need every job's settings. Create the cluster once.",
            counted(cluster.jobs.len() - 1, "other job")
        ));
    }
    paragraphs.extend(cluster.changes.iter().map(change));
    paragraphs.extend(job.code_changes.iter().map(|it| it.text.clone()));
    let unknown = BTreeSet::from_iter(files.iter().flat_map(|(_, text)| placeholders(text)));
    let steps = [
        (true, "The files here have all these changes, and those of today's settings that size or divide the job. Logs are not searched for anything else, so carry over your own steps, libraries, start-up scripts, log locations and other settings.".to_owned()),
        (!unknown.is_empty(), format!("Fill in: {}.", Vec::from_iter(unknown).join(", "))),
        (has("spark-defaults.conf"), "Settings that you give to spark-submit, or set in the program, override these files. Change them there too.".to_owned()),
        (has("run-job-flow.json") && !cluster.target.as_ref().is_some_and(|it| it.stays_up), "The cluster ends after its last step, so add your job's steps to the request itself.".to_owned()),
        (has("safe"), "The files in safe/ have only the safe change, which you can apply at once.".to_owned()),
        (has("trial"), "To measure the new type of node with benchmarks, run `bakeoff choose trial/bakeoff.yaml`. It shows what it will spend, and asks first.".to_owned()),
        (true, "After a run with the change, run `bakeoff advise` on all the logs again. It shows the measured saving.".to_owned()),
    ];
    paragraphs.extend(steps.into_iter().filter_map(|(holds, text)| holds.then_some(text)));
    super::text::printable(&paragraphs.join("\n\n")) + "\n"
}
