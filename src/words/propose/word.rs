//! What proposers and features are shown of a unit and of a form.

use super::candidate::Evidence;
use crate::search::Hypothesis;
use crate::words::csmt;
use crate::words::knowledge::Sources;
use crate::words::lexicon::{self, Neighbour};

/// A source of forms.
pub trait Proposer: Sync {
    /// As models store it.
    fn name(&self) -> &'static str;

    /// Folded forms, the most likely first.
    fn propose(&self, word: &Word) -> Vec<String>;
}

/// A distinct unit, with what is worked out once for all its forms.
pub struct Word<'a> {
    pub sources: &'a Sources<'a>,
    /// The folded source.
    pub key: &'a str,
    /// In characters.
    pub length: f32,
    /// Its forms in training, and how often it was seen there.
    pub known: &'a [lexicon::Form],
    pub seen: f32,
    /// Whether it was seen so seldom that guessing pays.
    pub rare: bool,
    /// With lengthened letters cut to two, and to one.
    pub squeezed: [String; 2],
    /// CSMT's outputs with their spelling, the best first. None if CSMT was not asked.
    pub csmt: Option<Vec<(String, Hypothesis)>>,
    pub neighbours: Vec<Neighbour<'a>>,
    /// The networks' outputs, if they were asked.
    pub guesses: &'a [String],
    pub fluency: Fluency,
}

impl Word<'_> {
    /// CSMT's outputs, if it was asked.
    pub fn decoded(&self) -> &[(String, Hypothesis)] {
        self.csmt.as_deref().unwrap_or_default()
    }
}

/// What the language models say of a text.
pub struct Fluency {
    /// One score for each character model, and two for each word model.
    pub scores: Vec<f32>,
    /// Whether a word model has all its words.
    pub known: bool,
}

/// A form that was proposed for a word.
pub struct Form<'a> {
    pub word: &'a Word<'a>,
    pub text: &'a str,
    /// In characters.
    pub length: f32,
    /// Its edit distance from the word, once lengthened letters are cut.
    pub distance: f32,
    pub fluency: Fluency,
    pub evidence: Evidence,
    /// The features of CSMT's best way to make it.
    pub phrases: Option<[f32; csmt::FEATURES.len()]>,
    /// Each proposer's name with all that it proposed.
    pub(super) proposed: &'a [(&'static str, Vec<String>)],
}

impl Form<'_> {
    pub fn copies(&self) -> bool {
        self.text == self.word.key
    }

    /// Its place among a proposer's forms, from 0.
    pub fn place(&self, proposer: &str) -> Option<usize> {
        let (_, forms) = self.proposed.iter().find(|own| own.0 == proposer)?;
        forms.iter().position(|form| form == self.text)
    }

    /// How far its CSMT score is behind the best, or 0 if CSMT was not asked.
    pub fn behind(&self) -> f32 {
        // A score that is further behind says no more.
        const FAR: f32 = -15.0;
        self.word.csmt.as_ref().map_or(0.0, |_| self.evidence.csmt.unwrap_or(FAR).max(FAR))
    }
}
