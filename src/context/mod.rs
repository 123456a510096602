//! The full system: candidates from every proposer, a choice among them in context, and how sure
//! that choice is.
//!
//! Each distinct unit gets its [`Proposals`] once, ranked without context. A second ranker then
//! looks at the sentence. Both learn from candidates that were made without the words they rank.

mod calibration;
mod casing;
mod drafts;
mod knowledge;
mod lattice;
mod letters;
mod proposals;
mod ranker;
mod training;

pub use drafts::{Evidence, Proposer, keeps_numbers, squeeze};
pub use knowledge::{Knowledge, Token};
pub use letters::Letters;
pub use proposals::Proposals;
pub use ranker::normalize as normalize_scores;
pub use training::Course;

use crate::neural;
use crate::text::Category;
use calibration::Calibration;
use lattice::Lattice;
use ranker::{Choice, Ranker};
use serde::{Deserialize, Serialize};

/// A part of the full system that can be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Csmt,
    Neighbours,
    Neural,
    /// Word language models across units.
    Sequence,
    /// The surrounding words as facts for the ranker.
    Surroundings,
    Merges,
    /// Passing through messages in another language.
    Foreign,
}

/// The section `[full]` of a configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub folds: usize,
    /// A word that was seen more often is not given to CSMT.
    pub rare: f32,
    pub beam: usize,
    /// The most candidates of a unit that are looked at in context.
    pub candidates: usize,
    /// The context ranker has two to this power of hashed weights, and the others a quarter as many.
    pub bits: usize,
    pub without: Vec<Part>,
}

impl Settings {
    pub fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }
}

/// A form for one or more tokens.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Folded.
    pub form: String,
    pub tokens: usize,
    pub probability: f32,
    /// Its probability without context.
    pub prior: f32,
    pub evidence: Evidence,
}

/// All that the full system has learned on top of its proposers.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Chooser {
    /// Of CSMT as a proposer, tuned on new words.
    pub weights: Vec<f32>,
    prior: Ranker,
    /// Adds the networks' opinion of new words.
    fusion: Option<Ranker>,
    context: Ranker,
    calibration: [Calibration; 3],
    casing: Option<Ranker>,
    /// A message with less familiarity than this is in another language.
    foreign_below: Option<f32>,
    /// Whether the corpus merged units of its own, so that given boundaries may be crossed.
    pub merges_units: bool,
    /// Whether the corpus is a list whose words hardly recur. Its folds then teach nothing about
    /// known words, so these get their known forms.
    from_list: bool,
}

impl Chooser {
    /// The candidates of distinct tokens. Those that reach the networks do so as one batch.
    pub fn propose(
        &self,
        proposer: &Proposer,
        nets: Option<neural::Decoder>,
        tokens: &[&Token],
    ) -> Vec<Proposals> {
        let nets = nets.filter(|_| self.fusion.is_some());
        let ranked = proposals::rank(proposer, &self.prior, nets, tokens);
        let finish = |(token, mut ranked): (&&Token, proposals::Ranked)| {
            ranked.fuse(self.fusion.as_ref());
            let known = proposer.knowledge.lexicon.forms(&token.key);
            if self.from_list && !known.is_empty() {
                ranked = proposals::Ranked::known(known);
            }
            ranked.prune(token, proposer)
        };
        tokens.iter().zip(ranked).map(finish).collect()
    }

    pub fn is_foreign(&self, tokens: &[Token], proposals: &[&Proposals]) -> bool {
        self.foreign_below.is_some_and(|limit| letters::familiarity(tokens, proposals) < limit)
    }

    /// The readings of each unit, the most probable first. The first one's `tokens` says where the
    /// next unit starts. `joins` tells whether a token may be merged with the one before.
    pub fn choose(
        &self,
        proposer: &Proposer,
        tokens: &[Token],
        proposals: &[&Proposals],
        joins: &dyn Fn(usize) -> bool,
        count: usize,
    ) -> Vec<Vec<Reading>> {
        let mut lattice = Lattice::new(proposer, tokens, proposals);
        let (mut choice, mut units) = (Choice::default(), Vec::with_capacity(tokens.len()));
        while lattice.at < tokens.len() {
            let own = proposals[lattice.at];
            let merges = lattice.merges(joins);
            let mut scores = lattice.scores(&self.context, &merges, &mut choice);
            self.calibration[class(own.category)].apply(&mut scores);
            let mut options: Vec<_> =
                own.candidates.iter().chain(&merges).zip(scores).enumerate().collect();
            options.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
            let (pick, (best, _)) = options[0];
            lattice.advance((pick < own.candidates.len()).then_some(pick), best);
            let rivals = options
                .iter()
                .map(|option| option.1)
                .filter(|(other, _)| other.tokens == best.tokens);
            let reading = |(candidate, score): (&proposals::Candidate, f32)| Reading {
                form: candidate.form.clone(),
                tokens: candidate.tokens,
                probability: score.exp(),
                prior: candidate.prior.exp(),
                evidence: candidate.evidence,
            };
            units.push(rivals.take(count).map(reading).collect());
        }
        units
    }

    /// A folded form of `tokens[at]`, or of a merge that starts there, in its letter case, with
    /// the probability of that case.
    pub fn recase(
        &self,
        proposer: &Proposer,
        tokens: &[Token],
        at: usize,
        unit: &Token,
        form: &str,
    ) -> (String, f32) {
        let Some(ranker) = &self.casing else {
            return (proposer.knowledge.lexicon.recase(unit.source, &unit.key, form), 1.0);
        };
        let (spellings, choice) = casing::choice(proposer, tokens, at, unit, form, true);
        let options = spellings.into_iter().zip(ranker.rank(&choice)).rev();
        options
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(text, score)| (text, score.exp()))
            .expect("the rule's spelling")
    }
}

fn class(category: Category) -> usize {
    match category {
        Category::Unique => 0,
        Category::Ambiguous => 1,
        Category::New => 2,
    }
}
