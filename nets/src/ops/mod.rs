//! The operations that networks are made of. Each is one fused CPU kernel with its derivative.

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

pub(crate) use attention::{AdditiveAttention, KeyPowers, Span, spans};
pub(crate) use cells::{GruCell, LstmCell};
pub(crate) use dense::{Add, Dropout, Maxout, Relu, Scale, Tanh};
pub(crate) use heads::{Attend, Blend, Heads, MeanOfHeads};
pub(crate) use layout::{Append, Beside, Columns, Gather};
pub(crate) use loss::{CrossEntropy, LogSoftmax};
pub(crate) use norm::{LayerNorm, MaxPool};
pub(crate) use pointer::{Coverage, Point};

use crate::matrix::Matrix;
#[cfg(any(test, feature = "gpu"))]
pub(crate) use crate::portable::PortableOp;

/// Without a GPU, an operation needs nothing but its kernel.
#[cfg(not(any(test, feature = "gpu")))]
pub(crate) trait PortableOp<const N: usize> {}
#[cfg(not(any(test, feature = "gpu")))]
impl<const N: usize, T> PortableOp<N> for T {}

/// A function of `N` matrices.
pub(crate) trait Op<const N: usize>: PortableOp<N> + std::fmt::Debug + 'static {
    /// The output, and whatever [`Self::backward`] needs besides the inputs.
    fn forward(&self, inputs: [&Matrix; N]) -> (Matrix, Matrix);

    /// The gradients of the inputs, from that of the output. An operation that touches few rows of
    /// an input may take that input's sum so far, and add to it.
    fn backward(
        &self,
        inputs: [&Matrix; N],
        kept: &Matrix,
        gradient: &Matrix,
        sums: &mut Sums<N>,
    ) -> [Matrix; N];
}

/// For each input, the gradient that later operations have given it.
pub(crate) type Sums<const N: usize> = [Option<Matrix>; N];
