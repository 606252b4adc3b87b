//! Finds where a series was given another cluster or other settings.

use std::collections::BTreeMap;

use serde::Serialize;

use super::billed::Billed;
use crate::advise::Today;
use crate::service;
use crate::sim::engines::spark::Dynamic;
use crate::trace::Platform;

// Judgements.
/// A cluster that shows this part of its usual nodes has only lost some.
const SAME_SIZE: f64 = 0.85;
/// Where executors come and go, it takes so many batches to see the size of their cluster.
const TO_SEE_A_SIZE: usize = 6;
/// What changes in more than one of so many batches follows the data, and is nobody's decision.
const STEADY: usize = 3;

/// What somebody chose for a batch.
#[derive(Clone, Debug, Serialize)]
pub struct Setup {
    pub instance_type: String,
    pub service: String,
    pub nodes: u32,
    pub stays_up: bool,
    /// Those that size the executors or divide the stages, if one job has the cluster.
    pub settings: BTreeMap<String, String>,
}

impl Setup {
    pub fn of(billed: &Billed) -> Self {
        let (Today { platform, nodes, always_on }, runs) = (&billed.cluster, &billed.batch.runs);
        let is_one_job = runs.iter().all(|run| run.job.recurring() == runs[0].job.recurring());
        let settings =
            runs.last().filter(|_| is_one_job).map(|run| run.tuning()).unwrap_or_default();
        Self { stays_up: *always_on, settings, ..Self::of_nodes(platform, *nodes) }
    }

    pub fn of_nodes(platform: &Platform, nodes: u32) -> Self {
        Self {
            instance_type: platform.hardware.instance_type.clone().unwrap_or(platform.name.clone()),
            service: service::title_of(platform),
            nodes,
            stays_up: false,
            settings: BTreeMap::new(),
        }
    }

    /// Such as `from 20 to 4 m5.xlarge`. Settings are named only where the nodes stay as they are.
    pub fn change_to(&self, new: &Self) -> String {
        let (had, has) = (&self.instance_type, &new.instance_type);
        let service = if self.service == new.service {
            String::new()
        } else {
            format!(" on {}", new.service)
        };
        let is_new = |(name, value): &(&String, &String)| self.settings.get(*name) != Some(value);
        match Vec::from_iter(new.settings.iter().filter(is_new))[..] {
            _ if had != has || !service.is_empty() => {
                format!("from {} {had} to {} {has}{service}", self.nodes, new.nodes)
            }
            _ if self.nodes != new.nodes => format!("from {} to {} {has}", self.nodes, new.nodes),
            _ if self.stays_up && !new.stays_up => "a cluster for each run".to_owned(),
            _ if new.stays_up && !self.stays_up => "a cluster that stays up".to_owned(),
            [(name, value)] => format!("{name}={value}"),
            _ => "other settings of Spark".to_owned(),
        }
    }

    fn has_same_machines(&self, other: &Self) -> bool {
        (&self.instance_type, &self.service, self.stays_up)
            == (&other.instance_type, &other.service, other.stays_up)
    }

    fn has_same_size(&self, other: &Self) -> bool {
        f64::from(self.nodes.min(other.nodes)) >= SAME_SIZE * f64::from(self.nodes.max(other.nodes))
    }
}

/// A stretch of time with one setup.
pub struct Period<'s, 'a> {
    pub setup: Setup,
    /// All of that time. Those that failed, and single ones with another setup, are paid for too.
    pub batches: Vec<&'s Billed<'a>>,
    /// Those that have the setup, and show what its jobs need.
    pub telling: Vec<&'s Billed<'a>>,
}

type Sameness = fn(&Setup, &Setup) -> bool;

/// In order of time. There is at least one, unless there is no batch.
pub fn periods<'s, 'a>(batches: &'s [Billed<'a>]) -> Vec<Period<'s, 'a>> {
    let whole = batches.iter().enumerate().filter(|(_, it)| it.batch.is_whole());
    let setups = Vec::from_iter(whole.map(|(place, it)| (place, Setup::of(it))));
    let is_dynamic = |it: &Billed| {
        !it.batch.stays_up && it.batch.runs.iter().any(|run| Dynamic::of(&run.job).is_some())
    };
    let shows_size = setups.len() >= TO_SEE_A_SIZE || !batches.iter().any(is_dynamic);
    let has_one_job = setups.iter().all(|(_, setup)| !setup.settings.is_empty());
    let is_steady = |is_same: &Sameness| {
        stretches(&setups, is_same).len() <= (setups.len() / STEADY).max(STEADY)
    };
    let aspects: [Option<Sameness>; 2] = [
        shows_size.then_some(Setup::has_same_size),
        has_one_job.then_some(|one, other| one.settings == other.settings),
    ];
    let aspects = Vec::from_iter(aspects.into_iter().flatten().filter(is_steady));
    let is_same = |one: &Setup, other: &Setup| {
        one.has_same_machines(other) && aspects.iter().all(|is_same| is_same(one, other))
    };
    let found = stretches(&setups, &is_same);
    let mut periods = Vec::new();
    for (nth, stretch) in found.iter().enumerate() {
        let from = if nth == 0 { 0 } else { stretch[0].0 };
        let until = found.get(nth + 1).map_or(batches.len(), |next| next[0].0);
        periods.push(Period {
            setup: stretch[stretch.len() - 1].1.clone(),
            batches: batches[from..until].iter().collect(),
            telling: stretch.iter().map(|it| &batches[it.0]).collect(),
        });
    }
    if let Some(last) = batches.last().filter(|_| periods.is_empty()) {
        periods.push(Period {
            setup: Setup::of(last),
            batches: batches.iter().collect(),
            telling: Vec::new(),
        });
    }
    periods
}

type Placed = (usize, Setup);

/// Runs of equal setups. A single batch that interrupts one is left out, and so is its like at the
/// very end, such as a weekly run on a larger cluster.
fn stretches<'s>(
    setups: &'s [Placed],
    is_same: &dyn Fn(&Setup, &Setup) -> bool,
) -> Vec<Vec<&'s Placed>> {
    let (mut found, mut exceptions) = (Vec::<Vec<&Placed>>::new(), Vec::<&Setup>::new());
    for next in setups {
        let goes_on = |stretch: &Vec<&Placed>| is_same(&stretch[stretch.len() - 1].1, &next.1);
        match &mut found[..] {
            [.., last] if goes_on(last) => last.push(next),
            [.., earlier, single] if single.len() == 1 && earlier.len() > 1 && goes_on(earlier) => {
                earlier.push(next);
                exceptions.push(&single[0].1);
                found.pop();
            }
            _ => found.push(vec![next]),
        }
    }
    let is_exception = |last: &mut Vec<&Placed>| {
        last.len() == 1 && exceptions.iter().any(|it| is_same(it, &last[0].1))
    };
    found.pop_if(is_exception);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_exception_is_no_change_and_a_return_is_one() {
        let lengths = |sizes: &[u32]| {
            let setup = |(place, &nodes)| {
                let (instance_type, service, settings) = Default::default();
                (place, Setup { instance_type, service, nodes, stays_up: false, settings })
            };
            let setups = Vec::from_iter(sizes.iter().enumerate().map(setup));
            Vec::from_iter(stretches(&setups, &Setup::has_same_size).iter().map(Vec::len))
        };
        assert_eq!(lengths(&[10, 9, 10, 4]), [3, 1]);
        assert_eq!(lengths(&[4, 4, 20, 4, 4, 20]), [4]);
        assert_eq!(lengths(&[10, 10, 4, 4, 10]), [2, 2, 1]);
    }
}
