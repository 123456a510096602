//! The user's own forms, which always win.

use crate::Result;
use crate::formats::{Purpose, ReadOptions, read_segments};
use crate::lexicon::{Pair, Sentence};
use crate::text::case::{Shape, raise};
use crate::text::{compose, fold};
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

impl Overrides {
    /// Reads a `pairs` file. Of two lines for one source, the later counts.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &ReadOptions::default())
    }

    pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let segments =
            read_segments(path, &ReadOptions { purpose: Purpose::Gold, ..options.clone() })?;
        let mut overrides = Self::default();
        segments
            .iter()
            .flat_map(Sentence::of)
            .flat_map(|sentence| sentence.pairs)
            .for_each(|pair| overrides.insert(&pair.source, &pair.target));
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
