//! The pointer-generator's output and its coverage loss (See et al. 2017).

use super::{Op, Span, Sums};
use crate::Symbol;
use crate::matrix::{Matrix, add_scaled, dot, exp, ln, sigmoid, softmax, vectorized};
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
    fn mix(point: &Point, inputs: [&Matrix; 3]) -> Matrix {
        let [scores, attention, gates] = inputs;
        let (mut logs, mut shares) = (Vec::with_capacity(scores.values().len()), Vec::new());
        for (at, (scores, &gate)) in scores.rows().zip(gates.values()).enumerate() {
            let [generating, copying] = [sigmoid(gate), sigmoid(-gate)];
            scores.clone_into(&mut shares);
            // A symbol that the source lacks needs no logarithm of its own.
            let (shift, least) = (ln(generating) - softmax(&mut shares), ln(Point::EPSILON));
            logs.extend_from_slice(scores);
            let row = &mut logs[at * scores.len()..];
            row.iter_mut().for_each(|log| *log = if *log + shift < least { least } else { *log + shift });
            let source = &point.symbols[point.spans[at].clone()];
            shares.iter_mut().for_each(|share| *share *= generating);
            for (&symbol, weight) in source.iter().zip(attention.row(at)) {
                shares[symbol as usize] += copying * weight;
            }
            for &symbol in source {
                row[symbol as usize] = ln(shares[symbol as usize] + Point::EPSILON);
            }
        }
        Matrix::new(scores.height(), scores.width(), logs)
    }
}

vectorized! {
    fn generate(scores: &Matrix) -> Matrix {
        let mut generated = scores.clone();
        for row in generated.rows_mut() {
            softmax(row);
        }
        generated
    }
}

impl Op<3> for Point {
    fn forward(&self, inputs: [&Matrix; 3]) -> (Matrix, Matrix) {
        let logs = mix(self, inputs);
        (logs.clone(), logs)
    }

    fn backward(
        &self,
        [scores, attention, gates]: [&Matrix; 3],
        logs: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<3>,
    ) -> [Matrix; 3] {
        let (mut of_scores, mut of_attention, mut of_gates) =
            (gradient.clone(), attention.zeros_like(), gates.zeros_like());
        let generated = generate(scores);
        for (at, (row, of_attention)) in
            of_scores.rows_mut().zip(of_attention.rows_mut()).enumerate()
        {
            let [generating, copying] = [1.0, -1.0].map(|sign| sigmoid(sign * gates.values()[at]));
            let generated = generated.row(at);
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
