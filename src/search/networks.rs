//! Networks as a knowledge source of the search.

use crate::search::{END, Scorer, State, Symbol};
use normwerk_nets::{BOUNDARY, Best, Decoder, Step};
use rustc_hash::FxHashMap;

/// Scores one symbol at a time: the end, or one of those that it called likely.
///
/// A state is a decoder state's number above a symbol that has not been fed to it yet, so only the
/// hypotheses that survive pruning cost a step of the networks.
pub struct NetScorer<'a> {
    decoder: Box<dyn Decoder>,
    /// The networks number these symbols from 1.
    alphabet: &'a [Symbol],
    /// How many symbols are likely after a state.
    tries: usize,
    /// The input of each decoder state.
    inputs: Vec<usize>,
    /// The latest advance: the step of each state, and its result.
    prepared: FxHashMap<State, usize>,
    best: Option<Best>,
}

impl<'a> NetScorer<'a> {
    pub fn new(
        decoder: Box<dyn Decoder>,
        alphabet: &'a [Symbol],
        inputs: usize,
        tries: usize,
    ) -> Self {
        let (inputs, prepared) = ((0..inputs).collect(), FxHashMap::default());
        Self { decoder, alphabet, tries, inputs, prepared, best: None }
    }

    fn best(&self) -> &Best {
        self.best.as_ref().expect("the state is prepared")
    }

    fn symbol(&self, number: Symbol) -> Symbol {
        if number == BOUNDARY { END } else { self.alphabet[number as usize - 1] }
    }
}

impl Scorer for NetScorer<'_> {
    fn start(&mut self, input: usize) -> State {
        (input as State) << 32 | State::from(BOUNDARY)
    }

    fn prepare(&mut self, states: &mut dyn Iterator<Item = State>) {
        let mut states = Vec::from_iter(states);
        states.sort_unstable();
        states.dedup();
        let step = |&state: &State| Step {
            source: self.inputs[(state >> 32) as usize],
            state: (state >> 32) as usize,
            symbol: state as Symbol,
        };
        let steps: Vec<Step> = states.iter().map(step).collect();
        self.prepared.clear();
        self.prepared.extend(states.into_iter().zip(0..));
        self.inputs.extend(steps.iter().map(|step| step.source));
        self.best = Some(self.decoder.advance(&steps, self.tries));
    }

    fn likely(&self, state: State, symbols: &mut Vec<Symbol>) {
        let best = self.best().symbols(self.prepared[&state]);
        symbols.extend(best.iter().map(|best| self.symbol(best.0)));
    }

    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State {
        let (step, best) = (self.prepared[&state], self.best());
        let likely = best.symbols(step).iter().find(|likely| [self.symbol(likely.0)] == symbols);
        let (number, score) = likely.copied().unwrap_or((BOUNDARY, best.end(step)));
        scores[0] = score;
        let decoder_state = self.inputs.len() - self.prepared.len() + step;
        (decoder_state as State) << 32 | State::from(number)
    }
}
