//! A sentence's candidates, walked from left to right.

use super::knowledge::{Sources, Token};
use super::propose::{Candidate, Evidence, Proposals};
use super::settings::Part;
use crate::text::LONGEST_MERGE;
use normwerk_lm::{END, State};

/// The weight of the word models in the first guess, for base-10 logarithms.
const FIRST_GUESS: f32 = 1.0;

pub struct Lattice<'a> {
    pub sources: &'a Sources<'a>,
    pub tokens: &'a [Token<'a>],
    pub proposals: &'a [&'a Proposals],
    /// Each token's best candidate so far.
    picks: Vec<usize>,
    /// The token that is decided next.
    pub at: usize,
    /// Of each word model, after the tokens before.
    states: Vec<State>,
}

impl<'a> Lattice<'a> {
    /// Starts from a guess by the priors and the word models.
    pub fn new(
        sources: &'a Sources<'a>,
        tokens: &'a [Token<'a>],
        proposals: &'a [&'a Proposals],
    ) -> Self {
        let starts = || sources.sequences.iter().map(|ngrams| ngrams.model.start()).collect();
        let mut lattice = Self {
            sources,
            tokens,
            proposals,
            picks: vec![0; tokens.len()],
            at: 0,
            states: starts(),
        };
        let weight = FIRST_GUESS / sources.sequences.len().max(1) as f32;
        for own in proposals {
            let score = |candidate: &Candidate| {
                candidate.prior
                    + weight * lattice.fit(candidate).fold(0.0, |sum, [a, b, c]| sum + a + b + c)
            };
            let rivals = own
                .candidates
                .iter()
                .take_while(|other| other.prior > own.candidates[0].prior - 4.0)
                .count();
            let scores =
                own.candidates[..rivals].iter().filter(|_| rivals > 1).map(score).enumerate();
            let pick = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            lattice.advance(Some(pick), &own.candidates[pick]);
        }
        Self { at: 0, states: starts(), ..lattice }
    }

    /// A token's best candidate so far.
    pub fn picked(&self, at: usize) -> Option<&'a Candidate> {
        self.proposals.get(at).map(|own| &own.candidates[self.picks[at]])
    }

    /// Moves past a candidate. `pick` is its number unless it is a merge.
    pub fn advance(&mut self, pick: Option<usize>, candidate: &Candidate) {
        for ((state, ngrams), (words, _)) in
            self.states.iter_mut().zip(&self.sources.sequences).zip(&candidate.words)
        {
            *state = ngrams.model.score_all(*state, words.iter().copied()).1;
        }
        self.picks[self.at] = pick.unwrap_or(self.picks[self.at]);
        self.at += candidate.tokens;
    }

    /// What is known of the next token.
    pub fn own(&self) -> &'a Proposals {
        self.proposals[self.at]
    }

    /// The present guess for the next token.
    pub fn guess(&self) -> &'a Candidate {
        self.picked(self.at).expect("a token is left")
    }

    /// For each word model, how much the words before raise a candidate's score, and how much it
    /// raises that of the next word and of the one after.
    pub fn fit(&self, candidate: &Candidate) -> impl Iterator<Item = [f32; 3]> {
        self.sources.sequences.iter().zip(&self.states).enumerate().map(
            move |(number, (ngrams, &state))| {
                let (words, alone) = &candidate.words[number];
                let (left, mut state) = ngrams.model.score_all(state, words.iter().copied());
                let (mut fit, mut filled) = ([left - alone, 0.0, 0.0], 1);
                let mut add = |word| {
                    let score;
                    (score, state) = ngrams.model.score(state, word);
                    fit[filled] = score - ngrams.model.score(normwerk_lm::Model::EMPTY, word).0;
                    filled += 1;
                    filled == fit.len()
                };
                let mut after =
                    (self.at + candidate.tokens..).map_while(|at| self.picked(at)).take(4);
                if !after.any(|next| next.words[number].0.iter().any(|&word| add(word))) {
                    add(END);
                }
                fit
            },
        )
    }

    /// Forms for the next token together with some after it: those that the corpus gave to the
    /// same tokens, and known words that two tokens make when they are written as one.
    pub fn merges(&self, joins: &dyn Fn(usize) -> bool) -> Vec<Candidate> {
        let (lexicon, mut merges) = (&self.sources.knowledge.lexicon, Vec::<Candidate>::new());
        if !lexicon.has_merges()
            || !self.sources.settings.uses(Part::Merges)
            || self.tokens[self.at].copied
        {
            return merges;
        }
        let mut key = self.tokens[self.at].key.clone();
        let further = (self.at + 1..self.tokens.len()).take(LONGEST_MERGE - 1);
        for next in further.take_while(|&next| joins(next) && !self.tokens[next].copied) {
            key.extend([" ", &self.tokens[next].key]);
            let (tokens, known) = (next - self.at + 1, lexicon.forms(&key));
            let mut add = |form: &str, prior: f32, evidence| {
                if !merges.iter().any(|other| other.tokens == tokens && other.form == form) {
                    merges.push(Candidate {
                        tokens,
                        ..Candidate::new(self.sources, &key, form.into(), prior, evidence)
                    });
                }
            };
            let seen = known.iter().map(|form| form.count).sum::<f32>() + lexicon.seen_apart(&key);
            for form in known.iter().take(2) {
                let odds = form.count / (seen - form.count + 0.3);
                add(
                    &form.text,
                    odds.ln().min(3.0),
                    Evidence { lexicon: form.count, ..Evidence::default() },
                );
            }
            if tokens == 2 && known.is_empty() {
                let glued = [
                    key.replace(' ', ""),
                    [self.at, next]
                        .map(|at| self.proposals[at].candidates[0].form.as_str())
                        .concat(),
                ];
                let in_vocabulary =
                    |word: &&String| word.chars().count() > 3 && self.sources.is_word(word);
                let known = lexicon.forms(&glued[0]).first().map(|form| &form.text);
                for form in known.into_iter().chain(glued.iter().filter(in_vocabulary)) {
                    add(form, -5.0, Evidence { vocabulary: true, ..Evidence::default() });
                }
            }
        }
        merges
    }
}
