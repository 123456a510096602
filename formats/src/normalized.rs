//! Text with its normalization, as the format `jsonl` writes it.

use crate::Segment;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// How a unit stands to the training data (Lusetti 2018, section 6.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Category {
    /// Seen with one form.
    Unique,
    /// Seen with several forms.
    Ambiguous,
    /// Not seen.
    New,
}

/// A form that a unit may have.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// The form.
    pub normalized: String,
    /// The probability that it is the right one.
    pub confidence: f32,
}

impl Alternative {
    /// A form with its probability.
    pub fn new(normalized: impl Into<String>, confidence: f32) -> Self {
        Self { normalized: normalized.into(), confidence }
    }
}

/// One or more tokens with their normalization.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NormalizedUnit {
    /// The unit as it stands in the text.
    pub source: String,
    /// Empty if the unit belongs to the one before or was dropped.
    pub normalized: String,
    /// The offset of its first code point in the text.
    pub start: usize,
    /// The offset after its last code point.
    pub end: usize,
    /// The probability that `normalized` is right.
    pub confidence: f32,
    /// How the unit stands to the training data.
    pub category: Category,
    /// The other forms, the most probable first.
    pub alternatives: Vec<Alternative>,
}

/// A text with its normalization.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Normalized {
    /// The text as it was given.
    pub text: String,
    /// The text with each unit replaced, and all between the units as it was.
    pub normalized: String,
    /// The units, in order.
    pub units: Vec<NormalizedUnit>,
    /// What a reader should know, such as `foreign` for a message that was passed through.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// What a NOTAM model did.
    #[serde(flatten)]
    pub account: Option<Box<Account>>,
    /// Whether no model saw it, so that the forms which its file has must stay.
    #[serde(skip)]
    pub(crate) is_skipped: bool,
}

/// All that was done to a NOTAM. Offsets count the code points of its text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Account {
    /// In order and without overlap. Applied to the text, they give the result.
    pub edits: Vec<Edit>,
    /// The passages that have no counterpart in the result.
    pub dropped: Vec<Dropped>,
    /// Why the guard refused a result.
    pub refused: Vec<String>,
    /// A network's wordings that no table allows, each for a sentence or more. They are not applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<String>,
    /// The probability that a network gave the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
    /// The other items of each whole message that the text is, or is item E of.
    #[serde(skip_serializing_if = "Vec::is_empty", skip_deserializing)]
    pub notams: Vec<crate::notam::Notam>,
}

/// One replacement in the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The first code point replaced.
    pub start: usize,
    /// The code point after the last one replaced.
    pub end: usize,
    /// What stood there.
    pub from: String,
    /// What stands there now.
    pub to: String,
    /// Why.
    pub kind: EditKind,
}

/// The purpose of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EditKind {
    /// A short form or a standard phrase replaces another wording.
    Abbreviation,
    /// A long form replaces a short one.
    Expansion,
    /// The runway moves before its equipment.
    Order,
    /// A reason is dropped.
    Reason,
    /// A reference to a publication is dropped.
    Reference,
    /// The final period is added.
    Period,
    /// A polite opening is dropped.
    Courtesy,
    /// Lines are added that say where, when and at what height a whole message applies.
    Summary,
}

/// A passage of the input that was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    /// Its first code point.
    pub start: usize,
    /// The code point after its last.
    pub end: usize,
    /// The passage.
    pub text: String,
    /// Every token in it that has a digit.
    pub numbers: Vec<String>,
}

/// What a system decided for some bytes of a text.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub span: Range<usize>,
    pub category: Category,
    pub best: Alternative,
    pub others: Vec<Alternative>,
}

impl Normalized {
    /// For a segment that no model sees. A unit that has no form in the file is its own.
    #[doc(hidden)]
    pub fn skipped(segment: &Segment) -> Self {
        let copies = segment.units.as_ref().unwrap_or(&segment.marked).iter().map(|unit| Outcome {
            span: unit.span.clone(),
            category: Category::New,
            best: Alternative::new(&segment.text[unit.span.clone()], 0.0),
            others: Vec::new(),
        });
        Self { is_skipped: true, ..Self::assemble(&segment.text, copies.collect(), Vec::new()) }
    }

    /// Puts the outcomes, which are in order, into the text.
    #[doc(hidden)]
    pub fn assemble(text: &str, outcomes: Vec<Outcome>, flags: Vec<String>) -> Self {
        let mut normalized = String::with_capacity(text.len() + text.len() / 4);
        let mut units = Vec::with_capacity(outcomes.len());
        let (mut byte, mut offset, mut skip_space) = (0, 0, false);
        for Outcome { span, category, best, others } in outcomes {
            let (gap, source) = (&text[byte..span.start], &text[span.clone()]);
            let start = offset + gap.chars().count();
            (byte, offset) = (span.end, start + source.chars().count());
            normalized.push_str(if skip_space {
                gap.strip_prefix(' ').unwrap_or(gap)
            } else {
                gap
            });
            // A dropped unit takes one space along: the one before it, or else the one after.
            let dropped = best.normalized.is_empty() && !source.is_empty();
            skip_space = dropped && normalized.is_empty();
            if dropped && gap.ends_with(' ') && normalized.ends_with(' ') {
                normalized.pop();
            }
            normalized.push_str(&best.normalized);
            units.push(NormalizedUnit {
                source: source.into(),
                normalized: best.normalized,
                start,
                end: offset,
                confidence: best.confidence,
                category,
                alternatives: others,
            });
        }
        normalized.push_str(&text[byte..]);
        Self { text: text.into(), normalized, units, flags, account: None, is_skipped: false }
    }

    /// The flags that ask for a person. A SNOWTAM is rightly left alone.
    pub fn doubts(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(String::as_str).filter(|&flag| flag != "snowtam")
    }

    /// The bytes of the text that each unit stands for.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let (mut byte, mut offset) = (0, 0);
        self.units.iter().map(move |unit| {
            let gap = self.text[byte..].chars().take(unit.start - offset);
            let start = byte + gap.map(char::len_utf8).sum::<usize>();
            (byte, offset) = (start + unit.source.len(), unit.end);
            start..byte
        })
    }

    /// The normalized text of each stretch. The stretches are bytes of the text, in order. A form
    /// goes to the stretch in which its unit starts.
    pub(crate) fn divide(&self, stretches: &[Range<usize>]) -> Vec<String> {
        if matches!(stretches, [whole] if whole.len() == self.text.len()) {
            return vec![self.normalized.clone()];
        }
        let units = self.units.iter().zip(self.spans());
        let mut changes = units.filter(|(unit, _)| unit.normalized != unit.source).peekable();
        let mut done = 0;
        let divided = stretches.iter().map(|stretch| {
            let start = done.clamp(stretch.start, stretch.end);
            let mut outcomes = Vec::new();
            while let Some((unit, span)) = changes.next_if(|(_, span)| span.start < stretch.end) {
                done = span.end;
                let inside = |byte: usize| byte.clamp(start, stretch.end) - start;
                outcomes.push(Outcome {
                    span: inside(span.start)..inside(span.end),
                    category: unit.category,
                    best: Alternative::new(&unit.normalized, unit.confidence),
                    others: Vec::new(),
                });
            }
            Self::assemble(&self.text[start..stretch.end], outcomes, Vec::new()).normalized
        });
        divided.collect()
    }

    /// The same result with other forms for some units, which are counted from 0. Those forms are
    /// certain.
    pub fn corrected(&self, forms: impl IntoIterator<Item = (usize, String)>) -> Self {
        let outcomes = self.units.iter().zip(self.spans()).map(|(unit, span)| Outcome {
            span,
            category: unit.category,
            best: Alternative::new(&unit.normalized, unit.confidence),
            others: unit.alternatives.clone(),
        });
        let mut outcomes: Vec<Outcome> = outcomes.collect();
        for (unit, form) in forms {
            if let Some(outcome) = outcomes.get_mut(unit) {
                outcome.others.retain(|other| other.normalized != form);
                outcome.best = Alternative::new(form, 1.0);
            }
        }
        Self::assemble(&self.text, outcomes, self.flags.clone())
    }
}
