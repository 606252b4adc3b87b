//! Nodes of several types, which join and leave.

use super::*;

fn with_group(group: NodeGroup) -> Cluster {
    let mut cluster = nodes(1);
    cluster.groups.push(NodeGroup { count: 1, ..group });
    cluster
}

#[test]
fn each_type_of_node_has_its_own_room_and_speed() {
    let mut plan = [job(pool(1), &[10.0; 10], &[])];
    plan[0].stages[0].speeds.push(StageSpeed { time: 0.5, ..StageSpeed::default() });
    let mut cluster = with_group(NodeGroup { node_type: 1, ..NodeGroup::default() });
    cluster.types.push(NodeType { capacity: NODE.capacity.plus(NODE.capacity), ..NODE });
    // In 20 s the first node runs two tasks, and the second runs four in each of its two places.
    assert_eq!(finishes(&plan, &cluster), [20.0]);
}

#[test]
fn a_node_takes_tasks_from_when_it_joins() {
    let cluster = with_group(NodeGroup { joins: Seconds(25.0), ..NodeGroup::default() });
    assert_eq!(finishes(&[job(pool(1), &[10.0; 6], &[])], &cluster), [45.0]);
}

#[test]
fn the_task_on_a_node_that_leaves_runs_again_under_every_engine() {
    let cluster = with_group(NodeGroup { leaves: Some(Seconds(15.0)), ..NodeGroup::default() });
    let tasks = [10.0; 6];
    let plans = [
        job(pool(1), &tasks, &[]),
        spark::application(one_of(1), 1, &[&tasks]),
        tez::dag(one_of(1), &[&tasks], (1.0, 1.0), Some(5.0)),
    ];
    for plan in plans {
        // It finishes one task, and the other node runs five.
        assert_eq!(finishes(&[plan], &cluster), [50.0]);
    }
}

#[test]
fn only_nodes_with_a_gpu_hold_a_container_that_needs_one() {
    let custom = [1, 0, 0, 0];
    let mut cluster = with_group(NodeGroup { node_type: 1, ..NodeGroup::default() });
    cluster.types.push(NodeType { capacity: Resources { custom, ..NODE.capacity }, ..NODE });
    let plan = job([Resources { custom, ..one_of(4) }; 2], &[10.0; 3], &[]);
    assert_eq!(finishes(&[plan], &cluster), [30.0]);
}
