//! Telling the period of an abbreviation from one that ends a sentence.

use crate::text::case::{Shape, ends_sentence};
use crate::text::spelling::is_vowel;
use crate::text::{Unit, fold};
use crate::words::knowledge::Knowledge;
use crate::words::protection::LONGEST_ABBREVIATION as LONGEST;

/// Whether `word`, which a period follows, is an abbreviation. `before` and `after` are the tokens
/// around the two.
fn is_abbreviation(
    knowledge: &Knowledge,
    before: Option<&str>,
    word: &str,
    after: &[&str],
) -> bool {
    let (key, lexicon) = (fold(word), &knowledge.lexicon);
    let (length, seen, dotted) = (key.chars().count(), lexicon.seen(&key), format!("{key}."));
    if length > LONGEST || !key.chars().all(char::is_alphabetic) {
        return false;
    }
    let next = after.first().and_then(|next| next.chars().next());
    let counts = next.is_some_and(|c| c.is_numeric() || ",;:/-–".contains(c));
    let goes_on = counts || next.is_some_and(char::is_lowercase);
    let opens = before.is_none_or(ends_sentence);
    let is_initial = |token: &str| token.trim_end_matches('.').chars().count() == 1;
    // As in `z. B.`
    let in_series = length == 1
        && (matches!(after, [next, ".", ..] if is_initial(next) && next.starts_with(char::is_alphabetic))
            || before.is_some_and(|before| {
                before != "." && before.ends_with('.') && is_initial(before)
            }));
    let unspoken = length > 1 && !key.contains(is_vowel);
    in_series
        || lexicon.seen(&dotted) > seen
        || (seen == 0.0
            && (unspoken || knowledge.is_standard(&dotted) && !knowledge.is_standard(&key)))
        || match (Shape::of(word), length) {
            (Shape::Title, 1) => !opens || next.is_some(),
            (Shape::Title, 2) => !opens || goes_on || unspoken,
            (Shape::Title, _) => {
                seen == 0.0 && (goes_on || (opens && length < LONGEST && next.is_some()))
            }
            _ => (counts && (seen == 0.0 || length <= 2)) || (unspoken && opens && next.is_some()),
        }
}

/// Joins each abbreviation with its period. `is_marked` tells the units that must stay as they are.
pub fn join(
    text: &str,
    units: Vec<Unit>,
    knowledge: &Knowledge,
    is_marked: impl Fn(&Unit) -> bool,
) -> Vec<Unit> {
    let source = |unit: &Unit| &text[unit.span.clone()];
    let mut joined = Vec::<Unit>::with_capacity(units.len());
    for (at, unit) in units.iter().enumerate() {
        if source(unit) == "."
            && let [before @ .., word] = &mut joined[..]
            && word.span.end == unit.span.start
            && !is_marked(word)
            && !is_marked(unit)
        {
            let after: Vec<&str> = units[at + 1..].iter().take(2).map(source).collect();
            if is_abbreviation(knowledge, before.last().map(source), source(word), &after) {
                word.span.end = unit.span.end;
                continue;
            }
        }
        joined.push(unit.clone());
    }
    joined
}
