//! Levenshtein distance.

/// The fewest insertions, deletions and substitutions of characters that turn one text into another.
pub fn edit_distance(a: &str, b: &str) -> usize {
    if a == b { 0 } else { strsim::levenshtein(a, b) }
}
