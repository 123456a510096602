//! Networks in burn's own operations, on any of its back ends: the path for GPUs, and the oracle for
//! the CPU kernels.

mod attention;
mod ops;
mod optimizer;

use crate::Symbol;
use crate::decode::Best;
use crate::graph::{Differentiable, Graph, Inference, Slot};
use crate::matrix::Matrix;
use crate::ops::Op;
use crate::optimizer::Update;
use burn_tensor::backend::{AutodiffBackend, Backend};
use burn_tensor::{Int, Tensor, TensorData};

/// An [`Op`] in burn's terms.
pub(crate) trait PortableOp<const N: usize> {
    fn portable<B: Backend>(&self, inputs: [Tensor<B, 2>; N]) -> Tensor<B, 2>;
}

#[derive(Clone, Default)]
pub(crate) struct Portable<B: Backend>(B::Device);

pub(crate) fn upload<B: Backend>(matrix: &Matrix, device: &B::Device) -> Tensor<B, 2> {
    Tensor::from_data(TensorData::new(matrix.values().to_vec(), matrix.shape()), device)
}

pub(crate) fn download<B: Backend>(tensor: Tensor<B, 2>) -> Matrix {
    let [rows, columns] = tensor.dims();
    Matrix::new(rows, columns, tensor.into_data().iter().collect())
}

pub(crate) fn indices<B: Backend>(
    values: impl Iterator<Item = usize>,
    device: &B::Device,
) -> Tensor<B, 1, Int> {
    let values: Vec<i32> = values.map(|value| value as i32).collect();
    Tensor::from_ints(values.as_slice(), device)
}

/// The matrix product. CubeCL's autotuning takes one kernel for all sizes of a range, and its kernels
/// for vectors panic at most of them. So a product with a vector, in it or in its gradients, is
/// written out.
pub(crate) fn product<B: Backend, const D: usize>(
    left: Tensor<B, D>,
    right: Tensor<B, D>,
) -> Tensor<B, D> {
    match (left.dims()[D - 2], left.dims()[D - 1], right.dims()[D - 1]) {
        (_, 1, _) => left * right,
        (1, ..) => (left.transpose() * right).sum_dim(D - 2),
        (.., 1) => (left * right.transpose()).sum_dim(D - 1),
        _ => left.matmul(right),
    }
}

/// The values at these rows and columns, as one column.
pub(crate) fn pick<B: Backend>(tensor: Tensor<B, 2>, cells: &[[usize; 2]]) -> Tensor<B, 2> {
    let [rows, width] = tensor.dims();
    let cells = indices(cells.iter().map(|[row, column]| row * width + column), &tensor.device());
    tensor.reshape([rows * width, 1]).select(0, cells)
}

impl<B: Backend> Graph for Portable<B> {
    type Tensor = Tensor<B, 2>;
    type Weight = Tensor<B, 2>;

    fn constant(&self, values: &Matrix) -> Self::Tensor {
        upload(values, &self.0)
    }

    fn read(&self, tensor: &Self::Tensor) -> Matrix {
        download(tensor.clone())
    }

    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Self::Tensor; N]) -> Self::Tensor {
        op.portable(inputs.map(Clone::clone))
    }

    fn stack(&self, parts: &[Self::Tensor]) -> Self::Tensor {
        Tensor::cat(parts.into(), 0)
    }

    fn weight(&self, tensor: &Self::Tensor) -> Self::Weight {
        tensor.clone()
    }

    fn linear(&self, x: &Self::Tensor, weight: &Self::Weight, sum: &Self::Tensor) -> Self::Tensor {
        product(x.clone(), weight.clone()) + sum.clone()
    }
}

impl<B: Backend> Inference for Portable<B> {
    /// burn's own `topk` sorts on the host. Here each row leaves the device as `2 * count + 1` floats,
    /// which hold any symbol's number exactly.
    fn best(&self, logs: &Self::Tensor, count: usize) -> Best {
        let (mut left, mut columns) = (logs.clone(), vec![logs.clone().narrow(1, 0, 1)]);
        let [rows, width] = logs.dims();
        let numbers = indices::<B>(0..width, &self.0).reshape([1, width]).expand([rows, width]);
        for _ in 0..count {
            let symbols = left.clone().argmax(1);
            columns.extend([symbols.clone().float(), logs.clone().gather(1, symbols.clone())]);
            left = left.mask_fill(numbers.clone().equal(symbols.expand([rows, width])), f32::MIN);
        }
        let all = download(Tensor::cat(columns, 1));
        let pairs = all.rows().flat_map(|row| row[1..].as_chunks().0);
        Best {
            ends: all.rows().map(|row| row[0]).collect(),
            symbols: pairs.map(|&[symbol, log]| (symbol as Symbol, log)).collect(),
        }
    }

    fn pick(&self, tensor: &Self::Tensor, cells: &[[usize; 2]]) -> Vec<f32> {
        download(pick(tensor.clone(), cells)).values().into()
    }
}

impl<B: AutodiffBackend> Differentiable for Portable<B> {
    type Value = Tensor<B::InnerBackend, 2>;

    fn upload(&self, values: &Matrix) -> Self::Value {
        upload(values, &self.0)
    }

    fn download(&self, value: &Self::Value) -> Matrix {
        download(value.clone())
    }

    fn parameter(&self, value: &Self::Value) -> Self::Tensor {
        Tensor::from_inner(value.clone()).require_grad()
    }

    fn gradients(
        &self,
        loss: Self::Tensor,
        parameters: Vec<Self::Tensor>,
    ) -> (Self::Value, Vec<Option<Self::Value>>) {
        let loss = loss.sum();
        let mut all = loss.backward();
        let gradients = parameters.iter().map(|parameter| parameter.grad_remove(&mut all));
        (loss.inner().reshape([1, 1]), gradients.collect())
    }

    fn update(
        &self,
        update: Update,
        slots: &mut [Slot<Self>],
        gradients: Vec<Option<Self::Value>>,
    ) {
        optimizer::update(update, slots, gradients);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_with_vectors_is_the_matrix_product() {
        let tensor = |shape: [usize; 3]| {
            let values = (0..shape.iter().product()).map(|at| (at * at % 7) as f32).collect();
            let values = TensorData::new::<f32, _>(values, shape);
            Tensor::<burn_ndarray::NdArray, 3>::from_data(values, &Default::default())
        };
        for [m, k, n] in (0..27).map(|at| [1 + at % 3, 1 + at / 3 % 3, 1 + at / 9]) {
            let (left, right) = (tensor([2, m, k]), tensor([2, k, n]));
            let ours = product(left.clone(), right.clone());
            assert_eq!(ours.into_data(), left.matmul(right).into_data());
        }
    }
}
