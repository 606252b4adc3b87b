//! Users' own jars and Streaming commands, their samples, and the network benchmark.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{MACHINE, QUICK_JVM, leftovers, stored_run};
use crate::scratch::Scratch;

const LINES: usize = 1000;

/// With input, and Hadoop's examples as a jar that knows nothing of bakeoff.
fn with_jobs(suite: &str) -> Scratch {
    // As on EMR's smaller nodes, the application master takes half of a worker.
    let containers = "containers: {node_memory: 2 GiB, map: 1 GiB, application_master: 1 GiB}";
    let spec =
        format!("provider: local\nworkers: 2\n{containers}\nlocal: {{directory: .}}\n{QUICK_JVM}");
    let mapper =
        "import sys\nfor line in sys.stdin:\n    print(sys.argv[1] + line[0], 1, sep='\\t')";
    let scratch =
        Scratch::with(&[("two.yaml", &spec), ("suite.yaml", suite), ("first.py", mapper)]);
    fs::create_dir(scratch.path("my logs")).unwrap();
    for name in ["a", "b", "c", "d"] {
        let text = format!("{name} line\n").repeat(LINES);
        fs::write(scratch.path(&format!("my logs/{name}.txt")), text).unwrap();
    }
    let built = scratch.json("agent");
    let jar = Path::new(built["jar"].as_str().unwrap());
    let examples = jar.with_file_name("lib/hadoop-mapreduce-examples-3.4.2.jar");
    fs::copy(examples, scratch.path("examples.jar")).unwrap();
    scratch
}

#[test]
#[ignore = "takes over a minute, since it runs three kinds of job"]
fn a_jar_a_command_and_a_sample_are_profiled_and_the_network_is_timed() {
    let _alone = MACHINE.lock();
    let scratch = with_jobs(
        r#"
network: 1 s
jobs:
  - name: words
    jar: examples.jar
    arguments: [wordcount, "{input}", "{output}"]
    input: my logs
    sample: 36.11%
  - name: initials
    mapper: python3 first.py '100% ${user.name}+$(touch hit);'
    combiner: uniq
    reducer: cat
    files: [first.py]
    input: my logs/a.txt
  - {name: twice, jar: examples.jar, arguments: [grep, "{input}", "{output}", a], input: first.py}
"#,
    );
    // The last job is refused, and those before it are kept.
    scratch.fails(
        "run two.yaml --suite suite.yaml --out run",
        1,
        &["twice", "submits several jobs"],
    );
    assert_eq!(leftovers(&scratch), 0);
    let job =
        |name: &str| scratch.json(&format!("inspect run/histories/{name}-1"))["jobs"][0].take();
    let facts =
        |job: &Value| json!(["name", "maps", "reduces", "phase_origin"].map(|key| &job[key]));

    let words = job("words-sample");
    assert_eq!(facts(&words), json!(["word count", 2, 1, "measured"]));
    // One file and 445 lines of another, cut at a line's end: no word is broken.
    assert_eq!(words["output_bytes"], "a\t1000\nb\t445\nline\t1445\n".len());

    let initials = job("initials");
    assert_eq!(facts(&initials), json!(["initials", 2, 1, "measured"]));
    // The combiner leaves one line of each map's, and the command's text arrives as it was written.
    assert_eq!(initials["output_bytes"], 2 * "100% ${user.name}+$(touch hit);a\t1\n".len());

    let rates = stored_run(&scratch, "run")["jobs"][2]["network"].take();
    assert!(rates["pair"].as_f64().unwrap() > 0.0, "{rates}");
    scratch.fails("fit run run", 2, &["no benchmarks", "--samples"]);
}
