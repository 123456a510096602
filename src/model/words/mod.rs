//! The model that normalizes words: its parts, and how they make the four systems.

mod cache;
mod data;
mod decode;
mod explain;
mod language_models;
mod training;
mod tuning;

pub use language_models::{Resources, Role};
pub use training::train;

use super::file::{Reader, Writer};
use super::{Config, System};
use crate::context::{Chooser, Knowledge, Proposals, Proposer};
use crate::neural::{self, Ensemble};
use crate::search::Limits;
use crate::search::language_model::LanguageModel;
use crate::{Result, csmt};
use cache::Cache;
use normwerk_nets::Device;
use serde::{Deserialize, Serialize};

/// How far a hypothesis of the networks may be behind the best.
const NEURAL_MARGIN: f32 = 8.0;

/// The ensemble, with the weights of the system `nmt`.
#[derive(Serialize, Deserialize)]
pub struct Nets {
    pub ensemble: Ensemble,
    pub weights: Vec<f32>,
}

/// What a model was trained from.
#[derive(Default, Serialize, Deserialize)]
pub struct Origin {
    pub seed: u64,
    /// The units of each corpus, and how much it counts.
    pub corpora: Vec<(usize, f32)>,
    pub dev_units: usize,
}

pub struct Words {
    pub config: Config,
    pub origin: Origin,
    pub knowledge: Knowledge,
    /// One for each language model.
    pub roles: Vec<Role>,
    /// Of the system `csmt`.
    pub csmt_weights: Vec<f32>,
    pub nets: Option<Nets>,
    pub chooser: Chooser,
    proposals: Cache<Proposals>,
    /// Folded forms with their probabilities, from `csmt` and from `nmt`.
    outputs: [Cache<decode::Outputs>; 2],
}

impl Words {
    pub fn has(&self, system: System) -> bool {
        system != System::Nmt || self.nets.is_some()
    }

    /// The numbers of the language models that a system uses.
    pub fn used(&self, system: System) -> Vec<usize> {
        (0..self.roles.len()).filter(|&at| self.roles[at].systems.contains(&system)).collect()
    }

    fn models(&self, system: System) -> Vec<&LanguageModel> {
        self.knowledge.models(&self.used(system))
    }

    fn csmt_limits(&self, outputs: usize) -> Limits {
        Limits {
            beam: self.config.csmt.beam.max(outputs),
            margin: self.config.csmt.margin,
            outputs,
        }
    }

    /// `models` are those of the system `nmt`.
    fn neural<'a>(
        &'a self,
        models: &'a [&'a LanguageModel],
        device: Device,
    ) -> Option<neural::Decoder<'a>> {
        let Nets { ensemble, weights } = self.nets.as_ref()?;
        let beam = self.config.neural.beam;
        Some(neural::Decoder {
            ensemble,
            models,
            weights,
            limits: Limits { beam, margin: NEURAL_MARGIN, outputs: beam },
            device,
        })
    }

    fn proposer(&self) -> Proposer<'_> {
        Proposer::new(
            &self.knowledge,
            &self.used(System::Full),
            &self.chooser.weights,
            &self.config.full,
        )
    }

    pub fn write(&self, file: &mut Writer) {
        // Where the files were is no business of the model's later users.
        let mut config = self.config.clone();
        config.lm.iter_mut().flat_map(|entry| &mut entry.files).for_each(|path| {
            *path = path.file_name().unwrap_or_default().to_string_lossy().as_ref().into()
        });
        file.put("configuration", &config.to_toml());
        file.put("origin", &self.origin);
        file.put("lexicon", &self.knowledge.lexicon);
        file.put("letters", &self.knowledge.letters);
        file.put("language models", &(&self.roles, &self.knowledge.models));
        file.put("csmt", &(&self.knowledge.table, &self.csmt_weights));
        if let Some(nets) = &self.nets {
            file.put("neural", nets);
        }
        file.put("context", &self.chooser);
    }

    pub fn read(config: Config, file: &Reader) -> Result<Self> {
        let (mut lexicon, mut models, mut csmt, mut nets, mut chooser) =
            (None, None, None, None, None);
        rayon::scope(|scope| {
            scope.spawn(|_| lexicon = Some(file.get("lexicon")));
            scope.spawn(|_| models = Some(file.get("language models")));
            scope.spawn(|_| csmt = Some(file.get("csmt")));
            scope.spawn(|_| nets = Some(file.find("neural")));
            scope.spawn(|_| chooser = Some(file.get("context")));
        });
        let ((roles, models), (table, csmt_weights)) =
            (models.expect("read")?, csmt.expect("read")?);
        let knowledge = Knowledge {
            lexicon: lexicon.expect("read")?,
            table,
            models,
            letters: file.get("letters")?,
            protect: config.protect,
        };
        let words = Self {
            origin: file.get("origin")?,
            csmt_weights,
            nets: nets.expect("read")?,
            chooser: chooser.expect("read")?,
            ..Self::untuned(config, knowledge, roles)
        };
        if words.is_whole() { Ok(words) } else { Err(file.damaged("its parts don't fit together")) }
    }

    fn untuned(config: Config, knowledge: Knowledge, roles: Vec<Role>) -> Self {
        let (origin, chooser, proposals, outputs) = Default::default();
        Self {
            config,
            origin,
            knowledge,
            roles,
            csmt_weights: Vec::new(),
            nets: None,
            chooser,
            proposals,
            outputs,
        }
    }

    fn is_whole(&self) -> bool {
        let fits = |weights: &[f32], system| {
            weights.len() == csmt::first_weights(&self.models(system)).len()
        };
        let nets_fit = |nets: &Nets| {
            nets.ensemble.is_whole()
                && nets.weights.len() == neural::first_weights(&self.models(System::Nmt)).len()
        };
        self.roles.len() == self.knowledge.models.len()
            && fits(&self.csmt_weights, System::Csmt)
            && fits(&self.chooser.weights, System::Full)
            && self.nets.as_ref().is_none_or(nets_fit)
    }
}
