//! An element's attributes as numbers and words, and the refusal of what is not understood.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::xml::Element;

const LARGEST_NUMBER: f64 = 1e18;
const LARGEST_COUNT: f64 = 1e9;

/// The values of `$name`s, without the dollar.
pub struct Variables(pub BTreeMap<String, f64>);

impl Variables {
    pub fn optional(&self, element: &Element, name: &str) -> Result<Option<f64>> {
        let Some(text) = element.attribute(name).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let value = match text.strip_prefix('$') {
            Some(variable) => Some(*self.0.get(variable).ok_or_else(|| {
                element
                    .error(format!("`{name}` is the variable {text}, which has no single value"))
                    .remedy(format!("give it one with --set {variable}=NUMBER"))
            })?),
            None => text.parse().ok(),
        };
        match value {
            Some(value) if (0.0..=LARGEST_NUMBER).contains(&value) => Ok(Some(value)),
            _ => Err(element
                .error(format!("`{name}` cannot be `{text}`"))
                .remedy("write a number from 0 to 1e18, with a point for decimals")),
        }
    }

    pub fn number(&self, element: &Element, name: &str, default: f64) -> Result<f64> {
        Ok(self.optional(element, name)?.unwrap_or(default))
    }

    pub fn required(&self, element: &Element, name: &str) -> Result<f64> {
        element.required(name)?;
        self.number(element, name, 0.0)
    }

    pub fn count(&self, element: &Element, name: &str, default: u32) -> Result<u32> {
        let value = self.number(element, name, f64::from(default))?;
        if value.fract() != 0.0 || value > LARGEST_COUNT {
            return Err(element
                .error(format!("`{name}` cannot be {value}"))
                .remedy("write a whole number up to 1000000000"));
        }
        Ok(value as u32)
    }

    /// `None` is infinite.
    pub fn multiplicity(&self, element: &Element) -> Result<Option<u32>> {
        if self.count(element, "replication", 1)? > 1 {
            return Err(unsupported(element, "replication")
                .remedy("write each replica out, or use `multiplicity` for one shared queue"));
        }
        if ["inf", "infinity", "@infinity"].contains(&&*word(element, "multiplicity", "")) {
            return Ok(None);
        }
        Ok(Some(self.count(element, "multiplicity", 1)?))
    }
}

pub fn word(element: &Element, name: &str, default: &str) -> String {
    element.attribute(name).unwrap_or(default).to_lowercase()
}

pub fn unsupported(element: &Element, what: &str) -> Error {
    let name = element.attribute("name").map(|name| format!(" `{name}`")).unwrap_or_default();
    element
        .error(format!("{}{name}: {what} is not supported", element.name))
        .remedy("docs/reference/lqn.md lists what is")
}

/// Refuses any other attribute or child. Earlier results, and requests for them, change nothing.
pub fn only(element: &Element, attributes: &[&str], children: &[&str]) -> Result<()> {
    let is_known = |name: &str| {
        attributes.contains(&name)
            || name.contains(':')
            || ["name", "comment", "description", "xmlns"].contains(&name)
    };
    if let Some((name, _)) = element.attributes.iter().find(|(name, _)| !is_known(name)) {
        return Err(unsupported(element, &format!("the attribute `{name}`"))
            .remedy(format!("valid here: name, {}", attributes.join(", "))));
    }
    let is_output = |name: &str| name.starts_with("result") || name.ends_with("-distribution");
    let mut others = element.children.iter().filter(|child| !children.contains(&&*child.name));
    match others.find(|child| !is_output(&child.name)) {
        Some(child) => Err(unsupported(child, &format!("this element of <{}>", element.name))),
        None => Ok(()),
    }
}
