//! Gold sentences as examples for each ranker, made with sources that have not seen them.

use crate::text::Sentence;
use crate::text::case::Shape;
use crate::words::features::{Choice, FeatureSet, ToRecase};
use crate::words::knowledge::{Sources, Token};
use crate::words::languages::{self, Margins, OWN};
use crate::words::lattice::Lattice;
use crate::words::propose::{Candidate, Drafter, Evidence, Proposals};
use crate::words::rank::prior::Draft;
use crate::words::rank::{Example, Rankers, context};
use crate::words::restore;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// A sentence as its tokens.
struct Tokenized<'a> {
    sentence: &'a Sentence,
    tokens: Vec<Token<'a>>,
    /// For the first token of each gold unit, its number of tokens and its pair.
    gold: Vec<Option<(usize, usize)>>,
}

/// A distinct unit with how often it had each gold form.
pub struct GoldWord<'a> {
    pub token: Token<'a>,
    gold: Vec<(&'a str, f32)>,
}

impl GoldWord<'_> {
    /// How much each form counts as right, and last "none of these".
    pub fn right(&self, forms: &[(String, Evidence)]) -> Vec<f32> {
        let mut right = vec![0.0; forms.len() + 1];
        let total: f32 = self.gold.iter().map(|gold| gold.1).sum();
        for (form, count) in &self.gold {
            right[forms.iter().position(|other| other.0 == *form).unwrap_or(forms.len())] +=
                count / total.max(1.0).sqrt();
        }
        right
    }

    pub fn example(&self, forms: &[(String, Evidence)], choice: Choice) -> Example {
        Example { choice, right: self.right(forms) }
    }
}

/// Sentences that its sources have not seen.
pub struct Fold<'a> {
    pub sources: Sources<'a>,
    sentences: Vec<Tokenized<'a>>,
    pub words: IndexMap<(String, bool), GoldWord<'a>, FxBuildHasher>,
}

/// A sentence as it was decided, beside what was right.
pub struct Judged<'a> {
    pub decided: context::Decided,
    pub targets: Vec<Option<&'a str>>,
    pub weight: f32,
}

pub type Drafted = (Vec<(String, Evidence)>, Example);

impl<'a> Fold<'a> {
    pub fn new(sources: Sources<'a>, sentences: &[&'a Sentence]) -> Self {
        let mut fold = Self { sources, sentences: Vec::new(), words: IndexMap::default() };
        for &sentence in sentences {
            let mut tokenized = Tokenized { sentence, tokens: Vec::new(), gold: Vec::new() };
            for (number, pair) in sentence.pairs.iter().enumerate() {
                let gold = &mut fold.word(&pair.source).gold;
                match gold.iter_mut().find(|gold| gold.0 == pair.form) {
                    Some(gold) => gold.1 += sentence.weight,
                    None => gold.push((&pair.form, sentence.weight)),
                }
                for (place, source) in pair.source.split(' ').enumerate() {
                    tokenized
                        .tokens
                        .push(Token { source: source.into(), ..fold.word(source).token.clone() });
                    tokenized
                        .gold
                        .push((place == 0).then(|| (pair.source.split(' ').count(), number)));
                }
            }
            fold.sentences.push(tokenized);
        }
        fold
    }

    pub fn units(&self) -> usize {
        self.sentences.iter().map(|it| it.sentence.pairs.len()).sum()
    }

    fn word(&mut self, source: &'a str) -> &mut GoldWord<'a> {
        let token = self.sources.knowledge.token(source);
        self.words
            .entry((token.key.clone(), token.copied))
            .or_insert(GoldWord { token, gold: Vec::new() })
    }

    /// For each word that is not copied, its candidates and the example on them.
    pub fn drafts(&self, rankers: &Rankers) -> Vec<Option<Drafted>> {
        let words: Vec<&GoldWord> = self.words.values().collect();
        let drafts = words.into_par_iter().map_init(
            || Drafter::new(&self.sources, &rankers.proposers),
            |drafter, word| {
                let draft = (!word.token.copied)
                    .then(|| Draft::new(drafter, &rankers.features, &word.token.key, &[]))?;
                let example = word.example(&draft.forms, draft.choice);
                Some((draft.forms, example))
            },
        );
        drafts.collect()
    }

    fn proposals<'t>(&self, table: &'t [Proposals], tokenized: &Tokenized) -> Vec<&'t Proposals> {
        let number = |token: &Token| {
            self.words
                .get_index_of(&(token.key.clone(), token.copied))
                .expect("every token is a word")
        };
        tokenized.tokens.iter().map(|token| &table[number(token)]).collect()
    }

    /// Calls `visit` for each gold unit with the lattice at its place, its merges, the number of
    /// the right option, and its weight.
    pub fn walk(
        &self,
        table: &[Proposals],
        mut visit: impl FnMut(&Lattice, &Proposals, &[Candidate], usize, f32),
    ) {
        for tokenized in &self.sentences {
            let proposals = self.proposals(table, tokenized);
            let mut lattice = Lattice::new(&self.sources, &tokenized.tokens, &proposals);
            for ((own, gold), token) in proposals.iter().zip(&tokenized.gold).zip(&tokenized.tokens)
            {
                if let Some((tokens, pair)) = gold.filter(|_| !token.copied) {
                    let (merges, form) =
                        (lattice.merges(&|_| true), &tokenized.sentence.pairs[pair].form);
                    let mut options = own.candidates.iter().chain(&merges);
                    let right =
                        options.position(|option| option.tokens == tokens && option.form == *form);
                    visit(
                        &lattice,
                        own,
                        &merges,
                        right.unwrap_or(own.candidates.len() + merges.len()),
                        tokenized.sentence.weight,
                    );
                }
                lattice.advance(None, lattice.guess());
            }
        }
    }

    pub fn context_examples(&self, features: &FeatureSet, table: &[Proposals]) -> Vec<Example> {
        let (mut examples, mut choice) = (Vec::new(), Choice::default());
        self.walk(table, |lattice, _, merges, right, weight| {
            if context::describe(features, lattice, merges, &mut choice) {
                examples.push(Example::new(choice.clone(), right, weight));
            }
        });
        examples
    }

    /// Each sentence as these rankers decide it, with each unit's target if a gold unit is just it.
    pub fn decide(&self, rankers: &Rankers, table: &[Proposals]) -> Vec<Judged<'a>> {
        let decide = |tokenized @ Tokenized { sentence, tokens, gold }: &Tokenized<'a>| {
            let proposals = self.proposals(table, tokenized);
            let lattice = Lattice::new(&self.sources, tokens, &proposals);
            let mut decided = context::choose(rankers, lattice, &|_| true, usize::MAX, 1.0);
            restore::restore(rankers, &self.sources, tokens, &mut decided.units, true);
            let mut end = 0;
            let targets = decided.units.iter().map(|forms| {
                let own = gold[end].filter(|gold| gold.0 == forms[0].tokens);
                end += forms[0].tokens;
                own.map(|(_, pair)| sentence.pairs[pair].target.as_str())
            });
            Judged { targets: targets.collect(), decided, weight: sentence.weight }
        };
        self.sentences.par_iter().map(decide).collect()
    }

    /// Each sentence is also shown as if it had been typed without capitals, so that every
    /// capitalized target teaches which words need one.
    pub fn casing_examples(&self, features: &FeatureSet) -> Vec<Example> {
        let knowledge = self.sources.knowledge;
        let mut examples = Vec::new();
        for Tokenized { sentence, tokens, gold } in &self.sentences {
            let lowered: Vec<Token> = tokens
                .iter()
                .map(|token| Token { source: token.key.as_str().into(), ..token.clone() })
                .collect();
            for (at, (_, pair)) in
                gold.iter().enumerate().filter_map(|(at, gold)| Some((at, (*gold)?)))
            {
                let pair = &sentence.pairs[pair];
                let mut learn = |tokens: &[Token], source: &str, typed: bool, weight: f32| {
                    let unit = knowledge.token(source);
                    let (spellings, choice) = restore::choice(
                        features,
                        &ToRecase {
                            sources: &self.sources,
                            tokens,
                            at,
                            unit: &unit,
                            form: &pair.form,
                            typed,
                        },
                    );
                    let right = spellings
                        .iter()
                        .position(|spelling| *spelling == pair.target)
                        .filter(|_| !unit.copied);
                    examples.extend(
                        right.map(|right| Example::new(choice, right, weight * sentence.weight)),
                    );
                };
                learn(tokens, &pair.source, true, 1.0);
                if ToRecase::opening(tokens, at) == 0 && Shape::of(&pair.target) != Shape::Upper {
                    learn(&lowered, &pair.key, false, 0.5);
                }
            }
        }
        examples
    }

    /// How many units need a change, and how many of those are in stretches that are left alone.
    pub fn changes(&self, table: &[Proposals], margins: &Margins) -> [usize; 2] {
        let mut counts = [0; 2];
        for tokenized in &self.sentences {
            let likelihoods = Vec::from_iter(
                self.proposals(table, tokenized).into_iter().map(|it| &it.likelihoods),
            );
            let found = languages::identify(margins, &tokenized.tokens, &likelihoods);
            for (gold, language) in tokenized.gold.iter().zip(found) {
                let pair = gold.map(|(_, pair)| &tokenized.sentence.pairs[pair]);
                if pair.is_some_and(|pair| pair.key != pair.form) {
                    counts[0] += 1;
                    counts[1] += usize::from(language != OWN);
                }
            }
        }
        counts
    }
}
