//! Units and segments, and what is done to text before and after it is normalized.

pub mod align;
pub mod bpe;
pub mod case;
mod normalized;
mod segment;
pub mod tokenize;

pub use normalized::{Alternative, Category, Normalized, NormalizedUnit, Outcome};
pub use segment::{Segment, Unit, covers};

use unicode_normalization::UnicodeNormalization;

/// A longer unit is copied, not decoded.
pub const LONGEST_WORD: usize = 64;

/// Composed characters, and single spaces between words.
pub fn compose(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.into();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// The form in which words are looked up and decoded: composed and in lower case.
pub fn fold(text: &str) -> String {
    compose(&text.to_lowercase())
}

/// The last `count` characters.
pub fn suffix(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(text.len(), |(at, _)| at)..]
}

/// The first `count` characters.
pub fn prefix(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)]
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
