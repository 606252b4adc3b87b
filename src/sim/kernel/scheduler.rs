//! Who is given the next container: FIFO, Fair and Capacity.

use std::collections::BTreeSet;

use super::nodes::{Nodes, Shape};
use crate::sim::{Cluster, Scheduler};

/// A job may ask for two shapes at a time, in its own order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ask {
    First,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// What the job holds, under Fair; zero otherwise.
    held: u64,
    rank: u32,
    ask: Ask,
    job: u32,
}

#[derive(Clone, Default)]
struct Account {
    queue: usize,
    rank: u32,
    held: u64,
    asks: [Option<Shape>; 2],
}

/// The jobs of one queue that wait for one shape. The first is kept at hand.
#[derive(Clone, Default)]
struct Line {
    first: Option<Place>,
    all: BTreeSet<Place>,
}

pub struct Lines {
    fair: bool,
    /// Each queue's weight, and what its jobs hold.
    queues: Vec<(f64, u64)>,
    /// By shape, then by queue.
    lines: Vec<Vec<Line>>,
    accounts: Vec<Account>,
    admitted: u32,
}

impl Lines {
    pub fn new(cluster: &Cluster, shapes: usize, jobs: usize) -> Self {
        let mut queues: Vec<_> = cluster.queues.iter().map(|&weight| (weight, 0)).collect();
        if cluster.scheduler == Scheduler::Fifo || queues.is_empty() {
            queues = vec![(1.0, 0)];
        }
        Self {
            fair: cluster.scheduler == Scheduler::Fair,
            lines: vec![vec![Line::default(); queues.len()]; shapes],
            queues,
            accounts: vec![Account::default(); jobs],
            admitted: 0,
        }
    }

    pub fn admit(&mut self, job: u32, queue: u32) {
        self.admitted += 1;
        let queue = (queue as usize).min(self.queues.len() - 1);
        self.accounts[job as usize] = Account { queue, rank: self.admitted, ..Account::default() };
    }

    #[inline]
    pub fn set_ask(&mut self, job: u32, ask: Ask, shape: Option<Shape>) {
        if self.accounts[job as usize].asks[ask as usize] != shape {
            self.change_ask(job, ask, shape);
        }
    }

    fn change_ask(&mut self, job: u32, ask: Ask, shape: Option<Shape>) {
        let account = &mut self.accounts[job as usize];
        let held = if self.fair { account.held } else { 0 };
        let place = Place { held, rank: account.rank, ask, job };
        if let Some(old) = std::mem::replace(&mut account.asks[ask as usize], shape) {
            let line = &mut self.lines[old][account.queue];
            line.all.remove(&place);
            line.first = line.all.first().copied();
        }
        if let Some(new) = shape {
            let line = &mut self.lines[new][account.queue];
            line.all.insert(place);
            line.first = line.all.first().copied();
        }
    }

    /// Records that a job took room, or gave it back.
    #[inline]
    pub fn charge(&mut self, job: u32, room: i64) {
        if !self.fair && self.queues.len() == 1 {
            return;
        }
        self.recharge(job, room);
    }

    fn recharge(&mut self, job: u32, room: i64) {
        let asks = if self.fair { self.accounts[job as usize].asks } else { [None; 2] };
        let standing =
            || [Ask::First, Ask::Second].into_iter().filter(|&ask| asks[ask as usize].is_some());
        standing().for_each(|ask| self.change_ask(job, ask, None));
        let account = &mut self.accounts[job as usize];
        account.held = account.held.saturating_add_signed(room);
        let in_queue = &mut self.queues[account.queue].1;
        *in_queue = in_queue.saturating_add_signed(room);
        standing().for_each(|ask| self.change_ask(job, ask, asks[ask as usize]));
    }

    /// The ask for this shape that is served first, under FIFO.
    #[inline]
    pub fn first(&self, shape: Shape) -> Option<(u32, Ask)> {
        self.lines[shape][0].first.map(|place| (place.job, place.ask))
    }

    /// The most deserving of the asks that some node has room for.
    #[inline]
    pub fn next(&self, nodes: &mut Nodes) -> Option<(u32, Ask, Shape)> {
        let mut best: Option<((f64, Place), Shape)> = None;
        for (shape, by_queue) in self.lines.iter().enumerate() {
            for (line, &(weight, held)) in by_queue.iter().zip(&self.queues) {
                let Some(place) = line.first else { continue };
                if !nodes.has_room(shape) {
                    break;
                }
                let claim = (if held > 0 { held as f64 / weight } else { 0.0 }, place);
                if best.is_none_or(|(leader, _)| claim < leader) {
                    best = Some((claim, shape));
                }
            }
        }
        best.map(|((_, place), shape)| (place.job, place.ask, shape))
    }
}
