//! The text of one segment without its markup, and the way back to its bytes in the document.

use super::document::Document;
use super::walk::{Step, Walk, is_space};
use std::ops::Range;
use unicode_normalization::char::is_combining_mark;

/// Text without boundaries is cut at the end of a sentence after this many bytes, and at any space
/// after twice as many.
const LONG: usize = 16 << 10;
/// Signs that divide a word at the end of a line, and may be the hyphen of a compound too.
const HYPHENS: [char; 5] = ['-', '\u{2010}', '\u{2011}', '⸗', '='];
/// Signs that only divide a word.
const SOFT_HYPHENS: [char; 2] = ['¬', '\u{ad}'];
/// A hyphen before one of these may stand for a part that is left out: `Ein- und Ausgang`.
const CONJUNCTIONS: [&str; 18] = [
    "und", "vnd", "unnd", "vnnd", "u", "oder", "od", "odr", "bis", "sowie", "bzw", "noch", "als",
    "wie", "and", "or", "to", "ou",
];

/// Characters of the text that stand together in the document.
pub struct Stretch {
    pub span: Range<usize>,
    pub place: Range<usize>,
    pub is_reference: bool,
    /// The CDATA section that it is in.
    pub section: Option<Range<usize>>,
    /// Where the prefix of its element stands.
    pub prefix: Range<usize>,
    /// Whether no markup but line breaks stands between it and the stretch before.
    pub is_attached: bool,
}

/// Text that an element marks as a unit.
#[derive(Clone)]
pub struct Mark {
    pub span: Range<usize>,
    /// Where the `<w>`, the `<pc>` or the `<reg>` starts.
    pub tag: usize,
}

/// What has come since the last character.
#[derive(Default)]
struct Gap {
    has_space: bool,
    has_markup: bool,
    has_newline: bool,
    has_break: bool,
    /// Whether a line break is said to fall inside a word.
    is_in_word: Option<bool>,
    /// Whether a `<w>` or a `<pc>` is said to touch its neighbour.
    is_joined: bool,
}

#[derive(Default)]
pub struct Run {
    /// With single spaces, and with divided words joined.
    pub text: String,
    pub stretches: Vec<Stretch>,
    pub words: Vec<Mark>,
    pub choices: Vec<Mark>,
    /// Text that must stay as it is, in order.
    pub kept: Vec<Range<usize>>,
    /// Where the parts of a divided word meet, in order.
    pub divisions: Vec<usize>,
    /// The open word and the open choice, which are empty until they have text.
    word: Option<Mark>,
    choice: Option<Mark>,
    gap: Gap,
    /// Whether the segment before ended with a hyphen.
    follows_hyphen: bool,
}

/// Whether a character can be part of a word.
pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

impl Run {
    /// The text of the `<reg>` that starts at a byte.
    pub fn form(document: &Document, at: usize) -> String {
        let (mut run, mut walk) = (Self::default(), Walk::form(at));
        while let Some(step) = walk.next(document) {
            run.add(document, step, 0..0, false);
            run.stretches.clear();
        }
        run.text
    }

    /// The hyphen after its last letter, if it ends so.
    fn hyphen(&self) -> Option<char> {
        let mut last = self.text.chars().rev();
        let sign = last.next().filter(|it| HYPHENS.contains(it) || SOFT_HYPHENS.contains(it))?;
        last.next().filter(|&it| is_letter(it) && !it.is_numeric()).map(|_| sign)
    }

    /// Takes the segment. The parts of a word that is divided between two segments stay.
    pub fn finish(&mut self, may_go_on: bool) -> Self {
        let hyphen = self.hyphen().filter(|_| may_go_on);
        let follows_hyphen = hyphen.is_some() || (self.text.is_empty() && self.follows_hyphen);
        let end = self.text.len();
        self.kept.extend(hyphen.map(|sign| end - sign.len_utf8()..end));
        self.divisions.extend(hyphen.map(|_| end));
        std::mem::replace(self, Self { follows_hyphen, ..Self::default() })
    }

    /// Whether a new segment should start with this step.
    pub fn is_full(&self, step: &Step) -> bool {
        let is_apart = match step {
            Step::Word(_) => true,
            Step::Text(..) | Step::Reference(_) | Step::Choice(_) => self.gap.has_space,
            _ => false,
        };
        self.text.len() > if self.text.ends_with(['.', '!', '?']) { LONG } else { 2 * LONG }
            && is_apart
            && self.word.is_none()
            && self.choice.is_none()
            && self.gap.is_in_word != Some(true)
            && (self.hyphen().is_none() || self.text.len() > 4 * LONG)
    }

    pub fn add(&mut self, document: &Document, step: Step, prefix: Range<usize>, is_kept: bool) {
        let joins =
            |at, side| document.tag(at).value("join").is_some_and(|it| it == side || it == "both");
        let stretch = |place, is_reference, section| Stretch {
            span: 0..0,
            place,
            is_reference,
            section,
            prefix: prefix.clone(),
            is_attached: false,
        };
        match step {
            Step::Text(place, section) => {
                let text = &document.text[place.clone()];
                return self.push(text, stretch(place, false, section), is_kept);
            }
            Step::Reference(place) => {
                let text = document.unescape(place.clone()).expect("the document was checked");
                for (index, word) in text.split(is_space).enumerate() {
                    self.gap.has_space |= index > 0;
                    // No `<choice>` can go around one of an entity's several words.
                    let place =
                        if word.len() == text.len() { place.clone() } else { place.end..place.end };
                    self.push(word, stretch(place, true, None), is_kept);
                }
                return;
            }
            Step::Space => return self.gap.has_space = true,
            Step::Newline => return (self.gap.has_space, self.gap.has_newline) = (true, true),
            Step::Break(is_in_word) => {
                self.gap.is_in_word = self.gap.is_in_word.or(is_in_word);
                return (self.gap.has_space, self.gap.has_break) = (true, true);
            }
            Step::Gap | Step::Boundary => self.gap.has_space = true,
            Step::Word(tag) => {
                self.gap.is_joined |= joins(tag, "left");
                self.word = Some(Mark { span: 0..0, tag });
            }
            Step::WordEnd => {
                if let Some(word) = self.word.take().filter(|word| !word.span.is_empty()) {
                    self.gap.is_joined = joins(word.tag, "right");
                    self.words.push(word);
                }
            }
            Step::Choice(tag) => self.choice = Some(Mark { span: 0..0, tag }),
            Step::ChoiceEnd => {
                self.choices.extend(self.choice.take().filter(|choice| !choice.span.is_empty()));
            }
            Step::Markup => {}
        }
        self.gap.has_markup = true;
    }

    fn push(&mut self, text: &str, stretch: Stretch, is_kept: bool) {
        if text.is_empty() {
            return;
        }
        let gap = std::mem::take(&mut self.gap);
        let starts_word = self.word.as_ref().is_some_and(|word| word.span.is_empty());
        let follows_word = self.words.last().is_some_and(|word| word.span.end == self.text.len());
        let would_merge = self.text.ends_with(is_letter) && text.starts_with(is_letter);
        if !self.text.is_empty()
            && !self.join(&gap, text, starts_word)
            && !gap.is_joined
            && (gap.has_space || (starts_word && follows_word && would_merge))
        {
            self.text.push(' ');
        }
        let span = self.text.len()..self.text.len() + text.len();
        self.text += text;
        for mark in [&mut self.word, &mut self.choice].into_iter().flatten() {
            mark.span = if mark.span.is_empty() { span.start } else { mark.span.start }..span.end;
        }
        if is_kept
            || (self.follows_hyphen && span.start == 0 && text.starts_with(char::is_lowercase))
        {
            self.kept.push(span.clone());
        } else {
            // The model knows no compounds with these signs, and their parts are no words.
            let signs = text.match_indices(['⸗', '¬']);
            self.kept.extend(signs.map(|(at, sign)| span.start + at..span.start + at + sign.len()));
        }
        let is_attached = !gap.has_markup
            && self.stretches.last().is_some_and(|it| it.section == stretch.section);
        self.stretches.push(Stretch { span, is_attached, ..stretch });
    }

    /// Joins a divided word to `next`, and says whether there is one.
    fn join(&mut self, gap: &Gap, next: &str, starts_word: bool) -> bool {
        let (hyphen, end) = (self.hyphen(), self.text.len());
        let is_soft = hyphen.is_some_and(|sign| SOFT_HYPHENS.contains(&sign));
        let is_sure = gap.is_in_word == Some(true) || (is_soft && gap.has_space);
        let ends_line = gap.has_break || (gap.has_newline && !starts_word);
        let is_likely = hyphen.is_some() && ends_line && next.starts_with(is_letter);
        if !is_sure && !is_likely {
            return false;
        }
        let Some(sign) = hyphen.map(|sign| end - sign.len_utf8()..end) else {
            self.divisions.push(end);
            return true;
        };
        let word = next.split(|it| !is_letter(it)).next().unwrap_or_default();
        let may_be_apart = !is_sure && (gap.is_in_word.is_some() || CONJUNCTIONS.contains(&word));
        // The element of a word or a choice that has ended keeps its hyphen.
        let is_taken = |marks: &[Mark]| marks.last().is_some_and(|mark| mark.span.end == end);
        let is_open =
            |mark: &Option<Mark>| mark.as_ref().is_some_and(|it| it.span.start == sign.start);
        let stays = may_be_apart
            || starts_word
            || [&self.words, &self.choices].iter().any(|marks| is_taken(marks))
            || [&self.word, &self.choice].into_iter().any(is_open)
            || !(is_soft || next.starts_with(char::is_lowercase));
        if stays {
            self.text += if may_be_apart { " " } else { "" };
            self.kept.push(sign.start..self.text.len());
        } else {
            self.text.truncate(sign.start);
            self.kept.pop_if(|kept| kept.start == sign.start);
            let spans = self.stretches.last_mut().map(|stretch| &mut stretch.span).into_iter();
            for span in spans.chain(self.kept.last_mut()) {
                span.end = span.end.min(sign.start);
            }
        }
        self.divisions.push(self.text.len());
        true
    }
}
