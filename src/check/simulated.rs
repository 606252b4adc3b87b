//! `check` on simulated nights, where the truth is known. `docs/methods/nightly.md` has the full table.

use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::{Criteria, Verdict, check};
use crate::compare::measurement::Measurement;
use crate::stats::seeded;
use crate::trace::{Phase, PhaseOrigin, Profile, ProfileRow, TaskKind, Work};
use crate::units::Seconds;

const USUAL_MS: [f64; 8] = [1010.0, 220.0, 610.0, 5310.0, 10710.0, 10110.0, 330.0, 2010.0];
const TASK_NOISE: f64 = 0.1;
const SLOWDOWN: f64 = 1.2;
/// The method's constants were chosen on lower seeds.
const FIRST_SEED: u64 = 1_000_000;

#[derive(Clone, Copy)]
struct World {
    /// Noise between nights: what all phases share, and each phase's own.
    shared: f64,
    own: [f64; 8],
    /// Of each kind.
    tasks: usize,
    nights: usize,
    /// The share of the tasks that take five times as long.
    stragglers: f64,
    /// One baseline night in this many is half as slow again.
    bad_every: usize,
}

const INDEPENDENT: World = World {
    shared: 0.0,
    own: [0.03; 8],
    tasks: 80,
    nights: 30,
    stragglers: 0.0,
    bad_every: usize::MAX,
};
const SHARED: World = World { shared: 0.03, own: [0.0; 8], ..INDEPENDENT };

impl World {
    fn night(&self, slowdown: impl Fn(Phase) -> f64, rng: &mut impl Rng) -> Measurement {
        let shared = luck(self.shared, rng);
        let factors = Phase::ALL.map(|it| shared * luck(self.own[it as usize], rng) * slowdown(it));
        let mut rows = Vec::new();
        for (kind, phases) in
            [(TaskKind::Map, &Phase::ALL[..5]), (TaskKind::Reduce, &Phase::ALL[5..])]
        {
            for task in 0..self.tasks {
                let size = (1 + task % 4) as f64
                    * if rng.random_bool(self.stragglers) { 5.0 } else { 1.0 };
                let mut work = Work::idle(PhaseOrigin::Measured);
                for &phase in phases {
                    let usual = USUAL_MS[phase as usize] * size * factors[phase as usize];
                    work.phases[phase] = Seconds::from_millis(usual * luck(TASK_NOISE, rng));
                }
                rows.push(ProfileRow {
                    benchmark: "1".into(),
                    repeat: 1,
                    task: task.to_string(),
                    kind,
                    work,
                });
            }
        }
        Measurement { profile: Profile { rows }, ..Measurement::default() }
    }

    /// The shares of false alarms, of passes, and of slowdowns found. Every trial has a baseline of
    /// its own, and the phases take turns to be slow.
    fn rates(&self, trials: usize) -> [f64; 3] {
        let trial = |trial: usize| {
            let mut rng = seeded(FIRST_SEED + trial as u64);
            let badness =
                |night: usize| if (night + 5).is_multiple_of(self.bad_every) { 1.5 } else { 1.0 };
            let baseline: Vec<_> =
                (0..self.nights).map(|it| self.night(|_| badness(it), &mut rng)).collect();
            [1.0, SLOWDOWN].map(|factor| {
                let slowdown = |phase| if phase as usize == trial % 8 { factor } else { 1.0 };
                check(&self.night(slowdown, &mut rng), &baseline, &Criteria::DEFAULT, &[]).verdict
            })
        };
        let verdicts: Vec<[Verdict; 2]> = (0..trials).into_par_iter().map(trial).collect();
        [(0, Verdict::Regression), (0, Verdict::Pass), (1, Verdict::Regression)].map(
            |(case, verdict)| {
                verdicts.iter().filter(|it| it[case] == verdict).count() as f64 / trials as f64
            },
        )
    }
}

fn luck(deviation: f64, rng: &mut impl Rng) -> f64 {
    (deviation * rng.sample::<f64, _>(StandardNormal)).exp()
}

#[test]
fn a_hundred_nights_have_few_false_alarms_and_few_misses() {
    for world in [World { tasks: 40, ..INDEPENDENT }, World { tasks: 16, bad_every: 15, ..SHARED }]
    {
        let [false_alarms, passes, found] = world.rates(100);
        assert!(
            false_alarms <= 0.02 && passes >= 0.9 && found >= 0.93,
            "{false_alarms} {passes} {found}"
        );
    }
}

#[test]
#[ignore = "takes minutes without --release"]
fn a_thousand_nights_of_each_kind() {
    let unequal = [0.01, 0.02, 0.03, 0.08, 0.01, 0.15, 0.02, 0.05];
    // With each world, whether it holds enough evidence to find 95% of the slowdowns.
    let worlds = [
        ("each phase has its own noise", INDEPENDENT, true),
        ("all phases share the noise", SHARED, true),
        ("half shared", World { shared: 0.0212, own: [0.0212; 8], ..SHARED }, true),
        ("own, 40 tasks", World { tasks: 40, ..INDEPENDENT }, true),
        ("own, 20 tasks", World { tasks: 20, ..INDEPENDENT }, false),
        ("shared, 20 tasks", World { tasks: 20, ..SHARED }, true),
        ("own, 6 tasks", World { tasks: 6, ..INDEPENDENT }, false),
        ("own, 5% stragglers", World { stragglers: 0.05, ..INDEPENDENT }, true),
        ("own, 3 bad nights", World { bad_every: 10, ..INDEPENDENT }, true),
        ("own, 10 nights", World { nights: 10, ..INDEPENDENT }, false),
        ("own, 5 nights", World { nights: 5, ..INDEPENDENT }, false),
        ("shared, 5 nights", World { nights: 5, ..SHARED }, false),
        ("shared, 3 nights", World { nights: 3, ..SHARED }, false),
        ("own, from 1% to 15%", World { own: unequal, ..INDEPENDENT }, false),
        ("the same, 5 nights", World { own: unequal, nights: 5, ..INDEPENDENT }, false),
    ];
    let mut missed = Vec::new();
    for (name, world, is_enough) in worlds {
        let [false_alarms, passes, found] = world.rates(1000).map(|rate| rate * 100.0);
        println!("| {name} | {false_alarms:.1}% | {passes:.1}% | {found:.1}% |");
        if false_alarms > 1.0 || passes < 90.0 || (is_enough && found < 95.0) {
            missed.push(name);
        }
    }
    assert!(missed.is_empty(), "{missed:?}");
}
