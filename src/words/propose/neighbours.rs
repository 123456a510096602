//! The forms of known words that are spelled alike.

use super::word::{Proposer, Word};

const MOST: usize = 6;

pub struct Neighbours;

impl Proposer for Neighbours {
    fn name(&self) -> &'static str {
        "neighbours"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        word.neighbours.iter().take(MOST).map(|close| close.form.into()).collect()
    }
}
