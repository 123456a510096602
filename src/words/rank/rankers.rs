//! All that the system `full` has learned on top of its counts.

use super::calibration::Calibration;
use super::ranker::Ranker;
use crate::words::features::FeatureSet;
use crate::words::languages::Margins;
use crate::words::propose::Proposer;

#[derive(Default)]
pub struct Rankers {
    /// The proposers and the features that the rankers were trained with.
    pub proposers: Vec<&'static dyn Proposer>,
    pub features: FeatureSet,
    /// Of CSMT as a proposer, tuned on new words.
    pub csmt_weights: Vec<f32>,
    pub prior: Ranker,
    /// Adds the networks' opinion of new words.
    pub fusion: Option<Ranker>,
    /// The least probability of a candidate that the networks score.
    pub rival: f32,
    pub context: Ranker,
    /// None if the corpus has no capitals.
    pub casing: Option<Ranker>,
    /// For unique, ambiguous and new units.
    pub calibration: [Calibration; 3],
    /// The languages whose stretches are left alone.
    pub margins: Margins,
    /// Whether the corpus merged units of its own, so that given boundaries may be crossed.
    pub merges_units: bool,
    /// Whether the corpus is a list whose words hardly recur. Its folds then teach nothing about
    /// known words, so these get their known forms.
    pub from_list: bool,
}
