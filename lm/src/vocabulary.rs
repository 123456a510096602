//! Words and their ids.

use rustc_hash::FxHashMap;

/// A word's number in one model.
pub type WordId = u32;

/// Every word that the model has not seen.
pub const UNKNOWN: WordId = 0;
/// The start of a sentence.
pub const START: WordId = 1;
/// The end of a sentence.
pub const END: WordId = 2;
pub(crate) const FIRST_WORD: WordId = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    ids: FxHashMap<Box<str>, WordId>,
}

impl Vocabulary {
    /// The number of ids, with the three that have no spelling.
    pub fn len(&self) -> usize {
        self.ids.len() + FIRST_WORD as usize
    }

    pub fn get(&self, word: &str) -> Option<WordId> {
        self.ids.get(word).copied()
    }

    pub fn insert(&mut self, word: &str) -> WordId {
        self.get(word).unwrap_or_else(|| {
            let id = self.len() as WordId;
            self.ids.insert(word.into(), id);
            id
        })
    }

    /// The spellings, in the order of their ids.
    pub fn words(&self) -> Vec<&str> {
        let mut words = vec![""; self.ids.len()];
        for (word, id) in &self.ids {
            words[(id - FIRST_WORD) as usize] = word;
        }
        words
    }
}
