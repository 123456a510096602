//! A pretrained masked language model: BERT (Devlin et al. 2019) or DistilBERT (Sanh et al. 2019).
//!
//! Sequences lie one after another without padding, and each row names the rows
//! that it attends to. So several words can be tried in one gap, while their sentence is read once.

mod checkpoint;
#[cfg(any(test, feature = "gpu"))]
mod portable;
#[cfg(test)]
mod tests;

pub use checkpoint::{Architecture, BertConfig};

use crate::matrix::{Matrix, add_scaled, dot, exp, log_sum_exp, softmax, sum, vectorized};
use crate::ops::{Gather, Op};
use crate::product::{Left, Right, product};
use crate::{Device, Symbol};
use std::ops::Range;

/// A subword of the input.
#[derive(Clone, Debug)]
pub struct Row {
    pub symbol: Symbol,
    /// Its position in its sentence.
    pub place: usize,
    /// The rows that it attends to, at least one.
    pub sees: [Range<usize>; 3],
}

struct Linear {
    weights: Right,
    bias: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output, as in PyTorch.
    fn new(weights: &Matrix, bias: Vec<f32>) -> Self {
        Self { weights: Right::rows(weights), bias }
    }

    fn apply(&self, x: &Matrix) -> Matrix {
        product(&Left::rows(x), &self.weights, &self.bias)
    }
}

struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

struct Block {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
}

pub struct Bert {
    heads: usize,
    /// Also the weights of the prediction, unless that has its own.
    embeddings: Linear,
    positions: Matrix,
    embedding_norm: Norm,
    blocks: Vec<Block>,
    transform: Linear,
    transform_norm: Norm,
    untied: Option<Linear>,
    /// A copy, from its first use there.
    #[cfg(feature = "gpu")]
    on_gpu: std::sync::OnceLock<portable::Bert<crate::gpu::Backend>>,
}

vectorized! {
    fn normalize(x: Matrix, norm: &Norm) -> Matrix {
        let mut x = x;
        for row in x.rows_mut() {
            let mean = sum(row) / row.len() as f32;
            row.iter_mut().for_each(|x| *x -= mean);
            let factor = (dot(row, row) / row.len() as f32 + norm.epsilon).sqrt().recip();
            let cells = row.iter_mut().zip(&norm.gain).zip(&norm.bias);
            cells.for_each(|((x, gain), bias)| *x = *x * factor * gain + bias);
        }
        x
    }
}

vectorized! {
    fn gelu(x: Matrix) -> Matrix {
        let mut x = x;
        for x in x.values_mut() {
            // The normal distribution's tail, by Abramowitz and Stegun's formula 7.1.26.
            let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
            let series = 0.254_829_6 + t * (-0.284_496_74 + t * (1.421_413_7 + t * (-1.453_152 + t * 1.061_405_4)));
            *x = x.max(0.0) - x.abs() * 0.5 * t * series * exp(-0.5 * *x * *x);
        }
        x
    }
}

vectorized! {
    fn attend(heads: usize, rows: &[&Row], queries: &Matrix, keys: &Matrix, values: &Matrix) -> Matrix {
        let (size, mut blended, mut weights) = (keys.width() / heads, queries.zeros_like(), Vec::new());
        for ((row, query), blend) in rows.iter().zip(queries.rows()).zip(blended.rows_mut()) {
            let seen = Vec::from_iter(row.sees.iter().flat_map(Range::clone));
            weights.resize(seen.len(), 0.0);
            for head in (0..heads).map(|head| head * size..(head + 1) * size) {
                for (weight, &at) in weights.iter_mut().zip(&seen) {
                    *weight = dot(&query[head.clone()], &keys.row(at)[head.clone()]) / (size as f32).sqrt();
                }
                softmax(&mut weights);
                for (&weight, &at) in weights.iter().zip(&seen) {
                    add_scaled(&mut blend[head.clone()], weight, &values.row(at)[head.clone()]);
                }
            }
        }
        blended
    }
}

vectorized! {
    fn log_odds(scores: &mut [f32], symbol: usize) -> f32 {
        let own = std::mem::replace(&mut scores[symbol], f32::MIN);
        let others = log_sum_exp(scores);
        scores[symbol] = own;
        own - others
    }
}

fn residual(mut change: Matrix, x: &Matrix, norm: &Norm) -> Matrix {
    add_scaled(change.values_mut(), 1.0, x.values());
    normalize(change, norm)
}

impl Bert {
    /// The size of its vocabulary.
    pub fn symbols(&self) -> usize {
        self.embeddings.weights.lines()
    }

    /// The size of a state.
    pub fn width(&self) -> usize {
        self.positions.width()
    }

    /// The most subwords of a sentence.
    pub fn places(&self) -> usize {
        self.positions.height()
    }

    /// The last layer's states of the `wanted` rows: `[wanted, width]`.
    pub fn encode(&self, rows: &[Row], wanted: &[usize], device: Device) -> Matrix {
        match device.usable() {
            Device::Cpu => self.encode_directly(rows, wanted),
            #[cfg(feature = "gpu")]
            Device::Gpu => self.on_gpu.get_or_init(|| self.into()).encode(rows, wanted),
        }
    }

    fn encode_directly(&self, rows: &[Row], wanted: &[usize]) -> Matrix {
        let embedded = rows.iter().flat_map(|row| {
            let position = self.positions.row(row.place);
            self.embeddings.weights.line(row.symbol as usize).zip(position).map(|(a, b)| a + b)
        });
        let embedded = Matrix::new(rows.len(), self.width(), embedded.collect());
        let (mut x, mut asking) = (normalize(embedded, &self.embedding_norm), Vec::from_iter(rows));
        for (layer, block) in self.blocks.iter().enumerate() {
            let (keys, values) = (block.key.apply(&x), block.value.apply(&x));
            if layer + 1 == self.blocks.len() {
                x = Gather(wanted.into()).forward([&x]).0;
                asking = wanted.iter().map(|&at| &rows[at]).collect();
            }
            let blended = attend(self.heads, &asking, &block.query.apply(&x), &keys, &values);
            x = residual(block.output.apply(&blended), &x, &block.attention_norm);
            let change = block.narrow.apply(&gelu(block.widen.apply(&x)));
            x = residual(change, &x, &block.output_norm);
        }
        x
    }

    /// For each state, the log-odds of some symbols against all others.
    pub fn predict(&self, states: &Matrix, asked: &[Vec<Symbol>], device: Device) -> Vec<Vec<f32>> {
        // The scores of a whole vocabulary are large, so only some rows have them at a time.
        const ROWS: usize = 96;
        let parts = asked.chunks(ROWS).zip((0..).step_by(ROWS)).flat_map(|(asked, first)| {
            let states = states.part(first..first + asked.len());
            match device.usable() {
                Device::Cpu => self.predict_directly(&states, asked),
                #[cfg(feature = "gpu")]
                Device::Gpu => self.on_gpu.get_or_init(|| self.into()).predict(&states, asked),
            }
        });
        parts.collect()
    }

    fn predict_directly(&self, states: &Matrix, asked: &[Vec<Symbol>]) -> Vec<Vec<f32>> {
        let x = normalize(gelu(self.transform.apply(states)), &self.transform_norm);
        let mut scores = self.untied.as_ref().unwrap_or(&self.embeddings).apply(&x);
        let odds = scores.rows_mut().zip(asked).map(|(scores, symbols)| {
            symbols.iter().map(|&symbol| log_odds(scores, symbol as usize)).collect()
        });
        odds.collect()
    }
}
