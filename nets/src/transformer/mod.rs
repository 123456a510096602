//! The transformer and its pointer-generator variants (Bravin 2020, section 3.3.3).

mod layers;
#[cfg(test)]
mod tests;

pub(crate) use layers::Pass;
pub use layers::Stack;

use crate::decode::{Best, Decoder, Step};
use crate::device::on_device;
use crate::graph::{Direct, Graph, Inference};
use crate::matrix::sigmoid;
use crate::ops::{
    Add, Append, Beside, Blend, Coverage, CrossEntropy, Heads, LogSoftmax, MeanOfHeads, Point,
    Span, spans,
};
use crate::train::{Noise, Observer, Schedule, Task, by_tokens, train};
use crate::weights::{Bound, Layout, Resident, Weights};
use crate::{BOUNDARY, Device, Example, Matrix, Random, Symbol};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    /// A: it generates every symbol.
    Plain,
    /// B: it may copy one from the source.
    Pointer,
    /// C: as B, but the gate doesn't see the context vector.
    PointerNoContext,
}

/// One half of a pointer-generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Half {
    Pointer,
    Generator,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerShape {
    pub variant: Variant,
    pub stack: Stack,
    /// The hidden layer of the gate between copying and generating.
    pub gate: usize,
    /// The weight of the coverage loss.
    pub coverage: f32,
}

impl TransformerShape {
    fn layout(&self, symbols: usize) -> Layout {
        let (mut layout, width) = (Layout::default(), self.stack.width);
        layout.tensor("embedding", symbols, width, 1.0);
        self.stack.lay_out(&mut layout, "encoder", &["self"]);
        self.stack.lay_out(&mut layout, "decoder", &["self", "source"]);
        layout.linear("generator.output", width, symbols);
        match self.variant {
            Variant::Plain => {}
            Variant::Pointer => layout.perceptron("gate", [3 * width, self.gate, 1]),
            Variant::PointerNoContext => layout.perceptron("gate", [2 * width, self.gate, 1]),
        }
        layout
    }
}

/// Sequences one after another, each with [`BOUNDARY`] at its end.
pub(crate) fn pack<'a>(
    sequences: impl Iterator<Item = &'a [Symbol]> + Clone,
) -> (Arc<[Symbol]>, Vec<Span>) {
    let symbols = sequences.clone().flat_map(|sequence| sequence.iter().copied().chain([BOUNDARY]));
    (symbols.collect(), spans(sequences.map(|sequence| sequence.len() + 1)))
}

/// A network that has read a batch of sources.
struct Reading<G: Graph> {
    shape: TransformerShape,
    only: Option<Half>,
    symbols: Arc<[Symbol]>,
    spans: Vec<Span>,
    /// `[source symbols, width]`
    encoded: G::Tensor,
    /// Each decoder layer's keys and values of the sources.
    memories: Vec<[G::Tensor; 2]>,
}

/// The symbols that a decoder is fed. Each has a source, and the span of its output up to itself.
struct Fed {
    symbols: Vec<Symbol>,
    sources: Vec<usize>,
    pasts: Arc<[Span]>,
}

/// A row for each fed symbol.
struct Prediction<G: Graph> {
    /// The log-probabilities of the next symbol.
    logs: G::Tensor,
    /// The last layer's mean attention on the source.
    attention: G::Tensor,
    /// The logit of generating, if the network may copy.
    gates: Option<G::Tensor>,
}

impl<G: Graph> Reading<G> {
    fn new<'a>(
        shape: TransformerShape,
        pass: &mut Pass<G>,
        sources: impl Iterator<Item = &'a [Symbol]> + Clone,
    ) -> Self {
        let (symbols, spans) = pack(sources);
        let encoded = pass.encode(&shape.stack, &symbols, &spans);
        let memory = |layer| pass.memory(&format!("decoder.{layer}.source"), &encoded);
        let memories = (0..shape.stack.layers).map(memory).collect();
        Self { shape, only: None, symbols, spans, encoded, memories }
    }

    /// `recall` turns a layer's new keys and values into those that the spans refer to.
    fn predict(
        &self,
        pass: &mut Pass<G>,
        fed: &Fed,
        mut recall: impl FnMut(usize, [G::Tensor; 2]) -> [G::Tensor; 2],
    ) -> Prediction<G> {
        let (graph, Stack { heads: count, width, .. }) = (&pass.weights.graph, self.shape.stack);
        let spans: Arc<[Span]> =
            fed.sources.iter().map(|&source| self.spans[source].clone()).collect();
        let [own, source] = [&fed.pasts, &spans].map(|spans| Heads { count, spans: spans.clone() });
        let places: Vec<usize> = fed.pasts.iter().map(|past| past.len() - 1).collect();
        let input = pass.embed_at(&fed.symbols, &places, width);
        let (mut x, mut attention) = (input.clone(), input.clone());
        for (layer, memory) in self.memories.iter().enumerate() {
            let name = format!("decoder.{layer}.self");
            [x, _] = pass.attend(&name, &x, &recall(layer, pass.memory(&name, &x)), &own);
            [x, attention] = pass.attend(&format!("decoder.{layer}.source"), &x, memory, &source);
            x = pass.feed_forward(&format!("decoder.{layer}.feed"), &x);
        }
        let attention = graph.apply(MeanOfHeads(count), [&attention]);
        let scores = pass.linear("generator", "output", &x);
        let gates = match (self.shape.variant, self.only) {
            (Variant::Plain, _) | (_, Some(Half::Generator)) => {
                return Prediction {
                    logs: graph.apply(LogSoftmax, [&scores]),
                    attention,
                    gates: None,
                };
            }
            (_, Some(Half::Pointer)) => {
                graph.constant(&Matrix::new(places.len(), 1, vec![-50.0; places.len()]))
            }
            (Variant::PointerNoContext, None) => {
                pass.perceptron("gate", &graph.apply(Beside, [&input, &x]))
            }
            (Variant::Pointer, None) => {
                let context =
                    graph.apply(Blend(Heads { count: 1, ..source }), [&attention, &self.encoded]);
                pass.perceptron(
                    "gate",
                    &graph.apply(Beside, [&graph.apply(Beside, [&input, &x]), &context]),
                )
            }
        };
        let point = Point { symbols: self.symbols.clone(), spans };
        let logs = graph.apply(point, [&scores, &attention, &gates]);
        Prediction { logs, attention, gates: Some(gates) }
    }
}

/// Feeds the targets. Returns the prediction, the right symbols, and each example's rows.
fn force<G: Graph>(
    shape: TransformerShape,
    mut pass: Pass<G>,
    examples: &[&Example],
) -> (Prediction<G>, Arc<[Symbol]>, Vec<Span>) {
    let reading =
        Reading::new(shape, &mut pass, examples.iter().map(|example| &example.source[..]));
    let (expected, rows) = pack(examples.iter().map(|example| &example.target[..]));
    let fed = Fed {
        symbols: [&[BOUNDARY], &expected[..expected.len() - 1]].concat(),
        sources: rows
            .iter()
            .enumerate()
            .flat_map(|(at, rows)| std::iter::repeat_n(at, rows.len()))
            .collect(),
        pasts: rows.iter().flat_map(|rows| rows.clone().map(|row| rows.start..row + 1)).collect(),
    };
    (reading.predict(&mut pass, &fed, |_, memory| memory), expected, rows)
}

struct Training<'a> {
    shape: TransformerShape,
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
        let (graph, examples) =
            (&weights.graph, Vec::from_iter(batch.iter().map(|&at| &self.train[at])));
        let (Prediction { logs, attention, .. }, expected, outputs) =
            force(self.shape, Pass { weights, noise }, &examples);
        let targets = expected.iter().map(|&symbol| symbol as usize).collect();
        let loss = graph.apply(CrossEntropy { targets, smoothing }, [&logs]);
        if self.shape.coverage == 0.0 {
            return loss;
        }
        graph.apply(
            Add,
            [&loss, &graph.apply(Coverage { outputs, weight: self.shape.coverage }, [&attention])],
        )
    }

    /// Greedy decoding is right exactly when each forced symbol is the most probable one.
    fn accuracy<G: Graph>(&self, weights: &Bound<G>) -> f32 {
        let right = self.dev.chunks(16).map(|examples| {
            let pass = Pass { weights, noise: Noise(None) };
            let (Prediction { logs, .. }, expected, outputs) =
                force(self.shape, pass, &Vec::from_iter(examples));
            let logs = weights.graph.read(&logs);
            let is_best = |row: usize| {
                logs.row(row).iter().all(|&log| log <= logs.row(row)[expected[row] as usize])
            };
            outputs.into_iter().filter(|rows| rows.clone().all(is_best)).count()
        });
        right.sum::<usize>() as f32 / self.dev.len().max(1) as f32
    }
}

/// Keeps the keys and values of the outputs so far, but only for the states of the latest step.
struct Cached<G: Graph> {
    weights: Arc<Bound<G>>,
    symbols: usize,
    reading: Reading<G>,
    /// For each layer; empty before the first step.
    cache: Vec<[G::Tensor; 2]>,
    /// The number of the first of the latest states, and the cache's rows for each of them.
    first: usize,
    pasts: Arc<[Span]>,
}

impl<G: Inference> Decoder for Cached<G> {
    fn advance(&mut self, steps: &[Step], count: usize) -> Best {
        let graph = &self.weights.graph;
        let earlier: Vec<Span> =
            steps.iter().map(|step| self.pasts[step.state - self.first].clone()).collect();
        let fed = Fed {
            symbols: steps.iter().map(|step| step.symbol).collect(),
            sources: steps.iter().map(|step| step.source).collect(),
            pasts: spans(earlier.iter().map(|past| past.len() + 1)).into(),
        };
        let mut cache = Vec::new();
        let recall = |layer: usize, memory: [G::Tensor; 2]| {
            let extend = |old: &[G::Tensor; 2]| {
                [0, 1].map(|part| graph.apply(Append(earlier.clone()), [&old[part], &memory[part]]))
            };
            cache.push(self.cache.get(layer).map_or_else(|| memory.clone(), extend));
            cache[layer].clone()
        };
        let mut pass = Pass { weights: &self.weights, noise: Noise(None) };
        let logs = self.reading.predict(&mut pass, &fed, recall).logs;
        (self.cache, self.first, self.pasts) = (cache, self.first + self.pasts.len(), fed.pasts);
        graph.best(&logs, count.min(self.symbols))
    }
}

/// A trained transformer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transformer {
    shape: TransformerShape,
    weights: Weights,
    #[serde(skip)]
    resident: Resident,
}

impl Transformer {
    /// [`Self::fits`] tells whether the weights are those of the shape.
    pub fn new(shape: TransformerShape, weights: Weights) -> Self {
        Self { shape, weights, resident: Resident::default() }
    }

    /// As [`crate::Rnn::train`], but the schedule's `batch` counts symbols, and weights are ignored.
    pub fn train(
        shape: TransformerShape,
        symbols: usize,
        [examples, dev]: [&[Example]; 2],
        schedule: &Schedule,
        seed: u64,
        device: Device,
        observer: &mut dyn Observer,
    ) -> std::io::Result<Self> {
        let task = Training { shape, symbols, train: examples, dev };
        Ok(Self::new(shape, train(&task, schedule, seed, device, observer)?))
    }

    /// Whether a network that was read from a file is whole, and has this shape and these symbols.
    pub fn fits(&self, shape: TransformerShape, symbols: usize) -> bool {
        self.shape == shape && shape.layout(symbols).fits(&self.weights)
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// For each symbol of the target and for its end: the attention on each symbol of the source and
    /// on its end, and for a pointer-generator the probability of copying.
    pub fn attention(&self, example: &Example) -> (Matrix, Option<Vec<f32>>) {
        let weights = self.resident.on(&Direct, &self.weights);
        let pass = Pass { weights: &weights, noise: Noise(None) };
        let (Prediction { attention, gates, .. }, ..) = force(self.shape, pass, &[example]);
        (attention, gates.map(|gates| gates.values().iter().map(|gate| sigmoid(-gate)).collect()))
    }

    /// Reads at least one source. Each advance must go on from states that the one before made.
    pub fn decoder(
        &self,
        sources: &[Vec<Symbol>],
        only: Option<Half>,
        device: Device,
    ) -> Box<dyn Decoder> {
        on_device!(device, |_, graph| self.decoder_on(graph, sources, only))
    }

    fn decoder_on<G: Inference>(
        &self,
        graph: G,
        sources: &[Vec<Symbol>],
        only: Option<Half>,
    ) -> Box<dyn Decoder> {
        let weights = self.resident.on(&graph, &self.weights);
        let mut pass = Pass { weights: &weights, noise: Noise(None) };
        let reading = Reading {
            only,
            ..Reading::new(self.shape, &mut pass, sources.iter().map(Vec::as_slice))
        };
        let pasts = sources.iter().map(|_| 0..0).collect();
        let symbols = self.weights.0["embedding"].height();
        Box::new(Cached { weights, symbols, reading, cache: Vec::new(), first: 0, pasts })
    }
}
