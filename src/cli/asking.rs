//! The arguments that every command which chooses a cluster shares.

use std::path::PathBuf;

use super::Output;
use super::changes::Changes;
use crate::advise::{self, Buyer, Goal, Question, Scope, Site, Sizes, Today};
use crate::campaign::asked::Asked;
use crate::campaign::nodes::Nodes;
use crate::campaign::review::{Brief, ByJob};
use crate::campaign::{run_times, sites, today};
use crate::error::{Error, Result};
use crate::predict::Request;
use crate::report::searching::Searching;
use crate::spec::ClusterSpec;
use crate::store;
use crate::trace::Platform;
use crate::units::{Bytes, Percent, Seconds};

#[derive(clap::Args)]
pub struct Goals {
    /// How long a run of the whole workload may take, such as 90min. Deadlines in a night's file count too
    #[arg(long, value_name = "T")]
    pub deadline: Option<Seconds>,
    /// Hold each job to --deadline, from its own submission
    #[arg(long, requires = "deadline")]
    each_job: bool,
    /// How sure to be of meeting the deadline, such as 95%. With 50%, the estimate alone decides
    #[arg(long, value_name = "P", default_value_t = Goal::USUAL.confidence, value_parser = crate::units::factor::parse)]
    confidence: f64,
    /// The largest cluster to consider
    #[arg(long, value_name = "N", default_value_t = Goal::USUAL.max_nodes)]
    max_nodes: u32,
    /// The data that HDFS must hold, before replication [default: the largest job's]
    #[arg(long, value_name = "SIZE")]
    stored: Option<Bytes>,
}

impl Goals {
    pub fn goal(&self) -> Goal {
        let Self { deadline, each_job, confidence, max_nodes, .. } = *self;
        Goal { deadline, each_job, confidence, max_nodes, max_cost: None }
    }

    /// `changes` are what differs from the histories.
    pub fn question<'a>(
        &self,
        asked: &'a Asked,
        changes: Request<'a>,
        sites: Vec<Site<'a>>,
        scope: Scope,
    ) -> Question<'a> {
        Question {
            progress: &Searching::note_candidate,
            ..asked.question(Request { stored: self.stored, ..changes }, self.goal(), sites, scope)
        }
    }
}

#[derive(clap::Args)]
pub struct Asking {
    #[command(flatten)]
    pub goals: Goals,
    /// A model from the jobs' platform to another; may be repeated
    #[arg(long)]
    pub model: Vec<PathBuf>,
    /// Keep Spark's executors and partitions as the jobs had them [default: choose the best for each cluster]
    #[arg(long)]
    pub keep_settings: bool,
    /// The spec of today's cluster; gives its monthly bill, each option's, and the saving
    #[arg(long, value_name = "SPEC")]
    pub today: Option<PathBuf>,
    /// Today's cluster never stops [default: it is started for each run]
    #[arg(long, requires = "today")]
    always_on: bool,
    /// How often the workload runs [default: as histories of several days show, else 30]
    #[arg(long, value_name = "N")]
    runs_a_month: Option<f64>,
    /// The largest share of spot nodes to recommend [default: today's, or 75% if their rates are stated]
    #[arg(long, value_name = "SHARE")]
    max_spot: Option<Percent>,
    #[command(flatten)]
    pub changes: Changes,
}

impl Asking {
    pub fn asks_for_a_bill(&self) -> bool {
        self.today.is_some() || self.runs_a_month.is_some() || self.max_spot.is_some()
    }

    pub fn is_given(&self) -> bool {
        let Goals { deadline, confidence, max_nodes, stored, .. } = self.goals;
        deadline.is_some()
            || stored.is_some()
            || (confidence, max_nodes) != (Goal::USUAL.confidence, Goal::USUAL.max_nodes)
            || !self.model.is_empty()
            || self.keep_settings
            || self.asks_for_a_bill()
            || self.changes.are_given()
    }

    /// Reads every file that the arguments name.
    pub fn load(&mut self, output: &Output) -> Result<Asked> {
        let tables = run_times::take_tables(self.changes.paths());
        let mut asked = self.changes.load(output)?;
        let filter = self.changes.filter();
        if !tables.is_empty() && asked.workload.jobs.is_empty() && filter.needs_histories() {
            return Err(Error::input("this question needs histories")
                .remedy("name them, or choose the jobs of a table of run times by --name alone"));
        }
        asked.runs = run_times::load(&tables, &filter, asked.prices.as_ref())?;
        asked.models = store::model::load_all(&self.model)?;
        let today = Nodes::if_named(self.today.as_deref(), asked.prices.as_ref())?;
        let adopt =
            |nodes| today::adopt(nodes, &mut asked.workload, &mut asked.prices, &asked.models);
        let today = today.map(adopt).transpose()?;
        // Options are on demand, so only a bill shows what spot nodes cost today.
        let is_wanted = |(own, _): &(Platform, u32)| self.asks_for_a_bill() || own.has_spot_nodes();
        let today = today.or(today::logged(&asked.workload).filter(is_wanted));
        let today =
            today.map(|(platform, nodes)| Today { platform, nodes, always_on: self.always_on });
        asked.buyer = Buyer { today, runs_a_month: self.runs_a_month, max_spot: self.max_spot };
        Ok(asked)
    }

    /// The same for all jobs, and without reading the logs.
    pub fn brief(&self, types: &Types, output: &Output) -> Result<Brief> {
        let mut asked = self.changes.load_terms(output)?;
        asked.models = store::model::load_all(&self.model)?;
        asked.buyer =
            Buyer { today: None, runs_a_month: self.runs_a_month, max_spot: self.max_spot };
        let today = Nodes::if_named(self.today.as_deref(), asked.prices.as_ref())?;
        let spec =
            self.today.as_deref().filter(|_| today.as_ref().is_some_and(|it| it.workers.is_some()));
        Ok(Brief {
            changes: Request { stored: self.goals.stored, ..self.changes.request() },
            goal: self.goals.goal(),
            keeps_settings: self.keep_settings,
            deadlines: ByJob { all: self.goals.deadline, ..ByJob::default() },
            types: ByJob {
                all: Some(types.types.clone()).filter(|it| !it.is_empty()),
                ..ByJob::default()
            },
            candidates: types.candidates.clone(),
            from: ByJob { all: self.changes.from.clone(), ..ByJob::default() },
            today_spec: spec.map(ClusterSpec::load).transpose()?,
            always_on: self.always_on,
            progress: Searching::note_candidate,
            today,
            asked,
            ..Brief::plain()
        })
    }

    pub fn question<'a>(
        &self,
        asked: &'a Asked,
        sites: Vec<Site<'a>>,
        scope: Scope,
    ) -> Question<'a> {
        let question = self.goals.question(asked, self.changes.request(), sites, scope);
        Question { keeps_settings: self.keep_settings, ..question }
    }
}

/// No cluster is sized on the part of its work that a failed job did.
pub fn leave_out_unfinished(asked: &mut Asked, output: &Output) -> Result<()> {
    let warning = Vec::from_iter(advise::leave_out_unfinished(&mut asked.workload)?);
    output.warn(&warning);
    asked.warnings.extend(warning);
    Ok(())
}

#[derive(clap::Args)]
pub struct Types {
    /// Consider only these instance types, such as 'm7g.*,r*.xlarge', or '!arm' for all but Arm's [default: the current ones]
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    types: Vec<String>,
    /// Consider exactly the clusters in this CSV of instance_type, nodes and, if you like, usd_per_hour
    #[arg(long, value_name = "FILE", conflicts_with = "types")]
    candidates: Option<PathBuf>,
}

impl Types {
    pub fn are_given(&self) -> bool {
        !self.types.is_empty() || self.candidates.is_some()
    }

    /// Without a deadline the smallest cluster would always win, so the size then stays as it is.
    pub fn question<'a>(&self, asking: &Asking, asked: &'a Asked) -> Result<Question<'a>> {
        let mut question = asking.question(asked, Vec::new(), Scope::Types);
        let sizes = if question.has_deadline() { Sizes::Open } else { Sizes::LikeToday };
        question.sites = match &self.candidates {
            Some(path) => sites::of_candidates(path, asked)?,
            None => sites::of_types(&self.types, asked, sizes)?,
        };
        Ok(question)
    }
}
