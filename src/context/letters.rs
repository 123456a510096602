//! How much a word looks like the sources of the corpus.

use super::{Proposals, Token};
use crate::lexicon::Lexicon;
use crate::text::LONGEST_WORD;
use normwerk_lm::{END, Estimator, Model, UNKNOWN, WordId};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// Fewer words don't tell their language.
const SHORTEST_MESSAGE: usize = 3;

/// A word from the list of other languages that was seen less often than this is not the corpus' own.
const AT_HOME: f32 = 10.0;

static FREQUENT: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let lines =
        include_str!("../../data/frequent-words.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});

/// Character models of the distinct sources, with and without history.
#[derive(Debug, Serialize, Deserialize)]
pub struct Letters([Model; 2]);

fn id(model: &Model, character: char) -> WordId {
    model.id(character.encode_utf8(&mut [0; 4]))
}

impl Letters {
    pub fn train(lexicon: &Lexicon) -> Self {
        let entries = lexicon.entries();
        Self([4, 1].map(|order| {
            let mut estimator = Estimator::default();
            for (key, _) in
                entries.iter().filter(|entry| entry.0.chars().nth(LONGEST_WORD).is_none())
            {
                estimator.add(key.split_inclusive(|_| true), 1);
            }
            estimator.estimate(order)
        }))
    }

    pub fn knows(&self, character: char) -> bool {
        id(&self.0[1], character) != UNKNOWN
    }

    /// The base-10 logarithm of how much more probable a word is as a source than as random letters.
    pub fn odds(&self, key: &str) -> f32 {
        let [own, random] = self.0.each_ref().map(|model| {
            model.score_all(model.start(), key.chars().map(|c| id(model, c)).chain([END])).0
        });
        own - random - 2.0 * key.chars().filter(|&c| !self.knows(c)).count() as f32
    }
}

/// The evidence that a message is in the language of the corpus. No single word decides.
pub fn familiarity(tokens: &[Token], proposals: &[&Proposals]) -> f32 {
    let is_word = |token: &Token| !token.copied && !token.key.contains(char::is_numeric);
    let words = || tokens.iter().zip(proposals).filter(|(token, _)| is_word(token));
    if words().count() < SHORTEST_MESSAGE {
        return 0.0;
    }
    let evidence = |(token, own): (&Token, &&Proposals)| match own.seen > 0.0 {
        _ if own.seen < AT_HOME && FREQUENT.contains(token.key.as_str()) => {
            -2.5 / (1.0 + own.seen).sqrt()
        }
        // Short words are known by chance.
        true => (0.4 * (token.key.chars().count() as f32 - 2.0) + 0.1 * own.seen.ln_1p())
            .clamp(0.0, 2.0),
        false => (own.odds - 1.0).clamp(-2.0, 1.0),
    };
    words().map(evidence).sum()
}
