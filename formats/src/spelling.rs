//! Comparing text as people mean it, whatever its letter case, spacing and composition.

use unicode_normalization::UnicodeNormalization;

/// Composed characters, and single spaces between words.
pub fn compose(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.into();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Composed and in lower case.
pub fn fold(text: &str) -> String {
    compose(&text.to_lowercase())
}

/// The first `count` characters.
pub fn prefix(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)]
}

/// Whether `target`, the gold form of `source`, also stands for the token after it.
pub fn covers(source: &str, target: &str, next: &str) -> bool {
    let (source, target, next) = (fold(source), fold(target), fold(next));
    let joined = [source.clone() + &next, format!("{source} {next}")];
    let distance = |text: &str| strsim::levenshtein(text, &target);
    joined.iter().any(|joined| distance(joined) < distance(&source))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_target_covers_the_next_token_only_if_that_brings_the_source_closer() {
        assert!(super::covers("zäme", "zusammenarbeit", "arbet"));
        assert!(!super::covers("hani", "habe ich", "fiin"));
        assert!(!super::covers("Haus", "haus", "s"));
    }
}
