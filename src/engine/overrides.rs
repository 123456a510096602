//! The user's own forms, which always win.

use crate::Result;
use crate::text::case::{Shape, raise};
use crate::text::{LONGEST_MERGE, Pair, compose, edit_distance, fold};
use normwerk_formats::{Purpose, ReadOptions, read_segments};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::path::Path;

/// Sources with the forms that they must get. A source is recognized in any letter case, and may
/// have several words.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// For each folded source, the spellings that were given, the latest last.
    forms: FxHashMap<String, Vec<Pair>>,
    /// The bytes of the longest source.
    longest: usize,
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
        Self::read(path.as_ref(), &ReadOptions::default())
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
        self.longest = self.longest.max(pair.key.len());
        let spellings = self.forms.entry(pair.key.clone()).or_default();
        spellings.retain(|other| other.source != pair.source);
        spellings.push(pair);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// The form for this very spelling, or else another's with the capitals of this one.
    pub(crate) fn get(&self, source: &str) -> Option<String> {
        let (spellings, source) = (self.forms.get(&fold(source))?, compose(source));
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
        let start = spans.first()?.start;
        // Decomposed characters and wide spacing make a text longer than its key.
        let reach = spans.iter().take_while(|span| span.end - start <= 4 * self.longest).count();
        (1..=reach)
            .rev()
            .find_map(|count| Some((count, self.get(&text[start..spans[count - 1].end])?)))
    }
}
