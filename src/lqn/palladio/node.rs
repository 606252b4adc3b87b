//! An element of a Palladio file, from which references can be followed.
//!
//! Features go by the first word of their names: `steps` for `steps_Behaviour`. The rest has
//! changed between Palladio's releases.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::files::{Files, descendants, locate};
use crate::error::{Error, Result};
use crate::lqn::architecture::Assignments;
use crate::lqn::expression::Expression;
use crate::xml::Element;

pub struct Index<'a> {
    files: &'a Files,
    ids: BTreeMap<&'a Path, FxHashMap<&'a str, &'a Element>>,
    located: RefCell<FxHashMap<(&'a Path, &'a str), Option<PathBuf>>>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    index: &'a Index<'a>,
    path: &'a Path,
    pub element: &'a Element,
}

fn is_feature(name: &str, feature: &str) -> bool {
    name.split('_').next().is_some_and(|first| first.eq_ignore_ascii_case(feature))
}

impl<'a> Index<'a> {
    pub fn of(files: &'a Files) -> Self {
        let with_id = |it: &'a Element| Some((it.attribute("id").or(it.attribute("xmi:id"))?, it));
        let ids = files.iter().filter_map(|(path, root)| {
            Some((path.as_path(), descendants(root.as_ref().ok()?).filter_map(with_id).collect()))
        });
        Self { files, ids: ids.collect(), located: RefCell::default() }
    }

    pub fn root(&'a self, path: &Path) -> Result<Node<'a>> {
        let (path, root) = self
            .files
            .get_key_value(path)
            .ok_or_else(|| Error::input("it is no part of the model").in_file(path))?;
        let root = Node { index: self, path, element: root.as_ref().map_err(Error::clone)? };
        if root.element.name != "XMI" {
            return Ok(root);
        }
        // Palladio wraps a model like this to put stereotypes beside it.
        let is_extra = |it: &Node| it.element.name == "ProfileApplication";
        if let Some(stereotype) = root
            .children()
            .filter(is_extra)
            .flat_map(Node::children)
            .find(|it| it.element.name == "stereotypeApplications")
        {
            return Err(stereotype.unsupported());
        }
        root.children().next().ok_or_else(|| root.error("it holds no model"))
    }
}

impl<'a> Node<'a> {
    /// Its class, or else the feature that holds it.
    pub fn kind(self) -> &'a str {
        let stated = self.element.attribute("xsi:type").or(self.element.attribute("xmi:type"));
        stated.and_then(|kind| kind.rsplit(':').next()).unwrap_or(&self.element.name)
    }

    pub fn name(self) -> String {
        self.element.attribute("entityName").unwrap_or(self.kind()).to_owned()
    }

    pub fn place(self) -> String {
        format!("{}, line {}", self.path.display(), self.element.line)
    }

    pub fn id(self) -> String {
        self.element.attribute("id").map_or_else(|| self.place(), str::to_owned)
    }

    pub fn error(self, cause: impl Display) -> Error {
        Error::input(cause).at(self.place()).remedy("correct it in Palladio, or in the file")
    }

    pub fn unsupported(self) -> Error {
        let name = self.element.attribute("entityName").map(|name| format!(" `{name}`"));
        self.error(format!("{}{} is not supported", self.kind(), name.unwrap_or_default()))
            .remedy("docs/reference/lqn.md lists what is")
    }

    fn children(self) -> impl Iterator<Item = Self> {
        self.element.children.iter().map(move |element| Self { element, ..self })
    }

    pub fn holds(self, child: Self) -> bool {
        self.element.children.as_ptr_range().contains(&std::ptr::from_ref(child.element))
    }

    /// Refuses any other child.
    pub fn only(self, features: &[&str]) -> Result<Self> {
        let is_known = |it: &Self| features.iter().any(|known| is_feature(&it.element.name, known));
        self.children().find(|it| !is_known(it)).map_or(Ok(self), |other| Err(other.unsupported()))
    }

    pub fn all(self, feature: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| is_feature(&child.element.name, feature))
    }

    fn lacks(self, feature: &str) -> Error {
        self.error(format!("`{}` has no {feature}", self.name()))
    }

    pub fn one(self, feature: &'static str) -> Result<Self> {
        self.all(feature).next().ok_or_else(|| self.lacks(feature))
    }

    /// A feature's references, as they are written.
    pub fn addresses(self, feature: &'static str) -> Vec<&'a str> {
        let own = self.element.attributes.iter().filter(|(name, _)| is_feature(name, feature));
        let elsewhere = self.all(feature).filter_map(|child| child.element.attribute("href"));
        own.flat_map(|(_, list)| list.split_whitespace()).chain(elsewhere).collect()
    }

    pub fn address(self, feature: &'static str) -> Result<&'a str> {
        self.addresses(feature).pop().ok_or_else(|| self.lacks(feature))
    }

    pub fn target(self, feature: &'static str) -> Result<Self> {
        self.follow(self.address(feature)?)
    }

    pub fn follow(self, address: &'a str) -> Result<Self> {
        let (file, fragment) = address.split_once('#').unwrap_or(("", address));
        let mut path = Some(self.path.to_owned());
        if !file.is_empty() {
            let mut located = self.index.located.borrow_mut();
            path =
                located.entry((self.path, file)).or_insert_with(|| locate(self.path, file)).clone();
        }
        let path = path.ok_or_else(|| {
            self.error(format!("`{file}` is not one of the model's own files, and is not opened"))
                .remedy("copy that file beside this one, and refer to it by its name")
        })?;
        let root = self.index.root(&path).map_err(|error| error.at(self.place()))?;
        let found = match fragment.strip_prefix('/') {
            Some(steps) => steps.split('/').skip(1).try_fold(root.element, |element, step| {
                let step = step.strip_prefix('@')?;
                let (name, place) = step.split_once('.').unwrap_or((step, "0"));
                element.all(name).nth(place.parse().ok()?)
            }),
            None => self.index.ids[root.path].get(fragment).copied(),
        };
        let element = found.ok_or_else(|| self.error(format!("`{address}` refers to nothing")))?;
        Ok(Self { element, ..root })
    }

    pub fn expression(self, feature: &'static str) -> Result<String> {
        let holder = self.one(feature)?;
        let text = holder.element.attribute("specification").ok_or_else(|| self.lacks(feature))?;
        Expression::parse(text).map_err(|error| error.at(holder.place()))?;
        Ok(text.to_owned())
    }

    pub fn count(self, attribute: &str, default: u32) -> Result<u32> {
        self.element.attribute(attribute).map_or(Ok(default), |text| {
            text.parse().map_err(|_| self.error(format!("`{attribute}` cannot be `{text}`")))
        })
    }

    /// What a feature's variable usages assign.
    pub fn assignments(self, feature: &'static str) -> Result<Assignments> {
        let mut assignments = Assignments::new();
        for usage in self.all(feature) {
            let first = usage
                .only(&["namedReference", "variableCharacterisation"])?
                .one("namedReference")?;
            let parts = std::iter::successors(Some(first), |it| it.all("innerReference").next());
            let parts: Vec<&str> =
                parts.filter_map(|it| it.element.attribute("referenceName")).collect();
            for aspect in usage.all("variableCharacterisation") {
                let kind = aspect.element.attribute("type").unwrap_or("STRUCTURE");
                let name = format!("{}.{kind}", parts.join("."));
                assignments.insert(name, aspect.expression("specification")?);
            }
        }
        Ok(assignments)
    }
}
