//! Layer normalization, and pooling.

use super::{Op, Span, Sums};
use crate::matrix::{Matrix, add_scaled, dot, sum, vectorized};

/// Gives each row mean 0 and variance 1, and then a gain and a bias. The gain is stored less 1.
#[derive(Debug)]
pub(crate) struct LayerNorm;

impl LayerNorm {
    pub const EPSILON: f32 = 1e-6;
}

/// Returns what the row was divided by.
#[inline(always)]
fn standardize(row: &mut [f32]) -> f32 {
    let mean = sum(row) / row.len() as f32;
    row.iter_mut().for_each(|x| *x -= mean);
    let deviation = (dot(row, row) / row.len() as f32 + LayerNorm::EPSILON).sqrt();
    let factor = deviation.recip();
    row.iter_mut().for_each(|x| *x *= factor);
    deviation
}

vectorized! {
    fn normalize(x: &Matrix, gain: &Matrix, bias: &Matrix) -> Matrix {
        let mut y = x.clone();
        for row in y.rows_mut() {
            standardize(row);
            let cells = row.iter_mut().zip(gain.values()).zip(bias.values());
            cells.for_each(|((x, gain), bias)| *x = *x * (1.0 + gain) + bias);
        }
        y
    }
}

impl Op<3> for LayerNorm {
    fn forward(&self, [x, gain, bias]: [&Matrix; 3]) -> (Matrix, Matrix) {
        (normalize(x, gain, bias), Matrix::default())
    }

    fn backward(
        &self,
        [x, gain, bias]: [&Matrix; 3],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<3>,
    ) -> [Matrix; 3] {
        let (mut of_x, mut of_gain, mut of_bias) =
            (x.clone(), gain.zeros_like(), bias.zeros_like());
        let (mut scaled, width) = (vec![0.0; x.width()], x.width() as f32);
        for (row, gradient) in of_x.rows_mut().zip(gradient.rows()) {
            let deviation = standardize(row);
            add_scaled(of_bias.values_mut(), 1.0, gradient);
            of_gain
                .values_mut()
                .iter_mut()
                .zip(&*row)
                .zip(gradient)
                .for_each(|((sum, x), g)| *sum += x * g);
            scaled
                .iter_mut()
                .zip(gain.values())
                .zip(gradient)
                .for_each(|((x, gain), g)| *x = (1.0 + gain) * g);
            let (mean, along) = (sum(&scaled) / width, dot(&scaled, row) / width);
            row.iter_mut().zip(&scaled).for_each(|(x, g)| *x = (g - mean - *x * along) / deviation);
        }
        [of_x, of_gain, of_bias]
    }
}

/// For each span of rows, none of them empty, the greatest value in each column.
#[derive(Debug)]
pub(crate) struct MaxPool(pub Vec<Span>);

impl Op<1> for MaxPool {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let mut tops = Matrix::zeros(self.0.len(), x.width());
        for (top, span) in tops.rows_mut().zip(&self.0) {
            top.fill(f32::MIN);
            span.clone().for_each(|row| {
                top.iter_mut().zip(x.row(row)).for_each(|(top, x)| *top = top.max(*x))
            });
        }
        (tops.clone(), tops)
    }

    fn backward(
        &self,
        [x]: [&Matrix; 1],
        tops: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let (values, width) = (x.values(), x.width());
        let mut of_x = vec![0.0; values.len()];
        for ((span, top), gradient) in self.0.iter().zip(tops.rows()).zip(gradient.rows()) {
            for column in 0..width {
                let mut cells = span.clone().map(|row| row * width + column);
                if let Some(cell) = cells.find(|&cell| values[cell] == top[column]) {
                    of_x[cell] += gradient[column];
                }
            }
        }
        [Matrix::new(x.height(), width, of_x)]
    }
}
