//! Keeps `docs/contributing/architecture.md` true.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

const WITHOUT_CIRCLES: &str = "catalogue speeds cost predict night compare check watch advise review validate service cluster";

/// The text of each file by its module's path, such as `crate::cost::rates`.
type Sources = BTreeMap<String, String>;

fn sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Sources::new();
    for entry in WalkDir::new(&root).into_iter().flatten() {
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        if let Some(stem) = path.strip_suffix(".rs").filter(|stem| !["lib", "main"].contains(stem))
        {
            let module = format!("crate::{}", stem.trim_end_matches("/mod").replace('/', "::"));
            sources.insert(module, fs::read_to_string(entry.path()).unwrap());
        }
    }
    sources
}

fn top_module(file: &str) -> &str {
    file.split("::").nth(1).unwrap()
}

/// What a file names, apart from its comments and its tests.
#[derive(Default)]
struct Names {
    /// The path behind each name that a `use` brings in.
    imported: BTreeMap<String, String>,
    /// A name that is only re-exported is not among these.
    used: BTreeSet<String>,
}

impl Names {
    fn of(text: &str) -> Self {
        static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            let ignored =
                r##"(?s)#\[cfg\(test\)\]\nmod \w+ \{.*|//[^\n]*|'"'|r#".*?"#|"(\\.|[^"\\])*""##;
            let import = r"(?m)^ *(pub\S* |pub\(in \S+ )?use ([^;]+);";
            [ignored, import, r"\w+ as \w+|[\w*]+|[{},]", r"\w+(::\w+)*"]
                .map(|form| Regex::new(form).unwrap())
        });
        let [ignored, import, token, path] = &*FORMS;
        let code = ignored.replace_all(text, "");
        let mut names = Self::default();
        for found in import.captures_iter(&code) {
            let (mut words, mut braces) = (Vec::new(), vec![0]);
            let tokens = token.find_iter(&found[2]).map(|token| token.as_str());
            for token in tokens.chain([","]) {
                match token {
                    "{" => braces.push(words.len()),
                    "}" | "," => {
                        if words.len() > braces[braces.len() - 1] {
                            names.import(&words.join("::"), found.get(1).is_some());
                        }
                        braces.truncate(braces.len() - usize::from(token == "}"));
                        words.truncate(braces[braces.len() - 1]);
                    }
                    word => words.push(word),
                }
            }
        }
        let body = import.replace_all(&code, "");
        names.used.extend(path.find_iter(&body).map(|path| path.as_str().to_owned()));
        names
    }

    fn import(&mut self, written: &str, is_exported: bool) {
        let path = written.split(' ').next().unwrap().trim_end_matches("::self");
        let name = written.trim_end_matches("::self").rsplit([':', ' ']).next().unwrap();
        self.imported.insert(name.to_owned(), path.to_owned());
        if !is_exported {
            self.used.insert(path.to_owned());
        }
    }
}

/// The file that a path leads to from `file`, and the item in it unless it names the module itself.
fn resolve<'a>(
    files: &'a BTreeMap<&str, Names>,
    file: &str,
    path: &'a str,
) -> (String, Option<&'a str>) {
    let mut module = file.to_owned();
    for word in path.split("::") {
        let child = format!("{module}::{word}");
        let imported = files.get(module.as_str()).and_then(|names| names.imported.get(word));
        module = match (word, imported) {
            ("crate", _) => word.to_owned(),
            ("self", _) => module,
            ("super", _) => module.rsplit_once("::").unwrap().0.to_owned(),
            _ if files.contains_key(child.as_str()) => child,
            // `use maud::maud` would lead to itself.
            (_, Some(path)) if path.split("::").next() != Some(word) => {
                match resolve(files, &module, path) {
                    (module, None) => module,
                    item => return item,
                }
            }
            _ => return (module, Some(word)),
        };
    }
    (module, None)
}

/// Every import that is part of a circle.
fn circles(sources: &Sources) -> Vec<String> {
    let files = BTreeMap::from_iter(sources.iter().map(|(file, text)| (&**file, Names::of(text))));
    let mut imports = BTreeMap::<&str, BTreeMap<String, BTreeSet<&str>>>::new();
    for (file, names) in &files {
        for path in &names.used {
            if let (other, Some(item)) = resolve(&files, file, path)
                && other != *file
            {
                imports.entry(file).or_default().entry(other).or_default().insert(item);
            }
        }
    }
    let mut faults = Vec::new();
    for (file, others) in &imports {
        for (other, items) in others {
            let (mut reached, mut waiting) = (BTreeSet::new(), vec![other.as_str()]);
            while let Some(next) = waiting.pop() {
                let further = imports.get(next).into_iter().flat_map(BTreeMap::keys);
                waiting.extend(further.map(String::as_str).filter(|file| reached.insert(*file)));
            }
            if reached.contains(file) {
                faults.push(format!("{file} uses {other}::{items:?}").replace('"', ""));
            }
        }
    }
    faults
}

#[test]
fn modules_import_only_from_those_listed_above_them() {
    let row = Regex::new(r"(?m)^\| `(\w+)` \|").unwrap();
    let import = Regex::new(r"crate::\{([^;]*)\};|crate::(\w+)").unwrap();
    let rows = row.captures_iter(include_str!("../docs/contributing/architecture.md"));
    let order: Vec<&str> = rows.map(|row| row.get(1).unwrap().as_str()).collect();
    let rank = |module: &str| order.iter().position(|listed| *listed == module);
    let mut faults = Vec::new();
    for (file, text) in sources() {
        let module = top_module(&file);
        let own = rank(module).unwrap_or_else(|| panic!("`{module}` is not in the table"));
        for found in import.captures_iter(&text) {
            let (_, [names]) = found.extract();
            let names = names.split(',').filter_map(|name| name.trim().split("::").next());
            let below = names.filter(|name| rank(name) > Some(own));
            faults.extend(below.map(|name| format!("{file} imports `{name}`")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn files_do_not_import_in_a_circle() {
    let mut sources = sources();
    sources.retain(|file, _| WITHOUT_CIRCLES.split(' ').any(|name| name == top_module(file)));
    let checked = BTreeSet::from_iter(sources.keys().map(|file| top_module(file)));
    assert_eq!(checked, WITHOUT_CIRCLES.split(' ').collect());
    let faults = circles(&sources);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_circle_is_found_through_parents_and_re_exports() {
    let files = [
        ("a", "pub use b::B;\npub use c::C as Renamed;\npub struct A(d::D);"),
        ("a::b", "use super::{A, Renamed};"),
        ("a::c", "use crate::a::{self, e::{E, F}};\npub struct C(a::B);"),
        ("a::d", "pub struct D(super::A);"),
        ("a::e", "// Not super::B.\n#[cfg(test)]\nmod tests {\n    use crate::a::B;\n}"),
    ];
    let sources = files.map(|(file, text)| (format!("crate::{file}"), text.to_owned()));
    let expected = [
        "crate::a uses crate::a::d::{D}",
        "crate::a::b uses crate::a::c::{C}",
        "crate::a::c uses crate::a::b::{B}",
        "crate::a::d uses crate::a::{A}",
    ];
    assert_eq!(circles(&sources.into()), expected);
}
