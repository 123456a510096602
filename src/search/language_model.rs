//! Language models as scorers of characters. Scores are natural logarithms.

mod trie;
mod vocabulary;
mod word_list;

pub use vocabulary::Vocabulary;
pub use word_list::{Listed, WordList};

use super::{END, SPACE, Scorer, State, Symbol};
use crate::text::{fold, mix};
use normwerk_lm::{self as lm, Model, WordId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::f32::consts::LN_10;
use std::sync::{Arc, OnceLock};
use trie::Trie;
use vocabulary::Scores;

/// What a language model's symbols are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Word,
    Character,
    /// The classes that a word list gives the words. Such a model sees only across units.
    Class,
}

/// Letters that the training targets write otherwise, such as `ss` for `ß`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Orthography(pub Vec<(char, String)>);

impl Orthography {
    pub fn respell(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (letter, spelling)| {
            if text.contains(*letter) { text.replace(*letter, spelling) } else { text }
        })
    }
}

/// Whether a character model's symbol is what toolkits write for the space between words.
pub fn is_space_mark(symbol: &str) -> bool {
    [" ", "<space>", "<spc>", "<w>", "<sp>"].iter().any(|mark| mark.eq_ignore_ascii_case(symbol))
}

fn spelling(word: &str, orthography: &Orthography) -> String {
    if is_space_mark(word) { " ".into() } else { orthography.respell(fold(word)) }
}

/// An n-gram model over the folded words or characters of targets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Ngrams {
    pub level: Level,
    pub model: Model,
    orthography: Orthography,
    #[serde(skip)]
    spellings: OnceLock<Trie>,
    #[serde(skip)]
    characters: OnceLock<Characters>,
}

#[derive(Debug)]
struct Characters {
    /// The ids of the first code points, which most text stays within.
    common: Vec<WordId>,
    rare: FxHashMap<Symbol, WordId>,
}

impl Characters {
    fn new(spellings: &Trie) -> Self {
        let firsts = &spellings.edges[..spellings.edges_of(0).len()];
        let id = |symbol| spellings.id([symbol]);
        let rare = firsts.iter().map(|&symbol| (symbol, id(symbol))).chain([(END, lm::END)]);
        Self { common: (0..0x500).map(id).collect(), rare: rare.collect() }
    }

    #[inline]
    fn id(&self, symbol: Symbol) -> WordId {
        *self.common.get(symbol as usize).or_else(|| self.rare.get(&symbol)).unwrap_or(&lm::UNKNOWN)
    }
}

impl Ngrams {
    pub fn new(level: Level, model: Model, orthography: Orthography) -> Self {
        Self { level, model, orthography, spellings: OnceLock::new(), characters: OnceLock::new() }
    }

    fn spellings(&self) -> &Trie {
        self.spellings.get_or_init(|| {
            let words =
                self.model.words().map(|(word, id)| (spelling(word, &self.orthography), id));
            let mut words: Vec<(String, WordId)> = words.collect();
            // Of spellings that differ only in case, the most probable one stands for all.
            let score = |id| self.model.score(Model::EMPTY, id).0;
            words.sort_unstable_by(|a, b| {
                a.0.cmp(&b.0).then_with(|| score(b.1).total_cmp(&score(a.1))).then(a.1.cmp(&b.1))
            });
            Trie::new(&words)
        })
    }

    /// The id of a folded word.
    pub fn id(&self, word: &str) -> WordId {
        self.spellings().id(super::symbols(word))
    }
}

/// A language model of either level and from any file.
#[derive(Debug, Serialize, Deserialize)]
pub enum LanguageModel {
    Ngrams(Box<Ngrams>),
    /// A word model in one of KenLM's binary formats.
    Kenlm(super::kenlm::Binary),
    /// Unigrams, from a word list with counts or classes.
    List(Arc<WordList>),
}

impl From<Ngrams> for LanguageModel {
    fn from(ngrams: Ngrams) -> Self {
        Self::Ngrams(Box::new(ngrams))
    }
}

impl LanguageModel {
    pub fn level(&self) -> Level {
        self.ngrams().map_or(Level::Word, |ngrams| ngrams.level)
    }

    pub fn ngrams(&self) -> Option<&Ngrams> {
        if let Self::Ngrams(ngrams) = self { Some(ngrams) } else { None }
    }

    pub fn list(&self) -> Option<&Arc<WordList>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// The words of a word model, unless it is a KenLM binary.
    pub fn vocabulary(&self) -> Option<Vocabulary<'_>> {
        match self {
            Self::Ngrams(ngrams) if ngrams.level == Level::Word => {
                Some(Vocabulary { trie: ngrams.spellings(), scores: Scores::Ngrams(&ngrams.model) })
            }
            Self::List(list) => Some(Vocabulary { trie: &list.trie, scores: Scores::List(list) }),
            _ => None,
        }
    }

    /// A character model gives one score. A word model gives two: that of the words, and minus
    /// the number of unknown ones. An `eager` one gives them as soon as a word can't be a known
    /// one, and not only at its end.
    pub fn scorer(&self, eager: bool) -> Box<dyn Scorer + '_> {
        match self {
            Self::Ngrams(ngrams) if ngrams.level == Level::Character => {
                let characters =
                    ngrams.characters.get_or_init(|| Characters::new(ngrams.spellings()));
                Box::new(CharacterScorer::new(&ngrams.model, characters))
            }
            Self::Kenlm(binary) => binary.scorer(),
            _ => Box::new(WordScorer { words: self.vocabulary().expect("no class model"), eager }),
        }
    }
}

struct CharacterScorer<'a> {
    model: &'a Model,
    characters: &'a Characters,
    /// Recent questions with their answers. A search asks most of its questions many times.
    recent: Vec<(u64, (f32, lm::State))>,
}

impl<'a> CharacterScorer<'a> {
    const REMEMBERED: usize = 1 << 12;

    fn new(model: &'a Model, characters: &'a Characters) -> Self {
        Self { model, characters, recent: vec![(u64::MAX, (0.0, Model::EMPTY)); Self::REMEMBERED] }
    }

    #[inline]
    fn score(&mut self, state: lm::State, symbol: Symbol) -> (f32, lm::State) {
        let question = u64::from(state) << 32 | u64::from(symbol);
        let known = &mut self.recent[mix(state.into(), symbol.into()) as usize % Self::REMEMBERED];
        if known.0 != question {
            *known = (question, self.model.score(state, self.characters.id(symbol)));
        }
        known.1
    }
}

impl Scorer for CharacterScorer<'_> {
    fn start(&mut self, _: usize) -> State {
        self.model.start().into()
    }

    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
        let (score, state) =
            symbols.iter().fold((0.0, state as lm::State), |(total, state), &symbol| {
                let (score, next) = self.score(state, symbol);
                (total + score, next)
            });
        scores[0] = score * LN_10;
        state.into()
    }
}

/// Its state is the model's state above the node that the unfinished word has reached. A unit can
/// stand anywhere in a sentence, so it starts without history and no sentence end is scored.
struct WordScorer<'a> {
    words: Vocabulary<'a>,
    eager: bool,
}

/// The node of a word that has left the vocabulary.
const LOST: u32 = u32::MAX;

impl Scorer for WordScorer<'_> {
    fn width(&self) -> usize {
        2
    }

    fn start(&mut self, _: usize) -> State {
        State::from(Model::EMPTY) << 32
    }

    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
        let (mut history, mut node) = ((state >> 32) as lm::State, state as u32);
        scores.fill(0.0);
        for &symbol in symbols {
            let word = match (symbol, node) {
                (SPACE | END, 0) => None,
                (SPACE | END, LOST) => (!self.eager).then_some(lm::UNKNOWN),
                (SPACE | END, _) => Some(self.words.trie.word(node)),
                (_, LOST) => None,
                _ => {
                    node = self.words.trie.follow(node, symbol).unwrap_or(LOST);
                    (node == LOST && self.eager).then_some(lm::UNKNOWN)
                }
            };
            if let Some(word) = word {
                let score;
                (score, history) = self.words.score(history, word);
                scores[0] += score * LN_10;
                scores[1] -= f32::from(word == lm::UNKNOWN);
            }
            if matches!(symbol, SPACE | END) {
                node = 0;
            }
        }
        State::from(history) << 32 | State::from(node)
    }
}
