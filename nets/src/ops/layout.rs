//! Operations that only move values.

use super::{Op, Sums};
use crate::matrix::{Matrix, add_scaled};
use std::ops::Range;

/// The rows with these numbers.
#[derive(Debug)]
pub(crate) struct Gather(pub Vec<usize>);

impl Gather {
    pub fn rows(rows: impl IntoIterator<Item = usize>) -> Self {
        Self(rows.into_iter().collect())
    }
}

impl Op<1> for Gather {
    fn forward(&self, [table]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let mut values = Vec::with_capacity(self.0.len() * table.width());
        self.0.iter().for_each(|&row| values.extend_from_slice(table.row(row)));
        (Matrix::new(self.0.len(), table.width(), values), Matrix::default())
    }

    fn backward(
        &self,
        [table]: [&Matrix; 1],
        _: &Matrix,
        gradient: &Matrix,
        [sums]: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let mut sums = sums.take().unwrap_or_else(|| table.zeros_like());
        let values = sums.values_mut();
        for (&row, gradient) in self.0.iter().zip(gradient.rows()) {
            add_scaled(&mut values[row * table.width()..], 1.0, gradient);
        }
        [sums]
    }
}

/// A range of columns.
#[derive(Debug)]
pub(crate) struct Columns(pub Range<usize>);

impl Op<1> for Columns {
    fn forward(&self, [x]: [&Matrix; 1]) -> (Matrix, Matrix) {
        let mut values = Vec::with_capacity(x.height() * self.0.len());
        x.rows().for_each(|row| values.extend_from_slice(&row[self.0.clone()]));
        (Matrix::new(x.height(), self.0.len(), values), Matrix::default())
    }

    fn backward(
        &self,
        [x]: [&Matrix; 1],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<1>,
    ) -> [Matrix; 1] {
        let mut padded = x.zeros_like();
        for (row, gradient) in padded.rows_mut().zip(gradient.rows()) {
            row[self.0.clone()].copy_from_slice(gradient);
        }
        [padded]
    }
}

/// Two matrices side by side.
#[derive(Debug)]
pub(crate) struct Beside;

impl Op<2> for Beside {
    fn forward(&self, [left, right]: [&Matrix; 2]) -> (Matrix, Matrix) {
        let width = left.width() + right.width();
        let mut values = Vec::with_capacity(left.height() * width);
        for (left, right) in left.rows().zip(right.rows()) {
            values.extend_from_slice(left);
            values.extend_from_slice(right);
        }
        (Matrix::new(left.height(), width, values), Matrix::default())
    }

    fn backward(
        &self,
        [left, _]: [&Matrix; 2],
        _: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<2>,
    ) -> [Matrix; 2] {
        [0..left.width(), left.width()..gradient.width()]
            .map(|part| Columns(part).forward([gradient]).0)
    }
}

/// For each row of the second input, a span of the first with that row after it.
#[derive(Debug)]
pub(crate) struct Append(pub Vec<Range<usize>>);

impl Append {
    /// The same, from the first input above the second.
    pub fn as_gather(&self, height: usize) -> Gather {
        Gather::rows(self.0.iter().zip(height..).flat_map(|(span, row)| span.clone().chain([row])))
    }
}

impl Op<2> for Append {
    fn forward(&self, [old, new]: [&Matrix; 2]) -> (Matrix, Matrix) {
        let (height, width) = (self.0.iter().map(|span| span.len() + 1).sum(), new.width());
        let mut values = Vec::with_capacity(height * width);
        for (span, row) in self.0.iter().zip(new.rows()) {
            values.extend_from_slice(&old.values()[span.start * width..span.end * width]);
            values.extend_from_slice(row);
        }
        (Matrix::new(height, width, values), Matrix::default())
    }

    fn backward(
        &self,
        inputs: [&Matrix; 2],
        kept: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<2>,
    ) -> [Matrix; 2] {
        let both = Matrix::stack(inputs);
        let gather = self.as_gather(inputs[0].height());
        let [of_both] = gather.backward([&both], kept, gradient, &mut [None]);
        [0..inputs[0].height(), inputs[0].height()..both.height()].map(|rows| of_both.part(rows))
    }
}
