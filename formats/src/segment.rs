//! Text as it is read.

use std::ops::Range;

/// What else a file says of some text, by name.
pub type Metadata = Vec<(String, String)>;

/// One or more source tokens that are normalized together.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// Bytes of the segment's text.
    pub span: Range<usize>,
    /// Empty if the unit belongs to the one before or was dropped. In a file that is read for its
    /// gold forms, a unit without one is only context for the others.
    pub gold: Option<String>,
    /// Whether it must stay as it is, like a sender's name or a passage that is marked as foreign.
    pub kept: bool,
    /// Its other columns, such as a part of speech.
    pub metadata: Metadata,
}

impl Unit {
    /// A unit that is to be normalized.
    pub fn new(span: Range<usize>, gold: Option<String>) -> Self {
        Self { span, gold, kept: false, metadata: Vec::new() }
    }

    /// A unit that stays as it is.
    pub fn kept(span: Range<usize>) -> Self {
        Self { kept: true, ..Self::new(span, None) }
    }
}

/// A message or a sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    /// As the file has it, without markup.
    pub text: String,
    /// All its units, if the file gives the boundaries. Each gets one unit of the result.
    pub units: Option<Vec<Unit>>,
    /// Without `units`, the stretches that are one unit each, in order. The text between them is
    /// tokenized. Read for its gold forms and without `gold`, that text is right as it stands.
    pub marked: Vec<Unit>,
    /// The gold form of the whole text, if the file gives one.
    pub gold: Option<String>,
    /// What else the file says of it, such as its `sender` and its `time`.
    pub metadata: Metadata,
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
            Unit::new(start..text.len(), gold)
        });
        Self { units: Some(units.collect()), ..Self::raw(text, line) }
    }

    /// The source and the gold form of each given unit that has one.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let units = self.units.iter().flatten();
        units.filter_map(|unit| Some((&self.text[unit.span.clone()], unit.gold.as_deref()?)))
    }

    /// Whether its units lie in its text, in order and without overlap.
    pub fn is_valid(&self) -> bool {
        let units = self.units.as_ref().unwrap_or(&self.marked);
        units.iter().all(|unit| self.text.get(unit.span.clone()).is_some())
            && units.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start)
    }

    /// A value of its metadata, by a name in any letter case.
    pub fn get(&self, name: &str) -> Option<&str> {
        let name = name.to_lowercase();
        self.metadata
            .iter()
            .find(|entry| entry.0.to_lowercase() == name)
            .map(|entry| entry.1.as_str())
    }
}
