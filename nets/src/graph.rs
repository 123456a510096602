//! The three ways to run a network: [`Direct`], [`Fused`] and [`Portable`].

use crate::matrix::Matrix;
use crate::ops::Op;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::{base::Checkpointer, strategy::NoCheckpointing};
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, Ops, OpsKind};
use burn_ndarray::{NdArray, NdArrayTensor};
use burn_tensor::backend::AutodiffBackend;
use burn_tensor::ops::FloatTensor;

/// Runs operations on two-dimensional tensors.
pub(crate) trait Graph: Clone {
    type Tensor: Clone;

    fn constant(&self, values: &Matrix) -> Self::Tensor;
    fn read(&self, tensor: &Self::Tensor) -> Matrix;
    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Self::Tensor; N]) -> Self::Tensor;
}

/// A graph that can be differentiated.
pub(crate) trait Differentiable: Graph {
    fn parameter(&self, values: &Matrix) -> Self::Tensor;
    /// The gradient of the sum of `loss`; `None` for a parameter that took no part.
    fn gradients(&self, loss: Self::Tensor, parameters: &[Self::Tensor]) -> Vec<Option<Matrix>>;
}

/// The CPU kernels with nothing around them, for decoding.
#[derive(Clone)]
pub(crate) struct Direct;

impl Graph for Direct {
    type Tensor = Matrix;

    fn constant(&self, values: &Matrix) -> Matrix {
        values.clone()
    }

    fn read(&self, tensor: &Matrix) -> Matrix {
        tensor.clone()
    }

    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Matrix; N]) -> Matrix {
        op.forward(inputs).0
    }
}

type Cpu = NdArray<f32>;

/// The CPU kernels as custom operations of burn's autodiff, for training.
#[derive(Clone)]
pub(crate) struct Fused;

fn to_burn(matrix: Matrix) -> NdArrayTensor {
    matrix.0.into_dyn().into()
}

fn from_burn(tensor: NdArrayTensor) -> Matrix {
    let NdArrayTensor::F32(storage) = tensor else { unreachable!("all tensors hold f32") };
    Matrix(storage.into_shared().into_dimensionality().expect("all tensors are matrices"))
}

#[derive(Debug)]
struct Kernel<O>(O);

impl<const N: usize, O: Op<N>> Backward<Cpu, N> for Kernel<O> {
    /// The inputs, and what the forward pass kept.
    type State = ([Matrix; N], Matrix);

    fn backward(self, ops: Ops<Self::State, N>, all: &mut Gradients, _: &mut Checkpointer) {
        let (inputs, kept) = &ops.state;
        let gradient = from_burn(all.consume::<Cpu>(&ops.node));
        let gradients = self.0.backward(inputs.each_ref(), kept, &gradient);
        for (parent, gradient) in ops.parents.into_iter().zip(gradients) {
            if let Some(parent) = parent {
                all.register::<Cpu>(parent.id, to_burn(gradient));
            }
        }
    }
}

impl Graph for Fused {
    type Tensor = FloatTensor<Autodiff<Cpu>>;

    fn constant(&self, values: &Matrix) -> Self::Tensor {
        Self::Tensor::new(to_burn(values.clone()))
    }

    fn read(&self, tensor: &Self::Tensor) -> Matrix {
        from_burn(tensor.primitive.clone())
    }

    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Self::Tensor; N]) -> Self::Tensor {
        let values = inputs.map(|input| self.read(input));
        let (output, kept) = op.forward(values.each_ref());
        let nodes = inputs.map(|input| input.node.clone());
        match Kernel(op).prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish((values, kept), to_burn(output)),
            OpsKind::UnTracked(step) => step.finish(to_burn(output)),
        }
    }
}

impl Differentiable for Fused {
    fn parameter(&self, values: &Matrix) -> Self::Tensor {
        self.constant(values).require_grad()
    }

    fn gradients(&self, loss: Self::Tensor, parameters: &[Self::Tensor]) -> Vec<Option<Matrix>> {
        let mut all = Autodiff::<Cpu>::backward(loss);
        parameters.iter().map(|parameter| parameter.grad_remove(&mut all).map(from_burn)).collect()
    }
}

#[cfg(any(test, feature = "cuda"))]
pub(crate) use portable::Portable;

#[cfg(any(test, feature = "cuda"))]
mod portable {
    use super::{AutodiffBackend, Differentiable, Graph, Matrix, Op};
    use burn_tensor::{Tensor, backend::Backend};

    /// burn's own operations on any back end: the GPU path, and the oracle for the kernels.
    #[derive(Clone, Default)]
    pub(crate) struct Portable<B: Backend>(B::Device);

    fn download<B: Backend>(tensor: Tensor<B, 2>) -> Matrix {
        let [rows, columns] = tensor.dims();
        Matrix::new(rows, columns, tensor.into_data().iter().collect())
    }

    impl<B: Backend> Graph for Portable<B> {
        type Tensor = Tensor<B, 2>;

        fn constant(&self, values: &Matrix) -> Self::Tensor {
            crate::ops::upload(values, &self.0)
        }

        fn read(&self, tensor: &Self::Tensor) -> Matrix {
            download(tensor.clone())
        }

        fn apply<const N: usize>(
            &self,
            op: impl Op<N>,
            inputs: [&Self::Tensor; N],
        ) -> Self::Tensor {
            op.portable(inputs.map(Clone::clone))
        }
    }

    impl<B: AutodiffBackend> Differentiable for Portable<B> {
        fn parameter(&self, values: &Matrix) -> Self::Tensor {
            self.constant(values).require_grad()
        }

        fn gradients(
            &self,
            loss: Self::Tensor,
            parameters: &[Self::Tensor],
        ) -> Vec<Option<Matrix>> {
            let mut all = loss.sum().backward();
            parameters
                .iter()
                .map(|parameter| parameter.grad_remove(&mut all).map(download))
                .collect()
        }
    }
}
