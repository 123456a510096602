//! The word itself, also with its lengthened letters cut.

use super::word::{Proposer, Word};

pub struct Copy;

impl Proposer for Copy {
    fn name(&self) -> &'static str {
        "copy"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        [word.key.into()].into_iter().chain(word.squeezed.clone()).collect()
    }
}
