//! The order in which benchmarks add most to a profile for their time.

use super::step::{Recipe, Step};

/// Selectivities below this make much the same job.
const NEGLIGIBLE: f64 = 0.05;
/// A job's start-up costs about as much as moving this many bytes in each map.
const STARTUP_BYTES: f64 = 3e8;

fn cost(step: &Step) -> f64 {
    let (map, reduce) = step.selectivities();
    let input = step.input().0 as f64 / step.files.len() as f64;
    STARTUP_BYTES + input * (1.0 + map * (2.0 + reduce))
}

fn distance(one: &Step, other: &Step) -> f64 {
    let apart = |a: f64, b: f64| ((a + NEGLIGIBLE) / (b + NEGLIGIBLE)).ln();
    let [(map, reduce), (other_map, other_reduce)] = [one, other].map(Step::selectivities);
    apart(map, other_map).hypot(apart(reduce, other_reduce))
}

/// First the grid's heaviest, which goes through every phase, and each variation, which nothing
/// can stand in for. Then always the one that is least like those before it, for what it costs.
pub fn by_value<'a>(benchmarks: impl Iterator<Item = &'a Step>) -> Vec<&'a Step> {
    let (variations, grid): (Vec<&Step>, Vec<&Step>) =
        benchmarks.partition(|step| matches!(step.recipe, Recipe::Variation(_)));
    let mut left: Vec<(&Step, f64)> = grid.into_iter().map(|it| (it, f64::INFINITY)).collect();
    let mut order = Vec::new();
    let worth = |&(step, nearest): &(&Step, f64)| {
        if nearest.is_finite() { nearest / cost(step) } else { cost(step) }
    };
    while let Some(best) =
        (0..left.len()).max_by(|&a, &b| worth(&left[a]).total_cmp(&worth(&left[b])))
    {
        let (chosen, _) = left.remove(best);
        left.iter_mut().for_each(|(step, nearest)| *nearest = nearest.min(distance(step, chosen)));
        order.push(chosen);
    }
    let after_first = order.len().min(1);
    order.splice(after_first..after_first, variations);
    order
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::bench::Schedule;
    use crate::spec::Suite;

    #[test]
    fn the_first_few_span_the_grid() {
        let schedule = Schedule::new(&Suite::find(Path::new("full")).unwrap(), 1, 1);
        let order: Vec<_> =
            by_value(schedule.measured.iter()).iter().map(|it| it.selectivities()).collect();
        assert_eq!((order.len(), &order[..2]), (12, &[(2.0, 1.5), (0.01, 0.1)][..]));
    }
}
