//! Measures, as pure functions.

mod bleu;
mod edit_distance;
mod numbers;
mod roc;
mod rouge;

pub use bleu::{corpus_bleu, sentence_bleu};
pub use edit_distance::edit_distance;
pub use numbers::{NumberScores, number_scores};
pub use roc::{binary_scores, roc};
pub use rouge::rouge;
