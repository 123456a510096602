//! The pointer-generator's output and its coverage loss (See et al. 2017).

use super::{Op, Span, Sums};
use crate::Symbol;
use crate::matrix::{Matrix, add_scaled, dot, exp, ln, sigmoid, vectorized};
use std::sync::Arc;

/// Log-probabilities of generating or copying each symbol. The inputs are the generator's scores,
/// the attention on the source, and the logit of generating.
#[derive(Debug)]
pub(crate) struct Point {
    pub symbols: Arc<[Symbol]>,
    /// For each row, its source among the symbols.
    pub spans: Arc<[Span]>,
}

impl Point {
    /// Keeps the logarithm finite.
    pub const EPSILON: f32 = 1e-11;
}

vectorized! {
    fn generate(scores: &Matrix) -> Matrix {
        let mut generated = scores.clone();
        for row in generated.rows_mut() {
            crate::matrix::softmax(row);
        }
        generated
    }
}

vectorized! {
    fn mix(point: &Point, inputs: [&Matrix; 3]) -> Matrix {
        let [generated, attention, gates] = inputs;
        let mut logs = Vec::with_capacity(generated.values().len());
        for (at, &gate) in gates.values().iter().enumerate() {
            let [generating, copying] = [sigmoid(gate), sigmoid(-gate)];
            logs.extend(generated.row(at).iter().map(|share| generating * share));
            let row = &mut logs[at * generated.width()..];
            for (&symbol, weight) in point.symbols[point.spans[at].clone()].iter().zip(attention.row(at)) {
                row[symbol as usize] += copying * weight;
            }
            row.iter_mut().for_each(|share| *share = ln(*share + Point::EPSILON));
        }
        Matrix::new(generated.height(), generated.width(), logs)
    }
}

impl Op<3> for Point {
    /// Keeps the generator's probabilities.
    fn forward(&self, [scores, attention, gates]: [&Matrix; 3]) -> (Matrix, Matrix) {
        let generated = generate(scores);
        (mix(self, [&generated, attention, gates]), generated)
    }

    fn backward(
        &self,
        [_, attention, gates]: [&Matrix; 3],
        kept: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<3>,
    ) -> [Matrix; 3] {
        let (mut of_scores, mut of_attention, mut of_gates) =
            (gradient.clone(), attention.zeros_like(), gates.zeros_like());
        let logs = mix(self, [kept, attention, gates]);
        for (at, (row, of_attention)) in
            of_scores.rows_mut().zip(of_attention.rows_mut()).enumerate()
        {
            let [generating, copying] = [1.0, -1.0].map(|sign| sigmoid(sign * gates.values()[at]));
            let generated = kept.row(at);
            row.iter_mut().zip(logs.row(at)).for_each(|(gradient, &log)| *gradient *= exp(-log));
            let (of_generating, mut of_copying) = (dot(row, generated), 0.0);
            let source = self.symbols[self.spans[at].clone()].iter().zip(attention.row(at));
            for (of_weight, (&symbol, weight)) in of_attention.iter_mut().zip(source) {
                *of_weight = copying * row[symbol as usize];
                of_copying += weight * row[symbol as usize];
            }
            of_gates.values_mut()[at] = generating * copying * (of_generating - of_copying);
            for (gradient, share) in row.iter_mut().zip(generated) {
                // Subnormal numbers would slow the matrix products down.
                let value = generating * share * (*gradient - of_generating);
                *gradient = if value.abs() < 1e-20 { 0.0 } else { value };
            }
        }
        [of_scores, of_attention, of_gates]
    }
}

/// The mean attention that a step pays where earlier steps of its output have paid it already.
#[derive(Debug)]
pub(crate) struct Coverage {
    /// The rows of each output.
    pub outputs: Vec<Span>,
    pub weight: f32,
}

impl Coverage {
    /// Between the kinks of the minimum, the loss is linear in the attention, with these factors.
    fn factors(&self, attention: &Matrix) -> Matrix {
        let (width, share) = (attention.width(), self.weight / attention.height() as f32);
        let (values, mut factors) = (attention.values(), vec![0.0; attention.values().len()]);
        for (rows, column) in
            self.outputs.iter().flat_map(|rows| (0..width).map(move |at| (rows, at)))
        {
            let cells = rows.clone().map(|row| row * width + column);
            let (mut covered, mut later) = (0.0, 0.0);
            for cell in cells.clone() {
                factors[cell] = f32::from(values[cell] < covered);
                covered += values[cell];
            }
            for cell in cells.rev() {
                (factors[cell], later) =
                    (share * (factors[cell] + later), later + 1.0 - factors[cell]);
            }
        }
        Matrix::new(attention.height(), width, factors)
    }
}

impl Op<1> for Coverage {
    fn forward(&self, [attention]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let factors = self.factors(attention);
        (Matrix::new(1, 1, vec![dot(factors.values(), attention.values())]), factors)
    }

    fn backward(
        &self,
        _: [&Matrix; 1],
        factors: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let mut of_attention = factors.zeros_like();
        add_scaled(of_attention.values_mut(), gradient.values()[0], factors.values());
        [of_attention]
    }
}
