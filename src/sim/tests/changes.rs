//! More data, other reduces, another run.

use super::*;

#[test]
fn more_data_makes_more_maps_and_larger_reduces_with_their_skew() {
    let mut job = job(slots(1), &[10.0, 20.0], &[3.0, 12.0]);
    job.stages[1].fixed = Demand::of_work(Seconds(2.0));
    what_if::scale_data(&mut job, 3.0);
    let works =
        |stage: &StagePlan| stage.tasks.iter().map(|it| it.demand.work.0).collect::<Vec<_>>();
    assert_eq!(works(&job.stages[0]), [10.0, 10.0, 10.0, 20.0, 20.0, 20.0]);
    assert_eq!(works(&job.stages[1]), [5.0, 32.0]);
}

#[test]
fn more_reduces_spread_even_work_but_not_one_hot_key() {
    let longest_of_100 = |reduces: &[f64], seed| {
        let mut job = job(slots(1), &[1.0], reduces);
        what_if::set_reduces(&mut job, 100, &mut crate::stats::seeded(seed));
        assert!((job.stages[1].demand().work.0 - reduces.iter().sum::<f64>()).abs() < 1e-6);
        job.stages[1].longest().0
    };
    assert!((longest_of_100(&[10.0; 20], 0) - 2.0).abs() < 1e-9);
    let hot: Vec<f64> = [500.0].into_iter().chain([10.0; 19]).collect();
    assert!((0..20).filter(|&seed| longest_of_100(&hot, seed) > 490.0).count() >= 15);
}

#[test]
fn no_number_of_reduces_splits_a_counted_key() {
    let mut job = job(slots(1), &[1.0], &[30.0, 60.0]);
    job.stages[1].tasks_mut()[0].keys = 1;
    job.stages[1].tasks_mut()[1].keys = 2;
    what_if::set_reduces(&mut job, 1000, &mut crate::stats::seeded(1));
    let busy = job.stages[1].tasks.iter().map(|it| it.demand.work.0).filter(|&work| work > 1e-6);
    let busy: Vec<f64> = busy.collect();
    // Partitions in proportion to their keys show that the keys are alike.
    assert!(busy.len() == 3 && busy.iter().all(|work| (work - 30.0).abs() < 3.0), "{busy:?}");
}

#[test]
fn half_as_many_reduces_each_get_two_whole_partitions() {
    let mut job = job(slots(1), &[1.0], &[80.0, 10.0, 40.0, 20.0]);
    what_if::set_reduces(&mut job, 2, &mut crate::stats::seeded(1));
    let works: Vec<f64> = job.stages[1].tasks.iter().map(|it| it.demand.work.0.round()).collect();
    assert_eq!(works, [120.0, 30.0]);
}

#[test]
fn another_run_fails_as_often_but_in_other_tasks() {
    let mut job = job(slots(1), &[10.0; 1000], &[]);
    job.stages[0].tasks_mut()[..100]
        .iter_mut()
        .for_each(|task| task.mishaps = mishaps(&[0.5], None));
    what_if::vary_tasks(&mut job, &mut crate::stats::seeded(1));
    let failing = |tasks: &[TaskPlan]| tasks.iter().filter(|it| it.mishaps.is_some()).count();
    let tasks = &job.stages[0].tasks;
    assert!((70..130).contains(&failing(tasks)) && failing(&tasks[..100]) < 30);
}
