//! The outputs of CSMT.

use super::word::{Proposer, Word};

pub struct Csmt;

impl Proposer for Csmt {
    fn name(&self) -> &'static str {
        "csmt"
    }

    fn propose(&self, word: &Word) -> Vec<String> {
        word.decoded().iter().map(|output| output.0.clone()).collect()
    }
}
