//! The commands that the README, the manual and the help show.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// The README and each page of the manual, with its text.
pub fn pages() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = WalkDir::new(root.join("docs")).into_iter().map(|it| it.unwrap().into_path());
    let mut paths: Vec<_> = manual.chain([root.join("README.md")]).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.sort();
    let name = |path: &Path| path.strip_prefix(root).unwrap().display().to_string();
    paths.iter().map(|path| (name(path), fs::read_to_string(path).unwrap())).collect()
}

/// The words of each command on a line that starts with `bakeoff` and is set as code.
pub fn commands(text: &str) -> Vec<Vec<String>> {
    let text = text.replace("\\\n", " ");
    let (mut fenced, mut found) = (false, Vec::new());
    for line in text.lines() {
        fenced ^= line.trim_start().starts_with("```");
        let command = line.trim_start().trim_start_matches("$ ");
        if (fenced || line.starts_with("  ")) && command.starts_with("bakeoff ") {
            let words = shlex::split(command).unwrap_or_else(|| panic!("bad quotes: {line}"));
            let parts = words.split(|word| ["&&", "||", "|", ">", ">>"].contains(&word.as_str()));
            let ours = parts.filter(|part| part.first().is_some_and(|word| word == "bakeoff"));
            found.extend(ours.map(<[String]>::to_vec));
        }
    }
    found
}
