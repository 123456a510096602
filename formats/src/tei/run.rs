//! The text of TEI elements, and the way back from a word to its bytes in the document.

use crate::xml::{Document, Element, Node};
use std::ops::Range;
use unicode_segmentation::UnicodeSegmentation;

/// Elements that hold no words of the text.
pub const NO_WORDS: [&str; 12] = [
    "teiHeader",
    "standOff",
    "facsimile",
    "del",
    "gap",
    "pause",
    "vocal",
    "kinesic",
    "incident",
    "desc",
    "figDesc",
    "formula",
];
/// Elements that interrupt running text, and count only where their words are marked.
pub const ASIDES: [&str; 3] = ["note", "fw", "speaker"];
/// The editor's side of a `<choice>`.
pub const EDITS: [&str; 3] = ["reg", "corr", "expan"];

/// The `<reg>` of a `<choice>` that has `<orig>` too.
pub fn reg<'e, 'a>(element: &'e Element<'a>) -> Option<&'e Element<'a>> {
    element.child("orig").and(element.child("reg")).filter(|_| element.name() == "choice")
}

/// Where a stretch of text comes from.
pub enum Origin<'e> {
    /// It stands as it reads, from this byte on, in an element with this prefix.
    Text(usize, &'e str),
    Escaped(Range<usize>, &'e str),
    /// A `<choice>`, with its `<reg>` and the text of that.
    Choice(&'e Element<'e>, String),
    /// Markup that parts words.
    Space,
}

/// Text without its markup.
#[derive(Default)]
pub struct Run<'e> {
    pub text: String,
    /// Each stretch of `text`, in order.
    stretches: Vec<(Range<usize>, Origin<'e>)>,
}

impl<'e> Run<'e> {
    fn push(&mut self, text: &str, origin: Origin<'e>) {
        if !text.is_empty() {
            self.stretches.push((self.text.len()..self.text.len() + text.len(), origin));
            self.text += text;
        }
    }

    fn of(document: &Document, element: &'e Element) -> Self {
        let mut run = Self::default();
        element.children.iter().for_each(|node| run.add(document, node, element));
        run
    }

    pub fn add(&mut self, document: &Document, node: &'e Node, parent: &'e Element) {
        let element = match node {
            Node::Text(span) => {
                let origin = Origin::Text(span.start, parent.prefix());
                return self.push(&document.text[span.clone()], origin);
            }
            Node::Escaped(span, text) => {
                return self.push(text, Origin::Escaped(span.clone(), parent.prefix()));
            }
            Node::Element(element) => element,
        };
        let joins = || document.attribute(element, "break").map(|at| &document.text[at]);
        match (element.name(), reg(element)) {
            (_, Some(reg)) => {
                let orig = element.child("orig").expect("a choice has both");
                let [source, form] = [orig, reg].map(|side| Self::of(document, side).text);
                self.push(&words(&source), Origin::Choice(reg, words(&form)));
            }
            ("lb" | "pb" | "cb", _) if joins() == Some("no") => self.text_goes_on(),
            ("lb" | "pb" | "cb" | "pause" | "vocal" | "gap", _) => self.push(" ", Origin::Space),
            (name, _) if NO_WORDS.contains(&name) || ASIDES.contains(&name) => {}
            ("choice", _) => {
                let is_source = |child: &&Element| !EDITS.contains(&child.name());
                if let Some(source) = element.elements().find(is_source) {
                    source.children.iter().for_each(|node| self.add(document, node, source));
                }
            }
            _ => element.children.iter().for_each(|node| self.add(document, node, element)),
        }
    }

    /// Takes back the spaces before a line break inside a word.
    fn text_goes_on(&mut self) {
        self.text.truncate(self.text.trim_end().len());
        let end = self.text.len();
        self.stretches.truncate(self.stretches.partition_point(|(span, _)| span.start < end));
        if let Some((last, _)) = self.stretches.last_mut() {
            last.end = end;
        }
    }

    pub fn within(&self, span: &Range<usize>) -> &[(Range<usize>, Origin<'e>)] {
        let first = self.stretches.partition_point(|(stretch, _)| stretch.end <= span.start);
        let end = self.stretches.partition_point(|(stretch, _)| stretch.start < span.end);
        &self.stretches[first..end]
    }

    /// The text of `span` with each `<reg>` in place of its `<orig>`, if it has any.
    pub fn regularized(&self, span: &Range<usize>) -> Option<String> {
        let stretches = self.within(span);
        let texts = stretches.iter().map(|(stretch, origin)| match origin {
            Origin::Choice(_, form) => form,
            _ => &self.text[stretch.start.max(span.start)..stretch.end.min(span.end)],
        });
        let has_choice = stretches.iter().any(|(_, origin)| matches!(origin, Origin::Choice(..)));
        has_choice.then(|| words(&texts.collect::<String>()))
    }

    /// The tokens, with those of one `<choice>` joined.
    pub fn units(&self) -> Vec<Range<usize>> {
        let mut units = Vec::<Range<usize>>::new();
        let tokens = self.text.split_word_bound_indices().filter(|word| !word.1.trim().is_empty());
        for token in tokens.map(|(at, word)| at..at + word.len()) {
            match (units.last_mut(), &self.within(&token)[0]) {
                (Some(last), (choice, Origin::Choice(..))) if choice.start < last.end => {
                    last.end = token.end;
                }
                _ => units.push(token),
            }
        }
        units
    }

    /// The `<reg>` of the one `<choice>` that `span` is.
    pub fn choice(&self, span: &Range<usize>) -> Option<&'e Element<'e>> {
        match self.within(span) {
            [(_, Origin::Choice(reg, _))] => Some(reg),
            _ => None,
        }
    }

    /// Where `span` stands in the document, with the prefix there, if no markup cuts it.
    pub fn place(&self, span: &Range<usize>) -> Option<(Range<usize>, &'e str)> {
        let places = self.within(span).iter().map(|(stretch, origin)| {
            let (start, end) = (stretch.start.max(span.start), stretch.end.min(span.end));
            match origin {
                Origin::Text(at, prefix) => {
                    Some((at + start - stretch.start..at + end - stretch.start, *prefix))
                }
                Origin::Escaped(place, prefix) if *stretch == (start..end) => {
                    Some((place.clone(), *prefix))
                }
                _ => None,
            }
        });
        places.reduce(|before, next| {
            let ((before, prefix), (next, _)) = before.zip(next)?;
            (before.end == next.start).then_some((before.start..next.end, prefix))
        })?
    }
}

pub fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
