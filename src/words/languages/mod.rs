//! Finding the stretches of a text that are in another language, or standard already.
//!
//! Each word has a probability as a word of the corpus, of the standard language, and of each
//! [`profile`]. The most probable sequence of languages is found with a cost for each change, which
//! is lower at punctuation. A stretch in any but the corpus' own language is left as it is.

mod profile;

use super::knowledge::{Knowledge, Token};
use crate::text::case::ends_sentence;
use profile::{PROFILES, TEXTS};
use std::collections::BTreeMap;

/// The numbers of the corpus' own language and of its standard. The profiles follow.
pub const OWN: usize = 0;
pub const STANDARD: usize = 1;
pub const LANGUAGES: usize = 2 + TEXTS.len();

/// What a change of language costs inside a clause, and at punctuation. All costs are natural
/// logarithms.
const CHANGE: [f32; 2] = [5.0, 1.5];
/// The standard shares so many words with the corpus that it is told only in whole sentences.
const INSIDE_SENTENCE: f32 = 100.0;
/// The most that one word can speak for a foreign language, so that a loan word is not enough.
const LOUDEST: f32 = 7.0;

/// For each language that is told apart, by its name, what it costs to enter it.
pub type Margins = BTreeMap<String, f32>;

pub fn name(language: usize) -> &'static str {
    if language == STANDARD { "standard" } else { TEXTS[language - 2].0 }
}

/// Whether a language is so much a part of the corpus that it can't be told from it: its words
/// are many of those that the corpus keeps.
pub fn is_at_home(knowledge: &Knowledge, language: usize) -> bool {
    let Some(profile) = language.checked_sub(2).map(|at| &PROFILES[at]) else {
        return knowledge.list().is_none();
    };
    let kept = |word: &String| {
        knowledge
            .lexicon
            .forms(word)
            .iter()
            .find(|form| form.text == *word)
            .map_or(0.0, |form| form.count)
    };
    let shared = profile
        .words
        .iter()
        .map(|(word, share)| f64::from(share.min(kept(word) / knowledge.lexicon.total())));
    shared.sum::<f64>() > 0.25
}

/// For each language, how much more probable a word is in it than in the corpus' own, as a natural
/// logarithm. All are 0 for a token that is no word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Likelihoods(pub [f32; LANGUAGES]);

impl Likelihoods {
    pub fn of(token: &Token, knowledge: &Knowledge) -> Self {
        let (key, lexicon) = (token.key.as_str(), &knowledge.lexicon);
        if token.copied || key.contains(char::is_numeric) {
            return Self::default();
        }
        let spelled = profile::spelled(knowledge.letters.model(), key);
        let listed = knowledge.list().map(|list| {
            let compound = || Some(list.compound(key)?.0 - 3.0);
            list.get(key)
                .map(|it| it.score())
                .or_else(compound)
                .map_or(0.0, |score| 10f32.powf(score))
        });
        let own = 0.8 * lexicon.seen(key) / lexicon.total()
            + 0.08 * listed.unwrap_or(0.0)
            + 0.12 * spelled;
        let mut odds = [0.0; LANGUAGES];
        odds[STANDARD] = listed.map_or(0.0, |listed| ((listed + 0.003 * spelled) / own).ln());
        for (odds, profile) in odds[2..].iter_mut().zip(&*PROFILES) {
            *odds = (profile.probability(key) / own).ln().min(LOUDEST);
        }
        Self(odds)
    }

    pub fn is_word(&self) -> bool {
        *self != Self::default()
    }
}

/// The language of each token. One that is no word has that of the word before.
pub fn identify(margins: &Margins, tokens: &[Token], likelihoods: &[&Likelihoods]) -> Vec<usize> {
    let mut entering = [0.0; LANGUAGES];
    for (language, cost) in entering.iter_mut().enumerate().skip(1) {
        *cost = margins.get(name(language)).copied().unwrap_or(f32::INFINITY);
    }
    let (mut scores, mut from) = (entering.map(|cost| -cost), Vec::with_capacity(tokens.len()));
    // Whether a word has come, and whether punctuation and a sentence's end have since.
    let (mut started, mut paused, mut ended) = (false, false, false);
    for (token, likelihoods) in tokens.iter().zip(likelihoods) {
        let mut before: [usize; LANGUAGES] = std::array::from_fn(|language| language);
        if likelihoods.is_word() {
            let last = scores;
            for next in (0..LANGUAGES).filter(|_| started) {
                for other in (0..LANGUAGES).filter(|&other| other != next) {
                    let inside = (next == STANDARD || other == STANDARD) && !ended;
                    let change = if inside { INSIDE_SENTENCE } else { CHANGE[usize::from(paused)] };
                    let score = last[other] - change - entering[next];
                    if score > scores[next] {
                        (scores[next], before[next]) = (score, other);
                    }
                }
            }
            scores.iter_mut().zip(likelihoods.0).for_each(|(score, own)| *score += own);
            (started, paused, ended) = (true, false, false);
        } else {
            paused |= !token.source.contains(char::is_alphanumeric);
            ended |= ends_sentence(&token.source);
        }
        from.push(before);
    }
    let mut language =
        (0..LANGUAGES).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(OWN);
    let mut all: Vec<usize> = from
        .iter()
        .rev()
        .map(|before| {
            let own = language;
            language = before[own];
            own
        })
        .collect();
    all.reverse();
    all
}
