//! The recurrent encoder-decoder with additive attention and a maxout output layer
//! (Bahdanau et al. 2015; Lusetti 2018, section 6.4).
//!
//! Batches have no padding: sequences are sorted by length, and step `t` works on the rows that
//! are still running. Embeddings are projected once for the whole vocabulary, not at each step.

mod ensemble;

use crate::graph::{Direct, Graph};
use crate::ops::{
    AdditiveAttention, Beside, Columns, CrossEntropy, Gather, GruCell, KeyPowers, LogSoftmax,
    LstmCell, Maxout, Op, Span, Tanh, spans,
};
use crate::train::{Noise, Observer, Schedule, Task, train};
use crate::weights::{Bound, Layer, Layout, Resident, Weights};
use crate::{BOUNDARY, Device, Example, Matrix, Random, Symbol};
use rand::{Rng, seq::SliceRandom};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cell {
    Gru,
    Lstm,
}

impl Cell {
    /// The widths of the gates and of the state, for an output of `size`.
    fn widths(self, size: usize) -> (usize, usize) {
        match self {
            Self::Gru => (3 * size, size),
            Self::Lstm => (4 * size, 2 * size),
        }
    }
}

/// The sizes of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RnnShape {
    pub cell: Cell,
    pub embedding: usize,
    /// For each direction.
    pub encoder: usize,
    pub decoder: usize,
    pub attention: usize,
    /// After the maximum is taken.
    pub maxout: usize,
}

impl RnnShape {
    fn layout(&self, symbols: usize) -> Layout {
        let mut layout = Layout::default();
        let context = 2 * self.encoder;
        layout.tensor("source.embedding", symbols, self.embedding, 1.0);
        layout.tensor("target.embedding", symbols, self.embedding, 1.0);
        for (name, size) in
            [("forward", self.encoder), ("backward", self.encoder), ("decoder", self.decoder)]
        {
            layout.linear(&format!("{name}.input"), self.embedding, self.cell.widths(size).0);
            layout.linear(&format!("{name}.recurrent"), size, self.cell.widths(size).0);
        }
        let (gates, state) = self.cell.widths(self.decoder);
        layout.linear("decoder.start", context, state);
        layout.projection("decoder.context", context, gates);
        layout.linear("attention.key", context, self.attention);
        layout.linear("attention.query", self.decoder, self.attention);
        layout.tensor(
            "attention.scorer",
            1,
            self.attention,
            (self.attention as f32).sqrt().recip(),
        );
        layout.linear("maxout.symbol", self.embedding, 2 * self.maxout);
        layout.projection("maxout.state", self.decoder + context, 2 * self.maxout);
        layout.linear("output", self.maxout, symbols);
        layout
    }
}

/// One recurrent layer over symbols.
pub(crate) struct Recurrent<G: Graph> {
    graph: G,
    cell: Cell,
    size: usize,
    /// Each symbol's projected embedding.
    inputs: G::Tensor,
    recurrent: Layer<G>,
}

impl<G: Graph> Recurrent<G> {
    pub fn new(
        weights: &Bound<G>,
        name: &str,
        cell: Cell,
        size: usize,
        embedding: &G::Tensor,
    ) -> Self {
        let inputs = weights.layer(&format!("{name}.input")).apply(embedding);
        Self {
            graph: weights.graph.clone(),
            cell,
            size,
            inputs,
            recurrent: weights.layer(&format!("{name}.recurrent")),
        }
    }

    fn input(&self, symbols: impl Iterator<Item = Symbol>) -> G::Tensor {
        self.graph.apply(Gather::rows(symbols.map(|symbol| symbol as usize)), [&self.inputs])
    }

    fn output(&self, state: &G::Tensor) -> G::Tensor {
        match self.cell {
            Cell::Gru => state.clone(),
            Cell::Lstm => self.graph.apply(Columns(0..self.size), [state]),
        }
    }

    fn step(&self, input: &G::Tensor, state: &G::Tensor) -> G::Tensor {
        let inputs = [input, &self.recurrent.apply(&self.output(state)), state];
        match self.cell {
            Cell::Gru => self.graph.apply(GruCell, inputs),
            Cell::Lstm => self.graph.apply(LstmCell, inputs),
        }
    }

    /// The output at each symbol, sequence after sequence. No sequence may be empty.
    pub fn read(&self, sequences: &[Vec<Symbol>], backward: bool) -> G::Tensor {
        let packing = Packing::new(sequences.iter().map(Vec::len));
        let place = |length: usize, time: usize| if backward { length - 1 - time } else { time };
        let mut state =
            self.graph.constant(&Matrix::zeros(sequences.len(), self.cell.widths(self.size).1));
        let mut states = Vec::new();
        for time in 0..packing.running.len() {
            let symbols =
                packing.at(time).iter().map(|&i| sequences[i][place(sequences[i].len(), time)]);
            state = self.step(&self.input(symbols), &packing.shrink(&self.graph, time, state));
            states.push(state.clone());
        }
        let places = sequences.iter().enumerate().flat_map(|(i, sequence)| {
            (0..sequence.len()).map(move |at| (i, place(sequence.len(), at)))
        });
        let rows = Gather::rows(places.map(|(i, time)| packing.row(i, time)));
        self.output(&self.graph.apply(rows, [&self.graph.stack(&states)]))
    }
}

/// Sequences sorted by length, so that those still running at any time come first.
struct Packing {
    order: Vec<usize>,
    rank: Vec<usize>,
    /// For each time, how many run, and how many rows all earlier times have.
    running: Vec<(usize, usize)>,
}

impl Packing {
    fn new(lengths: impl Iterator<Item = usize>) -> Self {
        let lengths: Vec<usize> = lengths.collect();
        let mut order: Vec<usize> = (0..lengths.len()).collect();
        order.sort_by_key(|&i| Reverse(lengths[i]));
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &i)| rank[i] = place);
        let mut rows = 0;
        let running = (0..lengths[order[0]]).map(|time| {
            let count = order.partition_point(|&i| lengths[i] > time);
            rows += count;
            (count, rows - count)
        });
        Self { running: running.collect(), order, rank }
    }

    fn at(&self, time: usize) -> &[usize] {
        &self.order[..self.running[time].0]
    }

    /// Where a sequence's step stands when all times are stacked.
    fn row(&self, sequence: usize, time: usize) -> usize {
        self.running[time].1 + self.rank[sequence]
    }

    /// Drops the rows of the sequences that ended just before `time`.
    fn shrink<G: Graph>(&self, graph: &G, time: usize, rows: G::Tensor) -> G::Tensor {
        if time == 0 || self.running[time].0 == self.running[time - 1].0 {
            return rows;
        }
        graph.apply(Gather::rows(0..self.running[time].0), [&rows])
    }
}

/// A network that has read a batch of sources.
struct Reading<G: Graph> {
    graph: G,
    spans: Vec<Span>,
    /// `[source symbols, 2 * encoder]`
    annotations: G::Tensor,
    /// `[source symbols, attention]`
    keys: G::Tensor,
    key_powers: KeyPowers,
    decoder: Recurrent<G>,
    feed: Layer<G>,
    query: Layer<G>,
    scorer: G::Tensor,
    /// `[symbols, 2 * maxout]`
    symbol_outputs: G::Tensor,
    maxout: Layer<G>,
    output: Layer<G>,
}

/// The decoder's state and the context that it attended to last.
type Memory<G> = [<G as Graph>::Tensor; 2];

impl<G: Graph> Reading<G> {
    /// Also returns the first memory of each source.
    fn new<'a>(
        shape: &RnnShape,
        weights: &Bound<G>,
        sources: impl Iterator<Item = &'a [Symbol]>,
        noise: &mut Noise,
    ) -> (Self, Memory<G>) {
        let graph = &weights.graph;
        let sources: Vec<_> = sources.map(|source| [source, &[BOUNDARY]].concat()).collect();
        let spans = spans(sources.iter().map(Vec::len));
        let [source, target] = ["source.embedding", "target.embedding"]
            .map(|name| noise.apply(graph, weights.tensor(name)));
        let [forward, backward] =
            [("forward", false), ("backward", true)].map(|(name, backward)| {
                Recurrent::new(weights, name, shape.cell, shape.encoder, &source)
                    .read(&sources, backward)
            });
        let annotations = noise.apply(graph, graph.apply(Beside, [&forward, &backward]));
        let context =
            graph.apply(Gather::rows(spans.iter().map(|span| span.start)), [&annotations]);
        let state = graph.apply(Tanh, [&weights.layer("decoder.start").apply(&context)]);
        let reading = Self {
            graph: graph.clone(),
            spans,
            keys: weights.layer("attention.key").apply(&annotations),
            key_powers: KeyPowers::default(),
            annotations,
            decoder: Recurrent::new(weights, "decoder", shape.cell, shape.decoder, &target),
            feed: weights.layer("decoder.context"),
            query: weights.layer("attention.query"),
            scorer: weights.tensor("attention.scorer"),
            symbol_outputs: weights.layer("maxout.symbol").apply(&target),
            maxout: weights.layer("maxout.state"),
            output: weights.layer("output"),
        };
        (reading, [state, context])
    }

    /// Feeds a symbol to each row of the memory. The pairs are a source's number and the symbol.
    fn step(&self, [state, context]: &Memory<G>, fed: &[(usize, Symbol)]) -> Memory<G> {
        let input = self.feed.add_to(&self.decoder.input(fed.iter().map(|pair| pair.1)), context);
        let state = self.decoder.step(&input, state);
        let attention = self.attention(fed.iter().map(|pair| pair.0));
        let context = self
            .graph
            .apply(attention, [&self.query(&state), &self.keys, &self.annotations, &self.scorer]);
        [state, context]
    }

    fn attention(&self, sources: impl Iterator<Item = usize>) -> AdditiveAttention {
        let spans = sources.map(|source| self.spans[source].clone()).collect();
        AdditiveAttention { spans, key_powers: self.key_powers.clone() }
    }

    fn query(&self, state: &G::Tensor) -> G::Tensor {
        self.query.apply(&self.decoder.output(state))
    }

    /// The log-probabilities of the next symbol, from the memory after `fed` (equation 6.1).
    fn predict(
        &self,
        [state, context]: &Memory<G>,
        fed: &[(usize, Symbol)],
        noise: &mut Noise,
    ) -> G::Tensor {
        let graph = &self.graph;
        let symbols = graph
            .apply(Gather::rows(fed.iter().map(|pair| pair.1 as usize)), [&self.symbol_outputs]);
        let features =
            noise.apply(graph, graph.apply(Beside, [&self.decoder.output(state), context]));
        let hidden = graph.apply(Maxout, [&self.maxout.add_to(&symbols, &features)]);
        graph.apply(LogSoftmax, [&self.output.apply(&hidden)])
    }
}

/// Feeds the targets. Returns log-probabilities, and for each row the example and the right symbol.
fn force<G: Graph>(
    shape: &RnnShape,
    weights: &Bound<G>,
    examples: &[&Example],
    mut noise: Noise,
) -> (G::Tensor, Vec<(usize, Symbol)>) {
    let graph = &weights.graph;
    let (reading, memory) =
        Reading::new(shape, weights, examples.iter().map(|e| &e.source[..]), &mut noise);
    let packing = Packing::new(examples.iter().map(|example| example.target.len() + 1));
    let mut memory = memory.map(|part| graph.apply(Gather(packing.order.clone()), [&part]));
    let (mut fed, mut expected, mut states, mut contexts) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for time in 0..packing.running.len() {
        let symbol =
            |i: usize, at: usize| (i, examples[i].target.get(at).copied().unwrap_or(BOUNDARY));
        let first = fed.len();
        fed.extend(packing.at(time).iter().map(|&i| symbol(i, time.wrapping_sub(1))));
        expected.extend(packing.at(time).iter().map(|&i| symbol(i, time)));
        memory = reading.step(&memory.map(|part| packing.shrink(graph, time, part)), &fed[first..]);
        states.push(memory[0].clone());
        contexts.push(memory[1].clone());
    }
    (reading.predict(&[graph.stack(&states), graph.stack(&contexts)], &fed, &mut noise), expected)
}

struct Training<'a> {
    shape: RnnShape,
    symbols: usize,
    train: &'a [Example],
    dev: &'a [Example],
}

impl Task for Training<'_> {
    fn layout(&self) -> Layout {
        self.shape.layout(self.symbols)
    }

    fn batches(&self, size: usize, random: &mut Random) -> Vec<Vec<usize>> {
        /// Batches are sorted by length within pools of this many: enough to keep all rows busy,
        /// and few enough that a batch is still a fair sample.
        const POOL: usize = 4;
        let mut shown = Vec::new();
        for (index, example) in self.train.iter().enumerate() {
            shown.extend(std::iter::repeat_n(
                index,
                (example.weight + random.random::<f32>()) as usize,
            ));
        }
        shown.shuffle(random);
        shown
            .chunks_mut(POOL * size)
            .for_each(|pool| pool.sort_by_key(|&i| self.train[i].target.len()));
        let mut batches: Vec<_> = shown.chunks(size).map(<[usize]>::to_vec).collect();
        batches.shuffle(random);
        batches
    }

    fn loss<G: Graph>(
        &self,
        weights: &Bound<G>,
        batch: &[usize],
        smoothing: f32,
        noise: Noise,
    ) -> G::Tensor {
        let examples: Vec<_> = batch.iter().map(|&i| &self.train[i]).collect();
        let (logs, expected) = force(&self.shape, weights, &examples, noise);
        let targets = expected.iter().map(|pair| pair.1 as usize).collect();
        weights.graph.apply(CrossEntropy { targets, smoothing }, [&logs])
    }

    /// Greedy decoding is right exactly when each forced symbol is the most probable one.
    fn accuracy<G: Graph>(&self, weights: &Bound<G>) -> f32 {
        let (mut right, mut total) = (0.0, f32::MIN_POSITIVE);
        for examples in self.dev.chunks(128) {
            let (logs, expected) =
                force(&self.shape, weights, &examples.iter().collect::<Vec<_>>(), Noise(None));
            let mut credit: Vec<f32> = examples.iter().map(|example| example.weight).collect();
            total += credit.iter().sum::<f32>();
            for (logs, (example, symbol)) in weights.graph.read(&logs).rows().zip(expected) {
                if logs.iter().any(|&log| log > logs[symbol as usize]) {
                    credit[example] = 0.0;
                }
            }
            right += credit.iter().sum::<f32>();
        }
        right / total
    }
}

/// A trained network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rnn {
    shape: RnnShape,
    symbols: usize,
    weights: Weights,
    #[serde(skip)]
    resident: Resident,
}

impl Rnn {
    /// [`Self::fits`] tells whether the weights are those of the shape.
    pub fn new(shape: RnnShape, symbols: usize, weights: Weights) -> Self {
        Self { shape, symbols, weights, resident: Resident::default() }
    }

    /// Trains on `[train, dev]`. All symbols, [`BOUNDARY`] included, are below `symbols`.
    pub fn train(
        shape: RnnShape,
        symbols: usize,
        [examples, dev]: [&[Example]; 2],
        schedule: &Schedule,
        seed: u64,
        device: Device,
        observer: &mut dyn Observer,
    ) -> std::io::Result<Self> {
        let task = Training { shape, symbols, train: examples, dev };
        Ok(Self::new(shape, symbols, train(&task, schedule, seed, device, observer)?))
    }

    /// Whether a network that was read from a file is whole, and made for this many symbols.
    pub fn fits(&self, symbols: usize) -> bool {
        self.symbols == symbols && self.shape.layout(symbols).fits(&self.weights)
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// For each target symbol, the attention on each source symbol and on the source's end.
    pub fn attention(&self, source: &[Symbol], target: &[Symbol]) -> Vec<Vec<f32>> {
        let weights = self.resident.on(&Direct, &self.weights);
        let (reading, mut memory) =
            Reading::new(&self.shape, &weights, [source].into_iter(), &mut Noise(None));
        let fed = [BOUNDARY].iter().chain(target).take(target.len());
        fed.map(|&symbol| {
            memory = reading.step(&memory, &[(0, symbol)]);
            let inputs =
                [&reading.query(&memory[0]), &reading.keys, &reading.annotations, &reading.scorer];
            reading.attention(0..1).forward(inputs).1.values().to_vec()
        })
        .collect()
    }
}

#[cfg(test)]
pub(crate) mod tests;
