//! Networks that answer yes or no to a sequence (Bravin 2020, section 3.2).

use crate::device::on_device;
use crate::graph::Graph;
use crate::ops::{Beside, CrossEntropy, Gather, LogSoftmax, MaxPool, Relu, Span, spans};
use crate::rnn::Recurrent;
use crate::train::{Noise, Observer, Schedule, Task, by_tokens, train};
use crate::transformer::{Pass, Stack, pack};
use crate::weights::{Bound, Layout, Weights};
use crate::{Cell, Device, Example, Random, Symbol};
use serde::{Deserialize, Serialize};

/// The convolutions look at this many symbols.
const WINDOWS: std::ops::Range<usize> = 2..7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoder {
    /// Two bidirectional layers.
    Gru,
    Cnn,
    /// Convolutions, pooled in pairs, under one bidirectional layer.
    CnnRnn,
    Transformer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassifierShape {
    pub encoder: Encoder,
    /// A transformer has its own width instead.
    pub embedding: usize,
    /// For each size of window.
    pub filters: usize,
    /// For each direction of a recurrent layer.
    pub units: usize,
    pub stack: Stack,
    /// The layer before the answer.
    pub hidden: usize,
}

impl ClassifierShape {
    fn layout(&self, symbols: usize) -> Layout {
        let mut layout = Layout::default();
        let (filtered, both) = (WINDOWS.len() * self.filters, 2 * self.units);
        let (embedding, recurrent_inputs, features) = match self.encoder {
            Encoder::Gru => (self.embedding, vec![self.embedding, both], both),
            Encoder::Cnn => (self.embedding, vec![], filtered),
            Encoder::CnnRnn => (self.embedding, vec![filtered], both),
            Encoder::Transformer => (self.stack.width, vec![], self.stack.width),
        };
        layout.tensor("embedding", symbols, embedding, 1.0);
        match self.encoder {
            Encoder::Gru => layout.norm("between", both),
            Encoder::Cnn | Encoder::CnnRnn => WINDOWS.for_each(|size| {
                layout.linear(&format!("convolution.{size}"), size * embedding, self.filters);
            }),
            Encoder::Transformer => self.stack.lay_out(&mut layout, "encoder", &["self"]),
        }
        for (layer, inputs) in recurrent_inputs.into_iter().enumerate() {
            for direction in ["forward", "backward"] {
                layout.linear(&format!("{direction}.{layer}.input"), inputs, 3 * self.units);
                layout.linear(
                    &format!("{direction}.{layer}.recurrent"),
                    self.units,
                    3 * self.units,
                );
            }
        }
        layout.perceptron("answer", [features, self.hidden, 2]);
        layout
    }

    /// The outputs of both directions at each row of `x`.
    fn recur<G: Graph>(
        &self,
        pass: &Pass<G>,
        layer: usize,
        x: &G::Tensor,
        spans: &[Span],
    ) -> [G::Tensor; 2] {
        let rows: Vec<Vec<Symbol>> =
            spans.iter().map(|span| span.clone().map(|row| row as Symbol).collect()).collect();
        [("forward", false), ("backward", true)].map(|(direction, backward)| {
            Recurrent::new(pass.weights, &format!("{direction}.{layer}"), Cell::Gru, self.units, x)
                .read(&rows, backward)
        })
    }

    /// The log-probabilities of no and yes for each sequence.
    fn answer<'a, G: Graph>(
        &self,
        mut pass: Pass<G>,
        sequences: impl Iterator<Item = &'a [Symbol]> + Clone,
    ) -> G::Tensor {
        let (graph, (symbols, rows)) = (&pass.weights.graph, pack(sequences));
        let last_states = |[forward, backward]: [G::Tensor; 2], rows: &[Span]| {
            let forward =
                graph.apply(Gather::rows(rows.iter().map(|rows| rows.end - 1)), [&forward]);
            let backward =
                graph.apply(Gather::rows(rows.iter().map(|rows| rows.start)), [&backward]);
            graph.apply(Beside, [&forward, &backward])
        };
        let features = match self.encoder {
            Encoder::Gru => {
                let first = self.recur(&pass, 0, &pass.embed(&symbols), &rows);
                let x = pass.norm("between", &graph.apply(Beside, first.each_ref()));
                last_states(self.recur(&pass, 1, &x, &rows), &rows)
            }
            Encoder::Cnn => graph.apply(MaxPool(rows.clone()), [&convolve(&pass, &symbols, &rows)]),
            Encoder::CnnRnn => {
                let pairs = rows
                    .iter()
                    .flat_map(|rows| rows.clone().step_by(2).map(|row| row..rows.end.min(row + 2)));
                let x = graph.apply(MaxPool(pairs.collect()), [&convolve(&pass, &symbols, &rows)]);
                let halved = spans(rows.iter().map(|rows| rows.len().div_ceil(2)));
                last_states(self.recur(&pass, 0, &x, &halved), &halved)
            }
            Encoder::Transformer => {
                graph.apply(MaxPool(rows.clone()), [&pass.encode(&self.stack, &symbols, &rows)])
            }
        };
        let features = pass.dropout(features);
        graph.apply(LogSoftmax, [&pass.perceptron("answer", &features)])
    }

    fn probabilities<G: Graph>(&self, weights: &Bound<G>, sequences: &[&[Symbol]]) -> Vec<f32> {
        let batches = sequences.chunks(32).flat_map(|batch| {
            let logs = self.answer(Pass { weights, noise: Noise(None) }, batch.iter().copied());
            Vec::from_iter(weights.graph.read(&logs).rows().map(|logs| logs[1].exp()))
        });
        batches.collect()
    }
}

/// All filters at each symbol. A window that passes its sequence's end repeats the boundary.
fn convolve<G: Graph>(pass: &Pass<G>, symbols: &[Symbol], rows: &[Span]) -> G::Tensor {
    let (graph, mut window) = (&pass.weights.graph, pass.embed(symbols));
    let filtered = WINDOWS.map(|size| {
        let last = rows
            .iter()
            .flat_map(|rows| rows.clone().map(|row| symbols[rows.end.min(row + size) - 1]));
        window = graph.apply(Beside, [&window, &pass.embed(&last.collect::<Vec<_>>())]);
        pass.linear("convolution", &size.to_string(), &window)
    });
    let all = filtered.reduce(|left, right| graph.apply(Beside, [&left, &right]));
    graph.apply(Relu, [&all.expect("there are windows")])
}

struct Training<'a> {
    shape: ClassifierShape,
    symbols: usize,
    train: &'a [Example],
    dev: &'a [Example],
}

impl Task for Training<'_> {
    fn layout(&self) -> Layout {
        self.shape.layout(self.symbols)
    }

    fn batches(&self, size: usize, random: &mut Random) -> Vec<Vec<usize>> {
        by_tokens(self.train, size, random)
    }

    fn loss<G: Graph>(
        &self,
        weights: &Bound<G>,
        batch: &[usize],
        smoothing: f32,
        noise: Noise,
    ) -> G::Tensor {
        let pass = Pass { weights, noise };
        let logs = self.shape.answer(pass, batch.iter().map(|&at| &self.train[at].source[..]));
        let targets = batch.iter().map(|&at| self.train[at].target[0] as usize).collect();
        weights.graph.apply(CrossEntropy { targets, smoothing }, [&logs])
    }

    fn accuracy<G: Graph>(&self, weights: &Bound<G>) -> f32 {
        let sources: Vec<_> = self.dev.iter().map(|example| &example.source[..]).collect();
        let answers = self.shape.probabilities(weights, &sources).into_iter().zip(self.dev);
        let right = answers.filter(|(yes, example)| Symbol::from(*yes >= 0.5) == example.target[0]);
        right.count() as f32 / self.dev.len().max(1) as f32
    }
}

/// A trained classifier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    shape: ClassifierShape,
    weights: Weights,
}

impl Classifier {
    /// [`Self::fits`] tells whether the weights are those of the shape.
    pub fn new(shape: ClassifierShape, weights: Weights) -> Self {
        Self { shape, weights }
    }

    /// As [`crate::Transformer::train`]. Each target is `[1]` for yes or `[0]` for no.
    pub fn train(
        shape: ClassifierShape,
        symbols: usize,
        [examples, dev]: [&[Example]; 2],
        schedule: &Schedule,
        seed: u64,
        device: Device,
        observer: &mut dyn Observer,
    ) -> std::io::Result<Self> {
        let task = Training { shape, symbols, train: examples, dev };
        Ok(Self { shape, weights: train(&task, schedule, seed, device, observer)? })
    }

    /// Whether a network that was read from a file is whole, and has this shape and these symbols.
    pub fn fits(&self, shape: ClassifierShape, symbols: usize) -> bool {
        self.shape == shape && shape.layout(symbols).fits(&self.weights)
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// The probability of yes for each sequence.
    pub fn probabilities(&self, sequences: &[&[Symbol]], device: Device) -> Vec<f32> {
        on_device!(device, |_, graph| {
            self.shape.probabilities(&Bound::constant(&graph, &self.weights), sequences)
        })
    }
}
