//! `s3://` prefixes, against an emulator.

use super::moto::Moto;
use super::synthetic::{Jhist, configuration, gzipped};
use super::*;

/// With their configurations, more than the 1,000 objects of one page.
const JOBS: i64 = 520;

#[test]
fn a_prefix_of_more_than_one_page_imports_as_the_same_files_on_disk_do() {
    let Some(moto) = Moto::start() else { return };
    let key = |job: &Jhist, ending: &str| format!("emr/j-1/history/2024/05/01/{}{ending}", job.id);
    let settings = gzipped(configuration([("mapreduce.map.memory.mb", "1536")]));
    let jobs = (1..=JOBS).map(|number| Jhist { maps: 1, reduces: 0, ..Jhist::numbered(number) });
    let mut objects: Vec<_> = jobs
        .flat_map(|job| {
            let history = (key(&job, "-ada-a+b%2F c.jhist.gz"), gzipped(job.to_string()));
            [history, (key(&job, "_conf.xml.gz"), settings.clone())]
        })
        .collect();
    objects.push(("emr/j-1/steps/stderr.gz".into(), gzipped("INFO started")));
    objects.push(("emr/j-10/spark".into(), fixture("spark.log")));
    let desk = Desk::new();
    objects.iter().for_each(|(key, body)| desk.put(key, body));
    let first = objects[0].0.clone();
    moto.fill("logs", objects);
    let run = |line: &str| {
        let mut command = desk.command(line);
        moto.aim(&mut command);
        Outcome::of(command)
    };

    let imported = run("import --json s3://logs/emr/j-1 -o remote");
    imported.says(0, &["s3://logs/emr/j-1/steps/stderr.gz", "skipped 1 of 521 files"]);
    assert_eq!(imported.json()["jobs"], JOBS);
    run("import emr/j-1 -o local").says(0, &[]);
    assert!(desk.text("remote") == desk.text("local"));

    let single = run(&format!("inspect --json 's3://logs/{first}'")).json();
    assert_eq!(single["cluster"]["container_memory"], json!([1536 << 20]));
    run("inspect s3://logs/nothing").says(2, &["no object has this prefix"]);
    run("inspect s3://absent/").says(2, &["s3://absent/", "NoSuchBucket"]);
}
