//! The outputs of the neural ensemble.

use super::word::{Proposer, Word};

pub struct Networks;

impl Networks {
    pub fn is(proposer: &&dyn Proposer) -> bool {
        proposer.name() == Self.name()
    }
}

impl Proposer for Networks {
    fn name(&self) -> &'static str {
        "networks"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        word.guesses.to_vec()
    }
}
