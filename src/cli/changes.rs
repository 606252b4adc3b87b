//! The arguments of every command that predicts: the workload, and what is to be different.

use std::path::PathBuf;

use super::Output;
use super::sources::Sources;
use crate::campaign::asked::Asked;
use crate::campaign::origin;
use crate::campaign::workload::{self, LoadedWorkload};
use crate::catalogue::prices::{Discounts, PriceList};
use crate::error::Result;
use crate::history::Filter;
use crate::predict::Request;
use crate::sim::Scheduler;
use crate::sim::bind::Slots;
use crate::sim::engines::spark::Settings;
use crate::store::sources::Options;
use crate::trace::ServiceKind;
use crate::units::Usd;
use crate::units::{Bytes, Percent, Seconds};

#[derive(clap::Args)]
pub struct Changes {
    #[command(flatten)]
    pub sources: Sources,
    /// The instance type that the histories ran on, such as m5.xlarge [default: what they say]
    #[arg(long, value_name = "TYPE")]
    pub from: Option<String>,
    /// Where instance types may run [default: where the logs come from, else EMR]
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    services: Vec<ServiceKind>,
    /// What you pay Databricks for a DBU, such as 0.12 [default: an assumed list price]
    #[arg(long, value_name = "USD")]
    dbu_price: Option<Usd>,
    /// Give each node M map and R reduce slots in place of YARN's shared pool
    #[arg(long, value_name = "M,R", value_parser = slots)]
    slots: Option<Slots>,
    /// Run every MapReduce job that has reduces with this many
    #[arg(long, value_name = "N")]
    reduces: Option<u32>,
    /// Predict for this many times the data, such as 3x, or of one table, such as orders=3x; may be repeated
    #[arg(long, value_name = "[TABLE=]X", value_parser = scale)]
    scale_data: Vec<(Option<String>, f64)>,
    /// Logs of the same Spark jobs on other amounts of data, which show how they grow; may be repeated
    #[arg(long, value_name = "PATH")]
    evidence: Vec<PathBuf>,
    /// The fraction of the maps that must finish before reduces start
    #[arg(long, value_name = "FRACTION", value_parser = crate::units::factor::parse)]
    slow_start: Option<f64>,
    /// The size of a map's or a Tez task's container, such as 2GiB
    #[arg(long, value_name = "SIZE")]
    map_memory: Option<Bytes>,
    /// The size of a reduce's container
    #[arg(long, value_name = "SIZE")]
    reduce_memory: Option<Bytes>,
    /// Spark's spark.executor.cores
    #[arg(long, value_name = "N")]
    executor_cores: Option<u32>,
    /// Spark's spark.executor.memory, such as 8g
    #[arg(long, value_name = "SIZE")]
    executor_memory: Option<Bytes>,
    /// Spark's spark.sql.shuffle.partitions
    #[arg(long, value_name = "N")]
    shuffle_partitions: Option<u32>,
    /// One of Spark's settings of executors or partitions; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    conf: Vec<Settings>,
    /// How jobs share the cluster [default: the night's or the history's, else fifo]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    scheduler: Option<Scheduler>,
    /// A job submitted within this time of the end of its user's last one waits for that one [default: 10s]
    #[arg(long, value_name = "T")]
    chain_gap: Option<Seconds>,
    /// How many replays to average [default: up to 200, fewer for large workloads]
    #[arg(long, value_name = "N")]
    replays: Option<u32>,
    /// Prices and instance types in place of the built-in ones; see `bakeoff prices`
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// A negotiated discount on everything that is billed, such as 12%
    #[arg(long, value_name = "SHARE", value_parser = discount)]
    discount: Option<Percent>,
    /// The discount of a savings plan on on-demand nodes, such as 28%
    #[arg(long, value_name = "SHARE", value_parser = discount)]
    savings_plan: Option<Percent>,
}

impl Changes {
    pub fn paths(&mut self) -> &mut Vec<PathBuf> {
        &mut self.sources.paths
    }

    pub fn are_given(&self) -> bool {
        [self.reduces, self.replays].iter().any(Option::is_some)
            || self.slow_start.is_some()
            || self.dbu_price.is_some()
            || !self.services.is_empty()
            || !(self.scale_data.is_empty() && self.evidence.is_empty())
            || self.map_memory.or(self.reduce_memory).is_some()
            || self.spark() != Settings::default()
            || self.slots.is_some()
            || self.scheduler.is_some()
            || self.chain_gap.is_some()
            || self.prices.is_some()
            || self.discount.or(self.savings_plan).is_some()
            || self.names_source()
    }

    pub fn names_source(&self) -> bool {
        self.from.is_some()
    }

    pub fn filter(&self) -> Filter {
        self.sources.options().filter
    }

    fn spark(&self) -> Settings {
        let Self { executor_cores, executor_memory, shuffle_partitions, .. } = *self;
        let of_flags =
            Settings { executor_cores, executor_memory, shuffle_partitions, ..Settings::default() };
        // As with spark-submit, a setting's own flag comes first, and then the last --conf.
        self.conf.iter().rev().copied().fold(of_flags, Settings::or)
    }

    pub fn load(&self, output: &Output) -> Result<Asked> {
        let mut asked = self.load_terms(output)?;
        let LoadedWorkload { mut workload, night, warnings } =
            workload::load(&self.sources.paths, &self.sources.options())?;
        output.warn(&warnings);
        asked.warnings.splice(..0, warnings);
        origin::settle(&mut workload, self.from.as_deref(), asked.prices.as_ref())?;
        if let Some(prices) = &mut asked.prices {
            prices.cloud = workload.platform.as_ref().and_then(|it| it.cloud()).unwrap_or_default();
        }
        Ok(Asked { workload, night, ..asked })
    }

    /// All but the workload.
    pub fn load_terms(&self, output: &Output) -> Result<Asked> {
        let mut prices = self.prices.as_deref().map(PriceList::load).transpose()?;
        let unfiltered = Options { filter: Filter::default(), ..self.sources.options() };
        let evidence = workload::load(&self.evidence, &unfiltered)?;
        output.warn(&evidence.warnings);
        let discounts = Discounts { negotiated: self.discount, savings_plan: self.savings_plan };
        if discounts != Discounts::default() || self.dbu_price.is_some() {
            let prices = prices.get_or_insert_with(|| PriceList::or_built_in(None).clone());
            (prices.discounts, prices.dbu_price) = (discounts, self.dbu_price);
        }
        let mut services = self.services.clone();
        services.sort_by_key(|&kind| kind as u8);
        services.dedup();
        let scale_tables =
            self.scale_data.iter().filter_map(|it| Some((it.0.clone()?, it.1))).collect();
        let (evidence, warnings) = (evidence.workload.jobs, evidence.warnings);
        Ok(Asked { warnings, scale_tables, evidence, prices, services, ..Asked::default() })
    }

    pub fn request(&self) -> Request<'static> {
        Request {
            slots: self.slots,
            spark: self.spark(),
            chain_gap: self.chain_gap,
            replays: self.replays,
            scheduler: self.scheduler,
            reduces: self.reduces,
            scale_data: self.scale_data.iter().rfind(|it| it.0.is_none()).map(|it| it.1),
            slow_start: self.slow_start,
            map_memory: self.map_memory,
            reduce_memory: self.reduce_memory,
            ..Request::default()
        }
    }
}

fn scale(text: &str) -> Result<(Option<String>, f64), String> {
    let (table, number) = text.split_once('=').map_or((None, text), |it| (Some(it.0), it.1));
    // A log's tables go by the last part of their names.
    let table = table.and_then(|name| name.trim().rsplit('.').next()).map(str::to_owned);
    Ok((table, crate::units::factor::parse(number)?))
}

fn slots(text: &str) -> Result<Slots, &'static str> {
    let parsed = text.split_once(',').and_then(|(map, reduce)| {
        Some(Slots { map: map.trim().parse().ok()?, reduce: reduce.trim().parse().ok()? })
    });
    parsed.ok_or("write two whole numbers with a comma between them, such as 4,2")
}

fn setting(text: &str) -> Result<Settings, String> {
    let (key, value) =
        text.split_once('=').ok_or("write KEY=VALUE, such as spark.default.parallelism=64")?;
    Settings::parse(key.trim(), value)
}

fn discount(text: &str) -> Result<Percent, String> {
    let is_paid = |share: Percent| (share.0 < 1.0).then_some(share);
    is_paid(text.parse()?).ok_or("it would make nodes free; write less than 100%".to_owned())
}
