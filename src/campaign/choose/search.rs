//! Which platforms a bake-off measures next.

use super::missing::Wanted;
use super::{Lineup, Question, side};
use crate::advise::choose::prospects::{Prospect, most_promising};
use crate::advise::{self, Buyer, Goal, Scope, Site, answer, terms};
use crate::campaign::origin;
use crate::catalogue::instance_types;
use crate::catalogue::instance_types::InstanceType;
use crate::error::{Error, Result};
use crate::model::{self, Method};
use crate::spec::ClusterSpec;
use crate::spec::matrix::Matrix;
use crate::trace::{Platform, ProviderKind};

/// A search is among the best type of each of so many families. One size tells a family's speed.
const MOST_FAMILIES: usize = 12;

impl Question {
    /// From published scores alone, so that a search that is resumed has the same candidates.
    pub(super) fn shortlist_types(&mut self) -> Result<Vec<ClusterSpec>> {
        let path = self.file.baseline.0.spec.clone().filter(|_| !self.file.types.0.is_empty());
        let Some(path) = path else { return Ok(Vec::new()) };
        let spec = ClusterSpec::load(&path)?;
        let baseline = spec.platform();
        let own =
            InstanceType::of_platform(&baseline, self.asked.prices.as_ref()).ok_or_else(|| {
                Error::input(
                "`types` are compared with the baseline's instance type, and it has no known one",
            )
            .in_file(&path)
            .remedy("set node.instance_type, or list `candidates` with `search: true`")
            })?;
        let types =
            instance_types::matching(&self.file.types.0, &[own.cloud], self.asked.prices.as_ref());
        let mut types = types.map_err(|error| error.at("types").in_file(&self.path))?;
        types.retain(|node| node.cloud == own.cloud);
        let is_offered = |name: &str| {
            spec.provider != ProviderKind::Emr || spec.emr.require_offered(name).is_ok()
        };
        if let Some(other) = types.iter().find(|node| node.name != own.name)
            && !types.iter().any(|node| node.name != own.name && is_offered(&node.name))
        {
            spec.emr
                .require_offered(&other.name)
                .map_err(|it| it.at("types").in_file(&self.path))?;
        }
        types.retain(|node| node.name != own.name && is_offered(&node.name));
        let names = self.as_if_on(baseline, |question| {
            let workload = &question.asked.workload;
            let site = |node| Site {
                cluster: Some(terms::of_type(node, workload.platform.as_ref(), workload)),
                ..Site::default()
            };
            let asked = question.of_sites(types.iter().map(site).collect(), Scope::Types);
            let goal = Goal { confidence: 0.5, ..asked.goal };
            let found = answer(&advise::Question { goal, buyer: Buyer::NOBODY, ..asked })?;
            Ok(found.leaders().take(MOST_FAMILIES).map(|option| option.platform.clone()).collect())
        })?;
        Matrix::of_types(&path, names).specs()
    }

    /// Takes a workload that does not know its platform to have run on this one.
    fn as_if_on<T>(
        &mut self,
        platform: Platform,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let stated = self.asked.workload.platform.clone();
        let ran_on = origin::assume(&platform, &mut self.asked.workload);
        ran_on.price = platform.price.or(ran_on.price.take());
        let result = work(self);
        self.asked.workload.platform = stated;
        result
    }

    /// All that is missing, or in a search only its next step.
    pub fn wanted_next(&mut self, lineup: &Lineup) -> Result<Vec<Wanted>> {
        let mut wanted = lineup.wanted(self.file.clusters as usize, self.asked.prices.as_ref());
        if self.file.is_search() {
            let next = self.next_to_measure(lineup)?;
            let has_begun =
                |name| lineup.members.iter().any(|it| it.name == name && !it.runs.is_empty());
            wanted.retain(|run| next.contains(&run.platform) || has_begun(run.platform.clone()));
        }
        Ok(wanted)
    }

    /// The baseline until it has been measured, and the most promising candidate. Empty once the
    /// answer is clear.
    pub(super) fn next_to_measure(&mut self, lineup: &Lineup) -> Result<Vec<String>> {
        let (baseline, candidates) = (&lineup.members[0], &lineup.members[1..]);
        let measured = baseline.contender();
        let source = measured.as_ref().map(side).transpose()?;
        let mut prospects = Vec::new();
        for member in candidates.iter().filter(|member| member.too_small.is_none()) {
            let contender = member.contender();
            let model = match source.as_ref().zip(contender.as_ref()) {
                Some((source, it)) => Some(model::fit(source, &side(it)?, Method::default())?),
                None => None,
            };
            let stated = member.spec.as_ref().map(ClusterSpec::platform);
            let Some(mut platform) = stated.or(contender.map(|it| it.platform)) else { continue };
            // These are the benchmarks' containers. The workload keeps its own.
            (platform.sharing.map_memory, platform.sharing.reduce_memory) = (None, None);
            prospects.push(Prospect { platform, model });
        }
        let stated = baseline.spec.as_ref().map(ClusterSpec::platform);
        let platform = measured.map(|it| it.platform).or(stated).unwrap_or_default();
        self.require_ran_on(baseline)?;
        let next = self.as_if_on(platform, |question| {
            most_promising(&question.of_models(&[]), &question.asked.workload, &prospects)
        })?;
        let first = baseline.runs.is_empty().then(|| baseline.name.clone());
        Ok(first.into_iter().chain(next.map(|it| prospects[it].platform.name.clone())).collect())
    }
}
