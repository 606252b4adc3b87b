//! Says a step in the Hadoop properties that the jar's driver reads.

use super::Step;
use super::recommender::Round;
use super::schedule::{Content, InputFile, Recipe};
use crate::cluster::Properties;
use crate::spec::Suite;

const INPUT: &str = "bakeoff/input";
const INPUT_KEY: &str = "mapreduce.input.fileinputformat.inputdir";
const OUTPUT_KEY: &str = "mapreduce.output.fileoutputformat.outputdir";

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(",")
}

pub fn request(step: &Step, suite: &Suite) -> Properties {
    let mut properties = Properties::new();
    let mut set =
        |name: &str, value: &dyn ToString| properties.insert(name.to_owned(), value.to_string());
    set("mapreduce.job.name", &step.label());
    set("mapreduce.job.reduces", &step.reduce_computations.len());
    set("mapreduce.job.reduce.slowstart.completedmaps", &suite.slow_start);
    // A second attempt beside the first would change what both measure, as would a shared JVM.
    for name in ["map.speculative", "reduce.speculative", "job.ubertask.enable"] {
        set(&format!("mapreduce.{name}"), &false);
    }
    // TeraSort's output format would otherwise wait for the disk, as ordinary jobs do not.
    set("mapreduce.terasort.final.sync", &false);
    if step.recipe != Recipe::Generate {
        let path = |file: &InputFile| format!("{INPUT}/part-m-{:05}", file.number);
        set(INPUT_KEY, &list(&step.files, path));
        set(OUTPUT_KEY, &"bakeoff/output");
    }
    match step.recipe {
        Recipe::Generate => {
            let rows = |&InputFile { records, content, .. }: &InputFile| match content {
                Content::Text => format!("text:{records}"),
                Content::Ratings { first, users } => format!("ratings:{records}:{first}:{users}"),
                Content::Records | Content::Output => format!("records:{records}"),
            };
            set("bakeoff.job", &"generate");
            set("bakeoff.files", &list(&step.files, rows));
            set("bakeoff.keep-output", &true);
            set(OUTPUT_KEY, &INPUT);
        }
        Recipe::Microbenchmark { map_selectivity, reduce_selectivity } => {
            set("bakeoff.job", &"microbenchmark");
            set("bakeoff.map.selectivity", &map_selectivity);
            set("bakeoff.map.computations", &list(&step.map_computations, u32::to_string));
            set("bakeoff.reduce.selectivity", &reduce_selectivity);
            set("bakeoff.reduce.computations", &list(&step.reduce_computations, u32::to_string));
        }
        Recipe::Application(program) => {
            set("bakeoff.job", &program.name());
        }
        Recipe::Recommend { round, .. } => {
            let output = |round: Round| format!("bakeoff/{}", round.name());
            set("bakeoff.job", &"recommender");
            set("bakeoff.round", &round.name());
            set("bakeoff.keep-output", &(round != Round::Top));
            set(OUTPUT_KEY, &output(round));
            if let Some(previous) = round.previous() {
                set(INPUT_KEY, &output(previous));
            }
        }
    }
    properties
}
