use std::path::{Path, PathBuf};

use super::Product;
use super::asking::{Asking, Types, leave_out_unfinished};
use super::{Ending, Output};
use crate::advise::Scope;
use crate::campaign::choose::{Question, recall};
use crate::campaign::contents::{Brief, Contents, Inputs};
use crate::campaign::{review, sites};
use crate::catalogue::instance_types::ran_on;
use crate::check::Acceptance;
use crate::error::{Error, Result};

use crate::report::html::{self, Page};

use crate::warning::Warning;

/// Write one HTML page, which needs no network, about runs, models, jobs or a bake-off
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bakeoff report runs/old runs/new -o platforms.html
  bakeoff report history/ model.json --deadline 2h -o sizing.html
  bakeoff report run-times.csv --deadline 2h -o shortlist.html
  bakeoff report nights/ -o trend.html")]
#[command(mut_arg("paths", |paths| paths.value_name("PATH").help(
    "Runs, profile CSVs, models, histories, workloads, run times, a night, an experiment or a bake-off"
)))]
pub struct Args {
    /// The page to write
    #[arg(
        short,
        long = "out",
        alias = "output",
        value_name = "FILE",
        default_value = "report.html"
    )]
    out: PathBuf,
    /// The platform that the others are compared with [default: the first]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Treat the runs as one platform's nightly series, whatever their names
    #[arg(long, conflicts_with = "baseline")]
    series: bool,
    /// In a nightly series, accept a slowdown as `check --accept` does
    #[arg(long, value_name = "RUN|TIME")]
    accept: Vec<Acceptance>,
    /// Without a deadline, predict for this many workers [default: as many as the history shows]
    #[arg(long, value_name = "N", conflicts_with = "deadline")]
    nodes: Option<u32>,
    /// The nodes' spec or instance type: one for all models, or one for each in their order
    #[arg(long, value_name = "SPEC")]
    cluster: Vec<PathBuf>,
    #[command(flatten)]
    types: Types,
    #[command(flatten)]
    asking: Asking,
}

impl Args {
    pub(super) fn execute(mut self, output: &Output) -> Result<Ending> {
        output.may_save(&self.out, Product::PAGE)?;
        let (mut contents, of_files) = match self.bakeoff()? {
            Some(question) => (Contents::of_question(question)?, Vec::new()),
            None => self.gather(output)?,
        };
        output.warn(&contents.warnings);
        contents.warnings.splice(..0, of_files);
        let page = write(&contents, &self.out, output)?;
        let mut document = serde_json::json!(page);
        document["report"] = self.out.to_string_lossy().into();
        document["warnings"] = serde_json::json!(contents.warnings);
        output.result(&document, || {
            format!("{}\nWrote {}", page.recommendation, self.out.display())
        })?;
        Ok(Ending::Done)
    }

    fn bakeoff(&mut self) -> Result<Option<Question>> {
        let is_changed =
            self.asking.is_given() || self.types.are_given() || !self.cluster.is_empty();
        let is_changed =
            is_changed || self.baseline.is_some() || self.series || self.nodes.is_some();
        let paths = self.asking.changes.paths();
        for path in paths.iter() {
            let Some(bakeoff) = recall(path)? else { continue };
            if paths.len() > 1 || is_changed {
                return Err(Error::input("it is a bake-off, whose file says all that is asked")
                    .in_file(path)
                    .remedy("name it alone, and change the question in its file"));
            }
            return Ok(Some(bakeoff));
        }
        Ok(None)
    }

    /// Also gives the warnings about damaged files, which reading them has printed.
    fn gather(&mut self, output: &Output) -> Result<(Contents, Vec<Warning>)> {
        let mut named = self.asking.changes.paths().clone();
        named.extend(self.asking.model.clone());
        let mut inputs = Inputs::take_from(self.asking.changes.paths());
        inputs.models.append(&mut self.asking.model);
        self.asking.model.clone_from(&inputs.models);
        let mut asked = self.asking.load(output)?;
        let has_target =
            !self.cluster.is_empty() || !inputs.models.is_empty() || self.nodes.is_some();
        let has_only_jobs = inputs.measurements.is_empty() && inputs.experiments.is_empty();
        // With the same arguments, the page gives the answer of `shortlist`.
        let names_type = self.asking.changes.names_source() || self.asking.asks_for_a_bill();
        let knows_type = ran_on(&asked.workload, asked.prices.as_ref()).is_some();
        let is_shortlist = !asked.runs.is_empty()
            || self.types.are_given()
            || (names_type && knows_type && has_only_jobs && !has_target);
        if is_shortlist || self.asking.goals.deadline.is_some() {
            leave_out_unfinished(&mut asked, output)?;
        }
        if is_shortlist {
            if !has_only_jobs || !self.cluster.is_empty() {
                return Err(Error::input(
                    "a shortlist's page has no place for runs, experiments or --cluster",
                )
                .remedy("report on those separately"));
            }
            let question = self.types.question(&self.asking, &asked)?;
            return Ok((Contents::of_shortlist(named, &question)?, asked.warnings.clone()));
        }
        // With no question of its own, the page opens with what `advise` would say.
        let is_open =
            has_only_jobs && !has_target && !self.asking.is_given() && asked.night.is_none();
        let review = is_open.then(|| review::of_workload(&asked.workload).ok()).flatten();
        let clusters = sites::clusters(&self.cluster, &asked)?;
        let workload =
            Some(std::mem::take(&mut asked.workload)).filter(|workload| !workload.jobs.is_empty());
        let brief = Brief {
            question: self.asking.question(&asked, Vec::new(), Scope::Platforms),
            nodes: self.nodes,
            clusters: &clusters,
            baseline: self.baseline.clone(),
            is_series: self.series,
            accepted: &self.accept,
        };
        let mut contents = Contents::gather(named, &inputs, workload, &brief)?;
        if let Some(review) = review {
            contents
                .warnings
                .retain(|warning| !review.warnings.iter().any(|it| it.text == warning.text));
            contents.warnings.extend(review.warnings.clone());
            contents.review = Some(review);
        }
        if contents.outlook.is_none() && brief.question.goal.deadline.is_some() {
            return Err(Error::input("there is a deadline, but no workload to meet it")
                .remedy("name your jobs' histories as well"));
        }
        if self.asking.asks_for_a_bill() && contents.bill().is_none() {
            return Err(Error::input("a monthly bill needs a workload and its deadline")
                .remedy("name your jobs' histories, and give --deadline"));
        }
        Ok((contents, asked.warnings))
    }
}

pub(super) fn write(contents: &Contents, path: &Path, output: &Output) -> Result<Page> {
    let page = html::page(contents);
    output.save(path, Product::PAGE, &page.html)?;
    Ok(page)
}
