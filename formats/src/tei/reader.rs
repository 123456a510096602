//! Cutting a document into segments, one at a time.

use super::document::{CDATA, Document};
use super::run::Run;
use super::survey::Survey;
use super::walk::{Step, Walk};
use super::write::Passage;
use crate::spelling::prefix;
use crate::{Metadata, Normalized, Piece, Purpose, ReadOptions, Result, Segment, Unit};
use std::io::Write;
use std::rc::Rc;

/// For text that can't be cut: a word, or the content of a `<w>` or an `<orig>`.
const MAX_UNIT_BYTES: usize = 1 << 20;

pub struct Reader {
    source: Rc<(Document, Survey)>,
    options: ReadOptions,
    walk: Walk,
    run: Run,
    /// As in the scope of the run's last text.
    described_by: [Option<usize>; 2],
    /// The bytes that pieces have been made of.
    done: usize,
    /// A byte, and its line.
    line: (usize, usize),
}

impl Reader {
    pub fn new(document: Document, survey: Survey, options: &ReadOptions) -> Self {
        let (walk, options) = (Walk::new(document.root), options.clone());
        let source = Rc::new((document, survey));
        Self {
            source,
            options,
            walk,
            run: Run::default(),
            described_by: [None; 2],
            done: 0,
            line: (0, 1),
        }
    }

    pub fn next(&mut self) -> Result<Option<Piece>> {
        let source = self.source.clone();
        let (document, survey) = &*source;
        let mut in_message = self.walk.scope().is_message;
        while let Some(step) = self.walk.next(document) {
            let scope = self.walk.scope();
            let step = if scope.is_aside && !survey.is_tokenized { Step::Markup } else { step };
            let ends = matches!(step, Step::Boundary) || self.run.is_full(&step);
            let run = ends.then(|| self.run.finish(!in_message));
            in_message = scope.is_message;
            if let Step::Text(place, _) | Step::Reference(place) = &step
                && self.run.text.len() + place.len() > MAX_UNIT_BYTES
            {
                return Err(document.error(place.start, "a word is longer than the limit of 1 MiB"));
            }
            let described_by = self.described_by;
            if matches!(step, Step::Text(..)) {
                self.described_by = scope.described_by;
            }
            if !matches!(step, Step::Boundary) {
                self.run.add(document, step, scope.prefix.clone(), survey.keeps(scope));
            }
            if let Some(piece) =
                run.map(|run| self.segment(run, described_by)).transpose()?.flatten()
            {
                return Ok(Some(piece));
            }
        }
        let run = self.run.finish(false);
        if let Some(piece) = self.segment(run, self.described_by)? {
            return Ok(Some(piece));
        }
        let rest = std::mem::replace(&mut self.done, document.text.len())..;
        if rest.start == self.done {
            return Ok(None);
        }
        let write = move |output: &mut dyn Write| output.write_all(source.0.text[rest].as_bytes());
        Ok(Some(Piece::Deferred(Box::new(write))))
    }

    fn segment(&mut self, run: Run, described_by: [Option<usize>; 2]) -> Result<Option<Piece>> {
        let (document, survey) = &*self.source;
        let Some((first, last)) = run.stretches.first().zip(run.stretches.last()) else {
            return Ok(None);
        };
        let (is_tokenized, wants_forms) =
            (run.is_tokenized(survey), self.options.purpose != Purpose::Normalize);
        // Where annotators worked on `<w>`, text without it is not known to be right.
        let is_given = is_tokenized || (wants_forms && survey.is_tokenized);
        if is_given && run.words.is_empty() && (run.choices.is_empty() || !is_tokenized) {
            return Ok(None);
        }
        let (mut units, mut slots) = (Vec::new(), Vec::new());
        // A `<choice>` around the last word of a CDATA section takes the section's end along.
        let section = last.section.as_ref().filter(|it| it.end == last.place.end + CDATA[1].len());
        let mut end = section.unwrap_or(&last.place).end;
        for marked in run.units(document, survey, is_given)? {
            let (span, source) = (marked.span.clone(), &run.text[marked.span]);
            let stays =
                (marked.is_kept || marked.is_part) && !(wants_forms && marked.given.is_some());
            let slot = marked.slot.filter(|_| !stays);
            if let Some(place) = slot.as_ref().map(|slot| slot.place(document)) {
                end = end.max(place.end);
                if marked.given.as_ref().is_some_and(|given| !given.is_empty()) {
                    let what = format_args!("a form for `{}`", prefix(source, 30));
                    self.options.may_replace(what).map_err(|it| document.error(place.start, it))?;
                }
            }
            units.push(match stays {
                true => Unit::kept(span.clone()),
                false => Unit::new(
                    span.clone(),
                    self.options.gold(marked.given.unwrap_or(source.into())),
                ),
            });
            slots.push((span, slot));
        }
        let start = first.place.start;
        self.line = (start, self.line.1 + document.line_breaks(self.line.0..start));
        let metadata = metadata(document, described_by);
        let segment = Segment { metadata, ..Segment::raw(run.text, self.line.1) };
        let segment = match is_given {
            true => Segment { units: Some(units), ..segment },
            false => Segment { marked: units, ..segment },
        };
        let place = std::mem::replace(&mut self.done, end)..end;
        let stretches = if is_given { Box::default() } else { run.stretches.into() };
        let (passage, source) = (Passage { place, slots, stretches }, self.source.clone());
        let echo = move |result: &Normalized, output: &mut dyn Write| {
            passage.write(&source.0, &source.1.key, result, output)
        };
        Ok(Some(Piece::Segment(segment, Box::new(echo))))
    }
}

/// Who spoke or posted a segment and when, and its id, from the elements that start at these bytes.
fn metadata(document: &Document, [turn, segment]: [Option<usize>; 2]) -> Metadata {
    let is_post = turn.is_some_and(|at| matches!(document.tag(at).name, "post" | "posting"));
    let person = if is_post { "sender" } else { "speaker" };
    let wanted = [("id", segment, "id"), (person, turn, "who"), ("time", turn, "when")];
    let value = |(name, at, attribute): (&str, Option<usize>, &str)| {
        let value = document.tag(at?).value(attribute)?.trim_start_matches('#');
        Some((name.into(), quick_xml::escape::unescape(value).ok()?.into()))
    };
    wanted.into_iter().filter_map(value).collect()
}
