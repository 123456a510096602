//! Levenshtein distance.

/// What is left of each word once their common start and end are gone.
pub fn difference<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let start: usize =
        a.chars().zip(b.chars()).take_while(|(x, y)| x == y).map(|(x, _)| x.len_utf8()).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a
        .chars()
        .rev()
        .zip(b.chars().rev())
        .take_while(|(x, y)| x == y)
        .map(|(x, _)| x.len_utf8())
        .sum();
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// The fewest insertions, deletions and substitutions of characters that turn one text into another.
pub fn edit_distance(a: &str, b: &str) -> usize {
    let (a, b) = difference(a, b);
    strsim::levenshtein(a, b)
}
