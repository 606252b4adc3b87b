//! Lays out the files to apply: one directory for each job that has advice.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::brief::Brief;
use super::{Reviewed, orders};
use crate::review::{ClusterReview, JobReview};
use crate::service::{self, File};
use crate::store::file::slug;

/// Writes what a person needs to know about a job's files. It is given their names.
pub type Notes = fn(&JobReview, &ClusterReview, &[(PathBuf, String)]) -> String;

/// Each with its path below the user's directory. Also tells each job its own directory.
pub fn of(reviewed: &mut Reviewed, brief: &Brief, notes: Notes) -> Vec<(PathBuf, String)> {
    let (review, mut all, mut taken) = (&mut reviewed.review, Vec::new(), BTreeSet::new());
    // By name, so that a job keeps its directory when the savings change.
    let mut jobs = Vec::from_iter(&mut review.jobs);
    jobs.sort_by(|one, other| one.key.cmp(&other.key));
    for job in jobs {
        let directory = unused_name(&job.name, &mut taken);
        let Some(place) = job.cluster else { continue };
        let cluster = &review.clusters[place];
        let Some(target) = cluster.target.as_ref().filter(|it| it.jobs.contains_key(&job.key))
        else {
            continue;
        };
        let is_shared = target.jobs.len() > 1;
        let name =
            if is_shared { format!("cluster of {}", cluster.jobs[0]) } else { job.name.clone() };
        let below = |parent: &str, files: Vec<File>| {
            Vec::from_iter(
                files.into_iter().map(|file| (PathBuf::from(parent).join(file.name), file.text)),
            )
        };
        let mut files = below("", orders::files(target, &job.key, &name, is_shared, brief));
        if let Some(safe) = cluster.safe_target.as_ref().filter(|it| {
            it.platform != target.platform
                || it.option.candidate != target.option.candidate
                || it.stays_up != target.stays_up
                || target.idle_timeout.is_some()
        }) {
            files.extend(below("safe", orders::files(safe, &job.key, &name, is_shared, brief)));
        }
        if let Some(trial) = reviewed.trials[place].as_ref().filter(|_| cluster.jobs[0] == job.name)
        {
            let release = orders::release(target, &target.jobs[&job.key].latest, brief);
            let release = service::emr::releases::offering(&release, &target.platform);
            files.extend(below("trial", trial.files(target, Some(&release)).unwrap_or_default()));
        }
        files.push(("README.txt".into(), notes(job, cluster, &files)));
        all.extend(
            files.into_iter().map(|(path, text)| (PathBuf::from(&directory).join(path), text)),
        );
        job.directory = Some(directory);
    }
    all
}

/// Some file systems do not tell letter case apart.
fn unused_name(job: &str, taken: &mut BTreeSet<String>) -> String {
    let slug = slug(job);
    let words = Vec::from_iter(slug.split('-').filter(|word| !word.is_empty())).join("-");
    let stem = Some(words.trim_end_matches('_')).filter(|it| !it.is_empty()).unwrap_or("job");
    let names = (1..).map(|nth| if nth == 1 { stem.to_owned() } else { format!("{stem}.{nth}") });
    names.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
