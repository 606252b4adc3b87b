//! Where the reduces' input would land among another number of reduces.

use rand::Rng;
use rand::distr::weighted::WeightedIndex;
use rand_distr::{Exp1, Gamma};

use super::TaskPlan;

/// More heavy keys than this in one partition would spread no differently.
const MOST_KEYS: u32 = 24;
/// Partitions of up to this many keys each, on average, are dealt out key by key.
const COUNTABLE_KEYS: f64 = 64.0;
/// The gamma distribution's shape, from keys of which one has nearly all, to equal ones.
const EVENNESS: (f64, f64) = (0.05, 1000.0);

/// The sizes of `count` partitions that hold what these tasks held.
pub fn repartition(tasks: &[TaskPlan], count: usize, random: &mut impl Rng) -> Vec<f64> {
    let known = tasks.iter().any(|task| task.size > 0.0);
    let sizes: Vec<f64> = tasks.iter().map(|task| if known { task.size } else { 1.0 }).collect();
    let counted = tasks.iter().map(|task| f64::from(task.keys)).sum::<f64>();
    let keys = if known && counted > 0.0 && counted <= COUNTABLE_KEYS * tasks.len() as f64 {
        counted_keys(tasks, random)
    } else {
        // What every partition has is many small keys. What one has beyond that is heavy ones.
        let even = sizes.iter().copied().fold(f64::INFINITY, f64::min);
        heavy_keys(&sizes.iter().map(|size| size - even).collect::<Vec<_>>(), random)
    };
    let in_keys: f64 = keys.iter().flatten().sum();
    let mut parts = vec![(sizes.iter().sum::<f64>() - in_keys).max(0.0) / count as f64; count];
    // A key goes to its hash modulo the reduces, so it keeps its remainder by a common divisor.
    let common = common_divisor(tasks.len(), count);
    for (partition, keys) in keys.into_iter().enumerate() {
        for key in keys {
            parts[partition % common + common * random.random_range(0..count / common)] += key;
        }
    }
    parts
}

fn common_divisor(one: usize, other: usize) -> usize {
    if other == 0 { one } else { common_divisor(other, one % other) }
}

/// Divides each partition among as many keys as its reduce counted.
///
/// Keys' sizes are taken to be gamma-distributed. How far partitions are from their number of keys
/// times the mean key gives the variance, and with it the shape.
fn counted_keys(tasks: &[TaskPlan], random: &mut impl Rng) -> Vec<Vec<f64>> {
    let filled = || tasks.iter().filter(|task| task.keys > 0);
    let sum = |value: &dyn Fn(f64, f64) -> f64| {
        filled().map(|task| value(task.size, task.keys.into())).sum::<f64>()
    };
    let all = sum(&|_, keys| keys);
    let mean = sum(&|size, _| size) / all;
    let freedom = all - sum(&|_, keys| keys * keys) / all;
    let variance = sum(&|size, keys| (size - keys * mean).powi(2)) / freedom;
    // One partition shows no variance; exponential sizes assume the least.
    let shape = Some(mean * mean / variance).filter(|shape| freedom > 0.5 && !shape.is_nan());
    let gamma = Gamma::new(shape.unwrap_or(1.0).clamp(EVENNESS.0, EVENNESS.1), 1.0)
        .expect("the shape is positive");
    let keys = |task: &TaskPlan| {
        let shares = (0..task.keys).map(|_| random.sample(gamma).max(f64::MIN_POSITIVE));
        divided(task.size, shares.collect())
    };
    tasks.iter().map(keys).collect()
}

/// Draws keys that could have hashed into partitions of these sizes.
///
/// Keys of exponential size, hashed at random, give partitions whose variance tells how many keys
/// there are: one partition far above all others is probably one key, and many uneven ones are
/// several each.
fn heavy_keys(sizes: &[f64], random: &mut impl Rng) -> Vec<Vec<f64>> {
    let mean = sizes.iter().sum::<f64>() / sizes.len() as f64;
    let variance = sizes.iter().map(|size| (size - mean).powi(2)).sum::<f64>() / sizes.len() as f64;
    let mut keys = vec![Vec::new(); sizes.len()];
    for (&size, keys) in sizes.iter().zip(&mut keys).filter(|it| *it.0 > 0.0) {
        // Keys for each partition, times this partition's size in mean keys.
        let rate = (2.0 * mean * mean / variance) * (size * 2.0 * mean / variance);
        let odds = (1..MOST_KEYS).scan(1.0, |odds, count| {
            let own = *odds;
            *odds *= rate / f64::from(count * (count + 1));
            Some(own)
        });
        let count = WeightedIndex::new(odds).map_or(1, |odds| random.sample(odds) + 1);
        *keys = divided(size, (0..count).map(|_| random.sample(Exp1)).collect());
    }
    keys
}

fn divided(size: f64, shares: Vec<f64>) -> Vec<f64> {
    let whole: f64 = shares.iter().sum();
    shares.into_iter().map(|share| size * (share / whole)).collect()
}
