//! Decoding step by step, for any search.

use crate::Symbol;
use crate::graph::Graph;
use crate::matrix::{Matrix, vectorized};
use crate::ops::Gather;

/// Feeds one symbol to one decoder state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The number of the source that the state belongs to.
    pub source: usize,
    pub state: usize,
    pub symbol: Symbol,
}

/// A network that has read a batch of sources. State `i` is the first of source `i`, and expects
/// [`crate::BOUNDARY`]. Each step makes a new state with the next free number.
pub trait Decoder {
    /// The `count` most probable symbols after each step, or all if there are fewer. There must be
    /// at least one step, and they must be sorted by state.
    fn advance(&mut self, steps: &[Step], count: usize) -> Best;
}

/// What a search needs of each step's log-probabilities. No more than this leaves a GPU.
#[derive(Debug, PartialEq)]
pub struct Best {
    /// Of [`crate::BOUNDARY`].
    pub(crate) ends: Vec<f32>,
    pub(crate) symbols: Vec<(Symbol, f32)>,
}

impl Best {
    /// The symbols after a step with their log-probabilities, the most probable first.
    pub fn symbols(&self, step: usize) -> &[(Symbol, f32)] {
        let count = self.symbols.len() / self.ends.len();
        &self.symbols[step * count..][..count]
    }

    /// The log-probability that the output ends after a step.
    pub fn end(&self, step: usize) -> f32 {
        self.ends[step]
    }
}

vectorized! {
    pub(crate) fn best(logs: &Matrix, count: usize) -> Best {
        const BLOCK: usize = 32;
        let mut symbols = vec![(0, f32::NEG_INFINITY); logs.height() * count];
        for (row, best) in logs.rows().zip(symbols.chunks_exact_mut(count)) {
            for (block, first) in row.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
                // Without an early exit, this test is vectorized.
                let least = best[count - 1].1;
                if !block.iter().fold(false, |any, &log| any | (log > least)) {
                    continue;
                }
                for (symbol, &log) in (first..).zip(block) {
                    let mut place = count;
                    while place > 0 && log > best[place - 1].1 {
                        place -= 1;
                        best[(place + 1).min(count - 1)] = best[place];
                        best[place] = (symbol, log);
                    }
                }
            }
        }
        Best { ends: logs.rows().map(|row| row[0]).collect(), symbols }
    }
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
        graph.stack(&parts.collect::<Vec<_>>())
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::{BOUNDARY, Example};

    /// Follows all targets at once, and returns each one's log-probabilities at every step.
    pub fn follow(mut decoder: Box<dyn Decoder>, examples: &[Example]) -> Vec<Vec<Vec<f32>>> {
        let first = |source| Step { source, state: source, symbol: BOUNDARY };
        let (mut steps, mut free) =
            (Vec::from_iter((0..examples.len()).map(first)), examples.len());
        let mut all = vec![Vec::new(); examples.len()];
        while !steps.is_empty() {
            let best = decoder.advance(&steps, usize::MAX);
            let next = steps.iter().enumerate().filter_map(|(step, &Step { source, .. })| {
                let mut logs = best.symbols(step).to_vec();
                assert!(logs.is_sorted_by(|a, b| a.1 >= b.1));
                logs.sort_by_key(|log| log.0);
                assert_eq!(logs[0], (BOUNDARY, best.end(step)));
                all[source].push(logs.iter().map(|log| log.1).collect());
                free += 1;
                Some(Step {
                    source,
                    state: free - 1,
                    symbol: *examples[source].target.get(all[source].len() - 1)?,
                })
            });
            steps = next.collect();
        }
        all
    }
}
