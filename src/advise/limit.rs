//! What keeps a deadline out of reach.

use super::deadlines::Verdict;
use super::evaluate::Evaluator;
use super::evaluation::{Evaluation, Limit};
use super::line::Line;
use super::question::Goal;
use crate::error::Error;
use crate::predict::scenario::Scenario;
use crate::sim::JobPlan;
use crate::trace::TaskKind;
use crate::units::{Seconds, counted};

pub fn of_nodes(refusal: &Error) -> String {
    let job = refusal.place.as_ref().map(|job| format!(" for {job}")).unwrap_or_default();
    format!("the nodes are too small{job}, since {}", refusal.cause)
}

/// Why no size of a line will do. `still_gaining` says whether its largest size is clearly the fastest.
pub fn explain(evaluator: &Evaluator, line: &Line, still_gaining: bool) -> String {
    let goal = &evaluator.question.goal;
    let working = line.evaluations().filter(|found| found.may_succeed());
    let nearest = working.min_by(|one, other| one.lateness().total_cmp(&other.lateness()));
    let affordable = line
        .best()
        .filter(|best| best.will_do())
        .and_then(|best| Some((best, best.usd?, goal.max_cost?)));
    if let Some((best, usd, most)) = affordable {
        let nodes = counted(best.candidate.nodes, "node");
        return format!(
            "every size that meets the deadline costs more than the max_cost of {most}; the cheapest is {usd} on {nodes}"
        );
    }
    match (nearest, line.tried.iter().next_back()) {
        (Some(nearest), _) => match evaluator.scenario(&nearest.candidate) {
            _ if nearest.timing.verdict.is_met() => "its runs do not fit in a month".to_owned(),
            Ok(scenario) => of_time(&scenario, nearest, goal, still_gaining),
            Err(_) => at_best("the workload", nearest, goal),
        },
        (None, Some((_, Ok(failing)))) => match &failing.timing.failure {
            Some(failure) => {
                format!("{failure}. `bakeoff tune` shows the settings that were tried")
            }
            None => "clusters with as little memory have failed".to_owned(),
        },
        (None, Some((_, Err(Limit::Nodes(refusal))))) => of_nodes(refusal),
        (None, Some((_, Err(Limit::Disks(shortage))))) => shortage.to_string(),
        (None, largest) => format!(
            "there is no room on {} for a task beside its application master",
            counted(largest.map_or(goal.max_nodes, |(&nodes, _)| nodes), "node")
        ),
    }
}

fn at_best(what: &str, nearest: &Evaluation, goal: &Goal) -> String {
    let Verdict { time, deadline, .. } = nearest.timing.verdict;
    format!(
        "at best, on {}, {what} needs {time} at {}% confidence, against {deadline}",
        counted(nearest.candidate.nodes, "node"),
        (goal.confidence * 1e4).round() / 100.0
    )
}

fn of_time(scenario: &Scenario, nearest: &Evaluation, goal: &Goal, still_gaining: bool) -> String {
    let (nodes, Verdict { job, deadline, .. }) = (nearest.candidate.nodes, nearest.timing.verdict);
    let what = job.map_or("the workload", |job| scenario.entries[job].label());
    let best = at_best(what, nearest, goal);
    let sized = scenario.sized_for(nodes);
    let plan = scenario.variant(&sized, 0, None);
    let paths = shortest_paths(&plan);
    // Each of several runs starts its own clock.
    let zero = |job: usize| {
        scenario
            .runs
            .iter()
            .find(|run| run.contains(&job))
            .map_or(Seconds::ZERO, |run| plan[run.start].arrival)
    };
    let end = |job: &usize| (paths[*job].end - zero(*job)).0;
    let last = job.or((0..paths.len()).max_by(|a, b| end(a).total_cmp(&end(b)))).unwrap_or(0);
    let path =
        Path { start: paths[last].start - zero(last), end: Seconds(end(&last)), follows: None };
    if still_gaining && path.end < deadline {
        return format!(
            "it takes more than {}: {best}; raise --max-nodes",
            counted(goal.max_nodes, "node")
        );
    }
    if !goal.each_job && path.start >= deadline {
        return format!(
            "{} cannot start before {}: {best}",
            scenario.entries[last].label(),
            path.start
        );
    }
    let chain =
        std::iter::successors(Some(last), |&job| paths[job].follows.filter(|_| !goal.each_job));
    let stages =
        chain.clone().flat_map(|job| plan[job].stages.iter().map(move |stage| (job, stage)));
    let Some((slowest, stage)) = stages.max_by(|a, b| a.1.longest().0.total_cmp(&b.1.longest().0))
    else {
        return best;
    };
    let (kind, remedy) = match stage.kind {
        TaskKind::Reduce => ("reduce", "try more reduces with --reduces, or faster nodes"),
        TaskKind::General => ("task", "use more partitions, or faster nodes"),
        TaskKind::Map => ("map", "use smaller splits, or faster nodes"),
    };
    let chained = match chain.count() {
        1 => String::new(),
        count => format!(", in a chain of {count} jobs"),
    };
    format!(
        "the longest {kind} takes {} ({}{chained}), and with start-up and the other stages no size ends before {}: {best}; {remedy}",
        stage.longest(),
        scenario.entries[slowest].label(),
        if goal.each_job { path.end - path.start } else { path.end },
    )
}

#[derive(Clone, Default)]
struct Path {
    start: Seconds,
    end: Seconds,
    follows: Option<usize>,
}

/// When each job would start and end with a node for every task.
fn shortest_paths(plan: &[JobPlan]) -> Vec<Path> {
    let alone = |job: &JobPlan| {
        let mut ends: Vec<Seconds> = Vec::new();
        for stage in &job.stages {
            let start =
                stage.after.iter().map(|&it| ends[it as usize]).fold(Seconds::ZERO, Seconds::max);
            let own = stage.tasks.iter().map(|it| it.demand.last_fetch + it.demand.work);
            ends.push((start + stage.delay).max(stage.due) + own.fold(Seconds::ZERO, Seconds::max));
        }
        job.delays.setup + job.delays.commit + ends.into_iter().fold(Seconds::ZERO, Seconds::max)
    };
    let times: Vec<Seconds> = plan.iter().map(alone).collect();
    let mut paths = vec![Path::default(); plan.len()];
    // A night lists its jobs in any order, so passes repeat until nothing moves.
    let mut moved = true;
    while std::mem::take(&mut moved) {
        for (index, job) in plan.iter().enumerate() {
            let earlier = job.after.iter().map(|&it| it as usize);
            let follows = earlier.max_by(|&a, &b| paths[a].end.0.total_cmp(&paths[b].end.0));
            let start =
                follows.map_or(job.arrival, |it| job.arrival.max(paths[it].end + job.pause));
            moved |= paths[index].end < start + times[index];
            paths[index] = Path { start, end: start + times[index], follows };
        }
    }
    paths
}
