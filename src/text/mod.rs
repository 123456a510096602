//! Text below the level of any model: tokens, letter case, subwords, word alignment, and hashes.
//!
//! Words are looked up and decoded in the form that [`fold`] gives, and get their letter case back
//! at the end.

pub mod align;
pub mod bpe;
pub mod case;
mod distance;
pub mod grid;
mod sentence;
mod shapes;
pub mod spelling;
pub mod tokenize;

pub use distance::{difference, edit_distance};
pub use normwerk_formats::spelling::{compose, covers, fold, prefix};
pub use normwerk_formats::{
    Alternative, Category, Normalized, NormalizedUnit, Outcome, Segment, Unit,
};
pub use sentence::{Pair, Sentence};
pub use spelling::{keeps_numbers, squeeze};

/// A longer unit is copied, not decoded.
pub const LONGEST_WORD: usize = 64;
/// The most tokens that are merged into one unit.
pub const LONGEST_MERGE: usize = 4;

/// The last `count` characters.
pub fn suffix(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(text.len(), |(at, _)| at)..]
}

/// A hash of text that models may store: it is the same on every machine and in every release.
pub fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Combines two hashes, as stably as [`hash`].
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let mixed = (a.rotate_left(29) ^ b.wrapping_add(0x632b_e59b_d9b4_e019))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 32)
}

/// The same cases in every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
