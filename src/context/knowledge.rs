//! What is counted from a corpus, and tokens as it sees them.

use super::Letters;
use crate::lexicon::Lexicon;
use crate::search::language_model::LanguageModel;
use crate::text::tokenize::is_protected;
use crate::text::{LONGEST_WORD, fold};
use normwerk_phrase_tables::Table;
use std::sync::Arc;

/// The proposers that are quick to train, and so are trained again for each fold.
#[derive(Debug)]
pub struct Knowledge {
    pub lexicon: Lexicon,
    pub table: Table,
    /// One for each `[[lm]]` entry.
    pub models: Vec<Arc<LanguageModel>>,
    pub letters: Letters,
    /// Whether links, numbers and the like are copied.
    pub protect: bool,
}

/// A token, or a unit whose boundaries were given.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub source: &'a str,
    /// The folded source.
    pub key: String,
    /// Whether it stays as it is, byte for byte.
    pub copied: bool,
}

impl Knowledge {
    pub fn models(&self, numbers: &[usize]) -> Vec<&LanguageModel> {
        numbers.iter().map(|&number| &*self.models[number]).collect()
    }

    /// A token without a known character is copied. Protection ends where the corpus changes such a token.
    pub fn token<'a>(&self, source: &'a str) -> Token<'a> {
        let key = fold(source);
        let odd = !key.chars().any(|c| c != ' ' && self.letters.knows(c))
            || key.chars().nth(LONGEST_WORD).is_some();
        let copied = odd
            || (self.protect
                && is_protected(source)
                && self.lexicon.forms(&key).iter().all(|form| form.text == key));
        Token { source, key, copied }
    }
}
