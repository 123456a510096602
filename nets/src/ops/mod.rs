//! The operations that networks are made of. Each has a fused CPU kernel with its derivative, and
//! the same function in burn's own operations.

mod attention;
mod cells;
mod dense;
mod heads;
mod layout;
mod loss;
mod norm;
mod pointer;
#[cfg(test)]
mod tests;

pub(crate) use attention::{AdditiveAttention, Span, spans};
pub(crate) use cells::{GruCell, LstmCell};
pub(crate) use dense::{Add, Dropout, Linear, Maxout, Relu, Tanh};
pub(crate) use heads::{Attend, Blend, Heads, MeanOfHeads};
pub(crate) use layout::{Append, Beside, Columns, Gather, stack};
pub(crate) use loss::{CrossEntropy, LogSoftmax};
pub(crate) use norm::{LayerNorm, MaxPool};
pub(crate) use pointer::{Coverage, Point};

use crate::matrix::Matrix;
use burn_tensor::{Int, Tensor, TensorData, backend::Backend};

/// A function of `N` matrices.
pub(crate) trait Op<const N: usize>: Send + std::fmt::Debug + 'static {
    /// The output, and whatever [`Self::backward`] needs besides the inputs.
    fn forward(&self, inputs: [&Matrix; N]) -> (Matrix, Matrix);

    /// The gradients of the inputs, from that of the output.
    fn backward(&self, inputs: [&Matrix; N], kept: &Matrix, gradient: &Matrix) -> [Matrix; N];

    #[cfg_attr(not(any(test, feature = "cuda")), allow(dead_code))]
    fn portable<B: Backend>(&self, inputs: [Tensor<B, 2>; N]) -> Tensor<B, 2>;
}

pub(crate) fn upload<B: Backend>(matrix: &Matrix, device: &B::Device) -> Tensor<B, 2> {
    let shape = [matrix.height(), matrix.width()];
    Tensor::from_data(TensorData::new(matrix.values().to_vec(), shape), device)
}

fn indices<B: Backend>(
    values: impl Iterator<Item = usize>,
    device: &B::Device,
) -> Tensor<B, 1, Int> {
    let values: Vec<i32> = values.map(|value| value as i32).collect();
    Tensor::from_ints(values.as_slice(), device)
}
