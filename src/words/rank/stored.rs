//! The rankers as a model file holds them, with each weight under its feature's name.

use super::calibration::Calibration;
use super::ranker::{HashedWeights, MAX_WIDTH, Ranker};
use super::rankers::Rankers;
use crate::words::features::{self, Features, Stage};
use crate::words::knowledge::Sources;
use crate::words::languages::Margins;
use crate::words::propose::PROPOSERS;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredMeasure {
    pub name: String,
    pub mean: f32,
    /// The inverse of its spread.
    pub scale: f32,
    /// One for each hidden unit, and one for the direct path.
    pub weights: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRanker {
    pub measures: Vec<StoredMeasure>,
    /// Each is as long as a measure's weights.
    pub bias: Vec<f32>,
    pub outputs: Vec<f32>,
    /// The kinds of fact that share the hashed weights.
    pub facts: Vec<String>,
    #[serde(with = "serde_bytes")]
    pub hashed: Vec<u8>,
}

/// See [`Rankers`] for the fields.
#[derive(Serialize, Deserialize)]
pub struct StoredRankers {
    pub proposers: Vec<String>,
    pub csmt_weights: Vec<f32>,
    pub prior: StoredRanker,
    pub fusion: Option<StoredRanker>,
    #[serde(default)]
    pub rival: f32,
    pub context: StoredRanker,
    pub casing: Option<StoredRanker>,
    pub calibration: [Calibration; 3],
    pub margins: Margins,
    pub merges_units: bool,
    pub from_list: bool,
}

/// Why stored rankers can't be used.
pub enum Misfit {
    /// The name of a proposer or feature that this release lacks.
    Unknown(String),
    Damaged,
}

impl StoredRanker {
    /// `network` is laid out as in [`Ranker`]. An untrained ranker has no scales.
    pub fn new(
        [measures, facts]: [Vec<&str>; 2],
        scales: &[(f32, f32)],
        network: &[f32],
        hashed: &[i8],
    ) -> Self {
        let width = (network.len() / (scales.len() + 2)).max(1);
        let mut rows = network.chunks(width).map(<[f32]>::to_vec);
        let mut row = || rows.next().unwrap_or_default();
        let measures = measures.into_iter().zip(scales).map(|(name, &(mean, scale))| {
            StoredMeasure { name: name.into(), mean, scale, weights: row() }
        });
        Self {
            measures: measures.collect(),
            bias: row(),
            outputs: row(),
            facts: facts.into_iter().map(String::from).collect(),
            hashed: hashed.iter().map(|weight| weight.cast_unsigned()).collect(),
        }
    }

    pub fn of<S: Stage>(ranker: &Ranker, features: &Features<S>) -> Self {
        Self::new(features.names(), &ranker.scales, &ranker.network, &ranker.table.0)
    }

    /// Leaves in `features` just those that it was trained with.
    pub fn load<S: Stage>(self, features: &mut Features<S>) -> Result<Ranker, Misfit> {
        let measures = self.measures.iter().map(|measure| measure.name.as_str()).collect();
        let facts = self.facts.iter().map(String::as_str).collect();
        features.select([measures, facts]).map_err(Misfit::Unknown)?;
        let weights = self.measures.iter().map(|measure| &measure.weights);
        let (rows, width) = (weights.chain([&self.bias, &self.outputs]), self.bias.len());
        if !(1..=MAX_WIDTH).contains(&width)
            || rows.clone().any(|row| row.len() != width)
            || !self.hashed.len().is_power_of_two()
        {
            return Err(Misfit::Damaged);
        }
        Ok(Ranker {
            scales: self.measures.iter().map(|measure| (measure.mean, measure.scale)).collect(),
            network: rows.flatten().copied().collect(),
            table: HashedWeights(self.hashed.into_iter().map(u8::cast_signed).collect()),
        })
    }
}

impl StoredRankers {
    pub fn of(rankers: &Rankers) -> Self {
        let Rankers { features, fusion, casing, .. } = rankers;
        Self {
            proposers: rankers.proposers.iter().map(|proposer| proposer.name().into()).collect(),
            csmt_weights: rankers.csmt_weights.clone(),
            prior: StoredRanker::of(&rankers.prior, &features.prior),
            fusion: fusion.as_ref().map(|ranker| StoredRanker::of(ranker, &features.fusion)),
            rival: rankers.rival,
            context: StoredRanker::of(&rankers.context, &features.context),
            casing: casing.as_ref().map(|ranker| StoredRanker::of(ranker, &features.casing)),
            calibration: rankers.calibration,
            margins: rankers.margins.clone(),
            merges_units: rankers.merges_units,
            from_list: rankers.from_list,
        }
    }

    pub fn load(self, sources: &Sources) -> Result<Rankers, Misfit> {
        let proposer = |name: String| {
            let found = PROPOSERS.iter().find(|proposer| proposer.name() == name);
            found.copied().ok_or(Misfit::Unknown(name))
        };
        // The copy is the one form that every word can have.
        if !self.proposers.iter().any(|name| name == "copy") {
            return Err(Misfit::Damaged);
        }
        let mut features = features::all(sources);
        Ok(Rankers {
            proposers: self.proposers.into_iter().map(proposer).collect::<Result<_, _>>()?,
            csmt_weights: self.csmt_weights,
            prior: self.prior.load(&mut features.prior)?,
            fusion: self.fusion.map(|ranker| ranker.load(&mut features.fusion)).transpose()?,
            rival: self.rival,
            context: self.context.load(&mut features.context)?,
            casing: self.casing.map(|ranker| ranker.load(&mut features.casing)).transpose()?,
            features,
            calibration: self.calibration,
            margins: self.margins,
            merges_units: self.merges_units,
            from_list: self.from_list,
        })
    }
}
