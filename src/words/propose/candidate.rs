//! A unit's forms once they are ranked without context.

use crate::search::language_model::Listed;
use crate::text::{Category, hash, mix, suffix};
use crate::words::knowledge::Sources;
use crate::words::languages::Likelihoods;
use normwerk_lm::{Model, WordId};
use serde::Serialize;

/// What the knowledge sources say of a form.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// How often the unit had it in training.
    pub lexicon: f32,
    /// How many close spellings have it.
    pub neighbours: f32,
    /// Its CSMT score less the best, if CSMT was asked and can make it.
    pub csmt: Option<f32>,
    /// The networks' log-probability, if they were asked.
    pub neural: Option<f32>,
    /// Whether a word model has all its words.
    pub vocabulary: bool,
}

/// A form, ready to be looked at in context.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub form: String,
    /// How many tokens it stands for.
    pub tokens: usize,
    /// Its log-probability without context.
    pub prior: f32,
    pub evidence: Evidence,
    /// For each model that sees across units, its words, and their score without history.
    pub words: Vec<(Vec<WordId>, f32)>,
    /// What the context ranker weighs against the surroundings.
    pub traits: [u64; 6],
    /// What its neighbours see: its first word, its last, and endings.
    pub marks: [u64; 5],
    pub copies: bool,
    /// What the word list has of its first word and of its last, or of their heads.
    pub listed: [Option<Listed>; 2],
}

impl Candidate {
    pub fn new(sources: &Sources, key: &str, form: String, prior: f32, evidence: Evidence) -> Self {
        let words = sources.sequences.iter().map(|ngrams| {
            let ids: Vec<WordId> =
                form.split_whitespace().map(|word| sources.id(ngrams, word)).collect();
            let alone = ngrams.model.score_all(Model::EMPTY, ids.iter().copied()).0;
            (ids, alone)
        });
        let (first, last) = (
            form.split(' ').next().unwrap_or_default(),
            form.rsplit(' ').next().unwrap_or_default(),
        );
        let [one, two, three] = [1, 2, 3].map(|length| hash(suffix(last, length)));
        let copies = key == form;
        Self {
            tokens: 1,
            prior,
            evidence,
            words: words.collect(),
            traits: [
                mix(1, hash(&form)),
                mix(hash(key), hash(&form)),
                mix(2, one),
                mix(3, two),
                mix(4, three),
                mix(5, copies.into()),
            ],
            marks: [hash(first), hash(last), one, two, three],
            copies,
            listed: [first, last].map(|word| sources.list?.get_or_head(word)),
            form,
        }
    }
}

/// What is known of a unit before its context is.
#[derive(Clone, Debug)]
pub struct Proposals {
    /// At least one, the most probable first.
    pub candidates: Vec<Candidate>,
    /// The log-probability that none is right.
    pub none: f32,
    pub category: Category,
    /// How often it was seen in training.
    pub seen: f32,
    /// How probable it is in each language.
    pub likelihoods: Likelihoods,
    /// What the word list has of the unit itself.
    pub listed: Option<Listed>,
    /// Shared by the spellings that differ in accents, signs and repeated letters.
    pub skeleton: u64,
    /// Its key and the key's endings.
    pub marks: [u64; 3],
}

impl Proposals {
    /// For a unit that is known to be right as it stands.
    pub fn only_copy(&self, sources: &Sources, key: &str) -> Self {
        let copy = Candidate::new(sources, key, key.into(), 0.0, Evidence::default());
        Self { candidates: vec![copy], none: -5.0, ..*self }
    }
}
