//! Choosing among a unit's forms, and how sure that choice is.
//!
//! Each distinct unit is ranked once without context, in [`prior`]. A second ranker then walks the
//! sentence, in [`context`], and its probabilities are calibrated. Every ranker is a [`Ranker`].

mod calibration;
pub mod context;
mod fusion;
pub mod prior;
mod ranker;
mod rankers;
mod stored;

pub use calibration::Calibration;
pub use ranker::{Example, Hyperparameters, Ranker, normalize};
pub use rankers::Rankers;
pub use stored::{Misfit, StoredRanker, StoredRankers};
