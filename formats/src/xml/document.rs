//! XML that is read from any place in its text, so that it can be edited without a tree.

use super::spool::{Spool, SpoolWriter};
use crate::{Error, Input, Problem, ReadOptions, Result};
use encoding_rs::Encoding;
use quick_xml::escape::{resolve_xml_entity, unescape, unescape_with};
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use regex::Regex;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::sync::LazyLock;

const MAX_DEPTH: usize = 256;
const MAX_ATTRIBUTES: usize = 256;
pub const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];

/// An entity that stands for a few characters. Others could read files or grow without bounds.
static ENTITY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<!ENTITY\s+([^\s%]+)\s+(?:"([^"<]{0,64})"|'([^'<]{0,64})')\s*>"#)
        .expect("a valid pattern")
});
static DECLARED_ENCODING: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r#"(?-u)^(?:\xef\xbb\xbf)?<\?xml[^>]*encoding\s*=\s*["']([-\w.]+)"#)
        .expect("a valid pattern")
});

/// A start tag, or the tag of an empty element.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    /// With its colon, for new elements of the same namespace.
    pub prefix: &'a str,
    pub name: &'a str,
    /// All between the brackets, but for the slash of an empty element.
    content: &'a str,
    pub start: usize,
    pub is_empty: bool,
}

impl<'a> Tag<'a> {
    fn new(text: &'a str, span: &Range<usize>, name: usize, is_empty: bool) -> Self {
        let content = &text[span.start + 1..span.end - 1 - usize::from(is_empty)];
        let (prefix, name) =
            content[..name].split_at(content[..name].find(':').map_or(0, |colon| colon + 1));
        Self { prefix, name, content, start: span.start, is_empty }
    }

    /// Where another attribute can go.
    pub fn attributes_end(&self) -> usize {
        self.start + 1 + self.content.len()
    }

    pub fn end(&self) -> usize {
        self.attributes_end() + 1 + usize::from(self.is_empty)
    }

    fn attributes(&self) -> Attributes<'a> {
        Attributes::new(self.content, self.prefix.len() + self.name.len())
    }

    /// An attribute's value as it is written. A `name` without a prefix matches any.
    pub fn value(&self, name: &str) -> Option<&'a str> {
        let fits = |key: &str| key == name || key.split_once(':').is_some_and(|key| key.1 == name);
        match self.attributes().with_checks(false).flatten().find(|it| fits(it.key.0))?.value {
            Cow::Borrowed(value) => Some(value),
            Cow::Owned(_) => None,
        }
    }

    /// Where that value stands in the document.
    pub fn place(&self, name: &str) -> Option<Range<usize>> {
        let value = self.value(name)?;
        let start = self.start + 1 + (value.as_ptr() as usize - self.content.as_ptr() as usize);
        Some(start..start + value.len())
    }
}

pub enum Token<'a> {
    Start(Tag<'a>),
    End,
    Text,
    Cdata,
    Reference,
    /// A comment, a declaration or a processing instruction.
    Other,
    Eof,
}

/// The token that starts at a byte, and where it stands.
pub fn token(text: &str, at: usize) -> quick_xml::Result<(Token<'_>, Range<usize>)> {
    // The parser would skip this character without counting it.
    if text[at..].starts_with('\u{feff}') {
        return Ok((Token::Text, at..at + '\u{feff}'.len_utf8()));
    }
    let mut reader = quick_xml::Reader::from_str(&text[at..]);
    reader.config_mut().allow_unmatched_ends = true;
    let event = reader.read_event()?;
    let span = at..at + reader.buffer_position() as usize;
    let token = match event {
        Event::Start(tag) => Token::Start(Tag::new(text, &span, tag.name().0.len(), false)),
        Event::Empty(tag) => Token::Start(Tag::new(text, &span, tag.name().0.len(), true)),
        Event::End(_) => Token::End,
        Event::Text(_) => Token::Text,
        Event::CData(_) => Token::Cdata,
        Event::GeneralRef(_) => Token::Reference,
        Event::Eof => Token::Eof,
        _ => Token::Other,
    };
    Ok((token, span))
}

/// The first tag, if only a prolog stands before it.
pub fn root(start: &str) -> Option<Tag<'_>> {
    let mut at = 0;
    loop {
        at = match token(start, at).ok()? {
            (Token::Start(tag), _) => return Some(tag),
            (Token::Other, span) => span.end,
            (Token::Text, span) if matches!(start[span.clone()].trim(), "" | "\u{feff}") => {
                span.end
            }
            _ => return None,
        }
    }
}

/// A well-formed document.
pub struct Document {
    pub name: String,
    pub text: Spool,
    /// Where the root element starts.
    pub root: usize,
    entities: FxHashMap<String, String>,
}

impl Document {
    /// Reads a declared encoding, and lets the declaration say UTF-8.
    pub fn read(mut input: Input, options: &ReadOptions) -> Result<Self> {
        let name = input.name.clone();
        let label = |text: &[u8]| Some(DECLARED_ENCODING.captures(text)?.get(1)?.range());
        let start = input.start()?;
        let declared = label(start).and_then(|span| Encoding::for_label(&start[span]));
        // A declaration that can be read as bytes is not in UTF-16, whatever it says.
        let encoding = options.encoding.or(declared.map(Encoding::output_encoding));
        let failed = |error| Error::io(format!("a temporary copy of {name}"))(error);
        let (mut spool, mut is_first) = (SpoolWriter::new(), true);
        input.decode(encoding, |part| {
            let mut part = Cow::from(part);
            if std::mem::take(&mut is_first)
                && let Some(span) = label(part.as_bytes())
                && !part[span.clone()].eq_ignore_ascii_case("UTF-8")
            {
                part.to_mut().replace_range(span, "UTF-8");
            }
            spool.push(&part).map_err(failed)
        })?;
        let text = spool.finish().map_err(failed)?;
        let mut document = Self { name, text, root: 0, entities: FxHashMap::default() };
        document.root = document.check()?;
        Ok(document)
    }

    /// Collects the entities, and returns where the root starts.
    fn check(&mut self) -> Result<usize> {
        let (mut open, mut root, mut at) = (Vec::<Tag>::new(), None, 0);
        loop {
            let (token, span) = token(&self.text, at).map_err(|error| self.malformed(at, error))?;
            let raw = &self.text[span.clone()];
            self.text.count_read(raw.len());
            match (token, open.last()) {
                (Token::Start(tag), parent) if parent.is_some() || root.is_none() => {
                    self.check_tag(&tag, open.len())?;
                    root.get_or_insert(at);
                    open.extend((!tag.is_empty).then_some(tag));
                }
                (Token::End, Some(&Tag { prefix, name, .. })) => {
                    if raw[2..raw.len() - 1].trim_end().strip_prefix(prefix) != Some(name) {
                        return Err(self.malformed(at, format!("expected </{prefix}{name}>")));
                    }
                    open.pop();
                }
                (Token::Eof, Some(Tag { prefix, name, start, .. })) => {
                    return Err(self.malformed(*start, format!("<{prefix}{name}> is not closed")));
                }
                (Token::Eof, None) => return root.ok_or(self.malformed(0, "it has no element")),
                (Token::Reference, Some(_)) => drop(self.unescape(span.clone())?),
                (Token::Other, None) if raw.starts_with("<!DOCTYPE") => {
                    self.entities.extend(ENTITY.captures_iter(raw).filter_map(|found| {
                        let (_, [name, value]) = found.extract();
                        Some((name.into(), unescape(value).ok()?.into()))
                    }));
                }
                (Token::Text, None) if raw.trim().is_empty() || raw == "\u{feff}" => {}
                (Token::Other, _) | (_, Some(_)) => {}
                (_, None) => return Err(self.malformed(at, "this stands outside the root element")),
            }
            at = span.end;
        }
    }

    fn check_tag(&self, tag: &Tag, depth: usize) -> Result<()> {
        if depth == MAX_DEPTH {
            let problem = format!("nested deeper than the limit of {MAX_DEPTH} elements");
            return Err(self.error(tag.start, problem));
        }
        for (count, attribute) in tag.attributes().enumerate() {
            attribute.map_err(|error| self.malformed(tag.start, error))?;
            if count == MAX_ATTRIBUTES {
                let problem = format!("more than the limit of {count} attributes");
                return Err(self.error(tag.start, problem));
            }
        }
        Ok(())
    }

    pub fn token(&self, at: usize) -> (Token<'_>, Range<usize>) {
        let (token, span) = token(&self.text, at).expect("the document was checked");
        self.text.count_read(span.len());
        (token, span)
    }

    /// The start tag at a byte that is known to have one.
    pub fn tag(&self, at: usize) -> Tag<'_> {
        match self.token(at).0 {
            Token::Start(tag) => tag,
            _ => unreachable!("a tag starts here"),
        }
    }

    /// Shows each child element to `visit`, and returns where the element ends.
    pub fn children<'a>(&'a self, tag: &Tag, mut visit: impl FnMut(Tag<'a>)) -> usize {
        let (mut at, mut depth) = (tag.end(), usize::from(!tag.is_empty));
        while depth > 0 {
            let (token, span) = self.token(at);
            match token {
                Token::Start(child) => {
                    if depth == 1 {
                        visit(child);
                    }
                    depth += usize::from(!child.is_empty);
                }
                Token::End => depth -= 1,
                _ => {}
            }
            at = span.end;
        }
        at
    }

    /// Where an element ends.
    pub fn end(&self, tag: &Tag) -> usize {
        self.children(tag, |_| {})
    }

    pub fn unescape(&self, span: Range<usize>) -> Result<Cow<'_, str>> {
        let own = |name: &str| self.entities.get(name).map(String::as_str);
        let resolve = |name: &str| resolve_xml_entity(name).or_else(|| own(name));
        unescape_with(&self.text[span.clone()], resolve).map_err(|error| {
            self.error(span.start, format!("{error}; external and long entities are not read"))
        })
    }

    /// An attribute's value. It is empty if there is none.
    pub fn attribute(&self, tag: &Tag, name: &str) -> Result<Cow<'_, str>> {
        self.unescape(tag.place(name).unwrap_or_default())
    }

    /// An element's text, without that of its children.
    pub fn own_text(&self, tag: &Tag) -> Result<String> {
        let (mut text, mut at) = (String::new(), tag.end());
        if tag.is_empty {
            return Ok(text);
        }
        loop {
            let (token, span) = self.token(at);
            let raw = &self.text[span.clone()];
            at = span.end;
            match token {
                Token::Start(child) => at = self.end(&child),
                Token::Text => text += raw,
                Token::Cdata => text += &raw[CDATA[0].len()..raw.len() - CDATA[1].len()],
                Token::Reference => text += &self.unescape(span)?,
                Token::Other => {}
                Token::End | Token::Eof => return Ok(text.replace("\r\n", "\n")),
            }
        }
    }

    /// The child elements with this name.
    pub fn named<'a>(&'a self, parent: &Tag, name: &str) -> Vec<Tag<'a>> {
        let mut found = Vec::new();
        self.children(parent, |child| found.extend((child.name == name).then_some(child)));
        found
    }

    pub fn line_breaks(&self, span: Range<usize>) -> usize {
        self.text.as_bytes()[span].iter().filter(|&&byte| byte == b'\n').count()
    }

    pub fn error(&self, at: usize, problem: impl Into<Problem>) -> Error {
        Error::input(&self.name, 1 + self.line_breaks(0..at), problem)
    }

    fn malformed(&self, at: usize, problem: impl Display) -> Error {
        self.error(at, format!("not well-formed XML: {problem}"))
    }
}
