//! A sentence's candidates, walked from left to right.

use super::proposals::Candidate;
use super::ranker::{Choice, Ranker};
use super::{Evidence, Part, Proposals, Proposer, Token};
use crate::lexicon::Lexicon;
use crate::text::case::Shape;
use crate::text::mix;
use normwerk_lm::{END, State, UNKNOWN};

/// The units on each side whose words count wherever they stand.
const REACH: isize = 5;
/// The weight of the word models in the first guess, for base-10 logarithms.
const FIRST_GUESS: f32 = 1.0;

pub struct Lattice<'a> {
    proposer: &'a Proposer<'a>,
    tokens: &'a [Token<'a>],
    proposals: &'a [&'a Proposals],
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
        proposer: &'a Proposer<'a>,
        tokens: &'a [Token<'a>],
        proposals: &'a [&'a Proposals],
    ) -> Self {
        let starts = || proposer.sequences.iter().map(|ngrams| ngrams.model.start()).collect();
        let mut lattice = Self {
            proposer,
            tokens,
            proposals,
            picks: vec![0; tokens.len()],
            at: 0,
            states: starts(),
        };
        let weight = FIRST_GUESS / proposer.sequences.len().max(1) as f32;
        for own in proposals {
            let score = |candidate: &Candidate| {
                candidate.prior + weight * lattice.fit(candidate).flatten().sum::<f32>()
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

    fn picked(&self, at: usize) -> Option<&'a Candidate> {
        self.proposals.get(at).map(|own| &own.candidates[self.picks[at]])
    }

    /// Moves past a candidate. `pick` is its number unless it is a merge.
    pub fn advance(&mut self, pick: Option<usize>, candidate: &Candidate) {
        for ((state, ngrams), (words, _)) in
            self.states.iter_mut().zip(&self.proposer.sequences).zip(&candidate.words)
        {
            *state = ngrams.model.score_all(*state, words.iter().copied()).1;
        }
        self.picks[self.at] = pick.unwrap_or(self.picks[self.at]);
        self.at += candidate.tokens;
    }

    /// The present guess for the next token.
    pub fn guess(&self) -> &'a Candidate {
        self.picked(self.at).expect("a token is left")
    }

    /// For each word model, how much the words before raise a candidate's score, and how much it
    /// raises that of the next word and of the one after.
    fn fit(&self, candidate: &Candidate) -> impl Iterator<Item = [f32; 3]> {
        self.proposer.sequences.iter().zip(&self.states).enumerate().map(
            move |(number, (ngrams, &state))| {
                let (words, alone) = &candidate.words[number];
                let (left, mut state) = ngrams.model.score_all(state, words.iter().copied());
                let after = (self.at + candidate.tokens..).map_while(|at| self.picked(at)).take(4);
                let after =
                    after.flat_map(|next| next.words[number].0.iter().copied()).chain([END]);
                let mut fit = [left - alone, 0.0, 0.0];
                for (gain, word) in fit[1..].iter_mut().zip(after) {
                    let score;
                    (score, state) = ngrams.model.score(state, word);
                    *gain = score - ngrams.model.score(normwerk_lm::Model::EMPTY, word).0;
                }
                fit
            },
        )
    }

    /// Forms for the next token together with some after it: those that the corpus gave to the
    /// same tokens, and known words that two tokens make when they are written as one.
    pub fn merges(&self, joins: &dyn Fn(usize) -> bool) -> Vec<Candidate> {
        let (lexicon, mut merges) = (&self.proposer.knowledge.lexicon, Vec::<Candidate>::new());
        if !lexicon.has_merges()
            || !self.proposer.settings.uses(Part::Merges)
            || self.tokens[self.at].copied
        {
            return merges;
        }
        let mut key = self.tokens[self.at].key.clone();
        let further = (self.at + 1..self.tokens.len()).take(Lexicon::LONGEST_MERGE - 1);
        for next in further.take_while(|&next| joins(next) && !self.tokens[next].copied) {
            key.extend([" ", &self.tokens[next].key]);
            let (tokens, known) = (next - self.at + 1, lexicon.forms(&key));
            let mut add = |form: &str, prior: f32, evidence| {
                if !merges.iter().any(|other| other.tokens == tokens && other.form == form) {
                    merges.push(Candidate {
                        tokens,
                        ..Candidate::new(self.proposer, &key, form.into(), prior, evidence)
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
                let in_vocabulary = |word: &&String| {
                    let models = self.proposer.models.iter().filter_map(|model| model.ngrams());
                    word.chars().count() > 3
                        && models.into_iter().any(|ngrams| ngrams.id(word) != UNKNOWN)
                };
                let known = lexicon.forms(&glued[0]).first().map(|form| &form.text);
                for form in known.into_iter().chain(glued.iter().filter(in_vocabulary)) {
                    add(form, -5.0, Evidence { vocabulary: true, ..Evidence::default() });
                }
            }
        }
        merges
    }

    fn surroundings(&self, facts: &mut Vec<u64>) {
        let near = |distance: isize| {
            self.at.checked_add_signed(distance).filter(|&at| at < self.tokens.len())
        };
        let source = |distance| near(distance).map_or([0; 3], |at| self.proposals[at].marks);
        let target = |distance| {
            near(distance).and_then(|at| self.picked(at)).map_or([0; 5], |pick| pick.marks)
        };
        let ([before, before_1, before_3], [after, after_1, after_3]) = (source(-1), source(1));
        let ([_, left, left_1, left_2, left_3], [right, _, right_1, right_2, right_3]) =
            (target(-1), target(1));
        let ([_, far_left, _, far_left_2, _], [far_right, _, _, far_right_2, _]) =
            (target(-2), target(2));
        let shape = Shape::of(self.tokens[self.at].source) as u64;
        let ordered = [
            mix(shape, u64::from(self.at == 0)),
            before,
            before_1,
            before_3,
            after,
            after_1,
            after_3,
            left,
            left_1,
            left_2,
            left_3,
            right,
            right_1,
            right_2,
            right_3,
            far_left,
            far_left_2,
            far_right,
            far_right_2,
            mix(left, right),
            mix(far_left, left),
            mix(right, far_right),
            mix(left, right_2),
        ];
        facts.extend(ordered.into_iter().zip(1..).map(|(fact, kind)| mix(kind, fact)));
        for (side, kind) in [(-1, 100), (1, 200)] {
            for distance in (1..=REACH)
                .map(|distance| side * distance)
                .filter(|&distance| near(distance).is_some())
            {
                let [first, _, _, ending, _] = target(distance);
                facts.push(mix(kind, first));
                if distance.abs() <= 3 {
                    facts.push(mix(kind + 1, ending));
                }
            }
        }
        // How many words around are copied tells standard text from dialect.
        let around = || {
            (-4..=4)
                .filter(|&distance| distance != 0)
                .filter_map(near)
                .filter(|&at| !self.tokens[at].copied)
        };
        let changed = around().filter(|&at| !self.proposals[at].candidates[0].copies).count();
        let new = around().filter(|&at| self.proposals[at].seen == 0.0).count();
        let share = |count: usize| (3 * count).div_ceil(around().count().max(1)) as u64;
        facts.extend([mix(300, share(changed)), mix(301, share(new))]);
    }

    /// Fills in the choice among the next token's candidates, its merges, and none of them.
    /// Returns false if there is nothing to choose.
    pub fn describe(&self, merges: &[Candidate], choice: &mut Choice) -> bool {
        let own = self.proposals[self.at];
        if own.candidates.len() + merges.len() == 1 {
            return false;
        }
        choice.clear();
        if self.proposer.settings.uses(Part::Surroundings) {
            self.surroundings(&mut choice.context);
        }
        let of_unit = [f32::from(own.seen == 0.0), own.seen.ln_1p(), own.candidates[0].prior.exp()];
        let mut measures = Vec::with_capacity(24);
        for candidate in own.candidates.iter().chain(merges) {
            let Candidate { prior, evidence, copies, tokens, .. } = *candidate;
            let last = self.proposals[self.at + tokens - 1];
            let merged = f32::from(tokens > 1);
            measures.clear();
            measures.extend(of_unit);
            measures.extend([
                0.0,
                prior,
                evidence.lexicon.ln_1p(),
                f32::from(copies),
                f32::from(evidence.vocabulary),
            ]);
            measures.extend([
                merged,
                merged * last.seen.ln_1p(),
                merged * own.seen.ln_1p(),
                merged * evidence.lexicon.min(1.0),
            ]);
            measures.extend(self.fit(candidate).flatten());
            let facts = [mix(400, own.marks[0]), mix(401, last.marks[0])];
            choice.push(prior, &measures, &candidate.traits, if tokens > 1 { &facts } else { &[] });
        }
        measures[of_unit.len()..].fill(0.0);
        measures[of_unit.len()..][..2].copy_from_slice(&[1.0, own.none]);
        choice.push(own.none, &measures, &[], &[]);
        true
    }

    /// The log-probabilities of the next token's candidates, its merges, and none of them.
    pub fn scores(&self, ranker: &Ranker, merges: &[Candidate], choice: &mut Choice) -> Vec<f32> {
        let own = self.proposals[self.at];
        if self.describe(merges, choice) {
            ranker.rank(choice)
        } else {
            vec![own.candidates[0].prior, own.none]
        }
    }
}
