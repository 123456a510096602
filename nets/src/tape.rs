//! Training on the CPU: the kernels are recorded as they run, and replayed backwards.
//!
//! A recurrent layer uses its weight at every step, on few rows. So the tape collects those rows,
//! and computes the weight's gradient as one product.

use crate::graph::{Differentiable, Direct, Graph, Slot};
use crate::matrix::{Matrix, add_scaled, dot, sum, vectorized};
use crate::ops::{Op, spans};
use crate::optimizer::{Update, update};
use crate::product::{Left, Right, product};
use std::cell::RefCell;
use std::rc::Rc;

/// Takes the gradient of a tensor, and adds to those of the tensors that it was made from.
type Backward = Box<dyn FnOnce(Matrix, &mut [Gradient])>;

/// Has an entry for each tensor that depends on a parameter. A parameter's is `None`.
#[derive(Clone, Default)]
pub(crate) struct Tape(Rc<RefCell<Vec<Option<Backward>>>>);

#[derive(Clone)]
pub(crate) struct Tensor {
    values: Matrix,
    entry: Option<usize>,
}

pub(crate) struct Weight {
    entry: Option<usize>,
    forward: Right,
    backward: Rc<Right>,
}

#[derive(Default)]
struct Gradient {
    sum: Option<Matrix>,
    /// For each product with this weight, the input and the gradient of the output.
    products: Vec<[Matrix; 2]>,
}

vectorized! {
    fn add_rows(sum: &mut [f32], rows: &Matrix) {
        for row in rows.values().chunks_exact(sum.len()) {
            add_scaled(sum, 1.0, row);
        }
    }
}

impl Gradient {
    fn add(&mut self, more: Matrix) {
        match &mut self.sum {
            Some(sum) => add_rows(sum.values_mut(), &more),
            None => self.sum = Some(more),
        }
    }

    /// Adds a product, with no pass of its own for the sum.
    fn add_product(&mut self, left: &Left, right: &Right) {
        let start = self.sum.take().unwrap_or_else(|| Matrix::zeros(1, right.lines()));
        self.sum = Some(product(left, right, start.values()));
    }

    fn total(mut self) -> Option<Matrix> {
        let products = std::mem::take(&mut self.products);
        if !products.is_empty() {
            let side = |side: usize| products.iter().map(move |sides| &sides[side]);
            self.add_product(&Left::columns(side(0)), &Right::columns(side(1)));
        }
        self.sum
    }
}

impl Tape {
    fn record(&self, values: Matrix, backward: Option<Backward>) -> Tensor {
        let mut entries = self.0.borrow_mut();
        entries.push(backward);
        Tensor { values, entry: Some(entries.len() - 1) }
    }
}

impl Graph for Tape {
    type Tensor = Tensor;
    type Weight = Weight;

    fn constant(&self, values: &Matrix) -> Tensor {
        Tensor { values: values.clone(), entry: None }
    }

    fn read(&self, tensor: &Tensor) -> Matrix {
        tensor.values.clone()
    }

    fn apply<const N: usize>(&self, op: impl Op<N>, inputs: [&Tensor; N]) -> Tensor {
        let (entries, inputs) = (inputs.map(|it| it.entry), inputs.map(|it| it.values.clone()));
        let (output, kept) = op.forward(inputs.each_ref());
        let backward = move |gradient: Matrix, all: &mut [Gradient]| {
            let mut sums = entries.map(|entry| all[entry?].sum.take());
            let gradients = op.backward(inputs.each_ref(), &kept, &gradient, &mut sums);
            drop(gradient);
            for ((entry, sum), gradient) in entries.into_iter().zip(sums).zip(gradients) {
                if let Some(entry) = entry {
                    sum.into_iter().chain([gradient]).for_each(|part| all[entry].add(part));
                }
            }
        };
        self.record(output, Some(Box::new(backward)))
    }

    fn stack(&self, parts: &[Tensor]) -> Tensor {
        let rows = spans(parts.iter().map(|part| part.values.height()));
        let entries = Vec::from_iter(parts.iter().map(|part| part.entry));
        let backward = move |gradient: Matrix, all: &mut [Gradient]| {
            for (entry, rows) in entries.into_iter().zip(rows) {
                if let Some(entry) = entry {
                    all[entry].add(gradient.part(rows));
                }
            }
        };
        self.record(Matrix::stack(parts.iter().map(|part| &part.values)), Some(Box::new(backward)))
    }

    fn weight(&self, Tensor { values, entry }: &Tensor) -> Weight {
        Weight {
            entry: *entry,
            forward: Direct.weight(values),
            backward: Right::rows(values).into(),
        }
    }

    fn linear(&self, x: &Tensor, weight: &Weight, sum: &Tensor) -> Tensor {
        let output = Direct.linear(&x.values, &weight.forward, &sum.values);
        let (x, of_weight, turned) = (x.clone(), weight.entry, weight.backward.clone());
        let (of_sum, is_bias) = (sum.entry, sum.values.height() == 1);
        let backward = move |gradient: Matrix, all: &mut [Gradient]| {
            if let Some(entry) = x.entry {
                all[entry].add_product(&Left::rows(&gradient), &turned);
            }
            match of_sum.map(|entry| &mut all[entry]) {
                Some(Gradient { sum, .. }) if is_bias => {
                    let sum = sum.get_or_insert_with(|| Matrix::zeros(1, gradient.width()));
                    add_rows(sum.values_mut(), &gradient);
                }
                Some(of_sum) => of_sum.add(gradient.clone()),
                None => {}
            }
            if let Some(entry) = of_weight {
                all[entry].products.push([x.values, gradient]);
            }
        };
        self.record(output, Some(Box::new(backward)))
    }
}

vectorized! {
    fn squares(values: &[f32]) -> f32 {
        dot(values, values)
    }
}

impl Differentiable for Tape {
    type Value = Matrix;

    fn upload(&self, values: &Matrix) -> Matrix {
        values.clone()
    }

    fn download(&self, value: &Matrix) -> Matrix {
        value.clone()
    }

    fn parameter(&self, value: &Matrix) -> Tensor {
        self.record(value.clone(), None)
    }

    fn gradients(&self, loss: Tensor, parameters: Vec<Tensor>) -> (Matrix, Vec<Option<Matrix>>) {
        let (entries, Tensor { values: mut ones, entry }) = (self.0.take(), loss);
        let total = Matrix::new(1, 1, vec![sum(ones.values())]);
        let mut all = Vec::from_iter(entries.iter().map(|_| Gradient::default()));
        ones.values_mut().fill(1.0);
        all[entry.expect("the loss depends on a parameter")].add(ones);
        for (entry, backward) in entries.into_iter().enumerate().rev() {
            if let Some(backward) = backward
                && let Some(gradient) = std::mem::take(&mut all[entry]).total()
            {
                backward(gradient, &mut all);
            }
        }
        let gradients =
            parameters.into_iter().map(|it| std::mem::take(&mut all[it.entry?]).total());
        (total, gradients.collect())
    }

    fn update(&self, change: Update, slots: &mut [Slot<Self>], gradients: Vec<Option<Matrix>>) {
        let norm = gradients.iter().flatten().map(|it| squares(it.values())).sum::<f32>().sqrt();
        let scale = (change.clip / norm).min(1.0);
        for (slot, gradient) in slots.iter_mut().zip(gradients) {
            if let Some(gradient) = gradient {
                update(change, scale, gradient.values(), slot.each_mut().map(Matrix::values_mut));
            }
        }
    }
}
