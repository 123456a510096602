//! Training the chooser by jack-knifing: each fold's words are ranked with what the other folds know.

use super::calibration::Calibration;
use super::lattice::Lattice;
use super::proposals::{self, Ranked};
use super::ranker::{Choice, Lesson, Ranker, Recipe};
use super::{
    Chooser, Evidence, Knowledge, Part, Proposals, Proposer, Settings, Token, casing, class,
    letters,
};
use crate::lexicon::Sentence;
use crate::neural;
use crate::text::case::Shape;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// A smaller corpus knows too few words to tell another language from its own.
const UNITS_FOR_FOREIGN: usize = 5_000;

/// What a chooser is trained from.
pub struct Course<'a> {
    pub train: &'a [&'a Sentence],
    pub dev: &'a [&'a Sentence],
    /// Whether the dev set is the user's training data too, and so is learned from in the end.
    pub learn_dev: bool,
    /// Counted from `train`.
    pub knowledge: &'a Knowledge,
    /// Counts the same from a part of `train`.
    pub count: &'a (dyn Fn(&[&Sentence]) -> Knowledge + Sync),
    pub nets: Option<neural::Decoder<'a>>,
    /// The numbers of the language models to use, and CSMT's weights for them.
    pub used: &'a [usize],
    pub weights: &'a [f32],
    pub settings: &'a Settings,
    pub seed: u64,
}

/// A sentence as its tokens.
struct Example<'a> {
    sentence: &'a Sentence,
    tokens: Vec<Token<'a>>,
    /// For the first token of each gold unit, its number of tokens and its pair.
    gold: Vec<Option<(usize, usize)>>,
}

/// A distinct unit with how often it had each gold form.
struct Word<'a> {
    token: Token<'a>,
    gold: Vec<(&'a str, f32)>,
}

impl Word<'_> {
    fn lesson(&self, forms: &[(String, Evidence)], choice: Choice) -> Lesson {
        let mut right = vec![0.0; forms.len() + 1];
        let total: f32 = self.gold.iter().map(|gold| gold.1).sum();
        for (form, count) in &self.gold {
            right[forms.iter().position(|other| other.0 == *form).unwrap_or(forms.len())] +=
                count / total.max(1.0).sqrt();
        }
        Lesson { choice, right }
    }
}

/// Sentences that a proposer has not seen.
struct Fold<'a> {
    proposer: Proposer<'a>,
    examples: Vec<Example<'a>>,
    words: IndexMap<(String, bool), Word<'a>, FxBuildHasher>,
}

type Table = Vec<Proposals>;
type Drafted = (Vec<(String, Evidence)>, Lesson);

impl<'a> Fold<'a> {
    fn new(proposer: Proposer<'a>, sentences: &[&'a Sentence]) -> Self {
        let mut fold = Self { proposer, examples: Vec::new(), words: IndexMap::default() };
        for &sentence in sentences {
            let mut example = Example { sentence, tokens: Vec::new(), gold: Vec::new() };
            for (number, pair) in sentence.pairs.iter().enumerate() {
                let gold = &mut fold.word(&pair.source).gold;
                match gold.iter_mut().find(|gold| gold.0 == pair.form) {
                    Some(gold) => gold.1 += sentence.weight,
                    None => gold.push((&pair.form, sentence.weight)),
                }
                for (place, source) in pair.source.split(' ').enumerate() {
                    example.tokens.push(Token { source, ..fold.word(source).token.clone() });
                    example
                        .gold
                        .push((place == 0).then(|| (pair.source.split(' ').count(), number)));
                }
            }
            fold.examples.push(example);
        }
        fold
    }

    fn word(&mut self, source: &'a str) -> &mut Word<'a> {
        let token = self.proposer.knowledge.token(source);
        self.words
            .entry((token.key.clone(), token.copied))
            .or_insert(Word { token, gold: Vec::new() })
    }

    /// For each word that is not copied, its candidates and the lesson on them.
    fn drafts(&self) -> Vec<Option<Drafted>> {
        let words: Vec<&Word> = self.words.values().collect();
        let drafts = words.into_par_iter().map_init(
            || self.proposer.drafter(),
            |drafter, word| {
                let draft = (!word.token.copied).then(|| drafter.draft(&word.token.key, &[]))?;
                let lesson = word.lesson(&draft.forms, draft.choice);
                Some((draft.forms, lesson))
            },
        );
        drafts.collect()
    }

    fn proposals<'t>(&self, table: &'t Table, example: &Example) -> Vec<&'t Proposals> {
        let number = |token: &Token| {
            self.words
                .get_index_of(&(token.key.clone(), token.copied))
                .expect("every token is a word")
        };
        example.tokens.iter().map(|token| &table[number(token)]).collect()
    }

    /// Calls `visit` for each gold unit with the lattice at its place, its merges, the number of
    /// the right option, and its weight.
    fn walk(
        &self,
        table: &Table,
        mut visit: impl FnMut(&Lattice, &Proposals, &[proposals::Candidate], usize, f32),
    ) {
        for example in &self.examples {
            let proposals = self.proposals(table, example);
            let mut lattice = Lattice::new(&self.proposer, &example.tokens, &proposals);
            for ((own, gold), token) in proposals.iter().zip(&example.gold).zip(&example.tokens) {
                if let Some((tokens, pair)) = gold.filter(|_| !token.copied) {
                    let (merges, form) =
                        (lattice.merges(&|_| true), &example.sentence.pairs[pair].form);
                    let mut options = own.candidates.iter().chain(&merges);
                    let right =
                        options.position(|option| option.tokens == tokens && option.form == *form);
                    visit(
                        &lattice,
                        own,
                        &merges,
                        right.unwrap_or(own.candidates.len() + merges.len()),
                        example.sentence.weight,
                    );
                }
                lattice.advance(None, lattice.guess());
            }
        }
    }

    fn context_lessons(&self, table: &Table) -> Vec<Lesson> {
        let (mut lessons, mut choice) = (Vec::new(), Choice::default());
        self.walk(table, |lattice, _, merges, right, weight| {
            if lattice.describe(merges, &mut choice) {
                lessons.push(Lesson::new(choice.clone(), right, weight));
            }
        });
        lessons
    }

    /// Each sentence is also shown as if it had been typed without capitals, so that every
    /// capitalized target teaches which words need one.
    fn casing_lessons(&self) -> Vec<Lesson> {
        let knowledge = self.proposer.knowledge;
        let mut lessons = Vec::new();
        for Example { sentence, tokens, gold } in &self.examples {
            let lowered: Vec<Token> =
                tokens.iter().map(|token| Token { source: &token.key, ..token.clone() }).collect();
            for (at, (_, pair)) in
                gold.iter().enumerate().filter_map(|(at, gold)| Some((at, (*gold)?)))
            {
                let pair = &sentence.pairs[pair];
                let mut learn = |tokens: &[Token], source: &str, typed: bool, weight: f32| {
                    let unit = knowledge.token(source);
                    let (spellings, choice) =
                        casing::choice(&self.proposer, tokens, at, &unit, &pair.form, typed);
                    let right = spellings
                        .iter()
                        .position(|spelling| *spelling == pair.target)
                        .filter(|_| !unit.copied);
                    lessons.extend(
                        right.map(|right| Lesson::new(choice, right, weight * sentence.weight)),
                    );
                };
                learn(tokens, &pair.source, true, 1.0);
                if casing::opening(tokens, at) == 0 && Shape::of(&pair.target) != Shape::Upper {
                    learn(&lowered, &pair.key, false, 0.5);
                }
            }
        }
        lessons
    }

    /// For each sentence, its familiarity and the number of its units that are to be changed.
    fn familiarities(&self, table: &Table) -> Vec<(f32, usize)> {
        let changes = |sentence: &Sentence| {
            sentence.pairs.iter().filter(|pair| pair.key != pair.form).count()
        };
        let of = |example: &Example| {
            (
                letters::familiarity(&example.tokens, &self.proposals(table, example)),
                changes(example.sentence),
            )
        };
        self.examples.iter().map(of).collect()
    }
}

/// The highest limit at which passing messages through loses at most one change in 2,000.
fn foreign_limit(mut sentences: Vec<(f32, usize)>) -> f32 {
    sentences.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut allowed = sentences.iter().map(|sentence| sentence.1).sum::<usize>() / 2_000;
    let first_kept = sentences
        .iter()
        .find(|sentence| allowed.checked_sub(sentence.1).map(|left| allowed = left).is_none());
    first_kept.map_or(f32::MAX, |sentence| sentence.0).min(-3.0)
}

impl Course<'_> {
    /// What the rankers' recipes start from.
    fn linear(&self) -> Recipe {
        let weights = 1 << (self.settings.bits - 2);
        Recipe { weights, hidden: 0, epochs: 4, rates: [0.0; 2], dropout: 0.0, seed: self.seed }
    }

    pub fn run(&self) -> Chooser {
        let count = self.settings.folds.min(self.train.len());
        let part = |fold: usize, inside: bool| {
            let sentences =
                self.train.iter().enumerate().filter(|(at, _)| (at % count == fold) == inside);
            sentences.map(|(_, &sentence)| sentence).collect::<Vec<_>>()
        };
        let others: Vec<Knowledge> =
            (0..count).into_par_iter().map(|fold| (self.count)(&part(fold, false))).collect();
        let proposer = |knowledge| Proposer::new(knowledge, self.used, self.weights, self.settings);
        let mut folds: Vec<Fold> = others
            .par_iter()
            .enumerate()
            .map(|(fold, known)| Fold::new(proposer(known), &part(fold, true)))
            .collect();
        folds.push(Fold::new(proposer(self.knowledge), self.dev));
        let learned = count + usize::from(self.learn_dev);
        let mut chooser = Chooser { weights: self.weights.to_vec(), ..Chooser::default() };
        chooser.merges_units = self.train.iter().any(|sentence| sentence.merged_units);

        // The context ranker must see priors that are no surer than they will be of unseen text, so
        // each half of the folds gets them from a ranker that learned from the other half.
        let drafts: Vec<_> = folds[..learned].par_iter().map(Fold::drafts).collect();
        let prior_recipe = Recipe { hidden: 24, epochs: 6, rates: [0.05, 0.03], ..self.linear() };
        let prior_from = |chosen: &(dyn Fn(usize) -> bool + Sync)| {
            let lessons = drafts
                .iter()
                .enumerate()
                .filter(|(fold, _)| chosen(*fold))
                .flat_map(|(_, drafts)| drafts.iter().flatten());
            Ranker::train(&lessons.map(|draft| &draft.1).collect::<Vec<_>>(), prior_recipe)
        };
        let halves = || [0, 1].map(|half| prior_from(&|fold| fold % 2 != half && fold < count));
        let (prior, halves) = rayon::join(|| prior_from(&|_| true), halves);
        let mut tables: Vec<Table> = (folds[..count].par_iter().zip(drafts).enumerate())
            .map(|(number, (fold, drafts))| {
                let ranked = fold.words.values().zip(drafts).map(|(word, draft)| {
                    let ranked = draft.map(|(forms, lesson)| Ranked {
                        forms,
                        scores: halves[number % 2].rank(&lesson.choice),
                    });
                    ranked
                        .unwrap_or_else(|| Ranked::copy(&word.token.key))
                        .prune(&word.token, &fold.proposer)
                });
                ranked.collect()
            })
            .collect();
        let (dev, unseen_prior) =
            (&folds[count], if self.learn_dev { &halves[count % 2] } else { &prior });
        let dev_table;
        (chooser.fusion, dev_table) = self.fuse(dev, unseen_prior);
        tables.push(dev_table);
        chooser.prior = prior;
        let words = || tables.iter().flatten();
        chooser.from_list = 10 * words().filter(|word| word.seen > 0.0).count() < words().count();

        let lessons: Vec<_> = folds[..learned]
            .par_iter()
            .zip(&tables)
            .map(|(fold, table)| fold.context_lessons(table))
            .collect();
        let weights = 1 << self.settings.bits;
        let recipe =
            Recipe { weights, hidden: 12, rates: [0.03, 0.03], dropout: 0.3, ..self.linear() };
        let context_from = |folds: usize| {
            Ranker::train(&lessons[..folds].iter().flatten().collect::<Vec<_>>(), recipe)
        };
        let with_dev =
            || (self.learn_dev.then(|| context_from(learned)), self.casing(&folds[..learned]));
        let (context, (with_dev, casing)) = rayon::join(|| context_from(count), with_dev);
        let (mut cases, mut choice) = ([const { Vec::new() }; 3], Choice::default());
        dev.walk(&tables[count], |lattice, own, merges, right, _| {
            cases[class(own.category)].push((lattice.scores(&context, merges, &mut choice), right));
        });
        chooser.calibration = cases.each_ref().map(|cases| Calibration::fit(cases));
        (chooser.context, chooser.casing) = (with_dev.unwrap_or(context), casing);

        let units: usize = self.train.iter().map(|sentence| sentence.pairs.len()).sum();
        if self.settings.uses(Part::Foreign) && units >= UNITS_FOR_FOREIGN {
            chooser.foreign_below = Some(foreign_limit(
                folds
                    .iter()
                    .zip(&tables)
                    .flat_map(|(fold, table)| fold.familiarities(table))
                    .collect(),
            ));
        }
        chooser
    }

    /// The networks have seen every fold, so only the dev set can say how much they count.
    fn fuse(&self, dev: &Fold, prior: &Ranker) -> (Option<Ranker>, Table) {
        let nets = self.nets.filter(|_| self.settings.uses(Part::Neural));
        let tokens: Vec<&Token> = dev.words.values().map(|word| &word.token).collect();
        let ranked = tokens
            .par_chunks(neural::Decoder::BATCH)
            .flat_map_iter(|tokens| proposals::rank(&dev.proposer, prior, nets, tokens));
        let mut ranked: Vec<Ranked> = ranked.collect();
        let lessons = dev
            .words
            .values()
            .zip(&ranked)
            .filter_map(|(word, ranked)| Some(word.lesson(&ranked.forms, ranked.fusion()?)));
        let lessons: Vec<Lesson> = lessons.collect();
        let recipe = Recipe { epochs: 20, rates: [0.1, 0.0], ..self.linear() };
        let fusion = (lessons.len() >= 30)
            .then(|| Ranker::train(&lessons.iter().collect::<Vec<_>>(), recipe));
        ranked.iter_mut().for_each(|ranked| ranked.fuse(fusion.as_ref()));
        (
            fusion,
            ranked
                .into_iter()
                .zip(tokens)
                .map(|(ranked, token)| ranked.prune(token, &dev.proposer))
                .collect(),
        )
    }

    fn casing(&self, folds: &[Fold]) -> Option<Ranker> {
        let pairs = || self.train.iter().flat_map(|sentence| &sentence.pairs);
        pairs().any(|pair| pair.source != pair.key || pair.target != pair.form).then(|| {
            let lessons: Vec<Lesson> = folds.iter().flat_map(Fold::casing_lessons).collect();
            Ranker::train(
                &lessons.iter().collect::<Vec<_>>(),
                Recipe { rates: [0.0, 0.1], dropout: 0.2, ..self.linear() },
            )
        })
    }
}
