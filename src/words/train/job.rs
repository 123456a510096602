//! Fitting one model: count, tune CSMT, train and tune the networks, and train the rankers.

use super::language_models::Plan;
use super::rankers::Jackknife;
use super::raw_text::Guesses;
use super::tuning::DevWords;
use crate::Result;
use crate::engine::{Progress, System, TrainingRun};
use crate::text::{LONGEST_WORD, Sentence, squeeze};
use crate::words::csmt;
use crate::words::knowledge::Knowledge;
use crate::words::letters::Letters;
use crate::words::lexicon::Lexicon;
use crate::words::model::WordModel;
use crate::words::neural::{self, Ensemble, Tuned};
use crate::words::pretrained::Checkpoint;
use crate::words::protection::Exceptions;
use crate::words::settings::Settings;
use normwerk_nets::Schedule;
use normwerk_phrase_tables::Table;
use std::sync::Arc;

/// The most dev words that a network decodes after each epoch.
const WATCHED: usize = 2000;

pub fn phrase_table(config: &Settings, spellings: &[(&str, &str, f32)]) -> Table {
    let mut settings = normwerk_phrase_tables::Settings::default();
    (settings.length, settings.options) = (config.csmt.length, config.csmt.options);
    settings.damping = config.damping;
    Table::train(spellings, settings)
}

/// From few pairs, a network doesn't even learn to keep letters. So it also gets standard words to
/// copy, from the word list and the targets, until an epoch has `least` words. The copies never
/// much outweigh the pairs.
fn with_copies<'a>(
    mut spellings: Vec<(&'a str, &'a str, f32)>,
    listed: &'a [String],
    least: usize,
) -> Vec<(&'a str, &'a str, f32)> {
    const MOST_WORDS: usize = 20_000;
    let own: f32 = spellings.iter().map(|pair| pair.2).sum();
    let weight = (least as f32 - own).min(1.5 * own);
    if weight > 0.0 {
        let listed = listed.iter().step_by(1 + listed.len() / MOST_WORDS).map(String::as_str);
        let words = listed.chain(spellings.iter().map(|pair| pair.1));
        let words =
            Vec::from_iter(words.filter(|word| (1..=LONGEST_WORD).contains(&word.chars().count())));
        spellings.extend(words.iter().map(|&word| (word, word, weight / words.len() as f32)));
    }
    spellings
}

/// All that a model is fitted to.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub config: &'a Settings,
    pub plan: &'a Plan,
    pub train: &'a [&'a Sentence],
    pub dev: &'a [&'a Sentence],
    /// Whether the dev set is the user's training data too.
    pub learn_dev: bool,
    pub guesses: &'a Guesses,
    pub checkpoint: Option<&'a Arc<Checkpoint>>,
    pub run: &'a TrainingRun,
}

impl Job<'_> {
    pub fn count(&self, sentences: &[&Sentence]) -> Knowledge {
        let Self { config, plan, guesses, .. } = self;
        let counted = || {
            let lexicon = Lexicon::train_with(sentences, &plan.standard);
            let spellings = guesses.beside(lexicon.spellings(1.0, config.protect));
            (phrase_table(config, &spellings), lexicon)
        };
        let ((table, lexicon), models) = rayon::join(counted, || plan.models(sentences));
        let letters = Letters::train(&lexicon, &guesses.usage);
        let usage = guesses.usage.clone();
        let exceptions = Exceptions::train(&lexicon, sentences);
        Knowledge { letters, exceptions, usage, lexicon, table, models, protect: config.protect }
    }

    pub fn fit(&self) -> Result<WordModel> {
        let Self { config, plan, train, dev, run, .. } = *self;
        let step = |name| (run.report)(Progress::Step(name));
        let mut words = WordModel::untuned(config.clone(), self.count(train), plan.roles.clone());
        step("tuning CSMT");
        let dev_lexicon = Lexicon::train(dev);
        let all = DevWords::new(&dev_lexicon, &words.knowledge, config.tuning.words, |_| true);
        let new = DevWords::new(&dev_lexicon, &words.knowledge, config.tuning.words, |key| {
            words.knowledge.lexicon.forms(key).is_empty()
        });
        let proposing = words.tune_csmt(System::Full, &new, run.seed);
        words.csmt_weights = words.tune_csmt(System::Csmt, &all, run.seed);

        let spellings =
            self.guesses.beside(words.knowledge.lexicon.spellings(config.damping, config.protect));
        if config.neural.size > 0 && !spellings.is_empty() {
            step("training the networks");
            let spellings = with_copies(spellings, &plan.listed, config.neural.copies);
            let watched = DevWords::new(&dev_lexicon, &words.knowledge, WATCHED, |_| true).0;
            let watched = watched.iter().flat_map(|(key, forms)| {
                forms.iter().map(|form| (*key, form.text.as_str(), form.count.powf(config.damping)))
            });
            let mut schedule: Schedule = config.neural.schedule.clone();
            if config.neural.budget > 0 {
                let epoch: f32 = spellings.iter().map(|pair| pair.2).sum();
                schedule.epochs =
                    schedule.epochs.min((config.neural.budget as f32 / epoch).ceil() as usize);
            }
            let ensemble = Ensemble::train(
                [&spellings, &watched.collect::<Vec<_>>()],
                config.neural.size,
                config.neural.shape,
                &schedule,
                run,
            )?;
            step("tuning the networks");
            words.nets = Some(Tuned { ensemble, weights: Vec::new() });
            let models = words.models(System::Nmt);
            let nets = words.neural(&models, run.device).expect("just trained");
            let weights = all.tune(
                &neural::first_weights(&models),
                &config.tuning,
                run.seed,
                |weights, keys| neural::Decoder { weights, ..nets }.decode(keys),
            );
            words.nets = words.nets.map(|nets| Tuned { weights, ..nets });
        }

        step("learning to choose in context");
        let models = words.models(System::Nmt);
        let jackknife = Jackknife {
            train,
            dev,
            learn_dev: self.learn_dev,
            knowledge: &words.knowledge,
            count: &|sentences| self.count(sentences),
            nets: words.neural(&models, run.device),
            used: &words.used(System::Full),
            weights: &proposing,
            settings: &config.full,
            checkpoint: self.checkpoint.cloned(),
            step: &step,
            seed: run.seed,
            device: run.device,
        };
        (words.rankers, words.rescorer) = jackknife.run();
        Ok(words)
    }
}

impl WordModel {
    /// As a proposer, CSMT gets words whose lengthened letters are cut.
    fn tune_csmt(&self, system: System, dev: &DevWords, seed: u64) -> Vec<f32> {
        let (models, table, settings) =
            (self.models(system), &self.knowledge.table, &self.settings);
        dev.tune(&csmt::first_weights(&models), &settings.tuning, seed, |weights, keys| {
            if system == System::Full {
                let mut decoder = csmt::Decoder::proposing(table, &models, weights, &settings.full);
                keys.iter().map(|key| decoder.decode(&squeeze(key, 2))).collect()
            } else {
                let limits = self.csmt_limits(settings.csmt.beam);
                let mut decoder = csmt::Decoder::new(table, &models, weights, limits);
                keys.iter().map(|key| decoder.decode(key)).collect()
            }
        })
    }
}
