//! TEI. Words that are marked as `<w>` get an attribute, and running text gets `<choice>`.

mod run;

use crate::parts::{Cutter, Fill, Part};
use crate::xml::{Document, Element, Node, SEGMENTS, escape};
use crate::{About, Definition};
use crate::{Error, Result};
use crate::{Input, Pieces, Purpose, ReadOptions};
use regex::bytes::Regex;
use run::{ASIDES, EDITS, NO_WORDS, Origin, Run, reg, words};
use std::ops::Range;
use std::sync::LazyLock;

/// The attributes of `<w>` that hold its form. The first is TEI's own.
const KEYS: [&str; 3] = ["norm", "normalised", "normalized"];

static DECLARED_ENCODING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^(?:\xef\xbb\xbf)?<\?xml[^>]*encoding\s*=\s*["']([-\w.]+)"#)
        .expect("a valid pattern")
});

pub(crate) struct Tei;

impl Definition for Tei {
    fn about(&self) -> About {
        About {
            name: "tei",
            description: "TEI, with `<w norm>` or `<choice>`",
            extensions: &["xml", "tei"],
            has_forms: true,
            joint: None,
            ..About::PLAIN
        }
    }

    fn read<'a>(&self, input: Input<'a>, options: &ReadOptions) -> Result<Pieces<'a>> {
        read(input, options)
    }
}

fn read(mut input: Input, options: &ReadOptions) -> Result<Pieces<'static>> {
    let name = input.name.clone();
    let label = |text: &[u8]| Some(DECLARED_ENCODING.captures(text)?.get(1)?.range());
    let start = input.start()?;
    let declared = label(start).and_then(|span| encoding_rs::Encoding::for_label(&start[span]));
    // A declaration that can be read as bytes is not in UTF-16, whatever it says.
    let encoding = options.encoding.or(declared.map(|declared| declared.output_encoding()));
    let mut text = input.text(encoding)?;
    if let Some(span) = label(text.as_bytes())
        && !text[span.clone()].eq_ignore_ascii_case("UTF-8")
    {
        text.replace_range(span, "UTF-8");
    }

    let (document, root) = Document::parse(&name, &text)?;
    let keys = options.key.as_deref().map_or(KEYS.to_vec(), |key| vec![key]);
    let used = |word: &Element| keys.iter().find(|key| document.attribute(word, key).is_some());
    let mut reader = Reader {
        document: &document,
        options,
        keys: &keys,
        key: first_word(&root, &used).unwrap_or(&keys[0]),
        has_words: first_word(&root, &|_| Some(())).is_some(),
        cutter: Cutter::new(&text),
        run: Run::default(),
        units: 0,
        forms: 0,
    };
    reader.element(&root, false)?;
    let problem = match (reader.units, reader.forms) {
        (0, _) => {
            "no words were found: expected <w>, or text in <u>, <s>, <p>, <l> or <post>".into()
        }
        (_, 0) if options.purpose == Purpose::Gold => {
            format!("no word has <reg> or the attribute `{}`; name another with --key", keys[0])
        }
        _ => return Ok(reader.cutter.finish()),
    };
    Err(Error::input(&name, None, problem))
}

/// The first answer that a `<w>` of the text gives.
fn first_word<T>(element: &Element, ask: &impl Fn(&Element) -> Option<T>) -> Option<T> {
    match element.name() {
        "w" => ask(element),
        name if NO_WORDS.contains(&name) => None,
        _ => element.elements().find_map(|child| first_word(child, ask)),
    }
}

/// Bytes of the document, and what is written in their place.
type Edit = (Range<usize>, Fill);

struct Reader<'e> {
    document: &'e Document<'e>,
    options: &'e ReadOptions,
    keys: &'e [&'e str],
    /// The attribute for words that have none: the one that the other words have.
    key: &'e str,
    has_words: bool,
    cutter: Cutter<'e>,
    /// The running text of the segment so far.
    run: Run<'e>,
    units: usize,
    /// The units that came with a form.
    forms: usize,
}

/// Whether an element is a segment or holds one.
fn has_segment(element: &Element) -> bool {
    let name = element.name();
    let is_text = !NO_WORDS.contains(&name) && !ASIDES.contains(&name);
    SEGMENTS.contains(&name) || (is_text && element.elements().any(has_segment))
}

impl<'e> Reader<'e> {
    fn element(&mut self, element: &'e Element, in_segment: bool) -> Result<()> {
        let is_segment = SEGMENTS.contains(&element.name());
        if is_segment {
            self.end_segment()?;
        }
        let in_segment = in_segment || is_segment;
        for node in &element.children {
            match node {
                Node::Element(child) if self.has_words => match child.name() {
                    name if NO_WORDS.contains(&name) => {}
                    name if element.name() == "choice" && EDITS.contains(&name) => {}
                    name if name == "w" || name == "pc" || reg(child).is_some() => {
                        self.word(node, child)?;
                    }
                    _ => self.element(child, in_segment)?,
                },
                Node::Element(child) if has_segment(child) => self.element(child, in_segment)?,
                _ if in_segment && !self.has_words => self.run.add(self.document, node, element),
                _ => {}
            }
        }
        if is_segment { self.end_segment() } else { Ok(()) }
    }

    fn word(&mut self, node: &'e Node, element: &'e Element) -> Result<()> {
        let mut run = Run::default();
        run.add(self.document, node, element);
        let span = run.text.len() - run.text.trim_start().len()..run.text.trim_end().len();
        if span.is_empty() {
            return Ok(());
        }
        let own = self.keys.iter().find_map(|key| self.document.attribute(element, key));
        let mut given = run.regularized(&span);
        let edit: Option<Edit> = match (own, run.choice(&span)) {
            (Some(value), _) => {
                given = Some(words(&self.document.unescape(value.clone())?));
                Some((value, Box::new(|form| Ok(escape(form)))))
            }
            (None, Some(reg)) => Some(self.refill(reg)),
            (None, None) if element.name() == "w" => {
                let (at, key) = (self.document.attributes_end(element), self.key.to_string());
                Some((at..at, Box::new(move |form| Ok(format!(" {key}=\"{}\"", escape(form))))))
            }
            (None, None) => None,
        };
        self.unit(words(&run.text), given, element.open.start, edit)
    }

    /// Replaces what a `<reg>` holds.
    fn refill(&self, reg: &Element) -> Edit {
        let (start, tag) = (self.document.attributes_end(reg), reg.tag.to_string());
        (start..reg.close.end, Box::new(move |form| Ok(format!(">{}</{tag}>", escape(form)))))
    }

    /// Puts a `<choice>` around a word if its form differs.
    fn wrap(&self, (place, prefix): (Range<usize>, &str), source: &str) -> Edit {
        let [raw, p, source] =
            [&self.document.text[place.clone()], prefix, source].map(String::from);
        let fill = move |form: &str| match escape(form) {
            _ if form == source => Ok(raw),
            form => Ok(format!(
                "<{p}choice><{p}orig>{raw}</{p}orig><{p}reg>{form}</{p}reg></{p}choice>"
            )),
        };
        (place, Box::new(fill))
    }

    fn end_segment(&mut self) -> Result<()> {
        let run = std::mem::take(&mut self.run);
        for span in run.units() {
            let source = &run.text[span.clone()];
            let edit = match run.choice(&span) {
                Some(reg) => Some(self.refill(reg)),
                None => run.place(&span).map(|place| self.wrap(place, source)),
            };
            let at = match &run.within(&span)[0].1 {
                Origin::Text(at, _) => edit.as_ref().map_or(*at, |edit| edit.0.start),
                Origin::Escaped(place, _) => place.start,
                Origin::Choice(reg, _) => reg.open.start,
                Origin::Space => unreachable!("a token starts with no space"),
            };
            self.unit(source.into(), run.regularized(&span), at, edit)?;
        }
        self.cutter.end_segment();
        Ok(())
    }

    /// A unit without an edit is context for the others.
    fn unit(
        &mut self,
        source: String,
        given: Option<String>,
        at: usize,
        edit: Option<Edit>,
    ) -> Result<()> {
        if edit.is_some() && given.as_ref().is_some_and(|given| !given.is_empty()) {
            let what = format_args!("a form for `{}`", crate::spelling::prefix(&source, 30));
            self.options.may_replace(what).map_err(|problem| self.document.error(at, problem))?;
        }
        self.units += 1;
        self.forms += usize::from(given.is_some());
        let gold = self.options.gold(given.unwrap_or(source.clone()));
        let here = self.cutter.position();
        let (span, fill) = edit.unwrap_or((here..here, Box::new(|_| Ok(String::new()))));
        self.cutter.replace(span, Part::Unit { source, gold, line: self.document.line(at), fill });
        Ok(())
    }
}
