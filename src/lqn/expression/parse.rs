//! The grammar of stochastic expressions.

use std::sync::LazyLock;

use regex::Regex;

use super::functions::Function;
use super::{Deck, Term, Value};

const MAX_NESTING: usize = 64;
const MAX_OPERATORS: usize = 500;
/// How far probabilities that people rounded may be from adding up to 1.
const ROUNDING: f64 = 0.01;
/// From the loosest binding to the tightest.
const OPERATORS: [&[&str]; 6] = [
    &["OR", "XOR"],
    &["AND"],
    &["==", "<>", "<=", ">=", "<", ">"],
    &["+", "-"],
    &["*", "/", "%"],
    &["^"],
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)/\*.*?\*/|"[^"]*"|\d+\.?\d*(?:[eE][-+]?\d+)?|[\w.]+|[=<>]=|<>|\S"#)
        .expect("a valid pattern")
});

type Parsed<T = Term> = Result<T, String>;

struct Parser<'a> {
    /// In reverse order.
    tokens: Vec<&'a str>,
    depth: usize,
    operators: usize,
}

pub fn parse(text: &str) -> Parsed {
    let tokens = TOKEN.find_iter(text).map(|it| it.as_str()).filter(|it| !it.starts_with("/*"));
    let mut parser = Parser { tokens: tokens.collect(), depth: 0, operators: 0 };
    parser.tokens.reverse();
    let term = parser.conditional()?;
    parser.tokens.pop().map_or(Ok(term), |token| Err(format!("`{token}` is unexpected")))
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn next(&mut self) -> Parsed<&'a str> {
        self.tokens.pop().ok_or_else(|| "it ends too early".to_owned())
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        match self.next()? {
            found if found == token => Ok(()),
            found => Err(format!("`{found}` stands where `{token}` should")),
        }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_NESTING {
            return Err(format!("it is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let term = parse(self);
        self.depth -= 1;
        term
    }

    fn conditional(&mut self) -> Parsed {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.take("?") {
                return Ok(condition);
            }
            let then = parser.conditional()?;
            parser.expect(":")?;
            Ok(Term::Conditional(Box::new([condition, then, parser.conditional()?])))
        })
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = OPERATORS.get(level) else { return self.atom() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            self.operators += 1;
            if self.operators > MAX_OPERATORS {
                return Err(format!("it has more than {MAX_OPERATORS} operators"));
            }
            left = Term::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn atom(&mut self) -> Parsed {
        let token = self.next()?;
        if let Some(value) = literal(token) {
            return Ok(Term::Constant(value));
        }
        Ok(match token {
            "NOT" => Term::Not(Box::new(self.nested(Self::atom)?)),
            "-" => {
                let zero = Term::Constant(Value::Whole(0.0));
                Term::Binary("-", Box::new([zero, self.nested(Self::atom)?]))
            }
            "(" => {
                let inner = self.conditional()?;
                self.expect(")")?;
                inner
            }
            "IntPMF" | "DoublePMF" | "BoolPMF" | "EnumPMF" => {
                Term::Masses(self.table()?, Deck::default())
            }
            "DoublePDF" => {
                let numbers = self.table()?.into_iter().map(|(sum, it)| Ok((sum, it.number()?)));
                let pieces: Vec<(f64, f64)> = numbers.collect::<Parsed<_>>()?;
                if !pieces.is_sorted_by_key(|(_, end)| *end) {
                    return Err("the values of a DoublePDF must rise".to_owned());
                }
                Term::Density(pieces, Deck::default())
            }
            name if !name.starts_with(|first: char| first.is_alphabetic() || first == '_') => {
                return Err(format!("`{name}` is unexpected"));
            }
            name if self.take("(") => {
                let mut arguments = vec![self.conditional()?];
                while self.take(",") {
                    arguments.push(self.conditional()?);
                }
                self.expect(")")?;
                Term::Function(Function::named(name, arguments.len())?, arguments, Deck::default())
            }
            name => Term::Variable(name.to_owned()),
        })
    }

    /// Reads `[(value; probability)...]` as values with cumulative probabilities.
    fn table(&mut self) -> Parsed<Vec<(f64, Value)>> {
        if self.take("(") {
            self.expect("ordered")?;
            self.expect(")")?;
        }
        self.expect("[")?;
        let (mut rows, mut sum) = (Vec::new(), 0.0);
        while self.take("(") {
            let value = match (self.take("-"), self.constant()?) {
                (true, Value::Whole(number)) => Value::Whole(-number),
                (true, value) => Value::Real(-value.number()?),
                (false, value) => value,
            };
            self.expect(";")?;
            sum += self.constant()?.number()?;
            self.expect(")")?;
            rows.push((sum, value));
        }
        self.expect("]")?;
        if (sum - 1.0).abs() > ROUNDING {
            return Err(format!("the probabilities add up to {sum}"));
        }
        Ok(rows.into_iter().map(|(partial, value)| (partial / sum, value)).collect())
    }

    fn constant(&mut self) -> Parsed<Value> {
        let token = self.next()?;
        literal(token).ok_or_else(|| format!("`{token}` stands where a value should"))
    }
}

fn literal(token: &str) -> Option<Value> {
    if let Some(text) = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return Some(Value::Text(text.into()));
    }
    if let Ok(truth) = token.parse() {
        return Some(Value::Truth(truth));
    }
    let number = token.parse().ok().filter(|_| !token.starts_with(char::is_alphabetic))?;
    let is_whole = token.bytes().all(|byte| byte.is_ascii_digit());
    Some(if is_whole { Value::Whole(number) } else { Value::Real(number) })
}
