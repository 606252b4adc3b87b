//! The directory that `advise --write` fills. A list in it says which files bakeoff wrote, so that a
//! later run replaces or removes those, and nothing that somebody has edited.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::file::{self, Format};
use crate::error::{Error, Result};

const FORMAT: Format = Format { name: "bakeoff-advice", version: 1 };
const LIST: &str = ".written.json";

#[derive(Default, Serialize, Deserialize)]
struct List {
    /// The SHA-256 sum of each, by its path below the directory.
    files: BTreeMap<PathBuf, String>,
}

fn digest(contents: &[u8]) -> String {
    format!("{:x}", Sha256::digest(contents))
}

/// Writes nothing if that would lose an edit, unless `is_forced`.
pub fn write(directory: &Path, files: &[(PathBuf, String)], is_forced: bool) -> Result<()> {
    if directory.exists() && !directory.is_dir() {
        return Err(Error::input("it is not a directory")
            .in_file(directory)
            .remedy("give --write another name"));
    }
    let list = directory.join(LIST);
    let mut earlier: List = if list.exists() { FORMAT.load(&list)? } else { List::default() };
    earlier
        .files
        .retain(|path, _| path.components().all(|part| matches!(part, Component::Normal(_))));
    let found = |path: &Path| fs::read(directory.join(path)).ok().map(|contents| digest(&contents));
    let new = List {
        files: files.iter().map(|(path, text)| (path.clone(), digest(text.as_bytes()))).collect(),
    };
    let mut changed = Vec::new();
    for (path, text) in files {
        let (is, was, will_be) = (found(path), earlier.files.get(path), &new.files[path]);
        // An edit stands as long as the advice that it was made to.
        if is.as_ref() == Some(will_be) || (is.is_some() && was == Some(will_be) && !is_forced) {
            continue;
        }
        if is.is_some() && is.as_ref() != was && !is_forced {
            return Err(Error::input(
                "it has been edited, or was not written here, and the new advice would replace it",
            )
            .in_file(&directory.join(path))
            .remedy("move it, give --write another directory, or add --force"));
        }
        changed.push((directory.join(path), text));
    }
    changed.par_iter().try_for_each(|(path, text)| -> Result<()> {
        file::write(path, text)?;
        if text.starts_with("#!") {
            // Some file systems have no permissions to set, and `sh` runs it all the same.
            let _ = fs::metadata(path).and_then(|it| {
                fs::set_permissions(
                    path,
                    fs::Permissions::from_mode(it.permissions().mode() | 0o100),
                )
            });
        }
        Ok(())
    })?;
    for (path, sum) in earlier.files.iter().filter(|(path, _)| !new.files.contains_key(*path)) {
        if found(path).as_ref() == Some(sum) {
            fs::remove_file(directory.join(path))
                .map_err(|error| Error::unwritable(&directory.join(path), error))?;
            let parents = path.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
            // Only those that are empty go.
            parents.for_each(|parent| _ = fs::remove_dir(directory.join(parent)));
        }
    }
    FORMAT.save(&list, &new)
}
