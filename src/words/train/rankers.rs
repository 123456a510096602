//! Training the rankers by jack-knifing: each fold's words are ranked with what the other folds know.

use super::fold::Fold;
use crate::text::Sentence;
use crate::words::features::{self, Choice, FeatureSet};
use crate::words::knowledge::{Knowledge, Sources};
use crate::words::languages::{self, LANGUAGES, Margins, STANDARD};
use crate::words::neural;
use crate::words::pretrained::{Checkpoint, Rescorer};
use crate::words::propose::{Networks, PROPOSERS, Proposals};
use crate::words::rank::prior::Ranked;
use crate::words::rank::{Calibration, Example, Hyperparameters, Ranker, Rankers, context};
use crate::words::settings::{Full, Part};
use normwerk_nets::Device;
use rayon::prelude::*;
use std::sync::Arc;

/// A smaller corpus knows too few words to tell another language from its own.
const UNITS_FOR_FOREIGN: usize = 5_000;

/// The folds are decided in so many groups for the rescorer, each by rankers from the others.
const GROUPS: usize = 4;

/// What the rankers are trained from.
pub struct Jackknife<'a> {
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
    pub settings: &'a Full,
    pub checkpoint: Option<Arc<Checkpoint>>,
    /// Hears that a step has begun.
    pub step: &'a (dyn Fn(&'static str) + Sync),
    pub seed: u64,
    pub device: Device,
}

/// For each language, the least margin at which leaving it alone loses at most one change in 2,000.
fn margins(knowledge: &Knowledge, folds: &[Fold], tables: &[Vec<Proposals>]) -> Margins {
    let loses_little = |margins: &Margins| {
        let counts = folds.par_iter().zip(tables).map(|(fold, table)| fold.changes(table, margins));
        let [needed, lost] = counts.reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        2_000 * lost <= needed
    };
    let foreign =
        (STANDARD..LANGUAGES).filter(|&language| !languages::is_at_home(knowledge, language));
    let least = |language| {
        let mut all = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0]
            .map(|margin| (languages::name(language).to_string(), margin))
            .into_iter();
        all.find(|margin| loses_little(&Margins::from([margin.clone()])))
    };
    foreign.filter_map(least).collect()
}

impl Jackknife<'_> {
    /// What the rankers' training starts from.
    fn linear(&self) -> Hyperparameters {
        let weights = 1 << (self.settings.bits - 2);
        Hyperparameters {
            weights,
            hidden: 0,
            epochs: 4,
            rates: [0.0; 2],
            dropout: 0.0,
            seed: self.seed,
        }
    }

    pub fn run(&self) -> (Rankers, Option<Rescorer>) {
        let count = self.settings.folds.min(self.train.len());
        let part = |fold: usize, inside: bool| {
            let sentences =
                self.train.iter().enumerate().filter(|(at, _)| (at % count == fold) == inside);
            sentences.map(|(_, &sentence)| sentence).collect::<Vec<_>>()
        };
        let others: Vec<Knowledge> =
            (0..count).into_par_iter().map(|fold| (self.count)(&part(fold, false))).collect();
        let sources = |knowledge| Sources::new(knowledge, self.used, self.weights, self.settings);
        let mut folds: Vec<Fold> = others
            .par_iter()
            .enumerate()
            .map(|(fold, known)| Fold::new(sources(known), &part(fold, true)))
            .collect();
        folds.push(Fold::new(sources(self.knowledge), self.dev));
        let learned = count + usize::from(self.learn_dev);
        let mut rankers = Rankers {
            proposers: PROPOSERS.to_vec(),
            features: features::all(&folds[count].sources),
            csmt_weights: self.weights.to_vec(),
            ..Rankers::default()
        };
        // Beside CSMT's candidates, the networks' own add nothing.
        rankers.proposers.retain(|it| !(Networks::is(it) && self.settings.uses(Part::Csmt)));
        rankers.merges_units = self.train.iter().any(|sentence| sentence.merged_units);

        // The context ranker must see priors that are no surer than they will be of unseen text, so
        // each half of the folds gets them from a ranker that learned from the other half.
        let drafts: Vec<_> =
            folds[..learned].par_iter().map(|fold| fold.drafts(&rankers)).collect();
        let for_prior =
            Hyperparameters { hidden: 24, epochs: 6, rates: [0.05, 0.03], ..self.linear() };
        let prior_from = |chosen: &(dyn Fn(usize) -> bool + Sync)| {
            let examples = drafts
                .iter()
                .enumerate()
                .filter(|(fold, _)| chosen(*fold))
                .flat_map(|(_, drafts)| drafts.iter().flatten());
            Ranker::train(&examples.map(|draft| &draft.1).collect::<Vec<_>>(), for_prior)
        };
        let halves = || [0, 1].map(|half| prior_from(&|fold| fold % 2 != half && fold < count));
        let (prior, halves) = rayon::join(|| prior_from(&|_| true), halves);
        let mut tables: Vec<Vec<Proposals>> = (folds[..count].par_iter().zip(drafts).enumerate())
            .map(|(number, (fold, drafts))| {
                let ranked = fold.words.values().zip(drafts).map(|(word, draft)| {
                    let ranked = draft.map(|(forms, example)| Ranked {
                        forms,
                        scores: halves[number % 2].rank(&example.choice),
                    });
                    ranked
                        .unwrap_or_else(|| Ranked::copy(&word.token.key))
                        .prune(&word.token, &fold.sources)
                });
                ranked.collect()
            })
            .collect();
        let (dev, unseen_prior) =
            (&folds[count], if self.learn_dev { &halves[count % 2] } else { &prior });
        let nets = self.nets.filter(|_| self.settings.uses(Part::Neural));
        let parameters = Hyperparameters { epochs: 20, rates: [0.1, 0.0], ..self.linear() };
        tables.push(super::fusion::train(dev, &mut rankers, unseen_prior, nets, parameters));
        rankers.prior = prior;
        let words = || tables.iter().flatten();
        rankers.from_list = 10 * words().filter(|word| word.seen > 0.0).count() < words().count();

        let examples: Vec<_> = folds[..learned]
            .par_iter()
            .zip(&tables)
            .map(|(fold, table)| fold.context_examples(&rankers.features, table))
            .collect();
        let weights = 1 << self.settings.bits;
        let parameters = Hyperparameters {
            weights,
            hidden: 12,
            rates: [0.03, 0.03],
            dropout: 0.3,
            ..self.linear()
        };
        let context_from = |chosen: &[usize]| {
            Ranker::train(
                &Vec::from_iter(chosen.iter().flat_map(|&fold| &examples[fold])),
                parameters,
            )
        };
        let casing_from = |features: &FeatureSet, chosen: &[usize]| {
            self.casing(features, chosen.iter().map(|&fold| &folds[fold]))
        };
        let all = Vec::from_iter(0..learned);
        let with_dev =
            || (self.learn_dev.then(|| context_from(&all)), casing_from(&rankers.features, &all));
        let (context, (with_dev, casing)) = rayon::join(|| context_from(&all[..count]), with_dev);
        let (mut cases, mut choice) = ([const { Vec::new() }; 3], Choice::default());
        dev.walk(&tables[count], |lattice, own, merges, right, _| {
            let scores =
                context::scores((&rankers.features, &context), lattice, merges, &mut choice);
            cases[context::class(own.category)].push((scores, right));
        });
        rankers.calibration = cases.each_ref().map(|cases| Calibration::fit(cases));

        // The rescorer too must learn from decisions of rankers that have not seen the answers.
        let rescorer = self.checkpoint.clone().map(|checkpoint| {
            (self.step)("reading the corpus with the pretrained model");
            let (mut train, mut dev) = (Vec::new(), Vec::new());
            for group in 0..GROUPS.min(count) {
                let (own, others): (Vec<_>, Vec<_>) =
                    (0..count).partition(|fold| fold % GROUPS == group);
                (rankers.context, rankers.casing) = rayon::join(
                    || context_from(&others),
                    || casing_from(&rankers.features, &others),
                );
                train
                    .extend(own.into_iter().flat_map(|at| folds[at].decide(&rankers, &tables[at])));
                if group == 0 {
                    dev = folds[count].decide(&rankers, &tables[count]);
                }
            }
            let untrained = Rescorer::untrained(checkpoint, casing.is_none());
            super::rescorer::train(untrained, &train, &dev, self.seed, self.device)
        });
        (rankers.context, rankers.casing) = (with_dev.unwrap_or(context), casing);

        let units: usize = self.train.iter().map(|sentence| sentence.pairs.len()).sum();
        if self.settings.uses(Part::Foreign) && units >= UNITS_FOR_FOREIGN {
            rankers.margins = margins(self.knowledge, &folds, &tables);
        }
        (rankers, rescorer)
    }

    fn casing<'f>(
        &self,
        features: &FeatureSet,
        folds: impl Iterator<Item = &'f Fold<'f>>,
    ) -> Option<Ranker> {
        let pairs = || self.train.iter().flat_map(|sentence| &sentence.pairs);
        pairs().any(|pair| pair.source != pair.key || pair.target != pair.form).then(|| {
            let examples: Vec<Example> =
                folds.flat_map(|fold| fold.casing_examples(features)).collect();
            Ranker::train(
                &examples.iter().collect::<Vec<_>>(),
                Hyperparameters { rates: [0.0, 0.1], dropout: 0.2, ..self.linear() },
            )
        })
    }
}
