//! A bake-off from its file to its ranking: run what is missing, fit, size, rank.

mod lineup;
pub mod missing;
mod queries;
mod rehearsal;
mod repeats;
mod result;
mod search;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::asked::Asked;
use super::nodes::Nodes;
use super::origin;
use super::today;
use super::workload::{self, LoadedWorkload};
use crate::advise::choose::{Choice, choose};
use crate::advise::{self, Buyer, Goal, Scope, Site, Today, leave_out_unfinished};
use crate::catalogue::prices::PriceList;
use crate::compare::environment::follows_from;
use crate::compare::{Comparison, Contender, compare};
use crate::error::{Error, Result};
use crate::model::{self, Method, Model};
use crate::predict::Request;
use crate::spec::ClusterSpec;
use crate::spec::bakeoff::BakeoffFile;

use crate::store::sources;
use crate::trace::Workload;
use crate::units::Usd;
use crate::warning::{Warning, WarningKind};
pub use lineup::Lineup;
pub use queries::QueryBakeoff;
use repeats::mixed_runs;
pub use repeats::side;
pub use result::recall;

/// A bake-off's file, and the files that it names other than specs and runs.
pub struct Question {
    pub path: PathBuf,
    pub file: BakeoffFile,
    pub out: PathBuf,
    pub asked: Asked,
    /// What the file's `types` come to.
    shortlisted: Vec<ClusterSpec>,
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
        let LoadedWorkload { mut workload, night, mut warnings } =
            workload::load(&file.workload.0, &sources::Options::default())?;
        if !file.is_of_queries() {
            warnings.extend(leave_out_unfinished(&mut workload)?);
        }
        let mut prices = file.prices.as_deref().map(PriceList::load).transpose()?;
        // The baseline says what the histories ran on, so today's spec is not asked.
        let mut counted = Workload { workers: workload.workers, ..Workload::default() };
        let today = Nodes::if_named(file.today.as_deref(), prices.as_ref())?;
        let today = today.map(|it| today::adopt(it, &mut counted, &mut prices, &[]));
        let BakeoffFile { always_on, runs_a_month, max_spot, .. } = file;
        let today =
            today.transpose()?.map(|(platform, nodes)| Today { platform, nodes, always_on });
        let buyer = Buyer { today, runs_a_month, max_spot: max_spot.map(|it| it.0) };
        let mut question = Self {
            asked: Asked { workload, night, prices, buyer, warnings, ..Asked::default() },
            shortlisted: Vec::new(),
            path: path.to_owned(),
            out: out.or(file.out.as_deref()).unwrap_or(Path::new("")).to_owned(),
            file,
        };
        question.shortlisted = question.shortlist_types()?;
        Ok(question)
    }

    pub fn lineup(&self) -> Result<Lineup> {
        let mut lineup =
            Lineup::of(&self.file, &self.shortlisted, &self.out, &self.asked.workload)?;
        if !self.file.is_of_queries() {
            self.mark_too_small(&mut lineup);
        }
        Ok(lineup)
    }

    fn require_baseline(&self, lineup: &Lineup) -> Result<()> {
        let baseline = &lineup.members[0];
        if !baseline.runs.is_empty() {
            return Ok(());
        }
        Err(Error::input(format!("the baseline, `{}`, has not been measured", baseline.name))
            .in_file(&self.path)
            .remedy(format!("run `bakeoff choose {}`", self.path.display())))
    }

    fn sets_out_to_vary(&self, unfair: &Warning) -> bool {
        self.file.matrix.as_ref().is_some_and(|matrix| follows_from(unfair, &matrix.varied()))
    }

    /// What the file asks, of these nodes.
    pub fn of_sites<'a>(&'a self, sites: Vec<Site<'a>>, scope: Scope) -> advise::Question<'a> {
        let BakeoffFile {
            deadline,
            each_job,
            confidence,
            max_nodes,
            stored,
            max_cost,
            scale_data,
            ..
        } = self.file;
        let (deadline, max_cost) = (deadline.map(|it| it.0), max_cost.map(|it| it.0));
        let changes = Request { scale_data, stored: stored.map(|it| it.0), ..Request::default() };
        self.asked.question(
            changes,
            Goal { deadline, each_job, confidence, max_nodes, max_cost },
            sites,
            scope,
        )
    }

    /// Of the baseline, and then of each model's target.
    pub fn of_models<'a>(&'a self, models: &[&'a Model]) -> advise::Question<'a> {
        let targets = models.iter().map(|&model| Site { model: Some(model), ..Site::default() });
        self.of_sites([Site::default()].into_iter().chain(targets).collect(), Scope::Platforms)
    }

    /// Ranks the platforms that have been measured.
    pub fn answer(mut self) -> Result<Bakeoff> {
        let lineup = self.lineup()?;
        let is_settled = self.file.is_search() && self.next_to_measure(&lineup)?.is_empty();
        let members = &lineup.members;
        let platforms: Vec<Contender> =
            members.iter().filter_map(|member| member.contender()).collect();
        self.require_baseline(&lineup)?;
        let mut comparison = compare(&platforms, self.asked.prices.as_ref())?;
        comparison.unfair.retain(|warning| !self.sets_out_to_vary(warning));
        let baseline = &platforms[0].platform;
        self.require_ran_on(&members[0])?;
        let ran_on = origin::assume(baseline, &mut self.asked.workload);
        ran_on.name.clone_from(&baseline.name);
        ran_on.price = baseline.price.clone().or(ran_on.price.take());

        let source = side(&platforms[0])?;
        let fit = |it: &Contender| {
            model::fit(&source, &side(it)?, Method::default())
                .map_err(|error| error.at(&it.platform.name))
        };
        let models = platforms[1..].iter().map(fit).collect::<Result<Vec<_>>>()?;
        let max_cost_usd = self.file.max_cost.map(|it| it.0);
        let mut choice =
            choose(&self.of_models(&Vec::from_iter(&models)), &self.asked.workload, &comparison)?;
        choice.sizing.out_of_reach.extend(lineup.too_small());
        let awaited = members.iter().filter(|it| it.runs.is_empty() && it.too_small.is_none());
        let unmeasured: Vec<String> = awaited.map(|it| it.name.clone()).collect();
        if !unmeasured.is_empty() {
            let why = if is_settled {
                "Not measured, because each is unlikely to cost less"
            } else {
                "Not measured yet"
            };
            choice.verdict += &format!(" {why}: {}.", unmeasured.join(", "));
        }
        let warnings = &mut choice.sizing.warnings;
        warnings.append(&mut self.asked.warnings);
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
