//! The files that the user's paths, `s3://` prefixes, history servers and EMR clusters stand for.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::emr::Places;
use super::location::{Location, Origin};
use super::problems::Problem;
use super::{Options, archive, server};
use crate::address;
use crate::aws::s3::{self, Bucket};
use crate::error::{Error, Result};
use crate::spec::emr::is_cluster_id;
use crate::store::workload::Header;
use crate::web;

#[derive(Default)]
pub struct Listing {
    pub files: Vec<Location>,
    /// What lies beside the files that were named singly, where their configurations may be.
    pub neighbours: Vec<Location>,
    /// What was found wrong before any file was read.
    pub problems: Vec<Problem>,
    /// Jobs that a server lists, and that were not worth downloading.
    pub filtered_out: usize,
    /// What an EMR cluster's description says of the files that it led to, by their prefix.
    pub described: Vec<(String, Header)>,
}

impl Listing {
    /// Fails if a path does not exist: a typing mistake must not pass for a damaged file.
    pub fn of(paths: &[PathBuf], options: &Options) -> Result<Self> {
        let mut listing = Self::default();
        let mut directories = BTreeSet::new();
        for path in paths {
            let text = path.to_string_lossy();
            if let Some((bucket, prefix)) = s3::split_url(&text) {
                listing.add_prefix(bucket, prefix, options).map_err(|error| error.in_file(path))?;
            } else if web::is_url(&text) {
                listing.add_server(&text, options)?;
            } else if is_cluster_id(&text) && !path.exists() {
                listing.add_cluster(&text, options).map_err(|error| error.in_file(path))?;
            } else if text.contains("://") && !path.exists() {
                return Err(Error::input(
                    "only local paths, s3:// and history servers can be read",
                )
                .in_file(path)
                .remedy("copy the histories first, for example with `hdfs dfs -get`"));
            } else if address::lacks_scheme(path) {
                // It is not repeated, since it may hold a credential.
                return Err(Error::input(
                    "a path does not exist, and looks like a server's address",
                )
                .remedy("start it with http:// or https://, or check the path"));
            } else if fs::metadata(path).map_err(|error| Error::unreadable(path, error))?.is_dir() {
                listing.add_tree(path);
            } else if archive::is_at(path) {
                listing.add_archive(&Location::local(path.clone()), File::open(path));
            } else {
                listing.files.push(Location::local(path.clone()));
                directories.extend(path.parent());
            }
        }
        for directory in directories {
            let entries = fs::read_dir(directory.join(".")).into_iter().flatten().flatten();
            let paths = entries.map(|entry| directory.join(entry.file_name()));
            listing.neighbours.extend(paths.map(Location::local));
        }
        Ok(listing)
    }

    fn add_tree(&mut self, root: &Path) {
        let mut files = Vec::new();
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    files.push(Location::local(entry.into_path()));
                }
                Ok(_) => {}
                // The files behind a link to an ancestor are listed already.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    let error = Error::unreadable(error.path().unwrap_or(root), cause);
                    self.problems.push(Problem::unreadable(error));
                }
            }
        }
        self.add_without_runs_own_files(files);
    }

    fn add_server(&mut self, address: &str, options: &Options) -> Result<()> {
        let downloads = server::download(address, options)?;
        self.problems.extend(downloads.problems);
        self.filtered_out += downloads.filtered_out;
        self.files.extend(downloads.files);
        Ok(())
    }

    fn add_cluster(&mut self, id: &str, options: &Options) -> Result<()> {
        let places = Places::of(id)?;
        let mut files_below = |place: &Option<(String, String)>| -> Result<Vec<Location>> {
            let Some((bucket, prefix)) = place else { return Ok(Vec::new()) };
            self.described.push((format!("s3://{bucket}/{prefix}"), places.header.clone()));
            let bucket = Arc::new(Bucket::open(bucket)?.paid_by_requester(options.requester_pays));
            let objects = bucket.objects(prefix)?.into_iter().filter(|it| is_file(&it.key));
            Ok(objects.map(|object| Location::in_bucket(&bucket, object)).collect())
        };
        let mut files = files_below(&places.mapreduce)?;
        let (own, doubtful) = places.own_logs(files_below(&places.spark)?)?;
        files.extend(own);
        if files.is_empty() && doubtful.is_empty() {
            return Err(places.none_found());
        }
        self.files.extend(files);
        self.problems.extend(doubtful);
        Ok(())
    }

    /// A listing of one archive alone.
    pub fn of_archive(archive: &Location, file: File) -> Self {
        let mut listing = Self::default();
        listing.add_archive(archive, Ok(file));
        listing
    }

    /// What is wrong with an archive costs only the files concerned.
    fn add_archive(&mut self, archive: &Location, file: std::io::Result<File>) {
        let failure = |cause: String| Problem::of_archive(archive, cause);
        match file.and_then(|file| archive::open(archive.to_string(), file)) {
            Err(error) => self.problems.push(failure(format!("cannot read the archive: {error}"))),
            Ok(contents) => {
                self.problems.extend(contents.flaws.into_iter().map(failure));
                let located = |(name, member)| Location {
                    path: format!("{archive}/{name}").into(),
                    origin: Origin::Member(member),
                };
                let members = contents.members.into_iter().filter(|(name, _)| is_file(name));
                self.add_without_runs_own_files(members.map(located).collect());
            }
        }
    }

    fn add_prefix(&mut self, bucket: &str, prefix: &str, options: &Options) -> Result<()> {
        let bucket = Arc::new(Bucket::open(bucket)?.paid_by_requester(options.requester_pays));
        let located = |object| Location::in_bucket(&bucket, object);
        let mut objects = bucket.objects(prefix)?;
        objects.retain(|it| is_file(&it.key));
        let as_directory = format!("{prefix}/");
        if objects.iter().any(|it| it.key == prefix) {
            objects.retain(|it| it.key == prefix);
            if let Some(id) = super::grouping::job_id_in(prefix.rsplit('/').next().unwrap_or("")) {
                let up_to_id = prefix.rfind(id).map_or(prefix, |at| &prefix[..at + id.len()]);
                self.neighbours.extend(bucket.objects(up_to_id)?.into_iter().map(located));
            }
        } else if objects.iter().any(|it| it.key.starts_with(&as_directory)) {
            // `logs/day1` means that directory, and not `logs/day10` too.
            objects.retain(|it| it.key.starts_with(&as_directory));
        } else if objects.is_empty() {
            return Err(
                Error::input("no object has this prefix").remedy("check it with `aws s3 ls`")
            );
        }
        self.add_without_runs_own_files(objects.into_iter().map(located).collect());
        Ok(())
    }

    /// A run's directory repeats its histories as a profile, and holds logs and specs besides.
    fn add_without_runs_own_files(&mut self, files: Vec<Location>) {
        let runs = files.iter().filter(|file| file.name() == "run.json");
        let runs: BTreeSet<PathBuf> = runs.map(|file| file.directory().to_owned()).collect();
        for file in files {
            let run = file.path.ancestors().find(|directory| runs.contains(*directory));
            if run.is_some_and(|run| !file.path.starts_with(run.join("histories"))) {
                continue;
            }
            match archive::has_ending(file.name()) && !matches!(file.origin, Origin::Member(_)) {
                true => self.add_archive(&file, file.as_file()),
                false => self.files.push(file),
            }
        }
    }
}

/// Buckets and archives have entries that only stand for a directory.
fn is_file(name: &str) -> bool {
    !name.ends_with('/') && !name.ends_with("_$folder$")
}
