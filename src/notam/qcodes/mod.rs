//! Q-codes, and a [`classifier`] that predicts them from item E.

mod classifier;
mod code;

pub use classifier::QCodeClassifier;
pub use code::QCode;
