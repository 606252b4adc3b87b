//! Runs a tree on samples of its expressions. Each run passes once through every loop and through
//! every branch that chance could take, and weighs what it finds by how often that would happen.

use super::tree::{Arm, Assignments, Call, Kind, Moments, Node};
use super::unfold::at_step;
use crate::error::{Error, Result};
use crate::lqn::expression::{Dealer, Deck, Expression, Value, Variables};
use crate::stats::seeded;

/// How many runs a small and a large tree get.
const RUNS: [u16; 2] = [10_000, 1000];
const LARGE_TREE: usize = 2000;
const ROUNDING: f64 = 0.01;

#[derive(Clone, Default)]
struct Frame {
    known: Variables,
    returned: Variables,
}

/// Returns the moments of `pause`.
pub fn run(steps: &mut [Node], pause: &str, nodes: usize) -> Result<Moments> {
    let strata = RUNS[usize::from(nodes > LARGE_TREE)];
    let dealer = &mut Dealer { random: seeded(1), strata, has_dealt: false };
    let (mut pause, mut pauses) = (Expression::parse(pause)?, Moments::default());
    for _ in 0..strata {
        pauses.add(pause.amount(&Variables::new(), dealer)?, 1.0);
    }
    dealer.has_dealt = false;
    for _ in 0..strata {
        visit(steps, &mut Frame::default(), 1.0, dealer)?;
        if !dealer.has_dealt {
            break;
        }
    }
    Ok(pauses)
}

fn assigned(all: &mut Assignments, known: &Variables, dealer: &mut Dealer) -> Result<Variables> {
    all.iter_mut().map(|(name, it)| Ok((name.clone(), it.value(known, dealer)?))).collect()
}

fn per(amount: f64, rate: &mut Expression, dealer: &mut Dealer) -> Result<f64> {
    match amount / rate.amount(&Variables::new(), dealer)? {
        _ if amount == 0.0 => Ok(0.0),
        time if time <= 1e18 => Ok(time),
        _ => Err(rate.error("a rate must be above zero")),
    }
}

fn visit(nodes: &mut [Node], frame: &mut Frame, weight: f64, dealer: &mut Dealer) -> Result<()> {
    if weight == 0.0 {
        return Ok(());
    }
    nodes.iter_mut().try_for_each(|Node { step, kind }| {
        visit_one(kind, frame, weight, dealer).map_err(|error| at_step(step, error))
    })
}

fn visit_one(kind: &mut Kind, frame: &mut Frame, weight: f64, dealer: &mut Dealer) -> Result<()> {
    match kind {
        Kind::Demand { amount, rate, time, .. } => {
            time.add(per(amount.amount(&frame.known, dealer)?, rate, dealer)?, weight)
        }
        Kind::Call(call) => visit_call(call, frame, weight, dealer)?,
        Kind::Branch(arms, deck) => visit_branch(arms, deck, frame, weight, dealer)?,
        Kind::Loop { count, counts, body } => {
            let times = count.amount(&frame.known, dealer)?.floor();
            if times * weight > 1e18 || times > 1e9 {
                return Err(count.error("the loop runs too often"));
            }
            counts.add(times, weight);
            visit(body, frame, weight * times, dealer)?;
        }
        Kind::Fork(strands) => {
            for strand in strands {
                let copies = strand.copies.amount(&frame.known, dealer)?.floor();
                strand.counts.add(copies, weight);
                visit(&mut strand.body, &mut frame.clone(), weight * copies, dealer)?;
            }
        }
        Kind::Pool { capacity, size, .. } => {
            size.add(capacity.amount(&frame.known, dealer)?, weight)
        }
        Kind::Set(all) => frame.returned.extend(assigned(all, &frame.known, dealer)?),
    }
    Ok(())
}

fn visit_call(call: &mut Call, frame: &mut Frame, weight: f64, dealer: &mut Dealer) -> Result<()> {
    let bytes = |variables: &Variables| -> f64 {
        let sizes = variables.iter().filter(|(name, _)| name.ends_with(".BYTESIZE"));
        let elements = |name: &str| {
            let count = format!("{}.NUMBER_OF_ELEMENTS", name.split_once(".INNER.")?.0);
            variables.iter().find(|(name, _)| **name == count)?.1.number().ok()
        };
        sizes
            .map(|(name, it)| it.number().unwrap_or(0.0).max(0.0) * elements(name).unwrap_or(1.0))
            .sum()
    };
    let inputs = assigned(&mut call.inputs, &frame.known, dealer)?;
    let sent = bytes(&inputs);
    let mut known = assigned(&mut call.parameters, &Variables::new(), dealer)?;
    known.extend(inputs);
    let mut inner = Frame { known, returned: Variables::new() };
    visit(&mut call.body, &mut inner, weight, dealer)?;
    if let Some(crossing) = &mut call.crossing {
        crossing.delay.add(crossing.latency.amount(&Variables::new(), dealer)?, weight);
        for (transfer, size) in crossing.transfers.iter_mut().zip([sent, bytes(&inner.returned)]) {
            transfer.add(per(size, &mut crossing.throughput, dealer)?, weight);
        }
    }
    if !call.outputs.is_empty() {
        let visible = [&frame.known[..], &inner.returned].concat();
        frame.known.extend(assigned(&mut call.outputs, &visible, dealer)?);
    }
    Ok(())
}

fn visit_branch(
    arms: &mut [Arm],
    deck: &mut Deck,
    frame: &mut Frame,
    weight: f64,
    dealer: &mut Dealer,
) -> Result<()> {
    let mut chances: Vec<f64> = Vec::new();
    for arm in arms.iter_mut() {
        chances.push(match arm.when.value(&frame.known, dealer)? {
            // The first guard that holds is taken.
            Value::Truth(holds) => f64::from(holds && !chances.contains(&1.0)),
            other => other
                .number()
                .ok()
                .filter(|it| *it >= 0.0)
                .ok_or_else(|| arm.when.error("it is no probability"))?,
        });
    }
    let total: f64 = chances.iter().sum();
    if (total - 1.0).abs() > ROUNDING {
        return Err(Error::input(format!("the chances of its branches add up to {total}"))
            .remedy("make the probabilities add up to 1, or the guards cover every case"));
    }
    // One arm's variables go on to the steps that follow.
    let mut drawn = if chances.contains(&total) { 0.5 } else { deck.draw(dealer) };
    let before = frame.clone();
    for (arm, chance) in arms.iter_mut().zip(chances) {
        let (chance, mut own) = (chance / total, before.clone());
        arm.weight += weight * chance;
        visit(&mut arm.body, &mut own, weight * chance, dealer)?;
        if (0.0..chance).contains(&drawn) {
            *frame = own;
        }
        drawn -= chance;
    }
    Ok(())
}
