//! The forms that a word had in training.

use super::word::{Proposer, Word};

const MOST: usize = 12;

pub struct Lexicon;

impl Proposer for Lexicon {
    fn name(&self) -> &'static str {
        "lexicon"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        word.known.iter().take(MOST).map(|form| form.text.clone()).collect()
    }
}
