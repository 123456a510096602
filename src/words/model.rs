//! A word model, and how its parts make the four systems.

use super::cache::Cache;
use super::conventions::Conventions;
use super::knowledge::{Knowledge, Sources};
use super::neural::{self, Tuned};
use super::pretrained::Rescorer;
use super::propose::Proposals;
use super::rank::Rankers;
use super::settings::{Role, Settings};
use crate::engine::System;
use crate::search::Limits;
use crate::search::language_model::LanguageModel;
use normwerk_nets::Device;
use serde::{Deserialize, Serialize};

/// How far a hypothesis of the networks may be behind the best.
const NEURAL_MARGIN: f32 = 8.0;

/// Folded forms with their probabilities.
pub type Outputs = Vec<(String, f32)>;

/// What a model was trained from.
#[derive(Default, Serialize, Deserialize)]
pub struct Origin {
    pub seed: u64,
    /// The units of each corpus, and how much it counts.
    pub corpora: Vec<(usize, f32)>,
    pub dev_units: usize,
}

pub struct WordModel {
    pub settings: Settings,
    pub origin: Origin,
    pub knowledge: Knowledge,
    /// One for each language model.
    pub roles: Vec<Role>,
    /// Of the system `csmt`.
    pub csmt_weights: Vec<f32>,
    pub nets: Option<Tuned>,
    pub rankers: Rankers,
    pub rescorer: Option<Rescorer>,
    /// Of each corpus that was added after training, in that order.
    pub conventions: Vec<Conventions>,
    pub(super) proposals: Cache<Proposals>,
    /// Of `csmt` and of `nmt`.
    pub(super) outputs: [Cache<Outputs>; 2],
}

impl WordModel {
    pub(super) fn untuned(settings: Settings, knowledge: Knowledge, roles: Vec<Role>) -> Self {
        let (origin, csmt_weights, nets, rankers, proposals, outputs) = Default::default();
        let conventions = Vec::new();
        Self {
            settings,
            origin,
            knowledge,
            roles,
            csmt_weights,
            nets,
            rankers,
            rescorer: None,
            conventions,
            proposals,
            outputs,
        }
    }

    /// The numbers of the language models that a system uses.
    pub fn used(&self, system: System) -> Vec<usize> {
        (0..self.roles.len()).filter(|&at| self.roles[at].systems.contains(&system)).collect()
    }

    pub(super) fn models(&self, system: System) -> Vec<&LanguageModel> {
        self.knowledge.models(&self.used(system))
    }

    pub(super) fn csmt_limits(&self, outputs: usize) -> Limits {
        Limits {
            beam: self.settings.csmt.beam.max(outputs),
            margin: self.settings.csmt.margin,
            outputs,
        }
    }

    /// `models` are those of the system `nmt`.
    pub(super) fn neural<'a>(
        &'a self,
        models: &'a [&'a LanguageModel],
        device: Device,
    ) -> Option<neural::Decoder<'a>> {
        let Tuned { ensemble, weights } = self.nets.as_ref()?;
        let beam = self.settings.neural.beam;
        Some(neural::Decoder {
            ensemble,
            nets: &ensemble.nets,
            models,
            weights,
            limits: Limits { beam, margin: NEURAL_MARGIN, outputs: beam },
            device,
        })
    }

    pub(super) fn sources(&self) -> Sources<'_> {
        let (used, weights) = (self.used(System::Full), &self.rankers.csmt_weights);
        Sources::new(&self.knowledge, &used, weights, &self.settings.full)
    }
}
