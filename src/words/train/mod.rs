//! The training pipeline: weigh the corpora, learn from any raw text, and fit the model.
//!
//! A ranker must learn from candidates that were made without the words that it ranks, or it would
//! learn that the lexicon is always right. So the counts are made again for each fold.

pub mod base;
mod data;
mod fold;
mod fusion;
mod job;
mod language_models;
mod rankers;
mod raw_text;
mod rescorer;
mod tuning;
mod word_list;

pub use language_models::Resources;

use super::model::{Origin, WordModel};
use super::pretrained::Checkpoint;
use super::settings::Settings;
use crate::Result;
use crate::engine::{Corpus, Progress, TrainingRun};
use crate::text::Sentence;
use data::{Data, units};
use job::Job;
use language_models::Plan;
use raw_text::Guesses;
use std::sync::Arc;

/// `judge` gets the model with the dev set, before the model has counted that.
pub fn train(
    config: &Settings,
    corpora: &[Corpus],
    given_dev: Option<&Corpus>,
    resources: &Resources,
    run: &TrainingRun,
    judge: impl FnOnce(&WordModel, &[&Sentence]),
) -> Result<WordModel> {
    let step = |name| (run.report)(Progress::Step(name));
    let checkpoint =
        resources.pretrained.as_deref().map(Checkpoint::open).transpose()?.map(Arc::new);
    let raw = raw_text::read(resources)?;
    step("counting");
    let mut data = Data::new(corpora, given_dev, run.seed);
    data.weigh();
    let weights = data
        .corpora
        .iter()
        .map(|corpus| (units(corpus), corpus.first().map_or(1.0, |sentence| sentence.weight)));
    let origin = Origin { seed: run.seed, corpora: weights.collect(), dev_units: units(&data.dev) };
    for (corpus, (_, weight)) in
        corpora.iter().zip(&origin.corpora).filter(|(_, (_, weight))| *weight < 1.0)
    {
        (run.report)(Progress::Note(format!(
            "{} disagrees with the dev set, and gets the weight {weight}",
            corpus.name
        )));
    }
    let (train, dev): (_, Vec<&Sentence>) = (data.train(), data.dev.iter().collect());
    let plan = Plan::new(config, resources, &train)?;
    let job = Job {
        config,
        plan: &plan,
        train: &train,
        dev: &dev,
        learn_dev: given_dev.is_none(),
        guesses: &Guesses::default(),
        checkpoint: checkpoint.as_ref(),
        run,
    };
    let guesses = if raw.is_empty() { Guesses::default() } else { raw_text::learn(job, &raw)? };
    let job = Job { guesses: &guesses, ..job };
    let mut words = WordModel { origin, ..job.fit()? };
    judge(&words, &dev);
    if job.learn_dev {
        (words.proposals, words.outputs) = Default::default();
        words.knowledge = job.count(&[job.train, job.dev].concat());
    }
    Ok(words)
}
