//! Answers a step at once, with what real Hadoop once wrote for the same job of the tiny suite.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use regex::Regex;

/// The keys and contents of the objects that a step writes.
pub type Written = Vec<(String, Vec<u8>)>;

pub fn property(request: &str, name: &str) -> String {
    let pattern = Regex::new(&format!(r"<name>{name}</name>\s*<value>([^<]*)<")).unwrap();
    let value = pattern.captures(request).map_or("", |found| found.get(1).unwrap().as_str());
    quick_xml::escape::unescape(value).unwrap().into_owned()
}

pub fn job_of(request: &str) -> String {
    match &*property(request, "bakeoff.job") {
        job @ ("survey" | "clean") => job.to_owned(),
        _ => property(request, "mapreduce.job.name").replace(' ', "-"),
    }
}

fn recording(request: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/emr").join(job_of(request))
}

pub fn answer(directory: &str, request: &str) -> Written {
    let files = fs::read_dir(recording(request)).unwrap().map(Result::unwrap);
    let object = |file: fs::DirEntry| {
        (format!("{directory}/{}", file.file_name().display()), fs::read(file.path()).unwrap())
    };
    files.map(object).collect()
}

/// Keeps a real answer to a job that has no recording yet. Its configuration names local paths.
pub fn keep_if_new(request: &str, written: &Written) {
    let directory = recording(request);
    // The faults are tried on the suite's benchmarks alone.
    if directory.exists() || ["streaming", "spark"].contains(&&*property(request, "bakeoff.job")) {
        return;
    }
    fs::create_dir_all(&directory).unwrap();
    for (key, contents) in written {
        match key.rsplit('/').next().unwrap() {
            "replies" => fs::write(directory.join("replies"), contents).unwrap(),
            history if history.ends_with(".jhist") => {
                let file = fs::File::create(directory.join(format!("{history}.gz"))).unwrap();
                GzEncoder::new(file, Compression::best()).write_all(contents).unwrap();
            }
            _ => {}
        }
    }
}
