//! Runs the commands that the README and the manual show. `src/cli/tests.rs` parses them all,
//! those that need a cluster or a network included.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use regex::Regex;
use walkdir::WalkDir;

use crate::scratch::Scratch;
use crate::synthetic::Jhist;
use crate::{profile, shown};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const OFFLINE: [&str; 19] = [
    "advise",
    "check",
    "compare",
    "completions",
    "fit",
    "import",
    "inspect",
    "lqn",
    "night",
    "plan",
    "predict",
    "publish",
    "report",
    "schema",
    "shortlist",
    "size",
    "tailor",
    "tune",
    "validate",
];
/// Done, the answer is no, and inconclusive.
const ANSWERS: [i32; 3] = [0, 3, 4];

fn can_run(words: &[String]) -> bool {
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let is_offline = match words[1].as_str() {
        "demo" => has("--recorded") || has("--from"),
        "choose" => has("--dry-run") || has("specs/bakeoffs/recorded.yaml"),
        "init" => !words.iter().any(|word| word.starts_with("--from-")),
        "prices" => !has("--refresh"),
        "validate" => !has("--measure"),
        command => OFFLINE.contains(&command),
    };
    // A word in capitals stands for something of the reader's own, and so does a variable.
    // The public traces are not in the repository.
    let foreign = Regex::new(r"://|\$|^(traces|shuffle-pairs)\b|\b[A-Z]{3,}\b").unwrap();
    is_offline && !words.iter().any(|word| foreign.is_match(word))
}

fn copy(from: &Path, to: &Path) {
    for entry in WalkDir::new(from).into_iter().flatten().filter(|it| it.file_type().is_file()) {
        let copied = to.join(entry.path().strip_prefix(from).unwrap());
        fs::create_dir_all(copied.parent().unwrap()).unwrap();
        fs::copy(entry.path(), copied).unwrap();
    }
}

/// What a reader of the manual has at hand, and what the commands that need a cluster leave.
fn desk() -> Scratch {
    let desk = Scratch::with(&[]);
    let copies = [
        ("specs", "specs"),
        ("specs/architecture", "palladio-project"),
        ("results", "results"),
        ("results/demo/1", "runs"),
        ("results/demo/1/old/histories", "history"),
        ("results/demo/1/old/histories", "mr-history/done/2024/05/31"),
        ("results/spark-demo/1/old/histories/sort-1", "spark-logs"),
        ("results/demo/5/new", "tonight"),
        ("results/demo/5/new/histories/sort-1", "logs/tonight"),
        ("results/demo/4/new/histories/sort-1", "logs/earlier"),
    ];
    for (from, to) in copies {
        copy(&Path::new(REPOSITORY).join(from), &desk.path(to));
    }
    for night in 1..=4 {
        let from = Path::new(REPOSITORY).join(format!("results/demo/{night}/new"));
        copy(&from, &desk.path(&format!("nights/{night}")));
    }
    fs::write(desk.path("history/etl.jhist"), Jhist::numbered(1).to_string()).unwrap();
    for (directory, maps) in [("full", 8), ("half", 4)] {
        let job = Jhist { maps, ..Jhist::numbered(maps) };
        fs::create_dir(desk.path(directory)).unwrap();
        fs::write(desk.path(directory).join("job.jhist"), job.to_string()).unwrap();
    }
    for file in ["emr-s3.allocation", "emr-s3.resourceenvironment", "pipeline.yaml"] {
        fs::remove_file(desk.path("palladio-project").join(file)).unwrap();
    }
    let times = "job,instance_type,nodes,seconds\netl,m5.xlarge,8,1240\n";
    fs::write(desk.path("run-times.csv"), times).unwrap();
    fs::write(desk.path("old.csv"), profile(2.0, 1)).unwrap();
    fs::write(desk.path("new.csv"), profile(1.0, 2)).unwrap();
    desk.json("fit runs/old runs/new -o model.json");
    let databricks = Path::new(REPOSITORY).join("tests/fixtures/advice/databricks-job.log.gz");
    fs::copy(databricks, desk.path("databricks-log.gz")).unwrap();
    let aliases = [
        ("specs/demo/old.yaml", "old.yaml"),
        ("specs/demo/new.yaml", "new.yaml"),
        ("specs/clusters/emr.yaml", "emr.yaml"),
        ("model.json", "to-m5.json"),
        ("model.json", "to-r6g.json"),
    ];
    for (from, to) in aliases {
        fs::copy(desk.path(from), desk.path(to)).unwrap();
    }
    desk.json("night history --deadline 1h -o night.yaml");
    desk
}

/// For each command that was run, its complaint if it failed.
fn follow(page: &str, text: &str, prepared: &Scratch) -> Vec<Option<String>> {
    let desk = LazyCell::new(|| {
        let desk = Scratch::with(&[]);
        copy(&prepared.path(""), &desk.path(""));
        desk
    });
    let (mut outcomes, mut unmade) = (Vec::new(), Vec::<String>::new());
    for words in shown::commands(text) {
        let is_unmade = |word: &String| unmade.iter().any(|path| Path::new(word).starts_with(path));
        if !can_run(&words) || words.iter().any(is_unmade) {
            let files = words.into_iter().filter(|word| word.contains(['.', '/']));
            unmade.extend(files.filter(|file| !desk.path(file).exists()));
            continue;
        }
        if words[1] == "init" {
            // It refuses to replace the specs that other pages take for granted.
            for word in words.iter().filter(|word| !word.contains('/')) {
                let _ = fs::remove_file(desk.path(word));
            }
        }
        let output = desk.command(&words[1]).args(&words[2..]).output().unwrap();
        let answered = output.status.code().is_some_and(|code| ANSWERS.contains(&code));
        let complaint = String::from_utf8_lossy(&output.stderr);
        outcomes.push((!answered).then(|| format!("{page}: {}\n{complaint}", words.join(" "))));
    }
    outcomes
}

#[test]
fn the_commands_that_need_no_cluster_work_as_shown() {
    let (prepared, pages) = (desk(), shown::pages());
    let outcomes = pages.par_iter().flat_map(|(page, text)| follow(page, text, &prepared));
    let outcomes: Vec<Option<String>> = outcomes.collect();
    assert!(outcomes.len() > 20, "only {} commands were run", outcomes.len());
    let failures: String = outcomes.into_iter().flatten().collect();
    assert!(failures.is_empty(), "{failures}\nIf one lacks a file, see what `desk` provides.");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let pages = shown::pages();
    for (page, text) in &pages {
        let own = Path::new(REPOSITORY).join(page);
        for found in link.captures_iter(text) {
            let target =
                if found[1].is_empty() { own.clone() } else { own.with_file_name(&found[1]) };
            assert!(target.exists(), "{page}: {}", &found[0]);
            if let Some(wanted) = found.get(2) {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|it| anchor(it) == wanted.as_str()), "{page}: {}", &found[0]);
            }
        }
    }
}

#[test]
fn every_page_is_in_the_readme_of_its_directory() {
    for (page, _) in shown::pages().iter().filter(|(page, _)| page != "README.md") {
        let (directory, name) = page.rsplit_once('/').unwrap();
        let (index, link) = match fs::read_to_string(format!("{REPOSITORY}/{directory}/README.md"))
        {
            Ok(index) if name != "README.md" => (index, name),
            _ => (fs::read_to_string(format!("{REPOSITORY}/README.md")).unwrap(), page.as_str()),
        };
        assert!(index.contains(&format!("({link})")), "no index lists {page}");
    }
}

/// Output is a block of `text` that follows a block of commands. `...` stands for what is left out.
#[test]
fn the_readme_and_each_guide_open_with_an_example_and_print_what_they_show() {
    let is_guide = |page: &str| page.matches('/').count() < 2 && page != "docs/architecture.md";
    let guides = Vec::from_iter(shown::pages().into_iter().filter(|(page, _)| is_guide(page)));
    assert_eq!(guides.len(), 8);
    guides.par_iter().for_each(|(page, text)| {
        let blocks = Vec::from_iter(text.split("```").skip(1).step_by(2));
        assert!(blocks[1].starts_with("text\n"), "{page} does not open with an example");
        // What a release's archive has.
        let archive = Scratch::with(&[]);
        for directory in
            ["specs", "results"].into_iter().filter(|it| text.contains(&format!(" {it}/")))
        {
            copy(&Path::new(REPOSITORY).join(directory), &archive.path(directory));
        }
        for pair in blocks.windows(2).filter(|pair| pair[1].starts_with("text\n")) {
            let mut printed = String::new();
            for words in shown::commands(&format!("```{}```", pair[0])) {
                let output = archive.command(&words[1]).args(&words[2..]).output().unwrap();
                printed += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
            }
            for part in pair[1].lines().skip(1).flat_map(|line| line.split("...")) {
                assert!(printed.contains(part.trim()), "{page}: no `{part}` in {printed}");
            }
        }
    });
}
