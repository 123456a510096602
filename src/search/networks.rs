//! Networks as a knowledge source of the search.

use crate::search::{END, Scorer, State, Symbol};
use normwerk_nets::{BOUNDARY, Decoder, Matrix, Step};
use rustc_hash::FxHashMap;

/// The score of a symbol that the networks don't have.
const IMPOSSIBLE: f32 = -50.0;

/// Scores one symbol at a time, with the mean of the networks' log-probabilities.
///
/// A state is a decoder state's number above a symbol that has not been fed to it yet, so only the
/// hypotheses that survive pruning cost a step of the networks.
pub struct NetScorer<'a> {
    nets: Vec<Box<dyn Decoder>>,
    /// Sorted. The networks number these symbols from 1.
    alphabet: &'a [Symbol],
    /// The input of each decoder state.
    inputs: Vec<usize>,
    prepared: FxHashMap<State, Prepared>,
    /// The log-probabilities of each advance.
    scores: Vec<Matrix>,
}

/// The decoder state that a state led to, and where its scores are.
#[derive(Clone, Copy)]
struct Prepared {
    decoder_state: usize,
    advance: usize,
    row: usize,
}

impl<'a> NetScorer<'a> {
    pub fn new(nets: Vec<Box<dyn Decoder>>, alphabet: &'a [Symbol], inputs: usize) -> Self {
        Self {
            nets,
            alphabet,
            inputs: (0..inputs).collect(),
            prepared: FxHashMap::default(),
            scores: Vec::new(),
        }
    }

    fn row(&self, prepared: Prepared) -> &[f32] {
        self.scores[prepared.advance].row(prepared.row)
    }
}

impl Scorer for NetScorer<'_> {
    fn start(&mut self, input: usize) -> State {
        (input as State) << 32 | State::from(BOUNDARY)
    }

    fn prepare(&mut self, states: &mut dyn Iterator<Item = State>) {
        let mut states: Vec<State> =
            states.filter(|state| !self.prepared.contains_key(state)).collect();
        states.sort_unstable();
        states.dedup();
        let step = |&state: &State| Step {
            source: self.inputs[(state >> 32) as usize],
            state: (state >> 32) as usize,
            symbol: state as Symbol,
        };
        let steps: Vec<Step> = states.iter().map(step).collect();
        let (first, advance) = (self.inputs.len(), self.scores.len());
        let places = (0..).map(|row| Prepared { decoder_state: first + row, advance, row });
        self.prepared.extend(states.into_iter().zip(places));
        self.inputs.extend(steps.iter().map(|step| step.source));
        if !steps.is_empty() {
            self.scores
                .push(Matrix::mean(self.nets.iter_mut().map(|net| net.advance(&steps)).collect()));
        }
    }

    fn likely(&self, state: State, count: usize, symbols: &mut Vec<Symbol>) {
        const BLOCK: usize = 32;
        let (row, first) = (self.row(self.prepared[&state]), symbols.len());
        let mut least = f32::NEG_INFINITY;
        for (block, scores) in row.chunks(BLOCK).enumerate() {
            // Without an early exit, this test is vectorized.
            if !scores.iter().fold(false, |any, &score| any | (score > least)) {
                continue;
            }
            for (number, &score) in (block * BLOCK..).zip(scores) {
                if score > least {
                    let place =
                        symbols[first..].partition_point(|&better| row[better as usize] >= score);
                    symbols.insert(first + place, number as Symbol);
                    symbols.truncate(first + count);
                    least =
                        symbols.get(first + count - 1).map_or(least, |&last| row[last as usize]);
                }
            }
        }
        for symbol in &mut symbols[first..] {
            *symbol = if *symbol == BOUNDARY { END } else { self.alphabet[*symbol as usize - 1] };
        }
    }

    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
        let &[symbol] = symbols else { unreachable!("networks are searched symbol by symbol") };
        let number = if symbol == END {
            Some(0)
        } else {
            self.alphabet.binary_search(&symbol).ok().map(|at| at + 1)
        };
        let prepared = self.prepared[&state];
        scores[0] = number.map_or(IMPOSSIBLE, |number| self.row(prepared)[number]);
        (prepared.decoder_state as State) << 32 | number.unwrap_or(0) as State
    }
}
