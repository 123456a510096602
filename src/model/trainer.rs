//! What a training is given.

use super::normalizer::Engine;
use super::notam::{self, Message, Task};
use super::words::{self, Resources};
use super::{Config, Corpus, Device, Normalizer};
use crate::neural::{Progress, Workshop};
use crate::{Error, Result};
use std::path::PathBuf;
use std::sync::Arc;

/// Trains a [`Normalizer`]. On the CPU, the same data, configuration and seed give the same model.
#[derive(Clone)]
pub struct Trainer {
    config: Config,
    dev: Option<Corpus>,
    pub(crate) resources: Resources,
    device: Device,
    workshop: Workshop,
}

impl Trainer {
    /// Starts from a configuration, with seed 1, on the CPU.
    pub fn new(config: Config) -> Self {
        let workshop = Workshop {
            seed: 1,
            device: normwerk_nets::Device::Cpu,
            checkpoints: None,
            report: Arc::new(drop),
        };
        Self { config, dev: None, resources: Resources::default(), device: Device::Cpu, workshop }
    }

    /// The corpus to tune on. Without one, a tenth of the training data is held out, and added to
    /// the model afterwards.
    pub fn dev(mut self, corpus: Corpus) -> Self {
        self.dev = Some(corpus);
        self
    }

    /// Adds a file of plain text in the standard language.
    pub fn target_text(mut self, path: impl Into<PathBuf>) -> Self {
        self.resources.texts.push(path.into());
        self
    }

    /// Adds a file of standard words, one a line.
    pub fn wordlist(mut self, path: impl Into<PathBuf>) -> Self {
        self.resources.wordlists.push(path.into());
        self
    }

    /// Adds a language model: an ARPA file, which may be gzipped, or with the cargo feature `kenlm`
    /// a KenLM binary.
    pub fn lm(mut self, path: impl Into<PathBuf>) -> Self {
        self.resources.models.push(path.into());
        self
    }

    /// The seed of all that is random.
    pub fn seed(mut self, seed: u64) -> Self {
        self.workshop.seed = seed;
        self
    }

    /// Where the networks are trained.
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self
    }

    /// Saves each network in this folder after every epoch. The same training goes on from there.
    pub fn checkpoints(mut self, folder: impl Into<PathBuf>) -> Self {
        self.workshop.checkpoints = Some(folder.into());
        self
    }

    /// Calls `report` with news, from any thread.
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.workshop.report = Arc::new(report);
        self
    }

    /// Trains on one or more corpora. The dev set decides how much each counts. With a NOTAM
    /// preset, it learns to rewrite whole messages.
    pub fn train(&self, corpora: &[Corpus]) -> Result<Normalizer> {
        if corpora.is_empty() {
            return Err(Error::Unsupported("training needs a corpus".into()));
        }
        if self.is_for_notams() {
            let messages: Vec<_> = corpora.iter().flat_map(Message::all_of).collect();
            let dev = self.dev.as_ref().map(Message::all_of);
            return self.train_notam(&[Task::Rewrite], &messages, dev.as_deref());
        }
        let workshop = Workshop { device: self.device.resolve()?, ..self.workshop.clone() };
        let words =
            words::train(&self.config, corpora, self.dev.as_ref(), &self.resources, &workshop)?;
        Ok(Normalizer::new(Engine::Words(Box::new(words)), workshop.device))
    }

    pub(crate) fn is_for_notams(&self) -> bool {
        self.config.notam.is_some()
    }

    /// A configuration for words counts as the preset `notam`.
    pub(crate) fn train_notam(
        &self,
        tasks: &[Task],
        messages: &[Message],
        dev: Option<&[Message]>,
    ) -> Result<Normalizer> {
        let settings = self.config.notam.clone().or(Config::open("notam")?.notam);
        let workshop = Workshop { device: self.device.resolve()?, ..self.workshop.clone() };
        let notam =
            notam::train(tasks, &settings.expect("the preset has it"), messages, dev, &workshop)?;
        Ok(Normalizer::new(Engine::Notam(Box::new(notam)), workshop.device))
    }
}
