//! Attention over sequences that lie one after another in a matrix, without padding.

use super::{Op, Sums};
use crate::matrix::{Matrix, add_scaled, blend, dot, exp, softmax, vectorized};
use std::sync::{Arc, OnceLock};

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
pub(crate) struct AdditiveAttention {
    pub spans: Vec<Span>,
    pub key_powers: KeyPowers,
}

/// `e^2k` for each value of the keys. With that and `e^2q`, `tanh(q + k)` takes one division.
/// `q` and `k` are each cut off at ±40.
/// Clones must be used with the same keys.
pub(crate) type KeyPowers = Arc<OnceLock<Matrix>>;

vectorized! {
    fn powers(x: &Matrix) -> Matrix {
        let mut powers = x.clone();
        powers.values_mut().iter_mut().for_each(|x| *x = exp(2.0 * *x));
        powers
    }
}

#[inline(always)]
fn activate(hidden: &mut [f32], query: &[f32], key: &[f32]) {
    for ((hidden, query), key) in hidden.iter_mut().zip(query).zip(key) {
        *hidden = 1.0 - 2.0 / (1.0 + query * key);
    }
}

vectorized! {
    fn attend(spans: &[Span], inputs: [&Matrix; 4], weights: &mut Matrix) -> Matrix {
        let [queries, keys, values, scorer] = inputs;
        let (mut hidden, width) = (vec![0.0; keys.width()], values.width());
        let mut contexts = Vec::with_capacity(spans.len() * width);
        for ((span, query), weights) in spans.iter().zip(queries.rows()).zip(weights.rows_mut()) {
            let weights = &mut weights[..span.len()];
            for (weight, row) in weights.iter_mut().zip(span.clone()) {
                activate(&mut hidden, query, keys.row(row));
                *weight = dot(&hidden, scorer.values());
            }
            softmax(weights);
            blend::<32>(&mut contexts, weights, &values.values()[span.start * width..], [width; 2]);
        }
        Matrix::new(spans.len(), width, contexts)
    }
}

vectorized! {
    fn attend_backward(spans: &[Span], inputs: [&Matrix; 4], weights: &Matrix, gradient: &Matrix, gradients: &mut [Matrix; 4]) {
        let [queries, keys, values, scorer] = inputs;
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
    }
}

impl AdditiveAttention {
    pub fn longest(&self) -> usize {
        self.spans.iter().map(Span::len).max().unwrap_or(1)
    }
}

impl Op<4> for AdditiveAttention {
    fn forward(&self, [queries, keys, values, scorer]: [&Matrix; 4]) -> (Matrix, Matrix) {
        let inputs =
            [&powers(queries), self.key_powers.get_or_init(|| powers(keys)), values, scorer];
        let mut weights = Matrix::zeros(self.spans.len(), self.longest());
        (attend(&self.spans, inputs, &mut weights), weights)
    }

    fn backward(
        &self,
        inputs @ [queries, keys, values, scorer]: [&Matrix; 4],
        weights: &Matrix,
        gradient: &Matrix,
        sums: &mut Sums<4>,
    ) -> [Matrix; 4] {
        let mut gradients =
            std::array::from_fn(|at| sums[at].take().unwrap_or_else(|| inputs[at].zeros_like()));
        let inputs =
            [&powers(queries), self.key_powers.get_or_init(|| powers(keys)), values, scorer];
        attend_backward(&self.spans, inputs, weights, gradient, &mut gradients);
        gradients
    }
}
