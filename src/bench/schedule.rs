//! Expands a suite into input files and jobs. The result depends on the suite alone.

use std::cmp::Reverse;

use super::recommender::{self, Round};
use crate::spec::{Program, Suite};
use crate::trace::{Role, Run};
use crate::units::Bytes;

pub const RECORD_BYTES: u64 = 100;
/// About the length of a line of the recommender.
const SHORT_LINE_BYTES: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputFile {
    /// Its place among all files of the run.
    pub number: usize,
    pub records: u64,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// TeraGen's.
    Records,
    Text,
    /// Movie ratings, from the one numbered `first` on.
    Ratings {
        first: u64,
        users: u64,
    },
    /// What a reduce of the job before wrote; its records are a guess.
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    Generate,
    Microbenchmark { map_selectivity: f64, reduce_selectivity: f64 },
    Application(Program),
    Recommend { round: Round, selectivities: (f64, f64) },
}

/// One job.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub role: Role,
    pub name: String,
    pub recipe: Recipe,
    /// What each map reads (or, generating, writes), in the order of Hadoop's task numbers.
    pub files: Vec<InputFile>,
    /// Those of each map and each reduce, likewise.
    pub map_computations: Vec<u32>,
    pub reduce_computations: Vec<u32>,
}

pub struct Schedule {
    pub suite: Suite,
    /// What each new cluster runs first.
    pub preparation: [Step; 2],
    /// What each repeat runs.
    pub measured: Vec<Step>,
    /// Each of those again, to run only for its output.
    reruns: Vec<Step>,
}

fn in_turn<T: Copy>(values: &[T], tasks: u32) -> impl Iterator<Item = T> {
    values.iter().copied().cycle().take(tasks as usize)
}

impl Schedule {
    pub fn new(suite: &Suite, workers: u32) -> Self {
        let mut all_files: Vec<InputFile> = Vec::new();
        let mut file = |size: Bytes, content| {
            let file =
                InputFile { number: all_files.len(), records: size.0 / RECORD_BYTES, content };
            all_files.push(file);
            file
        };
        let mut maps: Vec<(InputFile, u32)> = in_turn(&suite.input_sizes, suite.maps)
            .map(|size| file(size.0, Content::Records))
            .zip(in_turn(&suite.map_computations, suite.maps))
            .collect();
        // Hadoop numbers maps by falling input size.
        maps.sort_by_key(|(file, _)| Reverse(file.records));
        let (files, map_computations): (Vec<_>, Vec<_>) = maps.into_iter().unzip();

        let mut measured = Vec::new();
        for &map_selectivity in &suite.map_selectivities {
            for &reduce_selectivity in &suite.reduce_selectivities {
                measured.push(Step {
                    role: Role::Benchmark,
                    name: (measured.len() + 1).to_string(),
                    recipe: Recipe::Microbenchmark { map_selectivity, reduce_selectivity },
                    files: files.clone(),
                    map_computations: map_computations.clone(),
                    reduce_computations: in_turn(&suite.reduce_computations, suite.reduces)
                        .collect(),
                });
            }
        }
        let mut warm_up =
            Step { role: Role::WarmUp, name: "warm-up".into(), ..measured[0].clone() };
        warm_up.files.truncate(workers as usize);
        warm_up.map_computations.truncate(workers as usize);
        warm_up.reduce_computations.truncate(workers as usize);

        for application in &suite.applications {
            let content = match application.name {
                Program::Sort => Content::Records,
                Program::Wordcount => Content::Text,
            };
            measured.push(Step {
                role: Role::Application,
                name: application.name.name().to_owned(),
                recipe: Recipe::Application(application.name),
                files: (0..application.maps)
                    .map(|_| file(application.input_size.0, content))
                    .collect(),
                map_computations: vec![0; application.maps as usize],
                reduce_computations: vec![0; application.reduces as usize],
            });
        }
        if let Some(sizes) = &suite.recommender {
            for scale in &sizes.scales {
                measured.extend(recommender::rounds(sizes, *scale, &mut all_files));
            }
        }
        let rerun = |step: &Step| Step {
            role: Role::WarmUp,
            name: format!("{}-again", step.name),
            ..step.clone()
        };
        let reruns = measured.iter().map(rerun).collect();
        let generate = Step {
            role: Role::Generate,
            name: "generate".to_owned(),
            recipe: Recipe::Generate,
            map_computations: vec![0; all_files.len()],
            reduce_computations: Vec::new(),
            files: all_files,
        };
        Self { suite: suite.clone(), preparation: [generate, warm_up], measured, reruns }
    }

    /// The steps and repeats that a run still lacks. Each repeat is a whole pass, so that a slow
    /// spell touches one repeat of many benchmarks and not all repeats of one.
    pub fn remaining(&self, run: &Run) -> Vec<(&Step, u32)> {
        let mut remaining = Vec::new();
        for repeat in 1..=self.suite.repeats {
            let is_done = |step: &Step| {
                run.jobs.iter().any(|job| job.name == step.name && job.repeat == repeat)
            };
            for (index, step) in self.measured.iter().enumerate().filter(|it| !is_done(it.1)) {
                // The output of the rounds that are done went with their cluster.
                if let Recipe::Recommend { round, .. } = step.recipe
                    && is_done(&self.measured[index - 1])
                {
                    let earlier = &self.reruns[index - round as usize..index];
                    remaining.extend(earlier.iter().map(|step| (step, repeat)));
                }
                remaining.push((step, repeat));
            }
        }
        remaining
    }
}

impl Step {
    pub fn input(&self) -> Bytes {
        let bytes = |file: &InputFile| match file.content {
            Content::Records | Content::Text => file.records * RECORD_BYTES,
            Content::Ratings { .. } | Content::Output => file.records * SHORT_LINE_BYTES,
        };
        Bytes(self.files.iter().map(bytes).sum())
    }

    pub fn input_records(&self) -> u64 {
        self.files.iter().map(|file| file.records).sum()
    }

    /// A map's and a reduce's output over its input; only roughly, for an application.
    pub fn selectivities(&self) -> (f64, f64) {
        match self.recipe {
            Recipe::Microbenchmark { map_selectivity, reduce_selectivity } => {
                (map_selectivity, reduce_selectivity)
            }
            Recipe::Recommend { selectivities, .. } => selectivities,
            Recipe::Generate | Recipe::Application(_) => (1.0, 1.0),
        }
    }

    pub fn label(&self) -> String {
        if self.role == Role::Benchmark {
            format!("benchmark {}", self.name)
        } else {
            self.name.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resumed_chain_makes_its_lost_input_again() {
        let suite = Suite::parse(include_str!("../../specs/suites/recommender.yaml")).unwrap();
        let schedule = Schedule::new(&suite, 1);
        let stored = include_str!("../../tests/fixtures/formats/run-v1/run.json");
        let mut run: Run = serde_json::from_str(stored).unwrap();
        let done = |step: &Step| crate::trace::RunJob {
            name: step.name.clone(),
            repeat: 1,
            ..run.jobs[0].clone()
        };
        run.jobs = schedule.measured[..5].iter().map(done).collect();
        let remaining = schedule.remaining(&run);
        let steps = Vec::from_iter(
            remaining[..3].iter().map(|(step, _)| (&step.name[15..], step.role.is_measured())),
        );
        assert_eq!(steps, [("pairs-again", false), ("counts", true), ("top", true)]);
    }
}
