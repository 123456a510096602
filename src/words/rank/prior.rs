//! A unit's candidates, ranked without context.

use super::ranker::{Ranker, normalize};
use super::rankers::Rankers;
use crate::search::{Limits, spell, symbols};
use crate::text::{hash, squeeze, suffix};
use crate::words::features::{Choice, FeatureSet, Fused, FusedForm};
use crate::words::knowledge::{Sources, Token};
use crate::words::languages::Likelihoods;
use crate::words::lexicon::skeleton;
use crate::words::propose::{Candidate, Drafter, Evidence, Proposals};
use crate::words::{lexicon, neural};

/// A word whose best candidate is this probable is not given to the networks.
const SURE: f32 = 0.9;
/// The most candidates of a word that the networks score.
const RESCORED: usize = 5;
/// The least log-probability of a candidate that the networks score, and of one that is kept.
const RESCORED_FLOOR: f32 = -4.5;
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
    fn keep(&mut self, count: usize, floor: f32) {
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

    /// The choice that weighs these scores against the networks', if they were asked.
    pub fn fusion(&self, features: &FeatureSet) -> Option<Choice> {
        let best = self.forms.iter().filter_map(|form| form.1.neural).reduce(f32::max)?;
        let (mut choice, none) = (Choice::default(), self.scores[self.forms.len()]);
        features.fusion.begin(&Fused { none, best }, &mut choice);
        for (&(_, evidence), &prior) in self.forms.iter().zip(&self.scores) {
            let behind = (evidence.neural.unwrap_or(f32::MIN) - best).max(-15.0);
            features.fusion.add(prior, &FusedForm { prior, evidence, behind }, &mut choice);
        }
        features.fusion.add_none(none, &mut choice);
        Some(choice)
    }

    pub fn fuse(&mut self, features: &FeatureSet, fusion: Option<&Ranker>) {
        if let Some((fusion, choice)) = fusion.zip(self.fusion(features)) {
            self.scores = fusion.rank(&choice);
        }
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

/// Ranks the candidates of tokens. The networks cost more than all else together, so they only get
/// the new words that are in doubt. They propose their best guess, and score the best candidates.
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
    let Some(mut nets) = nets else { return all };

    let is_asked = |&at: &usize| {
        let (Token { key, copied, .. }, Ranked { forms, scores }) = (tokens[at], &all[at]);
        !copied
            && scores[..forms.len()].iter().all(|score| score.exp() < SURE)
            && sources.knowledge.lexicon.forms(key).is_empty()
            && key.chars().all(|c| nets.ensemble.knows(c))
    };
    let asked: Vec<usize> = (0..tokens.len()).filter(is_asked).collect();
    if asked.is_empty() {
        return all;
    }

    let words: Vec<String> = asked.iter().map(|&at| squeeze(&tokens[at].key, 2)).collect();

    nets.limits = Limits { beam: 1, outputs: 1, ..nets.limits };
    let (outputs, mut search) = nets.search(&words.iter().map(String::as_str).collect::<Vec<_>>());

    for (&at, outputs) in asked.iter().zip(outputs) {
        let extra: Vec<String> = outputs.iter().map(|output| spell(&output.symbols)).collect();
        if extra.iter().any(|guess| all[at].forms.iter().all(|form| form.0 != *guess)) {
            all[at] = draft(&tokens[at].key, &extra);
        }
        all[at].keep(RESCORED, RESCORED_FLOOR);
    }
    let forms = asked.iter().enumerate().flat_map(|(input, &at)| {
        all[at].forms.iter().map(move |form| (input, symbols(&form.0).collect()))
    });
    let mut scores = search.force(&forms.collect::<Vec<_>>()).into_iter();
    for &at in &asked {
        all[at].forms.iter_mut().for_each(|form| form.1.neural = scores.next());
    }
    all
}

/// The candidates of distinct tokens. Those that reach the networks do so as one batch.
pub fn propose(
    sources: &Sources,
    rankers: &Rankers,
    nets: Option<neural::Decoder>,
    tokens: &[&Token],
) -> Vec<Proposals> {
    let nets = nets.filter(|_| rankers.fusion.is_some());
    let finish = |(token, mut ranked): (&&Token, Ranked)| {
        ranked.fuse(&rankers.features, rankers.fusion.as_ref());
        let known = sources.knowledge.lexicon.forms(&token.key);
        if rankers.from_list && !known.is_empty() {
            ranked = Ranked::known(known);
        }
        ranked.prune(token, sources)
    };
    tokens.iter().zip(rank(sources, (rankers, &rankers.prior), nets, tokens)).map(finish).collect()
}
