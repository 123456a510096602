//! Attention over sequences that lie one after another in a matrix, without padding.

use super::{Op, indices, upload};
use crate::matrix::{Matrix, add_scaled, dot, softmax, tanh, vectorized};
use burn_tensor::{Tensor, activation, backend::Backend};

/// The rows of one sequence.
pub(crate) type Span = std::ops::Range<usize>;

/// The rows of sequences with these lengths.
pub(crate) fn spans(lengths: impl Iterator<Item = usize>) -> Vec<Span> {
    let mut rows = 0;
    let spans = lengths.map(|length| {
        rows += length;
        rows - length..rows
    });
    spans.collect()
}

/// Bahdanau's attention. The inputs are queries, keys, values and the scoring vector; each query
/// looks at its own span of the keys. The forward pass keeps the attention weights.
#[derive(Debug)]
pub(crate) struct AdditiveAttention(pub Vec<Span>);

#[inline(always)]
fn activate(hidden: &mut [f32], query: &[f32], key: &[f32]) {
    for ((hidden, query), key) in hidden.iter_mut().zip(query).zip(key) {
        *hidden = tanh(query + key);
    }
}

vectorized! {
    fn attend(spans: &[Span], inputs: [&Matrix; 4], contexts: &mut Matrix, weights: &mut Matrix) {
        let [queries, keys, values, scorer] = inputs;
        let mut hidden = vec![0.0; keys.width()];
        let outputs = contexts.rows_mut().zip(weights.rows_mut());
        for ((span, query), (context, weights)) in spans.iter().zip(queries.rows()).zip(outputs) {
            let weights = &mut weights[..span.len()];
            for (weight, row) in weights.iter_mut().zip(span.clone()) {
                activate(&mut hidden, query, keys.row(row));
                *weight = dot(&hidden, scorer.values());
            }
            softmax(weights);
            for (&weight, row) in weights.iter().zip(span.clone()) {
                add_scaled(context, weight, values.row(row));
            }
        }
    }
}

vectorized! {
    fn attend_backward(spans: &[Span], inputs: [&Matrix; 4], weights: &Matrix, gradient: &Matrix) -> [Matrix; 4] {
        let [queries, keys, values, scorer] = inputs;
        let mut gradients = inputs.map(Matrix::zeros_like);
        let [of_queries, of_keys, of_values, of_scorer] = gradients.each_mut().map(Matrix::values_mut);
        let (mut hidden, mut of_weights) = (vec![0.0; keys.width()], vec![0.0; weights.width()]);
        for (at, span) in spans.iter().enumerate() {
            let (weights, gradient) = (&weights.row(at)[..span.len()], gradient.row(at));
            for (of_weight, row) in of_weights.iter_mut().zip(span.clone()) {
                *of_weight = dot(gradient, values.row(row));
            }
            let mean = dot(weights, &of_weights[..span.len()]);
            for ((&weight, of_weight), row) in weights.iter().zip(&of_weights).zip(span.clone()) {
                let of_score = weight * (of_weight - mean);
                add_scaled(&mut of_values[row * values.width()..], weight, gradient);
                activate(&mut hidden, queries.row(at), keys.row(row));
                add_scaled(of_scorer, of_score, &hidden);
                for (hidden, scorer) in hidden.iter_mut().zip(scorer.values()) {
                    *hidden = scorer * (1.0 - *hidden * *hidden);
                }
                add_scaled(&mut of_queries[at * keys.width()..], of_score, &hidden);
                add_scaled(&mut of_keys[row * keys.width()..], of_score, &hidden);
            }
        }
        gradients
    }
}

impl AdditiveAttention {
    fn longest(&self) -> usize {
        self.0.iter().map(Span::len).max().unwrap_or(1)
    }
}

impl Op<4> for AdditiveAttention {
    fn forward(&self, inputs: [&Matrix; 4]) -> (Matrix, Matrix) {
        let mut contexts = Matrix::zeros(self.0.len(), inputs[2].width());
        let mut weights = Matrix::zeros(self.0.len(), self.longest());
        attend(&self.0, inputs, &mut contexts, &mut weights);
        (contexts, weights)
    }

    fn backward(&self, inputs: [&Matrix; 4], weights: &Matrix, gradient: &Matrix) -> [Matrix; 4] {
        attend_backward(&self.0, inputs, weights, gradient)
    }

    fn portable<B: Backend>(
        &self,
        [queries, keys, values, scorer]: [Tensor<B, 2>; 4],
    ) -> Tensor<B, 2> {
        let (batch, length, device) = (self.0.len(), self.longest(), keys.device());
        let places = || {
            self.0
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
        weights.matmul(padded(values)).squeeze_dim(1)
    }
}
