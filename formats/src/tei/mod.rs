//! TEI. Words that are marked as `<w>` get an attribute, and running text gets `<choice>`.
//!
//! The text of the `document` is spooled, and no tree is built. A `walk` goes through it and
//! asks `elements` what is text. The first walk is a `survey` of the whole. The `reader` gathers one
//! `run` of text after the other, finds the `units` that its markup gives, and leaves it to `write`
//! to put the forms between the document's own bytes.

mod elements;
mod reader;
mod run;
mod survey;
mod units;
mod walk;
mod write;

use crate::convert::tei::NewTei;
use crate::spelling::prefix;
use crate::xml::document::{self, Document, Tag, root};
use crate::{About, Definition, Error, Format, Input, Pieces, Problem};
use crate::{Purpose, ReadOptions, Result, WriteOptions, Writer};
use elements::{Role, role};
use reader::Reader;
use std::path::Path;
use survey::Survey;

const NAMESPACE: &str = "http://www.tei-c.org/ns/";

pub(crate) struct Tei;

impl Definition for Tei {
    fn about(&self) -> About {
        About {
            name: "tei",
            description: "TEI, with `<w norm>` or `<choice>`",
            extensions: &["xml", "tei"],
            has_forms: true,
            is_corpus: true,
            joint: None,
            ..About::PLAIN
        }
    }

    fn recognizes(&self, start: &str) -> bool {
        root(start).is_some_and(|root| is_tei(&root))
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        let document = Document::read(input, options)?;
        let root = document.tag(document.root);
        let has_extension = Format::of(Path::new(&document.name)) == Some(Format(&Self));
        let is_meant =
            options.format.is_some() || is_tei(&root) || (is_fragment(&root) && has_extension);
        let survey = Survey::new(&document, options.key.as_deref());
        let problem = if !is_meant {
            Problem::new(format!("this XML is not TEI: its root is <{}>", prefix(root.name, 30)))
                .remedy_with("if it has TEI's elements, say", "from", "tei")
                .remedy_with("to normalize its markup too, say", "from", "text")
        } else if !survey.has_text {
            "no words were found: expected <w>, or text in elements such as <text>, <u> or <p>"
                .into()
        } else if options.purpose == Purpose::Gold && !survey.has_forms {
            Problem::new(format!("no word has <reg> or the attribute `{}`", survey.key))
                .remedy("name another with", "key")
        } else {
            let mut reader = Reader::new(document, survey, options);
            return Ok(Box::new(std::iter::from_fn(move || reader.next().transpose())));
        };
        Err(Error::input(&document.name, None, problem))
    }

    fn writer(&self, _: WriteOptions) -> Option<Box<dyn Writer>> {
        Some(Box::new(NewTei::default()))
    }
}

fn namespace<'a>(root: &Tag<'a>) -> Option<&'a str> {
    root.value(format!("xmlns:{}", root.prefix).trim_end_matches(':'))
}

fn is_tei(root: &Tag) -> bool {
    matches!(root.name, "TEI" | "TEI.2" | "teiCorpus" | "teiCorpus.2")
        || namespace(root).is_some_and(|namespace| namespace.starts_with(NAMESPACE))
}

/// Whether it is a part of a TEI text that lacks the namespace.
fn is_fragment(root: &Tag) -> bool {
    let holds_text = matches!(root.name, "text" | "body" | "div" | "lg" | "sp");
    namespace(root).is_none()
        && (holds_text || matches!(role(root.name), Role::Segment | Role::Word))
}
