//! The large XML parts of a workbook as a stream of tags, and the text of their strings.

use quick_xml::Reader;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};
use std::io::{self, BufRead, Read, Take};
use std::ops::Range;
use std::sync::LazyLock;

/// The most bytes of XML in one row or string.
const MAX_ITEM_BYTES: u64 = 16 << 20;

pub fn invalid(problem: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.to_string())
}

/// A start tag.
pub struct Tag {
    start: BytesStart<'static>,
    pub span: Range<u64>,
    is_empty: bool,
}

impl Tag {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// With its colon, if it has one.
    pub fn prefix(&self) -> &str {
        let name = self.start.name().into_inner();
        &name[..name.len() - self.name().len()]
    }

    /// An attribute's value as it is written, and where that is.
    pub fn attribute(&self, name: &str) -> Option<(&str, Range<u64>)> {
        let mut attributes = self.start.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let value = attributes.find(|found| found.key.into_inner() == name)?.value;
        let at = value.as_ptr() as usize - self.start.as_ptr() as usize;
        let start = self.span.start + 1 + at as u64;
        Some((&self.start[at..at + value.len()], start..start + value.len() as u64))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|found| found.0)
    }
}

pub struct Tags<R> {
    reader: Reader<Take<R>>,
    buffer: Vec<u8>,
    /// The position at which the reader's limit ends.
    end: u64,
}

impl<R: BufRead> Tags<R> {
    pub fn new(bytes: R) -> Self {
        let reader = Reader::from_reader(Read::take(bytes, MAX_ITEM_BYTES));
        Self { reader, buffer: Vec::new(), end: MAX_ITEM_BYTES }
    }

    pub fn position(&self) -> u64 {
        self.end - self.reader.get_ref().limit()
    }

    /// Allows for one more row or string.
    pub fn start_item(&mut self) {
        self.end = self.position() + MAX_ITEM_BYTES;
        self.reader.get_mut().set_limit(MAX_ITEM_BYTES);
    }

    /// The next start tag, or none at an end tag. The text before it is added to `text`.
    fn next(&mut self, mut text: Option<&mut String>) -> io::Result<Option<Tag>> {
        loop {
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer);
            let left = self.reader.get_ref().limit();
            if left == 0 {
                return Err(invalid("a row or a string is longer than the limit of 16 MiB"));
            }
            let (start, is_empty) = match (event.map_err(invalid)?, &mut text) {
                (Event::Start(start), _) => (start, false),
                (Event::Empty(start), _) => (start, true),
                (Event::End(_), _) => return Ok(None),
                (Event::Eof, _) => return Err(invalid("its XML ends too early")),
                (event, Some(text)) => {
                    match event {
                        Event::Text(piece) => text.push_str(&piece.xml10_content()),
                        Event::CData(piece) => text.push_str(&piece.xml10_content()),
                        Event::GeneralRef(name) => {
                            text.push_str(&unescape(&format!("&{};", &*name)).map_err(invalid)?);
                        }
                        _ => {}
                    }
                    continue;
                }
                _ => continue,
            };
            let (end, length) = (self.end - left, start.len() as u64 + 2 + u64::from(is_empty));
            return Ok(Some(Tag { start: start.into_owned(), span: end - length..end, is_empty }));
        }
    }

    pub fn root(&mut self) -> io::Result<Tag> {
        self.next(None)?.ok_or_else(|| invalid("its XML has no root"))
    }

    /// The next child of an element. The one before must have been read to its end.
    pub fn child(&mut self, parent: &Tag) -> io::Result<Option<Tag>> {
        if parent.is_empty { Ok(None) } else { self.next(None) }
    }

    /// Reads an element to its end, and adds its text to `text`.
    pub fn finish(&mut self, tag: &Tag, mut text: Option<&mut String>) -> io::Result<()> {
        let mut depth = usize::from(!tag.is_empty);
        while depth > 0 {
            match self.next(text.as_deref_mut())? {
                Some(inner) => depth += usize::from(!inner.is_empty),
                None => depth -= 1,
            }
        }
        Ok(())
    }

    /// The text of `<si>` or `<is>`, without hints for its pronunciation.
    pub fn string(&mut self, string: &Tag) -> io::Result<String> {
        let mut text = String::new();
        while let Some(child) = self.child(string)? {
            if child.name() != "r" {
                self.finish(&child, (child.name() == "t").then_some(&mut text))?;
                continue;
            }
            while let Some(inner) = self.child(&child)? {
                self.finish(&inner, (inner.name() == "t").then_some(&mut text))?;
            }
        }
        Ok(decode(text))
    }
}

/// Resolves `_x000D_` and the like, which stand for UTF-16 code units.
pub fn decode(text: String) -> String {
    static CODES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?:_x[0-9A-Fa-f]{4}_)+").expect("a valid pattern"));
    if !text.contains("_x") {
        return text;
    }
    let resolve = |codes: &Captures| {
        let units = codes[0].split(['_', 'x']).filter_map(|hex| u16::from_str_radix(hex, 16).ok());
        String::from_utf16_lossy(&units.collect::<Vec<_>>())
    };
    CODES.replace_all(&text, resolve).into()
}

/// Text as the content of a string.
pub fn encode(text: &str) -> String {
    let mut coded = String::new();
    for (at, character) in text.char_indices() {
        let digits = text[at..].strip_prefix("_x").and_then(|rest| rest.get(..4));
        let looks_coded = digits.is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()));
        match looks_coded
            || matches!(character, '\0'..'\t' | '\u{b}'..' ' | '\u{fffe}' | '\u{ffff}')
        {
            true => coded += &format!("_x{:04X}_", u32::from(character)),
            false => coded.push(character),
        }
    }
    partial_escape(coded).into()
}
