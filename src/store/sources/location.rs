//! One file, wherever it is.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{Allowance, Member};
use super::problems::Problem;
use crate::aws::s3::{Bucket, Object};
use crate::error::{Error, Result};
use crate::history::{Input, Stream, decompressed};

#[derive(Clone)]
pub struct Location {
    /// What it is called: a local path, a key in a bucket, or a name below an archive or a server.
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    Local,
    /// With the object's ETag.
    S3(Arc<Bucket>, Option<String>),
    Member(Member),
    /// A download from a history server, as a workload file.
    Cached(PathBuf),
    /// One that is not cached, with what was wrong with its logs.
    Damaged(Arc<[u8]>, Vec<Problem>),
}

fn unreadable(error: io::Error) -> Error {
    let cause = format!("cannot read it: {error}");
    match error.kind() {
        io::ErrorKind::ConnectionAborted => {
            Error::infrastructure(cause).remedy("check the network, and try again")
        }
        _ => Error::input(cause).remedy("check its permissions"),
    }
}

impl Location {
    pub fn local(path: PathBuf) -> Self {
        Self { path, origin: Origin::Local }
    }

    pub fn in_bucket(bucket: &Arc<Bucket>, object: Object) -> Self {
        Self { path: object.key.into(), origin: Origin::S3(bucket.clone(), object.etag) }
    }

    /// Text that changes whenever the file does. `None` if only reading it can tell.
    pub fn revision(&self) -> Option<String> {
        match &self.origin {
            Origin::Local => {
                let file = self.path.metadata().ok()?;
                let changed = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
                Some(format!("{self} {} {} {changed:?}", file.ino(), file.size()))
            }
            Origin::S3(_, etag) => Some(format!("{self} {}", etag.as_ref()?)),
            Origin::Cached(path) => Some(path.display().to_string()),
            Origin::Member(_) | Origin::Damaged(..) => None,
        }
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.origin, Origin::S3(..))
    }

    fn stream(&self) -> Result<Stream<'static>> {
        Ok(match &self.origin {
            Origin::Local => Box::new(File::open(&self.path).map_err(unreadable)?),
            Origin::S3(bucket, _) => Box::new(bucket.read(&self.path.to_string_lossy())?),
            Origin::Member(member) => member.open(),
            Origin::Cached(path) => Box::new(File::open(path).map_err(unreadable)?),
            Origin::Damaged(bytes, _) => Box::new(io::Cursor::new(bytes.clone())),
        })
    }

    pub fn open(&self) -> Result<Input<'static>> {
        let unpacked = decompressed(self.stream()?).map_err(unreadable)?;
        Ok(Input::of_decompressed(match self.allowance() {
            Some(allowance) => allowance.meter(unpacked),
            None => unpacked,
        }))
    }

    /// That of its archive.
    pub fn allowance(&self) -> Option<&Arc<Allowance>> {
        match &self.origin {
            Origin::Member(member) => Some(&member.allowance),
            _ => None,
        }
    }

    /// For what is read out of order. Anything remote is first copied to a file without a name.
    pub fn as_file(&self) -> io::Result<File> {
        if let Origin::Local = self.origin {
            return File::open(&self.path);
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut self.stream().map_err(|error| io::Error::other(error.cause))?, &mut copy)?;
        copy.rewind().map(|()| copy)
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Origin::S3(bucket, _) = &self.origin {
            write!(f, "s3://{}/", bucket.name)?;
        }
        self.path.display().fmt(f)
    }
}
