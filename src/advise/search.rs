//! The one search: over types of node, their number, Spark's settings, spot nodes and scaling.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::evaluate::Evaluator;
use super::evaluation::Evaluation;
use super::fleets::{self, Shape};
use super::line::Line;
use super::question::{Scope, Sizes};
use super::screening::{self, Guess, Prospect};
use super::terms::is_of_type;

/// Up to this many sites are all searched with care.
const FEW_SITES: usize = 12;
/// Of more, so many are searched in each round, until none is expected to come this near to the best.
const ROUND: usize = 2;
const NEAR: f64 = 1.03;
const MOST_CAREFUL: usize = 24;
/// The simulated events that may be spent on types that are not expected to win, at one size each.
const EFFORT_ON_THE_REST: u64 = 2_000_000;
const FEWEST_OF_THE_REST: u64 = 12;
/// Spot nodes and scaling are tried on the best sites, as many as this effort allows.
const EFFORT_ON_FLEETS: u64 = 400_000;
const MOST_WITH_FLEETS: u64 = 3;

/// Those that have no evaluation come last.
pub fn by_best(one: &Line, other: &Line) -> Ordering {
    match (one.best(), other.best()) {
        (Some(one), Some(other)) => one.order(other),
        (one, other) => other.is_some().cmp(&one.is_some()),
    }
}

/// Each site as it stands, the best first. Of many types, only the promising ones have a line.
pub fn lines(evaluator: &Evaluator) -> Vec<Line> {
    let question = evaluator.question;
    let is_open = |sizes| !matches!(sizes, Sizes::Exactly { .. });
    let prospect = |(index, site): (usize, &super::question::Site)| {
        Prospect::of(evaluator, index, site.sizes).filter(|_| is_open(site.sizes))
    };
    let is_screened = matches!(question.scope, Scope::Types | Scope::Cheapest)
        && question.sites.len() > FEW_SITES;
    let prospects: Option<Vec<Prospect>> = is_screened
        .then(|| question.sites.par_iter().enumerate().map(prospect).collect())
        .flatten();
    let mut lines = match prospects {
        Some(prospects) => screened(evaluator, &prospects),
        None => searched(evaluator, Vec::from_iter(0..question.sites.len())),
    };
    lines.sort_by(by_best);
    lines
}

fn searched(evaluator: &Evaluator, sites: Vec<usize>) -> Vec<Line> {
    let question = evaluator.question;
    let line = |site: usize| {
        let sizes = question.sites[site].sizes;
        let mut line = Line::new(evaluator, site, sizes);
        line.search(evaluator, None);
        if !matches!(sizes, Sizes::Exactly { .. }) {
            line.try_sizes(evaluator, sizes_that_ran(evaluator, &line));
        }
        if question.scope == Scope::Platforms {
            line.fill_curve(evaluator);
        }
        evaluator.forget(site);
        line
    };
    sites.into_par_iter().map(line).collect()
}

/// A cluster that the jobs have run on is always shown.
fn sizes_that_ran(evaluator: &Evaluator, line: &Line) -> Vec<u32> {
    let (platform, own) = (line.plain(1).platform, evaluator.own.clone());
    let runs = evaluator.question.runs.iter().flat_map(|job| &job.runs).map(|run| &run.cluster);
    let is_here = |name: &str| platform.as_ref().is_some_and(|platform| is_of_type(platform, name));
    let here = runs.chain(&own).filter(|cluster| is_here(&cluster.node.name));
    here.map(|cluster| cluster.nodes)
        .filter(|&nodes| nodes <= evaluator.question.goal.max_nodes)
        .collect()
}

fn effort(lines: &[Line]) -> u64 {
    let evaluations = lines.iter().flat_map(Line::evaluations);
    evaluations.map(|found| found.timing.hints.effort).max().unwrap_or(0).max(1)
}

fn best_of(lines: &[Line]) -> Option<&Evaluation> {
    lines.iter().filter_map(Line::best).min_by(|one, other| one.order(other))
}

fn screened(evaluator: &Evaluator, prospects: &[Prospect]) -> Vec<Line> {
    let question = evaluator.question;
    let mut first =
        evaluator.own.clone().map(|own| screening::seeds(prospects, &own.node)).unwrap_or_default();
    let tried = question.runs.iter().flat_map(|job| &job.runs).map(|run| &run.cluster.node.name);
    for name in tried {
        let site = question
            .sites
            .iter()
            .position(|site| site.platform().is_some_and(|it| is_of_type(it, name)));
        first.extend(site.filter(|site| !first.contains(site)));
    }
    let mut lines = searched(evaluator, first);
    let to_beat = |lines: &[Line]| {
        best_of(lines)
            .filter(|best| best.will_do())
            .and_then(|best| best.usd)
            .map(|usd| usd.0 * NEAR)
    };
    let guesses = loop {
        let guesses = screening::guesses(prospects, &lines, question.goal.max_nodes);
        let could_win = |guess: &&Guess| match to_beat(&lines) {
            Some(usd) => guess.is_in_time() && guess.usd < usd && lines.len() < MOST_CAREFUL,
            None => lines.len() < FEW_SITES,
        };
        let round =
            Vec::from_iter(guesses.iter().take(ROUND).filter(could_win).map(|guess| guess.site));
        if round.is_empty() {
            break guesses;
        }
        lines.extend(searched(evaluator, round));
    };
    if question.scope == Scope::Cheapest {
        return lines;
    }
    let roughly = |guess: &Guess| {
        let mut line = Line::new(evaluator, guess.site, question.sites[guess.site].sizes);
        let within =
            |line: &Line, nodes: u32| nodes.clamp(*line.sizes().start(), *line.sizes().end());
        line.try_sizes(evaluator, [within(&line, guess.nodes)]);
        let lateness = line.best().map(Evaluation::lateness).filter(|&lateness| lateness > 1.0);
        let larger = lateness.map(|lateness| {
            within(&line, (f64::from(guess.nodes) * lateness * lateness).ceil() as u32)
        });
        line.try_sizes(evaluator, larger);
        evaluator.forget(guess.site);
        line
    };
    let count = (EFFORT_ON_THE_REST / effort(&lines)).max(FEWEST_OF_THE_REST) as usize;
    let rest: Vec<Line> = guesses.par_iter().take(count).map(roughly).collect();
    // A guess can be wrong, so one that turns out to be near the best is searched after all.
    let to_beat = to_beat(&lines).unwrap_or(f64::INFINITY);
    let is_near = |line: &Line| {
        line.best()
            .is_some_and(|best| best.will_do() && best.usd.is_some_and(|usd| usd.0 < to_beat))
    };
    let (mut near, mut rest): (Vec<Line>, Vec<Line>) = rest.into_iter().partition(is_near);
    near.sort_by(by_best);
    rest.extend(near.split_off(near.len().min(FEW_SITES)));
    lines.extend(searched(evaluator, near.iter().map(Line::site).collect()));
    lines.extend(rest);
    lines
}

/// The best sites in fleets of other shapes. `lines` are in order.
pub fn other_fleets(evaluator: &Evaluator, lines: &[Line]) -> Vec<Line> {
    let leaders = (EFFORT_ON_FLEETS / effort(lines)).clamp(1, MOST_WITH_FLEETS) as usize;
    let is_open = |line: &&Line| {
        !matches!(evaluator.question.sites[line.site()].sizes, Sizes::Exactly { .. })
    };
    let in_shape = |line: &Line, shape: Shape| {
        let mut shaped = line.in_shape(shape);
        shaped.search(evaluator, line.best().map(|best| best.candidate.nodes));
        shaped
    };
    let of_site = |(rank, line): (usize, &Line)| {
        let Some(best) = line.best().filter(|best| best.will_do()) else { return Vec::new() };
        let spot = fleets::with_spot_nodes(evaluator, best, rank == 0);
        let mut found: Vec<Line> =
            spot.into_par_iter().map(|shape| in_shape(line, shape)).collect();
        let allowed = found.iter().filter(|line| !line.shape().is_only_shown);
        let cheapest =
            allowed.chain([line]).min_by(|one, other| by_best(one, other)).unwrap_or(line);
        let others = fleets::with_other_lives(evaluator, best, cheapest.shape());
        let others: Vec<Line> =
            others.into_par_iter().map(|shape| in_shape(cheapest, shape)).collect();
        found.extend(others);
        found
    };
    let leaders = Vec::from_iter(lines.iter().take(leaders).filter(is_open));
    leaders.into_par_iter().enumerate().flat_map_iter(of_site).collect()
}
