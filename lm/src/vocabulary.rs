//! Words and their ids.

use string_interner::{DefaultStringInterner, Symbol};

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
pub(crate) struct Vocabulary(DefaultStringInterner);

fn id(symbol: impl Symbol) -> WordId {
    symbol.to_usize() as WordId + FIRST_WORD
}

impl Vocabulary {
    /// The number of ids, with the three that have no spelling.
    pub fn len(&self) -> usize {
        self.0.len() + FIRST_WORD as usize
    }

    pub fn get(&self, word: &str) -> Option<WordId> {
        self.0.get(word).map(id)
    }

    pub fn insert(&mut self, word: &str) -> WordId {
        id(self.0.get_or_intern(word))
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    /// The spellings, in the order of their ids.
    pub fn words(&self) -> Vec<&str> {
        self.0.iter().map(|(_, word)| word).collect()
    }
}
