//! Properties of random plans.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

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
