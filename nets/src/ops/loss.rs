//! From scores to probabilities and losses.

use super::{Op, Sums};
use crate::matrix::{Matrix, exp, softmax, sum, vectorized};

#[derive(Debug)]
pub(crate) struct LogSoftmax;

vectorized! {
    fn log_softmax(scores: &Matrix) -> Matrix {
        let mut logs = scores.clone();
        for (logs, scores) in logs.rows_mut().zip(scores.rows()) {
            let divisor = softmax(logs);
            logs.iter_mut().zip(scores).for_each(|(log, score)| *log = score - divisor);
        }
        logs
    }
}

impl Op<1> for LogSoftmax {
    fn forward(&self, [scores]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let logs = log_softmax(scores);
        (logs.clone(), logs)
    }

    fn backward(
        &self,
        _: [&Matrix; 1],
        logs: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let mut of_scores = gradient.clone();
        for (row, logs) in of_scores.rows_mut().zip(logs.rows()) {
            let total = sum(row);
            row.iter_mut().zip(logs).for_each(|(gradient, &log)| *gradient -= total * exp(log));
        }
        [of_scores]
    }
}

/// The mean cross-entropy of log-probabilities, with a share of each target spread over all.
#[derive(Debug)]
pub(crate) struct CrossEntropy {
    pub targets: Vec<usize>,
    pub smoothing: f32,
}

impl CrossEntropy {
    /// The loss is linear in the log-probabilities, with these factors.
    pub fn factors(&self, classes: usize) -> Matrix {
        let (rows, scale) = (self.targets.len(), -1.0 / self.targets.len() as f32);
        let mut factors = vec![scale * self.smoothing / classes as f32; rows * classes];
        for (row, target) in self.targets.iter().enumerate() {
            factors[row * classes + target] += scale * (1.0 - self.smoothing);
        }
        Matrix::new(rows, classes, factors)
    }
}

impl Op<1> for CrossEntropy {
    fn forward(&self, [logs]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let factors = self.factors(logs.width());
        (Matrix::new(1, 1, vec![crate::matrix::dot(factors.values(), logs.values())]), factors)
    }

    fn backward(
        &self,
        _: [&Matrix; 1],
        factors: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let (mut of_logs, scale) = (factors.clone(), gradient.values()[0]);
        of_logs.values_mut().iter_mut().for_each(|factor| *factor *= scale);
        [of_logs]
    }
}
