//! An answer of a query API, read by paths such as `instanceState/name`.

use std::str::FromStr;

use quick_xml::escape::unescape;
use quick_xml::events::Event;

/// EC2's answers nest about ten deep.
const DEEPEST: usize = 64;

/// An element with what is inside it.
#[derive(Clone, Debug, Default)]
pub struct Xml {
    name: String,
    text: String,
    children: Vec<Xml>,
}

impl Xml {
    /// The root element, if the text is a whole document.
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let depth = open.len();
            match (reader.read_event().ok()?, open.last_mut()) {
                (Event::Start(tag), _) if depth < DEEPEST => {
                    let name = tag.local_name().as_ref().to_owned();
                    open.push(Self { name, ..Self::default() });
                }
                (Event::Text(text), Some(element)) => element.text.push_str(&text),
                (Event::GeneralRef(name), Some(element)) => {
                    element.text.push_str(&unescape(&format!("&{};", &*name)).ok()?);
                }
                (Event::End(_), _) => match (open.pop()?, open.last_mut()) {
                    (element, Some(parent)) => parent.children.push(element),
                    (root, None) => return Some(root),
                },
                (Event::Start(_) | Event::Eof, _) => return None,
                _ => {}
            }
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |parents, name| {
            parents.iter().flat_map(|it| &it.children).filter(|it| it.name == name).collect()
        })
    }

    pub fn texts(&self, path: &str) -> Vec<&str> {
        self.all(path).into_iter().map(|element| element.text.trim()).collect()
    }

    /// The text of the first such element, which is empty if there is none.
    pub fn text(&self, path: &str) -> &str {
        self.texts(path).first().unwrap_or(&"")
    }

    pub fn value<T: FromStr>(&self, path: &str) -> Option<T> {
        self.text(path).parse().ok()
    }
}
