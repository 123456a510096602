//! Decoding step by step, for any search.

use crate::graph::Graph;
use crate::ops::{Gather, stack};
use crate::{Matrix, Symbol};

/// Feeds one symbol to one decoder state.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The number of the source that the state belongs to.
    pub source: usize,
    pub state: usize,
    pub symbol: Symbol,
}

/// A network that has read a batch of sources. State `i` is the first of source `i`, and expects
/// [`crate::BOUNDARY`]. Each step makes a new state with the next free number.
pub trait Decoder {
    /// The log-probabilities of the next symbol, a row for each step. There must be at least one
    /// step, and they must be sorted by state.
    fn advance(&mut self, steps: &[Step]) -> Matrix;
}

/// All states so far, left where they were computed.
pub(crate) struct States<G: Graph> {
    /// Each with the number after its last state.
    blocks: Vec<(G::Tensor, usize)>,
}

impl<G: Graph> States<G> {
    pub fn new(first: G::Tensor, count: usize) -> Self {
        Self { blocks: vec![(first, count)] }
    }

    pub fn push(&mut self, states: G::Tensor, count: usize) {
        self.blocks.push((states, self.blocks[self.blocks.len() - 1].1 + count));
    }

    /// A row for each step.
    pub fn gather(&self, graph: &G, steps: &[Step]) -> G::Tensor {
        let block_of = |step: &Step| self.blocks.partition_point(|block| block.1 <= step.state);
        let parts = steps.chunk_by(|a, b| block_of(a) == block_of(b)).map(|steps| {
            let block = block_of(&steps[0]);
            let first = block.checked_sub(1).map_or(0, |before| self.blocks[before].1);
            graph.apply(
                Gather::rows(steps.iter().map(|step| step.state - first)),
                [&self.blocks[block].0],
            )
        });
        stack(graph, &parts.collect::<Vec<_>>())
    }
}
