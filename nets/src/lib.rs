//! The neural networks of normwerk. They work on numbered symbols and know nothing of text.
//!
//! A network is written once, against the `Graph` trait. On the CPU each operation is one fused
//! kernel: decoding calls the kernels directly, and training records them on a tape. On a GPU, burn
//! runs and differentiates the same operations.
//!
//! This crate serves normwerk alone; its interface may change with any release.

mod bert;
mod classifier;
mod decode;
mod device;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
mod matrix;
mod ops;
mod optimizer;
#[cfg(any(test, feature = "gpu"))]
mod portable;
mod product;
mod rnn;
mod tape;
mod train;
mod transformer;
mod weights;

pub use bert::{Architecture, Bert, BertConfig, Row};
pub use classifier::{Classifier, ClassifierShape, Encoder};
pub use decode::{Best, Decoder, Step};
pub use device::{Device, NoGpu};
pub use matrix::Matrix;
pub use optimizer::Optimizer;
pub use rnn::{Cell, Rnn, RnnShape};
pub use train::{Checkpoint, Decay, Observer, Schedule, Status};
pub use transformer::{Half, Stack, Transformer, TransformerShape, Variant};
pub use weights::Weights;

/// A symbol's number in a network's vocabulary.
pub type Symbol = u32;

/// Starts and ends every sequence. Other symbols are numbered from 1.
pub const BOUNDARY: Symbol = 0;

/// A source sequence with its target, both without [`BOUNDARY`].
#[derive(Clone, Debug, serde::Serialize)]
pub struct Example {
    pub source: Vec<Symbol>,
    pub target: Vec<Symbol>,
    /// How often it is shown in an epoch, on average; in a dev set, how much it counts.
    pub weight: f32,
}

type Random = rand_chacha::ChaCha8Rng;
