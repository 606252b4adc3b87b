//! A bake-off from its file to its ranking: run what is missing, fit, size, rank.

mod lineup;
pub mod missing;
mod repeats;
mod result;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::decide::Request;
use crate::decide::choose::{Choice, Entry, choose};
use crate::decide::compare::{Comparison, Contender, compare};
use crate::decide::prices::PriceList;
use crate::decide::size::{Goal, size};
use crate::error::{Error, Result};
use crate::model::{self, Method, Model};
use crate::spec::bakeoff::{BakeoffFile, is_yaml};
use crate::spec::night::Night;
use crate::store::sources;
use crate::trace::{Platform, Workload};
use crate::units::Usd;
use crate::warning::{Warning, WarningKind};
pub use lineup::Lineup;
use repeats::mixed_runs;
pub use repeats::side;
pub use result::recall;

/// A bake-off's file, and the files that it names other than specs and runs.
pub struct Question {
    pub path: PathBuf,
    pub file: BakeoffFile,
    pub out: PathBuf,
    pub workload: Workload,
    pub night: Option<Night>,
    pub prices: Option<PriceList>,
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Bakeoff {
    #[serde(flatten)]
    pub choice: Choice,
    pub budget_usd: Option<Usd>,
    pub max_cost_usd: Option<Usd>,
    /// What makes the comparison unfair.
    pub unfair: Vec<Warning>,
    /// Platforms that have no finished run, and so are not ranked.
    pub unmeasured: Vec<String>,
    pub comparison: Comparison,
    #[serde(skip)]
    pub question: Question,
    /// Those that were measured, the baseline first.
    #[serde(skip)]
    pub platforms: Vec<Contender>,
    /// From the baseline to each of the others, in their order.
    #[serde(skip)]
    pub models: Vec<Model>,
}

impl Question {
    /// `out` and `prices` replace the file's own.
    pub fn load(path: &Path, out: Option<&Path>, prices: Option<&Path>) -> Result<Self> {
        let mut file = BakeoffFile::load(path)?;
        file.prices = prices.map(Path::to_owned).or(file.prices);
        let (nights, mut histories): (Vec<_>, Vec<_>) =
            file.workload.0.iter().cloned().partition(|it| is_yaml(it));
        if let [_, second, ..] = &nights[..] {
            return Err(Error::input("it is a second night")
                .in_file(second)
                .remedy("put all the jobs in one"));
        }
        let night = nights.first().map(|path| Night::load(path)).transpose()?;
        histories.extend(night.iter().flat_map(|night| night.histories.clone()));
        let mut reading = sources::read(&histories, &sources::Options::default(), |job| job)?;
        Ok(Self {
            path: path.to_owned(),
            out: out.or(file.out.as_deref()).unwrap_or(Path::new("")).to_owned(),
            warnings: std::mem::take(&mut reading.account.warnings),
            workload: reading.into_workload(),
            night,
            prices: file.prices.as_deref().map(PriceList::load).transpose()?,
            file,
        })
    }

    pub fn lineup(&self) -> Result<Lineup> {
        Lineup::of(&self.file, &self.out)
    }

    /// What every platform is asked, before its model is added.
    pub fn request(&self) -> Request<'_> {
        let (night, prices) = (self.night.as_ref(), self.prices.as_ref());
        Request { night, prices, scale_data: self.file.scale_data, ..Request::default() }
    }

    fn goal(&self) -> Goal {
        let BakeoffFile { deadline, each_job, confidence, max_nodes, stored, .. } = self.file;
        Goal {
            deadline: deadline.map(|it| it.0),
            each_job,
            confidence,
            max_nodes,
            stored: stored.map(|it| it.0),
        }
    }

    /// Finds, before anything is spent, the mistakes that would otherwise show only afterwards.
    pub fn rehearse(&self, lineup: &Lineup) -> Result<()> {
        lineup.require_one_suite()?;
        let baseline = &lineup.members[0];
        let known = baseline
            .contender()
            .map(|it| it.platform)
            .or_else(|| Some(baseline.spec.as_ref()?.platform()));
        known.iter().try_for_each(|platform| self.require_ran_on(platform))?;
        size(&self.workload, &[self.request()], &self.goal()).map(drop)
    }

    fn require_ran_on(&self, baseline: &Platform) -> Result<()> {
        let ran_on = self.workload.platform.as_ref().filter(|_| baseline.provider.is_some());
        let differences = ran_on.map(|it| it.differences(baseline)).unwrap_or_default();
        if differences.is_empty() {
            return Ok(());
        }
        Err(Error::input(format!(
            "the workload did not run on the baseline, `{}` ({})",
            baseline.name,
            differences.join("; ")
        ))
        .in_file(&self.path)
        .remedy("make the baseline the platform that the jobs ran on"))
    }

    /// Ranks the platforms that have been measured.
    pub fn answer(mut self) -> Result<Bakeoff> {
        let members = self.lineup()?.members;
        let platforms: Vec<Contender> =
            members.iter().filter_map(|member| member.contender()).collect();
        if members[0].runs.is_empty() {
            return Err(Error::input(format!(
                "the baseline, `{}`, has not been measured",
                members[0].name
            ))
            .in_file(&self.path)
            .remedy(format!("run `bakeoff choose {}`", self.path.display())));
        }
        let comparison = compare(&platforms, self.prices.as_ref())?;
        let baseline = &platforms[0].platform;
        self.require_ran_on(baseline)?;
        // The workload's own record knows best how its nodes were divided.
        let ran_on = self.workload.platform.get_or_insert_with(|| baseline.clone());
        ran_on.name.clone_from(&baseline.name);
        ran_on.price = baseline.price.clone().or(ran_on.price.take());

        let source = side(&platforms[0])?;
        let fit = |it: &Contender| {
            model::fit(&source, &side(it)?, Method::default())
                .map_err(|error| error.at(&it.platform.name))
        };
        let models = platforms[1..].iter().map(fit).collect::<Result<Vec<_>>>()?;
        let own = self
            .workload
            .platform
            .iter()
            .map(|platform| Entry { platform, request: self.request() });
        let others = models.iter().map(|it| Entry {
            platform: &it.target,
            request: Request { model: Some(it), ..self.request() },
        });
        let max_cost_usd = self.file.max_cost.map(|it| it.0);
        let entries: Vec<Entry> = own.chain(others).collect();
        let mut choice =
            choose(&self.workload, &entries, (&self.goal(), max_cost_usd), &comparison)?;

        let unmeasured: Vec<String> =
            members.into_iter().filter(|it| it.runs.is_empty()).map(|it| it.name).collect();
        if !unmeasured.is_empty() {
            choice.verdict += &format!(" Not measured yet: {}.", unmeasured.join(", "));
        }
        let warnings = &mut choice.sizing.warnings;
        warnings.append(&mut self.warnings);
        // The slots that a comparison assumes play no part in sizing.
        warnings.extend(
            comparison.warnings.iter().filter(|it| !it.is(WarningKind::AssumedSlots)).cloned(),
        );
        warnings.extend(platforms.iter().filter_map(mixed_runs));
        for model in &models {
            // `unfair` says this of all platforms at once.
            let own = model.fit_warnings.iter().filter(|it| !it.is(WarningKind::DifferentSharing));
            warnings.extend(own.map(|it| it.clone().about_platform(&model.target.name)));
        }
        Ok(Bakeoff {
            choice,
            budget_usd: self.file.budget.map(|it| it.0),
            max_cost_usd,
            unfair: comparison.unfair.clone(),
            unmeasured,
            comparison,
            question: self,
            platforms,
            models,
        })
    }
}
