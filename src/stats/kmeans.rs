//! k-means of weighted numbers.

use rand::Rng;
use rand::distr::weighted::WeightedIndex;

const RESTARTS: usize = 16;
const MOST_ROUNDS: usize = 100;

/// A value, or the centre of several, with its weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weighted {
    pub value: f64,
    pub weight: f64,
}

/// At most `k` centres in rising order: the best of several runs of Lloyd's algorithm from
/// k-means++ starts. There are fewer if the points have fewer different values.
pub fn kmeans(points: &[Weighted], k: usize, random: &mut impl Rng) -> Vec<Weighted> {
    let runs = (0..RESTARTS).map(|_| {
        let centres = settle(points, spread_out(points, k, random));
        (points.iter().map(|point| misfit(point, &centres)).sum::<f64>(), centres)
    });
    let mut best = runs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
    best.sort_by(|a, b| a.value.total_cmp(&b.value));
    best
}

/// The nearest centre's index, and the squared distance to it.
fn nearest(point: &Weighted, centres: &[Weighted]) -> Option<(usize, f64)> {
    let distances = centres.iter().map(|centre| (centre.value - point.value).powi(2));
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
}

fn misfit(point: &Weighted, centres: &[Weighted]) -> f64 {
    point.weight * nearest(point, centres).map_or(1.0, |(_, distance)| distance)
}

fn spread_out(points: &[Weighted], k: usize, random: &mut impl Rng) -> Vec<Weighted> {
    let mut centres = Vec::new();
    while centres.len() < k
        && let Ok(odds) = WeightedIndex::new(points.iter().map(|point| misfit(point, &centres)))
    {
        centres.push(points[random.sample(odds)]);
    }
    centres
}

fn settle(points: &[Weighted], mut centres: Vec<Weighted>) -> Vec<Weighted> {
    for _ in 0..MOST_ROUNDS {
        let mut sums = vec![(0.0, 0.0); centres.len()];
        for point in points {
            if let Some((index, _)) = nearest(point, &centres) {
                sums[index].0 += point.value * point.weight;
                sums[index].1 += point.weight;
            }
        }
        let held = sums.into_iter().filter(|&(_, weight)| weight > 0.0);
        let moved: Vec<_> =
            held.map(|(sum, weight)| Weighted { value: sum / weight, weight }).collect();
        if moved == centres {
            break;
        }
        centres = moved;
    }
    centres
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::seeded;

    fn centres(points: &[(f64, f64)], k: usize) -> Vec<(f64, f64)> {
        let points: Vec<_> =
            points.iter().map(|&(value, weight)| Weighted { value, weight }).collect();
        kmeans(&points, k, &mut seeded(1)).iter().map(|it| (it.value, it.weight)).collect()
    }

    #[test]
    fn centres_are_the_weighted_means_of_their_groups() {
        let points = [(50.0, 1.0), (1.0, 3.0), (20.0, 1.0), (5.0, 1.0), (22.0, 1.0)];
        assert_eq!(centres(&points, 3), [(2.0, 4.0), (21.0, 2.0), (50.0, 1.0)]);
    }

    #[test]
    fn no_centre_is_made_up() {
        assert_eq!(centres(&[(3.0, 1.0), (3.0, 1.0), (9.0, 0.0)], 4), [(3.0, 2.0)]);
        assert_eq!(centres(&[], 4), []);
    }
}
