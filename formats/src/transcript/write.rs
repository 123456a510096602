//! Putting tiers of forms between the bytes of a document.

use super::speech::{Speech, runs};
use super::tiers::Chosen;
use crate::xml::document::{Document, Tag};
use crate::xml::spool::Spool;
use crate::{Normalized, Piece, Pieces, xml};
use std::io::Write;
use std::iter::once;
use std::ops::Range;

/// What takes the place of some bytes.
pub struct Change {
    span: Range<usize>,
    pieces: Box<dyn Iterator<Item = Piece>>,
}

/// How new elements are laid out.
#[derive(Clone)]
pub struct Layout {
    /// What stands before a tier: a line break and its indentation, or nothing.
    margin: String,
    /// What each further level adds.
    step: String,
}

impl Layout {
    /// Follows a tier that stands `depth` levels below the root.
    pub fn of(document: &Document, tier: &Tag, depth: usize) -> Self {
        let before = &document.text[..tier.start];
        let line = before.trim_end_matches([' ', '\t']);
        let indent = &before[line.len()..before.len().min(line.len() + 32)];
        match ["\r\n", "\n", "\r"].into_iter().find(|ending| line.ends_with(ending)) {
            Some(ending) => Self {
                margin: [ending, indent].concat(),
                step: indent[..indent.len() / depth].into(),
            },
            None => Self { margin: String::new(), step: String::new() },
        }
    }

    /// What stands before an element that lies so many levels inside a tier.
    pub fn margin(&self, level: usize) -> String {
        self.margin.clone() + &self.step.repeat(level)
    }
}

/// Attributes as they stand in a tag, without those that are empty.
pub fn attributes(all: &[(&str, &str)]) -> String {
    let given = all.iter().filter(|attribute| !attribute.1.is_empty());
    given.map(|(name, value)| format!(" {name}=\"{}\"", xml::escape(value))).collect()
}

/// What a format's tiers look like.
pub struct Markup {
    /// The name of a tier's children that hold text.
    pub annotation: &'static str,
    /// How far a tier stands below the root.
    pub depth: usize,
    /// Writes such a child, given its attributes and its escaped text.
    pub write: fn(&Layout, &str, &str) -> String,
}

impl Change {
    pub fn text(span: Range<usize>, text: String) -> Self {
        Self { span, pieces: Box::new(once(Piece::Verbatim(text))) }
    }

    /// Fills the tier of forms anew, or else adds one with these attributes after its source.
    pub fn tier(
        document: &Document,
        chosen: &Chosen,
        attributes: String,
        mut speech: Speech,
        markup: &'static Markup,
    ) -> Self {
        let tag = chosen.target.unwrap_or(chosen.source).tag;
        let (layout, end) = (Layout::of(document, &tag, markup.depth), document.end(&tag));
        let (span, open) = match chosen.target {
            None => (end..end, format!("{}<{}{attributes}>", layout.margin, tag.name)),
            Some(_) => {
                let mut open = format!("{}>", &document.text[tag.start..tag.attributes_end()]);
                document.children(&tag, |child| {
                    if child.name != markup.annotation {
                        open += &layout.margin(1);
                        open += &document.text[child.start..document.end(&child)];
                    }
                });
                (tag.start..end, open)
            }
        };
        let prefix = if chosen.target.is_some() { tag.prefix } else { "" };
        let close = format!("{}</{prefix}{}>", layout.margin, tag.name);
        let segments = runs(std::mem::take(&mut speech.annotations)).map(move |run| {
            let ((segment, stretches), layout) = (speech.segment(&run), layout.clone());
            let write = move |forms: Vec<String>, is_skipped: bool| -> String {
                let annotations = run.iter().zip(&forms).map(|(it, new)| {
                    let form = it.form.as_ref().filter(|_| is_skipped).unwrap_or(new);
                    (markup.write)(&layout, &it.attributes, &xml::escape(form.trim()))
                });
                annotations.collect()
            };
            if segment.text.is_empty() {
                return Piece::Verbatim(write(vec![String::new(); stretches.len()], false));
            }
            let echo = move |result: &Normalized, output: &mut dyn Write| {
                output.write_all(write(result.divide(&stretches), result.is_skipped).as_bytes())
            };
            Piece::Segment(segment, Box::new(echo))
        });
        let pieces = once(Piece::Verbatim(open)).chain(segments).chain([Piece::Verbatim(close)]);
        Self { span, pieces: Box::new(pieces) }
    }
}

/// The document with changes that don't overlap. Those at one place stay in their order.
pub fn pieces(text: Spool, mut changes: Vec<Change>) -> Pieces<'static> {
    changes.push(Change::text(text.len()..text.len(), String::new()));
    changes.sort_by_key(|change| (change.span.start, change.span.end));
    let mut done = 0;
    let pieces = changes.into_iter().flat_map(move |Change { span, pieces }| {
        let before = text[done..span.start].into();
        done = span.end;
        once(Piece::Verbatim(before)).chain(pieces)
    });
    Box::new(pieces.map(Ok))
}
