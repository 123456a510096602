//! The operations in burn's own terms, but for those of attention.

use super::{PortableOp, indices, upload};
use crate::ops::*;
use burn_tensor::{Tensor, activation, backend::Backend};

impl PortableOp<1> for Gather {
    fn portable<B: Backend>(&self, [table]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let rows = indices(self.0.iter().copied(), &table.device());
        table.select(0, rows)
    }
}

impl PortableOp<1> for Columns {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        x.narrow(1, self.0.start, self.0.len())
    }
}

impl PortableOp<2> for Beside {
    fn portable<B: Backend>(&self, parts: [Tensor<B, 2>; 2]) -> Tensor<B, 2> {
        Tensor::cat(parts.into(), 1)
    }
}

impl PortableOp<2> for Append {
    fn portable<B: Backend>(&self, inputs: [Tensor<B, 2>; 2]) -> Tensor<B, 2> {
        self.as_gather(inputs[0].dims()[0]).portable([Tensor::cat(inputs.into(), 0)])
    }
}

impl PortableOp<1> for Tanh {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        x.tanh()
    }
}

impl PortableOp<1> for Relu {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        burn_tensor::activation::relu(x)
    }
}

impl PortableOp<2> for Add {
    fn portable<B: Backend>(&self, [a, b]: [Tensor<B, 2>; 2]) -> Tensor<B, 2> {
        a + b
    }
}

impl PortableOp<1> for Scale {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        x * self.0
    }
}

impl PortableOp<1> for Maxout {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let half = x.dims()[1] / 2;
        x.clone().narrow(1, 0, half).max_pair(x.narrow(1, half, half))
    }
}

impl PortableOp<1> for Dropout {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let [rows, columns] = x.dims();
        let mask = upload(&self.mask(rows, columns), &x.device());
        x * mask
    }
}

fn parts<const N: usize, B: Backend>(x: Tensor<B, 2>) -> [Tensor<B, 2>; N] {
    let size = x.dims()[1] / N;
    std::array::from_fn(|part| x.clone().narrow(1, part * size, size))
}

impl PortableOp<3> for GruCell {
    fn portable<B: Backend>(&self, [input, recurrent, state]: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        let [input_reset, input_update, input_candidate] = parts(input);
        let [reset, update, candidate] = parts(recurrent);
        let candidate =
            (input_candidate + activation::sigmoid(input_reset + reset) * candidate).tanh();
        candidate.clone() + activation::sigmoid(input_update + update) * (state - candidate)
    }
}

impl PortableOp<3> for LstmCell {
    fn portable<B: Backend>(&self, [input, recurrent, state]: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        let [admit, keep, show, candidate] = parts(input + recurrent);
        let [_, old] = parts(state);
        let memory =
            activation::sigmoid(keep) * old + activation::sigmoid(admit) * candidate.tanh();
        Tensor::cat(vec![activation::sigmoid(show) * memory.clone().tanh(), memory], 1)
    }
}

impl PortableOp<3> for LayerNorm {
    fn portable<B: Backend>(&self, [x, gain, bias]: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        let centred = x.clone() - x.mean_dim(1);
        let deviation = ((centred.clone() * centred.clone()).mean_dim(1) + Self::EPSILON).sqrt();
        centred / deviation * (gain + 1.0) + bias
    }
}

impl PortableOp<1> for MaxPool {
    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let (longest, width) = (self.0.iter().map(Span::len).max().unwrap_or(1), x.dims()[1]);
        let rows = self
            .0
            .iter()
            .flat_map(|span| (0..longest).map(|at| (span.start + at).min(span.end - 1)));
        let rows = indices(rows, &x.device());
        let padded = x.select(0, rows).reshape([self.0.len(), longest, width]);
        padded.swap_dims(1, 2).max_dim(2).reshape([self.0.len(), width])
    }
}

impl PortableOp<1> for LogSoftmax {
    fn portable<B: Backend>(&self, [scores]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        activation::log_softmax(scores, 1)
    }
}

impl PortableOp<1> for CrossEntropy {
    fn portable<B: Backend>(&self, [logs]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let factors = upload(&self.factors(logs.dims()[1]), &logs.device());
        (logs * factors).sum().reshape([1, 1])
    }
}
