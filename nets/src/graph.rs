//! What a network is written against, and the plainest way to run one: [`Direct`].

use crate::decode::{Best, best};
use crate::matrix::Matrix;
use crate::ops::Op;
use crate::optimizer::Update;
use crate::product::{Left, Right, product};

/// Runs operations on two-dimensional tensors.
pub(crate) trait Graph: Clone {
    type Tensor: Clone;
    /// A tensor of `[inputs, outputs]`, made ready for many products.
    type Weight;

    fn constant(&self, values: &Matrix) -> Self::Tensor;
    fn read(&self, tensor: &Self::Tensor) -> Matrix;
    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Self::Tensor; N]) -> Self::Tensor;
    /// The rows of all `parts`, of which there is at least one.
    fn stack(&self, parts: &[Self::Tensor]) -> Self::Tensor;
    fn weight(&self, tensor: &Self::Tensor) -> Self::Weight;
    /// `sum + x * weight`. The sum has one row, or one for each row of `x`.
    fn linear(&self, x: &Self::Tensor, weight: &Self::Weight, sum: &Self::Tensor) -> Self::Tensor;
}

/// A graph that only runs, and whose results are fetched in part.
pub(crate) trait Inference:
    Graph<Tensor: Send + Sync, Weight: Send + Sync> + Send + Sync + 'static
{
    /// The `count` greatest values of each row. There are that many columns.
    fn best(&self, logs: &Self::Tensor, count: usize) -> Best;
    /// The values at these rows and columns.
    fn pick(&self, tensor: &Self::Tensor, cells: &[[usize; 2]]) -> Vec<f32>;
}

/// A tensor that is being trained, and the optimizer's two memories of it.
pub(crate) type Slot<G> = [<G as Differentiable>::Value; 3];

/// A graph that can be differentiated.
pub(crate) trait Differentiable: Graph {
    /// Numbers that lie on the device and outside any graph.
    type Value;

    fn upload(&self, values: &Matrix) -> Self::Value;
    fn download(&self, value: &Self::Value) -> Matrix;
    fn parameter(&self, value: &Self::Value) -> Self::Tensor;
    /// The sum of `loss`, and its gradients; `None` for a parameter that took no part. This ends
    /// the graph.
    fn gradients(
        &self,
        loss: Self::Tensor,
        parameters: Vec<Self::Tensor>,
    ) -> (Self::Value, Vec<Option<Self::Value>>);
    /// Takes a step of the optimizer.
    fn update(&self, update: Update, slots: &mut [Slot<Self>], gradients: Vec<Option<Self::Value>>);
}

/// The CPU kernels with nothing around them, for decoding.
#[derive(Clone)]
pub(crate) struct Direct;

impl Graph for Direct {
    type Tensor = Matrix;
    type Weight = Right;

    fn constant(&self, values: &Matrix) -> Matrix {
        values.clone()
    }

    fn read(&self, tensor: &Matrix) -> Matrix {
        tensor.clone()
    }

    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Matrix; N]) -> Matrix {
        op.forward(inputs).0
    }

    fn stack(&self, parts: &[Matrix]) -> Matrix {
        Matrix::stack(parts)
    }

    fn weight(&self, tensor: &Matrix) -> Right {
        Right::columns([tensor])
    }

    fn linear(&self, x: &Matrix, weight: &Right, sum: &Matrix) -> Matrix {
        product(&Left::rows(x), weight, sum.values())
    }
}

impl Inference for Direct {
    fn best(&self, logs: &Matrix, count: usize) -> Best {
        best(logs, count)
    }

    fn pick(&self, tensor: &Matrix, cells: &[[usize; 2]]) -> Vec<f32> {
        cells.iter().map(|&[row, column]| tensor.row(row)[column]).collect()
    }
}
