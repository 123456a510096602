//! Text as it is read.

use super::fold;
use crate::metrics::edit_distance;
use std::ops::Range;

/// One or more source tokens that are normalized together.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// Bytes of the segment's text.
    pub span: Range<usize>,
    /// Empty if the unit belongs to the one before or was dropped.
    pub gold: Option<String>,
}

/// A message or a sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    pub text: String,
    /// The boundaries, if the file gives them.
    pub units: Option<Vec<Unit>>,
    /// The gold form of the whole text, if the file gives one.
    pub gold: Option<String>,
    /// Where it starts in its file, counted from 1.
    pub line: usize,
}

impl Segment {
    /// Text that is still to be tokenized.
    pub fn raw(text: impl Into<String>, line: usize) -> Self {
        Self { text: text.into(), line, ..Self::default() }
    }

    /// Given units with their gold forms. The text is the units with spaces between them.
    pub fn from_units<S: AsRef<str>>(
        units: impl IntoIterator<Item = (S, Option<String>)>,
        line: usize,
    ) -> Self {
        let mut text = String::new();
        let units = units.into_iter().enumerate().map(|(index, (source, gold))| {
            if index > 0 {
                text.push(' ');
            }
            let start = text.len();
            text.push_str(source.as_ref());
            Unit { span: start..text.len(), gold }
        });
        Self { units: Some(units.collect()), text, gold: None, line }
    }

    /// The source of each given unit with its gold form, which is empty if it has none.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let units = self.units.iter().flatten();
        units.map(|unit| (&self.text[unit.span.clone()], unit.gold.as_deref().unwrap_or_default()))
    }
}

/// Whether `target`, the gold form of `source`, also stands for the token after it.
pub fn covers(source: &str, target: &str, next: &str) -> bool {
    let (source, target, next) = (fold(source), fold(target), fold(next));
    let joined = [source.clone() + &next, format!("{source} {next}")];
    source != target
        && joined
            .iter()
            .any(|joined| edit_distance(joined, &target) <= edit_distance(&source, &target))
}
