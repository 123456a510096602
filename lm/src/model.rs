//! The immutable model and its queries.

use crate::trie::Trie;
use crate::vocabulary::{END, FIRST_WORD, START, UNKNOWN, Vocabulary, WordId};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// Far above any order that is of use.
const MAX_ORDER: usize = 1 << 16;

/// The part of a history that can still change a score. Equal states score every future alike.
pub type State = u32;

/// An n-gram as it is estimated, read and stored. A model's entries are its trie in breadth-first
/// order: all unigrams by id, then the extensions of each context, sorted by word.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub word: WordId,
    /// NaN where a pruned model lists only longer n-grams that start with this one.
    pub score: f32,
    /// The number of extensions and the back-off weight, if there is either.
    pub context: Option<(u32, f32)>,
}

/// A back-off n-gram model. An n-gram of the highest order takes 12 bytes, and any other 24.
#[derive(Clone, Debug)]
pub struct Model {
    order: usize,
    ngrams: usize,
    vocabulary: Vocabulary,
    trie: Trie,
}

impl Model {
    /// The state with no history.
    pub const EMPTY: State = 0;

    /// Links the entries, or returns `None` if they are no trie over the vocabulary.
    pub(crate) fn link(
        order: usize,
        mut vocabulary: Vocabulary,
        entries: &[Entry],
    ) -> Option<Self> {
        vocabulary.shrink_to_fit();
        let trie = Trie::new(vocabulary.len(), entries)?;
        Some(Self { order, ngrams: entries.len(), vocabulary, trie })
    }

    /// The inverse of [`Self::link`].
    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.trie.entries(self.vocabulary.len())
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The number of n-grams of all orders.
    pub fn ngrams(&self) -> usize {
        self.ngrams
    }

    /// A word's id, or [`UNKNOWN`].
    pub fn id(&self, word: &str) -> WordId {
        self.vocabulary.get(word).unwrap_or(UNKNOWN)
    }

    /// The known words with their ids.
    pub fn words(&self) -> impl Iterator<Item = (&str, WordId)> {
        self.vocabulary.words().into_iter().zip(FIRST_WORD..)
    }

    /// The state at the start of a sentence.
    #[inline]
    pub fn start(&self) -> State {
        self.score(Self::EMPTY, START).1
    }

    /// The log10 probability of `word` in `state`, and the state after it.
    ///
    /// # Panics
    /// May panic if the state or the id is another model's.
    #[inline]
    pub fn score(&self, state: State, word: WordId) -> (f32, State) {
        self.trie.score(state, word)
    }

    /// The log10 probability of `words` in `state`, and the state after them.
    #[inline]
    pub fn score_all(&self, state: State, words: impl IntoIterator<Item = WordId>) -> (f32, State) {
        words.into_iter().fold((0.0, state), |(total, state), word| {
            let (score, next) = self.score(state, word);
            (total + score, next)
        })
    }

    /// The log10 probability of a whole sentence, its end included.
    pub fn sentence<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> f32 {
        let ids = words.into_iter().map(|word| self.id(word));
        self.score_all(self.start(), ids.chain([END])).0
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.order, self.vocabulary.words(), self.entries()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (order, words, entries) =
            <(usize, Vec<String>, Vec<Entry>)>::deserialize(deserializer)?;
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(D::Error::custom("n-grams of an impossible order"));
        }
        let mut vocabulary = Vocabulary::default();
        for word in &words {
            vocabulary.insert(word);
        }
        Self::link(order, vocabulary, &entries)
            .ok_or_else(|| D::Error::custom("n-grams out of order"))
    }
}
