//! A layered queueing network. Times are in whatever unit the model's author chose.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    pub name: String,
    pub processors: Vec<Processor>,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Processor {
    pub name: String,
    pub scheduling: Scheduling,
    pub multiplicity: u32,
    pub speed: f64,
    /// The turn of a sharing processor; zero shares it evenly at every instant.
    pub quantum: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheduling {
    Fcfs,
    Sharing,
    /// By priority, interrupting whoever has a lower one.
    Preemptive,
    /// By priority, without interrupting.
    HeadOfLine,
    Infinite,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    pub name: String,
    /// An index into the network's processors.
    pub processor: usize,
    pub kind: TaskKind,
    pub multiplicity: u32,
    /// The higher goes first.
    pub priority: u32,
    /// How many asynchronous messages it holds; further ones are lost.
    pub queue_length: Option<u32>,
    pub entries: Vec<Entry>,
    pub activities: Vec<Activity>,
    pub precedences: Vec<Precedence>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TaskKind {
    /// Clients, which think and then run one of their entries, for ever.
    Reference {
        think: f64,
        demands: Demands,
    },
    #[default]
    Fcfs,
    HeadOfLine,
    Infinite,
    /// Its multiplicity is its number of tokens, which are all free at first or all taken.
    Semaphore {
        starts_free: bool,
    },
}

/// The distribution of a reference task's demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demands {
    ByVariation,
    Pareto,
    Uniform,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub name: String,
    /// Of Poisson arrivals from outside.
    pub arrival_rate: f64,
    pub priority: u32,
    /// Whether it returns a semaphore's token; the semaphore's other entry takes one.
    pub signals: bool,
    /// Entries that take over the request in place of a reply, each with its probability.
    pub forwards: Vec<(String, f64)>,
    /// The first activity of its graph; `None` if it has phases.
    pub start: Option<String>,
    /// The reply follows the first.
    pub phases: [Option<Activity>; 3],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activity {
    pub name: String,
    /// The mean time on the processor, which the calls cut into equal slices.
    pub demand: f64,
    /// A slice's squared coefficient of variation.
    pub variation: f64,
    pub think: f64,
    /// Whether it makes exactly its calls in order, or a geometric number in any order.
    pub exact_calls: bool,
    pub calls: Vec<Call>,
    /// The entries that it replies for.
    pub replies: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub entry: String,
    pub mean: f64,
    pub waits: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Precedence {
    pub before: Vec<String>,
    /// How many of `before` must finish, in an AND join; `None` if any one leads on.
    pub quorum: Option<u32>,
    pub after: Successors,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Successors {
    One(Option<String>),
    /// One of them, by its probability.
    Or(Vec<(String, f64)>),
    And(Vec<String>),
    /// Each body runs a geometric number of times with the given mean.
    Loop {
        bodies: Vec<(String, f64)>,
        end: Option<String>,
    },
}

impl Successors {
    pub fn names(&self) -> Vec<&String> {
        match self {
            Self::One(next) => next.iter().collect(),
            Self::Or(branches) => branches.iter().map(|(name, _)| name).collect(),
            Self::And(branches) => branches.iter().collect(),
            Self::Loop { bodies, end } => bodies.iter().map(|(name, _)| name).chain(end).collect(),
        }
    }
}

impl Activity {
    /// The mean time on the processor between two calls.
    pub fn slice(&self) -> f64 {
        self.demand / (1.0 + self.calls.iter().map(|call| call.mean).sum::<f64>())
    }
}

impl Task {
    pub fn is_reference(&self) -> bool {
        matches!(self.kind, TaskKind::Reference { .. })
    }

    /// Those of its graphs and of its entries' phases.
    pub fn all_activities(&self) -> impl Iterator<Item = &Activity> {
        self.entries.iter().flat_map(|entry| entry.phases.iter().flatten()).chain(&self.activities)
    }
}

impl Network {
    pub fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let tasks = self.tasks.iter().enumerate();
        tasks.flat_map(|(index, task)| task.entries.iter().map(move |entry| (index, entry)))
    }

    /// The shortest mean slice on each processor, at its speed; infinite where there is none.
    pub fn shortest_slices(&self) -> Vec<f64> {
        let mut shortest = vec![f64::INFINITY; self.processors.len()];
        for task in &self.tasks {
            for activity in task.all_activities().filter(|activity| activity.demand > 0.0) {
                let slice = activity.slice() / self.processors[task.processor].speed;
                shortest[task.processor] = shortest[task.processor].min(slice);
            }
        }
        shortest
    }
}
