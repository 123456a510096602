//! XML as a tree that knows where its nodes stand, so that a document can be edited in place.

use crate::{Error, Result};
use quick_xml::escape::{escape as escape_markup, resolve_xml_entity, unescape_with};
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use regex::Regex;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::sync::LazyLock;

const MAX_DEPTH: usize = 256;
const MAX_EVENTS: usize = 40_000_000;
const MAX_ATTRIBUTES: usize = 256;

/// The elements of TEI and its relatives that hold a message, a sentence or the like.
pub const SEGMENTS: [&str; 9] = ["u", "s", "p", "l", "post", "head", "ab", "item", "cell"];

/// An entity that stands for a few characters. Others could read files or grow without bounds.
static ENTITY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<!ENTITY\s+([^\s%]+)\s+(?:"([^"<]{0,64})"|'([^'<]{0,64})')\s*>"#)
        .expect("a valid pattern")
});

pub enum Node<'a> {
    Element(Element<'a>),
    /// Text that stands in the document as it reads.
    Text(Range<usize>),
    /// A reference or a CDATA section, with the text that it stands for.
    Escaped(Range<usize>, String),
}

pub struct Element<'a> {
    /// With its prefix.
    pub tag: &'a str,
    /// The start tag.
    pub open: Range<usize>,
    /// The end tag, which is empty for `<a/>`.
    pub close: Range<usize>,
    pub children: Vec<Node<'a>>,
}

pub struct Document<'a> {
    name: &'a str,
    pub text: &'a str,
    line_starts: Vec<usize>,
    entities: FxHashMap<String, String>,
}

impl<'a> Element<'a> {
    /// Without its prefix.
    pub fn name(&self) -> &'a str {
        local(self.tag)
    }

    /// With its colon, for new elements of the same namespace.
    pub fn prefix(&self) -> &'a str {
        &self.tag[..self.tag.len() - self.name().len()]
    }

    pub fn span(&self) -> Range<usize> {
        self.open.start..self.close.end
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            _ => None,
        })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.elements().find(|child| child.name() == name)
    }
}

fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}

impl<'a> Document<'a> {
    /// Returns the root too.
    pub fn parse(name: &'a str, text: &'a str) -> Result<(Self, Element<'a>)> {
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut document = Self { name, text, line_starts, entities: FxHashMap::default() };
        let root = document.root()?;
        Ok((document, root))
    }

    fn root(&mut self) -> Result<Element<'a>> {
        // The parser would skip a byte order mark without counting it.
        let body = self.text.trim_start_matches('\u{feff}');
        let skipped = self.text.len() - body.len();
        let mut reader = quick_xml::Reader::from_str(body);
        let (mut open, mut root) = (Vec::<Element>::new(), None);
        for _ in 0..MAX_EVENTS {
            let start = skipped + reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| self.malformed(start, error))?;
            let span = start..skipped + reader.buffer_position() as usize;
            let node = match event {
                Event::Start(ref tag) | Event::Empty(ref tag) => {
                    if open.len() == MAX_DEPTH {
                        let problem =
                            format!("nested deeper than the limit of {MAX_DEPTH} elements");
                        return Err(self.error(start, problem));
                    }
                    for (count, attribute) in tag.attributes().enumerate() {
                        attribute.map_err(|error| self.malformed(start, error))?;
                        if count == MAX_ATTRIBUTES {
                            let problem = format!("more than the limit of {count} attributes");
                            return Err(self.error(start, problem));
                        }
                    }
                    let element = Element {
                        tag: &self.text[start + 1..][..tag.name().0.len()],
                        close: span.end..span.end,
                        open: span,
                        children: Vec::new(),
                    };
                    if matches!(event, Event::Start(_)) {
                        open.push(element);
                        continue;
                    }
                    Node::Element(element)
                }
                Event::End(_) => {
                    let mut element = open.pop().expect("the parser matches the tags");
                    element.children.shrink_to_fit();
                    Node::Element(Element { close: span, ..element })
                }
                Event::Text(_) => Node::Text(span),
                Event::CData(text) => Node::Escaped(span, text.into_inner().into()),
                Event::GeneralRef(_) => Node::Escaped(span.clone(), self.unescape(span)?.into()),
                Event::DocType(definition) => {
                    self.entities.extend(ENTITY.captures_iter(&definition).filter_map(|found| {
                        let (_, [name, value]) = found.extract();
                        Some((name.into(), quick_xml::escape::unescape(value).ok()?.into()))
                    }));
                    continue;
                }
                Event::Eof => {
                    return match (open.pop(), root) {
                        (Some(Element { open, tag, .. }), _) => {
                            Err(self.malformed(open.start, format!("<{tag}> is not closed")))
                        }
                        (None, root) => root.ok_or(self.malformed(0, "it has no element")),
                    };
                }
                _ => continue,
            };
            match (open.last_mut(), node) {
                (Some(parent), node) => parent.children.push(node),
                (None, Node::Element(element)) if root.is_none() => root = Some(element),
                (None, Node::Text(span)) if self.text[span.clone()].trim().is_empty() => {}
                _ => return Err(self.malformed(start, "this stands outside the root element")),
            }
        }
        Err(Error::input(self.name, None, "more than the limit of 40 million tags and texts"))
    }

    /// The line of a byte.
    pub fn line(&self, at: usize) -> usize {
        1 + self.line_starts.partition_point(|&start| start <= at)
    }

    pub fn error(&self, at: usize, problem: impl Into<crate::Problem>) -> Error {
        Error::input(self.name, self.line(at), problem)
    }

    fn malformed(&self, at: usize, problem: impl Display) -> Error {
        self.error(at, format!("not well-formed XML: {problem}"))
    }

    pub fn unescape(&self, span: Range<usize>) -> Result<Cow<'a, str>> {
        let own = |name: &str| self.entities.get(name).map(String::as_str);
        let resolve = |name: &str| resolve_xml_entity(name).or_else(|| own(name));
        unescape_with(&self.text[span.clone()], resolve).map_err(|error| {
            self.error(span.start, format!("{error}; external and long entities are not read"))
        })
    }

    /// Where an attribute's value stands, without its quotes. `name` has no prefix.
    pub fn attribute(&self, element: &Element, name: &str) -> Option<Range<usize>> {
        let content = &self.text[element.open.start + 1..self.attributes_end(element)];
        let mut all = Attributes::new(content, element.tag.len()).flatten();
        let Cow::Borrowed(value) = all.find(|found| local(found.key.0) == name)?.value else {
            return None;
        };
        let start = value.as_ptr() as usize - self.text.as_ptr() as usize;
        Some(start..start + value.len())
    }

    pub fn value(&self, element: &Element, name: &str) -> Result<Option<Cow<'a, str>>> {
        self.attribute(element, name).map(|span| self.unescape(span)).transpose()
    }

    /// Where another attribute can go.
    pub fn attributes_end(&self, element: &Element) -> usize {
        element.open.end - if element.close.is_empty() { "/>".len() } else { ">".len() }
    }
}

/// Text for an element or an attribute. Characters that XML forbids become U+FFFD.
pub fn escape(text: &str) -> String {
    escape_markup(text).replace(is_forbidden, "\u{fffd}")
}

pub fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..'\t' | '\u{b}' | '\u{c}' | '\u{e}'..' ' | '\u{fffe}' | '\u{ffff}')
}
