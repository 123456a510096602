//! A unit's candidates, ranked without context.

use super::fusion;
use super::ranker::{Ranker, normalize};
use super::rankers::Rankers;
use crate::text::{hash, suffix};
use crate::words::features::{Choice, FeatureSet};
use crate::words::knowledge::{Sources, Token};
use crate::words::languages::Likelihoods;
use crate::words::lexicon::skeleton;
use crate::words::propose::{Candidate, Drafter, Evidence, Proposals};
use crate::words::{lexicon, neural};

/// The least log-probability of a candidate that is kept.
const FLOOR: f32 = -6.5;

/// A unit's forms, and the choice among them with a last option for "none of these".
pub struct Draft {
    pub forms: Vec<(String, Evidence)>,
    pub choice: Choice,
}

impl Draft {
    /// `guesses` are the networks' outputs.
    pub fn new(
        drafter: &mut Drafter,
        features: &FeatureSet,
        key: &str,
        guesses: &[String],
    ) -> Self {
        drafter.draft(key, guesses, |word, forms| {
            let mut choice = Choice::default();
            features.prior.begin(word, &mut choice);
            for form in forms {
                // Untrained, the lexicon's counts decide, and then CSMT, by a small margin over a copy.
                let guess = match form.copies() {
                    true => (0.5 * form.behind()).max(-3.0),
                    false => 0.5 * form.behind().min(0.0) - f32::from(word.csmt.is_none()),
                };
                let offset = ((form.evidence.lexicon + 0.3 * guess.exp()) / (word.seen + 0.5)).ln();
                features.prior.add(offset, form, &mut choice);
            }
            features.prior.add_none((0.2 / (word.seen + 0.5)).ln(), &mut choice);
            Self {
                forms: forms.iter().map(|form| (form.text.into(), form.evidence)).collect(),
                choice,
            }
        })
    }
}

/// Candidates with their log-probabilities, and last that of "none of these".
#[derive(Clone)]
pub struct Ranked {
    pub forms: Vec<(String, Evidence)>,
    pub scores: Vec<f32>,
}

impl Ranked {
    pub fn new(draft: Draft, prior: &Ranker) -> Self {
        Self { scores: prior.rank(&draft.choice), forms: draft.forms }
    }

    pub fn copy(key: &str) -> Self {
        Self { forms: vec![(key.into(), Evidence::default())], scores: vec![0.0, -10.0] }
    }

    /// By the lexicon's counts alone.
    pub fn known(forms: &[lexicon::Form]) -> Self {
        let evidence = |lexicon| Evidence { lexicon, ..Evidence::default() };
        let mut scores: Vec<f32> = forms.iter().map(|form| form.count.ln()).chain([-3.0]).collect();
        normalize(&mut scores);
        let forms = forms.iter().map(|form| (form.text.clone(), evidence(form.count)));
        Self { forms: forms.collect(), scores }
    }

    /// Keeps the `count` best above `floor`, and at least one. The others' probability goes to "none".
    pub(super) fn keep(&mut self, count: usize, floor: f32) {
        let mut none = self.scores[self.forms.len()].exp();
        let mut all: Vec<_> = self.forms.drain(..).zip(self.scores.drain(..)).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (place, (form, score)) in all.into_iter().enumerate() {
            if place == 0 || (place < count && score > floor) {
                self.forms.push(form);
                self.scores.push(score);
            } else {
                none += score.exp();
            }
        }
        self.scores.push(none.max(1e-6).ln());
    }

    pub fn prune(mut self, token: &Token, sources: &Sources) -> Proposals {
        self.keep(sources.settings.candidates, FLOOR);
        let (key, knowledge) = (token.key.as_str(), sources.knowledge);
        let seen = knowledge.lexicon.seen(key);
        let none = self.scores[self.forms.len()];
        let candidates = self.forms.into_iter().zip(self.scores);
        Proposals {
            candidates: candidates
                .map(|((form, evidence), prior)| {
                    Candidate::new(sources, key, form, prior, evidence)
                })
                .collect(),
            none,
            category: knowledge.lexicon.category(key),
            seen,
            likelihoods: Likelihoods::of(token, knowledge),
            listed: sources.list.and_then(|list| list.get(key)),
            skeleton: hash(&skeleton(key)),
            marks: [hash(key), hash(suffix(key, 1)), hash(suffix(key, 3))],
        }
    }
}

/// Ranks the candidates of tokens. Those that reach the networks do so as one batch.
pub fn rank(
    sources: &Sources,
    (rankers, prior): (&Rankers, &Ranker),
    nets: Option<neural::Decoder>,
    tokens: &[&Token],
) -> Vec<Ranked> {
    let mut drafter = Drafter::new(sources, &rankers.proposers);
    let mut draft = |key: &str, guesses: &[String]| {
        Ranked::new(Draft::new(&mut drafter, &rankers.features, key, guesses), prior)
    };
    let rank = |token: &&Token| match token.copied {
        true => Ranked::copy(&token.key),
        false => draft(&token.key, &[]),
    };
    let mut all: Vec<Ranked> = tokens.iter().map(rank).collect();
    if let Some(nets) = nets {
        fusion::consult(sources, rankers, nets, tokens, &mut all, draft);
    }
    all
}

/// The candidates of distinct tokens.
pub fn propose(
    sources: &Sources,
    rankers: &Rankers,
    nets: Option<neural::Decoder>,
    tokens: &[&Token],
) -> Vec<Proposals> {
    let nets = nets.filter(|_| rankers.fusion.is_some());
    let finish = |(token, mut ranked): (&&Token, Ranked)| {
        ranked.fuse(rankers);
        let known = sources.knowledge.lexicon.forms(&token.key);
        if rankers.from_list && !known.is_empty() {
            ranked = Ranked::known(known);
        }
        ranked.prune(token, sources)
    };
    tokens.iter().zip(rank(sources, (rankers, &rankers.prior), nets, tokens)).map(finish).collect()
}
