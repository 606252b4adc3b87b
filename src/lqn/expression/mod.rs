//! Palladio's stochastic expressions.

mod functions;
mod parse;

use std::rc::Rc;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, Result};
use functions::Function;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Kept apart because Palladio divides whole numbers without a fraction.
    Whole(f64),
    Real(f64),
    Truth(bool),
    Text(Rc<str>),
}

/// Later ones hide earlier ones of the same name.
pub type Variables = Vec<(Rc<str>, Value)>;

enum Term {
    Constant(Value),
    Variable(String),
    Not(Box<Term>),
    Binary(&'static str, Box<[Term; 2]>),
    Conditional(Box<[Term; 3]>),
    Function(Function, Vec<Term>, Deck),
    /// Values with cumulative probabilities.
    Masses(Vec<(f64, Value)>, Deck),
    /// The upper ends of uniform pieces, likewise; the first starts at zero.
    Density(Vec<(f64, f64)>, Deck),
}

pub struct Expression {
    text: String,
    term: Term,
}

/// Deals each distribution evenly spaced quantiles in a random order, so that after `strata` draws
/// its mean is almost exact.
pub struct Dealer {
    pub random: ChaCha8Rng,
    pub strata: u16,
    pub has_dealt: bool,
}

#[derive(Default)]
pub struct Deck(Vec<u16>);

impl Deck {
    pub fn draw(&mut self, dealer: &mut Dealer) -> f64 {
        if self.0.is_empty() {
            self.0.extend(0..dealer.strata);
            self.0.shuffle(&mut dealer.random);
        }
        dealer.has_dealt = true;
        (f64::from(self.0.pop().unwrap_or(0)) + 0.5) / f64::from(dealer.strata)
    }
}

fn unusable(text: &str, cause: &str) -> Error {
    let shown: String = text.chars().take(80).collect();
    Error::input(format!("in the expression `{shown}`: {cause}"))
        .remedy("correct it; docs/reference/lqn.md lists what an expression may hold")
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self> {
        let term = parse::parse(text).map_err(|cause| unusable(text, &cause))?;
        Ok(Self { text: text.to_owned(), term })
    }

    pub fn value(&mut self, variables: &Variables, dealer: &mut Dealer) -> Result<Value> {
        self.term.value(variables, dealer).map_err(|cause| unusable(&self.text, &cause))
    }

    /// A number that is not negative. A distribution's negative tail counts as zero.
    pub fn amount(&mut self, variables: &Variables, dealer: &mut Dealer) -> Result<f64> {
        let number = self.value(variables, dealer)?.number();
        match number.map_err(|cause| unusable(&self.text, &cause))? {
            number if number < 0.0 && !dealer.has_dealt => Err(self.error("it is negative")),
            number => Ok(number.max(0.0)),
        }
    }

    pub fn error(&self, cause: &str) -> Error {
        unusable(&self.text, cause)
    }
}

impl Value {
    pub fn number(&self) -> Result<f64, String> {
        match *self {
            Self::Whole(number) | Self::Real(number) if number.abs() <= 1e18 => Ok(number),
            Self::Whole(number) | Self::Real(number) => Err(format!("a value is {number:e}")),
            _ => Err("a number is needed".to_owned()),
        }
    }

    fn truth(&self) -> Result<bool, String> {
        match *self {
            Self::Truth(truth) => Ok(truth),
            _ => Err("true or false is needed".to_owned()),
        }
    }
}

fn piece<T>(pieces: &[(f64, T)], share: f64) -> usize {
    pieces.partition_point(|(sum, _)| *sum < share).min(pieces.len() - 1)
}

impl Term {
    fn value(&mut self, variables: &Variables, dealer: &mut Dealer) -> Result<Value, String> {
        Ok(match self {
            Self::Constant(value) => value.clone(),
            Self::Variable(name) => {
                let found = variables.iter().rfind(|(known, _)| **known == **name);
                found.ok_or_else(|| format!("nothing gives `{name}` a value"))?.1.clone()
            }
            Self::Not(term) => Value::Truth(!term.value(variables, dealer)?.truth()?),
            Self::Binary(operator, terms) => {
                let left = terms[0].value(variables, dealer)?;
                binary(operator, &left, &terms[1].value(variables, dealer)?)?
            }
            Self::Conditional(terms) => {
                let chosen = if terms[0].value(variables, dealer)?.truth()? { 1 } else { 2 };
                terms[chosen].value(variables, dealer)?
            }
            Self::Function(function, terms, deck) => {
                let mut arguments = [Value::Whole(0.0), Value::Whole(0.0)];
                for (argument, term) in arguments.iter_mut().zip(terms) {
                    *argument = term.value(variables, dealer)?;
                }
                function.apply(&arguments, || deck.draw(dealer))?
            }
            Self::Masses(masses, deck) => masses[piece(masses, deck.draw(dealer))].1.clone(),
            Self::Density(pieces, deck) => {
                let share = deck.draw(dealer);
                let index = piece(pieces, share);
                let (below, from) = index.checked_sub(1).map_or((0.0, 0.0), |it| pieces[it]);
                let (above, to) = pieces[index];
                Value::Real(from + (to - from) * (share - below) / (above - below))
            }
        })
    }
}

fn binary(operator: &str, left: &Value, right: &Value) -> Result<Value, String> {
    let is_equal = || match (left.number(), right.number()) {
        (Ok(left), Ok(right)) => left == right,
        _ => left == right,
    };
    let truth = match operator {
        "AND" => left.truth()? & right.truth()?,
        "OR" => left.truth()? | right.truth()?,
        "XOR" => left.truth()? ^ right.truth()?,
        "==" => is_equal(),
        "<>" => !is_equal(),
        "<" => left.number()? < right.number()?,
        "<=" => left.number()? <= right.number()?,
        ">" => left.number()? > right.number()?,
        ">=" => left.number()? >= right.number()?,
        _ => return arithmetic(operator, left, right),
    };
    Ok(Value::Truth(truth))
}

fn arithmetic(operator: &str, left: &Value, right: &Value) -> Result<Value, String> {
    let (a, b) = (left.number()?, right.number()?);
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "^" => return Ok(Value::Real(a.powf(b))),
        _ if b == 0.0 => return Err("it divides by zero".to_owned()),
        "/" => a / b,
        _ => a % b,
    };
    Ok(match (left, right) {
        (Value::Whole(_), Value::Whole(_)) => Value::Whole(result.trunc()),
        _ => Value::Real(result),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(text: &str) -> Result<f64> {
        let dealer =
            &mut Dealer { random: crate::stats::seeded(1), strata: 1000, has_dealt: false };
        let variables = vec![("a.b.BYTESIZE".into(), Value::Whole(7.0))];
        let mut expression = Expression::parse(text)?;
        (0..1000).map(|_| Ok(expression.amount(&variables, dealer)? / 1000.0)).sum()
    }

    #[test]
    fn means_are_those_worked_out_on_paper() {
        for (text, expected) in [
            ("1 + 2 * 3 ^ 2 - -1", 20.0),
            ("a.b.BYTESIZE / 2 + 7 / 2.0 + 7 % 4", 9.5),
            ("NOT (1 > 2) AND \"x\" <> \"y\" ? 4.0E-1 : 9", 0.4),
            ("Trunc(2.7) + Ceil(2.1) + Round(2.6) + Max(1, 2) + Log(2, 8) + Sqrt(4)", 15.0),
            ("IntPMF[(1;0.3)(2;0.3)(4;0.4)]", 2.5),
            ("DoublePDF[ (1.0; 0.25) (3.0; 0.75) ]", 1.625),
            ("BoolPMF[(true;0.2)(false;0.8)] ? 10 : 0", 2.0),
            ("EnumPMF(ordered)[(\"a\";0.5)(\"b\";0.5)] == \"a\" ? 1 : 3", 2.0),
            ("Exp(4) + Norm(10, 1) + UniInt(1, 4) + UniDouble(1, 2)", 14.25),
            ("LognormMoments(3, 1) + GammaMoments(2, 0.5) + Pois(3) + Binom(10, 0.2)", 10.0),
        ] {
            let found = mean(text).unwrap();
            assert!((found / expected - 1.0).abs() < 1e-3, "{text}: {found}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("x.VALUE", "`x.VALUE`"),
            ("Weibull(1, 2)", "`Weibull`"),
            ("IntPMF[(1;0.3)]", "add up to 0.3"),
            ("1 / 0", "zero"),
            ("0 - 1", "negative"),
            ("Exp(0)", "Exp"),
            ("1,5", "`,`"),
            (&"(".repeat(5000), "nested"),
        ] {
            assert!(mean(text).unwrap_err().cause.contains(cause), "{text}");
        }
    }
}
