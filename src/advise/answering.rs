//! From a question to its answer.

use std::collections::BTreeSet;

use super::answer::{Answer, ClusterOption, Curve, OutOfReach, Point};
use super::bill::{self, Monthly};
use super::evaluate::Evaluator;
use super::evaluation::{Evaluation, Limit};
use super::line::Line;
use super::question::{Question, Scope, Site, Sizes};
use super::{conf, limit, reasons, search, surprises, trial};
use crate::error::Result;
use crate::predict::Learning;
use crate::predict::idle::Idle;
use crate::service;
use crate::units::{Seconds, Usd, counted};
use crate::warning::{Warning, WarningKind};

/// More nodes have stopped helping once the time is within this factor of the best.
const NEAR_BEST: f64 = 1.05;

pub fn answer(question: &Question) -> Result<Answer> {
    question.check()?;
    let learning = question.workload.map(Learning::of);
    let today = question.buyer.today.as_ref().map(|today| bill::site_of(today, question));
    let sites = Vec::from_iter(question.sites.iter().cloned().chain(today));
    let mut evaluator = Evaluator::new(question, &sites, learning.as_ref())?;
    evaluator.corrections = surprises::corrections(&evaluator);
    let today = bill::today(&evaluator)?;
    let lines = search::lines(&evaluator);
    let refusal = |line: &Line| match line.tried.values().next() {
        Some(Err(Limit::Nodes(refusal))) if line.best().is_none() => Some(refusal.clone()),
        _ => None,
    };
    // What every site refuses is a mistake in the question, and not a limit of one platform.
    if let Some(mut refusals) =
        lines.iter().map(refusal).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    {
        return Err(refusals.remove(0));
    }
    let goal = &question.goal;
    let mut answer = Answer {
        kind: "predicted",
        deadline: goal.deadline,
        each_job: goal.each_job,
        confidence: goal.confidence,
        runs_a_month: evaluator.pricing.runs_a_month,
        jobs_in_table: if learning.is_some() { 0 } else { question.runs.len() },
        types_considered: BTreeSet::from_iter(
            question.sites.iter().map(|site| site.platform().map(|it| &it.name)),
        )
        .len(),
        options: Vec::new(),
        out_of_reach: Vec::new(),
        next_trial: None,
        reason: None,
        bill: None,
        warnings: Vec::new(),
    };
    let paid = today.as_ref().and_then(|today| Some(today.usd? * answer.runs_a_month));
    match question.scope {
        Scope::Types | Scope::Cheapest => answer.list_types(&evaluator, &lines, paid),
        Scope::Platforms | Scope::Briefly => answer.list_platforms(&evaluator, &lines, paid),
    }
    let idle = question.workload.and_then(|jobs| Idle::of(jobs, question.request.prices));
    answer.warnings.extend(idle.map(|idle| idle.warning()));
    if evaluator.pricing.is_billed {
        let (bill, warnings) = bill::draw_up(&evaluator, today, &lines);
        answer.bill = Some(bill);
        for warning in warnings {
            if answer.warnings.iter().all(|known| !known.to_string().contains(&warning.to_string()))
            {
                answer.warnings.push(warning);
            }
        }
    }
    Ok(answer)
}

/// For each site but the first, why its nodes cannot run the workload at any size. What the first
/// refuses as well is not held against the others.
pub fn too_small(question: &Question) -> Result<Vec<Option<String>>> {
    let learning = question.workload.map(Learning::of);
    let evaluator = Evaluator::new(question, &question.sites, learning.as_ref())?;
    let refusal = |(index, site): (usize, &Site)| {
        let line = Line::new(&evaluator, index, site.sizes);
        let refusal =
            evaluator.scenario(&line.candidate(&evaluator, question.goal.max_nodes)).err();
        evaluator.forget(index);
        refusal.map(|refusal| limit::of_nodes(&refusal))
    };
    let mut refusals = Vec::from_iter(question.sites.iter().enumerate().map(refusal));
    Ok(if refusals.remove(0).is_some() { vec![None; refusals.len()] } else { refusals })
}

impl Answer {
    fn list_platforms(&mut self, evaluator: &Evaluator, lines: &[Line], paid: Option<Usd>) {
        for line in lines {
            let (curve, best) = (curve(evaluator, line), line.best());
            let max_cost = evaluator.question.goal.max_cost;
            let is_affordable = |best: &&Evaluation| {
                cost_of(best).zip(max_cost).is_none_or(|(usd, most)| usd <= most)
            };
            match best.filter(|best| best.will_do()).filter(is_affordable) {
                Some(best) => self
                    .options
                    .push(ClusterOption { curve, ..option(evaluator, line, best, paid) }),
                None => {
                    self.out_of_reach.push(OutOfReach { curve, ..out_of_reach(evaluator, line) })
                }
            }
            let mut warnings = best.map(|best| evaluator.warnings(best)).unwrap_or_default();
            warnings.extend(best.and_then(|best| other_executors(evaluator, best)));
            let name = line.plain(1).name().to_owned();
            let platform = Some(&name).filter(|_| lines.len() > 1);
            self.warnings
                .extend(warnings.into_iter().map(|warning| warning.about_platforms(platform)));
            evaluator.forget(line.site());
        }
    }

    fn list_types(&mut self, evaluator: &Evaluator, lines: &[Line], paid: Option<Usd>) {
        let mut all = Vec::from_iter(
            lines.iter().flat_map(|line| line.evaluations().map(move |found| (line, found))),
        );
        all.sort_by(|one, other| one.1.order(other.1));
        let ordered = Vec::from_iter(all.iter().map(|&(_, found)| found));
        // A few run times can hide a step in memory, but a replay knows what keeps a job from its deadline.
        let is_hopeless = evaluator.learning.is_some()
            && ordered.iter().all(|it| !it.will_do() && it.timing.verdict.chance < 0.5);
        let trial = trial::among(evaluator, &ordered).filter(|_| !is_hopeless);
        let mut shown = Vec::new();
        for (place, &(line, found)) in all.iter().enumerate() {
            let is_best = line.best().is_some_and(|best| std::ptr::eq(best, found));
            if is_best
                || found.timing.was_tried
                || trial.as_ref().is_some_and(|(index, _)| *index == place)
            {
                self.options.push(option(evaluator, line, found, paid));
                shown.push(found);
            }
        }
        let unable = lines.iter().filter(|line| line.best().is_none() && !line.tried.is_empty());
        self.out_of_reach.extend(unable.map(|line| out_of_reach(evaluator, line)));
        self.next_trial = trial.map(|(_, trial)| trial);
        self.reason = reasons::why_best(evaluator, &shown);
        // An option's basis says that its speed is assumed, and the cautions name every move.
        let said =
            [WarningKind::NoModel, WarningKind::OtherArchitecture, WarningKind::OtherService];
        let is_said = |warning: &Warning| said.iter().any(|&kind| warning.is(kind));
        let of_best = shown.first().map(|best| evaluator.warnings(best)).unwrap_or_default();
        self.warnings.extend(of_best.into_iter().filter(|warning| !is_said(warning)));
        self.warnings.extend(reasons::cautions(evaluator, &shown));
    }
}

fn cost_of(found: &Evaluation) -> Option<Usd> {
    found.cost.as_ref()?.total
}

fn point(evaluator: &Evaluator, found: &Evaluation) -> Point {
    Point {
        nodes: found.candidate.nodes,
        makespan: found.timing.time,
        at_confidence: found.timing.chances().at(evaluator.question.goal.z()),
        cost_usd: cost_of(found),
        meets_deadline: found.will_do(),
    }
}

fn curve(evaluator: &Evaluator, line: &Line) -> Curve {
    let points = Vec::from_iter(
        line.evaluations().filter(|it| it.may_succeed()).map(|found| point(evaluator, found)),
    );
    let fastest =
        points.iter().map(|point| point.makespan.estimate).reduce(Seconds::min).unwrap_or_default();
    let saturated = points
        .iter()
        .find(|point| point.makespan.estimate <= fastest * NEAR_BEST)
        .map(|point| point.nodes);
    Curve {
        saturation_nodes: saturated.filter(|&nodes| nodes < evaluator.question.goal.max_nodes),
        points,
    }
}

fn option(
    evaluator: &Evaluator,
    line: &Line,
    found: &Evaluation,
    paid: Option<Usd>,
) -> ClusterOption {
    let nodes = found.candidate.nodes;
    let fewer = nodes.checked_sub(1).and_then(|nodes| line.tried.get(&nodes));
    let nodes_for_storage = matches!(fewer, Some(Err(Limit::Disks(_)))).then_some(nodes);
    ClusterOption { nodes_for_storage, ..lone_option(evaluator, found, paid) }
}

/// Without what other sizes show.
pub(super) fn lone_option(
    evaluator: &Evaluator,
    found: &Evaluation,
    paid: Option<Usd>,
) -> ClusterOption {
    let (candidate, timing) = (&found.candidate, &found.timing);
    let changes = conf::changes(evaluator, found);
    ClusterOption {
        platform: candidate.name().to_owned(),
        instance_type: candidate
            .platform
            .as_ref()
            .and_then(|platform| platform.hardware.instance_type.clone()),
        service: service::of(&candidate.platform.clone().unwrap_or_default()).name(),
        point: point(evaluator, found),
        basis: timing.basis,
        chance: timing.verdict.chance,
        chance_of_failure: timing.chance_of_failure,
        cost: found.cost.clone(),
        monthly: Monthly::of(found, evaluator.pricing, paid)
            .filter(|_| evaluator.pricing.is_billed),
        ebs_bytes: timing.volumes,
        nodes_for_storage: None,
        executors: timing.executors.clone(),
        spark_settings: candidate.spark,
        conf: changes.into_iter().map(|change| (change.setting, change.to)).collect(),
        curve: Curve::default(),
        candidate: candidate.clone(),
    }
}

fn out_of_reach(evaluator: &Evaluator, line: &Line) -> OutOfReach {
    let sizes = evaluator.question.sites[line.site()].sizes;
    let nodes = if let Sizes::Exactly { nodes, .. } = sizes { Some(nodes) } else { None };
    let is_gaining = curve(evaluator, line).saturation_nodes.is_none();
    OutOfReach {
        nodes,
        ..OutOfReach::untried(line.plain(1).name(), limit::explain(evaluator, line, is_gaining))
    }
}

fn other_executors(evaluator: &Evaluator, found: &Evaluation) -> Option<Warning> {
    let (spark, asked) = (found.candidate.spark, evaluator.request(found.candidate.site).spark);
    let (cores, heap) =
        spark.executor_cores.zip(spark.executor_memory).filter(|_| !asked.resize_executors())?;
    let text = format!(
        "the history's executors do not suit these nodes, so the prediction is for executors with \
         {} and a heap of {heap}. Give --executor-cores and --executor-memory to choose others",
        counted(cores, "core")
    );
    Some(Warning::new(WarningKind::OtherExecutors, text))
}
