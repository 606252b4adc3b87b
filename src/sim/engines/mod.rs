//! What differs between MapReduce, Spark and Tez: what is learnt beyond tasks' demands, and the
//! policy that asks for containers and places tasks in them.

pub mod mapreduce;
pub mod spark;
pub mod tez;

use std::borrow::Cow;

use super::kernel::{Kernel, Policy};
use super::learn::{JobTraits, LearntStage, Surroundings};
use super::{Cluster, JobPlan};
use crate::trace::Engine;

#[derive(Clone, Debug)]
pub enum EnginePlan {
    MapReduce(mapreduce::Reduces),
    Spark(Box<spark::Application>),
    Tez(tez::Dag),
}

impl Default for EnginePlan {
    fn default() -> Self {
        Self::MapReduce(mapreduce::Reduces::default())
    }
}

impl EnginePlan {
    pub(super) fn policy<'a>(&'a self, job: u32, kernel: &Kernel) -> Box<dyn Policy + 'a> {
        match self {
            Self::MapReduce(reduces) => Box::new(mapreduce::Master::new(*reduces, job, kernel)),
            Self::Spark(application) => Box::new(spark::Driver::new(application, job, kernel)),
            Self::Tez(dag) => Box::new(tez::Master::new(dag, job, kernel)),
        }
    }

    pub fn spark(&self) -> Option<&spark::Application> {
        match self {
            Self::Spark(application) => Some(application),
            _ => None,
        }
    }

    pub fn spark_mut(&mut self) -> Option<&mut spark::Application> {
        match self {
            Self::Spark(application) => Some(application),
            _ => None,
        }
    }
}

/// Completes a plan that has its stages and their demands.
pub(super) fn learn(
    traits: &JobTraits,
    surroundings: &Surroundings,
    learnt: &[LearntStage],
    plan: &mut JobPlan,
) {
    plan.engine = match traits.record.job.engine {
        Engine::Mapreduce | Engine::Hadoop1 => {
            EnginePlan::MapReduce(mapreduce::learn(traits, learnt, plan))
        }
        Engine::Spark if traits.record.timed => {
            EnginePlan::Spark(Box::new(spark::learn(traits, surroundings, learnt, plan)))
        }
        // An application that ran no task has no executors to learn about.
        Engine::Spark => EnginePlan::Tez(tez::Dag::in_order(plan.stages.len())),
        Engine::Tez => EnginePlan::Tez(tez::learn(traits.record, learnt, plan)),
    };
}

/// Settles what depends on the size of the cluster: Spark's executors and partitions.
pub fn sized_for<'a>(plan: &'a [JobPlan], cluster: &Cluster) -> Cow<'a, [JobPlan]> {
    let mut plan = Cow::from(plan);
    if plan.iter().any(|job| job.engine.spark().is_some()) {
        plan.to_mut().iter_mut().for_each(|job| spark::size_for(job, cluster));
    }
    plan
}
