//! Networks as a knowledge source of the search.

use crate::search::{END, Scorer, State, Symbol};
use normwerk_nets::{BOUNDARY, Decoder, Step};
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
    /// The decoder state that each prepared state led to.
    prepared: FxHashMap<State, usize>,
    /// A row for each decoder state.
    scores: Vec<f32>,
}

impl<'a> NetScorer<'a> {
    pub fn new(nets: Vec<Box<dyn Decoder>>, alphabet: &'a [Symbol], inputs: usize) -> Self {
        let scores = vec![0.0; inputs * (alphabet.len() + 1)];
        Self {
            nets,
            alphabet,
            inputs: (0..inputs).collect(),
            prepared: FxHashMap::default(),
            scores,
        }
    }

    fn row(&self, decoder_state: usize) -> &[f32] {
        let width = self.alphabet.len() + 1;
        &self.scores[decoder_state * width..][..width]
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
        self.prepared.extend(states.into_iter().zip(self.inputs.len()..));
        self.inputs.extend(steps.iter().map(|step| step.source));
        let (first, share) = (self.scores.len(), 1.0 / self.nets.len() as f32);
        self.scores.resize(self.inputs.len() * (self.alphabet.len() + 1), 0.0);
        for net in self.nets.iter_mut().filter(|_| !steps.is_empty()) {
            self.scores[first..]
                .iter_mut()
                .zip(net.advance(&steps).values())
                .for_each(|(mean, score)| *mean += share * score);
        }
    }

    fn likely(&self, state: State, count: usize, symbols: &mut Vec<Symbol>) {
        let (row, first) = (self.row(self.prepared[&state]), symbols.len());
        for (number, &score) in row.iter().enumerate() {
            let best = &symbols[first..];
            if best.len() < count || score > row[best[count - 1] as usize] {
                let place = best.partition_point(|&better| row[better as usize] >= score);
                symbols.insert(first + place, number as Symbol);
                symbols.truncate(first + count);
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
        let decoder_state = self.prepared[&state];
        scores[0] = number.map_or(IMPOSSIBLE, |number| self.row(decoder_state)[number]);
        (decoder_state as State) << 32 | number.unwrap_or(0) as State
    }
}
