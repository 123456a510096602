//! The transformer's blocks (Vaswani et al. 2017). Sequences lie one after another, without padding.

use crate::graph::Graph;
use crate::ops::{Add, Attend, Blend, Gather, Heads, LayerNorm, Relu, Span};
use crate::train::Noise;
use crate::weights::{Bound, Layout};
use crate::{Matrix, Symbol};
use serde::{Deserialize, Serialize};

/// The sizes of an encoder, or of a decoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stack {
    pub layers: usize,
    /// It divides `width`.
    pub heads: usize,
    pub width: usize,
    pub feed_forward: usize,
}

impl Stack {
    /// Each layer of `side` has these attentions and a feed-forward block.
    pub(crate) fn lay_out(&self, layout: &mut Layout, side: &str, attentions: &[&str]) {
        for layer in 0..self.layers {
            for attention in attentions {
                let name = format!("{side}.{layer}.{attention}");
                for part in ["query", "key", "value", "output"] {
                    layout.linear(&format!("{name}.{part}"), self.width, self.width);
                }
                layout.norm(&name, self.width);
            }
            let name = format!("{side}.{layer}.feed");
            layout.perceptron(&name, [self.width, self.feed_forward, self.width]);
            layout.norm(&name, self.width);
        }
    }
}

impl Layout {
    pub fn norm(&mut self, name: &str, width: usize) {
        self.tensor(&format!("{name}.norm.gain"), 1, width, 0.0);
        self.tensor(&format!("{name}.norm.bias"), 1, width, 0.0);
    }

    pub fn perceptron(&mut self, name: &str, [inputs, hidden, outputs]: [usize; 3]) {
        self.linear(&format!("{name}.hidden"), inputs, hidden);
        self.linear(&format!("{name}.output"), hidden, outputs);
    }
}

/// One run through a network.
pub(crate) struct Pass<'a, G: Graph> {
    pub weights: &'a Bound<G>,
    pub noise: Noise<'a>,
}

impl<G: Graph> Pass<'_, G> {
    pub fn linear(&self, name: &str, part: &str, x: &G::Tensor) -> G::Tensor {
        self.weights.layer(&format!("{name}.{part}")).apply(x)
    }

    pub fn perceptron(&self, name: &str, x: &G::Tensor) -> G::Tensor {
        let hidden = self.weights.graph.apply(Relu, [&self.linear(name, "hidden", x)]);
        self.linear(name, "output", &hidden)
    }

    pub fn norm(&self, name: &str, x: &G::Tensor) -> G::Tensor {
        let [gain, bias] =
            ["gain", "bias"].map(|part| self.weights.tensor(&format!("{name}.norm.{part}")));
        self.weights.graph.apply(LayerNorm, [x, &gain, &bias])
    }

    pub fn dropout(&mut self, x: G::Tensor) -> G::Tensor {
        self.noise.apply(&self.weights.graph, x)
    }

    pub fn embed(&self, symbols: &[Symbol]) -> G::Tensor {
        let rows = Gather::rows(symbols.iter().map(|&symbol| symbol as usize));
        self.weights.graph.apply(rows, [&self.weights.tensor("embedding")])
    }

    /// Embeddings with the sinusoids of their places in their sequences.
    pub fn embed_at(&mut self, symbols: &[Symbol], places: &[usize], width: usize) -> G::Tensor {
        let rates: Vec<f32> =
            (0..width).map(|at| 1e4_f32.powf(-((at & !1) as f32) / width as f32)).collect();
        let (first, last) =
            places.iter().fold((usize::MAX, 0), |(a, b), &at| (a.min(at), b.max(at)));
        let waves = (first..=last).flat_map(|place| {
            let wave = move |(at, rate): (usize, &f32)| {
                (place as f32 * rate + (at % 2) as f32 * std::f32::consts::FRAC_PI_2).sin()
            };
            rates.iter().enumerate().map(wave)
        });
        let graph = &self.weights.graph;
        let waves = graph.constant(&Matrix::new(last + 1 - first, width, waves.collect()));
        let waves = graph.apply(Gather::rows(places.iter().map(|place| place - first)), [&waves]);
        self.dropout(graph.apply(Add, [&self.embed(symbols), &waves]))
    }

    fn residual(&mut self, name: &str, x: &G::Tensor, change: G::Tensor) -> G::Tensor {
        let change = self.dropout(change);
        self.norm(name, &self.weights.graph.apply(Add, [x, &change]))
    }

    /// The keys and the values that an attention makes of `x`.
    pub fn memory(&self, name: &str, x: &G::Tensor) -> [G::Tensor; 2] {
        ["key", "value"].map(|part| self.linear(name, part, x))
    }

    /// The block's output and its attention weights.
    pub fn attend(
        &mut self,
        name: &str,
        x: &G::Tensor,
        [keys, values]: &[G::Tensor; 2],
        heads: &Heads,
    ) -> [G::Tensor; 2] {
        let graph = &self.weights.graph;
        let attention = graph.apply(Attend(heads.clone()), [&self.linear(name, "query", x), keys]);
        let change =
            self.linear(name, "output", &graph.apply(Blend(heads.clone()), [&attention, values]));
        [self.residual(name, x, change), attention]
    }

    pub fn feed_forward(&mut self, name: &str, x: &G::Tensor) -> G::Tensor {
        self.residual(name, x, self.perceptron(name, x))
    }

    /// `[symbols, width]`
    pub fn encode(&mut self, stack: &Stack, symbols: &[Symbol], spans: &[Span]) -> G::Tensor {
        let places: Vec<usize> = spans.iter().flat_map(|span| 0..span.len()).collect();
        let own = spans.iter().flat_map(|span| std::iter::repeat_n(span.clone(), span.len()));
        let heads = Heads { count: stack.heads, spans: own.collect() };
        let mut x = self.embed_at(symbols, &places, stack.width);
        for layer in 0..stack.layers {
            let name = format!("encoder.{layer}.self");
            [x, _] = self.attend(&name, &x, &self.memory(&name, &x), &heads);
            x = self.feed_forward(&format!("encoder.{layer}.feed"), &x);
        }
        x
    }
}
