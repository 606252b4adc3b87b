//! A network as instructions for threads, so that simulating it looks nothing up by name.

use std::ops::Range;

use super::draw::Draw;

/// An index into `Program::places`.
pub type Label = u32;

#[derive(Clone, Debug)]
pub enum Op {
    Think(Draw),
    /// Goes to the back of the processor's queue, as every activity does before it starts.
    Requeue,
    Compute(Draw),
    Call(u32),
    Send(u32),
    /// Goes back until it has been passed this many times.
    Repeat {
        times: u32,
        from: u32,
    },
    Jump(Label),
    /// Jumps by a range of `Program::choices`, or goes on if none is drawn.
    Choose(Range<u32>),
    /// A client starts on an entry.
    Begin(u32),
    Reply(u32),
    /// Ends the second phase.
    ThirdPhase,
    /// Starts a thread for each branch of a fork, and waits for its quorum.
    Fork(u32),
    /// A join that no single fork leads to: the thread that completes the quorum goes on.
    Join {
        id: u32,
        quorum: u32,
        inputs: u32,
    },
    /// A join of requests to different entries, each of which stays closed until all have come.
    Meet {
        id: u32,
        inputs: u32,
    },
    End,
}

pub struct Fork {
    pub branches: Vec<Label>,
    pub quorum: u32,
}

/// How a processor is simulated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Discipline {
    Delay,
    Even,
    /// A thread needs a core for every step, and keeps it until it blocks or requeues.
    Queue {
        quantum: f64,
        by_priority: bool,
        preempts: bool,
    },
}

pub struct EntryCode {
    pub task: u32,
    pub start: Label,
    pub priority: u32,
    pub signals: bool,
    /// Entries, with cumulative probabilities.
    pub forwards: Vec<(f64, u32)>,
}

#[derive(Default)]
pub struct Program {
    pub ops: Vec<Op>,
    /// The index into `ops` of each label.
    pub places: Vec<u32>,
    /// Labels, with cumulative probabilities.
    pub choices: Vec<(f64, Label)>,
    pub forks: Vec<Fork>,
    pub joins: u32,
    pub disciplines: Vec<Discipline>,
    /// In the order of `Network::entries`.
    pub entries: Vec<EntryCode>,
    /// Where the clients of each reference task start each cycle.
    pub cycles: Vec<Option<Label>>,
}

impl Program {
    pub fn label(&mut self) -> Label {
        self.places.push(u32::MAX);
        self.places.len() as u32 - 1
    }

    pub fn place(&mut self, label: Label) {
        self.ops.pop_if(|last| matches!(last, Op::Jump(to) if *to == label));
        self.places[label as usize] = self.ops.len() as u32;
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    /// Adds a choice among labels, each with its weight out of `total`.
    pub fn choose(&mut self, weighted: impl IntoIterator<Item = (Label, f64)>, total: f64) {
        let (first, mut sum) = (self.choices.len() as u32, 0.0);
        for (label, weight) in weighted {
            sum += weight / total;
            self.choices.push((sum, label));
        }
        self.ops.push(Op::Choose(first..self.choices.len() as u32));
    }
}
