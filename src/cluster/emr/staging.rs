//! One lease's directory in S3.

use std::io;
use std::path::Path;

use crate::aws::client::Aws;
use crate::aws::s3::{Bucket, split_url};
use crate::error::{Error, Fault, Result};
use crate::store::file;

pub const JAR: &str = "bakeoff.jar";
pub const DEADLINE_SCRIPT: &str = "deadline.sh";
/// The jobs' input and output, with `storage: s3`.
pub const DATA: &str = "data";

pub struct Staging {
    pub bucket: Bucket,
    /// Empty, or ending in a slash.
    prefix: String,
}

impl Staging {
    pub fn open(aws: &'static Aws, url: &str) -> Result<Self> {
        let (bucket, key) =
            split_url(url).ok_or_else(|| Error::input(format!("`{url}` is not in S3")))?;
        let prefix = if key.is_empty() { String::new() } else { format!("{key}/") };
        Ok(Self { bucket: Bucket::open_as(aws, bucket)?, prefix })
    }

    pub fn url(&self, name: &str) -> String {
        format!("s3://{}/{}", self.bucket.name, self.key(name))
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub fn put(&self, name: &str, contents: impl Into<Vec<u8>>) -> Result<()> {
        self.bucket.put(&self.key(name), contents.into())
    }

    /// What follows `start` in each name that begins with it.
    pub fn names_after(&self, start: &str) -> Result<Vec<String>> {
        let start = self.key(start);
        let keys = self.bucket.keys(&start)?;
        Ok(keys.iter().filter_map(|key| key.strip_prefix(&start)).map(str::to_owned).collect())
    }

    /// A bucket that is gone holds nothing.
    pub fn names(&self) -> Result<Vec<String>> {
        match self.names_after("") {
            Err(error) if error.fault == Fault::Input => Ok(Vec::new()),
            listed => listed,
        }
    }

    pub fn fetch(&self, name: &str, to: &Path) -> Result<()> {
        let mut contents = Vec::new();
        io::copy(&mut self.bucket.read(&self.key(name))?, &mut contents)
            .map_err(|error| Error::infrastructure(error).at(self.url(name)))?;
        file::write(to, contents)
    }

    pub fn clear(&self) -> Result<()> {
        self.bucket.delete(&self.names()?.iter().map(|name| self.key(name)).collect::<Vec<_>>())
    }
}
