//! The platforms of a bake-off, and the runs that exist of each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::campaign::measurements;
use crate::decide::compare::Contender;
use crate::decide::measurement::Measurement;
use crate::error::{Error, Result};
use crate::spec::bakeoff::{BakeoffFile, Entrant};
use crate::spec::{ClusterSpec, Suite, secrets};
use crate::store::run::RunDirectory;
use crate::store::shelf;
use crate::trace::Price;

pub struct Member {
    pub name: String,
    pub spec: Option<ClusterSpec>,
    price: Option<Price>,
    /// The finished ones.
    pub runs: Vec<Measurement>,
}

pub struct Lineup {
    /// The baseline first.
    pub members: Vec<Member>,
    pub suite: Suite,
    /// The bake-off's own runs of this suite that stopped early.
    pub unfinished: Vec<RunDirectory>,
    /// Where its own runs are.
    pub home: PathBuf,
}

/// Whether a run of one spec tells all that a run of the other would.
pub fn measures_alike(one: &ClusterSpec, other: &ClusterSpec) -> bool {
    let essence = |spec| {
        let mut spec = ClusterSpec { name: String::new(), price: None, ..secrets::redacted(spec) };
        spec.aws.spot = false;
        spec.aws.tags.clear();
        spec.aws.profile = None;
        spec
    };
    essence(one) == essence(other)
}

impl Lineup {
    pub fn of(file: &BakeoffFile, out: &Path) -> Result<Self> {
        let entrants = [&file.baseline].into_iter().chain(&file.candidates);
        let mut members = entrants.map(|it| Member::of(&it.0)).collect::<Result<Vec<_>>>()?;
        for spec in file.matrix.as_ref().map_or(Ok(Vec::new()), |matrix| matrix.specs())? {
            let is_same =
                |own: &ClusterSpec| ClusterSpec { name: spec.name.clone(), ..own.clone() } == spec;
            if !members.iter().filter_map(|member| member.spec.as_ref()).any(is_same) {
                let (name, price) = (spec.name.clone(), spec.price.clone());
                members.push(Member { name, price, spec: Some(spec), runs: Vec::new() });
            }
        }
        let mut names = BTreeSet::new();
        if let Some(second) = members.iter().find(|member| !names.insert(&member.name)) {
            return Err(Error::input(format!("two platforms are both called `{}`", second.name))
                .remedy("give each its own `name`"));
        }
        let given =
            members.iter().flat_map(|member| &member.runs).find_map(|run| run.suite.clone());
        let suite = match (&file.suite, given) {
            (None, Some(given)) => given,
            (named, _) => Suite::find(named.as_deref().unwrap_or(Path::new("quick")))?,
        };
        suite.require_benchmarks()?;
        let mut lineup = Self { members, suite, unfinished: Vec::new(), home: out.join("runs") };
        lineup.gather(&file.reuse.0)?;
        Ok(lineup)
    }

    /// Gives each member the runs, of the bake-off's own or in `reuse`, that were made of its spec.
    fn gather(&mut self, reuse: &[PathBuf]) -> Result<()> {
        let own = Some(self.home.clone()).filter(|home| home.exists());
        for place in own.iter().chain(reuse) {
            for path in shelf::list(place)?.into_iter().filter(|path| path.is_dir()) {
                let directory = RunDirectory::open(&path)?;
                if !directory.suite.differences(&self.suite).is_empty()
                    || directory.suite.repeats < self.suite.repeats
                {
                    continue;
                }
                let run = measurements::of_run(&directory)?;
                if run.lacks.is_some() {
                    self.unfinished.extend(path.starts_with(&self.home).then_some(directory));
                    continue;
                }
                for member in &mut self.members {
                    let fits =
                        member.spec.as_ref().is_some_and(|it| measures_alike(it, &directory.spec));
                    if fits && !member.runs.iter().any(|other| measurements::is_same(other, &run)) {
                        member.runs.push(run.clone());
                    }
                }
            }
        }
        Ok(())
    }

    /// Fails if new runs of the suite could not be set beside those that the file names.
    pub fn require_one_suite(&self) -> Result<()> {
        let Suite { maps, reduces, name, .. } = &self.suite;
        let expected = (maps + reduces) as usize * self.suite.benchmarks();
        for run in self.members.iter().flat_map(|member| &member.runs) {
            let tasks: BTreeSet<_> =
                run.profile.rows.iter().map(|it| (&it.benchmark, it.kind, &it.task)).collect();
            let mut differences =
                run.suite.as_ref().map(|it| it.differences(&self.suite)).unwrap_or_default();
            differences.extend(
                (tasks.len() != expected)
                    .then(|| format!("{} tasks against {expected}", tasks.len())),
            );
            if let Some(difference) = differences.first() {
                return Err(Error::input(format!(
                    "it did not run suite {name}, which the others would ({difference})"
                ))
                .at(&run.label)
                .remedy("set `suite` to the one that it ran"));
            }
        }
        Ok(())
    }
}

impl Member {
    fn of(entrant: &Entrant) -> Result<Self> {
        let mut spec = entrant.spec.as_deref().map(ClusterSpec::load).transpose()?;
        let runs = entrant.runs.0.iter().map(|path| measurements::require_finished(path));
        let runs = measurements::distinct(runs.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        let recorded: BTreeSet<&str> =
            runs.iter().filter(|it| it.started.is_some()).map(|it| &*it.platform.name).collect();
        if recorded.len() > 1 {
            return Err(Error::input(format!(
                "it holds runs of several platforms: {}",
                Vec::from_iter(recorded).join(", ")
            ))
            .in_file(&entrant.runs.0[0])
            .remedy("list each platform's runs as a candidate of its own"));
        }
        let found = spec.as_ref().map(|it| &it.name).or(runs.first().map(|it| &it.platform.name));
        let name = entrant.name.as_ref().or(found).cloned().unwrap_or_default();
        let price = entrant.price.clone().or_else(|| spec.as_ref()?.price.clone());
        if let Some(spec) = &mut spec {
            (spec.name, spec.price) = (name.clone(), price.clone());
        }
        Ok(Self { name, spec, price, runs })
    }

    /// The platform as it was found, on today's terms. `None` until it has been measured.
    pub fn contender(&self) -> Option<Contender> {
        let found = &self.runs.first()?.platform;
        let stated = self.spec.as_ref().map(ClusterSpec::platform);
        let mut platform =
            stated.clone().filter(|_| found.provider.is_none()).unwrap_or_else(|| found.clone());
        platform.name.clone_from(&self.name);
        if stated.is_some() || self.price.is_some() {
            platform.price.clone_from(&self.price);
        }
        if let Some((terms, today)) = platform.aws.as_mut().zip(stated.and_then(|it| it.aws)) {
            terms.spot = today.spot;
        }
        Some(Contender { platform, runs: self.runs.clone() })
    }
}
