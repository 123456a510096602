//! What is counted from a corpus, and tokens as it sees them.

use super::letters::Letters;
use super::lexicon::Lexicon;
use super::protection::Exceptions;
use super::settings::{Full, Part};
use crate::search::language_model::{LanguageModel, Level, Ngrams};
use crate::text::tokenize::is_protected;
use crate::text::{LONGEST_WORD, fold};
use normwerk_phrase_tables::Table as PhraseTable;
use std::borrow::Cow;
use std::sync::Arc;

/// All that is quick to count, and so is counted again for each fold.
#[derive(Debug)]
pub struct Knowledge {
    pub lexicon: Lexicon,
    pub table: PhraseTable,
    /// One for each `[[lm]]` entry.
    pub models: Vec<Arc<LanguageModel>>,
    pub letters: Letters,
    /// Whether links, numbers and the like are copied.
    pub protect: bool,
    pub exceptions: Exceptions,
}

/// A token, or a unit whose boundaries were given.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    /// As it was typed, or the known spelling that it stands for.
    pub source: Cow<'a, str>,
    /// The folded source.
    pub key: String,
    /// Whether it stays as it is, byte for byte.
    pub copied: bool,
}

impl Knowledge {
    pub fn models(&self, numbers: &[usize]) -> Vec<&LanguageModel> {
        numbers.iter().map(|&number| &*self.models[number]).collect()
    }

    /// Whether a folded word is one of the standard language, as far as the word models know.
    pub fn is_standard(&self, word: &str) -> bool {
        let mut models = self.models.iter().filter_map(|model| model.ngrams());
        models.any(|ngrams| ngrams.level == Level::Word && ngrams.id(word) != normwerk_lm::UNKNOWN)
    }

    /// A token without a known character is copied. Protection ends where the corpus changes such a token.
    pub fn token<'a>(&self, source: impl Into<Cow<'a, str>>) -> Token<'a> {
        let source = source.into();
        let key = fold(&source);
        let odd = !key.chars().any(|c| c != ' ' && self.letters.knows(c))
            || key.chars().nth(LONGEST_WORD).is_some();
        let copied = odd
            || (self.protect
                && is_protected(&source)
                && self.lexicon.forms(&key).iter().all(|form| form.text == key));
        Token { source, key, copied }
    }
}

/// The knowledge as the system `full` uses it.
pub struct Sources<'a> {
    pub knowledge: &'a Knowledge,
    pub models: Vec<&'a LanguageModel>,
    /// The word models that see across units.
    pub sequences: Vec<&'a Ngrams>,
    /// Of CSMT, tuned on new words.
    pub weights: &'a [f32],
    pub settings: &'a Full,
}

impl<'a> Sources<'a> {
    /// `used` has the numbers of the language models.
    pub fn new(
        knowledge: &'a Knowledge,
        used: &[usize],
        weights: &'a [f32],
        settings: &'a Full,
    ) -> Self {
        let models = knowledge.models(used);
        let mut sources = Self { knowledge, sequences: Vec::new(), models, weights, settings };
        if settings.uses(Part::Sequence) {
            sources.sequences = sources.word_models().filter(|it| it.model.order() > 1).collect();
        }
        sources
    }

    /// The number of scores that the language models give a text.
    pub fn scores(&self) -> usize {
        self.models.iter().map(|model| if model.level() == Level::Word { 2 } else { 1 }).sum()
    }

    pub fn word_models(&self) -> impl Iterator<Item = &'a Ngrams> {
        let ngrams = self.models.iter().filter_map(|model| model.ngrams());
        ngrams.filter(|ngrams| ngrams.level == Level::Word)
    }

    /// Whether a word model has this folded word.
    pub fn is_word(&self, word: &str) -> bool {
        self.word_models().any(|ngrams| ngrams.id(word) != normwerk_lm::UNKNOWN)
    }
}
