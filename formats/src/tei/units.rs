//! The units that the markup of a segment gives, with their forms and the places for new ones.

use super::document::Document;
use super::run::{Mark, Run, is_letter};
use super::survey::Survey;
use super::write::Slot;
use crate::Result;
use std::ops::Range;

pub struct Marked {
    pub span: Range<usize>,
    /// The form that the document has.
    pub given: Option<String>,
    pub slot: Option<Slot>,
    pub is_kept: bool,
    /// Whether it is only a part of a word.
    pub is_part: bool,
}

/// The marks that lie within `span`.
fn within<'a>(marks: &'a [Mark], span: &Range<usize>) -> &'a [Mark] {
    let first = marks.partition_point(|mark| mark.span.start < span.start);
    let count = marks[first..].partition_point(|mark| mark.span.end <= span.end);
    &marks[first..first + count]
}

fn single_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Run {
    /// Whether its words are marked, so that the text between them is only spacing.
    pub fn is_tokenized(&self, survey: &Survey) -> bool {
        let letters = |text: &str| text.chars().filter(|&it| is_letter(it)).count();
        let count = |marks: &[Mark]| -> usize {
            marks.iter().map(|mark| letters(&self.text[mark.span.clone()])).sum()
        };
        let all = letters(&self.text);
        let marked =
            count(&self.words) + if survey.is_tokenized { count(&self.choices) } else { 0 };
        (marked > 0 || !self.words.is_empty()) && 2 * marked >= all
    }

    /// In order and without overlap.
    pub fn units(&self, document: &Document, survey: &Survey, all: bool) -> Result<Vec<Marked>> {
        let spans = self.spans(all).into_iter();
        spans.map(|span| self.unit(document, survey, span)).collect()
    }

    fn spans(&self, is_tokenized: bool) -> Vec<Range<usize>> {
        let mut spans: Vec<_> = self.choices.iter().map(|choice| choice.span.clone()).collect();
        if !is_tokenized {
            spans.extend(self.kept.iter().cloned());
            spans.sort_by_key(|span| span.start);
            spans = self.whole_words(&spans);
        }
        spans.extend(self.words.iter().map(|word| word.span.clone()));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            last.end = if overlaps { last.end.max(next.end) } else { last.end };
            overlaps
        });
        spans
    }

    /// Widens each span to the word that it is part of. Spans in one word become one.
    fn whole_words(&self, spans: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut words = Vec::<Range<usize>>::new();
        for span in spans {
            if words.last().is_some_and(|last| span.end <= last.end) {
                continue;
            }
            let (before, own) = (&self.text[..span.start], &self.text[span.clone()]);
            let is_sign = || {
                self.kept.binary_search_by_key(&span.start, |it| it.start).is_ok()
                    && !own.contains(is_letter)
            };
            let (mut word, after) = (span.clone(), &self.text[span.end..]);
            if own.starts_with(is_letter) || is_sign() {
                let done =
                    words.last().map_or(0, |last| last.end.saturating_sub(1).min(span.start));
                let done = self.text.floor_char_boundary(done);
                word.start = done + before[done..].trim_end_matches(is_letter).len();
            }
            if own.ends_with(is_letter) || is_sign() {
                word.end += after.len() - after.trim_start_matches(is_letter).len();
            }
            match words.last_mut() {
                Some(last) if word.start < last.end => last.end = word.end,
                _ => words.push(word),
            }
        }
        words
    }

    fn unit(&self, document: &Document, survey: &Survey, span: Range<usize>) -> Result<Marked> {
        let choices = within(&self.choices, &span);
        let word = match within(&self.words, &span) {
            [word] if word.span == span => Some(document.tag(word.tag)),
            _ => None,
        };
        let own = word.and_then(|word| survey.keys.iter().find_map(|key| word.place(key)));
        let given = match &own {
            Some(value) => Some(single_spaces(&document.unescape(value.clone())?)),
            None => (!choices.is_empty()).then(|| self.regularized(document, &span, choices)),
        };
        let slot = match (own, choices, word) {
            (Some(value), ..) => Some(Slot::Value(value)),
            (_, [choice], _) if choice.span == span => Some(Slot::Reg(choice.tag)),
            (.., Some(word)) if word.name == "w" => Some(Slot::Attribute(word.attributes_end())),
            _ => None,
        };
        let kept = &self.kept[self.kept.partition_point(|kept| kept.end <= span.start)..];
        let is_kept = kept.first().is_some_and(|kept| kept.start < span.end);
        let is_part =
            [span.start, span.end].iter().any(|at| self.divisions.binary_search(at).is_ok())
                || word.is_some_and(|word| word.value("part").is_some_and(|part| part != "N"))
                || kept.iter().take(2).any(|kept| kept.start == span.end && self.is_division(kept));
        Ok(Marked { span, given, slot, is_kept, is_part })
    }

    /// Whether kept text is the hyphen of a divided word.
    fn is_division(&self, kept: &Range<usize>) -> bool {
        self.divisions.binary_search(&kept.end).is_ok()
    }

    /// The text of `span` with each `<reg>` in place of its `<orig>`.
    fn regularized(&self, document: &Document, span: &Range<usize>, choices: &[Mark]) -> String {
        let (mut form, mut done) = (String::new(), span.start);
        for choice in choices {
            form.extend([&self.text[done..choice.span.start], &Self::form(document, choice.tag)]);
            done = choice.span.end;
        }
        single_spaces(&(form + &self.text[done..span.end]))
    }
}
