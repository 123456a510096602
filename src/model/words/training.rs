//! The training pipeline: count, tune CSMT, train and tune the networks, and learn to choose.

use super::data::{Data, units};
use super::language_models::Plan;
use super::tuning::DevWords;
use super::{Nets, Origin, Resources, Words};
use crate::context::{Course, Knowledge, Letters, Proposer, squeeze};
use crate::lexicon::{Lexicon, Sentence};
use crate::model::{Config, Corpus, System};
use crate::neural::{self, Ensemble, Progress, Workshop};
use crate::search::Limits;
use crate::{Result, csmt};
use normwerk_nets::Schedule;
use normwerk_phrase_tables::Table;

/// The most dev words that a network decodes after each epoch.
const WATCHED: usize = 2000;

fn count(config: &Config, plan: &Plan, sentences: &[&Sentence]) -> Knowledge {
    let counted = || {
        let lexicon = Lexicon::train(sentences, &plan.written);
        let mut settings = normwerk_phrase_tables::Settings::default();
        (settings.length, settings.options) = (config.csmt.length, config.csmt.options);
        settings.damping = config.damping;
        (Table::train(&lexicon.spellings(1.0, config.protect), settings), lexicon)
    };
    let ((table, lexicon), models) = rayon::join(counted, || plan.models(sentences));
    Knowledge { letters: Letters::train(&lexicon), lexicon, table, models, protect: config.protect }
}

pub fn train(
    config: &Config,
    corpora: &[Corpus],
    given_dev: Option<&Corpus>,
    resources: &Resources,
    workshop: &Workshop,
) -> Result<Words> {
    let step = |name| (workshop.report)(Progress::Step(name));
    step("counting");
    let mut data = Data::new(corpora, given_dev, workshop.seed);
    data.weigh();
    let weights = data
        .corpora
        .iter()
        .map(|corpus| (units(corpus), corpus.first().map_or(1.0, |sentence| sentence.weight)));
    let origin =
        Origin { seed: workshop.seed, corpora: weights.collect(), dev_units: units(&data.dev) };
    for (corpus, (_, weight)) in
        corpora.iter().zip(&origin.corpora).filter(|(_, (_, weight))| *weight < 1.0)
    {
        (workshop.report)(Progress::Note(format!(
            "{} disagrees with the dev set, and gets the weight {weight}",
            corpus.name
        )));
    }
    let (train, dev): (_, Vec<&Sentence>) = (data.train(), data.dev.iter().collect());
    let plan = Plan::new(config, resources, &train)?;
    let mut words = Words {
        origin,
        ..Words::untuned(config.clone(), count(config, &plan, &train), plan.roles.clone())
    };

    step("tuning CSMT");
    let dev_lexicon = Lexicon::train(&dev, &[]);
    let all = DevWords::new(&dev_lexicon, &words.knowledge, config.tuning.words, |_| true);
    let new = DevWords::new(&dev_lexicon, &words.knowledge, config.tuning.words, |key| {
        words.knowledge.lexicon.forms(key).is_empty()
    });
    let proposing =
        words.tune_csmt(System::Full, &new, Proposer::limits(&config.full), workshop.seed);
    words.csmt_weights =
        words.tune_csmt(System::Csmt, &all, words.csmt_limits(config.csmt.beam), workshop.seed);

    let spellings = words.knowledge.lexicon.spellings(config.damping, config.protect);
    if config.neural.size > 0 && !spellings.is_empty() {
        step("training the networks");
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
            workshop,
        )?;
        step("tuning the networks");
        words.nets = Some(Nets { ensemble, weights: Vec::new() });
        let models = words.models(System::Nmt);
        let nets = words.neural(&models, workshop.device).expect("just trained");
        let weights = all.tune(
            &neural::first_weights(&models),
            &config.tuning,
            workshop.seed,
            |weights, keys| neural::Decoder { weights, ..nets }.decode(keys),
        );
        words.nets = words.nets.map(|nets| Nets { weights, ..nets });
    }

    step("learning to choose in context");
    let models = words.models(System::Nmt);
    let course = Course {
        train: &train,
        dev: &dev,
        learn_dev: given_dev.is_none(),
        knowledge: &words.knowledge,
        count: &|sentences| count(config, &plan, sentences),
        nets: words.neural(&models, workshop.device),
        used: &words.used(System::Full),
        weights: &proposing,
        settings: &config.full,
        seed: workshop.seed,
    };
    words.chooser = course.run();
    if given_dev.is_none() {
        words.knowledge = count(config, &plan, &[train, dev].concat());
    }
    Ok(words)
}

impl Words {
    /// As a proposer, CSMT gets words whose lengthened letters are cut.
    fn tune_csmt(&self, system: System, dev: &DevWords, limits: Limits, seed: u64) -> Vec<f32> {
        let models = self.models(system);
        dev.tune(&csmt::first_weights(&models), &self.config.tuning, seed, |weights, keys| {
            let mut decoder = csmt::Decoder::new(&self.knowledge.table, &models, weights, limits);
            keys.iter()
                .map(|key| {
                    if system == System::Full {
                        decoder.decode(&squeeze(key, 2))
                    } else {
                        decoder.decode(key)
                    }
                })
                .collect()
        })
    }
}
