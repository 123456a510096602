//! What a word model is trained with. `configs/default.toml` explains every key.
//!
//! A model stores its settings whole. A new key needs `#[serde(default)]` with the value that keeps
//! older models as they were, whatever the preset sets it to.

use crate::engine::System;
use crate::search::language_model::Level;
use normwerk_nets::{RnnShape, Schedule};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub protect: bool,
    pub damping: f32,
    pub tuning: Tuning,
    pub csmt: Csmt,
    pub neural: Neural,
    pub full: Full,
    pub lm: Vec<LmEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    Accuracy,
    Cer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    pub loss: Loss,
    pub rounds: usize,
    pub words: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Csmt {
    pub length: usize,
    pub options: usize,
    pub beam: usize,
    pub margin: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Neural {
    pub size: usize,
    pub beam: usize,
    pub budget: usize,
    #[serde(default)]
    pub copies: usize,
    pub shape: RnnShape,
    pub schedule: Schedule,
}

/// What a language model is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Targets,
    Corpus,
    Text,
    Wordlist,
    Arpa,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LmEntry {
    /// An ARPA file tells its level and order itself.
    pub level: Option<Level>,
    pub order: Option<usize>,
    pub source: Source,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<PathBuf>,
    #[serde(default)]
    pub with_targets: bool,
    pub systems: Vec<System>,
}

/// A part of the full system that can be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Csmt,
    Neighbours,
    Neural,
    /// Word language models across units.
    Sequence,
    /// The surrounding words as facts for the ranker.
    Surroundings,
    Merges,
    /// Passing through messages in another language.
    Foreign,
}

/// The section `[full]` of a configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Full {
    pub folds: usize,
    /// A word that was seen more often is not given to CSMT.
    pub rare: f32,
    pub beam: usize,
    /// How far a hypothesis of CSMT may be behind the best.
    #[serde(default = "wide")]
    pub margin: f32,
    /// CSMT gives up on a source phrase once so many of its targets in a row were refused. 0 stands
    /// for half the beam.
    #[serde(default)]
    pub patience: usize,
    /// How many of the networks score the candidates. 0 stands for all.
    #[serde(default)]
    pub networks: usize,
    /// The most candidates of a unit that are looked at in context.
    pub candidates: usize,
    /// The context ranker has two to this power of hashed weights, and the others a quarter as many.
    pub bits: usize,
    pub without: Vec<Part>,
    /// How many times as much it weighs to change a right word as to leave a wrong one.
    #[serde(default = "even")]
    pub caution: f32,
}

fn even() -> f32 {
    1.0
}

fn wide() -> f32 {
    8.0
}

impl Full {
    pub fn uses(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }
}

/// Where a language model is from, and which systems use it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Role {
    pub source: Source,
    pub systems: Vec<System>,
}

impl Settings {
    /// An error has the key that is wrong, and the problem.
    pub fn check(&self) -> Result<(), (String, String)> {
        let Self { tuning, csmt, neural, full, .. } = self;
        let Neural { shape, schedule, .. } = neural;
        let counts = [
            ("tuning.rounds", tuning.rounds, 0, 100),
            ("tuning.words", tuning.words, 1, 1_000_000),
            ("csmt.length", csmt.length, 1, 20),
            ("csmt.options", csmt.options, 1, 1000),
            ("csmt.beam", csmt.beam, 1, 1000),
            ("neural.size", neural.size, 0, 32),
            ("neural.beam", neural.beam, 1, 100),
            ("neural.shape.embedding", shape.embedding, 1, 2048),
            ("neural.shape.encoder", shape.encoder, 1, 2048),
            ("neural.shape.decoder", shape.decoder, 1, 2048),
            ("neural.shape.attention", shape.attention, 1, 2048),
            ("neural.shape.maxout", shape.maxout, 1, 2048),
            ("neural.schedule.batch", schedule.batch, 1, 100_000),
            ("neural.schedule.epochs", schedule.epochs, 1, 100_000),
            ("neural.schedule.patience", schedule.patience, 1, 100_000),
            ("full.folds", full.folds, 2, 50),
            ("full.bits", full.bits, 8, 26),
            ("full.beam", full.beam, 1, 100),
            ("full.patience", full.patience, 0, 1000),
            ("full.networks", full.networks, 0, 32),
            ("full.candidates", full.candidates, 1, 100),
        ];
        let shares = [
            ("damping", self.damping, 0.0, 1.0),
            ("csmt.margin", csmt.margin, 0.0, 1000.0),
            ("neural.schedule.learning_rate", schedule.learning_rate, 0.0, 10.0),
            ("neural.schedule.weight_decay", schedule.weight_decay, 0.0, 1.0),
            ("neural.schedule.clip", schedule.clip, 0.001, 1e6),
            ("neural.schedule.dropout", schedule.dropout, 0.0, 0.9),
            ("neural.schedule.label_smoothing", schedule.label_smoothing, 0.0, 0.9),
            ("full.margin", full.margin, 0.0, 1000.0),
            ("full.caution", full.caution, 0.01, 100.0),
            ("full.rare", full.rare, 0.0, 1e9),
        ];
        let counts = counts
            .into_iter()
            .map(|(key, value, low, high)| (key, value as f32, low as f32, high as f32));
        if let Some((key, value, low, high)) =
            counts.chain(shares).find(|(_, value, low, high)| !(low..=high).contains(&value))
        {
            let problem = format!("`{key}` is {value}, but must be between {low} and {high}");
            return Err((key.into(), problem));
        }
        for (index, entry) in self.lm.iter().enumerate() {
            let problem = match entry.source {
                _ if entry.order.is_some_and(|order| !(1..=20).contains(&order)) => {
                    "needs an `order` between 1 and 20"
                }
                _ if entry.systems.contains(&System::Baseline) => {
                    "names the baseline, which uses no language model"
                }
                _ if entry.level == Some(Level::Class)
                    && (entry.systems != [System::Full]
                        || matches!(entry.source, Source::Arpa | Source::Wordlist)) =>
                {
                    "is a class model, which only `full` uses, and which is counted from running text"
                }
                Source::Arpa if entry.with_targets => "can't add the targets to an ARPA file",
                Source::Arpa => continue,
                _ if entry.level.is_none() || entry.order.is_none() => "needs `level` and `order`",
                Source::Corpus if entry.files.is_empty() => "needs `files`",
                Source::Targets if !entry.files.is_empty() => {
                    "has `files`, so its source can't be \"targets\"; use \"corpus\""
                }
                _ => continue,
            };
            return Err((format!("lm.{index}"), format!("`[[lm]]` entry {} {problem}", index + 1)));
        }
        Ok(())
    }
}
