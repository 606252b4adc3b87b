//! An emulated cluster from its start to its end: bootstrap actions, then one step at a time.

use std::sync::{Arc, Weak};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::bucket::key_of;
use super::deadline::Node;
use super::hadoop::Hadoop;
use super::limits::{items, text};
use super::recorded;
use super::service::{Emr, Workers};

const TICK: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Step {
    pub id: String,
    pub config: Value,
    pub state: &'static str,
}

impl Step {
    pub fn is_active(&self) -> bool {
        ["PENDING", "RUNNING"].contains(&self.state)
    }

    fn described(&self) -> Value {
        json!({"Id": self.id, "Name": self.config["Name"], "Status": {"State": self.state}})
    }
}

pub struct Cluster {
    /// Its RunJobFlow request.
    pub order: Value,
    /// Whether it is somebody else's.
    pub foreign: bool,
    pub status: Value,
    pub steps: Vec<Step>,
    /// How many more listings leave it out.
    pub unlisted: u32,
    /// How many more looks find it terminating, once it is.
    pub lingering: u32,
    /// The leases that have jobs' data on it.
    pub littered_by: Vec<String>,
}

impl Cluster {
    pub fn new(order: &Value, foreign: bool, unlisted: u32) -> Self {
        let (order, status) = (order.clone(), json!({"State": "STARTING"}));
        Self {
            order,
            foreign,
            status,
            steps: Vec::new(),
            unlisted,
            lingering: 0,
            littered_by: Vec::new(),
        }
    }

    pub fn is_alive(&self) -> bool {
        !text(&self.status["State"]).starts_with("TERMINAT")
    }

    pub fn end(&mut self, status: Value) {
        if self.is_alive() {
            self.status = status;
        }
        self.steps.iter_mut().filter(|it| it.is_active()).for_each(|it| it.state = "CANCELLED");
    }

    /// Its status. A termination is seen at least once before it is over.
    pub fn observe(&mut self) -> Value {
        let seen = self.status.clone();
        if seen["State"] == "TERMINATING" {
            match self.lingering.checked_sub(1) {
                Some(left) => self.lingering = left,
                None => self.status["State"] = "TERMINATED".into(),
            }
        }
        seen
    }

    pub fn about_steps(&mut self, action: &str, body: &Value) -> Value {
        match action {
            "DescribeStep" => {
                let step = self.steps.iter().find(|step| step.id == text(&body["StepId"]));
                json!({"Step": step.unwrap().described()})
            }
            "ListSteps" => {
                let states = items(&body["StepStates"]);
                let wanted =
                    |step: &&Step| states.is_empty() || states.contains(&step.state.into());
                let newest_first = self.steps.iter().rev().filter(wanted).map(Step::described);
                json!({"Steps": newest_first.take(50).collect::<Vec<_>>()})
            }
            _ => {
                let named = |step: &&mut Step| items(&body["StepIds"]).contains(&json!(step.id));
                // A running step takes its time to stop.
                let pending =
                    self.steps.iter_mut().filter(named).filter(|it| it.state == "PENDING");
                pending.for_each(|step| step.state = "CANCELLED");
                json!({})
            }
        }
    }
}

fn failure(reason: &str, code: &str, message: &str) -> Value {
    json!({
        "State": "TERMINATED_WITH_ERRORS",
        "StateChangeReason": {"Code": reason, "Message": message},
        "ErrorDetails": [{"ErrorCode": code}],
    })
}

/// The emulator, while both it and the cluster are there.
fn alive(emr: &Weak<Emr>, id: &str) -> Option<Arc<Emr>> {
    emr.upgrade().filter(|emr| emr.region().clusters[id].is_alive())
}

fn with<T>(emr: &Emr, id: &str, change: impl FnOnce(&mut Cluster) -> T) -> T {
    change(emr.region().clusters.get_mut(id).unwrap())
}

pub fn live(weak: &Weak<Emr>, id: &str) {
    let Some((master, hadoop)) = alive(weak, id).and_then(|emr| boot(&emr, id)) else { return };
    while let Some(emr) = alive(weak, id) {
        if master.as_ref().is_some_and(Node::is_off) {
            return emr.end(id, failure("INSTANCE_FAILURE", "", "The master node was terminated."));
        }
        let step = with(&emr, id, |cluster| {
            let step = cluster.steps.iter_mut().find(|step| step.state == "PENDING")?;
            step.state = "RUNNING";
            Some(step.clone())
        });
        match step {
            Some(step) => perform(&emr, id, &step, hadoop.as_ref()),
            None => sleep(TICK),
        }
    }
}

fn boot(emr: &Emr, id: &str) -> Option<(Option<Node>, Option<Hadoop>)> {
    let (order, weather) = (with(emr, id, |it| it.order.clone()), emr.region().weather.clone());
    if let Some(code) = weather.shortages.get(text(&order["Instances"]["Ec2SubnetId"])) {
        if !code.is_empty() {
            emr.end(id, failure("INTERNAL_ERROR", code, "The instances could not be started."));
        }
        return None;
    }
    let mut master = None;
    for action in items(&order["BootstrapActions"]).iter().map(|it| &it["ScriptBootstrapAction"]) {
        let Some(script) = emr.bucket.get(key_of(text(&action["Path"]))) else {
            emr.end(id, failure("BOOTSTRAP_FAILURE", "", "The bootstrap action was not found."));
            return None;
        };
        if weather.runs_bootstrap {
            let arguments: Vec<&str> = items(&action["Args"]).iter().map(text).collect();
            master = Some(Node::boot(&String::from_utf8(script).unwrap(), &arguments));
        }
    }
    let hadoop = matches!(emr.workers, Workers::Real).then(|| Hadoop::start(&order));
    with(emr, id, |cluster| {
        if cluster.is_alive() {
            cluster.status = json!({"State": "WAITING"});
        }
    });
    Some((master, hadoop))
}

fn perform(emr: &Emr, id: &str, step: &Step, hadoop: Option<&Hadoop>) {
    let started = Instant::now();
    while started.elapsed() < emr.region().weather.step_time && with(emr, id, |it| it.is_alive()) {
        sleep(TICK);
    }
    let command = &step.config["HadoopJarStep"];
    let directory = key_of(text(&command["Args"][0]));
    let request = emr.bucket.get(&format!("{directory}/request.xml")).map(String::from_utf8);
    let request = request.map(Result::unwrap);
    let written = request.as_ref().and_then(|request| match hadoop {
        Some(hadoop) => hadoop.step(&emr.bucket, command, request),
        None => Some(recorded::answer(directory, request)),
    });
    // Under the lock, so that a node writes nothing after its termination was answered.
    with(emr, id, |cluster| {
        if !cluster.is_alive() {
            return;
        }
        written.iter().flatten().for_each(|(key, contents)| emr.bucket.put(key, contents));
        if let Some(request) = &request {
            let lease = recorded::property(request, "bakeoff.lease");
            cluster.littered_by.retain(|other| *other != lease);
            cluster.littered_by.extend((recorded::job_of(request) != "clean").then_some(lease));
        }
        let ours = cluster.steps.iter_mut().find(|it| it.id == step.id).unwrap();
        ours.state = if written.is_some() { "COMPLETED" } else { "FAILED" };
    });
}
