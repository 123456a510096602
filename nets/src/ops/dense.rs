//! What follows a linear layer, value by value.

use super::{Op, Sums};
use crate::Random;
use crate::matrix::{Matrix, tanh, vectorized};
use rand::Rng;

fn combine(a: &Matrix, b: &Matrix, function: impl Fn(f32, f32) -> f32) -> Matrix {
    let cells = a.values().iter().zip(b.values());
    Matrix::new(a.height(), a.width(), cells.map(|(&a, &b)| function(a, b)).collect())
}

#[derive(Debug)]
pub(crate) struct Tanh;

impl Op<1> for Tanh {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let y = combine(x, x, |x, _| tanh(x));
        (y.clone(), y)
    }

    fn backward(
        &self,
        _: [&Matrix; 1],
        y: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        [combine(y, gradient, |y, gradient| (1.0 - y * y) * gradient)]
    }
}

#[derive(Debug)]
pub(crate) struct Relu;

impl Op<1> for Relu {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        (combine(x, x, |x, _| x.max(0.0)), Matrix::default())
    }

    fn backward(
        &self,
        [x]: [&Matrix; 1],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        [combine(x, gradient, |x, gradient| if x > 0.0 { gradient } else { 0.0 })]
    }
}

#[derive(Debug)]
pub(crate) struct Add;

impl Op<2> for Add {
    fn forward(&self, [a, b]: [&Matrix; 2]) -> (Matrix, Matrix) {
        (combine(a, b, |a, b| a + b), Matrix::default())
    }

    fn backward(
        &self,
        _: [&Matrix; 2],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<2>,
    ) -> [Matrix; 2] {
        [gradient.clone(), gradient.clone()]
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

    fn backward(
        &self,
        [x]: [&Matrix; 1],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let mut values = Vec::with_capacity(x.values().len());
        for (row, gradient) in x.rows().zip(gradient.rows()) {
            let pairs = || row.iter().zip(&row[gradient.len()..]).zip(gradient);
            values.extend(pairs().map(|((a, b), &gradient)| if a >= b { gradient } else { 0.0 }));
            values.extend(pairs().map(|((a, b), &gradient)| if a >= b { 0.0 } else { gradient }));
        }
        [Matrix::new(x.height(), x.width(), values)]
    }
}

/// Zeroes values at a rate, and scales up the others. The mask comes from its own seed, so
/// networks that train side by side stay reproducible.
#[derive(Debug)]
pub(crate) struct Dropout {
    rate: f32,
    seed: u32,
}

vectorized! {
    fn draw(dropout: &Dropout, count: usize) -> Vec<f32> {
        let (limit, scale) = ((dropout.rate * u32::MAX as f32) as u32, 1.0 / (1.0 - dropout.rate));
        let mut mask = vec![0.0; count];
        for (at, factor) in mask.iter_mut().enumerate() {
            // MurmurHash3's finalizer makes each place's number a random one.
            let mut bits = dropout.seed.wrapping_add((at as u32).wrapping_mul(0x9e37_79b9));
            bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
            bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
            *factor = if bits < limit { 0.0 } else { scale };
        }
        mask
    }
}

impl Dropout {
    pub fn new(rate: f32, random: &mut Random) -> Self {
        Self { rate, seed: random.random() }
    }

    pub fn mask(&self, rows: usize, columns: usize) -> Matrix {
        Matrix::new(rows, columns, draw(self, rows * columns))
    }
}

impl Op<1> for Dropout {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let mask = self.mask(x.height(), x.width());
        (combine(x, &mask, |x, mask| x * mask), mask)
    }

    fn backward(
        &self,
        _: [&Matrix; 1],
        mask: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        [combine(gradient, mask, |gradient, mask| gradient * mask)]
    }
}

/// Multiplies by a number.
#[derive(Debug)]
pub(crate) struct Scale(pub f32);

impl Op<1> for Scale {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        (combine(x, x, |x, _| self.0 * x), Matrix::default())
    }

    fn backward(
        &self,
        _: [&Matrix; 1],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        [self.forward([gradient]).0]
    }
}
