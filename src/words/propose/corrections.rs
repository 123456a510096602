//! Standard words that are one edit from a word, or from CSMT's best output for it.

use super::word::{Proposer, Word};
use crate::words::knowledge::Sources;
use crate::words::settings::Part;

const MOST: usize = 5;
/// A shorter word is one edit from too many others.
const SHORTEST: usize = 4;

/// The most frequent known words that are one edit from a word, unless it is known itself.
fn corrections(sources: &Sources, word: &str) -> Vec<String> {
    if word.chars().count() < SHORTEST || sources.is_word(word) {
        return Vec::new();
    }
    let mut close: Vec<(String, f32)> =
        sources.vocabularies().flat_map(|words| words.close_words(word)).collect();
    close.sort_by(|a, b| b.1.total_cmp(&a.1));
    close.into_iter().take(MOST).map(|close| close.0).collect()
}

pub struct Corrections;

impl Proposer for Corrections {
    fn name(&self) -> &'static str {
        "corrections"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        if !word.rare || !word.sources.settings.uses(Part::Neighbours) {
            return Vec::new();
        }
        let own = &word.squeezed[0];
        let best = word.decoded().first().map(|best| &best.0).filter(|&best| best != own);
        [own].into_iter().chain(best).flat_map(|text| corrections(word.sources, text)).collect()
    }
}
