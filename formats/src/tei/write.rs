//! Putting the forms of a segment into the document.

use super::document::{CDATA, Document};
use super::run::Stretch;
use crate::Normalized;
use crate::xml::escape;
use quick_xml::escape::partial_escape;
use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

/// Where the document takes the form of a marked unit.
pub enum Slot {
    /// The value of an attribute.
    Value(Range<usize>),
    /// A new attribute.
    Attribute(usize),
    /// The content of the `<reg>` that starts here.
    Reg(usize),
}

/// Bytes of the document, and what is written in their place.
type Edit = (Range<usize>, String);

/// The part of a document that holds one segment.
pub struct Passage {
    pub place: Range<usize>,
    /// Where each marked unit stands in the segment's text, and its slot unless it stays.
    pub slots: Vec<(Range<usize>, Option<Slot>)>,
    pub stretches: Box<[Stretch]>,
}

impl Passage {
    pub fn write(
        &self,
        document: &Document,
        key: &str,
        result: &Normalized,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let mut done = self.place.start;
        for (unit, span) in result.units.iter().zip(result.spans()) {
            let form = || escape(&unit.normalized);
            let edit = match self.slots.get(self.slots.partition_point(|it| it.0.end <= span.start))
            {
                Some((_, Some(Slot::Value(_) | Slot::Reg(_)))) if result.is_skipped => None,
                Some((marked, Some(slot))) if *marked == span => {
                    Some(slot.fill(document, key, form()))
                }
                Some((marked, _)) if marked.start < span.end => None,
                _ if unit.normalized == unit.source || span.is_empty() => None,
                _ => self.wrap(document, &span, form()),
            };
            if let Some((place, new)) = edit {
                write!(output, "{}{new}", &document.text[done..place.start])?;
                done = place.end;
            }
        }
        output.write_all(&document.text.as_bytes()[done..self.place.end])
    }

    /// Puts a `<choice>` around running text, unless markup cuts it.
    fn wrap(&self, document: &Document, span: &Range<usize>, form: String) -> Option<Edit> {
        let all = &self.stretches[self.stretches.partition_point(|it| it.span.end <= span.start)..];
        let all = &all[..all.partition_point(|it| it.span.start < span.end)];
        let (first, last) = (all.first()?, all.last()?);
        let edge = |stretch: &Stretch, at: usize| match at.checked_sub(stretch.span.start)? {
            _ if stretch.place.is_empty() || at > stretch.span.end => None,
            offset if offset == 0 || !stretch.is_reference => Some(stretch.place.start + offset),
            _ => (at == stretch.span.end).then_some(stretch.place.end),
        };
        let mut place = edge(first, span.start)?..edge(last, span.end)?;
        if !all[1..].iter().all(|stretch| stretch.is_attached) {
            return None;
        }
        let mut orig = Cow::from(&document.text[place.clone()]);
        let p = &document.text[first.prefix.clone()];
        // A CDATA section is closed before the choice and opened after it, unless it ends there.
        let [mut before, mut after] = [""; 2];
        if let Some(section) = &first.section {
            orig = partial_escape(orig);
            match place.start == section.start + CDATA[0].len() {
                true => place.start = section.start,
                false => before = CDATA[1],
            }
            match place.end + CDATA[1].len() == section.end {
                true => place.end = section.end,
                false => after = CDATA[0],
            }
        }
        let choice =
            format!("<{p}choice><{p}orig>{orig}</{p}orig><{p}reg>{form}</{p}reg></{p}choice>");
        Some((place, [before, &choice, after].concat()))
    }
}

impl Slot {
    /// The bytes that it replaces.
    pub fn place(&self, document: &Document) -> Range<usize> {
        match *self {
            Self::Value(ref place) => place.clone(),
            Self::Attribute(at) => at..at,
            Self::Reg(at) => {
                let reg = document.tag(at);
                reg.attributes_end()..document.end(&reg)
            }
        }
    }

    fn fill(&self, document: &Document, key: &str, form: String) -> Edit {
        let new = match *self {
            Self::Value(_) => form,
            Self::Attribute(_) => format!(" {key}=\"{form}\""),
            Self::Reg(at) => format!(">{form}</{}reg>", document.tag(at).prefix),
        };
        (self.place(document), new)
    }
}
