//! Linear layers and what follows them.

use super::{Op, upload};
use crate::Random;
use crate::matrix::{Matrix, add_scaled, tanh};
use burn_tensor::{Tensor, backend::Backend};
use rand::Rng;
use std::sync::{Arc, OnceLock};

/// `x * weight + bias`. The bias has one row, or one for each row of `x`.
///
/// Clones must be used with the same weight, because they share its transpose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Linear(Arc<OnceLock<Matrix>>);

impl Op<3> for Linear {
    fn forward(&self, [x, weight, bias]: [&Matrix; 3]) -> (Matrix, Matrix) {
        let biases = bias.values().repeat(x.height() / bias.height());
        let mut y = Matrix::new(x.height(), weight.width(), biases);
        y.add_product(x, false, weight);
        (y, Matrix::default())
    }

    fn backward(
        &self,
        [x, weight, bias]: [&Matrix; 3],
        _: &Matrix,
        gradient: &Matrix,
    ) -> [Matrix; 3] {
        let (mut of_x, mut of_weight) = (x.zeros_like(), weight.zeros_like());
        of_x.add_product(gradient, false, self.0.get_or_init(|| weight.transposed()));
        of_weight.add_product(x, true, gradient);
        if bias.height() == gradient.height() {
            return [of_x, of_weight, gradient.clone()];
        }
        let mut of_bias = vec![0.0; bias.width()];
        gradient.rows().for_each(|row| add_scaled(&mut of_bias, 1.0, row));
        [of_x, of_weight, Matrix::new(1, bias.width(), of_bias)]
    }

    fn portable<B: Backend>(&self, [x, weight, bias]: [Tensor<B, 2>; 3]) -> Tensor<B, 2> {
        x.matmul(weight) + bias
    }
}

fn combine(a: &Matrix, b: &Matrix, function: impl Fn(f32, f32) -> f32) -> Matrix {
    let values = a.values().iter().zip(b.values()).map(|(&a, &b)| function(a, b));
    Matrix::new(a.height(), a.width(), values.collect())
}

#[derive(Debug)]
pub(crate) struct Tanh;

impl Op<1> for Tanh {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let y = Matrix::new(x.height(), x.width(), x.values().iter().map(|&x| tanh(x)).collect());
        (y.clone(), y)
    }

    fn backward(&self, _: [&Matrix; 1], y: &Matrix, gradient: &Matrix) -> [Matrix; 1] {
        [combine(y, gradient, |y, gradient| (1.0 - y * y) * gradient)]
    }

    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        x.tanh()
    }
}

#[derive(Debug)]
pub(crate) struct Relu;

impl Op<1> for Relu {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        (combine(x, x, |x, _| x.max(0.0)), Matrix::default())
    }

    fn backward(&self, [x]: [&Matrix; 1], _: &Matrix, gradient: &Matrix) -> [Matrix; 1] {
        [combine(x, gradient, |x, gradient| if x > 0.0 { gradient } else { 0.0 })]
    }

    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        burn_tensor::activation::relu(x)
    }
}

#[derive(Debug)]
pub(crate) struct Add;

impl Op<2> for Add {
    fn forward(&self, [a, b]: [&Matrix; 2]) -> (Matrix, Matrix) {
        (combine(a, b, |a, b| a + b), Matrix::default())
    }

    fn backward(&self, _: [&Matrix; 2], _: &Matrix, gradient: &Matrix) -> [Matrix; 2] {
        [gradient.clone(), gradient.clone()]
    }

    fn portable<B: Backend>(&self, [a, b]: [Tensor<B, 2>; 2]) -> Tensor<B, 2> {
        a + b
    }
}

/// The greater of each column in the left half and its partner in the right half.
#[derive(Debug)]
pub(crate) struct Maxout;

impl Op<1> for Maxout {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let half = x.width() / 2;
        let mut values = Vec::with_capacity(x.height() * half);
        for row in x.rows() {
            values.extend(row.iter().zip(&row[half..]).map(|(a, b)| a.max(*b)));
        }
        (Matrix::new(x.height(), half, values), Matrix::default())
    }

    fn backward(&self, [x]: [&Matrix; 1], _: &Matrix, gradient: &Matrix) -> [Matrix; 1] {
        let mut values = Vec::with_capacity(x.values().len());
        for (row, gradient) in x.rows().zip(gradient.rows()) {
            let pairs = || row.iter().zip(&row[gradient.len()..]).zip(gradient);
            values.extend(pairs().map(|((a, b), &gradient)| if a >= b { gradient } else { 0.0 }));
            values.extend(pairs().map(|((a, b), &gradient)| if a >= b { 0.0 } else { gradient }));
        }
        [Matrix::new(x.height(), x.width(), values)]
    }

    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let half = x.dims()[1] / 2;
        x.clone().narrow(1, 0, half).max_pair(x.narrow(1, half, half))
    }
}

/// Zeroes values at a rate, and scales up the others. The mask comes from its own seed, not from
/// burn's shared generator, so networks that train side by side stay reproducible.
#[derive(Debug)]
pub(crate) struct Dropout {
    rate: f32,
    seed: u64,
}

impl Dropout {
    pub fn new(rate: f32, random: &mut Random) -> Self {
        Self { rate, seed: random.random() }
    }

    fn mask(&self, rows: usize, columns: usize) -> Matrix {
        let mut draws = vec![0u16; rows * columns];
        <Random as rand::SeedableRng>::seed_from_u64(self.seed).fill(draws.as_mut_slice());
        let (limit, scale) = ((self.rate * 65536.0) as u16, 1.0 / (1.0 - self.rate));
        Matrix::new(
            rows,
            columns,
            draws.iter().map(|&draw| if draw < limit { 0.0 } else { scale }).collect(),
        )
    }
}

impl Op<1> for Dropout {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let mask = self.mask(x.height(), x.width());
        (combine(x, &mask, |x, mask| x * mask), mask)
    }

    fn backward(&self, _: [&Matrix; 1], mask: &Matrix, gradient: &Matrix) -> [Matrix; 1] {
        [combine(gradient, mask, |gradient, mask| gradient * mask)]
    }

    fn portable<B: Backend>(&self, [x]: [Tensor<B, 2>; 1]) -> Tensor<B, 2> {
        let [rows, columns] = x.dims();
        let mask = upload(&self.mask(rows, columns), &x.device());
        x * mask
    }
}
