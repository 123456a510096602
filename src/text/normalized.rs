//! Text as it is returned.

use serde::Serialize;
use std::ops::Range;

/// How a unit stands to the training data (Lusetti 2018, section 6.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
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
    pub(crate) account: Option<Box<crate::model::notam::Account>>,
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
    /// Puts the outcomes, which are in order, into the text.
    pub(crate) fn assemble(text: &str, outcomes: Vec<Outcome>, flags: Vec<String>) -> Self {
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
        Self { text: text.into(), normalized, units, flags, account: None }
    }
}
