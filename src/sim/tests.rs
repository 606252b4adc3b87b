//! Hand-worked cases, and properties of random plans.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::trace::{Fabric, TaskKind};
use crate::units::{ByteRate, Bytes, Seconds};

fn stage(kind: TaskKind, room: Room, works: &[f64]) -> StagePlan {
    let task = |&work: &f64| TaskPlan {
        demand: Demand::of_work(Seconds(work)),
        size: work,
        ..TaskPlan::default()
    };
    StagePlan::new(kind, room, works.iter().map(task).collect())
}

fn job([map_room, reduce_room]: [Room; 2], maps: &[f64], reduces: &[f64]) -> JobPlan {
    let mut stages = vec![stage(TaskKind::Map, map_room, maps)];
    if !reduces.is_empty() {
        stages.push(StagePlan { after: vec![0], ..stage(TaskKind::Reduce, reduce_room, reduces) });
    }
    JobPlan { stages, slow_start: 1.0, ramp_up_limit: 0.5, ..JobPlan::default() }
}

fn slots(map: u32, reduce: u32) -> [Room; 2] {
    [Room::one_of(map), Room::reduce_slot(reduce)]
}

fn pool(containers: u32) -> [Room; 2] {
    [Room::one_of(containers); 2]
}

fn nodes(nodes: u32) -> Cluster {
    Cluster { nodes, ..Cluster::default() }
}

/// Rounded to milliseconds.
fn finishes(plan: &Plan, cluster: &Cluster) -> Vec<f64> {
    let spans = replay(plan, cluster, 1).unwrap().spans;
    spans.iter().map(|span| span.1.millis().round() / 1000.0).collect()
}

fn mishaps(failures: &[f64], backup: Option<Backup>) -> Option<Box<Mishaps>> {
    Some(Box::new(Mishaps { failures: failures.to_vec(), backup }))
}

#[test]
fn tasks_take_slots_in_order_and_reduces_follow_the_last_map() {
    // Maps: 4 then 5 on one slot, 3 then 2 on the other. Reduces: 6, and 1 then 2.
    let plan = [job(slots(1, 1), &[4.0, 3.0, 2.0, 5.0], &[6.0, 1.0, 2.0])];
    assert_eq!(finishes(&plan, &nodes(2)), [15.0]);
    assert_eq!(bounds(&plan[0], &nodes(2)), Bounds { lower: Seconds(11.5), upper: Seconds(19.25) });
}

#[test]
fn the_timeline_has_every_attempt_from_its_start_to_its_end() {
    let mut plan = [job(slots(1, 1), &[4.0, 3.0, 2.0], &[6.0])];
    plan[0].stages[0].tasks[2].mishaps = mishaps(&[0.5], None);
    let spans = timeline(&plan, &nodes(1), 1).unwrap();
    let times: Vec<_> = spans.iter().map(|it| (it.start.0, it.end.0)).collect();
    assert_eq!(times, [(0.0, 4.0), (4.0, 7.0), (7.0, 8.0), (8.0, 10.0), (10.0, 16.0)]);
    assert_eq!(spans[4].kind, TaskKind::Reduce);
}

#[test]
fn the_next_job_maps_while_this_one_reduces() {
    let plan = [job(slots(2, 1), &[10.0; 3], &[30.0]), job(slots(2, 1), &[10.0; 2], &[5.0])];
    assert_eq!(finishes(&plan, &nodes(1)), [50.0, 55.0]);
}

#[test]
fn schedulers_divide_the_cluster_differently() {
    let in_queue = |queue| JobPlan { queue, ..job(pool(4), &[10.0; 12], &[]) };
    let under =
        |scheduler, queues: &[f64]| Cluster { scheduler, queues: queues.to_vec(), ..nodes(1) };
    let (together, apart) = ([in_queue(0), in_queue(0)], [in_queue(0), in_queue(1)]);
    assert_eq!(finishes(&apart, &under(Scheduler::Fifo, &[1.0, 3.0])), [30.0, 60.0]);
    assert_eq!(finishes(&together, &under(Scheduler::Fair, &[1.0])), [60.0, 60.0]);
    assert_eq!(finishes(&together, &under(Scheduler::Capacity, &[1.0])), [30.0, 60.0]);
    assert_eq!(finishes(&apart, &under(Scheduler::Capacity, &[1.0, 3.0])), [60.0, 40.0]);
}

#[test]
fn the_master_holds_a_container_and_may_leave_no_room() {
    let with_master = |containers| {
        [JobPlan { master: Room::one_of(containers), ..job(pool(containers), &[10.0; 4], &[]) }]
    };
    assert_eq!(finishes(&with_master(2), &nodes(2)), [20.0]);
    assert_eq!(replay(&with_master(1), &nodes(1), 1).err(), Some(0));
}

#[test]
fn vcores_limit_containers_as_memory_does() {
    let room = Room { vcores: Room::WHOLE / 2, ..Room::one_of(8) };
    assert_eq!(finishes(&[job([room; 2], &[10.0; 4], &[])], &nodes(1)), [20.0]);
}

#[test]
fn an_early_reduce_hides_its_shuffle_but_keeps_a_container_from_the_maps() {
    let with = |slow_start, fetch| {
        let mut job = JobPlan { slow_start, ..job(pool(2), &[10.0; 8], &[5.0]) };
        job.stages[1].tasks[0].demand.fetch = Seconds(fetch);
        finishes(&[job], &nodes(1))[0]
    };
    assert_eq!(with(1.0, 0.0), 45.0);
    // Asked for at 20 s, when half the maps are done, it has one of the containers from 30 s.
    assert_eq!(with(0.05, 0.0), 55.0);
    // Only the last map's eighth of the shuffle is left when that map ends.
    assert_eq!((with(1.0, 16.0), with(0.05, 16.0)), (61.0, 57.0));
}

#[test]
fn a_waiting_reduce_is_preempted_for_a_map_that_must_run_again() {
    let mut job = JobPlan { slow_start: 0.05, ..job(pool(2), &[1.0, 10.0], &[5.0, 5.0]) };
    job.stages[0].tasks[1].mishaps = mishaps(&[0.5], None);
    let replay = replay(&[job], &nodes(1), 1).unwrap();
    // Four tasks, one failure and one pre-empted reduce.
    assert_eq!((replay.spans[0].1, replay.task_events), (Seconds(20.0), 12));
}

#[test]
fn a_backup_saves_a_straggler_only_if_there_is_room_for_it() {
    let mut plan = [job(pool(1), &[10.0], &[])];
    plan[0].stages[0].tasks[0].mishaps =
        mishaps(&[], Some(Backup { after: 1.5, first_needs: 4.0 }));
    assert_eq!((finishes(&plan, &nodes(2)), finishes(&plan, &nodes(1))), (vec![25.0], vec![40.0]));
}

#[test]
fn tasks_share_a_crowded_node() {
    let mut plan = [job(pool(4), &[10.0; 4], &[])];
    plan[0].stages[0].cpu_load = 0.5;
    let expected = |together: f64| (10_000.0 * slowdown(0.5 * together)).round() / 1000.0;
    assert_eq!(
        (finishes(&plan, &nodes(1))[0], finishes(&plan, &nodes(4))[0]),
        (expected(4.0), expected(1.0))
    );
    plan[0].stages[0].disk_bytes = Bytes(4_000_000_000);
    assert_eq!(finishes(&plan, &Cluster { disk_rate: Some(ByteRate(1e8)), ..nodes(1) }), [40.0]);
}

#[test]
fn the_narrowest_of_link_uplink_and_bisection_limits_the_shuffle() {
    let mut plan = [job(slots(1, 1), &[0.0], &[0.0; 10])];
    plan[0].stages[1].tasks.iter_mut().for_each(|task| task.demand.fetch = Seconds(1.0));
    plan[0].stages[1].shuffle_bytes = Bytes(10_000_000_000);
    let on = |fabric| {
        finishes(&plan, &Cluster { network_rate: Some(ByteRate(1e8)), fabric, ..nodes(10) })[0]
    };
    assert_eq!(on(Fabric::default()), 9.0);
    // Each of two racks takes in 2.5 GB through a fifth of its five links.
    assert_eq!(
        on(Fabric { nodes_per_rack: Some(5), oversubscription: Some(5.0), bisection: None }),
        25.0
    );
    assert_eq!(on(Fabric { bisection: Some(ByteRate(1e8)), ..Fabric::default() }), 50.0);
}

#[test]
fn static_executors_keep_their_room_and_dynamic_ones_give_it_up() {
    let finish_beside = |idle_timeout| {
        let mut spark = job(pool(1), &[10.0; 4], &[]);
        let later = stage(TaskKind::Map, Room::one_of(1), &[10.0]);
        spark.stages.push(StagePlan { after: vec![0], delay: Seconds(100.0), ..later });
        spark.executors =
            Some(ExecutorPlan { room: Room::one_of(1), cores: 2, most: None, idle_timeout });
        finishes(
            &[spark, JobPlan { arrival: Seconds(1.0), ..job(pool(1), &[7.0], &[]) }],
            &nodes(2),
        )
    };
    assert_eq!(finish_beside(None), [120.0, 127.0]);
    assert_eq!(finish_beside(Some(Seconds(5.0))), [120.0, 22.0]);
}

#[test]
fn more_data_makes_more_maps_and_larger_reduces_with_their_skew() {
    let mut job = job(slots(1, 1), &[10.0, 20.0], &[3.0, 12.0]);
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
        let mut job = job(slots(1, 1), &[1.0], reduces);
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
    let mut job = job(slots(1, 1), &[1.0], &[30.0, 60.0]);
    job.stages[1].tasks[0].keys = 1;
    job.stages[1].tasks[1].keys = 2;
    what_if::set_reduces(&mut job, 1000, &mut crate::stats::seeded(1));
    let busy = job.stages[1].tasks.iter().map(|it| it.demand.work.0).filter(|&work| work > 1e-6);
    let busy: Vec<f64> = busy.collect();
    // Partitions in proportion to their keys show that the keys are alike.
    assert!(busy.len() == 3 && busy.iter().all(|work| (work - 30.0).abs() < 3.0), "{busy:?}");
}

#[test]
fn half_as_many_reduces_each_get_two_whole_partitions() {
    let mut job = job(slots(1, 1), &[1.0], &[80.0, 10.0, 40.0, 20.0]);
    what_if::set_reduces(&mut job, 2, &mut crate::stats::seeded(1));
    let works: Vec<f64> = job.stages[1].tasks.iter().map(|it| it.demand.work.0.round()).collect();
    assert_eq!(works, [120.0, 30.0]);
}

#[test]
fn another_run_fails_as_often_but_in_other_tasks() {
    let mut job = job(slots(1, 1), &[10.0; 1000], &[]);
    job.stages[0].tasks[..100].iter_mut().for_each(|task| task.mishaps = mishaps(&[0.5], None));
    what_if::vary_tasks(&mut job, &mut crate::stats::seeded(1));
    let failing = |tasks: &[TaskPlan]| tasks.iter().filter(|it| it.mishaps.is_some()).count();
    let tasks = &job.stages[0].tasks;
    assert!((70..130).contains(&failing(tasks)) && failing(&tasks[..100]) < 30);
}

/// Jobs with every feature that could make a replay stall.
fn awkward_job() -> impl Strategy<Value = JobPlan> {
    let works = |count| prop::collection::vec(0.0..30.0, count);
    let sizes = (1..5_u32, 1..5_u32, 2..9_u32);
    let ways = (0.0..=1.0, 0.0..1.5, 0.0..60.0, 0..3_u32, 0..5_usize);
    (works(1..25), works(0..9), sizes, ways).prop_map(|(maps, reduces, sizes, ways)| {
        let (slow_start, cpu_load, arrival, queue, kind) = ways;
        let rooms = [sizes.0, sizes.1].map(Room::one_of);
        let mut job = job(rooms, &maps, if kind < 2 { &[] } else { &reduces });
        for stage in &mut job.stages {
            stage.cpu_load = cpu_load;
            for (index, task) in stage.tasks.iter_mut().enumerate() {
                let backup =
                    (index % 4 == 1).then_some(Backup { after: 0.3, first_needs: 1.0 + cpu_load });
                task.mishaps = mishaps(&[0.7, 0.2][..index % 5 / 2], backup);
                task.demand.fetch = task.demand.work * f64::from(stage.kind == TaskKind::Reduce);
            }
        }
        let idle_timeout = (kind == 1).then_some(Seconds(3.0));
        let executors = (kind < 2).then_some(ExecutorPlan {
            room: rooms[0],
            cores: 3,
            most: None,
            idle_timeout,
        });
        JobPlan {
            slow_start,
            arrival: Seconds(arrival),
            queue,
            master: Room::one_of(sizes.2),
            executors,
            ..job
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: 500, ..Default::default() })]

    #[test]
    fn slot_replay_is_greedy_and_lies_between_the_bounds(
        maps in prop::collection::vec(0..50_u8, 1..60),
        reduces in prop::collection::vec(0..50_u8, 0..20),
        (count, map_slots, reduce_slots) in (1..6_u32, 1..4_u32, 1..4_u32),
    ) {
        let [maps, reduces] = [maps, reduces].map(|it| it.into_iter().map(f64::from).collect::<Vec<_>>());
        let greedy = |works: &[f64], slots: u32| {
            let mut free = vec![0.0; (slots * count) as usize];
            works.iter().for_each(|work| *free.iter_mut().min_by(|a, b| f64::total_cmp(a, b)).unwrap() += work);
            free.into_iter().fold(0.0, f64::max)
        };
        let plan = [job(slots(map_slots, reduce_slots), &maps, &reduces)];
        let time = finishes(&plan, &nodes(count))[0];
        prop_assert_eq!(time, greedy(&maps, map_slots) + greedy(&reduces, reduce_slots));
        let Bounds { lower, upper } = bounds(&plan[0], &nodes(count));
        prop_assert!(lower.0 - 1e-9 <= time && time <= upper.0 + 1e-9, "{lower} {time} {upper}");
    }

    /// The timeline takes every slot through the scheduler, and the replay passes most straight on.
    #[test]
    fn passing_slots_on_changes_no_jobs_time(
        works in prop::collection::vec((prop::collection::vec(1.0..50.0, 1..30), prop::collection::vec(1.0..50.0, 0..12)), 1..6),
        (count, slow_start) in (1..5_u32, 0.0..=1.0),
    ) {
        let plan: Vec<_> = works.iter().map(|(maps, reduces)| JobPlan { slow_start, ..job(slots(2, 1), maps, reduces) }).collect();
        let attempts = timeline(&plan, &nodes(count), 1).unwrap();
        for (job, (_, finish)) in (0..).zip(replay(&plan, &nodes(count), 1).unwrap().spans) {
            let ends = attempts.iter().filter(|it| it.job == job).map(|it| it.end);
            prop_assert_eq!(ends.fold(Seconds::ZERO, Seconds::max), finish);
        }
    }

    #[test]
    fn yarn_finishes_every_job_and_none_sooner_than_its_lower_bound(
        plan in prop::collection::vec(awkward_job(), 1..6),
        count in 2..6_u32,
        scheduler in prop::sample::select(vec![Scheduler::Fifo, Scheduler::Fair, Scheduler::Capacity]),
        heartbeat in prop::sample::select(vec![0.0, 1.0]),
    ) {
        let cluster = Cluster { scheduler, queues: vec![1.0, 2.0, 5.0], heartbeat: Seconds(heartbeat), ..nodes(count) };
        let spans = replay(&plan, &cluster, 3).map(|it| it.spans);
        prop_assert!(spans.is_ok(), "job {spans:?} never finished");
        for (job, (submitted, finished)) in plan.iter().zip(spans.unwrap()) {
            prop_assert!((finished - submitted).0 + 1e-4 >= bounds(job, &cluster).lower.0);
        }
        let (submitted, finished) = replay(&plan[..1], &cluster, 3).unwrap().spans[0];
        prop_assert!((finished - submitted).0 <= bounds(&plan[0], &cluster).upper.0 + 1e-4);
    }
}
