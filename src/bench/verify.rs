//! Checks a job's counters against what was asked of it. A wrong job is no sample.

use super::Step;
use super::recommender::Round;
use super::schedule::Recipe;
use crate::error::{Error, Result};
use crate::spec::Program;
use crate::trace::{Job, Role, Status, Task, TaskKind};

fn expect(what: impl FnOnce() -> String, found: u64, asked: u64) -> Result<()> {
    if found == asked {
        return Ok(());
    }
    Err(Error::infrastructure(format!("{} is {found}, and should be {asked}", what()))
        .remedy("check whether the spec's hadoop.properties change how input is split or read"))
}

pub fn verify(step: &Step, job: &Job) -> Result<()> {
    if job.status != Status::Succeeded {
        return Err(Error::infrastructure(format!("its history says {:?}", job.status)));
    }
    let maps: Vec<&Task> = job.tasks_of(TaskKind::Map).collect();
    let reduces: Vec<&Task> = job.tasks_of(TaskKind::Reduce).collect();
    expect(|| "the number of maps".into(), maps.len() as u64, step.files.len() as u64)?;
    let asked = step.reduce_computations.len() as u64;
    expect(|| "the number of reduces".into(), reduces.len() as u64, asked)?;
    if let Recipe::Recommend { round, .. } = step.recipe {
        return verify_round(step, round, &maps, &reduces);
    }
    for (map, file) in maps.iter().zip(&step.files) {
        let what = || format!("the input records of map {}", map.index);
        expect(what, map.counters.input_records, file.records)?;
    }
    // Only the text decides how many words WordCount emits.
    if step.recipe != Recipe::Application(Program::Wordcount) {
        let (map_selectivity, reduce_selectivity) = step.selectivities();
        for (kind, tasks, selectivity) in
            [("map", &maps, map_selectivity), ("reduce", &reduces, reduce_selectivity)]
        {
            for Task { index, counters, .. } in tasks {
                let due = (counters.input_records as f64 * selectivity) as u64;
                expect(
                    || format!("the output records of {kind} {index}"),
                    counters.output_records,
                    due,
                )?;
            }
        }
        if !reduces.is_empty() {
            let emitted = maps.iter().map(|map| map.counters.output_records).sum();
            let received = reduces.iter().map(|reduce| reduce.counters.input_records).sum();
            expect(|| "the number of records shuffled".into(), received, emitted)?;
        }
    }
    if step.role == Role::Benchmark && job.tasks().any(|task| task.agent.is_none()) {
        return Err(Error::infrastructure("the agent did not report the phases of every task")
            .remedy("a task's stderr says why; this Hadoop release may not be supported"));
    }
    Ok(())
}

/// Only the ratings decide how many fans and pairs there are, but none may go missing.
fn verify_round(step: &Step, round: Round, maps: &[&Task], reduces: &[&Task]) -> Result<()> {
    let read: u64 = maps.iter().map(|map| map.counters.input_records).sum();
    let emitted = maps.iter().map(|map| map.counters.output_records).sum();
    match round {
        Round::Pairs => expect(|| "the number of ratings".into(), read, step.input_records())?,
        Round::Counts => expect(|| "the number of pairs emitted".into(), emitted, read)?,
        Round::Top => expect(|| "the number of counts emitted".into(), emitted, 2 * read)?,
    }
    let received = reduces.iter().map(|reduce| reduce.counters.input_records).sum();
    expect(|| "the number of records shuffled".into(), received, emitted)
}
