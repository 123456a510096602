//! A unit's candidates, ranked without context.

use super::drafts::Draft;
use super::ranker::{Choice, Ranker};
use super::{Evidence, Proposer, Token, squeeze};
use crate::neural;
use crate::search::{Limits, spell, symbols};
use crate::text::{Category, hash, mix, suffix};
use normwerk_lm::{Model, WordId};

/// A word whose best candidate is this probable is not given to the networks.
const SURE: f32 = 0.9;
/// The most candidates of a word that the networks score.
const RESCORED: usize = 5;
/// The least log-probability of a candidate that the networks score, and of one that is kept.
const RESCORED_FLOOR: f32 = -4.5;
const FLOOR: f32 = -6.5;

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
}

impl Candidate {
    pub fn new(
        proposer: &Proposer,
        key: &str,
        form: String,
        prior: f32,
        evidence: Evidence,
    ) -> Self {
        let words = proposer.sequences.iter().map(|ngrams| {
            let ids: Vec<WordId> = form.split_whitespace().map(|word| ngrams.id(word)).collect();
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
    /// How much it looks like a source of the corpus, if it is new.
    pub odds: f32,
    /// Its key and the key's endings.
    pub marks: [u64; 3],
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
    pub fn known(forms: &[crate::lexicon::Form]) -> Self {
        let evidence = |lexicon| Evidence { lexicon, ..Evidence::default() };
        let mut scores: Vec<f32> = forms.iter().map(|form| form.count.ln()).chain([-3.0]).collect();
        super::normalize_scores(&mut scores);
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
    pub fn fusion(&self) -> Option<Choice> {
        let neural = || self.forms.iter().filter_map(|form| form.1.neural);
        let best = neural().reduce(f32::max)?;
        let mut choice = Choice::default();
        for ((_, evidence), &prior) in self.forms.iter().zip(&self.scores) {
            let behind = (evidence.neural.unwrap_or(f32::MIN) - best).max(-15.0);
            let known = f32::from(evidence.vocabulary);
            choice.push(
                prior,
                &[prior, behind, (1.0 - behind).ln(), known, known * behind, 0.0, 0.0],
                &[],
                &[],
            );
        }
        let none = self.scores[self.forms.len()];
        choice.push(none, &[none, 0.0, 0.0, 0.0, 0.0, 1.0, best.max(-10.0)], &[], &[]);
        Some(choice)
    }

    pub fn fuse(&mut self, fusion: Option<&Ranker>) {
        if let Some((fusion, choice)) = fusion.zip(self.fusion()) {
            self.scores = fusion.rank(&choice);
        }
    }

    pub fn prune(mut self, token: &Token, proposer: &Proposer) -> Proposals {
        self.keep(proposer.settings.candidates, FLOOR);
        let (key, knowledge) = (token.key.as_str(), proposer.knowledge);
        let seen: f32 = knowledge.lexicon.forms(key).iter().map(|form| form.count).sum();
        let none = self.scores[self.forms.len()];
        let candidates = self.forms.into_iter().zip(self.scores);
        Proposals {
            candidates: candidates
                .map(|((form, evidence), prior)| {
                    Candidate::new(proposer, key, form, prior, evidence)
                })
                .collect(),
            none,
            category: knowledge.lexicon.category(key),
            seen,
            odds: if seen > 0.0 || token.copied { 0.0 } else { knowledge.letters.odds(key) },
            marks: [hash(key), hash(suffix(key, 1)), hash(suffix(key, 3))],
        }
    }
}

/// Ranks the candidates of tokens. The networks cost more than all else together, so they only get
/// the new words that are in doubt. They propose their best guess, and score the best candidates.
pub fn rank(
    proposer: &Proposer,
    prior: &Ranker,
    nets: Option<neural::Decoder>,
    tokens: &[&Token],
) -> Vec<Ranked> {
    let mut drafter = proposer.drafter();
    let rank = |token: &&Token| match token.copied {
        true => Ranked::copy(&token.key),
        false => Ranked::new(drafter.draft(&token.key, &[]), prior),
    };
    let mut all: Vec<Ranked> = tokens.iter().map(rank).collect();
    let Some(mut nets) = nets else { return all };

    let is_asked = |&at: &usize| {
        let (Token { key, copied, .. }, Ranked { forms, scores }) = (tokens[at], &all[at]);
        !copied
            && scores[..forms.len()].iter().all(|score| score.exp() < SURE)
            && proposer.knowledge.lexicon.forms(key).is_empty()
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
            all[at] = Ranked::new(drafter.draft(&tokens[at].key, &extra), prior);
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
