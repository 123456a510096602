//! Telling a message in another language.

use super::knowledge::Token;
use super::propose::Proposals;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Fewer words don't tell their language.
const SHORTEST_MESSAGE: usize = 3;

/// A word from the list of other languages that was seen less often than this is not the corpus' own.
const AT_HOME: f32 = 10.0;

static FREQUENT: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let lines =
        include_str!("../../data/frequent-words.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});

/// The evidence that a message is in the language of the corpus. No single word decides.
pub fn familiarity(tokens: &[Token], proposals: &[&Proposals]) -> f32 {
    let is_word = |token: &Token| !token.copied && !token.key.contains(char::is_numeric);
    let words = || tokens.iter().zip(proposals).filter(|(token, _)| is_word(token));
    if words().count() < SHORTEST_MESSAGE {
        return 0.0;
    }
    let evidence = |(token, own): (&Token, &&Proposals)| match own.seen > 0.0 {
        _ if own.seen < AT_HOME && FREQUENT.contains(token.key.as_str()) => {
            -2.5 / (1.0 + own.seen).sqrt()
        }
        // Short words are known by chance.
        true => (0.4 * (token.key.chars().count() as f32 - 2.0) + 0.1 * own.seen.ln_1p())
            .clamp(0.0, 2.0),
        false => (own.odds - 1.0).clamp(-2.0, 1.0),
    };
    words().map(evidence).sum()
}
