//! The immutable model and its queries.

use crate::vocabulary::{END, FIRST_WORD, START, UNKNOWN, Vocabulary, WordId};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::ops::Range;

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

#[derive(Clone, Copy, Debug)]
struct Gram {
    word: WordId,
    score: f32,
    next: State,
}

#[derive(Clone, Copy, Debug)]
struct Context {
    /// Its extensions end where those of the next context start.
    first: u32,
    backoff: f32,
    shorter: State,
    /// The [`mark`] of each word that extends it. Most words that don't are told by this alone.
    marks: u32,
}

/// Spreads ids evenly. A context's extensions are sorted by this, so a word's place among them
/// can be guessed.
#[inline]
fn key(word: WordId) -> u32 {
    word.wrapping_mul(0x9e37_79b9)
}

/// One of 32 bits, in the order of the keys.
#[inline]
fn mark(word: WordId) -> u32 {
    1 << (key(word) >> 27)
}

/// A back-off n-gram model. An n-gram takes 12 bytes, and 16 more if it is a context.
#[derive(Clone, Debug)]
pub struct Model {
    order: usize,
    vocabulary: Vocabulary,
    grams: Vec<Gram>,
    contexts: Vec<Context>,
}

impl Model {
    /// The state with no history.
    pub const EMPTY: State = 0;

    /// Links the entries, or returns `None` if they are no trie over the vocabulary.
    pub(crate) fn link(order: usize, vocabulary: Vocabulary, entries: &[Entry]) -> Option<Self> {
        let words = vocabulary.len();
        let context = |first, backoff| Context { first, backoff, shorter: Self::EMPTY, marks: 0 };
        let mut contexts = vec![context(0, 0.0)];
        let mut grams = Vec::with_capacity(entries.len());
        let mut end = u32::try_from(words).ok()?;
        for (index, entry) in entries.iter().enumerate() {
            let misplaced = index < words && entry.word as usize != index;
            if misplaced || index >= end as usize || entry.word as usize >= words {
                return None;
            }
            let mut next = Self::EMPTY;
            if let Some((extensions, backoff)) = entry.context {
                next = contexts.len() as State;
                contexts.push(context(end, backoff));
                end = end.checked_add(extensions)?;
            }
            grams.push(Gram { word: entry.word, score: entry.score, next });
        }
        if end as usize != entries.len() {
            return None;
        }
        contexts.push(context(end, 0.0));
        contexts.shrink_to_fit();

        let mut model = Self { order, vocabulary, grams, contexts };
        for state in 1..model.contexts.len() - 1 {
            let extensions = model.extensions(state as State);
            let grams = &mut model.grams[extensions];
            grams.sort_unstable_by_key(|gram| key(gram.word));
            model.contexts[state].marks =
                grams.iter().fold(0, |marks, gram| marks | mark(gram.word));
        }
        for state in 1..model.contexts.len() - 1 {
            let Context { backoff, shorter, .. } = model.contexts[state];
            for index in model.extensions(state as State) {
                let Gram { word, score, next } = model.grams[index];
                let (backed_off, suffix) = model.score(shorter, word);
                if score.is_nan() {
                    model.grams[index].score = backoff + backed_off;
                }
                match next {
                    Self::EMPTY => model.grams[index].next = suffix,
                    own => model.contexts[own as usize].shorter = suffix,
                }
            }
        }
        Some(model)
    }

    /// The inverse of [`Self::link`].
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let mut grams = self.grams.clone();
        for state in 1..self.contexts.len() - 1 {
            grams[self.extensions(state as State)].sort_unstable_by_key(|gram| gram.word);
        }
        let mut upcoming = 1;
        let entry = |gram: &Gram| {
            let context = (gram.next == upcoming).then(|| {
                upcoming += 1;
                let backoff = self.contexts[gram.next as usize].backoff;
                (self.extensions(gram.next).len() as u32, backoff)
            });
            Entry { word: gram.word, score: gram.score, context }
        };
        grams.iter().map(entry).collect()
    }

    #[inline]
    fn extensions(&self, state: State) -> Range<usize> {
        let state = state as usize;
        self.contexts[state].first as usize..self.contexts[state + 1].first as usize
    }

    #[inline]
    fn find(&self, state: State, word: WordId) -> Option<&Gram> {
        let grams = &self.grams[self.extensions(state)];
        let mut at = if grams.len() > 32 {
            ((u64::from(key(word)) * grams.len() as u64) >> 32) as usize
        } else {
            (self.contexts[state as usize].marks & (mark(word) - 1)).count_ones() as usize
        };
        while at > 0 && key(grams[at].word) > key(word) {
            at -= 1;
        }
        grams[at..].iter().find(|gram| key(gram.word) >= key(word)).filter(|gram| gram.word == word)
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The number of n-grams of all orders.
    pub fn ngrams(&self) -> usize {
        self.grams.len()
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
    pub fn start(&self) -> State {
        self.grams[START as usize].next
    }

    /// The log10 probability of `word` in `state`, and the state after it.
    ///
    /// # Panics
    /// May panic if the state or the id is another model's.
    #[inline]
    pub fn score(&self, mut state: State, word: WordId) -> (f32, State) {
        let mut backoff = 0.0;
        while state != Self::EMPTY {
            let context = &self.contexts[state as usize];
            if context.marks & mark(word) != 0
                && let Some(gram) = self.find(state, word)
            {
                return (backoff + gram.score, gram.next);
            }
            backoff += context.backoff;
            state = context.shorter;
        }
        let gram = &self.grams[word as usize];
        (backoff + gram.score, gram.next)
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
