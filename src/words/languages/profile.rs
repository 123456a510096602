//! Word counts and letter statistics of the languages that turn up among chat messages.

use crate::text::fold;
use normwerk_lm::{END, Estimator, Model};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Each language's name, and text in it.
pub const TEXTS: [(&str, &str); 3] = [
    ("english", include_str!("../../../data/languages/english.txt")),
    ("french", include_str!("../../../data/languages/french.txt")),
    ("italian", include_str!("../../../data/languages/italian.txt")),
];

/// The share of a language's words that its text does not show.
const UNSEEN: f32 = 0.25;

pub static PROFILES: LazyLock<[Profile; TEXTS.len()]> =
    LazyLock::new(|| TEXTS.map(|it| Profile::new(it.1)));

pub struct Profile {
    /// Each folded word's share of the text.
    pub words: FxHashMap<String, f32>,
    letters: Model,
}

/// The probability of a word's spelling under a character model.
pub fn spelled(letters: &Model, word: &str) -> f32 {
    let ids = word.split_inclusive(|_| true).map(|letter| letters.id(letter));
    10f32.powf(letters.score_all(letters.start(), ids.chain([END])).0.max(-30.0))
}

impl Profile {
    fn new(text: &str) -> Self {
        let (text, mut words) =
            (text.to_lowercase().replace('’', "'"), FxHashMap::<String, f32>::default());
        let tokens =
            text.split(|c: char| !c.is_alphabetic() && c != '\'').filter(|it| !it.is_empty());
        let share = 1.0 / tokens.clone().count() as f32;
        for token in tokens {
            // An elided word is also seen apart from the next.
            let parts = token.split_inclusive('\'').filter(|part| *part != token);
            parts.chain([token]).for_each(|word| *words.entry(fold(word)).or_default() += share);
        }
        let (mut estimator, mut sorted) = (Estimator::default(), Vec::from_iter(words.keys()));
        sorted.sort_unstable();
        sorted.into_iter().for_each(|word| estimator.add(word.split_inclusive(|_| true), 1));
        Self { letters: estimator.estimate(4), words }
    }

    pub fn probability(&self, word: &str) -> f32 {
        (1.0 - UNSEEN) * self.words.get(word).unwrap_or(&0.0)
            + UNSEEN * spelled(&self.letters, word)
    }
}
