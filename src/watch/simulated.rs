//! Nights of a made-up Spark job whose causes are known.

use rand::Rng;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::*;
use crate::stats::seeded;
use crate::trace::{
    Attempt, Counters, Engine, Executor, Host, Job, Outcome, PhaseOrigin, Stage, Task, TaskKind,
    Work,
};
use crate::units::{Bytes, EpochMillis};

const DAY_MS: i64 = 86_400_000;
/// 2026-01-01.
const FIRST_NIGHT: i64 = 20_454 * DAY_MS;

#[derive(Clone, Copy)]
struct Night {
    data: f64,
    /// Of each stage's tasks.
    slowdowns: [f64; 3],
    cores: usize,
    queued_s: f64,
    driver_s: f64,
    partitions: &'static str,
    /// Between nights, common to all tasks. Each task has 10% more of its own.
    noise: f64,
}

const USUAL: Night = Night {
    data: 1.0,
    slowdowns: [1.0; 3],
    cores: 8,
    queued_s: 5.0,
    driver_s: 10.0,
    partitions: "200",
    noise: 0.04,
};

/// Two scans, which come in either order and under any number, and then a join.
fn run(day: i64, night: Night, random: &mut impl Rng) -> Run {
    let start = FIRST_NIGHT + day * DAY_MS;
    let at = |seconds: f64| Some(EpochMillis(start + (seconds * 1000.0) as i64));
    let mut job = Job::new(format!("application_1_{day}"), Engine::Spark);
    let mut scans = [(0, 9e9, 40.0), (1, 2e9, 10.0)];
    scans.shuffle(random);
    let mut luck = |deviation: f64| (deviation * random.sample::<f64, _>(StandardNormal)).exp();
    let (speed, mut clock) = (luck(night.noise), night.queued_s + night.driver_s);
    for (place, (which, bytes, seconds)) in scans.into_iter().chain([(2, 5e9, 30.0)]).enumerate() {
        let mut free = vec![clock; night.cores];
        let task = |index: u32| {
            let time = (2.0 + seconds * night.data) * night.slowdowns[which] * speed * luck(0.1);
            let core = &mut free[index as usize % night.cores];
            let (started, finished) = (at(*core), at(*core + time));
            *core += time;
            let mut counters = Counters::default();
            *if which == 2 {
                &mut counters.shuffle_read_bytes
            } else {
                &mut counters.input_bytes
            } = Bytes((bytes * night.data / 24.0) as u64);
            let attempt = Attempt {
                outcome: Outcome::Succeeded,
                host: Some(0),
                executor: Some(0),
                started,
                finished,
                ..Attempt::unstarted()
            };
            let work = Work { overhead: Seconds(time), ..Work::idle(PhaseOrigin::Mapped) };
            Task { index, attempts: vec![attempt], work: Some(work), counters, agent: None }
        };
        let mut stage = Stage::new(TaskKind::General, Vec::new(), (0..24).map(task).collect());
        stage.name = Some(format!("save at Etl.scala:{}", 10 + day));
        stage.spark.id = Some(100 * place as i64 + which as i64);
        job.stages.push(stage);
        clock = free.into_iter().fold(0.0, f64::max);
    }
    job.hosts = vec![Host { name: "worker".into(), rack: None }];
    job.executors = vec![Executor {
        peaks: Default::default(),
        host: 0,
        cores: night.cores as u32,
        profile: 0,
        pool: None,
        added: at(night.queued_s),
        removed: None,
    }];
    job.settings.insert("spark.sql.shuffle.partitions".into(), night.partitions.into());
    job.name = Some(format!("etl-{}", 20_260_000 + day));
    (job.status, job.submitted, job.finished) = (Status::Succeeded, at(0.0), at(clock));
    Run::of(&job)
}

fn varying(day: i64, night: Night, random: &mut impl Rng) -> Run {
    run(day, Night { data: random.random_range(0.5..1.5), ..night }, random)
}

const USUAL_TERMS: Terms = Terms { criteria: Criteria::DEFAULT, deadline: None, accepted: &[] };

fn check(tonight: Run, earlier: &[Run], terms: &Terms) -> Watch {
    watch(&Tonight { runs: vec![tonight], ..Tonight::default() }, earlier, terms)
}

/// The shares of 1,000 nights with an alarm: without a slowdown, and with one of 25%.
fn alarms(baseline: i64, noise: f64) -> [f64; 2] {
    let (mut random, mut alarms) = (seeded(baseline as u64), [0.0; 2]);
    for _ in 0..1000 {
        let usual = Night { noise, ..USUAL };
        let earlier = Vec::from_iter((0..baseline).map(|day| varying(day, usual, &mut random)));
        for (share, slowdown) in alarms.iter_mut().zip([1.0, 1.25]) {
            let tonight =
                varying(baseline, Night { slowdowns: [slowdown; 3], ..usual }, &mut random);
            let verdict = check(tonight, &earlier, &USUAL_TERMS).verdict;
            *share += f64::from(verdict == Verdict::Regression) / 1000.0;
        }
    }
    alarms
}

#[test]
fn with_data_that_varies_by_half_false_alarms_are_rare_and_slowdowns_are_found() {
    let [false_alarms, found] = alarms(20, 0.04);
    assert!(false_alarms <= 0.01 && found >= 0.95, "{false_alarms} {found}");
}

#[test]
#[ignore = "prints the table in docs/methods/watching.md"]
fn alarms_by_baseline_and_noise() {
    for baseline in [5, 20, 60] {
        for noise in [0.02, 0.04, 0.08] {
            let [false_alarms, found] = alarms(baseline, noise);
            println!(
                "{baseline} runs, noise {noise}: {false_alarms:.3} false alarms, {found:.3} found"
            );
            assert!(found > false_alarms);
        }
    }
}

fn judged(tonight: Night) -> Judgement {
    let random = &mut seeded(1);
    let earlier = Vec::from_iter((0..20).map(|day| varying(day, USUAL, random)));
    let tonight = run(20, Night { noise: 0.0, ..tonight }, random);
    check(tonight, &earlier, &USUAL_TERMS).jobs.remove(0).judgement
}

#[test]
fn each_cause_is_told_from_the_others() {
    use {Cause::*, Verdict::*};
    for (night, verdict, cause) in [
        (Night { data: 0.7, ..USUAL }, Pass, None),
        (Night { data: 2.5, ..USUAL }, Pass, Some(MoreData)),
        (Night { cores: 4, ..USUAL }, Pass, Some(Cluster)),
        (Night { queued_s: 600.0, ..USUAL }, Pass, Some(Cluster)),
        (Night { driver_s: 600.0, ..USUAL }, Regression, Some(CodeOrHardware)),
        (
            Night { data: 2.0, cores: 4, slowdowns: [1.4; 3], ..USUAL },
            Regression,
            Some(CodeOrHardware),
        ),
        (
            Night { partitions: "8", slowdowns: [1.0, 1.0, 2.0], ..USUAL },
            Regression,
            Some(Settings),
        ),
        (Night { partitions: "8", data: 0.7, ..USUAL }, Pass, None),
    ] {
        let found = judged(night);
        assert_eq!((found.verdict, found.cause), (verdict, cause), "{}", found.reason);
        assert_eq!(found.changed_settings.len(), usize::from(night.partitions != "200"));
    }
}

#[test]
fn a_setting_that_is_only_spelt_otherwise_has_not_changed() {
    let random = &mut seeded(1);
    for (was, is, changes) in [
        ("2g", "2048m", 0),
        ("1", "1.0", 0),
        ("true", "TRUE", 0),
        ("0.2", "0.3", 1),
        ("2g", "2m", 1),
    ] {
        let mut with = |partitions, day| run(day, Night { partitions, ..USUAL }, random);
        let (earlier, tonight) = ([0, 1, 2].map(|day| with(was, day)), with(is, 3));
        let found = check(tonight, &earlier, &USUAL_TERMS).jobs.remove(0).judgement;
        assert_eq!(found.changed_settings.len(), changes, "{was} {is}");
    }
}

#[test]
fn the_stage_that_got_slower_is_named_whatever_its_number() {
    for (which, slowdowns) in
        [[2.0, 1.0, 1.0], [1.0, 4.0, 1.0], [1.0, 1.0, 2.0]].into_iter().enumerate()
    {
        let stage = judged(Night { slowdowns, ..USUAL }).stage.unwrap();
        assert!(stage.contains(&format!("{which} (save")), "{which}: {stage}");
    }
}

#[test]
fn an_earlier_slow_night_does_not_vouch_for_tonight() {
    let (random, slow) = (&mut seeded(2), Night { slowdowns: [1.5; 3], ..USUAL });
    let earlier =
        Vec::from_iter((0..12).map(|day| varying(day, if day < 9 { USUAL } else { slow }, random)));
    let found = check(run(12, slow, random), &earlier, &USUAL_TERMS);
    assert_eq!(found.verdict, Verdict::Regression, "{}", found.reason);
}

#[test]
fn the_first_missed_deadline_falls_in_its_interval_nine_times_in_ten() {
    let (random, deadline, mut inside) = (&mut seeded(3), Seconds(600.0), 0);
    for _ in 0..100 {
        let mut nights = (0..).map(|day| {
            let data = (0.008 * day as f64).exp() * random.random_range(0.9..1.1);
            run(day, Night { data, ..USUAL }, random)
        });
        let past = Vec::from_iter(nights.by_ref().take(41));
        let miss = nights.find(|run| run.duration > Some(deadline)).unwrap().submitted.unwrap();
        let miss = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::from_millisecond(miss.0).unwrap())
            .date();
        let found =
            check(past[40].clone(), &past, &Terms { deadline: Some(deadline), ..USUAL_TERMS });
        let trend = found.jobs[0].judgement.trend.as_ref().unwrap();
        inside += usize::from(
            trend.earliest_miss.unwrap() <= miss && trend.latest_miss.is_none_or(|it| miss <= it),
        );
    }
    assert!((82..=98).contains(&inside), "{inside}");
}

/// Ten usual runs, and then so many of another kind, of which the last is tonight's.
fn after_a_change(changed: Night, runs: i64, seed: u64, terms: &Terms) -> Watch {
    let random = &mut seeded(seed);
    let night = |day| varying(day, if day < 10 { USUAL } else { changed }, random);
    let mut all = Vec::from_iter((0..10 + runs).map(night));
    check(all.pop().unwrap(), &all, terms)
}

#[test]
fn a_regression_stays_one_however_long_it_lasts() {
    for changed in [Night { slowdowns: [1.4; 3], ..USUAL }, Night { driver_s: 600.0, ..USUAL }] {
        for (seed, runs) in (0..).zip([2, 3, 5, 9, 12, 25, 61, 150]) {
            let found = after_a_change(changed, runs, seed, &USUAL_TERMS);
            assert_eq!(found.verdict, Verdict::Regression, "{runs}: {}", found.reason);
            let is_named = found.jobs[0].accept.as_deref() == Some("application_1_10");
            assert!(is_named || runs < 5, "{runs}: {:?}", found.jobs[0].accept);
        }
    }
}

#[test]
fn an_accepted_regression_is_the_new_normal() {
    for text in ["application_1_10", "2026-01-11"] {
        let terms = Terms { accepted: &[text.parse().unwrap()], ..USUAL_TERMS };
        let found = after_a_change(Night { slowdowns: [1.4; 3], ..USUAL }, 9, 1, &terms);
        assert_eq!((found.verdict, found.jobs[0].baseline_runs), (Verdict::Pass, 8), "{text}");
        assert_eq!(found.warnings, []);
    }
}

#[test]
fn a_change_that_is_no_regression_joins_the_baseline() {
    for changed in [Night { slowdowns: [0.6; 3], ..USUAL }, Night { cores: 4, ..USUAL }] {
        let found = after_a_change(changed, 31, 1, &USUAL_TERMS);
        assert_eq!((found.verdict, found.jobs[0].baseline_runs), (Verdict::Pass, 40));
    }
}

#[test]
fn a_job_is_missing_only_on_a_day_and_after_an_hour_at_which_it_runs() {
    const HOUR_MS: i64 = 3_600_000;
    type Calendar = fn(i64) -> bool;
    // Each has its name, its hour, and the days on which it runs.
    let jobs: [(&str, i64, Calendar); 6] = [
        ("first", 0, |_| true),
        ("daily", 2, |_| true),
        ("late", 9, |_| true),
        ("weekdays", 3, |day| day % 7 < 5),
        ("weekly", 4, |day| day % 7 == 5),
        ("retired", 5, |day| day < 10),
    ];
    let model = run(0, USUAL, &mut seeded(1));
    let mut runs = Vec::new();
    for day in 0..29 {
        for (name, hour, _) in jobs.iter().filter(|(_, _, runs_on)| runs_on(day)) {
            let job = Job { name: Some((*name).to_owned()), ..Job::new("", Engine::Spark) };
            let submitted = Some(EpochMillis(FIRST_NIGHT + day * DAY_MS + hour * HOUR_MS));
            let id = format!("{name}-{day}");
            runs.push(Run { id, job: job.recurring(), submitted, ..model.clone() });
        }
    }
    for (day, hour, expected) in [
        (25, 12, &["daily", "late", "weekdays"][..]),
        (25, 6, &["daily", "weekdays"]),
        (26, 6, &["daily", "weekly"]),
        (27, 6, &["daily"]),
        (27, 1, &[]),
    ] {
        let first = runs.iter().position(|run| run.id == format!("first-{day}")).unwrap();
        let now = EpochMillis(FIRST_NIGHT + day * DAY_MS + hour * HOUR_MS);
        for since in [None, runs[first].submitted] {
            let period = Some(Period { since, until: None, now });
            let tonight = Tonight { runs: vec![runs[first].clone()], unread: Vec::new(), period };
            let found = watch(&tonight, &runs[..first], &USUAL_TERMS);
            let names = Vec::from_iter(found.missing.iter().map(|job| job.name.as_str()));
            assert_eq!(names, expected, "day {day}, hour {hour}");
            assert_eq!(found.verdict == Verdict::Pass, expected.is_empty());
        }
    }
}

#[test]
#[ignore = "prints the second table in docs/methods/watching.md"]
fn alarms_by_the_age_of_a_slowdown() {
    for runs in [1, 2, 8, 30, 100] {
        let changed = Night { slowdowns: [1.25; 3], ..USUAL };
        let verdicts =
            (0..200).map(|seed| after_a_change(changed, runs, seed, &USUAL_TERMS).verdict);
        let found = verdicts.filter(|verdict| *verdict == Verdict::Regression).count();
        println!("night {runs} of a slowdown: {found} of 200 found");
        assert!(found > 100);
    }
}
