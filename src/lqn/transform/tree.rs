//! A scenario's calls as a tree, in which each step keeps the statistics of its own amounts.

use std::rc::Rc;

use crate::lqn::architecture::{Container, Link, Pool, Resource, Service, Step};
use crate::lqn::expression::{Deck, Expression};

pub type Assignments = Vec<(Rc<str>, Expression)>;

pub struct Node<'a> {
    pub step: &'a Step,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    /// On no device, it is a pure delay.
    Demand {
        device: Option<Device<'a>>,
        amount: Expression,
        rate: Expression,
        time: Moments,
    },
    Call(Box<Call<'a>>),
    Branch(Vec<Arm<'a>>, Deck),
    Loop {
        count: Expression,
        counts: Moments,
        body: Vec<Node<'a>>,
    },
    Fork(Vec<Strand<'a>>),
    Pool {
        owner: usize,
        pool: &'a Pool,
        capacity: Expression,
        size: Moments,
        releases: bool,
    },
    Set(Assignments),
}

#[derive(Clone, Copy)]
pub struct Device<'a> {
    pub container: &'a Container,
    pub kind: &'a str,
    pub resource: &'a Resource,
}

pub struct Call<'a> {
    pub instance: usize,
    pub service: &'a Service,
    pub parameters: Assignments,
    pub inputs: Assignments,
    pub outputs: Assignments,
    pub crossing: Option<Crossing<'a>>,
    pub body: Vec<Node<'a>>,
}

pub struct Crossing<'a> {
    pub link: &'a Link,
    pub latency: Expression,
    pub throughput: Expression,
    pub delay: Moments,
    /// Of the request and of the reply.
    pub transfers: [Moments; 2],
}

pub struct Arm<'a> {
    pub when: Expression,
    pub weight: f64,
    pub body: Vec<Node<'a>>,
}

pub struct Strand<'a> {
    pub copies: Expression,
    pub counts: Moments,
    pub awaited: bool,
    pub body: Vec<Node<'a>>,
}

/// A weighted mean and variance, by Welford's method, which keeps a constant exact.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    weight: f64,
    mean: f64,
    squares: f64,
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

impl Moments {
    pub fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        let step = value - self.mean;
        self.mean += step * (weight / self.weight);
        self.squares += weight * step * (value - self.mean);
    }

    pub fn varies(self) -> bool {
        self.squares > 0.0
    }

    /// Without the digits that sampling leaves in doubt.
    pub fn mean(self) -> f64 {
        rounded(self.mean, if self.varies() { 4 } else { 12 })
    }

    /// The squared coefficient of variation.
    pub fn variation(self) -> f64 {
        if self.varies() { rounded(self.squares / self.weight / self.mean.powi(2), 2) } else { 0.0 }
    }
}
