//! A Palladio model as one document, with its composite components taken apart.
//!
//! Amounts are Palladio's stochastic expressions, as text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const CPU: &str = "CPU";
pub const DELAY: &str = "DELAY";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Architecture {
    pub name: String,
    /// By their ids.
    pub components: BTreeMap<String, Component>,
    pub instances: Vec<Instance>,
    pub containers: BTreeMap<String, Container>,
    pub links: Vec<Link>,
    pub scenarios: Vec<Scenario>,
}

/// Expressions for variables such as `file.BYTESIZE`.
pub type Assignments = BTreeMap<String, String>;
/// For the id of each role, the index of the instance that serves it.
pub type Connectors = BTreeMap<String, usize>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub name: String,
    /// Passive resources, by their ids.
    pub pools: BTreeMap<String, Pool>,
    /// By the ids of their signatures.
    pub services: BTreeMap<String, Service>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pool {
    pub name: String,
    pub capacity: String,
}

/// A service effect specification (SEFF).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instance {
    pub component: String,
    pub container: Option<String>,
    pub parameters: Assignments,
    pub connectors: Connectors,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Container {
    pub name: String,
    /// By their type, such as `CPU`.
    pub resources: BTreeMap<String, Resource>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    pub rate: String,
    pub replicas: u32,
    pub policy: Policy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    Fcfs,
    ProcessorSharing,
    Delay,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub name: String,
    pub containers: Vec<String>,
    pub latency: String,
    /// In bytes for each unit of time.
    pub throughput: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    /// `None` for open arrivals.
    pub population: Option<u32>,
    /// A user's think time, or the time between arrivals.
    pub pause: String,
    pub connectors: Connectors,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub name: String,
    /// The file and line that it came from.
    pub place: String,
    pub action: Action,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Demand {
        resource: String,
        amount: String,
    },
    Call {
        role: String,
        signature: String,
        inputs: Assignments,
        outputs: Assignments,
    },
    Branch(Vec<Arm>),
    Loop {
        count: String,
        steps: Vec<Step>,
    },
    Fork(Vec<Strand>),
    Acquire(String),
    Release(String),
    /// Sets what the service returns.
    Set(Assignments),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arm {
    /// A probability, or a guard.
    pub when: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strand {
    /// How many run side by side.
    pub copies: String,
    pub awaited: bool,
    pub steps: Vec<Step>,
}
