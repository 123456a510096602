//! Attention and the pointer in burn's own terms. Sequences are padded to the longest.

use super::{PortableOp, indices, product, upload};
use crate::matrix::Matrix;
use crate::ops::*;
use burn_tensor::{IndexingUpdateOp, Tensor, activation, backend::Backend};

impl PortableOp<4> for AdditiveAttention {
    fn portable<B: Backend>(
        &self,
        [queries, keys, values, scorer]: [Tensor<B, 2>; 4],
    ) -> Tensor<B, 2> {
        let (batch, length, device) = (self.spans.len(), self.longest(), keys.device());
        let places = || {
            self.spans
                .iter()
                .flat_map(|span| (span.start..span.start + length).map(|row| (row, span.end)))
        };
        let rows = indices(places().map(|(row, end)| row.min(end - 1)), &device);
        let padding = places().map(|(row, end)| if row < end { 0.0 } else { -1e9 });
        let padding = upload(&Matrix::new(batch, length, padding.collect()), &device);
        let padded = |x: Tensor<B, 2>| {
            let width = x.dims()[1];
            x.select(0, rows.clone()).reshape([batch, length, width])
        };
        let hidden = (padded(keys) + queries.unsqueeze_dim(1)).tanh();
        let scores = (hidden * scorer.unsqueeze_dim(0)).sum_dim(2).reshape([batch, length]);
        let weights = activation::softmax(scores + padding, 1).unsqueeze_dim::<3>(1);
        product(weights, padded(values)).squeeze_dim(1)
    }
}

impl Heads {
    fn mask<B: Backend>(&self, used: f32, unused: f32, device: &B::Device) -> Tensor<B, 2> {
        let width = self.count * self.longest();
        let mut mask = vec![unused; self.spans.len() * width];
        self.blocks().for_each(|block| mask[block].fill(used));
        upload(&Matrix::new(self.spans.len(), width, mask), device)
    }

    /// Runs of queries whose spans start alike share one matrix product. `multiply` gets `[runs,
    /// heads, queries or keys, columns of a head]` twice.
    fn batched<B: Backend>(
        &self,
        [queries, keys]: [Tensor<B, 2>; 2],
        multiply: impl Fn(Tensor<B, 4>, Tensor<B, 4>) -> Tensor<B, 4>,
    ) -> Tensor<B, 2> {
        let runs: Vec<&[Span]> = self.spans.chunk_by(|a, b| a.start == b.start).collect();
        let (most, device) = (runs.iter().map(|run| run.len()).max().unwrap_or(1), keys.device());
        let padded = |x: Tensor<B, 2>, starts: Vec<usize>, length: usize| {
            let [height, width] = x.dims();
            let rows = starts.iter().flat_map(|&start| start..start + length);
            let rows = indices(rows.map(|row| row.min(height - 1)), &device);
            x.select(0, rows)
                .reshape([runs.len(), length, self.count, width / self.count])
                .swap_dims(1, 2)
        };
        let firsts = spans(runs.iter().map(|run| run.len())).into_iter().map(|run| run.start);
        let result = multiply(
            padded(queries, firsts.collect(), most),
            padded(keys, runs.iter().map(|run| run[0].start).collect(), self.longest()),
        );
        let width = self.count * result.dims()[3];
        let rows = runs.iter().enumerate().flat_map(|(at, run)| at * most..at * most + run.len());
        result.swap_dims(1, 2).reshape([runs.len() * most, width]).select(0, indices(rows, &device))
    }
}

impl PortableOp<2> for Attend {
    fn portable<B: Backend>(&self, inputs: [Tensor<B, 2>; 2]) -> Tensor<B, 2> {
        let (scale, device) = (self.0.scale(inputs[1].dims()[1]), inputs[1].device());
        let scores = self.0.batched(inputs, |queries, keys| product(queries, keys.swap_dims(2, 3)));
        let scores = scores * scale + self.0.mask(0.0, -1e9, &device);
        let [rows, width] = scores.dims();
        activation::softmax(scores.reshape([rows * self.0.count, width / self.0.count]), 1)
            .reshape([rows, width])
    }
}

impl PortableOp<2> for Blend {
    fn portable<B: Backend>(&self, [weights, values]: [Tensor<B, 2>; 2]) -> Tensor<B, 2> {
        let weights = weights * self.0.mask(1.0, 0.0, &values.device());
        self.0.batched([weights, values], product)
    }
}

impl PortableOp<1> for MeanOfHeads {
    fn portable<B: Backend>(&self, [weights]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let [rows, width] = weights.dims();
        weights.reshape([rows, self.0, width / self.0]).mean_dim(1).reshape([rows, width / self.0])
    }
}

impl PortableOp<3> for Point {
    fn portable<B: Backend>(&self, [scores, attention, gates]: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        let ([rows, longest], device) = (attention.dims(), attention.device());
        let places =
            || self.spans.iter().flat_map(|span| (0..longest).map(|at| span.clone().nth(at)));
        let symbols =
            indices(places().map(|place| place.map_or(0, |at| self.symbols[at] as usize)), &device);
        let used =
            Matrix::new(rows, longest, places().map(|place| f32::from(place.is_some())).collect());
        let copied = attention * upload(&used, &device) * activation::sigmoid(-gates.clone());
        let generated = activation::softmax(scores, 1) * activation::sigmoid(gates);
        (generated.scatter(1, symbols.reshape([rows, longest]), copied, IndexingUpdateOp::Add)
            + Self::EPSILON)
            .log()
    }
}

impl PortableOp<1> for Coverage {
    fn portable<B: Backend>(&self, [attention]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let share = self.weight / attention.dims()[0] as f32;
        let overlaps = self.outputs.iter().map(|rows| {
            let own = attention.clone().narrow(0, rows.start, rows.len());
            (own.clone().cumsum(0) - own.clone()).min_pair(own).sum()
        });
        (Tensor::cat(overlaps.collect(), 0).sum() * share).reshape([1, 1])
    }
}
