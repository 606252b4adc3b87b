//! The one error type: where, why, and what to do about it.

use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault a failure is, which decides the exit code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fault {
    /// Bad usage or input.
    #[default]
    Input,
    /// The machine, the cluster or bakeoff itself.
    Infrastructure,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub fault: Fault,
    /// A file, with a line where one is known.
    pub place: Option<String>,
    pub cause: String,
    pub remedy: Option<String>,
}

impl Error {
    pub fn input(cause: impl Display) -> Self {
        Self { fault: Fault::Input, place: None, cause: cause.to_string(), remedy: None }
    }

    pub fn infrastructure(cause: impl Display) -> Self {
        Self { fault: Fault::Infrastructure, ..Self::input(cause) }
    }

    /// A file that the user named could not be read.
    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::input(format!("cannot read it: {cause}"))
            .in_file(path)
            .remedy("check the path and its permissions")
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::infrastructure(format!("cannot write it: {cause}"))
            .in_file(path)
            .remedy("check the directory, its permissions and the free space")
    }

    /// Adds a wider place in front of the one already known: `line 3` becomes `a.csv, line 3`.
    pub fn at(mut self, place: impl Display) -> Self {
        self.place = Some(match self.place {
            Some(narrower) => format!("{place}, {narrower}"),
            None => place.to_string(),
        });
        self
    }

    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    pub fn remedy(mut self, remedy: impl Display) -> Self {
        self.remedy = Some(remedy.to_string());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.cause)?;
        match &self.remedy {
            Some(remedy) => write!(f, "\n  help: {remedy}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
