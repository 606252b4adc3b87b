//! The `.lqn` text format, which its authors call SRVN. It is turned into the elements of an
//! `.lqnx` file, so that both formats have the same meaning and the same checks.

mod activities;
mod entries;
mod tokens;

use indexmap::IndexMap;

use crate::error::Result;
use crate::xml::Element;
use tokens::Tokens;

/// Elements by their names.
type Named<'a> = IndexMap<&'a str, Element>;

impl Element {
    fn named(kind: &str, name: &str, line: usize) -> Self {
        Self { name: kind.to_owned(), line, ..Self::default() }.with("name", name)
    }

    fn with(mut self, key: &str, value: &str) -> Self {
        self.set(key, value);
        self
    }

    fn holding(kind: &str, children: Vec<Self>, line: usize) -> Self {
        Self { name: kind.to_owned(), children, line, ..Self::default() }
    }

    fn set(&mut self, key: &str, value: &str) {
        self.attributes.retain(|it| it.0 != key);
        self.attributes.push((key.to_owned(), value.to_owned()));
    }
}

pub fn parse(text: &str, name: &str) -> Result<Element> {
    let (mut root, tokens) = (Element::named("lqn-model", name, 1), &mut Tokens::of(text));
    root.children.extend(pragmas(text).chain([parameters(tokens)?]));
    if tokens.accept("G") {
        while tokens.take()? != "-1" {}
    }
    let mut processors = Named::new();
    section(tokens, "P", |tokens| processor(tokens, &mut processors))?;
    if tokens.accept("U") {
        return Err(tokens
            .error("groups with shares of a processor are not supported")
            .remedy("docs/reference/lqn.md lists what is"));
    }
    let (mut tasks, mut entries, mut homes) = (Named::new(), Named::new(), Vec::new());
    section(tokens, "T", |tokens| {
        task(tokens, &mut tasks, &mut entries).map(|home| homes.extend(home))
    })?;
    let mut starts = activities::Starts::new();
    section(tokens, "E", |tokens| entries::statement(tokens, &mut entries, &mut starts))?;
    let mut graphs = Named::new();
    while tokens.accept("A") {
        let task = tokens.name()?;
        find(&mut tasks, "task", task, tokens)?;
        add(&mut graphs, "list of activities for task", task, activities::graph(tokens)?)?;
    }
    // What follows can only ask for results, or say when an experiment has converged.
    if !["", "R", "C"].contains(&tokens.peek(0)) {
        let found = tokens.take()?;
        return Err(tokens.unexpected(found, "`A` or the end of the model"));
    }
    for ((name, mut task), (host, own)) in tasks.into_iter().zip(homes) {
        let mut graph = graphs.swap_remove(name);
        for entry in own {
            activities::bind(graph.as_mut(), entry, &starts)?;
            task.children.extend(entries.swap_remove(entry).map(entries::finished));
        }
        task.children.extend(graph);
        tokens.line = task.line;
        find(&mut processors, "processor", host, tokens)?.children.push(task);
    }
    root.children.extend(processors.into_values());
    Ok(root)
}

fn pragmas(text: &str) -> impl Iterator<Item = Element> {
    let pragmas = text
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((line.trim().strip_prefix("#pragma")?, number)));
    pragmas.flat_map(|(list, line)| {
        list.split(',').filter_map(|pragma| pragma.split_once('=')).map(move |(name, value)| {
            Element::holding("pragma", Vec::new(), line)
                .with("param", name.trim())
                .with("value", value.trim())
        })
    })
}

/// A variable with anything but one number must get its value from `--set`.
fn parameters(tokens: &mut Tokens) -> Result<Element> {
    let mut list = Element::holding("parameters", Vec::new(), 1);
    while tokens.peek(0).starts_with('$') {
        let variable = tokens.take()?;
        list.text += &format!("{variable}{}\n", tokens.rest_of_statement()?.concat());
    }
    Ok(list)
}

fn section<'a>(
    tokens: &mut Tokens<'a>,
    letter: &str,
    mut statement: impl FnMut(&mut Tokens<'a>) -> Result<()>,
) -> Result<()> {
    tokens.expect(letter)?;
    // The number of its items, which nothing depends on.
    tokens.value()?;
    while !tokens.accept("-1") {
        statement(tokens)?;
    }
    Ok(())
}

fn find<'e>(
    all: &'e mut Named,
    kind: &str,
    name: &str,
    tokens: &Tokens,
) -> Result<&'e mut Element> {
    all.get_mut(name).ok_or_else(|| {
        tokens.error(format!("the model has no {kind} `{name}`")).remedy("check the spelling")
    })
}

fn add<'a>(all: &mut Named<'a>, kind: &str, name: &'a str, element: Element) -> Result<()> {
    if all.contains_key(name) {
        return Err(element
            .error(format!("it has a second {kind} `{name}`"))
            .remedy("rename or remove one"));
    }
    all.insert(name, element);
    Ok(())
}

fn scheduling(tokens: &mut Tokens, kinds: &[(&str, &'static str)]) -> Result<&'static str> {
    let letter = tokens.take()?;
    let kind = kinds.iter().find(|it| it.0 == letter).map(|it| it.1);
    kind.ok_or_else(|| tokens.unexpected(letter, "the letter of a kind of scheduling"))
}

/// Takes one option, if one of these is next.
fn option(tokens: &mut Tokens, element: &mut Element, options: &[(&str, &str)]) -> Result<bool> {
    if tokens.accept("i") {
        element.set("multiplicity", "inf");
    } else if let Some((_, key)) = options.iter().find(|it| tokens.accept(it.0)) {
        element.set(key, tokens.value()?);
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn processor<'a>(tokens: &mut Tokens<'a>, processors: &mut Named<'a>) -> Result<()> {
    tokens.expect("p")?;
    let name = tokens.name()?;
    let kinds = [
        ("f", "fcfs"),
        ("i", "inf"),
        ("r", "rand"),
        ("h", "hol"),
        ("p", "pri"),
        ("c", "cfs"),
        ("s", "ps"),
    ];
    let mut processor = Element::named("processor", name, tokens.line)
        .with("scheduling", scheduling(tokens, &kinds)?);
    if tokens.is_at_value() {
        processor.set("quantum", tokens.value()?);
    }
    while option(
        tokens,
        &mut processor,
        &[("m", "multiplicity"), ("r", "replication"), ("R", "speed-factor")],
    )? {}
    add(processors, "processor", name, processor)
}

/// Returns the task's processor and its entries; `None` for a line that declares no task.
fn task<'a>(
    tokens: &mut Tokens<'a>,
    tasks: &mut Named<'a>,
    entries: &mut Named<'a>,
) -> Result<Option<(&'a str, Vec<&'a str>)>> {
    if tokens.accept("I") || tokens.accept("O") {
        let (_, _, count) = (tokens.name()?, tokens.name()?, tokens.value()?);
        let refusal =
            || tokens.error("replication is not supported").remedy("write each replica out");
        return if count == "1" { Ok(None) } else { Err(refusal()) };
    }
    tokens.expect("t")?;
    let name = tokens.name()?;
    let kinds = [
        ("r", "ref"),
        ("b", "burst"),
        ("u", "uniform"),
        ("n", "fcfs"),
        ("f", "fcfs"),
        ("i", "inf"),
        ("h", "hol"),
        ("p", "pri"),
        ("P", "poll"),
        ("W", "rwlock"),
        ("S", "semaphore"),
    ];
    let mut task =
        Element::named("task", name, tokens.line).with("scheduling", scheduling(tokens, &kinds)?);
    let mut own = Vec::new();
    while !tokens.accept("-1") {
        let entry = tokens.name()?;
        add(entries, "entry", entry, entries::new(entry, tokens.line))?;
        own.push(entry);
    }
    let host = tokens.name()?;
    let options = [
        ("m", "multiplicity"),
        ("q", "queue-length"),
        ("r", "replication"),
        ("z", "think-time"),
        ("T", "initially"),
    ];
    loop {
        if tokens.is_at_value() {
            task.set("priority", tokens.value()?);
        } else if !option(tokens, &mut task, &options)? {
            return add(tasks, "task", name, task).map(|()| Some((host, own)));
        }
    }
}
