//! The simulator against results that are known exactly.

use serde_json::Value;

use crate::{fixed, model, named, random, station};

fn simulated(parts: &[String]) -> Value {
    model(parts).json("lqn simulate m.lqnx --precision 0.03")
}

/// The exact value lies within the simulator's own interval, which is not a wide one. A 95% interval
/// rightly misses one of these thirty figures or two, so each is widened to about 99%.
#[track_caller]
fn assert_covers(subject: &Value, figure: &str, exact: f64) {
    let [low, high] =
        ["low", "high"].map(|end| subject[format!("{figure}_{end}")].as_f64().unwrap());
    let slack = 0.22 * (high - low);
    assert!(
        low - slack <= exact && exact <= high + slack,
        "{figure}: {exact} is outside {low} to {high}"
    );
    assert!(high - low <= 0.1 * exact, "{figure}: {low} to {high} says little");
}

fn open(processor: &str, task: &str, rate: f64, variation: f64) -> Value {
    let arrivals = format!("open-arrival-rate='{rate}'");
    simulated(&[station("s", processor, task, &arrivals, &[random(1.0, variation)])])
}

#[test]
fn m_m_1() {
    let results = open("", "", 0.5, 1.0);
    assert_covers(named(&results, "entries", "s"), "latency", 2.0);
    assert_covers(named(&results, "tasks", "s"), "utilization", 0.5);
}

#[test]
fn m_m_c_by_threads_or_by_cores() {
    // Erlang's C formula gives 4/9 for three servers and a load of two.
    for (processor, task) in
        [("scheduling='inf'", "multiplicity='3'"), ("multiplicity='3'", "scheduling='inf'")]
    {
        assert_covers(
            named(&open(processor, task, 2.0, 1.0), "entries", "s"),
            "latency",
            1.0 + 4.0 / 9.0,
        );
    }
}

#[test]
fn m_g_1_queues_by_its_variation_unless_it_is_shared() {
    for variation in [0.0, 0.5, 3.0] {
        let shared = open("scheduling='ps'", "scheduling='inf'", 0.5, variation);
        assert_covers(named(&shared, "entries", "s"), "latency", 2.0);
        let pollaczek_khinchine = 1.0 + (1.0 + variation) / 2.0;
        assert_covers(
            named(&open("", "", 0.5, variation), "entries", "s"),
            "latency",
            pollaczek_khinchine,
        );
    }
}

#[test]
fn long_turns_are_taken_one_by_one() {
    // A turn longer than any demand is FCFS, which for M/D/1 is not the 2.0 of even sharing.
    let results = open("scheduling='ps' quantum='5'", "scheduling='inf'", 0.5, 0.0);
    assert_covers(named(&results, "entries", "s"), "latency", 1.5);
    let results = open("scheduling='ps' quantum='0.25'", "scheduling='inf'", 0.5, 1.0);
    assert_covers(named(&results, "entries", "s"), "latency", 2.0);
}

#[test]
fn priorities_follow_cobham() {
    let classes = |scheduling: &str| {
        let class = |name: &str, priority: u32| {
            format!(
                "<task name='{name}' scheduling='inf' priority='{priority}'><entry name='{name}' \
                 open-arrival-rate='0.25'><entry-phase-activities>{}</entry-phase-activities>\
                 </entry></task>",
                random(1.0, 1.0)
            )
        };
        let tasks = class("low", 0) + &class("high", 1);
        simulated(&[format!("<processor name='p' scheduling='{scheduling}'>{tasks}</processor>")])
    };
    for (scheduling, high, low) in [("pri", 4.0 / 3.0, 8.0 / 3.0), ("hol", 5.0 / 3.0, 7.0 / 3.0)] {
        let results = classes(scheduling);
        assert_covers(named(&results, "entries", "high"), "latency", high);
        assert_covers(named(&results, "entries", "low"), "latency", low);
    }
}

#[test]
fn a_closed_network_agrees_with_mean_value_analysis() {
    let (clients, think, demands) = (6, 4.0, [1.0, 0.6]);
    let (mut queues, mut throughput) = ([0.0; 2], 0.0);
    for population in 1..=clients {
        let stays = [0, 1].map(|at| demands[at] * (1.0 + queues[at]));
        throughput = f64::from(population) / (think + stays[0] + stays[1]);
        queues = stays.map(|stay| stay * throughput);
    }
    let users = format!("scheduling='ref' multiplicity='{clients}' think-time='{think}'");
    let results = simulated(&[
        station("users", "scheduling='inf'", &users, "", &[fixed("a", 0.0, &["disk", "cpu"])]),
        station("disk", "", "", "", &[random(demands[0], 1.0)]),
        station("cpu", "scheduling='ps'", "scheduling='inf'", "", &[random(demands[1], 2.0)]),
    ]);
    assert_covers(named(&results, "tasks", "users"), "throughput", throughput);
    assert_covers(named(&results, "entries", "disk"), "latency", queues[0] / throughput);
    assert_eq!(results["bottleneck"]["name"], "disk");
}

/// A client that runs `start` (1), then `a` (2), `b` (3) and `c` (5) as `precedences` say.
fn graph(processor: &str, precedences: &[(&str, &str)]) -> Value {
    let list = |text: &str| {
        let (tag, names) = text.split_once(':').unwrap();
        let names: String = names.split(',').map(|it| format!("<activity name={it}/>")).collect();
        format!("<{tag}>{names}</{}>", tag.split(' ').next().unwrap())
    };
    let precedences: String = precedences
        .iter()
        .map(|(pre, post)| format!("<precedence>{}{}</precedence>", list(pre), list(post)))
        .collect();
    let activities = [("start", 1.0), ("a", 2.0), ("b", 3.0), ("c", 5.0), ("end", 0.0)];
    let activities = activities.map(|(name, demand)| fixed(name, demand, &[])).concat();
    let results = simulated(&[format!(
        "<processor name='p' {processor}><task name='t' scheduling='ref'><entry name='e' type='NONE'/>\
         <task-activities>{}{precedences}</task-activities></task></processor>",
        activities.replacen("name='start'", "name='start' bound-to-entry='e'", 1)
    )]);
    named(&results, "entries", "e").clone()
}

#[test]
fn a_deterministic_fork_and_join() {
    let fork = [("pre:'start'", "post-AND:'a','b','c'"), ("pre-AND:'a','b','c'", "post:'end'")];
    // On two shared cores, three branches run at 2/3 speed until the first ends at 3.
    for (processor, time) in
        [("scheduling='inf'", 6.0), ("", 11.0), ("scheduling='ps' multiplicity='2'", 7.0)]
    {
        let entry = graph(processor, &fork);
        crate::assert_near(&entry["service_time"], time, 1e-9);
        assert_covers(&entry, "throughput", 1.0 / time);
    }
}

#[test]
fn quorums_choices_and_loops() {
    let quorum = [("pre:'start'", "post-AND:'a','b'"), ("pre-AND quorum='1':'a','b'", "post:'c'")];
    assert_covers(&graph("scheduling='inf'", &quorum), "service_time", 8.0);
    let choice = [
        ("pre:'start'", "post-OR:'a' prob='0.25','b' prob='0.75'"),
        ("pre-OR:'a','b'", "post:'c'"),
    ];
    assert_covers(&graph("", &choice), "service_time", 8.75);
    let repeated = [("pre:'start'", "post-LOOP end='c':'a' count='2'"), ("pre:'a'", "post:'b'")];
    assert_covers(&graph("", &repeated), "service_time", 16.0);
}

#[test]
fn a_second_phase_holds_the_server_and_forwarding_frees_it() {
    let client = station("c", "", "scheduling='ref'", "", &[fixed("a", 0.0, &["s"])]);
    let results = simulated(&[
        client.clone(),
        station("s", "", "", "", &[fixed("a", 1.0, &[]), fixed("b", 2.0, &[])]),
    ]);
    assert_eq!(
        named(&results, "entries", "s")["phase_service_times"],
        serde_json::json!([1.0, 2.0, 0.0])
    );
    assert_covers(named(&results, "entries", "c"), "service_time", 3.0);

    let front = station("s", "", "", "", &[fixed("a", 1.0, &[])]).replace(
        "<entry-phase-activities>",
        "<forwarding dest='t' prob='0.5'/><entry-phase-activities>",
    );
    let results = simulated(&[client, front, station("t", "", "", "", &[fixed("a", 4.0, &[])])]);
    assert_covers(named(&results, "entries", "c"), "service_time", 3.0);
    assert_covers(named(&results, "entries", "s"), "service_time", 1.0);
}
