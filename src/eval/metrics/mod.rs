//! Measures, as pure functions.

mod bleu;
mod numbers;
mod roc;
mod rouge;

pub use bleu::{corpus_bleu, sentence_bleu};
pub use numbers::{NumberScores, number_scores};
pub use roc::{RocPoint, binary_scores, roc};
pub use rouge::rouge;
