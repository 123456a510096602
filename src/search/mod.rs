//! The one beam search, its knowledge sources, and the tuner of their weights.
//!
//! A [`Growth`] says how a hypothesis gets longer: by a symbol for the networks, or by a phrase for
//! CSMT. Each [`Scorer`], such as a language model or a network, scores what is added. [`Search`]
//! sums the scores with the weights that [`mert`] tunes.

mod beam;
pub mod kenlm;
pub mod language_model;
pub mod mert;
mod networks;
mod symbols;
#[cfg(test)]
pub mod tests;

pub use beam::{Frontier, Growth, Hypothesis, Key, Limits, Search, Successor, Verdict};
pub use networks::NetScorer;
pub use symbols::BySymbol;

/// A character's code point or a subword's number.
pub type Symbol = u32;

/// Follows the last symbol of every output.
pub const END: Symbol = Symbol::MAX;
/// Stands between words.
pub const SPACE: Symbol = ' ' as Symbol;

/// All that a scorer remembers of a hypothesis. Equal states score every future alike.
pub type State = u64;

/// A knowledge source that scores outputs as they grow. No score is above zero.
pub trait Scorer {
    /// The number of scores that it gives.
    fn width(&self) -> usize {
        1
    }

    /// The state of an empty output for this input of the batch.
    fn start(&mut self, input: usize) -> State;

    /// Announces all states that are about to be extended, so that they can be computed together.
    fn prepare(&mut self, _states: &mut dyn Iterator<Item = State>) {}

    /// The best symbols after a prepared state, if this scorer can tell.
    fn likely(&self, _state: State, _symbols: &mut Vec<Symbol>) {}

    /// Writes the scores of `symbols` after a prepared state, and returns the state after them.
    fn extend(&mut self, state: State, symbols: &[Symbol], scores: &mut [f32]) -> State;
}

pub fn symbols(text: &str) -> impl Iterator<Item = Symbol> {
    text.chars().map(Symbol::from)
}

pub fn spell(symbols: &[Symbol]) -> String {
    symbols.iter().copied().filter_map(char::from_u32).collect()
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
