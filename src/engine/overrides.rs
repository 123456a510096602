//! The user's own forms, which always win.

use crate::text::case::{Shape, raise};
use crate::text::spelling::plain;
use crate::text::{LONGEST_MERGE, Pair, compose, edit_distance, fold};
use crate::{Error, Result};
use normwerk_formats::{Purpose, ReadOptions, read_segments};
use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::path::Path;

/// Sources with the forms that they must get. A source is recognized in any letter case, and may
/// have several words.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// For each folded source, the spellings that were given, the latest last.
    forms: BTreeMap<String, Vec<Pair>>,
}

/// A source is recognized whatever apostrophes and invisible characters it was typed with.
fn key(source: &str) -> String {
    fold(&plain(source))
}

/// The lines of the next entry, at least one. Lines without a target belong to the one before only
/// if together they spell much like its target: in a list, neighbours are seldom related.
fn lines_of_entry(lines: &[(&str, &str)]) -> usize {
    let Some((first, rest)) = lines.split_first() else { return 1 };
    let target = fold(first.1).replace(' ', "");
    let empty = rest.iter().take(LONGEST_MERGE - 1).take_while(|line| line.1.is_empty());
    let distances = (1..=1 + empty.count()).map(|count| {
        let source: String = lines[..count].iter().map(|line| fold(line.0)).collect();
        (edit_distance(&source, &target), count)
    });
    let close = |best: &(usize, usize)| 3 * best.0 <= target.chars().count();
    distances.min().filter(close).map_or(1, |best| best.1)
}

impl Overrides {
    /// Reads a `pairs` file. Of two lines for one source, the later counts.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &ReadOptions::default()).map_err(|error| match error {
            // The options of reading are those of the texts, and would not mend it.
            Error::Input { file, line, problem, remedies } if !remedies.is_empty() => {
                Error::input(file, line, format!("{problem}; save the overrides as pairs in UTF-8"))
            }
            other => other,
        })
    }

    /// The same, with the options to read it by.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let segments = read_segments(path.as_ref(), &options.for_purpose(Purpose::Overrides))?;
        let mut overrides = Self::default();
        for segment in &segments {
            let pairs: Vec<_> = segment.pairs().collect();
            let mut rest = &pairs[..];
            while let Some(lines) = rest.split_off(..lines_of_entry(rest)) {
                let sources: Vec<&str> = lines.iter().map(|line| line.0).collect();
                overrides.insert(&sources.join(" "), lines[0].1);
            }
        }
        Ok(overrides)
    }

    /// Sets the form of a source. An empty one drops it.
    pub fn insert(&mut self, source: &str, target: &str) {
        let pair = Pair::new(source, target);
        let spellings = self.forms.entry(key(source)).or_default();
        spellings.retain(|other| other.source != pair.source);
        spellings.push(pair);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// The form for this very spelling, or else another's with the capitals of this one.
    pub(crate) fn get(&self, source: &str) -> Option<String> {
        let (spellings, source) = (self.forms.get(&key(source))?, compose(source));
        if let Some(same) = spellings.iter().find(|pair| pair.source == source) {
            return Some(same.target.clone());
        }
        let other = spellings.iter().find(|pair| pair.source == pair.key).or(spellings.last())?;
        let shouted =
            Shape::of(&other.source) == Shape::Upper && Shape::of(&other.target) == Shape::Upper;
        Some(raise(if shouted { &other.form } else { &other.target }, Shape::of(&source)))
    }

    /// The longest run at the start of `spans` that has a form: its length, and the form.
    pub(crate) fn longest(&self, text: &str, spans: &[Range<usize>]) -> Option<(usize, String)> {
        let start = spans.first().filter(|_| !self.forms.is_empty())?.start;
        let (mut run, mut done, mut found) = (String::new(), start, None);
        for (span, count) in spans.iter().zip(1..) {
            run.extend([if done < span.start { " " } else { "" }, &key(&text[span.clone()])]);
            done = span.end;
            // The run ends where no source starts as it does.
            match self.forms.range::<str, _>((Bound::Included(&*run), Bound::Unbounded)).next() {
                Some((known, _)) if *known == run => found = Some(count),
                Some((known, _)) if known.starts_with(&run) => {}
                _ => break,
            }
        }
        found.and_then(|count| Some((count, self.get(&text[start..spans[count - 1].end])?)))
    }
}
