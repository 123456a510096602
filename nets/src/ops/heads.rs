//! Multi-head attention in two halves, so that a pointer can use the weights between them.
//!
//! Each query looks at its own span of the keys. A row of weights holds one block for each head,
//! as wide as the longest span and filled up with zeros.

mod kernels;

use super::{Op, Span, Sums};
use crate::matrix::{Matrix, add_scaled, dot, softmax, vectorized};
use kernels::{Products, Spread, at_queries};
use pulp::Arch;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Heads {
    pub count: usize,
    /// One for each query, and none is empty.
    pub spans: Arc<[Span]>,
}

impl Heads {
    pub fn longest(&self) -> usize {
        self.spans.iter().map(Span::len).max().unwrap_or(1)
    }

    fn products(&self, queries: &Matrix, keys: &Matrix) -> Matrix {
        Arch::new().dispatch(Products { heads: self, queries, keys })
    }

    /// For each query, the weighted sum of its keys' rows.
    fn at_queries(&self, weights: &Matrix, keys: &Matrix) -> Matrix {
        at_queries(self, weights, keys)
    }

    /// For each of the `keys`, the weighted sum of its queries' rows.
    fn at_keys(&self, weights: &Matrix, queries: &Matrix, keys: &Matrix) -> Matrix {
        let to = keys.zeros_like();
        Arch::new().dispatch(Spread { heads: self, weights, from: queries, to })
    }

    /// The used part of each head's block, in a matrix of weights.
    pub fn blocks(&self) -> impl Iterator<Item = Span> {
        let longest = self.longest();
        let lengths =
            self.spans.iter().flat_map(|span| std::iter::repeat_n(span.len(), self.count));
        lengths.enumerate().map(move |(block, length)| block * longest..block * longest + length)
    }

    pub fn scale(&self, width: usize) -> f32 {
        ((width / self.count) as f32).sqrt().recip()
    }
}

/// From queries and keys to weights.
#[derive(Debug)]
pub(crate) struct Attend(pub Heads);

vectorized! {
    fn normalize(heads: &Heads, scores: &mut [f32], scale: f32) {
        for block in heads.blocks() {
            scores[block.clone()].iter_mut().for_each(|score| *score *= scale);
            softmax(&mut scores[block]);
        }
    }
}

impl Op<2> for Attend {
    fn forward(&self, [queries, keys]: [&Matrix; 2]) -> (Matrix, Matrix) {
        let mut weights = self.0.products(queries, keys);
        normalize(&self.0, weights.values_mut(), self.0.scale(keys.width()));
        (weights.clone(), weights)
    }

    fn backward(
        &self,
        [queries, keys]: [&Matrix; 2],
        weights: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<2>,
    ) -> [Matrix; 2] {
        let (mut of_scores, scale) = (gradient.clone(), self.0.scale(keys.width()));
        let (all, weights) = (of_scores.values_mut(), weights.values());
        for block in self.0.blocks() {
            let (weights, row) = (&weights[block.clone()], &mut all[block]);
            let mean = dot(weights, row);
            row.iter_mut().zip(weights).for_each(|(x, weight)| *x = scale * weight * (*x - mean));
        }
        [self.0.at_queries(&of_scores, keys), self.0.at_keys(&of_scores, queries, keys)]
    }
}

/// From weights and values to the weighted sums.
#[derive(Debug)]
pub(crate) struct Blend(pub Heads);

impl Op<2> for Blend {
    fn forward(&self, [weights, values]: [&Matrix; 2]) -> (Matrix, Matrix) {
        (self.0.at_queries(weights, values), Matrix::default())
    }

    fn backward(
        &self,
        [weights, values]: [&Matrix; 2],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<2>,
    ) -> [Matrix; 2] {
        [self.0.products(gradient, values), self.0.at_keys(weights, gradient, values)]
    }
}

/// The mean of this many heads' weights.
#[derive(Debug)]
pub(crate) struct MeanOfHeads(pub usize);

impl Op<1> for MeanOfHeads {
    fn forward(&self, [weights]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let mut means = Matrix::zeros(weights.height(), weights.width() / self.0);
        for (mean, row) in means.rows_mut().zip(weights.rows()) {
            row.chunks_exact(mean.len())
                .for_each(|head| add_scaled(mean, 1.0 / self.0 as f32, head));
        }
        (means, Matrix::default())
    }

    fn backward(
        &self,
        [weights]: [&Matrix; 1],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let mut shares = weights.zeros_like();
        for (row, gradient) in shares.rows_mut().zip(gradient.rows()) {
            row.chunks_exact_mut(gradient.len())
                .for_each(|head| add_scaled(head, 1.0 / self.0 as f32, gradient));
        }
        [shares]
    }
}
